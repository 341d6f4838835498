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
  name = name.substr(name.rfind("gpu-operator") + std::string_view("gpu-operator").size());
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
  if (file->baseName() == "Chart.yaml") return readLocalChart;
  if (document["releases"].isArray()) return readHelmfile;
  const bool fleet =
      isOneOf(file->baseName(), {"fleet.yaml", "fleet.yml"}) || (file->named && document.at("helm.chart").isString());
  return fleet ? readFleet : nullptr;
}

Installs installsIn(const Written& document, Site& site) {
  Installs found;
  if (const Form form = formOf(document.view(), document.file())) form(document, site, found);
  // An Application of that name often holds the manifests or the kustomization that install it.
  const bool release = isOneOf(document["kind"].str(), {"HelmRelease", "HelmChart"}) &&
                       !document["apiVersion"].str().starts_with("source.");
  if (release && found.empty() && namesOperatorChart(rules::nameOf(document.view())))
    noteStranger(labelOf(document, site), document, site);
  std::erase_if(found, [&](const Install& install) {
    if (!isSwitchedOff(install)) return false;
    site.unjudged.push_back(fmt::format("{}{} switches the operator off", install.label, install.spot.at()));
    return true;
  });
  for (auto& install : found) {
    install.waived = rules::waiversIn(rules::annotationsOf(document.view()));
    if (!isDnsLabel(install.space)) install.space.clear();
  }
  return found;
}

void noteStranger(const std::string& label, const Written& release, Site& site) {
  site.unjudged.push_back(
      fmt::format("{}{} is not judged: its chart is another than the operator's, or the files do not tell which", label,
                  release.spot().at()));
}

void setVersion(Install& install, const Written& version, Site& site) {
  const Expansion wanted = site.text(version);
  install.versionSpot = version.spot();
  install.version = wanted.unknown.empty() ? resolveVersion(wanted.text, site.around.configuration)
                                           : ChartVersion{.remark = explainPlaceholder(wanted.unknown, version.spot())};
}

Installs startInstalls(const ChartReference& chart, const std::string& label, const Written& anchor, Site& site) {
  Repository& repository = site.around.repository;
  Installs installs;
  if (const File* local =
          chart.folder.empty() ? nullptr : repository.open(chart.folder + "/Chart.yaml", *anchor.file())) {
    if (!contains(local->source.text, "gpu-operator")) return {};
    site.around.used.insert(local->path);
    installs = startLocalInstalls(repository.documentOf(*local), chart.takesOwnValues, site);
  } else if (namesOperatorChart(chart.name)) {
    const bool wrapped = chart.values["gpu-operator"].isObject();
    Install& install = installs.emplace_back(Install{.values = Values(wrapped ? "gpu-operator" : "")});
    setVersion(install, chart.version, site);
    if (const auto version = versionInName(chart.name); !version.empty()) {
      install.version = resolveVersion(version, site.around.configuration);
    } else if (!chart.whyNoVersion.empty()) {
      install.version = {.remark = chart.whyNoVersion};
    }
    if (install.version.foreign || (wrapped && !contains(chart.name, "nvidia.com"))) {
      install.version = {.remark = install.version.foreign ? install.version.remark : "the chart wraps NVIDIA's"};
      install.values.obscure("the chart seems not to be NVIDIA's own, so its defaults are not known");
      install.copied = true;
    } else if (wrapped) {
      install.values = Values();
    }
  }
  for (auto& install : installs) {
    install.label = installs.size() > 1 ? fmt::format("{} ({})", label, install.values.prefix()) : label;
    install.spot = anchor.spot();
  }
  return installs;
}

std::string labelOf(const Written& object, Site& site) {
  return fmt::format("{} {}", object["kind"].str(), clip(site.text(object.at("metadata.name")).text, 253));
}

}  // namespace preflight::gitops
