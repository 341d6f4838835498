#include "rules/engine/context.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

// For each checked NVIDIADriver, those whose stored version still holds nodes that it is about to select.
using Blockers = std::map<std::string_view, std::set<std::string_view>>;

Blockers blockersOf(const Context& context) {
  Blockers blockers;
  const Objects& drivers = context.objects(Kind::NvidiaDriver);
  for (const auto& [oldKey, old] : drivers) {
    if (!old.planned || !old.running || View(*old.running).at("spec.default").flag()) continue;
    if (View(*old.running).at("spec.nodeSelector") == old.view().at("spec.nodeSelector")) continue;
    const NodeSet held = selectedByDriver(context.allNodes(), *old.running);
    for (const auto& [key, driver] : drivers) {
      if (!driver.planned || key == oldKey || driver.view().at("spec.default").flag()) continue;
      if (!selectedByDriver(held, driver.view()).empty()) blockers[nameOf(driver.view())].insert(nameOf(old.view()));
    }
  }
  return blockers;
}

// Where each waits for another, one must first let go of its nodes.
Strings stepsFor(Blockers blockers) {
  for (const auto& [name, others] : Blockers(blockers)) {
    for (const auto other : others) blockers.try_emplace(other);
  }
  Strings steps;
  while (!blockers.empty()) {
    const auto free = std::ranges::find_if(blockers, [](const auto& entry) { return entry.second.empty(); });
    const bool stuck = free == blockers.end();
    const auto name = stuck ? *blockers.begin()->second.begin() : free->first;
    steps.push_back(stuck ? fmt::format("{} with a nodeSelector that matches no node", clip(name)) : clip(name));
    if (!stuck) blockers.erase(free);
    for (auto& entry : blockers) entry.second.erase(name);
  }
  return steps;
}

void findOrderedChanges(const Context& context, Findings& findings) {
  const Blockers blockers = blockersOf(context);
  const auto own = blockers.find(nameOf(context.object()));
  if (own == blockers.end()) return;
  findings.push_back({
      .path = "spec.nodeSelector",
      .message = fmt::format("the cluster's version of NVIDIADriver {} still selects nodes that this one is to take; "
                             "applied too early, this one would conflict with it, and the webhook would deny it",
                             clip(join(own->second, " and "))),
      .candidates = {{.step = "apply them in this order: " + clip(join(stepsFor(blockers), ", then "), 2000),
                      .effect = "restarts the driver on the nodes that move to another NVIDIADriver"}},
  });
}

}  // namespace

Rule driverApplyOrder() {
  return {
      .id = "driver-apply-order",
      .summary = "These NVIDIADrivers can be applied only in a certain order",
      .severity = "warning",
      .details =
          "Runs in check. The checked objects do not overlap, but one of them takes nodes that another holds in the "
          "cluster now, as when two swap pools.",
      .symptoms = {"check passes, and the webhook then denies with driver-selector-overlap"},
      .fix = "Apply them one by one, in the order that the finding gives.",
      .checks = {{{Subject::NvidiaDriver}, findOrderedChanges, {Kind::Node, Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
