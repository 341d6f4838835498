#include <algorithm>

#include "rules/predict/config_faults.hpp"
#include "rules/predict/config_maps.hpp"

namespace preflight::rules {
namespace {

void findMpsWithoutDaemon(const Context& context, Findings& findings) {
  const auto setup = PluginSetup::of(context);
  const View data = configMapData(context, setup->configMap);
  const auto labelsNodes = [](const auto& entry) { return runsGpuDiscovery(entry.second.view()); };
  if (setup->version < Version(0, 15) || std::ranges::any_of(context.objects(Kind::DaemonSet), labelsNodes) ||
      context.policy().on("gfd"))
    return;
  const NodeSet unlabelled = setup->nodes
                                 .selectedBy(Selector::ofLabel("nvidia.com/mps.capable",
                                                               [](std::string_view value) { return value == "true"; })
                                                 .negated())
                                 // These labels show a GPU Feature Discovery that the webhook cannot see.
                                 .where([](const NodeProfile& node) { return node.countedDevices == 0; });

  for (const auto& [key, text] : data.entries()) {
    const Json config = parsedConfig(context, text.str());
    const NodeSet nodes = unlabelled.where(
        [&, &entry = key](const NodeProfile& node) { return setup->entryFor(node.pluginConfig, data) == entry; });
    if (View(config).at("sharing.mps.resources").empty() ||
        (setup->nodes.empty() ? !setup->loads(context, key, data) : nodes.empty()))
      continue;
    Finding& finding = findings.emplace_back(Finding{
        .severity = errorIf(nodes.any([](const NodeProfile& node) { return !node.standIn; })),
        .path = setup->configPath,
        .subject = key,
        .message = fmt::format("entry {} of the config turns MPS on, but the MPS daemon runs only on nodes with the "
                               "label nvidia.com/mps.capable=true, and no GPU Feature Discovery is known that would "
                               "set it; the plugin would wait for the daemon and offer no GPU{}",
                               clip(key), nodes.empty() ? "" : " on " + nodes.describe()),
        .advice = context.madeByChart() && !context.judgesPluginChart()
                      ? "set gfd.enabled=true"
                      : "label those nodes nvidia.com/mps.capable=true",
        .nodes = nodes.affected(),
        .inConfig = ConfigPlace{context.operatorNamespace(), setup->configMap, key, "sharing.mps"}});
    if (context.judgesPluginChart())
      finding.candidates = {{.edits = {setValue("gfd.enabled", true)},
                             .note = "add nfd.enabled=false if Node Feature Discovery runs already"}};
  }
}

}  // namespace

Rule mpsDaemonMissing() {
  return {
      .id = "mps-daemon-missing",
      .summary = "The stand-alone plugin shares GPUs by MPS, and its MPS daemon would not run",
      .severity = "error; a warning if no GPU node is known",
      .details =
          "The chart's MPS daemon selects a label that only GPU Feature Discovery sets, and the chart leaves that off "
          "by default.",
      .symptoms = {"error waiting for MPS daemon"},
      .fix = "Set gfd.enabled=true.",
      .checks = {{{Subject::DevicePlugin},
                  findMpsWithoutDaemon,
                  {},
                  {Kind::Node, Kind::ConfigMap, Kind::DaemonSet},
                  {Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
