#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

// Values that pass the CRD's types, and stop the operator when it copies them into its own objects.
void findRefusedFields(const Context& context, Findings& findings);

}  // namespace preflight::rules
