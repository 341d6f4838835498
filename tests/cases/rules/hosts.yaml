# With host facts: the rules that need them, and the guesses that they replace.
host-driver-missing:
  none on the host: {spec: &off {driver: {enabled: false}}, nodes: [{base: ubuntu, host: bare-host}], expect: error, gives: {driver: {enabled: true}}}
  before NFD has run: {spec: *off, nodes: [{base: unlabelled, host: bare-host}, {base: unlabelled, host: cpu-host}], expect: error, says: node node-1}
  no GPU either: {spec: *off, nodes: [{base: unlabelled, host: cpu-host}], expect: pass}
  NFD's label outweighs the bus: {spec: *off, nodes: [{base: ubuntu, host: cpu-host}], expect: error}
  NFD has seen no GPU: {spec: *off, nodes: [{base: scanned, gpu: false, host: bare-host}], expect: pass}
  the host has one: {spec: *off, nodes: [{base: ubuntu, host: driver-host}], expect: pass}
  no facts: {spec: *off, expect: pass}
  nvidia-smi could not be read: {spec: *off, nodes: [{base: ubuntu, host: {base: bare-host, smi: {/usr/bin: unknown}}}], expect: pass}
  facts from another kernel: {spec: *off, nodes: [{base: ubuntu, host: {base: bare-host, kernel: 5.15.0-100-generic}}], expect: pass}
  no image to turn to: {spec: *off, nodes: [{base: debian, host: bare-host}], expect: error, gives: none, first: install the NVIDIA driver}
  a module without nvidia-smi: {spec: *off, nodes: [{base: ubuntu, host: {base: driver-host, smi: {/usr/bin: "?"}}}], expect: error, first: the package that has nvidia-smi}
  a link to nothing: {spec: *off, nodes: [{base: ubuntu, host: {base: bare-host, smi: {/usr/bin: broken}}}], expect: error, says: link to nothing}
  a folder that this release knows: {spec: *off, nodes: [&flatcar {base: ubuntu, host: {base: driver-host, smi: {/usr/bin: "?", /opt/bin: program}}}], expect: pass}
  a folder that it does not: {release: v25.10.1, spec: *off, nodes: [*flatcar], expect: error, gives: {hostPaths: {driverInstallDir: /opt}}}
  the release is unknown: {release: unknown, spec: *off, nodes: [*flatcar], expect: pass}
  WSL2: {release: v25.3.2, spec: *off, nodes: [{base: ubuntu, host: {base: cpu-host, platform: wsl, smi: {/usr/lib/wsl/lib: program}, libraries: [""]}}], expect: pass}
  Google's installer comes later: {spec: *off, nodes: [{base: gke, host: bare-host}], expect: warning, says: another installer}
  a folder that the probe does not know:
    {spec: {driver: {enabled: false}, hostPaths: {driverInstallDir: /srv/driver}}, nodes: [{base: ubuntu, host: {base: driver-host, smi: {/usr/bin: "?"}}}], expect: pass}
  an NVIDIADriver serves it: {release: v25.3.2, spec: *off, nodes: [{base: ubuntu, host: bare-host}], cluster: [nvidia-driver], expect: pass}
  kept away by a label: {nodes: [{base: ubuntu, labels: {nvidia.com/gpu.deploy.driver: "false"}, host: bare-host}], expect: warning, first: gpu.deploy.driver=true}
  a control plane that sees the workers' GPUs: {spec: *off, nodes: [{base: control-plane, gpu: true, host: bare-host}, {base: ubuntu, host: driver-host}], expect: pass}
  and is tolerated: {spec: {driver: {enabled: false}, daemonsets: {tolerations: [{operator: Exists}]}}, nodes: [{base: control-plane, gpu: true, host: bare-host}], expect: error}
  files without a module: {spec: *off, nodes: [{base: ubuntu, host: {base: driver-host, modules: [], moduleVersion: "?"}}], expect: warning, says: not loaded}
  a module without libraries: {spec: *off, nodes: [{base: ubuntu, host: {base: driver-host, libraries: []}}], expect: warning, says: libnvidia-ml}
  passthrough needs none:
    {spec: {driver: {enabled: false}, sandboxWorkloads: {enabled: true, defaultWorkload: vm-passthrough}}, nodes: [{base: ubuntu, host: bare-host}], expect: pass}
  only the operator's is there: {spec: *off, nodes: [{base: working, host: operator-host}], expect: warning, says: only driver}
  someone else's container: {spec: *off, running: {}, nodes: [{base: working, host: operator-host}], expect: pass}

driver-preinstalled-label:
  facts show none: {nodes: [{base: ubuntu, labels: &preinstalled {nvidia.com/gpu.deploy.driver: pre-installed}, host: bare-host}], expect: error, first: kubectl label}
  facts show one: {nodes: [{base: ubuntu, labels: *preinstalled, host: driver-host}], expect: pass}

host-driver-mismatch:
  upgraded without a reboot: {spec: *off, nodes: [{base: ubuntu, host: &upgraded {base: driver-host, libraries: [580.82.07]}}], expect: error, says: module 570.172.08}
  one of two libraries matches: {spec: *off, nodes: [{base: ubuntu, host: {base: driver-host, libraries: [535.1.02, 570.172.08]}}], expect: pass}
  a library without a version: {spec: *off, nodes: [{base: ubuntu, host: {base: driver-host, libraries: [""]}}], expect: pass}
  the module is the operator's: {nodes: [{base: working, host: {base: operator-host, smi: {/usr/bin: program}, libraries: [535.1.02]}}], expect: pass}
  it cannot be unloaded: {nodes: [{base: ubuntu, host: *upgraded}], expect: warning, says: nvidia_drm}
  an old validator waits on it: {release: v24.3.0, nodes: [{base: ubuntu, host: {base: bare-host, smi: {/usr/bin: broken}}}], expect: warning, says: cannot work}
  for an NVIDIADriver: {object: nvidia-driver, spec: {driver: {useNvidiaDriverCRD: true}}, nodes: [{base: ubuntu, host: *upgraded}], expect: warning}

driver-host-conflict:
  old libraries and a toolkit:
    {nodes: [{base: ubuntu, host: &stale {base: bare-host, libraries: [535.183.01], toolkit: /usr/bin/nvidia-container-runtime}}], expect: warning, says: 535.183.01}
  with the host's toolkit in use: {spec: {toolkit: {enabled: false}}, nodes: [{base: ubuntu, host: *stale}], expect: warning}
  old libraries alone: {nodes: [{base: ubuntu, host: {base: bare-host, libraries: [535.183.01]}}], expect: pass}
  facts refute the handler's hint: {nodes: [{base: noble, handlers: [runc, nvidia], host: bare-host}], expect: pass}
  the driver pod steps aside: {nodes: [{base: ubuntu, host: driver-host}], expect: warning, says: driver.version is ignored}
  the operator's own is no host driver: {nodes: [{base: working, host: operator-host}], expect: pass}
  an NVIDIADriver steps aside: {object: nvidia-driver, spec: {driver: {useNvidiaDriverCRD: true}}, nodes: [{base: ubuntu, host: driver-host}], expect: warning}
  an NVIDIADriver beside old libraries: {object: nvidia-driver, spec: {driver: {useNvidiaDriverCRD: true}}, nodes: [{base: ubuntu, host: *stale}], expect: warning}

driver-image-missing:
  facts show a host driver: {nodes: [{base: debian, host: driver-host}], expect: pass}
  its module is not loaded yet: {nodes: [{base: debian, host: {base: driver-host, modules: [], moduleVersion: "?"}}], expect: warning}
  facts show none: {nodes: [{base: debian, host: bare-host}], expect: error, gives: none, first: then set driver.enabled=false, lacks: --probe}
  the probe has not reported: {nodes: [debian], expect: error, says: no fresh facts}
  facts could overturn it: {nodes: [debian], unknown: [HostFacts], expect: error, says: probe.enabled=true}
  facts show where the GPU is: {nodes: [{base: kind, host: bare-host}, {base: unlabelled, host: cpu-host}], expect: error}
  facts show where it is not: {nodes: [{base: kind, host: cpu-host}, unlabelled], expect: pass}

driver-gpu-unsupported:
  Pascal by its PCI ID: {nodes: [{base: unlabelled, host: {base: bare-host, pci: [&gtx {class: "0300", id: 1b80, count: 1}]}}], expect: error, first: driver.version=580}
  Turing between two ranges of Ampere: {nodes: [{base: unlabelled, host: {base: bare-host, pci: [{class: "0300", id: "2184", count: 1}]}}], expect: pass}
  an ID in a gap: {nodes: [{base: unlabelled, host: {base: bare-host, pci: [{class: "0300", id: "1500", count: 1}]}}], expect: pass}
  an old card beside a new one: {nodes: [{base: unlabelled, host: {base: bare-host, pci: [*gtx, {class: "0302", id: 20f1, count: 1}]}}], expect: warning, says: only the others}
  the card was swapped since its labels: {nodes: [{base: pascal, host: bare-host}], expect: pass}

driver-signature-required:
  lockdown: {nodes: [&locked {base: ubuntu, host: {base: bare-host, lockdown: integrity, secureBoot: true}}], expect: error, says: Secure Boot}
  sig_enforce alone: {nodes: [{base: ubuntu, host: {base: bare-host, signaturesEnforced: true}}], expect: error, says: sig_enforce}
  Secure Boot without lockdown: {nodes: [{base: ubuntu, host: {base: bare-host, secureBoot: true}}], expect: pass}
  Secure Boot, and lockdown unknown: {nodes: [{base: ubuntu, host: {base: bare-host, secureBoot: true, lockdown: "?"}}], expect: warning}
  precompiled: {spec: {driver: {usePrecompiled: true, version: "580"}}, nodes: [*locked], expect: pass}
  an image of one's own: {spec: {driver: {repository: example.test/gpu}}, nodes: [*locked], expect: warning}
  the host's signed driver: {nodes: [{base: ubuntu, host: {base: driver-host, lockdown: integrity}}], expect: pass}
  an NVIDIADriver: {object: {base: nvidia-driver, spec: {default: true}}, spec: {driver: {useNvidiaDriverCRD: true}}, nodes: [*locked], expect: error}

gpu-held-by-other-driver:
  nouveau in use:
    {spec: &manager {driver: {manager: {repository: nvcr.io/nvidia/cloud-native, image: k8s-driver-manager, version: v0.12.0}}}, nodes: [&desktop {base: ubuntu, host: {base: bare-host, modules: [nouveau], nouveauInUse: true}}], expect: error, first: blacklist}
  an earlier manager may free it: {spec: {driver: {manager: {repository: nvcr.io/nvidia/cloud-native, image: k8s-driver-manager, version: v0.11.0}}}, nodes: [*desktop], expect: warning}
  nouveau idle: {spec: *manager, nodes: [{base: ubuntu, host: {base: bare-host, modules: [nouveau]}}], expect: pass}
  nova: {nodes: [{base: ubuntu, host: {base: bare-host, modules: [nova_core]}}], expect: warning, says: nova_core}
  vfio against the host's driver:
    {spec: *off, nodes: [{base: ubuntu, host: {base: driver-host, pci: [&passed {class: "0302", id: 20f1, driver: vfio-pci, count: 1}]}}], expect: error, says: vfio-pci}
  one GPU is left to it: {spec: *off, nodes: [{base: ubuntu, host: {base: driver-host, pci: [*passed, {class: "0302", id: 20f1, driver: nvidia, count: 1}]}}], expect: pass}
  the operator's driver unbinds it: {nodes: [{base: ubuntu, host: {base: bare-host, pci: [*passed]}}], expect: pass}

fabric-manager-missing:
  not installed: {spec: *off, nodes: [{base: ubuntu, host: switch-host}], expect: error, says: system not yet initialized}
  stopped: {spec: *off, nodes: [{base: ubuntu, host: {base: switch-host, fabricManager: stopped}}], expect: warning, first: systemctl}
  running: {spec: *off, nodes: [{base: ubuntu, host: {base: switch-host, fabricManager: running}}], expect: pass}
  the driver pod may yet take over: {nodes: [{base: ubuntu, host: {base: switch-host, modules: [], moduleVersion: "?"}}], expect: warning}
  processes are hidden: {spec: *off, nodes: [{base: ubuntu, host: {base: switch-host, fabricManager: "?"}}], expect: pass}
  the operator's driver brings one: {nodes: [{base: ubuntu, host: {base: switch-host, smi: {/usr/bin: "?"}}}], expect: pass}
  an old chipset's bridge: {spec: *off, nodes: [{base: ubuntu, host: {base: driver-host, pci: [{class: "0680", id: "0373", count: 1}]}}], expect: pass}

containerd-second:
  toolkit 1.17 beside Docker:
    release: v25.3.2
    env: &addon {CONTAINERD_SOCKET: /var/snap/microk8s/common/run/containerd.sock, CONTAINERD_CONFIG: /var/snap/microk8s/current/args/containerd-template.toml}
    nodes: [{base: microk8s, host: microk8s-docker-host}]
    expect: error
    says: Docker
  its config leaves CRI on: {release: v25.3.2, env: *addon, nodes: [{base: microk8s, host: {base: microk8s-docker-host, stockConfigDisablesCri: false}}], expect: warning}
  toolkit 1.16: {release: v24.6.2, env: *addon, nodes: [{base: microk8s, host: microk8s-docker-host}], expect: pass}
  k3s with the socket alone:
    {env: &k3s {CONTAINERD_SOCKET: /run/k3s/containerd/containerd.sock}, nodes: [{base: k3s, host: k3s-docker-host}], expect: warning, first: CONTAINERD_CONFIG=/var/lib/rancher}
  k3s alone: {env: *k3s, nodes: [{base: k3s, host: k3s-host}], expect: pass}
  the kubelet shares Docker's: {nodes: [{base: ubuntu, host: {base: bare-host, docker: true}}], expect: pass}

known-issue:
  facts show no second containerd: {release: v25.3.2, env: *addon, nodes: [{base: microk8s, host: microk8s-host}], expect: pass}
  facts show no leftover: {release: v22.9.1, spec: *off, env: {CONTAINERD_SET_AS_DEFAULT: "1"}, nodes: [{base: ubuntu, host: driver-host}], expect: pass}

containerd-socket:
  facts confirm k3s: {nodes: [{base: k3s, host: k3s-host}], expect: error, adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG]}
  the stock socket is Docker's: {nodes: [{base: k3s, host: k3s-docker-host}], expect: warning, adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG]}
  the stock folder leads to k3s': {nodes: [{base: k3s, host: {base: k3s-host, sockets: {/run/containerd/containerd.sock: kubelet}}}], expect: pass}
  k0s on the host's containerd: {nodes: [{base: k0s, host: bare-host}], expect: pass}
  k0s on its own: {nodes: [{base: k0s, host: {base: k3s-host, socket: /run/k0s/containerd.sock, sockets: {/run/k3s/containerd/containerd.sock: missing}}}], expect: error}
  a socket that no Node field shows:
    nodes: [&moved {base: ubuntu, host: {base: bare-host, socket: /run/my/containerd.sock, sockets: {/run/containerd/containerd.sock: missing}, config: /etc/my/config.toml}}]
    expect: error
    first: CONTAINERD_SOCKET=/run/my/containerd.sock and CONTAINERD_CONFIG=/etc/my/config.toml
  a path that the probe does not know: {env: {CONTAINERD_SOCKET: /srv/containerd.sock}, nodes: [{base: ubuntu, host: bare-host}], expect: warning, says: unless that leads}

containerd-config:
  facts show another file: {env: {CONTAINERD_SOCKET: /run/my/containerd.sock}, nodes: [*moved], expect: warning, first: CONTAINERD_CONFIG=/etc/my/config.toml}
  which imports the drop-in: {nodes: [{base: ubuntu, host: {base: bare-host, config: /etc/my/config.toml, imports: ["/etc/containerd/conf.d/*.toml"]}}], expect: pass}

runtime-handler-missing:
  no toolkit on the host: {spec: &no-toolkit {toolkit: {enabled: false}}, nodes: [{base: ubuntu, host: bare-host}], expect: error, gives: {toolkit: {enabled: true}}}
  one that is not configured: {spec: *no-toolkit, nodes: [{base: ubuntu, host: {base: bare-host, toolkit: /usr/bin/nvidia-container-runtime}}], expect: warning}
  a handler without its program:
    {spec: *no-toolkit, nodes: [{base: ubuntu, host: {base: bare-host, handlers: {nvidia: {binary: /usr/bin/nvidia-container-runtime, present: false}}}}], expect: error}
  the config is closed to the probe: {spec: *no-toolkit, nodes: [{base: ubuntu, host: {base: bare-host, handlers: "?"}}], expect: pass}

toolkit-leftover:
  the default runtime of an old release: {release: v22.9.1, spec: *off, nodes: [{base: ubuntu, host: leftover-host}], expect: error, first: config.toml}
  a later release replaces it: {spec: *off, nodes: [{base: ubuntu, host: leftover-host}], expect: warning, says: until the toolkit pod}
  no handler leads there: {release: v22.9.1, spec: *off, nodes: [{base: ubuntu, host: {base: leftover-host, handlers: {nvidia: "?"}}}], expect: pass}
  its root is the host's: {release: v22.9.1, spec: *off, nodes: [{base: ubuntu, host: {base: leftover-host, operatorToolkit: {driverRoot: /}}}], expect: pass}
  the operator's driver will fill it: {nodes: [{base: ubuntu, host: {base: leftover-host, smi: {/usr/bin: "?"}}}], expect: pass}

toolkit-folder-locked:
  a read-only /usr: {nodes: [&immutable {base: ubuntu, host: {base: bare-host, folders: {/usr: ro}}}], expect: error, gives: {toolkit: {installDir: /opt/nvidia}}}
  with /usr/local linked out of it: {nodes: [{base: ubuntu, host: {base: bare-host, folders: {/usr: ro, /usr/local: rw}}}], expect: pass}
  noexec: {spec: {toolkit: {installDir: /var/lib/nvidia}}, nodes: [{base: ubuntu, host: {base: bare-host, folders: {/var: noexec}}}], expect: error, says: noexec}
  deeper than links are followed: {spec: {toolkit: {installDir: /usr/share/gpu/tools}}, nodes: [*immutable], expect: warning}
  a read-only config: {nodes: [{base: ubuntu, host: {base: bare-host, folders: {/etc: ro}}}], expect: error, says: /etc/containerd}
  a noexec config is none: {nodes: [{base: ubuntu, host: {base: bare-host, folders: {/etc: noexec}}}], expect: pass}
  a folder that could not be read: {nodes: [{base: ubuntu, host: {base: bare-host, folders: {/usr: ro, /usr/local: unknown}}}], expect: pass}

host-unprepared:
  unregistered RHEL:
    {nodes: [&unregistered {base: rhel, host: {base: bare-host, paths: &rhel-paths {/etc/yum.repos.d/redhat.repo: missing, /etc/pki/entitlement: folder}}}], expect: error, row: rhel-subscription}
  with sources of its own: {spec: &sources {driver: {repoConfig: {configMapName: packages}}}, unknown: [ConfigMap], nodes: [*unregistered], expect: pass}
  which an earlier release ignores: {release: v26.3.3, spec: *sources, unknown: [ConfigMap], nodes: [*unregistered], expect: error, row: rhel-subscription-despite-sources}
  under CRI-O: {nodes: [{base: rhel, runtime: "cri-o://1.33.1", host: {base: bare-host, paths: *rhel-paths}}], expect: pass}
  with the host's driver: {nodes: [{base: rhel, host: {base: driver-host, paths: *rhel-paths}}], expect: pass}
  an NVIDIADriver on it: {object: nvidia-driver, spec: {driver: {useNvidiaDriverCRD: true}}, nodes: [*unregistered], expect: error, row: rhel-subscription}
  no entitlement:
    {nodes: [{base: rhel, host: {base: bare-host, entitled: false, paths: {/etc/yum.repos.d/redhat.repo: file, /etc/pki/entitlement: folder}}}], expect: warning, row: rhel-entitlement}
  SLES:
    {spec: &own {driver: {repository: example.test/gpu}}, nodes: [{base: ubuntu, os: SUSE Linux Enterprise Server 15 SP6, host: &suse {base: bare-host, paths: {/etc/zypp/credentials.d: missing}}}], expect: error, row: suse-credentials}
  SL Micro:
    {spec: *own, nodes: [{base: scanned, labels: {feature.node.kubernetes.io/system-os_release.ID: sl-micro}, host: *suse}], expect: error, row: suse-micro-credentials}
  no memory hotplug: {release: v25.10.1, nodes: [&small {base: ubuntu, host: {base: bare-host, paths: {/sys/devices/system/memory/auto_online_blocks: missing}}}], expect: error, row: memory-hotplug}
  which v26.7.0 does without: {nodes: [*small], expect: pass}
  no firmware loader: {nodes: [{base: ubuntu, host: {base: bare-host, paths: {/sys/module/firmware_class/parameters/path: missing}}}], expect: error, row: firmware-path}
  a B200 without the InfiniBand modules:
    {nodes: [{base: ubuntu, host: {base: bare-host, pci: &b200 [{class: "0302", id: "2901", driver: "", count: 8}], infinibandModules: false}}], expect: warning, row: nvlink5-modules}
  a B200 with them: {nodes: [{base: ubuntu, host: {base: bare-host, pci: *b200, infinibandModules: true}}], expect: pass}
  another GPU without them: {nodes: [{base: ubuntu, host: {base: bare-host, infinibandModules: false}}], expect: pass}
  no DMI: {release: v24.6.2, nodes: [{base: ubuntu, host: {base: bare-host, paths: {/sys/class/dmi/id: missing}}}], expect: warning, row: dmi}
  no place for features:
    {nodes: [{base: ubuntu, host: {base: bare-host, paths: {/etc/kubernetes/node-feature-discovery/features.d: missing}, folders: {/etc/kubernetes: ro}}}], expect: warning, row: features-folder}
  no modules:
    spec: &passthrough {sandboxWorkloads: {enabled: true, defaultWorkload: vm-passthrough}, vfioManager: {enabled: true}}
    nodes: [{base: ubuntu, host: {base: bare-host, paths: {/lib/modules: missing}}}]
    expect: error
    row: vfio-modules
  no IOMMU: {spec: *passthrough, nodes: [&plain {base: ubuntu, host: {base: bare-host, iommu: false}}], expect: error, row: iommu}
  which containers do not need: {nodes: [*plain], expect: pass}
  no /dev/vfio:
    spec: {sandboxWorkloads: {enabled: true, defaultWorkload: vm-vgpu}, vgpuManager: {enabled: true, repository: example.test, image: vgpu, version: 580.1.02}}
    nodes: [{base: ubuntu, host: {base: bare-host, paths: {/dev/vfio: missing}}}]
    expect: error
    row: vgpu-manager-paths
  the vGPU manager without a firmware loader:
    spec: {sandboxWorkloads: {enabled: true, defaultWorkload: vm-vgpu}, vgpuManager: {enabled: true, repository: example.test, image: vgpu, version: 580.1.02}}
    nodes: [{base: ubuntu, host: {base: bare-host, paths: {/sys/module/firmware_class/parameters/path: missing}}}]
    expect: error
    row: vgpu-manager-firmware-path
  an old glibc under the MIG manager:
    {spec: {driver: {enabled: false}, migManager: {repository: nvcr.io/nvidia/cloud-native, image: k8s-mig-manager, version: v0.13.1}}, nodes: [{base: ubuntu, host: {base: driver-host, glibc: "2.31"}}], expect: warning, row: mig-manager-glibc}
  an old glibc under the toolkit: {release: v25.3.2, nodes: [&ancient {base: rhel, host: &old-glibc {base: bare-host, glibc: "2.17"}}], expect: warning, row: toolkit-glibc, says: -ubi8}
  the tag that was built for it: {release: v25.3.2, spec: {toolkit: {version: v1.17.8-ubi8}}, nodes: [*ancient], expect: pass}
  a toolkit that picks that build by itself: {nodes: [*ancient], expect: pass}
  which it does only where rpm is: {nodes: [{base: ubuntu, host: *old-glibc}], expect: warning, row: toolkit-glibc-without-rpm}
  a moved kubelet:
    {nodes: [&moved-kubelet {base: ubuntu, host: {base: bare-host, kubeletRoot: /data/kubelet, paths: {/var/lib/kubelet/pod-resources: missing}}}], expect: warning, row: kubelet-root}
  with the default that the CRD fills in: {spec: {hostPaths: {kubeletRootDir: /var/lib/kubelet}}, nodes: [*moved-kubelet], expect: warning, row: kubelet-root}
  with its own folder named: {spec: {hostPaths: {kubeletRootDir: /data/kubelet}}, nodes: [*moved-kubelet], expect: pass}

platform-owns-stack:
  no install directory helps Talos before 1.13:
    {spec: &hosted {driver: {enabled: false}, toolkit: {enabled: false}}, nodes: [talos], expect: warning, row: talos-driver-directory, gives: none, first: Talos 1.13 or later}
  nor does a later chart: {release: v25.10.1, spec: *hosted, nodes: [talos], expect: warning, row: talos-old-validator, gives: none, lacks: driverInstallDir}
  only a recent Bottlerocket can stop its plugin: {spec: *hosted, nodes: [bottlerocket], expect: warning, row: bottlerocket-plugin, says: from Bottlerocket 1.63}
  COS before CDI was the default: {release: v25.3.2, spec: *off, nodes: [cos], expect: warning, row: cos-directories, says: cdi.default=true}

node-labels-missing:
  a GPU that NFD has not labelled: {nodes: [{base: scanned, gpu: false, host: bare-host}], expect: warning, says: pci-10de.present}

gpu-nodes-undetected:
  facts show no GPU: {audit: true, nodes: [{base: unlabelled, host: cpu-host}], expect: warning, says: PCI bus}

operand-failing:
  facts choose Secure Boot:
    {crash: &unloadable [driver-pod, nvidia-driver-ctr, Unable to load the kernel module], nodes: [{base: ubuntu, host: {base: bare-host, secureBoot: true, lockdown: "?"}}], expect: error, says: Secure Boot, lacks: nouveau}
  facts choose nouveau:
    {crash: *unloadable, nodes: [{base: ubuntu, host: {base: bare-host, pci: [{class: "0302", id: 20f1, driver: nouveau, count: 1}]}}], expect: error, says: nouveau, lacks: Secure Boot}
