#include "cli/real_chart.hpp"

#include "io/system/error.hpp"
#include "io/system/process.hpp"
#include "io/system/system.hpp"
#include "rules/base/secrets.hpp"
#include "rules/chart/user_values.hpp"
#include "rules/cluster/essentials.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::cli {

// Helm would take a path that is not there for the name of a chart to fetch.
RealChart::RealChart(const std::string& path, const rules::Catalog& catalog, Tools& tools)
    : catalog_(catalog), tools_(tools), path_(gitops::realPath(path)) {
  if (path_.empty())
    throw UserError(fmt::format("--chart takes a chart's folder or archive, and {} is not there", clip(path)));
  const auto show = [&](const char* part) {
    return manifest::readSingleDocument(
               manifest::Source::fromBytes(path, tools_.outputOf({"helm", "show", part, path_})))
        .value;
  };
  defaults_ = show("values");
  const Json chart = show("chart");
  const View dependencies = View(chart)["dependencies"];
  ofPlugin_ =
      View(chart)["name"].str() == gitops::kPluginChart ||
      (dependencies.named(gitops::kPluginChart).present() && !dependencies.named(gitops::kOperatorChart).present());
  const View dependency = dependencies.named(ofPlugin_ ? gitops::kPluginChart : gitops::kOperatorChart);
  prefix_ = dependency[dependency["alias"].present() ? "alias" : "name"].str();
  for (const auto* field : {"version", "appVersion"}) {
    const auto version = Version::parse((dependency.present() ? dependency : View(chart))[field].str());
    if (version.count == 3 && (ofPlugin_ || catalog.has(rules::Trait::DatedRelease, version) ||
                               catalog.releaseAt(version).version == version))
      release_ = version;
  }
}

rules::Install RealChart::render(const gitops::FoundInstall& found) const {
  rules::Install install = toInstall(found, catalog_, rules::Install::Source::Helm);
  rules::mergeValues(install.otherKeysRead, defaults_);
  const Json& values = install.values;
  const TemporaryFolder folder;
  Json whole = prefix_ == found.values.prefix() ? copyOf(found.values.ofRelease()) : Json::object();
  (prefix_.empty() ? whole : whole[prefix_]) = values;
  replaceFile(folder.path() + "/values.json", dump(whole));
  std::string output;
  try {
    // As with the model, whether the cluster serves the DRA API is left to the rules.
    output =
        tools_.outputOf({"helm", "template", std::string(ofPlugin_ ? gitops::kPluginChart : gitops::kOperatorChart),
                         path_, "--namespace", install.ns, "--include-crds",
                         "--api-versions=resource.k8s.io/v1,resource.k8s.io/v1/DeviceClass", "--values",
                         folder.path() + "/values.json"});
  } catch (const UserError& error) {
    std::string words = hideSecrets(error.what(), secretsIn(values));
    if (!contains(words, "/templates/") || !install.unknown.empty()) throw UserError(words);
    install.failure = {std::move(words), "change the values that Helm names"};
    return install;
  }
  const auto take = [&](manifest::Object object) {
    const auto kind = rules::kindOf(object.view());
    if (rules::subjectOf(object.view()) != rules::Subject::None) {
      install.madeByHelm.push_back(std::move(object.tree.value));
    } else if (Json kept = kind ? rules::essentials(*kind, object.view()) : Json(); !kept.is_null()) {
      install.madeByHelm.push_back(std::move(kept));
    }
  };
  manifest::readObjects(manifest::Source::fromBytes("helm template", std::move(output)), {.onObject = take});
  if (std::ranges::none_of(install.madeByHelm,
                           [](View object) { return rules::subjectOf(object) != rules::Subject::None; }))
    throw UserError(fmt::format("{} renders no ClusterPolicy, NVIDIADriver, GPUCluster or device plugin", path_));
  return install;
}

}  // namespace preflight::cli
