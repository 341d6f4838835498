#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

void findSecondPolicy(const Context& context, Findings& findings) {
  const View active = context.activePolicy();
  if (active.present() && nameOf(active) != nameOf(context.object())) {
    findings.push_back({
        .severity = Severity::Error,
        .path = "metadata.name",
        .subject = "second policy",
        .message = fmt::format(
            "ClusterPolicy {} is there already, and the operator acts on one only; this one would be stored "
            "and silently ignored",
            clip(nameOf(active))),
        .advice = fmt::format("put these settings into {}, or first {}, which removes its pods", clip(nameOf(active)),
                              shellCommand({"kubectl", "delete", "clusterpolicies.nvidia.com", clip(nameOf(active))})),
    });
  }
  for (const auto& [key, cluster] : context.objects(Kind::GpuCluster)) {
    findings.push_back({
        .severity = Severity::Error,
        .path = "metadata.name",
        .subject = "beside a GPUCluster",
        .message = fmt::format(
            "GPUCluster {} manages the GPUs through DRA; with a ClusterPolicy beside it, neither would become ready",
            clip(nameOf(cluster.view()))),
        .advice = "keep one of them: set clusterPolicy.deployCR=false, or delete the GPUCluster first",
    });
  }
}

// Only a warning: a Helm upgrade that adds the GPUCluster may also be removing the policy.
void findPolicyBesideGpuCluster(const Context& context, Findings& findings) {
  for (const auto& [key, policy] : context.objects(Kind::ClusterPolicy)) {
    if (policy.planned) continue;
    findings.push_back({
        .path = "metadata.name",
        .subject = std::string(nameOf(policy.view())),
        .message = fmt::format("while ClusterPolicy {} exists, neither it nor this GPUCluster would become ready",
                               clip(nameOf(policy.view()))),
        .advice = "remove the policy in the same change, with clusterPolicy.deployCR=false",
    });
  }
}

}  // namespace

Rule policyDuplicate() {
  return {
      .id = "policy-duplicate",
      .summary = "A second ClusterPolicy, or one beside a GPUCluster",
      .severity = "error; a warning on the GPUCluster itself",
      .details =
          "The API server accepts several policies, but the operator acts on the oldest and leaves the others' status "
          "empty.",
      .symptoms = {"ClusterPolicy with an empty status", "changes to the ClusterPolicy have no effect"},
      .fix = "Keep one.",
      .checks = {{{Subject::ClusterPolicy}, findSecondPolicy, {Kind::ClusterPolicy}, {Kind::GpuCluster}},
                 {{Subject::GpuCluster}, findPolicyBesideGpuCluster, {Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
