#pragma once

#include "rules/remedy/judgement.hpp"

namespace preflight::rules {

// How far the stack gets on a group of like nodes.
struct Chain {
  AffectedNodes nodes;
  // Each link's name and state, in order.
  std::vector<std::pair<std::string, std::string>> links;
  // The first link that is neither ready nor off, or nothing.
  std::string stopsAt;
};

struct Audit {
  // Root causes first.
  Findings findings;
  MergedValues merged;
  std::vector<Chain> chains;
  std::set<Skipped> skipped;
  Findings waived;
};

// Judges the stored ClusterPolicies, NVIDIADrivers and GPUClusters.
Findings judgeStoredPolicies(const Environment& environment);
// Judges the policies, the operator's pods, and the stack as a whole.
Audit audit(const Environment& environment);

}  // namespace preflight::rules
