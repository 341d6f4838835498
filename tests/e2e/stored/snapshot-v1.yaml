# Cluster facts for gpu-preflight check --cluster. Renew them with gpu-preflight snapshot.
apiVersion: gpu-preflight/v1
kind: Snapshot
operatorNamespace: gpu-operator
otherConfigMaps:
  - "389b53663b8119b8"
---
apiVersion: v1
kind: NodeList
items:
- apiVersion: v1
  kind: Node
  metadata:
    labels:
      feature.node.kubernetes.io/pci-10de.present: "true"
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: k3s
      kubernetes.io/os: linux
    name: k3s
  status:
    nodeInfo:
      architecture: amd64
      containerRuntimeVersion: "containerd://1.7.20-k3s1"
      kernelVersion: "5.15.0-119-generic"
      kubeletVersion: "v1.30.4+k3s1"
      operatingSystem: linux
      osImage: "Ubuntu 22.04.4 LTS"
---
apiVersion: node.k8s.io/v1
kind: RuntimeClassList
items:
- apiVersion: node.k8s.io/v1
  handler: other
  kind: RuntimeClass
  metadata:
    name: nvidia
---
apiVersion: v1
kind: NamespaceList
items:
- apiVersion: v1
  kind: Namespace
  metadata:
    name: default
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      pod-security.kubernetes.io/enforce: baseline
    name: gpu-operator
- apiVersion: v1
  kind: Namespace
  metadata:
    name: kube-node-lease
- apiVersion: v1
  kind: Namespace
  metadata:
    name: kube-public
- apiVersion: v1
  kind: Namespace
  metadata:
    name: kube-system
---
apiVersion: nvidia.com/v1
kind: ClusterPolicyList
items:
- apiVersion: nvidia.com/v1
  kind: ClusterPolicy
  metadata:
    creationTimestamp: "2026-12-25T09:02:52Z"
    labels:
      app.kubernetes.io/version: v24.6.2
      helm.sh/chart: gpu-operator-v24.6.2
    name: first
    uid: "4f3ce87f-3e90-4198-ad99-6a84e2feaea6"
  spec:
    daemonsets: {}
    dcgm: {}
    dcgmExporter: {}
    devicePlugin: {}
    driver:
      enabled: true
      image: driver
      repository: nvcr.io/nvidia
      version: "550.90.07"
    gfd: {}
    nodeStatusExporter: {}
    operator:
      runtimeClass: nvidia
    toolkit:
      enabled: true
      image: container-toolkit
      repository: nvcr.io/nvidia/k8s
      version: v1.19.1
---
apiVersion: nvidia.com/v1alpha1
kind: NVIDIADriverList
items: []
---
apiVersion: nvidia.com/v1alpha1
kind: GPUClusterList
items: []
---
apiVersion: v1
kind: ConfigMapList
items:
- apiVersion: v1
  data:
    any: "version: v1\nsharing:\n  timeSlicing:\n    resources: [{name: nvidia.com/gpu, replicas: 4}]\n"
  kind: ConfigMap
  metadata:
    name: sharing
    namespace: gpu-operator
---
apiVersion: v1
kind: ResourceQuotaList
items: []
---
apiVersion: apps/v1
kind: DeploymentList
items: []
---
apiVersion: apps/v1
kind: DaemonSetList
items: []
