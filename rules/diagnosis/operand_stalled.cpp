#include "rules/diagnosis/stack.hpp"
#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

// Long enough for a driver pod that is due to have been created, and for a host driver to pass validation.
constexpr std::chrono::minutes kStartingTime{2};

bool isStalled(const Context& context, const NodeStack& stack, const NodeProfile& node) {
  const auto passed = [](View pod) { return hasPassed(pod, "driver-validation"); };
  if (!stack.failures.empty() || (stack.links[0] != LinkState::Absent && stack.links[0] != LinkState::Off))
    return false;
  if (node.driverVersionLabel || node.allocatableGpu || node.showsHostStack() ||
      std::ranges::any_of(stack.pods, passed))
    return false;
  return std::ranges::any_of(stack.pods, [&](View pod) {
    const auto started = parseTime(pod.at("status.startTime").str());
    return waitsInInit(pod) && (!started || context.now() - *started >= kStartingTime);
  });
}

// Overwriting works on every release, whereas some do not restore a label that was removed.
std::string resetDriverLabelCommand(const AffectedNodes& nodes) {
  Strings words;
  for (const auto& name : nodes.names) words.push_back(shellWord(name));
  return fmt::format("kubectl label --overwrite node {} nvidia.com/gpu.deploy.driver=true{}", join(words, " "),
                     nodes.count > words.size() ? ", and likewise for the others" : "");
}

void findStalledNodes(const Context& context, Findings& findings) {
  // By the label that keeps the driver pod away, if one does.
  std::map<std::string, std::pair<View, AffectedNodes>> stalled;
  for (const auto& stack : diagnoseStacks(context)) {
    const Node* node = context.node(stack.node);
    if (node == nullptr || !isStalled(context, stack, *node->profile)) continue;
    const auto label = node->profile->deployLabel(kDriver);
    if (contains(label, "paused")) continue;
    auto& [pod, nodes] = stalled[std::string(label == "true" ? "" : label)];
    if (!pod.present()) pod = *std::ranges::find_if(stack.pods, waitsInInit);
    nodes.add({{stack.node}, 1});
  }

  for (const auto& [label, group] : stalled) {
    const auto& [pod, nodes] = group;
    std::string cause = "no driver pod was created there";
    auto fix = fmt::format(
        "see why: kubectl describe clusterpolicy; kubectl describe daemonset -n {} -l "
        "app.kubernetes.io/component=nvidia-driver",
        shellWord(namespaceOf(pod)));
    if (context.policy().exists() && !context.policy().on("driver")) {
      cause = "the policy has the driver off";
      fix = "install the driver on the host until nvidia-smi works there, or set driver.enabled=true";
    } else if (!label.empty()) {
      cause = fmt::format("the label nvidia.com/gpu.deploy.driver={} keeps the driver pod away", clip(label));
      fix = fmt::format("install the driver on the host, or let the operator: {}", resetDriverLabelCommand(nodes));
    }
    findings.push_back({
        .severity = Severity::Error,
        .path = "status",
        .subject = label,
        .message = fmt::format(
            "the operator's pods on {} wait in Init for a driver that will not come: {}, and the host shows no "
            "driver of its own",
            nodes.describe(), cause),
        .advice = std::move(fix),
        .nodes = nodes,
        .object = ObjectName::of(pod),
    });
  }
}

}  // namespace

Rule operandStalled() {
  return {
      .id = "operand-stalled",
      .summary = "Operator pods wait for a driver that nothing will install",
      .severity = "error",
      .details =
          "Runs in audit. The pods have been in Init for two minutes on a node with no driver pod and no sign of a "
          "host driver. A passed driver-validation is such a sign; the pre-installed label is not.",
      .symptoms = {"Init:0/1 for ever, with no nvidia-driver-daemonset pod"},
      .fix = "Install a driver on the host, or let the driver pod onto the node.",
      .checks = {{{Subject::Stack}, findStalledNodes, {Kind::Node, Kind::Pod}, {Kind::Event, Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
