dra-unsupported:
  a supported cluster: {object: gpu-cluster, policy: false, nodes: [dra-node], expect: pass}
  dynamic-mig-with-passthrough:
    {object: {base: gpu-cluster, spec: {draDriver: {featureGates: {DynamicMIG: true, PassthroughSupport: true}}}}, policy: false, nodes: [dra-node], expect: warning, row: dynamic-mig-with-passthrough}
  dra-mps-on-openshift:
    {object: {base: gpu-cluster, spec: {draDriver: {featureGates: {MPSSupport: true}}}}, policy: false, operatorVersion: v26.7.1, nodes: [{base: dra-node, labels: {node.openshift.io/os_id: rhcos}}], expect: warning, row: dra-mps-on-openshift}
  dynamic-mig-with-health-check:
    {object: {base: gpu-cluster, spec: {draDriver: {featureGates: {DynamicMIG: true, NVMLDeviceHealthCheck: true}}}}, policy: false, nodes: [dra-node], expect: warning, row: dynamic-mig-with-health-check}
  dynamic-mig-with-mps:
    {object: {base: gpu-cluster, spec: {draDriver: {featureGates: {DynamicMIG: true, MPSSupport: true}}}}, policy: false, nodes: [dra-node], expect: warning, row: dynamic-mig-with-mps}
  passthrough-with-health-check:
    {object: {base: gpu-cluster, spec: {draDriver: {featureGates: {PassthroughSupport: true, NVMLDeviceHealthCheck: true}}}}, policy: false, nodes: [dra-node], expect: warning, row: passthrough-with-health-check}
  shares-with-mps:
    {object: {base: gpu-cluster, spec: {draDriver: {featureGates: {ConsumableShares: true, MPSSupport: true}}}}, policy: false, nodes: [dra-node], expect: warning, row: shares-with-mps, says: remove CONSUMABLE_SHARES too}
  metadata-without-passthrough:
    {object: {base: gpu-cluster, spec: {draDriver: {featureGates: {DeviceMetadata: true}}}}, policy: false, nodes: [dra-node], expect: warning, row: metadata-without-passthrough, says: if DynamicMIG and NVMLDeviceHealthCheck are off}
  shares-without-a-size:
    {object: {base: gpu-cluster, spec: {draDriver: {featureGates: {ConsumableShares: true}}}}, policy: false, nodes: [dra-node], expect: warning, row: shares-without-a-size, says: DRAConsumableCapacity}
  dra-passthrough-race:
    {object: &passthrough {base: gpu-cluster, spec: {draDriver: {featureGates: {PassthroughSupport: true}}}}, policy: false, operatorVersion: v26.7.0, nodes: [dra-node], expect: warning, row: dra-passthrough-race}
  passthrough in a release of which that is not known: {object: *passthrough, policy: false, operatorVersion: v26.7.2, nodes: [dra-node], expect: pass}
  dra-old-kubernetes:
    {object: gpu-cluster, policy: false, nodes: [{base: dra-node, kubelet: v1.34.1}], expect: warning, row: dra-old-kubernetes}
  dra-without-cdi:
    {object: gpu-cluster, policy: false, nodes: [{base: dra-node, runtime: "containerd://1.7.27"}], expect: warning, row: dra-without-cdi}
  dra-kubelet-root-k0s:
    {object: gpu-cluster, policy: false, nodes: [{base: dra-node, kubelet: v1.34.3+k0s}], expect: warning, row: dra-kubelet-root-k0s}
  dra-kubelet-root-microk8s:
    {object: gpu-cluster, policy: false, nodes: [{base: dra-node, labels: {microk8s.io/cluster: "true"}}], expect: warning, row: dra-kubelet-root-microk8s}
  an old NVIDIADriver:
    {object: &r570 {base: nvidia-driver, spec: {version: 570.172.08}}, policy: false, cluster: [gpu-cluster], nodes: [dra-node], expect: warning, says: 570.172.08}
  an old NVIDIADriver in the cluster: {object: gpu-cluster, policy: false, cluster: [*r570], nodes: [dra-node], expect: warning, says: of NVIDIADriver first}
  an old driver on the host:
    {object: gpu-cluster, policy: false, nodes: [{base: dra-node, labels: {nvidia.com/cuda.driver-version.full: 570.172.08}}], expect: warning, says: on node}
  a second DRA driver:
    object: gpu-cluster
    policy: false
    nodes: [dra-node]
    cluster: [{base: other-plugin, spec: {template: {spec: {containers: [{name: gpus, image: "nvcr.io/nvidia/k8s-dra-driver-gpu:v25.8.0"}]}}}}]
    expect: warning
    says: a release of its own

dra-workload-unserved:
  the resource under a ClusterPolicy: {object: gpu-pod, expect: pass}
  the resource under a GPUCluster: {object: gpu-pod, policy: false, cluster: [gpu-cluster], expect: warning, says: only through resource claims}
  a class that serves the resource:
    {object: gpu-pod, policy: false, cluster: [gpu-cluster, {base: device-class, spec: {extendedResourceName: nvidia.com/gpu}}], expect: pass}
  a claim under a ClusterPolicy: {object: claiming-pod, cluster: [claim-template], expect: warning, says: gpu.nvidia.com does not exist}
  a claim by name:
    object: {base: claiming-pod, spec: {resourceClaims: [{name: gpu, resourceClaimName: shared}]}}
    cluster: [{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: shared, namespace: team}, spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: mig.nvidia.com}}]}}}]
    expect: warning
  a claim whose class exists: {object: claiming-pod, cluster: [claim-template, device-class], expect: pass}
  a claim under a GPUCluster: {object: claiming-pod, policy: false, cluster: [claim-template, gpu-cluster], expect: pass}
  a claim under an operator that has no GPUCluster kind:
    {object: claiming-pod, cluster: [claim-template], unknown: [GPUCluster], expect: warning, says: a ClusterPolicy creates none}
  a claim where a GPUCluster may exist: {object: claiming-pod, policy: false, cluster: [claim-template], unknown: [GPUCluster], expect: pass}
  a claim that is not known: {object: claiming-pod, expect: pass}
