#include "rules/diagnosis/stand_alone.hpp"

#include "rules/diagnosis/node_health.hpp"
#include "rules/diagnosis/pod_health.hpp"
#include "rules/stack/offers.hpp"

namespace preflight::rules {
namespace {

using ProviderPods = std::vector<const ObservedPod*>;

// How near a DaemonSet comes to having a pod on a node.
enum class Nearness { None, NotSelected, Tainted, Placed };

// The pod of a program that finds no driver library. The node and the pod show which of three causes it is.
std::string adviceWithoutDriver(const Node& node, const ObservedPod& pod) {
  if (!node.profile->handlers.empty() && !node.profile->nvidiaHandler) {
    return "the container runtime of {node} has no nvidia handler; install the NVIDIA Container Toolkit on the host, "
           "run "
           "nvidia-ctk runtime configure there (k3s and RKE2 find it by themselves), and restart the runtime";
  }
  if (pod.spec()["runtimeClassName"].str().empty()) {
    return "the pod names no RuntimeClass, so it gets the driver's libraries only if nvidia is the default runtime of "
           "{node}; "
           "set runtimeClassName: nvidia in its chart's values or its DaemonSet, and see that nvidia-smi works on the "
           "host";
  }
  return "see that nvidia-smi works on {node}; fix the host's driver if it does not, then run kubectl delete pod -n "
         "{namespace} {pods}";
}

class StandAloneJudge {
 public:
  StandAloneJudge(Scene& scene, const Node& node, ProviderPods pods, bool anyNodeOffers)
      : scene_(scene),
        node_(node),
        pods_(std::move(pods)),
        image_(node.profile->image),
        anyNodeOffers_(anyNodeOffers),
        offers_(scene.offersGpus(node)),
        result_{node.name} {}

  // Nothing if the node shows no GPU, or too little is known to judge it.
  std::optional<StandAloneNode> run() {
    const bool hasGpu = offers_ || node_.profile->hasGpu();
    if (hasGpu && judgeKubelet(scene_, node_.name)) return result_;
    if (!scene_.seen.nodes.at(node_.name).notReady.empty()) return std::nullopt;
    bool pluginsReady = true;
    for (const auto* pod : pods_)
      pluginsReady = (judgePod(*pod, hasGpu) || pod->provider->role == Provider::Role::Helper) && pluginsReady;
    if (!hasGpu) return std::nullopt;

    std::erase_if(pods_, [](const ObservedPod* pod) { return pod->provider->role == Provider::Role::Helper; });
    if (offers_) {
      judgeWhatItOffers(pluginsReady);
    } else if (pods_.empty()) {
      if (!explainMissingPlugin()) return std::nullopt;
    } else if (pluginsReady) {
      explainIdlePlugin(*pods_.front());
    }
    return result_;
  }

  // On a node of the operator, which judges the rest.
  void judgeHelpers() {
    for (const auto* pod : pods_) {
      if (pod->provider->role == Provider::Role::Helper && node_.ready) judgePod(*pod, true);
    }
  }

 private:
  bool isStarting() const {
    const Moment since = scene_.lastChange(node_.name);
    return since && !scene_.older(since, kPluginStart);
  }

  void addFault(Fault fault) {
    fault.node = node_.name;
    if (fault.object.kind.empty()) fault.object = {"Node", "", node_.name};
    scene_.faults.push_back(std::move(fault));
  }

  // The rows for a missing driver library speak of the operator's toolkit.
  void useOwnTerms(const ObservedPod& pod, Fault& fault) const {
    const KnownFailure* known = fault.reading.known;
    const auto lacksLibrary = [](const Quote& quote) {
      return matchesAnyGlob(lowercase(quote.text), {"*nvml*", "*libnvidia-ml*"});
    };
    const bool seesNoDriver = known != nullptr && isOneOf(known->id, {"plugin-sees-no-driver", "plugin-no-devices"});
    const bool namesLibrary = known == nullptr && std::ranges::any_of(fault.reading.quotes, lacksLibrary);
    if (pod.provider->bringsRuntime || isShown(fault.reading) || (!seesNoDriver && !namesLibrary)) return;
    fault.what += known != nullptr && known->id == "plugin-no-devices"
                      ? ", where it sees no GPU"
                      : ", where it cannot load the driver's library NVML";
    fault.reading = {.quotes = std::move(fault.reading.quotes)};
    fault.onlySymptom = true;
    fault.advice = adviceWithoutDriver(node_, pod);
    fault.arguments.clear();
  }

  // Returns whether it is Ready.
  bool judgePod(const ObservedPod& pod, bool hasGpu) {
    const std::string& name = pod.provider->name;
    const ContainerState* container = pod.ready ? flappingContainer(scene_, pod) : currentContainer(pod);
    const bool sound = pod.ready && container == nullptr;
    const bool crashes =
        troubleOf(scene_, pod) == Trouble::Crashes && (container == nullptr || container->restarts >= 2);
    const bool starting = !sound && (scene_.beingReplaced.contains(&pod) || (!pod.ready && !crashes && isStarting()));
    if (pod.provider->role != Provider::Role::Helper)
      result_.links.emplace_back(name, sound ? "ready" : (starting ? "starting" : "failing"));
    if (starting && (hasGpu || !anyNodeOffers_)) scene_.noteUnderWay("the " + name, node_.name);
    if (sound || starting) return sound;

    Fault fault = examine(scene_, pod, container, kOperandFailing);
    fault.subject = fmt::format("{} {}", name, hasGpu);
    fault.what =
        fmt::format("the {} pod {} on {{nodes}}", name, crashes || pod.ready ? "fails" : "does not become Ready");
    fault.severity = errorIf(pod.provider->role != Provider::Role::Helper && (hasGpu || !anyNodeOffers_));
    useOwnTerms(pod, fault);
    if (!hasGpu && anyNodeOffers_)
      fault.afterwards =
          "nothing shows a GPU there, so if it has none, give the DaemonSet a nodeSelector for the GPU nodes";
    addFault(std::move(fault));
    return false;
  }

  void judgeWhatItOffers(bool pluginsReady) {
    const bool byResource = node_.profile->allocatableGpu;
    if (pods_.empty())
      result_.links.emplace_back("device plugin",
                                 image_ != nullptr && image_->pluginOnHost ? "on the host" : "no pod seen");
    result_.serves =
        pluginsReady && (!byResource || judgeOffers(scene_, node_, {}, *scene_.model.operand("device plugin")));
    std::set<std::string> plugins;
    for (const auto* pod : pods_) {
      if (pod->provider->role == Provider::Role::Plugin)
        plugins.insert(fmt::format("DaemonSet {}/{}", pod->name.ns, pod->owner));
    }
    if (plugins.size() < 2) return;
    addFault({.rule = kGpusNotOffered,
              .severity = Severity::Warning,
              .subject = join(plugins),
              .what = fmt::format("{} each run a device plugin on {{nodes}}, so the count of GPUs can flip and one GPU "
                                  "can be given out twice",
                                  clip(join(plugins, " and "))),
              .advice = "keep one of them off those nodes"});
  }

  void explainIdlePlugin(const ObservedPod& pod) {
    if (pod.provider->role == Provider::Role::Dra && !scene_.context.known(Kind::ResourceSlice)) {
      scene_.doubts.insert(scene_.context.environment().cluster.whyUnknown(Kind::ResourceSlice));
      return;
    }
    if (isStarting()) return scene_.noteUnderWay("the " + pod.provider->name, node_.name);
    Fault fault = examine(scene_, pod, pod.containers.empty() ? nullptr : &pod.containers.front(), kGpusNotOffered);
    fault.subject = "idle " + pod.provider->name;
    fault.what = fmt::format("no GPU is on offer on {{nodes}}, though the {} pod is Ready", pod.provider->name);
    useOwnTerms(pod, fault);
    addFault(std::move(fault));
  }

  // Says what keeps a DaemonSet's pod off the node, and returns how near the pod came to being there.
  Nearness explainAbsence(const ObjectName& name, const ProviderDaemonSet& daemonSet, Fault& fault) const {
    const NodeSet own = scene_.context.allNodes().among(scene_.context.environment().cluster.nodes().named(node_.name));
    const View placement = daemonSet.placement;
    fault = {.rule = kOperandStalled, .subject = name.describe(), .object = name};
    const auto start = fmt::format("no GPU is on offer on {{nodes}}, as {} has no pod there", name.describe());
    if (own.selectedBy(scene_.context.placing(placement)).empty()) {
      fault.what = start + "; its affinity or nodeSelector does not match";
      fault.advice = daemonSet.provider->toSelect;
      return Nearness::NotSelected;
    }
    if (const auto barriers = own.barriers(placement["tolerations"], 1); !barriers.empty()) {
      const Taint& taint = barriers.front().first;
      fault.what = fmt::format("{}; it does not tolerate the taint {}:{}", start, clip(taint.key), taint.effect);
      fault.advice = fmt::format("add the key {} to its tolerations, and keep those that it has", clip(taint.key));
      return Nearness::Tainted;
    }
    const auto warnings = scene_.warningsAbout(name);
    fault.what =
        scene_.context.known(Kind::Pod)
            ? start
            : fmt::format("no GPU is on offer on {{nodes}}, and the pods of {} could not be read", name.describe());
    if (!warnings.empty())
      fault.reading = readClues(scene_.model, {clueOf(*warnings.front(), name)}, scene_.factsOf(node_.name));
    fault.advice = "see how its pods fare: kubectl describe daemonset";
    fault.arguments = {"-n", name.ns, name.name};
    return Nearness::Placed;
  }

  // Returns whether enough is known to say so.
  bool explainMissingPlugin() {
    Fault nearest;
    Nearness nearness = Nearness::None;
    bool young = isStarting();
    for (const auto& [name, daemonSet] : scene_.seen.providerSets) {
      Fault fault;
      const Nearness near =
          daemonSet.provider->role == Provider::Role::Helper ? Nearness::None : explainAbsence(name, daemonSet, fault);
      if (near <= nearness) continue;
      nearness = near;
      nearest = std::move(fault);
      young = young || (daemonSet.created && !scene_.older(daemonSet.created, kPluginStart));
    }
    if (nearness == Nearness::None && !scene_.context.known(Kind::DaemonSet)) {
      scene_.doubts.insert(scene_.context.environment().cluster.whyUnknown(Kind::DaemonSet));
      return false;
    }
    result_.links.emplace_back("device plugin", "no pod");
    // A new node may still get the label that the DaemonSet selects, but a taint stays.
    if (young && nearness != Nearness::Tainted) {
      scene_.noteUnderWay("the device plugin", node_.name);
      return true;
    }
    // Whoever labels the plugin away means the node to offer nothing.
    if (!node_.profile->wants(kDevicePlugin)) return false;
    if (nearness == Nearness::None) {
      const bool onHost = image_ != nullptr && image_->pluginOnHost;
      nearest = {
          .rule = kOperandStalled,
          .subject = fmt::format("no plugin {}", image_ != nullptr ? image_->fix : ""),
          .what = fmt::format("no GPU is on offer on {{nodes}}{}",
                              onHost ? "" : ", and no DaemonSet runs a device plugin that gpu-preflight knows"),
          .advice =
              image_ != nullptr
                  ? image_->fix
                  : "install the NVIDIA device plugin, or the GPU Operator with the values from gpu-preflight plan"};
      if (scene_.context.policy().exists() && !onHost)
        nearest.advice = "set devicePlugin.enabled=true, or install a device plugin of your own";
    }
    addFault(std::move(nearest));
    return true;
  }

  Scene& scene_;
  const Node& node_;
  ProviderPods pods_;
  const NodeImage* image_;
  bool anyNodeOffers_;
  bool offers_;
  StandAloneNode result_;
};

// The operator has let go of it, since Node Feature Discovery no longer finds a GPU there.
bool hasLostItsGpus(const Scene& scene, const Node& node) {
  return !node.profile->allocatable.empty() && !scene.offersGpus(node) && node.profile->scannedByNfd &&
         !node.profile->detectedByNfd;
}

}  // namespace

std::vector<StandAloneNode> judgeStandAloneNodes(Scene& scene, const std::map<std::string, bool>& ofOperator,
                                                 bool withOperator) {
  std::map<std::string, ProviderPods> podsByNode;
  for (const auto& [name, pod] : scene.seen.pods) {
    if (pod.provider != nullptr && !pod.deleted && pod.failure.empty()) podsByNode[pod.node].push_back(&pod);
  }
  const bool anyOffers = std::ranges::any_of(scene.seen.nodes, [&](const auto& entry) {
    const Node* node = scene.context.node(entry.first);
    return node != nullptr && scene.offersGpus(*node);
  });

  std::vector<StandAloneNode> nodes;
  for (const auto& [name, status] : scene.seen.nodes) {
    const Node* node = scene.context.node(name);
    if (node == nullptr) continue;
    if (ofOperator.contains(name) && ofOperator.at(name)) {
      if (podsByNode.contains(name)) StandAloneJudge(scene, *node, podsByNode[name], anyOffers).judgeHelpers();
    } else if (!withOperator || ofOperator.contains(name) || podsByNode.contains(name)) {
      if (auto judged = StandAloneJudge(scene, *node, podsByNode[name], anyOffers).run())
        nodes.push_back(std::move(*judged));
    } else if (hasLostItsGpus(scene, *node) && !has(node->profile->optedOut, "operands")) {
      nodes.push_back({name});
      scene.faults.push_back(
          {.rule = kGpusNotOffered,
           .subject = "lost",
           .node = name,
           .object = {"Node", "", name},
           .what = "GPUs were on offer on {nodes} once, and now Node Feature Discovery finds none on the PCI bus",
           .advice =
               "run lspci -d 10de: and dmesg on {node}, and power-cycle it if the GPUs are gone; if you took them out, "
               "annotate it gpu-preflight/ignore=gpus-not-offered"});
    }
  }
  return nodes;
}

}  // namespace preflight::rules
