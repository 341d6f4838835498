#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

// Adds a rule for each row of a --rules file. Throws CatalogError.
void addOwnRules(View file, Configuration& configuration);

}  // namespace preflight::rules
