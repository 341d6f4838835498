#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

// What the what-ifs of one review may still cost, counted in JSON values copied, so that a review always gets the same
// answer. When it is spent, the remaining findings get no fix.
struct Budget {
  // Judging one object costs about as much as copying this many.
  static constexpr std::ptrdiff_t kJudgement = 1000;
  std::ptrdiff_t left = 400 * kJudgement;
};

struct Scope {
  // What an update replaces.
  View old;
  // Only the rules that can repair.
  bool repairsOnly = false;
  // Only these rules, unless there are none.
  RuleIds only;
  // What the object itself is at fault for: nothing is waived, and no working node speaks for it.
  bool onItsOwn = false;
  // Waivers from elsewhere, such as the old object's annotation.
  RuleIds alsoWaived;
  // Where to note the rules that lack input, if anyone will read that.
  std::set<Skipped>* skipped = nullptr;
  // Where to put what waivers hide, likewise.
  Findings* waived = nullptr;
  // Where the cluster holds the object already, the errors that the webhook would admit become warnings.
  bool allowsPreexisting = false;
  // Null for no limit.
  std::shared_ptr<Budget> budget;
};

// Judges one object. Errors come first. Nothing is read but the arguments.
Findings evaluate(View object, const Environment& environment, const Scope& scope = {});
Findings evaluate(View object, Subject subject, const Environment& environment, const Scope& scope);

// Tells which findings of an update the old object had too, and at least as gravely. An update answers only for the
// others, so that a broken policy can still be edited and rolled back.
std::function<bool(const Finding&)> oldFaults(const Findings& findings, View object, View old,
                                              const Environment& environment);

}  // namespace preflight::rules
