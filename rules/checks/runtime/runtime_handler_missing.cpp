#include "rules/checks/runtime/toolkit_repair.hpp"

namespace preflight::rules {
namespace {

bool lacksHandler(const NodeProfile& node, std::string_view handler) {
  if (!node.handlers.empty()) return !has(node.handlers, handler);
  // The probe lists only NVIDIA's.
  return node.host().knows("handlers") && contains(handler, "nvidia") && !node.host().handlers.contains(handler);
}

std::string otherNvidiaHandler(const NodeProfile& node) {
  const auto found = std::ranges::find_if(node.handlers, [](const auto& name) { return name.starts_with("nvidia"); });
  if (found != node.handlers.end()) return clip(*found);
  const auto probed = std::ranges::find_if(node.host().handlers,
                                           [](const auto& entry) { return entry.second.present.value_or(false); });
  return node.handlers.empty() && probed != node.host().handlers.end() ? clip(probed->first) : std::string();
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
  // A config may be newer than the daemon that read it, so the host must also lack anything for it to run.
  const auto hasNoToolkit = [](const NodeProfile& node) {
    const Host& host = node.host();
    return node.runtime == "containerd" && host.knows("handlers") && host.fact("hostToolkit") == "no" &&
           host.knows("leftoverToolkit") && host.toolkitFolder.empty();
  };
  findings.push_back({
      .severity = errorIf(!context.reachable(lacking.where(hasNoToolkit)).empty()),
      .path = "spec.operator.runtimeClass",
      .subject = std::string(policy.runtimeClass()),
      .message = fmt::format(
          "the toolkit is off, and the runtime of {0} has no handler {1}; the operator's pods would fail with: "
          "no runtime for \"{1}\" is configured",
          lacking.describe(), clip(policy.runtimeClass())),
      .candidates = {other.empty() ? toolkitOn(context, lacking.first())
                                   : Candidate{.edits = {setValue("operator.runtimeClass", other)},
                                               .note = "a handler that the node does have"}},
      .advice = fmt::format("{}run nvidia-ctk runtime configure on those hosts and restart their runtime",
                            lacking.any(hasNoToolkit) ? "install the NVIDIA Container Toolkit, " : ""),
      .nodes = lacking.affected(),
      .refutable = true,
      .awaitsHost = true,
  });
}

void findHandlerWithoutProgram(const Context& context, Findings& findings) {
  const Policy& policy = context.policy();
  if (policy.on("toolkit") || policy.nri()) return;
  const auto absentOn = [&](const NodeProfile& node) {
    const Host& host = node.host();
    const auto found = host.handlers.find(policy.runtimeClass());
    if (found == host.handlers.end()) return std::string();
    const bool mayExist = found->second.binary != "nvidia-container-runtime" || host.fact("hostToolkit") != "no";
    return found->second.present.value_or(mayExist) ? "" : found->second.binary;
  };
  for (const auto& [binary, nodes] : context.reachable(context.targets(kValidator)).by(absentOn)) {
    findings.push_back({
        // A bare name goes by containerd's own PATH.
        .severity = errorIf(binary.starts_with('/')),
        .path = "spec.toolkit.enabled",
        .subject = binary,
        .message = fmt::format("the toolkit is off, and the handler {} of {} runs {}, which the probe did not find "
                               "there; the operator's pods would not start",
                               clip(policy.runtimeClass()), nodes.describe(), clip(binary)),
        .candidates = {toolkitOn(context, nodes.first())},
        .advice = "install the NVIDIA Container Toolkit on those hosts",
        .nodes = nodes.affected(),
        .refutable = true,
        .awaitsHost = true,
    });
  }
}

void findWorkloadWithoutHandler(const Context& context, Findings& findings) {
  const PodTemplate workload = podTemplateOf(context.object());
  const auto name = workload.pod.at("spec.runtimeClassName").str();
  const auto handler = context.find(Kind::RuntimeClass, "", name)["handler"].str();
  const NodeSet nodes = context.gpuNodes().where([](const NodeProfile& node) { return !node.standIn; });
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
      .advice = other.empty()
                    ? fmt::format("{}, or remove runtimeClassName where GPUs come by CDI or a hook",
                                  context.policy().exists()
                                      ? "let the operator's toolkit configure the nodes"
                                      : "install the NVIDIA Container Toolkit on those hosts and restart their runtime")
                    : fmt::format("name a RuntimeClass whose handler is {}, which the node does have", other),
      .nodes = nodes.affected(),
  });
}

}  // namespace

Rule runtimeHandlerMissing() {
  return {
      .id = "runtime-handler-missing",
      .summary = "No container runtime has the handler that a RuntimeClass needs",
      .severity = "warning; an error where the toolkit is off and host facts show no program for the handler",
      .details =
          "A RuntimeClass proves nothing about the nodes. The rule reads each node's own list of handlers; an empty "
          "list is unknown, unless host facts give containerd's config.",
      .symptoms = {"failed to get sandbox runtime: no runtime for \"nvidia\" is configured"},
      .fix = "Name the handler that the nodes have, or let the toolkit add one.",
      .checks = {{{Subject::ClusterPolicy}, findPolicyWithoutHandler, {Kind::Node}},
                 {{Subject::ClusterPolicy}, findHandlerWithoutProgram, {Kind::Node}},
                 {{Subject::Workload, Subject::DevicePlugin},
                  findWorkloadWithoutHandler,
                  {Kind::Node, Kind::RuntimeClass},
                  {Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
