#include "rules/diagnosis/remedies.hpp"

#include <numeric>
#include "rules/remedy/wording.hpp"

namespace preflight::rules {
namespace {

bool isSetAlready(const Edit& edit, View spec) {
  const View field = spec.at(edit.key);
  return edit.type == Edit::Type::Set ? field == edit.value : field.named(edit.name)["value"] == edit.value;
}

Remedy unproven(const Candidate& candidate) {
  const std::string text = candidate.edits.empty() ? candidate.step : describeEdits(candidate.edits);
  return {.text = candidate.note.empty() ? text : fmt::format("{} ({})", text, candidate.note),
          .effect = candidate.effect,
          .ofOtherCause = !candidate.note.empty()};
}

}  // namespace

void giveDiagnosedRemedies(Finding& finding, const Environment& environment, const std::vector<Document>& policies) {
  std::shared_ptr<const WhatIf> whatIf;
  std::vector<std::size_t> all(policies.size());
  std::iota(all.begin(), all.end(), 0);
  const bool provable = !policies.empty() && policies.front().subject == Subject::ClusterPolicy;
  std::vector<Remedy> harmful;
  std::string setAlready;
  for (const auto& candidate : std::exchange(finding.candidates, {})) {
    if (candidate.edits.empty() || !provable) {
      finding.remedies.push_back(unproven(candidate));
      continue;
    }
    if (std::ranges::all_of(candidate.edits,
                            [&](const Edit& edit) { return isSetAlready(edit, policies.front().object["spec"]); })) {
      setAlready = describeEdits(candidate.edits);
      continue;
    }
    if (!whatIf) whatIf = WhatIf(environment, {}, policies).narrowedTo(all);
    Finding alone = finding;
    alone.candidates = {candidate};
    for (const auto& proof : prove(*whatIf, 0, alone))
      (proof.harmless() ? finding.remedies : harmful).emplace_back(remedyOf(proof, *whatIf, 0)).ofOtherCause =
          !candidate.note.empty();
  }
  if (finding.remedies.empty()) {
    finding.remedies.push_back(
        {.text = setAlready.empty()
                     ? "no Helm values are known that fix this without a new error or harm to a working node"
                     : fmt::format("the usual fix, to {}, is in place; see that the pods have restarted since",
                                   setAlready)});
  }
  std::ranges::move(harmful, std::back_inserter(finding.remedies));
  Remedy& first = finding.remedies.front();
  if (!finding.advice.empty()) first.text += "; " + finding.advice;
  if (first.chartVersion.empty()) finding.values = first.values;
  finding.fix = first.describe();
}

}  // namespace preflight::rules
