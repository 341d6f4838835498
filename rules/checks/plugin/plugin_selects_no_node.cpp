#include <algorithm>

#include "rules/predict/plugin_setup.hpp"

namespace preflight::rules {
namespace {

// Whether the checked input brings something that gives nodes new labels.
bool labelsAreComing(const Context& context) {
  const auto labelsNodes = [](const auto& entry) {
    return entry.second.planned && runsNodeDiscovery(entry.second.view());
  };
  const auto& cluster = context.environment().cluster;
  const bool scanned =
      context.allNodes().any([](const NodeProfile& node) { return node.scannedByNfd && !node.standIn; });
  const bool operatorComes = std::ranges::any_of(cluster.objects(Kind::ClusterPolicy), [](const auto& entry) {
    return entry.second.planned && !entry.second.stored;
  });
  return cluster.expectsLabels() || operatorComes ||
         (!scanned && std::ranges::any_of(context.objects(Kind::DaemonSet), labelsNodes));
}

void findPluginWithoutNodes(const Context& context, Findings& findings) {
  const View podSpec = context.object().at("spec.template.spec");
  const NodeSet nodes = context.allNodes().where([](const NodeProfile& node) { return !node.standIn; });
  const NodeSet gpuNodes = nodes.where([](const NodeProfile& node) { return node.hasGpu(); });
  const NodeSet unserved = unservedGpuNodes(context).among(nodes.bits());
  // Without a sign of any GPU, it is a fault only that no node at all would get a pod.
  const NodeSet& wanted = gpuNodes.empty() && !context.autoscales() ? nodes : gpuNodes;
  if (wanted.empty() || (!gpuNodes.empty() && unserved.empty()) ||
      !wanted.selectedBy(context.placing(podSpec)).empty() || labelsAreComing(context))
    return;

  const Json selector = {{"nodeSelector", copyOf(podSpec["nodeSelector"])}};
  const bool bySelector = wanted.selectedBy(context.placing(selector)).empty();
  const NodeSet affected = bySelector ? unserved : unserved.selectedBy(context.placing(selector));
  const bool stock = !bySelector && contains(dump(podSpec["affinity"]), "nvidia.com/gpu.present");
  Strings command = affected.empty() ? Strings{"NODE"} : affected.names(20);
  command.insert(command.begin(), {"kubectl", "label", "node"});
  command.emplace_back("nvidia.com/gpu.present=true");
  Finding& finding = findings.emplace_back(Finding{
      .severity = errorIf(!affected.empty()),
      .path = bySelector ? "spec.template.spec.nodeSelector" : "spec.template.spec.affinity",
      .message = fmt::format(
          "the device plugin's {} matches no {}, so it would have no pod and {} would offer no GPU{}",
          bySelector ? "nodeSelector" : "affinity", affected.empty() ? "node" : "GPU node",
          affected.empty() ? "the nodes" : affected.describe(),
          stock && !podSpec["nodeSelector"].empty() ? ". A nodeSelector does not replace the affinity; both must match"
                                                    : ""),
      .advice = stock ? fmt::format(
                            "run `{}`{}", shellCommand(command),
                            context.madeByChart()
                                ? ", or set gfd.enabled=true, which installs Node Feature Discovery to label GPU nodes"
                                : "")
                      : "give the GPU nodes a label that it selects, or change it to one that they have",
      .nodes = affected.affected()});
  // Helm sends the DaemonSets of one release together, and the webhook sees only this one.
  if (finding.isError() && stock && context.behindApiServer() && !context.judgesPluginChart() && context.madeByChart())
    finding.demote("its release may install Node Feature Discovery too");
}

}  // namespace

Rule pluginSelectsNoNode() {
  return {
      .id = "plugin-selects-no-node",
      .summary = "The stand-alone device plugin would run on no GPU node",
      .severity = "error; a warning if no node shows a GPU",
      .details =
          "From v0.15 the plugin's chart selects nodes by labels that Node Feature Discovery sets. The rule is silent "
          "if the checked input installs or configures that, and for nodes that another plugin serves.",
      .symptoms = {"the DaemonSet nvidia-device-plugin shows DESIRED 0"},
      .fix = "Label the GPU nodes nvidia.com/gpu.present=true, or set gfd.enabled=true.",
      .checks =
          {{{Subject::DevicePlugin}, findPluginWithoutNodes, {Kind::Node}, {}, {Kind::DaemonSet, Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
