#include "sources/gitops/forms.hpp"
#include "sources/gitops/patches.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

SourcedValue sourceNamed(const SourcedValue& release, const SourcedValue& reference, BuildScope& scope) {
  const auto ns = scope.known(reference["namespace"]);
  // The source's own name may hold the same variable.
  for (const auto& name : {scope.known(reference["name"]), reference["name"].view().text()}) {
    for (auto& source :
         scope.find(release, reference["kind"].str(), name, ns.empty() ? scope.resolvedNamespace(release) : ns)) {
      if (source["apiVersion"].str().starts_with("source.")) return source;
    }
  }
  return {};
}

// From a HelmRelease's chart.spec, or the spec of Flux's HelmChart.
ChartReference fromChartSpec(const SourcedValue& release, const SourcedValue& spec, BuildScope& scope) {
  ChartReference chart{scope.text(spec["chart"]).text, spec["version"]};
  if (!isOneOf(spec.view().at("sourceRef.kind").str(), {"GitRepository", "Bucket"})) return chart;
  chart.folder = scope.repo.repository.fromTop(release.file(), chart.name);
  const auto files = spec["valuesFiles"].items();
  chart.takesOwnValues = files.empty();
  if (!namesChart(chart.name)) return chart;
  chart.version = sourceNamed(release, spec["sourceRef"], scope).at("spec.ref.tag");
  if (!chart.version.present()) chart.whyNoVersion = "the chart comes from a branch";
  return chart;
}

ChartReference fromOci(const SourcedValue& source, BuildScope& scope) {
  const SourcedValue ref = source.at("spec.ref");
  return {.name = scope.text(source.at("spec.url")).text,
          .version = ref[ref["semver"].present() ? "semver" : "tag"],
          .whyNoVersion = ref["digest"].present() ? "the chart is pinned by a digest, which wins over any tag" : ""};
}

void mergeChartFiles(FoundInstall& install, const SourcedValue& spec, bool local, BuildScope& scope) {
  for (const auto& name : spec["valuesFiles"].items()) {
    if (!local && name.str() == "values.yaml") continue;
    if (!local || !scope.mergeFile(install, scope.repo.repository.fromTop(name.file(), scope.known(name)), name))
      install.values.markUnknown(fmt::format("the values file named{} is in the chart's source", name.location().at()));
  }
}

void mergeTargetPath(FoundInstall& install, const SourcedValue& reference, const SourcedValue& text,
                     BuildScope& scope) {
  const auto path = scope.known(reference["targetPath"]);
  const auto content = text.str();
  const bool literal = reference["literal"].view().flag();
  const bool quoted =
      !literal && content.size() > 1 && contains("\"'", content.substr(0, 1)) && content.back() == content[0];
  const auto& bare = scope.repo.repository.keep({quoted ? content.substr(1, content.size() - 2) : content});
  scope.assign(install, path, SourcedValue(bare.value, text.writers()), literal || quoted);
}

void mergeReleaseValues(FoundInstall& install, const SourcedValue& release, BuildScope& scope) {
  const SourcedValue inlined = release.at("spec.values");
  const auto references = release.at("spec.valuesFrom").items();
  const auto entryOf = [&](const SourcedValue& reference) {
    const auto key = scope.known(reference["valuesKey"]);
    BuildScope::DataEntry entry = scope.entry(release, reference["kind"].str(), reference["name"],
                                              key.empty() ? "values.yaml" : key, scope.resolvedNamespace(release));
    const bool optional = reference["optional"].view().flag();
    if (entry.lacksKey && !optional) throw faultAt(reference, entry.whyUnknown);
    // Secrets are seldom in git, so the lack of one there shows nothing.
    const bool forgiven = optional && !entry.text.present() && release.file() != nullptr &&
                          (entry.lacksKey || (reference["kind"].str() == "ConfigMap" && entry.absent));
    if (forgiven)
      install.remarks.push_back(fmt::format("the optional values{} are taken to be absent", reference.location().at()));
    return forgiven ? std::nullopt : std::optional(std::move(entry));
  };
  for (const auto& reference : references) {
    const auto entry = entryOf(reference);
    if (!entry) continue;
    if (!reference["targetPath"].present()) {
      scope.mergeEntry(install, *entry);
    } else if (entry->text.present()) {
      mergeTargetPath(install, reference, entry->text, scope);
    } else {
      install.values.markUnknown(entry->whyUnknown, scope.known(reference["targetPath"]));
    }
  }
  const Json referenced = copyOf(install.values.ofRelease());
  scope.mergeMap(install, inlined);
  // Flux's documentation and its code disagree on whether a targetPath or an inline value wins.
  for (const auto& reference : references) {
    const auto path = scope.known(reference["targetPath"]);
    if (!path.empty() && inlined.at(path).present() &&
        inlined.at(path).view().text() != SourcedValue(referenced).at(path).view().text())
      install.values.markUnknown(
          fmt::format("both targetPath{} and the inline values set it", reference.location().at()), path);
  }
}

}  // namespace

void readHelmRelease(const SourcedValue& release, BuildScope& scope, Installs& found) {
  const SourcedValue spec = release["spec"];
  SourcedValue chartSpec = spec.at("chart.spec");
  ChartReference chart = fromChartSpec(release, chartSpec, scope);
  if (const SourcedValue reference = spec["chartRef"]; reference.present()) {
    const auto name = scope.known(reference["name"]);
    const auto isOurs = [&](std::string_view spelling) {
      return scope.own.isOperatorSource(spelling) || scope.repo.everything.isOperatorSource(spelling);
    };
    if (!namesChart(name) && !isOurs(name) && !isOurs(reference["name"].str())) return;
    const SourcedValue source = sourceNamed(release, reference, scope);
    if (source["kind"].str() == "OCIRepository") {
      chart = fromOci(source, scope);
    } else if (source["kind"].str() == "HelmChart") {
      chart = fromChartSpec(release, chartSpec = source["spec"], scope);
    } else {
      chart = {.name = std::string(contains(name, kPluginChart) ? kPluginChart : kOperatorChart),
               .whyNoVersion = fmt::format("{} {} is not among the files", clip(reference["kind"].str()), clip(name))};
    }
  }
  if (chart.name.empty() && rules::nameOf(release.view()) == "gpu-operator")
    throw faultAt(release, "HelmRelease names no chart in spec.chart.spec.chart or spec.chartRef");
  chart.values = spec["values"].view();
  for (auto& install : startInstalls(chart, labelOf(release, scope), release, scope)) {
    install.ns =
        spec["targetNamespace"].present() ? scope.known(spec["targetNamespace"]) : scope.resolvedNamespace(release);
    mergeChartFiles(install, chartSpec, !chart.folder.empty(), scope);
    if (spec.view().at("upgrade.preserveValues").flag())
      install.values.markUnknown("preserveValues keeps the values of earlier upgrades");
    mergeReleaseValues(install, release, scope);
    if (const SourcedValue strategy = spec["upgrade"]["remediation"]["strategy"]; strategy.str() == "uninstall")
      install.uninstallOnFailure = strategy.location();
    for (const auto& renderer : spec["postRenderers"].items())
      notePatches(install, patchesOf(renderer["kustomize"], scope.repo.repository));
    found.push_back(std::move(install));
  }
}

}  // namespace preflight::gitops
