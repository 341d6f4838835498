#include "rules/remedy/proof.hpp"

#include "rules/base/secrets.hpp"
#include "rules/predict/candidates.hpp"
#include "rules/remedy/wording.hpp"

namespace preflight::rules {
namespace {

// A subject holds the value at fault, so a changed value can turn a finding into what only looks like another.
bool takesThePlaceOf(const Finding& later, const Finding& earlier, const Findings& allEarlier) {
  if (later.sameFaultAs(earlier)) return true;
  return later.rule == earlier.rule && later.path == earlier.path &&
         std::ranges::none_of(allEarlier, [&](const Finding& other) { return other.sameFaultAs(later); });
}

bool remains(const Finding& finding, const Findings& before, const Findings& after) {
  return std::ranges::any_of(after, [&](const Finding& later) {
    const NodeBits& nodes = finding.nodes.bits;
    const bool sameNodes = nodes.empty() || later.nodes.bits.empty() || nodes.meets(later.nodes.bits);
    return later.severity >= finding.severity && sameNodes && takesThePlaceOf(later, finding, before);
  });
}

bool isNew(const Finding& later, const Findings& before) {
  return std::ranges::none_of(before, [&](const Finding& earlier) {
    return earlier.severity == later.severity && later.nodes.bits.isWithin(earlier.nodes.bits) &&
           takesThePlaceOf(later, earlier, before);
  });
}

// The release to install so that Helm reads every key: empty if this one does, and nothing if none does.
std::optional<std::string> releaseReading(const WhatIf& whatIf, std::size_t index, const Candidate& candidate) {
  const Release release = whatIf.contextOf(index).release();
  const auto readsAll = [&](const Version& version) {
    const Chart chart = whatIf.chartAt(version);
    return std::ranges::all_of(candidate.edits, [&](const Edit& edit) {
      return chart.reads(edit.key) || !whatIf.ownFieldOf(index, edit.key).empty();
    });
  };
  const Version wanted = candidate.chartVersion.empty() ? release.version : Version::parse(candidate.chartVersion);
  if (readsAll(wanted)) return candidate.chartVersion;
  const auto* later =
      release.catalog->releaseAfter(wanted, [&](const OperatorRelease& row) { return readsAll(row.version); });
  return later != nullptr ? std::optional(later->name) : std::nullopt;
}

std::optional<Proof> tryCandidate(const WhatIf& whatIf, std::size_t index, const Finding& finding,
                                  Candidate candidate) {
  if (candidate.onlyStep()) return Proof{std::move(candidate)};
  const auto release = releaseReading(whatIf, index, candidate);
  // Its text would have to spell out the secret.
  const auto tellsSecret = [](const Edit& edit) {
    return holdsSecret(Json{{"name", edit.name}, {"value", edit.value}});
  };
  if (!release || std::ranges::any_of(candidate.edits, tellsSecret)) return std::nullopt;
  candidate.chartVersion = *release;

  auto next = whatIf.after(index, candidate);
  if (!next || remains(finding, whatIf.findingsOf(index), next->findingsOf(index))) return std::nullopt;
  RuleIds warnings;
  bool afterStep = false;
  // What a chart shows once it renders at all was there before.
  for (std::size_t other = 0; other < (whatIf.unrendered() ? whatIf.size() : next->size()); ++other) {
    for (const auto& later : next->findingsOf(other)) {
      if (other < whatIf.size() && !isNew(later, whatIf.findingsOf(other))) continue;
      const bool fails = later.isError() || later.preexisting;
      if (fails && (!later.awaitsHost || candidate.step.empty() || !candidate.onlyEdits())) return std::nullopt;
      afterStep = afterStep || fails;
      if (!fails) warnings.insert(later.rule);
    }
  }
  Impact impact = impactOf(candidate, finding, whatIf, *next);
  if (impact.harm == Impact::Harm::TurnsOff) return std::nullopt;
  // As values, the edits could be applied without the step, and the host shows that they would then fail.
  if (afterStep)
    return Proof{
        {.step = fmt::format("{}, then {}", candidate.step, describeEdits(candidate.edits))}, {}, std::move(impact)};
  return Proof{std::move(candidate), std::move(next), std::move(impact), std::move(warnings)};
}

// Whatever the rule, a setting that an update breaks can go back to what the cluster runs.
std::optional<Candidate> wayBack(const WhatIf& whatIf, std::size_t index, const Finding& finding) {
  const View object = whatIf[index].object;
  const View running = whatIf.environment().cluster.running(object).at(finding.path);
  if (!finding.isError() || running.text().empty() || running == object.at(finding.path)) return std::nullopt;
  const auto key = whatIf.chartAt(whatIf.contextOf(index).release().version).keyOf(finding.object.kind, finding.path);
  if (key.empty()) return std::nullopt;
  return Candidate{.edits = {setValue(key, copyOf(running))}, .note = "what the cluster has now"};
}

auto rankOf(const Proof& proof) {
  return std::tuple(!proof.candidate.unasked, proof.impact.harm, !proof.whatIf, !proof.warnings.empty());
}

}  // namespace

std::vector<Proof> prove(const WhatIf& whatIf, std::size_t index, const Finding& finding) {
  std::vector<Proof> proofs;
  const auto bestOf = [&](const std::string& family) {
    return std::ranges::find_if(
        proofs, [&](const Proof& proof) { return !family.empty() && proof.candidate.family == family; });
  };
  for (const auto& candidate : finding.candidates) {
    // A verdict depends on whether a repair works, so those are always tried.
    if (whatIf.budgetIsSpent() && !candidate.unasked && !candidate.onlyStep()) continue;
    const auto rival = bestOf(candidate.family);
    if (rival != proofs.end() && rival->harmless() && rival->warnings.empty()) continue;
    auto proof = tryCandidate(whatIf, index, finding, candidate);
    // Under one driver DaemonSet, a node that is labelled out still lends its OS to the image of the others.
    if (!proof && candidate.labels && !candidate.labels->deploy && has(candidate.labels->components, kDriver) &&
        whatIf[index].subject == Subject::ClusterPolicy && mixesSystems(whatIf.contextOf(index)))
      proof =
          tryCandidate(whatIf, index, finding, withDriverForEachSystem(whatIf.contextOf(index).release(), candidate));
    if (proof && rival == proofs.end()) {
      proofs.push_back(std::move(*proof));
    } else if (proof && rankOf(*proof) < rankOf(*rival)) {
      *rival = std::move(*proof);
    }
  }
  if (std::ranges::none_of(proofs,
                           [](const Proof& proof) { return proof.harmless() && proof.candidate.onlyEdits(); })) {
    const auto back = whatIf.budgetIsSpent() ? std::nullopt : wayBack(whatIf, index, finding);
    if (auto proof = back ? tryCandidate(whatIf, index, finding, *back) : std::nullopt)
      proofs.push_back(std::move(*proof));
  }
  std::ranges::stable_sort(proofs, {}, rankOf);
  return proofs;
}

}  // namespace preflight::rules
