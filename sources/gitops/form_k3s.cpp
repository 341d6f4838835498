// The HelmChart of k3s and RKE2.
#include "sources/gitops/forms.hpp"

namespace preflight::gitops {
namespace {

// A HelmChartConfig has the same three.
void layHelmChartValues(Install& install, const Written& object, const std::string& space, Site& site) {
  const Written spec = object["spec"];
  site.layText(install, spec["valuesContent"]);
  if (spec["values"].present()) site.layMap(install, spec["values"]);
  for (const auto& secret : spec["valuesSecrets"].items()) {
    for (const auto& key : secret["keys"].items()) {
      const Site::Entry entry = site.entry(object, "Secret", secret["name"], site.known(key), space);
      if (entry.lacksKey && !secret["ignoreUpdates"].view().flag()) throw faultAt(secret, entry.whyUnknown);
      if (!entry.lacksKey) site.layEntry(install, entry);
    }
  }
}

}  // namespace

void readHelmChart(const Written& chart, Site& site, Installs& found) {
  const Written spec = chart["spec"];
  const auto name = site.known(chart.at("metadata.name"));
  ChartReference reference{fmt::format("{}/{}", spec["repo"].str(), site.text(spec["chart"]).text), spec["version"]};
  if (spec["chartContent"].present()) {
    reference.name = spec["chart"].present() ? reference.name : name;
    reference.whyNoVersion = "the chart is packed into chartContent";
  }
  for (auto& install : startInstalls(reference, labelOf(chart, site), chart, site)) {
    const auto space = site.spaceOf(chart);
    install.space = spec["targetNamespace"].present() ? site.known(spec["targetNamespace"]) : space;
    layHelmChartValues(install, chart, space, site);
    const auto configs = site.find(chart, "HelmChartConfig", name, space);
    if (!configs.empty()) layHelmChartValues(install, configs.front(), space, site);
    for (const auto& [key, value] : spec["set"].view().entries()) {
      // Quotes do not keep these words from being typed.
      const bool typed =
          !value.isString() || isOneOf(lowercase(site.known(spec["set"][key])), {"true", "false", "null"});
      site.assign(install, key, spec["set"][key], !typed);
    }
    found.push_back(std::move(install));
  }
}

}  // namespace preflight::gitops
