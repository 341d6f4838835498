#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

// A field that names a ConfigMap of the operator's namespace.
struct ConfigMapReference {
  std::string path;
  std::string name;
};

// Those of enabled components, in a ClusterPolicy or an NVIDIADriver.
std::vector<ConfigMapReference> configMapsOf(const Context& context);

// The `data` of a ConfigMap in that namespace; absent if the map or its content is not known.
View configMapData(const Context& context, std::string_view name);

// Whether a ConfigMap looks like device plugin or MIG settings, the only content that rules read.
// Of any other, a snapshot keeps just the stableHash of its name: enough to tell that it exists.
bool holdsGpuSettings(View configMap);
bool isGpuSetting(std::string_view text);

}  // namespace preflight::rules
