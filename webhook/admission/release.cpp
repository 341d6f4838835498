#include "webhook/admission/release.hpp"

#include "rules/base/secrets.hpp"
#include "rules/engine/waivers.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/judge.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::admission {
namespace {

// Several times the chart's whole values.yaml. Parsed, text takes a hundred times its size.
constexpr std::size_t kLargestRelease = 128U << 10U;

void demoteRepairable(gitops::Outcome& outcome, const rules::Environment& environment) {
  rules::Findings repairs;
  for (const auto& placed : outcome.findings) repairs.push_back(placed.finding);
  const Json patch = rules::combinedPatch(repairs);
  if (patch.empty()) return;
  rules::Environment forRelease = environment;
  forRelease.release = outcome.release;
  const rules::Findings left = rules::evaluate(outcome.policy.patch(patch), forRelease);
  for (auto& placed : outcome.findings) {
    rules::Finding& finding = placed.finding;
    const auto stays = [&](const rules::Finding& other) { return other.isError() && other.rule == finding.rule; };
    if (finding.isError() && finding.object.kind == "ClusterPolicy" && std::ranges::none_of(left, stays))
      finding.demote("the ClusterPolicy will be repaired when Helm applies it");
  }
}

rules::Finding unjudged(std::string rule, rules::Severity severity, std::string message, const std::string& fix) {
  return {.severity = severity,
          .path = "spec",
          .message = std::move(message),
          .rule = std::move(rule),
          .remedies = {{fix}},
          .fix = fix};
}

rules::Findings judgeInstalls(View release, View config, const rules::Environment& environment,
                              const rules::RuleIds& waived, bool repairs) {
  // It has no files, so whatever else the release refers to is unknown.
  gitops::Repository nothing;
  gitops::RepoIndex repo{nothing, environment.configuration};
  gitops::BuildScope scope(repo);
  if (config.present()) scope.own.add(gitops::SourcedValue(config));
  rules::Findings findings;
  for (auto& install : gitops::installsIn(gitops::SourcedValue(release), scope)) {
    if (install.ns.empty())
      install.ns = rules::operatorNamespace(environment.cluster, environment.cluster.activePolicy());
    const Version& version = install.version.release;
    if (version.known() && rules::Chart(environment.configuration.catalog, version).version() > version) continue;
    gitops::Outcome outcome = gitops::judge({&install}, environment, {.alsoWaived = waived, .allowsPreexisting = true});
    if (repairs) demoteRepairable(outcome, environment);
    for (auto& placed : outcome.findings) {
      if (!placed.key.empty()) placed.finding.path = hideSecrets(placed.key);
      if (placed.finding.isError() && !install.version.remark.empty())
        placed.finding.message += fmt::format(" ({})", install.version.remark);
      findings.push_back(std::move(placed.finding));
    }
  }
  return findings;
}

}  // namespace

bool startsHelmJob(View object) {
  return gitops::isA(object, "helm.cattle.io", "HelmChart");
}

bool isRelease(View object) {
  return startsHelmJob(object) || gitops::isA(object, "helm.toolkit.fluxcd.io", "HelmRelease") ||
         gitops::isA(object, "argoproj.io", "Application");
}

rules::Findings judgeRelease(View release, View config, const rules::Environment& environment,
                             const rules::RuleIds& waived, bool repairs) {
  const std::string refused = "values-refused";
  rules::Findings findings;
  try {
    if (dump(release["spec"]).size() + dump(config["spec"]).size() > kLargestRelease)
      throw std::length_error("it is over 128 KiB");
    findings = judgeInstalls(release, config, environment, waived, repairs);
  } catch (const UserError& error) {
    // Some releases of Helm take several documents.
    findings = {unjudged(refused, rules::errorIf(!contains(error.what(), "second document")),
                         hideSecrets(fmt::format("its values cannot be read: {}", error.what())), "correct that")};
  } catch (const std::length_error& error) {
    findings = {unjudged(refused, rules::Severity::Warning, fmt::format("it was not judged, because {}", error.what()),
                         "run gpu-preflight check on it")};
  }
  if (waived.contains(refused) || environment.configuration.ignored.contains(refused) ||
      rules::waiversOf(release).contains(refused))
    std::erase_if(findings, [&](const rules::Finding& finding) { return finding.rule == refused; });
  for (auto& finding : findings) finding.object = rules::ObjectName::of(release);
  rules::sortErrorsFirst(findings);
  return findings;
}

}  // namespace preflight::admission
