#include "rules/stack/placement.hpp"

#include <algorithm>
#include <set>

#include "rules/base/json.hpp"
#include "rules/stack/coming_offers.hpp"

namespace preflight::rules {
namespace {

using Cause = Obstacle::Cause;

// The pod's spec with what admission will add to it. Null if that is nothing.
Json asAdmitted(const Context& context, View podSpec) {
  const auto className = podSpec["runtimeClassName"].str();
  const View scheduling = className.empty() ? View() : context.find(Kind::RuntimeClass, "", className)["scheduling"];
  // These clouds run the admission plugin ExtendedResourceToleration.
  const bool toleratesRequests =
      std::ranges::none_of(podSpec["tolerations"].items(),
                           [](View some) {
                             return some["key"].str().starts_with("nvidia.com/") && some["operator"].str() == "Exists";
                           }) &&
      runsOnManagedCloud(context);
  if (scheduling.empty() && !toleratesRequests) return nullptr;
  Json spec = copyOf(podSpec);
  Json tolerations = podSpec["tolerations"].isArray() ? copyOf(podSpec["tolerations"]) : Json::array();
  for (const View toleration : scheduling["tolerations"].items()) tolerations.push_back(copyOf(toleration));
  for (const auto& [resource, amount] : toleratesRequests ? requestsOf(podSpec) : Amounts())
    tolerations.push_back({{"key", resource}, {"operator", "Exists"}, {"effect", "NoSchedule"}});
  spec["tolerations"] = std::move(tolerations);
  if (scheduling["nodeSelector"].isObject()) {
    spec["nodeSelector"] = copyOf(scheduling["nodeSelector"]);
    for (const auto& [key, value] : podSpec["nodeSelector"].entries()) spec["nodeSelector"][key] = copyOf(value);
  }
  return spec;
}

// Narrows the nodes and pools down as the scheduler would, and names the step that leaves none.
class Narrowing {
 public:
  Narrowing(const Context& context, View podSpec, bool asItIs)
      : context_(context),
        spec_(podSpec),
        asItIs_(asItIs),
        coming_(asItIs ? ComingOffers() : ComingOffers::of(context)),
        left_{context.allNodes().where([](const NodeProfile& node) { return !node.standIn; })} {
    for (const auto& pool : context.pools()) {
      if (pool.onDemand && pool.ready) left_.pools.push_back(&pool);
    }
  }

  Placement run() {
    left_.obstacle = findObstacle();
    return std::move(left_);
  }

 private:
  std::optional<Obstacle> findObstacle() {
    for (const auto& [resource, amount] : requestsOf(spec_)) {
      const auto suffices = [&, wanted = amount](std::optional<std::int64_t> most) {
        return most.value_or(wanted) >= wanted;
      };
      if (!keep(left_.nodes.where(
                    [&, &name = resource](const NodeProfile& node) { return suffices(mostOn(node, name)); }),
                [&, &name = resource](const Pool& pool) { return suffices(mostIn(pool, name)); }))
        return byResource(resource, amount);
    }
    if ((!spec_["nodeSelector"].empty() || spec_["affinity"].present()) &&
        !keep(selected(), [&](const Pool& pool) { return pool.suits(spec_, context_.catalog()); }))
      return bySelector();

    const View tolerations = spec_["tolerations"];
    const auto isTolerated = [&](const Taint& taint) { return tolerates(tolerations, taint); };
    const bool tainted = !context_.environment().cluster.nodes().taints().empty();
    if (keep(tainted ? left_.nodes.selectedBy(Selector::barring(tolerations).negated()) : left_.nodes,
             [&](const Pool& pool) { return std::ranges::all_of(pool.taints, isTolerated); }))
      return std::nullopt;
    const Taint taint = left_.nodes.empty() ? *std::ranges::find_if_not(left_.pools.front()->taints, isTolerated)
                                            : left_.nodes.barriers(tolerations, 1).front().first;
    return Obstacle{
        Cause::Taint,
        fmt::format("it does not tolerate the taint {}:{} of {}", clip(taint.key), taint.effect, whatIsLeft()),
        fmt::format("add the toleration {{key: {}, operator: Exists, effect: {}}}", clip(taint.key), taint.effect),
        "tolerations", requestsOf(spec_).contains(taint.key)};
  }

  std::optional<std::int64_t> mostOn(const NodeProfile& node, const std::string& resource) const {
    const auto most = mostOnOffer(node, resource, coming_);
    // A GPU that is unhealthy now is no reason to change the workload.
    if (most && !asItIs_ && node.capacity.contains(resource)) return std::max(*most, node.capacity.at(resource));
    return most || !asItIs_ ? most : (node.allocatable.contains(resource) ? node.allocatable.at(resource) : 0);
  }

  std::optional<std::int64_t> mostIn(const Pool& pool, const std::string& resource) const {
    if (!isPluginResource(resource)) return 0;
    const bool shares = coming_.shares > 0 || coming_.unknown ||
                        left_.nodes.any([](const NodeProfile& node) { return node.replicas > 1; });
    const auto lacksMig = [](const auto& type) {
      return !isOneOf(type.second->family, {"ampere", "hopper", "blackwell"});
    };
    if (resource.starts_with("nvidia.com/mig-") && pool.onlyGpus && !pool.types.empty() &&
        std::ranges::all_of(pool.types, lacksMig))
      return 0;
    return resource != "nvidia.com/gpu" || shares ? std::nullopt : pool.mostGpusFor(spec_);
  }

  // Leaves them as they were if none would remain.
  bool keep(NodeSet nodes, const std::function<bool(const Pool&)>& suits) {
    std::vector<const Pool*> pools = left_.pools;
    std::erase_if(pools, [&](const Pool* pool) { return !suits(*pool); });
    if (nodes.empty() && pools.empty()) return false;
    left_.nodes = std::move(nodes);
    left_.pools = std::move(pools);
    return true;
  }

  std::set<std::string> selectorKeys() const {
    std::set<std::string> keys;
    for (const auto& [key, value] : spec_["nodeSelector"].entries()) keys.emplace(key);
    for (const View term : affinityTermsOf(spec_)) {
      for (const View expression : term["matchExpressions"].items()) keys.insert(expression["key"].text());
    }
    return keys;
  }

  NodeSet selected() const {
    NodeSet nodes = left_.nodes.selectedBy(context_.placing(spec_));
    if (!nodes.empty() || asItIs_) return nodes;
    // A stack that starts, or that shares its GPUs anew, writes other labels.
    const auto keys = selectorKeys();
    const auto hasKey = [&](std::string_view start) {
      return std::ranges::any_of(keys, [&](const auto& key) { return key.starts_with(start); });
    };
    const bool byGpu = hasKey("nvidia.com/");
    if (context_.environment().cluster.expectsLabels() && hasKey("feature.node.")) return left_.nodes;
    return left_.nodes.where([&](const NodeProfile& node) {
      const bool relabelled = coming_.unknown || coming_.mig || (coming_.shares > 0 && coming_.shares != node.replicas);
      return node.allocatableGpu ? byGpu && relabelled : byGpu || hasKey("feature.node.");
    });
  }

  std::string whatIsLeft() const {
    return left_.nodes.empty() ? "pool " + clip(left_.pools.front()->name) : left_.nodes.describe();
  }

  Obstacle byResource(const std::string& resource, std::int64_t amount) const {
    std::int64_t most = 0;
    Strings offers;
    for (const auto* pool : left_.pools) {
      most = std::max(most, mostIn(*pool, resource).value_or(0));
      addOnce(offers, "nvidia.com/gpu");
    }
    left_.nodes.any([&](const NodeProfile& node) {
      most = std::max(most, mostOn(node, resource).value_or(0));
      for (const auto& [name, offered] : node.allocatable) {
        if (most == 0 && offered > 0) addOnce(offers, clip(name));
      }
      return false;
    });

    const std::string_view holders = context_.pools().empty() ? "node" : "node or pool";
    const auto field = fieldOfRequest(spec_, resource);
    if (most > 0)
      return {Cause::Amount,
              fmt::format("it asks for {} {}, and no {} has more than {}", amount, clip(resource), holders, most),
              fmt::format("ask for at most {}, as one pod cannot span nodes", most), field};
    if (const auto stalled = std::ranges::find(context_.pools(), false, &Pool::ready);
        offers.empty() && stalled != context_.pools().end())
      return {Cause::PoolNotReady,
              fmt::format("no node offers {}, and the pool {} is not Ready", clip(resource), clip(stalled->name)),
              "see why: " + shellCommand({"kubectl", "describe", "nodepool", clip(stalled->name)}), field};
    if (offers.empty())
      return {Cause::NoGpus, fmt::format("no {} offers {}, or any other GPU", holders, clip(resource)),
              "add a GPU node, and see that a device plugin or the GPU Operator serves it", field};
    std::ranges::sort(offers);
    return {Cause::Resource, fmt::format("no {} offers {}, only {}", holders, clip(resource), clip(join(offers))),
            offers.size() == 1 ? "ask for " + offers.front() : "ask for one of those", field};
  }

  std::string wantedValueOf(const std::string& key) const {
    for (const View term : spec_["nodeSelector"][key].present() ? std::vector<View>() : affinityTermsOf(spec_)) {
      for (const View expression : term["matchExpressions"].items()) {
        if (expression["key"].str() == key) return expression["values"].item(0).text();
      }
    }
    return spec_["nodeSelector"][key].text();
  }

  // The values that the nodes have, those that hold the wanted one or begin like it first.
  Strings valuesOf(const std::string& key) const {
    const NodeBits nodes = left_.nodes.bits();
    Strings values;
    for (const auto& [value, holders] : context_.environment().cluster.nodes().labelAsItIs(key).byValue) {
      if (holders.meets(nodes)) values.push_back(clip(value));
    }
    for (const auto* pool : left_.pools) {
      for (const auto& value : pool->valuesOf(key)) addOnce(values, clip(value));
    }
    const auto wanted = wantedValueOf(key);
    const auto unlikeness = [&](const std::string& value) {
      return std::tuple(!contains(value, wanted), wanted.end() - std::ranges::mismatch(wanted, value).in1,
                        std::string_view(value));
    };
    std::ranges::sort(values, {}, unlikeness);
    values.resize(std::min<std::size_t>(values.size(), 3));
    return values;
  }

  Obstacle bySelector() const {
    Obstacle obstacle{Cause::Selector, "", "select labels that those nodes have",
                      spec_["nodeSelector"].empty() ? "affinity" : "nodeSelector"};
    Strings labels;
    for (const auto& key : selectorKeys()) {
      const Strings values = valuesOf(key);
      const View wanted = spec_["nodeSelector"][key];
      if (wanted.present() && has(values, wanted.text())) continue;
      labels.push_back(values.empty() ? "no label " + clip(key)
                                      : fmt::format("{}={}", clip(key), join(values, " or ")));
      if (wanted.present()) obstacle.field = "nodeSelector." + key;
      if (wanted.present() && !values.empty()) obstacle.advice = fmt::format("select {}={}", clip(key), values.front());
    }
    obstacle.what =
        fmt::format("its {} matches no node with its GPUs{}{}", obstacle.field.substr(0, obstacle.field.find('.')),
                    labels.empty() ? "" : "; those have ", join(labels));
    return obstacle;
  }

  const Context& context_;
  View spec_;
  bool asItIs_;
  ComingOffers coming_;
  Placement left_;
};

}  // namespace

Placement Placement::of(const Context& context, View podSpec, bool asItIs) {
  const Json admitted = asItIs ? Json() : asAdmitted(context, podSpec);
  return Narrowing(context, admitted.is_null() ? podSpec : View(admitted), asItIs).run();
}

bool runsOnManagedCloud(const Context& context) {
  return context.allNodes().any([](const NodeProfile& node) { return isOneOf(node.cloud, {"gke", "eks", "aks"}); });
}

bool isForSharingScheduler(const Catalog& catalog, View podSpec) {
  return podSpec["schedulerName"].str().starts_with("hami") ||
         std::ranges::any_of(requestsOf(podSpec), [&](const auto& request) {
           return has(catalog.providers.schedulerResources, request.first);
         });
}

std::optional<std::string> meantResource(const Catalog& catalog, const std::string& name) {
  if (isPluginResource(name) || has(catalog.providers.schedulerResources, name)) return std::nullopt;
  // Kata's plugin offers pgpu, and older sharing plugins offer vgpu.
  const auto rest = lowercase(name.substr(name.find('/') + 1));
  if (isOneOf(rest, {"pgpu", "vgpu"})) return std::nullopt;
  const Strings known{"gpu", "gpu.shared"};
  const auto meant = has(known, rest) ? rest : (rest == "gpus" ? "gpu" : nearMiss(rest, known));
  return meant ? std::optional("nvidia.com/" + *meant) : std::nullopt;
}

std::string fieldOfRequest(View podSpec, std::string_view resource) {
  for (const auto& [container, path] : containersOf(podSpec)) {
    for (const auto* list : {"limits", "requests"}) {
      if (container["resources"][list][resource].present())
        return fmt::format("{}.resources.{}.{}", path, list, resource);
    }
  }
  return "containers";
}

}  // namespace preflight::rules
