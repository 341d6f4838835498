#pragma once

#include "rules/chart/chart.hpp"

namespace preflight::rules {

// Why Helm would stop.
struct Refusal {
  enum class Cause {
    // One of the chart's own checks, whose conditions are `tests`.
    Combination,
    // A key that the templates look under is null, or no map.
    NotSection,
    NotSwitch,
    NotText,
    NotList,
    // Printed without quotes, the value breaks the manifest.
    NotYaml,
  };
  Cause cause = Cause::Combination;
  std::string key;
  std::vector<ValueTest> tests;
};

struct Rendering {
  // The ClusterPolicy, NVIDIADriver, GPUCluster, ConfigMaps and extra objects. None if the chart refuses.
  std::vector<Json> objects;
  // For each of them, the key of the list item that it was copied from; empty for the chart's own.
  Strings origins;
  std::vector<Refusal> refusals;
  // The keys of extra objects that hold template code, which only Helm can run.
  Strings unrendered;
};

// What `helm template` makes of a user's values. An empty namespace is left out.
Rendering render(const Chart& chart, View values, std::string_view ns, const YamlParser& parseYaml);

// What a field holds when its key has this value. Nothing if that breaks the manifest.
std::optional<Json> fieldValue(const ChartField& row, View value, const YamlParser& parseYaml);

}  // namespace preflight::rules
