#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

void findRestrictedNamespace(const Context& context, Findings& findings) {
  const auto ns = context.operatorNamespace();
  const auto level = labelsOf(context.find(Kind::Namespace, "", ns))["pod-security.kubernetes.io/enforce"].str();
  // With psa.enabled the operator relabels its namespace itself.
  if (!isOneOf(level, {"baseline", "restricted"}) || context.policy().on("psa")) return;
  findings.push_back({
      .path = "spec.psa.enabled",
      .subject = ns,
      .message =
          fmt::format("namespace {} enforces the {} Pod Security level, and the operator's pods are privileged; its "
                      "DaemonSets would create no pods",
                      ns, level),
      .candidates = {{.change =
                          ClusterChange{
                              shellCommand({"kubectl", "label", "--overwrite", "namespace", ns,
                                            "pod-security.kubernetes.io/enforce=privileged"}),
                              Kind::Namespace,
                              ns,
                              {{"metadata",
                                {{"name", ns}, {"labels", {{"pod-security.kubernetes.io/enforce", "privileged"}}}}}}}}},
      .advice = "install the operator in a namespace that allows privileged pods",
  });
}

bool coversCriticalPods(View quota) {
  return std::ranges::any_of(quota.at("spec.scopeSelector.matchExpressions").items(), [](View scope) {
    return scope["scopeName"].str() == "PriorityClass" &&
           (scope["operator"].str() == "Exists" || scope["values"].lists("system-node-critical"));
  });
}

void findMissingQuota(const Context& context, Findings& findings) {
  const auto ns = context.operatorNamespace();
  const NodeSet gke = context.allNodes().where([](const NodeProfile& node) { return node.cloud == "gke"; });
  const auto priority = context.policy().at("daemonsets.priorityClassName").str();
  if (gke.empty() || ns == "kube-system" || (!priority.empty() && !priority.starts_with("system-"))) return;
  for (const auto& [key, quota] : context.objects(Kind::ResourceQuota)) {
    if (isOneOf(namespaceOf(quota.view()), {"", ns}) && coversCriticalPods(quota.view())) return;
  }
  findings.push_back({
      .path = "spec.daemonsets.priorityClassName",
      .subject = "quota",
      .message =
          fmt::format("GKE admits critical pods outside kube-system only under a quota for them, and namespace {} has "
                      "none; the operator's pods would not be created",
                      ns),
      .advice =
          fmt::format("create a ResourceQuota in {} with hard.pods: 100 and a scopeSelector for the priority classes "
                      "system-node-critical and system-cluster-critical",
                      ns),
  });
}

}  // namespace

Rule namespaceBlocksOperands() {
  return {
      .id = "namespace-blocks-operands",
      .summary = "The operator's namespace would refuse its pods",
      .severity = "warning",
      .details =
          "Pod Security forbids privileged pods there, or on GKE it lacks the quota for critical pods. The webhook may "
          "not read quotas, so that half runs in check and audit.",
      .symptoms = {"violates PodSecurity \"baseline:latest\"", "insufficient quota to match these scopes"},
      .fix = "Label the namespace privileged, and on GKE create the quota.",
      .checks = {{{Subject::ClusterPolicy}, findRestrictedNamespace, {}, {Kind::Namespace}},
                 {{Subject::ClusterPolicy}, findMissingQuota, {Kind::Node, Kind::ResourceQuota}}},
  };
}

}  // namespace preflight::rules
