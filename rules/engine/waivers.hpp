#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

// The rules named in a map of annotations.
RuleIds waiversIn(View annotations);
// Those that an object carries, in its metadata or where the operator's chart can put them.
RuleIds waiversOf(View object);
// All that apply to the object: its own, its policy's if it is an operator Pod, and --ignore.
RuleIds effectiveWaivers(const Context& context);

}  // namespace preflight::rules
