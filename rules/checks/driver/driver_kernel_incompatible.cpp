#include "rules/engine/context.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

bool breaksOn(const KernelLimit& limit, const NodeProfile& node) {
  // Other vendors backport so much that their version numbers say nothing.
  return node.os.id == "ubuntu" && (limit.os.empty() || has(limit.os, node.os.tag())) &&
         (limit.flavour.empty() || limit.flavour == kernelFlavour(node.kernel)) &&
         limit.kernels.contains(kernelVersion(node.kernel));
}

void findUnbuildableDriver(const Context& context, Findings& findings) {
  const auto request = DriverRequest::of(context);
  if (!request || request->precompiled) return;
  const auto version = Version::parse(request->version);
  if (version.count != 3 || !context.catalog().has(Trait::NvidiaNumbering, version)) return;
  const bool open = request->moduleType() == "open" || request->settings["useOpenKernelModules"].flag();

  // The newest change that breaks the build names the version that clears them all.
  NodeSet left = request->targets;
  const auto& limits = context.catalog().kernels;
  for (auto limit = limits.rbegin(); limit != limits.rend(); ++limit) {
    if (!limit->drivers.contains(version) || (limit->proprietaryOnly && open)) continue;
    const NodeSet nodes = left.where([&](const NodeProfile& node) { return breaksOn(*limit, node); });
    if (nodes.empty()) continue;
    left = left.where([&](const NodeProfile& node) { return !breaksOn(*limit, node); });
    findings.push_back({
        .path = request->versionPath,
        .subject = fmt::format("{} {}", request->version, limit->cause),
        .message = fmt::format(
            "driver {} is known not to build on kernel {} of {}: {}. The driver pod would crash-loop while compiling",
            clip(request->version), clip(nodes.first().kernel), nodes.describe(), limit->cause),
        .fix =
            fmt::format("set {}version to the newest of a branch, and at least {}", request->prefix, limit->firstGood),
        .nodes = nodes.affected(),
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
