#include "rules/cluster/node_set.hpp"

namespace preflight::rules {
namespace {

constexpr std::size_t kNamedNodes = 5;

void sortOnce(std::vector<const NodeProfile*>& profiles) {
  std::ranges::sort(profiles, std::less<>());
  profiles.erase(std::ranges::unique(profiles).begin(), profiles.end());
}

}  // namespace

std::string AffectedNodes::describe() const {
  if (count == 1) return fmt::format("node {}", names.front());
  return fmt::format("{} nodes ({}{})", count, join(names), count > names.size() ? ", ..." : "");
}

void AffectedNodes::add(const AffectedNodes& other) {
  count += other.count;
  profiles.insert(profiles.end(), other.profiles.begin(), other.profiles.end());
  sortOnce(profiles);
  names.insert(names.end(), other.names.begin(), other.names.end());
  std::ranges::sort(names);
  names.resize(std::min(names.size(), kNamedNodes));
}

NodeSet::NodeSet(const NodeIndex& index) {
  slices_.reserve(index.groups().size());
  for (const auto& group : index.groups()) slices_.push_back({.profile = group.profile, .group = &group});
}

NodeSet::NodeSet(const Node& node) : slices_{{.profile = node.profile.get(), .chosen = {&node}}} {}

NodeSet NodeSet::emptyCopy() const {
  NodeSet copy;
  copy.guessedAmong_ = guessedAmong_;
  return copy;
}

NodeSet NodeSet::selectedBy(const Selector& selector) const {
  NodeSet kept = emptyCopy();
  for (const auto& slice : slices_) {
    const auto varies = [&](std::string_view key) { return slice.group->varyingLabels.contains(key); };
    if (slice.group != nullptr && !selector.byName && std::ranges::none_of(selector.keys, varies)) {
      if (selector.matches(*slice.members().front())) kept.slices_.push_back(slice);
      continue;
    }
    Slice part{.profile = slice.profile};
    for (const Node* node : slice.members()) {
      if (selector.matches(*node)) part.chosen.push_back(node);
    }
    if (!part.chosen.empty()) kept.slices_.push_back(std::move(part));
  }
  return kept;
}

NodeSet NodeSet::asGuess() const {
  NodeSet guess = *this;
  guess.guessedAmong_ = count();
  return guess;
}

std::size_t NodeSet::count() const {
  std::size_t total = 0;
  for (const auto& slice : slices_) total += slice.members().size();
  return total;
}

Strings NodeSet::names(std::size_t most) const {
  std::vector<std::string_view> names;
  for (const auto& slice : slices_) {
    // Members are sorted, so most slices are done with after one look.
    for (const Node* node : slice.members()) {
      if (names.size() == most && node->name >= names.back()) break;
      names.insert(std::ranges::upper_bound(names, std::string_view(node->name)), node->name);
      names.resize(std::min(names.size(), most));
    }
  }
  return {names.begin(), names.end()};
}

std::string NodeSet::describe() const {
  return AffectedNodes{names(kNamedNodes), count()}.describe();
}

AffectedNodes NodeSet::affected() const {
  AffectedNodes affected{names(kNamedNodes), count(), guessedAmong_};
  for (const auto& slice : slices_) affected.profiles.push_back(slice.members().front()->profile.get());
  sortOnce(affected.profiles);
  return affected;
}

NodeSet NodeSet::changing(const NodeSet& some, const std::function<void(NodeProfile&)>& change,
                          std::list<NodeProfile>& changed) const {
  NodeSet all = *this;
  for (Slice part : some.slices_) {
    const auto whole = std::ranges::find(all.slices_, part.profile, &Slice::profile);
    if (whole == all.slices_.end()) continue;
    change(changed.emplace_back(*part.profile));
    part.profile = &changed.back();
    Slice rest{.profile = whole->profile};
    if (part.group == nullptr)
      std::ranges::set_difference(whole->members(), part.chosen, std::back_inserter(rest.chosen), {}, &Node::name,
                                  &Node::name);
    *whole = std::move(part);
    if (!rest.chosen.empty()) all.slices_.push_back(std::move(rest));
  }
  return all;
}

}  // namespace preflight::rules
