#include "rules/diagnosis/operator_health.hpp"

#include "rules/diagnosis/operand_pods.hpp"

namespace preflight::rules {
namespace {

// Long enough for the operator and Node Feature Discovery to be pulled and started, and to report.
constexpr std::chrono::minutes kReporting{10};

// Only the oldest ClusterPolicy is reconciled, and policy-duplicate speaks for the others.
bool isReconciled(const Scene& scene, const ObjectName& name) {
  return name.kind != "ClusterPolicy" || name.name == nameOf(scene.context.activePolicy());
}

Fault faultOfPolicy(const Scene& scene, const ObjectName& name, const ObservedPolicy& policy, std::string what) {
  Clues clues;
  if (!policy.message.empty())
    clues.push_back(
        {fmt::format("condition {} of {}", policy.reason, name.describe()), policy.message, "gpu-operator"});
  Fault fault{.rule = kOperatorNotReady,
              .subject = name.describe(),
              .operand = scene.model.operand("operator"),
              .object = name,
              .what = std::move(what),
              .reading = readClues(scene.model, clues, scene.factsOf("")),
              .advice = "read the operator's log: kubectl logs -n {namespace} -l app=gpu-operator --tail=100"};
  if (!fault.reading.firm) fault.reading = {};
  // The operator's own words are the point here, even where they are routine in its log.
  if (fault.reading.quotes.empty() && !clues.empty()) fault.reading.quotes = {{clues.front().source, policy.message}};
  return fault;
}

void judgeErrorConditions(Scene& scene) {
  for (const auto& [name, policy] : scene.seen.policies) {
    if (!isReconciled(scene, name)) continue;
    if (policy.reason == "NFDLabelsMissing" && scene.older(std::max(policy.since, scene.lastChange()), kReporting) &&
        scene.faults.empty()) {
      Fault& fault = scene.faults.emplace_back(faultOfPolicy(
          scene, name, policy, "the operator deploys nothing, as no node has a label from Node Feature Discovery"));
      fault.advice = "set nfd.enabled=true, or see why your own Node Feature Discovery labels no node";
    }
    const bool stops = isOneOf(policy.reason, {"ReconcileFailed", "PrerequisiteNotMet", "ConflictingNodeSelector"});
    // It lost a race with another writer, and tries again at once.
    if (!stops || contains(policy.message, "the object has been modified")) continue;
    Fault& fault = scene.faults.emplace_back(faultOfPolicy(
        scene, name, policy, fmt::format("the operator cannot carry out this {} ({})", name.kind, policy.reason)));
    fault.advice = "fix what that message names, and the operator tries again by itself; for more, " + fault.advice;
  }
}

const OperandRow* operandOwnedBy(const Scene& scene, const ObjectName& owner) {
  if (owner.kind == "Job") return owner.name.starts_with("gpu-operator-") ? scene.model.operand("Helm hook") : nullptr;
  return isOneOf(owner.kind, {"DaemonSet", "ReplicaSet"}) ? operandNamed(scene.model, owner.name) : nullptr;
}

void judgeRefusals(Scene& scene) {
  std::map<std::string_view, Moment> lastMade;
  for (const auto& [name, pod] : scene.seen.pods) lastMade[pod.owner] = std::max(lastMade[pod.owner], pod.created);
  for (const auto& [owner, warnings] : scene.seen.warnings) {
    const OperandRow* operand = operandOwnedBy(scene, owner);
    if (operand == nullptr) continue;
    const auto counts = scene.seen.daemonSets.find(owner);
    if (counts != scene.seen.daemonSets.end() && counts->second.current >= counts->second.desired &&
        counts->second.desired > 0)
      continue;
    for (const auto* warning : scene.warningsAbout(owner)) {
      // An event outlives its cause by an hour.
      if (warning->reason != "FailedCreate" || (lastMade.contains(owner.name) && lastMade[owner.name] >= warning->at))
        continue;
      scene.faults.push_back(
          {.rule = kOperandFailing,
           .operand = operand,
           .object = owner,
           .what = fmt::format("the {} pods cannot be created", operand->name),
           .reading = readClues(scene.model, {clueOf(*warning, owner)}, scene.factsOf("")),
           .advice = "read the whole refusal: kubectl get events -n {namespace} --field-selector reason=FailedCreate"});
      break;
    }
  }
}

void judgeCentralPods(Scene& scene) {
  OperandPods pods = judgeOperandPods(scene, "");
  const bool detected = scene.context.allNodes().any([](const NodeProfile& node) { return node.detectedByNfd; });
  for (auto& fault : pods.faults) {
    // Once the nodes have their labels, the stack works without these.
    if (detected && isOneOf(fault.operand->name, {"Node Feature Discovery", "Helm hook"}))
      fault.severity = Severity::Warning;
    scene.faults.push_back(std::move(fault));
  }
  for (const auto& [operand, state] : pods.states) {
    if (state == LinkState::Starting && (!detected || operand->name == "operator"))
      scene.noteUnderWay("the " + operand->name, "");
  }
}

std::vector<Quote> laggingDaemonSets(const Scene& scene) {
  std::vector<Quote> quotes;
  for (const auto& [name, counts] : scene.seen.daemonSets) {
    if (std::min({counts.current, counts.ready, counts.updated}) >= counts.desired) continue;
    quotes.push_back({"status of " + name.describe(),
                      fmt::format("{} wants {}, has {}, of which {} ready and {} up to date", name.name,
                                  counted(static_cast<std::size_t>(counts.desired), "pod"), counts.current,
                                  counts.ready, counts.updated)});
  }
  return quotes;
}

void judgeDaemonSets(Scene& scene) {
  for (const auto& [name, counts] : scene.seen.daemonSets) {
    if (counts.current >= counts.desired || !scene.older(scene.lastChange(), kReporting)) continue;
    scene.faults.push_back({.rule = kOperandStalled,
                            .subject = name.name,
                            .object = name,
                            .what = fmt::format("this DaemonSet has {} of its {} pods, and no event says why",
                                                counts.current, counts.desired),
                            .advice = "see what refuses them: kubectl describe daemonset",
                            .arguments = {"-n", name.ns, name.name}});
  }
}

bool anyError(const Scene& scene) {
  return std::ranges::count(scene.faults, Severity::Error, &Fault::severity) > 0;
}

}  // namespace

bool judgeOperator(Scene& scene) {
  judgeCentralPods(scene);
  judgeErrorConditions(scene);
  judgeRefusals(scene);
  return anyError(scene);
}

bool judgeReportedStates(Scene& scene) {
  const bool podsKnown = scene.context.known(Kind::Pod);
  if (!anyError(scene) && scene.underWay.empty()) judgeDaemonSets(scene);
  const bool explained = podsKnown && anyError(scene);
  const bool busy = !scene.underWay.empty();
  bool ready = !scene.seen.policies.empty();
  if (!ready) scene.doubts.insert("no ClusterPolicy or GPUCluster is known");
  for (const auto& [name, policy] : scene.seen.policies) {
    if (!isReconciled(scene, name) || isOneOf(policy.state, {"ready", "disabled", "ignored"})) continue;
    ready = false;
    if (explained || busy || std::ranges::count(scene.faults, name, &Fault::object) > 0) continue;
    const Moment since = std::max(policy.since, scene.lastChange());
    // A snapshot has no status and no pods.
    if (policy.state.empty() && (!podsKnown || !policy.created)) {
      scene.doubts.insert(fmt::format("the {} has no status", name.kind));
    } else if (since && !scene.older(since, kReporting)) {
      scene.noteUnderWay("the operator", "");
    } else {
      Fault& fault = scene.faults.emplace_back(faultOfPolicy(
          scene, name, policy,
          policy.state.empty()
              ? fmt::format("the operator has not reported on this {} in {}", name.kind, scene.age(policy.created))
              : fmt::format("the operator reports this {} as {}, and {}", name.kind, clip(policy.state),
                            podsKnown ? "no pod or node shows why" : "its pods, which would show why, are not known")));
      std::ranges::move(laggingDaemonSets(scene), std::back_inserter(fault.reading.quotes));
      if (std::ranges::any_of(scene.seen.daemonSets, [](const auto& entry) {
            return contains(entry.first.name, "driver") && entry.second.updated < entry.second.desired;
          })) {
        fault.advice =
            "driver pods are replaced only when they are deleted: drain each node and delete its driver pod, "
            "or set driver.upgradePolicy.autoUpgrade=true, which evicts GPU pods node by node";
      }
    }
  }
  return ready;
}

}  // namespace preflight::rules
