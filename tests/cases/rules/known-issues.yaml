known-issue:
  the newest chart: {nodes: [noble], expect: pass}
  v25.3.3 on a stock node: {release: v25.3.3, expect: pass}
  v25.3.3 with a socket:
    {release: v25.3.3, env: &k3s {CONTAINERD_SOCKET: /run/k3s/containerd/containerd.sock}, nodes: [k3s], expect: error, row: v25.3.3-custom-socket}
  v25.3.3 by the operator's image: {release: unknown, cluster: [operator], env: *k3s, nodes: [k3s], expect: error}
  v25.3.3 by flag: {operatorVersion: v25.3.3, env: *k3s, nodes: [k3s], expect: error}
  an unknown release: {release: unknown, env: *k3s, nodes: [k3s], expect: pass}
  v25.3.3 with a config: {release: v25.3.3, env: {CONTAINERD_CONFIG: /data/config.toml}, expect: warning, row: v25.3.3-custom-paths}
  MicroK8s with toolkit 1.17:
    release: v25.3.2
    env: {CONTAINERD_SOCKET: /var/snap/microk8s/common/run/containerd.sock, CONTAINERD_CONFIG: /var/snap/microk8s/current/args/containerd-template.toml}
    nodes: [microk8s]
    expect: warning
    row: microk8s-toolkit-1.17
  a default runtime with the host's driver:
    {release: v22.9.1, spec: {driver: {enabled: false}}, env: {CONTAINERD_SET_AS_DEFAULT: "1"}, expect: warning, row: stale-default-runtime}
  toolkit 1.17.0 on k3s: {release: v24.9.0, env: *k3s, nodes: [k3s], expect: warning, row: toolkit-1.17.0-embedded}
  an old toolkit on containerd 2: {release: v24.9.1, nodes: [{base: ubuntu, runtime: "containerd://2.0.5"}], expect: warning, row: old-toolkit-containerd-2}
  a toolkit that an old operator cannot tell its paths: {release: v23.3.2, spec: {toolkit: {version: v1.17.8}}, expect: error, row: toolkit-ignores-runtime-args}
  a driver manager that Quay cannot hold:
    {spec: {driver: {manager: {repository: quay.example.test/nvidia, image: k8s-driver-manager, version: v0.12.1}}}, expect: warning, row: quay-mirror}
  GKE without a source: {nodes: [gke], expect: warning, row: gke-config-source}
  GKE with one: {env: {RUNTIME_CONFIG_SOURCE: file}, nodes: [gke], expect: pass}
  containerd 2.3.4: {nodes: [{base: noble, runtime: "containerd://2.3.4"}], expect: warning, row: containerd-2.3-drop-in}
  containerd 2.3.5: {nodes: [{base: noble, runtime: "containerd://2.3.5"}], expect: pass}
  containerd 2.3.4 under toolkit 1.19:
    {release: v26.3.3, nodes: [{base: noble, runtime: "containerd://2.3.4"}], gives: none, expect: warning, row: containerd-2.3-old-toolkit}
  a file as the source under toolkit 1.19:
    {release: v26.3.3, env: {RUNTIME_CONFIG_SOURCE: file}, expect: warning, row: drop-in-without-runtime-type}
  the fixed MIG manager on RHEL 8:
    {release: v26.3.3, spec: {driver: {enabled: false}, migManager: {enabled: true, repository: registry.example, image: own, version: "v0.14.1"}}, nodes: [{base: rhel, os: Red Hat Enterprise Linux 8.10 (Ootpa)}], expect: pass}
  the validator on Pascal:
    {spec: &branch580 {driver: {version: 580.178.04}}, nodes: [pascal], first: v26.7.2, expect: warning, row: validator-cuda-13}
  the same without its workload:
    {spec: {<<: *branch580, validator: {cuda: {env: [{name: WITH_WORKLOAD, value: "false"}]}}}, nodes: [pascal], expect: pass}
  the same in the next release:
    {release: v26.7.1, spec: *branch580, nodes: [pascal], expect: pass}
  a list strategy without CDI:
    {release: v26.7.3, spec: &envvar {devicePlugin: {env: [{name: DEVICE_LIST_STRATEGY, value: "envvar"}]}}, expect: error, row: device-list-strategy-without-cdi}
  the same before the operator checked:
    {spec: *envvar, expect: pass}
  an old DCGM under exporter 4.9:
    {spec: {dcgmExporter: {enabled: true, repository: registry.example, image: own, version: "4.7.0-4.9.0-distroless"}, dcgm: {enabled: true, repository: registry.example, image: own, version: "4.6.1-1-ubuntu24.04"}}, expect: error, row: exporter-needs-dcgm-4.7}
  a newer one:
    {spec: {dcgmExporter: {enabled: true, repository: registry.example, image: own, version: "4.7.0-4.9.0-distroless"}, dcgm: {enabled: true, repository: registry.example, image: own, version: "4.7.1-ubuntu24.04"}}, expect: warning, row: dcgm-4.7.1-mixed}
  pod labels under exporter 4.9:
    {spec: {dcgmExporter: {enabled: true, repository: registry.example, image: own, version: "4.7.0-4.9.0-distroless", enablePodLabels: true}}, expect: warning, row: exporter-pod-labels-allowlist}
  an old exporter under driver 620:
    {spec: {driver: {version: 620.70.06}, dcgmExporter: {enabled: true, repository: registry.example, image: own, version: "4.2.3-4.1.3-ubuntu22.04"}}, expect: warning, row: driver-620-old-dcgm, says: "move dcgm.version"}
  proprietary modules of driver 615:
    {spec: {driver: {version: 615.71.09, kernelModuleType: proprietary}}, nodes: [noble], expect: warning, row: no-proprietary-modules}
  MIG on the way to driver 615:
    {spec: {driver: {version: 615.71.09}}, nodes: [{base: noble, labels: {nvidia.com/gpu.product: NVIDIA-H100-PCIe, nvidia.com/cuda.driver-version.full: 595.91.07, nvidia.com/mig.config: all-1g.10gb}}], expect: warning, row: mig-after-615-upgrade}
  OLM's driver on RHCOS 10:
    {spec: {driver: {repository: null, image: null, version: null}}, nodes: [{base: crio, labels: {node.openshift.io/os_id: rhel, feature.node.kubernetes.io/system-os_release.ID: rhel, feature.node.kubernetes.io/system-os_release.VERSION_ID: "10.2"}}], expect: warning, row: openshift-5-default-driver}
  RDMA without a card:
    {spec: &rdma {driver: {rdma: {enabled: true}}}, expect: warning, row: rdma-without-mellanox}
  RDMA with one:
    {spec: *rdma, nodes: [{base: ubuntu, labels: {feature.node.kubernetes.io/pci-15b3.present: "true"}}], expect: pass}
  RDMA before NFD has looked:
    {spec: *rdma, nodes: [unlabelled], expect: pass}
  a validator pinned to its old tag:
    {spec: {validator: {enabled: true, repository: registry.example, image: gpu-operator, version: "v25.3.4"}}, expect: warning, row: validator-pinned-to-old-image}
  a validator in its old repository:
    {spec: {validator: &oldPlace {enabled: true, repository: nvcr.io/nvidia/cloud-native, image: gpu-operator, version: v26.7.0}}, expect: warning, row: validator-in-old-repository}
  a status exporter pinned to its old tag:
    {spec: {nodeStatusExporter: {enabled: true, repository: registry.example, image: gpu-operator, version: "v25.3.4"}}, expect: warning, row: status-exporter-pinned-to-old-image}
  a status exporter in its old repository:
    {spec: {nodeStatusExporter: *oldPlace}, expect: warning, row: status-exporter-in-old-repository}
  GFD pinned to its old tag:
    {spec: {gfd: {enabled: true, repository: registry.example, image: k8s-device-plugin, version: "v0.8.2"}}, expect: warning, row: gfd-pinned-to-old-image}
  the VFIO manager pinned to a CUDA tag:
    {spec: {sandboxWorkloads: {enabled: true}, vfioManager: {enabled: true, repository: registry.example, image: k8s-driver-manager, version: "13.0.1-base-ubi9"}}, expect: warning, row: vfio-manager-pinned-to-old-image, says: "unless it names your mirror"}
  a MIG manager that needs a config file:
    {spec: {migManager: {enabled: true, repository: registry.example, image: own, version: "v0.12.3"}}, expect: warning, row: mig-manager-pinned-to-old-image, says: "set it to v0.14.2"}
  k0s without a drop-in: {nodes: [k0s], expect: warning, row: k0s-drop-in, says: "needs chart v26.3.0"}
  RDMA devices:
    release: v26.3.2
    spec: {devicePlugin: {image: "registry.example/plugin:v0.19.2"}}
    nodes: &rdma-node [{base: ubuntu, labels: {feature.node.kubernetes.io/rdma.capable: "true"}}]
    expect: warning
    row: rdma-devices-injected
    says: MOFED_ENABLED=true
  RDMA devices that were turned off:
    {release: v26.3.2, spec: {devicePlugin: {image: "registry.example/plugin:v0.19.2", env: [{name: MOFED_ENABLED, value: "false"}]}}, nodes: *rdma-node, expect: pass}
  RDMA devices for GPUDirect Storage:
    {release: v26.3.2, spec: {devicePlugin: {image: "registry.example/plugin:v0.19.2"}, driver: {kernelModuleType: open}, gds: {enabled: true}}, nodes: *rdma-node, expect: pass}
  peermem: {release: v26.3.0, spec: {driver: {rdma: {enabled: true}}}, expect: warning, row: peermem-not-reloaded}
  the MIG manager on RHEL 8:
    release: v26.3.0
    spec: {driver: {enabled: false}, migManager: {image: "registry.example/mig:v0.14.0"}}
    nodes: [{base: rhel, os: Red Hat Enterprise Linux 8.10 (Ootpa)}]
    expect: warning
    row: mig-manager-glibc
  SELinux: {release: v25.10.1, nodes: [{base: rhel, labels: {feature.node.kubernetes.io/kernel-selinux.enabled: "true"}}], expect: warning, row: selinux-hides-mig}
  SELinux on OpenShift, which has no NodeFeature API:
    {release: v25.10.1, nodes: [{base: rhel, labels: {feature.node.kubernetes.io/kernel-selinux.enabled: "true", node.openshift.io/os_id: rhcos}}], expect: pass}
  toolkit 1.18.0: {release: v25.10.0, expect: warning, row: toolkit-drops-imports}
  CRI-O: {release: v25.10.0, nodes: [crio], expect: warning, row: crio-init-errors}
  vGPU on an RTX PRO 6000:
    release: v25.10.0
    spec: &vgpu {sandboxWorkloads: {enabled: true}, vgpuDeviceManager: {enabled: true}}
    nodes: &mig-backed [{base: ubuntu, labels: &rtx-pro {nvidia.com/gpu.product: NVIDIA-RTX-PRO-6000, nvidia.com/gpu.family: blackwell, nvidia.com/gpu.workload.config: vm-vgpu, nvidia.com/vgpu.config: DC-1-2Q}}]
    expect: warning
    row: mig-vgpu-rtx-pro-6000
  the last release without its GFX profiles: {release: v26.3.3, spec: *vgpu, nodes: *mig-backed, expect: warning, row: mig-vgpu-rtx-pro-6000, says: DC-1-2QGFX}
  the first release with them: {spec: *vgpu, nodes: *mig-backed, expect: pass}
  time-sliced vGPU on an RTX PRO 6000:
    {release: v26.3.3, spec: *vgpu, nodes: [{base: ubuntu, labels: {<<: *rtx-pro, nvidia.com/vgpu.config: DC-2Q}}], expect: pass}
  MIG beside whole GPUs:
    {release: v25.3.1, spec: {mig: {strategy: mixed}}, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: custom}}], expect: warning, row: mig-beside-whole-gpus}
  MIG on every GPU: {release: v25.3.1, spec: {mig: {strategy: mixed}}, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.5gb}}], expect: pass}
  CDI on RKE2: {release: v25.3.2, spec: {cdi: {enabled: true}}, env: *k3s, nodes: [rke2], expect: warning, row: cdi-on-rke2}
  CDI on RKE2 in the last 25.3: {release: v25.3.4, spec: {cdi: {enabled: true}}, env: *k3s, nodes: [rke2], expect: warning, row: cdi-on-rke2}
  GDS on Grace: {release: v25.3.2, spec: {driver: &r580 {version: 580.65.06}, gds: {enabled: true}}, nodes: [gh200], expect: warning, row: cdmm-with-gds}
  MIG on Grace:
    {release: v25.3.2, spec: {driver: *r580}, nodes: [&balanced {base: gh200, labels: {nvidia.com/mig.config: all-balanced}}], expect: warning, row: cdmm-with-mig}
  all-balanced on Grace: {release: v24.3.0, nodes: [*balanced], expect: warning, row: gh200-all-balanced}
  the vGPU manager on Grace:
    {release: v24.3.0, spec: {sandboxWorkloads: {enabled: true}, vgpuManager: {enabled: true}}, nodes: [gh200], expect: warning, row: vgpu-manager-open-modules}
  an old EKS: {release: v23.9.2, nodes: [{base: eks, kubelet: v1.24.17-eks-5e0fdde}], expect: warning, row: eks-pod-security-policy}
  the MIG profiles of 525: {release: v22.9.2, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.10gb}}], expect: warning, row: r525-mig-profiles, says: "install chart v23.3.2"}
  the A30's profile of 525: {release: v22.9.2, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: custom-2g.12gb.me}}], expect: warning, row: r525-mig-profiles}
  toolkit-image-lacks-bash: {release: v25.3.4, spec: {toolkit: {version: v1.18.1}}, expect: warning, row: toolkit-image-lacks-bash}
  that toolkit under a chart that uses sh: {release: v25.10.1, spec: {toolkit: {version: v1.18.1}}, expect: pass}
  validator-image-discontinued: {spec: {validator: {repository: mirror.test/nvidia, image: gpu-operator-validator, version: v26.7.0}}, expect: warning, row: validator-image-discontinued}
  gke-old-toolkit:
    {release: v25.3.2, nodes: [gke], expect: warning, row: gke-old-toolkit, says: "with its own toolkit"}
  development-validator:
    {spec: {validator: {repository: nvcr.io/nvidia/cloud-native, image: gpu-operator-validator, version: devel-ubi8}}, expect: warning, row: development-validator}
  default-runtime-under-cdi:
    {env: {CONTAINERD_SET_AS_DEFAULT: "true"}, expect: warning, row: default-runtime-under-cdi}
  os-version-not-a-number:
    {release: v26.3.0, spec: {driver: {enabled: false}}, nodes: [talos], expect: warning, row: os-version-not-a-number}
  vgpu-validation-without-sriov:
    {release: v26.3.3, spec: {sandboxWorkloads: {enabled: true}, vgpuManager: {enabled: true}}, nodes: [{base: ubuntu, labels: {nvidia.com/gpu.workload.config: vm-vgpu}}], expect: warning, row: vgpu-validation-without-sriov}
  vgpu-device-manager-host-driver:
    {release: v25.10.1, spec: {driver: {enabled: false}, sandboxWorkloads: {enabled: true}, vgpuDeviceManager: {enabled: true}}, nodes: [{base: ubuntu, labels: {nvidia.com/gpu.workload.config: vm-vgpu}}], expect: warning, row: vgpu-device-manager-host-driver}
  nri-read-only-host:
    {release: v26.3.3, spec: {driver: {enabled: false}, cdi: {enabled: true, nriPluginEnabled: true}}, nodes: [{base: talos, runtime: "containerd://2.1.3"}], expect: warning, row: nri-read-only-host}
  nri-hook-needs-shell:
    {release: v26.3.3, spec: {driver: {enabled: false}, cdi: {enabled: true, nriPluginEnabled: true}}, nodes: [{base: bottlerocket, runtime: "containerd://2.1.3"}], expect: warning, row: nri-hook-needs-shell}
  nri-on-crio:
    {release: v26.3.1, spec: {driver: {enabled: false}, cdi: {enabled: true, nriPluginEnabled: true}}, nodes: [{base: crio, runtime: "cri-o://1.34.1"}], expect: warning, row: nri-on-crio}
  exporter-without-token:
    {release: v26.3.2, spec: {dcgmExporter: {env: [{name: DCGM_EXPORTER_CONFIGMAP_DATA, value: "gpu-operator:metrics"}]}}, expect: warning, row: exporter-without-token, says: "dcgm-metrics.csv"}
  exporter-pod-labels-without-token:
    {release: v26.3.2, spec: {dcgmExporter: {env: [{name: DCGM_EXPORTER_KUBERNETES_ENABLE_POD_LABELS, value: "true"}]}}, expect: warning, row: exporter-pod-labels-without-token}
  exporter-pod-uid-without-token:
    {release: v26.3.2, spec: {dcgmExporter: {env: [{name: DCGM_EXPORTER_KUBERNETES_ENABLE_POD_UID, value: "true"}]}}, expect: warning, row: exporter-pod-uid-without-token}
  exporter-configmap-rbac:
    {release: v23.9.2, spec: {dcgmExporter: {env: [{name: DCGM_EXPORTER_CONFIGMAP_DATA, value: "gpu-operator:metrics"}]}}, expect: warning, row: exporter-configmap-rbac, says: "dcgm-metrics.csv"}
  exporter-env-ignored:
    {release: v25.3.4, spec: {dcgmExporter: {env: [{name: DCGM_EXPORTER_CONFIGMAP_DATA, value: "gpu-operator:metrics"}]}}, expect: warning, row: exporter-env-ignored}
  upgrade-policy-without-drain:
    {release: v26.3.3, spec: {driver: {upgradePolicy: {autoUpgrade: true}}}, expect: warning, row: upgrade-policy-without-drain}
  stale-paused-labels:
    {release: v26.3.1, nodes: [{base: ubuntu, labels: {nvidia.com/gpu.deploy.operator-validator: paused-for-driver-upgrade, nvidia.com/gpu-driver-upgrade-state: upgrade-done}}], expect: warning, row: stale-paused-labels}
  olm-sandbox-plugin-arm:
    {release: v26.3.0, spec: {sandboxWorkloads: {enabled: true, defaultWorkload: vm-passthrough}, sandboxDevicePlugin: {enabled: true}}, nodes: [{base: ubuntu, labels: {kubernetes.io/arch: arm64, node.openshift.io/os_id: rhcos}}], expect: warning, row: olm-sandbox-plugin-arm}
  suse-precompiled-modules:
    {release: v26.3.0, spec: {driver: {usePrecompiled: true, version: "580", repository: registry.example/suse}}, nodes: [{base: ubuntu, os: SUSE Linux Enterprise Server 15 SP7}], expect: warning, row: suse-precompiled-modules, says: "v26.3.3"}
  nvidiadriver-despite-driver-off:
    {release: v25.3.4, spec: {driver: {enabled: false, useNvidiaDriverCRD: true}}, expect: warning, row: nvidiadriver-despite-driver-off}
  nvidiadriver-wrong-pool-image:
    {release: v25.10.0, spec: {driver: {useNvidiaDriverCRD: true}}, object: {base: nvidia-driver, spec: {version: 580.95.05}}, nodes: [ubuntu, noble], expect: warning, row: nvidiadriver-wrong-pool-image}
  host-mofed-wait:
    {release: v25.10.0, spec: {driver: {rdma: {enabled: true, useHostMofed: true}, manager: {repository: nvcr.io/nvidia/cloud-native, image: k8s-driver-manager, version: v0.9.0}}}, expect: warning, row: host-mofed-wait}
  host-mofed-mounts:
    {release: v1.11.0, spec: {driver: {rdma: {enabled: true, useHostMofed: true}}}, expect: warning, row: host-mofed-mounts}
  gfd-nodefeature-rbac:
    {release: v25.3.4, spec: {gfd: {env: [{name: USE_NODE_FEATURE_API, value: "true"}]}}, expect: warning, row: gfd-nodefeature-rbac}
  manager-env-enables-drain:
    {release: v24.9.2, spec: {driver: {manager: {env: [{name: ENABLE_GPU_POD_EVICTION, value: "true"}]}}}, expect: warning, row: manager-env-enables-drain}
  status-exporter-rbac:
    {release: v24.6.0, spec: {nodeStatusExporter: {enabled: true}}, expect: warning, row: status-exporter-rbac}
  nvidiadriver-gdrcopy-repo:
    {release: v24.3.0, spec: {driver: {useNvidiaDriverCRD: true}}, object: {base: nvidia-driver, spec: {version: 550.54.15, gdrcopy: {enabled: true, repository: nvcr.io/nvidia/cloud-native, image: gdrdrv, version: v2.4.1}, repoConfig: {name: settings}}}, cluster: [settings], expect: warning, row: nvidiadriver-gdrcopy-repo}
  nvidiadriver-gdrcopy-cert:
    {release: v24.3.0, spec: {driver: {useNvidiaDriverCRD: true}}, object: {base: nvidia-driver, spec: {version: 550.54.15, gdrcopy: {enabled: true, repository: nvcr.io/nvidia/cloud-native, image: gdrdrv, version: v2.4.1}, certConfig: {name: settings}}}, cluster: [settings], expect: warning, row: nvidiadriver-gdrcopy-cert}
  nvidiadriver-preview-licence:
    {release: v23.9.1, spec: {driver: {useNvidiaDriverCRD: true}}, object: {base: nvidia-driver, spec: {version: 535.129.03, licensingConfig: {name: settings}}}, cluster: [settings], expect: warning, row: nvidiadriver-preview-licence}
  nvidiadriver-preview-gds:
    {release: v23.9.1, spec: {driver: {useNvidiaDriverCRD: true}}, object: {base: nvidia-driver, spec: {version: 535.129.03, useOpenKernelModules: true, gds: {enabled: true, repository: nvcr.io/nvidia/cloud-native, image: nvidia-fs, version: 2.17.5}}}, expect: warning, row: nvidiadriver-preview-gds}
  nvidiadriver-preview-rhel:
    {release: v23.9.1, spec: {driver: {useNvidiaDriverCRD: true}}, object: {base: nvidia-driver, spec: {version: 535.129.03, repository: registry.example/own}}, nodes: [rhel], expect: warning, row: nvidiadriver-preview-rhel}
  cuda-workload-not-optional:
    {release: v23.9.1, spec: {validator: {cuda: {env: [{name: WITH_WORKLOAD, value: "false"}]}}}, expect: warning, row: cuda-workload-not-optional}
  sandbox-plugin-glibc:
    {release: v23.9.0, spec: {sandboxWorkloads: {enabled: true}, sandboxDevicePlugin: {enabled: true, repository: nvcr.io/nvidia, image: kubevirt-gpu-device-plugin, version: v1.2.3}}, nodes: [{base: ubuntu, labels: {nvidia.com/gpu.workload.config: vm-vgpu}}], expect: warning, row: sandbox-plugin-glibc}
  unknown-pci-id:
    {release: v23.6.0, nodes: [{base: ubuntu, labels: {nvidia.com/gpu.product: NVIDIA-L40S}}], expect: warning, row: unknown-pci-id}
  driver-550-dev-char:
    {release: v23.9.1, spec: {driver: {version: 550.54.15}}, expect: warning, row: driver-550-dev-char}
  a host driver of branch 550:
    release: v23.9.1
    spec: &host-driver {driver: {enabled: false}}
    nodes: [{base: ubuntu, labels: {nvidia.com/cuda.driver.major: "550"}}]
    expect: warning
    row: host-driver-550-dev-char
    first: DISABLE_DEV_CHAR_SYMLINK_CREATION
  driver 550 before the variable reaches the toolkit's pod:
    {release: v23.3.2, spec: {driver: {version: 550.54.15}}, expect: warning, row: driver-550-dev-char-before-23.6, lacks: DISABLE_DEV_CHAR_SYMLINK_CREATION}
  the same with a host driver:
    {release: v23.3.2, spec: *host-driver, nodes: [{base: ubuntu, labels: {nvidia.com/cuda.driver.major: "550"}}], expect: warning, row: host-driver-550-dev-char-before-23.6, lacks: DISABLE_DEV_CHAR_SYMLINK_CREATION}
  a host driver of branch 545:
    {release: v23.9.1, spec: *host-driver, nodes: [{base: ubuntu, labels: {nvidia.com/cuda.driver.major: "545"}}], expect: pass}
  one pull secret twice in a pod:
    {release: v23.9.1, spec: {validator: &pull {imagePullSecrets: [a, b]}, toolkit: {imagePullSecrets: [b]}}, expect: warning, row: duplicate-pull-secrets}
  different pull secrets: {release: v23.9.1, spec: {validator: *pull, toolkit: {imagePullSecrets: [c]}}, expect: pass}
  the pull secret of a component that is off:
    {release: v23.9.1, spec: {validator: *pull, toolkit: {enabled: false, imagePullSecrets: [b]}}, expect: pass}
  an upgrade hook with no node to run on:
    operatorVersion: v24.6.2
    values: &hook {operator: {upgradeCRD: true}}
    nodes: &closed [control-plane, {base: ubuntu, taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}]
    expect: warning
    row: upgrade-hook-untolerated
    says: v24.9.2
    gives: {operator: {upgradeCRD: false}}
  an upgrade hook with a plain node: {operatorVersion: v24.6.2, values: *hook, nodes: [control-plane, unlabelled], expect: pass}
  an upgrade hook that tolerates: {operatorVersion: v24.9.0, values: *hook, nodes: *closed, expect: pass}
  a cleanup hook with no node to run on:
    {operatorVersion: v24.6.2, values: {operator: {cleanupCRD: true}}, nodes: *closed, expect: warning, row: cleanup-hook-untolerated, says: "v24.9.2"}
  v23.3.0 through OLM:
    {release: v23.3.0, nodes: [&openshift {base: crio, labels: {node.openshift.io/os_id: rhcos}}], expect: warning, row: olm-install-23.3.0}
  v23.3.0 through Helm: {release: v23.3.0, spec: {validator: {repository: nvcr.io/nvidia, image: validator, version: v23.3.0}}, nodes: [*openshift], expect: pass}
  peermem on OpenShift:
    {release: v23.9.0, spec: {driver: {rdma: {enabled: true}}}, nodes: [*openshift], expect: warning, row: openshift-peermem-unbound}
  a precompiled driver for a 64k-page kernel:
    release: v24.9.2
    spec: {driver: {usePrecompiled: true, version: "550"}}
    nodes: [{base: ubuntu, labels: {feature.node.kubernetes.io/kernel-version.full: 5.14.0-427.el9_4.aarch64_64k}}]
    expect: warning
    row: 64k-kernel-name
  validation pods and a taint of one's own:
    release: v1.11.0
    spec: &tolerant {daemonsets: {tolerations: [{operator: Exists}]}}
    nodes: [&of-2022 {base: ubuntu, kubelet: v1.23.5, runtime: "containerd://1.5.9", taints: [{key: team, effect: NoSchedule}]}]
    expect: warning
    row: validator-pods-untolerated
  validation pods and the GPU taint:
    {release: v1.11.0, spec: *tolerant, nodes: [{<<: *of-2022, taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}], expect: pass}
  validation pods without the variable:
    {release: v1.11.0, env: {ACCEPT_NVIDIA_VISIBLE_DEVICES_ENVVAR_WHEN_UNPRIVILEGED: "false"}, expect: warning, row: validator-pods-unprivileged}
  CRI-O's hook directory: {release: v22.9.0, nodes: [crio], expect: warning, row: crio-hooks-dir}
  the hook directory on OpenShift: {release: v22.9.0, nodes: [*openshift], expect: pass}
  GDS beside RDMA:
    {release: v22.9.2, spec: {driver: {rdma: {enabled: true}}, gds: {enabled: true}}, expect: warning, row: gds-with-rdma-22.9}
  an early toolkit under cgroup v2: {spec: {toolkit: {version: 1.7.2-ubuntu18.04}}, expect: warning, row: toolkit-cgroup-v2, says: "charts before v23.6.0"}
  gds-env-ignored:
    {release: v23.3.2, spec: {gds: {enabled: true, env: [{name: HTTPS_PROXY, value: "http://proxy.example"}]}}, expect: warning, row: gds-env-ignored}
  gds-outside-openshift:
    {release: v23.3.1, spec: {gds: {enabled: true}}, expect: warning, row: gds-outside-openshift}
  certconfig-not-installed:
    {release: v22.9.2, spec: {driver: {certConfig: {name: settings}}}, cluster: [settings], expect: warning, row: certconfig-not-installed}
  daemonset-annotations-lost:
    {release: v22.9.2, spec: {daemonsets: {annotations: {team: ml}}}, expect: warning, row: daemonset-annotations-lost, says: "panics"}
  toolkit-restarts-containerd-1.6.9:
    {release: v22.9.0, expect: warning, row: toolkit-restarts-containerd-1.6.9}
  beta-runtime-class:
    {release: v1.11.1, expect: warning, row: beta-runtime-class}
  pod-security-policy-removed:
    {release: v22.9.0, spec: {psp: {enabled: true}}, expect: warning, row: pod-security-policy-removed}
  cdi-spec-0.7-containerd:
    {nodes: [{base: ubuntu, runtime: "containerd://1.7.12"}], expect: warning, row: cdi-spec-0.7-containerd}
  cdi-spec-0.7-cri-o:
    {nodes: [{base: ubuntu, runtime: "cri-o://1.29.1"}], expect: warning, row: cdi-spec-0.7-cri-o}
  cdi-mig-1.16.0:
    {release: v24.6.1, spec: {cdi: {enabled: true}, toolkit: {version: v1.16.0-ubuntu20.04}}, nodes: [*balanced], expect: warning, row: cdi-mig-1.16.0}
  cdi-two-part-driver:
    {release: v23.3.2, spec: {cdi: {enabled: true}, driver: {version: "525.60", repository: registry.example/own}}, expect: warning, row: cdi-two-part-driver}
  mig-profile-of-v23.3.0:
    {release: v22.9.2, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.5gb.me}}], expect: warning, row: mig-profile-of-v23.3.0}
  mig-profile-of-v23.6.0:
    {release: v22.9.2, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.12gb.me}}], expect: warning, row: mig-profile-of-v23.6.0}
  mig-profile-of-v24.3.0:
    {release: v22.9.2, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-enabled}}], expect: warning, row: mig-profile-of-v24.3.0}
  mig-profile-of-v24.6.0:
    {release: v22.9.2, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.18gb}}], expect: warning, row: mig-profile-of-v24.6.0}
  mig-profile-of-v24.9.0:
    {release: v22.9.2, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.36gb}}], expect: warning, row: mig-profile-of-v24.9.0}
  mig-profile-of-v25.3.0:
    {release: v22.9.2, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.23gb}}], expect: warning, row: mig-profile-of-v25.3.0}
  mig-profile-of-v25.3.3:
    {release: v22.9.2, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.24gb-me}}], expect: warning, row: mig-profile-of-v25.3.3}
  mig-profile-of-v25.10.0:
    {release: v22.9.2, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.34gb}}], expect: warning, row: mig-profile-of-v25.10.0}
  a row about the driver, for an NVIDIADriver:
    {release: v23.9.1, object: {base: nvidia-driver, spec: {version: 550.54.15}}, expect: warning, row: driver-550-dev-char}
  a row about the driver, for the default NVIDIADriver:
    {object: {base: nvidia-driver, spec: {default: true, version: 580.65.06}}, nodes: [*balanced], expect: warning, row: cdmm-with-mig}
  the empty name that the chart writes: {release: v22.9.2, spec: {driver: {certConfig: {name: ""}}}, expect: pass}
  a MIG profile of one's own:
    {release: v25.3.2, spec: {migManager: {config: {name: settings}}}, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.34gb}}], expect: pass}
  a row that a working node refutes: {nodes: [{base: working, kubelet: v1.33.2-gke.100}], running: {}, expect: pass}
  the same node under other settings: {nodes: [{base: working, kubelet: v1.33.2-gke.100}], running: {env: {RUNTIME_CONFIG_SOURCE: file}}, expect: warning}

platform-owns-stack:
  Talos 1.13 with its own link: {spec: {driver: {enabled: false}, toolkit: {enabled: false}}, nodes: [{base: talos, os: Talos (v1.13.8)}], expect: pass}
  an old release on Talos: {release: v24.9.0, spec: {driver: {enabled: false}, toolkit: {enabled: false}}, nodes: [talos], expect: warning, row: talos-old-validator}
  COS without the toolkit: {spec: {driver: {enabled: false}, toolkit: {enabled: false}}, nodes: [cos], expect: warning, row: cos-without-toolkit}
  a stock node: {expect: pass}
  the toolkit on Talos: {spec: &no-driver {driver: {enabled: false}}, nodes: [talos], expect: warning, row: talos-toolkit}
  the driver on Talos: {nodes: [talos], expect: warning, row: talos-driver, also: [driver-image-missing]}
  Talos' directory: {spec: &neither {<<: *no-driver, toolkit: {enabled: false}}, nodes: [talos], expect: warning, row: talos-driver-directory}
  Talos as documented: {spec: {<<: *neither, hostPaths: {driverInstallDir: /usr/local}}, nodes: [talos], expect: pass}
  the toolkit on Bottlerocket: {spec: *no-driver, nodes: [bottlerocket], expect: warning, row: bottlerocket-stack}
  the plugin on Bottlerocket: {spec: *neither, nodes: [bottlerocket], expect: warning, row: bottlerocket-plugin}
  the driver on COS: {nodes: [cos], expect: warning, row: cos-driver, also: [driver-image-missing]}
  the directories of COS: {spec: *no-driver, nodes: [cos], expect: warning, row: cos-directories}
  COS as documented:
    {spec: {<<: *no-driver, toolkit: {installDir: &nvidia /home/kubernetes/bin/nvidia}, hostPaths: {driverInstallDir: *nvidia}}, nodes: [cos], expect: pass}
  Flatcar: {nodes: [{base: ubuntu, os: Flatcar Container Linux by Kinvolk 4152.2.3 (Oklo)}], expect: warning, row: flatcar-stack}
  the GPU image of EKS: {nodes: [{base: eks, os: Amazon Linux 2023.7.20250609, handlers: [nvidia]}], expect: warning, row: eks-gpu-image}
  the GPU image of AKS: {nodes: [{base: aks, handlers: [nvidia-container-runtime]}], expect: warning, row: aks-gpu-image}
  a plain AKS image: {nodes: [aks], expect: pass}
