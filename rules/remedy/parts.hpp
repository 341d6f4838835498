#pragma once

#include <array>

#include "rules/engine/context.hpp"

namespace preflight::rules {

// A part of the stack. Its fields are listed as a ClusterPolicy spells them, with blanks between.
struct Part {
  std::string_view section;
  std::string_view label;
  std::string_view name;
  // With one of these changed, what runs is another thing.
  std::string_view identity;
  // With one of these changed, its pods restart.
  std::string_view restartsOn;
  std::string_view restart;
};

inline constexpr auto kParts = std::to_array<Part>({
    {"driver", kDriver, "driver",
     "driver.repository driver.image driver.version driver.usePrecompiled driver.kernelModuleType "
     "driver.useOpenKernelModules hostPaths.driverInstallDir",
     "driver gds gdrcopy daemonsets hostPaths", kRestartsDriver},
    {"toolkit", kToolkit, "toolkit",
     "toolkit.repository toolkit.image toolkit.version toolkit.installDir cdi nri operator.runtimeClass",
     "toolkit cdi operator.runtimeClass daemonsets hostPaths", kRestartsToolkit},
    {"devicePlugin", kDevicePlugin, "device plugin",
     "devicePlugin.repository devicePlugin.image devicePlugin.version cdi nri operator.runtimeClass "
     "hostPaths.driverInstallDir mig.strategy",
     "devicePlugin mig"},
    {"migManager", kMigManager, "MIG manager", "migManager.repository migManager.image migManager.version",
     "migManager"},
    {"gds", kDriver, "GPUDirect Storage driver", "gds.repository gds.image gds.version"},
    {"gdrcopy", kDriver, "GDRCopy driver", "gdrcopy.repository gdrcopy.image gdrcopy.version"},
});

// A ClusterPolicy or an NVIDIADriver, which has the driver's fields at its top.
class Installed {
 public:
  Installed(View object, const Release& release)
      : object_(object), policy_(object, release), resource_(kindOf(object) == Kind::NvidiaDriver) {}

  bool exists() const { return object_.present(); }
  bool runs(const Part& part) const {
    if (resource_) return part.label == kDriver && (part.section == "driver" || policy_.on(part.section));
    return policy_.on(part.section) &&
           (part.label != kDriver || (policy_.on("driver") && !policy_.usesDriverResource()));
  }
  View at(std::string_view path) const {
    if (resource_ && path == "driver") return object_["spec"];
    return policy_.at(resource_ && path.starts_with("driver.") ? path.substr(7) : path);
  }
  // With the ways of saying nothing made alike.
  std::string setting(std::string_view path) const {
    if (isOneOf(path, {"cdi", "nri"})) return policy_.on(path) ? "on" : "";
    if (path == "operator.runtimeClass") return std::string(policy_.runtimeClass());
    const auto text = at(path).text();
    return isOneOf(text, {"false", "auto"}) ? "" : text;
  }
  const Policy& policy() const { return policy_; }

 private:
  View object_;
  Policy policy_;
  bool resource_;
};

}  // namespace preflight::rules
