// Charts in the repository: one that depends on the operator's, or a copy of that.
#include "rules/chart/chart.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

Written documentBeside(const Written& chart, std::string_view name, Repository& repository) {
  const File* file = repository.open(repository.beside(chart.file(), name), *chart.file());
  return file != nullptr ? repository.documentOf(*file) : Written();
}

// Where a range is written, the lock file or the copy under charts/ has the real version.
Written realVersion(const Written& chart, const Written& dependency, Site& site) {
  Written wanted = dependency["version"];
  if (resolveVersion(wanted.view().text(), site.around.configuration).remark.empty()) return wanted;
  for (const auto& locked : documentBeside(chart, "Chart.lock", site.around.repository)["dependencies"].items()) {
    if (locked["name"].str() == "gpu-operator") return locked["version"];
  }
  const Written copy = documentBeside(chart, "charts/gpu-operator/Chart.yaml", site.around.repository);
  return copy.present() ? copy["version"] : wanted;
}

Strings deadKeysOf(const Written& chart, const std::vector<Written>& dependencies, const Repository& repository) {
  // The chart's own templates may read any key.
  Strings keys{"gpu-operator"};
  if (repository.beside(chart.file(), "templates").empty())
    keys.insert(keys.end(), {"driver", "toolkit", "devicePlugin", "dcgmExporter", "migManager", "cdi", "daemonsets"});
  for (const auto& dependency : dependencies) {
    std::erase(keys, dependency[dependency["alias"].present() ? "alias" : "name"].str());
    std::erase_if(keys, [&](const auto& key) { return isWithinPath(dependency["condition"].str(), key); });
  }
  return keys;
}

}  // namespace

Installs startLocalInstalls(const Written& chart, bool takesOwnValues, Site& site) {
  Repository& repository = site.around.repository;
  auto dependencies = chart["dependencies"].items();
  if (dependencies.empty())
    dependencies = documentBeside(chart, "requirements.yaml", repository)["dependencies"].items();
  Installs installs;
  for (const auto& dependency : dependencies) {
    if (dependency["name"].str() != "gpu-operator" || contains(dependency["repository"].str(), "rocm")) continue;
    Install& install = installs.emplace_back(
        Install{.spot = dependency.spot(),
                .values = Values(dependency[dependency["alias"].present() ? "alias" : "name"].view().text()),
                .dependency = dependency.view(),
                .deadKeys = deadKeysOf(chart, dependencies, repository)});
    setVersion(install, realVersion(chart, dependency, site), site);
    const bool copied = dependency["repository"].str().starts_with("file:") || dependency["repository"].str().empty();
    if (install.version.foreign || (copied && dependency["repository"].present()))
      install.values.obscure(fmt::format("the dependency{} is not NVIDIA's own chart", dependency.spot().at()));
  }
  if (installs.empty() && chart["name"].str() == "gpu-operator" &&
      !repository.beside(chart.file(), "templates/clusterpolicy.yaml").empty()) {
    Install& install = installs.emplace_back(Install{.spot = chart["name"].spot(), .copied = true});
    setVersion(install, chart[chart["appVersion"].present() ? "appVersion" : "version"], site);
    install.remarks.emplace_back("it is a copy of the chart; if its templates were edited, give it with --chart");
  }
  for (auto& install : installs) {
    if (takesOwnValues) site.layFile(install, repository.beside(chart.file(), "values.yaml"), chart);
  }
  return installs;
}

void readLocalChart(const Written& chart, Site& site, Installs& found) {
  // Helm and kustomize keep what they download under charts/, which says nothing of how it is installed.
  const auto folder = chart.file()->folder();
  const auto charts = folder.rfind("/charts/gpu-operator");
  const auto owns = [&](const char* name) {
    return !site.around.repository.beside(chart.file(), fmt::format("{}/{}", folder.substr(0, charts), name)).empty();
  };
  if (charts != std::string::npos && (owns("Chart.yaml") || owns("kustomization.yaml")) &&
      !site.around.repository.beside(chart.file(), "templates/clusterpolicy.yaml").empty())
    return;
  for (auto& install : startLocalInstalls(chart, false, site)) {
    // Whatever installs a copy has values of its own, so only what was edited in it tells anything.
    if (install.copied) install.values.obscure("no release that installs this copy was found");
    site.layFile(install, site.around.repository.beside(chart.file(), "values.yaml"), chart);
    if (install.copied && install.version.release.known()) {
      const Json stock = rules::Chart(site.around.configuration.catalog, install.version.release).defaults();
      install.values.forget([&](const std::string& key, View value) { return View(stock).at(key) == value; });
    }
    const auto& alias = install.values.prefix();
    install.label = fmt::format("chart {}{}", clip(chart["name"].str()),
                                isOneOf(alias, {"", "gpu-operator"}) ? "" : fmt::format(" ({})", clip(alias)));
    found.push_back(std::move(install));
  }
}

// The first condition that has a value decides, and else any tag that is on.
bool isSwitchedOff(const Install& install) {
  const View values = install.values.ofRelease();
  for (const auto condition : split(install.dependency["condition"].str(), ',')) {
    if (values.at(condition).isBoolean()) return !values.at(condition).flag();
  }
  const auto tags = install.dependency["tags"].items();
  const auto isTag = [&](bool on) {
    return std::ranges::any_of(tags, [&](View tag) {
      return values["tags"][tag.str()].isBoolean() && values["tags"][tag.str()].flag() == on;
    });
  };
  return isTag(false) && !isTag(true);
}

}  // namespace preflight::gitops
