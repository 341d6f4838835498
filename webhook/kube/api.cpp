#include "webhook/kube/api.hpp"

namespace preflight::kube {
namespace {

std::string describeFailure(const http::Reply& reply) {
  const Json status = manifest::parseJsonOrNull(reply.body);
  return fmt::format("the API server answers {}: {}", reply.status,
                     clip(status.is_null() ? trim(reply.body) : View(status)["message"].str(), 400));
}

std::chrono::seconds retryAfterOf(const http::Reply& reply) {
  const auto seconds = reply.header("retry-after");
  return std::chrono::seconds(isDigits(seconds) && seconds.size() <= 2 ? std::stoi(seconds) : 0);
}

}  // namespace

ApiError::ApiError(const http::Reply& reply)
    : std::runtime_error(describeFailure(reply)), status_(reply.status), retryAfter_(retryAfterOf(reply)) {}

std::string collectionPath(rules::Kind kind, std::string_view space) {
  const auto& info = rules::infoOf(kind);
  return fmt::format("/{}/{}{}{}/{}", contains(info.apiVersion, "/") ? "apis" : "api", info.apiVersion,
                     space.empty() ? "" : "/namespaces/", space, info.resource);
}

manifest::Shape bulkOf(std::string_view object) {
  manifest::Shape shape;
  for (const auto* bulk :
       {"metadata managedFields", "metadata annotations kubectl.kubernetes.io/last-applied-configuration",
        "status images", "status capacity", "status volumesAttached", "status volumesInUse"}) {
    shape.drop(fmt::format("{} {}", object, bulk));
  }
  return shape;
}

http::Call Api::prepare(std::string_view path, const std::stop_token& stop) const {
  http::Call call{
      .url = access_.server, .proxy = access_.proxy, .deadline = Clock::now() + std::chrono::seconds(30), .stop = stop};
  // Rancher and other gateways put the API under a prefix.
  if (call.url.target.ends_with('/')) call.url.target.pop_back();
  call.url.target += path;
  return call;
}

std::shared_ptr<const http::Client> Api::authorise(http::Call& call, bool afterRefusal) {
  http::ClientTls tls = access_.tls;
  if (!access_.authoritiesFile.empty()) tls.authorities = readSmallFile(access_.authoritiesFile);
  if (!access_.certificateFile.empty()) tls.certificate = readSmallFile(access_.certificateFile);
  if (!access_.keyFile.empty()) tls.key = readSmallFile(access_.keyFile);
  std::string token = access_.tokenFile.empty() ? access_.token : std::string(trim(readSmallFile(access_.tokenFile)));

  const std::lock_guard lock(mutex_);
  if (!access_.exec.is_null() && token.empty()) {
    if (!credential_ || afterRefusal || (credential_->expiry && *credential_->expiry <= currentTime())) {
      // A login may wait for a person, which is no fault of the server's.
      const auto started = Clock::now();
      credential_ = runExecPlugin(access_);
      call.deadline += Clock::now() - started;
    }
    token = credential_->token;
    if (!credential_->certificate.empty())
      std::tie(tls.certificate, tls.key) = std::tie(credential_->certificate, credential_->key);
  }
  call.headers = access_.impersonation;
  // As with kubectl, a token never travels unencrypted.
  if (!token.empty() && call.url.scheme == "https") call.headers.emplace_back("Authorization", "Bearer " + token);
  if (!client_ || client_->tls() != tls) client_ = std::make_shared<const http::Client>(std::move(tls));
  return client_;
}

http::Reply Api::send(http::Call call) {
  const http::Headers own = call.headers;
  const auto attempt = [&](bool afterRefusal) {
    const auto client = authorise(call, afterRefusal);
    call.headers.insert(call.headers.end(), own.begin(), own.end());
    call.headers.emplace_back("Accept", "application/json, */*");
    return client->send(call);
  };
  http::Reply reply = attempt(false);
  return reply.status == 401 && !access_.exec.is_null() ? attempt(true) : reply;
}

http::Reply Api::write(std::string_view method, std::string_view path, std::string_view contentType, const Json& body,
                       const std::stop_token& stop) {
  http::Call call = prepare(path, stop);
  call.method = method;
  call.headers = {{"Content-Type", std::string(contentType)}};
  call.body = dump(body);
  return send(std::move(call));
}

Json Api::get(const http::Call& call) {
  const http::Reply reply = send(call);
  if (reply.status == 404) return nullptr;
  if (reply.status != 200) throw ApiError(reply);
  return manifest::parseJson(reply.body);
}

std::string Api::list(const http::Call& call, const std::function<void(View)>& onObject) {
  static const manifest::Shape shape = bulkOf("items");
  for (std::string token;;) {
    manifest::JsonReader reader(
        {.shape = &shape, .onItem = [&](const manifest::Tree& item, View) { onObject(item.value); }});
    http::Call page = call;
    page.url.with("limit", "500");
    if (!token.empty()) page.url.with("continue", token);
    page.longestSilence = std::chrono::seconds(30);
    page.deadline = Clock::now() + std::chrono::minutes(2);
    page.onBody = [&](std::string_view piece) {
      reader.feed(piece);
      return true;
    };
    if (const http::Reply reply = send(std::move(page)); reply.status != 200) throw ApiError(reply);
    const Json list = reader.finish().value;
    token = View(list).at("metadata.continue").str();
    if (token.empty()) return std::string(View(list).at("metadata.resourceVersion").str());
  }
}

}  // namespace preflight::kube
