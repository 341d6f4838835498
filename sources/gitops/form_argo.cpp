#include "rules/chart/user_values.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

class ApplicationReader {
 public:
  ApplicationReader(const Written& application, Site& site)
      : application_(application), site_(site), repository_(site.around.repository) {}

  void read(const Written& written, Installs& found) {
    const Expansion path = site_.text(written["path"]);
    const auto url = site_.text(written["repoURL"]).text;
    const bool fromGit = !written["chart"].present() && !url.starts_with("oci://");
    ChartReference chart{.name = written["chart"].present()
                                     ? fmt::format("{}/{}", url, site_.text(written["chart"]).text)
                                     : (fromGit ? path.text : url)};
    if (fromGit && !path.text.empty()) chart.folder = repository_.fromTop(written.file(), path.text);
    const Written source = overridden(written, chart.folder);
    const Written helm = source["helm"];
    chart.version = source["targetRevision"];
    chart.values = helm["valuesObject"].view();
    // A folder of that name may as well hold plain manifests or a kustomization.
    if (fromGit && repository_.beside(written.file(), chart.folder + "/Chart.yaml").empty()) {
      if (!chart.folder.empty() || !namesOperatorChart(chart.name)) return;
      if (!contains(lowercase(url), "nvidia/gpu-operator")) {
        site_.unjudged.push_back(fmt::format("{}{} takes {} from a repository that is not at hand",
                                             labelOf(application_, site_), written.spot().at(), clip(path.text)));
        return;
      }
    }
    for (auto& install : startInstalls(chart, labelOf(application_, site_), application_, site_)) {
      install.space =
          site_.known(helm["namespace"].present() ? helm["namespace"] : application_.at("spec.destination.namespace"));
      if (source["plugin"].present())
        install.values.obscure(fmt::format("a plugin{} renders the chart", source["plugin"].spot().at()));
      layValues(install, helm, chart.folder);
      found.push_back(std::move(install));
    }
  }

 private:
  Written overridden(Written source, const std::string& folder) {
    for (const auto& name :
         {std::string(".argocd-source.yaml"),
          fmt::format(".argocd-source-{}.yaml", site_.text(application_.at("metadata.name")).text)}) {
      if (const File* file =
              folder.empty() ? nullptr : repository_.open(fmt::format("{}/{}", folder, name), *source.file()))
        source = mergedOver(source, repository_.documentOf(*file), repository_);
    }
    return source;
  }

  // What the name stands for, or nothing if it is not among the files.
  Strings filesNamed(const std::string& name, const Written& naming, const std::string& folder) const {
    if (!name.starts_with('$') && !name.starts_with('/')) {
      const auto path = folder.empty() ? "" : repository_.beside(naming.file(), fmt::format("{}/{}", folder, name));
      return path.empty() ? Strings() : Strings{path};
    }
    Strings paths;
    for (auto& match : repository_.matching(naming.file(), name.substr(name.find('/') + 1)))
      paths.push_back(std::move(match.first));
    return paths;
  }

  void layValueFile(Install& install, const Written& naming, const std::string& folder, bool mayLack) {
    const Expansion expansion = site_.text(naming);
    const std::string& name = expansion.text;
    if (!expansion.unknown.empty()) return install.values.obscure(explainPlaceholder(expansion.unknown, naming.spot()));
    const bool relative = !name.starts_with('$') && !name.starts_with('/') && !contains(name, "://");
    // The chart's own defaults.
    if (relative && folder.empty() && name == "values.yaml") return;
    const Strings paths = contains(name, "://") ? Strings() : filesNamed(name, naming, folder);
    for (const auto& path : paths) site_.layFile(install, path, naming);
    if (!paths.empty()) return;
    const auto first = split(name, '/').size() > 2 && name.starts_with('$') ? split(name, '/')[1] : "";
    // A source with a ref may be another repository, unless the folder that it names is here.
    const bool here = relative ? !folder.empty() && !contains(name, "*")
                               : !first.empty() && !repository_.fromTop(naming.file(), first).empty();
    if (here && mayLack) return;
    if (here && relative)
      throw faultAt(naming, fmt::format("names the values file {}, which is not there", clip(name)));
    install.values.obscure(fmt::format("the values file {}{} is not at hand", clip(name), naming.spot().at()));
  }

  void layValues(Install& install, const Written& helm, const std::string& folder) {
    for (const auto& name : helm["valueFiles"].items())
      layValueFile(install, name, folder, helm["ignoreMissingValueFiles"].view().flag());
    if (helm["valueFiles"].open())
      install.values.obscure(fmt::format("template code adds values files{}", helm.spot().at()));
    if (helm["valuesObject"].present() || !helm["values"].present()) {
      site_.layMap(install, helm["valuesObject"]);
      if (helm["values"].present())
        install.remarks.push_back(fmt::format("valuesObject makes the values{} void", helm["values"].spot().at()));
    } else {
      site_.layText(install, helm["values"]);
    }
    for (const bool asString : {false, true}) {
      for (const auto& parameter : helm["parameters"].items()) {
        if (parameter["forceString"].view().flag() == asString)
          site_.assign(install, site_.known(parameter["name"]), parameter["value"], asString);
      }
    }
    if (helm["parameters"].open())
      install.values.obscure(fmt::format("template code adds parameters{}", helm.spot().at()));
    for (const auto& parameter : helm["fileParameters"].items())
      install.values.obscure(fmt::format("it is a file's content{}", parameter.spot().at()),
                             site_.known(parameter["name"]));
  }

  const Written& application_;
  Site& site_;
  Repository& repository_;
};

}  // namespace

Written mergedOver(const Written& base, const Written& later, Repository& repository) {
  if (!later.view().isObject()) return base;
  Json merged = base.view().isObject() ? copyOf(base.view()) : Json::object();
  rules::mergeValues(merged, later.view());
  auto writers = later.writers();
  writers.insert(writers.end(), base.writers().begin(), base.writers().end());
  return Written(repository.keep({std::move(merged)}).value, std::move(writers));
}

void readApplication(const Written& application, Site& site, Installs& found) {
  auto sources = application.at("spec.sources").items();
  if (sources.empty()) sources.push_back(application.at("spec.source"));
  for (const auto& source : sources) ApplicationReader(application, site).read(source, found);
}

}  // namespace preflight::gitops
