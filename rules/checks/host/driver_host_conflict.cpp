#include "rules/engine/context.hpp"
#include "rules/predict/candidates.hpp"

namespace preflight::rules {
namespace {

void findHostStackConflict(const Context& context, Findings& findings) {
  if (!context.policy().on("driver") || !context.policy().on("toolkit")) return;
  const NodeSet hosted =
      context.targets(kDriver).where([](const NodeProfile& node) { return node.showsHostHandler(); });
  if (hosted.empty()) return;
  findings.push_back({
      .path = "spec.driver.enabled",
      .message =
          fmt::format("the host of {} already has an NVIDIA runtime; pods that start through it would load the host's "
                      "libraries against the operator's driver and fail with \"driver/library version mismatch\"",
                      hosted.describe()),
      .candidates = {turnOff(context, {"driver", "toolkit"}, "keep the host's packages")},
      .advice = "remove the NVIDIA packages from those hosts and restart their container runtime",
      .nodes = hosted.affected(),
  });
  if (hosted.count() < context.targets(kDriver).count())
    findings.back().candidates.push_back(optOut(hosted, {"driver", "toolkit"}, "keep the host's packages"));
}

}  // namespace

Rule driverHostConflict() {
  return {
      .id = "driver-host-conflict",
      .summary = "The operator would install a second NVIDIA stack beside the host's",
      .severity = "warning",
      .details =
          "A node that the operator has not labelled yet already lists an nvidia runtime handler, so the host has "
          "NVIDIA's packages. Nodes list their handlers only with containerd 2 or CRI-O 1.30, on Kubernetes 1.31 or "
          "later.",
      .symptoms = {"nvidia-container-cli: initialization error: nvml error: driver/library version mismatch"},
      .fix = "Keep one stack: turn the operator's driver and toolkit off, or remove the host's packages.",
      .checks = {{{Subject::ClusterPolicy}, findHostStackConflict, {Kind::Node}}},
  };
}

}  // namespace preflight::rules
