// The HelmChart of k3s and RKE2.
#include "sources/gitops/forms.hpp"

namespace preflight::gitops {
namespace {

// A HelmChartConfig has the same three.
void mergeHelmChartValues(FoundInstall& install, const SourcedValue& object, const std::string& ns, BuildScope& scope) {
  const SourcedValue spec = object["spec"];
  scope.mergeText(install, spec["valuesContent"]);
  if (spec["values"].present()) scope.mergeMap(install, spec["values"]);
  for (const auto& secret : spec["valuesSecrets"].items()) {
    for (const auto& key : secret["keys"].items()) {
      const BuildScope::DataEntry entry = scope.entry(object, "Secret", secret["name"], scope.known(key), ns);
      if (entry.lacksKey && !secret["ignoreUpdates"].view().flag()) throw faultAt(secret, entry.whyUnknown);
      if (!entry.lacksKey) scope.mergeEntry(install, entry);
    }
  }
}

}  // namespace

void readHelmChart(const SourcedValue& chart, BuildScope& scope, Installs& found) {
  const SourcedValue spec = chart["spec"];
  const auto name = scope.known(chart.at("metadata.name"));
  ChartReference reference{fmt::format("{}/{}", spec["repo"].str(), scope.text(spec["chart"]).text), spec["version"]};
  if (spec["chartContent"].present()) {
    reference.name = spec["chart"].present() ? reference.name : name;
    reference.whyNoVersion = "the chart is packed into chartContent";
  }
  for (auto& install : startInstalls(reference, labelOf(chart, scope), chart, scope)) {
    const auto ns = scope.resolvedNamespace(chart);
    install.ns = spec["targetNamespace"].present() ? scope.known(spec["targetNamespace"]) : ns;
    mergeHelmChartValues(install, chart, ns, scope);
    const auto configs = scope.find(chart, "HelmChartConfig", name, ns);
    if (!configs.empty()) mergeHelmChartValues(install, configs.front(), ns, scope);
    for (const auto& [key, value] : spec["set"].view().entries()) {
      // Quotes do not keep these words from being typed.
      const bool typed =
          !value.isString() || isOneOf(lowercase(scope.known(spec["set"][key])), {"true", "false", "null"});
      scope.assign(install, key, spec["set"][key], !typed);
    }
    found.push_back(std::move(install));
  }
}

}  // namespace preflight::gitops
