#pragma once

#include "rules/plan/solver.hpp"

namespace preflight::rules {

// One install or upgrade. Its commands end with Helm's.
struct PlanStep : Solution {
  std::string chartVersion;
  // The name under which its commands expect its values.
  std::string file;
  bool restartsDrivers = false;
  // Some values are left out, and stay in the user's own file.
  bool keepsOwnValues = false;
  Findings findings;
  // It has an error that nothing fixes, so no step follows it.
  bool fails = false;
};

struct Plan {
  // The release that runs now; empty for a first install.
  std::string from;
  std::vector<PlanStep> steps;
  Strings assumptions;
  std::set<Skipped> skipped;
};

struct PlanWish {
  // Unknown for the newest that suits the cluster.
  Version to;
  // The user's own, and the files that have them.
  Json values;
  Strings valuesFiles;
  // Some came from --set or --set-string.
  bool setByFlags = false;
};

// Throws std::invalid_argument if the wish makes no sense for this cluster.
Plan makePlan(PlannedCluster planned, const PlanWish& wish);

}  // namespace preflight::rules
