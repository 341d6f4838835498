#include "rules/engine/context.hpp"
#include "rules/predict/config_maps.hpp"

namespace preflight::rules {
namespace {

void findMissingConfigMaps(const Context& context, Findings& findings) {
  for (const auto& [path, name] : configMapsOf(context)) {
    const auto ns = context.operatorNamespace();
    const auto exists = [&](std::string_view key) { return context.find(Kind::ConfigMap, ns, key).present(); };
    // A snapshot has only a hash of the name, unless it keeps the content.
    if (exists(name) || exists(stableHash(name))) continue;
    findings.push_back({
        .path = path,
        .subject = name,
        .message = fmt::format(
            "ConfigMap {} is not in the operator's namespace, {}; until it is, the pods that mount it would "
            "not start",
            clip(name), ns),
        .advice =
            fmt::format("create it there ({}), or correct the name",
                        shellCommand({"kubectl", "create", "configmap", clip(name), "-n", ns, "--from-file=..."})),
    });
  }
}

void findMissingConfigKeys(const Context& context, Findings& findings) {
  const Policy& policy = context.policy();
  const auto require = [&](std::string_view field, std::string_view key, std::string path, const NodeSet& nodes) {
    const View data = configMapData(context, field);
    if (!data.present() || key.empty() || data[key].present()) return;
    Strings keys;
    for (const auto& entry : data.entries()) keys.push_back(entry.first);
    findings.push_back({
        .severity = errorIf(field.starts_with("devicePlugin.") && isLoadedByPlugin(context, key)),
        .path = std::move(path),
        .subject = std::string(key),
        .message = fmt::format("ConfigMap {} has no key {}{}; the pods that read it would crash-loop",
                               clip(policy.at(field).str()), clip(key),
                               nodes.empty() ? "" : fmt::format(", which a label on {} selects", nodes.describe())),
        .advice =
            keys.empty() ? "add that key" : fmt::format("add that key, or name one that it has: {}", clip(join(keys))),
        .nodes = nodes.affected(),
    });
  };
  if (policy.on("devicePlugin") && !policy.at("devicePlugin.config.name").str().empty()) {
    require("devicePlugin.config.name", policy.at("devicePlugin.config.default").str(),
            "spec.devicePlugin.config.default", {});
    for (const auto& [key, nodes] :
         context.targets(kDevicePlugin).by([](const NodeProfile& node) { return node.pluginConfig; })) {
      require("devicePlugin.config.name", key, "spec.devicePlugin.config.name", nodes);
    }
  }
  if (policy.on("migManager")) require("migManager.config.name", "config.yaml", "spec.migManager.config.name", {});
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
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster},
                  findMissingConfigMaps,
                  {Kind::ConfigMap}},
                 {{Subject::ClusterPolicy}, findMissingConfigKeys, {}, {Kind::Node, Kind::ConfigMap}}},
  };
}

}  // namespace preflight::rules
