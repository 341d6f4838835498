#include "rules/predict/candidates.hpp"
#include "rules/predict/driver_assessment.hpp"
#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

void findUnsignedModules(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request || request->precompiled) return;
  const auto demandOn = [](const NodeProfile& node) {
    const bool likely = node.host().fact("signatures") == "likely";
    return likely ? "started under Secure Boot, which on most systems means lockdown" : node.host().signing;
  };
  for (const auto& [demand, nodes] : context.probed(installingNodes(*request), "signatures").by(demandOn)) {
    const bool enforced = nodes.first().host().fact("signatures") == "enforced";
    // An image of the user's own may sign what it builds, and one that has loaded its module there does.
    const bool loaded = nodes.all([](const NodeProfile& node) { return node.host().fact("module") == "operator"; });
    if (loaded && (!enforced || !request->stock())) continue;
    Finding& finding = findings.emplace_back(Finding{
        .severity = errorIf(enforced),
        .path = fmt::format("{}.usePrecompiled", request->section),
        .subject = "unsigned",
        .message = fmt::format("the kernel of {} {}, and so loads only signed modules; the driver pod would compile an "
                               "unsigned one, and crash-loop",
                               nodes.describe(), demand),
        .advice = "turn Secure Boot and lockdown off on those nodes, or use a driver image that signs its modules",
        .nodes = nodes.affected(),
        .refutable = true,
    });
    if (const auto version = Version::parse(request->version); version.known() && request->stock()) {
      finding.candidates = {{.edits = versionEdits(*request, std::to_string(version.branch()), true),
                             .note = "precompiled modules are signed"}};
    }
    constexpr std::string_view step = "install the distribution's signed driver on the host";
    finding.candidates.push_back(nodes.count() < request->targets.count() || !context.madeByChart()
                                     ? optOut(nodes, {"driver"}, step)
                                     : turnOff(context, {"driver"}, step));
    if (enforced && !request->stock()) finding.demote("an image of your own may sign its modules");
  }
}

}  // namespace

Rule driverSignatureRequired() {
  return {
      .id = "driver-signature-required",
      .summary = "The kernel loads only signed modules, and the driver pod compiles its own",
      .severity = "error for NVIDIA's image under lockdown or module.sig_enforce; otherwise a warning",
      .details =
          "Needs host facts. Secure Boot usually turns lockdown on, but either setting can be on without it. "
          "Precompiled drivers are not judged.",
      .symptoms = {"modprobe: ERROR: could not insert 'nvidia': Key was rejected by service"},
      .fix = "Use precompiled drivers or the distribution's signed driver, or turn Secure Boot off.",
      .checks =
          {{{Subject::ClusterPolicy, Subject::NvidiaDriver}, findUnsignedModules, {Kind::Node}, {Kind::NvidiaDriver}}},
      .onHostFacts = true,
  };
}

}  // namespace preflight::rules
