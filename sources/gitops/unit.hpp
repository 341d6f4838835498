#pragma once

#include "rules/remedy/changes.hpp"
#include "rules/remedy/judgement.hpp"
#include "sources/gitops/discovery.hpp"

// Hands a unit to the rules, and puts what they find on the user's own lines.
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
  rules::Findings waived;
  std::vector<rules::Change> changes;
  // The ClusterPolicy that the chart makes, or null.
  Json policy;
};

// The release whose model renders an install. Throws LimitError if the install is too old for the model.
Version modelledRelease(const FoundInstall& found, const rules::Catalog& catalog);
// The install as the rules take it. Throws likewise.
rules::Install toInstall(const FoundInstall& found, const rules::Catalog& catalog,
                         rules::Install::Source source = rules::Install::Source::Model);

// What the model makes of an install, for the sake of another that shares its cluster.
std::vector<Json> objectsOf(const FoundInstall& found, const rules::Configuration& configuration);

// `install` is made from the unit's own. The environment's cluster must count the manifests as about to exist.
Outcome judgeUnit(const Unit& unit, std::optional<rules::Install> install, const rules::Environment& environment,
                  rules::Scope scope);

}  // namespace preflight::gitops
