#include <future>

#include "cli/cluster.hpp"
#include "cli/host_facts.hpp"
#include "cli/input.hpp"
#include "cli/real_chart.hpp"
#include "cli/repair.hpp"
#include "cli/reporter.hpp"
#include "cli/values.hpp"
#include "rules/cluster/essentials.hpp"

namespace preflight::cli {
namespace {

using Maker = gitops::Case::Maker;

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

// The manifests count as about to exist.
std::shared_ptr<const rules::ClusterState> withManifests(rules::StateBuilder builder, const gitops::Unit& unit) {
  for (const gitops::Manifest* manifest : unit.manifests) {
    const View object = manifest->object.view();
    const auto kind = rules::kindOf(object);
    if (!kind || kind == rules::Kind::Pod || kind == rules::Kind::Event) continue;
    Json kept = rules::essentials(*kind, object);
    if (kind == rules::Kind::ConfigMap && (!manifest->unknowns.empty() || object["unread"].present()))
      kept.erase("data");
    if (!kept.is_null()) builder.plan(*kind, kept);
  }
  return builder.snapshot();
}

class Check {
 public:
  explicit Check(const Arguments& arguments)
      : arguments_(arguments),
        configuration_(configure(arguments)),
        lookups_(openRegistries(arguments)),
        inquiry_(lookups_.get()),
        input_(arguments, configuration_),
        values_(arguments, input_.repository()),
        report_(emptyReport(arguments, configuration_)),
        reporter_(report_, input_.found()),
        repairs_(input_.repository()) {
    if (!arguments.chart.empty()) chart_.emplace(arguments.chart, configuration_.catalog);
  }

  int run() {
    gitops::Discovery& found = input_.found();
    const bool anyInstall = std::ranges::any_of(found.units, [](const auto& unit) { return unit.install.has_value(); });
    if (chart_ && !anyInstall && !arguments_.paths.empty())
      throw UserError("--chart renders the installs that are found, or --values alone, but the paths hold no install");
    rules::StateBuilder stored = clusterFor(arguments_, found, configuration_.catalog);
    // Copies then share the index of the nodes.
    stored.snapshot();
    reportDoubtsOfHosts(stored, arguments_, currentTime(), report_);
    for (auto& unit : found.units) {
      const auto cluster = withManifests(stored, unit);
      const rules::Environment environment{configuration_, *cluster, currentTime(), inquiry_.answers()};
      const bool byValues = !anyInstall && (arguments_.paths.empty() || givesValues(arguments_));
      if (byValues) unit.install = installOfFlags(*cluster);
      if (unit.install) values_.mergeInto(unit.install->values);
      try {
        judgeUnit(unit, byValues && !arguments_.paths.empty() ? Maker::Nobody : Maker::Model, environment);
      } catch (const UserError& error) {
        if (found.units.size() == 1) throw;
        found.faults.insert(error.what());
      }
    }
    std::ranges::copy(values_.names(), std::back_inserter(report_.checked));
    reporter_.finish();

    const int status = deliver(report_, arguments_, arguments_.fix);
    for (const auto& fault : found.faults) printFault(fault);
    if (!found.faults.empty()) return 2;
    if (arguments_.fix && report_.count(rules::Severity::Error) == 0) repairs_.write();
    return status;
  }

 private:
  // Values alone are an install; beside manifests, they are what made those.
  gitops::Install installOfFlags(const rules::ClusterState& cluster) const {
    if (chart_) return {.values = gitops::Values(chart_->prefix())};
    if (!arguments_.paths.empty()) return {};
    const auto release = rules::detectRelease(configuration_.catalog, cluster, configuration_.operatorVersion, {},
                                              cluster.activePolicy());
    chartFor(release);
    return {.version = {release.stated}};
  }

  void judgeUnit(gitops::Unit& unit, Maker maker, const rules::Environment& environment) {
    for (const gitops::Manifest* manifest : arguments_.fix ? unit.manifests : decltype(unit.manifests)()) {
      for (auto& repair : repairs_.repair(input_.found().manifests[manifest->index], environment))
        reporter_.addRepair(std::move(repair));
    }
    gitops::Case judged{unit.install ? &*unit.install : nullptr, unit.manifests, maker};
    std::string refusal;
    if (unit.install && maker == Maker::Model) {
      gitops::Install& install = *unit.install;
      if (install.ns.empty()) install.ns = arguments_.operatorNamespace;
      if (install.ns.empty())
        install.ns = rules::operatorNamespace(environment.cluster, environment.cluster.activePolicy());
      if (chart_ && chart_->release().known()) install.version = {chart_->release(), "rendered by Helm, from --chart"};
      if (!install.version.release.known() && configuration_.operatorVersion.known())
        install.version = {configuration_.operatorVersion, "the version is that of --operator-version"};
      if (chart_ && install.version.remark.empty() && !install.version.release.known())
        install.version.remark = "the chart names none of the operator's releases";
      if (chart_) refusal = chart_->render(judged);
    }
    // On nodes that are only assumed, the stored policy's faults are no old ones.
    const rules::Scope scope{.allowsPreexisting = arguments_.assumptions.empty()};
    auto outcome = inquiry_.settle([&] { return gitops::judge(judged, environment, scope); });
    if (!refusal.empty()) gitops::addRefusal(outcome, *unit.install, refusal);
    reporter_.add(judged, std::move(outcome));
  }

  const Arguments& arguments_;
  const rules::Configuration configuration_;
  const std::unique_ptr<registry::Lookups> lookups_;
  registry::Inquiry inquiry_;
  Input input_;
  const UserValues values_;
  std::optional<RealChart> chart_;
  report::Report report_;
  Reporter reporter_;
  Repairs repairs_;
};

}  // namespace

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
  Check check(arguments);
  // A probe run handles signals, which it can do only with no other thread about.
  model.wait();
  return check.run();
}

}  // namespace preflight::cli
