#include "rules/predict/components.hpp"

namespace preflight::rules {

std::vector<Component> enabledComponents(const Context& context) {
  const View spec = context.object()["spec"];
  std::vector<Component> components;
  const auto add = [&](std::string_view section, std::string_view label, bool perSystem = false) {
    components.push_back({section, section.empty() ? spec : spec.at(section), label, perSystem});
  };

  const bool resource = context.subject() == Subject::NvidiaDriver;
  if (resource || (context.policy().on("driver") && !context.policy().usesDriverResource())) {
    add(resource ? "" : "driver", kDriver, true);
    add(resource ? "manager" : "driver.manager", kDriver);
    for (const std::string_view sidecar : {"gds", "gdrcopy"}) {
      if (spec[sidecar]["enabled"].flag()) add(sidecar, kDriver, true);
    }
  }
  if (resource) return components;

  const Policy& policy = context.policy();
  add("validator", kValidator);
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> operands{{
      {"toolkit", kToolkit},
      {"devicePlugin", kDevicePlugin},
      {"gfd", "gpu-feature-discovery"},
      {"dcgm", "dcgm"},
      {"dcgmExporter", "dcgm-exporter"},
      {"migManager", "mig-manager"},
      {"nodeStatusExporter", "node-status-exporter"},
  }};
  for (const auto& [section, label] : operands) {
    if (policy.on(section)) add(section, label);
  }
  // The chart turns these on, but they run only with sandbox workloads.
  if (!policy.on("sandboxWorkloads")) return components;
  if (policy.on("vgpuManager") && !policy.usesDriverResource()) add("vgpuManager", "vgpu-manager", true);
  for (const std::string_view section : {"vfioManager", "vgpuDeviceManager", "sandboxDevicePlugin"}) {
    if (policy.on(section)) add(section, "");
  }
  return components;
}

}  // namespace preflight::rules
