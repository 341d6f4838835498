#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

// Raises a finding for each row that the policy meets: the rows with a condition on nodes, or those without.
void matchIssues(const Context& context, const std::vector<Issue>& table, bool aboutNodes, Findings& findings);

}  // namespace preflight::rules
