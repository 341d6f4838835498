#pragma once

#include "rules/engine/rule.hpp"

namespace preflight::rules {

// Every rule, in the order of the manual.
const std::vector<Rule>& allRules();

}  // namespace preflight::rules
