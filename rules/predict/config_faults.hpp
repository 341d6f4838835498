#pragma once

#include <functional>
#include "rules/predict/plugin_setup.hpp"

// What the device plugin and the MIG manager make of the configs that they load.
namespace preflight::rules {

struct ConfigFault {
  // Within the config. Empty for the whole.
  std::string path;
  // A sentence without its full stop, and what to do about it.
  std::string what;
  std::string fix;
  // The program exits on it. Otherwise it passes over the setting in silence.
  bool refused = true;
};
using ConfigFaults = std::vector<ConfigFault>;

ConfigFaults pluginConfigFaults(const Catalog& catalog, const PluginSetup& setup, View config);
ConfigFaults migConfigFaults(View config);

// Both programs read only the first document of a config. Null if it does not parse.
Json parsedConfig(const Context& context, std::string_view text);

// One entry of the ConfigMap that a field names, and the program that reads it.
struct ConfigEntry {
  std::string_view path;
  std::string_view configMap;
  std::string_view key;
  std::string_view program;
  // What follows when the program refuses it.
  std::string_view consequence;
};
// An error for each fault that the program would refuse, and a warning for each that it would ignore.
Findings judgeConfig(const Context& context, const ConfigEntry& entry,
                     const std::function<ConfigFaults(View)>& faultsOf);

}  // namespace preflight::rules
