#include "rules/engine/context.hpp"
#include "rules/predict/support.hpp"

namespace preflight::rules {
namespace {

constexpr const char* kPodSecurityLabel = "pod-security.kubernetes.io/enforce";

void findRestrictedNamespace(const Context& context, Findings& findings) {
  const auto ns = context.operatorNamespace();
  const View stored = context.find(Kind::Namespace, "", ns);
  const auto level = labelsOf(stored)[kPodSecurityLabel].str();
  const bool plugin = context.subject() == Subject::DevicePlugin;
  // Where the operator works already, the API server must have been given an exemption.
  const bool byDefault =
      level.empty() && ns != "kube-system" && (stored.present() || context.known(Kind::Namespace)) &&
      enforcesBaselineByDefault(context) &&
      !context.gpuNodes().any([&](const NodeProfile& node) { return plugin ? node.allocatableGpu : node.works(); });
  // With psa.enabled the operator relabels its namespace itself.
  if ((!byDefault && !isOneOf(level, {"baseline", "restricted"})) || ns.empty() ||
      (!plugin && context.policy().on("psa")))
    return;

  std::string command = shellCommand(
      {"kubectl", "label", "--overwrite", "namespace", ns, fmt::format("{}=privileged", kPodSecurityLabel)});
  if (!stored.present())
    command.insert(0, shellCommand({"kubectl", "create", "namespace", ns, "--dry-run=client", "-o", "yaml"}) +
                          " | kubectl apply -f - && ");
  findings.push_back({
      .severity = errorIf(plugin && !byDefault && context.known(Kind::Node) &&
                          !context.gpuNodes().any([](const NodeProfile& node) { return node.allocatableGpu; })),
      .path = plugin ? "metadata.namespace" : "spec.psa.enabled",
      .subject = ns,
      .message = fmt::format("namespace {} {}, and {}", ns,
                             byDefault ? "names no Pod Security level, so this cluster's OS enforces baseline there"
                                       : fmt::format("enforces the {} Pod Security level", level),
                             plugin ? "the device plugin mounts folders of the host; its DaemonSet would create no pods"
                                    : "the operator's pods are privileged; its DaemonSets would create no pods"),
      .candidates = {{.change = ClusterChange{command,
                                              Kind::Namespace,
                                              ns,
                                              {{"metadata",
                                                {{"name", ns}, {"labels", {{kPodSecurityLabel, "privileged"}}}}}}}}},
      .advice = "install it in a namespace that allows privileged pods",
      .mendedByPlan = true,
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
      .summary = "The namespace of the operator or the device plugin would refuse its pods",
      .severity = "warning; an error for a stand-alone plugin whose namespace names a stricter level",
      .details =
          "Pod Security forbids privileged pods there, as Talos does in any namespace that names no level, "
          "or on GKE it lacks the quota for critical pods. The webhook may "
          "not read quotas, so that half runs in check and audit.",
      .symptoms = {"violates PodSecurity \"baseline:latest\"", "insufficient quota to match these scopes"},
      .fix = "Label the namespace privileged, and on GKE create the quota.",
      .checks = {{{Subject::ClusterPolicy, Subject::DevicePlugin},
                  findRestrictedNamespace,
                  {},
                  {Kind::Namespace},
                  {Kind::Node}},
                 {{Subject::ClusterPolicy}, findMissingQuota, {Kind::Node, Kind::ResourceQuota}}},
  };
}

}  // namespace preflight::rules
