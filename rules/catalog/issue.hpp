#pragma once

#include <map>
#include <optional>

#include "rules/base/json.hpp"
#include "rules/catalog/condition.hpp"

namespace preflight::rules {

using Settings = std::map<std::string, std::string>;
// For each name, globs of which one must match.
using Patterns = std::map<std::string, Strings>;

// What a policy must say for an issue to apply: of each group, one condition. docs/own-rules.md has the format.
using PolicyConditions = std::vector<Conditions>;

// Which nodes an issue concerns.
struct NodeCondition {
  // The component whose targets are judged; empty for all GPU nodes.
  std::string of;
  Conditions facts;
  std::string paths;
  Patterns labels;
  Patterns labelsNot;

  bool mixedSystems = false;
  std::optional<Strings> taintsBeyond;
  bool every = false;
  // What host facts must show; and paths of which they must show one to be missing.
  Conditions host;
  Strings missing;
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
  PolicyConditions when;
  std::optional<NodeCondition> nodes;
  std::string message;
  std::vector<IssueRemedy> remedies;
  // In words alone.
  std::string advice;
  // Those that it judges. By default ClusterPolicies, and NVIDIADrivers too if it is about a setting of the driver.
  Strings kinds;
  // It says that the nodes cannot offer their GPUs, which one that does refutes.
  bool stops = false;
  // It does not hold where host facts show any of these.
  Conditions unlessHost;

  bool judgesValues() const { return has(kinds, "Values"); }
};

class Field;
// Throws CatalogError.
Issue readIssue(const Field& row);
// Only its ID, its conditions and its message.
Issue readConditions(const Field& row);
// A row of the catalog, which also has a source and a confidence.
Issue readSourcedIssue(const Field& row);

}  // namespace preflight::rules
