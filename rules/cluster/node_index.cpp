#include "rules/cluster/node_index.hpp"

#include "rules/objects/kind.hpp"

namespace preflight::rules {
namespace {

constexpr std::string_view kPresentLabel = "nvidia.com/gpu.present";

}  // namespace

const NodeBits& Holders::of(std::string_view value) const {
  static const NodeBits none;
  const auto found = byValue.find(value);
  return found != byValue.end() ? found->second : none;
}

void Holders::add(std::string_view value, std::size_t begin, std::size_t end) {
  all.add(begin, end);
  byValue[value].add(begin, end);
}

NodeIndex::NodeIndex(const NodesByName& nodes, const LabelKeys& keys, const NodeIndex& earlier)
    : byName_(nodes.size()), all_(0, nodes.size()) {
  std::unordered_map<const NodeProfile*, std::size_t> groupOfProfile;
  // Each node with its rank by name.
  std::vector<std::vector<std::pair<std::size_t, std::shared_ptr<const Node>>>> grouped;
  for (std::size_t rank = 0; const auto& [name, node] : nodes) {
    const auto [group, isNew] = groupOfProfile.try_emplace(node->profile.get(), grouped.size());
    if (isNew) grouped.emplace_back();
    grouped[group->second].emplace_back(rank++, node);
  }
  nodes_.reserve(nodes.size());
  for (auto& members : grouped) {
    const NodeProfile& profile = *members.front().second->profile;
    groups_.push_back({&profile, NodeBits(nodes_.size(), nodes_.size() + members.size())});
    anyGpuNode_ = anyGpuNode_ || profile.gpu;
    anyStandIn_ = anyStandIn_ || profile.standIn;
    autoscaled_ = autoscaled_ || profile.autoscaled;
    gpuNodesMayCome_ = gpuNodesMayCome_ || profile.scannedByNfd || !profile.cloud.empty();
    for (auto& [rank, node] : members) {
      const std::size_t position = byName_[rank] = nodes_.size();
      if (!node->kernel.empty()) kernels_.add(node->kernel, position, position + 1);
      if (const auto present = node->presentByFacts || node->presentByNfd ? std::nullopt : node->label(kPresentLabel))
        presentAsItIs_.add(*present, position, position + 1);
      for (const auto& taint : node->taints)
        taints_[{taint.key, taint.effect}].add(taint.value, position, position + 1);
      nodes_.push_back(std::move(node));
    }
  }
  for (const auto& entry : keys) labels_.try_emplace(labels_.end(), entry.first);
  inheritLabels(earlier);
}

// Reading a label of every node again would be much of what one node's change costs.
void NodeIndex::inheritLabels(const NodeIndex& earlier) {
  std::vector<NodeBits::Move> moves;
  for (std::size_t from = 0; const std::size_t to : earlier.positionsIn(*this)) {
    if (!moves.empty() && moves.back().from + moves.back().count == from &&
        moves.back().to + moves.back().count == to) {
      ++moves.back().count;
    } else if (to != NodeBits::kNone) {
      moves.push_back({from, to, 1});
    }
    ++from;
  }
  const NodeBits fresh = all_ - earlier.all_.after(moves);
  for (auto& [key, lazy] : labels_) {
    const auto theirs = earlier.labels_.find(key);
    if (theirs == earlier.labels_.end() || !theirs->second.wanted) continue;
    Holders& holders = lazy.holders;
    holders.all = theirs->second.holders.all.after(moves);
    for (const auto& [value, nodes] : theirs->second.holders.byValue) {
      // A value's text lives only as long as a node that has it.
      if (NodeBits left = nodes.after(moves); !left.empty()) holders.byValue.emplace(value, std::move(left));
    }
    for (auto position = fresh.next(); position != NodeBits::kNone; position = fresh.next(position + 1)) {
      if (const auto value = at(position).label(key)) holders.add(*value, position, position + 1);
    }
    std::call_once(lazy.filled, [] {});
  }
}

void NodeIndex::fill(std::string_view key, Holders& holders) const {
  NodeLabels::SearchHint place;
  // Equal labels are one object, and neighbours that have it are added together.
  const Label* shared = nullptr;
  for (std::size_t begin = 0, end = 0; end <= nodes_.size(); ++end) {
    const Label* label = end < nodes_.size() ? at(end).labels.find(key, place) : nullptr;
    if (label == shared) continue;
    if (shared != nullptr) holders.add(shared->value, begin, end);
    shared = label;
    begin = end;
  }
}

NodeBits NodeIndex::named(std::string_view name) const {
  const auto found = std::ranges::lower_bound(
      byName_, name, {}, [&](std::size_t position) { return std::string_view(at(position).name); });
  return found != byName_.end() && at(*found).name == name ? NodeBits(*found, *found + 1) : NodeBits();
}

const Node* NodeIndex::find(std::string_view name) const {
  const NodeBits found = named(name);
  return found.empty() ? nullptr : &at(found.next());
}

const Holders& NodeIndex::label(std::string_view key) const {
  static const Holders none;
  const auto found = labels_.find(key);
  if (found == labels_.end()) return none;
  LazyHolders& lazy = found->second;
  std::call_once(lazy.filled, [&] { fill(key, lazy.holders); });
  if (!lazy.wanted) lazy.wanted = true;
  return lazy.holders;
}

const Holders& NodeIndex::labelAsItIs(std::string_view key) const {
  return key == kPresentLabel ? presentAsItIs_ : label(key);
}

// A builder keeps a node's record for as long as the node stays the same.
std::vector<std::size_t> NodeIndex::positionsIn(const NodeIndex& other) const {
  std::vector<std::size_t> positions(nodes_.size(), NodeBits::kNone);
  auto theirs = other.byName_.begin();
  for (const std::size_t position : byName_) {
    const Node* node = &at(position);
    while (theirs != other.byName_.end() && &other.at(*theirs) != node && other.at(*theirs).name < node->name) ++theirs;
    if (theirs != other.byName_.end() && &other.at(*theirs) == node) positions[position] = *theirs++;
  }
  return positions;
}

NodeBits NodeIndex::differingFrom(const NodeIndex& other) const {
  NodeBits differing;
  for (std::size_t position = 0; const std::size_t theirs : positionsIn(other)) {
    if (theirs == NodeBits::kNone) differing.add(position, position + 1);
    ++position;
  }
  return differing;
}

Node NodeReducer::reduce(View object) {
  Node node{.name = std::string(nameOf(object)),
            .profile = *profiles_.insert(std::make_shared<const NodeProfile>(NodeProfile::of(object, *catalog_))).first,
            .kernel = kernelOf(object),
            .taints = lastingTaints(object)};
  Labels labels;
  for (const auto& [key, value] : labelsOf(object).entries()) labels.push_back(labels_.intern(key, value.text()));
  node.labels = labels_.share(labels);
  node.ownProfile = node.profile;
  node.bootId = object.at("status.nodeInfo.bootID").str();
  node.cordoned = object.at("spec.unschedulable").flag();
  node.ready = isReady(object);
  node.waivers = annotationsOf(object)[kIgnoreAnnotation].str();
  node.presentByNfd = node.profile->detectedByNfd && !node.label(kPresentLabel);
  if (node.presentByNfd) addPresentLabel(node);
  return node;
}

// The operator adds it as soon as NFD has seen a GPU and a policy exists, and selectors rely on it.
void NodeReducer::addPresentLabel(Node& node) {
  node.labels = labels_.with(node.labels, kPresentLabel, "true");
}

void NodeReducer::join(Node& node, std::shared_ptr<const Host> host) {
  if (std::exchange(node.presentByFacts, false)) node.labels = labels_.without(node.labels, kPresentLabel);
  node.profile = node.ownProfile;
  if (!host) return;
  node.presentByFacts = host->fact("gpuOnBus") == "yes" && !node.profile->scannedByNfd && !node.label(kPresentLabel);
  if (node.presentByFacts) addPresentLabel(node);
  node.profile = *profiles_.insert(std::make_shared<const NodeProfile>(node.ownProfile->with(std::move(host)))).first;
}

void NodeReducer::sweep() {
  std::erase_if(profiles_, [](const auto& profile) { return profile.use_count() == 1; });
  labels_.sweep();
}

}  // namespace preflight::rules
