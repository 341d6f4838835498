#pragma once

#include "io/system/error.hpp"
#include "rules/cluster/state.hpp"
#include "rules/engine/finding.hpp"
#include "sources/kube/api.hpp"

namespace preflight::kube {

// A cluster as read once, under the user's own credentials, cut down to what rules read.
struct Survey {
  // Each in order of name.
  std::map<rules::Kind, std::vector<Json>> objects;
  // Completes "Nodes ...".
  std::map<rules::Kind, std::string> unreadable;
  // The operator's namespace, the only one whose ConfigMaps and quotas are read.
  std::string ns;
  // Hashes of the names of its other ConfigMaps.
  Strings otherConfigMaps;
  // cluster-autoscaler has left its status.
  bool autoscaled = false;
  // When it was made, if it holds statuses, which are judged by their age then.
  std::optional<Time> time;
  // The pods of every namespace were read.
  bool allPods = false;

  rules::StateBuilder toState(const rules::Catalog& catalog) const;
};

struct SurveyScope {
  // If the caller knows the operator's namespace.
  std::string ns;
  // With this, pods and events are read too. It is given each object whole, as it arrives; the survey keeps none of
  // those two kinds.
  std::function<void(rules::Kind, View)> observe;
  // Those of every namespace; or besides the operator's, those of one pod, controller or node.
  bool allNamespaces = false;
  std::optional<rules::ObjectName> asked;
  // Further namespaces whose pods matter. It is asked once the DaemonSets have been observed.
  std::function<std::set<std::string>()> otherNamespaces;
  // If those of every namespace may not be listed, the operator's will do.
  bool allOrSome = false;
};

class Unreachable : public UserError {
 public:
  using UserError::UserError;
};

// Throws Unreachable if the cluster cannot be read.
Survey surveyCluster(Api& api, const rules::Catalog& catalog, const SurveyScope& scope);

// The document that heads a snapshot. It carries the format's version, and what lists of objects cannot say.
bool isSnapshotHeader(View document);
// Throws std::runtime_error for a format that this release does not know.
void applySnapshotHeader(View header, rules::StateBuilder& builder);
Json snapshotHeader(const Survey& survey);
// Fit to commit: of users' settings, it shows only what rules read.
std::string toSnapshot(const Survey& survey, const rules::Catalog& catalog, bool asJson);
// The survey's objects as a snapshot holds them.
Json withheld(const rules::Catalog& catalog, Json object);

}  // namespace preflight::kube
