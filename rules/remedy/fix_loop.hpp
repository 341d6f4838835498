#pragma once

#include "rules/remedy/proof.hpp"

namespace preflight::rules {

// A fix that the loop is about to apply.
struct NextFix {
  const WhatIf& before;
  std::size_t document;
  const Finding& finding;
  const Proof& proof;
};

struct FixChoices {
  std::function<bool(const NextFix&)> allows;
  std::function<void(const NextFix&)> onApplied;
  // Tried when no values fix an error: a change that is no one finding's fix, and then fixes that need commands.
  std::function<std::shared_ptr<const WhatIf>(const WhatIf&)> restructure;
  bool runsCommands = false;
};

// Applies one proven fix after another, those of errors first, and judges again each time, until none is left. Each
// must lower the number of errors, or else of warnings, which is why this ends.
std::shared_ptr<const WhatIf> applyFixes(std::shared_ptr<const WhatIf> whatIf, const FixChoices& choices);

}  // namespace preflight::rules
