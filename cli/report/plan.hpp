#pragma once

#include "cli/report/report.hpp"
#include "rules/plan/plan.hpp"

namespace preflight::report {

// The report has the findings of the last step, and what was skipped.

// A values file, with all else in comments. An upgrade has one document for each step.
std::string planAsValues(const rules::Plan& plan, const Report& report);
std::string planAsJson(const rules::Plan& plan, const Report& report);

}  // namespace preflight::report
