#pragma once

#include "rules/install/what_if.hpp"

namespace preflight::rules {

// Turns a diagnosed finding's candidates into remedies, in their order. Values are tried on the stored policies, and
// are left out if they are set already or would bring an error. That they end the failure cannot be proven.
void giveDiagnosedRemedies(Finding& finding, const Environment& environment, const std::vector<Document>& policies);

}  // namespace preflight::rules
