#include "rules/diagnosis/pending.hpp"

#include "rules/stack/placement.hpp"

namespace preflight::rules {
namespace {

// Autoscalers give a node 15 minutes to join, and its driver may take 25 to build.
constexpr std::chrono::minutes kScalingUp{10};
constexpr std::chrono::minutes kJoiningAndStarting{40};

struct Reason {
  // Completes "the pod is Pending, as ...".
  std::string what;
  std::string advice;
  // No waiting will end it.
  bool lasting = false;
  // Nodes suit the pod, and other pods hold their GPUs.
  bool busy = false;
  // No node offers any GPU, so the nodes say nothing of what keeps the pod from those that could come.
  bool noGpuNode = false;
};

Reason whatTheSchedulerSays() {
  return {"the scheduler finds no node for it",
          "give it what the scheduler names: kubectl describe pod -n {namespace} {pods}"};
}

// The 3 of "3 Insufficient nvidia.com/gpu".
std::int64_t nodesShortOf(std::string_view message, const std::string& resource) {
  const auto before = message.substr(0, message.find(" Insufficient " + resource));
  return wholeQuantity(Json(before.substr(before.rfind(' ') + 1)));
}

// Nodes exist that would suit the pod.
Reason whyNotOn(const NodeSet& suitable, const Scene& scene, const ObservedPod& pod) {
  const NodeIndex& index = scene.context.environment().cluster.nodes();
  const NodeBits positions = suitable.bits();
  std::size_t open = 0;
  for (auto position = positions.next(); position != NodeBits::kNone; position = positions.next(position + 1))
    open += index.at(position).ready && !index.at(position).cordoned ? 1U : 0U;
  if (open == 0)
    return {"the nodes that have what it asks for are cordoned or not Ready",
            "let any driver upgrade finish, or see why: " +
                shellCommand({"kubectl", "describe", "node", suitable.firstNode().name})};

  const auto request = *requestsOf(pod.spec()).begin();
  // The scheduler counts the nodes without GPUs among those with too few.
  const auto lacking = scene.context.allNodes()
                           .where([&](const NodeProfile& node) {
                             return !node.standIn && (!node.allocatable.contains(request.first) ||
                                                      node.allocatable.at(request.first) < request.second);
                           })
                           .count();
  const bool otherShortage =
      matchesAnyGlob(pod.unschedulable, {"*Insufficient cpu*", "*Insufficient memory*", "*Too many pods*", "*volume*"});
  if (!contains(pod.unschedulable, "Insufficient nvidia.com/") ||
      (otherShortage && std::cmp_less_equal(nodesShortOf(pod.unschedulable, request.first), lacking)))
    return whatTheSchedulerSays();
  return {
      .what = fmt::format("{} would suit it, but other pods are using the {} there", counted(open, "node"),
                          clip(request.first)),
      .advice =
          "wait for one of them to end, add a node, or share the GPUs by time-slicing or MIG; to see who holds them: "
          "gpu-preflight status --pods",
      .busy = true};
}

Reason fromNodes(const Scene& scene, const ObservedPod& pod, bool stackBroken) {
  if (requestsOf(pod.spec()).empty() || !scene.context.known(Kind::Node) ||
      isForSharingScheduler(scene.context.catalog(), pod.spec()))
    return whatTheSchedulerSays();
  const auto [nodes, pools, obstacle] = Placement::of(scene.context, pod.spec(), true);
  if (!obstacle)
    return nodes.empty() ? Reason{fmt::format("no node has its GPUs now, though the pool {} could launch one",
                                              clip(pools.front()->name)),
                                  "see what Karpenter says: kubectl describe pod -n {namespace} {pods}; kubectl get "
                                  "nodepools,nodeclaims"}
                         : whyNotOn(nodes, scene, pod);
  if (obstacle->cause == Obstacle::Cause::NoGpus && stackBroken)
    return {obstacle->what + ", and the GPU stack is broken",
            "fix the findings above; the pod is then placed by itself", true};
  if (obstacle->cause == Obstacle::Cause::NoGpus && !scene.underWay.empty())
    return {obstacle->what + ", as the GPU stack is still starting", "wait: gpu-preflight audit --wait 30m"};
  const bool nodeMayCome = pod.created && !scene.older(pod.created, kScalingUp) && scene.context.gpuNodesMayCome();
  return {.what = obstacle->what,
          .advice = obstacle->advice,
          .lasting = !nodeMayCome,
          .noGpuNode = obstacle->cause == Obstacle::Cause::NoGpus};
}

// Karpenter's "Pod should schedule on: nodeclaim/NAME, node/NAME".
const std::pair<const std::string, ObservedClaim>* claimNamedIn(const Scene& scene, std::string_view message) {
  for (auto word : split(message, ' ')) {
    word = word.substr(0, word.find(','));
    const auto found = std::ranges::find_if(scene.seen.claims, [&](const auto& claim) {
      return word == "nodeclaim/" + claim.first || word == "node/" + claim.second.node;
    });
    if (found != scene.seen.claims.end()) return &*found;
  }
  return nullptr;
}

Reason fromPromise(const Scene& scene, const Warning& promise, bool stackBroken) {
  const auto* named = claimNamedIn(scene, promise.message);
  const std::string wait = "nothing; wait for the node to join and offer its GPUs";
  if (named == nullptr) {
    // Karpenter repeats its event for as long as the pod waits, so only the claim tells its age.
    if (promise.reason == "Nominated")
      return {"Karpenter expects a node for it, whose NodeClaim was not read",
              "see how old it is, and what it waits for: kubectl describe nodeclaims"};
    if (!scene.older(promise.at, kJoiningAndStarting))
      return {"the autoscaler has asked for a node, which is on its way", wait};
    return {fmt::format("the autoscaler asked for a node {} ago, and none has offered it a GPU", scene.age(promise.at)),
            stackBroken ? "fix the findings above"
                        : "see how that went: kubectl describe configmap -n kube-system cluster-autoscaler-status",
            true};
  }
  const auto& [name, claim] = *named;
  const bool failed = std::ranges::any_of(scene.faults, [&, &itsNode = claim.node](const Fault& fault) {
    return !itsNode.empty() && fault.node == itsNode && fault.severity == Severity::Error;
  });
  if (claim.launchFailed)
    return {fmt::format("Karpenter could not launch {} in the pool {} ({}), and will try again", clip(name),
                        clip(claim.pool), clip(claim.awaits, 160)),
            "remove that cause, or wait for capacity; for the whole message: " +
                shellCommand({"kubectl", "describe", "nodeclaim", name})};
  const Node* node = scene.context.node(claim.node);
  const bool offers = node != nullptr && node->profile->allocatableGpu;
  if (!failed && offers && claim.awaits.empty())
    return {fmt::format("Karpenter expects it to run on node {}, which offers its GPUs", clip(claim.node)),
            whatTheSchedulerSays().advice};
  if (!failed && !scene.older(claim.created, kJoiningAndStarting))
    return {fmt::format("its node is on its way: Karpenter began to launch {} in the pool {} {} ago", clip(name),
                        clip(claim.pool), scene.age(claim.created)),
            wait};
  if (offers && !claim.awaits.empty())
    return {fmt::format("Karpenter launched {} in the pool {} for it {} ago, and that node still takes no pods ({})",
                        clip(claim.node), clip(claim.pool), scene.age(claim.created), clip(claim.awaits, 160)),
            shellCommand({"kubectl", "describe", "node", claim.node}), true};
  const std::string advice =
      scene.context.policy().exists() && !scene.context.policy().on("devicePlugin")
          ? "set devicePlugin.enabled=true, or install a device plugin of your own"
          : "see where its GPU stack stops: " + shellCommand({"gpu-preflight", "explain", "node/" + claim.node});
  return {fmt::format("Karpenter launched {} in the pool {} for it {} ago, and that node has never offered its GPU "
                      "({}). Karpenter launches no other",
                      clip(claim.node.empty() ? name : claim.node), clip(claim.pool), scene.age(claim.created),
                      clip(claim.awaits, 160)),
          claim.node.empty() ? shellCommand({"kubectl", "describe", "nodeclaim", name}) : advice, true};
}

Reason fromRefusal(const Warning& refusal, const Reason& ofNodes) {
  if (refusal.reason == "IgnoredInScaleUp")
    return {"a ProvisioningRequest decides whether a node comes for it",
            "see how that request fares: kubectl describe provisioningrequests -n {namespace}"};
  // The message joins the causes of all pools, so one that passes means that waiting may help.
  if (refusal.reason == "FailedScaleUp" ||
      matchesAnyGlob(refusal.message,
                     {"*limit reached*", "*exceed limits*", "*limits have been exhausted*", "*required offering*",
                      "*max node group size*", "*max total nodes*", "*in backoff*", "*not ready for scale-up*",
                      "*quota exceeded*", "*out of resources*"}))
    return {"the autoscaler cannot add a node for now",
            "raise the limit or the quota that it names, or wait for capacity"};
  // Busy nodes come free without the autoscaler.
  if (ofNodes.busy) return {ofNodes.what + ", and the autoscaler will add none", ofNodes.advice};
  if (ofNodes.noGpuNode && matchesAnyGlob(refusal.message, {"*untolerated taint*", "*did not tolerate*"}))
    return {"no node can come for it, and some of the autoscaler's pools have a taint that it does not tolerate",
            "if that is the GPU pool's taint, add a toleration for it", true};
  if (ofNodes.noGpuNode && matchesAnyGlob(refusal.message, {"*affinity/selector*", "*incompatible requirements*"}))
    return {"no node can come for it, and its selector or affinity excludes some of the autoscaler's pools",
            "select only labels that the GPU pool gives its nodes", true};
  return {ofNodes.lasting ? "no node can come for it: " + ofNodes.what
                          : "no node can come for it, since the autoscaler has no pool that suits it",
          ofNodes.lasting ? ofNodes.advice : "change the pod or a pool so that what the autoscaler names is met", true};
}

}  // namespace

Fault explainPending(const Scene& scene, const ObservedPod& pod, bool stackBroken) {
  Reason reason = fromNodes(scene, pod, stackBroken);
  std::vector<Quote> quotes{{"status of " + pod.name.describe(), pod.unschedulable}};
  if (const auto last = scene.seen.scaling.find(pod.name);
      last != scene.seen.scaling.end() && isOneOf(last->second.uid, {"", pod.uid})) {
    const Warning& event = last->second;
    reason = isOneOf(event.reason, {"Nominated", "TriggeredScaleUp"}) ? fromPromise(scene, event, stackBroken)
                                                                      : fromRefusal(event, reason);
    quotes = {{clueOf(event, pod.name).source, event.message}};
  }
  return {.rule = kWorkloadFailing,
          .severity = errorIf(reason.lasting),
          .subject = pod.name.ns + reason.what,
          .object = pod.name,
          .what = "the pod is Pending, as " + reason.what,
          .reading = {.quotes = std::move(quotes)},
          .advice = reason.advice,
          .pods = {pod.name.name}};
}

}  // namespace preflight::rules
