#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

#include "rules/cluster/node_profile.hpp"

namespace preflight::rules {

struct Label {
  std::string key;
  std::string value;
};

struct Node {
  std::string name;
  std::shared_ptr<const NodeProfile> profile;
  // Sorted by key, and shared between nodes. Selectors may name any label, so all are kept.
  std::vector<std::shared_ptr<const Label>> labels;

  std::optional<std::string_view> label(std::string_view key) const;
  bool operator==(const Node&) const = default;
};

// The nodes of one profile, by name.
struct NodeGroup {
  const NodeProfile* profile = nullptr;
  std::vector<const Node*> members;
  // A selector that names none of these labels decides for the whole group at once.
  std::set<std::string_view> varyingLabels;
};

using NodesByName = std::map<std::string, std::shared_ptr<const Node>, std::less<>>;

// An immutable set of nodes, grouped by profile in an order that does not depend on how they arrived.
class NodeIndex {
 public:
  NodeIndex() = default;
  explicit NodeIndex(const NodesByName& nodes);

  const std::vector<NodeGroup>& groups() const { return groups_; }
  const Node* find(std::string_view name) const;
  bool anyGpuNode() const { return anyGpuNode_; }
  // Whether a cluster with no GPU node is likely to get them later, rather than have them unlabelled.
  bool gpuNodesMayCome() const { return gpuNodesMayCome_; }

 private:
  std::vector<std::shared_ptr<const Node>> byName_;
  std::vector<NodeGroup> groups_;
  bool anyGpuNode_ = false;
  bool gpuNodesMayCome_ = false;
};

// Reduces Node objects to records that share their profiles and labels.
class NodeReducer {
 public:
  explicit NodeReducer(const Catalog& catalog) : catalog_(&catalog) {}

  std::shared_ptr<const Node> reduce(View object);
  // Frees what no node uses any more.
  void sweep();

 private:
  std::shared_ptr<const Label> intern(std::string_view key, std::string value);

  struct ByValue {
    bool operator()(const std::shared_ptr<const NodeProfile>& a, const std::shared_ptr<const NodeProfile>& b) const {
      return *a < *b;
    }
  };
  const Catalog* catalog_;
  std::set<std::shared_ptr<const NodeProfile>, ByValue> profiles_;
  std::unordered_map<std::string, std::shared_ptr<const Label>> labels_;
};

}  // namespace preflight::rules
