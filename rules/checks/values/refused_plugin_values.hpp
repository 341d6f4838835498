#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

// The checks that the templates of the device plugin's chart make, for values-refused.
void findRefusedPluginValues(const Context& context, Findings& findings);

}  // namespace preflight::rules
