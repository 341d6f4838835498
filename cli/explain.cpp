#include <array>
#include "cli/diagnose.hpp"
#include "io/system/error.hpp"
#include "sources/bundle/bundle.hpp"
#include "sources/bundle/pasted_objects.hpp"

namespace preflight::cli {
namespace {

// As kubectl takes them.
constexpr std::array<std::pair<const char*, const char*>, 6> kExplainedKinds{
    {{"Pod", "pod pods po"},
     {"Node", "node nodes no"},
     {"Deployment", "deployment deployments deploy deployment.apps"},
     {"StatefulSet", "statefulset statefulsets sts statefulset.apps"},
     {"DaemonSet", "daemonset daemonsets ds daemonset.apps"},
     {"Job", "job jobs job.batch"}}};

std::optional<rules::ObjectName> objectNamedBy(const Arguments& arguments) {
  const std::string_view target = arguments.paths.front();
  const auto slash = target.find('/');
  const std::string spelling = lowercase(target.substr(0, slash));
  const auto* kind =
      std::ranges::find_if(kExplainedKinds, [&](const auto& row) { return has(split(row.second, ' '), spelling); });
  std::error_code ignored;
  if (slash == std::string_view::npos || kind == kExplainedKinds.end() || std::filesystem::exists(target, ignored))
    return std::nullopt;
  if (arguments.paths.size() > 1 || !isDnsName(target.substr(slash + 1)))
    throw UserError("explain takes one object, such as pod/NAME with -n NAMESPACE, or else files and folders");
  return rules::ObjectName{kind->first, arguments.podNamespace, std::string(target.substr(slash + 1))};
}

// A stack that was starting when it was gathered has not failed by lying in a file since.
Time gatheredAt(const bundle::Bundle& bundle, const Inspection& inspection) {
  rules::Moment latest;
  for (const auto& [name, pod] : inspection.seen.pods) latest = std::max(latest, pod.started);
  const auto heartbeat = bundle.time();
  // A heartbeat may be five minutes old.
  return heartbeat && *heartbeat + std::chrono::minutes(6) >= latest ? *std::max(heartbeat, latest) : inspection.now;
}

void addGatheredText(bundle::Bundle& bundle, Inspection& inspection) {
  inspection.now = gatheredAt(bundle, inspection);
  for (const auto& object : bundle.describedObjects(inspection.now)) {
    const auto kind = *rules::kindOf(object);
    inspection.files.state.markKnown(kind);
    inspection.files.state.put(kind, object);
    inspection.seen.add(kind, object);
  }
  bundle.handOverLogs(inspection.seen);
}

report::Report explainFiles(const Arguments& arguments, const rules::Configuration& configuration) {
  bundle::Bundle bundle = bundle::readBundle(arguments.paths, configuration.catalog.failureModel());
  if (bundle.manifests.empty() && bundle.texts.empty() && !arguments.allowEmpty) {
    throw UserError(fmt::format("{}: holds no text{}", join(arguments.paths),
                                bundle.omissions.empty() ? "" : fmt::format(" ({})", bundle.omissions.front())));
  }
  Inspection inspection(arguments, configuration, std::nullopt);
  readClusterFiles(arguments.clusterFiles, inspection.files);
  for (auto& source : bundle.manifests) readClusterSource(std::move(source), inspection.files);

  report::Report report = emptyReport(arguments, configuration);
  report.skipped.clear();
  const bool hasObjects = !inspection.seen.pods.empty() || !inspection.seen.policies.empty();
  if (hasObjects) {
    addGatheredText(bundle, inspection);
    report = inspection.judge({});
  } else {
    // Other objects, such as a list of events, may still quote a failure.
    for (const auto& source : inspection.files.sources) bundle.addAsText(source);
  }
  if (!hasObjects || !bundle.texts.empty()) {
    const auto cluster = inspection.files.state.snapshot();
    for (auto& text : bundle.texts) text.objects = bundle::objectsInPaste(text.text, configuration.catalog);
    inspection.addToReport(rules::explainTexts({configuration, *cluster, inspection.now}, bundle.texts), report);
    for (const auto& text : bundle.texts) report.checked.push_back({std::string(rules::kTextKind), "", text.name});
  }
  for (const auto& omission : bundle.omissions)
    report.skipped.insert({.reason = omission, .gap = rules::Skipped::Gap::Part});
  return report;
}

}  // namespace

int explainCommand(const Arguments& arguments) {
  rules::Configuration configuration = configure(arguments);
  const auto asked = objectNamedBy(arguments);
  return deliver(asked ? inspectCluster(arguments, configuration, asked) : explainFiles(arguments, configuration),
                 arguments, false);
}

}  // namespace preflight::cli
