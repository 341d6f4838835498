#include <numeric>

#include "rules/diagnosis/node_health.hpp"
#include "rules/stack/offers.hpp"

namespace preflight::rules {
namespace {

struct Shortfall {
  std::string subject;
  std::string what;
  std::string advice;
  // The operand whose log would tell, if not the plugin.
  std::string_view witness;
};

std::optional<Shortfall> shortfallOf(const Scene& scene, const Node& node) {
  const NodeProfile& profile = *node.profile;
  const Offers offers = Offers::of(scene.context, profile);
  const std::string checkKernel =
      "on {node}, look for Xid errors in dmesg, and see whether nvidia-smi -L lists every GPU that lspci does";
  const auto fewerThan = [&](const std::string& what) {
    return Shortfall{fmt::format("fewer {} {}", offers.present, what),
                     fmt::format("only {} of the {} are on offer on {{nodes}}", offers.present, what), checkKernel};
  };
  switch (offers.shortfall) {
    case Offers::Shortfall::InvalidLayout:
      return Shortfall{
          "invalid layout",
          "the MIG layout on {nodes} does not fit the strategy single, so nvidia.com/gpu.product says MIG-INVALID",
          scene.standsAlone()
              ? "give all its GPUs one profile, or set the plugin's migStrategy to mixed, which renames the resources"
              : "give all its GPUs one profile with the label nvidia.com/mig.config, which stops the GPU pods there, "
                "or set mig.strategy=mixed, which renames the resources on every MIG node",
          "GPU Feature Discovery"};
    case Offers::Shortfall::Unhealthy: {
      const auto& [resource, capacity] = *profile.capacity.begin();
      const auto usable = profile.allocatable.contains(resource) ? profile.allocatable.at(resource) : 0;
      return Shortfall{fmt::format("unhealthy {} {} {}", resource, usable, capacity),
                       fmt::format("only {} of {} {} are allocatable on {{nodes}}", usable, capacity, clip(resource)),
                       checkKernel + "; the plugin never takes a device back, so delete its pod once the GPU is sound"};
    }
    case Offers::Shortfall::Nothing:
      return Shortfall{"none", "no GPU is on offer on {nodes}, under nvidia.com/gpu or any other name"};
    case Offers::Shortfall::FewerThanCounted:
      return fewerThan(fmt::format("{} devices that GPU Feature Discovery counts", profile.countedDevices));
    case Offers::Shortfall::FewerThanBuilt:
      return fewerThan(fmt::format("{} GPUs of instance type {}", profile.instance->gpus,
                                   clip(node.label(kInstanceTypeLabel).value_or(""))));
    case Offers::Shortfall::FewerThanOnBus: {
      Shortfall onBus = fewerThan(fmt::format("{} GPUs that host facts show on the PCI bus", profile.host().gpuCount));
      onBus.advice += "; if one is not meant for pods, annotate the node gpu-preflight/ignore=gpus-not-offered";
      return onBus;
    }
    case Offers::Shortfall::None:
      break;
  }
  return std::nullopt;
}

// Equal for nodes that should offer the same, and empty if nothing tells what a node is like.
std::string likenessOf(const Catalog& catalog, const Node& node) {
  std::string likeness = node.profile->gpuProduct + std::string(poolOf(catalog, node));
  if (likeness.empty()) return likeness;
  return fmt::format("{} {} {} {} {}", likeness, node.label(kInstanceTypeLabel).value_or(""), node.profile->migConfig,
                     node.profile->pluginConfig, node.profile->workloadConfig);
}

}  // namespace

void compareWithTwins(Scene& scene, const std::set<std::string>& serving) {
  std::map<std::string, std::map<std::int64_t, Strings>> groups;
  for (const auto& name : serving) {
    const Node& node = *scene.context.node(name);
    const auto likeness = likenessOf(scene.context.catalog(), node);
    const auto offered = totalOf(node.profile->allocatable);
    if (!likeness.empty() && offered > 0) groups[likeness][offered].push_back(name);
  }
  for (const auto& [likeness, byCount] : groups) {
    const auto usual = std::ranges::max_element(byCount, {}, [](const auto& entry) { return entry.second.size(); });
    for (const auto& [offered, names] : std::ranges::subrange(byCount.begin(), usual)) {
      for (const auto& name : names) {
        scene.faults.push_back(
            {.rule = kGpusNotOffered,
             .severity = Severity::Warning,
             .subject = fmt::format("twins {} {}", likeness, offered),
             .node = name,
             .object = {"Node", "", name},
             .what = fmt::format("only {} GPUs are on offer on {{nodes}}, and {} on each of {} of the same kind",
                                 offered, usual->first, counted(usual->second.size(), "node")),
             .advice = "on {node}, see whether nvidia-smi -L lists every GPU that lspci does; if it is built that way, "
                       "annotate it gpu-preflight/ignore=gpus-not-offered"});
      }
    }
  }
}

bool judgeOffers(Scene& scene, const Node& node, const OperandPods& pods, const OperandRow& plugin) {
  if (!scene.seen.nodes.contains(node.name)) return false;
  const auto shortfall = shortfallOf(scene, node);
  if (!shortfall) return true;

  const ObservedPod* pod = pods.podOf(shortfall->witness.empty() ? &plugin : scene.model.operand(shortfall->witness));
  Fault fault =
      pod != nullptr && pod->ready
          ? examineReady(scene, *pod, fmt::format("{} {}", shortfall->subject, node.profile->gpuProduct))
          : Fault{.advice = "see how the operator's pods fare there: kubectl get pods -n {namespace} -o wide"};
  if (!fault.reading.firm) {
    Clues clues;
    scene.addKernelLog(clues, node.name);
    if (Interpretation kernel = readClues(scene.model, clues, scene.factsOf(node.name)); kernel.firm)
      fault.reading = std::move(kernel);
  }
  const Moment since = scene.lastChange(node.name);
  const bool told =
      fault.reading.known != nullptr && fault.reading.known->whileReady && !fault.reading.known->transient;
  if (!told && since && !scene.older(since, kPluginStart)) {
    scene.noteUnderWay("the " + plugin.name, node.name);
    return false;
  }
  // With no time and no pod to go by, a node that offers nothing may be a new one.
  if (!since && !scene.pasted && pod == nullptr && shortfall->subject == "none") {
    scene.doubts.insert("some GPU nodes offer no GPU, and do not say since when");
    return false;
  }
  fault.rule = kGpusNotOffered;
  fault.subject = shortfall->subject;
  fault.operand = &plugin;
  fault.node = node.name;
  fault.object = {"Node", "", node.name};
  fault.what = shortfall->what +
               (pod != nullptr && pod->ready ? fmt::format(", though the {} pod is Ready", pod->operand->name) : "");
  if (!shortfall->advice.empty()) {
    fault.advice = shortfall->advice;
    fault.arguments.clear();
  }
  scene.faults.push_back(std::move(fault));
  return false;
}

}  // namespace preflight::rules
