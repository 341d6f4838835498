# What the property test on remedies draws from: a release, up to three kinds of node, and up to four sets of values.
releases: [v22.9.2, v23.6.2, v23.9.2, v24.3.0, v24.6.2, v24.9.0, v25.3.2, v25.3.3, v25.10.0, v25.10.1, v26.3.0, v26.3.3, v26.7.0, v26.7.0]
# These may be drawn as working already, on the operator's own driver and toolkit.
able:
  - ubuntu
  - noble
  - {base: noble, kernel: 6.17.0-14-generic}
  - {base: noble, runtime: "containerd://2.3.2"}
  - {base: noble, taints: [{key: team, effect: NoSchedule}, {key: zone, effect: NoExecute}]}
  - {base: ubuntu, labels: {nvidia.com/mig.config: all-balanced}}
  - {base: ubuntu, runtime: "containerd://1.6.28"}
  - rhel
  - crio
  - k3s
  - rke2
  - microk8s
  - gke
  - pascal
  - blackwell
odd: [debian, kind, unlabelled, k3d, k0s, cos, talos, bottlerocket, {base: bottlerocket, runtime: "containerd://2.1.3", handlers: [runc]},
      {base: aks, handlers: [nvidia-container-runtime]}, {base: noble, handlers: [nvidia]}, {base: debian, allocatable: {nvidia.com/gpu: "1"}}]
values:
  - {driver: {enabled: false}}
  - {toolkit: {enabled: false}}
  - {driver: {version: 550.54.15}}
  - {driver: {version: 535.104.05}}
  - {driver: {version: 580.105.08-ubuntu22.04}}
  - {driver: {version: 580}}
  - {driver: {usePrecompiled: true}}
  - {driver: {usePrecompiled: true, version: "580"}}
  - {driver: {kernelModuleType: open}}
  - {driver: {kernelModuleType: proprietary}}
  - {driver: {nvidiaDriverCRD: {enabled: true}}}
  - {driver: {rdma: {enabled: true}}}
  - {driver: {repository: registry.example}}
  - {gds: {enabled: true}}
  - {gdrcopy: {enabled: true}}
  - {cdi: {enabled: true, nriPluginEnabled: true}}
  - {cdi: {enabled: false}}
  - {operator: {runtimeClass: NVIDIA_gpu}}
  - {toolkit: null}
  - {toolkit: {version: v1.17.8-ubuntu20.04}}
  - {toolkit: {env: [{name: CONTAINERD_SOCKET, value: /run/k3s/containerd/containerd.sock}]}}
  - {toolkit: {env: [{name: CONTAINERD_SOCKET, value: "unix:///run/containerd/containerd.sock"}, {name: DEBUG, value: true}]}}
  - {toolkit: {env: [{name: CONTAINERD_SOCK, value: /run/k3s/containerd/containerd.sock}, {name: CONTAINERD_CONFIG, value: config.toml}]}}
  - {toolkit: {env: [{name: CONTAINERD_CONFIG, value: /var/lib/rancher/k3s/agent/etc/containerd/config.toml.tmpl}]}}
  - {toolkit: {env: [{name: API_TOKEN, value: hunter2}, {name: CONTAINERD_CONFIG, value: "https://me:hunter2@example.test/c"}]}}
  - {devicePlugin: {env: [{name: DEVICE_LIST_STRATEGY, value: volume-mounts}]}}
  - {validator: {repository: nvcr.io/nvidia/cloud-native, image: gpu-operator-validator}}
