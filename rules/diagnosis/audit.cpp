#include "rules/diagnosis/audit.hpp"

#include "rules/diagnosis/stack.hpp"

namespace preflight::rules {
namespace {

// A fault that the policy already shows, or that many pods share, is one finding.
void addPodFindings(const Environment& environment, Audit& audit) {
  const std::size_t ofPolicies = audit.findings.size();
  for (const auto& [key, pod] : environment.cluster.objects(Kind::Pod)) {
    for (auto& finding : judge({pod.view(), subjectOf(pod.view())}, environment,
                               {.skipped = &audit.skipped, .waived = &audit.waived})) {
      const auto same = std::ranges::find_if(audit.findings, [&](const Finding& other) {
        return other.sameFaultAs(finding) && (other.isError() || !finding.isError());
      });
      if (same == audit.findings.end()) {
        finding.patch = nullptr;
        audit.findings.push_back(std::move(finding));
      } else if (static_cast<std::size_t>(same - audit.findings.begin()) >= ofPolicies) {
        same->nodes.add(finding.nodes);
      }
    }
  }
  for (auto& finding : std::span(audit.findings).subspan(ofPolicies)) {
    if (finding.nodes.count > 1) finding.message += fmt::format(". The same holds on {}", finding.nodes.describe());
  }
}

std::vector<Chain> chainsOf(const Context& context) {
  std::map<std::pair<std::array<LinkState, kChain.size()>, std::string>, AffectedNodes> groups;
  for (const auto& stack : diagnoseStacks(context)) {
    if (std::ranges::all_of(stack.pods, [](View pod) { return operandOf(pod) == Operand::Operator; })) continue;
    const Node* node = context.node(stack.node);
    groups[{stack.links, node != nullptr ? node->profile->os.tag() + node->profile->distribution : ""}].add(
        {{stack.node}, 1});
  }
  std::vector<Chain> chains;
  for (const auto& [key, nodes] : groups) {
    const auto& states = key.first;
    Chain& chain = chains.emplace_back(Chain{.nodes = nodes});
    for (std::size_t index = 0; index < kChain.size(); ++index)
      chain.links.emplace_back(toString(kChain[index]), toString(states[index]));
    // A link with no pod stops nothing if a later one is ready: the host has that part.
    auto stop = std::ranges::find(states, LinkState::Failing);
    if (stop == states.end()) {
      const auto lastReady = std::find(states.rbegin(), states.rend(), LinkState::Ready).base();
      stop = std::find_if(lastReady, states.end(), [](LinkState state) { return state != LinkState::Off; });
    }
    if (stop != states.end()) chain.stopsAt = toString(kChain[static_cast<std::size_t>(stop - states.begin())]);
  }
  return chains;
}

std::vector<Document> storedPolicies(const ClusterState& cluster) {
  std::vector<Document> policies;
  for (const Kind kind : {Kind::ClusterPolicy, Kind::NvidiaDriver, Kind::GpuCluster}) {
    for (const auto& [key, policy] : cluster.objects(kind))
      policies.push_back({policy.view(), subjectOf(policy.view())});
  }
  return policies;
}

}  // namespace

Findings judgeStoredPolicies(const Environment& environment) {
  Findings findings;
  for (const auto& policy : storedPolicies(environment.cluster))
    std::ranges::move(judge(policy, environment), std::back_inserter(findings));
  return findings;
}

Audit audit(const Environment& environment) {
  Audit result;
  Judgement policies = judgeTogether(storedPolicies(environment.cluster), environment,
                                     {.skipped = &result.skipped, .waived = &result.waived});
  for (auto& findings : policies.findings) std::ranges::move(findings, std::back_inserter(result.findings));
  result.merged = std::move(policies.merged);
  addPodFindings(environment, result);
  const Findings causes =
      judge({View(), Subject::Stack}, environment, {.skipped = &result.skipped, .waived = &result.waived});
  result.findings.insert(result.findings.begin(), causes.begin(), causes.end());
  sortErrorsFirst(result.findings);
  result.chains = chainsOf(Context(environment, View(), Subject::Stack));
  return result;
}

}  // namespace preflight::rules
