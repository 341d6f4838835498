#pragma once

#include "rules/plan/solver.hpp"

namespace preflight::rules {

// What stays in the user's own values, because it holds a secret.
struct KeptValues {
  Strings keys;
  // Helm's flags that make the plan's changes to such a list, without repeating its other entries.
  Strings flags;
  bool mayUseFlags = true;
};

// Takes those out of a solution's values, and notes what must change in them. `given` is what the user has.
// Without `runsHelm`, the plan has no command that could take flags.
KeptValues leaveOutSecrets(View given, bool runsHelm, Solution& solution);

}  // namespace preflight::rules
