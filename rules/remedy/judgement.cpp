#include "rules/remedy/judgement.hpp"

#include <span>

#include "rules/base/secrets.hpp"
#include "rules/remedy/merge.hpp"
#include "rules/remedy/wording.hpp"

namespace preflight::rules {
namespace {

// What to say first when every candidate would disturb working nodes.
Remedy holdStill(const Finding& finding, const std::vector<Remedy>& others) {
  if (!finding.isError() && !others.empty()) {
    return {.text = "change nothing on working nodes now; in a maintenance window, " + others.front().text,
            .effect = others.front().effect};
  }
  return {.text = fmt::format("nothing tried clears this without a new error or harm to a working node; mend the other "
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
  std::vector<Remedy> harmful;
  for (const auto& proof : proofs)
    (proof.harmless() ? finding.remedies : harmful).push_back(remedyOf(proof, whatIf, index));
  const bool proven = !finding.remedies.empty();
  if (proven) takeFirstRemedy(proofs.front(), whatIf, index, finding);
  if (!finding.advice.empty()) finding.remedies.push_back({.text = finding.advice});

  const bool byValues =
      std::ranges::any_of(proofs, [](const Proof& proof) { return proof.harmless() && proof.candidate.onlyEdits(); });
  const bool charted =
      madeByChart(whatIf[index].object, whatIf[index].subject, whatIf.environment().cluster.activePolicy());
  if (finding.remedies.empty()) {
    finding.remedies.push_back(holdStill(finding, harmful));
  } else if (finding.isError() && charted && !byValues && (proven || !harmful.empty())) {
    finding.remedies.front().text.insert(
        0, harmful.empty() ? "no values alone mend this: " : "no values alone mend this safely: ");
  }
  std::ranges::move(harmful, std::back_inserter(finding.remedies));
}

// A word such as true says nothing, and would be hidden all over our own sentences.
Strings secretsAround(const Document& document) {
  Strings secrets = secretsIn(document.object);
  std::erase_if(secrets, [](const std::string& secret) {
    return secret.size() < 4 || isOneOf(lowercase(secret), {"true", "false", "none"});
  });
  return secrets;
}

// Waived findings get no remedies, but their secrets must be hidden all the same.
Findings evaluateRedacted(const Document& document, const Environment& environment, const Scope& scope) {
  const std::size_t earlier = scope.waived != nullptr ? scope.waived->size() : 0;
  Findings findings = evaluate(document.object, document.subject, environment, scope);
  if (scope.waived == nullptr || scope.waived->size() == earlier) return findings;
  const Strings secrets = secretsAround(document);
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

// The findings are those of the first document.
WhatIf whatIfOf(const std::vector<Document>& documents, const Findings& findings, const Environment& environment,
                const Scope& scope) {
  WhatIf whatIf(environment, scope, documents);
  if (!scope.repairsOnly && scope.only.empty()) whatIf.assumeFindings(0, findings);
  return whatIf;
}

// The document stands at `index` in the what-if, which is null if its findings need no proof.
void finish(Findings& findings, const Document& document, const WhatIf* whatIf, std::size_t index) {
  if (findings.empty()) return;
  const Strings secrets = secretsAround(document);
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

// A remedy must bring no new error in the document's `company` either.
void finishAmong(Findings& findings, const Document& document, std::vector<Document> company,
                 const Environment& environment, const Scope& scope) {
  if (!needsProof(findings, document, environment)) return finish(findings, document, nullptr, 0);
  company.insert(company.begin(), document);
  const WhatIf whatIf = whatIfOf(company, findings, environment, scope);
  finish(findings, document, &whatIf, 0);
}

// Where the chart's own documents stand, in order of subject. One install has one of each; with more, it is empty.
std::vector<std::size_t> installAmong(const std::vector<Document>& documents, View policy) {
  std::map<Subject, std::size_t> bySubject;
  for (std::size_t index = 0; index < documents.size(); ++index) {
    const auto& [object, subject] = documents[index];
    if (madeByChart(object, subject, policy) && !bySubject.emplace(subject, index).second) return {};
  }
  std::vector<std::size_t> install;
  install.reserve(bySubject.size());
  for (const auto& entry : bySubject) install.push_back(entry.second);
  return install;
}

}  // namespace

void giveRemedies(Findings& findings, const Document& document, const Environment& environment, const Scope& scope) {
  finishAmong(findings, document, {}, environment, scope);
}

Findings judge(const Document& document, const Environment& environment, const Scope& scope) {
  Findings findings = evaluateRedacted(document, environment, scope);
  giveRemedies(findings, document, environment, scope);
  return findings;
}

Judgement judgeTogether(const std::vector<Document>& documents, const Environment& environment, const Scope& scope) {
  const auto install = installAmong(documents, environment.cluster.activePolicy());
  std::vector<Document> charted;
  charted.reserve(install.size());
  for (const std::size_t index : install) charted.push_back(documents[index]);

  Judgement judgement;
  // All that the install's values can affect, its own documents first.
  std::vector<Document> affected = charted;
  bool anyToMerge = false;
  for (std::size_t index = 0; index < documents.size(); ++index) {
    const Document& document = documents[index];
    Findings& findings = judgement.findings.emplace_back(evaluateRedacted(document, environment, scope));
    anyToMerge = anyToMerge || std::ranges::any_of(findings, [](const Finding& finding) {
                   return finding.isError() || !finding.candidates.empty();
                 });
    if (has(install, index)) continue;
    // Operator pods follow from the chart's objects, so no values change them.
    const bool reached = document.subject != Subject::OperatorPod;
    if (reached) affected.push_back(document);
    finishAmong(findings, document, reached ? charted : std::vector<Document>(), environment, scope);
  }
  if (install.empty()) return judgement;

  // One what-if serves the install's own findings and the merge, so that no candidate is judged twice.
  std::optional<WhatIf> whatIf;
  if (anyToMerge) whatIf = whatIfOf(affected, judgement.findings[install.front()], environment, scope);
  for (std::size_t place = 0; place < install.size(); ++place) {
    Findings& findings = judgement.findings[install[place]];
    const bool proves = whatIf && needsProof(findings, charted[place], environment);
    finish(findings, charted[place], proves ? &*whatIf : nullptr, place);
  }
  if (whatIf) judgement.merged = mergeRemedies(*whatIf);
  return judgement;
}

}  // namespace preflight::rules
