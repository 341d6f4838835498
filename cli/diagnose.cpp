#include "cli/diagnose.hpp"

#include "cli/host_facts.hpp"
#include "cli/progress.hpp"
#include "io/system/error.hpp"
#include "rules/registry/own_rules.hpp"
#include "sources/kube/recording.hpp"
#include "sources/kube/webhook_settings.hpp"

namespace preflight::cli {
namespace {

using State = rules::Health::State;

void requireSomething(const Inspection& inspection, const report::Report& report) {
  const rules::Observations& seen = inspection.seen;
  const auto& asked = seen.asked();
  if (asked && asked->kind == "Node") {
    if (!seen.nodes.contains(asked->name))
      throw UserError(fmt::format("{}: has no {}", inspection.origin, asked->describe()));
    return;
  }
  if (asked) {
    const bool hasPod = std::ranges::any_of(seen.pods, [&](const auto& entry) { return seen.isAsked(entry.second); });
    if (hasPod || std::ranges::any_of(seen.warnings, [&](const auto& entry) {
          return asked->kind != "Pod" && seen.isAsked(entry.first);
        }))
      return;
    throw UserError(fmt::format("{}: has no {}{}; give its namespace with -n", inspection.origin,
                                asked->kind == "Pod" ? "" : "pod of ", asked->describe()));
  }
  if (!report.checked.empty() || !report.chains.empty() || inspection.arguments.allowEmpty) return;
  const auto unknown = inspection.arguments.clusterFiles.empty() ? inspection.whyNoPolicies : "";
  throw UserError(fmt::format(
      "{}: shows no ClusterPolicy, NVIDIADriver or operator pod{}, and no other GPU stack; --allow-empty permits this",
      inspection.origin, unknown.empty() ? "" : fmt::format(" ({})", unknown)));
}

void completeNamespace(std::optional<rules::ObjectName>& asked, const std::string& usual) {
  if (asked && asked->ns.empty()) asked->ns = usual.empty() ? "default" : usual;
  if (asked && asked->kind == "Node") asked->ns.clear();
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
  kube::Survey survey = kube::surveyCluster(api, catalog,
                                            {arguments.operatorNamespace, observe, arguments.allNamespaces,
                                             inspection.seen.asked(), namespacesOfProviders, !arguments.readsLogs});
  inspection.seen.hasAllPods = survey.allPods;
  hosts.addTo(api, inspection, survey);
  inspection.files.state = survey.toState(catalog);
  inspection.origin = "the cluster at " + api.access().server.authority();
  inspection.now = currentTime();

  kube::LogReader logs(api);
  const auto readLog = [&](const rules::LogName& name, const std::string& likeness) {
    progress.show([&] { return fmt::format("reading logs; {} so far", logs.answers().size()); });
    return logs.read(name, likeness);
  };
  report::Report report = inspection.judge({arguments.readsLogs ? rules::LogSource(readLog) : nullptr, waitedFor});
  if (!arguments.saveFile.empty())
    replaceFile(arguments.saveFile, recording.finish(std::move(survey), inspection.seen, logs, inspection.now));
  return report;
}

// Gives what a report must say if they could not be had.
std::optional<rules::Skipped> adoptWebhookSettings(kube::Api& api, const Arguments& arguments,
                                                   rules::Configuration& configuration) {
  kube::WebhookSettings settings = kube::readWebhookSettings(api);
  configuration.ignored.insert(settings.ignored.begin(), settings.ignored.end());
  if (!settings.rules.empty() && !arguments.rulesFiles.empty()) settings.unread = "--rules takes their place";
  try {
    if (!settings.rules.empty() && settings.unread.empty())
      rules::addOwnRules(configuration.parseYaml(settings.rules), configuration);
  } catch (const std::runtime_error& error) {
    settings.unread = clip(error.what());
  }
  if (settings.unread.empty()) return std::nullopt;
  // Such a waiver may name one of those rules.
  if (arguments.rulesFiles.empty()) configuration.ignored.emplace("waiver-unknown");
  return rules::Skipped{.reason = "the own rules of an installed webhook were not used: " + settings.unread,
                        .gap = rules::Skipped::Gap::Part};
}

report::Report inspectUntilSettled(const Arguments& arguments, rules::Configuration& configuration,
                                   std::optional<rules::ObjectName> asked) {
  kube::Api api(kube::findAccess(arguments.kubeconfig));
  completeNamespace(asked, api.access().ns);
  const auto unreadSettings = adoptWebhookSettings(api, arguments, configuration);
  const auto deadline = Clock::now() + parseDuration(arguments.wait).value_or(std::chrono::seconds(0));
  Progress progress;
  HostFactsCache hosts;
  for (bool answered = false;; answered = true) {
    const auto started = Clock::now();
    const bool last = started >= deadline;
    Inspection inspection(arguments, configuration, asked);
    try {
      report::Report report = inspectLive(api, inspection, hosts, progress, last ? arguments.wait : "");
      const bool settled = report.health->state == State::Ready || report.health->state == State::Failing ||
                           std::ranges::any_of(report.entries, [](const report::LocatedFinding& entry) {
                             return entry.finding.isError() && entry.finding.rule != rules::kWorkloadFailing;
                           });
      if (last || settled) {
        requireSomething(inspection, report);
        if (unreadSettings) report.skipped.insert(*unreadSettings);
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
                       std::optional<rules::ObjectName> asked)
    : arguments(given),
      configuration(configured),
      files(emptyClusterFiles(configured.catalog)),
      seen(configured.catalog) {
  if (asked) seen.askAbout(std::move(*asked));
  files.observe = [this](View object) {
    if (kube::isSnapshotHeader(object)) now = parseTime(object["time"].str()).value_or(now);
    if (kube::isContainerLog(object)) kube::addContainerLog(object, seen);
    if (kube::isSnapshotHeader(object) && object["allPods"].present()) {
      saysWhichPods = true;
      seen.hasAllPods = object["allPods"].flag();
    }
    const auto kind = rules::kindOf(object);
    if (kind) seen.add(*kind, object);
    if (kind == rules::Kind::Pod && !saysWhichPods) podNamespaces.emplace(rules::namespaceOf(object));
    // Whoever saves pods other than the stack's has not limited them to its namespace.
    if (kind == rules::Kind::Pod && !saysWhichPods && !seen.hasAllPods)
      seen.hasAllPods = rules::operandRowOf(configuration.catalog.failureModel(), object) == nullptr &&
                        rules::standAloneProviderOf(configuration.catalog, object) == nullptr;
  };
}

report::Report Inspection::judge(const rules::AuditOptions& options) {
  const auto cluster = files.state.snapshot();
  report::Report report = emptyReport(arguments, configuration);
  report.origin = origin;
  report.time = now;
  report.usersKnown = seen.hasAllPods;
  if (podNamespaces.size() == 1) report.onlyPodNamespace = *podNamespaces.begin();
  if (!cluster->known(rules::Kind::Node)) report.whyNoNodes = cluster->whyUnknown(rules::Kind::Node);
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
  std::ranges::move(audit.nodes, std::back_inserter(report.nodes));
  std::ranges::move(audit.users, std::back_inserter(report.users));
  for (auto& finding : audit.findings) {
    report::Location location;
    if (finding.object.kind == rules::kTextKind) location = {finding.object.name, finding.evidence.front().line, 1};
    if (const auto place = files.places.find(finding.object); place != files.places.end())
      location = locate(*place->second.source, place->second.tree, finding.path);
    report.entries.push_back({std::move(finding), std::move(location)});
  }
}

report::Report inspectCluster(const Arguments& arguments, rules::Configuration& configuration,
                              std::optional<rules::ObjectName> asked) {
  if (arguments.clusterFiles.empty()) return inspectUntilSettled(arguments, configuration, std::move(asked));
  completeNamespace(asked, "");
  Inspection inspection(arguments, configuration, std::move(asked));
  inspection.origin = join(arguments.clusterFiles);
  readClusterFiles(arguments.clusterFiles, inspection.files);
  report::Report report = inspection.judge({});
  report.skipped.insert(
      {"waiver-unknown",
       "the own rules and waivers of an installed webhook are not in the cluster files (use --rules and --ignore)",
       rules::Skipped::Gap::Option});
  requireSomething(inspection, report);
  return report;
}

}  // namespace preflight::cli
