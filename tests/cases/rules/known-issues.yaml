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
  GKE without a source: {nodes: [gke], expect: warning, row: gke-config-source}
  GKE with one: {env: {RUNTIME_CONFIG_SOURCE: file}, nodes: [gke], expect: pass}
  containerd 2.3.4: {nodes: [{base: noble, runtime: "containerd://2.3.4"}], expect: warning, row: containerd-2.3-drop-in}
  containerd 2.3.5: {nodes: [{base: noble, runtime: "containerd://2.3.5"}], expect: pass}
  k0s without a drop-in: {nodes: [k0s], expect: warning, row: k0s-drop-in}
  RDMA devices:
    release: v26.3.2
    spec: {devicePlugin: {image: "registry.example/plugin:v0.19.2"}}
    nodes: [{base: ubuntu, labels: {feature.node.kubernetes.io/rdma.capable: "true"}}]
    expect: warning
    row: rdma-devices-injected
  peermem: {release: v26.3.0, spec: {driver: {rdma: {enabled: true}}}, expect: warning, row: peermem-not-reloaded}
  the MIG manager on RHEL 8:
    release: v26.3.0
    spec: {driver: {enabled: false}, migManager: {image: "registry.example/mig:v0.13.1"}}
    nodes: [{base: rhel, os: Red Hat Enterprise Linux 8.10 (Ootpa)}]
    expect: warning
    row: mig-manager-glibc
  SELinux: {release: v25.10.1, nodes: [{base: rhel, labels: {feature.node.kubernetes.io/selinux.enabled: "true"}}], expect: warning, row: selinux-hides-mig}
  toolkit 1.18.0: {release: v25.10.0, expect: warning, row: toolkit-drops-imports}
  CRI-O: {release: v25.10.0, nodes: [crio], expect: warning, row: crio-init-errors}
  vGPU on an RTX PRO 6000:
    release: v25.10.0
    spec: {sandboxWorkloads: {enabled: true}, vgpuDeviceManager: {enabled: true}}
    nodes: [{base: ubuntu, labels: {nvidia.com/gpu.product: NVIDIA-RTX-PRO-6000, nvidia.com/gpu.workload.config: vm-vgpu}}]
    expect: warning
    row: mig-vgpu-rtx-pro-6000
  MIG beside whole GPUs:
    {release: v25.3.1, spec: {mig: {strategy: mixed}}, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: custom}}], expect: warning, row: mig-beside-whole-gpus}
  MIG on every GPU: {release: v25.3.1, spec: {mig: {strategy: mixed}}, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.5gb}}], expect: pass}
  CDI on RKE2: {release: v25.3.2, spec: {cdi: {enabled: true}}, env: *k3s, nodes: [rke2], expect: warning, row: cdi-on-rke2}
  GDS on Grace: {release: v25.3.2, spec: {driver: &r580 {version: 580.65.06}, gds: {enabled: true}}, nodes: [gh200], expect: warning, row: cdmm-with-gds}
  MIG on Grace:
    {release: v25.3.2, spec: {driver: *r580}, nodes: [&balanced {base: gh200, labels: {nvidia.com/mig.config: all-balanced}}], expect: warning, row: cdmm-with-mig}
  all-balanced on Grace: {release: v24.3.0, nodes: [*balanced], expect: warning, row: gh200-all-balanced}
  the vGPU manager on Grace:
    {release: v24.3.0, spec: {sandboxWorkloads: {enabled: true}, vgpuManager: {enabled: true}}, nodes: [gh200], expect: warning, row: vgpu-manager-open-modules}
  an old EKS: {release: v23.9.2, nodes: [{base: eks, kubelet: v1.24.17-eks-5e0fdde}], expect: warning, row: eks-pod-security-policy}
  the MIG profiles of 525: {release: v22.9.2, nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.10gb}}], expect: warning, row: r525-mig-profiles}

platform-owns-stack:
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
