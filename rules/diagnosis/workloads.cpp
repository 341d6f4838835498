#include "rules/diagnosis/workloads.hpp"

#include "rules/diagnosis/contrast.hpp"
#include "rules/diagnosis/pending.hpp"
#include "rules/diagnosis/pod_health.hpp"

namespace preflight::rules {
namespace {

class WorkloadJudge {
 public:
  explicit WorkloadJudge(Scene& scene) : scene_(scene) {
    for (const auto& fault : scene.faults) {
      if (fault.severity == Severity::Error) brokenNodes_.insert(fault.node);
    }
    for (const auto& [name, pod] : scene.seen.pods) {
      const bool ofUser = pod.operand == nullptr && pod.provider == nullptr;
      if (ofUser && pod.ready && !pod.completed && !scene.seen.isAsked(pod) && asksForGpu(pod.spec()))
        working_.push_back(&pod);
    }
  }

  void judgePod(const ObservedPod& pod) {
    const bool chosen = scene_.seen.isAsked(pod);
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
    // What keeps a container from being created, or the kubelet from taking the pod, is never the program's own error.
    const bool refused =
        contains(pod.failure, "nvidia.com/") || std::ranges::any_of(fault.reading.quotes, [](const Quote& quote) {
          return matchesAnyGlob(lowercase(quote.text), {"*oci runtime*nvidia*", "*oci runtime*hook*", "*cdi device*"});
        });
    const bool known = refused || (fault.reading.known != nullptr && !fault.reading.known->wrapper);
    const bool onBrokenNode = brokenNodes_.contains(pod.node) && !pod.node.empty();
    if (!troubled && !known) return;
    // A program's own errors are its owner's business, unless they ask.
    if (!known && !chosen && !onBrokenNode) return;
    fault.what = fmt::format("the pod {} on {{nodes}}{}{}", troubled ? "fails" : "runs, but logs a failure",
                             onBrokenNode ? ", whose GPU stack is broken" : "",
                             container != nullptr ? ", in " + container->name : "");
    if (onBrokenNode) fault.advice = "fix the findings above first; then " + fault.advice;
    if (!onBrokenNode) fault.contrast = contrastPod(pod, working_);
    // A pod that has ended for good is history once its owner has made another that runs.
    const auto isSuccessor = [&](const ObservedPod* other) { return !pod.owner.empty() && other->owner == pod.owner; };
    const bool history = !pod.failure.empty() && (!refused || std::ranges::any_of(working_, isSuccessor));
    if (!chosen && (!known || history)) fault.severity = Severity::Warning;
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
      if (refusal == warnings.end() || (scene_.seen.asked() && !scene_.seen.isAsked(owner)) ||
          std::ranges::count(scene_.faults, owner, &Fault::object) > 0)
        continue;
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
    // Pods of one template wait for one reason, unless an autoscaler has spoken of each.
    const auto event = scene_.seen.scaling.find(pod.name);
    const auto [cached, isNew] = pending_.try_emplace(
        {pod.shape.get(), event != scene_.seen.scaling.end() ? event->second.message : pod.unschedulable});
    if (isNew) cached->second = explainPending(scene_, pod, !brokenNodes_.empty());
    Fault& fault = scene_.faults.emplace_back(cached->second);
    fault.object = pod.name;
    fault.pods = {pod.name.name};
  }

  Scene& scene_;
  // An empty name stands for a fault of the whole cluster.
  std::set<std::string> brokenNodes_;
  std::vector<const ObservedPod*> working_;
  std::map<std::pair<const Json*, std::string>, Fault> pending_;
};

}  // namespace

void judgeWorkloads(Scene& scene) {
  WorkloadJudge judge(scene);
  for (const auto& [name, pod] : scene.seen.pods) {
    if (pod.operand == nullptr && pod.provider == nullptr && scene.seen.concerns(pod)) judge.judgePod(pod);
  }
  judge.judgeRefusals();
}

}  // namespace preflight::rules
