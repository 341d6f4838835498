#include "rules/stack/coming_offers.hpp"

#include <algorithm>

#include "rules/predict/config_faults.hpp"
#include "rules/predict/config_maps.hpp"

namespace preflight::rules {
namespace {

void addConfig(View config, ComingOffers& coming) {
  coming.mig = coming.mig || config.at("flags.migStrategy").str() == "mixed" || config["mig-configs"].present();
  for (const auto& [strategy, block] : config["sharing"].entries()) {
    coming.renames = coming.renames || block["renameByDefault"].flag();
    coming.oneShareEach = coming.oneShareEach || block["failRequestsGreaterThanOne"].flag(strategy == "mps");
    for (const View resource : block["resources"].items())
      coming.shares = std::max(coming.shares, wholeQuantity(resource["replicas"]));
  }
}

}  // namespace

ComingOffers ComingOffers::of(const Context& context) {
  ComingOffers coming;
  for (const auto& [key, map] : context.objects(Kind::ConfigMap)) {
    if (!map.planned) continue;
    coming.unknown = coming.unknown || map.view()["unread"].present();
    for (const auto& [name, text] : map.view()["data"].entries()) {
      if (isGpuSetting(text.str())) addConfig(parsedConfig(context, text.str()), coming);
    }
  }
  for (const auto& [key, plugin] : context.objects(Kind::DaemonSet))
    coming.mig =
        coming.mig ||
        (plugin.planned &&
         pluginContainerOf(plugin.view().at("spec.template.spec")).spec["env"].named("MIG_STRATEGY")["value"].str() ==
             "mixed");
  for (const auto& [key, policy] : context.objects(Kind::ClusterPolicy)) {
    const View name = policy.view().at("spec.devicePlugin.config.name");
    const View running = policy.running ? View(*policy.running) : View();
    coming.mig = coming.mig || (policy.planned && policy.view().at("spec.mig") != running.at("spec.mig") &&
                                policy.view().at("spec.mig.strategy").str() == "mixed");
    if (!policy.planned || name.str().empty() ||
        policy.view().at("spec.devicePlugin.config") == running.at("spec.devicePlugin.config"))
      continue;
    const View data = configMapData(context, name.str());
    coming.unknown = coming.unknown || !data.present();
    for (const auto& [entry, text] : data.entries()) addConfig(parsedConfig(context, text.str()), coming);
  }
  return coming;
}

bool refusesSeveralShares(const Context& context, const NodeProfile& node) {
  const auto setup = PluginSetup::of(context);
  const View data = setup ? configMapData(context, setup->configMap) : View();
  ComingOffers loaded;
  if (data.present()) addConfig(parsedConfig(context, data[setup->entryFor(node.pluginConfig, data)].str()), loaded);
  return loaded.oneShareEach;
}

std::optional<std::int64_t> mostOnOffer(const NodeProfile& node, const std::string& resource,
                                        const ComingOffers& coming) {
  const auto found = node.allocatable.find(resource);
  const std::int64_t now = found != node.allocatable.end() ? found->second : 0;
  if (!node.hasGpu() || !isPluginResource(resource)) return now;
  if (resource.starts_with("nvidia.com/mig-")) {
    const bool capable = node.migCapable.value_or(!matchesAnyGlob(node.gpuProduct, {"*GeForce*", "*Tesla*"}));
    return capable && (coming.mig || coming.unknown || !node.allocatableGpu) ? std::nullopt : std::optional(now);
  }
  // Its stack is yet to come, or is broken, which an audit tells.
  if (!node.allocatableGpu || coming.unknown) return std::nullopt;
  const bool renamed = resource.ends_with(".shared");
  return std::max(now, renamed && !coming.renames ? 0 : totalOf(node.allocatable) / node.replicas * coming.shares);
}

}  // namespace preflight::rules
