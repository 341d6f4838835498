# What is offered, and what is held back. These add to the cases of the other files.
driver-image-missing:
  one odd node among working ones:
    nodes: [working, working, debian]
    expect: error
    also: [driver-mixed-os]
    first: kubectl label --overwrite node node-3 nvidia.com/gpu.deploy.driver=false
    lacks: driver.enabled=false
    gives: none
  the same before any works: {nodes: [ubuntu, debian], expect: error, also: [driver-mixed-os], first: Helm values cannot fix this safely, says: also takes the driver from node node-1, gives: none}
  many odd nodes get a selector:
    nodes: [working, &seen {base: debian, labels: {nvidia.com/gpu.deploy.driver: "true", feature.node.kubernetes.io/system-os_release.ID: debian, feature.node.kubernetes.io/system-os_release.VERSION_ID: "12"}}, *seen, *seen, *seen, *seen, *seen]
    expect: error
    also: [driver-mixed-os]
    first: node -l feature.node.kubernetes.io/system-os_release.ID=debian,
  the version must build on the kernel:
    {spec: {driver: {version: 550.54.15}}, nodes: [{base: noble, kernel: 6.17.0-14-generic}], expect: error, lacks: =550., first: restarts the driver}
  and suit the GPU: {spec: {driver: {version: 550.54.15}}, nodes: [{base: noble, labels: {nvidia.com/gpu.family: blackwell}}], expect: error, also: [driver-gpu-unsupported], first: driver.version=570.}
  an update goes back to what runs:
    spec: {driver: {version: 550.54.15}}
    running: {spec: {driver: {version: 580.105.08}}}
    nodes: [&noble-at-work {base: working, os: Ubuntu 24.04.2 LTS}]
    expect: error
    gives: {driver: {version: 580.105.08}}
    lacks: driver.enabled=false
  or to what the node says runs:
    spec: {driver: {version: 550.54.15}}
    nodes: [{<<: *noble-at-work, labels: {nvidia.com/gpu.deploy.driver: "true", nvidia.com/cuda.driver-version.full: 570.148.08}}]
    expect: error
    gives: {driver: {version: 570.148.08}}
  the chart's NVIDIADriver is fixed through Helm:
    {object: {base: nvidia-driver, metadata: {name: default}, spec: {version: 550.54.15}}, spec: &resource {driver: {useNvidiaDriverCRD: true}}, nodes: [noble], expect: error, lacks: spec.version, gives: {driver: {version: 550.163.01}}}
  one's own is fixed in place:
    {object: {base: nvidia-driver, spec: {version: 550.54.15}}, spec: *resource, nodes: [noble], expect: error, first: set spec.version=550.163.01, gives: none}
  an older chart needs more to drop its NVIDIADriver:
    {release: v24.9.2, object: {base: nvidia-driver, metadata: {name: default}}, spec: *resource, nodes: [debian], expect: error, first: deployDefaultCR=false}

driver-version-malformed:
  precompiled on RHEL gives up precompiling:
    {release: v25.3.2, spec: {driver: {usePrecompiled: true, version: 570.148.08}}, nodes: [{base: rhel, os: Red Hat Enterprise Linux 9.4 (Plow)}], expect: error, first: usePrecompiled=false}

driver-gpu-unsupported:
  one old GPU among working ones: {nodes: [working, pascal], expect: error, first: node node-2 nvidia.com/gpu.deploy.driver=false, says: "replaces the driver on node node-1", gives: none}

driver-mixed-os:
  the switch says what it does: {release: v25.10.1, nodes: [ubuntu, noble], expect: error, first: deletes every driver DaemonSet at once, gives: {driver: {nvidiaDriverCRD: {enabled: true}}}}
  it is gentler later: {nodes: [ubuntu, noble], expect: error, first: node by node}
  it is first where nodes work, with its cost: {nodes: [working, noble], expect: error, first: evicts GPU pods, lacks: gpu.deploy.driver, gives: none}
  a chart without it: {release: v23.6.2, nodes: [ubuntu, {base: ubuntu, os: Ubuntu 20.04.6 LTS}], expect: error, says: install chart v25.10.1, gives: none}

platform-owns-stack:
  NRI goes with the toolkit:
    spec: {driver: {enabled: false}, devicePlugin: {enabled: false}, cdi: {nriPluginEnabled: true}}
    nodes: [{base: bottlerocket, runtime: "containerd://2.1.3"}]
    expect: warning
    gives: {toolkit: {enabled: false}, cdi: {nriPluginEnabled: false}}
  a key that the chart lacks: {release: v24.3.0, spec: {driver: {enabled: false}}, nodes: [cos], expect: warning, first: install chart v24.6.0, gives: none}

known-issue:
  a lasting cost is named: {release: v26.3.0, spec: {driver: {rdma: {enabled: true}}}, expect: warning, says: drains the node}
  a working toolkit is left alone: {release: v25.10.0, nodes: [working], expect: warning, first: change nothing on working nodes now, gives: none}

containerd-socket:
  a list with a password in it:
    {env: {HTTPS_PROXY: "http://me:hunter2@proxy.example"}, nodes: [k3s], expect: error, adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG], first: set CONTAINERD_SOCKET=, lacks: hunter2, gives: none}
  a list with a placeholder in it: {env: {NO_PROXY: withheld}, nodes: [k3s], expect: error, adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG], gives: none}

field-invalid:
  a variable gets its quotes: {env: {DEBUG: true}, expect: error, gives: {toolkit: {env: [{name: DEBUG, value: "true"}]}}}
  but a password is not repeated: {env: {DB_PASS: 123}, expect: error, lacks: "123", gives: none}
  a chart that drops the quotes:
    {release: v25.10.1, object: {base: nvidia-driver, metadata: {name: default}, spec: {usePrecompiled: true, version: 580}}, spec: *resource, expect: error, first: install chart v26.7.0}

runtime-class-conflict:
  deleting the class is proven: {cluster: [{base: runtime-class, handler: runc}], expect: error, first: kubectl delete runtimeclass nvidia, lacks: runtimeClass=runc}

operand-failing:
  one node without an image among working ones:
    {crash: [driver-pod, nvidia-driver-ctr, "failed to pull nvcr.io/nvidia/driver:595.91.07-ubuntu22.04: not found"], nodes: [ubuntu, working], expect: error, first: label node node-1, lacks: driver.enabled=false}
