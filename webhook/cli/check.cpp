#include "rules/engine/waivers.hpp"
#include "webhook/cli/input.hpp"
#include "webhook/cli/values.hpp"
#include "webhook/kube/survey.hpp"
#include "webhook/system/error.hpp"

namespace preflight::cli {
namespace {

using PatchesBySource = std::map<const manifest::Source*, manifest::DocumentPatches>;

rules::StateBuilder clusterFor(const Arguments& arguments, const Input& input, const rules::Catalog& catalog) {
  if (!arguments.clusterFiles.empty()) return std::move(readClusterFiles(arguments.clusterFiles, catalog).state);
  if (!arguments.live && arguments.kubeconfig.path.empty() && arguments.kubeconfig.context.empty()) {
    return {catalog, "are unknown, as no cluster was given"};
  }
  kube::SurveyScope scope{arguments.operatorNamespace};
  for (const auto& [kind, object] : input.planned) {
    if (scope.space.empty() && kind == rules::Kind::Deployment && isDnsLabel(rules::namespaceOf(object)))
      scope.space = rules::namespaceOf(object);
  }
  kube::Api api(kube::findAccess(arguments.kubeconfig));
  return kube::surveyCluster(api, catalog, scope).toState(catalog);
}

report::Entry placed(rules::Finding finding, const manifest::Object& object, const ValuesFiles& values) {
  auto location = values.originOf(finding).value_or(locate(*object.source, object.tree.place, finding.path));
  return {std::move(finding), std::move(location)};
}

// Repairs an object in place, as the webhook would on its creation.
void repairObject(manifest::Object& object, const rules::Environment& environment, const ValuesFiles& values,
                  PatchesBySource& patches, report::Report& report) {
  for (auto& finding : rules::evaluate(object.view(), environment, {.repairsOnly = true})) {
    if (finding.patch.empty()) continue;
    object.tree.value = object.tree.value.patch(finding.patch);
    for (Json operation : finding.patch) {
      operation["path"] = object.pointer + View(operation)["path"].text();
      patches[object.source][object.document].push_back(std::move(operation));
    }
    report.repairs.push_back(placed(std::move(finding), object, values));
  }
}

void writeRepaired(const Input& input, PatchesBySource& patches) {
  const bool several = input.sources.size() > 1;
  std::string output;
  for (const auto& source : input.sources) {
    const std::string text = manifest::rewrite(source, patches[&source], several);
    output += several ? text : source.encode(text);
  }
  writeStdout(output);
}

}  // namespace

int checkCommand(const Arguments& arguments) {
  if (std::ranges::count(arguments.paths, "-") + std::ranges::count(arguments.clusterFiles, "-") +
          std::ranges::count(arguments.valuesFiles, "-") >
      1) {
    throw UserError("standard input (-) can be read only once");
  }
  const rules::Configuration configuration = configure(arguments);
  const auto lookups = openRegistries(arguments);
  Input input = readInput(arguments, configuration.catalog);
  const ValuesFiles values(arguments.valuesFiles);
  rules::StateBuilder builder = clusterFor(arguments, input, configuration.catalog);
  for (const auto& [kind, object] : std::exchange(input.planned, {})) builder.plan(kind, object);
  const auto cluster = builder.snapshot();

  registry::Inquiry inquiry(lookups.get());
  const rules::Environment environment{configuration, *cluster, currentTime(), inquiry.answers()};
  report::Report repaired = emptyReport(arguments, configuration.catalog);
  PatchesBySource patches;
  for (auto& object : input.subjects) {
    if (arguments.fix) repairObject(object, environment, values, patches, repaired);
  }

  report::Report report = inquiry.settle([&] {
    report::Report judged = repaired;
    for (const auto& object : input.subjects) {
      judged.checked.push_back(rules::ObjectName::of(object.view()));
      for (auto& finding : rules::evaluate(object.view(), environment, {.skipped = &judged.skipped})) {
        judged.entries.push_back(placed(std::move(finding), object, values));
      }
    }
    return judged;
  });
  values.judge(environment, rules::waiversOf(cluster->activePolicy()), report);
  std::ranges::stable_partition(report.entries, [](const auto& entry) { return entry.finding.isError(); });

  const int status = deliver(report, arguments, arguments.fix);
  if (arguments.fix && report.count(rules::Severity::Error) == 0) writeRepaired(input, patches);
  return status;
}

}  // namespace preflight::cli
