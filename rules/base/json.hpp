#pragma once

#include <nlohmann/json.hpp>

#include "rules/base/view.hpp"

// For code that builds JSON. Code that only reads it needs just View.
namespace preflight {

Json copyOf(View view);
// Builds {"a": {"b": value}} from "a.b".
Json nested(std::string_view dottedPath, Json value);

}  // namespace preflight
