driver-image-missing:
  the newest chart on a supported system: {nodes: [noble], expect: pass}
  a system that never had images: {nodes: [debian], expect: error, says: driver.enabled=false}
  a first install on kind: {release: v24.6.2, nodes: [kind, control-plane], expect: error, says: 550.90.07-debian12}
  a retired version on a later Ubuntu: {release: v24.6.2, nodes: [noble], expect: error, says: set driver.version=550.}
  an interim Ubuntu: {nodes: [{base: ubuntu, os: Ubuntu 25.04}], expect: error}
  a pair reported missing: {release: v23.9.0, nodes: [{base: rhel, os: Red Hat Enterprise Linux 8.9 (Ootpa)}], expect: error}
  precompiled on RHEL: {spec: {driver: {usePrecompiled: true, version: "580"}}, nodes: [rhel], expect: error, says: Ubuntu only}
  NFD's labels outrank the OS image:
    nodes: [{base: debian, labels: {feature.node.kubernetes.io/system-os_release.ID: ubuntu, feature.node.kubernetes.io/system-os_release.VERSION_ID: "22.04"}}]
    expect: pass
  a later release shortens Rocky's tag: {nodes: [rocky], expect: pass}
  the driver is off: {spec: {driver: {enabled: false}}, nodes: [debian], expect: pass}
  NVIDIADrivers run the driver: {spec: {driver: {useNvidiaDriverCRD: true}}, nodes: [debian], expect: pass}
  another repository: {spec: {driver: {repository: registry.example}}, nodes: [debian], expect: pass}
  a digest: {spec: {driver: {version: "sha256:0123"}}, nodes: [debian], expect: pass}
  only the node without a GPU lacks an image: {nodes: [ubuntu, {base: debian, gpu: false}], expect: pass}
  the node opted out: {nodes: [{base: debian, labels: {nvidia.com/gpu.deploy.driver: "false"}}], expect: pass}
  the node opted out of all operands: {nodes: [{base: debian, labels: {nvidia.com/gpu.deploy.operands: "false"}}], expect: pass}
  a paused node is still a target: {nodes: [{base: debian, labels: {nvidia.com/gpu.deploy.driver: paused-for-driver-upgrade}}], expect: error}
  a node for virtual machines:
    {spec: {sandboxWorkloads: {enabled: true}}, nodes: [{base: debian, labels: {nvidia.com/gpu.workload.config: vm-passthrough}}], expect: pass}
  the host shows its own stack: {nodes: [{base: debian, allocatable: {nvidia.com/gpu: "1"}}], expect: warning}
  Talos' own stack does not help: {nodes: [{base: talos, handlers: [nvidia]}], expect: error}
  a guess that one node escapes: {nodes: [kind, unlabelled], expect: warning, says: may all be in other nodes}
  a guess while a cloud may add GPU nodes: {nodes: [{base: bottlerocket, gpu: false}], expect: warning, says: those to come}
  a guess after NFD found no GPU:
    {nodes: [{base: kind, labels: {feature.node.kubernetes.io/cpu-model.vendor_id: AMD}}], expect: warning}
  unknown nodes: {nodes: [debian], unknown: [Node], expect: pass}
  an unknown release with the same fault in each: {release: unknown, nodes: [debian], expect: error}
  an unseen version under an old catalog: {today: "2028-01-01", spec: {driver: {version: 640.10.01}}, nodes: [debian], expect: pass}
  a known version under an old catalog: {today: "2028-01-01", nodes: [debian], expect: error}
  an NVIDIADriver with the policy's driver off:
    {spec: {driver: {enabled: false}}, object: nvidia-driver, nodes: [debian], expect: error, says: spec.nodeSelector}
  an NVIDIADriver that selects other nodes: {object: {base: nvidia-driver, spec: {nodeSelector: {pool: a}}}, nodes: [debian], expect: pass}
  the default NVIDIADriver leaves a node to another:
    object: {base: nvidia-driver, spec: {default: true}}
    cluster: [{base: second-driver, spec: {nodeSelector: {pool: a}}}]
    nodes: [ubuntu, {base: debian, labels: {pool: a}}]
    registry: {}
    expect: pass
  a driver Pod:
    object: &debian-pod {base: driver-pod, spec: {containers: [{name: nvidia-driver-ctr, image: "nvcr.io/nvidia/driver:550.90.07-debian12"}]}}
    nodes: [debian]
    expect: error
  a driver Pod inherits the policy's waiver:
    {metadata: &waiver {annotations: {gpu-preflight/ignore: "other, driver-image-missing"}}, object: *debian-pod, nodes: [debian], expect: pass}
  waived by annotation: {metadata: *waiver, nodes: [debian], expect: pass}
  waived through the chart: {spec: {daemonsets: *waiver}, nodes: [debian], expect: pass}
  waived by flag: {ignore: [driver-image-missing], nodes: [debian], expect: pass}
  the registry overrides the catalog: {nodes: [debian], registry: {"nvcr.io/nvidia/driver:595.91.07-debian12": present}, expect: pass}
  a silent registry leaves it to the catalog: {nodes: [debian], registry: {"nvcr.io/nvidia/driver:595.91.07-debian12": unknown}, expect: error}
  a mirror answers 404:
    {spec: {driver: {repository: registry.example}}, registry: {"registry.example/driver:595.91.07-ubuntu22.04": missing}, expect: error, says: "404"}
  the index lacks the node's architecture:
    {nodes: [{base: ubuntu, arch: arm64}], registry: {"nvcr.io/nvidia/driver:595.91.07-ubuntu22.04": [amd64]}, expect: error, says: arm64}

driver-image-unverified:
  a published pair: {nodes: [rhel], expect: pass}
  a version newer than the catalog: {spec: {driver: {version: 640.10.01}}, expect: warning, says: has not seen}
  a pair that may have shipped: {release: v25.3.1, nodes: [rhel], expect: warning}
  a system with no sighting: {nodes: [{base: rhel, os: AlmaLinux 9.6 (Sage Margay)}], expect: warning}
  a precompiled kernel with a job: {spec: &precompiled {driver: {usePrecompiled: true, version: "580"}}, expect: pass}
  a precompiled flavour with none: {spec: *precompiled, nodes: [{base: ubuntu, kernel: 5.15.0-1080-gke}], expect: warning}
  a signed branch of its time: {release: v22.9.2, spec: {driver: {version: 525-signed}}, expect: pass}
  a mirror that was asked in vain:
    {spec: {driver: {repository: registry.example}}, registry: {"registry.example/driver:595.91.07-ubuntu22.04": unknown}, expect: warning}

driver-version-malformed:
  a full version: {expect: pass}
  an OS suffix: {spec: {driver: {version: 595.91.07-ubuntu22.04}}, expect: error, first: set driver.version=595.91.07}
  an OS suffix on a mirror: {spec: {driver: {repository: registry.example, version: 595.91.07-ubuntu22.04}}, expect: warning}
  a bare branch: {spec: {driver: {version: "580"}}, expect: error}
  a bare branch on a mirror: {spec: {driver: {repository: registry.example, version: "580"}}, expect: pass}
  a bare branch that the registry has:
    {spec: {driver: {version: "580"}}, registry: {"nvcr.io/nvidia/driver:580-ubuntu22.04": present}, expect: pass}
  a bare branch with unknown nodes: {spec: {driver: {version: "580"}}, unknown: [Node], expect: error}
  the same where a registry might have it: {spec: {driver: {version: "580"}}, unknown: [Node], registry: {}, expect: warning}
  a number that lost its zero, in place of the image rules: {spec: {driver: {version: "550.9"}}, nodes: [debian], expect: error}
  a full version with usePrecompiled: {spec: {driver: {usePrecompiled: true}}, expect: error, says: '"595"'}
  a digest with usePrecompiled: {spec: {driver: {repository: registry.example, usePrecompiled: true, version: "sha256:0123"}}, expect: error}

driver-mixed-os:
  two Ubuntu releases: {nodes: [ubuntu, noble], expect: error, says: nvidiaDriverCRD}
  two minor releases under one tag: {nodes: [rhel, {base: rhel, os: Red Hat Enterprise Linux 9.4 (Plow)}], expect: pass}
  two minor releases under two tags: {release: v25.10.1, nodes: [rhel, {base: rhel, os: Red Hat Enterprise Linux 9.4 (Plow)}], expect: error}
  guessed targets: {nodes: [unlabelled, {base: noble, gpu: false}], expect: warning}
  the odd node opted out: {nodes: [ubuntu, {base: noble, labels: {nvidia.com/gpu.deploy.driver: "false"}}], expect: error, says: even from one that gets no driver pod}
  a node of the same system opted out: {nodes: [noble, {base: noble, labels: {nvidia.com/gpu.deploy.driver: "false"}}], expect: pass}
  a digest: {spec: {driver: {version: "sha256:0123"}}, nodes: [ubuntu, noble], expect: pass}
  a Pod for another system: {object: driver-pod, nodes: [noble], expect: error}
  a Pod for its own system: {object: driver-pod, expect: pass}

image-retired:
  a policy of operator 1.6: {release: 1.6.2, spec: {operator: {validator: {image: cuda-sample}}}, expect: error, says: v1.7.0}
  that policy on a mirror: {release: 1.6.2, spec: {operator: {validator: {image: cuda-sample}}, toolkit: {repository: registry.example}}, expect: pass}
  a Pod with the digest:
    object:
      base: validator-pod
      spec: {initContainers: [{name: wait, image: "nvcr.io/nvidia/cuda@sha256:ed723a1339cddd75eb9f2be2f3476edf497a1b189c10c9bf9eb8da4a16a51a59"}]}
    expect: error
  reused values name the old validator:
    {spec: {validator: &validator {repository: nvcr.io/nvidia/cloud-native, image: gpu-operator-validator, version: v25.10.0}}, expect: error}
  the validator of its own time: {release: v25.3.4, spec: {validator: {<<: *validator, version: v25.3.4}}, expect: pass}

image-reference-invalid:
  a repository without a version: {spec: {devicePlugin: {repository: registry.example, image: plugin}}, expect: error}
  the same in a disabled component: {spec: {devicePlugin: {enabled: false, repository: registry.example}}, expect: pass}
  a whole reference as the image: {spec: {devicePlugin: {image: "registry.example/plugin:v1"}}, expect: pass}
  a doubled repository: {object: {base: nvidia-driver, spec: {image: null}}, expect: error, says: spec.image=driver}

image-missing:
  a 404: {registry: {"nvcr.io/nvidia/k8s/container-toolkit:v1.20.0": missing}, expect: error}
  another architecture: {registry: {"nvcr.io/nvidia/k8s/container-toolkit:v1.20.0": [arm64]}, expect: error}
  no answer: {registry: {"nvcr.io/nvidia/k8s/container-toolkit:v1.20.0": unknown}, expect: pass}
  a disabled component: {spec: {toolkit: {enabled: false}}, registry: {"nvcr.io/nvidia/k8s/container-toolkit:v1.20.0": missing}, expect: pass}
  a sidecar of the default NVIDIADriver:
    object: {base: nvidia-driver, spec: {default: true, gdrcopy: {enabled: true, repository: registry.example, image: gdrdrv, version: v2.5}}}
    registry: {"registry.example/gdrdrv:v2.5-ubuntu22.04": missing}
    expect: error
  a sidecar's tag has the OS:
    spec: {gds: {enabled: true, repository: registry.example, image: nvidia-fs, version: 2.26.6}}
    registry: {"registry.example/nvidia-fs:2.26.6-ubuntu22.04": missing}
    expect: error
