#pragma once

#include "sources/gitops/chart_version.hpp"
#include "sources/gitops/values.hpp"

namespace preflight::gitops {

// One release of the operator's chart or the device plugin's, with the places where its parts are written.
struct FoundInstall {
  // "HelmRelease gpu-operator".
  std::string label;
  SourceLocation location;
  ChartVersion version;
  SourceLocation versionLocation;
  // Empty if the files do not tell.
  std::string ns;
  Values values;
  std::vector<rules::PatchedField> patched;
  rules::RuleIds waived;
  // Where it asks for an uninstall after a failed upgrade, if it does.
  std::optional<SourceLocation> uninstallOnFailure;
  // What was assumed.
  Strings remarks;
  // The chart is a copy that may have been edited, and so may read other keys.
  bool copied = false;
  // Of a copy that no release was found to install: the defaults of NVIDIA's own chart.
  Json stockValues;

  // Of an umbrella chart: its dependency's entry, and the keys at the top that look like the operator's but that
  // nothing reads.
  View dependency;
  Strings deadKeys;
  // The keys of all its dependencies, and those that their conditions read.
  Strings dependencyKeys;
  bool ofPlugin = false;

  const rules::ChartModel& model(const rules::Catalog& catalog) const {
    return ofPlugin ? rules::pluginChartModel() : catalog.chart();
  }
};

}  // namespace preflight::gitops
