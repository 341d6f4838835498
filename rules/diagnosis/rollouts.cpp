#include "rules/diagnosis/rollouts.hpp"

namespace preflight::rules {
namespace {

// The version that the policy asks for, if the pod runs another.
std::string wantedVersionOf(const Policy& policy, const ObservedPod& pod) {
  if (pod.operand == nullptr || pod.operand->section.empty() || !policy.on(pod.operand->section) ||
      (pod.operand->label == kDriver && policy.usesDriverResource()))
    return {};
  const auto wanted = policy.at(pod.operand->section)["version"].text();
  // A mirror may change the rest of an image's name, and the operator adds the OS to the driver's tag.
  const auto image = policy.at(pod.operand->section)["image"].text() + ":";
  const auto isOld = [&](View container) {
    return contains(container["image"].str(), image) && !contains(container["image"].str(), wanted);
  };
  return image.size() > 1 && std::ranges::any_of(pod.spec()["containers"].items(), isOld) ? wanted : "";
}

const ObservedDaemonSet* daemonSetOf(const Observations& seen, const ObservedPod& pod) {
  const ObjectName owner{"DaemonSet", pod.name.ns, pod.owner};
  if (const auto found = seen.providerSets.find(owner); found != seen.providerSets.end()) return &found->second.status;
  const auto found = seen.daemonSets.find(owner);
  return found != seen.daemonSets.end() ? &found->second : nullptr;
}

}  // namespace

void noteRollouts(Scene& scene) {
  const Policy& policy = scene.context.policy();
  const auto status = scene.seen.policies.find(ObjectName::of(policy.object()));
  const bool reportedReady = status != scene.seen.policies.end() && status->second.state == "ready";
  for (const auto& [name, pod] : scene.seen.pods) {
    if (pod.operand == nullptr && pod.provider == nullptr) continue;
    const std::string& what = pod.operand != nullptr ? pod.operand->name : pod.provider->name;
    const ObservedDaemonSet* daemonSet = daemonSetOf(scene.seen, pod);
    const auto wanted = wantedVersionOf(policy, pod);
    // A driver pod is replaced only when something deletes it.
    const bool replaces =
        pod.operand == nullptr || pod.operand->label != kDriver || policy.at("driver.upgradePolicy.autoUpgrade").flag();
    const bool byPolicy = !wanted.empty() && (reportedReady || (replaces && !pod.ready));
    const bool byDaemonSet = daemonSet != nullptr && daemonSet->rolls &&
                             (daemonSet->changed || (pod.generation > 0 && pod.generation < daemonSet->generation));
    if (!byPolicy && !byDaemonSet) continue;
    scene.noteUnderWay(byPolicy ? fmt::format("the {} of version {}", what, clip(wanted)) : "the new " + what,
                       pod.node);
    if (replaces) scene.beingReplaced.insert(&pod);
  }
}

}  // namespace preflight::rules
