#include "cli/cluster.hpp"

#include "cli/host_facts.hpp"
#include "rules/cluster/assumptions.hpp"

namespace preflight::cli {
namespace {

rules::Assumptions givenAssumptions(const Arguments& arguments, const rules::Catalog& catalog) {
  try {
    return {arguments.assumptions, catalog};
  } catch (const std::invalid_argument& error) {
    throw UserError(fmt::format("--assume {}", error.what()));
  }
}

void requireMatches(const rules::Assumptions& assumptions) {
  if (const auto text = assumptions.unmatched(); !text.empty())
    throw UserError(fmt::format("--assume {} matches no node", clip(text)));
}

}  // namespace

rules::StateBuilder clusterOfFiles(const Arguments& arguments, const rules::Catalog& catalog) {
  auto assumptions = givenAssumptions(arguments, catalog);
  ClusterFiles files = emptyClusterFiles(catalog);
  std::vector<Json> nodes;
  if (!assumptions.empty()) files.putNode = [&](View node) { nodes.push_back(copyOf(node)); };
  readClusterFiles(arguments.clusterFiles, files);
  if (!assumptions.empty()) assumptions.putAll(nodes, files.state);
  requireMatches(assumptions);
  return std::move(files.state);
}

rules::StateBuilder liveCluster(const Arguments& arguments, const rules::Catalog& catalog, const std::string& ns) {
  auto assumptions = givenAssumptions(arguments, catalog);
  kube::Api api(kube::findAccess(arguments.kubeconfig));
  kube::Survey survey = kube::surveyCluster(api, catalog, {ns});
  addHostFacts(api, arguments, catalog, survey);
  rules::StateBuilder state = survey.toState(catalog);
  if (assumptions.empty()) return state;
  assumptions.putAll(survey.objects[rules::Kind::Node], state);
  requireMatches(assumptions);
  return state;
}

}  // namespace preflight::cli
