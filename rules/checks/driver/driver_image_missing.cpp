#include "rules/engine/context.hpp"
#include "rules/predict/driver_assessment.hpp"

namespace preflight::rules {
namespace {

void adviseOnMissingImage(const Context& context, const DriverRequest& request, const DriverImage& image,
                          Finding& finding) {
  const bool resource = context.subject() == Subject::NvidiaDriver;
  const std::string_view hostDriver =
      resource ? "use the host's driver (install it if there is none) and leave those nodes out of spec.nodeSelector"
               : "use the host's driver (install it if there is none) with --set driver.enabled=false";
  finding.fix = hostDriver;
  Json values = nested("driver.enabled", false);

  if (!request.stock() || request.byDigest()) {
    finding.fix = fmt::format("push {} to that registry, correct {}repository, image and version, or {}",
                              clip(image.reference), request.prefix, hostDriver);
  } else if (Strings versions = workingVersions(context, request); !image.nodes.empty()) {
    // A live 404 may be for the very version that the catalog thinks best.
    std::erase(versions, request.version);
    if (!versions.empty()) {
      finding.fix =
          fmt::format("set {}version={}{} (published for these nodes: {}), or {}", request.prefix, versions.front(),
                      request.precompiled ? fmt::format(" and {}usePrecompiled=false", request.prefix) : "",
                      join(versions), hostDriver);
      values = driverVersionValues(request, versions.front(), false);
    }
  }
  if (context.subject() == Subject::ClusterPolicy) finding.values = std::move(values);
}

Finding missingImage(const Context& context, const DriverRequest& request, const DriverImage& image,
                     const NodeSet& nodes) {
  Finding finding{
      .severity = Severity::Error,
      .path = request.versionPath,
      .subject = image.reference,
      .message =
          fmt::format("{} is not published, so the driver pod{} would sit in ImagePullBackOff: {}",
                      clip(image.reference), nodes.empty() ? "" : " on " + nodes.describe(), image.availability.reason),
      .nodes = nodes.affected(),
  };
  if (!nodes.empty() && nodes.first().distribution == "kind") {
    finding.message +=
        fmt::format(". A kind node reports its own image, {}, whatever the host runs", clip(nodes.first().osImage));
  }
  adviseOnMissingImage(context, request, image, finding);
  return finding;
}

void findMissingDriverImages(const Context& context, Findings& findings) {
  const auto request = DriverRequest::of(context);
  if (!request) return;
  for (const auto& image : doubtfulDriverImages(context, *request)) {
    if (image.availability.state != Availability::State::Missing) continue;
    const NodeSet hosted = image.nodes.where([](const NodeProfile& node) { return node.showsHostStack(); });
    const NodeSet bare = image.nodes.where([](const NodeProfile& node) { return !node.showsHostStack(); });
    if (!bare.empty() || hosted.empty()) findings.push_back(missingImage(context, *request, image, bare));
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
          "install it cannot tell a host that already has a driver from one that has none, so it denies both; the "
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
