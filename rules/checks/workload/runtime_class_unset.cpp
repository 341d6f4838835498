#include <algorithm>

#include "rules/predict/plugin_setup.hpp"
#include "rules/stack/default_runtime.hpp"
#include "rules/stack/placement.hpp"

namespace preflight::rules {
namespace {

// A finding for each reason why some of these nodes have another default runtime.
std::vector<std::pair<Finding, NodeSet>> otherDefaults(const Context& context, const NodeSet& candidates,
                                                       std::string_view outcome) {
  std::vector<std::pair<Finding, NodeSet>> found;
  for (const auto& [reason, nodes] :
       candidates.by([&](const NodeProfile& node) { return otherDefaultRuntime(context, node).reason; })) {
    found.emplace_back(Finding{.path = fmt::format("{}.runtimeClassName", podTemplateOf(context.object()).path),
                               .subject = reason,
                               .message = fmt::format("it names no RuntimeClass, and {} on {}, so {}", reason,
                                                      nodes.describe(), outcome),
                               .advice = fmt::format("set runtimeClassName: {}", clip(nvidiaClassOf(context))),
                               .nodes = nodes.affected()},
                       nodes);
  }
  return found;
}

// Leaves out the nodes whose device plugin shows that a pod needs no class there.
NodeSet withoutServedNodes(const Context& context, NodeSet nodes) {
  for (const View plugin : otherPlugins(context)) {
    const View pod = plugin.at("spec.template.spec");
    const bool cdi = PluginSetup{.env = pluginContainerOf(pod).spec["env"]}.usesCdi();
    // A plugin that works without a class shows that NVIDIA's runtime is the default.
    const NodeSet served = nodesOfDaemonSet(context, plugin).where([&](const NodeProfile& node) {
      return cdi || (node.allocatableGpu && pod["runtimeClassName"].str().empty());
    });
    nodes = nodes.outside(served.bits());
  }
  return nodes;
}

void findWorkloadWithoutClass(const Context& context, Findings& findings) {
  const View podSpec = podTemplateOf(context.object()).pod["spec"];
  // KAI's own webhook gives its pods a class.
  if (!asksPluginWithoutClass(podSpec) || context.policy().on("cdi") ||
      podSpec["schedulerName"].str().starts_with("kai-"))
    return;
  NodeSet candidates = context.allNodes().where([&](const NodeProfile& node) {
    return node.hasGpu() && !node.sharedByScheduler && !otherDefaultRuntime(context, node).reason.empty();
  });
  if (candidates.empty() || !context.objects(Kind::GpuCluster).empty() ||
      isForSharingScheduler(context.catalog(), podSpec) || getsInjectedClass(context, podSpec))
    return;
  const auto operatorsPlugin = PluginSetup::of(context);
  if (operatorsPlugin && operatorsPlugin->usesCdi()) candidates = candidates.outside(operatorsPlugin->nodes.bits());
  candidates = withoutServedNodes(context, candidates).selectedBy(context.placing(podSpec));

  for (auto& [finding, nodes] : otherDefaults(context, candidates, "the pod would start and see no GPU")) {
    const bool ofOperator = operatorsPlugin && nodes.outside(operatorsPlugin->nodes.bits()).empty();
    // A plugin that cannot be seen may hand out GPUs by CDI, and so may one that has a config.
    const bool cdiRuledOut = ofOperator ? operatorsPlugin->configMap.empty() : context.known(Kind::DaemonSet);
    if (!cdiRuledOut) finding.message += " unless the device plugin uses CDI";
    // One node on which it works is enough for the pod.
    const auto possible = Placement::of(context, podSpec);
    finding.strict = cdiRuledOut && !otherDefaultRuntime(context, nodes.first()).presumed && possible.pools.empty() &&
                     possible.nodes.outside(nodes.bits()).empty();
    findings.push_back(std::move(finding));
  }
}

void findPluginWithoutClass(const Context& context, Findings& findings) {
  const auto setup = PluginSetup::of(context);
  if (!context.object().at("spec.template.spec.runtimeClassName").str().empty() ||
      setup->env.named("NVIDIA_DRIVER_ROOT").present())
    return;
  const auto namesClass = [](const auto& entry) {
    return entry.second.running && View(*entry.second.running).at("spec.template.spec.runtimeClassName").present();
  };
  // A node that offers GPUs shows that no class is needed, unless the plugin that runs now has one.
  const bool dropsClass = std::ranges::any_of(context.objects(Kind::DaemonSet), namesClass);
  const NodeSet candidates =
      setup->nodes.where([&](const NodeProfile& node) { return dropsClass || !node.allocatableGpu; });
  for (auto& [finding, nodes] :
       otherDefaults(context, candidates, "the plugin would not find the driver and would offer no GPU")) {
    if (context.judgesPluginChart()) {
      finding.candidates = {{.edits = {setValue("runtimeClassName", nvidiaClassOf(context))}}};
      finding.advice = "make nvidia the default runtime of those nodes";
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace

Rule runtimeClassUnset() {
  return {
      .id = "runtime-class-unset",
      .summary = "A GPU workload or device plugin names no RuntimeClass where NVIDIA's runtime is not the default",
      .severity =
          "warning; strict mode denies it if host facts show the default of each node that the pod could run on, and "
          "the operator's plugin does not use CDI",
      .details =
          "k3s, RKE2 and Talos keep runc as the default, and the operator's toolkit can be told to. The rule is silent "
          "where GPUs come by CDI, where the node was started with --default-runtime, and where a plugin works without "
          "a class.",
      .symptoms = {"nvidia-smi: executable file not found in $PATH",
                   "CUDA driver version is insufficient for CUDA runtime version"},
      .fix = "Set runtimeClassName: nvidia.",
      .checks = {{{Subject::Workload},
                  findWorkloadWithoutClass,
                  {Kind::Node},
                  {Kind::ClusterPolicy},
                  {Kind::RuntimeClass, Kind::DaemonSet, Kind::GpuCluster, Kind::ConfigMap}},
                 {{Subject::DevicePlugin},
                  findPluginWithoutClass,
                  {Kind::Node},
                  {},
                  {Kind::ClusterPolicy, Kind::RuntimeClass, Kind::DaemonSet}}},
  };
}

}  // namespace preflight::rules
