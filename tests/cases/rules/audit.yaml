operand-failing:
  healthy pods: {stack: true, nodes: [working], status: &ready {state: ready}, expect: pass, health: ready}
  pods that are older than the policy:
    {stack: true, nodes: [working], status: *ready, spec: {driver: {version: 580.178.04}}, expect: pass, health: starting}
  a new driver pod that waits for its node's turn:
    stack: true
    nodes: [{base: working, labels: {nvidia.com/gpu-driver-upgrade-state: upgrade-required}}]
    cluster:
      - base: driver-pod
        metadata: {name: driver-new}
        status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "1 node(s) didn't match pod anti-affinity rules"}]}
    expect: pass
    health: starting
  a pod that is only starting: {audit: true, cluster: [driver-pod, waiting-validator-pod], expect: pass}
  an unknown failure: {crash: [driver-pod, nvidia-driver-ctr, something new], expect: error, says: kubectl describe pod -n gpu-operator driver-a, lacks: kubectl logs}
  the cause is only in the log:
    {crash: [driver-pod, nvidia-driver-ctr, ""], log: "Starting\nmodprobe: Key was rejected by service\nStopping", expect: error, row: secure-boot}
  the first broken link explains the rest:
    {crash: [driver-pod, nvidia-driver-ctr, Could not resolve Linux kernel version], cluster: [validator-pod, sandbox-event], expect: error, row: kernel-headers}
  no runtime while the toolkit starts: {audit: true, cluster: [toolkit-pod, validator-pod, sandbox-event], expect: pass}
  no runtime from before the toolkit was ready:
    {audit: true, cluster: [ready-toolkit-pod, validator-pod, {base: sandbox-event, lastTimestamp: "2026-09-01T09:00:00Z"}], expect: pass}
  no runtime after it: {audit: true, cluster: [ready-toolkit-pod, validator-pod, sandbox-event], expect: error, row: runtime-not-configured}
  the retired digest: {crash: [validator-pod, validation, "Back-off pulling nvcr.io/nvidia/cuda@sha256:ed723a1339"], expect: error, row: cuda-digest-retired}
  no driver tag: {crash: [driver-pod, nvidia-driver-ctr, "failed to pull nvcr.io/nvidia/driver:595.91.07-ubuntu22.04: not found"], expect: error, row: driver-tag-not-found}
  no other tag: {crash: [validator-pod, validation, "failed to pull: manifest unknown"], expect: error, row: image-not-found, says: "validator:v1"}
  the host's libraries:
    {crash: &mismatch [validator-pod, validation, "nvidia-container-cli: nvml error: driver/library version mismatch"], expect: error, row: hook-library-version-mismatch, says: kubectl delete pod -n gpu-operator validator-a}
  an upgraded host driver: {spec: {driver: {enabled: false}}, crash: *mismatch, expect: error, says: packages were upgraded, lacks: started before}
  an empty driver root: {crash: [validator-pod, validation, "nvidia-container-cli.real: libnvidia-ml.so.1: cannot open shared object file"], expect: error, row: driver-root-empty}
  the toolkit cannot dial:
    crash: [toolkit-pod, nvidia-container-toolkit-ctr, "unable to dial: dial unix /runtime/sock-dir/containerd.sock: no such file"]
    nodes: [k3s]
    expect: error
    row: toolkit-cannot-dial
    also: [containerd-socket]
    adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG]
    says: CONTAINERD_SOCKET=/run/k3s/containerd/containerd.sock
  containerd is down: {crash: [validator-pod, validation, "dial unix /run/containerd.sock: connection refused"], expect: error, row: containerd-down}
  no free GPU: {crash: [validator-pod, plugin-validation, "devices unavailable for nvidia.com/gpu. Requested: 1"], expect: error, row: no-free-gpu, says: 'WITH_WORKLOAD="false"'}
  nouveau: {crash: [driver-pod, k8s-driver-manager, Failed to unload nouveau driver], expect: error, row: nouveau}
  no package mirror: {crash: [driver-pod, nvidia-driver-ctr, Temporary failure resolving a mirror], expect: error, row: no-package-mirror}
  a failed build: {crash: [driver-pod, nvidia-driver-ctr, "make: *** [modules] Error 2"], expect: error, row: module-build-failed}
  no fabric manager: {crash: [validator-pod, validation, system not yet initialized], expect: error, row: fabric-manager}
  a broken GPU: {crash: [validator-pod, validation, GPU has fallen off the bus], expect: error, row: gpu-off-the-bus}
  a corrupt infoROM: {crash: [validator-pod, validation, infoROM is corrupted], expect: error, row: inforom-corrupt}
  no DCGM: {crash: [exporter-pod, nvidia-dcgm-exporter, Failed to connect to remote hostengine], expect: error, row: dcgm-unreachable}
  the operator runs out of memory: {crash: [operator-pod, gpu-operator, OOMKilled], expect: error, row: operator-out-of-memory}
  Pod Security: {audit: true, cluster: [{base: refusal-event, message: violates PodSecurity}], expect: error, row: pod-security}
  a quota: {audit: true, cluster: [&quota {base: refusal-event, message: insufficient quota to match these scopes}], expect: error, row: quota}
  a refusal that has passed:
    audit: true
    cluster: [*quota, {base: driver-pod, metadata: {creationTimestamp: "2026-09-01T11:30:00Z", ownerReferences: [{name: nvidia-driver-daemonset, controller: true}]}, status: {startTime: "2026-09-01T11:59:00Z"}}]
    expect: pass
  the error of an unknown failure, among routine lines:
    crash: [driver-pod, nvidia-driver-ctr, ""]
    log: "Starting\nERROR: the flux capacitor is unplugged\nStopping NVIDIA persistence daemon\nPerforming cleanup on failure"
    expect: error
    says: '"ERROR: the flux capacitor is unplugged". This is not a failure that gpu-preflight knows'
  an exit code that was saved as text:
    audit: true
    cluster: [{base: driver-pod, status: {containerStatuses: [{name: nvidia-driver-ctr, state: {terminated: {exitCode: "1"}}}]}}]
    expect: error
  a shell's trace is no failure:
    {crash: [driver-pod, nvidia-driver-ctr, ""], log: "+ grep 'Key was rejected by service'", expect: error, lacks: Secure Boot}
  a container that never ran has no previous log:
    audit: true
    cluster: [{base: driver-pod, status: {containerStatuses: [{name: nvidia-driver-ctr, state: {waiting: {reason: CreateContainerError, message: odd}}}]}}]
    expect: error
    lacks: --previous
  no containerd variable on CRI-O:
    audit: true
    nodes: [crio]
    cluster: [ready-toolkit-pod, validator-pod, {base: sandbox-event, message: 'failed to find runtime handler nvidia from runtime list map'}]
    expect: error
    lacks: CONTAINERD_
  a driver that builds within its limit:
    audit: true
    cluster: [{base: driver-pod, status: {startTime: "2026-09-01T11:50:00Z", containerStatuses: &building [{name: nvidia-driver-ctr, state: {running: {}}}]}}, waiting-validator-pod]
    expect: pass
    health: starting
  a driver that is past it, and not the pod that waits for it:
    audit: true
    cluster: [{base: driver-pod, status: {startTime: "2026-09-01T11:20:00Z", containerStatuses: *building}}, waiting-validator-pod]
    expect: error
    says: the driver pod has not finished starting in 40 minutes
    lacks: validator
  a validator that waits for a failing plugin:
    crash: [plugin-pod, nvidia-device-plugin, something new]
    cluster: [ready-toolkit-pod, {base: waiting-validator-pod, status: {initContainerStatuses: [{name: plugin-validation, state: {running: {}}}]}}]
    expect: error
    says: the device plugin pod fails
    lacks: validator
  the DRA plugin: {crash: [{base: operand, metadata: {name: dra-a, labels: {app: nvidia-dra-driver-kubelet-plugin}}}, gpus, odd], expect: error, says: DRA plugin}

operand-stalled:
  no driver pod under NVIDIADrivers:
    &no-driver-pod
    {audit: true, spec: {driver: {useNvidiaDriverCRD: true}}, nodes: [working], cluster: [waiting-validator-pod], expect: error, says: use chart v26.7.2}
  the same once the operator follows labels: {<<: *no-driver-pod, release: v26.7.2, says: nodeSelector of one NVIDIADriver, lacks: use chart}
  the driver is off and the host has none: {audit: true, spec: &no-driver {driver: {enabled: false}}, cluster: [waiting-validator-pod], expect: error}
  a stale label:
    {audit: true, nodes: [{base: ubuntu, labels: {nvidia.com/gpu.deploy.driver: pre-installed}}], cluster: [waiting-validator-pod], expect: error, says: --overwrite}
  the pod has only just started:
    {audit: true, spec: *no-driver, cluster: [{base: waiting-validator-pod, status: {startTime: "2026-09-01T11:59:30Z"}}], expect: pass}
  a wait for a marker that the validator has written:
    stack: true
    nodes: [working]
    cluster: [&waits {base: exporter-pod, status: {startTime: "2026-09-01T11:00:00Z", initContainerStatuses: [{name: toolkit-validation, state: {running: {}}}]}}]
    expect: error
    says: kubectl delete pod -n gpu-operator validator-a
  one that another pod has seen since:
    stack: true
    nodes: [working]
    cluster: [*waits, {base: ready-plugin-pod, status: {initContainerStatuses: [{name: toolkit-validation, state: {terminated: {finishedAt: "2026-09-01T11:00:00Z"}}}]}}]
    expect: pass
  the host's driver passed validation:
    audit: true
    spec: *no-driver
    cluster: [{base: waiting-validator-pod, status: {initContainerStatuses: [{name: driver-validation, state: {terminated: {exitCode: 0, finishedAt: "2026-09-01T11:59:30Z"}}}, {name: next}]}}]
    expect: pass

operator-not-ready:
  ready: {stack: true, nodes: [working], status: *ready, expect: pass}
  an error that no row knows, while GPUs are on offer:
    stack: true
    nodes: [working]
    status: {state: notReady, conditions: [{type: Error, status: "True", reason: ReconcileFailed, message: the moon is full}]}
    expect: error
    says: the moon is full
  a race that it will retry:
    stack: true
    nodes: [working]
    status: {state: ready, conditions: [{type: Error, status: "True", reason: ReconcileFailed, message: the object has been modified}]}
    expect: pass
  not ready, and nothing shows why: {stack: true, nodes: [working], status: {state: notReady}, expect: error, says: no pod or node shows why}
  not ready, and a pod shows why:
    {crash: [driver-pod, nvidia-driver-ctr, odd], status: {state: notReady}, expect: pass, also: [operand-failing]}
  no status after a day: {stack: true, nodes: [working], metadata: {creationTimestamp: "2026-08-31T12:00:00Z"}, expect: error, says: 24 hours}
  no status in a snapshot: {audit: true, nodes: [working], unknown: [Pod], expect: pass, health: unknown}
  an NVIDIADriver's condition:
    stack: true
    nodes: [working]
    status: *ready
    cluster: [{base: nvidia-driver, status: {state: notReady, conditions: [{type: Error, status: "True", reason: ConflictingNodeSelector, message: two select node-1}]}}]
    expect: error
    says: two select node-1

node-change-stuck:
  a MIG layout that was applied: {stack: true, nodes: [{base: working, labels: {nvidia.com/mig.config.state: success}}], expect: pass}
  one that failed, with the manager Ready:
    stack: true
    nodes: [{base: working, labels: {nvidia.com/mig.config: all-9g, nvidia.com/mig.config.state: failed}}]
    cluster: [ready-mig-manager-pod]
    log: {nvidia-mig-manager: 'level=fatal msg="selected mig-config not present: all-9g"'}
    expect: error
    row: mig-config-unknown
  a vGPU layout: {stack: true, nodes: [{base: working, labels: {nvidia.com/vgpu.config.state: failed}}], expect: error, says: vGPU}
  a CC mode: {stack: true, nodes: [{base: working, labels: {nvidia.com/cc.mode.state: failed}}], expect: error, says: confidential}
  a failed upgrade:
    {stack: true, nodes: [{base: working, labels: {nvidia.com/gpu-driver-upgrade-state: upgrade-failed}}], expect: error, says: node node-1 nvidia.com/gpu-driver-upgrade-state=upgrade-required}
  an upgrade that waits its turn:
    {stack: true, nodes: [{base: working, labels: {nvidia.com/gpu-driver-upgrade-state: upgrade-required}}], expect: pass, health: starting}
  a drain that hangs: {stack: true, nodes: [{base: working, labels: {nvidia.com/gpu-driver-upgrade-state: drain-required}}], expect: error, says: 2 hours}
  labels that were left paused:
    stack: true
    nodes: [{base: ubuntu, labels: {nvidia.com/gpu.deploy.device-plugin: paused-for-driver-upgrade, nvidia.com/gpu.deploy.dcgm: own_paused-for-driver-upgrade}}]
    expect: error
    says: nvidia.com/gpu.deploy.dcgm=own nvidia.com/gpu.deploy.device-plugin=true

gpus-not-offered:
  all on offer: {stack: true, nodes: [working], expect: pass}
  MIG devices alone: {stack: true, nodes: [{base: ubuntu, allocatable: {nvidia.com/gpu: "0", nvidia.com/mig-1g.5gb: "7"}}], expect: pass}
  none, with every pod Ready: {stack: true, expect: error, says: though the device plugin pod is Ready}
  the plugin's log says why:
    {stack: true, log: {nvidia-device-plugin: No devices found. Waiting indefinitely.}, expect: error, row: plugin-no-devices}
  one is unhealthy: {stack: true, nodes: [{base: working, status: {capacity: {nvidia.com/gpu: "9"}}}], expect: error, says: 8 of 9}
  fewer than were counted: {stack: true, nodes: [{base: working, labels: {nvidia.com/gpu.count: "10"}}], expect: error, says: 8 of the 10}
  the node is down:
    stack: true
    nodes: [{base: working, status: {conditions: [{type: Ready, status: Unknown, message: Kubelet stopped posting node status.}]}}]
    expect: error
    says: Kubelet stopped

workload-failing:
  a pod that runs: {stack: true, nodes: [working], cluster: [{base: placed-gpu-pod, status: {conditions: [{type: Ready, status: "True"}]}}], expect: pass}
  full nodes: {stack: true, nodes: [working], cluster: [pending-gpu-pod], expect: warning, says: other pods are using}
  another resource is on offer:
    {stack: true, nodes: [{base: ubuntu, allocatable: {nvidia.com/mig-1g.5gb: "7"}}], cluster: [pending-gpu-pod], expect: error, says: only nvidia.com/mig-1g.5gb}
  more than one node has:
    stack: true
    nodes: [working]
    cluster: [{base: pending-gpu-pod, spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 9}}}]}}]
    expect: error
    says: at most 8
  a taint:
    {stack: true, nodes: [{base: working, taints: [{key: team, value: a, effect: NoSchedule}]}], cluster: [pending-gpu-pod], expect: error, says: "{key: team,"}
  a selector:
    stack: true
    nodes: [{base: working, labels: {pool: a}}]
    cluster: [{base: pending-gpu-pod, spec: {nodeSelector: {pool: b}}}]
    expect: error
    says: pool=a
  a cordon: {stack: true, nodes: [{base: working, cordoned: true}], cluster: [pending-gpu-pod], expect: warning, says: cordoned}
  a broken stack: {crash: [driver-pod, nvidia-driver-ctr, odd], cluster: [pending-gpu-pod], expect: error, also: [operand-failing], says: stack is broken}
  a CUDA that is too new:
    {stack: true, nodes: [working], crash: [placed-gpu-pod, main, "nvidia-container-cli: requirement error: unsatisfied condition: cuda>=13.0"], expect: error, row: cuda-too-new}
  the program's own error: {stack: true, nodes: [working], crash: [placed-gpu-pod, main, "KeyError: 'batch'"], expect: pass}
  a class that is missing:
    stack: true
    nodes: [working]
    cluster: [{base: refusal-event, metadata: {namespace: team}, involvedObject: {kind: ReplicaSet, name: trainer}, message: 'pod rejected: RuntimeClass "nvidia" not found'}]
    expect: error

gpu-nodes-undetected:
  NFD has not run: {audit: true, nodes: [unlabelled], expect: warning, says: nfd.enabled=true}
  a labelled node: {audit: true, expect: pass}
  no policy: {audit: true, policy: false, nodes: [unlabelled], expect: pass}
