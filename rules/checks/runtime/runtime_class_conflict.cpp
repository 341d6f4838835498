#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

void findInvalidClassName(const Context& context, Findings& findings) {
  const auto name = context.policy().runtimeClass();
  if (context.policy().nri() || isDnsLabel(name)) return;
  findings.push_back({
      .severity = Severity::Error,
      .path = "spec.operator.runtimeClass",
      .subject = std::string(name),
      .message = fmt::format(
          "\"{}\" doubles as the RuntimeClass's handler, which must be a DNS label; the operator would stop "
          "at its first step and create no pods",
          clip(name)),
      .candidates = {{.edits = {setValue("operator.runtimeClass", "nvidia")}}},
      .advice = "give operator.runtimeClass a name of lower-case letters, digits and dashes",
  });
}

void judgeClass(const Context& context, std::string_view name, Findings& findings) {
  const auto handler = context.find(Kind::RuntimeClass, "", name)["handler"].str();
  if (!context.policy().createsClass(name) || handler.empty() || handler == name || !isDnsLabel(name)) return;
  Candidates candidates{
      {.change = ClusterChange{shellCommand({"kubectl", "delete", "runtimeclass", std::string(name)}),
                               Kind::RuntimeClass, std::string(name)},
       .note = "the operator then makes its own",
       .effect = fmt::format("moves new pods of that class from the handler {} to {}", clip(handler), name)}};
  // Under any other handler's name, such as runc's, the toolkit would take that runtime over.
  if (name == context.policy().runtimeClass() && handler.starts_with("nvidia"))
    candidates.push_back({.edits = {setValue("operator.runtimeClass", handler)}});
  findings.push_back({
      .severity = Severity::Error,
      .path = "spec.operator.runtimeClass",
      .subject = fmt::format("{} {}", name, handler),
      .message = fmt::format(
          "RuntimeClass {0} has the handler {1}; the operator wants the handler {0} and cannot change it, so "
          "it would stop at its first step and create no pods",
          name, clip(handler)),
      .candidates = std::move(candidates),
  });
}

void findClassWithOtherHandler(const Context& context, Findings& findings) {
  for (const auto name : std::set<std::string_view>{context.policy().runtimeClass(), "nvidia-cdi", "nvidia-legacy"})
    judgeClass(context, name, findings);
}

}  // namespace

Rule runtimeClassConflict() {
  return {
      .id = "runtime-class-conflict",
      .summary = "The operator cannot create its RuntimeClass",
      .severity = "error",
      .details =
          "The operator's first step is a RuntimeClass whose name and handler are both operator.runtimeClass. That "
          "fails if the name is no DNS label, or if a class of that name has another handler. With CDI the same holds "
          "for nvidia-cdi and nvidia-legacy. NRI mode makes no class.",
      .symptoms = {"RuntimeClass.node.k8s.io \"nvidia\" is invalid: handler: Invalid value",
                   "ClusterPolicy notReady, with no DaemonSets"},
      .fix = "Delete the existing class, or name the policy's class after its handler.",
      .checks = {{{Subject::ClusterPolicy}, findInvalidClassName},
                 {{Subject::ClusterPolicy}, findClassWithOtherHandler, {Kind::RuntimeClass}}},
  };
}

}  // namespace preflight::rules
