#include "rules/engine/context.hpp"
#include "rules/predict/candidates.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

// The setting that this release wants before it accepts GDS, if it checks and the object lacks it.
std::optional<Edit> missingOpenModules(const Context& context, const DriverRequest& request) {
  if (!context.release().has(Trait::GdsChecksModules)) return std::nullopt;
  if (!context.release().has(Trait::KernelModuleType)) {
    if (request.settings["useOpenKernelModules"].flag()) return std::nullopt;
    return setValue("driver.useOpenKernelModules", true);
  }
  if (context.subject() != Subject::NvidiaDriver || request.moduleType() == "open") return std::nullopt;
  if (request.moduleType().empty() && context.release().known && context.release().has(Trait::GdsAcceptsAuto))
    return std::nullopt;
  return setValue("driver.kernelModuleType", "open");
}

Candidates withOneOfThem(const Context& context, const DriverRequest& request, std::string_view option) {
  Candidates candidates{turnOff(context, {std::string(option)})};
  for (auto& candidate : driverCandidates(context, request)) {
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

void findConflictingOptions(const Context& context, Findings& findings) {
  const View spec = context.object()["spec"];
  auto request = DriverRequest::of(context);
  // The operator checks these for a vGPU host manager too.
  if (!request && context.subject() == Subject::NvidiaDriver)
    request = {.precompiled = spec["usePrecompiled"].flag(), .settings = spec};
  if (!request) return;
  for (const std::string_view option : {"gds", "gdrcopy"}) {
    if (!request->precompiled || !spec[option]["enabled"].flag()) continue;
    findings.push_back({
        .severity = Severity::Error,
        .path = fmt::format("spec.{}.enabled", option),
        .subject = fmt::format("precompiled {}", option),
        .message = fmt::format(
            "{} compiles a module against the driver, which a precompiled image does not allow; the operator "
            "would stop with an error and create no driver pod",
            option),
        .candidates = withOneOfThem(context, *request, option),
    });
  }

  const auto gdsVersion = spec.at("gds.version").text();
  const bool needsOpen =
      gdsVersion.starts_with("sha256:") || context.catalog().has(Trait::NeedsOpenModules, Version::parse(gdsVersion));
  if (request->precompiled || !spec.at("gds.enabled").flag() || !needsOpen) return;
  const auto setting = missingOpenModules(context, *request);
  if (!setting) return;
  findings.push_back({
      .severity = Severity::Error,
      .path = "spec.gds.enabled",
      .subject = "gds without open modules",
      .message = fmt::format(
          "GPUDirect Storage {} needs the open kernel modules, and this release needs them to be set explicitly; "
          "the operator would stop with an error and create no driver pod",
          clip(gdsVersion)),
      .candidates = {{.edits = {*setting}}, turnOff(context, {"gds"})},
  });
}

void findUnplaceablePackageSettings(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request || request->precompiled) return;
  const auto unknownSystem = [&](const NodeProfile& node) {
    return !node.os.id.empty() &&
           std::ranges::none_of(context.catalog().packageSystems, [&](const PackageSystems& row) {
             return has(row.os, node.os.id) && row.release.contains(context.release().version);
           });
  };
  // An NVIDIADriver goes by each of its nodes, a policy by any GPU node, and an older one by the operator pod's own
  // node.
  const bool resource = context.subject() == Subject::NvidiaDriver;
  const NodeSet deciders =
      resource ? request->targets
               : (context.release().has(Trait::NeedsOsLabels) ? context.gpuNodes() : context.allNodes());
  for (const auto* field : {"repoConfig", "certConfig"}) {
    const View setting = request->settings[field];
    if (setting["name"].str().empty() && setting["configMapName"].str().empty()) continue;
    const NodeSet nodes = deciders.where(unknownSystem);
    if (nodes.empty()) continue;
    findings.push_back({
        .severity = errorIf(resource || nodes.count() == deciders.count()),
        .path = fmt::format("{}.{}", request->section, field),
        .subject = field,
        .message = fmt::format("this release does not know where {} goes on {}; going by {}, the operator would stop "
                               "with an error and create no driver pod",
                               field, clip(nodes.first().os.id), nodes.describe()),
        .advice = fmt::format("remove {}{}, and build the package sources and certificates into the driver image",
                              request->prefix, field),
        .nodes = nodes.affected(),
    });
  }
}

}  // namespace

Rule driverOptionsConflict() {
  return {
      .id = "driver-options-conflict",
      .summary = "The operator refuses this pair of driver options",
      .severity = "error; a warning where it depends on which node the operator looks at",
      .details =
          "repoConfig and certConfig work only on the systems that the release lists. A precompiled driver cannot have "
          "GDS or GDRCopy. GDS 2.17.5 and later needs the open modules: a "
          "ClusterPolicy enforces that from v23.9.1 to v24.9.2, and an NVIDIADriver always does, where auto is "
          "enough only from v26.7.3.",
      .symptoms = {"GPUDirect Storage driver (nvidia-fs) is not supported along with pre-compiled NVIDIA drivers"},
      .fix = "Turn one of the two off, or choose the open modules.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver},
                  findConflictingOptions,
                  {},
                  {},
                  {Kind::Node, Kind::NvidiaDriver}},
                 {{Subject::ClusterPolicy, Subject::NvidiaDriver},
                  findUnplaceablePackageSettings,
                  {Kind::Node},
                  {Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
