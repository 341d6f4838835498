#pragma once

#include "rules/engine/rule.hpp"

namespace preflight::rules {

// The stack is diagnosed once and as a whole, since one fault explains another. So these rules have no code of their
// own: they say what the diagnosis reads, and give its findings their names.
const std::vector<Rule>& diagnosedRules();

}  // namespace preflight::rules
