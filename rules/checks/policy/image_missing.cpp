#include "rules/engine/context.hpp"
#include "rules/predict/components.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

void askAbout(const Context& context, const Component& component, const std::string& reference, const NodeSet& nodes,
              Findings& findings) {
  const auto answer = context.askRegistry(reference).value_or(ImageAnswer());
  const NodeSet unserved = nodes.where([&](const NodeProfile& node) {
    return !answer.architectures.empty() && !node.architecture.empty() && !has(answer.architectures, node.architecture);
  });
  const bool missing = answer.state == ImageAnswer::State::Missing;
  if (!missing && unserved.empty()) return;
  const std::string fault = missing
                                ? "the registry answers 404 for it"
                                : fmt::format("it exists for {}, but not for the {} of {}", join(answer.architectures),
                                              clip(unserved.first().architecture), unserved.describe());
  findings.push_back({
      .severity = Severity::Error,
      .path = component.path("version"),
      .subject = reference,
      .message =
          fmt::format("{} pods would sit in ImagePullBackOff on {}: {}", component.section, clip(reference), fault),
      .advice = fmt::format("push that image to the registry, or correct {}, image and version",
                            component.path("repository")),
      .nodes = missing && !component.perSystem ? AffectedNodes() : (missing ? nodes : unserved).affected(),
  });
  const bool migUnknown = component.label == kMigManager && !nodes.any([](const NodeProfile& node) {
    return node.migCapable.has_value() || node.deployLabel(kMigManager) == "true";
  });
  if (migUnknown) findings.back().demote("it runs only on GPUs that can do MIG, and no node is known to have one");
}

void findMissingImages(const Context& context, Findings& findings) {
  if (!context.mayAskRegistry()) return;
  for (const auto& component : enabledComponents(context)) {
    const auto base = baseReference(component.settings);
    if (component.isDriver() || base.empty()) continue;
    const bool ownDriver = context.subject() == Subject::NvidiaDriver;
    if (!ownDriver && context.runsNowhere(component.label)) continue;
    const NodeSet targets = ownDriver ? driverTargets(context) : context.targets(component.label);
    if (!component.perSystem || contains(base, "sha256:")) {
      askAbout(context, component, base, targets, findings);
      continue;
    }
    const auto tagOf = [&](const NodeProfile& node) {
      return node.os.version.empty() ? "" : taggedOs(node.os, context.release()).tag();
    };
    for (const auto& [os, nodes] : targets.by(tagOf))
      askAbout(context, component, fmt::format("{}-{}", base, os), nodes, findings);
  }
}

}  // namespace

Rule imageMissing() {
  return {
      .id = "image-missing",
      .summary = "The registry does not have another component's image",
      .severity = "error",
      .details =
          "Runs only for registries allowed with --registry. It takes a 404, or an image index without the node's "
          "architecture; any other failure is unknown and raises nothing.",
      .symptoms = {"ImagePullBackOff", "no match for platform in manifest"},
      .fix = "Push the image to the mirror, or correct the version.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster},
                  findMissingImages,
                  {},
                  {Kind::Node, Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
