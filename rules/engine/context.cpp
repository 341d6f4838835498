#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

View governingPolicy(const Environment& environment, View object, Subject subject) {
  return subject == Subject::ClusterPolicy ? object : environment.cluster.activePolicy();
}

NodeSet nodesOf(const Environment& environment) {
  const NodeSet nodes = environment.nodes != nullptr ? *environment.nodes : NodeSet(environment.cluster.nodes());
  return environment.withoutStandIns ? nodes.where([](const NodeProfile& node) { return !node.standIn; }) : nodes;
}

NodeSet findGpuNodes(const Environment& environment) {
  const NodeSet all = nodesOf(environment);
  // An autoscaler's GPU nodes need not be like the nodes that run now.
  if (environment.cluster.nodes().anyGpuNode() || environment.cluster.autoscales())
    return all.where([](const NodeProfile& node) { return node.gpu && node.isLinux && !node.hiddenFromOperator(); });
  return all
      .where([](const NodeProfile& node) {
        return node.isLinux && !node.taintedControlPlane && node.host().fact("gpuOnBus") != "no";
      })
      .asGuess();
}

Release releaseOf(const Environment& environment, View object, Subject subject) {
  const Catalog& catalog = environment.configuration.catalog;
  if (subject == Subject::HelmValues && environment.pluginRelease) return *environment.pluginRelease;
  // The version labels of a workload or a plugin are its own, not the operator's.
  return detectRelease(catalog, environment.cluster,
                       environment.release.known() ? environment.release : environment.configuration.operatorVersion,
                       subject == Subject::Workload || subject == Subject::DevicePlugin ? View() : object,
                       governingPolicy(environment, object, subject));
}

}  // namespace

Subject subjectOf(View object) {
  const auto kind = kindOf(object);
  if (kind == Kind::ClusterPolicy) return Subject::ClusterPolicy;
  if (kind == Kind::NvidiaDriver) return Subject::NvidiaDriver;
  if (kind == Kind::GpuCluster) return Subject::GpuCluster;
  const View pod = podTemplateOf(object).pod;
  if (!pod.present()) return Subject::None;
  // Denying one of the operator's DaemonSets would stop every later operand.
  if (operandOf(pod) != Operand::None || groupOf(controllerOf(object)["apiVersion"].str()) == "nvidia.com") {
    return kind == Kind::Pod ? Subject::OperatorPod : Subject::None;
  }
  if (kind == Kind::DaemonSet && contains(pluginContainerOf(pod["spec"]).spec["image"].str(), "k8s-device-plugin"))
    return Subject::DevicePlugin;
  // Whose devices a claim asks for is not in the pod, so the engine settles that.
  return namesNvidia(pod["spec"]) || !pod.at("spec.resourceClaims").empty() ? Subject::Workload : Subject::None;
}

bool madeByChart(View object, Subject subject, View policy) {
  if (subject == Subject::DevicePlugin) return showsHelm(object);
  if (subject != Subject::NvidiaDriver)
    return subject == Subject::ClusterPolicy || subject == Subject::GpuCluster || subject == Subject::HelmValues;
  // The chart's NVIDIADriver has no labels of its own, so it is known by its name and by the policy beside it.
  return nameOf(object) == "default" && (!policy.present() || showsHelm(policy) || showsHelm(object));
}

bool servesWorkload(std::string_view component, std::string_view workload) {
  if (isOneOf(component, {"vgpu-manager", "vgpu-device-manager"})) return workload == "vm-vgpu";
  if (isOneOf(component, {"vfio-manager", "cc-manager", "kata-manager", "kata-sandbox-device-plugin"}))
    return workload == "vm-passthrough";
  return workload.starts_with("vm-") == (component == "sandbox-device-plugin");
}

Context::Context(const Environment& environment, View object, Subject subject, View old)
    : environment_(environment),
      object_(object),
      old_(old),
      subject_(subject),
      release_(releaseOf(environment, object, subject)),
      policy_(governingPolicy(environment, object, subject), release_),
      gpuNodes_(findGpuNodes(environment)) {}

const ClusterState& Context::reading(Kind kind) const {
  read_.set(indexOf(kind));
  return environment_.cluster;
}

const Policy& Context::policy() const {
  if (subject_ != Subject::ClusterPolicy) reading(Kind::ClusterPolicy);
  return policy_;
}

std::string Context::operatorNamespace() const {
  return subject_ == Subject::DevicePlugin ? std::string(namespaceOf(object_))
                                           : rules::operatorNamespace(environment_.cluster, policy_.object());
}

Selector Context::placing(View podSpec) const {
  return policy_.exists() || !environment_.cluster.objects(Kind::GpuCluster).empty()
             ? Selector::ofPod(podSpec)
             : Selector::ofPodWithoutOperator(podSpec);
}

NodeSet Context::allNodes() const {
  reading(Kind::Node);
  return nodesOf(environment_);
}

const NodeSet& Context::gpuNodes() const {
  reading(Kind::Node);
  return gpuNodes_;
}

bool Context::gpuNodesMayCome() const {
  const NodeIndex& nodes = reading(Kind::Node).nodes();
  return !nodes.anyGpuNode() && nodes.gpuNodesMayCome();
}

void Context::assume(const Version& version) {
  release_.version = version;
  policy_ = Policy(policy_.object(), release_);
  results_.clear();
}

std::optional<ImageAnswer> Context::askRegistry(const std::string& reference) const {
  return environment_.images ? environment_.images(reference) : std::nullopt;
}

const NodeSet& Context::targets(std::string_view component) const {
  reading(Kind::Node);
  const auto known = targets_.find(component);
  return (known != targets_.end() ? known : targets_.emplace(component, findTargets(component)).first)->second;
}

NodeSet Context::findTargets(std::string_view component) const {
  // Under a GPUCluster the operator knows no workload modes, and does not honour the label for all operands.
  if (component == kDraDriver)
    return gpuNodes().where([&](const NodeProfile& node) { return !has(node.optedOut, component); });
  // The operator reads the workload label only with sandbox workloads on.
  const bool sandbox = !policy_.exists() || policy_.on("sandboxWorkloads");
  const auto defaultWorkload = policy_.at("sandboxWorkloads.defaultWorkload").str();
  return gpuNodes().where([&](const NodeProfile& node) {
    const bool labelled = isOneOf(node.workloadConfig, {"container", "vm-passthrough", "vm-vgpu"});
    const auto workload = !sandbox ? "" : (labelled ? node.workloadConfig : defaultWorkload);
    return node.wants(component) && servesWorkload(component, workload) &&
           (component != kMigManager || node.migCapable.value_or(true));
  });
}

bool Context::runsNowhere(std::string_view component) const {
  return known(Kind::Node) && !gpuNodes().empty() && !gpuNodes().guessed() && targets(component).empty();
}

bool Context::mayRunNowhere(std::string_view component) const {
  const auto byDefault = policy_.on("sandboxWorkloads") ? policy_.at("sandboxWorkloads.defaultWorkload").str() : "";
  return !known(Kind::Node) &&
         (component == kMigManager || !servesWorkload(component, "") || !servesWorkload(component, byDefault));
}

Strings Context::claimedClasses() const {
  Strings classes;
  for (const View claim : podTemplateOf(object_).pod.at("spec.resourceClaims").items()) {
    const bool byTemplate = claim["resourceClaimTemplateName"].present();
    const auto name = claim[byTemplate ? "resourceClaimTemplateName" : "resourceClaimName"].str();
    for (auto& deviceClass :
         deviceClassesOf(find(byTemplate ? Kind::ClaimTemplate : Kind::Claim, namespaceOf(object_), name))) {
      if (deviceClass.ends_with(".nvidia.com") && !has(classes, deviceClass)) classes.push_back(std::move(deviceClass));
    }
  }
  return classes;
}

View Context::tolerations() const {
  // The operator's own pod templates have this one until a list replaces it.
  static const Json stock =
      Json::array({{{"key", "nvidia.com/gpu"}, {"operator", "Exists"}, {"effect", "NoSchedule"}}});
  const View written =
      object_.at(subject_ == Subject::NvidiaDriver ? "spec.tolerations" : "spec.daemonsets.tolerations");
  return written.items().empty() ? View(stock) : written;
}

NodeSet Context::reachable(const NodeSet& nodes) const {
  if (nodes.empty() || environment_.cluster.nodes().taints().empty()) return nodes;
  return nodes.selectedBy(Selector::barring(tolerations()).negated());
}

NodeSet Context::probed(const NodeSet& candidates, std::string_view hostFact) const {
  const NodeSet nodes = reachable(candidates);
  NodeSet seen = nodes.where([&](const NodeProfile& node) { return node.host().knows(hostFact); });
  if (!blindSpots_) return seen;
  const NodeSet unprobed = nodes.where([](const NodeProfile& node) { return !node.host().probed; });
  using Gap = Skipped::Gap;
  if (!unprobed.empty() && takesHostFacts()) {
    blindSpots_->emplace(fmt::format("there are no host facts for {}", unprobed.describe()), Gap::Evidence);
  } else if (!unprobed.empty()) {
    blindSpots_->emplace("there are no host facts (see --probe)", Gap::Option);
  }
  if (const NodeSet unseen = nodes.outside(seen.bits()).outside(unprobed.bits()); !unseen.empty())
    blindSpots_->emplace(fmt::format("the host facts of {} do not show {}", unseen.describe(), hostFact),
                         Gap::Evidence);
  return seen;
}

NodeSet Context::ownNode() const {
  const NodeIndex& index = reading(Kind::Node).nodes();
  return NodeSet(index).among(index.named(nodeNameOf(object_)));
}

}  // namespace preflight::rules
