#include "rules/diagnosis/scene.hpp"

#include "rules/base/secrets.hpp"

namespace preflight::rules {
namespace {

// The same bounds whether a log comes from the cluster or from a file.
std::string headAndTail(std::string_view text) {
  constexpr std::size_t head = 64U << 10U;
  constexpr std::size_t tail = 256U << 10U;
  if (text.size() <= head + tail) return std::string(text);
  return fmt::format("{}\n{}", text.substr(0, head), text.substr(text.size() - tail));
}

// A restart is a sign of failure, not of progress.
Moment lastProgressOf(const ObservedPod& pod) {
  Moment last = std::max({pod.started, pod.deleted, pod.ready ? pod.readyChanged : Moment()});
  for (const auto& container : pod.containers) {
    if (container.restarts == 0) last = std::max(last, container.startedAt);
  }
  return last;
}

}  // namespace

Scene::Scene(const Context& givenContext, const Observations& observations, LogSource logs)
    : context(givenContext),
      seen(observations),
      model(givenContext.catalog().failureModel()),
      logs_(std::move(logs)),
      lastChange_(observations.lastChange) {
  const auto note = [&](const std::string& node, Moment moment) {
    lastChange_[node] = std::max(lastChange_[node], moment);
  };
  for (const auto& [name, pod] : seen.pods) {
    if (pod.provider != nullptr) note(pod.node, lastProgressOf(pod));
    if (pod.operand == nullptr) continue;
    const std::string node = pod.operand->central ? "" : pod.node;
    operandPods_[node].push_back(&pod);
    // The validator makes a new test pod for each attempt.
    if (pod.operand->partOf.empty()) note(node, lastProgressOf(pod));
  }
  for (auto& [node, pods] : operandPods_) std::ranges::stable_sort(pods, std::less(), &ObservedPod::operand);
  Moment installed;
  for (const auto& [name, policy] : seen.policies) installed = std::max(installed, policy.created);
  for (const auto& [name, node] : seen.nodes) {
    // Pods come after their node and their policy, so those two count only where there is no pod yet.
    if (!lastChange(name) || !operandPods_.contains(name)) {
      if (node.created || node.readyChanged) note(name, std::max(node.created, installed));
    }
    note(name, node.readyChanged);
  }
  for (const auto& [node, pods] : operandPods_) lastChangeAnywhere_ = std::max(lastChangeAnywhere_, lastChange(node));
  if (operandPods_.size() == operandPods_.count("") || !lastChangeAnywhere_)
    lastChangeAnywhere_ = std::max(lastChangeAnywhere_, installed);
}

void Scene::noteUnderWay(const std::string& what, const std::string& node) {
  AffectedNodes& nodes = underWay[what];
  if (node.empty()) return;
  nodes.add({{node}, 1});
  startingNodes.insert(node);
}

std::string Scene::age(Moment since) const {
  const auto minutes = static_cast<std::size_t>(
      std::chrono::duration_cast<std::chrono::minutes>(context.now() - since.value_or(context.now())).count());
  if (minutes < 120) return counted(minutes, "minute");
  return minutes / 60 < 48 ? counted(minutes / 60, "hour") : counted(minutes / 60 / 24, "day");
}

Moment Scene::lastChange(std::string_view node) const {
  const auto found = lastChange_.find(node);
  return found != lastChange_.end() ? found->second : Moment();
}

const std::vector<const ObservedPod*>& Scene::operandPods(std::string_view node) const {
  static const std::vector<const ObservedPod*> none;
  const auto found = operandPods_.find(node);
  return found != operandPods_.end() ? found->second : none;
}

std::vector<const Warning*> Scene::warningsAbout(const ObjectName& object, std::string_view uid) const {
  std::vector<const Warning*> warnings;
  const auto found = seen.warnings.find(object);
  if (found == seen.warnings.end()) return warnings;
  for (const auto& [name, warning] : found->second) {
    if (uid.empty() || isOneOf(warning.uid, {"", uid})) warnings.push_back(&warning);
  }
  std::ranges::stable_sort(warnings, std::greater(), &Warning::at);
  return warnings;
}

bool Scene::addLog(Clues& clues, const ObservedPod& pod, const std::string& container, bool previous,
                   const std::string& likeness) {
  const LogName name{pod.name.ns, pod.name.name, container, previous};
  const auto given = seen.logs.find(name);
  const auto text =
      given != seen.logs.end() ? headAndTail(given->second) : (logs_ ? logs_(name, likeness) : std::nullopt);
  logsAsked_ = true;
  if (!text) return false;
  logsRead_ = true;
  clues.push_back({fmt::format("{}log of {} in {}/{}", previous ? "previous " : "", container, name.ns, name.pod),
                   hideSecrets(withoutEscapes(*text), seen.secrets), container, true});
  return true;
}

void Scene::addKernelLog(Clues& clues, const std::string& node) const {
  if (const auto log = seen.logs.find({.pod = node}); log != seen.logs.end())
    clues.push_back({"kernel log of " + node, headAndTail(log->second), "", true});
}

Clue clueOf(const Warning& warning, const ObjectName& about, const std::string& container) {
  return {fmt::format("event {} on {}", warning.reason, about.describe()), warning.message, container};
}

}  // namespace preflight::rules
