// Rancher Fleet's fleet.yaml, and the Bundle and HelmOp that carry the same fields.
#include "sources/gitops/forms.hpp"
#include "sources/gitops/patches.hpp"

namespace preflight::gitops {
namespace {

// The options for some clusters: the bundle's own, then those of at most one customization.
using FleetOptions = std::vector<SourcedValue>;

SourcedValue lastOf(const FleetOptions& options, std::string_view path) {
  return (options.back().at(path).present() ? options.back() : options.front()).at(path);
}

void mergeFleetValues(FoundInstall& install, const SourcedValue& bundle, const FleetOptions& options,
                      BuildScope& scope) {
  for (const auto& part : options) {
    scope.mergeMap(install, part.at("helm.values"));
    for (const auto& name : part.at("helm.valuesFiles").items()) scope.mergeNamedFile(install, name);
  }
  for (const auto& part : options) {
    const SourcedValue templates = part.at("helm.templateValues");
    for (const auto& [key, text] : templates.view().entries())
      install.values.markUnknown(fmt::format("Fleet makes it of a template{}", templates[key].location().at()), key);
  }
  for (const auto& part : options) {
    for (const auto& from : part.at("helm.valuesFrom").items()) {
      for (const auto& [field, kind] : {std::pair{"configMapKeyRef", "ConfigMap"}, {"secretKeyRef", "Secret"}}) {
        const SourcedValue reference = from[field];
        if (!reference.present()) continue;
        const auto key = scope.known(reference["key"]);
        const auto entry = scope.entry(bundle, kind, reference["name"], key.empty() ? "values.yaml" : key,
                                       scope.known(reference["namespace"]));
        if (entry.lacksKey) throw faultAt(reference, entry.whyUnknown);
        scope.mergeEntry(install, entry);
      }
    }
  }
}

Installs fleetInstalls(const SourcedValue& bundle, const FleetOptions& options, const std::string& label,
                       BuildScope& scope) {
  Repository& repository = scope.repo.repository;
  const auto name = scope.text(lastOf(options, "helm.chart")).text;
  const auto repo = scope.text(lastOf(options, "helm.repo")).text;
  const ChartReference chart{name.empty() ? repo : fmt::format("{}/{}", repo, name), lastOf(options, "helm.version"),
                             repo.empty() ? repository.beside(bundle.file(), name.empty() ? "." : name) : "",
                             options.front().view().at("helm.values")};
  Installs installs = startInstalls(chart, label, options.back(), scope);
  for (auto& install : installs) {
    install.ns =
        scope.known(lastOf(options, lastOf(options, "namespace").present() ? "namespace" : "defaultNamespace"));
    mergeFleetValues(install, bundle, options, scope);
    const auto folder = lastOf(options, "kustomize.dir").str();
    const auto path =
        repository.beside(bundle.file(), fmt::format("{}/kustomization.yaml", folder.empty() ? "." : folder));
    if (const File* file = path.empty() ? nullptr : repository.open(path, *bundle.file()))
      notePatches(install, patchesOf(repository.documentOf(*file), repository));
  }
  return installs;
}

}  // namespace

void readFleet(const SourcedValue& bundle, BuildScope& scope, Installs& found) {
  const bool object = bundle["kind"].present();
  const SourcedValue base = object ? bundle["spec"] : bundle;
  const auto label = object ? labelOf(bundle, scope) : std::string("Fleet bundle");
  const auto customizations = base[object ? "targets" : "targetCustomizations"].items();
  const bool combined = base["targetCustomizationMode"].str() == "AllMatches";
  const auto add = [&](const FleetOptions& options, const std::string& name) {
    for (auto& install : fleetInstalls(bundle, options, name, scope)) {
      for (const auto& other : combined ? customizations : std::vector<SourcedValue>()) {
        if (other.view() == options.back().view()) continue;
        for (const auto& key : leavesOf(other.view().at("helm.values"), ""))
          install.values.markUnknown(fmt::format("the customization{} may match too", other.location().at()), key);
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
