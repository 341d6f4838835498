#include "sources/gitops/forms.hpp"
#include "sources/gitops/patches.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

Written sourceNamed(const Written& release, const Written& reference, Site& site) {
  const auto space = site.known(reference["namespace"]);
  for (auto& source : site.find(release, reference["kind"].str(), site.known(reference["name"]),
                                space.empty() ? site.spaceOf(release) : space)) {
    if (source["apiVersion"].str().starts_with("source.")) return source;
  }
  return {};
}

// From a HelmRelease's chart.spec, or the spec of Flux's HelmChart.
ChartReference fromChartSpec(const Written& release, const Written& spec, Site& site) {
  ChartReference chart{site.text(spec["chart"]).text, spec["version"]};
  if (!isOneOf(spec.view().at("sourceRef.kind").str(), {"GitRepository", "Bucket"})) return chart;
  chart.folder = site.around.repository.fromTop(release.file(), chart.name);
  const auto files = spec["valuesFiles"].items();
  chart.takesOwnValues = files.empty();
  if (!namesOperatorChart(chart.name)) return chart;
  chart.version = sourceNamed(release, spec["sourceRef"], site).at("spec.ref.tag");
  if (!chart.version.present()) chart.whyNoVersion = "the chart comes from a branch";
  return chart;
}

ChartReference fromOci(const Written& source, Site& site) {
  const Written ref = source.at("spec.ref");
  return {.name = site.text(source.at("spec.url")).text,
          .version = ref[ref["semver"].present() ? "semver" : "tag"],
          .whyNoVersion = ref["digest"].present() ? "the chart is pinned by a digest, which wins over any tag" : ""};
}

void layChartFiles(Install& install, const Written& spec, bool local, Site& site) {
  for (const auto& name : spec["valuesFiles"].items()) {
    if (!local && name.str() == "values.yaml") continue;
    if (!local || !site.layFile(install, site.around.repository.fromTop(name.file(), site.known(name)), name))
      install.values.obscure(fmt::format("the values file named{} is in the chart's source", name.spot().at()));
  }
}

void layTargetPath(Install& install, const Written& reference, const Written& text, const Written& inlined,
                   Site& site) {
  const auto path = site.known(reference["targetPath"]);
  const auto content = text.str();
  const bool literal = reference["literal"].view().flag();
  const bool quoted =
      !literal && content.size() > 1 && contains("\"'", content.substr(0, 1)) && content.back() == content[0];
  const auto& bare = site.around.repository.keep({quoted ? content.substr(1, content.size() - 2) : content});
  site.assign(install, path, Written(bare.value, text.writers()), literal || quoted);
  // Flux's documentation and its code disagree on which of the two wins.
  if (const Written other = inlined.at(path); other.present() && other.view().text() != View(bare.value).text())
    install.values.obscure(fmt::format("both targetPath{} and the inline values set it", reference.spot().at()), path);
}

void layValues(Install& install, const Written& release, Site& site) {
  const Written inlined = release.at("spec.values");
  const auto references = release.at("spec.valuesFrom").items();
  const auto entryOf = [&](const Written& reference) {
    const auto key = site.known(reference["valuesKey"]);
    Site::Entry entry = site.entry(release, reference["kind"].str(), reference["name"],
                                   key.empty() ? "values.yaml" : key, site.spaceOf(release));
    const bool optional = reference["optional"].view().flag();
    if (entry.lacksKey && !optional) throw faultAt(reference, entry.whyUnknown);
    // Secrets are seldom in git, so the lack of one there shows nothing.
    const bool forgiven = optional && !entry.text.present() && release.file() != nullptr &&
                          (entry.lacksKey || (reference["kind"].str() == "ConfigMap" && entry.absent));
    if (forgiven)
      install.remarks.push_back(fmt::format("the optional values{} are taken to be absent", reference.spot().at()));
    return forgiven ? std::nullopt : std::optional(std::move(entry));
  };
  for (const auto& reference : references) {
    const auto entry = reference["targetPath"].present() ? std::nullopt : entryOf(reference);
    if (entry) site.layEntry(install, *entry);
  }
  site.layMap(install, inlined);
  for (const auto& reference : references) {
    const auto entry = reference["targetPath"].present() ? entryOf(reference) : std::nullopt;
    if (entry && entry->text.present()) {
      layTargetPath(install, reference, entry->text, inlined, site);
    } else if (entry) {
      install.values.obscure(entry->whyUnknown, site.known(reference["targetPath"]));
    }
  }
}

}  // namespace

void readHelmRelease(const Written& release, Site& site, Installs& found) {
  const Written spec = release["spec"];
  Written chartSpec = spec.at("chart.spec");
  ChartReference chart = fromChartSpec(release, chartSpec, site);
  if (const Written reference = spec["chartRef"]; reference.present()) {
    const auto name = site.known(reference["name"]);
    const bool suggestive = namesOperatorChart(name);
    if (!suggestive && !site.own.isOperatorSource(name) && !site.around.everything.isOperatorSource(name)) return;
    const Written source = sourceNamed(release, reference, site);
    if (source["kind"].str() == "OCIRepository") {
      chart = fromOci(source, site);
    } else if (source["kind"].str() == "HelmChart") {
      chart = fromChartSpec(release, chartSpec = source["spec"], site);
    } else {
      chart = {.name = "gpu-operator",
               .whyNoVersion = fmt::format("{} {} is not at hand", clip(reference["kind"].str()), clip(name))};
    }
  }
  if (chart.name.empty() && rules::nameOf(release.view()) == "gpu-operator")
    throw faultAt(release, "HelmRelease names no chart in spec.chart.spec.chart or spec.chartRef");
  chart.values = spec["values"].view();
  for (auto& install : startInstalls(chart, labelOf(release, site), release, site)) {
    install.space = spec["targetNamespace"].present() ? site.known(spec["targetNamespace"]) : site.spaceOf(release);
    layChartFiles(install, chartSpec, !chart.folder.empty(), site);
    if (spec.view().at("upgrade.preserveValues").flag())
      install.values.obscure("preserveValues keeps the values of earlier upgrades");
    layValues(install, release, site);
    for (const auto& renderer : spec["postRenderers"].items())
      notePatches(install, patchesOf(renderer["kustomize"], site.around.repository));
    found.push_back(std::move(install));
  }
}

}  // namespace preflight::gitops
