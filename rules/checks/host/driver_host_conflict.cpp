#include "rules/engine/context.hpp"
#include "rules/predict/candidates.hpp"
#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

bool hostStackIsKnown(const NodeProfile& node) {
  return node.host().knows("hostDriver") && node.host().knows("hostLibraries") && node.host().knows("hostToolkit");
}

void findHostStackConflict(const Context& context, Findings& findings) {
  if (!context.policy().on("driver") || !context.policy().on("toolkit")) return;
  const bool stock = isOneOf(context.policy().at("driver.repository").str(), {"", "nvcr.io/nvidia"});
  const auto getsDriver = [&](const NodeProfile& node) {
    return !stock || neverPublished(context.catalog(), node.os) == nullptr;
  };
  // Where there is no image, no second driver can come. A cloud's own image still must not get a second toolkit.
  const NodeSet hosted = context.targets(kDriver).where([&](const NodeProfile& node) {
    return !hostStackIsKnown(node) && node.showsHostHandler() && (getsDriver(node) || !node.cloud.empty());
  });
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

void findStaleHostLibraries(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request) return;
  const auto versionsOn = [&](const NodeProfile& node) {
    const Host& host = node.host();
    const bool clash = hostStackIsKnown(node) && !node.closedSystem && host.fact("hostToolkit") == "yes" &&
                       !has(host.libraries, request->version);
    return clash ? join(host.libraries, " and ") : "";
  };
  for (const auto& [versions, nodes] : withoutOwnDriver(request->targets).by(versionsOn)) {
    findings.push_back({
        .path = std::string(request->section),
        .subject = versions,
        .message = fmt::format("the host of {} has an NVIDIA runtime of its own and the libraries of driver {}; pods "
                               "that start through it would load those against the operator's {} and fail with "
                               "\"driver/library version mismatch\"",
                               nodes.describe(), clip(versions), clip(request->version)),
        .advice = "remove the NVIDIA packages from those hosts and restart their container runtime",
        .nodes = nodes.affected(),
    });
  }
}

void findDriverSteppingAside(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request) return;
  const NodeSet nodes = request->targets.outside(withoutOwnDriver(request->targets).bits());
  if (nodes.empty()) return;
  Strings sections{"driver"};
  if (context.policy().on("toolkit") &&
      nodes.all([](const NodeProfile& node) { return node.nvidiaHandler && node.host().fact("hostToolkit") == "yes"; }))
    sections.emplace_back("toolkit");
  findings.push_back({
      .path = request->versionPath,
      .subject = "ignored",
      .message = fmt::format("the host of {} runs its own driver, {}; the driver pod would label the node "
                             "pre-installed and step aside, so driver.version is ignored there",
                             nodes.describe(), clip(nodes.first().host().moduleVersion)),
      .candidates = {nodes.count() < request->targets.count() || !context.madeByChart()
                         ? optOut(nodes, sections, "keep the host's packages")
                         : turnOff(context, sections, "keep the host's packages")},
      .advice = "to use the operator's driver, remove the NVIDIA packages from those hosts and reboot",
      .nodes = nodes.affected(),
  });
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
          "later. Host facts replace that guess: they show a runtime with libraries of another version, or a working "
          "driver for which the operator's would step aside.",
      .symptoms = {"nvidia-container-cli: initialization error: nvml error: driver/library version mismatch"},
      .fix = "Keep one stack: turn the operator's driver and toolkit off, or remove the host's packages.",
      .checks = {{{Subject::ClusterPolicy}, findHostStackConflict, {Kind::Node}},
                 {{Subject::ClusterPolicy, Subject::NvidiaDriver},
                  findStaleHostLibraries,
                  {Kind::Node},
                  {},
                  {Kind::NvidiaDriver}},
                 {{Subject::ClusterPolicy, Subject::NvidiaDriver},
                  findDriverSteppingAside,
                  {Kind::Node},
                  {},
                  {Kind::ClusterPolicy, Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
