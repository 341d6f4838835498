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

void takeFirstRemedy(const Proof& first, const Draft& draft, Finding& finding) {
  const Candidate& candidate = first.candidate;
  // Values are for pasting, so they stand alone only where they alone end the error on that field.
  const auto stillFails = [&](const Finding& later) {
    return later.isError() && later.rule == finding.rule && later.path == finding.path;
  };
  if (candidate.onlyEdits() && !(finding.isError() && std::ranges::any_of(first.draft->findingsOf(0), stillFails)))
    finding.values = finding.remedies.front().values;
  if (!candidate.unasked || !candidate.chartVersion.empty()) return;
  finding.patch = candidate.edits.empty() ? candidate.podPatch : patchOf(candidate.edits, draft[0].object);
  if (!finding.patch.is_null()) finding.repair = candidate.edits;
}

void giveProvenRemedies(const Draft& draft, Finding& finding) {
  const auto proofs = prove(draft, 0, finding);
  std::vector<Remedy> harmful;
  for (const auto& proof : proofs) (proof.harmless() ? finding.remedies : harmful).push_back(remedyOf(proof, draft, 0));
  const bool proven = !finding.remedies.empty();
  if (proven) takeFirstRemedy(proofs.front(), draft, finding);
  if (!finding.advice.empty()) finding.remedies.push_back({.text = finding.advice});

  const bool byValues =
      std::ranges::any_of(proofs, [](const Proof& proof) { return proof.harmless() && proof.candidate.onlyEdits(); });
  const bool charted = madeByChart(draft[0].object, draft[0].subject, draft.environment().cluster.activePolicy());
  if (finding.remedies.empty()) {
    finding.remedies.push_back(holdStill(finding, harmful));
  } else if (finding.isError() && charted && !byValues && (proven || !harmful.empty())) {
    finding.remedies.front().text.insert(
        0, harmful.empty() ? "no values alone mend this: " : "no values alone mend this safely: ");
  }
  std::ranges::move(harmful, std::back_inserter(finding.remedies));
}

// A word such as true says nothing, and would be hidden all over our own sentences.
Strings secretsAround(const Document& document, const Environment& environment) {
  Strings secrets = secretsIn(document.object);
  if (document.subject == Subject::Stack) {
    for (const auto& [key, pod] : environment.cluster.objects(Kind::Pod)) {
      for (auto& secret : secretsIn(pod.view()["spec"])) {
        if (!has(secrets, secret)) secrets.push_back(std::move(secret));
      }
    }
  }
  std::erase_if(secrets, [](const std::string& secret) {
    return secret.size() < 4 || isOneOf(lowercase(secret), {"true", "false", "none"});
  });
  return secrets;
}

// Waived findings get no remedies, but their secrets must be hidden all the same.
Findings evaluateDiscreetly(const Document& document, const Environment& environment, const Scope& scope) {
  const std::size_t earlier = scope.waived != nullptr ? scope.waived->size() : 0;
  Findings findings = evaluate(document.object, document.subject, environment, scope);
  for (auto& finding : scope.waived != nullptr ? std::span(*scope.waived).subspan(earlier) : std::span<Finding>()) {
    finding.message = hideSecrets(finding.message, secretsAround(document, environment));
    finding.path = hideSecrets(finding.path);
    finding.candidates.clear();
  }
  return findings;
}

// `documents` gives the finding's own first, then those that its remedies could affect.
void finish(Findings& findings, const Document& document, const Environment& environment, const Scope& scope,
            const std::function<std::vector<Document>()>& documents) {
  if (findings.empty()) return;
  const bool mayGoBack = findings.front().isError() && environment.cluster.running(document.object).present();
  std::optional<Draft> draft;
  if (mayGoBack || std::ranges::any_of(findings, [](const Finding& finding) { return !finding.candidates.empty(); })) {
    draft.emplace(environment, scope, documents());
    if (!scope.repairsOnly && scope.only.empty()) draft->assumeFindings(0, findings);
  }
  const Strings secrets = secretsAround(document, environment);
  for (auto& finding : findings) {
    if (draft) {
      giveProvenRemedies(*draft, finding);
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

}  // namespace

void excuseStoredFaults(Findings& findings, View object, const Environment& environment) {
  const View stored = environment.cluster.running(object);
  if (!stored.present() || std::ranges::none_of(findings, &Finding::isError)) return;
  const auto isOld = oldFaults(findings, object, stored, environment);
  for (auto& finding : findings) {
    if (!finding.isError() || !isOld(finding)) continue;
    finding.demote("the cluster's own version has this fault too, and an update answers only for what it brings");
    finding.patch = nullptr;
  }
}

void giveRemedies(Findings& findings, const Document& document, const Environment& environment, const Scope& scope) {
  finish(findings, document, environment, scope, [&] { return std::vector{document}; });
}

Findings judge(const Document& document, const Environment& environment, const Scope& scope) {
  Findings findings = evaluateDiscreetly(document, environment, scope);
  giveRemedies(findings, document, environment, scope);
  return findings;
}

Judgement judgeTogether(const std::vector<Document>& documents, const Environment& environment, const Scope& scope) {
  const View policy = environment.cluster.activePolicy();
  const auto charted = [&](const Document& document) { return madeByChart(document.object, document.subject, policy); };
  // One install has one of each of the chart's objects. Operator pods follow from those, so no values change them.
  std::map<Subject, const Document*> install;
  std::vector<const Document*> dependants;
  bool severalInstalls = false;
  for (const auto& document : documents) {
    if (charted(document)) {
      severalInstalls = !install.emplace(document.subject, &document).second || severalInstalls;
    } else if (document.subject != Subject::OperatorPod) {
      dependants.push_back(&document);
    }
  }
  const auto companyOf = [&](const Document& own) {
    std::vector<Document> company{own};
    if (own.subject == Subject::OperatorPod || severalInstalls) return company;
    for (const auto& [subject, other] : install) {
      if (other != &own) company.push_back(*other);
    }
    for (const auto* other : charted(own) ? dependants : decltype(dependants)()) company.push_back(*other);
    return company;
  };

  Judgement judgement;
  bool anyToMerge = false;
  for (const auto& document : documents) {
    Findings& findings = judgement.findings.emplace_back(evaluateDiscreetly(document, environment, scope));
    anyToMerge = anyToMerge || std::ranges::any_of(findings, [](const Finding& finding) {
                   return finding.isError() || !finding.candidates.empty();
                 });
    finish(findings, document, environment, scope, [&] { return companyOf(document); });
  }
  if (anyToMerge && !install.empty() && !severalInstalls)
    judgement.merged = mergeRemedies(Draft(environment, scope, companyOf(*install.begin()->second)));
  return judgement;
}

}  // namespace preflight::rules
