#pragma once

#include <filesystem>
#include <string_view>

#include "rules/base/view.hpp"

namespace preflight::tests {

std::filesystem::path projectFile(std::string_view relative);

// Tests write their JSON as YAML, which is shorter and far quicker to compile than initialiser lists.
Json yaml(std::string_view text);
Json yamlFile(const std::filesystem::path& path);

// An entry of tests/cases/presets.yaml by its name, or {base: NAME, ...} with the rest merged over it.
Json preset(const Json& description);

// The Node object for a preset in the short form.
Json nodeObject(const Json& description, std::string_view defaultName);

}  // namespace preflight::tests
