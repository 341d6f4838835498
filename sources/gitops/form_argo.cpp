#include "rules/chart/user_values.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

class ApplicationReader {
 public:
  ApplicationReader(const SourcedValue& application, BuildScope& scope)
      : application_(application), scope_(scope), repository_(scope.repo.repository) {}

  void read(const SourcedValue& written, Installs& found) {
    const Expansion path = scope_.text(written["path"]);
    const auto url = scope_.text(written["repoURL"]).text;
    const bool fromGit = !written["chart"].present() && !url.starts_with("oci://");
    ChartReference chart{.name = written["chart"].present()
                                     ? fmt::format("{}/{}", url, scope_.text(written["chart"]).text)
                                     : (fromGit ? path.text : url)};
    if (fromGit && !path.text.empty()) chart.folder = repository_.fromTop(written.file(), path.text);
    const SourcedValue source = overridden(written, chart.folder);
    const SourcedValue helm = source["helm"];
    chart.version = source["targetRevision"];
    chart.values = helm["valuesObject"].view();
    // A folder of that name may as well hold plain manifests or a kustomization.
    if (fromGit && repository_.beside(written.file(), chart.folder + "/Chart.yaml").empty()) {
      if (!chart.folder.empty() || !namesChart(chart.name)) return;
      if (!matchesAnyGlob(lowercase(url), {"*nvidia/gpu-operator*", "*nvidia/k8s-device-plugin*"})) {
        scope_.skipped.push_back(skippedAt(written.location(), Gap::UnsupportedInstall,
                                           fmt::format("{} takes {} from a repository that is not among the files",
                                                       labelOf(application_, scope_), clip(path.text)),
                                           "run gpu-preflight check in that repository"));
        return;
      }
    }
    for (auto& install : startInstalls(chart, labelOf(application_, scope_), application_, scope_)) {
      install.ns =
          scope_.known(helm["namespace"].present() ? helm["namespace"] : application_.at("spec.destination.namespace"));
      if (source["plugin"].present())
        install.values.markUnknown(fmt::format("a plugin{} renders the chart", source["plugin"].location().at()));
      mergeReleaseValues(install, helm, chart.folder);
      found.push_back(std::move(install));
    }
  }

 private:
  SourcedValue overridden(SourcedValue source, const std::string& folder) {
    for (const auto& name :
         {std::string(".argocd-source.yaml"),
          fmt::format(".argocd-source-{}.yaml", scope_.text(application_.at("metadata.name")).text)}) {
      if (const File* file =
              folder.empty() ? nullptr : repository_.open(fmt::format("{}/{}", folder, name), *source.file()))
        source = mergedOver(source, repository_.documentOf(*file), repository_);
    }
    return source;
  }

  // What the name stands for, or nothing if it is not among the files.
  Strings filesNamed(const std::string& name, const SourcedValue& naming, const std::string& folder) const {
    if (!name.starts_with('$') && !name.starts_with('/')) {
      const auto path = folder.empty() ? "" : repository_.beside(naming.file(), fmt::format("{}/{}", folder, name));
      return path.empty() ? Strings() : Strings{path};
    }
    Strings paths;
    for (auto& match : repository_.matching(naming.file(), name.substr(name.find('/') + 1)))
      paths.push_back(std::move(match.first));
    return paths;
  }

  void mergeValueFile(FoundInstall& install, const SourcedValue& naming, const std::string& folder, bool mayLack) {
    const Expansion expansion = scope_.text(naming);
    const std::string& name = expansion.text;
    if (!expansion.unknown.empty())
      return install.values.markUnknown(explainPlaceholder(expansion.unknown, naming.location()));
    const bool relative = !name.starts_with('$') && !name.starts_with('/') && !contains(name, "://");
    // The chart's own defaults.
    if (relative && folder.empty() && name == "values.yaml") return;
    const Strings paths = contains(name, "://") ? Strings() : filesNamed(name, naming, folder);
    for (const auto& path : paths) scope_.mergeFile(install, path, naming);
    if (!paths.empty()) return;
    const auto first = split(name, '/').size() > 2 && name.starts_with('$') ? split(name, '/')[1] : "";
    // A source with a ref may be another repository, unless the folder that it names is here.
    const bool here = relative ? !folder.empty() && !contains(name, "*")
                               : !first.empty() && !repository_.fromTop(naming.file(), first).empty();
    if (here && mayLack) return;
    if (here && relative)
      throw faultAt(naming, fmt::format("names the values file {}, which is not there", clip(name)));
    install.values.markUnknown(
        fmt::format("the values file {}{} is not among the files", clip(name), naming.location().at()));
  }

  void mergeReleaseValues(FoundInstall& install, const SourcedValue& helm, const std::string& folder) {
    for (const auto& name : helm["valueFiles"].items())
      mergeValueFile(install, name, folder, helm["ignoreMissingValueFiles"].view().flag());
    if (helm["valueFiles"].open())
      install.values.markUnknown(fmt::format("template code adds values files{}", helm.location().at()));
    if (helm["valuesObject"].present() || !helm["values"].present()) {
      scope_.mergeMap(install, helm["valuesObject"]);
      if (helm["values"].present())
        install.remarks.push_back(fmt::format("valuesObject makes the values{} void", helm["values"].location().at()));
    } else {
      scope_.mergeText(install, helm["values"]);
    }
    for (const bool asString : {false, true}) {
      for (const auto& parameter : helm["parameters"].items()) {
        if (parameter["forceString"].view().flag() == asString)
          scope_.assign(install, scope_.known(parameter["name"]), parameter["value"], asString);
      }
    }
    if (helm["parameters"].open())
      install.values.markUnknown(fmt::format("template code adds parameters{}", helm.location().at()));
    for (const auto& parameter : helm["fileParameters"].items())
      install.values.markUnknown(fmt::format("it is a file's content{}", parameter.location().at()),
                                 scope_.known(parameter["name"]));
  }

  const SourcedValue& application_;
  BuildScope& scope_;
  Repository& repository_;
};

}  // namespace

SourcedValue mergedOver(const SourcedValue& base, const SourcedValue& later, Repository& repository) {
  if (!later.view().isObject()) return base;
  Json merged = base.view().isObject() ? copyOf(base.view()) : Json::object();
  rules::mergeValues(merged, later.view());
  auto writers = later.writers();
  writers.insert(writers.end(), base.writers().begin(), base.writers().end());
  return SourcedValue(repository.keep({std::move(merged)}).value, std::move(writers));
}

void readApplication(const SourcedValue& application, BuildScope& scope, Installs& found) {
  auto sources = application.at("spec.sources").items();
  if (sources.empty()) sources.push_back(application.at("spec.source"));
  for (const auto& source : sources) ApplicationReader(application, scope).read(source, found);
}

}  // namespace preflight::gitops
