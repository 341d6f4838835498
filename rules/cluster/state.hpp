#pragma once

#include "rules/base/json.hpp"
#include "rules/cluster/host_records.hpp"
#include "rules/cluster/pools.hpp"
#include "rules/objects/kind.hpp"

namespace preflight::rules {

struct StoredObject {
  std::shared_ptr<const Json> json;
  // Whether the cluster has it, and whether the checked input does.
  bool stored = false;
  bool planned = false;
  std::string created;

  // What the cluster has, where the checked input has another version.
  std::shared_ptr<const Json> running;
  // Stands in for the object while a remedy is tried.
  View whatIf;

  View view() const { return whatIf.present() ? whatIf : View(*json); }
};

// By "namespace/name"; a cluster-scoped object has an empty namespace.
using Objects = std::map<std::string, StoredObject, std::less<>>;

// cluster-autoscaler keeps its status in this ConfigMap of kube-system.
inline constexpr std::string_view kAutoscalerStatus = "cluster-autoscaler-status";

// An immutable snapshot of what is known about a cluster. An unknown kind is not an empty one.
class ClusterState {
 public:
  ClusterState();

  bool known(Kind kind) const { return whyUnknown_[indexOf(kind)].empty(); }
  const std::string& whyUnknown(Kind kind) const { return whyUnknown_[indexOf(kind)]; }
  const NodeIndex& nodes() const { return *nodes_; }
  const std::vector<Pool>& pools() const { return *pools_; }
  // Something shows that nodes come and go by themselves.
  bool autoscales() const;
  // The checked input installs Node Feature Discovery, or sets up its rules.
  bool expectsLabels() const { return expectsLabels_; }
  const Objects& objects(Kind kind) const { return *objects_[indexOf(kind)]; }
  const StoredObject* entry(Kind kind, std::string_view ns, std::string_view name) const;
  View find(Kind kind, std::string_view ns, std::string_view name) const;
  // The version of an object that the cluster holds now, whatever the checked input says.
  View running(View object) const;
  // These change a copy, to try a remedy on. The object must outlive it.
  void suppose(Kind kind, View object);
  void supposeGone(Kind kind, std::string_view name);
  void supposeInstallIn(std::string ns) { installNamespace_ = std::move(ns); }
  // The policy that the operator acts on: the oldest.
  View activePolicy() const;
  // The one namespace whose ConfigMaps and quotas were read, or empty if all were.
  const std::string& scope() const { return scope_; }
  // Where the checked values are about to install the operator, or empty.
  const std::string& installNamespace() const { return installNamespace_; }
  // Where the operator is taken to run if nothing shows it, or empty.
  const std::string& presumedNamespace() const { return presumedNamespace_; }

 private:
  friend class StateBuilder;

  // Copies them first if another state shares them.
  Objects& objectsToChange(Kind kind);
  std::array<std::string, kKinds.size()> whyUnknown_;
  std::array<std::shared_ptr<Objects>, kKinds.size()> objects_;
  std::shared_ptr<const NodeIndex> nodes_;
  std::shared_ptr<const std::vector<Pool>> pools_;
  bool expectsLabels_ = false;
  std::string scope_;
  std::string installNamespace_;
  std::string presumedNamespace_;
};

// Collects objects and makes snapshots, which share whatever did not change. Not thread-safe.
class StateBuilder {
 public:
  // `whyUnknown` completes "Nodes ...", for kinds that never become known. The catalog must outlive this.
  StateBuilder(const Catalog& catalog, std::string_view whyUnknown);

  // Each returns whether anything that rules read has changed.
  bool put(Kind kind, View object);
  bool putFacts(View document, std::string origin);
  bool erase(Kind kind, View object);
  bool keepOnly(Kind kind, const std::set<std::string>& keys);
  bool markKnown(Kind kind);
  bool markUnknown(Kind kind, std::string_view why);

  // An object of the checked input: about to exist, but no evidence of what else does.
  void plan(Kind kind, View object);
  // Before the node is put.
  void assumeOfHost(std::string_view node, HostRecords::Change change) { hosts_.assume(node, change); }
  void expectLabels() { state_.expectsLabels_ = true; }
  void presumeNamespace(std::string ns) { state_.presumedNamespace_ = std::move(ns); }
  void limitTo(std::string ns) { state_.scope_ = std::move(ns); }
  std::shared_ptr<const ClusterState> snapshot();

  // What a report should say of the host facts that it was given.
  Strings doubtsOfHosts(Time now) const;

  static std::string keyOf(Kind kind, View object);

 private:
  bool store(Kind kind, View object, bool planned);
  bool touch(Kind kind, bool changed);
  bool storeNode(Node node);
  // After its facts have changed.
  bool rejoin(std::string_view name);
  // Gives each GPU pool that has no node a stand-in.
  void updatePools();

  const Catalog* catalog_;
  ClusterState state_;
  NodeReducer reducer_;
  NodesByName nodes_;
  // Their names.
  std::set<std::string> standIns_;
  HostRecords hosts_;
  std::array<Objects, kKinds.size()> objects_;
  std::array<bool, kKinds.size()> dirty_{};
};

}  // namespace preflight::rules
