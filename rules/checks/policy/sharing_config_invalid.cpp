#include "rules/engine/context.hpp"
#include "rules/predict/config_faults.hpp"
#include "rules/predict/config_maps.hpp"

namespace preflight::rules {
namespace {

void findInvalidSharing(const Context& context, Findings& findings) {
  constexpr std::string_view field = "devicePlugin.config.name";
  if (!context.policy().on("devicePlugin")) return;
  for (const auto& [key, text] : configMapData(context, field).entries()) {
    const ConfigEntry entry{field, key, "the device plugin",
                            "exit, and the nodes that load this entry would offer no GPUs"};
    for (auto& finding :
         judgeConfig(context, entry, [&](View config) { return pluginConfigFaults(context, config); })) {
      if (finding.isError() && !isLoadedByPlugin(context, key)) finding.demote("no node is known to select this entry");
      if (finding.isError() && pluginVersionOf(context) < Version(0, 14))
        finding.demote("what a plugin before v0.14 refuses is not known");
      findings.push_back(std::move(finding));
    }
  }
}

void findUnselectedSharing(const Context& context, Findings& findings) {
  const Policy& policy = context.policy();
  const View data = configMapData(context, "devicePlugin.config.name");
  if (!policy.on("devicePlugin") || !policy.at("devicePlugin.config.default").str().empty()) return;
  const auto entries = data.entries();
  const auto shares =
      std::ranges::find_if(entries, [](const auto& entry) { return contains(entry.second.str(), "sharing"); });
  if (shares == entries.end() ||
      context.gpuNodes().any([](const NodeProfile& node) { return !node.pluginConfig.empty(); }))
    return;
  findings.push_back({
      .path = "spec.devicePlugin.config.default",
      .subject = "unselected",
      .message =
          fmt::format("no default and no node label selects an entry of ConfigMap {}, so the GPUs would stay unshared",
                      clip(policy.at("devicePlugin.config.name").str())),
      .candidates = {{.edits = {setValue("devicePlugin.config.default", shares->first)},
                      .effect = "shares the GPUs of every node that has no such label"}},
      .advice = fmt::format("label nodes nvidia.com/device-plugin.config={}", clip(shares->first)),
  });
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
          "unknown keys without a word. The webhook may not read ConfigMaps, so there the rule sees only a config that "
          "stands in a release's values.",
      .symptoms = {"the node still advertises nvidia.com/gpu: 1 with time-slicing configured"},
      .fix = "Correct the entry, and select it with devicePlugin.config.default or a node label.",
      .checks = {{{Subject::ClusterPolicy}, findInvalidSharing, {}, {Kind::ConfigMap}, {Kind::Node}},
                 {{Subject::ClusterPolicy}, findUnselectedSharing, {Kind::Node}, {Kind::ConfigMap}}},
  };
}

}  // namespace preflight::rules
