#include "rules/engine/context.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

void findOverlappingDrivers(const Context& context, Findings& findings) {
  const View own = context.object();
  if (own.at("spec.default").flag()) return;
  const NodeSet selected = selectedByDriver(context.allNodes(), own);
  for (const auto& [key, entry] : context.objects(Kind::NvidiaDriver)) {
    const View other = entry.view();
    if (nameOf(other) == nameOf(own) || other.at("spec.default").flag()) continue;
    const NodeSet both = selectedByDriver(selected, other);
    if (both.empty()) continue;
    findings.push_back({
        .severity = Severity::Error,
        .path = "spec.nodeSelector",
        .subject = std::string(nameOf(other)),
        .message = fmt::format("this and NVIDIADriver {} both select {}; the operator would mark every NVIDIADriver "
                               "ConflictingNodeSelector and deploy none of them",
                               clip(nameOf(other)), both.describe()),
        .advice = fmt::format("narrow spec.nodeSelector here or in {}; one without a selector takes every GPU node",
                              clip(nameOf(other))),
        .nodes = both.affected(),
    });
  }
}

}  // namespace

Rule driverSelectorOverlap() {
  return {
      .id = "driver-selector-overlap",
      .summary = "Two NVIDIADrivers select the same node",
      .severity = "error",
      .details = "Only existing nodes count. The one with default: true yields to the others and is exempt.",
      .symptoms = {"ConflictingNodeSelector"},
      .fix = "Make the selectors disjoint.",
      .checks = {{{Subject::NvidiaDriver}, findOverlappingDrivers, {Kind::Node, Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
