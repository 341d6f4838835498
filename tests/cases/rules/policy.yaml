policy-duplicate:
  a second policy: {cluster: [{base: policy, metadata: {name: older}}], expect: error, says: older}
  an update of itself: {cluster: [policy], expect: pass}
  the other is being deleted: {cluster: [{base: policy, metadata: {name: older, deletionTimestamp: "2026-09-01T00:00:00Z"}}], expect: pass}
  a policy of Kyverno: {cluster: [{base: policy, apiVersion: kyverno.io/v1, metadata: {name: older}}], expect: pass}
  beside a GPUCluster: {cluster: [gpu-cluster], expect: error}
  a GPUCluster beside it: {object: gpu-cluster, expect: warning}

config-missing:
  no such ConfigMap: {spec: &selected {devicePlugin: {config: {name: settings, default: any}}}, expect: warning}
  one in another namespace: {spec: *selected, cluster: [{base: settings, metadata: {namespace: default}, data: {any: ""}}], expect: warning}
  no such key: {spec: *selected, cluster: [{base: settings, data: {other: ""}}], expect: warning, says: has no key any}
  a key that a label names:
    spec: *selected
    cluster: [&slicing {base: settings, data: {any: "{version: v1, sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}}"}}]
    nodes: [{base: ubuntu, labels: {nvidia.com/device-plugin.config: t4}}]
    expect: warning
  map and key exist: {spec: *selected, cluster: [*slicing], expect: pass}
  unknown ConfigMaps: {spec: *selected, unknown: [ConfigMap], expect: pass}

sharing-config-invalid:
  time-slicing: {spec: *selected, cluster: [*slicing], expect: pass}
  broken YAML: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: ["}}], expect: warning, says: does not parse}
  a misspelt key: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeslicing: {}}"}}], expect: warning, says: meant as timeSlicing}
  nothing selects it: {spec: {devicePlugin: {config: {name: settings}}}, cluster: [*slicing], expect: warning, says: default=any}

mig-profile-unknown:
  no such profile:
    spec: &custom {migManager: {config: {name: settings}}}
    cluster: [&profiles {base: settings, data: {config.yaml: "mig-configs: {even: [{mig-devices: {1g.5gb: 7}}], uneven: [{mig-devices: {1g.5gb: 2, 2g.10gb: 1}}]}"}}]
    nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.5gb}}]
    expect: warning
  slices of one size: {spec: *custom, cluster: [*profiles], nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: even}}], expect: pass}
  slices of two sizes: {spec: *custom, cluster: [*profiles], nodes: [&uneven {base: ubuntu, labels: {nvidia.com/mig.config: uneven}}], expect: warning}
  the same under the mixed strategy: {spec: {<<: *custom, mig: {strategy: mixed}}, cluster: [*profiles], nodes: [*uneven], expect: pass}

taint-not-tolerated:
  a team's taint: {nodes: [&tainted {base: ubuntu, taints: [{key: team, value: ml, effect: NoSchedule}]}], expect: warning}
  tolerated by value: {spec: {daemonsets: {tolerations: [{key: team, value: ml}]}}, nodes: [*tainted], expect: pass}
  an NVIDIADriver has its own list: {spec: {daemonsets: {tolerations: [{operator: Exists}]}}, object: nvidia-driver, nodes: [*tainted], expect: warning}
  the stock taint and a cordon:
    {nodes: [{base: ubuntu, taints: [{key: nvidia.com/gpu, effect: NoSchedule}, {key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}], expect: pass}

namespace-blocks-operands:
  a restricted namespace: {cluster: [restricted-namespace], expect: warning}
  the operator relabels it: {spec: {psa: {enabled: true}}, cluster: [restricted-namespace], expect: pass}
  the release is in another: {metadata: {annotations: {meta.helm.sh/release-namespace: gpu}}, cluster: [restricted-namespace], expect: pass}
  GKE without a quota: {nodes: [gke], expect: warning, says: ResourceQuota}
  GKE with one:
    nodes: [gke]
    cluster:
      - {base: settings, kind: ResourceQuota, spec: {scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [system-node-critical]}]}}}
    expect: pass

device-plugin-duplicate:
  another plugin: {cluster: [other-plugin], expect: warning, says: kube-system/nvidia-device-plugin}
  it selects other nodes: {cluster: [{base: other-plugin, spec: {template: {spec: {nodeSelector: {pool: old}}}}}], expect: pass}
  ours is off: {spec: {devicePlugin: {enabled: false}}, cluster: [other-plugin], expect: pass}

field-ignored:
  a field that lost its effect: {spec: &open {driver: {useOpenKernelModules: true}}, expect: warning}
  while it had one: {release: v24.9.2, spec: *open, expect: pass}
  its default value: {spec: {driver: {useOpenKernelModules: false}}, expect: pass}

field-invalid:
  an unquoted variable: {env: {CONTAINERD_SET_AS_DEFAULT: true}, expect: error, says: quotes}
  a quoted switch is not judged further: {spec: {driver: {enabled: "true"}}, nodes: [debian], expect: error}
  a field of a later release: {spec: {future: {enabled: 1}}, expect: pass}
  a field that the CRD prunes: {object: {base: nvidia-driver, spec: {verison: x}}, cluster: [crd], expect: error, says: rename it to version}
  a required field: {object: {base: nvidia-driver, spec: {driverType: null}}, cluster: [crd], expect: error, says: requires driverType}
  a required field with a default: {object: {base: nvidia-driver, spec: {image: null, repository: null, version: null}}, cluster: [crd], expect: pass}

values-key-unknown:
  a near miss: {values: {driver: {enable: false}}, expect: warning, says: driver.enabled}
  real keys and an umbrella chart's: {values: {driver: {enabled: false}, monitoring: {enable: true}}, expect: pass}

values-number-unquoted:
  a lost zero: {values: {driver: {version: 550.90}}, numbersAsWritten: {driver.version: "550.90"}, expect: warning}
  a branch: {values: {driver: {version: 580}}, numbersAsWritten: {driver.version: "580"}, expect: pass}
