#include "rules/diagnosis/node_health.hpp"

namespace preflight::rules {
namespace {

// Each operand gets five minutes to stop before a manager goes on.
constexpr std::chrono::minutes kLongestPause{30};

// With what the manager's log and the node's warnings say.
Fault faultOfChange(Scene& scene, const Node& node, const OperandPods& pods, const ChangeRow& change,
                    std::string_view state) {
  const OperandRow* manager = scene.model.operand(change.manager);
  const ObservedPod* pod = pods.podOf(manager);
  const ObjectName object{"Node", "", node.name};
  const auto label = fmt::format("{}={}", change.label, state);
  Fault fault;
  if (change.request.empty()) {
    Clues clues;
    for (const auto* warning : scene.warningsAbout(object)) {
      if (warning->reason == "GPUDriverUpgrade") clues.push_back(clueOf(*warning, object));
    }
    fault.reading = readClues(scene.model, clues, scene.factsOf(node.name));
    fault.advice = "see what happened: kubectl get events -n default --field-selector reason=GPUDriverUpgrade";
  } else if (pod != nullptr) {
    fault = examineReady(scene, *pod, fmt::format("{} {}", label, node.profile->gpuProduct));
  } else {
    fault.advice =
        fmt::format("see why the {} has no pod there: kubectl describe daemonset -n {{namespace}}", change.manager);
  }
  fault.rule = kNodeChangeStuck;
  fault.subject = label;
  fault.operand = manager;
  fault.node = node.name;
  fault.object = object;
  fault.afterwards = change.retry;
  return fault;
}

// Returns whether the change explains why operands or GPUs are missing.
bool judgeChange(Scene& scene, const Node& node, const OperandPods& pods, const ChangeRow& change) {
  const auto state = node.label(change.label).value_or("");
  const bool failed = has(change.failed, state);
  const bool patient = has(change.patient, state);
  if (!failed && !patient && !has(change.underWay, state)) return false;
  const Moment since = scene.lastChange(node.name);
  const auto label = fmt::format("{}={}", change.label, state);
  if (patient) {
    // It waits for its turn or for jobs to end, and serves meanwhile.
    scene.noteUnderWay(fmt::format("{} ({})", change.what, state), node.name);
    return false;
  }
  if (!failed && (!scene.older(since, std::chrono::minutes(change.minutes)) || pods.any(LinkState::Starting))) {
    scene.noteUnderWay(change.what, node.name);
    return true;
  }
  Fault fault = faultOfChange(scene, node, pods, change, state);
  const auto wanted = node.label(change.request);
  const auto what = wanted ? fmt::format("{} to {}", change.what, clip(*wanted)) : change.what;
  fault.what = failed ? fmt::format("{} has failed on {{nodes}} ({})", what, label)
                      : fmt::format("{} is not done on {{nodes}} ({}){}", what, label,
                                    since ? ", where no pod or event has shown progress for " + scene.age(since) : "");
  // A paste does not say for how long.
  fault.severity = errorIf(failed || since);
  scene.faults.push_back(std::move(fault));
  return true;
}

bool judgePausedLabels(Scene& scene, const Node& node, const OperandPods& pods) {
  Strings restored;
  std::string pause;
  for (const auto& [component, value] : node.profile->deploy) {
    const auto at = value.find("paused-for-");
    if (at == std::string::npos) continue;
    pause = value.substr(at);
    // A manager puts any other value that the label had in front.
    restored.push_back(
        fmt::format("nvidia.com/gpu.deploy.{}={}", component, at == 0 ? "true" : value.substr(0, at - 1)));
  }
  // A manager that fails or is at work is the reason.
  if (restored.empty() || !pods.faults.empty()) return !restored.empty();
  const Moment since = scene.lastChange(node.name);
  const auto change = std::ranges::find(scene.model.changes, pause, &ChangeRow::pause);
  const std::string what = change != scene.model.changes.end() ? change->what : "a change";
  if (pods.any(LinkState::Starting) || !scene.older(since, kLongestPause)) {
    scene.noteUnderWay(what, node.name);
    return true;
  }
  scene.faults.push_back({
      .rule = kNodeChangeStuck,
      .severity = errorIf(since.has_value()),
      .subject = join(restored),
      .node = node.name,
      .object = {"Node", "", node.name},
      .what = fmt::format(
          "nvidia.com/gpu.deploy labels still say {} on {{nodes}} and keep the operator's pods away, though nothing "
          "shows that {} is under way{}",
          clip(pause), what, since ? ", and nothing has changed there for " + scene.age(since) : ""),
      .advice = "bring the operator's pods back: kubectl label --overwrite node {nodeNames}",
      .arguments = restored,
  });
  return true;
}

}  // namespace

bool judgeChanges(Scene& scene, const Node& node, const OperandPods& pods) {
  bool any = false;
  for (const auto& change : scene.model.changes) any = judgeChange(scene, node, pods, change) || any;
  return any || judgePausedLabels(scene, node, pods);
}

}  // namespace preflight::rules
