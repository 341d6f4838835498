#include "rules/engine/context.hpp"
#include "rules/predict/config_faults.hpp"
#include "rules/predict/config_maps.hpp"

namespace preflight::rules {
namespace {

void findInvalidSharing(const Context& context, Findings& findings) {
  const auto setup = PluginSetup::of(context);
  if (!setup) return;
  const View data = configMapData(context, setup->configMap);
  for (const auto& [key, text] : data.entries()) {
    // A ConfigMap that a pod mounts by itself may hold other files too.
    if (!setup->readsLabel && key != setup->defaultEntry) continue;
    const ConfigEntry entry{setup->configPath, setup->configMap, key, "the device plugin",
                            "exit, and the nodes that load this entry would offer no GPUs"};
    for (auto& finding : judgeConfig(
             context, entry, [&](View config) { return pluginConfigFaults(context.catalog(), *setup, config); })) {
      if (finding.isError() && !setup->loads(context, key, data))
        finding.demote("no node is known to select this entry");
      if (finding.isError() && setup->version < Version(0, 14))
        finding.demote("what a plugin before v0.14 refuses is not known");
      findings.push_back(std::move(finding));
    }
  }
}

void findUnselectedSharing(const Context& context, Findings& findings) {
  const auto setup = PluginSetup::of(context);
  if (!setup) return;
  const View data = configMapData(context, setup->configMap);
  if (!setup->entryFor("", data).empty() || !has(setup->fallbacks, "empty")) return;
  const auto entries = data.entries();
  const auto shares =
      std::ranges::find_if(entries, [](const auto& entry) { return contains(entry.second.str(), "sharing"); });
  if (shares == entries.end() ||
      context.gpuNodes().any([](const NodeProfile& node) { return !node.pluginConfig.empty(); }))
    return;
  findings.push_back({
      .path = setup->defaultPath,
      .subject = "unselected",
      .message =
          fmt::format("no default and no node label selects an entry of ConfigMap {}, so the GPUs would stay unshared",
                      clip(setup->configMap)),
      .candidates = {{.edits = {setValue(std::string(setup->defaultKey(context)), shares->first)},
                      .effect = "shares the GPUs of every node that has no such label"}},
      .advice = fmt::format("label nodes nvidia.com/device-plugin.config={}", clip(shares->first)),
  });
  if (!setup->ofOperator && !context.judgesPluginChart()) findings.back().candidates.clear();
}

}  // namespace

Rule sharingConfigInvalid() {
  return {
      .id = "sharing-config-invalid",
      .summary = "The device plugin would refuse or ignore a part of its config, or nothing selects the config",
      .severity = "error where a node would load an entry on which the plugin exits; otherwise a warning",
      .details =
          "A node loads the entry that its label nvidia.com/device-plugin.config names, or else the default. The "
          "plugin drops "
          "unknown keys without a warning. The webhook may not read ConfigMaps, so there the rule sees only a config "
          "that "
          "stands in a release's values.",
      .symptoms = {"the node still advertises nvidia.com/gpu: 1 with time-slicing configured"},
      .fix = "Correct the entry, and select it as the default or with a node label.",
      .checks =
          {{{Subject::ClusterPolicy, Subject::DevicePlugin}, findInvalidSharing, {}, {Kind::ConfigMap}, {Kind::Node}},
           {{Subject::ClusterPolicy, Subject::DevicePlugin}, findUnselectedSharing, {Kind::Node}, {Kind::ConfigMap}}},
  };
}

}  // namespace preflight::rules
