#pragma once

#include <span>
#include <string_view>

namespace preflight::rules {

// These are most of the data and a clean judgement needs none of them, so they are parsed when first asked for.
inline constexpr std::string_view kChartFile = "chart.json";
inline constexpr std::string_view kPluginChartFile = "plugin-chart.json";
inline constexpr std::string_view kOperandsFile = "operands.json";
inline constexpr std::string_view kFailuresFolder = "failures/";
inline constexpr std::string_view kSharedCausesFile = "failures/shared.json";

struct DataFile {
  std::string_view name;
  std::string_view text;
};

// The files of rules/data/, which the build turns into a source file.
std::span<const DataFile> embeddedDataFiles();

}  // namespace preflight::rules
