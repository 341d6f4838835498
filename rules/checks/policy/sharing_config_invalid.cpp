#include "rules/engine/context.hpp"
#include "rules/predict/config_maps.hpp"

namespace preflight::rules {
namespace {

std::string unknownKeyIn(View map, std::string_view where, const Strings& known) {
  for (const auto& [key, value] : map.entries()) {
    if (has(known, key)) continue;
    const auto meant = nearMiss(key, known);
    return fmt::format("has the unknown key {}{}{}", where, clip(key),
                       meant ? fmt::format(" (meant as {}?)", *meant) : "");
  }
  return {};
}

// The keys are those of NVIDIA/k8s-device-plugin's api/config/v1.
std::string sharingFault(View config) {
  if (!config.isObject()) return "is not a map of settings";
  auto fault = unknownKeyIn(config, "", {"version", "flags", "resources", "sharing", "imex"});
  if (fault.empty()) fault = unknownKeyIn(config["sharing"], "sharing.", {"timeSlicing", "mps"});
  for (const auto& [method, settings] : config["sharing"].entries()) {
    const auto where = fmt::format("sharing.{}.", clip(method));
    if (fault.empty())
      fault = unknownKeyIn(settings, where, {"renameByDefault", "failRequestsGreaterThanOne", "resources"});
    for (const View resource : settings["resources"].items()) {
      if (fault.empty())
        fault = unknownKeyIn(resource, where + "resources[].", {"name", "rename", "devices", "replicas"});
      if (fault.empty() && !resource["replicas"].integer())
        fault = fmt::format("needs a whole number in {}resources[].replicas", where);
    }
  }
  return fault;
}

void findInvalidSharing(const Context& context, Findings& findings) {
  const Policy& policy = context.policy();
  const View data = configMapData(context, "devicePlugin.config.name");
  if (!policy.on("devicePlugin") || !context.configuration().parseYaml) return;
  for (const auto& [key, text] : data.entries()) {
    std::string fault;
    try {
      const Json config = context.configuration().parseYaml(text.str());
      fault = config.is_null() ? "" : sharingFault(config);
    } catch (const std::runtime_error& error) {
      fault = fmt::format("does not parse ({})", error.what());
    }
    if (fault.empty()) continue;
    findings.push_back({
        .path = "spec.devicePlugin.config.name",
        .subject = key,
        .message =
            fmt::format("entry {} of ConfigMap {} {}; the device plugin would crash-loop or leave the GPUs unshared",
                        clip(key), clip(policy.at("devicePlugin.config.name").str()), fault),
        .advice = "correct the entry; time-slicing is {version: v1, sharing: {timeSlicing: {resources: [{name: "
                  "nvidia.com/gpu, replicas: 4}]}}}",
    });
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
      .summary = "Time-slicing or MPS settings are broken, or nothing selects them",
      .severity = "warning",
      .details =
          "The device plugin drops unknown keys without a word. The webhook may not read ConfigMaps, so this runs in "
          "check and audit.",
      .symptoms = {"the node still advertises nvidia.com/gpu: 1 with time-slicing configured"},
      .fix = "Correct the entry, and select it with devicePlugin.config.default or a node label.",
      .checks = {{{Subject::ClusterPolicy}, findInvalidSharing, {}, {Kind::ConfigMap}},
                 {{Subject::ClusterPolicy}, findUnselectedSharing, {Kind::Node}, {Kind::ConfigMap}}},
  };
}

}  // namespace preflight::rules
