#include "rules/remedy/judgement.hpp"

#include <span>

#include <ranges>
#include "rules/base/secrets.hpp"
#include "rules/remedy/fix_loop.hpp"
#include "rules/remedy/wording.hpp"

namespace preflight::rules {
namespace {

// What to say first when every candidate would disturb working nodes.
Remedy holdStill(const Finding& finding, const std::vector<Remedy>& others) {
  if (!finding.isError() && !others.empty()) {
    return {.text = "change nothing on working nodes now; in a maintenance window, " + others.front().text,
            .effect = others.front().effect};
  }
  return {.text = fmt::format("every fix that was tried brings a new error or harms a working node; fix the other "
                              "findings first, or waive {} if these nodes do work",
                              finding.rule)};
}

void takeFirstRemedy(const Proof& first, const WhatIf& whatIf, std::size_t index, Finding& finding) {
  const Candidate& candidate = first.candidate;
  // Values are for pasting, so they stand alone only where they alone end the error on that field.
  const auto stillFails = [&](const Finding& later) {
    return later.isError() && later.rule == finding.rule && later.path == finding.path;
  };
  if (candidate.onlyEdits() && !(finding.isError() && std::ranges::any_of(first.whatIf->findingsOf(index), stillFails)))
    finding.values = finding.remedies.front().values;
  if (!candidate.unasked || !candidate.chartVersion.empty()) return;
  finding.patch = candidate.edits.empty() ? candidate.podPatch : patchOf(candidate.edits, whatIf[index].object);
  if (!finding.patch.is_null()) finding.repair = candidate.edits;
}

void giveProvenRemedies(const WhatIf& whatIf, std::size_t index, Finding& finding) {
  const auto proofs = prove(whatIf, index, finding);
  if (proofs.empty() && whatIf.budgetIsSpent() && (!finding.candidates.empty() || finding.advice.empty())) {
    finding.remedies.push_back({.text = "no fix was worked out, because this object has too many findings for one "
                                        "review; gpu-preflight check gives them all"});
    return;
  }
  std::vector<Remedy> harmful;
  const auto comesFirst = [&](const Proof& proof) {
    return proof.harmless() || (proof.candidate.onlyCure && (finding.isError() || finding.preexisting));
  };
  for (const auto& proof : proofs)
    (comesFirst(proof) ? finding.remedies : harmful).push_back(remedyOf(proof, whatIf, index));
  const bool proven = !finding.remedies.empty();
  if (proven && proofs.front().harmless()) takeFirstRemedy(proofs.front(), whatIf, index, finding);
  if (!finding.advice.empty()) finding.remedies.push_back({.text = finding.advice});

  const bool byValues =
      std::ranges::any_of(proofs, [&](const Proof& proof) { return comesFirst(proof) && proof.candidate.onlyEdits(); });

  if (finding.remedies.empty()) {
    finding.remedies.push_back(holdStill(finding, harmful));
  } else if (finding.isError() && whatIf.isCharts(index) && !byValues && !whatIf.budgetIsSpent() &&
             (proven || !harmful.empty())) {
    finding.remedies.front().text.insert(
        0, harmful.empty() ? "Helm values alone cannot fix this: " : "Helm values cannot fix this safely: ");
  }
  std::ranges::move(harmful, std::back_inserter(finding.remedies));
}

Strings secretsAround(const Document& document, const Environment& environment) {
  return withoutPlainWords(
      secretsIn(document.subject == Subject::HelmValues ? View(environment.install->values) : document.object));
}

// Waived findings get no remedies, but their secrets must be hidden all the same.
Findings evaluateRedacted(const Document& document, const Environment& environment, const Scope& scope,
                          const std::function<Findings()>& evaluateDocument) {
  const std::size_t earlier = scope.waived != nullptr ? scope.waived->size() : 0;
  Findings findings = evaluateDocument();
  if (scope.waived == nullptr || scope.waived->size() == earlier) return findings;
  const Strings secrets = secretsAround(document, environment);
  for (auto& finding : std::span(*scope.waived).subspan(earlier)) {
    finding.message = hideSecrets(finding.message, secrets);
    finding.path = hideSecrets(finding.path);
    finding.candidates.clear();
  }
  return findings;
}

bool needsProof(const Findings& findings, const Document& document, const Environment& environment) {
  if (std::ranges::any_of(findings, [](const Finding& finding) { return !finding.candidates.empty(); })) return true;
  // Any error may go back to what the cluster runs.
  return !findings.empty() && findings.front().isError() && environment.cluster.running(document.object).present();
}

// The document stands at `index` in the what-if, which is null if its findings need no proof.
void finish(Findings& findings, const Document& document, const Environment& environment, const WhatIf* whatIf,
            std::size_t index = 0) {
  if (findings.empty()) return;
  const Strings secrets = secretsAround(document, environment);
  for (auto& finding : findings) {
    if (whatIf != nullptr) {
      giveProvenRemedies(*whatIf, index, finding);
    } else {
      finding.remedies.push_back({.text = finding.advice});
    }
    finding.candidates.clear();
    finding.message = hideSecrets(finding.message, secrets);
    finding.path = hideSecrets(finding.path);
    for (auto& remedy : finding.remedies)
      remedy.text = hideSecrets(remedy.text, remedy.values.is_null() ? secrets : Strings());
    finding.fix = finding.remedies.front().describe();
  }
}

// Where the chart's own documents stand, in order of subject. One install has one of each; with more, it is empty.
std::vector<std::size_t> chartsDocuments(const WhatIf& whatIf) {
  std::map<Subject, std::size_t> bySubject;
  for (std::size_t index = 0; index < whatIf.size(); ++index) {
    if (whatIf.isCharts(index) && !bySubject.emplace(whatIf[index].subject, index).second) return {};
  }
  const auto indexes = std::views::values(bySubject);
  return {indexes.begin(), indexes.end()};
}

MergedValues mergeFixes(std::shared_ptr<const WhatIf> start) {
  MergedValues merged;
  const auto valuesOfFix = [](const NextFix& fix) {
    return valuesOf(fix.proof.candidate.edits, fix.before, fix.document);
  };
  const auto allows = [&](const NextFix& fix) {
    const Proof& proof = fix.proof;
    // A warning is not worth a restart on a working node, a lasting cost, or another warning.
    const bool free = !proof.impact.disturbs && proof.candidate.effect.empty() && proof.warnings.empty();
    return proof.harmless() && (fix.finding.isError() || free) && !valuesOfFix(fix).is_null();
  };
  const auto onApplied = [&](const NextFix& fix) {
    merged.values.update(valuesOfFix(fix), true);
    addOnce(merged.steps, fix.proof.candidate.step);
    addOnce(merged.effects, fix.proof.candidate.effect);
    for (const auto& effect : fix.proof.impact.effects) addOnce(merged.effects, effect);
  };
  applyFixes(std::move(start), {allows, onApplied});
  return merged;
}

}  // namespace

void giveRemedies(Findings& findings, const Document& document, const Environment& environment, const Scope& scope) {
  if (!needsProof(findings, document, environment)) return finish(findings, document, environment, nullptr);
  WhatIf judged(environment, scope, {document});
  judged.assumeFindings(0, findings);
  finish(findings, document, environment, judged.narrowedTo({0}).get());
}

Findings judge(const Document& document, const Environment& environment, const Scope& scope) {
  Findings findings = evaluateRedacted(document, environment, scope,
                                       [&] { return evaluate(document.object, document.subject, environment, scope); });
  giveRemedies(findings, document, environment, scope);
  return findings;
}

Judgement proveFixes(const WhatIf& judged) {
  const Environment& environment = judged.environment();
  Judgement judgement;
  bool anyToMerge = false;
  for (std::size_t index = 0; index < judged.size(); ++index) {
    judgement.findings.push_back(
        evaluateRedacted(judged[index], environment, judged.scope(), [&] { return judged.findingsOf(index); }));
    for (const auto& finding : judgement.findings.back())
      anyToMerge = anyToMerge || finding.isError() || !finding.candidates.empty();
  }

  const auto charts = chartsDocuments(judged);
  // All that the install's values can affect, its own documents first. Operator pods follow from the chart's objects.
  std::vector<std::size_t> affected = charts;
  for (std::size_t index = 0; index < judged.size(); ++index) {
    if (!has(charts, index) && judged[index].subject != Subject::OperatorPod) affected.push_back(index);
  }
  // One what-if serves the install's own findings and the merge, so that no candidate is judged twice.
  const auto whole = anyToMerge && !charts.empty() ? judged.narrowedTo(affected) : nullptr;
  for (std::size_t place = 0; place < charts.size(); ++place) {
    const Document& document = judged[charts[place]];
    Findings& findings = judgement.findings[charts[place]];
    finish(findings, document, environment, needsProof(findings, document, environment) ? whole.get() : nullptr, place);
  }

  for (std::size_t index = 0; index < judged.size(); ++index) {
    if (has(charts, index)) continue;
    std::vector<std::size_t> company{index};
    if (judged[index].subject != Subject::OperatorPod) company.insert(company.end(), charts.begin(), charts.end());
    Findings& findings = judgement.findings[index];
    if (!needsProof(findings, judged[index], environment)) {
      finish(findings, judged[index], environment, nullptr);
    } else if (judged.budgetIsSpent()) {
      finish(findings, judged[index], environment, &judged, index);
    } else {
      finish(findings, judged[index], environment, judged.narrowedTo(company).get());
    }
  }
  // A review has no place for merged values.
  if (whole && !judged.scope().budget) judgement.merged = mergeFixes(whole);
  return judgement;
}

}  // namespace preflight::rules
