#include "cli/host_facts.hpp"

namespace preflight::cli {

int snapshotCommand(const Arguments& arguments) {
  kube::Api api(kube::findAccess(arguments.kubeconfig));
  const auto catalog = rules::Catalog::builtIn();
  kube::Survey survey = kube::surveyCluster(api, catalog, {arguments.operatorNamespace});
  addHostFacts(api, arguments, catalog, survey);
  for (const auto& [kind, why] : survey.unreadable)
    printNote(fmt::format("{} {}, so the rules that need them will be skipped", rules::infoOf(kind).plural, why));
  writeStdout(kube::toSnapshot(survey, catalog, arguments.output == "json"));
  return 0;
}

}  // namespace preflight::cli
