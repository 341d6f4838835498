#pragma once

#include "rules/install/judge.hpp"
#include "rules/predict/candidates.hpp"

namespace preflight::rules {

// The cluster that a step starts from, with what the commands before it have changed.
struct PlannedCluster {
  const Configuration* configuration = nullptr;
  StateBuilder stored;
  Time now;
  ImageAnswers images;
  std::string ns;
  // The nodes as those commands label them, if they do.
  std::shared_ptr<const NodeSet> nodes;

  const Catalog& catalog() const { return configuration->catalog; }
  // One release with some values, as if installed here.
  std::shared_ptr<const WhatIf> judge(const Version& release, Json values, const Scope& scope = {});
  // Puts the objects of such an install in the place of those that the chart made before.
  void store(const WhatIf& installed);
};

// Of the chart's ClusterPolicy, which may be absent.
Context policyContext(const WhatIf& install);

// Helm values, and how they came about.
struct Solution {
  Json values = Json::object();
  // Why, by the key of each setting that the plan has made.
  std::map<std::string, std::string> reasons;
  Strings commands;
  // What must be done by hand, and what the settings do besides.
  Strings notes;

  void set(const std::string& key, Json value, const std::string& reason);
};

struct UpgradeConstraints {
  // The rules that fire as things stand. The webhook admits an upgrade that leaves those as they are, so it fixes only
  // the errors, and only by harmless values.
  RuleIds standingErrors;
  RuleIds standingWarnings;
  // What works is replaced in any case, as in an upgrade.
  bool replaces = false;
  // The drivers may move from the ClusterPolicy to NVIDIADrivers.
  bool migrates = true;
};

// Takes one proven remedy after another, those of values alone first, then drops each setting that is not needed.
// Commands change the planned cluster.
void solve(const Version& release, const UpgradeConstraints& constraints, PlannedCluster& planned, Solution& solution);

// Gives each pool of nodes an NVIDIADriver with a version that suits it. Returns whether there were several.
bool splitIntoPools(const WhatIf& install, const PlannedCluster& planned, Solution& solution);

// Takes away the maps that this leaves empty, too.
void eraseKey(Json& values, std::string_view key);
// The chart's own NVIDIADriver as one of the user's: what these values make of it, less the chart's defaults.
Json ownDriverFrom(const PlannedCluster& planned, const Version& release, Json values);

}  // namespace preflight::rules
