#pragma once

#include "certs/rotation.hpp"
#include "sources/kube/api.hpp"

namespace preflight::serve {

// Where the CA lives in the cluster: one Secret, and the caBundle of two webhook configurations, all of one name.
// Calls throw ApiError or TransportError.
class AuthorityStore {
 public:
  AuthorityStore(kube::Api& api, std::string ns, std::string name)
      : api_(api), ns_(std::move(ns)), name_(std::move(name)) {}

  struct Stored {
    // Null if there is none.
    Json secret;
    certs::Authorities authorities;
    // How far the API server's clock is ahead of ours, if they disagree.
    std::chrono::seconds skew{};
  };
  Stored read(const std::stop_token& stop) const;
  // False if another replica wrote first.
  bool write(const Stored& seen, const certs::Authorities& authorities, const std::stop_token& stop) const;
  // True if every entry already had this bundle, in which case nothing is written.
  bool publish(const std::string& bundle, const std::stop_token& stop) const;

 private:
  std::string secretPath() const { return fmt::format("/api/v1/namespaces/{}/secrets/{}", ns_, name_); }

  kube::Api& api_;
  std::string ns_;
  std::string name_;
};

}  // namespace preflight::serve
