// The helmCharts of a kustomization.
#include "rules/chart/chart.hpp"
#include "sources/gitops/forms.hpp"

namespace preflight::gitops {
namespace {

// kustomize makes one file of valuesFile and valuesInline, and that merge consumes a null.
void mergeFileAndInline(FoundInstall& install, const SourcedValue& entry, BuildScope& scope) {
  const auto how = entry["valuesMerge"].str();
  const SourcedValue file = entry["valuesFile"];
  const bool inlined = !entry["valuesInline"].view().empty();
  if (how == "merge") scope.mergeMap(install, entry["valuesInline"]);
  if (how == "merge" && !file.present()) {
    const rules::ChartModel& model = install.model(scope.repo.configuration.catalog);
    const rules::Chart chart(model, install.version.release.known() ? install.version.release : model.releases.back());
    install.values.forget([&](const std::string& key, View) { return chart.defaultOf(key).present(); });
    if (inlined) install.remarks.emplace_back("under valuesMerge: merge, the chart's defaults beat valuesInline");
  }
  if (file.present() && (how != "replace" || !inlined)) scope.mergeNamedFile(install, file);
  if (how != "merge") scope.mergeMap(install, entry["valuesInline"]);
  if (inlined && how != "replace") {
    install.values.forget([&](const std::string& key, View value) {
      return !value.present() && (how == "merge" || entry["valuesInline"].at(key).writer().place != nullptr);
    });
  }
}

}  // namespace

void readHelmCharts(const SourcedValue& kustomization, BuildScope& scope, Installs& found) {
  const auto home = kustomization.view().at("helmGlobals.chartHome").str();
  for (const auto& entry : kustomization["helmCharts"].items()) {
    const auto name = scope.text(entry["name"]).text;
    ChartReference chart{fmt::format("{}/{}", entry["repo"].str(), name), entry["version"]};
    if (!entry["repo"].present())
      chart.folder =
          scope.repo.repository.beside(entry.file(), fmt::format("{}/{}", home.empty() ? "charts" : home, name));
    for (auto& install : startInstalls(chart, "helmCharts " + clip(name), entry, scope)) {
      install.ns = scope.ns.empty() ? scope.known(entry["namespace"]) : scope.ns;
      mergeFileAndInline(install, entry, scope);
      for (const auto& file : entry["additionalValuesFiles"].items()) scope.mergeNamedFile(install, file);
      found.push_back(std::move(install));
    }
  }
}

}  // namespace preflight::gitops
