#include "rules/diagnosis/pod_health.hpp"

namespace preflight::rules {
namespace {

// A reboot ends every container with reason Unknown, which is no fault of theirs.
bool isCrash(const std::optional<Exit>& exit) {
  return exit && exit->code != 0 && exit->reason != "Unknown";
}

bool lacksImage(const ContainerState& container) {
  return contains(container.reason, "Image");
}

bool crashes(const ContainerState& container) {
  return container.reason.ends_with("BackOff") || container.reason.ends_with("Error") ||
         container.reason.starts_with("Err") || isCrash(container.ended ? container.ended : container.last);
}

// The runtime gave up before the program ran, so there is no log.
bool neverStarted(const ContainerState& container) {
  const auto& exit = container.ended ? container.ended : container.last;
  return exit && isOneOf(exit->reason, {"StartError", "ContainerCannotRun"});
}

bool isAboutSetUp(const Warning& warning) {
  return isOneOf(warning.reason, {"FailedCreatePodSandBox", "FailedMount", "FailedAttachVolume", "NetworkNotReady",
                                  "FailedPrepareDynamicResources", "FailedScheduling", "FailedResourceClaimCreation"});
}

// A warning about setting the pod up outlives its cause by an hour. A container that has run since shows that it
// passed.
std::vector<const Warning*> standingWarnings(const Scene& scene, const ObservedPod& pod) {
  Moment lastRun;
  for (const auto& container : pod.containers)
    lastRun = std::max(
        {lastRun, container.ended ? container.ended->at : Moment(), container.last ? container.last->at : Moment()});
  const bool runs = std::ranges::any_of(pod.containers, &ContainerState::running);
  const bool ran = std::ranges::any_of(pod.containers, &ContainerState::hasRun);
  const ContainerState* current = currentContainer(pod);
  const bool pulling = current != nullptr && lacksImage(*current);
  auto warnings = scene.warningsAbout(pod.name, pod.uid);
  std::erase_if(warnings, [&](const Warning* warning) {
    if (warning->reason == "FailedScheduling") return pod.unschedulable.empty();
    if (isAboutSetUp(*warning)) return runs || pulling || (ran && (!lastRun || warning->at <= lastRun));
    return contains(warning->message, "pull image") && !pulling;
  });
  return warnings;
}

std::string describeExit(const Exit& exit) {
  return trim(exit.message).empty()
             ? fmt::format("exit code {}{}", exit.code, exit.reason.empty() ? "" : " (" + exit.reason + ")")
             : exit.message;
}

Clues statusClues(const Scene& scene, const ObservedPod& pod, const ContainerState* container) {
  const std::string name = container != nullptr ? container->name : "";
  const std::string source = fmt::format("status of {}{}", name.empty() ? "" : name + " in ", pod.name.describe());
  Clues clues;
  const auto add = [&](std::string text) {
    if (!text.empty()) clues.push_back({source, std::move(text), name});
  };
  add(pod.unschedulable);
  if (container != nullptr) {
    const auto& exit = container->ended ? container->ended : container->last;
    if (isCrash(exit)) add(describeExit(*exit));
    if (isCrash(exit) && exit->reason == "OOMKilled" && !exit->message.empty()) add(exit->reason);
    // The back-off of a crash adds nothing to its exit.
    if (crashes(*container) || lacksImage(*container)) {
      if (container->reason != "CrashLoopBackOff" || !isCrash(exit))
        add(container->message.empty() ? container->reason : container->reason + ": " + container->message);
    }
  }
  add(pod.failure);
  for (const auto* warning : standingWarnings(scene, pod)) clues.push_back(clueOf(*warning, pod.name, name));
  return clues;
}

std::string imageOf(const ObservedPod& pod, std::string_view container) {
  const View init = pod.spec()["initContainers"].named(container);
  return (init.present() ? init : pod.spec()["containers"].named(container))["image"].text();
}

Fault faultAt(const ObservedPod& pod, std::string_view container) {
  return {.operand = pod.operand,
          .node = pod.node,
          .object = pod.name,
          .pods = {pod.name.name},
          .image = imageOf(pod, container)};
}

Interpretation readAt(const Scene& scene, const Clues& clues, const ObservedPod& pod, std::string_view container) {
  if (clues.empty()) return {};
  Facts facts = scene.factsOf(pod, container);
  facts.set("image", imageOf(pod, container));
  for (const auto& clue : clues) addVersionsIn(scene.model, lowercase(clue.text), facts);
  return readClues(scene.model, clues, facts);
}

}  // namespace

const ContainerState* currentContainer(const ObservedPod& pod) {
  const ContainerState* first = nullptr;
  for (const auto& container : pod.containers) {
    if (container.passed()) continue;
    if (container.init || crashes(container) || lacksImage(container)) return &container;
    if (first == nullptr) first = &container;
  }
  return first;
}

Trouble troubleOf(const Scene& scene, const ObservedPod& pod, Moment since) {
  const ContainerState* container = currentContainer(pod);
  if (!pod.unschedulable.empty() || (container != nullptr && lacksImage(*container))) return Trouble::CannotBegin;
  if (!pod.failure.empty() || (container != nullptr && crashes(*container))) return Trouble::Crashes;
  const auto counts = [&](const Warning* warning) {
    return isAboutSetUp(*warning) && (!warning->at || warning->at >= since);
  };
  return std::ranges::any_of(standingWarnings(scene, pod), counts) ? Trouble::NotSetUp : Trouble::None;
}

const ContainerState* flappingContainer(const Scene& scene, const ObservedPod& pod) {
  // The kubelet's back-off reaches five minutes by then, and a start-up takes fewer restarts.
  constexpr std::int64_t manyRestarts = 8;
  const auto found = std::ranges::find_if(pod.containers, [&](const ContainerState& container) {
    return !container.init && container.running && container.restarts >= manyRestarts && isCrash(container.last) &&
           container.last->at && !scene.older(container.last->at, std::chrono::minutes(6));
  });
  return found != pod.containers.end() ? &*found : nullptr;
}

Interpretation glanceAt(const Scene& scene, const ObservedPod& pod) {
  const ContainerState* container = currentContainer(pod);
  return readAt(scene, statusClues(scene, pod, container), pod, container != nullptr ? container->name : "");
}

Fault examine(Scene& scene, const ObservedPod& pod, const ContainerState* container, std::string_view rule) {
  const std::string name = container != nullptr ? container->name : "";
  Fault fault = faultAt(pod, name);
  fault.rule = rule;
  Clues clues = statusClues(scene, pod, container);
  fault.reading = readAt(scene, clues, pod, name);
  fault.advice = "read its events: kubectl describe pod";
  fault.arguments = {"-n", pod.name.ns, pod.name.name};
  if (container == nullptr || !container->hasRun() || lacksImage(*container)) return fault;

  const bool previous = container->last && !container->ended;
  const Node* node = scene.context.node(pod.node);
  fault.likeness = fmt::format("{} {} {} {} {}", fault.image, name, container->last ? container->last->code : 0,
                               fault.reading.known != nullptr ? fault.reading.known->id : "",
                               node != nullptr ? node->profile->os.tag() + node->profile->gpuProduct : "");
  // Between two runs, the current log is that of the last run too.
  if (previous) fault.logRead = scene.addLog(clues, pod, name, true, fault.likeness);
  if (container->running || !fault.logRead)
    fault.logRead = scene.addLog(clues, pod, name, false, fault.likeness) || fault.logRead;
  if (fault.logRead) {
    fault.reading = readAt(scene, clues, pod, name);
  } else if (!neverStarted(*container)) {
    fault.advice = "read its log: kubectl logs";
    fault.arguments.insert(fault.arguments.end(), {"-c", std::string(name)});
    if (previous) fault.arguments.emplace_back("--previous");
  }
  if (pod.operand != nullptr && !fault.reading.firm) {
    Clues ofKernel;
    scene.addKernelLog(ofKernel, pod.node);
    if (Interpretation kernel = readAt(scene, ofKernel, pod, name); kernel.firm) {
      std::ranges::move(fault.reading.quotes, std::back_inserter(kernel.quotes));
      fault.reading = std::move(kernel);
    }
  }
  return fault;
}

Fault examineReady(Scene& scene, const ObservedPod& pod, const std::string& likeness) {
  Clues clues;
  std::string name;
  for (const auto& container : pod.containers) {
    if (container.init || !scene.model.container(pod.operand->name, container.name).failsReady) continue;
    if (name.empty()) name = container.name;
    scene.addLog(clues, pod, container.name, false, likeness);
  }
  Fault fault = faultAt(pod, name);
  fault.likeness = likeness;
  fault.logRead = !clues.empty();
  fault.reading = readAt(scene, clues, pod, name);
  fault.advice =
      fault.logRead ? "read its events: kubectl describe pod" : "read its log: kubectl logs --all-containers";
  fault.arguments = {"-n", pod.name.ns, pod.name.name};
  return fault;
}

}  // namespace preflight::rules
