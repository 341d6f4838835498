#pragma once

#include <optional>
#include <string>

#include "rules/engine/context.hpp"

namespace preflight::rules {

// What keeps a pod from every node and every pool.
struct Obstacle {
  enum class Cause { NoGpus, Resource, Amount, Selector, Taint, PoolNotReady };
  Cause cause = Cause::NoGpus;
  // Each is part of a sentence: "no node offers nvidia.com/gpus", and what to do.
  std::string what;
  std::string advice;
  // Within the pod's spec.
  std::string field;
  // It is a taint that an API server with the plugin ExtendedResourceToleration makes the pod tolerate.
  bool mayBeTolerated = false;
};

// Where a pod could get the GPUs that it asks for. How busy a node is plays no part.
struct Placement {
  NodeSet nodes;
  // The pools that could launch a node for it.
  std::vector<const Pool*> pools;
  // Set if there is neither.
  std::optional<Obstacle> obstacle;

  // With `asItIs`, only what the nodes offer now counts, and not what a stack that is yet to start would.
  static Placement of(const Context& context, View podSpec, bool asItIs = false);
};

// GKE, EKS or AKS.
bool runsOnManagedCloud(const Context& context);
// HAMi counts the plugin's resource in a way of its own.
bool isForSharingScheduler(const Catalog& catalog, View podSpec);
// The resource of the device plugin that this one is a slip for, if any.
std::optional<std::string> meantResource(const Catalog& catalog, const std::string& name);
// "containers[0].resources.limits.nvidia.com/gpu".
std::string fieldOfRequest(View podSpec, std::string_view resource);

}  // namespace preflight::rules
