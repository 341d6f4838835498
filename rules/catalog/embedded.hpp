#pragma once

#include <span>
#include <string_view>

namespace preflight::rules {

// The files of rules/data/, which the build turns into a source file.
std::span<const std::string_view> embeddedDataFiles();

}  // namespace preflight::rules
