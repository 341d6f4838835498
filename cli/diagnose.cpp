#include "cli/diagnose.hpp"

#include "cli/host_facts.hpp"
#include "cli/progress.hpp"
#include "io/system/error.hpp"
#include "sources/kube/recording.hpp"

namespace preflight::cli {
namespace {

using State = rules::Health::State;

void requireSomething(const Inspection& inspection, const report::Report& report) {
  const auto& chosen = inspection.seen.chosen();
  if (chosen && !inspection.seen.pods.contains(*chosen))
    throw UserError(fmt::format("{}: has no {}; give its namespace with -n", inspection.origin, chosen->describe()));
  if (!report.checked.empty() || !report.chains.empty() || inspection.arguments.allowEmpty) return;
  const auto unknown = inspection.arguments.clusterFiles.empty() ? inspection.whyNoPolicies : "";
  throw UserError(fmt::format(
      "{}: shows no ClusterPolicy, NVIDIADriver or operator pod{}, and no other GPU stack; --allow-empty permits this",
      inspection.origin, unknown.empty() ? "" : fmt::format(" ({})", unknown)));
}

// While it waits, the hosts are probed again whenever their facts have grown old.
class HostFactsCache {
 public:
  void addTo(kube::Api& api, const Inspection& inspection, kube::Survey& survey) {
    if (!inspection.arguments.probeRun.wanted) return;
    if (Clock::now() >= expiry_) {
      addHostFacts(api, inspection.arguments, inspection.configuration.catalog, survey);
      documents_ = survey.objects[rules::Kind::HostFacts];
      expiry_ = Clock::now() + host_format::kLifetime;
    }
    survey.objects[rules::Kind::HostFacts] = documents_;
  }

 private:
  std::vector<Json> documents_;
  Clock::time_point expiry_;
};

report::Report inspectLive(kube::Api& api, Inspection& inspection, HostFactsCache& hosts, Progress& progress,
                           const std::string& waitedFor) {
  const Arguments& arguments = inspection.arguments;
  const rules::Catalog& catalog = inspection.configuration.catalog;
  kube::Recording recording(catalog);
  std::size_t count = 0;
  const auto observe = [&](rules::Kind kind, View object) {
    if (inspection.seen.add(kind, object) && !arguments.saveFile.empty()) recording.add(kind, object);
    progress.show([&] { return fmt::format("reading {}; {} objects so far", rules::infoOf(kind).plural, count); });
    ++count;
  };
  const auto namespacesOfProviders = [&] {
    std::set<std::string> namespaces;
    for (const auto& [name, daemonSet] : inspection.seen.providerSets) namespaces.insert(name.ns);
    return namespaces;
  };
  kube::Survey survey = kube::surveyCluster(
      api, catalog,
      {arguments.operatorNamespace, observe, arguments.allNamespaces, inspection.seen.chosen(), namespacesOfProviders});
  hosts.addTo(api, inspection, survey);
  inspection.files.state = survey.toState(catalog);
  inspection.origin = "the cluster at " + api.access().server.authority();
  inspection.now = currentTime();

  kube::LogReader logs(api);
  const auto readLog = [&](const rules::LogName& name, const std::string& likeness) {
    progress.show([&] { return fmt::format("reading logs; {} so far", logs.answers().size()); });
    return logs.read(name, likeness);
  };
  report::Report report = inspection.judge({readLog, waitedFor});
  if (!arguments.saveFile.empty())
    replaceFile(arguments.saveFile, recording.finish(std::move(survey), inspection.seen, logs, inspection.now));
  return report;
}

report::Report inspectUntilSettled(const Arguments& arguments, const rules::Configuration& configuration,
                                   std::optional<rules::ObjectName> pod) {
  kube::Api api(kube::findAccess(arguments.kubeconfig));
  if (pod && pod->ns.empty()) pod->ns = api.access().ns.empty() ? "default" : api.access().ns;
  const auto deadline = Clock::now() + parseDuration(arguments.wait).value_or(std::chrono::seconds(0));
  Progress progress;
  HostFactsCache hosts;
  for (bool answered = false;; answered = true) {
    const auto started = Clock::now();
    const bool last = started >= deadline;
    Inspection inspection(arguments, configuration, pod);
    try {
      report::Report report = inspectLive(api, inspection, hosts, progress, last ? arguments.wait : "");
      const bool settled = report.health->state == State::Ready || report.health->state == State::Failing ||
                           std::ranges::any_of(report.entries, [](const report::LocatedFinding& entry) {
                             return entry.finding.isError() && entry.finding.rule != rules::kWorkloadFailing;
                           });
      if (last || settled) {
        requireSomething(inspection, report);
        return report;
      }
      progress.show([&] { return report.health->pending; });
    } catch (const kube::Unreachable&) {
      // On k3s the toolkit restarts the API server along with containerd.
      if (last || !answered) throw;
    }
    // A large cluster is asked less often.
    const auto pause = std::max<Clock::duration>(std::chrono::seconds(2), 3 * (Clock::now() - started));
    sleepFor(std::min(pause, deadline - Clock::now()), {});
  }
}

}  // namespace

Inspection::Inspection(const Arguments& given, const rules::Configuration& configured,
                       std::optional<rules::ObjectName> pod)
    : arguments(given),
      configuration(configured),
      files(emptyClusterFiles(configured.catalog)),
      seen(configured.catalog) {
  if (pod) seen.watchFor(std::move(*pod));
  files.observe = [this](View object) {
    if (kube::isSnapshotHeader(object)) now = parseTime(object["time"].str()).value_or(now);
    if (kube::isContainerLog(object)) kube::addContainerLog(object, seen);
    if (const auto kind = rules::kindOf(object)) seen.add(*kind, object);
  };
}

report::Report Inspection::judge(const rules::AuditOptions& options) {
  const auto cluster = files.state.snapshot();
  report::Report report = emptyReport(arguments, configuration);
  reportDoubtsOfHosts(files.state, arguments, now, report);
  for (const auto kind : {rules::Kind::ClusterPolicy, rules::Kind::NvidiaDriver, rules::Kind::GpuCluster}) {
    for (const auto& [key, object] : cluster->objects(kind))
      report.checked.push_back(rules::ObjectName::of(object.view()));
  }
  for (const auto& [name, pod] : seen.pods) report.checked.push_back(name);
  for (const auto& [name, daemonSet] : seen.providerSets) report.checked.push_back(name);
  whyNoPolicies = cluster->whyUnknown(rules::Kind::ClusterPolicy);

  const auto lookups = openRegistries(arguments);
  registry::Inquiry inquiry(lookups.get());
  const rules::Environment environment{configuration, *cluster, now, inquiry.answers()};
  addToReport(inquiry.settle([&] { return rules::audit(environment, seen, options); }), report);
  return report;
}

void Inspection::addToReport(rules::Audit audit, report::Report& report) const {
  report.skipped.merge(audit.skipped);
  std::ranges::move(audit.waived, std::back_inserter(report.waived));
  if (!report.health || (audit.health.state == State::Failing && report.health->state != State::Failing))
    report.health = audit.health;
  if (!audit.merged.values.is_null()) report.merged = std::move(audit.merged);
  std::ranges::move(audit.chains, std::back_inserter(report.chains));
  for (auto& finding : audit.findings) {
    report::Location location;
    if (finding.object.kind == rules::kTextKind) location = {finding.object.name, finding.evidence.front().line, 1};
    if (const auto place = files.places.find(finding.object); place != files.places.end())
      location = locate(*place->second.source, place->second.tree, finding.path);
    report.entries.push_back({std::move(finding), std::move(location)});
  }
}

report::Report inspectCluster(const Arguments& arguments, const rules::Configuration& configuration,
                              std::optional<rules::ObjectName> pod) {
  if (arguments.clusterFiles.empty()) return inspectUntilSettled(arguments, configuration, std::move(pod));
  if (pod && pod->ns.empty()) pod->ns = "default";
  Inspection inspection(arguments, configuration, std::move(pod));
  inspection.origin = join(arguments.clusterFiles);
  readClusterFiles(arguments.clusterFiles, inspection.files);
  report::Report report = inspection.judge({});
  requireSomething(inspection, report);
  return report;
}

}  // namespace preflight::cli
