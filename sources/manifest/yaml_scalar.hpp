#pragma once

#include "rules/base/view.hpp"

namespace preflight::manifest {

// What kubectl and Helm make of an unquoted scalar: YAML 1.1, without base 60 or timestamps.
// Infinity and NaN come back as such, although JSON cannot hold them.
Json resolvePlainScalar(std::string_view text);

}  // namespace preflight::manifest
