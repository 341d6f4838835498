#include "sources/gitops/forms.hpp"

#include "rules/engine/waivers.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

struct FormOfKind {
  std::string_view group;
  std::string_view kind;
  Form form;
};
constexpr std::array<FormOfKind, 6> kFormsByKind{{{"helm.toolkit.fluxcd.io", "HelmRelease", readHelmRelease},
                                                  {"argoproj.io", "Application", readApplication},
                                                  {"argoproj.io", "ApplicationSet", readApplicationSet},
                                                  {"helm.cattle.io", "HelmChart", readHelmChart},
                                                  {"fleet.cattle.io", "Bundle", readFleet},
                                                  {"fleet.cattle.io", "HelmOp", readFleet}}};

// Of gpu-operator-v25.3.0.tgz or gpu-operator:v25.3.0.
std::string_view versionInName(std::string_view name) {
  const auto chart = namesPluginChart(name) ? kPluginChart : kOperatorChart;
  name = name.substr(name.rfind(chart) + chart.size());
  return name.starts_with('-') || name.starts_with(':') ? name.substr(1, name.find(".tgz") - 1) : "";
}

}  // namespace

Form formOf(View document, const File* file) {
  for (const auto& [group, kind, form] : kFormsByKind) {
    if (isA(document, group, kind)) return form;
  }
  if (file == nullptr || !document.isObject()) return nullptr;
  if (document["helmCharts"].isArray()) return readHelmCharts;
  if (document["kind"].present()) return nullptr;
  if (isTerraformOutput(document)) return readTerraform;
  if (file->baseName() == "Chart.yaml") return readLocalChart;
  if (document["releases"].isArray()) return readHelmfile;
  const bool fleet =
      isOneOf(file->baseName(), {"fleet.yaml", "fleet.yml"}) || (file->named && document.at("helm.chart").isString());
  return fleet ? readFleet : nullptr;
}

Installs installsIn(const SourcedValue& document, BuildScope& scope) {
  Installs found;
  if (const Form form = formOf(document.view(), document.file())) form(document, scope, found);
  // An Application of that name often holds the manifests or the kustomization that install it.
  const bool release = isOneOf(document["kind"].str(), {"HelmRelease", "HelmChart"}) &&
                       !document["apiVersion"].str().starts_with("source.");
  if (release && found.empty() && namesChart(rules::nameOf(document.view())))
    noteOtherChart(labelOf(document, scope), document,
                   document.at(document["kind"].str() == "HelmChart" ? "spec.chart" : "spec.chart.spec.chart"), scope);
  std::erase_if(found, [&](const FoundInstall& install) {
    if (!isSwitchedOff(install)) return false;
    scope.skipped.push_back(skippedAt(install.location, Gap::Part, install.label + " switches that chart off"));
    return true;
  });
  for (auto& install : found) {
    install.waived = rules::waiversIn(rules::annotationsOf(document.view()));
    if (!isDnsLabel(install.ns)) install.ns.clear();
  }
  return found;
}

void noteOtherChart(const std::string& label, const SourcedValue& release, const SourcedValue& chart,
                    BuildScope& scope) {
  const Expansion name = scope.text(chart);
  scope.skipped.push_back(
      name.unknown.empty()
          ? skippedAt(release.location(), Gap::Part, label + " is not judged, because its chart is not NVIDIA's own")
          : skippedAt(release.location(), Gap::UnsupportedInstall,
                      fmt::format("{} is not judged, because the files do not tell its chart: {}", label,
                                  explainPlaceholder(name.unknown, chart.location()))));
}

void setVersion(FoundInstall& install, const SourcedValue& version, BuildScope& scope) {
  const Expansion wanted = scope.text(version);
  install.versionLocation = version.location();
  install.version = wanted.unknown.empty()
                        ? resolveVersion(wanted.text, scope.repo.configuration, install.ofPlugin)
                        : ChartVersion{.remark = explainPlaceholder(wanted.unknown, version.location())};
}

Installs startInstalls(const ChartReference& chart, const std::string& label, const SourcedValue& anchor,
                       BuildScope& scope) {
  Repository& repository = scope.repo.repository;
  Installs installs;
  if (const File* local =
          chart.folder.empty() ? nullptr : repository.open(chart.folder + "/Chart.yaml", *anchor.file())) {
    if (!mentionsChart(local->source.text) && !holdsSubchart(*local, repository)) return {};
    scope.repo.used.insert(local->path);
    installs = startLocalInstalls(repository.documentOf(*local), chart.takesOwnValues, scope);
  } else if (namesChart(chart.name)) {
    const bool plugin = namesPluginChart(chart.name);
    const std::string own(plugin ? kPluginChart : kOperatorChart);
    const bool wrapped = chart.values[own].isObject();
    FoundInstall& install =
        installs.emplace_back(FoundInstall{.values = Values(wrapped ? own : ""), .ofPlugin = plugin});
    setVersion(install, chart.version, scope);
    if (const auto version = versionInName(chart.name); !version.empty()) {
      install.version = resolveVersion(version, scope.repo.configuration, install.ofPlugin);
    } else if (!chart.whyNoVersion.empty()) {
      install.version = {.remark = chart.whyNoVersion};
    }
    if (install.version.foreign ||
        (wrapped && !contains(chart.name, "nvidia.com") && !contains(chart.name, "nvidia.github.io"))) {
      install.version = {.remark = install.version.foreign ? install.version.remark : "the chart wraps NVIDIA's"};
      install.values.markUnknown("the chart seems not to be NVIDIA's own, so its defaults are not known");
      install.copied = true;
    } else if (wrapped) {
      install.values = Values();
    }
  }
  for (auto& install : installs) {
    install.label = installs.size() > 1 ? fmt::format("{} ({})", label, install.values.prefix()) : label;
    install.location = anchor.location();
  }
  return installs;
}

std::string labelOf(const SourcedValue& object, BuildScope& scope) {
  return fmt::format("{} {}", object["kind"].str(), clip(scope.text(object.at("metadata.name")).text, 253));
}

}  // namespace preflight::gitops
