#include "rules/remedy/merge.hpp"

#include "rules/remedy/wording.hpp"

namespace preflight::rules {
namespace {

// Errors, then warnings. Each step must lower this, which is why merging ends.
std::tuple<bool, std::size_t, std::size_t> burdenOf(const WhatIf& whatIf) {
  std::size_t errors = 0;
  std::size_t warnings = 0;
  for (std::size_t index = 0; index < whatIf.size(); ++index) {
    for (const auto& finding : whatIf.findingsOf(index)) ++(finding.isError() ? errors : warnings);
  }
  return {whatIf.unrendered(), errors, warnings};
}

// A warning is not worth a restart on a working node, a lasting cost, or another warning.
bool isWorthIt(const Proof& proof, const Finding& finding) {
  return finding.isError() || (!proof.impact.disturbs && proof.candidate.effect.empty() && proof.warnings.empty());
}

void addOnce(Strings& list, const std::string& text) {
  if (!text.empty() && !has(list, text)) list.push_back(text);
}

// Only edits can become values, so the others need no proof.
Finding withEditsOnly(Finding finding) {
  std::erase_if(finding.candidates, [](const Candidate& candidate) { return !candidate.onlyEdits(); });
  return finding;
}

std::shared_ptr<const WhatIf> takeStep(const WhatIf& whatIf, Severity severity, MergedValues& merged) {
  for (std::size_t index = 0; index < whatIf.size(); ++index) {
    for (const auto& finding : whatIf.findingsOf(index)) {
      if (finding.severity != severity) continue;
      for (auto& proof : prove(whatIf, index, withEditsOnly(finding))) {
        if (!proof.candidate.onlyEdits() || !proof.harmless() || !isWorthIt(proof, finding)) continue;
        const Json values = valuesOf(proof.candidate.edits, whatIf, index);
        if (values.is_null() || burdenOf(*proof.whatIf) >= burdenOf(whatIf)) continue;
        merged.values.update(values, true);
        addOnce(merged.steps, proof.candidate.step);
        addOnce(merged.effects, proof.candidate.effect);
        for (const auto& effect : proof.impact.effects) addOnce(merged.effects, effect);
        return std::move(proof.whatIf);
      }
    }
  }
  return nullptr;
}

}  // namespace

MergedValues mergeRemedies(const WhatIf& start) {
  MergedValues merged;
  std::shared_ptr<const WhatIf> reached;
  while (true) {
    const WhatIf& whatIf = reached ? *reached : start;
    auto next = takeStep(whatIf, Severity::Error, merged);
    if (!next) next = takeStep(whatIf, Severity::Warning, merged);
    if (!next) return merged;
    reached = std::move(next);
  }
}

}  // namespace preflight::rules
