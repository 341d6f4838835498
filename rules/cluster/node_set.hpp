#pragma once

#include <list>

#include "rules/cluster/selector.hpp"

namespace preflight::rules {

// The nodes that a finding is about.
struct AffectedNodes {
  // The first five.
  Strings names;
  std::size_t count = 0;
  // How many targets there were, if they were guessed; else 0.
  std::size_t guessedAmong = 0;
  // Sorted. They only tell the nodes of one finding from another's, and are never followed.
  std::vector<const NodeProfile*> profiles;

  // "node a" or "7 nodes (a, b, c, d, e, ...)".
  std::string describe() const;
  void add(const AffectedNodes& other);
  bool covers(const AffectedNodes& other) const {
    return std::ranges::includes(profiles, other.profiles, std::less<>());
  }
  bool concerns(const NodeProfile& node) const { return std::ranges::binary_search(profiles, &node, std::less<>()); }
};

// Some of an index's nodes. Working on it costs by profile, not by node.
class NodeSet {
 public:
  NodeSet() = default;
  explicit NodeSet(const NodeIndex& index);
  explicit NodeSet(const Node& node);

  template <typename Predicate>
  NodeSet where(const Predicate& predicate) const {
    NodeSet kept = emptyCopy();
    for (const auto& slice : slices_) {
      if (!predicate(*slice.profile)) continue;
      kept.slices_.reserve(slices_.size());
      kept.slices_.push_back(slice);
    }
    return kept;
  }

  // Splits by a string that a function of the profile gives; an empty string leaves the node out.
  template <typename KeyOf>
  std::map<std::string, NodeSet> by(const KeyOf& keyOf) const {
    std::map<std::string, NodeSet> sets;
    for (const auto& slice : slices_) {
      std::string key(keyOf(*slice.profile));
      if (!key.empty()) sets.try_emplace(std::move(key), emptyCopy()).first->second.slices_.push_back(slice);
    }
    return sets;
  }

  template <typename Predicate>
  bool all(const Predicate& predicate) const {
    return std::ranges::all_of(slices_, [&](const auto& slice) { return predicate(*slice.profile); });
  }

  template <typename Predicate>
  bool any(const Predicate& predicate) const {
    return std::ranges::any_of(slices_, [&](const auto& slice) { return predicate(*slice.profile); });
  }

  NodeSet selectedBy(const Selector& selector) const;
  // These nodes, with those of `some` as a change makes their profiles. `changed` owns those, and must outlive the set.
  NodeSet changing(const NodeSet& some, const std::function<void(NodeProfile&)>& change,
                   std::list<NodeProfile>& changed) const;
  // Marks these nodes as a guess at the targets. Subsets remember how many there were.
  NodeSet asGuess() const;

  bool guessed() const { return guessedAmong_ > 0; }
  bool empty() const { return slices_.empty(); }
  std::size_t count() const;
  const NodeProfile& first() const { return *slices_.front().profile; }
  // The first few, in order.
  Strings names(std::size_t most) const;
  AffectedNodes affected() const;
  std::string describe() const;

 private:
  struct Slice {
    const NodeProfile* profile = nullptr;
    // The whole group, or else the chosen nodes.
    const NodeGroup* group = nullptr;
    std::vector<const Node*> chosen;
    const std::vector<const Node*>& members() const { return group != nullptr ? group->members : chosen; }
  };

  NodeSet emptyCopy() const;

  std::vector<Slice> slices_;
  std::size_t guessedAmong_ = 0;
};

}  // namespace preflight::rules
