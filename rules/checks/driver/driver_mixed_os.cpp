#include <ranges>

#include "rules/engine/context.hpp"
#include "rules/predict/candidates.hpp"
#include "rules/predict/driver_assessment.hpp"
#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

using Systems = std::map<std::string, NodeSet>;

Systems bySystem(const Context& context, const NodeSet& nodes) {
  return nodes.by([&](const NodeProfile& node) {
    return node.os.version.empty() ? std::string() : taggedOs(node.os, context.release()).tag();
  });
}

std::string describe(const Systems& systems) {
  Strings groups;
  for (const auto& [tag, nodes] : systems) {
    if (groups.size() < 4) groups.push_back(fmt::format("{} on {}", clip(tag), nodes.describe()));
  }
  return join(groups, " and ");
}

Finding findingOn(const Context& context, const Systems& systems, std::string path, bool certain, std::string message) {
  Finding finding{.severity = errorIf(certain),
                  .path = std::move(path),
                  .subject = join(std::views::keys(systems)),
                  .message = std::move(message),
                  .candidates = {withDriverForEachSystem(context.release())},
                  .advice = "move the GPU nodes to one OS",
                  .mendedByPlan = context.gpuNodes().guessed()};
  for (const auto& [tag, nodes] : systems) finding.nodes.add(nodes.affected());
  return finding;
}

void addMixedTargets(const Context& context, const NodeSet& targets, bool certain, Findings& findings) {
  const Systems systems = bySystem(context, targets);
  if (systems.size() < 2) return;
  Finding& finding = findings.emplace_back(findingOn(
      context, systems, "spec.driver", certain,
      fmt::format("one driver DaemonSet carries one OS's image, but the cluster has {}; {} would flap between them "
                  "and fail on the others",
                  describe(systems),
                  certain ? "the image" : "if the operator counts all of these as GPU nodes, the image")));
  offerProbe(context, targets, finding);

  NodeBits imageless;
  for (const auto& image : doubtfulDriverImages(context)) {
    if (image.availability.state == Availability::State::Missing) imageless |= image.nodes.bits();
  }
  finding.secondary =
      !context.waived("driver-image-missing") && bySystem(context, targets.outside(imageless)).size() <= 1;
  // A system without an image would only move the fault to its own DaemonSet.
  if (const NodeSet unserved = targets.among(imageless);
      certain && !unserved.empty() && unserved.count() < targets.count()) {
    finding.candidates.push_back(withDriverForEachSystem(
        context.release(), optOut(unserved, {"driver"}, fmt::format("{} on {}", kUseHostDriver, unserved.describe()))));
  }
}

// The operator takes the OS for its image from any GPU node, even from one that gets no driver from it.
void findMixedSystems(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request || request->byDigest() || request->repository.empty() || !mixesSystems(context)) return;
  const NodeSet pulling = withoutOwnDriver(request->targets);
  if (pulling.empty()) return;
  const Systems installing =
      bySystem(context, pulling.where([](const NodeProfile& node) { return !node.showsHostStack(); }));
  const bool certain = !installing.empty() && !request->targets.guessed();
  addMixedTargets(context, request->targets, certain, findings);

  // This is a finding of its own, so that labelling a node out is seen to bring a new error.
  const Systems served = bySystem(context, request->targets);
  Systems optedOut = bySystem(context, context.gpuNodes().outside(request->targets.bits()));
  if (served.size() == 1) optedOut.erase(served.begin()->first);
  if (optedOut.empty() || served.empty()) return;
  Finding& finding = findings.emplace_back(findingOn(
      context, optedOut, "spec.driver.useNvidiaDriverCRD", certain,
      fmt::format("the operator takes the OS for its one driver image from any GPU node, even from one that gets no "
                  "driver pod. The cluster has {}, so {} would at times get that image and lose the driver",
                  describe(optedOut), request->targets.describe())));
  if (served.size() == 1)
    finding.advice += ", or pin the image: with driver.version set to its sha256: digest, the operator adds no OS";
}

// Nodes are upgraded one by one, so an assumed OS stands beside the present one for a while.
void findMixedStateOnTheWay(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request || request->byDigest() || context.gpuNodes().count() < 2 || withoutOwnDriver(request->targets).empty() ||
      mixesSystems(context))
    return;
  const NodeSet moving = context.gpuNodes().where([&](const NodeProfile& node) {
    return !node.formerOs.version.empty() &&
           taggedOs(node.formerOs, context.release()) != taggedOs(node.os, context.release());
  });
  if (moving.empty()) return;
  Finding& finding = findings.emplace_back(findingOn(
      context, bySystem(context, moving), "spec.driver", false,
      fmt::format("while {} move from {} to {} one by one, the GPU nodes run both systems. One driver DaemonSet "
                  "carries one OS's image, so it would flap between them and working nodes would lose their driver. "
                  "NVIDIADrivers prevent that, if they are on before the first node moves",
                  moving.describe(), clip(moving.first().formerOs.tag()), clip(moving.first().os.tag()))));
  finding.advice =
      "set driver.nvidiaDriverCRD.enabled=true first, in a maintenance window, or move all GPU nodes at once";
}

// Here the operator compares the labels themselves, not the tags that it makes of them.
void findSharedKernels(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request || !request->precompiled || context.gpuNodes().guessed()) return;
  for (const auto& [kernel, nodes] : context.gpuNodes().byKernel()) {
    Strings systems;
    for (const auto& entry :
         nodes.by([](const NodeProfile& node) { return node.os.version.empty() ? "" : node.os.tag(); }))
      systems.push_back(entry.first);
    if (systems.size() < 2) continue;
    findings.push_back({
        .severity = Severity::Error,
        .path = "spec.driver.usePrecompiled",
        .subject = kernel,
        .message = fmt::format("kernel {} runs under {} on {}; with precompiled drivers the operator would stop with "
                               "an error, as it wants one OS for each kernel",
                               clip(kernel), clip(join(systems, " and ")), nodes.describe()),
        .candidates = {{.edits = {setValue("driver.nvidiaDriverCRD.enabled", true)}}},
        .advice = "move those nodes to one OS version",
        .nodes = nodes.affected(),
    });
  }
}

void findPodOnAnotherSystem(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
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
      .advice = "give each OS its own DaemonSet with driver.nvidiaDriverCRD.enabled=true, which restarts every driver, "
                "or move the GPU nodes to one OS",
      .nodes = {request->targets.affected().names, 1},
  });
}

}  // namespace

Rule driverMixedOs() {
  return {
      .id = "driver-mixed-os",
      .summary = "GPU nodes run different systems under one driver DaemonSet",
      .severity = "error on known GPU nodes; a warning when they are guessed, or for the way to an assumed OS",
      .details =
          "A ClusterPolicy has one driver image, whose OS suffix comes from whichever GPU node the operator lists "
          "first, even from one that is labelled nvidia.com/gpu.deploy.driver=false. The rule also finds a driver Pod "
          "whose image is for another OS than its node's. A digest is exempt.",
      .symptoms = {"Could not resolve Linux kernel version", "nvidia-driver-daemonset changes its image by itself"},
      .fix = "Use NVIDIADriver objects, with driver.nvidiaDriverCRD.enabled=true.",
      .checks = {{{Subject::ClusterPolicy}, findMixedSystems, {Kind::Node}},
                 {{Subject::ClusterPolicy}, findMixedStateOnTheWay, {Kind::Node}},
                 {{Subject::ClusterPolicy}, findSharedKernels, {Kind::Node}},
                 {{Subject::OperatorPod}, findPodOnAnotherSystem, {Kind::Node}}},
  };
}

}  // namespace preflight::rules
