#include "sources/gitops/judge.hpp"

#include "io/system/error.hpp"
#include "rules/base/secrets.hpp"
#include "sources/gitops/doubts.hpp"

namespace preflight::gitops {
namespace {

constexpr std::string_view kUnrendered = "the chart does not render, so it has no objects to judge";

rules::ObjectName valuesIn(const SourceLocation& location) {
  return {.kind = "Values", .name = location.file != nullptr ? clip(location.file->source.name, 253) : "--set"};
}

Placed place(rules::Finding finding, std::size_t document, const Case& judged, const Staging& staging) {
  const auto& [manifest, path] = staging.originOf(document);
  const std::string key = staging.keyOf(document, finding);
  if (manifest != nullptr && key.empty()) {
    if (!path.empty()) {
      finding.object = rules::ObjectName::of(manifest->object.view());
      if (finding.path.starts_with(kStandInPath)) finding.path.replace(0, kStandInPath.size(), path);
    }
    const SourceLocation location = manifest->object.at(finding.path).location();
    return {std::move(finding), location, manifest};
  }
  const Install& install = *judged.install;
  SourceLocation location = install.values.locationOf(key);
  if (key.empty() && install.location.file != nullptr)
    location = finding.rule == "release-unlisted" ? install.versionLocation : install.location;
  if (location.file == nullptr) location = install.location;
  if (staging.documents()[document].subject == rules::Subject::HelmValues) finding.object = valuesIn(location);
  install.values.restore(finding.values);
  for (auto& remedy : finding.remedies) install.values.restore(remedy.values);
  return {std::move(finding), location, nullptr, key};
}

void findDeadKeys(const Install& install, const rules::Environment& environment, Outcome& outcome) {
  const std::string rule = "values-key-unknown";
  for (const auto& key : install.deadKeys) {
    if (install.values.ofRelease()[key].empty() || install.waived.contains(rule) ||
        environment.configuration.ignored.contains(rule))
      continue;
    const auto home = clip(install.values.prefix());
    const auto fix = key == "gpu-operator" ? "rename it to " + home : "move it under " + home;
    const SourceLocation location = install.values.locationOfPath(key);
    outcome.findings.push_back(
        {{.path = key,
          .subject = key,
          .message =
              fmt::format("in this umbrella chart the operator's values stand under {}, so nothing reads {}, and "
                          "Helm says nothing about it",
                          home, key),
          .rule = rule,
          .object = valuesIn(location),
          .remedies = {{fix}},
          .fix = fix},
         location});
  }
}

}  // namespace

Version releaseOf(const Install& install, const rules::Catalog& catalog) {
  const Version release = install.version.release.known() ? install.version.release : catalog.releases.back().version;
  if (const rules::Chart chart(catalog, release); chart.version() > release) {
    throw UserError(
        fmt::format("{}{}the chart is built in only from v{}; give an older one with --chart, or pipe helm "
                    "template into gpu-preflight check -",
                    install.versionLocation.describe(), install.versionLocation.file != nullptr ? ": " : "",
                    chart.version().str()));
  }
  return release;
}

Outcome judge(const Case& judged, const rules::Environment& environment, rules::Scope scope) {
  const rules::Configuration& configuration = environment.configuration;
  const Install* install = judged.install;
  Outcome outcome;
  Json values;
  if (install != nullptr) {
    if (judged.maker != Case::Maker::Nobody)
      outcome.release =
          judged.maker == Case::Maker::Model ? releaseOf(*install, configuration.catalog) : install->version.release;
    const auto& newest = configuration.catalog.releases.back().version;
    values = valuesToJudge(*install,
                           rules::Chart(configuration.catalog, outcome.release.known() ? outcome.release : newest));
    scope.alsoWaived.insert(install->waived.begin(), install->waived.end());
  }
  const Staging staging(judged, environment, std::move(values), outcome.release);
  const Doubts doubts(judged, staging, environment);
  outcome.skipped = doubts.skipped();
  for (const auto& key : staging.rendering().unrendered)
    outcome.notes.push_back(key + " holds template code or several documents, which only Helm can render");
  if (!staging.rendering().refusals.empty()) outcome.notes.emplace_back(kUnrendered);

  scope.skipped = &outcome.skipped;
  scope.waived = &outcome.waived;
  scope.amend = [&](rules::Findings& findings) { doubts.amend(findings); };
  auto judgement = rules::judgeTogether(staging.documents(), staging.environment(), scope);
  outcome.merged = std::move(judgement.merged);
  for (std::size_t index = 0; index < staging.documents().size(); ++index) {
    const auto& [object, subject] = staging.documents()[index];
    const Manifest* manifest = staging.originOf(index).manifest;
    if (subject != rules::Subject::HelmValues)
      outcome.checked.push_back(rules::ObjectName::of(manifest != nullptr ? manifest->object.view() : object));
    if (subject == rules::Subject::ClusterPolicy && manifest == nullptr) outcome.policy = copyOf(object);
    for (auto& finding : judgement.findings[index])
      outcome.findings.push_back(place(std::move(finding), index, judged, staging));
  }
  if (install == nullptr) return outcome;
  install->values.restore(outcome.merged.values);
  findDeadKeys(*install, environment, outcome);
  return outcome;
}

void addRefusal(Outcome& outcome, const Install& install, const std::string& words) {
  const SourceLocation location =
      install.values.locationOf("").file != nullptr ? install.values.locationOf("") : install.location;
  const std::string fix = "change the values that Helm names";
  outcome.notes.emplace_back(kUnrendered);
  outcome.findings.push_back({{.severity = rules::Severity::Error,
                               .message = words,
                               .rule = "values-refused",
                               .object = valuesIn(location),
                               .remedies = {{fix}},
                               .fix = fix},
                              location});
}

}  // namespace preflight::gitops
