#include "rules/engine/engine.hpp"

#include "rules/engine/doubts.hpp"
#include "rules/engine/waivers.hpp"

namespace preflight::rules {
namespace {

class Evaluation {
 public:
  Evaluation(View object, Subject subject, const Environment& environment, const Scope& scope)
      : cluster_(environment.cluster), scope_(scope), context_(environment, object, subject, scope.old) {
    if (scope.onItsOwn) return;
    RuleIds waived = effectiveWaivers(context_);
    waived.insert(scope.alsoWaived.begin(), scope.alsoWaived.end());
    context_.waive(std::move(waived));
  }

  Findings run() {
    Findings all;
    if (context_.subject() == Subject::Workload && !usesNvidia()) return all;
    for (const auto& rule : context_.configuration().rules) {
      if ((scope_.repairsOnly && !rule.repairs) || (!scope_.only.empty() && !scope_.only.contains(rule.id))) continue;
      if (rule.onHostFacts && scope_.skipped == nullptr && !cluster_.known(Kind::HostFacts)) continue;
      const bool waived = context_.waived(rule.id);
      if (waived && scope_.waived == nullptr) continue;
      for (const auto& check : rule.checks) {
        if (check.run && has(check.subjects, context_.subject()))
          std::ranges::move(runCheck(rule, check), std::back_inserter(waived ? *scope_.waived : all));
      }
    }
    sortErrorsFirst(all);
    return all;
  }

 private:
  bool usesNvidia() {
    if (namesNvidia(podTemplateOf(context_.object()).pod["spec"]) || !context_.claimedClasses().empty()) return true;
    const Kinds read = context_.takeKindsRead();
    for (const Kind kind : {Kind::ClaimTemplate, Kind::Claim}) {
      if (read[indexOf(kind)] && !cluster_.known(kind) && cluster_.objects(kind).empty())
        skip("dra-workload-unserved", cluster_.whyUnknown(kind), Skipped::Gap::Kind);
    }
    return false;
  }

  void skip(const std::string& rule, std::string reason, Skipped::Gap gap = Skipped::Gap::Evidence) {
    if (scope_.skipped != nullptr && !context_.waived(rule)) scope_.skipped->insert({rule, std::move(reason), gap});
  }

  bool usable(const Rule& rule, Kind kind) {
    if (!cluster_.known(kind)) {
      if (scope_.skipped != nullptr) skip(rule.id, cluster_.whyUnknown(kind), Skipped::Gap::Kind);
      // The pools of the checked input are judged even so.
      return kind == Kind::Node && cluster_.nodes().anyStandIn();
    }
    const bool scoped = kind == Kind::ConfigMap || kind == Kind::ResourceQuota;
    if (!scoped || cluster_.scope().empty() || isOneOf(context_.operatorNamespace(), {"", cluster_.scope()}))
      return true;
    skip(rule.id,
         fmt::format("{} were read from namespace {}, not {}", infoOf(kind).plural, cluster_.scope(),
                     context_.operatorNamespace()),
         Skipped::Gap::Kind);
    return false;
  }

  // A check can run to its end and still have had nothing to look at.
  void noteBlindSpots(const Rule& rule, const Check& check) {
    if (rule.byRelease && !context_.release().known)
      skip(rule.id, "the operator's release is unknown (state it with --operator-version)");
    if (!has(check.required, Kind::Node) || context_.subject() == Subject::Stack) return;
    if (context_.subject() != Subject::OperatorPod) {
      if (context_.gpuNodes().empty()) {
        skip(rule.id, cluster_.autoscales() ? "the cluster scales by itself and has no GPU node now (describe its GPU "
                                              "pool with --assume gpu=MODEL --assume os=SYSTEM)"
                                            : "the cluster has no node that the operator would run on");
      }
      if (context_.gpuNodes().any([](const NodeProfile& node) { return node.standIn && node.os.id.empty(); }))
        skip(rule.id, "the image of a pool's node class is not known");
    } else if (context_.ownNode().empty()) {
      skip(rule.id, "an operator pod's node is not among the Nodes");
    }
  }

  Findings runCheck(const Rule& rule, const Check& check) {
    Findings findings;
    if (!std::ranges::all_of(check.required, [&](Kind kind) { return usable(rule, kind); })) return findings;
    if (scope_.skipped != nullptr) noteBlindSpots(rule, check);
    context_.takeKindsRead();
    if (scope_.skipped != nullptr) context_.takeBlindSpots();
    check.run(context_, findings);
    for (const auto& [reason, gap] : scope_.skipped != nullptr ? context_.takeBlindSpots() : Context::BlindSpots())
      skip(rule.id, reason, gap);
    const Kinds read = context_.takeKindsRead();
    for (const Kind kind : check.partialWithout) {
      if (!read[indexOf(kind)] || usable(rule, kind) || kind != Kind::NvidiaDriver) continue;
      for (auto& finding : findings) {
        if (finding.isError() && finding.nodes.count > 0)
          finding.demote("other NVIDIADrivers are unknown, and may take those nodes");
      }
    }
    weighStandIns(check, context_, findings);
    weighGuesses(context_, findings);
    if (context_.subject() != Subject::Stack && findings.size() > kMostFindingsPerCheck) {
      sortErrorsFirst(findings);
      findings.resize(kMostFindingsPerCheck);
    }
    weighReleases(check, context_, findings);
    if (!scope_.onItsOwn) believeWhatWorks(context_, findings);
    for (auto& finding : findings) {
      finding.rule = rule.id;
      if (finding.object.kind.empty())
        finding.object =
            context_.subject() == Subject::HelmValues ? ObjectName{"Values"} : ObjectName::of(context_.object());
    }
    return findings;
  }

  const ClusterState& cluster_;
  const Scope& scope_;
  Context context_;
};

// A policy that stays the same may still get another ConfigMap.
bool bringsItsConfig(const Finding& finding, const ClusterState& cluster) {
  if (!finding.inConfig) return false;
  const auto& [ns, name, entry, path] = *finding.inConfig;
  const StoredObject* map = cluster.entry(Kind::ConfigMap, ns, name);
  return map == nullptr || !map->running || map->view()["data"][entry] != View(*map->running)["data"][entry];
}

void demotePreexisting(Findings& findings, View object, const Environment& environment) {
  if (std::ranges::none_of(findings, &Finding::isError)) return;
  const View stored = environment.cluster.running(object);
  if (!stored.present()) return;
  const auto isOld = oldFaults(findings, object, stored, environment);
  for (auto& finding : findings) {
    if (!finding.isError() || !isOld(finding) || bringsItsConfig(finding, environment.cluster)) continue;
    finding.demote(
        "the cluster's own version has this fault too, and an update is denied only for errors that it introduces");
    finding.preexisting = true;
  }
  sortErrorsFirst(findings);
}

}  // namespace

Findings evaluate(View object, const Environment& environment, const Scope& scope) {
  return evaluate(object, subjectOf(object), environment, scope);
}

Findings evaluate(View object, Subject subject, const Environment& environment, const Scope& scope) {
  if (subject == Subject::None) return {};
  Findings findings = Evaluation(object, subject, environment, scope).run();
  if (scope.allowsPreexisting) demotePreexisting(findings, object, environment);

  return findings;
}

std::function<bool(const Finding&)> oldFaults(const Findings& findings, View object, View old,
                                              const Environment& environment) {
  if (old["spec"] == object["spec"]) return [](const Finding&) { return true; };
  Scope scope{.onItsOwn = true};
  for (const auto& finding : findings) scope.only.insert(finding.rule);
  // What a new release breaks is new, however old the setting.
  Environment then = environment;
  if (const auto release = labelledRelease(environment.configuration.catalog, old); release.known())
    then.release = release;
  return [before = evaluate(old, then, scope)](const Finding& finding) {
    return std::ranges::any_of(
        before, [&](const Finding& other) { return other.sameFaultAs(finding) && other.severity >= finding.severity; });
  };
}

}  // namespace preflight::rules
