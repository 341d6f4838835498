#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

// Empty unless they differ. The operator's own module comes with its own libraries.
std::string mismatchOn(const NodeProfile& node) {
  const Host& host = node.host();
  if (host.fact("hostDriver") != "mismatched" || isOneOf(host.fact("module"), {"", "operator"})) return {};
  return fmt::format("runs module {} but has the libraries of {}", clip(host.moduleVersion),
                     clip(join(host.libraries, " and ")));
}

void findMismatchedHosts(const Context& context, Findings& findings) {
  for (const auto& [versions, nodes] : context.probed(hostDriverNodes(context), "hostDriver").by(mismatchOn)) {
    Finding& finding = findings.emplace_back(Finding{
        .severity = Severity::Error,
        .path = "spec.driver.enabled",
        .subject = versions,
        .message = fmt::format("the host of {} {}, as after an upgrade without a reboot; nvidia-smi and every new GPU "
                               "container there fail with \"driver/library version mismatch\"",
                               nodes.describe(), versions),
        .advice = "drain and reboot those nodes; if the versions still differ, reinstall the host's driver",
        .nodes = nodes.affected(),
    });
    if (nodes.all([&](const NodeProfile& node) { return mayGetDriverLater(context, node); }))
      finding.demote("another installer may have the matching libraries");
  }
}

void findBrokenDriverInTheWay(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request) return;
  const NodeSet nodes = installingNodes(*request);
  const bool prefersHost = !context.release().has(Trait::ReadsDriverInstallDir);
  const auto obstacleOn = [&](const NodeProfile& node) -> std::string {
    const Host& host = node.host();
    if (!mismatchOn(node).empty() && has(host.modules, "nvidia_drm"))
      return mismatchOn(node) + "; the driver pod would try to unload that module, which nvidia_drm prevents";
    const auto smi = host.smi.find("/usr/bin");
    if (!prefersHost || smi == host.smi.end() || (smi->second != "broken" && host.fact("hostDriver") != "mismatched"))
      return {};
    return "has a /usr/bin/nvidia-smi that cannot work; this release's validator would wait on it, and never try the "
           "operator's driver";
  };
  for (const auto& [obstacle, some] : nodes.by(obstacleOn)) {
    findings.push_back({
        .path = std::string(request->section),
        .subject = "in the way",
        .message = fmt::format("the host of {} {}", some.describe(), obstacle),
        .advice = "remove the host's NVIDIA driver packages and reboot, or fix the host's driver and use that",
        .nodes = some.affected(),
        .refutable = true,
    });
  }
}

}  // namespace

Rule hostDriverMismatch() {
  return {
      .id = "host-driver-mismatch",
      .summary = "The host's kernel module and its libraries are of different versions",
      .severity = "error where the host's driver is to be used; a warning where the operator's would replace it",
      .details =
          "Needs host facts. A package upgrade replaces the libraries at once, and the module only at the next "
          "boot.",
      .symptoms = {"Failed to initialize NVML: Driver/library version mismatch"},
      .fix = "Reboot the node.",
      .checks = {{{Subject::ClusterPolicy}, findMismatchedHosts, {Kind::Node}, {}, {Kind::NvidiaDriver}},
                 {{Subject::ClusterPolicy, Subject::NvidiaDriver},
                  findBrokenDriverInTheWay,
                  {Kind::Node},
                  {Kind::NvidiaDriver}}},
      .onHostFacts = true,
  };
}

}  // namespace preflight::rules
