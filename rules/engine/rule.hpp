#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

// Enough to act on, and a bound on what a hostile object can make us write.
inline constexpr std::size_t kMostFindingsPerCheck = 25;

// One judgement that a rule makes.
struct Check {
  std::vector<Subject> subjects;
  void (*run)(const Context&, Findings&) = nullptr;
  // It is skipped unless these kinds are known.
  std::vector<Kind> needs;
  // It runs on whatever is there of these, and the rule is reported as incomplete if they are unknown.
  std::vector<Kind> consults;
};

// A rule's declaration. `rules ID` and docs/rules.md are made from it.
struct Rule {
  std::string_view id;
  std::string_view summary;
  std::string_view severity;
  std::string_view details;
  // What people see, and search for, when this fault goes uncaught.
  std::vector<std::string_view> symptoms;
  std::string_view fix;
  std::vector<Check> checks;
  bool repairs = false;
};

// Every rule, in the order of the manual.
const std::vector<Rule>& allRules();
const Rule* findRule(std::string_view id);

}  // namespace preflight::rules
