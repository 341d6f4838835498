#include "rules/diagnosis/question.hpp"

#include <fmt/format.h>

namespace preflight::rules {
namespace {

std::vector<const ObservedPod*> podsAskedAbout(const Observations& seen) {
  std::vector<const ObservedPod*> pods;
  for (const auto& [name, pod] : seen.pods) {
    if (seen.isAsked(pod)) pods.push_back(&pod);
  }
  return pods;
}

void keepWhatBearsOnNode(const std::string& name, Scene& scene, Audit& audit) {
  const bool works = scene.serving.contains(name);
  std::erase_if(scene.faults, [&](const Fault& fault) { return fault.node != name && (works || !fault.node.empty()); });
  const NodeSet own = scene.context.allNodes().among(scene.context.environment().cluster.nodes().named(name));
  std::erase_if(audit.findings, [&](const Finding& finding) {
    return finding.nodes.count == 0 ? works || !finding.isError()
                                    : !has(finding.nodes.names, name) && own.among(finding.nodes.bits).empty();
  });
  std::erase_if(audit.nodes, [&](const NodeStatus& node) { return node.name != name; });
  const auto chain = audit.nodes.empty() ? std::nullopt : audit.nodes.front().chain;
  audit.chains = chain ? std::vector{audit.chains.at(*chain)} : std::vector<Chain>();
  for (auto& only : audit.chains) only.nodes = {{name}, 1};
}

// Of the stack's faults, only those on their nodes or of the whole cluster can be why pods do not run.
void keepWhatBearsOnPods(Scene& scene, Audit& audit) {
  std::set<ObjectName> own;
  std::set<std::string> troubledNodes;
  for (const auto* pod : podsAskedAbout(scene.seen)) {
    own.insert(pod->name);
    if (!pod->ready || std::ranges::count(scene.faults, pod->name, &Fault::object) > 0) troubledNodes.insert(pod->node);
  }
  std::erase_if(scene.faults, [&](const Fault& fault) {
    if (own.contains(fault.object) || scene.seen.isAsked(fault.object)) return false;
    return troubledNodes.empty() ||
           !(troubledNodes.contains("") || fault.node.empty() || troubledNodes.contains(fault.node));
  });
  const bool stackAtFault =
      std::ranges::any_of(scene.faults, [](const Fault& fault) { return fault.rule != kWorkloadFailing; });
  std::erase_if(audit.findings, [&](const Finding& finding) {
    return !own.contains(finding.object) && !(stackAtFault && finding.isError());
  });
  if (!stackAtFault) audit.chains.clear();
}

std::string stateOfPods(const Observations& seen) {
  const auto pods = podsAskedAbout(seen);
  const auto ready = static_cast<std::size_t>(std::ranges::count_if(pods, &ObservedPod::ready));
  if (seen.asked()->kind != "Pod")
    return fmt::format("has {} of {} Ready or completed", ready, counted(pods.size(), "pod"));
  if (ready > 0) return "is Ready or has completed";
  return !pods.empty() && pods.front()->node.empty() ? "is Pending" : "is not Ready";
}

}  // namespace

void keepWhatBearsOnQuestion(Scene& scene, Audit& audit) {
  audit.merged = {};
  scene.seen.asked()->kind == "Node" ? keepWhatBearsOnNode(scene.seen.asked()->name, scene, audit)
                                     : keepWhatBearsOnPods(scene, audit);
}

std::string answerToQuestion(const Scene& scene, const Audit& audit) {
  const ObjectName& asked = *scene.seen.asked();
  const auto seen =
      std::ranges::find_if(audit.findings, [](const Finding& finding) { return finding.diagnosis.has_value(); });
  std::string answer = asked.describe() + " ";
  if (asked.kind != "Node") {
    answer += stateOfPods(scene.seen);
  } else {
    answer += audit.nodes.empty() ? "shows no sign of an NVIDIA GPU" : audit.nodes.front().predicate();
  }
  const auto pods = podsAskedAbout(scene.seen);
  if (seen != audit.findings.end() && !pods.empty() &&
      std::ranges::all_of(pods, [](const ObservedPod* pod) { return pod->node.empty(); }))
    return answer + "; the findings above say what keeps it off the nodes, and what to do";
  if (seen != audit.findings.end()) {
    const bool known = !seen->diagnosis->causes.empty() || seen->rule == kOperandStalled || seen->nodes.count == 0;
    return answer + (known ? "; the first finding above says why, and what to do"
                           : "; the cause is not known, and the first finding above says what to check");
  }
  return asked.kind == "Node" ? answer
                              : fmt::format("{}. {} no failure. {}", answer,
                                            asked.kind == "Pod" ? "It shows" : "Its pods show", audit.health.summary);
}

}  // namespace preflight::rules
