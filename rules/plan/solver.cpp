#include "rules/plan/solver.hpp"

#include "rules/remedy/wording.hpp"

namespace preflight::rules {
namespace {

// What would go wrong, without the detail that follows.
std::string reasonOf(const Finding& finding) {
  const std::string_view message = finding.message;
  return fmt::format("{} ({})", clip(message.substr(0, std::min(message.find(". "), message.find("; "))), 200),
                     finding.rule);
}

class Solver {
 public:
  Solver(const Version& release, const UpgradeConstraints& constraints, PlannedCluster& planned, Solution& solution)
      : release_(release), constraints_(constraints), planned_(planned), solution_(solution) {}

  // Each step lowers the burden, so this ends.
  void run() {
    const Json given = solution_.values;
    const auto pinned = solution_.reasons;
    while (improve(Trial(planned_, release_, solution_.values))) {
    }
    for (const auto& [key, reason] : std::map(solution_.reasons)) {
      if (!pinned.contains(key)) dropUnlessNeeded(key, View(given).at(key));
    }
  }

 private:
  enum class Means { Values, Commands };

  bool improve(const Trial& trial) {
    return takeRemedy(trial, Severity::Error, Means::Values) || takePools(trial) ||
           takeRemedy(trial, Severity::Error, Means::Commands) || takeRemedy(trial, Severity::Warning, Means::Values);
  }

  bool allows(const Proof& proof, const Finding& finding) const {
    const Candidate& candidate = proof.candidate;
    if (!proof.whatIf || !candidate.chartVersion.empty()) return false;
    if (!constraints_.migrates && std::ranges::count(candidate.edits, kDriverResourceKey, &Edit::key) > 0) return false;
    if (finding.isError() && constraints_.standingErrors.contains(finding.rule))
      return proof.harmless() && candidate.onlyEdits();
    if (finding.isError())
      return proof.harmless() || (constraints_.replaces && proof.impact.harm == Impact::Harm::Replaces);
    return proof.harmless() && proof.warnings.empty() && candidate.effect.empty() &&
           !constraints_.standingWarnings.contains(finding.rule) && (constraints_.replaces || !proof.impact.disturbs);
  }

  bool takeRemedy(const Trial& trial, Severity severity, Means means) {
    return trial.anyFinding([&](std::size_t document, const Finding& finding) {
      if (finding.severity != severity) return false;
      return std::ranges::any_of(prove(trial.whatIf(), document, finding), [&](const Proof& proof) {
        return allows(proof, finding) && proof.candidate.onlyEdits() == (means == Means::Values) &&
               take(trial, document, finding, proof);
      });
    });
  }

  bool take(const Trial& trial, std::size_t document, const Finding& finding, const Proof& proof) {
    const Candidate& candidate = proof.candidate;
    const Remedy remedy = remedyOf(proof, trial.whatIf(), document);
    if (!candidate.edits.empty() && remedy.values.is_null()) return false;
    Solution next = solution_;
    for (const auto& edit : candidate.edits)
      next.set(edit.key, copyOf(View(remedy.values).at(edit.key)), reasonOf(finding));
    std::ranges::copy(remedy.commands, std::back_inserter(next.commands));
    if (!candidate.step.empty()) next.notes.push_back("by hand: " + candidate.step);
    if (const auto& effect = proof.harmless() ? candidate.effect : remedy.effect; !effect.empty())
      next.notes.push_back(fmt::format("the fix for {} {}", finding.rule, effect));

    PlannedCluster after = planned_;
    if (const auto& change = candidate.change) {
      after.stored.erase(change->kind, nested("metadata.name", change->name));
      if (!change->becomes.is_null()) after.stored.put(change->kind, change->becomes);
    }
    if (const auto& labels = candidate.labels) {
      const auto relabel = [&](NodeProfile& node) {
        for (const auto& component : labels->components)
          node.setDeployLabel(component, labels->deploy ? "true" : "false");
      };
      after.nodes = trial.context().allNodes().changing(labels->nodes, relabel, *after.profiles);
    }
    if (Trial(after, release_, next.values).burden() >= trial.burden()) return false;
    solution_ = std::move(next);
    planned_ = std::move(after);
    return true;
  }

  bool takePools(const Trial& trial) {
    const bool split = constraints_.migrates || trial.context().policy().usesDriverResource();
    Solution next = solution_;
    if (trial.burden().first == 0 || !split || !splitIntoPools(trial, planned_, next) ||
        Trial(planned_, release_, next.values).burden().first >= trial.burden().first)
      return false;
    solution_ = std::move(next);
    return true;
  }

  // A later remedy may have made an earlier one needless.
  void dropUnlessNeeded(const std::string& key, View given) {
    Json without = solution_.values;
    if (given.present()) {
      slotAt(without, key) = copyOf(given);
    } else {
      eraseKey(without, key);
    }
    if (Trial(planned_, release_, without).burden() > Trial(planned_, release_, solution_.values).burden()) return;
    solution_.values = std::move(without);
    solution_.reasons.erase(key);
  }

  const Version& release_;
  const UpgradeConstraints& constraints_;
  PlannedCluster& planned_;
  Solution& solution_;
};

}  // namespace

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
