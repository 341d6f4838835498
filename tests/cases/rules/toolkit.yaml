containerd-socket:
  a stock node: {expect: pass}
  k3s without a socket: {nodes: [k3s], expect: error, adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG], says: /run/k3s/containerd/containerd.sock}
  k3s beside RKE2, with other variables: {env: {DEBUG: "1"}, nodes: [k3s, rke2], expect: error, adds: [CONTAINERD_SOCKET]}
  k3s with no toolkit section: {spec: {toolkit: null}, nodes: [k3s], expect: error, adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG]}
  k3s on a first install: {nodes: [{base: k3s, gpu: false}], expect: error, adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG]}
  k3s with its socket: {env: &k3s {CONTAINERD_SOCKET: /run/k3s/containerd/containerd.sock}, nodes: [k3s], expect: pass}
  the same through /var/run: {env: {CONTAINERD_SOCKET: /var/run/k3s//containerd/containerd.sock}, nodes: [k3s], expect: pass}
  a wrong socket is not overwritten: {env: {CONTAINERD_SOCKET: /run/containerd/containerd.sock}, nodes: [k3s], expect: error}
  an empty socket is not overwritten: {env: {CONTAINERD_SOCKET: ""}, nodes: [k3s], expect: error}
  no repair beside a template: {env: &template {CONTAINERD_CONFIG: /var/lib/rancher/k3s/agent/etc/containerd/config.toml.tmpl}, nodes: [k3s], expect: error}
  no repair with another install directory: {spec: {toolkit: {installDir: /opt/nvidia}}, nodes: [k3s], expect: error}
  no repair with another class: {spec: {operator: {runtimeClass: gpu}}, nodes: [k3s], expect: error}
  no repair on v25.3.3: {release: v25.3.3, nodes: [k3s], expect: error, also: [known-issue], says: v25.3.4}
  no repair of a demoted finding: {nodes: [{base: k3s, gpu: false, labels: {feature.node.kubernetes.io/cpu-model.id: "1"}}], expect: warning}
  no repair once the config rule is waived: {ignore: [containerd-config], nodes: [microk8s], expect: error}
  no repair beside a source of the user's own:
    {env: {RUNTIME_CONFIG_SOURCE: file=/etc/containerd/config.toml}, nodes: [microk8s], expect: error, also: [containerd-config]}
  a toolkit that restarts nothing: {env: {RUNTIME_RESTART_MODE: none}, nodes: [k3s], expect: warning, says: does not connect}
  the same by the older name: {release: v24.6.2, env: {CONTAINERD_RESTART_MODE: none}, nodes: [k3s], expect: warning}
  the older name once it is ignored: {env: {CONTAINERD_RESTART_MODE: none}, nodes: [k3s], expect: error, adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG]}
  a toolkit Pod that restarts nothing:
    object: {base: toolkit-pod, spec: {containers: [{name: nvidia-container-toolkit-ctr, env: [{name: RUNTIME_RESTART_MODE, value: none}]}]}}
    nodes: [k3s]
    expect: warning
  k3s on the host's containerd: {nodes: [k3s-external], expect: pass}
  k3s told of another endpoint:
    {nodes: [{base: k3s, annotations: {k3s.io/node-args: '["agent","--container-runtime-endpoint","/run/containerd/containerd.sock"]'}}], expect: pass}
  k3s on Docker: {nodes: [{base: k3s, runtime: "docker://27.0.1"}], expect: pass}
  k3s under NRI: {spec: &nri {cdi: {nriPluginEnabled: true}}, nodes: [k3s], expect: pass}
  k3s with the toolkit off: {spec: {toolkit: {enabled: false}}, nodes: [k3s], expect: pass}
  k3s' socket on a stock node: {env: *k3s, expect: error}
  a private socket on a stock node: {env: {CONTAINERD_SOCKET: /data/containerd.sock}, expect: pass}
  k0s: {nodes: [k0s], expect: warning}
  k3d: {nodes: [k3d], expect: warning}
  nodes that disagree: {nodes: [k3s, ubuntu], expect: warning}
  MicroK8s with toolkit 1.16:
    {release: v24.6.2, nodes: [microk8s], expect: error, also: [containerd-config], adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG]}
  MicroK8s with toolkit 1.17: {release: v25.3.2, nodes: [microk8s], expect: error, also: [containerd-config], says: toolkit.version=v1.16.2}
  MicroK8s with toolkit 1.20:
    {nodes: [microk8s], expect: error, also: [containerd-config], adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG, RUNTIME_CONFIG_SOURCE]}
  MicroK8s with toolkit 1.20 and an unknown release: {release: unknown, nodes: [microk8s], expect: error, also: [containerd-config]}
  a toolkit Pod on k3s: {object: toolkit-pod, nodes: [k3s, ubuntu], expect: error, mounts: /run/k3s/containerd}
  a toolkit Pod on the stock node beside it: {object: toolkit-pod, nodes: [ubuntu, k3s], expect: pass}
  a DaemonSet's Pod names its node by affinity:
    object:
      base: toolkit-pod
      spec:
        nodeName: null
        affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-2]}]}]}}}
    nodes: [ubuntu, rke2]
    expect: error
    mounts: /run/k3s/containerd
  a toolkit Pod whose policy sets a socket: {env: {CONTAINERD_SOCKET: /run/containerd/containerd.sock}, object: toolkit-pod, nodes: [k3s], expect: error}
  a toolkit Pod on MicroK8s: {object: toolkit-pod, nodes: [microk8s], expect: error}
  an update drops the repair: {oldEnv: *k3s, nodes: [k3s], expect: error, says: this update drops, adds: [CONTAINERD_SOCKET]}
  an update drops it while nodes are unknown: {oldEnv: *k3s, unknown: [Node], expect: warning, adds: [CONTAINERD_SOCKET]}
  an update drops it where no node needs it: {oldEnv: *k3s, expect: pass}
  an update drops it for NRI: {oldEnv: *k3s, spec: *nri, nodes: [k3s], expect: pass}
  an update drops it under a waiver: {oldEnv: *k3s, ignore: [containerd-socket], nodes: [k3s], expect: pass}
  an update drops it and names a template: {oldEnv: *k3s, env: *template, nodes: [k3s], expect: error}
  an update drops a value of the user's own: {oldEnv: {CONTAINERD_SOCKET: /data/containerd.sock}, unknown: [Node], expect: pass}

containerd-config:
  a source that MicroK8s does not load:
    env:
      CONTAINERD_SOCKET: /var/snap/microk8s/common/run/containerd.sock
      CONTAINERD_CONFIG: /var/snap/microk8s/current/args/containerd-template.toml
      RUNTIME_CONFIG_SOURCE: file=/var/snap/microk8s/current/args/containerd-template.toml
    nodes: [microk8s]
    expect: warning
    first: RUNTIME_CONFIG_SOURCE=file=/var/snap/microk8s/current/args/containerd.toml
  MicroK8s with only the socket:
    {env: &socket {CONTAINERD_SOCKET: /var/snap/microk8s/common/run/containerd.sock}, nodes: [microk8s], expect: error, adds: [CONTAINERD_CONFIG, RUNTIME_CONFIG_SOURCE]}
  MicroK8s with the rendered file: {env: {<<: *socket, CONTAINERD_CONFIG: /var/snap/microk8s/current/args/containerd.toml}, nodes: [microk8s], expect: error}
  MicroK8s without the source:
    env: &paths {<<: *socket, CONTAINERD_CONFIG: /var/snap/microk8s/current/args/containerd-template.toml}
    nodes: [microk8s]
    expect: warning
    adds: [RUNTIME_CONFIG_SOURCE]
  MicroK8s with toolkit 1.16 needs none: {release: v24.6.2, env: *paths, nodes: [microk8s], expect: pass}
  MicroK8s with all three: {env: &all {<<: *paths, RUNTIME_CONFIG_SOURCE: file=/var/snap/microk8s/current/args/containerd.toml}, nodes: [microk8s], expect: pass}
  a pinned snap revision: {env: {<<: *all, CONTAINERD_CONFIG: /var/snap/microk8s/7665/args/containerd-template.toml}, nodes: [microk8s], expect: warning}
  MicroK8s beside a stock node: {nodes: [microk8s, ubuntu], expect: warning}
  a template on k3s: {env: {<<: [*k3s, *template]}, nodes: [k3s], expect: warning}
  k3s' path on a stock node: {env: *template, expect: warning}
  an update drops two of the three: {oldEnv: *all, env: *socket, nodes: [microk8s], expect: error, says: this update drops, adds: [CONTAINERD_CONFIG, RUNTIME_CONFIG_SOURCE]}

toolkit-env-invalid:
  a URL: {env: {CONTAINERD_SOCKET: "unix:///run/containerd/containerd.sock"}, expect: error, says: CONTAINERD_SOCKET=/run/containerd/containerd.sock}
  a relative path: {env: {CONTAINERD_CONFIG: config.toml}, expect: error}
  a directory: {env: {CONTAINERD_SOCKET: /run/containerd}, expect: error}
  a path that nothing reads: {env: {DOCKER_SOCKET: docker.sock}, expect: warning}
  RUNTIME_SOCKET: {env: {RUNTIME_SOCKET: /run/containerd/containerd.sock}, expect: warning}
  a near miss: {env: {CONTAINERD_SOCK: /run/containerd/containerd.sock}, expect: warning, says: rename it to CONTAINERD_SOCKET}
  an empty value: {env: {CONTAINERD_CONFIG: ""}, expect: warning}
  a bad value that a later one replaces:
    {spec: {toolkit: {env: [{name: CONTAINERD_CONFIG, value: x}, {name: CONTAINERD_CONFIG, value: /etc/containerd/config.toml}]}}, expect: warning}
  ordinary variables: {env: {CONTAINERD_SET_AS_DEFAULT: "true", HTTPS_PROXY: "http://proxy.example"}, expect: pass}

runtime-mixed:
  containerd beside CRI-O: {nodes: [ubuntu, crio], expect: error}
  guessed targets: {nodes: [unlabelled, {base: crio, gpu: false}], expect: warning}
  the odd node opted out: {nodes: [ubuntu, {base: crio, labels: {nvidia.com/gpu.deploy.container-toolkit: "false"}}], expect: pass}

cdi-conflict:
  NRI without CDI: {spec: {cdi: {enabled: false, nriPluginEnabled: true}}, nodes: [noble], expect: error}
  NRI without the toolkit: {spec: {<<: *nri, toolkit: {enabled: false}}, nodes: [noble], expect: error}
  NRI on a runtime that has it: {spec: *nri, nodes: [noble], expect: pass}
  NRI on one too old: {spec: *nri, expect: warning}
  CDI on one too old: {nodes: [{base: ubuntu, runtime: "containerd://1.6.28"}], expect: warning}
  a strategy without CDI: {spec: {devicePlugin: {env: [{name: DEVICE_LIST_STRATEGY, value: volume-mounts}]}}, expect: warning}
  a list with CDI in it: {spec: {devicePlugin: {env: [{name: DEVICE_LIST_STRATEGY, value: "envvar,cdi-cri"}]}}, expect: pass}
  envvar where it is refused: {release: v25.3.4, env: {ACCEPT_NVIDIA_VISIBLE_DEVICES_ENVVAR_WHEN_UNPRIVILEGED: "false"}, expect: warning}

toolkit-vulnerable:
  an old toolkit: {release: v24.6.1, expect: warning, says: CVE-2024-0132}
  the last one before the fix that the release notes name: {release: v24.9.0, spec: {toolkit: {version: v1.17.2-ubuntu20.04}}, expect: warning, says: CVE-2024-0135}
  the one with that fix: {release: v24.9.1, expect: warning, lacks: CVE-2024-0135}
  an old chart, which could not start the new toolkit: {release: v25.3.4, expect: warning, first: use chart v26.3.3 or later}
  an old toolkit under a new chart: {spec: {toolkit: {version: v1.18.1}}, expect: warning, first: set toolkit.version to v1.19.1}
  an old chart with a new toolkit: {release: v24.6.1, spec: {toolkit: {version: v1.20.0}}, expect: pass}
