#pragma once

#include "rules/chart/render.hpp"
#include "rules/remedy/judgement.hpp"

namespace preflight::rules {

// The cluster that a step starts from, with what the commands before it have changed.
struct PlannedCluster {
  const Configuration* configuration = nullptr;
  StateBuilder stored;
  Time now;
  ImageAnswers images;
  std::string ns;
  // The nodes as those commands label them, if they do, and the owner of their profiles.
  std::optional<NodeSet> nodes;
  std::shared_ptr<std::list<NodeProfile>> profiles = std::make_shared<std::list<NodeProfile>>();

  const Catalog& catalog() const { return configuration->catalog; }
  Rendering render(const Version& release, View values) const;
};

// One release with some values, as if installed on that cluster.
class Trial {
 public:
  Trial(const PlannedCluster& planned, const Version& release, const Json& values);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  const WhatIf& whatIf() const { return *whatIf_; }
  const Environment& environment() const { return environment_; }
  const std::vector<Json>& objects() const { return rendering_.objects; }
  // Of the chart's ClusterPolicy, which may be absent.
  Context context() const;
  // Stops when `visit` returns true, and says whether it did.
  bool anyFinding(const std::function<bool(std::size_t document, const Finding&)>& visit) const;
  RuleIds rulesThatFire(Severity severity) const;
  // Errors, then warnings.
  std::pair<std::size_t, std::size_t> burden() const;
  // With their remedies, errors first.
  Findings findings(std::set<Skipped>& skipped) const;

 private:
  Rendering rendering_;
  Json subject_;
  ClusterState cluster_;
  Environment environment_;
  Scope scope_;
  std::vector<Document> documents_;
  std::optional<WhatIf> whatIf_;
};

// Puts the chart's objects in the place of those that it made before: as stored, or else as about to be.
void install(const std::vector<Json>& objects, bool stored, StateBuilder& builder);

}  // namespace preflight::rules
