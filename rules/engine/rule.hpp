#pragma once

#include "rules/engine/finding.hpp"
#include "rules/objects/kind.hpp"

namespace preflight::rules {

// What a checked object is, to the rules.
enum class Subject {
  None,
  ClusterPolicy,
  NvidiaDriver,
  GpuCluster,
  OperatorPod,
  DevicePlugin,
  Workload,
  HelmValues,
  Stack
};
Subject subjectOf(View object);

class Context;

// Enough to act on, and a bound on what a hostile object can make us write.
inline constexpr std::size_t kMostFindingsPerCheck = 25;

// One judgement that a rule makes.
struct Check {
  std::vector<Subject> subjects;
  // Null where the diagnosis of a running stack makes the findings.
  std::function<void(const Context&, Findings&)> run;
  // It is skipped unless these kinds are known.
  std::vector<Kind> required;
  // It runs on whatever is there of these, and is reported as incomplete if it asks for one that is unknown.
  std::vector<Kind> partialWithout;
  // It is whole without these, and goes further with them.
  std::vector<Kind> optional;
};

// A rule's declaration. `rules ID` and docs/rules.md are made from it.
struct Rule {
  std::string id;
  std::string summary;
  std::string severity;
  std::string details;
  // What people see, and search for, when this fault goes uncaught.
  std::vector<std::string> symptoms;
  std::string fix;
  std::vector<Check> checks;
  bool repairs = false;
  // Some of what it finds is tied to releases, and is not found while the release is unknown.
  bool byRelease = false;
  // It finds nothing without host facts.
  bool onHostFacts = false;
  // It warns of a standing risk, and never explains an outage.
  bool advisory = false;
};

inline const Rule* findRule(const std::vector<Rule>& rules, std::string_view id) {
  const auto found = std::ranges::find(rules, id, &Rule::id);
  return found != rules.end() ? &*found : nullptr;
}

}  // namespace preflight::rules
