#pragma once

#include "io/http/client.hpp"
#include "rules/base/json.hpp"

namespace preflight::kube {

// How to reach a cluster and log in to it.
struct Access {
  http::Url server;
  std::optional<http::Url> proxy;
  http::ClientTls tls;
  std::string token;
  // "user:password".
  std::string basicLogin;
  // Each is read again for every call, because they are rotated in place.
  std::string authoritiesFile;
  std::string certificateFile;
  std::string keyFile;
  std::string tokenFile;
  // The kubeconfig's `exec` section if it has no other login, and the cluster as a plugin may ask to be told of it.
  Json exec;
  Json clusterForExec;
  http::Headers impersonation;
  // The pod's or the context's namespace, if there is one.
  std::string ns;
};

struct KubeconfigChoice {
  std::string path;
  std::string context;
};

// Finds a kubeconfig as kubectl does, else the pod's service account. Throws UserError.
Access findAccess(const KubeconfigChoice& choice);

}  // namespace preflight::kube
