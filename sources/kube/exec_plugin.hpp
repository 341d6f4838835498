#pragma once

#include "sources/kube/access.hpp"

namespace preflight::kube {

struct PluginCredential {
  std::string token;
  std::string certificate;
  std::string key;
  std::optional<Time> expiry;
};

// Runs a kubeconfig's credential plugin, without a shell. Throws UserError.
PluginCredential runExecPlugin(const Access& access);

}  // namespace preflight::kube
