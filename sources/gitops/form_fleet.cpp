// Rancher Fleet's fleet.yaml, and the Bundle and HelmOp that carry the same fields.
#include "sources/gitops/forms.hpp"
#include "sources/gitops/patches.hpp"

namespace preflight::gitops {
namespace {

// The options for some clusters: the bundle's own, then those of at most one customization.
using FleetOptions = std::vector<Written>;

Written lastOf(const FleetOptions& options, std::string_view path) {
  return (options.back().at(path).present() ? options.back() : options.front()).at(path);
}

void layFleetValues(Install& install, const Written& bundle, const FleetOptions& options, Site& site) {
  for (const auto& part : options) {
    site.layMap(install, part.at("helm.values"));
    for (const auto& name : part.at("helm.valuesFiles").items()) site.layNamedFile(install, name);
  }
  for (const auto& part : options) {
    const Written templates = part.at("helm.templateValues");
    for (const auto& [key, text] : templates.view().entries())
      install.values.obscure(fmt::format("Fleet makes it of a template{}", templates[key].spot().at()), key);
  }
  for (const auto& part : options) {
    for (const auto& from : part.at("helm.valuesFrom").items()) {
      for (const auto& [field, kind] : {std::pair{"configMapKeyRef", "ConfigMap"}, {"secretKeyRef", "Secret"}}) {
        const Written reference = from[field];
        if (!reference.present()) continue;
        const auto key = site.known(reference["key"]);
        const auto entry = site.entry(bundle, kind, reference["name"], key.empty() ? "values.yaml" : key,
                                      site.known(reference["namespace"]));
        if (entry.lacksKey) throw faultAt(reference, entry.whyUnknown);
        site.layEntry(install, entry);
      }
    }
  }
}

Installs fleetInstalls(const Written& bundle, const FleetOptions& options, const std::string& label, Site& site) {
  Repository& repository = site.around.repository;
  const auto name = site.text(lastOf(options, "helm.chart")).text;
  const auto repo = site.text(lastOf(options, "helm.repo")).text;
  const ChartReference chart{name.empty() ? repo : fmt::format("{}/{}", repo, name), lastOf(options, "helm.version"),
                             repo.empty() ? repository.beside(bundle.file(), name.empty() ? "." : name) : "",
                             options.front().view().at("helm.values")};
  Installs installs = startInstalls(chart, label, options.back(), site);
  for (auto& install : installs) {
    install.space =
        site.known(lastOf(options, lastOf(options, "namespace").present() ? "namespace" : "defaultNamespace"));
    layFleetValues(install, bundle, options, site);
    const auto folder = lastOf(options, "kustomize.dir").str();
    const auto path =
        repository.beside(bundle.file(), fmt::format("{}/kustomization.yaml", folder.empty() ? "." : folder));
    if (const File* file = path.empty() ? nullptr : repository.open(path, *bundle.file()))
      notePatches(install, patchesOf(repository.documentOf(*file), repository));
  }
  return installs;
}

}  // namespace

void readFleet(const Written& bundle, Site& site, Installs& found) {
  const bool object = bundle["kind"].present();
  const Written base = object ? bundle["spec"] : bundle;
  const auto label = object ? labelOf(bundle, site) : std::string("Fleet bundle");
  const auto customizations = base[object ? "targets" : "targetCustomizations"].items();
  const bool combined = base["targetCustomizationMode"].str() == "AllMatches";
  const auto add = [&](const FleetOptions& options, const std::string& name) {
    for (auto& install : fleetInstalls(bundle, options, name, site)) {
      for (const auto& other : combined ? customizations : std::vector<Written>()) {
        if (other.view() == options.back().view()) continue;
        for (const auto& key : leavesOf(other.view().at("helm.values"), ""))
          install.values.obscure(fmt::format("the customization{} may match too", other.spot().at()), key);
      }
      found.push_back(std::move(install));
    }
  };
  bool anyClusterLeft = !object || customizations.empty();
  for (const auto& customization : customizations) {
    const View view = customization.view();
    if (view["clusterSelector"].isObject() && view["clusterSelector"].empty() && !view["clusterGroup"].present() &&
        !view["clusterName"].present())
      anyClusterLeft = false;
    if (!view["doNotDeploy"].flag())
      add({base, customization}, fmt::format("{} ({})", label, clip(view["name"].str())));
  }
  if (anyClusterLeft) add({base}, label);
}

}  // namespace preflight::gitops
