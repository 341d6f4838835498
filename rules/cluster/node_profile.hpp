#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "rules/base/operating_system.hpp"
#include "rules/cluster/host.hpp"
#include "rules/objects/pod.hpp"

namespace preflight::rules {

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
  auto operator<=>(const Taint&) const = default;
};

// What rules know about a node, less what may differ on each: its name, labels, kernel and taints. Equal nodes share
// one profile.
struct NodeProfile {
  bool isLinux = true;
  std::string architecture;
  OperatingSystem os;
  std::string osImage;
  // What it runs now, where --assume has given it another OS.
  OperatingSystem formerOs;
  std::string formerDriverVersion;
  // The operator's driver and toolkit can neither run on this system nor step aside.
  bool closedSystem = false;
  // The rows of the catalog's kernel limits that its system and kernel fall under.
  std::vector<std::size_t> kernelLimits;
  Version kubernetes;

  // "containerd", "cri-o" or "docker".
  std::string runtime;
  Version runtimeVersion;
  // Empty means unknown: containerd reports its handlers only from 2.0.
  Strings handlers;
  bool nvidiaHandler = false;
  std::string defaultRuntime;
  // Empty for the distribution's own.
  std::string dataDir;

  // An ID of distributions.json, or empty. So is the cloud.
  std::string distribution;
  // The node is a container, as under k3d.
  bool inContainer = false;
  // k3s or RKE2 on the host's containerd, which has the stock paths.
  bool externalRuntime = false;
  std::string cloud;

  bool gpu = false;
  bool scannedByNfd = false;
  // Carries one of the three PCI labels by which the operator finds its nodes.
  bool detectedByNfd = false;
  // Which of the labels that the operator reads NFD has written.
  bool osIdLabel = false;
  bool osVersionLabel = false;
  bool osMajorLabel = false;
  bool kernelLabel = false;
  // Known only once GPU Feature Discovery has run.
  std::optional<bool> migCapable;
  bool allocatableGpu = false;
  Amounts allocatable;
  // Of the resources of which some are not allocatable.
  Amounts capacity;
  // It offers its GPUs through a sharing scheduler, such as HAMi or Volcano.
  bool sharedByScheduler = false;
  // What GPU Feature Discovery says: the GPUs or else the MIG devices, the shares of each, and how they are shared.
  std::int64_t countedDevices = 0;
  std::int64_t replicas = 1;
  std::string sharing;
  // Rows of the catalog. Null where none fits.
  const InstanceType* instance = nullptr;
  const NodeImage* image = nullptr;
  // It stands in for the nodes of a pool that has none now.
  bool standIn = false;
  // It shows that an autoscaler is at work.
  bool autoscaled = false;
  bool driverVersionLabel = false;
  // The driver that runs there, if that label gives it whole.
  std::string driverVersion;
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

  // Null without facts. Equal hosts have one address.
  std::shared_ptr<const Host> probedHost;

  static NodeProfile of(View node, const Catalog& catalog);
  // Of a profile that has no facts yet.
  NodeProfile with(std::shared_ptr<const Host> facts) const;

  const Host& host() const;
  // Also by signs that the operator would not go by.
  bool hasGpu() const { return gpu || sharedByScheduler || (image != nullptr && image->showsGpu); }
  std::string_view deployLabel(std::string_view component) const;
  void setDeployLabel(const std::string& component, const std::string& value);
  bool wants(std::string_view component) const { return !has(optedOut, component) && !has(optedOut, "operands"); }
  // NFD has looked, and has not given it the label by which the operator would find it.
  bool hiddenFromOperator() const { return scannedByNfd && !detectedByNfd && deploy.empty(); }
  // It offers its GPUs, and the operator has taken it in hand.
  bool works() const { return (allocatableGpu || driverVersionLabel) && !deploy.empty(); }
  // Whether the host has its own NVIDIA stack, or without facts seems to have had one before the operator.
  bool showsHostStack() const;
  bool showsHostHandler() const { return mayShowHostStack() && nvidiaHandler; }

  auto operator<=>(const NodeProfile&) const = default;  // NOLINT(readability-implicit-bool-conversion)

 private:
  // Once the operator has labelled a node, what it shows may be the operator's own work.
  bool mayShowHostStack() const { return deploy.empty() && !closedSystem; }
};

// The annotations in which --assume keeps those two.
inline constexpr const char* kFormerOsAnnotation = "gpu-preflight/former-os";
inline constexpr const char* kFormerDriverAnnotation = "gpu-preflight/former-driver";

// A stand-in is named after its pool, and no node can have such a name.
inline constexpr std::string_view kStandInPrefix = "nodepool/";
inline constexpr std::string_view kInstanceTypeLabel = "node.kubernetes.io/instance-type";
inline constexpr std::string_view kNodePoolLabel = "karpenter.sh/nodepool";
inline constexpr const char* kHamiAnnotation = "hami.io/node-nvidia-register";

bool isAutoscalerTaint(View taint);
// False if its Ready condition says so.
bool isReady(View node);
std::string kernelOf(View node);
// Only those that keep pods away, and that nothing lifts by itself.
std::vector<Taint> lastingTaints(View node);
// The value of a flag in the k3s.io/node-args or rke2.io/node-args annotation.
std::string nodeArgument(View node, std::string_view flag);

// Of an architecture's name, or a product's such as V100 or Tesla-V100-SXM2-16GB. Empty if the catalog does not tell.
std::string architectureOf(std::string_view gpu, const Catalog& catalog);

}  // namespace preflight::rules
