#pragma once

#include <map>
#include <string>
#include <vector>

#include "rules/base/text.hpp"
#include "rules/base/version.hpp"
#include "rules/base/view.hpp"
#include "rules/base/operating_system.hpp"

namespace preflight::rules {

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
  auto operator<=>(const Taint&) const = default;
};

// What rules know about a node, less its name. Equal nodes share one profile.
struct NodeProfile {
  bool isLinux = true;
  std::string architecture;
  OperatingSystem os;
  std::string osImage;
  std::string kernel;
  Version kubernetes;

  // "containerd", "cri-o" or "docker".
  std::string runtime;
  Version runtimeVersion;
  // Empty means unknown: containerd reports its handlers only from 2.0.
  Strings handlers;
  std::string defaultRuntime;

  // "k3s", "rke2", "microk8s", "k0s", "kind", "minikube", or empty.
  std::string distribution;
  bool k3d = false;
  // k3s or RKE2 on the host's containerd, which has the stock paths.
  bool externalRuntime = false;
  // "eks", "gke", "aks", or empty.
  std::string cloud;

  bool gpu = false;
  bool scannedByNfd = false;
  // Carries one of the three PCI labels by which the operator finds its nodes.
  bool detectedByNfd = false;
  bool allocatableGpu = false;
  bool driverVersionLabel = false;
  std::string gpuFamily;
  std::string gpuProduct;
  std::string migConfig;
  std::string pluginConfig;
  std::string workloadConfig;
  // The nvidia.com/gpu.deploy.* labels, by component.
  std::map<std::string, std::string, std::less<>> deploy;
  // The components that those labels keep away, and "operands" if they keep all away.
  Strings optedOut;

  bool taintedControlPlane = false;
  // Only those that last and keep pods away.
  std::vector<Taint> taints;

  static NodeProfile of(View node);

  std::string_view deployLabel(std::string_view component) const;
  // Whether the host seems to have its own NVIDIA stack, from before the operator.
  bool showsHostStack() const { return showsHostHandler() || (mayShowHostStack() && allocatableGpu); }
  bool showsHostHandler() const;

  auto operator<=>(const NodeProfile&) const = default;  // NOLINT(readability-implicit-bool-conversion)

 private:
  bool mayShowHostStack() const;
};

// The value of a flag in the k3s.io/node-args or rke2.io/node-args annotation.
std::string nodeArgument(View node, std::string_view flag);

}  // namespace preflight::rules
