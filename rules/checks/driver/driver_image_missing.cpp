#include "rules/engine/context.hpp"
#include "rules/predict/candidates.hpp"
#include "rules/predict/driver_assessment.hpp"
#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

void offerOtherDrivers(const Context& context, const DriverRequest& request, const DriverImage& image,
                       const NodeSet& nodes, Finding& finding) {
  const bool ownImage = !request.stock() || request.byDigest();
  Candidates& candidates = finding.candidates;
  if (!ownImage && !nodes.empty() && neverPublished(context.catalog(), nodes.first().os) == nullptr)
    candidates = driverCandidates(context, request);
  if (context.subject() == Subject::OperatorPod) {
    // Only a new policy makes a new pod, so there is nothing to judge again.
    finding.advice = fmt::format(
        "correct the policy behind this pod, or {}; gpu-preflight audit gives the proven values", kUseHostDriver);
    candidates.clear();
    return;
  }
  if (ownImage) {
    // A typing slip or an image not yet copied is no reason to give up the operator's driver.
    finding.advice = fmt::format("push {} to that registry, or correct {}repository, image and version",
                                 clip(image.reference), request.prefix);
    return;
  }
  const bool everywhere = nodes.count() == request.targets.count();
  if (context.madeByChart()) candidates.push_back(turnOff(context, {"driver"}, kUseHostDriver));
  if (context.madeByChart() && context.subject() == Subject::NvidiaDriver) {
    // Some charts make their NVIDIADriver whatever driver.enabled says.
    candidates.back().family = "off";
    candidates.push_back(candidates.back());
    candidates.back().edits.push_back(setValue("driver.nvidiaDriverCRD.deployDefaultCR", false));
  }
  if (!everywhere || !context.madeByChart())
    candidates.push_back(optOut(nodes, {"driver"}, fmt::format("{} on {}", kUseHostDriver, nodes.describe())));
  if (!context.madeByChart())
    finding.advice = fmt::format("{} and leave those nodes out of spec.nodeSelector", kUseHostDriver);
}

Finding missingImage(const Context& context, const DriverRequest& request, const DriverImage& image,
                     const NodeSet& nodes) {
  Finding finding{
      .severity = Severity::Error,
      .path = request.versionPath,
      .subject = image.reference,
      .message =
          fmt::format("the policy asks for the driver image {}, which is not published: {}. Unless the host has a "
                      "driver of its own, the driver pod{} would sit in ImagePullBackOff",
                      clip(image.reference), image.availability.reason, nodes.empty() ? "" : " on " + nodes.describe()),
      .nodes = nodes.affected(),
      .refutable = true,
      .refutedByAnyNode = true,
  };
  if (!nodes.empty() && nodes.first().distribution == "kind") {
    finding.message +=
        fmt::format(". A kind node reports its own image, {}, whatever the host runs", clip(nodes.first().osImage));
  }
  offerOtherDrivers(context, request, image, nodes, finding);
  return finding;
}

void findMissingDriverImages(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request) return;
  for (const auto& image : doubtfulDriverImages(context)) {
    // Precompiled drivers have an image for each kernel, and each finding looks for a version that suits them all.
    if (findings.size() >= kMostFindingsPerCheck && std::ranges::any_of(findings, &Finding::isError)) return;
    if (image.availability.state != Availability::State::Missing) continue;
    const NodeSet hosted = image.nodes.where([](const NodeProfile& node) { return node.showsHostStack(); });
    const NodeSet bare = image.nodes.where([](const NodeProfile& node) { return !node.showsHostStack(); });
    if (!bare.empty() || hosted.empty())
      offerProbe(context, bare, findings.emplace_back(missingImage(context, *request, image, bare)));
    if (hosted.empty()) continue;
    Finding& spared = findings.emplace_back(missingImage(context, *request, image, hosted));
    spared.severity = Severity::Warning;
    spared.message += ". Only a warning, because the host seems to have its own driver, for which the pod steps aside";
  }
}

}  // namespace

Rule driverImageMissing() {
  return {
      .id = "driver-image-missing",
      .summary = "No driver image exists for a node's operating system",
      .severity = "error; a warning where the node shows a driver of its own",
      .details =
          "The operator appends each node's OS to the driver version and never checks that the tag exists. The rule "
          "builds the same reference and looks it up in the catalog, or in the registry with --registry. On a first "
          "install only host facts tell a host that already has a driver from one that has none. Without them it "
          "denies both; the "
          "fix is NVIDIA's documented setting for such hosts.",
      .symptoms = {"Failed to pull image \"nvcr.io/nvidia/driver:550.90.07-debian12\": not found",
                   "nvidia-driver-daemonset ImagePullBackOff"},
      .fix =
          "Choose a driver version that is published for the OS, or use the host's driver with driver.enabled=false.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::OperatorPod},
                  findMissingDriverImages,
                  {Kind::Node},
                  {Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
