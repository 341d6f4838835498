#pragma once

#include <optional>
#include <string>

#include "rules/engine/context.hpp"

namespace preflight::rules {

// How NVIDIA's device plugin is set up: by a ClusterPolicy, or by a DaemonSet of its own.
struct PluginSetup {
  bool ofOperator = false;
  Version version;
  // Its variables, and the path of that list.
  View env;
  std::string envPath;
  std::string migStrategy;
  // The ConfigMap with its configs, if it has one, and the path of that name.
  std::string configMap;
  std::string configPath;
  // The entry for a node that selects none by its label, and what is tried without one.
  std::string defaultEntry;
  std::string defaultPath;
  Strings fallbacks;
  // The pod mounts one entry as its config, so a label selects nothing.
  bool readsLabel = true;
  // The GPU nodes that it would run on.
  NodeSet nodes;

  // Nothing if the object runs no plugin.
  static std::optional<PluginSetup> of(const Context& context);
  // The entry that a node with this label nvidia.com/device-plugin.config loads. Empty if there is none.
  std::string entryFor(std::string_view label, View data) const;
  // Whether some node would load this entry.
  bool loads(const Context& context, std::string_view entry, View data) const;
  // Whether it hands out GPUs as CDI devices, which need no NVIDIA runtime.
  bool usesCdi() const;
  // How advice names the setting of the default entry.
  std::string_view defaultKey(const Context& context) const;
};

// The GPU nodes on which a DaemonSet's selector and tolerations let its pods run.
NodeSet nodesOfDaemonSet(const Context& context, View daemonSet);
// The other DaemonSets that run a device plugin, apart from the one that this object takes the place of.
std::vector<View> otherPlugins(const Context& context);
// The GPU nodes on which no other plugin is known to run.
NodeSet unservedGpuNodes(const Context& context);

}  // namespace preflight::rules
