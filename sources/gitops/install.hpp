#pragma once

#include "sources/gitops/chart_version.hpp"
#include "sources/gitops/values.hpp"

namespace preflight::gitops {

// A field of one of the chart's objects that is changed after rendering.
struct PatchedField {
  // Empty for any.
  std::string kind;
  std::string field;
  std::string reason;
};

// One release of the operator's chart, however it was written.
struct Install {
  // "HelmRelease gpu-operator".
  std::string label;
  SourceLocation location;
  ChartVersion version;
  SourceLocation versionLocation;
  // Empty if the files do not tell.
  std::string ns;
  Values values;
  std::vector<PatchedField> patched;
  rules::RuleIds waived;
  // What was assumed.
  Strings remarks;
  // The chart is a copy that may have been edited, and so may read other keys.
  bool copied = false;

  // Of an umbrella chart: its dependency's entry, and the keys at the top that look like the operator's but that
  // nothing reads.
  View dependency;
  Strings deadKeys;
};

}  // namespace preflight::gitops
