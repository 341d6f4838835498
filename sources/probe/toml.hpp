#pragma once

#include "rules/base/json.hpp"

namespace preflight::probe {

// The tables, lists, strings and whole numbers of a TOML document. Null if it is broken.
Json parseToml(std::string_view text);

}  // namespace preflight::probe
