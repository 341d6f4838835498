#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

void findUnusedDriverResource(const Context& context, Findings& findings) {
  if (!context.policy().exists() || context.policy().usesDriverResource()) return;
  const bool skipped = context.release().has(Trait::SkipsUnusedDrivers);
  findings.push_back({
      .path = "spec",
      .message =
          fmt::format("ClusterPolicy {} has useNvidiaDriverCRD off, so {}", clip(nameOf(context.policy().object())),
                      skipped ? "the operator would ignore this NVIDIADriver"
                              : "this NVIDIADriver's pods would compete with any driver pods of the policy"),
      .candidates = {{.edits = {setValue("driver.nvidiaDriverCRD.enabled", true)}, .family = "switch"},
                     // Before it could yield, the chart's own NVIDIADriver would claim the same nodes.
                     {.edits = {setValue("driver.nvidiaDriverCRD.enabled", true),
                                setValue("driver.nvidiaDriverCRD.deployDefaultCR", false)},
                      .effect = "leaves any GPU node that no NVIDIADriver selects without a driver",
                      .family = "switch"}},
      .advice = "delete this NVIDIADriver, or keep it until you switch with driver.nvidiaDriverCRD.enabled=true, which "
                "restarts every driver",
  });
}

}  // namespace

Rule driverResourceUnused() {
  return {
      .id = "driver-resource-unused",
      .summary = "An NVIDIADriver exists while the ClusterPolicy runs the driver itself",
      .severity = "warning",
      .details =
          "From v26.3.0 the operator skips the object. Earlier releases deploy it anyway, which makes two driver pods "
          "for one node.",
      .symptoms = {"NVIDIADriver with no status and no DaemonSet", "a second driver pod stays Pending"},
      .fix = "Set driver.nvidiaDriverCRD.enabled=true.",
      .checks = {{{Subject::NvidiaDriver}, findUnusedDriverResource, {}, {Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
