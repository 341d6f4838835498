#include "rules/engine/engine.hpp"

#include "rules/engine/waivers.hpp"

namespace preflight::rules {
namespace {

void demote(Finding& finding, std::string_view why) {
  finding.severity = Severity::Warning;
  finding.onlyAdvise();
  finding.message += fmt::format(". Only a warning, because {}", why);
}

// An error on guessed targets stands only if no node escapes it and none is expected to join.
void weighGuesses(const Context& context, Findings& findings) {
  std::map<std::string, std::size_t> failing;
  for (const auto& finding : findings) {
    if (finding.isError() && finding.nodes.guessedAmong > 0) failing[finding.path] += finding.nodes.count;
  }
  for (auto& finding : findings) {
    if (!finding.isError() || finding.nodes.guessedAmong == 0) continue;
    if (context.gpuNodesMayCome()) {
      demote(finding, "no GPU node is known yet, and those to come may differ");
    } else if (failing[finding.path] < finding.nodes.guessedAmong) {
      demote(finding, "no GPU node is known yet, and the GPUs may all be in other nodes");
    }
  }
}

Findings runCheck(const Check& check, const Context& context) {
  Findings findings;
  check.run(context, findings);
  weighGuesses(context, findings);
  return findings;
}

// With the release unknown, an error must hold for every release.
void weighReleases(const Check& check, const Context& context, Findings& findings) {
  if (context.release().known || std::ranges::none_of(findings, &Finding::isError)) return;
  Context other = context;
  for (const auto& version : context.catalog().distinctReleases) {
    other.assume(version);
    const Findings theirs = runCheck(check, other);
    for (auto& finding : findings) {
      const auto agrees = [&](const Finding& their) { return their.isError() && their.path == finding.path; };
      if (finding.isError() && std::ranges::none_of(theirs, agrees)) {
        demote(finding, "it depends on the operator release, which is unknown (state it with --operator-version)");
      }
    }
  }
}

std::string whyUnusable(const ClusterState& cluster, const Context& context, Kind kind) {
  const bool scoped = kind == Kind::ConfigMap || kind == Kind::ResourceQuota;
  if (cluster.known(kind) && scoped && !cluster.scope().empty() && cluster.scope() != context.operatorNamespace()) {
    return fmt::format("{} were read from namespace {}, not {}", infoOf(kind).plural, cluster.scope(),
                       context.operatorNamespace());
  }
  return cluster.whyUnknown(kind);
}

}  // namespace

Findings evaluate(View object, const Environment& environment, const Scope& scope) {
  return evaluate(object, subjectOf(object), environment, scope);
}

Findings evaluate(View object, Subject subject, const Environment& environment, const Scope& scope) {
  if (subject == Subject::None) return {};
  Context context(environment, object, subject, scope.old);
  if (!scope.withoutWaivers) {
    RuleIds waived = effectiveWaivers(context);
    waived.insert(scope.alsoWaived.begin(), scope.alsoWaived.end());
    context.waive(std::move(waived));
  }

  const auto usable = [&](const Rule& rule, Kind kind) {
    if (scope.skipped == nullptr && !environment.cluster.known(kind)) return false;
    auto reason = whyUnusable(environment.cluster, context, kind);
    if (reason.empty()) return true;
    if (scope.skipped != nullptr) scope.skipped->insert({rule.id, std::move(reason), true});
    return false;
  };
  Findings all;
  for (const auto& rule : environment.configuration.rules) {
    if ((scope.repairsOnly && !rule.repairs) || context.waived(rule.id)) continue;
    if (!scope.only.empty() && !scope.only.contains(rule.id)) continue;
    for (const auto& check : rule.checks) {
      if (!has(check.subjects, subject) ||
          !std::ranges::all_of(check.needs, [&](Kind kind) { return usable(rule, kind); }))
        continue;
      context.takeKindsRead();
      Findings findings = runCheck(check, context);
      const Kinds read = context.takeKindsRead();
      for (const Kind kind : check.consults) {
        if (scope.skipped != nullptr && read[indexOf(kind)]) usable(rule, kind);
      }
      if (subject != Subject::Stack && findings.size() > kMostFindingsPerCheck) {
        sortErrorsFirst(findings);
        findings.resize(kMostFindingsPerCheck);
      }
      weighReleases(check, context, findings);
      for (auto& finding : findings) {
        finding.rule = rule.id;
        if (finding.object.kind.empty()) finding.object = ObjectName::of(object);
        all.push_back(std::move(finding));
      }
    }
  }
  sortErrorsFirst(all);
  return all;
}

}  // namespace preflight::rules
