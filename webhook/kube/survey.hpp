#pragma once

#include "rules/cluster/state.hpp"
#include "webhook/kube/api.hpp"

namespace preflight::kube {

// A cluster as read once, under the user's own credentials, cut down to what rules read.
struct Survey {
  // Each in order of name.
  std::map<rules::Kind, std::vector<Json>> objects;
  // Completes "Nodes ...".
  std::map<rules::Kind, std::string> unreadable;
  // The operator's namespace, the only one whose ConfigMaps, quotas, pods and events are read.
  std::string space;
  // Hashes of the names of its other ConfigMaps.
  Strings otherConfigMaps;

  rules::StateBuilder toState(const rules::Catalog& catalog) const;
};

struct SurveyScope {
  // If the caller knows the operator's namespace.
  std::string space;
  bool withPods = false;
};

// Throws UserError if the cluster cannot be reached.
Survey surveyCluster(Api& api, const rules::Catalog& catalog, const SurveyScope& scope);
// Empty if it cannot be had.
std::string readLogTail(Api& api, View pod, const std::string& container, bool previous);

// The document that heads a snapshot. It carries the format's version, and what lists of objects cannot say.
bool isSnapshotHeader(View document);
// Throws std::runtime_error for a format that this release does not know.
void applySnapshotHeader(View header, rules::StateBuilder& builder);
std::string toSnapshot(const Survey& survey);

}  // namespace preflight::kube
