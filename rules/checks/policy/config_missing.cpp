#include "rules/engine/context.hpp"
#include "rules/predict/config_maps.hpp"
#include "rules/predict/plugin_setup.hpp"

namespace preflight::rules {
namespace {

void findMissingConfigMaps(const Context& context, Findings& findings) {
  for (const auto& [path, name] : configMapsOf(context)) {
    const auto ns = context.operatorNamespace();
    const auto exists = [&](std::string_view key) { return context.find(Kind::ConfigMap, ns, key).present(); };
    // A snapshot has only a hash of the name, unless it keeps the content.
    if (exists(name) || exists(stableHash(name)) || ns.empty()) continue;
    findings.push_back({
        .path = path,
        .subject = name,
        .message = fmt::format("ConfigMap {} is not in namespace {}; until it is, the pods that mount it would "
                               "not start",
                               clip(name), ns),
        .advice =
            fmt::format("create it there ({}), or correct the name",
                        shellCommand({"kubectl", "create", "configmap", clip(name), "-n", ns, "--from-file=..."})),
    });
  }
}

void findMissingConfigKeys(const Context& context, Findings& findings) {
  const auto require = [&](std::string_view map, std::string_view key, std::string path, const NodeSet& nodes,
                           bool loaded) {
    const View data = configMapData(context, map);
    if (!data.present() || key.empty() || data[key].present()) return;
    Strings keys;
    for (const auto& entry : data.entries()) keys.push_back(entry.first);
    findings.push_back({
        .severity = errorIf(loaded),
        .path = std::move(path),
        .subject = std::string(key),
        .message =
            fmt::format("ConfigMap {} has no key {}{}; the pods that read it would crash-loop", clip(map), clip(key),
                        nodes.empty() ? "" : fmt::format(", which a label on {} selects", nodes.describe())),
        .advice =
            keys.empty() ? "add that key" : fmt::format("add that key, or name one that it has: {}", clip(join(keys))),
        .nodes = nodes.affected(),
    });
  };

  if (const auto setup = PluginSetup::of(context); setup && !setup->configMap.empty()) {
    require(setup->configMap, setup->defaultEntry, setup->defaultPath, {},
            setup->loads(context, setup->defaultEntry, {}));
    for (const auto& [key, nodes] :
         setup->nodes.by([&](const NodeProfile& node) { return setup->readsLabel ? node.pluginConfig : ""; }))
      require(setup->configMap, key, setup->configPath, nodes, true);
  }
  if (context.subject() == Subject::ClusterPolicy && context.policy().on("migManager"))
    require(context.policy().at("migManager.config.name").str(), "config.yaml", "spec.migManager.config.name", {},
            false);
}

}  // namespace

Rule configMissing() {
  return {
      .id = "config-missing",
      .summary = "A named ConfigMap, or a key in it, is absent",
      .severity =
          "warning; an error where the device plugin's ConfigMap is there and lacks the key that a node would load",
      .details =
          "The operator looks only in its own namespace. The webhook may not read ConfigMaps, so this runs in check "
          "and audit.",
      .symptoms = {"MountVolume.SetUp failed for volume: configmap \"time-slicing-config\" not found"},
      .fix = "Create the ConfigMap in the operator's namespace, or correct the name or key.",
      .checks =
          {{{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster},
            findMissingConfigMaps,
            {Kind::ConfigMap}},
           {{Subject::DevicePlugin}, findMissingConfigMaps, {Kind::ConfigMap}, {}, {Kind::Node}},
           {{Subject::ClusterPolicy, Subject::DevicePlugin}, findMissingConfigKeys, {}, {Kind::Node, Kind::ConfigMap}}},
  };
}

}  // namespace preflight::rules
