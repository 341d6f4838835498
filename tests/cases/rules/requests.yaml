# Whether a workload can get the GPUs that it asks for.
gpu-request-invalid:
  a fraction: {object: {base: gpu-pod, spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 0.5}}}]}}, expect: error, says: whole numbers}
  a request without a limit: {object: {base: gpu-pod, spec: {containers: [{name: main, resources: {requests: {nvidia.com/gpu: 1}}}]}}, expect: error}
  a misspelt resource:
    {object: {base: gpu-pod, spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpus: 1}}}]}}, nodes: [working], expect: error, says: ask for nvidia.com/gpu}
  two shares under MPS:
    object: &two {base: gpu-pod, spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 2}}}]}}
    nodes: [{base: working, labels: {nvidia.com/gpu.replicas: "4", nvidia.com/gpu.sharing-strategy: mps}}]
    expect: warning
  two time slices:
    {object: *two, nodes: [{base: working, labels: {nvidia.com/gpu.replicas: "4", nvidia.com/gpu.sharing-strategy: time-slicing}}], expect: pass}
  the resources of HAMi:
    {object: &hami {base: gpu-pod, spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 3000}}}]}}, nodes: [working], expect: pass}

gpu-request-unmet:
  it fits: {policy: false, object: *two, nodes: [serving], expect: pass}
  more than a node has:
    {policy: false, object: &eight {base: gpu-pod, spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 8}}}]}}, nodes: [serving], expect: warning, says: at most 2}
  a config in the same input shares the GPUs:
    policy: false
    object: *eight
    nodes: [serving]
    files: [{base: plugin-settings, data: {any: "{version: v1, sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}}"}}]
    expect: pass
  the GPUs are renamed: {policy: false, object: gpu-pod, nodes: [{base: ubuntu, allocatable: {nvidia.com/gpu.shared: "4"}}], expect: warning, says: ask for nvidia.com/gpu.shared}
  the product has gained a suffix:
    policy: false
    object: {base: gpu-pod, spec: {nodeSelector: {nvidia.com/gpu.product: Tesla-T4}}}
    nodes: [{base: serving, labels: {nvidia.com/gpu.product: Tesla-T4-SHARED}}]
    expect: warning
    says: select nvidia.com/gpu.product=Tesla-T4-SHARED
  a taint: {policy: false, object: gpu-pod, nodes: [{base: serving, taints: [{key: sku, effect: NoSchedule}]}], expect: warning, says: "key: sku"}
  a gated pod: {policy: false, object: {base: gpu-pod, spec: {schedulingGates: [{name: queue}]}}, nodes: [unlabelled], expect: pass}
  a pod for HAMi: {policy: false, object: *hami, nodes: [serving], expect: pass}
  the stack has yet to start: {object: *eight, expect: pass}
  a pool could launch it:
    policy: false
    object: *eight
    nodes: [serving]
    cluster:
      - apiVersion: karpenter.sh/v1
        kind: NodePool
        metadata: {name: large}
        spec: {template: {spec: {requirements: [{key: karpenter.k8s.aws/instance-family, operator: In, values: [p5]}]}}}
    expect: pass

cuda-too-new:
  CUDA 13 on driver 570:
    policy: false
    object: &cuda13 {base: gpu-pod, spec: {containers: [{name: main, image: "nvcr.io/nvidia/cuda:13.0.0-base-ubuntu24.04", resources: {limits: {nvidia.com/gpu: 1}}}]}}
    nodes: [&driver570 {base: serving, labels: {nvidia.com/cuda.driver-version.full: 570.172.08}}]
    expect: warning
    says: driver 580
  the operator brings a newer driver: {object: *cuda13, nodes: [*driver570], expect: pass}
  a later CUDA 12:
    {policy: false, object: {base: gpu-pod, spec: {containers: [{name: main, image: "pytorch/pytorch:2.8.0-cuda12.9-cudnn9-runtime", resources: {limits: {nvidia.com/gpu: 1}}}]}}, nodes: [*driver570], expect: pass}

runtime-class-unset:
  k3s without the operator: {policy: false, object: gpu-pod, nodes: [{base: k3s, allocatable: {nvidia.com/gpu: "1"}}], cluster: [runtime-class], expect: warning}
  the toolkit is told to leave the default alone: {release: v25.3.4, env: {CONTAINERD_SET_AS_DEFAULT: "false"}, object: gpu-pod, expect: warning}
