#include "rules/predict/plugin_setup.hpp"

#include <algorithm>

#include "rules/chart/chart.hpp"

namespace preflight::rules {
namespace {

PluginSetup setupOfPolicy(const Context& context) {
  const Policy& policy = context.policy();
  const Version own = policy.versionOf("devicePlugin");
  const View strategy = policy.variable("devicePlugin", "MIG_STRATEGY")["value"];
  return {
      .ofOperator = true,
      .version = own.known()
                     ? own
                     : Version::parse(
                           Chart(context.catalog(), context.release().version).defaultOf("devicePlugin.version").str()),
      .env = policy.at("devicePlugin.env"),
      .envPath = "spec.devicePlugin.env",
      .migStrategy = (strategy.present() ? strategy : policy.at("mig.strategy")).text(),
      .configMap = policy.at("devicePlugin.config.name").text(),
      .configPath = "spec.devicePlugin.config.name",
      .defaultEntry = policy.at("devicePlugin.config.default").text(),
      .defaultPath = "spec.devicePlugin.config.default",
      .fallbacks = {"empty"},
      .nodes = context.targets(kDevicePlugin)};
}

std::string configFileOf(View container) {
  std::string file = container["env"].named("CONFIG_FILE")["value"].text();
  for (const auto* list : {"command", "args"}) {
    std::string_view before;
    for (const View argument : container[list].items()) {
      if (before == "--config-file" || argument.str().starts_with("--config-file="))
        file = argument.str().substr(argument.str().find('=') + 1);
      before = argument.str();
    }
  }
  return file;
}

// Gives the name of the volume that the config comes from.
std::string readConfigMount(View podSpec, View container, PluginSetup& setup) {
  // The chart's config-manager copies the chosen entry into place.
  if (podSpec["volumes"].named("available-configs").present()) {
    const View env = podSpec["initContainers"].item(0)["env"];
    setup.defaultEntry = env.named("DEFAULT_CONFIG")["value"].text();
    setup.defaultPath = "spec.template.spec.initContainers[0].env";
    for (std::size_t index = 0; index < env.itemCount(); ++index) {
      if (env.item(index)["name"].str() == "DEFAULT_CONFIG") setup.defaultPath += fmt::format("[{}].value", index);
    }
    for (const auto fallback : split(env.named("FALLBACK_STRATEGIES")["value"].str(), ','))
      setup.fallbacks.emplace_back(fallback);
    return "available-configs";
  }

  const std::string file = configFileOf(container);
  const auto slash = file.rfind('/');
  for (const View mount : slash != std::string::npos ? container["volumeMounts"].items() : std::vector<View>()) {
    const auto place = mount["mountPath"].str();
    if (!isOneOf(place, {file, file.substr(0, slash), file.substr(0, slash + 1)})) continue;
    setup.readsLabel = false;
    setup.defaultEntry = place == file ? mount["subPath"].text() : file.substr(slash + 1);
    for (const View item : podSpec["volumes"].named(mount["name"].str()).at("configMap.items").items()) {
      if (item["path"].str() == setup.defaultEntry) setup.defaultEntry = item["key"].str();
    }
    return mount["name"].text();
  }
  return {};
}

PluginSetup setupOfDaemonSet(const Context& context) {
  const View podSpec = context.object().at("spec.template.spec");
  const auto [container, path] = pluginContainerOf(podSpec);
  const Version tagged = Version::parse(ImageReference::parse(container["image"].str()).tag);
  PluginSetup setup{.version = tagged.known() ? tagged : pluginChartModel().releases.back(),
                    .env = container["env"],
                    .envPath = fmt::format("spec.template.spec.{}.env", path),
                    .migStrategy = container["env"].named("MIG_STRATEGY")["value"].text(),
                    .nodes = nodesOfDaemonSet(context, context.object())};
  const std::string volume = readConfigMount(podSpec, container, setup);
  for (std::size_t index = 0; index < podSpec["volumes"].itemCount(); ++index) {
    const View some = podSpec["volumes"].item(index);
    if (volume.empty() || some["name"].str() != volume) continue;
    setup.configMap = some.at("configMap.name").str();
    setup.configPath = fmt::format("spec.template.spec.volumes[{}].configMap.name", index);
  }
  if (setup.defaultPath.empty()) setup.defaultPath = setup.configPath;
  return setup;
}

}  // namespace

std::optional<PluginSetup> PluginSetup::of(const Context& context) {
  if (context.subject() == Subject::DevicePlugin) return setupOfDaemonSet(context);
  return context.policy().on("devicePlugin") ? std::optional(setupOfPolicy(context)) : std::nullopt;
}

std::string PluginSetup::entryFor(std::string_view label, View data) const {
  if (readsLabel && !label.empty()) return std::string(label);
  if (!defaultEntry.empty()) return defaultEntry;
  for (const auto& fallback : fallbacks) {
    if (fallback == "empty") break;
    if (fallback == "named" && data["default"].present()) return "default";
    if (fallback == "single" && data.entries().size() == 1) return data.entries().front().first;
  }
  return {};
}

bool PluginSetup::loads(const Context& context, std::string_view entry, View data) const {
  if (nodes.empty())
    return entry == entryFor("", data) &&
           (!ofOperator || (!context.runsNowhere(kDevicePlugin) && !context.mayRunNowhere(kDevicePlugin)));
  return nodes.any([&](const NodeProfile& node) { return entry == entryFor(node.pluginConfig, data); });
}

bool PluginSetup::usesCdi() const {
  return contains(env.named("DEVICE_LIST_STRATEGY")["value"].str(), "cdi-");
}

std::string_view PluginSetup::defaultKey(const Context& context) const {
  if (ofOperator) return "devicePlugin.config.default";
  return context.madeByChart() ? "config.default" : "DEFAULT_CONFIG";
}

NodeSet nodesOfDaemonSet(const Context& context, View daemonSet) {
  const View podSpec = daemonSet.at("spec.template.spec");
  return context.allNodes()
      .where([](const NodeProfile& node) { return node.hasGpu(); })
      .selectedBy(Selector::barring(podSpec["tolerations"]).negated())
      .selectedBy(context.placing(podSpec));
}

std::vector<View> otherPlugins(const Context& context) {
  const View own = context.object();
  // The model does not know the release's name, which the chart puts into its DaemonSet's.
  const bool modelled = context.judgesPluginChart() && context.madeByChart();
  std::vector<View> others;
  for (const auto& [key, stored] : context.objects(Kind::DaemonSet)) {
    const View other = stored.view();
    const bool sameName = modelled ? nameOf(other) != "nvidia-device-plugin-daemonset" : nameOf(other) == nameOf(own);
    const bool replaced =
        context.subject() == Subject::DevicePlugin && sameName && isOneOf(namespaceOf(own), {"", namespaceOf(other)});
    if (!replaced && isForeignDevicePlugin(other)) others.push_back(other);
  }
  return others;
}

NodeSet unservedGpuNodes(const Context& context) {
  NodeSet nodes = context.allNodes().where([](const NodeProfile& node) {
    return node.hasGpu() && node.isLinux && !node.sharedByScheduler &&
           (node.image == nullptr || (!node.image->pluginOnHost && !node.image->bringsPlugin));
  });
  if (context.policy().on("devicePlugin")) nodes = nodes.outside(context.targets(kDevicePlugin).bits());
  for (const View other : otherPlugins(context)) nodes = nodes.outside(nodesOfDaemonSet(context, other).bits());
  return nodes;
}

}  // namespace preflight::rules
