#pragma once

#include "rules/engine/rule.hpp"

namespace preflight::rules {

// Every rule, in the order of the manual.
const std::vector<Rule>& allRules();
const Rule* findRule(std::string_view id);

}  // namespace preflight::rules
