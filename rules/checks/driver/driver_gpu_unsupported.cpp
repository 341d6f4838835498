#include "rules/engine/context.hpp"
#include "rules/predict/driver_assessment.hpp"

namespace preflight::rules {
namespace {

Finding unsupportedBranch(const Context& context, const DriverRequest& request, const GpuLimit& limit,
                          const NodeSet& nodes) {
  Finding finding{
      .severity = errorIf(limit.confidence == Confidence::High),
      .path = request.versionPath,
      .subject = fmt::format("{} {}", request.version, limit.name),
      .message =
          fmt::format("the {} GPUs of {} need {}; driver {} would not find them, and the node would lose its GPUs",
                      limit.name, nodes.describe(), limit.need, clip(request.version)),
      .fix = fmt::format("set {}version to {}", request.prefix, limit.need),
      .nodes = nodes.affected(),
  };
  const Strings versions = workingVersions(context, request);
  if (versions.empty()) return finding;
  const auto& best = versions.front();
  const auto version = request.precompiled ? best.substr(0, best.find('.')) : best;
  finding.fix = fmt::format("set {}version={}", request.prefix, version);
  if (context.subject() == Subject::ClusterPolicy)
    finding.values = driverVersionValues(request, version, request.precompiled);
  return finding;
}

// How the user chose a module type, in the field that this release reads.
struct ModuleChoice {
  std::string_view type;
  std::string_view field;
  Json neutralValue;
};

ModuleChoice moduleChoice(const Context& context, const DriverRequest& request) {
  if (context.release().has(Trait::KernelModuleType) || !request.moduleType().empty()) {
    return {request.moduleType(), "kernelModuleType", "auto"};
  }
  return {request.settings["useOpenKernelModules"].flag() ? "open" : "", "useOpenKernelModules", false};
}

Finding unsupportedModules(const Context& context, const DriverRequest& request, const ModuleChoice& choice,
                           const GpuLimit& limit, const NodeSet& nodes) {
  const bool policy = context.subject() == Subject::ClusterPolicy;
  return {
      .severity = errorIf(limit.confidence == Confidence::High),
      .path = replaceAll(request.versionPath, "version", choice.field),
      .subject = fmt::format("{} {}", choice.type, limit.name),
      .message = fmt::format("the {} GPUs of {} work only with the {} kernel modules; with the {} ones the driver pod "
                             "would find no device and crash-loop",
                             limit.name, nodes.describe(), limit.modules, choice.type),
      .fix = fmt::format("set {}{}={}", request.prefix, choice.field, View(choice.neutralValue).text()),
      .values = policy ? nested(fmt::format("driver.{}", choice.field), choice.neutralValue) : Json(),
      .nodes = nodes.affected(),
  };
}

void findUnsupportedGpus(const Context& context, Findings& findings) {
  const auto request = DriverRequest::of(context);
  if (!request) return;
  const auto version = Version::parse(request->version);
  // A private repository may number its tags in any way.
  const bool isDriverVersion = context.catalog().has(Trait::NvidiaNumbering, version);
  const ModuleChoice choice = moduleChoice(context, *request);
  for (const auto& limit : context.catalog().gpus) {
    const NodeSet nodes = request->targets.where(
        [&](const NodeProfile& node) { return concernsNode(limit, node) && !node.showsHostStack(); });
    if (nodes.empty()) continue;
    if (isDriverVersion && !supportsGpu(limit, version))
      findings.push_back(unsupportedBranch(context, *request, limit, nodes));
    if (!limit.modules.empty() && !isOneOf(choice.type, {"", limit.modules})) {
      findings.push_back(unsupportedModules(context, *request, choice, limit, nodes));
    }
  }
}

}  // namespace

Rule driverGpuUnsupported() {
  return {
      .id = "driver-gpu-unsupported",
      .summary = "The driver branch or module type does not support a node's GPU",
      .severity = "error where NVIDIA documents the limit; otherwise a warning",
      .details =
          "Branch 590 and later drop Maxwell, Pascal and Volta; Blackwell needs 570 and the open modules. The labels "
          "that name a GPU appear only once a driver has worked, so this protects upgrades, not first installs.",
      .symptoms = {"modprobe: ERROR: could not insert 'nvidia': No such device"},
      .fix = "Choose a driver branch that supports the GPU, and leave kernelModuleType on auto.",
      .checks =
          {{{Subject::ClusterPolicy, Subject::NvidiaDriver}, findUnsupportedGpus, {Kind::Node}, {Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
