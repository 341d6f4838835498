#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

View governingPolicy(const Environment& environment, View object, Subject subject) {
  return subject == Subject::ClusterPolicy ? object : environment.cluster.activePolicy();
}

NodeSet findGpuNodes(const NodeIndex& index) {
  const NodeSet all(index);
  if (index.anyGpuNode()) return all.where([](const NodeProfile& node) { return node.gpu && node.isLinux; });
  return all.where([](const NodeProfile& node) { return node.isLinux && !node.taintedControlPlane; }).asGuess();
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
  const bool gpu = pod.at("spec.runtimeClassName").str().starts_with("nvidia") || asksForGpu(pod["spec"]);
  return gpu ? Subject::Workload : Subject::None;
}

Context::Context(const Environment& environment, View object, Subject subject, View old)
    : environment_(environment),
      object_(object),
      old_(old),
      subject_(subject),
      // A workload's version labels are its own, not the operator's.
      release_(detectRelease(catalog(), environment.cluster, environment.configuration.operatorVersion,
                             subject == Subject::Workload ? View() : object,
                             governingPolicy(environment, object, subject))),
      policy_(governingPolicy(environment, object, subject), release_),
      gpuNodes_(findGpuNodes(environment.cluster.nodes())) {}

const ClusterState& Context::reading(Kind kind) const {
  read_.set(indexOf(kind));
  return environment_.cluster;
}

const Policy& Context::policy() const {
  if (subject_ != Subject::ClusterPolicy) reading(Kind::ClusterPolicy);
  return policy_;
}

bool Context::madeByChart() const {
  if (subject_ != Subject::NvidiaDriver)
    return subject_ == Subject::ClusterPolicy || subject_ == Subject::GpuCluster || subject_ == Subject::HelmValues;
  // The chart's NVIDIADriver has no labels of its own, so it is known by its name and by the policy beside it.
  return nameOf(object_) == "default" && (!policy_.exists() || showsHelm(policy_.object()) || showsHelm(object_));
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
}

std::optional<ImageAnswer> Context::askRegistry(const std::string& reference) const {
  return environment_.images ? environment_.images(reference) : std::nullopt;
}

NodeSet Context::targets(std::string_view component) const {
  // The operator reads the workload label only with sandbox workloads on.
  const bool sandbox = !policy_.exists() || policy_.on("sandboxWorkloads");
  const auto defaultWorkload = policy_.at("sandboxWorkloads.defaultWorkload").str();
  return gpuNodes().where([&](const NodeProfile& node) {
    const bool wanted = !has(node.optedOut, component) && !has(node.optedOut, "operands");
    const auto workload = node.workloadConfig.empty() ? defaultWorkload : node.workloadConfig;
    return wanted && !(sandbox && workload.starts_with("vm-"));
  });
}

NodeSet Context::ownNode() const {
  const Node* own = node(nodeNameOf(object_));
  return own != nullptr ? NodeSet(*own) : NodeSet();
}

}  // namespace preflight::rules
