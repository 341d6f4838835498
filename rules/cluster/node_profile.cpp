#include "rules/cluster/node_profile.hpp"

#include "rules/base/json.hpp"
#include "rules/catalog/driver_images.hpp"
#include "rules/objects/kind.hpp"

namespace preflight::rules {
namespace {

constexpr std::string_view kNfdPrefix = "feature.node.kubernetes.io/";
constexpr std::string_view kDeployPrefix = "nvidia.com/gpu.deploy.";

// Labels are read as text, because a hand-written cluster file may leave true or 12 unquoted.
std::string nfdLabel(View labels, std::string_view name) {
  return labels[fmt::format("{}{}", kNfdPrefix, name)].text();
}

bool startsWithSign(std::string_view text, const std::string& sign) {
  return !sign.empty() && text.starts_with(sign);
}

const Flavour& flavourOf(View node, const std::vector<Flavour>& flavours) {
  static const Flavour none;
  const auto found = std::ranges::find_if(flavours, [&](const Flavour& row) {
    return (!row.kubelet.empty() && contains(node.at("status.nodeInfo.kubeletVersion").str(), row.kubelet)) ||
           startsWithSign(node.at("spec.providerID").str(), row.providerId) ||
           std::ranges::any_of(row.labels, [&](const auto& key) { return labelsOf(node)[key].present(); });
  });
  return found != flavours.end() ? *found : none;
}

bool hasCloudAccelerator(View labels) {
  return std::ranges::any_of(
      std::array{"cloud.google.com/gke-accelerator", "kubernetes.azure.com/accelerator", "accelerator",
                 "k8s.amazonaws.com/accelerator", "karpenter.k8s.aws/instance-gpu-manufacturer",
                 "eks.amazonaws.com/instance-gpu-manufacturer"},
      [&](const char* key) { return labels[key].str().starts_with("nvidia"); });
}

// Compute capability is preferred, because an older GFD labels a newer family "undefined".
std::string gpuFamilyOf(View labels) {
  const auto compute = Version::parse(fmt::format("{}.{}", labels["nvidia.com/gpu.compute.major"].text(),
                                                  labels["nvidia.com/gpu.compute.minor"].text()));
  switch (compute.branch()) {
    case 3:
      return "kepler";
    case 5:
      return "maxwell";
    case 6:
      return "pascal";
    case 7:
      if (compute.count < 2) break;
      return compute.parts[1] < 5 ? "volta" : "turing";
    case 9:
      return "hopper";
    case 10:
    case 12:
      return "blackwell";
    default:
      break;
  }
  return std::string(labels["nvidia.com/gpu.family"].str());
}

// Kubernetes, autoscalers and start-up agents add and lift these by themselves.
bool isPassingTaint(std::string_view key) {
  return key.starts_with("node.kubernetes.io/") || key.starts_with("node.cloudprovider.kubernetes.io/") ||
         key.starts_with("karpenter.sh/") || key.starts_with("startup-taint.") || key.starts_with("ignore-taint.") ||
         key.starts_with("status-taint.") || key.ends_with("ClusterAutoscaler") || key.ends_with("/agent-not-ready") ||
         isOneOf(key, {"node.cluster.x-k8s.io/uninitialized", "cloud.google.com/impending-node-termination"});
}

void readRuntime(View node, const Flavour& distribution, NodeProfile& profile) {
  const auto runtime = node.at("status.nodeInfo.containerRuntimeVersion").str();
  if (const auto scheme = runtime.find("://"); scheme != std::string_view::npos) {
    profile.runtime = runtime.substr(0, scheme);
    profile.runtimeVersion = Version::parse(runtime.substr(scheme + 3));
  }
  for (const View handler : node.at("status.runtimeHandlers").items()) {
    profile.handlers.emplace_back(handler["name"].str());
  }
  std::ranges::sort(profile.handlers);
  profile.inContainer = startsWithSign(nameOf(node), distribution.containerName) ||
                        startsWithSign(profile.osImage, distribution.containerImage);
  if (distribution.ownRuntime.empty()) return;

  const auto endpoint = nodeArgument(node, "--container-runtime-endpoint");
  profile.externalRuntime = !contains(runtime, distribution.ownRuntime) ||
                            (!endpoint.empty() && !contains(endpoint, distribution.ownEndpoint));
  profile.defaultRuntime = nodeArgument(node, "--default-runtime");
  profile.dataDir = nodeArgument(node, "--data-dir");
  if (profile.dataDir.empty()) profile.dataDir = nodeArgument(node, "-d");
}

void readOffers(View node, const ProviderRows& providers, NodeProfile& profile) {
  const View labels = labelsOf(node);
  profile.allocatable = amountsOf(node.at("status.allocatable"));
  profile.allocatableGpu = totalOf(profile.allocatable) > 0;
  for (const auto& [resource, amount] : node.at("status.capacity").entries()) {
    if (resource.starts_with("nvidia.com/") && wholeQuantity(amount) > profile.allocatable[resource])
      profile.capacity[resource] = wholeQuantity(amount);
    if (matchesAnyGlob(resource, providers.otherResources) && wholeQuantity(amount) > 0)
      profile.sharedByScheduler = true;
  }
  profile.sharedByScheduler = profile.sharedByScheduler || annotationsOf(node)[kHamiAnnotation].present();

  for (const auto& [key, value] : labels.entries()) {
    if (key.starts_with("nvidia.com/mig-") && key.ends_with(".count")) profile.countedDevices += wholeQuantity(value);
  }
  if (profile.countedDevices == 0) profile.countedDevices = wholeQuantity(labels["nvidia.com/gpu.count"]);
  profile.replicas =
      std::max<std::int64_t>({wholeQuantity(labels["nvidia.com/gpu.replicas"]),
                              wholeQuantity(labels["cloud.google.com/gke-max-shared-clients-per-gpu"]), 1});
  if (const auto strategy = labels["nvidia.com/gpu.sharing-strategy"].str(); strategy != "none")
    profile.sharing = strategy;
  profile.instance = providers.instanceType(labels[kInstanceTypeLabel].str());

  const auto image = std::ranges::find_if(providers.nodeImages, [&](const NodeImage& row) {
    return row.label.empty()
               ? matchesGlob(lowercase(profile.osImage), row.osImage)
               : std::ranges::any_of(labels.entries(), [&](const auto& label) {
                   return label.first.starts_with(std::string_view(row.label).substr(0, row.label.find('*'))) &&
                          matchesGlob(label.first, row.label);
                 });
  });
  if (image != providers.nodeImages.end()) profile.image = &*image;
}

void readGpus(View node, NodeProfile& profile) {
  const View labels = labelsOf(node);
  for (const auto& [key, value] : labels.entries()) {
    if (key.starts_with(kNfdPrefix)) profile.scannedByNfd = true;
    if (key.starts_with("nvidia.com/cuda.driver")) profile.driverVersionLabel = true;
    if (key.starts_with(kDeployPrefix)) profile.setDeployLabel(key.substr(kDeployPrefix.size()), value.text());
  }
  for (const auto* device : {"pci-10de.present", "pci-0300_10de.present", "pci-0302_10de.present"}) {
    if (nfdLabel(labels, device) == "true") profile.detectedByNfd = true;
  }
  // A zero shows where GPUs are, but not that a driver works.
  profile.gpu = profile.detectedByNfd || !profile.allocatable.empty() || profile.instance != nullptr ||
                labels["nvidia.com/gpu.present"].text() == "true" || hasCloudAccelerator(labels);
  profile.driverVersion = labels["nvidia.com/cuda.driver-version.full"].str();
  profile.gpuFamily = gpuFamilyOf(labels);
  profile.gpuProduct = labels["nvidia.com/gpu.product"].str();
  profile.migConfig = labels["nvidia.com/mig.config"].str();
  if (labels["nvidia.com/mig.capable"].present())
    profile.migCapable = labels["nvidia.com/mig.capable"].text() == "true";
  profile.pluginConfig = labels["nvidia.com/device-plugin.config"].str();
  profile.workloadConfig = labels["nvidia.com/gpu.workload.config"].str();
}

bool isControlPlane(View node, const std::vector<Taint>& taints) {
  const auto isRole = [](std::string_view key) {
    return isOneOf(key, {"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/controlplane",
                         "node-role.kubernetes.io/master", "node-role.kubernetes.io/etcd"});
  };
  return std::ranges::any_of(labelsOf(node).entries(), [&](const auto& label) { return isRole(label.first); }) ||
         std::ranges::any_of(taints, isRole, &Taint::key);
}

std::vector<std::size_t> kernelLimitsOf(const OperatingSystem& os, std::string_view kernel, const Catalog& catalog) {
  std::vector<std::size_t> rows;
  // Other vendors backport so much that their version numbers say nothing.
  if (os.id != "ubuntu") return rows;
  const Version version = kernelVersion(kernel);
  for (std::size_t row = 0; row < catalog.kernels.size(); ++row) {
    const KernelLimit& limit = catalog.kernels[row];
    if (limit.kernels.contains(version) && (limit.os.empty() || has(limit.os, os.tag())) &&
        (limit.flavour.empty() || limit.flavour == kernelFlavour(kernel)))
      rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::string architectureOf(std::string_view gpu, const Catalog& catalog) {
  const std::string name = replaceAll(lowercase(gpu), " ", "-");
  const std::string joined = replaceAll(replaceAll(replaceAll(name, "tx-", "tx"), "titan-", "titan"), "_", "-");
  for (const auto& [family, models] : catalog.upgrades.gpuModels) {
    for (const auto word : split(joined, '-')) {
      const auto isModel = [&](const std::string& glob) { return matchesGlob(word, glob); };
      if (word == family || std::ranges::any_of(models, isModel)) return family;
    }
  }
  return {};
}

bool isAutoscalerTaint(View taint) {
  return taint["key"].str().ends_with("ClusterAutoscaler");
}

bool isReady(View node) {
  return std::ranges::none_of(node.at("status.conditions").items(), [](View condition) {
    return condition["type"].str() == "Ready" && condition["status"].str() != "True";
  });
}

std::string kernelOf(View node) {
  const auto label = nfdLabel(labelsOf(node), "kernel-version.full");
  return label.empty() ? node.at("status.nodeInfo.kernelVersion").text() : label;
}

std::vector<Taint> lastingTaints(View node) {
  std::vector<Taint> taints;
  for (const View taint : node.at("spec.taints").items()) {
    const auto key = taint["key"].str();
    const auto effect = taint["effect"].str();
    if (isOneOf(effect, {"NoSchedule", "NoExecute"}) && !isPassingTaint(key))
      taints.push_back({std::string(key), taint["value"].text(), std::string(effect)});
  }
  std::ranges::sort(taints);
  return taints;
}

std::string nodeArgument(View node, std::string_view flag) {
  const View annotations = annotationsOf(node);
  const auto text =
      annotations[annotations["k3s.io/node-args"].present() ? "k3s.io/node-args" : "rke2.io/node-args"].str();
  if (!contains(text, flag)) return {};
  const Json arguments = Json::parse(text, nullptr, false);
  std::string value;
  std::string_view previous;
  for (const View argument : View(arguments).items()) {
    const auto word = argument.str();
    if (previous == flag) value = word;
    if (word.starts_with(flag) && word.substr(flag.size()).starts_with('=')) value = word.substr(flag.size() + 1);
    previous = word;
  }
  return value;
}

NodeProfile NodeProfile::of(View node, const Catalog& catalog) {
  const View labels = labelsOf(node);
  const View info = node.at("status.nodeInfo");
  const auto either = [](const std::string& first, View second) { return first.empty() ? second.text() : first; };

  NodeProfile profile;
  profile.isLinux = isOneOf(either(labels["kubernetes.io/os"].text(), info["operatingSystem"]), {"", "linux"});
  profile.architecture = either(labels["kubernetes.io/arch"].text(), info["architecture"]);
  profile.osImage = info["osImage"].str();
  profile.os = {nfdLabel(labels, "system-os_release.ID"), nfdLabel(labels, "system-os_release.VERSION_ID")};
  if (profile.os.id.empty()) profile.os = OperatingSystem::fromImage(profile.osImage);
  profile.formerOs =
      OperatingSystem::fromTag(annotationsOf(node)[kFormerOsAnnotation].str()).value_or(OperatingSystem());
  profile.formerDriverVersion = annotationsOf(node)[kFormerDriverAnnotation].str();
  profile.kernelLimits = kernelLimitsOf(profile.os, kernelOf(node), catalog);
  profile.kubernetes = Version::parse(info["kubeletVersion"].str());
  profile.osIdLabel = !nfdLabel(labels, "system-os_release.ID").empty();
  profile.osVersionLabel = !nfdLabel(labels, "system-os_release.VERSION_ID").empty();
  profile.osMajorLabel = !nfdLabel(labels, "system-os_release.VERSION_ID.major").empty();
  profile.kernelLabel = !nfdLabel(labels, "kernel-version.full").empty();
  profile.closedSystem = has(catalog.closedSystems, profile.os.id);
  const Flavour& distribution = flavourOf(node, catalog.distributions);
  const Flavour& cloud = flavourOf(node, catalog.clouds);
  profile.distribution = distribution.id;
  profile.cloud = cloud.id;
  readRuntime(node, distribution, profile);
  profile.nvidiaHandler =
      has(profile.handlers, "nvidia") || (!cloud.handler.empty() && has(profile.handlers, cloud.handler));
  readOffers(node, catalog.providers, profile);
  readGpus(node, profile);
  if (profile.gpuFamily.empty())
    profile.gpuFamily =
        profile.instance != nullptr ? profile.instance->family : architectureOf(profile.gpuProduct, catalog);
  profile.standIn = nameOf(node).starts_with(kStandInPrefix);
  profile.autoscaled = labels[kNodePoolLabel].present() ||
                       labels["cloud.google.com/gke-nodepool"].str().starts_with("nap-") ||
                       std::ranges::any_of(node.at("spec.taints").items(), isAutoscalerTaint);
  const auto taints = lastingTaints(node);
  profile.taintedControlPlane = !taints.empty() && isControlPlane(node, taints);
  return profile;
}

NodeProfile NodeProfile::with(std::shared_ptr<const Host> facts) const {
  NodeProfile joined = *this;
  joined.gpu = gpu || facts->fact("gpuOnBus") == "yes";
  constexpr std::string_view underDataDir = "/agent/etc/containerd/config.toml";
  if (const auto config = facts->fact("config"); config.ends_with(underDataDir))
    joined.dataDir = config.substr(0, config.size() - underDataDir.size());
  joined.probedHost = std::move(facts);
  return joined;
}

const Host& NodeProfile::host() const {
  static const Host unprobed;
  return probedHost ? *probedHost : unprobed;
}

bool NodeProfile::showsHostStack() const {
  if (host().knows("hostDriver") && host().fact("hostDriver") != "elsewhere")
    return host().hasOwnDriver() && !closedSystem;
  return showsHostHandler() || (mayShowHostStack() && allocatableGpu);
}

void NodeProfile::setDeployLabel(const std::string& component, const std::string& value) {
  deploy[component] = value;
  std::erase(optedOut, component);
  const bool wanted =
      component == "operands" ? value != "false" : isOneOf(value, {"", "true"}) || contains(value, "paused");
  if (!wanted) optedOut.push_back(component);
}

std::string_view NodeProfile::deployLabel(std::string_view component) const {
  const auto found = deploy.find(component);
  return found == deploy.end() ? std::string_view() : found->second;
}

}  // namespace preflight::rules
