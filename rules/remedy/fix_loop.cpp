#include "rules/remedy/fix_loop.hpp"

namespace preflight::rules {
namespace {

enum class Means { Values, Commands };

auto burdenOf(const WhatIf& whatIf) {
  return std::pair(whatIf.unrendered(), whatIf.countFindings());
}

std::shared_ptr<const WhatIf> applyOne(const WhatIf& whatIf, const FixChoices& choices, Severity severity,
                                       Means means) {
  for (std::size_t index = 0; index < whatIf.size(); ++index) {
    const auto isOfUse = [&](const Candidate& candidate) {
      const auto throughHelm = [&](const Edit& edit) { return whatIf.ownFieldOf(index, edit.key).empty(); };
      return candidate.chartVersion.empty() && !candidate.onlyStep() &&
             candidate.onlyEdits() == (means == Means::Values) && std::ranges::all_of(candidate.edits, throughHelm);
    };
    for (Finding finding : whatIf.findingsOf(index)) {
      const bool plannedFor = finding.mendedByPlan && choices.runsCommands;
      if ((plannedFor ? Severity::Error : finding.severity) != severity) continue;
      std::erase_if(finding.candidates, std::not_fn(isOfUse));
      for (const auto& proof : prove(whatIf, index, finding)) {
        const NextFix fix{whatIf, index, finding, proof};
        if (!proof.whatIf || !isOfUse(proof.candidate) || !choices.allows(fix) ||
            burdenOf(*proof.whatIf) >= burdenOf(whatIf))
          continue;
        choices.onApplied(fix);
        return proof.whatIf;
      }
    }
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<const WhatIf> applyFixes(std::shared_ptr<const WhatIf> whatIf, const FixChoices& choices) {
  while (true) {
    auto next = applyOne(*whatIf, choices, Severity::Error, Means::Values);
    if (!next && choices.restructure) next = choices.restructure(*whatIf);
    if (!next && choices.runsCommands) next = applyOne(*whatIf, choices, Severity::Error, Means::Commands);
    if (!next) next = applyOne(*whatIf, choices, Severity::Warning, Means::Values);
    if (!next) return whatIf;
    whatIf = std::move(next);
  }
}

}  // namespace preflight::rules
