#pragma once

#include "rules/plan/trial.hpp"

namespace preflight::rules {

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
  // The rules that fire as things stand. The webhook admits an upgrade that leaves those as they are, so it mends only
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
bool splitIntoPools(const Trial& trial, const PlannedCluster& planned, Solution& solution);

inline constexpr std::string_view kDriverResourceKey = "driver.nvidiaDriverCRD.enabled";
// Takes away the maps that this leaves empty, too.
void eraseKey(Json& values, std::string_view key);
// The chart's own NVIDIADriver as one of the user's: what these values make of it, less the chart's defaults.
Json ownDriverFrom(const PlannedCluster& planned, const Version& release, Json values);

}  // namespace preflight::rules
