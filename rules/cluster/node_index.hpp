#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

#include "rules/cluster/node_bits.hpp"
#include "rules/cluster/node_labels.hpp"
#include "rules/cluster/node_profile.hpp"

namespace preflight::rules {

struct Node {
  std::string name;
  std::shared_ptr<const NodeProfile> profile;
  // These may differ on every node, so the profile has only what follows from them.
  std::string kernel;
  std::vector<Taint> taints;
  NodeLabels labels;
  // To join other facts to it, when they change.
  std::shared_ptr<const NodeProfile> ownProfile;
  std::string bootId;
  // The label nvidia.com/gpu.present is there only because of its facts.
  bool presentByFacts = false;
  // Or only because the operator would add it.
  bool presentByNfd = false;
  bool cordoned = false;
  bool ready = true;
  // Its annotation gpu-preflight/ignore.
  std::string waivers;

  std::optional<std::string_view> label(std::string_view key) const { return labels.valueOf(key); }
  bool operator==(const Node&) const = default;
};

// The nodes of one profile. They have neighbouring positions, in order of name.
struct NodeGroup {
  const NodeProfile* profile = nullptr;
  NodeBits members;
};

// Which nodes have a label or a taint, and which have each value of it.
struct Holders {
  NodeBits all;
  std::unordered_map<std::string_view, NodeBits> byValue;

  const NodeBits& of(std::string_view value) const;
  void add(std::string_view value, std::size_t begin, std::size_t end);
};

using NodesByName = std::map<std::string, std::shared_ptr<const Node>, std::less<>>;

// An immutable set of nodes, grouped by profile in an order that does not depend on how they arrived.
class NodeIndex {
 public:
  // By key and effect.
  using Taints = std::map<std::pair<std::string_view, std::string_view>, Holders>;

  NodeIndex() = default;
  // `keys` has every label key that the nodes use. `earlier` is the same builder's last index.
  NodeIndex(const NodesByName& nodes, const LabelKeys& keys, const NodeIndex& earlier);

  const std::vector<NodeGroup>& groups() const { return groups_; }
  const Node* find(std::string_view name) const;
  const Node& at(std::size_t position) const { return *nodes_[position]; }
  const NodeBits& all() const { return all_; }
  NodeBits named(std::string_view name) const;
  const Holders& label(std::string_view key) const;
  // Without the label that the operator would add, for a cluster that has no operator.
  const Holders& labelAsItIs(std::string_view key) const;
  const Holders& kernels() const { return kernels_; }
  const Taints& taints() const { return taints_; }
  // Those that another snapshot of the same builder lacks, or has in another state.
  NodeBits differingFrom(const NodeIndex& other) const;

  bool anyGpuNode() const { return anyGpuNode_; }
  bool anyStandIn() const { return anyStandIn_; }
  bool autoscaled() const { return autoscaled_; }
  // Whether a cluster with no GPU node is likely to get them later, rather than have them unlabelled.
  bool gpuNodesMayCome() const { return gpuNodesMayCome_; }

 private:
  // Filled on first use: every change of a node makes a new index, and selectors name few of the labels.
  struct LazyHolders {
    std::once_flag filled;
    // Set once filled. The next index inherits only these, so a label that nobody names any more costs nothing.
    std::atomic<bool> wanted = false;
    Holders holders;
  };

  void fill(std::string_view key, Holders& holders) const;
  void inheritLabels(const NodeIndex& earlier);
  // For each position, where the other index has that very record, or else NodeBits::kNone.
  std::vector<std::size_t> positionsIn(const NodeIndex& other) const;

  std::vector<std::shared_ptr<const Node>> nodes_;
  // Positions, in order of name.
  std::vector<std::size_t> byName_;
  std::vector<NodeGroup> groups_;
  NodeBits all_;
  mutable std::map<std::string, LazyHolders, std::less<>> labels_;
  Holders kernels_;
  Holders presentAsItIs_;
  Taints taints_;
  bool anyGpuNode_ = false;
  bool anyStandIn_ = false;
  bool autoscaled_ = false;
  bool gpuNodesMayCome_ = false;
};

// Reduces Node objects to records that share their profiles and labels.
class NodeReducer {
 public:
  explicit NodeReducer(const Catalog& catalog) : catalog_(&catalog) {}

  Node reduce(View object);
  // Gives a node these facts in place of any that it had. They may be null.
  void join(Node& node, std::shared_ptr<const Host> host);
  const LabelKeys& keys() const { return labels_.keys(); }
  // Frees what no node uses any more.
  void sweep();

 private:
  void addPresentLabel(Node& node);

  const Catalog* catalog_;
  std::set<std::shared_ptr<const NodeProfile>, ByValue> profiles_;
  LabelPool labels_;
};

}  // namespace preflight::rules
