# Nodes, in a short form that tests/support/presets.cpp turns into Node objects. `gpu` adds NFD's PCI label.
ubuntu: {gpu: true, os: Ubuntu 22.04.5 LTS, kernel: 5.15.0-139-generic, kubelet: v1.33.2, runtime: "containerd://1.7.27", arch: amd64}
noble: {base: ubuntu, os: Ubuntu 24.04.2 LTS, kernel: 6.8.0-60-generic, runtime: "containerd://2.1.3", handlers: [runc]}
dra-node: {base: noble, kubelet: v1.34.3}
scanned:
  base: ubuntu
  labels: {feature.node.kubernetes.io/system-os_release.ID: ubuntu, feature.node.kubernetes.io/system-os_release.VERSION_ID: "22.04"}
unlabelled: {base: ubuntu, gpu: false}
debian: {base: ubuntu, os: Debian GNU/Linux 12 (bookworm), kernel: 6.1.0-37-amd64}
kind: {base: debian, gpu: false, providerID: "kind://docker/demo/demo-worker"}
control-plane: {base: unlabelled, taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}
rhel: {base: ubuntu, os: Red Hat Enterprise Linux 9.6 (Plow), kernel: 5.14.0-570.el9.x86_64}
rocky: {base: rhel, os: Rocky Linux 9.6 (Blue Onyx)}
crio: {base: ubuntu, runtime: "cri-o://1.33.1"}
k3s: {base: ubuntu, kubelet: v1.31.9+k3s1, runtime: "containerd://1.7.27-k3s1"}
k3s-external: {base: k3s, runtime: "containerd://1.7.27"}
k3d: {base: k3s, name: k3d-demo-agent-0}
rke2: {base: k3s, kubelet: v1.31.9+rke2r1}
k0s: {base: ubuntu, kubelet: v1.32.4+k0s}
microk8s: {base: ubuntu, labels: {microk8s.io/cluster: "true"}}
gke: {base: ubuntu, kubelet: v1.33.2-gke.100}
cos: {base: gke, os: Container-Optimized OS from Google}
eks: {base: ubuntu, kubelet: v1.33.0-eks-802817d}
aks: {base: ubuntu, labels: {kubernetes.azure.com/cluster: demo}}
talos: {base: ubuntu, os: Talos (v1.10.3)}
bottlerocket: {base: eks, os: Bottlerocket OS 1.40.0 (aws-k8s-1.33-nvidia)}
working: {base: ubuntu, allocatable: {nvidia.com/gpu: "8"}, labels: {nvidia.com/gpu.present: "true", nvidia.com/gpu.deploy.driver: "true"}}
pascal: {base: ubuntu, labels: {nvidia.com/gpu.compute.major: "6", nvidia.com/gpu.compute.minor: "1"}}
blackwell: {base: ubuntu, labels: {nvidia.com/gpu.family: blackwell}}
gh200: {base: ubuntu, labels: {nvidia.com/gpu.product: NVIDIA-GH200-480GB}}

# The release sets the chart label and the driver and toolkit versions.
policy:
  apiVersion: nvidia.com/v1
  kind: ClusterPolicy
  metadata: {name: cluster-policy}
  spec:
    operator: {runtimeClass: nvidia}
    daemonsets: {priorityClassName: system-node-critical}
    driver: {enabled: true, repository: nvcr.io/nvidia, image: driver}
    toolkit: {enabled: true, repository: nvcr.io/nvidia/k8s, image: container-toolkit}
    devicePlugin: {enabled: true}
    mig: {strategy: single}
nvidia-driver:
  apiVersion: nvidia.com/v1alpha1
  kind: NVIDIADriver
  metadata: {name: first}
  spec: {driverType: gpu, repository: nvcr.io/nvidia, image: driver, version: 595.91.07}
second-driver: {base: nvidia-driver, metadata: {name: second}}
gpu-cluster:
  apiVersion: nvidia.com/v1alpha1
  kind: GPUCluster
  metadata: {name: gpu-cluster}
  spec: {draDriver: {repository: nvcr.io/nvidia, image: dra-driver-nvidia-gpu, version: v0.5.0}}
device-class: {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu.nvidia.com}}
claim-template:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaimTemplate
  metadata: {name: one-gpu, namespace: team}
  spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}}
runtime-class: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: nvidia}, handler: nvidia}
settings: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: gpu-operator}}
restricted-namespace:
  {apiVersion: v1, kind: Namespace, metadata: {name: gpu-operator, labels: {pod-security.kubernetes.io/enforce: restricted}}}
operator:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: gpu-operator, namespace: gpu-operator}
  spec: {template: {spec: {containers: [{name: gpu-operator, image: "nvcr.io/nvidia/gpu-operator:v25.3.3"}]}}}
other-plugin:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: nvidia-device-plugin, namespace: kube-system}
  spec: {template: {spec: {containers: [{name: plugin, image: "nvcr.io/nvidia/k8s-device-plugin:v0.17.0"}]}}}
crd:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: nvidiadrivers.nvidia.com}
  spec:
    group: nvidia.com
    names: {kind: NVIDIADriver}
    versions:
      - name: v1alpha1
        schema:
          openAPIV3Schema:
            properties:
              spec:
                type: object
                required: [driverType, image]
                properties: {driverType: {type: string}, image: {type: string, default: x}, repository: {}, version: {}}

gpu-pod:
  apiVersion: v1
  kind: Pod
  metadata: {name: trainer, namespace: team}
  spec: &gpu-spec {containers: [{name: main, image: trainer, resources: {limits: {nvidia.com/gpu: 1}}}]}
claiming-pod: {base: gpu-pod, spec: {containers: [{name: main, image: trainer}], resourceClaims: [{name: gpu, resourceClaimTemplateName: one-gpu}]}}
gpu-deployment:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: trainer, namespace: team}
  spec: {template: {spec: {<<: *gpu-spec, runtimeClassName: nvidia}}}
gpu-cron-job:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: nightly, namespace: team}
  spec: {jobTemplate: {spec: {template: {spec: {<<: *gpu-spec, runtimeClassName: nvidia-other}}}}}

operand: {apiVersion: v1, kind: Pod, metadata: {namespace: gpu-operator}, spec: {nodeName: node-1}}
driver-pod:
  base: operand
  metadata: {name: driver-a, labels: {app: nvidia-driver-daemonset}}
  spec: {containers: [{name: nvidia-driver-ctr, image: "nvcr.io/nvidia/driver:595.91.07-ubuntu22.04"}]}
toolkit-pod:
  base: operand
  metadata: {name: toolkit-a, labels: {app: nvidia-container-toolkit-daemonset}}
  spec:
    containers: [{name: nvidia-container-toolkit-ctr, env: [{name: RUNTIME_SOCKET, value: /runtime/sock-dir/containerd.sock}]}]
    volumes:
      - {name: toolkit-install-dir, hostPath: {path: /usr/local/nvidia}}
      - {name: containerd-socket, hostPath: {path: /run/containerd}}
validator-pod:
  base: operand
  metadata: {name: validator-a, labels: {app: nvidia-operator-validator}}
  spec: {containers: [{name: validation, image: "registry.example/validator:v1"}]}
exporter-pod: {base: operand, metadata: {name: exporter-a, labels: {app: nvidia-dcgm-exporter}}}
operator-pod: {base: operand, metadata: {name: operator-a, labels: {app: gpu-operator}}}
ready-toolkit-pod:
  base: toolkit-pod
  status: &ready {conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-09-01T10:00:00Z"}]}
plugin-pod:
  base: operand
  metadata: {name: plugin-a, labels: {app: nvidia-device-plugin-daemonset}}
  spec: {containers: [{name: nvidia-device-plugin}]}
ready-plugin-pod:
  base: plugin-pod
  status: {<<: *ready, containerStatuses: [{name: nvidia-device-plugin, ready: true, state: {running: {}}}]}
ready-mig-manager-pod:
  base: operand
  metadata: {name: mig-a, labels: {app: nvidia-mig-manager}}
  status: {<<: *ready, containerStatuses: [{name: nvidia-mig-manager, ready: true, state: {running: {}}}]}
ready-stack:
  pods: [{base: driver-pod, status: *ready}, ready-toolkit-pod, {base: validator-pod, status: *ready}, ready-plugin-pod]
pending-gpu-pod:
  base: gpu-pod
  status:
    phase: Pending
    conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "0/1 nodes are available: 1 Insufficient nvidia.com/gpu."}]
placed-gpu-pod: {base: gpu-pod, spec: {nodeName: node-1}}
waiting-validator-pod:
  base: validator-pod
  status: {phase: Pending, startTime: "2026-08-31T00:00:00Z", initContainerStatuses: [{name: driver-validation, state: {running: {}}}]}
sandbox-event:
  apiVersion: v1
  kind: Event
  metadata: {name: sandbox, namespace: gpu-operator}
  involvedObject: {kind: Pod, name: validator-a}
  type: Warning
  reason: FailedCreatePodSandBox
  lastTimestamp: "2026-09-01T11:00:00Z"
  message: 'failed to get sandbox runtime: no runtime for "nvidia" is configured'
refusal-event: {base: sandbox-event, involvedObject: {kind: DaemonSet, name: nvidia-driver-daemonset}, reason: FailedCreate}

# Host facts, for a node's `host`.
bare-host:
  pci: [{class: "0302", id: 20f1, driver: "", count: 1}]
  platform: ""
  iommu: true
  modules: []
  nouveauInUse: false
  moduleOnDisk: false
  lockdown: none
  signaturesEnforced: false
  secureBoot: false
  smi: {}
  libraries: []
  operatorLibraries: []
  toolkit: ""
  operatorToolkit: {}
  fabricManager: missing
  glibc: "2.35"
  socket: /run/containerd/containerd.sock
  sockets: {/run/containerd/containerd.sock: kubelet, /run/k3s/containerd/containerd.sock: missing}
  config: /etc/containerd/config.toml
  imports: []
  defaultRuntime: runc
  handlers: {}
  containerdOnPath: /usr/bin/containerd
  docker: false
  stockConfigDisablesCri: false
  folders: {/: rw, /run: noexec}
cpu-host: {base: bare-host, pci: []}
driver-host:
  base: bare-host
  pci: [{class: "0302", id: 20f1, driver: nvidia, count: 1}]
  modules: [nvidia, nvidia_drm]
  moduleVersion: 570.172.08
  moduleOnDisk: true
  smi: {/usr/bin: program}
  libraries: [570.172.08]
operator-host:
  base: bare-host
  modules: [nvidia]
  moduleVersion: 595.91.07
  smi: {/run/nvidia/driver/usr/bin: program}
  operatorLibraries: [595.91.07]
  operatorToolkit: {folder: /usr/local/nvidia/toolkit, driverRoot: /run/nvidia/driver}
leftover-host:
  base: driver-host
  operatorToolkit: {folder: /usr/local/nvidia/toolkit, driverRoot: /run/nvidia/driver}
  defaultRuntime: nvidia
  handlers: {nvidia: {binary: /usr/local/nvidia/toolkit/nvidia-container-runtime, present: true}}
switch-host: {base: driver-host, pci: [{class: "0302", id: "2330", driver: nvidia, count: 8}, {class: "0680", id: 22a3, count: 4}]}
k3s-host:
  base: bare-host
  socket: /run/k3s/containerd/containerd.sock
  sockets: {/run/containerd/containerd.sock: missing, /run/k3s/containerd/containerd.sock: kubelet}
  config: /var/lib/rancher/k3s/agent/etc/containerd/config.toml
  containerdOnPath: ""
k3s-docker-host: {base: k3s-host, sockets: {/run/containerd/containerd.sock: socket}, containerdOnPath: /usr/bin/containerd, docker: true}
microk8s-host:
  base: k3s-host
  socket: /var/snap/microk8s/common/run/containerd.sock
  sockets: {/run/k3s/containerd/containerd.sock: missing}
  config: /var/snap/microk8s/8511/args/containerd.toml
microk8s-docker-host: {base: microk8s-host, containerdOnPath: /usr/bin/containerd, docker: true, stockConfigDisablesCri: true}

# Without the operator.
serving: {base: ubuntu, allocatable: {nvidia.com/gpu: "2"}}
plugin:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: plugin, namespace: gpu}
  spec: {template: {spec: {containers: [{name: nvidia-device-plugin-ctr, image: "nvcr.io/nvidia/k8s-device-plugin:v0.18.0"}]}}}
configured-plugin:
  base: plugin
  spec:
    template:
      spec:
        initContainers: [{name: init, env: [{name: DEFAULT_CONFIG, value: any}]}]
        volumes: [{name: available-configs, configMap: {name: settings}}]
plugin-settings: {base: settings, metadata: {namespace: gpu}}
