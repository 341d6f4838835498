#include "rules/cluster/state.hpp"

#include "rules/cluster/essentials.hpp"
#include "rules/cluster/node_set.hpp"

namespace preflight::rules {

ClusterState::ClusterState()
    : nodes_(std::make_shared<const NodeIndex>()), pools_(std::make_shared<const std::vector<Pool>>()) {
  objects_.fill(std::make_shared<Objects>());
}

bool ClusterState::autoscales() const {
  return nodes_->autoscaled() || !objects(Kind::NodePool).empty() ||
         find(Kind::ConfigMap, "kube-system", kAutoscalerStatus).present();
}

const StoredObject* ClusterState::entry(Kind kind, std::string_view ns, std::string_view name) const {
  const auto& all = objects(kind);
  if (all.empty()) return nullptr;
  const auto found = all.find(fmt::format("{}/{}", ns, name));
  if (found != all.end()) return &found->second;
  // A manifest without a namespace lands in the one that it is applied to.
  return ns.empty() ? nullptr : entry(kind, "", name);
}

View ClusterState::find(Kind kind, std::string_view ns, std::string_view name) const {
  const auto* found = entry(kind, ns, name);
  return found != nullptr ? found->view() : View();
}

View ClusterState::running(View object) const {
  const auto kind = kindOf(object);
  const auto* found = kind ? entry(*kind, "", nameOf(object)) : nullptr;
  return found != nullptr && found->running ? View(*found->running) : View();
}

Objects& ClusterState::objectsToChange(Kind kind) {
  auto& objects = objects_[indexOf(kind)];
  if (objects.use_count() > 1) objects = std::make_shared<Objects>(*objects);
  return *objects;
}

void ClusterState::suppose(Kind kind, View object) {
  StoredObject& slot = objectsToChange(kind)[StateBuilder::keyOf(kind, object)];
  slot.planned = true;
  slot.whatIf = object;
}

void ClusterState::supposeGone(Kind kind, std::string_view name) {
  std::erase_if(objectsToChange(kind), [&](const auto& entry) { return nameOf(entry.second.view()) == name; });
}

View ClusterState::activePolicy() const {
  const StoredObject* oldest = nullptr;
  for (const auto& [key, policy] : objects(Kind::ClusterPolicy)) {
    const auto rank = [](const StoredObject& object) {
      return std::pair(!object.stored, std::string_view(object.created));
    };
    if (oldest == nullptr || rank(policy) < rank(*oldest)) oldest = &policy;
  }
  return oldest != nullptr ? oldest->view() : View();
}

StateBuilder::StateBuilder(const Catalog& catalog, std::string_view whyUnknown)
    : catalog_(&catalog), reducer_(catalog), hosts_(catalog) {
  for (const auto& info : kKinds) markUnknown(info.id, whyUnknown);
}

std::string StateBuilder::keyOf(Kind kind, View object) {
  if (kind == Kind::Node || kind == Kind::HostFacts) return std::string(nameOf(object));
  return fmt::format("{}/{}", infoOf(kind).namespaced ? namespaceOf(object) : "", nameOf(object));
}

bool StateBuilder::touch(Kind kind, bool changed) {
  dirty_[indexOf(kind)] = dirty_[indexOf(kind)] || changed;
  return changed;
}

bool StateBuilder::storeNode(Node node) {
  reducer_.join(node, hosts_.hostOf(node));
  auto& slot = nodes_[node.name];
  if (slot && *slot == node) return false;
  slot = std::make_shared<const Node>(std::move(node));
  return touch(Kind::Node, true);
}

bool StateBuilder::rejoin(std::string_view name) {
  const auto found = nodes_.find(name);
  return found != nodes_.end() && storeNode(*found->second);
}

bool StateBuilder::putFacts(View document, std::string origin) {
  hosts_.put(document, std::move(origin));
  return rejoin(nameOf(document));
}

bool StateBuilder::store(Kind kind, View object, bool planned) {
  if (kind == Kind::Node) return storeNode(reducer_.reduce(object));
  // Facts come with the cluster, not with what is checked.
  if (kind == Kind::HostFacts) return !planned && putFacts(object, "");
  Json kept = essentials(kind, object);
  if (kept.is_null()) return erase(kind, object);
  StoredObject& slot = objects_[indexOf(kind)][keyOf(kind, object)];
  (planned ? slot.planned : slot.stored) = true;
  if (!planned) slot.created = object["metadata"]["creationTimestamp"].str();
  touch(kind, planned);
  if (slot.json && *slot.json == kept) return false;
  slot.json = std::make_shared<const Json>(std::move(kept));
  if (!planned) slot.running = slot.json;
  return touch(kind, true);
}

bool StateBuilder::put(Kind kind, View object) {
  return store(kind, object, false);
}

void StateBuilder::plan(Kind kind, View object) {
  store(kind, object, true);
}

bool StateBuilder::erase(Kind kind, View object) {
  const auto key = keyOf(kind, object);
  if (kind == Kind::HostFacts) {
    hosts_.erase(key);
    return rejoin(key);
  }
  return touch(kind, (kind == Kind::Node ? nodes_.erase(key) : objects_[indexOf(kind)].erase(key)) > 0);
}

bool StateBuilder::keepOnly(Kind kind, const std::set<std::string>& keys) {
  if (kind == Kind::HostFacts) {
    bool changed = false;
    for (const auto& name : hosts_.names()) {
      if (!keys.contains(name)) changed = erase(kind, nested("metadata.name", name)) || changed;
    }
    return changed;
  }
  const auto gone = [&](const auto& entry) { return !keys.contains(entry.first); };
  return touch(kind,
               (kind == Kind::Node ? std::erase_if(nodes_, gone) : std::erase_if(objects_[indexOf(kind)], gone)) > 0);
}

bool StateBuilder::markKnown(Kind kind) {
  return !std::exchange(state_.whyUnknown_[indexOf(kind)], {}).empty();
}

bool StateBuilder::markUnknown(Kind kind, std::string_view why) {
  const auto reason = fmt::format("{} {}", infoOf(kind).plural, why);
  return std::exchange(state_.whyUnknown_[indexOf(kind)], reason) != reason;
}

Strings StateBuilder::doubtsOfHosts(Time now) const {
  Strings doubts = hosts_.doubts(nodes_, now);
  const auto shownByFacts = [](const auto& entry) {
    return entry.second->profile->gpu && !entry.second->ownProfile->gpu;
  };
  if (std::ranges::none_of(nodes_, shownByFacts)) return doubts;
  AffectedNodes unseen;
  for (const auto& [name, node] : nodes_) {
    const NodeProfile& profile = *node->profile;
    if (profile.isLinux && !profile.gpu && !profile.scannedByNfd && !profile.host().knows("gpuOnBus"))
      unseen.add({{name}, 1});
  }
  if (unseen.count > 0)
    doubts.push_back(fmt::format("neither labels nor host facts show whether there is a GPU on {}", unseen.describe()));
  return doubts;
}

void StateBuilder::updatePools() {
  for (const auto& name : std::exchange(standIns_, {})) touch(Kind::Node, nodes_.erase(name) > 0);
  std::vector<Pool> pools;
  for (const auto& [key, stored] : objects_[indexOf(Kind::NodePool)]) {
    auto pool = Pool::of(stored.view(), *catalog_);
    if (!pool) continue;
    pools.push_back(std::move(*pool));
    const auto isItsOwn = [&](const auto& entry) { return entry.second->label(kNodePoolLabel) == pools.back().name; };
    if (!pools.back().onlyGpus || std::ranges::any_of(nodes_, isItsOwn)) continue;

    const View reference = stored.view().at("spec.template.spec.nodeClassRef");
    View nodeClass;
    if (const auto kind = kindOf(reference["group"].text() + "/v1", reference["kind"].str());
        kind && isKarpenterKind(*kind)) {
      const auto found = objects_[indexOf(*kind)].find("/" + reference["name"].text());
      if (found != objects_[indexOf(*kind)].end()) nodeClass = found->second.view();
    }
    const Json node = pools.back().standIn(nodeClass, *catalog_);
    standIns_.emplace(nameOf(node));
    storeNode(reducer_.reduce(node));
  }
  state_.pools_ = std::make_shared<const std::vector<Pool>>(std::move(pools));
}

std::shared_ptr<const ClusterState> StateBuilder::snapshot() {
  const auto changesPools = [&](const KindInfo& info) {
    return dirty_[indexOf(info.id)] && (info.id == Kind::Node || isKarpenterKind(info.id));
  };
  if (std::ranges::any_of(kKinds, changesPools)) updatePools();
  for (const auto& info : kKinds) {
    const auto index = indexOf(info.id);
    if (!std::exchange(dirty_[index], false)) continue;
    if (info.id == Kind::Node) {
      state_.nodes_ = std::make_shared<const NodeIndex>(nodes_, reducer_.keys(), *state_.nodes_);
      reducer_.sweep();
      hosts_.sweep();
    } else {
      state_.objects_[index] = std::make_shared<Objects>(objects_[index]);
    }
  }
  return std::make_shared<const ClusterState>(state_);
}

}  // namespace preflight::rules
