#include "webhook/admission/release.hpp"

#include "rules/base/secrets.hpp"
#include "rules/engine/waivers.hpp"
#include "rules/install/judge.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/relevance.hpp"
#include "sources/gitops/unit.hpp"

namespace preflight::admission {
namespace {

// Several times the chart's whole values.yaml. Parsed, text takes a hundred times its size.
constexpr std::size_t kLargestRelease = 128U << 10U;

void demoteRepairable(gitops::Outcome& outcome, const Version& release, const rules::Environment& environment) {
  rules::Findings repairs;
  for (const auto& placed : outcome.findings) repairs.push_back(placed.finding);
  const Json patch = rules::combinedPatch(repairs);
  if (patch.empty()) return;
  rules::Environment forRelease = environment;
  forRelease.release = release;
  const rules::Findings left = rules::evaluate(outcome.policy.patch(patch), forRelease);
  for (auto& placed : outcome.findings) {
    rules::Finding& finding = placed.finding;
    const auto stays = [&](const rules::Finding& other) { return other.isError() && other.rule == finding.rule; };
    if (finding.isError() && finding.object.kind == "ClusterPolicy" && std::ranges::none_of(left, stays))
      finding.demote("the ClusterPolicy will be repaired when Helm applies it");
  }
}

rules::Findings judgeInstalls(View release, View config, const rules::Environment& environment,
                              const rules::Scope& scope, bool repairs) {
  if (dump(release["spec"]).size() + dump(config["spec"]).size() > kLargestRelease)
    throw LimitError("it is over 128 KiB");
  // It has no files, so whatever else the release refers to is unknown.
  gitops::Repository nothing;
  gitops::RepoIndex repo{nothing, environment.configuration};
  gitops::BuildScope build(repo);
  if (config.present()) build.own.add(gitops::SourcedValue(config));

  rules::Findings findings;
  for (auto& found : gitops::installsIn(gitops::SourcedValue(release), build)) {
    if (found.ns.empty())
      found.ns = found.ofPlugin ? gitops::kPluginChart
                                : rules::operatorNamespace(environment.cluster, environment.cluster.activePolicy());
    const gitops::Unit unit{std::move(found)};
    rules::Install install = toInstall(*unit.install, environment.configuration.catalog);
    const Version version = install.release;
    gitops::Outcome outcome = judgeUnit(unit, std::move(install), environment, scope);
    if (repairs) demoteRepairable(outcome, version, environment);
    const std::string& remark = unit.install->version.remark;
    for (auto& placed : outcome.findings) {
      if (!placed.key.empty()) placed.finding.path = hideSecrets(placed.key);
      if (placed.finding.isError() && !remark.empty()) placed.finding.message += fmt::format(" ({})", remark);
      findings.push_back(std::move(placed.finding));
    }
  }
  return findings;
}

rules::Findings judgeUnreadable(rules::Install::Failure failure, const rules::Environment& environment,
                                rules::Scope scope) {
  const rules::Install install{.chart = &environment.configuration.catalog.chart(), .failure = std::move(failure)};
  // Nothing else is known of it.
  scope.only = {"values-refused"};
  rules::Findings findings = proveFixes(*judgeInstall(install, {}, environment, scope)).findings.back();
  for (auto& finding : findings) finding.path = "spec";
  return findings;
}

}  // namespace

bool startsHelmJob(View object) {
  return gitops::isA(object, "helm.cattle.io", "HelmChart");
}

bool installsPlugin(View release) {
  const auto chart = release.at("spec.chart").str();
  return gitops::namesPluginChart(chart.empty() ? rules::nameOf(release) : chart);
}

bool isRelease(View object) {
  return startsHelmJob(object) || gitops::isA(object, "helm.toolkit.fluxcd.io", "HelmRelease") ||
         gitops::isA(object, "argoproj.io", "Application");
}

rules::Findings judgeRelease(View release, View config, const rules::Environment& environment,
                             const rules::RuleIds& waived, bool repairs) {
  rules::Scope scope{.alsoWaived = waived, .allowsPreexisting = true, .budget = std::make_shared<rules::Budget>()};
  scope.alsoWaived.merge(rules::waiversOf(release));
  rules::Findings findings;
  try {
    findings = judgeInstalls(release, config, environment, scope, repairs);
  } catch (const LimitError& error) {
    findings = judgeUnreadable({fmt::format("it was not judged, because {}", error.what()),
                                "run gpu-preflight check on it", rules::Severity::Warning},
                               environment, scope);
  } catch (const UserError& error) {
    findings = judgeUnreadable({fmt::format("its values cannot be read: {}", error.what()), "correct that"},
                               environment, scope);
  }
  for (auto& finding : findings) finding.object = rules::ObjectName::of(release);
  rules::sortErrorsFirst(findings);
  return findings;
}

}  // namespace preflight::admission
