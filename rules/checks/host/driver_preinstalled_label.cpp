#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

void addStaleLabel(const NodeSet& stale, bool proven, Findings& findings) {
  if (stale.empty()) return;
  findings.push_back({
      .severity = errorIf(proven),
      .path = "spec.driver.enabled",
      .message =
          fmt::format("the label nvidia.com/gpu.deploy.driver=pre-installed keeps the driver pod off {}, yet {}; "
                      "the other pods would wait in Init forever",
                      stale.describe(), proven ? "the host has no nvidia-smi" : "nothing there shows a driver"),
      // Overwriting works on every release, whereas some do not restore a label that was removed.
      .candidates = {{.step = proven ? "" : "make sure that nvidia-smi does not work on the host",
                      .labels = DeployLabels{stale, {"driver"}, true}}},
      .advice = "install the driver on the host",
      .nodes = stale.affected(),
      .refutable = proven,
  });
}

void findStalePreinstalledLabel(const Context& context, Findings& findings) {
  if (!context.policy().on("driver")) return;
  const NodeSet labelled = context.gpuNodes().where([&](const NodeProfile& node) {
    return node.deployLabel(kDriver) == "pre-installed" && smiFolderFor(context, node.host()).empty();
  });
  const NodeSet proven =
      context.reachable(labelled).among(context.targets(kValidator).bits()).where([&](const NodeProfile& node) {
        return node.host().fact("hostDriver") == "none" && !mayGetDriverLater(context, node);
      });
  const NodeSet likely = labelled.outside(proven.bits()).where([](const NodeProfile& node) {
    return !node.driverVersionLabel && !node.allocatableGpu;
  });
  addStaleLabel(proven, true, findings);
  addStaleLabel(likely, false, findings);
}

}  // namespace

Rule driverPreinstalledLabel() {
  return {
      .id = "driver-preinstalled-label",
      .summary = "A node is labelled as having a driver, and shows no sign of one",
      .severity = "error where host facts show that there is none; otherwise a warning",
      .details =
          "The driver pod sets this label when the host's nvidia-smi works, and nothing ever resets it. It is "
          "legitimate where the host does have a driver, which a driver version label or an allocatable GPU shows.",
      .symptoms = {"nvidia.com/gpu.deploy.driver=pre-installed",
                   "nvidia-driver-daemonset DESIRED 0, other pods in Init:0/1"},
      .fix = "Overwrite the label with true.",
      .checks = {{{Subject::ClusterPolicy}, findStalePreinstalledLabel, {Kind::Node}}},
  };
}

}  // namespace preflight::rules
