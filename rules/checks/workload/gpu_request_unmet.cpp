#include <algorithm>

#include "rules/stack/placement.hpp"

namespace preflight::rules {
namespace {

void findUnmetRequest(const Context& context, Findings& findings) {
  const auto [pod, path] = podTemplateOf(context.object());
  const View podSpec = pod["spec"];
  // Kueue and its like hold a pod back until there is room, and may then change what it selects.
  const bool queued =
      !podSpec["schedulingGates"].empty() || labelsOf(context.object())["kueue.x-k8s.io/queue-name"].present();
  if (!asksForGpu(podSpec) || queued || podSpec["nodeName"].present() ||
      isForSharingScheduler(context.catalog(), podSpec))
    return;
  const auto obstacle = Placement::of(context, podSpec).obstacle;
  // gpu-request-invalid reports a misspelt resource.
  const auto isMisspelt = [&](const auto& request) {
    return meantResource(context.catalog(), request.first).has_value();
  };
  if (!obstacle ||
      (obstacle->cause <= Obstacle::Cause::Resource && std::ranges::any_of(requestsOf(podSpec), isMisspelt)))
    return;

  // Under DRA a DeviceClass serves the resource, and no node lists it. dra-workload-unserved judges that.
  const auto servesByDra = [](const auto& entry) {
    return entry.second.view().at("spec.extendedResourceName").str().starts_with("nvidia.com/");
  };
  if (!context.objects(Kind::GpuCluster).empty() ||
      std::ranges::any_of(context.objects(Kind::DeviceClass), servesByDra))
    return;
  // A node may have a GPU that nothing shows yet, and an autoscaler's empty groups show nothing at all.
  if (obstacle->cause == Obstacle::Cause::NoGpus &&
      (context.autoscales() || context.policy().exists() || !context.objects(Kind::DaemonSet).empty()))
    return;
  std::string_view unseen = context.known(Kind::Node) ? "" : " unless the cluster has other nodes";
  if (context.autoscales() && context.environment().cluster.objects(Kind::NodePool).empty())
    unseen = " unless the autoscaler has other nodes";
  // The webhook cannot read the status of the Cluster Autoscaler, which these clouds offer.
  const bool mayScale = context.autoscales() || (context.behindApiServer() && runsOnManagedCloud(context));
  if (mayScale && !context.autoscales()) unseen = " unless an empty node pool has other nodes";
  // A Pod that reaches the webhook has been through the API server's own plugins.
  const bool mayGainToleration =
      obstacle->mayBeTolerated && !(context.behindApiServer() && kindOf(context.object()) == Kind::Pod);
  if (mayGainToleration) unseen = " unless the API server adds a toleration";
  const bool classUnknown = !podSpec["runtimeClassName"].str().empty() && !context.known(Kind::RuntimeClass);
  findings.push_back(
      {.path = fmt::format("{}.{}", path, obstacle->field),
       .subject = obstacle->what,
       .message = fmt::format("its pods would stay Pending{}, as {}", unseen, obstacle->what),
       .advice = obstacle->advice,
       .strict = !mayScale && obstacle->cause != Obstacle::Cause::NoGpus && !mayGainToleration && !classUnknown});
}

}  // namespace

Rule gpuRequestUnmet() {
  return {
      .id = "gpu-request-unmet",
      .summary = "No node or pool could give a workload the GPUs that it asks for",
      .severity =
          "warning, which strict mode denies unless the cluster scales by itself, runs on GKE, EKS or AKS, or has no "
          "GPU node",
      .details =
          "The resource is on offer nowhere, the largest node has too few, or a selector or a taint excludes every "
          "node that has it. Busy nodes are no fault. Neither is a request that a config in the same input makes "
          "valid, a pod that a queue holds back, or one for a part of a GPU under HAMi, KAI or Volcano.",
      .symptoms = {"0/3 nodes are available: 3 Insufficient nvidia.com/gpu",
                   "node(s) didn't match Pod's node affinity/selector"},
      .fix = "Ask for what the finding says that the nodes offer.",
      .checks = {{{Subject::Workload},
                  findUnmetRequest,
                  {Kind::Node},
                  {},
                  {Kind::ClusterPolicy, Kind::RuntimeClass, Kind::GpuCluster, Kind::DeviceClass, Kind::ConfigMap,
                   Kind::DaemonSet}}},
  };
}

}  // namespace preflight::rules
