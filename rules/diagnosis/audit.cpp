#include "rules/diagnosis/audit.hpp"

#include "rules/base/secrets.hpp"
#include "rules/diagnosis/findings.hpp"
#include "rules/diagnosis/foreseen.hpp"
#include "rules/diagnosis/node_health.hpp"
#include "rules/diagnosis/operator_health.hpp"
#include "rules/diagnosis/question.hpp"
#include "rules/diagnosis/remedies.hpp"
#include "rules/diagnosis/rollouts.hpp"
#include "rules/diagnosis/shapes.hpp"
#include "rules/diagnosis/stack_rules.hpp"
#include "rules/diagnosis/stand_alone.hpp"
#include "rules/diagnosis/workloads.hpp"
#include "rules/engine/waivers.hpp"

namespace preflight::rules {
namespace {

// The active ClusterPolicy comes first.
std::vector<Document> storedPolicies(const ClusterState& cluster) {
  std::vector<Document> policies;
  for (const Kind kind : {Kind::ClusterPolicy, Kind::NvidiaDriver, Kind::GpuCluster}) {
    for (const auto& [key, policy] : cluster.objects(kind))
      policies.push_back({policy.view(), subjectOf(policy.view())});
  }
  std::ranges::stable_partition(policies, [&](const Document& policy) {
    return policy.subject == Subject::ClusterPolicy && nameOf(policy.object) == nameOf(cluster.activePolicy());
  });
  return policies;
}

// Pods of one shape on nodes of one profile are judged once. A fault that the policy already shows, or that many pods
// share, is one finding.
void addPodFindings(const Environment& environment, const Observations& seen, Audit& audit) {
  std::map<std::tuple<const Json*, const NodeProfile*, bool>, std::size_t> places;
  std::vector<std::pair<const ObservedPod*, AffectedNodes>> groups;
  for (const auto& [name, pod] : seen.pods) {
    if (pod.operand == nullptr && !seen.concerns(pod)) continue;
    const Node* node = environment.cluster.nodes().find(pod.node);
    const auto [place, isNew] = places.try_emplace({pod.shape.get(), node != nullptr ? node->profile.get() : nullptr,
                                                    pod.operand == nullptr && pod.ready && !seen.isAsked(pod)},
                                                   groups.size());
    if (isNew) {
      groups.emplace_back(&pod, AffectedNodes());
    } else if (pod.operand != nullptr) {
      groups[place->second].second.add({{pod.node}, 1});
    }
  }
  const std::size_t ofPolicies = audit.findings.size();
  for (const auto& [pod, otherNodes] : groups) {
    const Json object = pod->whole();
    for (auto& finding :
         judge({object, subjectOf(object)}, environment, {.skipped = &audit.skipped, .waived = &audit.waived})) {
      // The diagnosis says why a pod that exists is Pending.
      if (finding.rule == "gpu-request-unmet") continue;
      // A pod that is Ready has started, but may still see no GPU.
      if (pod->operand == nullptr && pod->ready && !seen.isAsked(*pod) &&
          !isOneOf(finding.rule, {"runtime-class-unset", "cuda-too-new"}))
        continue;
      if (finding.nodes.count > 0) finding.nodes.add(otherNodes);
      const auto same = std::ranges::find_if(audit.findings, [&](const Finding& other) {
        return other.sameFaultAs(finding) && (other.isError() || !finding.isError());
      });
      if (same == audit.findings.end()) {
        finding.patch = nullptr;
        audit.findings.push_back(std::move(finding));
      } else if (static_cast<std::size_t>(same - audit.findings.begin()) >= ofPolicies && pod->operand != nullptr) {
        same->nodes.add(finding.nodes);
      }
    }
  }
  for (auto& finding : std::span(audit.findings).subspan(ofPolicies)) {
    if (finding.nodes.count > 1) finding.message += fmt::format(". The same holds on {}", finding.nodes.describe());
  }
}

// A container that is Ready proves that its image can be had, whatever the catalog or the registry says. The node may
// pull through a mirror.
ImageAnswers withImagesInUse(ImageAnswers others, const Observations& seen) {
  std::set<std::string> inUse;
  for (const auto& [name, pod] : seen.pods) {
    if (pod.operand == nullptr || !pod.ready) continue;
    for (const auto& container : containersOf(pod.spec())) inUse.emplace(container.spec["image"].str());
  }
  return [inUse = std::move(inUse),
          others = std::move(others)](const std::string& reference) -> std::optional<ImageAnswer> {
    if (inUse.contains(reference)) return ImageAnswer{ImageAnswer::State::Present};
    return others ? others(reference) : std::nullopt;
  };
}

Chain chainOf(const NodeHealth& health) {
  Chain chain;
  const auto& links = health.links;
  for (const auto& [operand, state] : links) chain.links.emplace_back(operand->name, toString(state));
  const auto stateOf = [](const auto& link) { return link.second; };
  auto stop = std::ranges::find(links, LinkState::Failing, stateOf);
  if (stop == links.end()) stop = std::ranges::find(links, LinkState::Starting, stateOf);
  if (stop == links.end() && !health.serves) {
    // A link with no pod stops nothing if a later one is ready: the host has that part.
    const auto lastReady = std::ranges::find(links.rbegin(), links.rend(), LinkState::Ready, stateOf).base();
    stop = std::find_if(lastReady, links.end(), [](const auto& link) { return link.second != LinkState::Off; });
  }
  if (stop != links.end()) chain.stopsAt = stop->first->name;
  return chain;
}

// The nodes that have operands, and those that should.
std::set<std::string> nodesToJudge(const Scene& scene) {
  std::set<std::string> names;
  for (const auto& [name, pods] : scene.operandPodsByNode()) {
    if (!name.empty()) names.insert(name);
  }
  for (const auto& [name, status] : scene.seen.nodes) {
    const Node* node = scene.context.node(name);
    if (node == nullptr || scene.seen.policies.empty() || has(node->profile->optedOut, "operands")) continue;
    if (node->profile->detectedByNfd || node->label("nvidia.com/gpu.present") == "true") names.insert(name);
  }
  return names;
}

Health healthOf(const Scene& scene, std::size_t serving, std::size_t nodes, bool reportedReady) {
  using enum Health::State;
  if (std::ranges::count(scene.faults, Severity::Error, &Fault::severity) > 0) {
    return {Failing, nodes == 0 ? "The stack is failing"
                                : fmt::format("The stack is failing, with {} of {} seen to work", serving,
                                              counted(nodes, "GPU node"))};
  }
  Strings parts;
  for (const auto& [what, where] : scene.underWay)
    parts.push_back(where.count > 0 ? fmt::format("{} on {}", what, where.describe()) : what);
  if (!parts.empty()) {
    const auto awaited = "waiting for " + join(parts);
    return {Starting, "The stack is still starting, so this is no proof that it works: " + awaited, awaited};
  }
  if (nodes > 0 && serving == nodes && reportedReady)
    return {Ready, fmt::format("The stack is ready: GPUs are on offer on {}{}", counted(nodes, "node"),
                               scene.seen.policies.empty() ? "" : ", and the operator reports ready")};
  parts.assign(scene.doubts.begin(), scene.doubts.end());
  if (nodes == 0) parts.emplace_back("no GPU node is known");
  if (parts.empty()) parts.push_back(fmt::format("only {} of {} could be judged", serving, counted(nodes, "GPU node")));
  return {Unknown, "Nothing shows that the stack works: " + join(parts), join(parts)};
}

// A node may waive its own faults, and one that is cordoned need not offer its GPUs. Returns the nodes that count
// apart.
std::set<std::string> setNodesApart(Scene& scene, Audit& audit) {
  std::set<std::string> apart;
  Faults waived;
  std::erase_if(scene.faults, [&](Fault& fault) {
    const Node* node = scene.context.node(fault.node);
    if (node == nullptr) return false;
    const bool ignored = waives(*node, fault.rule);
    if (!ignored && !(node->cordoned && fault.rule == kGpusNotOffered)) return false;
    apart.insert(fault.node);
    fault.severity = Severity::Warning;
    if (ignored) waived.push_back(fault);
    return ignored;
  });
  std::ranges::move(findingsOf(std::move(waived), scene, scene.seen.secrets), std::back_inserter(audit.waived));
  return apart;
}

struct JudgedNode {
  Chain chain;
  bool serves = false;
};

std::map<std::string, JudgedNode> judgeNodes(Scene& scene, bool operatorStopped) {
  std::map<std::string, JudgedNode> nodes;
  std::map<std::string, bool> ofOperator;
  for (const auto& name : nodesToJudge(scene)) {
    const NodeHealth health = judgeNode(scene, name, operatorStopped);
    ofOperator[name] = !health.leavesPluginToOthers;
    nodes[name] = {scene.operandPods(name).empty() ? Chain() : chainOf(health),
                   health.serves && !health.leavesPluginToOthers};
  }
  for (const auto& [name, links, serves] : judgeStandAloneNodes(scene, ofOperator, scene.showsOperator())) {
    JudgedNode& node = nodes[name];
    // The other plugin takes the place of the operator's.
    if (!node.chain.links.empty() && !links.empty()) node.chain.links.pop_back();
    node.chain.links.insert(node.chain.links.end(), links.begin(), links.end());
    node.chain.stopsAt = serves || links.empty() ? "" : links.front().first;
    node.serves = serves;
  }
  return nodes;
}

void addChains(const Scene& scene, const std::map<std::string, JudgedNode>& nodes, Audit& audit) {
  std::map<std::tuple<decltype(Chain::links), std::string, std::string>, Strings> groups;
  for (const auto& [name, judged] : nodes) {
    const Node* node = scene.context.node(name);
    const auto system = node != nullptr ? node->profile->os.tag() + node->profile->distribution : "";
    if (!judged.chain.links.empty()) groups[{judged.chain.links, system, judged.chain.stopsAt}].push_back(name);
  }
  for (const auto& [key, names] : groups) {
    Chain& chain = audit.chains.emplace_back(nodes.at(names.front()).chain);
    for (const auto& name : names) {
      chain.nodes.add({{name}, 1});
      const auto status = std::ranges::lower_bound(audit.nodes, name, {}, &NodeStatus::name);
      if (status != audit.nodes.end() && status->name == name) status->chain = audit.chains.size() - 1;
    }
  }
}

void diagnoseStack(Scene& scene, Audit& audit) {
  noteRollouts(scene);
  auto nodes = judgeNodes(scene, judgeOperator(scene));
  for (const auto& [name, judged] : nodes) {
    if (judged.serves) scene.serving.insert(name);
  }
  compareWithTwins(scene, scene.serving);
  judgeShapes(scene);
  audit.users = gpuUsersOf(scene.seen);
  audit.nodes = statusOfNodes(scene, audit.users);
  addChains(scene, nodes, audit);
  const auto apart = std::erase_if(nodes, [&, setApart = setNodesApart(scene, audit)](const auto& node) {
    return setApart.contains(node.first) && !node.second.serves;
  });
  const bool reportedReady = (!scene.showsOperator() && !nodes.empty()) || judgeReportedStates(scene);
  audit.health = healthOf(scene, scene.serving.size(), nodes.size(), reportedReady);
  if (apart > 0)
    audit.health.summary += fmt::format("; not counted, as cordoned or waived: {}", counted(apart, "node"));
}

}  // namespace

std::string_view toString(Health::State state) {
  constexpr std::array<std::string_view, 4> names{"ready", "starting", "failing", "unknown"};
  return names.at(static_cast<std::size_t>(state));
}

void addDiagnosed(Findings diagnosed, const Context& context, Audit& audit) {
  const Environment& environment = context.environment();
  const RuleIds waived = effectiveWaivers(context);
  Findings found;
  for (auto& finding : diagnosed) (waived.contains(finding.rule) ? audit.waived : found).push_back(std::move(finding));
  for (const auto& rule : diagnosedRules()) {
    for (const Kind kind : rule.checks.front().partialWithout) {
      if (!waived.contains(rule.id) && !context.known(kind))
        audit.skipped.insert({rule.id, environment.cluster.whyUnknown(kind), Skipped::Gap::Kind});
    }
  }
  std::ranges::move(evaluate(View(), Subject::Stack, environment, {.skipped = &audit.skipped, .waived = &audit.waived}),
                    std::back_inserter(found));

  const auto policies = storedPolicies(environment.cluster);
  for (auto& finding : found) {
    if (finding.candidates.empty()) finding.candidates.push_back({.step = std::exchange(finding.advice, {})});
    giveDiagnosedRemedies(finding, environment, policies);
  }
  audit.findings.insert(audit.findings.begin(), found.begin(), found.end());
  sortErrorsFirst(audit.findings);
  joinForeseen(context, audit.findings);
}

Audit audit(const Environment& given, const Observations& seen, const AuditOptions& options) {
  Environment environment = given;
  environment.images = withImagesInUse(given.images, seen);
  Audit result;
  Judgement policies = proveFixes(
      {environment, {.skipped = &result.skipped, .waived = &result.waived}, storedPolicies(environment.cluster)});
  for (auto& findings : policies.findings) std::ranges::move(findings, std::back_inserter(result.findings));
  result.merged = std::move(policies.merged);
  addPodFindings(environment, seen, result);

  const Context context(environment, View(), Subject::Stack);
  Scene scene(context, seen, options.logs);
  diagnoseStack(scene, result);
  if (!options.waitedFor.empty() && result.health.state != Health::State::Ready &&
      result.health.state != Health::State::Failing) {
    scene.faults.push_back(
        {.rule = kOperatorNotReady,
         .subject = "waited",
         .object = seen.policies.empty() ? ObjectName{"Namespace", "", context.operatorNamespace()}
                                         : seen.policies.begin()->first,
         .what = fmt::format("the stack was not ready after {}. {}", options.waitedFor, result.health.summary),
         .advice = "wait longer; a driver may take 25 minutes to build"});
  }
  judgeWorkloads(scene);
  dropRefuted(scene, result.findings);
  if (seen.asked()) keepWhatBearsOnQuestion(scene, result);
  if (scene.lackedLogs()) result.skipped.insert({std::string(kOperandFailing), "no container's log could be read"});
  addDiagnosed(findingsOf(std::move(scene.faults), scene, seen.secrets), context, result);
  const auto isFailingWorkload = [](const Finding& finding) {
    return finding.rule == kWorkloadFailing && finding.isError();
  };
  if (seen.asked()) {
    result.health.summary = answerToQuestion(scene, result);
  } else if (std::ranges::any_of(result.findings, isFailingWorkload)) {
    result.health.summary += ". Some GPU workloads cannot run; the findings above say why";
  }
  return result;
}

}  // namespace preflight::rules
