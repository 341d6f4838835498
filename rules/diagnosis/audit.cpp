#include "rules/diagnosis/audit.hpp"

#include "rules/diagnosis/stack.hpp"

namespace preflight::rules {
namespace {

// A fault that the policy already shows, or that many pods share, is one finding.
void addPodFindings(const Environment& environment, Audit& audit) {
  const std::size_t ofPolicies = audit.findings.size();
  for (const auto& [key, pod] : environment.cluster.objects(Kind::Pod)) {
    for (auto& finding : evaluate(pod.view(), environment, {.skipped = &audit.skipped})) {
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

}  // namespace

Findings judgeStoredPolicies(const Environment& environment, std::set<Skipped>* skipped) {
  Findings findings;
  for (const Kind kind : {Kind::ClusterPolicy, Kind::NvidiaDriver, Kind::GpuCluster}) {
    for (const auto& [key, policy] : environment.cluster.objects(kind)) {
      std::ranges::move(evaluate(policy.view(), environment, {.skipped = skipped}), std::back_inserter(findings));
    }
  }
  return findings;
}

bool followsFromAnother(const Finding& finding, const Findings& all) {
  if (finding.rule != "driver-mixed-os") return false;
  const auto hasImage = [&](std::string_view system) {
    return std::ranges::none_of(all, [&](const Finding& other) {
      return other.rule == "driver-image-missing" && other.object == finding.object &&
             other.severity >= finding.severity && other.subject.ends_with(fmt::format("-{}", system));
    });
  };
  return std::ranges::count_if(split(finding.subject, ','), hasImage) <= 1;
}

Audit audit(const Environment& environment) {
  Audit result;
  result.findings = judgeStoredPolicies(environment, &result.skipped);
  addPodFindings(environment, result);
  const Findings causes = evaluate(View(), Subject::Stack, environment, {.skipped = &result.skipped});
  result.findings.insert(result.findings.begin(), causes.begin(), causes.end());
  sortErrorsFirst(result.findings);
  result.chains = chainsOf(Context(environment, View(), Subject::Stack));
  return result;
}

}  // namespace preflight::rules
