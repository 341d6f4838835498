#include "rules/checks/runtime/toolkit_repair.hpp"

namespace preflight::rules {
namespace {

bool lacksHandler(const NodeProfile& node, std::string_view handler) {
  return !node.handlers.empty() && !has(node.handlers, handler);
}

std::string otherNvidiaHandler(const NodeProfile& node) {
  const auto found = std::ranges::find_if(node.handlers, [](const auto& name) { return name.starts_with("nvidia"); });
  return found != node.handlers.end() ? clip(*found) : std::string();
}

Candidate toolkitOn(const Context& context, const NodeProfile& node) {
  const Layout& layout = layoutOf(context.catalog(), node);
  Candidate candidate = layout.id == "stock" ? Candidate() : pathsCandidate(context, layout);
  candidate.edits.insert(candidate.edits.begin(), setValue("toolkit.enabled", true));
  return candidate;
}

void findPolicyWithoutHandler(const Context& context, Findings& findings) {
  const Policy& policy = context.policy();
  if (policy.on("toolkit") || policy.nri()) return;
  const NodeSet lacking = context.targets(kValidator).where([&](const NodeProfile& node) {
    // Without CDI, CRI-O uses a hook and the operands name no class.
    return lacksHandler(node, policy.runtimeClass()) && (node.runtime != "cri-o" || policy.on("cdi"));
  });
  if (lacking.empty()) return;
  const auto other = otherNvidiaHandler(lacking.first());
  findings.push_back({
      .path = "spec.operator.runtimeClass",
      .subject = std::string(policy.runtimeClass()),
      .message = fmt::format(
          "the toolkit is off, and the runtime of {0} has no handler {1}; the operator's pods would fail with: "
          "no runtime for \"{1}\" is configured",
          lacking.describe(), clip(policy.runtimeClass())),
      .candidates = {other.empty() ? toolkitOn(context, lacking.first())
                                   : Candidate{.edits = {setValue("operator.runtimeClass", other)},
                                               .note = "a handler that the node does have"}},
      .advice = "run nvidia-ctk runtime configure on those hosts and restart their runtime",
      .nodes = lacking.affected(),
      .refutable = true,
  });
}

void findWorkloadWithoutHandler(const Context& context, Findings& findings) {
  const PodTemplate workload = podTemplateOf(context.object());
  const auto name = workload.pod.at("spec.runtimeClassName").str();
  const auto handler = context.find(Kind::RuntimeClass, "", name)["handler"].str();
  const NodeSet& nodes = context.gpuNodes();
  if (handler.empty() || nodes.empty() ||
      !nodes.all([&](const NodeProfile& node) { return lacksHandler(node, handler); }))
    return;
  if (context.allNodes().any([&](const NodeProfile& node) { return has(node.handlers, handler); })) return;
  // On a first install the toolkit has yet to add it.
  const bool firstInstall = nodes.all([](const NodeProfile& node) { return node.deploy.empty(); });
  if (firstInstall && context.policy().configuresRuntime() && context.policy().createsClass(name)) return;

  const auto other = otherNvidiaHandler(nodes.first());
  findings.push_back({
      .path = fmt::format("{}.runtimeClassName", workload.path),
      .subject = std::string(handler),
      .message = fmt::format(
          "RuntimeClass {0} needs the handler {1}, which is not configured on {2}; the pods would fail with: "
          "no runtime for \"{1}\" is configured",
          clip(name), clip(handler), nodes.describe()),
      .advice = other.empty() ? "let the operator's toolkit configure the nodes, or remove runtimeClassName where GPUs "
                                "come by CDI or a hook"
                              : fmt::format("name a RuntimeClass whose handler is {}, which the node does have", other),
      .nodes = nodes.affected(),
  });
}

}  // namespace

Rule runtimeHandlerMissing() {
  return {
      .id = "runtime-handler-missing",
      .summary = "No container runtime has the handler that a RuntimeClass needs",
      .severity = "warning",
      .details =
          "A RuntimeClass proves nothing about the nodes. The rule reads each node's own list of handlers; an empty "
          "list is unknown.",
      .symptoms = {"failed to get sandbox runtime: no runtime for \"nvidia\" is configured"},
      .fix = "Name the handler that the nodes have, or let the toolkit add one.",
      .checks =
          {{{Subject::ClusterPolicy}, findPolicyWithoutHandler, {Kind::Node}},
           {{Subject::Workload}, findWorkloadWithoutHandler, {Kind::Node, Kind::RuntimeClass}, {Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
