#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

struct Scope {
  // What an update replaces.
  View old;
  // Only the rules that can repair.
  bool repairsOnly = false;
  // Only these rules, unless there are none.
  RuleIds only;
  bool withoutWaivers = false;
  // Waivers from elsewhere, such as the old object's annotation.
  RuleIds alsoWaived;
  // Where to note the rules that lack input, if anyone will read that.
  std::set<Skipped>* skipped = nullptr;
};

// Judges one object. Errors come first. Nothing is read but the arguments.
Findings evaluate(View object, const Environment& environment, const Scope& scope = {});
Findings evaluate(View object, Subject subject, const Environment& environment, const Scope& scope);

}  // namespace preflight::rules
