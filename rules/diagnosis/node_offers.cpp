#include <numeric>

#include "rules/diagnosis/node_health.hpp"

namespace preflight::rules {
namespace {

// The kubelet keeps the capacity of a plugin that has gone for five minutes.
constexpr std::chrono::minutes kRegistering{6};

// The GPUs, or else the MIG devices, that GPU Feature Discovery has counted.
std::int64_t countedDevices(const Node& node) {
  std::int64_t whole = 0;
  std::int64_t slices = 0;
  for (const auto& label : node.labels.all()) {
    if (label->key == "nvidia.com/gpu.count") whole = wholeQuantity(Json(label->value));
    if (label->key.starts_with("nvidia.com/mig-") && label->key.ends_with(".count"))
      slices += wholeQuantity(Json(label->value));
  }
  return slices > 0 ? slices : whole;
}

struct Shortfall {
  std::string subject;
  std::string what;
  std::string advice;
  // The operand whose log would tell, if not the plugin.
  std::string_view witness;
};

std::optional<Shortfall> shortfallOf(const Scene& scene, const Node& node, const ObservedNode& status) {
  const std::string checkKernel =
      "look for Xid errors with dmesg on {node}, and compare nvidia-smi -L with lspci -d 10de:";
  if (node.label("nvidia.com/gpu.product").value_or("").ends_with("MIG-INVALID")) {
    return Shortfall{
        "invalid layout",
        "the MIG layout on {nodes} does not fit the strategy single, so nvidia.com/gpu.product says MIG-INVALID",
        "give all its GPUs one profile with the label nvidia.com/mig.config, which stops the GPU pods there, "
        "or set mig.strategy=mixed, which renames the resources on every MIG node",
        "GPU Feature Discovery"};
  }
  for (const auto& [resource, capacity] : status.capacity) {
    const auto usable = status.allocatable.contains(resource) ? status.allocatable.at(resource) : 0;
    if (usable >= capacity) continue;
    return Shortfall{fmt::format("unhealthy {} {} {}", resource, usable, capacity),
                     fmt::format("only {} of {} {} are allocatable on {{nodes}}", usable, capacity, clip(resource)),
                     checkKernel + "; the plugin never takes a device back, so delete its pod once the GPU is sound"};
  }
  const auto offered = totalOf(status.allocatable);
  if (offered == 0)
    return Shortfall{"none", "no nvidia.com/gpu, nor any other nvidia.com resource, is on offer on {nodes}"};
  // Whoever gives the plugin a list of devices means it to offer fewer.
  if (scene.context.policy().variable("devicePlugin", "NVIDIA_VISIBLE_DEVICES").present() ||
      node.profile->workloadConfig.starts_with("vm-"))
    return std::nullopt;
  if (const auto counted = countedDevices(node); offered < counted) {
    return Shortfall{
        fmt::format("fewer {} {}", offered, counted),
        fmt::format("only {} of the {} devices that GPU Feature Discovery counts are on offer on {{nodes}}", offered,
                    counted),
        checkKernel};
  }
  // A MIG layout may leave a GPU without any device.
  const auto type = node.label(kInstanceTypeLabel).value_or("");
  const auto built = scene.context.catalog().providers.gpusOf(type);
  if (offered >= built || !isOneOf(node.profile->migConfig, {"", "all-disabled"})) return std::nullopt;
  return Shortfall{
      fmt::format("fewer {} {}", offered, type),
      fmt::format("only {} of the {} GPUs of instance type {} are on offer on {{nodes}}", offered, built, clip(type)),
      checkKernel};
}

// Equal for nodes that should offer the same, and empty if nothing tells what a node is like.
std::string likenessOf(const Node& node) {
  std::string likeness = node.profile->gpuProduct;
  for (const auto& label : node.labels.all()) {
    if (matchesAnyGlob(label->key, {"*pool", "*nodegroup"})) likeness += " " + label->value;
  }
  if (likeness.empty()) return likeness;
  return fmt::format("{} {} {} {} {}", likeness, node.label(kInstanceTypeLabel).value_or(""), node.profile->migConfig,
                     node.profile->pluginConfig, node.profile->workloadConfig);
}

}  // namespace

std::int64_t totalOf(const Amounts& amounts) {
  return std::accumulate(amounts.begin(), amounts.end(), std::int64_t{0},
                         [](std::int64_t sum, const auto& entry) { return sum + entry.second; });
}

void compareWithTwins(Scene& scene, const std::set<std::string>& serving) {
  std::map<std::string, std::map<std::int64_t, Strings>> groups;
  for (const auto& name : serving) {
    const auto likeness = likenessOf(*scene.context.node(name));
    const auto offered = scene.seen.nodes.contains(name) ? totalOf(scene.seen.nodes.at(name).allocatable) : 0;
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
             .advice = "compare nvidia-smi -L with lspci -d 10de: on {node}; if it is built that way, annotate it "
                       "gpu-preflight/ignore=gpus-not-offered"});
      }
    }
  }
}

bool judgeOffers(Scene& scene, const Node& node, const OperandPods& pods, const OperandRow& plugin) {
  const auto status = scene.seen.nodes.find(node.name);
  if (status == scene.seen.nodes.end()) return false;
  const auto shortfall = shortfallOf(scene, node, status->second);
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
  if (!told && since && !scene.older(since, kRegistering)) {
    scene.noteUnderWay("the " + plugin.name, node.name);
    return false;
  }
  // With no time and no pod to go by, a node that offers nothing may be a new one.
  if (!since && pod == nullptr && shortfall->subject == "none") {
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
