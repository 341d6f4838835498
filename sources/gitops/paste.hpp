#pragma once

#include "sources/gitops/values.hpp"

namespace preflight::gitops {

// Some of a fix, nested and indented as the file that it belongs in has its values.
struct Paste {
  // Without a file, it is relative to the chart.
  SourceLocation location;
  // Flags and JSON patches that would override it.
  std::vector<SourceLocation> overrides;
  std::string yaml;
};

// `fix` is relative to the chart. Each key goes where it would win.
std::vector<Paste> pastesOf(View fix, const Values& values);

}  // namespace preflight::gitops
