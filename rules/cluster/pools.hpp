#pragma once

#include <map>
#include <string>
#include <vector>

#include "rules/base/json.hpp"
#include "rules/cluster/node_profile.hpp"

namespace preflight::rules {

// One of Karpenter's NodePools that can launch a node with an NVIDIA GPU.
struct Pool {
  std::string name;
  // It launches nothing else.
  bool onlyGpus = false;
  // It launches nodes for Pending pods, and does not just keep a fixed number.
  bool onDemand = true;
  bool ready = true;
  // The values that its nodes may have, for each label that it fixes.
  std::map<std::string, Strings, std::less<>> labels;
  std::vector<Taint> taints;
  // The known types that it allows, by name. Empty if it allows none that the catalog has.
  std::map<std::string, const InstanceType*> types;

  // Nothing if it can launch no such node. The catalog must outlive the result.
  static std::optional<Pool> of(View nodePool, const Catalog& catalog);
  // Whether a node of it could match the pod's nodeSelector and affinity.
  bool suits(View podSpec, const Catalog& catalog) const;
  // The values that its nodes may have for a label, as far as they are known.
  Strings valuesOf(std::string_view key) const;
  // The most GPUs of a node that the pod's nodeSelector allows. Nothing if no such type is known.
  std::optional<std::int64_t> mostGpusFor(View podSpec) const;
  // A Node that has all that its nodes are sure to have. The class may be absent.
  Json standIn(View nodeClass, const Catalog& catalog) const;
};

// Whether a node class's user data switches Bottlerocket's own device plugin off.
bool stopsHostPlugin(View nodeClass);

}  // namespace preflight::rules
