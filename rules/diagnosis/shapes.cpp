#include "rules/diagnosis/shapes.hpp"

#include <fmt/format.h>
#include <array>
#include <utility>

namespace preflight::rules {
namespace {

// An install makes pods crash a few times while they wait for each other.
constexpr std::int64_t kCrashLoop = 5;
constexpr std::int64_t kManyRestarts = 20;

bool isOfStack(const ObservedPod& pod) {
  return pod.operand != nullptr || pod.provider != nullptr;
}

const ContainerState* mostRestarted(const ObservedPod& pod) {
  const auto most = std::ranges::max_element(
      pod.containers, {}, [](const ContainerState& container) { return container.init ? 0 : container.restarts; });
  return most != pod.containers.end() && !most->init ? &*most : nullptr;
}

bool wasKilled(const Scene& scene, const ObservedPod& pod) {
  const auto& exit = mostRestarted(pod)->last;
  const auto toldToStop = [&](const Fault& fault) {
    return fault.object == pod.name && fault.reading.known != nullptr && fault.reading.known->id == "stopped-by-signal";
  };
  return (exit && exit->reason != "OOMKilled" && has(std::array{0, 137, 143}, exit->code)) ||
         std::ranges::any_of(scene.faults, toldToStop);
}

void findNodesThatKillPods(Scene& scene) {
  std::map<std::string, std::vector<const ObservedPod*>> looping;
  for (const auto& [name, pod] : scene.seen.pods) {
    const ContainerState* container = mostRestarted(pod);
    if (isOfStack(pod) && !pod.ready && container != nullptr && container->restarts >= kCrashLoop)
      looping[pod.node].push_back(&pod);
  }
  for (const auto& [node, pods] : looping) {
    const auto isHere = [&, &name = node](const Fault& fault) { return fault.node == name; };
    if (pods.size() < 2 ||
        std::ranges::any_of(scene.faults, [&](const Fault& fault) { return isHere(fault) && fault.reading.firm; }))
      continue;
    // The pods that serve the whole cluster never touch a GPU.
    const auto central =
        std::ranges::count_if(pods, [](const auto* pod) { return pod->operand != nullptr && pod->operand->central; });
    const auto killed = std::ranges::count_if(pods, [&](const auto* pod) { return wasKilled(scene, *pod); });
    if (killed < 2 && (central == 0 || std::cmp_equal(central, pods.size()) || pods.size() < 3)) continue;
    Fault fault{
        .rule = kOperandFailing,
        .subject = "killed",
        .node = node,
        .object = pods.front()->name,
        .what = "unrelated pods keep restarting on {nodes}, and none shows an error of its own",
        .cause =
            "the container runtime of the node kills them, most often because it and the kubelet use different cgroup "
            "drivers",
        .advice =
            "set SystemdCgroup = true for every runtime in containerd's configuration on {node} if the kubelet's "
            "cgroupDriver is systemd, and restart containerd; if they agree, read the kubelet's journal"};
    for (const auto* pod : pods) fault.pods.push_back(pod->name.name);
    std::erase_if(scene.faults, isHere);
    scene.faults.push_back(std::move(fault));
  }
}

void findFrequentRestarts(Scene& scene) {
  for (const auto& [name, pod] : scene.seen.pods) {
    const ContainerState* container = isOfStack(pod) && pod.ready ? mostRestarted(pod) : nullptr;
    if (container == nullptr || container->restarts < kManyRestarts ||
        std::ranges::count(scene.faults, name, &Fault::object) > 0)
      continue;
    // A reboot restarts every container, and so may a slow install.
    const auto& last = container->last;
    if (last &&
        (last->reason == "Unknown" || (last->at && pod.started && *last->at - *pod.started < std::chrono::hours(6))))
      continue;
    const std::string& what = pod.operand != nullptr ? pod.operand->name : pod.provider->name;
    scene.faults.push_back(
        {.rule = kOperandFailing,
         .severity = Severity::Warning,
         .subject = "restarts " + what,
         .operand = pod.operand,
         .node = pod.node,
         .object = name,
         .what =
             fmt::format("the {} pod is Ready on {{nodes}}, but has restarted {} times{}", what, container->restarts,
                         last && last->at ? fmt::format(", last {} ago", scene.age(last->at)) : ""),
         .advice = "see how it last ended: kubectl describe pod -n {namespace} {pods}",
         .pods = {name.name}});
  }
}

void findMisscheduledPods(Scene& scene) {
  const auto judge = [&](const ObjectName& name, const ObservedDaemonSet& status) {
    if (status.misscheduled == 0) return;
    scene.faults.push_back(
        {.rule = kOperandStalled,
         .severity = Severity::Warning,
         .subject = "misscheduled " + name.name,
         .object = name,
         .what =
             fmt::format("the DaemonSet {} counts {} as misscheduled, and will neither update nor replace such a pod",
                         clip(name.name), counted(static_cast<std::size_t>(status.misscheduled), "pod")),
         .cause = "its node got a taint that the DaemonSet does not tolerate, or lost a label that it selects",
         .advice =
             "tolerate that taint, or restore the label; to find the node: kubectl get pods -n {namespace} -o wide"});
  };
  for (const auto& [name, status] : scene.seen.daemonSets) judge(name, status);
  for (const auto& [name, daemonSet] : scene.seen.providerSets) judge(name, daemonSet.status);
}

// Helm runs a hook before each upgrade, and waits for it.
void findCordonThatBlocksHelm(Scene& scene) {
  Strings cordoned;
  for (const auto& [name, status] : scene.seen.nodes) {
    const Node* node = scene.context.node(name);
    if (node == nullptr || !node->cordoned) return;
    cordoned.push_back(name);
  }
  if (cordoned.empty() || !scene.showsOperator() ||
      std::ranges::count(scene.faults, Severity::Error, &Fault::severity) == 0)
    return;
  std::erase_if(scene.faults, [](const Fault& fault) {
    return fault.node.empty() && fault.operand != nullptr && fault.operand->name == "Helm hook";
  });
  scene.faults.push_back({.rule = kNodeChangeStuck,
                          .severity = Severity::Warning,
                          .subject = "cordon",
                          .object = {"Node", "", cordoned.front()},
                          .what = "a Helm upgrade that carries the fix would time out",
                          .cause = "every node is cordoned, so the pod of Helm's upgrade hook stays Pending",
                          .advice = "do this first: kubectl uncordon",
                          .arguments = {cordoned.front()}});
}

}  // namespace

void judgeShapes(Scene& scene) {
  findNodesThatKillPods(scene);
  findFrequentRestarts(scene);
  if (scene.underWay.empty()) findMisscheduledPods(scene);
  findCordonThatBlocksHelm(scene);
}

}  // namespace preflight::rules
