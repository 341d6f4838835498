#pragma once

#include "rules/diagnosis/scene.hpp"
#include "rules/stack/node_state.hpp"

// Every GPU node, and who uses it.
namespace preflight::rules {

struct NodeStatus {
  std::string name;
  // Each is empty if it is not known.
  std::string pool;
  std::string model;
  std::string driver;
  std::string os;
  // "4 shares", "MIG all-1g.10gb", or empty for whole GPUs.
  std::string sharing;
  // GPUs, or MIG devices where GPUs are cut up.
  std::optional<std::int64_t> expected;
  std::int64_t present = 0;
  // What pods request: each share of a GPU counts. Unknown unless all pods were read.
  std::optional<std::int64_t> used;
  std::optional<std::int64_t> free;
  NodeState state = NodeState::Unknown;
  // Its place among the audit's chains.
  std::optional<std::size_t> chain;
  // False where the GPUs may be on offer in a way that was not read.
  bool presentKnown = true;
  // By MIG.
  bool cutUp = false;
  // DRA hands its GPUs out.
  bool byClaims = false;
  // All that pods could request, whether or not the node takes new ones.
  std::int64_t units = 0;

  bool broken() const {
    return state == NodeState::MissingGpus || state == NodeState::Failing || state == NodeState::NotReady;
  }
  // "1 GPU is missing".
  std::string describeState() const;
  // Completes "Node a ...".
  std::string predicate() const;
};

// A pod that holds GPUs, or has no node and waits for them.
struct GpuUser {
  ObjectName pod;
  std::string node;
  Amounts requests;
};

std::vector<GpuUser> gpuUsersOf(const Observations& seen);
// In order of name. The faults of the stack must be in the scene already.
std::vector<NodeStatus> statusOfNodes(const Scene& scene, const std::vector<GpuUser>& users);

}  // namespace preflight::rules
