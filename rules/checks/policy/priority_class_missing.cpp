#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

void findMissingPriorityClass(const Context& context, Findings& findings) {
  const std::string_view path =
      context.subject() == Subject::NvidiaDriver ? "spec.priorityClassName" : "spec.daemonsets.priorityClassName";
  const auto name = context.object().at(path).str();
  // Every cluster has these two.
  if (isOneOf(name, {"", "system-node-critical", "system-cluster-critical"})) return;
  if (!context.known(Kind::PriorityClass) || context.find(Kind::PriorityClass, "", name).present()) return;
  findings.push_back({
      .path = std::string(path),
      .subject = std::string(name),
      .message = fmt::format(
          "PriorityClass {} does not exist; until it does, the operator's DaemonSets would create no pods", clip(name)),
      .advice = "create it, or name system-node-critical",
  });
}

}  // namespace

Rule priorityClassMissing() {
  return {
      .id = "priority-class-missing",
      .summary = "The operator's pods name a PriorityClass that does not exist",
      .severity = "warning",
      .details = "The webhook may not read PriorityClasses, so this runs in check and audit.",
      .symptoms = {"no PriorityClass with name gpu-critical was found"},
      .fix = "Create the class, or correct the name.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster},
                  findMissingPriorityClass,
                  {},
                  {Kind::PriorityClass}}},
  };
}

}  // namespace preflight::rules
