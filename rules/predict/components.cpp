#include "rules/predict/components.hpp"

namespace preflight::rules {
namespace {

using Components = std::vector<Component>;

Components ofGpuCluster(View spec) {
  Components components{{"draDriver", kDraDriver, "DRA_DRIVER_IMAGE"}};
  if (spec.at("dcgm.enabled").flag()) components.push_back({"dcgm", kDraDriver, "DCGM_IMAGE"});
  if (spec["dcgmExporter"].isObject() && spec.at("dcgmExporter.enabled").flag(true))
    components.push_back({"dcgmExporter", kDraDriver, "DCGM_EXPORTER_IMAGE"});
  return components;
}

Components ofDriver(View spec, bool resource) {
  // An NVIDIADriver takes only its manager's image from the operator.
  const auto fallback = [&](std::string_view name) { return resource ? "" : name; };
  Components components{{resource ? "" : "driver", kDriver, fallback("DRIVER_IMAGE"), true},
                        {resource ? "manager" : "driver.manager", kDriver, "DRIVER_MANAGER_IMAGE"}};
  if (spec.at("gds.enabled").flag()) components.push_back({"gds", kDriver, fallback("GDS_IMAGE"), true});
  if (spec.at("gdrcopy.enabled").flag()) components.push_back({"gdrcopy", kDriver, fallback("GDRCOPY_IMAGE"), true});
  return components;
}

Components ofPolicy(const Policy& policy) {
  Components components =
      policy.on("driver") && !policy.usesDriverResource() ? ofDriver(policy.object()["spec"], false) : Components();
  const auto addIfOn = [&](const Component& component) {
    if (policy.on(component.section.substr(0, component.section.find('.')))) components.push_back(component);
  };
  components.push_back({"validator", kValidator, "VALIDATOR_IMAGE"});
  addIfOn({"toolkit", kToolkit, "CONTAINER_TOOLKIT_IMAGE"});
  addIfOn({"devicePlugin", kDevicePlugin, "DEVICE_PLUGIN_IMAGE"});
  addIfOn({"gfd", "gpu-feature-discovery", "GFD_IMAGE"});
  addIfOn({"dcgm", "dcgm", "DCGM_IMAGE"});
  addIfOn({"dcgmExporter", "dcgm-exporter", "DCGM_EXPORTER_IMAGE"});
  addIfOn({"migManager", kMigManager, "MIG_MANAGER_IMAGE"});
  addIfOn({"nodeStatusExporter", "node-status-exporter", "VALIDATOR_IMAGE"});
  // The chart turns the rest on, but they run only with sandbox workloads.
  if (!policy.on("sandboxWorkloads")) return components;
  if (!policy.usesDriverResource()) {
    addIfOn({"vgpuManager", "vgpu-manager", "VGPU_MANAGER_IMAGE", true});
    addIfOn({"vgpuManager.driverManager", "vgpu-manager", "DRIVER_MANAGER_IMAGE"});
  }
  addIfOn({"vgpuDeviceManager", "vgpu-device-manager", "VGPU_DEVICE_MANAGER_IMAGE"});
  addIfOn({"vfioManager", "vfio-manager", "VFIO_MANAGER_IMAGE"});
  addIfOn({"vfioManager.driverManager", "vfio-manager", "DRIVER_MANAGER_IMAGE"});
  if (policy.at("sandboxWorkloads.mode").str() != "kata") {
    addIfOn({"sandboxDevicePlugin", "sandbox-device-plugin", "SANDBOX_DEVICE_PLUGIN_IMAGE"});
  } else {
    addIfOn({"kataSandboxDevicePlugin", "kata-sandbox-device-plugin", "KATA_SANDBOX_DEVICE_PLUGIN_IMAGE"});
    addIfOn({"ccManager", "cc-manager", "CC_MANAGER_IMAGE"});
  }
  return components;
}

}  // namespace

std::vector<Component> enabledComponents(const Context& context) {
  const View spec = context.object()["spec"];
  Components components =
      context.subject() == Subject::GpuCluster
          ? ofGpuCluster(spec)
          : (context.subject() == Subject::NvidiaDriver ? ofDriver(spec, true) : ofPolicy(context.policy()));
  for (auto& component : components) component.settings = component.section.empty() ? spec : spec.at(component.section);
  return components;
}

}  // namespace preflight::rules
