#pragma once

#include "rules/engine/context.hpp"
#include "webhook/admission/review.hpp"

namespace preflight::admission {

// The whole text of a denial. It ends with a waiver that works for this request.
std::string denialText(const Review& review, const rules::Findings& blocking, const rules::Environment& environment);

// Single lines of at most 256 characters, each starting with its rule.
Strings findingWarnings(const rules::Findings& findings);
Strings repairWarnings(const rules::Findings& repairs);

// The value of gpu-preflight/findings: a line for each.
std::string findingsAnnotation(const rules::Findings& findings);

}  // namespace preflight::admission
