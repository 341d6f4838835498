#include "rules/plan/solver.hpp"

#include "rules/base/secrets.hpp"
#include "rules/remedy/fix_loop.hpp"
#include "rules/remedy/wording.hpp"

namespace preflight::rules {
namespace {

class Solver {
 public:
  Solver(const Version& release, const UpgradeConstraints& constraints, PlannedCluster& planned, Solution& solution)
      : release_(release), constraints_(constraints), planned_(planned), solution_(solution) {}

  void run() {
    const Json given = solution_.values;
    const auto pinned = solution_.reasons;
    applyFixes(judge(given), {.allows = [&](const NextFix& fix) { return allows(fix); },
                              .onApplied = [&](const NextFix& fix) { take(fix); },
                              .restructure = [&](const WhatIf& install) { return takePools(install); },
                              .runsCommands = true});
    for (auto& keys : keysByFix_) {
      std::erase_if(keys, [&](const std::string& key) { return pinned.contains(key); });
      dropUnlessNeeded(keys, given);
    }
  }

 private:
  std::shared_ptr<const WhatIf> judge(const Json& values) { return planned_.judge(release_, values); }

  bool allows(const NextFix& fix) const {
    const auto& [before, document, finding, proof] = fix;
    const Candidate& candidate = proof.candidate;

    if (!constraints_.migrates && std::ranges::count(candidate.edits, kDriverResourceKey, &Edit::key) > 0) return false;
    if (finding.isError() && constraints_.standingErrors.contains(finding.rule))
      return proof.harmless() && candidate.onlyEdits();
    if (finding.isError() || (finding.mendedByPlan && !constraints_.standingWarnings.contains(finding.rule)))
      return proof.harmless() || (constraints_.replaces && proof.impact.harm == Impact::Harm::Replaces);
    return proof.harmless() && proof.warnings.empty() && candidate.effect.empty() &&
           !constraints_.standingWarnings.contains(finding.rule) && (constraints_.replaces || !proof.impact.disturbs);
  }

  void take(const NextFix& fix) {
    const auto& [before, document, finding, proof] = fix;
    const Candidate& candidate = proof.candidate;
    const Remedy remedy = remedyOf(proof, before, document);
    const auto reason = fmt::format(
        "{} ({})", hideSecrets(finding.message, withoutPlainWords(secretsIn(solution_.values))), finding.rule);
    Strings& keys = keysByFix_.emplace_back();
    for (auto& [key, value] : before.resolve(document, candidate.edits))
      solution_.set(keys.emplace_back(key), std::move(value), reason);
    std::ranges::copy(remedy.commands, std::back_inserter(solution_.commands));
    if (!candidate.step.empty()) solution_.notes.push_back("by hand: " + candidate.step);
    if (const auto& effect = proof.harmless() ? candidate.effect : remedy.effect; !effect.empty())
      solution_.notes.push_back(fmt::format("the fix for {} {}", finding.rule, effect));

    if (const auto& change = candidate.change) {
      planned_.stored.erase(change->kind, nested("metadata.name", change->name));
      if (!change->becomes.is_null()) planned_.stored.put(change->kind, change->becomes);
    }
    planned_.nodes = proof.whatIf->environment().nodes;
  }

  std::shared_ptr<const WhatIf> takePools(const WhatIf& install) {
    const std::size_t errors = install.countFindings().first;
    const bool maySplit = constraints_.migrates || policyContext(install).policy().usesDriverResource();
    Solution next = solution_;
    if (errors == 0 || !maySplit || !splitIntoPools(install, planned_, next)) return nullptr;
    auto pooled = judge(next.values);
    if (pooled->countFindings().first >= errors) return nullptr;
    solution_ = std::move(next);
    return pooled;
  }

  // A later fix may have made an earlier one needless. A fix goes whole, since half of it may only silence its rule.
  void dropUnlessNeeded(const Strings& keys, View given) {
    Json without = solution_.values;
    for (const auto& key : keys) {
      if (given.at(key).present()) {
        slotAt(without, key) = copyOf(given.at(key));
      } else {
        eraseKey(without, key);
      }
    }
    const auto lesser = judge(without);
    if (lesser->unrendered() || lesser->countFindings() > judge(solution_.values)->countFindings()) return;
    solution_.values = std::move(without);
    for (const auto& key : keys) solution_.reasons.erase(key);
  }

  const Version& release_;
  const UpgradeConstraints& constraints_;
  PlannedCluster& planned_;
  Solution& solution_;
  std::vector<Strings> keysByFix_;
};

}  // namespace

std::shared_ptr<const WhatIf> PlannedCluster::judge(const Version& release, Json values, const Scope& scope) {
  Install install{
      .chart = &catalog().chart(), .release = release, .ns = ns, .values = std::move(values), .upgradesCluster = true};
  return judgeInstall(
      std::move(install), {},
      {.configuration = *configuration, .cluster = *stored.snapshot(), .now = now, .images = images, .nodes = nodes},
      scope);
}

void PlannedCluster::store(const WhatIf& installed) {
  if (!installed.environment().cluster.find(Kind::NvidiaDriver, "", "default").present())
    stored.erase(Kind::NvidiaDriver, nested("metadata.name", "default"));
  for (const auto& object : installed.renderedObjects()) {
    if (const auto kind = kindOf(object); kind && kind != Kind::Pod) stored.put(*kind, object);
  }
}

Context policyContext(const WhatIf& install) {
  const auto index = install.find(Subject::ClusterPolicy);
  return {install.environment(), index ? install[*index].object : View(), Subject::ClusterPolicy};
}

void Solution::set(const std::string& key, Json value, const std::string& reason) {
  slotAt(values, key) = std::move(value);
  reasons.try_emplace(key, reason);
}

void eraseKey(Json& values, std::string_view key) {
  const auto dot = key.find('.');
  const std::string first(key.substr(0, dot));
  if (!values.is_object() || !values.contains(first)) return;
  if (dot != std::string_view::npos) eraseKey(values[first], key.substr(dot + 1));
  if (dot == std::string_view::npos || values[first] == Json::object()) values.erase(first);
}

void solve(const Version& release, const UpgradeConstraints& constraints, PlannedCluster& planned, Solution& solution) {
  Solver(release, constraints, planned, solution).run();
}

}  // namespace preflight::rules
