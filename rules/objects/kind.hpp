#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "rules/base/view.hpp"

namespace preflight::rules {

// The kinds of object that rules read as cluster state.
enum class Kind {
  Node,
  RuntimeClass,
  Namespace,
  ClusterPolicy,
  NvidiaDriver,
  GpuCluster,
  ConfigMap,
  ResourceQuota,
  Deployment,
  DaemonSet,
  Pod,
  Event,
  Crd,
  PriorityClass,
  DeviceClass,
  ClaimTemplate,
  Claim,
  ResourceSlice,
  NodePool,
  NodeClaim,
  Ec2NodeClass,
  AksNodeClass,
  AutoModeNodeClass,
  // No resource of the API server: the probe writes them, and they become part of their nodes.
  HostFacts,
};

struct KindInfo {
  Kind id;
  std::string_view apiVersion;
  std::string_view name;
  // The resource in API paths, and the plural for people.
  std::string_view resource;
  std::string_view plural;
  bool namespaced = false;
};

inline constexpr std::array<KindInfo, 24> kKinds{{
    {Kind::Node, "v1", "Node", "nodes", "Nodes"},
    {Kind::RuntimeClass, "node.k8s.io/v1", "RuntimeClass", "runtimeclasses", "RuntimeClasses"},
    {Kind::Namespace, "v1", "Namespace", "namespaces", "Namespaces"},
    {Kind::ClusterPolicy, "nvidia.com/v1", "ClusterPolicy", "clusterpolicies", "ClusterPolicies"},
    {Kind::NvidiaDriver, "nvidia.com/v1alpha1", "NVIDIADriver", "nvidiadrivers", "NVIDIADrivers"},
    {Kind::GpuCluster, "nvidia.com/v1alpha1", "GPUCluster", "gpuclusters", "GPUClusters"},
    {Kind::ConfigMap, "v1", "ConfigMap", "configmaps", "ConfigMaps", true},
    {Kind::ResourceQuota, "v1", "ResourceQuota", "resourcequotas", "ResourceQuotas", true},
    {Kind::Deployment, "apps/v1", "Deployment", "deployments", "Deployments", true},
    {Kind::DaemonSet, "apps/v1", "DaemonSet", "daemonsets", "DaemonSets", true},
    {Kind::Pod, "v1", "Pod", "pods", "Pods", true},
    {Kind::Event, "v1", "Event", "events", "Events", true},
    {Kind::Crd, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions",
     "CustomResourceDefinitions"},
    {Kind::PriorityClass, "scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", "PriorityClasses"},
    {Kind::DeviceClass, "resource.k8s.io/v1", "DeviceClass", "deviceclasses", "DeviceClasses"},
    {Kind::ClaimTemplate, "resource.k8s.io/v1", "ResourceClaimTemplate", "resourceclaimtemplates",
     "ResourceClaimTemplates", true},
    {Kind::Claim, "resource.k8s.io/v1", "ResourceClaim", "resourceclaims", "ResourceClaims", true},
    {Kind::ResourceSlice, "resource.k8s.io/v1", "ResourceSlice", "resourceslices", "ResourceSlices"},
    {Kind::NodePool, "karpenter.sh/v1", "NodePool", "nodepools", "NodePools"},
    {Kind::NodeClaim, "karpenter.sh/v1", "NodeClaim", "nodeclaims", "NodeClaims"},
    {Kind::Ec2NodeClass, "karpenter.k8s.aws/v1", "EC2NodeClass", "ec2nodeclasses", "EC2NodeClasses"},
    {Kind::AksNodeClass, "karpenter.azure.com/v1beta1", "AKSNodeClass", "aksnodeclasses", "AKSNodeClasses"},
    {Kind::AutoModeNodeClass, "eks.amazonaws.com/v1", "NodeClass", "nodeclasses", "NodeClasses"},
    {Kind::HostFacts, "gpu-preflight/v1", "HostFacts", "", "HostFacts"},
}};

// All that the webhook may read, and so all that it watches.
inline constexpr std::array kWatchedKinds{
    Kind::Node,         Kind::RuntimeClass, Kind::Namespace,        Kind::ClusterPolicy, Kind::NvidiaDriver,
    Kind::GpuCluster,   Kind::DeviceClass,  Kind::ClaimTemplate,    Kind::Claim,         Kind::NodePool,
    Kind::Ec2NodeClass, Kind::AksNodeClass, Kind::AutoModeNodeClass};

constexpr std::size_t indexOf(Kind kind) {
  return static_cast<std::size_t>(kind);
}
constexpr const KindInfo& infoOf(Kind kind) {
  return kKinds[indexOf(kind)];
}

// Kubernetes serves these from 1.34 on.
constexpr bool isDraKind(Kind kind) {
  return infoOf(kind).apiVersion == "resource.k8s.io/v1";
}

constexpr bool isKarpenterKind(Kind kind) {
  return kind >= Kind::NodePool && kind <= Kind::AutoModeNodeClass;
}
// No denial rests on these, so the webhook works without them.
constexpr bool isOptionalKind(Kind kind) {
  return isDraKind(kind) || isKarpenterKind(kind);
}

std::string_view groupOf(std::string_view apiVersion);
// Goes by group and kind together: Kyverno has a ClusterPolicy too.
std::optional<Kind> kindOf(std::string_view apiVersion, std::string_view name);
std::optional<Kind> kindOf(View object);

inline constexpr std::string_view kIgnoreAnnotation = "gpu-preflight/ignore";

inline std::string_view nameOf(View object) {
  return object["metadata"]["name"].str();
}
inline std::string_view namespaceOf(View object) {
  return object["metadata"]["namespace"].str();
}
inline View labelsOf(View object) {
  return object["metadata"]["labels"];
}
inline View annotationsOf(View object) {
  return object["metadata"]["annotations"];
}

inline bool showsHelm(View object) {
  return labelsOf(object)["helm.sh/chart"].present() || annotationsOf(object)["meta.helm.sh/release-name"].present() ||
         labelsOf(object)["app.kubernetes.io/managed-by"].str() == "Helm";
}

}  // namespace preflight::rules
