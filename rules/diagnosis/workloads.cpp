#include "rules/diagnosis/workloads.hpp"

#include "rules/diagnosis/pod_health.hpp"

namespace preflight::rules {
namespace {

// An autoscaler may bring a node in this time.
constexpr std::chrono::minutes kScalingUp{10};

// Init containers run one at a time, and before the others.
Amounts requestsOf(View spec) {
  Amounts total;
  for (const auto* list : {"containers", "initContainers"}) {
    for (const View container : spec[list].items()) {
      const View resources = container["resources"];
      for (const auto& [name, quantity] : resources[resources["limits"].present() ? "limits" : "requests"].entries()) {
        if (!name.starts_with("nvidia.com/") || wholeQuantity(quantity) == 0) continue;
        total[name] = list == std::string_view("containers") ? total[name] + wholeQuantity(quantity)
                                                             : std::max(total[name], wholeQuantity(quantity));
      }
    }
  }
  return total;
}

struct Obstacle {
  std::string what;
  std::string advice;
  // No waiting will end it.
  bool lasting = true;
};

// Narrows the nodes down as the scheduler would, and names the step that leaves none.
class Placement {
 public:
  Placement(const Scene& scene, const ObservedPod& pod, bool stackBroken)
      : scene_(scene),
        pod_(pod),
        requests_(requestsOf(pod.spec())),
        stackBroken_(stackBroken),
        left_(scene.context.allNodes()) {}

  Obstacle obstacle() {
    if (requests_.empty() || !scene_.context.known(Kind::Node)) return otherReason();
    for (const auto& [resource, amount] : requests_) {
      if (auto found = byResource(resource, amount)) return *found;
    }
    if (!keep(left_.selectedBy(Selector::ofPod(pod_.spec())))) return bySelector();
    const View tolerations = pod_.spec()["tolerations"];
    if (!keep(left_.selectedBy(Selector::barring(tolerations).negated()))) {
      const Taint taint = left_.barriers(tolerations, 1).front().first;
      return {fmt::format("the nodes that have what it asks for carry taints that it does not tolerate, such as {}:{}",
                          clip(taint.key), taint.effect),
              fmt::format("if it is meant to run there, add the toleration {{key: {}, operator: Exists, effect: {}}}",
                          clip(taint.key), taint.effect)};
    }
    if (!keep(those([](const ObservedNode& node) { return !node.cordoned && node.notReady.empty(); }))) {
      return {"the nodes that have what it asks for are cordoned or not Ready",
              "let any driver upgrade finish, or see why: " +
                  shellCommand({"kubectl", "describe", "node", left_.firstNode().name}),
              false};
    }
    // The scheduler counts the nodes without GPUs among those with too few.
    const auto& [resource, amount] = *requests_.begin();
    const auto lacking = std::ranges::count_if(scene_.seen.nodes, [&](const auto& entry) {
      return amountOn(entry.second, requests_.begin()->first) < requests_.begin()->second;
    });
    if (!contains(pod_.unschedulable, "Insufficient nvidia.com/") ||
        (insufficientOn(resource) <= lacking && namesOtherShortage()))
      return otherReason();
    return {fmt::format("{} would suit it, but other pods are using the {} there", counted(left_.count(), "node"),
                        clip(resource)),
            "wait for one of them to end, add a node, or share the GPUs by time-slicing or MIG; kubectl describe node "
            "lists who holds them",
            false};
  }

 private:
  static std::int64_t amountOn(const ObservedNode& node, std::string_view resource) {
    const auto found = node.allocatable.find(resource);
    return found != node.allocatable.end() ? found->second : 0;
  }

  static Obstacle otherReason() {
    return {"the scheduler finds no node for it",
            "give it what the scheduler names: kubectl describe pod -n {namespace} {pods}", false};
  }

  bool namesOtherShortage() const {
    return contains(pod_.unschedulable, "Insufficient cpu") || contains(pod_.unschedulable, "Insufficient memory") ||
           contains(pod_.unschedulable, "Too many pods") || contains(pod_.unschedulable, "volume");
  }

  // The 3 of "3 Insufficient nvidia.com/gpu".
  std::int64_t insufficientOn(const std::string& resource) const {
    const auto before =
        std::string_view(pod_.unschedulable).substr(0, pod_.unschedulable.find(" Insufficient " + resource));
    return wholeQuantity(Json(before.substr(before.rfind(' ') + 1)));
  }

  // Leaves them as they were if none would remain.
  bool keep(const NodeSet& suitable) {
    if (!suitable.empty()) left_ = suitable;
    return !suitable.empty();
  }

  void forEachLeft(const std::function<void(std::size_t position, const Node&, const ObservedNode&)>& visit) const {
    const NodeBits positions = left_.bits();
    for (auto position = positions.next(); position != NodeBits::kNone; position = positions.next(position + 1)) {
      const Node& node = scene_.context.environment().cluster.nodes().at(position);
      const auto status = scene_.seen.nodes.find(node.name);
      if (status != scene_.seen.nodes.end()) visit(position, node, status->second);
    }
  }

  NodeSet those(const std::function<bool(const ObservedNode&)>& suits) const {
    NodeBits suitable;
    forEachLeft([&](std::size_t position, const Node&, const ObservedNode& status) {
      if (suits(status)) suitable.add(position, position + 1);
    });
    return left_.among(suitable);
  }

  std::optional<Obstacle> byResource(const std::string& resource, std::int64_t amount) {
    if (keep(those([&](const ObservedNode& node) { return amountOn(node, resource) >= amount; }))) return std::nullopt;
    Amounts most;
    forEachLeft([&](std::size_t, const Node&, const ObservedNode& status) {
      for (const auto& [name, offered] : status.allocatable) {
        if (offered > 0) most[name] = std::max(most[name], offered);
      }
    });
    if (most.contains(resource)) {
      return Obstacle{
          fmt::format("it asks for {} {}, and no node has more than {}", amount, clip(resource), most[resource]),
          fmt::format("ask for at most {}, as one pod cannot span nodes", most[resource])};
    }
    Strings offers;
    for (const auto& [name, offered] : most) offers.push_back(clip(name));
    if (!offers.empty()) {
      return Obstacle{
          fmt::format("no node offers {}; the nodes offer {}", clip(resource), join(offers)),
          "ask for one of those, or change a node's MIG layout or sharing config so that it offers this one"};
    }
    const auto none = fmt::format("no node offers {}, or any other GPU", clip(resource));
    if (stackBroken_)
      return Obstacle{none + ", and the GPU stack is broken",
                      "mend the findings above; the pod is then placed by itself"};
    if (!scene_.underWay.empty())
      return Obstacle{none + ", as the GPU stack is still starting", "wait: gpu-preflight audit --wait 30m", false};
    return Obstacle{none,
                    "add a GPU node, and see that a device plugin or the GPU Operator serves it: gpu-preflight audit"};
  }

  std::set<std::string> selectorKeys() const {
    std::set<std::string> keys;
    for (const auto& [key, value] : pod_.spec()["nodeSelector"].entries()) keys.emplace(key);
    const View required = pod_.spec().at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution");
    for (const View term : required["nodeSelectorTerms"].items()) {
      for (const View expression : term["matchExpressions"].items()) keys.insert(expression["key"].text());
    }
    return keys;
  }

  Obstacle bySelector() const {
    Strings labels;
    for (const auto& key : selectorKeys()) {
      std::set<std::string> values;
      forEachLeft([&](std::size_t, const Node& node, const ObservedNode&) {
        if (const auto value = node.label(key); value && values.size() < 4) values.insert(clip(*value));
      });
      labels.push_back(values.empty() ? fmt::format("no label {}", clip(key))
                                      : fmt::format("{}={}", clip(key), join(values, " or ")));
    }
    return {fmt::format("its nodeSelector or affinity matches none of the nodes that have what it asks for{}{}",
                        labels.empty() ? "" : ", which have ", join(labels)),
            "change the selector to labels that those nodes have"};
  }

  const Scene& scene_;
  const ObservedPod& pod_;
  Amounts requests_;
  bool stackBroken_;
  NodeSet left_;
};

class WorkloadJudge {
 public:
  explicit WorkloadJudge(Scene& scene) : scene_(scene) {
    for (const auto& fault : scene.faults) {
      if (fault.severity == Severity::Error) brokenNodes_.insert(fault.node);
    }
  }

  void judgePod(const ObservedPod& pod) {
    const bool chosen = pod.name == scene_.seen.chosen();
    // Whose devices a claim asks for is not in the pod.
    if (!chosen && !namesNvidia(pod.spec())) {
      const Context own(scene_.context.environment(), *pod.shape, Subject::Workload);
      if (own.claimedClasses().empty()) return;
    }
    if (pod.deleted) return;
    if (!pod.unschedulable.empty()) return judgePending(pod);
    const ContainerState* container = pod.ready ? flappingContainer(scene_, pod) : currentContainer(pod);
    const bool troubled = pod.ready ? container != nullptr : troubleOf(scene_, pod) != Trouble::None;
    if (!troubled && !chosen) return;
    if (container == nullptr && pod.ready && !pod.containers.empty()) container = &pod.containers.back();

    Fault fault = examine(scene_, pod, container, kWorkloadFailing);
    const bool known = fault.reading.known != nullptr && !fault.reading.known->wrapper;
    const bool onBrokenNode = brokenNodes_.contains(pod.node) && !pod.node.empty();
    if (!troubled && !known) return;
    // A program's own errors are its owner's business, unless they ask.
    if (!known && !chosen && !onBrokenNode) return;
    fault.what = fmt::format("the pod {} on {{nodes}}{}{}", troubled ? "fails" : "runs, but logs a failure",
                             onBrokenNode ? ", whose GPU stack is broken" : "",
                             container != nullptr ? ", in " + container->name : "");
    if (onBrokenNode) fault.advice = "mend the findings above first; then " + fault.advice;
    // A pod that has ended for good is history, and its owner has made another.
    if (!chosen && (!known || !pod.failure.empty())) fault.severity = Severity::Warning;
    fault.subject = pod.name.ns;
    scene_.faults.push_back(std::move(fault));
  }

  // No pod exists then, so the event is on its controller.
  void judgeRefusals() {
    for (const auto& [owner, warnings] : scene_.seen.warnings) {
      const auto aboutGpus = [](const auto& entry) {
        const Warning& warning = entry.second;
        return warning.reason == "FailedCreate" && (contains(warning.message, "RuntimeClass \"nvidia") ||
                                                    contains(warning.message, "requested: requests.nvidia.com/"));
      };
      const auto refusal = std::ranges::find_if(warnings, aboutGpus);
      if (refusal == warnings.end() || std::ranges::count(scene_.faults, owner, &Fault::object) > 0) continue;
      const bool madeSince = std::ranges::any_of(scene_.seen.pods, [&, &name = owner.name](const auto& entry) {
        return entry.second.owner == name && entry.second.created >= refusal->second.at;
      });
      if (madeSince) continue;
      const bool quota = contains(refusal->second.message, "quota");
      Interpretation reading = readClues(scene_.model, {clueOf(refusal->second, owner)}, scene_.factsOf(""));
      scene_.faults.push_back({.rule = kWorkloadFailing,
                               .severity = errorIf(!quota),
                               .subject = owner.describe(),
                               .object = owner,
                               .what = "its GPU pods cannot be created",
                               .reading = quota ? Interpretation{.quotes = reading.quotes} : reading,
                               .advice = quota ? "raise the GPU quota of {namespace}, or wait for its other pods to end"
                                               : "name a class that kubectl get runtimeclass lists, or none"});
    }
  }

 private:
  void judgePending(const ObservedPod& pod) {
    const auto [cached, isNew] = obstacles_.try_emplace({pod.shape.get(), pod.unschedulable});
    if (isNew) cached->second = Placement(scene_, pod, !brokenNodes_.empty()).obstacle();
    const Obstacle& obstacle = cached->second;
    const bool nodeMayCome = pod.created && !scene_.older(pod.created, kScalingUp) && scene_.context.gpuNodesMayCome();
    scene_.faults.push_back({.rule = kWorkloadFailing,
                             .severity = errorIf(obstacle.lasting && !nodeMayCome),
                             .subject = pod.name.ns + obstacle.what,
                             .object = pod.name,
                             .what = "the pod is Pending, as " + obstacle.what,
                             .reading = {.quotes = {{"status of " + pod.name.describe(), pod.unschedulable}}},
                             .advice = obstacle.advice,
                             .pods = {pod.name.name}});
  }

  Scene& scene_;
  // An empty name stands for a fault of the whole cluster.
  std::set<std::string> brokenNodes_;
  std::map<std::pair<const Json*, std::string>, Obstacle> obstacles_;
};

}  // namespace

void judgeWorkloads(Scene& scene) {
  WorkloadJudge judge(scene);
  for (const auto& [name, pod] : scene.seen.pods) {
    if (pod.operand == nullptr && pod.provider == nullptr && scene.seen.chosen().value_or(name) == name)
      judge.judgePod(pod);
  }
  if (!scene.seen.chosen()) judge.judgeRefusals();
}

}  // namespace preflight::rules
