#pragma once

#include <mutex>

#include "rules/objects/kind.hpp"
#include "sources/kube/exec_plugin.hpp"
#include "sources/manifest/json_reader.hpp"

namespace preflight::kube {

// The API server answered, but not with success.
class ApiError : public std::runtime_error {
 public:
  explicit ApiError(const http::Reply& reply);
  unsigned status() const { return status_; }
  std::chrono::seconds retryAfter() const { return retryAfter_; }

 private:
  unsigned status_;
  std::chrono::seconds retryAfter_;
};

// "/apis/apps/v1/namespaces/a/deployments".
std::string collectionPath(rules::Kind kind, std::string_view ns = "");
// What to leave out of any object that is listed or watched, which is most of a Node.
manifest::Shape bulkOf(std::string_view object);

// A client of the Kubernetes API, safe to share between threads. Calls throw TransportError or UserError.
class Api {
 public:
  explicit Api(Access access) : access_(std::move(access)) {}

  const Access& access() const { return access_; }
  // A GET with a deadline of 30 s, for the caller to adjust.
  http::Call prepare(std::string_view path, const std::stop_token& stop = {}) const;
  // While the server asks for patience, tries again: up to ten times, and not past the call's deadline.
  http::Reply send(http::Call call);
  http::Reply write(std::string_view method, std::string_view path, std::string_view contentType, const Json& body,
                    const std::stop_token& stop);

  // Null if there is no such object. This and list() also throw ApiError.
  Json get(const http::Call& call);
  // Hands over each object of every page as it arrives, and gives the list's resourceVersion.
  std::string list(const http::Call& call, const std::function<void(Json&)>& onObject);

 private:
  std::string currentToken();
  std::shared_ptr<const http::Client> authorise(http::Call& call, bool afterRefusal);

  const Access access_;
  std::mutex mutex_;
  std::string lastToken_ = access_.token;
  std::shared_ptr<const http::Client> client_;
  std::optional<PluginCredential> credential_;
};

}  // namespace preflight::kube
