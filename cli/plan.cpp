#include "cli/report/plan.hpp"

#include "cli/cluster.hpp"
#include "cli/host_facts.hpp"
#include "cli/values.hpp"

namespace preflight::cli {
namespace {

rules::PlanWish wishOf(const Arguments& arguments) {
  gitops::Repository repository;
  gitops::Values values;
  const UserValues given(arguments, repository);
  given.mergeInto(values);
  if (!values.unknowns().empty())
    throw UserError(fmt::format("plan needs whole values, but {}", values.unknowns().front().reason));
  rules::PlanWish wish{Version::parse(arguments.plannedVersion), copyOf(values.ofChart()), arguments.valuesFiles,
                       !arguments.setValues.empty() || !arguments.setStrings.empty()};
  // A version such as 550.90 means its digits.
  for (const auto& [key, digits] : values.numbersAsWritten()) {
    if (lowercase(key).ends_with("version")) slotAt(wish.values, key) = digits;
  }
  return wish;
}

}  // namespace

int planCommand(const Arguments& arguments) {
  const rules::Configuration configuration = configure(arguments);
  const rules::PlanWish wish = wishOf(arguments);
  rules::StateBuilder stored = arguments.clusterFiles.empty()
                                   ? liveCluster(arguments, configuration.catalog, arguments.operatorNamespace)
                                   : clusterOfFiles(arguments, configuration.catalog);
  const auto cluster = stored.snapshot();
  if (!cluster->known(rules::Kind::Node))
    throw UserError(fmt::format("plan needs the nodes, but {}", cluster->whyUnknown(rules::Kind::Node)));
  const auto ns = arguments.operatorNamespace.empty() ? rules::operatorNamespace(*cluster, cluster->activePolicy())
                                                      : arguments.operatorNamespace;
  const auto lookups = openRegistries(arguments);
  registry::Inquiry inquiry(lookups.get());
  rules::Plan plan = inquiry.settle([&] {
    return rules::makePlan({&configuration, stored, currentTime(), inquiry.answers(), ns}, wish);
  });
  for (const auto& text : arguments.assumptions) plan.assumptions.push_back(text + ", as you asked");

  report::Report report = emptyReport(arguments, configuration);
  reportDoubtsOfHosts(stored, arguments, currentTime(), report);
  report.skipped.merge(plan.skipped);
  for (const auto& finding : plan.steps.back().findings) report.entries.push_back({finding});
  report.checked.push_back({.kind = "Values", .name = plan.steps.back().file});
  writeStdout(arguments.output == "json" ? report::planAsJson(plan, report) : report::planAsValues(plan, report));
  if (arguments.output == "text" && report.failed()) deliver(report, arguments, true);
  return report.failed() ? 1 : 0;
}

}  // namespace preflight::cli
