#pragma once

#include "rules/base/image.hpp"
#include "rules/cluster/installation.hpp"
#include "rules/engine/rule.hpp"
#include "rules/objects/pod.hpp"
#include "rules/objects/policy.hpp"

namespace preflight::rules {

using RuleIds = std::set<std::string, std::less<>>;

// Gives the document, or throws an exception whose text says why not.
using YamlParser = std::function<Json(std::string_view)>;

// The end of a container's log, from its previous run or its current one. Empty if it cannot be had.
using LogTails = std::function<std::string(View pod, const std::string& container, bool previous)>;

// What stays the same from one object to the next.
struct Configuration {
  Catalog catalog;
  std::vector<Rule> rules;
  Version operatorVersion;
  RuleIds ignored;
  YamlParser parseYaml;
};

// Everything that a judgement depends on, besides the object.
struct Environment {
  const Configuration& configuration;
  const ClusterState& cluster;
  Time now;
  ImageAnswers images;
  // The API server has already accepted the object as far as its own checks go.
  bool behindApiServer = false;
  LogTails logs;
};

// One object under judgement, as a rule sees it.
class Context {
 public:
  Context(const Environment& environment, View object, Subject subject);

  const Environment& environment() const { return environment_; }
  const Catalog& catalog() const { return environment_.configuration.catalog; }
  const ClusterState& cluster() const { return environment_.cluster; }
  View object() const { return object_; }
  Subject subject() const { return subject_; }
  // The object itself, or else the cluster's ClusterPolicy, which may not exist.
  const Policy& policy() const { return policy_; }
  const Release& release() const { return release_; }
  Version toolkitVersion() const { return policy_.versionOf("toolkit", catalog()); }
  std::string operatorNamespace() const { return rules::operatorNamespace(cluster(), policy_.object()); }
  bool waived(std::string_view rule) const { return waived_.contains(rule); }
  std::optional<ImageAnswer> askRegistry(const std::string& reference) const;

  // The GPU nodes, or a guess at them when none is known.
  const NodeSet& gpuNodes() const { return gpuNodes_; }
  // Those of them that have not opted out of a component, named as in its gpu.deploy label.
  NodeSet targets(std::string_view component) const;
  // Whether a guess could be overturned by GPU nodes that have not joined yet.
  bool gpuNodesMayCome() const { return !cluster().nodes().anyGpuNode() && cluster().nodes().gpuNodesMayCome(); }
  // The node that an operator Pod is bound for, or an empty set.
  NodeSet ownNode() const;

  void waive(RuleIds rules) { waived_ = std::move(rules); }
  void assume(const Version& version);

 private:
  const Environment& environment_;
  View object_;
  Subject subject_;
  Release release_;
  Policy policy_;
  NodeSet gpuNodes_;
  RuleIds waived_;
};

inline constexpr std::string_view kDriver = "driver";
inline constexpr std::string_view kToolkit = "container-toolkit";
inline constexpr std::string_view kValidator = "operator-validator";
inline constexpr std::string_view kDevicePlugin = "device-plugin";

}  // namespace preflight::rules
