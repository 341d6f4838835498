#include "webhook/cli/setup.hpp"
#include "webhook/kube/survey.hpp"
#include "webhook/system/error.hpp"

namespace preflight::cli {
namespace {

// One fault on 200 nodes has one log worth reading, so pods that fail alike share the first that can be had.
rules::LogTails sharedLogTails(kube::Api& api) {
  struct Tail {
    std::string text;
    int attempts = 0;
  };
  return [&api, tails = std::map<std::string, Tail>(), asked = std::set<std::string>()](
             View pod, const std::string& container, bool previous) mutable {
    constexpr std::size_t mostOwnLogs = 20;
    constexpr int mostAttempts = 2;
    const auto own = fmt::format("{}/{}", rules::nameOf(pod), container);
    const auto alike = fmt::format("{} {}", rules::labelsOf(pod)["app"].str(), container);
    // The first few pods are each asked, because like pods may still fail for unlike reasons.
    if (!asked.contains(own) && (asked.size() < mostOwnLogs || tails[alike].text.empty()) &&
        tails[alike].attempts < mostAttempts) {
      asked.insert(own);
      tails[own].text = kube::readLogTail(api, pod, container, previous);
      tails[alike].attempts += tails[own].text.empty() ? 1 : 0;
      if (tails[alike].text.empty()) tails[alike].text = tails[own].text;
    }
    return tails[asked.contains(own) ? own : alike].text;
  };
}

}  // namespace

int auditCommand(const Arguments& arguments) {
  const rules::Configuration configuration = configure(arguments);
  const auto lookups = openRegistries(arguments);
  ClusterFiles files = readClusterFiles(arguments.clusterFiles, configuration.catalog);
  std::optional<kube::Api> api;
  if (arguments.clusterFiles.empty()) {
    files.state = kube::surveyCluster(api.emplace(kube::findAccess(arguments.kubeconfig)), configuration.catalog,
                                      {arguments.operatorNamespace, true})
                      .toState(configuration.catalog);
  }
  const auto cluster = files.state.snapshot();

  report::Report report = emptyReport(arguments, configuration);
  for (const auto kind :
       {rules::Kind::ClusterPolicy, rules::Kind::NvidiaDriver, rules::Kind::GpuCluster, rules::Kind::Pod}) {
    for (const auto& [key, object] : cluster->objects(kind))
      report.checked.push_back(rules::ObjectName::of(object.view()));
  }
  if (report.checked.empty() && !arguments.allowEmpty) {
    throw UserError(
        fmt::format("{}: shows no ClusterPolicy, NVIDIADriver or operator pod{}; --allow-empty permits this",
                    api ? "the cluster at " + api->access().server.authority() : join(arguments.clusterFiles),
                    api && !cluster->known(rules::Kind::ClusterPolicy)
                        ? fmt::format(" ({})", cluster->whyUnknown(rules::Kind::ClusterPolicy))
                        : ""));
  }

  registry::Inquiry inquiry(lookups.get());
  const rules::Environment environment{configuration,     *cluster, currentTime(),
                                       inquiry.answers(), false,    api ? sharedLogTails(*api) : nullptr};
  rules::Audit audit = inquiry.settle([&] { return rules::audit(environment); });
  report.skipped.merge(audit.skipped);
  report.merged = std::move(audit.merged);
  report.waived = std::move(audit.waived);
  report.chains = std::move(audit.chains);
  for (auto& finding : audit.findings) {
    const auto place = files.places.find(finding.object);
    auto location = place == files.places.end() ? report::Location()
                                                : locate(*place->second.source, place->second.tree, finding.path);
    report.entries.push_back({std::move(finding), std::move(location)});
  }
  return deliver(report, arguments, false);
}

}  // namespace preflight::cli
