operand-failing:
  healthy pods: {audit: true, cluster: [ready-toolkit-pod], expect: pass}
  a pod that is only starting: {audit: true, cluster: [driver-pod, waiting-validator-pod], expect: pass}
  an unknown failure: {crash: [driver-pod, nvidia-driver-ctr, something new], expect: error, says: kubectl logs -n gpu-operator driver-a}
  the cause is only in the log:
    {crash: [driver-pod, nvidia-driver-ctr, ""], log: "Starting\nmodprobe: Key was rejected by service\nStopping", expect: error, row: secure-boot}
  the first broken link explains the rest:
    {crash: [driver-pod, nvidia-driver-ctr, Could not resolve Linux kernel version], cluster: [validator-pod, sandbox-event], expect: error, row: kernel-headers}
  no runtime while the toolkit starts: {audit: true, cluster: [toolkit-pod, validator-pod, sandbox-event], expect: pass}
  no runtime from before the toolkit was ready:
    {audit: true, cluster: [ready-toolkit-pod, validator-pod, {base: sandbox-event, lastTimestamp: "2026-09-01T09:00:00Z"}], expect: pass}
  no runtime after it: {audit: true, cluster: [ready-toolkit-pod, validator-pod, sandbox-event], expect: error, row: runtime-not-configured}
  the retired digest: {crash: [validator-pod, validation, "Back-off pulling nvcr.io/nvidia/cuda@sha256:ed723a1339"], expect: error, row: cuda-digest-retired}
  no driver tag: {crash: [driver-pod, nvidia-driver-ctr, "failed to pull: not found"], expect: error, row: driver-tag-not-found}
  no other tag: {crash: [validator-pod, validation, "failed to pull: manifest unknown"], expect: error, row: image-not-found, says: "validator:v1"}
  the host's libraries:
    {crash: &mismatch [validator-pod, validation, "nvml error: driver/library version mismatch"], expect: error, row: library-version-mismatch, says: kubectl delete pod -n gpu-operator validator-a}
  an upgraded host driver: {spec: {driver: {enabled: false}}, crash: *mismatch, expect: error, row: host-driver-upgraded}
  an empty driver root: {crash: [validator-pod, validation, "libnvidia-ml.so.1: cannot open shared object file"], expect: error, row: driver-root-empty}
  the toolkit cannot dial:
    crash: [toolkit-pod, nvidia-container-toolkit-ctr, "dial unix /runtime/sock-dir/containerd.sock: no such file"]
    nodes: [k3s]
    expect: error
    row: toolkit-cannot-dial
    also: [containerd-socket]
    adds: [CONTAINERD_SOCKET, CONTAINERD_CONFIG]
    says: CONTAINERD_SOCKET=/run/k3s/containerd/containerd.sock
  containerd is down: {crash: [validator-pod, validation, "dial unix /run/containerd.sock: connection refused"], expect: error, row: containerd-down}
  no free GPU: {crash: [validator-pod, validation, "devices unavailable for nvidia.com/gpu"], expect: error, row: no-free-gpu, says: WITH_WORKLOAD=false}
  nouveau: {crash: [driver-pod, k8s-driver-manager, Failed to unload nouveau driver], expect: error, row: nouveau}
  no package mirror: {crash: [driver-pod, nvidia-driver-ctr, Temporary failure resolving a mirror], expect: error, row: no-package-mirror}
  a failed build: {crash: [driver-pod, nvidia-driver-ctr, "make: *** [modules] Error 2"], expect: error, row: module-build-failed}
  no fabric manager: {crash: [validator-pod, validation, system not yet initialized], expect: error, row: fabric-manager}
  a broken GPU: {crash: [validator-pod, validation, GPU has fallen off the bus], expect: error, row: gpu-fault}
  a corrupt infoROM: {crash: [validator-pod, validation, infoROM is corrupted], expect: error, row: inforom-corrupt}
  no DCGM: {crash: [exporter-pod, exporter, Failed to connect to remote hostengine], expect: error, row: dcgm-unreachable}
  the operator runs out of memory: {crash: [operator-pod, gpu-operator, OOMKilled], expect: error, row: operator-out-of-memory}
  Pod Security: {audit: true, cluster: [{base: refusal-event, message: violates PodSecurity}], expect: error, row: pod-security}
  a quota: {audit: true, cluster: [&quota {base: refusal-event, message: insufficient quota to match these scopes}], expect: error, row: quota}
  a refusal that has passed:
    audit: true
    cluster: [*quota, {base: driver-pod, metadata: {creationTimestamp: "2026-09-01T11:30:00Z", ownerReferences: [{name: nvidia-driver-daemonset, controller: true}]}}]
    expect: pass

operand-stalled:
  the driver is off and the host has none: {audit: true, spec: &no-driver {driver: {enabled: false}}, cluster: [waiting-validator-pod], expect: error}
  a stale label:
    {audit: true, nodes: [{base: ubuntu, labels: {nvidia.com/gpu.deploy.driver: pre-installed}}], cluster: [waiting-validator-pod], expect: error, says: --overwrite}
  the pod has only just started:
    {audit: true, spec: *no-driver, cluster: [{base: waiting-validator-pod, status: {startTime: "2026-09-01T11:59:30Z"}}], expect: pass}
  the host's driver passed validation:
    audit: true
    spec: *no-driver
    cluster: [{base: waiting-validator-pod, status: {initContainerStatuses: [{name: driver-validation, state: {terminated: {exitCode: 0}}}, {name: next}]}}]
    expect: pass

gpu-nodes-undetected:
  NFD has not run: {audit: true, nodes: [unlabelled], expect: warning, says: nfd.enabled=true}
  a labelled node: {audit: true, expect: pass}
  no policy: {audit: true, policy: false, nodes: [unlabelled], expect: pass}
