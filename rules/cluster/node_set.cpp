#include "rules/cluster/node_set.hpp"

namespace preflight::rules {
namespace {

constexpr std::size_t kNamedNodes = 5;

}  // namespace

std::string AffectedNodes::describe() const {
  if (count == 1 && names.front().starts_with(kStandInPrefix))
    return fmt::format("the future nodes of pool {}", names.front().substr(kStandInPrefix.size()));
  if (count == 1) return fmt::format("node {}", names.front());
  return fmt::format("{} nodes ({}{})", count, join(names), count > names.size() ? ", ..." : "");
}

void AffectedNodes::add(const AffectedNodes& other) {
  count += other.count;
  bits |= other.bits;
  names.insert(names.end(), other.names.begin(), other.names.end());
  std::ranges::sort(names);
  names.resize(std::min(names.size(), kNamedNodes));
}

NodeSet::NodeSet(const NodeIndex& index) : index_(&index) {
  slices_.reserve(index.groups().size());
  for (const auto& group : index.groups()) slices_.push_back({.profile = group.profile, .group = &group});
}

NodeSet NodeSet::emptyCopy() const {
  NodeSet copy;
  copy.index_ = index_;
  copy.guessedAmong_ = guessedAmong_;
  return copy;
}

NodeSet NodeSet::keeping(const NodeBits& nodes, bool inside) const {
  NodeSet kept = emptyCopy();
  for (const auto& slice : slices_) {
    const NodeBits& members = slice.members();
    const bool meets = members.meets(nodes);
    if (meets && !members.isWithin(nodes)) {
      kept.slices_.push_back(
          {slice.profile, slice.group, std::make_shared<const NodeBits>(inside ? members & nodes : members - nodes)});
    } else if (meets == inside) {
      kept.slices_.push_back(slice);
    }
  }
  return kept;
}

NodeSet NodeSet::selectedBy(const Selector& selector) const {
  return empty() ? *this : among(selector.select(*index_));
}

std::map<std::string, NodeSet> NodeSet::byKernel() const {
  std::map<std::string, NodeSet> sets;
  if (empty()) return sets;
  for (const auto& [kernel, nodes] : index_->kernels().byValue) {
    if (NodeSet some = among(nodes); !some.empty()) sets.emplace(kernel, std::move(some));
  }
  return sets;
}

std::vector<std::pair<Taint, NodeSet>> NodeSet::barriers(View tolerations, std::size_t most) const {
  std::vector<std::pair<Taint, NodeSet>> found;
  if (empty() || index_->taints().empty()) return found;
  const NodeBits own = bits();
  forEachBarrier(*index_, tolerations, [&](std::string_view key, std::string_view effect, const NodeBits& closed) {
    if (closed.meets(own)) found.emplace_back(Taint{std::string(key), "", std::string(effect)}, among(closed));
    return found.size() < most;
  });
  return found;
}

NodeSet NodeSet::asGuess() const {
  NodeSet guess = *this;
  guess.guessedAmong_ = count();
  return guess;
}

std::size_t NodeSet::count() const {
  std::size_t total = 0;
  for (const auto& slice : slices_) total += slice.members().count();
  return total;
}

NodeBits NodeSet::bits() const {
  NodeBits all;
  for (const auto& slice : slices_) all |= slice.members();
  return all;
}

Strings NodeSet::names(std::size_t most) const {
  std::vector<std::string_view> names;
  for (const auto& slice : slices_) {
    // Members are sorted, so most slices are done with after one look.
    const NodeBits& members = slice.members();
    for (auto position = members.next(); position != NodeBits::kNone; position = members.next(position + 1)) {
      const std::string_view name = index_->at(position).name;
      if (names.size() == most && name >= names.back()) break;
      names.insert(std::ranges::upper_bound(names, name), name);
      names.resize(std::min(names.size(), most));
    }
  }
  return {names.begin(), names.end()};
}

std::string NodeSet::describe() const {
  return AffectedNodes{names(kNamedNodes), count()}.describe();
}

AffectedNodes NodeSet::affected() const {
  return {names(kNamedNodes), count(), guessedAmong_, bits()};
}

NodeSet NodeSet::changing(const NodeSet& some, const std::function<void(NodeProfile&)>& change,
                          std::list<NodeProfile>& changed) const {
  const NodeBits chosen = some.bits();
  NodeSet all = among(chosen);
  for (auto& slice : all.slices_) {
    change(changed.emplace_back(*slice.profile));
    slice.profile = &changed.back();
  }
  const NodeSet rest = outside(chosen);
  all.slices_.insert(all.slices_.end(), rest.slices_.begin(), rest.slices_.end());
  std::ranges::stable_sort(all.slices_, std::less(), &Slice::group);
  return all;
}

}  // namespace preflight::rules
