#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "rules/base/view.hpp"

// For code that builds JSON. Code that only reads it needs just View.
namespace preflight {

// Gives the document, or throws a std::runtime_error whose text says why not.
using YamlParser = std::function<Json(std::string_view)>;

Json copyOf(View view);
// Builds {"a": {"b": value}} from "a.b".
Json nested(std::string_view dottedPath, Json value);
// The value at "a.b", to write to. Whatever stands in the way and is no map becomes one.
Json& slotAt(Json& root, std::string_view dottedPath);

}  // namespace preflight
