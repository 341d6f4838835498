#include "rules/engine/context.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

constexpr std::string_view kUseDriverResource =
    "let NVIDIADriver objects run the driver, one DaemonSet for each OS: --set driver.nvidiaDriverCRD.enabled=true "
    "(chart v23.9.0 or later)";

void findMixedSystems(const Context& context, Findings& findings) {
  const auto request = DriverRequest::of(context);
  if (!request || request->byDigest() || request->repository.empty() || request->targets.empty()) return;
  const auto tagOf = [&](const NodeProfile& node) {
    return node.os.version.empty() ? std::string() : taggedOs(node.os, context.release()).tag();
  };
  // The operator takes its tag from any GPU node, even one that gets no driver pod.
  const auto candidates = context.gpuNodes().by(tagOf);
  if (candidates.size() < 2) return;

  const auto firm = request->targets.where([](const NodeProfile& node) { return !node.showsHostStack(); }).by(tagOf);
  const bool certain = firm.size() > 1 && !request->targets.guessed();
  Strings tags;
  Strings groups;
  AffectedNodes nodes;
  for (const auto& [tag, some] : certain ? firm : candidates) {
    tags.push_back(tag);
    if (groups.size() < 4) groups.push_back(fmt::format("{} on {}", clip(tag), some.describe()));
    nodes.add(some.affected());
  }
  findings.push_back({
      .severity = errorIf(certain),
      .path = "spec.driver",
      .subject = join(tags),
      .message = fmt::format(
          "one driver DaemonSet carries one OS's image, but the cluster has {}; {} would flap between them "
          "and fail on the others",
          join(groups, " and "), certain ? "the image" : "if the operator counts all of these as GPU nodes, the image"),
      .fix = std::string(kUseDriverResource),
      .values = nested("driver.nvidiaDriverCRD.enabled", true),
      .nodes = nodes,
  });
}

void findPodOnAnotherSystem(const Context& context, Findings& findings) {
  const auto request = DriverRequest::of(context);
  if (!request || request->byDigest() || request->targets.empty()) return;
  const OperatingSystem built = DriverTag::parse(ImageReference::parse(request->podImage).tag).os;
  const NodeProfile& node = request->targets.first();
  if (built.version.empty() || node.os.version.empty() || built == node.os) return;
  if (built == OperatingSystem{node.os.id, node.os.major()}) return;
  findings.push_back({
      .severity = errorIf(!node.showsHostStack()),
      .path = request->versionPath,
      .subject = fmt::format("{} {}", built.tag(), node.os.tag()),
      .message = fmt::format(
          "this driver image is built for {}, but {} runs {}; the pod would find no kernel headers and crash-loop",
          built.tag(), request->targets.describe(), clip(node.os.tag())),
      .fix = std::string(kUseDriverResource),
      .nodes = {request->targets.affected().names, 1},
  });
}

}  // namespace

Rule driverMixedOs() {
  return {
      .id = "driver-mixed-os",
      .summary = "GPU nodes run different systems under one driver DaemonSet",
      .severity =
          "error on known GPU nodes; a warning when guessed, or when the odd node is opted out or has its own driver",
      .details =
          "A ClusterPolicy has one driver image, whose OS suffix comes from whichever GPU node the operator lists "
          "first. The rule also finds a driver Pod whose image is for another OS than its node's. A digest is exempt.",
      .symptoms = {"Could not resolve Linux kernel version", "nvidia-driver-daemonset changes its image by itself"},
      .fix = "Use NVIDIADriver objects, with driver.nvidiaDriverCRD.enabled=true.",
      .checks = {{{Subject::ClusterPolicy}, findMixedSystems, {Kind::Node}},
                 {{Subject::OperatorPod}, findPodOnAnotherSystem, {Kind::Node}}},
  };
}

}  // namespace preflight::rules
