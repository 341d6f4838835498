#pragma once

#include <map>
#include <optional>

#include "rules/base/json.hpp"
#include "rules/base/text.hpp"
#include "rules/base/version.hpp"

namespace preflight::rules {

using Settings = std::map<std::string, std::string>;

// What a policy must say for an issue to apply. docs/extending.md describes each field.
struct PolicyCondition {
  std::optional<VersionRange> release;
  std::map<std::string, VersionRange> versions;
  Strings on;
  Strings off;
  Strings anyOn;
  Strings envUnset;
  Strings envTrue;
  Strings envNotTrue;
  Settings settings;
  Settings settingsNot;
};

// Which nodes an issue concerns.
struct NodeCondition {
  // The component whose targets are judged; empty for all GPU nodes.
  std::string of;
  Strings distributions;
  Strings layouts;
  Strings os;
  std::string cloud;
  std::string runtime;
  std::optional<VersionRange> runtimeVersion;
  std::optional<VersionRange> kubernetes;
  bool hostStack = false;
  std::string paths;
  std::map<std::string, Strings> labels;
  std::map<std::string, Strings> labelsNot;
};

struct IssueRemedy {
  std::string step;
  std::string chartVersion;
  Json values;
  Settings setEnv;
  // Sections to turn off: everywhere, or else on the row's nodes alone.
  Strings without;
  std::string effect;
  std::string note;
  std::string wording;
};

// Settings and nodes that are known to go wrong together.
struct Issue {
  std::string id;
  bool error = false;
  std::string path;
  PolicyCondition when;
  std::optional<NodeCondition> nodes;
  std::string message;
  std::vector<IssueRemedy> remedies;
  // In words alone.
  std::string advice;
};

}  // namespace preflight::rules
