# Requests that go through /mutate and then /validate, as the API server sends them. Besides the fields of a rule case:
# `old` is merged into the case to make the old object, `request` into the request, and `mode` and `repair` are the flags.
# `says` and `lacks` are texts in the denial, the warnings or the object as it would be stored.
a clean policy: {allowed: true, lacks: driver-}
a missing image: {nodes: [debian], allowed: false, says: ["[driver-image-missing] spec.driver.version", add the annotation]}
a dry run: {nodes: [debian], request: {dryRun: true}, allowed: false}
a missing image from Helm:
  nodes: [debian, {base: debian, runtime: "cri-o://1.33.1"}]
  request: {options: {fieldManager: helm}}
  allowed: false
  says: ['--set-string ''daemonsets.annotations.gpu-preflight/ignore=driver-image-missing\,runtime-mixed''']
a chart too old to carry a waiver: {release: v22.9.1, nodes: [debian], request: {options: {fieldManager: helm}}, allowed: false, lacks: --set-string}
the chart's NVIDIADriver:
  &charted {object: {base: nvidia-driver, metadata: {name: default}}, nodes: [debian], request: {options: {fieldManager: helm}}, allowed: false, says: [--set-string]}
a chart too old to carry that one's waiver: {<<: *charted, release: v23.9.1, says: [add the annotation], lacks: --set-string}
a waiver: {metadata: &waiver {annotations: {gpu-preflight/ignore: driver-image-missing}}, nodes: [debian], allowed: true, lacks: not published}
unknown nodes: {nodes: [debian], unknown: [Node], allowed: true}
a deletion: {nodes: [debian], request: {operation: DELETE}, allowed: true}
a subresource: {nodes: [debian], request: {subResource: status}, allowed: true}
a policy on its way out: {metadata: {deletionTimestamp: "2026-09-01T00:00:00Z"}, nodes: [debian], allowed: true}
a policy of Kyverno: {nodes: [debian], request: {kind: {group: kyverno.io}}, allowed: true}
words that make Flux delete the object: {spec: {operator: {runtimeClass: is immutable}}, allowed: false, says: [is im-mutable]}
more warnings than fit: {env: {CONTAINERD_SOCK: a, "CONTAINERD_CONFI\n": b}, nodes: [talos, cos, bottlerocket, k0s, gke], mode: warn, allowed: true}

a repair: {nodes: [k3s], allowed: true, patched: true, says: ["containerd-socket: repaired"]}
a repair of three variables: {nodes: [microk8s], allowed: true, patched: true, says: [RUNTIME_CONFIG_SOURCE]}
no repairs: {nodes: [k3s], repair: false, allowed: false}
warn mode: {nodes: [k3s], mode: warn, allowed: true, says: ["containerd-socket: node node-1"]}

an update that keeps an old fault: {nodes: [debian], old: {spec: {mig: {strategy: mixed}}}, allowed: true, says: ["driver-image-missing: "]}
an update to another missing image:
  nodes: [debian]
  old: {spec: {driver: {version: 580.126.20}}}
  allowed: false
  says: [kubectl annotate --overwrite clusterpolicies.nvidia.com cluster-policy gpu-preflight/ignore=driver-image-missing]
  lacks: --set-string
an update that the old object waives: {nodes: [debian], old: {metadata: *waiver, spec: {driver: {enabled: false}}}, allowed: true}
an update of metadata alone: {release: v25.3.3, nodes: [k3s], old: {metadata: {labels: {helm.sh/chart: gpu-operator-v25.3.2}}}, allowed: true}
an old fault is not repaired: {nodes: [k3s], old: {spec: {mig: {strategy: mixed}}}, allowed: true}
an update that turns the toolkit on: {nodes: [k3s], old: {spec: {toolkit: {enabled: false}}}, allowed: true, patched: true}
an update that drops a repair: {nodes: [k3s], old: {env: {CONTAINERD_SOCKET: /run/k3s/containerd/containerd.sock}}, allowed: true, patched: true}

an update by the Helm job of k3s: &job
  nodes: [debian]
  metadata: &release {annotations: {meta.helm.sh/release-name: gpu, meta.helm.sh/release-namespace: gpu-operator}}
  old: {spec: {driver: {enabled: false}}}
  request: &by-job {userInfo: {username: "system:serviceaccount:kube-system:helm-gpu"}}
  allowed: true
  says: ["driver-image-missing: not denied, because after a failed upgrade", not published]
that job in strict mode: {<<: *job, mode: strict, allowed: false, says: []}
the job of another release: {<<: *job, request: {userInfo: {username: "system:serviceaccount:kube-system:helm-gpu2"}}, allowed: false, says: []}
a person of that name: {<<: *job, request: {userInfo: {username: "oidc:helm-gpu"}}, allowed: false, says: []}
Flux, with a release named controller:
  <<: *job
  metadata: {annotations: {meta.helm.sh/release-name: controller}}
  request: {userInfo: {username: "system:serviceaccount:flux-system:helm-controller"}}
  allowed: false
  says: []
the job's first install: {nodes: [debian], metadata: *release, request: *by-job, allowed: false}
the job adds an NVIDIADriver to a running release: &added
  policy: false
  nodes: [debian]
  object: {base: nvidia-driver, metadata: *release}
  cluster: [{base: policy, metadata: {<<: *release, creationTimestamp: "2020-01-01T00:00:00Z"}, spec: &by-resource {driver: {useNvidiaDriverCRD: true}}}]
  request: *by-job
  allowed: true
  says: [not denied]
the job adds one to a policy that it has only just made:
  {<<: *added, cluster: [{base: policy, metadata: {<<: *release, creationTimestamp: "2999-01-01T00:00:00Z"}, spec: *by-resource}], allowed: false, says: []}
the job adds one beside another release:
  <<: *added
  cluster: [{base: policy, metadata: {<<: *release, creationTimestamp: "2020-01-01T00:00:00Z", labels: {app.kubernetes.io/instance: other}}, spec: *by-resource}]
  allowed: false
  says: []
the job adds a workload: {spec: {cdi: {nriPluginEnabled: true}}, object: {base: gpu-deployment, metadata: *release}, request: *by-job, allowed: true, says: [not denied]}

a person's driver Pod: {object: driver-pod, nodes: [noble], allowed: false}
a controller's driver Pod:
  object: &owned {base: driver-pod, metadata: &owner {ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, controller: true}]}}
  nodes: [noble]
  allowed: true
  patched: true
  says: ['"gpu-preflight/findings":"driver-mixed-os']
the same in strict mode: {object: *owned, nodes: [noble], mode: strict, allowed: false, patched: true}
a controller's toolkit Pod: {object: {base: toolkit-pod, metadata: *owner}, nodes: [k3s, ubuntu], allowed: true, patched: true, lacks: findings}
the operator's DaemonSet:
  object: {base: gpu-deployment, kind: DaemonSet, spec: {template: {metadata: {labels: {app: nvidia-driver-daemonset}}}}}
  spec: &nri {cdi: {nriPluginEnabled: true}}
  mode: strict
  allowed: true
a workload before its class: {policy: false, object: gpu-deployment, allowed: true, says: ["runtime-class-missing: "]}
that workload in strict mode: {policy: false, object: gpu-deployment, mode: strict, allowed: false}
a pod without a class where the host and the operator's plugin show that it needs one:
  &classless
  object: gpu-pod
  release: v25.3.4
  spec: {toolkit: {enabled: false}}
  nodes: [&runc {base: ubuntu, host: bare-host, allocatable: {nvidia.com/gpu: "1"}}]
  unknown: [DaemonSet]
  mode: strict
  allowed: false
  says: [runtime-class-unset]
that pod under a plugin that the webhook cannot see: {<<: *classless, policy: false, allowed: true, says: ["unless the device plugin uses CDI"]}
that pod where the policies are unknown: {<<: *classless, policy: false, unknown: [DaemonSet, ClusterPolicy], allowed: true}
that pod under a plugin with a config:
  {<<: *classless, spec: {toolkit: {enabled: false}, devicePlugin: {config: {name: plugin}}}, allowed: true}
that pod under a plugin that uses CDI:
  <<: *classless
  spec: {toolkit: {enabled: false}, devicePlugin: {env: [{name: DEVICE_LIST_STRATEGY, value: cdi-cri}]}}
  allowed: true
  says: []
  lacks: runtime-class-unset
that pod where another node would serve it: {<<: *classless, nodes: [*runc, {base: ubuntu, name: other, allocatable: {nvidia.com/gpu: "1"}}], allowed: true}
a workload under NRI: {spec: *nri, object: gpu-deployment, allowed: false}
an update of that workload: {spec: *nri, object: gpu-deployment, request: {operation: UPDATE, oldObject: {spec: {}}}, allowed: false, says: [" deployments.apps "]}
a controller's workload under NRI: {spec: *nri, object: {base: gpu-deployment, metadata: *owner}, mode: strict, allowed: true}
a Pod whose class the API server has seen: {policy: false, object: {base: gpu-pod, spec: {runtimeClassName: nvidia}}, allowed: true}
