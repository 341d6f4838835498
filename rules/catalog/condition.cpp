#include "rules/catalog/condition.hpp"

namespace preflight::rules {

std::optional<bool> holds(const Condition& condition, const FactLookup& facts) {
  const auto value = facts(condition);
  if (!value) return std::nullopt;
  if (!condition.versions) return matchesAnyGlob(*value, condition.globs) != condition.negated;
  const auto version = Version::parse(*value);
  return version.known() ? std::optional(condition.versions->contains(version)) : std::nullopt;
}

bool allHold(const Conditions& conditions, const FactLookup& facts) {
  return std::ranges::all_of(conditions, [&](const Condition& one) { return holds(one, facts) == true; });
}

bool anyHolds(const Conditions& conditions, const FactLookup& facts) {
  return std::ranges::any_of(conditions, [&](const Condition& one) { return holds(one, facts) == true; });
}

bool anyRefuted(const Conditions& conditions, const FactLookup& facts) {
  return std::ranges::any_of(conditions, [&](const Condition& one) { return holds(one, facts) == false; });
}

std::string literalGlob(std::string_view text) {
  std::string glob;
  for (const char c : text) glob.append(contains("*?[\\", {&c, 1}) ? "\\" : "").push_back(c);
  return glob;
}

}  // namespace preflight::rules
