#include "rules/engine/context.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

bool isDefault(View driver) {
  return driver.at("spec.default").flag();
}

// Checked files have a new object with the very settings of a stored one that they lack.
bool isRenamedFrom(const Context& context, const StoredObject& other) {
  const auto agrees = [&](const View::Member& entry) {
    return entry.second.isObject() || other.view()["spec"][entry.first] == entry.second;
  };
  const auto own = context.objects(Kind::NvidiaDriver).find(StateBuilder::keyOf(Kind::NvidiaDriver, context.object()));
  return !context.behindApiServer() && !other.planned && own != context.objects(Kind::NvidiaDriver).end() &&
         own->second.planned && !own->second.stored &&
         other.view().at("spec.nodeSelector") == context.object().at("spec.nodeSelector") &&
         std::ranges::all_of(context.object()["spec"].entries(), agrees);
}

void findOverlappingDrivers(const Context& context, Findings& findings) {
  const View own = context.object();
  const NodeSet selected = selectedByDriver(context.allNodes(), own);
  const auto ownLabels = own.at("spec.nodeSelector").entries();
  for (const auto& [key, entry] : context.objects(Kind::NvidiaDriver)) {
    if (findings.size() >= kMostFindingsPerCheck || (selected.empty() && !isDefault(own))) return;
    const View other = entry.view();
    // Pools mostly differ in the value of one label, which is quicker to see than which nodes they select.
    const auto differs = [theirs = other.at("spec.nodeSelector")](const View::Member& label) {
      return theirs[label.first].present() && theirs[label.first].text() != label.second.text();
    };
    if (std::ranges::any_of(ownLabels, differs) && !isDefault(own)) continue;
    if (nameOf(other) == nameOf(own) || isDefault(other) != isDefault(own)) continue;
    const NodeSet both = isDefault(own) ? NodeSet() : selectedByDriver(selected, other);
    if (both.empty() && !isDefault(own)) continue;
    const auto name = clip(nameOf(other));
    Finding& finding = findings.emplace_back(Finding{.severity = Severity::Error,
                                                     .path = isDefault(own) ? "spec.default" : "spec.nodeSelector",
                                                     .subject = name,
                                                     .nodes = both.affected()});
    if (isRenamedFrom(context, entry)) {
      finding.severity = Severity::Warning;
      finding.message =
          fmt::format("this looks like NVIDIADriver {} under a new name, and the two cannot exist side by side", name);
      finding.candidates = {{.step = fmt::format("apply in this order: first `{}`, then this one",
                                                 shellCommand({"kubectl", "delete", "nvidiadrivers.nvidia.com", name})),
                             .effect = "takes the driver from its nodes in between, which evicts GPU pods"}};
    } else if (isDefault(own)) {
      finding.message =
          fmt::format("NVIDIADriver {} is the default too; with two, the operator would deploy no driver", name);
      finding.advice = "keep default: true on one of them, and give the other a nodeSelector";
    } else {
      finding.message = fmt::format(
          "this and NVIDIADriver {} both select {}; the operator would mark every NVIDIADriver ConflictingNodeSelector "
          "and deploy none of them",
          name, both.describe());
      finding.advice = fmt::format(
          "narrow spec.nodeSelector here or in {}; one without a selector takes every GPU node, and one with an empty "
          "selector every node",
          name);
    }
  }
}

void findReservedLabel(const Context& context, Findings& findings) {
  constexpr std::string_view owner = "nvidia.com/gpu-operator.driver.owner";
  if (!context.release().has(Trait::OwnsNodesByLabel) || !context.object().at("spec.nodeSelector")[owner].present())
    return;
  findings.push_back({
      .severity = Severity::Error,
      .path = "spec.nodeSelector",
      .subject = std::string(owner),
      .message = fmt::format("the operator keeps the label {} for itself; with it in a selector, no node of the "
                             "cluster would get an owner or a driver",
                             owner),
      .advice = "select the nodes by a label of your own",
  });
}

}  // namespace

Rule driverSelectorOverlap() {
  return {
      .id = "driver-selector-overlap",
      .summary = "Two NVIDIADrivers select the same node",
      .severity = "error; in check, a warning for one that was only renamed",
      .details =
          "Only existing nodes count. The one with default: true yields to the others, and there may be only one such. "
          "No selector may use the operator's owner label.",
      .symptoms = {"ConflictingNodeSelector"},
      .fix = "Make the selectors disjoint.",
      .checks = {{{Subject::NvidiaDriver}, findOverlappingDrivers, {Kind::Node, Kind::NvidiaDriver}},
                 {{Subject::NvidiaDriver}, findReservedLabel}},
  };
}

}  // namespace preflight::rules
