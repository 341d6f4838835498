// Charts in the repository: one that depends on the operator's or the plugin's, or a copy of either.
#include "rules/chart/chart.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

SourcedValue documentBeside(const SourcedValue& chart, std::string_view name, Repository& repository) {
  const File* file = repository.open(repository.beside(chart.file(), name), *chart.file());
  return file != nullptr ? repository.documentOf(*file) : SourcedValue();
}

// Where a range is written, the lock file or the copy under charts/ has the real version.
SourcedValue realVersion(const SourcedValue& chart, const SourcedValue& dependency, BuildScope& scope) {
  SourcedValue wanted = dependency["version"];
  const auto name = dependency["name"].str();
  if (resolveVersion(wanted.view().text(), scope.repo.configuration, name == kPluginChart).remark.empty())
    return wanted;
  for (const auto& locked : documentBeside(chart, "Chart.lock", scope.repo.repository)["dependencies"].items()) {
    if (locked["name"].str() == name) return locked["version"];
  }
  const SourcedValue copy = documentBeside(chart, fmt::format("charts/{}/Chart.yaml", name), scope.repo.repository);
  return copy.present() ? copy["version"] : wanted;
}

// Whether the folder holds the templates of NVIDIA's own chart.
bool isCopyOfChart(const SourcedValue& chart, const Repository& repository) {
  const auto holds = [&](const char* file) { return !repository.beside(chart.file(), file).empty(); };
  return chart["name"].str() == kPluginChart
             ? holds("templates/validation.yml")
             : chart["name"].str() == kOperatorChart && holds("templates/clusterpolicy.yaml");
}

Strings dependencyKeysOf(const std::vector<SourcedValue>& dependencies) {
  Strings keys;
  for (const auto& dependency : dependencies) {
    const auto condition = dependency["condition"].str();
    keys.emplace_back(dependency[dependency["alias"].present() ? "alias" : "name"].str());
    keys.emplace_back(condition.substr(0, condition.find('.')));
  }
  return keys;
}

// The folder or the archive of a chart under charts/.
std::string subchartPath(const File& chartFile, std::string_view name, const Repository& repository) {
  for (const auto* pattern : {"charts/{}-[v0-9]*.tgz", "charts/{}/Chart.yaml", "charts/{}-[v0-9]*/Chart.yaml"}) {
    const Strings paths = repository.matchingBeside(&chartFile, replaceAll(pattern, "{}", name));
    if (!paths.empty()) return paths.back();
  }
  return {};
}

// The Chart.yaml of the copy of NVIDIA's chart that an install takes, if it takes one.
SourcedValue copyTakenBy(const FoundInstall& install, const SourcedValue& chart, Repository& repository) {
  constexpr std::string_view scheme = "file://";
  const auto source = install.dependency["repository"].str();
  const auto path = source.starts_with(scheme)
                        ? fmt::format("{}/Chart.yaml", source.substr(scheme.size()))
                        : subchartPath(*chart.file(), install.ofPlugin ? kPluginChart : kOperatorChart, repository);
  return path.ends_with("Chart.yaml") && !install.values.prefix().empty() ? documentBeside(chart, path, repository)
                                                                          : SourcedValue();
}

void addUndeclaredSubcharts(const SourcedValue& chart, BuildScope& scope, Installs& installs) {
  Repository& repository = scope.repo.repository;
  for (const auto name : {kOperatorChart, kPluginChart}) {
    const std::string path = subchartPath(*chart.file(), name, repository);
    const bool plugin = name == kPluginChart;
    if (path.empty() || std::ranges::count(installs, plugin, &FoundInstall::ofPlugin) > 0) continue;
    const SourcedValue copy = path.ends_with(".tgz") ? SourcedValue() : documentBeside(chart, path, repository);
    if (copy.present() && !isCopyOfChart(copy, repository)) continue;
    FoundInstall& install = installs.emplace_back(
        FoundInstall{.location = chart["name"].location(), .values = Values(std::string(name)), .ofPlugin = plugin});
    if (copy.present()) {
      setVersion(install, copy[copy["appVersion"].present() ? "appVersion" : "version"], scope);
    } else {
      const auto start = path.rfind(name) + name.size() + 1;
      install.version =
          resolveVersion(path.substr(start, path.rfind(".tgz") - start), scope.repo.configuration, plugin);
    }
  }
}

// Someone may have edited the values.yaml of a copy, and it comes before all other values.
void mergeValuesOfCopy(const SourcedValue& chart, FoundInstall& install, BuildScope& scope) {
  const SourcedValue copy = copyTakenBy(install, chart, scope.repo.repository);
  if (!copy.present()) return;
  if (isCopyOfChart(copy, scope.repo.repository))
    scope.repo.used.insert({copy.file()->path, scope.repo.repository.beside(copy.file(), "values.yaml")});
  if (const SourcedValue own = documentBeside(copy, "values.yaml", scope.repo.repository); own.view().isObject())
    install.values.mergeOfChart(own);
}

// The text of the chart's own templates. Nothing if they may read a key that they do not name.
std::optional<std::string> plainTemplatesOf(const SourcedValue& chart, Repository& repository) {
  std::string text;
  try {
    for (const auto& path : repository.matchingBeside(chart.file(), "templates/*")) {
      const File* file = isFolder(path) ? nullptr : repository.open(path, *chart.file());
      if (file == nullptr || matchesAnyGlob(file->source.text, {"*include *", "*template *", "*.Values *"}))
        return std::nullopt;
      text += file->source.text;
    }
  } catch (const UserError&) {
    return std::nullopt;
  }
  return text;
}

// The keys at the top of the umbrella's values that look as if they were meant for this dependency.
Strings deadKeysOf(const SourcedValue& chart, const SourcedValue& own, const std::vector<SourcedValue>& dependencies,
                   Repository& repository) {
  const std::string name = own["name"].view().text();
  const auto home = own[own["alias"].present() ? "alias" : "name"].str();
  const Strings sections = name == kPluginChart ? Strings{"config", "gfd", "runtimeClassName"}
                                                : Strings{"driver",     "toolkit", "devicePlugin", "dcgmExporter",
                                                          "migManager", "cdi",     "daemonsets"};
  Strings keys = sections;
  std::erase_if(keys, [read = dependencyKeysOf(dependencies)](const std::string& key) { return has(read, key); });
  // Where the dependency has no settings, they may stand under any other key that is not a subchart's.
  const View values = documentBeside(chart, "values.yaml", repository).view();
  const auto setsSection = [&](View map) {
    return std::ranges::any_of(sections, [&](const std::string& section) { return map[section].isObject(); });
  };
  for (const auto& [key, value] :
       name == kOperatorChart && !setsSection(values[home]) ? values.entries() : std::vector<View::Member>()) {
    if (key != "global" && setsSection(value) && subchartPath(*chart.file(), key, repository).empty())
      keys.push_back(key);
  }
  const auto templates = plainTemplatesOf(chart, repository);
  std::erase_if(keys, [&](const std::string& key) { return !templates || contains(*templates, key); });
  keys.insert(keys.begin(), name);
  for (const auto& dependency : dependencies)
    std::erase(keys, dependency[dependency["alias"].present() ? "alias" : "name"].str());
  return keys;
}

}  // namespace

bool holdsSubchart(const File& chartFile, const Repository& repository) {
  return !subchartPath(chartFile, kOperatorChart, repository).empty() ||
         !subchartPath(chartFile, kPluginChart, repository).empty();
}

Installs startLocalInstalls(const SourcedValue& chart, bool takesOwnValues, BuildScope& scope) {
  Repository& repository = scope.repo.repository;
  auto dependencies = chart["dependencies"].items();
  if (dependencies.empty())
    dependencies = documentBeside(chart, "requirements.yaml", repository)["dependencies"].items();
  Installs installs;
  for (const auto& dependency : dependencies) {
    if (!isOneOf(dependency["name"].str(), {kOperatorChart, kPluginChart}) ||
        contains(dependency["repository"].str(), "rocm"))
      continue;
    FoundInstall& install = installs.emplace_back(
        FoundInstall{.location = dependency.location(),
                     .values = Values(dependency[dependency["alias"].present() ? "alias" : "name"].view().text()),
                     .dependency = dependency.view(),
                     .deadKeys = deadKeysOf(chart, dependency, dependencies, repository),
                     .dependencyKeys = dependencyKeysOf(dependencies),
                     .ofPlugin = dependency["name"].str() == kPluginChart});
    setVersion(install, realVersion(chart, dependency, scope), scope);
    const bool copied = dependency["repository"].str().starts_with("file:") || dependency["repository"].str().empty();
    const SourcedValue copy = copyTakenBy(install, chart, repository);
    if (install.version.foreign ||
        (copied && dependency["repository"].present() && !(copy.present() && isCopyOfChart(copy, repository))))
      install.values.markUnknown(fmt::format("the dependency{} is not NVIDIA's own chart", dependency.location().at()));
  }
  addUndeclaredSubcharts(chart, scope, installs);
  if (installs.empty() && isCopyOfChart(chart, repository)) {
    FoundInstall& install = installs.emplace_back(FoundInstall{
        .location = chart["name"].location(), .copied = true, .ofPlugin = chart["name"].str() == kPluginChart});
    setVersion(install, chart[chart["appVersion"].present() ? "appVersion" : "version"], scope);
    install.remarks.emplace_back("it is a copy of the chart; if its templates were edited, give it with --chart");
  }
  for (auto& install : installs) {
    mergeValuesOfCopy(chart, install, scope);
    if (takesOwnValues) scope.mergeFile(install, repository.beside(chart.file(), "values.yaml"), chart);
  }
  return installs;
}

void readLocalChart(const SourcedValue& chart, BuildScope& scope, Installs& found) {
  // Helm and kustomize keep what they download under charts/, which says nothing of how it is installed.
  const auto folder = chart.file()->folder();
  const auto charts = folder.rfind("/charts/" + chart["name"].view().text());
  const auto owns = [&](const char* name) {
    return !scope.repo.repository.beside(chart.file(), fmt::format("{}/{}", folder.substr(0, charts), name)).empty();
  };
  if (charts != std::string::npos && (owns("Chart.yaml") || owns("kustomization.yaml")) &&
      isCopyOfChart(chart, scope.repo.repository))
    return;
  for (auto& install : startLocalInstalls(chart, false, scope)) {
    // Whatever installs a copy has values of its own.
    if (install.copied) install.values.markUnknown("no release that installs this copy was found");
    scope.mergeFile(install, scope.repo.repository.beside(chart.file(), "values.yaml"), chart);
    if (install.copied)
      install.stockValues =
          rules::Chart(install.model(scope.repo.configuration.catalog), install.version.release).defaults();
    const auto& alias = install.values.prefix();
    install.label =
        fmt::format("chart {}{}", clip(chart["name"].str()),
                    isOneOf(alias, {"", kOperatorChart, kPluginChart}) ? "" : fmt::format(" ({})", clip(alias)));
    found.push_back(std::move(install));
  }
}

// The first condition that has a value decides, and else any tag that is on.
bool isSwitchedOff(const FoundInstall& install) {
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
