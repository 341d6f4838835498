apiVersion: v1
kind: Node
metadata:
  name: alder
  labels:
    feature.node.kubernetes.io/pci-10de.present: "true"
    feature.node.kubernetes.io/system-os_release.ID: ubuntu
    feature.node.kubernetes.io/system-os_release.VERSION_ID: "22.04"
status:
  nodeInfo: {osImage: Ubuntu 22.04.4 LTS, kubeletVersion: v1.30.4+k3s1, containerRuntimeVersion: "containerd://1.7.20-k3s1"}
---
{apiVersion: v1, kind: NamespaceList, items: []}
---
{apiVersion: v1, kind: ConfigMapList, items: []}
---
{apiVersion: v1, kind: ResourceQuotaList, items: []}
---
{apiVersion: apps/v1, kind: DaemonSetList, items: []}
---
{apiVersion: nvidia.com/v1, kind: ClusterPolicyList, items: []}
---
{apiVersion: nvidia.com/v1alpha1, kind: GPUClusterList, items: []}
