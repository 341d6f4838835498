// The helmCharts of a kustomization.
#include "rules/chart/chart.hpp"
#include "sources/gitops/forms.hpp"

namespace preflight::gitops {
namespace {

// kustomize makes one file of valuesFile and valuesInline, and that merge consumes a null.
void layMerged(Install& install, const Written& entry, Site& site) {
  const auto how = entry["valuesMerge"].str();
  const Written file = entry["valuesFile"];
  const bool inlined = !entry["valuesInline"].view().empty();
  if (how == "merge") site.layMap(install, entry["valuesInline"]);
  if (how == "merge" && !file.present()) {
    const rules::Catalog& catalog = site.around.configuration.catalog;
    const rules::Chart chart(
        catalog, install.version.release.known() ? install.version.release : catalog.releases.back().version);
    install.values.forget([&](const std::string& key, View) { return chart.defaultOf(key).present(); });
    if (inlined) install.remarks.emplace_back("under valuesMerge: merge, the chart's defaults beat valuesInline");
  }
  if (file.present() && (how != "replace" || !inlined)) site.layNamedFile(install, file);
  if (how != "merge") site.layMap(install, entry["valuesInline"]);
  if (inlined && how != "replace") {
    install.values.forget([&](const std::string& key, View value) {
      return !value.present() && (how == "merge" || entry["valuesInline"].at(key).writer().place != nullptr);
    });
  }
}

}  // namespace

void readHelmCharts(const Written& kustomization, Site& site, Installs& found) {
  const auto home = kustomization.view().at("helmGlobals.chartHome").str();
  for (const auto& entry : kustomization["helmCharts"].items()) {
    const auto name = site.text(entry["name"]).text;
    ChartReference chart{fmt::format("{}/{}", entry["repo"].str(), name), entry["version"]};
    if (!entry["repo"].present())
      chart.folder =
          site.around.repository.beside(entry.file(), fmt::format("{}/{}", home.empty() ? "charts" : home, name));
    for (auto& install : startInstalls(chart, "helmCharts " + clip(name), entry, site)) {
      install.space = site.space.empty() ? site.known(entry["namespace"]) : site.space;
      layMerged(install, entry, site);
      for (const auto& file : entry["additionalValuesFiles"].items()) site.layNamedFile(install, file);
      found.push_back(std::move(install));
    }
  }
}

}  // namespace preflight::gitops
