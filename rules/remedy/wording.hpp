#pragma once

#include "rules/remedy/proof.hpp"

namespace preflight::rules {

// The text, values and commands of a proven candidate, all from its edits.
Remedy remedyOf(const Proof& proof, const WhatIf& whatIf, std::size_t index);

// "set a.b=c".
std::string describeEdits(const Edits& edits);

// The edits as Helm values. Null if one goes straight to its object, or if a list among them holds a secret.
Json valuesOf(const Edits& edits, const WhatIf& whatIf, std::size_t index);

// The patch that appends a repair's variables to a policy; null if the policy has the wrong shape for it.
Json patchOf(const Edits& additions, View policy);

}  // namespace preflight::rules
