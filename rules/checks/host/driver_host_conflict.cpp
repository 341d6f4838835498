#include "rules/engine/context.hpp"
#include "rules/predict/candidates.hpp"

namespace preflight::rules {
namespace {

void findHostStackConflict(const Context& context, Findings& findings) {
  if (!context.policy().on("driver") || !context.policy().on("toolkit")) return;
  const bool stock = isOneOf(context.policy().at("driver.repository").str(), {"", "nvcr.io/nvidia"});
  const auto getsDriver = [&](const NodeProfile& node) {
    return !stock || neverPublished(context.catalog(), node.os) == nullptr;
  };
  // Where there is no image, no second driver can come. A cloud's own image still must not get a second toolkit.
  const NodeSet hosted = context.targets(kDriver).where(
      [&](const NodeProfile& node) { return node.showsHostHandler() && (getsDriver(node) || !node.cloud.empty()); });
  if (hosted.empty()) return;
  findings.push_back({
      .path = "spec.driver.enabled",
      .message = fmt::format("the host of {} already has an NVIDIA runtime; {}", hosted.describe(),
                             hosted.any(getsDriver)
                                 ? "pods that start through it would load the host's libraries against the operator's "
                                   "driver and fail with \"driver/library version mismatch\""
                                 : "the operator would put its own in the place of the provider's"),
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
