#include "rules/diagnosis/foreseen.hpp"

#include <fmt/format.h>

namespace preflight::rules {
namespace {

NodeSet nodesOf(const Context& context, const Finding& prediction) {
  return context.allNodes().among(prediction.nodes.bits);
}

bool foresees(const Context& context, const Finding& prediction, const Finding& seen) {
  if (prediction.diagnosis || !has(seen.diagnosis->foreseeableBy, prediction.rule)) return false;
  // A warning only says that something may happen, and most known issues have nothing to do with each other.
  if (!prediction.isError() &&
      (seen.diagnosis->outweighsWarnings || (prediction.rule == "known-issue" && !prediction.refutable)))
    return false;
  if (prediction.object.kind == "Pod" && seen.rule == kWorkloadFailing) return prediction.object == seen.object;
  if (prediction.nodes.count == 0 || seen.nodes.count == 0) return true;
  const NodeIndex& index = context.environment().cluster.nodes();
  return std::ranges::all_of(seen.nodes.names, [&](const std::string& name) {
    return has(prediction.nodes.names, name) || !nodesOf(context, prediction).among(index.named(name)).empty();
  });
}

void takeCause(const Finding& prediction, Finding& seen) {
  Diagnosis& diagnosis = *seen.diagnosis;
  diagnosis.foreseenBy = prediction.rule;
  diagnosis.causes = {{prediction.message, "", prediction.fix}};
  diagnosis.settled = true;
  seen.message =
      fmt::format("{}{}. The rule {} foresaw this: {}", diagnosis.symptom,
                  seen.evidence.empty() ? "" : fmt::format(": \"{}\"", clip(seen.evidence.front().text, 400)),
                  prediction.rule, prediction.message);
  seen.remedies = prediction.remedies;
  seen.fix = prediction.fix;
  seen.values = prediction.values;
}

}  // namespace

void joinForeseen(const Context& context, Findings& findings) {
  for (std::size_t place = 0; place < findings.size(); ++place) {
    const auto seen = findings.begin() + static_cast<std::ptrdiff_t>(place);
    if (!seen->diagnosis || !seen->diagnosis->foreseenBy.empty()) continue;
    const auto prediction =
        std::ranges::find_if(findings, [&](const Finding& other) { return foresees(context, other, *seen); });
    if (prediction == findings.end()) continue;
    takeCause(*prediction, *seen);
    if (prediction > seen) std::rotate(seen, prediction, prediction + 1);
  }
}

void dropRefuted(const Scene& scene, Findings& findings) {
  std::map<std::string_view, std::set<std::string_view>> provenNodes;
  for (const auto& [name, pod] : scene.seen.pods) {
    for (const auto& container : pod.containers) {
      if (pod.operand == nullptr || !container.passed()) continue;
      for (const auto& rule : scene.model.container(pod.operand->name, container.name).refutes)
        provenNodes[rule].insert(pod.node);
    }
  }
  std::erase_if(findings, [&](const Finding& finding) {
    const auto proven = provenNodes.find(finding.rule);
    if (proven == provenNodes.end() || finding.nodes.count == 0) return false;
    return std::ranges::all_of(nodesOf(scene.context, finding).names(finding.nodes.count),
                               [&](const std::string& node) { return proven->second.contains(node); });
  });
}

}  // namespace preflight::rules
