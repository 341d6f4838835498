#pragma once

#include <span>
#include <string_view>

namespace preflight::rules {

struct DataFile {
  std::string_view name;
  std::string_view text;
};

// The files of rules/data/, which the build turns into a source file.
std::span<const DataFile> embeddedDataFiles();

}  // namespace preflight::rules
