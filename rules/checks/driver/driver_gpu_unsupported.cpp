#include "rules/engine/context.hpp"
#include "rules/predict/candidates.hpp"
#include "rules/predict/driver_assessment.hpp"
#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

// Where the other nodes are sound, the odd ones can be fixed alone.
void offerOptOut(const DriverRequest& request, const NodeSet& nodes, Finding& finding) {
  if (nodes.count() < request.targets.count())
    finding.candidates.push_back(optOut(nodes, {"driver"}, "install a driver that suits those GPUs on their hosts"));
}

Finding unsupportedBranch(const Context& context, const DriverRequest& request, const GpuLimit& limit,
                          const NodeSet& nodes) {
  Finding finding{
      .severity = errorIf(limit.confidence == Confidence::High),
      .path = request.versionPath,
      .subject = fmt::format("{} {}", request.version, limit.name),
      .message =
          fmt::format("the {} GPUs of {} need {}; driver {} would not find them, and the node would lose its GPUs",
                      limit.name, nodes.describe(), limit.need, clip(request.version)),
      .candidates = driverCandidates(context, request),
      .advice =
          fmt::format("give those nodes {}, through an NVIDIADriver of their own if others need another", limit.need),
      .nodes = nodes.affected(),
      .refutable = true,
  };
  offerOptOut(request, nodes, finding);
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

Finding unsupportedModules(const DriverRequest& request, const ModuleChoice& choice, const GpuLimit& limit,
                           const NodeSet& nodes) {
  Finding finding{
      .severity = errorIf(limit.confidence == Confidence::High),
      .path = fmt::format("{}.{}", request.section, choice.field),
      .subject = fmt::format("{} {}", choice.type, limit.name),
      .message = fmt::format("the {} GPUs of {} work only with the {} kernel modules; with the {} ones the driver pod "
                             "would find no device and crash-loop",
                             limit.name, nodes.describe(), limit.modules, choice.type),
      .candidates = {{.edits = {setValue(fmt::format("driver.{}", choice.field), choice.neutralValue)}}},
      .advice = fmt::format(
          "give those nodes the {} modules, through an NVIDIADriver of their own if others need the {} ones",
          limit.modules, choice.type),
      .nodes = nodes.affected(),
      .refutable = true,
  };
  offerOptOut(request, nodes, finding);
  return finding;
}

// The driver passes over them, and serves the node's other GPUs.
void findLostCards(const DriverRequest& request, const GpuLimit& limit, Findings& findings) {
  const NodeSet nodes = installingNodes(request).where([&](const NodeProfile& node) {
    return !concernsNode(limit, node) &&
           std::ranges::any_of(node.host().families, [&](const auto& family) { return has(limit.families, family); });
  });
  if (nodes.empty()) return;
  findings.push_back({
      .path = request.versionPath,
      .subject = fmt::format("{} some {}", request.version, limit.name),
      .message = fmt::format("some GPUs of {} are {}, and need {}; driver {} would serve only the others",
                             nodes.describe(), limit.name, limit.need, clip(request.version)),
      .advice = fmt::format("use {} if those cards are meant for pods too", limit.need),
      .nodes = nodes.affected(),
  });
}

void findUnsupportedGpus(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request) return;
  const auto version = Version::parse(request->version);
  // A private repository may number its tags in any way.
  const bool isDriverVersion = context.catalog().has(Trait::NvidiaNumbering, version);
  const ModuleChoice choice = moduleChoice(context, *request);
  for (const auto& limit : context.catalog().gpus) {
    if (isDriverVersion && !supportsGpu(limit, version)) findLostCards(*request, limit, findings);
    const NodeSet nodes = request->targets.where(
        [&](const NodeProfile& node) { return concernsNode(limit, node) && !node.showsHostStack(); });
    if (nodes.empty()) continue;
    if (isDriverVersion && !supportsGpu(limit, version))
      findings.push_back(unsupportedBranch(context, *request, limit, nodes));
    if (!limit.modules.empty() && !isOneOf(choice.type, {"", limit.modules})) {
      findings.push_back(unsupportedModules(*request, choice, limit, nodes));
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
          "that name a GPU appear only once a driver has worked, so a first install is protected only with host "
          "facts, which give the PCI ID.",
      .symptoms = {"modprobe: ERROR: could not insert 'nvidia': No such device"},
      .fix = "Choose a driver branch that supports the GPU, and leave kernelModuleType on auto.",
      .checks =
          {{{Subject::ClusterPolicy, Subject::NvidiaDriver}, findUnsupportedGpus, {Kind::Node}, {Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
