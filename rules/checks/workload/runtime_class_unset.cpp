#include <algorithm>

#include "rules/predict/plugin_setup.hpp"
#include "rules/stack/default_runtime.hpp"
#include "rules/stack/placement.hpp"

namespace preflight::rules {
namespace {

void reportOtherDefaults(const Context& context, const NodeSet& candidates, std::string_view outcome,
                         Findings& findings) {
  const auto path = fmt::format("{}.runtimeClassName", podTemplateOf(context.object()).path);
  for (const auto& [reason, nodes] :
       candidates.by([&](const NodeProfile& node) { return otherDefaultRuntime(context, node).reason; })) {
    const auto name = nvidiaClassOf(context);
    const bool presumed = otherDefaultRuntime(context, nodes.first()).presumed;
    Finding& finding = findings.emplace_back(Finding{
        .path = path,
        .subject = reason,
        .message = fmt::format("it names no RuntimeClass, and {} on {}, so {}", reason, nodes.describe(), outcome),
        .advice = fmt::format("set runtimeClassName: {}", clip(name)),
        .nodes = nodes.affected(),
        .strict = !presumed && context.subject() == Subject::Workload});
    if (!context.judgesPluginChart() || context.subject() != Subject::DevicePlugin) continue;
    finding.candidates = {{.edits = {setValue("runtimeClassName", name)}}};
    finding.advice = "make nvidia the default runtime of those nodes";
  }
}

void findWorkloadWithoutClass(const Context& context, Findings& findings) {
  const View podSpec = podTemplateOf(context.object()).pod["spec"];
  const auto isPlugins = [](const auto& request) { return isPluginResource(request.first); };
  if (!podSpec["runtimeClassName"].str().empty() || std::ranges::none_of(requestsOf(podSpec), isPlugins) ||
      isForSharingScheduler(context.catalog(), podSpec) || context.policy().on("cdi") ||
      context.find(Kind::RuntimeClass, "", context.configuration().injectedClass).present())
    return;
  NodeSet nodes = context.allNodes().where([&](const NodeProfile& node) {
    return node.hasGpu() && !node.sharedByScheduler && !otherDefaultRuntime(context, node).reason.empty();
  });
  if (nodes.empty() || !context.objects(Kind::GpuCluster).empty()) return;

  for (const View plugin : otherPlugins(context)) {
    const View pod = plugin.at("spec.template.spec");
    const bool cdi = PluginSetup{.env = pluginContainerOf(pod).spec["env"]}.usesCdi();
    // A plugin that works without a class shows that NVIDIA's runtime is the default.
    const NodeSet served = nodesOfDaemonSet(context, plugin).where([&](const NodeProfile& node) {
      return cdi || (node.allocatableGpu && pod["runtimeClassName"].str().empty());
    });
    nodes = nodes.outside(served.bits());
  }
  reportOtherDefaults(context, nodes.selectedBy(context.placing(podSpec)), "the pod would start and see no GPU",
                      findings);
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
  reportOtherDefaults(context,
                      setup->nodes.where([&](const NodeProfile& node) { return dropsClass || !node.allocatableGpu; }),
                      "the plugin would not find the driver and would offer no GPU", findings);
}

}  // namespace

Rule runtimeClassUnset() {
  return {
      .id = "runtime-class-unset",
      .summary = "A GPU workload or device plugin names no RuntimeClass where NVIDIA's runtime is not the default",
      .severity = "warning; strict mode denies it if host facts show the default",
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
                  {Kind::RuntimeClass, Kind::DaemonSet, Kind::GpuCluster}},
                 {{Subject::DevicePlugin},
                  findPluginWithoutClass,
                  {Kind::Node},
                  {},
                  {Kind::ClusterPolicy, Kind::RuntimeClass, Kind::DaemonSet}}},
  };
}

}  // namespace preflight::rules
