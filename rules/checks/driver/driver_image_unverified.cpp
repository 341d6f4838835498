#include "rules/base/secrets.hpp"
#include "rules/engine/context.hpp"
#include "rules/predict/candidates.hpp"
#include "rules/predict/driver_assessment.hpp"

namespace preflight::rules {
namespace {

void findUnverifiedDriverImages(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request) return;
  for (const auto& [reference, nodes] :
       request->stock() ? std::map<std::string, NodeSet>() : request->byReference(context.release())) {
    if (context.subject() == Subject::OperatorPod || context.askRegistry(reference)) continue;
    context.noteBlindSpot(
        fmt::format("the driver image {} was not checked, as the catalog lists only NVIDIA's (see --registry)",
                    hideSecrets(clip(reference))),
        Skipped::Gap::Part);
  }
  for (const auto& image : doubtfulDriverImages(context)) {
    if (image.availability.state != Availability::State::Unverified) continue;
    // The image may well exist, so asking comes before any change.
    auto advice = "confirm it with " + shellCommand({"docker", "manifest", "inspect", clip(image.reference)});
    if (request->stock() && !request->byDigest()) {
      Strings versions;
      for (const auto& candidate : driverCandidates(context, *request))
        versions.push_back(View(candidate.edits.front().value).text());
      advice += versions.empty() ? ", or use the host's driver there"
                                 : fmt::format(", or use a version known to exist: {}", join(versions));
    }
    findings.push_back({
        .path = request->versionPath,
        .subject = image.reference,
        .message = fmt::format("{} may not exist: {}. If it does not, the driver pod{} would sit in ImagePullBackOff",
                               clip(image.reference), image.availability.reason,
                               image.nodes.empty() ? "" : " on " + image.nodes.describe()),
        .advice = std::move(advice),
        .nodes = image.nodes.affected(),
        .refutable = true,
        .refutedByAnyNode = true,
    });
  }
}

}  // namespace

Rule driverImageUnverified() {
  return {
      .id = "driver-image-unverified",
      .summary = "The catalog can neither confirm nor refute a driver image",
      .severity = "warning",
      .details =
          "The version is new to the catalog, or the pair of version and OS or the precompiled kernel has no build on "
          "record. Another repository counts as not checked. It gets this warning if its registry was asked and did "
          "not answer, or if "
          "the cluster runs one of NVIDIA's tags and NVIDIA never built the new one.",
      .symptoms = {"nvidia-driver-daemonset ErrImagePull"},
      .fix = "Confirm the tag, let gpu-preflight ask with --registry nvcr.io, or use a version that is known to exist.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::OperatorPod},
                  findUnverifiedDriverImages,
                  {Kind::Node},
                  {Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
