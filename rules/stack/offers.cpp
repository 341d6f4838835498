#include "rules/stack/offers.hpp"

namespace preflight::rules {
namespace {

// Whoever gives the plugin a list of devices means it to offer fewer.
bool pluginListsDevices(const Context& context) {
  const auto lists = [](View variable) {
    return variable.present() && !isOneOf(variable["value"].str(), {"all", "void"});
  };
  return lists(context.policy().variable("devicePlugin", "NVIDIA_VISIBLE_DEVICES")) ||
         std::ranges::any_of(context.objects(Kind::DaemonSet), [&](const auto& entry) {
           return lists(pluginContainerOf(entry.second.view().at("spec.template.spec"))
                            .spec["env"]
                            .named("NVIDIA_VISIBLE_DEVICES"));
         });
}

// The labels may be ahead of the plugin, so shares are counted only where the amounts bear them out.
std::int64_t sharesOfEach(const NodeProfile& node, std::int64_t withheld) {
  const auto offered = totalOf(node.allocatable) + withheld;
  const bool mixed = std::ranges::any_of(node.allocatable, [](const auto& entry) {
    return entry.first.starts_with("nvidia.com/mig-") && entry.second > 0;
  });
  return mixed || node.replicas < 2 || offered == node.countedDevices || offered % node.replicas != 0 ? 1
                                                                                                      : node.replicas;
}

}  // namespace

Offers Offers::of(const Context& context, const NodeProfile& node) {
  using enum Shortfall;
  const auto withheld = std::accumulate(
      node.capacity.begin(), node.capacity.end(), std::int64_t{0}, [&](std::int64_t sum, const auto& entry) {
        return sum + entry.second - (node.allocatable.contains(entry.first) ? node.allocatable.at(entry.first) : 0);
      });
  const auto shares = sharesOfEach(node, withheld);
  Offers offers{.present = totalOf(node.allocatable) / shares};
  const bool chosen = node.workloadConfig.starts_with("vm-") || context.once(pluginListsDevices);
  // A MIG layout may leave a GPU without any device.
  const bool whole = isOneOf(node.migConfig, {"", "all-disabled"});
  const auto counted = chosen ? 0 : node.countedDevices;
  const auto built = chosen || !whole ? 0
                                      : std::max<std::int64_t>(node.instance != nullptr ? node.instance->gpus : 0,
                                                               node.host().gpuCount);
  if (const auto most = std::max({(totalOf(node.allocatable) + withheld) / shares, counted, built}); most > 0)
    offers.expected = most;

  if (node.gpuProduct.ends_with("MIG-INVALID")) {
    offers.shortfall = InvalidLayout;
  } else if (withheld > 0) {
    offers.shortfall = Unhealthy;
  } else if (offers.present == 0) {
    offers.shortfall = Nothing;
  } else if (offers.present < counted) {
    offers.shortfall = FewerThanCounted;
  } else if (node.instance != nullptr && offers.present < std::min(built, node.instance->gpus)) {
    offers.shortfall = FewerThanBuilt;
  } else if (offers.present < built) {
    offers.shortfall = FewerThanOnBus;
  } else {
    offers.expected = offers.present;
  }
  return offers;
}

std::string_view poolOf(const Catalog& catalog, const Node& node) {
  for (const auto& label : node.labels.all()) {
    if (matchesAnyGlob(label->key, catalog.providers.poolLabels)) return label->value;
  }
  return {};
}

}  // namespace preflight::rules
