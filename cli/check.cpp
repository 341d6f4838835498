#include "cli/check.hpp"

#include <future>

#include "cli/cluster.hpp"
#include "cli/host_facts.hpp"
#include "rules/cluster/essentials.hpp"
#include "rules/predict/config_maps.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::cli {
namespace {

rules::StateBuilder clusterFor(const Arguments& arguments, const gitops::Discovery& found,
                               const rules::Catalog& catalog) {
  if (!arguments.clusterFiles.empty()) return clusterOfFiles(arguments, catalog);
  if (!arguments.live && !arguments.probeRun.wanted && arguments.kubeconfig.path.empty() &&
      arguments.kubeconfig.context.empty()) {
    if (!arguments.assumptions.empty()) throw UserError("--assume needs nodes to change: add --live or --cluster");
    return {catalog, "are unknown, as no cluster was given"};
  }
  std::string ns = arguments.operatorNamespace;
  for (const auto& unit : found.units) {
    if (ns.empty() && unit.install) ns = unit.install->ns;
  }
  for (const auto& manifest : found.manifests) {
    const View object = manifest.object.view();
    if (ns.empty() && rules::kindOf(object) == rules::Kind::Deployment && rules::operatorContainer(object).present() &&
        isDnsLabel(rules::namespaceOf(object)))
      ns = rules::namespaceOf(object);
  }
  return liveCluster(arguments, catalog, ns);
}

void plan(View object, bool unread, const std::string& movedTo, rules::StateBuilder& builder) {
  const auto kind = rules::kindOf(object);
  if (!kind || kind == rules::Kind::Pod || kind == rules::Kind::Event) return;
  Json kept = rules::essentials(*kind, object);
  if (kind == rules::Kind::ConfigMap && ((unread && rules::holdsGpuSettings(object)) || object["unread"].present())) {
    kept.erase("data");
    kept["unread"] = true;
  }
  if (kept.is_null()) return;
  if (!movedTo.empty() && rules::infoOf(*kind).namespaced) kept["metadata"]["namespace"] = movedTo;
  builder.plan(*kind, kept);
}

// The unit's manifests, and all that its companions bring, count as about to exist.
std::shared_ptr<const rules::ClusterState> withManifests(rules::StateBuilder builder, const gitops::Unit& unit,
                                                         const gitops::Discovery& found,
                                                         const rules::Configuration& configuration) {
  const auto planManifests = [&](const gitops::Unit& some) {
    std::map<std::string_view, Json> dataByName;
    for (const gitops::Manifest* manifest : some.manifests) {
      View object = manifest->object.view();
      Json merged;
      if (rules::kindOf(object) == rules::Kind::ConfigMap && object["data"].isObject()) {
        // A generator of kustomize may add its entries to those of the base.
        Json& data = dataByName[rules::nameOf(object)];
        if (object["behavior"].str() != "merge" || !data.is_object()) data = Json::object();
        data.update(copyOf(object["data"]));
        merged = copyOf(object);
        merged["data"] = data;
        object = merged;
      }
      plan(object, !manifest->unknowns.empty(), manifest->ns, builder);
    }
  };
  for (const auto place : unit.companions) {
    const gitops::Unit& companion = found.units[place];
    planManifests(companion);
    for (const auto& object : companion.install ? objectsOf(*companion.install, configuration) : std::vector<Json>())
      plan(object, false, "", builder);
  }
  planManifests(unit);
  for (const gitops::Manifest* manifest : unit.manifests) {
    if (!manifest->ns.empty() && gitops::isPolicyKind(manifest->object["kind"].str()))
      builder.presumeNamespace(manifest->ns);
  }
  if (found.labelsNodes) builder.expectLabels();
  return builder.snapshot();
}

bool holdsPolicy(const gitops::Unit& unit) {
  return std::ranges::any_of(unit.manifests, [](const gitops::Manifest* manifest) {
    return gitops::isPolicyKind(manifest->object["kind"].str());
  });
}

}  // namespace

Check::Check(const Arguments& arguments, const rules::Configuration& configuration)
    : arguments_(arguments),
      configuration_(configuration),
      lookups_(openRegistries(arguments)),
      inquiry_(lookups_.get()),
      input_(arguments, configuration_),
      values_(arguments, input_.repository()),
      report_(emptyReport(arguments, configuration_)),
      reporter_(report_, input_.found()),
      repairs_(input_.repository()) {
  if (!arguments.chart.empty()) chart_.emplace(arguments.chart, configuration_.catalog, input_.repository().tools());
}

const report::Report& Check::judge() {
  gitops::Discovery& found = input_.found();
  const bool anyInstall = std::ranges::any_of(found.units, [&](const auto& unit) { return takesFlags(unit); });
  const bool byValues = !anyInstall && (arguments_.paths.empty() || givesValues(arguments_));
  // Values beside manifests are what made those, unless they are given for an install that could not be read.
  const bool standsIn = byValues && std::ranges::none_of(found.units, holdsPolicy) &&
                        std::ranges::count(found.skipped, gitops::Gap::UnsupportedInstall, &rules::Skipped::gap) > 0;
  if (chart_ && !anyInstall && !standsIn && !arguments_.paths.empty())
    throw UserError("--chart renders the installs that are found, or --values alone, but the paths hold no install");
  rules::StateBuilder stored = clusterFor(arguments_, found, configuration_.catalog);
  stored.presumeNamespace(arguments_.operatorNamespace);
  // Copies then share the index of the nodes.
  stored.snapshot();
  reportDoubtsOfHosts(stored, arguments_, currentTime(), report_);

  for (auto& unit : found.units) {
    const auto cluster = withManifests(stored, unit, found, configuration_);
    const bool valuesMadeManifests =
        byValues && !unit.install && !standsIn && !arguments_.paths.empty() && !flagsAreForPlugin();
    if (byValues && !unit.install)
      unit.install = valuesMadeManifests ? gitops::FoundInstall() : installOfFlags(*cluster);
    if (takesFlags(unit)) values_.mergeInto(unit.install->values);
    try {
      judgeUnit(unit, valuesMadeManifests, {configuration_, *cluster, currentTime(), inquiry_.answers()});
    } catch (const UserError& error) {
      if (!unit.install || unit.install->location.file == nullptr) throw;
      found.skipped.insert(skippedFor(error, gitops::Gap::UnreadInstall, unit.install->location));
    }
  }
  std::ranges::copy(values_.names(), std::back_inserter(report_.checked));
  if (report_.checked.empty() && input_.hasOnlyConfigs())
    throw UserError(
        "the paths hold only ConfigMaps, and no ClusterPolicy in the cluster loads one of them; --allow-empty permits "
        "this");
  reporter_.finish();
  return report_;
}

int Check::deliver() {
  const int status = cli::deliver(report_, arguments_, arguments_.fix);
  if (arguments_.fix && status != 2 && report_.count(rules::Severity::Error) == 0) repairs_.write();
  return status;
}

bool Check::takesFlags(const gitops::Unit& unit) const {
  return unit.install && unit.install->ofPlugin == flagsAreForPlugin();
}

gitops::FoundInstall Check::installOfFlags(const rules::ClusterState& cluster) const {
  if (chart_) return {.values = gitops::Values(chart_->prefix()), .ofPlugin = chart_->ofPlugin()};
  if (flagsAreForPlugin()) return {.version = {Version::parse(arguments_.pluginVersion)}, .ofPlugin = true};
  const auto release =
      rules::detectRelease(configuration_.catalog, cluster, configuration_.operatorVersion, {}, cluster.activePolicy());
  chartFor(release);
  return {.version = {release.stated}};
}

// What the files leave open comes from the flags and the cluster.
rules::Install Check::prepare(gitops::FoundInstall& found, const rules::ClusterState& cluster) const {
  if (found.ns.empty()) found.ns = arguments_.operatorNamespace;
  if (found.ns.empty())
    found.ns = found.ofPlugin ? gitops::kPluginChart : rules::operatorNamespace(cluster, cluster.activePolicy());
  const bool byHelm = chart_ && chart_->ofPlugin() == found.ofPlugin;
  if (byHelm && chart_->release().known()) found.version = {chart_->release(), "rendered by Helm, from --chart"};
  const Version stated = found.ofPlugin ? Version::parse(arguments_.pluginVersion) : configuration_.operatorVersion;
  if (!found.version.release.known() && stated.known())
    found.version = {stated,
                     fmt::format("the version is that of --{}-version", found.ofPlugin ? "plugin" : "operator")};
  if (byHelm && found.version.remark.empty() && !found.version.release.known())
    found.version.remark = "the chart names none of the operator's releases";
  return byHelm ? chart_->render(found) : toInstall(found, configuration_.catalog);
}

void Check::judgeUnit(gitops::Unit& unit, bool valuesMadeManifests, const rules::Environment& environment) {
  for (const gitops::Manifest* manifest : arguments_.fix ? unit.manifests : decltype(unit.manifests)()) {
    for (auto& repair : repairs_.repair(input_.found().manifests[manifest->index], environment))
      reporter_.addRepair(std::move(repair));
  }
  std::optional<rules::Install> install;
  if (unit.install)
    install = valuesMadeManifests ? toInstall(*unit.install, configuration_.catalog, rules::Install::Source::Manifests)
                                  : prepare(*unit.install, environment.cluster);
  // On nodes that are only assumed, the stored policy's faults are no old ones.
  const rules::Scope scope{.allowsPreexisting = arguments_.assumptions.empty()};
  reporter_.add(unit, install, inquiry_.settle([&] { return gitops::judgeUnit(unit, install, environment, scope); }));
}

int checkCommand(const Arguments& arguments) {
  if (std::ranges::count(arguments.paths, "-") + std::ranges::count(arguments.clusterFiles, "-") +
          std::ranges::count(arguments.valuesFiles, "-") >
      1) {
    throw UserError("standard input (-) can be read only once");
  }
  if (arguments.paths.empty() && !givesValues(arguments) && arguments.chart.empty())
    throw UserError("check takes a repository or manifests as PATH, or Helm values with --values or --set; see --help");
  // Reading the chart's model takes as long as reading the catalog, and neither needs the other.
  const auto model = std::async(std::launch::async, rules::builtInChartModel);
  const rules::Configuration configuration = configure(arguments);
  Check check(arguments, configuration);
  // A probe run handles signals, which it can do only with no other thread about.
  model.wait();
  check.judge();
  return check.deliver();
}

}  // namespace preflight::cli
