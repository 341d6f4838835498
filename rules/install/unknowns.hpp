#pragma once

#include "rules/install/judge.hpp"

namespace preflight::rules {

// Works out which findings rest on something unknown: those on an unknown field, and those that change when an unknown
// value or release is given another. Their rules go into the scope's `skipped`. Null if nothing is unknown.
FindingFilter filterOfUnknowns(const std::optional<Install>& install, const Manifests& manifests,
                               const Environment& environment, const Scope& scope);

}  // namespace preflight::rules
