#include "rules/diagnosis/node_health.hpp"

namespace preflight::rules {
namespace {

// Long enough for a new node to get Ready, labelled and given its pods, or for one to reboot.
constexpr std::chrono::minutes kJoining{10};

std::string_view modeOf(const Scene& scene, const Node* node, const OperandPods& pods) {
  const Policy& policy = scene.context.policy();
  if (!policy.exists()) {
    if (!scene.context.objects(Kind::GpuCluster).empty() || pods.podOf(scene.model.operand("DRA plugin")) != nullptr)
      return "dra";
  } else if (!policy.on("sandboxWorkloads")) {
    return "container";
  }
  const auto labelled = node != nullptr ? std::string_view(node->profile->workloadConfig) : "";
  for (const auto mode : {labelled, policy.at("sandboxWorkloads.defaultWorkload").str()}) {
    if (mode != "dra" && scene.model.chains.contains(mode)) return mode;
  }
  return "container";
}

bool isOffInPolicy(const Scene& scene, const OperandRow& operand) {
  const Policy& policy = scene.context.policy();
  if (!policy.exists()) {
    return operand.label == kDriver && !scene.context.objects(Kind::GpuCluster).empty() &&
           scene.context.objects(Kind::NvidiaDriver).empty();
  }
  const bool kata = operand.section == "sandboxDevicePlugin" && policy.at("sandboxWorkloads.mode").str() == "kata";
  return !operand.section.empty() && !policy.on(kata ? "kataSandboxDevicePlugin" : operand.section);
}

std::string_view labelFor(const Node* node, const OperandRow& operand) {
  return node != nullptr ? node->profile->deployLabel(operand.label) : "";
}

bool isKeptAway(const Node* node, const OperandRow& operand) {
  const auto label = labelFor(node, operand);
  return !isOneOf(label, {"", "true"}) && !contains(label, "paused");
}

// Completes a fault that says what lacks the operand.
void explainAbsence(const Scene& scene, const Node* node, const OperandRow& operand, Fault& fault) {
  const bool driver = operand.label == kDriver;
  // The validation tries the host's driver only once.
  const std::string onHost =
      driver ? "run nvidia-smi on {node}; if it fails or is missing, fix or install the host's driver and then run "
               "kubectl delete pod -n {namespace} {pods}, or "
             : "";
  std::string why = "no pod of it was created there";
  fault.advice =
      "see why: kubectl describe daemonset -n {namespace}; kubectl logs -n {namespace} -l app=gpu-operator --tail=100";
  if (isOffInPolicy(scene, operand)) {
    why = "the operator is set to deploy none";
    fault.advice =
        fmt::format("{}{}set {}.enabled=true", onHost, driver ? "if the host is to have none, " : "", operand.section);
  } else if (isKeptAway(node, operand)) {
    why = fmt::format("the label nvidia.com/gpu.deploy.{}={} keeps its pod away", operand.label,
                      clip(labelFor(node, operand)));
    // Overwriting works on every release, whereas some do not restore a label that was removed.
    fault.advice = fmt::format(
        "{}let the operator deploy it: kubectl label --overwrite node {{nodeNames}} nvidia.com/gpu.deploy.{}=true",
        onHost, operand.label);
  } else if (node != nullptr && node->profile->deploy.empty()) {
    why = "the operator has not given the node its nvidia.com/gpu.deploy labels";
    fault.advice =
        "see whether the operator runs and reconciles: kubectl logs -n {namespace} -l app=gpu-operator --tail=100";
  } else if (driver && (!scene.context.policy().exists() || scene.context.policy().usesDriverResource())) {
    fault.advice =
        "see that the nodeSelector of one NVIDIADriver matches {node}: kubectl describe nvidiadrivers.nvidia.com";
    if (const Release& release = scene.context.release(); release.known && !release.has(Trait::FollowsNodeLabels))
      fault.advice +=
          "; if one does, and the node's labels have changed, use chart v26.7.2, as earlier operators can miss that";
  }
  fault.rule = kOperandStalled;
  fault.operand = &operand;
  fault.subject = fmt::format("{} {}", operand.name, why);
  fault.what += fmt::format(", and {}", why);
  fault.likeness.clear();
  // The rows for waiting lines would only guess at what is known here.
  fault.reading = {.quotes = std::move(fault.reading.quotes)};
}

class NodeJudge {
 public:
  NodeJudge(Scene& scene, const std::string& name, bool operatorStopped)
      : scene_(scene),
        name_(name),
        node_(scene.context.node(name)),
        pods_(judgeOperandPods(scene, name)),
        operatorStopped_(operatorStopped),
        mode_(modeOf(scene, node_, pods_)) {
    for (const auto& link : scene.model.chains.find(mode_)->second) {
      const OperandRow* operand = scene.model.operand(link);
      const auto state = pods_.states.find(operand);
      const bool off = isOffInPolicy(scene, *operand) || isKeptAway(node_, *operand);
      health_.links.emplace_back(
          operand, state != pods_.states.end() ? state->second : (off ? LinkState::Off : LinkState::Absent));
    }
  }

  NodeHealth run() {
    if (isDown()) return health_;
    const bool changing = node_ != nullptr && judgeChanges(scene_, *node_, pods_);
    const bool failing = !pods_.faults.empty();
    std::ranges::move(pods_.faults, std::back_inserter(scene_.faults));
    for (const auto& [operand, state] : pods_.states) {
      if (state == LinkState::Starting) scene_.noteUnderWay("the " + operand->name, name_);
    }
    const bool chainBusy =
        std::ranges::any_of(health_.links, [](const auto& link) { return link.second > LinkState::Ready; });
    if (changing || (failing && chainBusy) || lacksOperand() || chainBusy || node_ == nullptr) return health_;

    const auto& [last, state] = health_.links.back();
    // A DRA validator holds a claim on a GPU. Without the operator's plugin, what a node should offer is not known.
    health_.serves = mode_ == "dra" || state == LinkState::Off ? state != LinkState::Absent
                                                               : judgeOffers(scene_, *node_, pods_, *last);
    health_.leavesPluginToOthers = mode_ == "container" && state == LinkState::Off;
    if (health_.serves && !failing) addFaultsOfReadyPods();
    return health_;
  }

 private:
  // Its pods' states are stale then, but for a failure that took the node down.
  bool isDown() {
    const auto status = scene_.seen.nodes.find(name_);
    if (status == scene_.seen.nodes.end() || status->second.notReady.empty()) return false;
    for (auto& fault : pods_.faults) {
      if (fault.reading.firm) scene_.faults.push_back(std::move(fault));
    }
    return judgeKubelet(scene_, name_);
  }

  bool lacksOperand() {
    if (!pods_.orphans.empty()) {
      auto& [operand, fault] = pods_.orphans.front();
      for (const auto* pod : pods_.pods) {
        const ContainerState* at = currentContainer(*pod);
        if (at != nullptr && at->running &&
            has(scene_.model.container(pod->operand->name, at->name).waitsFor, operand->name) &&
            !has(fault.pods, pod->name.name))
          fault.pods.push_back(pod->name.name);
      }
      explainAbsence(scene_, node_, *operand, fault);
      if (!operatorStopped_ || isOffInPolicy(scene_, *operand) || isKeptAway(node_, *operand))
        scene_.faults.push_back(std::move(fault));
      return true;
    }
    const auto absent =
        std::ranges::find(health_.links, LinkState::Absent, [](const auto& link) { return link.second; });
    // An operand with no pod stops nothing if the node serves or a later one is at work: the host has that part.
    if (absent == health_.links.end() || node_ == nullptr || node_->profile->allocatableGpu ||
        !scene_.context.known(Kind::Pod) ||
        std::any_of(absent, health_.links.end(), [](const auto& link) { return link.second >= LinkState::Ready; }))
      return false;
    const Moment since = scene_.lastChange(name_);
    if (operatorStopped_) return true;
    if (!since) {
      scene_.doubts.insert("some GPU nodes lack pods, and do not say since when");
    } else if (!scene_.older(since, kJoining)) {
      scene_.noteUnderWay("the " + absent->first->name, name_);
    } else {
      Fault fault{.node = name_,
                  .object = {"Node", "", name_},
                  .what = fmt::format("the stack on {{nodes}} stops at the {}", absent->first->name)};
      explainAbsence(scene_, node_, *absent->first, fault);
      scene_.faults.push_back(std::move(fault));
    }
    return true;
  }

  void addFaultsOfReadyPods() {
    for (const auto* pod : pods_.pods) {
      if (!pod->ready) continue;
      Fault fault = examineReady(scene_, *pod, "");
      if (fault.reading.known == nullptr || !fault.reading.known->whileReady) continue;
      fault.rule = kOperandFailing;
      fault.severity = Severity::Warning;
      fault.what = fmt::format("the {} pod is Ready on {{nodes}} and GPUs are on offer, but its log shows a failure",
                               pod->operand->name);
      scene_.faults.push_back(std::move(fault));
    }
  }

  Scene& scene_;
  const std::string& name_;
  const Node* node_;
  OperandPods pods_;
  bool operatorStopped_;
  std::string_view mode_;
  NodeHealth health_;
};

}  // namespace

bool judgeKubelet(Scene& scene, const std::string& name) {
  const auto status = scene.seen.nodes.find(name);
  if (status == scene.seen.nodes.end() || status->second.notReady.empty()) return false;
  const Moment since = status->second.readyChanged;
  if (since && !scene.older(since, kJoining)) {
    scene.noteUnderWay("the kubelet", name);
    return true;
  }
  const ObjectName object{"Node", "", name};
  scene.faults.push_back(
      {.rule = kGpusNotOffered,
       .subject = "not ready",
       .node = name,
       .object = object,
       .what = "no GPU pod can run on {nodes}, as the kubelet does not report Ready",
       .reading = readClues(scene.model, {{"Ready condition of " + object.describe(), status->second.notReady, ""}},
                            scene.factsOf(name)),
       .advice = "see that {node} is running, and read the journals of its kubelet and container runtime"});
  return true;
}

NodeHealth judgeNode(Scene& scene, const std::string& name, bool operatorStopped) {
  return NodeJudge(scene, name, operatorStopped).run();
}

}  // namespace preflight::rules
