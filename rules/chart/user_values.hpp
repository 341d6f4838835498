#pragma once

#include "rules/base/json.hpp"

namespace preflight::rules {

// Merges one values file into those before it, as Helm does. A null is kept: it is what deletes a default.
void mergeValues(Json& values, View later);

// Applies the argument of Helm's --set, or with `asStrings` of --set-string: "a.b=1,c[0].d={x,y}".
// Throws std::invalid_argument, whose text never quotes a value.
void applySetFlag(Json& values, std::string_view argument, bool asStrings);

}  // namespace preflight::rules
