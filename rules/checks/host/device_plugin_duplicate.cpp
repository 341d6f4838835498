
#include "rules/predict/plugin_setup.hpp"

namespace preflight::rules {
namespace {

void findSecondDevicePlugin(const Context& context, Findings& findings) {
  if (!context.policy().on("devicePlugin")) return;
  for (const View other : otherPlugins(context)) {
    const NodeSet both = context.targets(kDevicePlugin)
                             .selectedBy(Selector::barring(other.at("spec.template.spec.tolerations")).negated())
                             .selectedBy(Selector::ofPod(other.at("spec.template.spec")));
    if (both.empty()) continue;
    findings.push_back({
        .path = "spec.devicePlugin.enabled",
        .subject = StateBuilder::keyOf(Kind::DaemonSet, other),
        .message = fmt::format(
            "{} also runs an NVIDIA device plugin on {}; the two would compete for nvidia.com/gpu, and pods "
            "would get whichever registered last",
            ObjectName::of(other).describe(), both.describe()),
        .advice = both.first().cloud == "gke"
                      ? "create the node pool with the label gke-no-default-nvidia-gpu-device-plugin=true"
                      : "remove the other plugin, or if it is the one to keep, label those nodes "
                        "nvidia.com/gpu.deploy.device-plugin=false",
        .nodes = both.affected(),
    });
  }
}

void findPluginBesideAnother(const Context& context, Findings& findings) {
  const NodeSet own = nodesOfDaemonSet(context, context.object());
  const auto report = [&](const std::string& other, const NodeSet& both) {
    if (both.empty()) return;
    findings.push_back({.path = "spec.template.spec.nodeSelector",
                        .subject = other,
                        .message = fmt::format("{} also runs an NVIDIA device plugin on {}; the two would compete for "
                                               "nvidia.com/gpu, and pods would get whichever registered last",
                                               other, both.describe()),
                        .advice = "remove one of the two, or give this one a nodeSelector that leaves those nodes out",
                        .nodes = both.affected()});
  };

  for (const View other : otherPlugins(context))
    report(ObjectName::of(other).describe(), own.among(nodesOfDaemonSet(context, other).bits()));
  report("the node's own image",
         own.where([](const NodeProfile& node) { return node.image != nullptr && node.image->pluginOnHost; }));
  // A policy that is being checked reports the same.
  const StoredObject* policy =
      context.environment().cluster.entry(Kind::ClusterPolicy, "", nameOf(context.policy().object()));
  if (policy != nullptr && !policy->planned && context.policy().on("devicePlugin"))
    report("the GPU Operator", own.among(context.targets(kDevicePlugin).bits()));
}

}  // namespace

Rule devicePluginDuplicate() {
  return {
      .id = "device-plugin-duplicate",
      .summary = "Another NVIDIA device plugin runs on the same node",
      .severity = "warning",
      .details =
          "Typically a cloud's managed plugin, or one installed before the operator. The webhook may not read "
          "DaemonSets, so there it sees only the plugins of the operator and of a node's image.",
      .symptoms = {"the node's nvidia.com/gpu count changes by itself", "UnexpectedAdmissionError"},
      .fix = "Keep one plugin.",
      .checks =
          {{{Subject::ClusterPolicy}, findSecondDevicePlugin, {Kind::Node}, {Kind::DaemonSet}},
           {{Subject::DevicePlugin}, findPluginBesideAnother, {Kind::Node}, {Kind::DaemonSet}, {Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
