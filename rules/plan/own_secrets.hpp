#pragma once

#include "rules/plan/solver.hpp"

namespace preflight::rules {

// What stays in the user's own values, because it holds a secret.
struct KeptValues {
  Strings keys;
  // Helm's flags that make the plan's changes to such a list, without repeating its other entries.
  Strings flags;
};

// Takes those out of a solution's values, and notes what must change in them. `given` is what the user has.
KeptValues leaveOutSecrets(View given, Solution& solution);

}  // namespace preflight::rules
