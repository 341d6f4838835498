#pragma once

#include "sources/gitops/staging.hpp"

namespace preflight::gitops {

struct Placed {
  rules::Finding finding;
  SourceLocation location;
  // Null for a finding on the chart's objects or values.
  const Manifest* manifest = nullptr;
  // The Helm key behind it, if any.
  std::string key;
};

struct Outcome {
  std::vector<Placed> findings;
  rules::MergedValues merged;
  std::vector<rules::ObjectName> checked;
  std::set<rules::Skipped> skipped;
  // What else was not judged.
  Strings notes;
  rules::Findings waived;
  // The release that it was judged as; unknown for manifests.
  Version release;
  // The ClusterPolicy that the chart makes, or null.
  Json policy;
};

// The release to judge an install as. Throws UserError if it is too old for the model.
Version releaseOf(const Install& install, const rules::Catalog& catalog);
// Findings with proven remedies, each on the user's own line, less those that rest on something unknown.
Outcome judge(const Case& judged, const rules::Environment& environment, rules::Scope scope);
// For a chart that Helm itself would not render.
void addRefusal(Outcome& outcome, const Install& install, const std::string& words);

}  // namespace preflight::gitops
