#include "rules/cluster/node_index.hpp"

#include "rules/objects/kind.hpp"

namespace preflight::rules {
namespace {

std::string_view keyOfLabel(const std::shared_ptr<const Label>& label) {
  return label->key;
}

void noteDifferences(const Node& first, const Node& other, std::set<std::string_view>& varying) {
  auto a = first.labels.begin();
  auto b = other.labels.begin();
  while (a != first.labels.end() && b != other.labels.end()) {
    if (*a == *b) {
      ++a;
      ++b;
      continue;
    }
    auto& earlier = (*a)->key <= (*b)->key ? a : b;
    varying.insert((*earlier++)->key);
  }
  for (; a != first.labels.end(); ++a) varying.insert((*a)->key);
  for (; b != other.labels.end(); ++b) varying.insert((*b)->key);
}

}  // namespace

std::optional<std::string_view> Node::label(std::string_view key) const {
  const auto found = std::ranges::lower_bound(labels, key, {}, keyOfLabel);
  if (found == labels.end() || (*found)->key != key) return std::nullopt;
  return (*found)->value;
}

NodeIndex::NodeIndex(const NodesByName& nodes) {
  byName_.reserve(nodes.size());
  std::unordered_map<const NodeProfile*, std::size_t> positions;
  for (const auto& [name, node] : nodes) {
    byName_.push_back(node);
    const auto [position, isNew] = positions.emplace(node->profile.get(), groups_.size());
    if (isNew) groups_.push_back({.profile = node->profile.get()});
    NodeGroup& group = groups_[position->second];
    group.members.push_back(node.get());
    noteDifferences(*group.members.front(), *node, group.varyingLabels);
  }
  for (const auto& group : groups_) {
    anyGpuNode_ = anyGpuNode_ || group.profile->gpu;
    gpuNodesMayCome_ = gpuNodesMayCome_ || group.profile->scannedByNfd || !group.profile->cloud.empty();
  }
}

const Node* NodeIndex::find(std::string_view name) const {
  const auto found =
      std::ranges::lower_bound(byName_, name, {}, [](const auto& node) { return std::string_view(node->name); });
  return found != byName_.end() && (*found)->name == name ? found->get() : nullptr;
}

std::shared_ptr<const Node> NodeReducer::reduce(View object) {
  Node node{
      .name = std::string(nameOf(object)),
      .profile = *profiles_.insert(std::make_shared<const NodeProfile>(NodeProfile::of(object, *catalog_))).first};
  const auto& labels = labelsOf(object).entries();
  node.labels.reserve(labels.size() + 1);
  for (const auto& [key, value] : labels) node.labels.push_back(intern(key, value.text()));

  // The operator adds this label as soon as a policy exists, and selectors rely on it.
  constexpr std::string_view present = "nvidia.com/gpu.present";
  if (node.profile->detectedByNfd && !node.label(present)) {
    node.labels.insert(std::ranges::lower_bound(node.labels, present, {}, keyOfLabel), intern(present, "true"));
  }
  return std::make_shared<const Node>(std::move(node));
}

std::shared_ptr<const Label> NodeReducer::intern(std::string_view key, std::string value) {
  auto& label = labels_[fmt::format("{}:{}{}", key.size(), key, value)];
  if (!label) label = std::make_shared<const Label>(Label{std::string(key), std::move(value)});
  return label;
}

void NodeReducer::sweep() {
  std::erase_if(profiles_, [](const auto& profile) { return profile.use_count() == 1; });
  std::erase_if(labels_, [](const auto& entry) { return entry.second.use_count() == 1; });
}

}  // namespace preflight::rules
