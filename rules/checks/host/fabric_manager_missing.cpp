#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

void findUnmanagedSwitches(const Context& context, Findings& findings) {
  const NodeSet switched = context.probed(hostDriverNodes(context), "nvSwitch").where([](const NodeProfile& node) {
    return node.host().fact("nvSwitch") == "yes" && node.host().fact("hostDriver") != "none";
  });
  const auto stateOn = [](const NodeProfile& node) -> std::string_view {
    const auto state = node.host().fact("fabricManager");
    // A node that is a container does not see the outer machine's processes.
    return state == "running" || node.inContainer || node.distribution == "kind" ? "" : state;
  };
  for (const auto& [state, nodes] : context.probed(switched, "fabricManager").by(stateOn)) {
    const bool missing = state == "missing";
    // If the host's driver does not work after all, the operator's comes, with a fabric manager.
    const auto staysOnHostDriver = [&](const NodeProfile& node) {
      return !context.policy().on("driver") || !node.wants(kDriver) || node.host().fact("hostDriver") == "working";
    };
    findings.push_back({
        .severity = errorIf(missing && nodes.any(staysOnHostDriver)),
        .path = "spec.driver.enabled",
        .subject = "fabric manager",
        .message = fmt::format("the host of {} has NVSwitches and its own driver, but the fabric manager {}; CUDA "
                               "would fail there with \"system not yet initialized\"",
                               nodes.describe(), missing ? "is not installed" : "does not run"),
        .advice = missing ? "install nvidia-fabricmanager of exactly the driver's version on those hosts, and start it"
                          : "run systemctl enable --now nvidia-fabricmanager on those hosts; it must be of exactly the "
                            "driver's version",
        .nodes = nodes.affected(),
        .refutable = true,
    });
  }
}

}  // namespace

Rule fabricManagerMissing() {
  return {
      .id = "fabric-manager-missing",
      .summary = "A host with NVSwitches and its own driver runs no fabric manager",
      .severity = "error if it is not installed; a warning if it only does not run",
      .details =
          "Needs host facts. The operator's driver starts its own fabric manager. The switches of B200 and later "
          "boards are not on the PCI bus, and are not seen. Waive the rule where another host manages the fabric.",
      .symptoms = {"Failed to allocate device vector A (error code system not yet initialized)"},
      .fix = "Install and start nvidia-fabricmanager, of the driver's version.",
      .checks = {{{Subject::ClusterPolicy}, findUnmanagedSwitches, {Kind::Node}, {}, {Kind::NvidiaDriver}}},
      .onHostFacts = true,
  };
}

}  // namespace preflight::rules
