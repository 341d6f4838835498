#include "rules/predict/config_maps.hpp"
#include "rules/predict/plugin_setup.hpp"

namespace preflight::rules {

std::vector<ConfigMapReference> configMapsOf(const Context& context) {
  const View object = context.object();
  std::vector<ConfigMapReference> references;
  const auto add = [&](std::string_view section, std::initializer_list<std::string_view> fields) {
    for (const auto field : fields) {
      const auto name = object.at(section).at(field).str();
      if (!name.empty()) references.push_back({fmt::format("{}.{}", section, field), std::string(name)});
    }
  };
  if (context.subject() == Subject::DevicePlugin) {
    const auto setup = PluginSetup::of(context);
    if (!setup->configMap.empty()) references.push_back({setup->configPath, setup->configMap});
    return references;
  }
  if (kindOf(object) == Kind::NvidiaDriver) {
    add("spec", {"repoConfig.name", "certConfig.name", "kernelModuleConfig.name", "licensingConfig.name",
                 "virtualTopologyConfig.name"});
    return references;
  }
  if (context.subject() == Subject::GpuCluster) {
    if (object.at("spec.dcgmExporter.enabled").flag(true)) add("spec.dcgmExporter", {"config.name"});
    return references;
  }
  const Policy& policy = context.policy();
  if (policy.on("sandboxWorkloads") && policy.on("vgpuManager") && !policy.usesDriverResource())
    add("spec.vgpuManager", {"kernelModuleConfig.name"});
  if (policy.on("sandboxWorkloads") && policy.on("vgpuDeviceManager")) add("spec.vgpuDeviceManager", {"config.name"});
  if (policy.on("driver") && !policy.usesDriverResource()) {
    add("spec.driver", {"repoConfig.configMapName", "certConfig.name", "kernelModuleConfig.name",
                        "licensingConfig.configMapName", "virtualTopology.config"});
  }
  if (policy.on("devicePlugin")) add("spec.devicePlugin", {"config.name"});
  if (policy.on("dcgmExporter")) add("spec.dcgmExporter", {"config.name"});
  if (policy.on("migManager")) add("spec.migManager", {"config.name", "gpuClientsConfig.name"});
  // The operator creates these itself.
  std::erase_if(references, [](const auto& reference) {
    return isOneOf(reference.name, {"default-mig-parted-config", "default-gpu-clients", "default-vgpu-devices-config"});
  });
  return references;
}

View configMapData(const Context& context, std::string_view name) {
  static const Json empty = Json::object();
  if (name.empty()) return {};
  const View map = context.find(Kind::ConfigMap, context.operatorNamespace(), name);
  if (!map.present() || map["unread"].present()) return {};
  return map["data"].present() ? map["data"] : View(empty);
}

bool isGpuSetting(std::string_view text) {
  return contains(text, "mig-configs") || contains(text, "migStrategy") || contains(text, "timeSlicing") ||
         (contains(text, "sharing") && contains(text, "nvidia.com/")) || trim(text) == "version: v1";
}

bool holdsGpuSettings(View configMap) {
  return std::ranges::any_of(configMap["data"].entries(),
                             [](const auto& entry) { return isGpuSetting(entry.second.str()); });
}

}  // namespace preflight::rules
