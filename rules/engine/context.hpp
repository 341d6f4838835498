#pragma once

#include <any>
#include <bitset>

#include "rules/base/image.hpp"
#include "rules/cluster/installation.hpp"
#include "rules/engine/rule.hpp"
#include "rules/objects/pod.hpp"
#include "rules/objects/policy.hpp"

namespace preflight::rules {

// Whether Helm values are the way to change an object, given the ClusterPolicy over it.
bool madeByChart(View object, Subject subject, View policy);

using RuleIds = std::set<std::string, std::less<>>;

// What stays the same from one object to the next.
struct Configuration {
  Catalog catalog;
  std::vector<Rule> rules;
  Version operatorVersion;
  RuleIds ignored;
  YamlParser parseYaml;
  // This is the webhook, and it repairs toolkit pods as they are made.
  bool repairsPods = false;
  // This is the webhook, and it gives this RuntimeClass to GPU pods that name none.
  std::string injectedClass;
};

struct Install;

// Everything that a judgement depends on, besides the object.
struct Environment {
  const Configuration& configuration;
  const ClusterState& cluster;
  Time now;
  ImageAnswers images;
  // The API server has already accepted the object as far as its own checks go.
  bool behindApiServer = false;
  // While a remedy is tried: the nodes as it would label them, and the release that it would install.
  std::shared_ptr<const NodeSet> nodes;
  Version release;
  // The install that is being judged, if any.
  std::shared_ptr<const Install> install;
  // Set if that is an install of the device plugin's chart.
  std::optional<Release> pluginRelease;
  // Leaves out the nodes that only stand in for a pool.
  bool withoutStandIns = false;
};

using Kinds = std::bitset<kKinds.size()>;

// One object under judgement, as a rule sees it. It is a rule's only way to the cluster, and notes what is read.
class Context {
 public:
  Context(const Environment& environment, View object, Subject subject, View old = {});

  View object() const { return object_; }
  // What an update replaces; else absent.
  View oldObject() const { return old_; }
  // The version of the object that the cluster holds now, if it is known.
  View runningObject() const { return environment_.cluster.running(object_); }
  Subject subject() const { return subject_; }
  // Only for Subject::HelmValues, which has no object.
  const Install& install() const { return *environment_.install; }
  const Configuration& configuration() const { return environment_.configuration; }
  const Catalog& catalog() const { return configuration().catalog; }
  Time now() const { return environment_.now; }
  bool behindApiServer() const { return environment_.behindApiServer; }
  const Environment& environment() const { return environment_; }

  bool mayAskRegistry() const { return static_cast<bool>(environment_.images); }
  std::optional<ImageAnswer> askRegistry(const std::string& reference) const;

  // The object itself, or else the cluster's ClusterPolicy, which may not exist.
  const Policy& policy() const;
  bool madeByChart() const { return rules::madeByChart(object_, subject_, policy_.object()); }
  const Release& release() const { return release_; }
  Version toolkitVersion() const { return policy().versionOf("toolkit"); }
  // Or the namespace of the device plugin that is being judged.
  std::string operatorNamespace() const;
  bool judgesPluginChart() const { return environment_.pluginRelease.has_value(); }
  // Absent if none is known.
  View operatorDeployment() const { return rules::operatorDeployment(reading(Kind::Deployment)); }
  bool waived(std::string_view rule) const { return waived_.contains(rule); }

  bool known(Kind kind) const { return reading(kind).known(kind); }
  const Objects& objects(Kind kind) const { return reading(kind).objects(kind); }
  View find(Kind kind, std::string_view ns, std::string_view name) const { return reading(kind).find(kind, ns, name); }
  View activePolicy() const { return reading(Kind::ClusterPolicy).activePolicy(); }
  NodeSet allNodes() const;
  const std::vector<Pool>& pools() const { return reading(Kind::Node).pools(); }
  bool autoscales() const { return reading(Kind::Node).autoscales(); }
  // The nodes that a pod's nodeSelector and affinity allow.
  Selector placing(View podSpec) const;
  const Node* node(std::string_view name) const { return reading(Kind::Node).nodes().find(name); }
  // The GPU nodes, or a guess at them when none is known.
  const NodeSet& gpuNodes() const;
  // Those of them that have not opted out of a component, named as in its gpu.deploy label.
  const NodeSet& targets(std::string_view component) const;
  // Whether the nodes are known well enough to say that none of them would run it.
  bool runsNowhere(std::string_view component) const;
  // Whether the nodes are unknown, and only a label or a GPU of their own would make them run it.
  bool mayRunNowhere(std::string_view component) const;
  // Whether a guess could be overturned by GPU nodes that have not joined yet.
  bool gpuNodesMayCome() const;
  // The node that an operator Pod is bound for, or an empty set.
  NodeSet ownNode() const;
  bool takesHostFacts() const { return environment_.cluster.known(Kind::HostFacts); }
  // Of the pods that the object makes.
  View tolerations() const;
  // Those of the nodes that no taint closes to them. What the other hosts lack harms nothing.
  NodeSet reachable(const NodeSet& nodes) const;
  // Those of the reachable ones whose hosts are known in this respect. The report says which are not.
  NodeSet probed(const NodeSet& candidates, std::string_view hostFact) const;

  // Has the report say that the rule left something unjudged.
  void noteBlindSpot(std::string reason, Skipped::Gap gap) const {
    if (blindSpots_) blindSpots_->emplace(std::move(reason), gap);
  }

  // The NVIDIA device classes that a workload claims, as far as its claims are known.
  Strings claimedClasses() const;

  // What several rules ask for is worked out once. `compute` must not call probed().
  template <typename Result>
  const Result& once(Result (*compute)(const Context&)) const {
    auto& [result, read] = results_[reinterpret_cast<std::uintptr_t>(compute)];
    if (!result.has_value()) {
      const Kinds before = std::exchange(read_, {});
      result = compute(*this);
      read = std::exchange(read_, before);
    }
    read_ |= read;
    return *std::any_cast<Result>(&result);
  }

  // For the engine.
  using BlindSpots = std::map<std::string, Skipped::Gap>;
  void waive(RuleIds rules) { waived_ = std::move(rules); }
  void assume(const Version& version);
  // The kinds that were read since the last call.
  Kinds takeKindsRead() { return std::exchange(read_, {}); }
  // Why probed() has left nodes out since the last call. Nothing is noted before the first.
  BlindSpots takeBlindSpots() { return std::exchange(blindSpots_, BlindSpots()).value_or(BlindSpots()); }

 private:
  const ClusterState& reading(Kind kind) const;
  NodeSet findTargets(std::string_view component) const;

  const Environment& environment_;
  View object_;
  View old_;
  Subject subject_;
  Release release_;
  Policy policy_;
  NodeSet gpuNodes_;
  RuleIds waived_;
  mutable Kinds read_;
  mutable std::optional<BlindSpots> blindSpots_;
  mutable std::map<std::string, NodeSet, std::less<>> targets_;
  // By function, with the kinds that it read.
  mutable std::map<std::uintptr_t, std::pair<std::any, Kinds>> results_;
};

inline constexpr std::string_view kDriver = "driver";
inline constexpr std::string_view kToolkit = "container-toolkit";
inline constexpr std::string_view kValidator = "operator-validator";
inline constexpr std::string_view kMigManager = "mig-manager";
inline constexpr std::string_view kDraDriver = "dra-driver";
inline constexpr std::string_view kDevicePlugin = "device-plugin";

// Whether the operator runs this component on nodes of this workload mode, which is empty outside sandbox mode.
bool servesWorkload(std::string_view component, std::string_view workload);

}  // namespace preflight::rules
