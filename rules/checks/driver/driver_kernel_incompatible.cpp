#include "rules/engine/context.hpp"
#include "rules/predict/candidates.hpp"
#include "rules/predict/driver_assessment.hpp"
#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

void findUnbuildableDriver(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request || request->precompiled) return;
  const auto version = Version::parse(request->version);
  if (version.count != 3 || !context.catalog().has(Trait::NvidiaNumbering, version)) return;

  const auto faultOn = [&](const NodeProfile& node) { return buildFault(context.catalog(), *request, version, node); };
  const auto causeOn = [&](const NodeProfile& node) {
    const KernelLimit* limit = faultOn(node);
    return limit != nullptr ? limit->cause : "";
  };
  for (const auto& [cause, nodes] : withoutOwnDriver(request->targets).by(causeOn)) {
    const KernelLimit* limit = faultOn(nodes.first());
    findings.push_back({
        .path = request->versionPath,
        .subject = fmt::format("{} {}", request->version, limit->cause),
        .message = fmt::format(
            "driver {} is known not to build on kernel {} of {}: {}. The driver pod would crash-loop while compiling",
            clip(request->version), clip(nodes.firstNode().kernel), nodes.describe(), limit->cause),
        .candidates = driverCandidates(context, *request),
        .advice = fmt::format(
            "boot those nodes into an older kernel until they can have driver {}, or a later one of the same branch",
            limit->firstGood),
        .nodes = nodes.affected(),
        .refutable = true,
    });
  }
}

}  // namespace

Rule driverKernelIncompatible() {
  return {
      .id = "driver-kernel-incompatible",
      .summary = "The driver is known not to build on a node's Ubuntu kernel",
      .severity = "warning",
      .details =
          "The driver pod compiles its module against the node's kernel. The bounds come from public reports and from "
          "the driver's source, not from build tests, and apply to Ubuntu only.",
      .symptoms = {"GPL-incompatible module nvidia.ko uses GPL-only symbol '__rcu_read_lock'",
                   "make: *** [modules] Error 2"},
      .fix = "Use a later driver version.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver},
                  findUnbuildableDriver,
                  {Kind::Node},
                  {Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
