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
  no such key: {spec: *selected, cluster: [{base: settings, data: {other: ""}}], expect: error, says: has no key any}
  a key that a label names:
    spec: *selected
    cluster: [&slicing {base: settings, data: {any: "{version: v1, sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}}"}}]
    nodes: [{base: ubuntu, labels: {nvidia.com/device-plugin.config: t4}}]
    expect: error
  map and key exist: {spec: *selected, cluster: [*slicing], expect: pass}
  unknown ConfigMaps: {spec: *selected, unknown: [ConfigMap], expect: pass}

sharing-config-invalid:
  time-slicing: {spec: *selected, cluster: [*slicing], expect: pass}
  broken YAML: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: ["}}], expect: error, says: "does not parse"}
  a key in another case: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeslicing: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}"}}], expect: pass}
  the same inside a sharing block: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, Replicas: 4}]}}"}}], expect: error, says: "replicas is not"}
  a misspelt key: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicng: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}"}}], expect: warning, says: "meant as timeSlicing"}
  a misplaced key: {spec: *selected, cluster: [{base: settings, data: {any: "flags: {deviceListStrategy: envvar}"}}], expect: warning, says: "move it to flags.plugin.deviceListStrategy"}
  an empty entry: {spec: *selected, cluster: [{base: settings, data: {any: ""}}], expect: pass}
  a second document: {spec: *selected, cluster: [{base: settings, data: {any: "version: v1\n---\n["}}], expect: pass}
  another version: {spec: *selected, cluster: [{base: settings, data: {any: "version: v2"}}], expect: error, says: "unknown value"}
  no resources: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicing: {}}"}}], expect: error, says: "lists no resources"}
  one replica: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicing: {resources: [{name: gpu, replicas: 1}]}}"}}], expect: error, says: "2 or more"}
  quoted replicas: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicing: {resources: [{name: gpu, replicas: '4'}]}}"}}], expect: error, says: "without quotes"}
  no name: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicing: {resources: [{replicas: 4}]}}"}}], expect: error, says: ".name is not"}
  a product's name: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicing: {resources: [{name: Tesla-T4, replicas: 4}]}}"}}], expect: error, says: "lower case"}
  a MIG slice: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicing: {resources: [{name: nvidia.com/mig-1g.5gb, replicas: 2}]}}"}}], expect: pass}
  a quoted switch: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicing: {renameByDefault: 'false', resources: [{name: nvidia.com/gpu, replicas: 4}]}}"}}], expect: error, says: "true or false"}
  chosen devices: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 4, devices: [0]}]}}"}}], expect: warning, says: "every GPU"}
  devices that do not parse: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 4, devices: first}]}}"}}], expect: error}
  a rename: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 4, rename: gpu-shared}]}}"}}], expect: warning, says: "renameByDefault"}
  a value that the operator overrides: {spec: *selected, cluster: [{base: settings, data: {any: "flags: {migStrategy: mixd}"}}], expect: warning, says: "MIG_STRATEGY overrides"}
  one that it does not: {spec: *selected, cluster: [{base: settings, data: {any: "flags: {deviceDiscoveryStrategy: nvidia}"}}], expect: error, says: "auto or nvml or tegra"}
  another IMEX channel: {spec: *selected, cluster: [{base: settings, data: {any: "imex: {channelIDs: [1]}"}}], expect: error}
  MPS: {spec: *selected, cluster: [{base: settings, data: {any: "sharing: {mps: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}"}}], expect: pass}
  MPS under the mixed strategy: {spec: {<<: *selected, mig: {strategy: mixed}}, cluster: [{base: settings, data: {any: "sharing: {mps: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}"}}], expect: error, says: "mixed MIG"}
  MPS before the plugin had it: {spec: {devicePlugin: {image: "registry.example/plugin:v0.14.5", config: {name: settings, default: any}}}, cluster: [{base: settings, data: {any: "sharing: {mps: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}"}}], expect: warning, says: "a later device plugin"}
  a plugin whose rules are not known: {spec: {devicePlugin: {image: "registry.example/plugin:v0.13.0", config: {name: settings, default: any}}}, cluster: [{base: settings, data: {any: "version: v2"}}], expect: warning, says: "before v0.14"}
  an entry that no node selects: {spec: {devicePlugin: {config: {name: settings}}}, cluster: [{base: settings, data: {any: "version: v2"}}], expect: warning, says: "no node is known to select"}
  one that a label selects: {spec: {devicePlugin: {config: {name: settings}}}, cluster: [{base: settings, data: {any: "version: v2"}}], nodes: [{base: ubuntu, labels: {nvidia.com/device-plugin.config: any}}], expect: error}
  nothing selects it: {spec: {devicePlugin: {config: {name: settings}}}, cluster: [*slicing], expect: warning, says: default=any}

plugin-env-invalid:
  a misspelt strategy: {spec: {devicePlugin: {env: [{name: DEVICE_LIST_STRATEGY, value: "volume-mount"}]}}, expect: error, first: DEVICE_LIST_STRATEGY=volume-mounts}
  two strategies: {spec: {devicePlugin: {env: [{name: DEVICE_LIST_STRATEGY, value: "cdi-cri,envvar"}]}}, expect: pass}
  one that came later: {spec: {devicePlugin: {image: "registry.example/plugin:v0.14.5", env: [{name: DEVICE_LIST_STRATEGY, value: "cdi-cri"}]}}, expect: error}
  a switch in words: {spec: {devicePlugin: {env: [{name: PASS_DEVICE_SPECS, value: "yes"}]}}, expect: error, says: true or false}
  an operator that may overwrite it: {release: v24.9.2, spec: {devicePlugin: {env: [{name: MIG_STRATEGY, value: "both"}]}}, expect: warning}

mig-config-invalid:
  sound slices: {spec: &mig {migManager: {config: {name: settings}}}, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {mine: [{device-filter: ['0x20B010DE'], devices: [0, 1], mig-enabled: true, mig-devices: {1g.5gb+me: 1, 1c.2g.10gb: 0, 1g.24gb-me: 2}}]}}"}}], expect: pass}
  MIG on without slices: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {mine: [{devices: all, mig-enabled: true, mig-devices: {}}]}}"}}], expect: pass}
  MIG off: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {mine: [{devices: all, mig-enabled: false}]}}"}}], expect: pass}
  broken YAML: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "mig-configs: ["}}], expect: error, says: "does not parse"}
  no version: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{mig-configs: {mine: [{devices: all, mig-enabled: true, mig-devices: {}}]}}"}}], expect: error, says: "version: v1"}
  no profiles: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {}}"}}], expect: error, says: "one or more profiles"}
  no devices: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {mine: [{mig-enabled: false}]}}"}}], expect: error, says: ".devices is missing"}
  quoted indexes: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {mine: [{devices: ['0'], mig-enabled: false}]}}"}}], expect: error, says: "without quotes"}
  no mig-devices: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {mine: [{devices: all, mig-enabled: true}]}}"}}], expect: error, says: "mig-devices is missing"}
  slices while it is off: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {mine: [{devices: all, mig-enabled: false, mig-devices: {1g.5gb: 7}}]}}"}}], expect: error, says: "although mig-enabled is false"}
  only zeroes: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {mine: [{devices: all, mig-enabled: true, mig-devices: {1g.5gb: 0}}]}}"}}], expect: error, says: "every count"}
  upper case: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {mine: [{devices: all, mig-enabled: true, mig-devices: {1g.5GB: 7}}]}}"}}], expect: error, says: "lower case"}
  a slice that lost its indentation: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {mine: [{devices: all, mig-enabled: true, mig-devices: {}, 1g.5gb: 7}]}}"}}], expect: error, says: "indentation"}
  an unquoted filter: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "{version: v1, mig-configs: {mine: [{device-filter: [0x20B010DE], devices: all, mig-enabled: true, mig-devices: {}}]}}"}}], expect: error, says: "in quotes"}
  no node can do MIG: {spec: *mig, cluster: [{base: settings, data: {config.yaml: "version: v1"}}], nodes: [{base: ubuntu, labels: {nvidia.com/mig.capable: "false"}}], expect: warning, says: "no node runs"}

mig-profile-unknown:
  no such profile:
    spec: &custom {migManager: {config: {name: settings}}}
    cluster: [&profiles {base: settings, data: {config.yaml: "{version: v1, mig-configs: {even: [{devices: all, mig-enabled: true, mig-devices: {1g.5gb: 7}}], uneven: [{devices: all, mig-enabled: true, mig-devices: {1g.5gb: 2, 2g.10gb: 1}}]}}"}}]
    nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: all-1g.5gb}}]
    expect: warning
  slices of one size: {spec: *custom, cluster: [*profiles], nodes: [{base: ubuntu, labels: {nvidia.com/mig.config: even}}], expect: pass}
  slices of two sizes: {spec: *custom, cluster: [*profiles], nodes: [&uneven {base: ubuntu, labels: {nvidia.com/mig.config: uneven}}], expect: warning}
  the same under the mixed strategy: {spec: {<<: *custom, mig: {strategy: mixed}}, cluster: [*profiles], nodes: [*uneven], expect: pass}

taint-not-tolerated:
  a team's taint: {nodes: [&tainted {base: ubuntu, taints: [{key: team, value: ml, effect: NoSchedule}]}], expect: warning}
  tolerated by value: {spec: {daemonsets: {tolerations: [{key: team, value: ml}]}}, nodes: [*tainted], expect: pass}
  an NVIDIADriver has its own list: {spec: {daemonsets: {tolerations: [{operator: Exists}]}}, object: nvidia-driver, nodes: [*tainted], expect: warning}
  one value of a taint is tolerated:
    spec: {daemonsets: {tolerations: [{key: team, value: ml}]}}
    nodes: [*tainted, {base: ubuntu, taints: [{key: team, value: web, effect: NoSchedule}]}]
    expect: warning
    says: "off node node-2,"
  a second taint on one of the nodes:
    nodes: [*tainted, {base: ubuntu, taints: [{key: team, effect: NoSchedule}, {key: zone, effect: NoExecute}]}]
    expect: warning
    first: '"key":"zone"'
  a taint for each node:
    nodes:
      - {base: ubuntu, taints: [{key: a, effect: NoSchedule}, {key: b, effect: NoSchedule}, {key: c, effect: NoSchedule}]}
      - {base: ubuntu, taints: [{key: d, effect: NoSchedule}, {key: e, effect: NoSchedule}]}
      - {base: ubuntu, taints: [{key: f, effect: NoSchedule}]}
      - ubuntu
    expect: warning
    says: "more than 5 different taints, such as a:NoSchedule, keep the operator's pods off 3 nodes"
  the stock taint and a cordon:
    {nodes: [{base: ubuntu, taints: [{key: nvidia.com/gpu, effect: NoSchedule}, {key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}], expect: pass}

namespace-blocks-operands:
  a restricted namespace: {cluster: [restricted-namespace], expect: warning}
  the operator relabels it: {spec: {psa: {enabled: true}}, cluster: [restricted-namespace], expect: pass}
  the release is in another: {metadata: {annotations: {meta.helm.sh/release-namespace: gpu}}, cluster: [restricted-namespace], expect: pass}
  Talos, before the namespace exists: {nodes: [talos], spec: &hosted {driver: {enabled: false}, toolkit: {enabled: false}}, expect: warning, first: kubectl create namespace gpu-operator}
  Talos, with a privileged namespace:
    {nodes: [talos], spec: *hosted, cluster: [{base: restricted-namespace, metadata: {labels: {pod-security.kubernetes.io/enforce: privileged}}}], expect: pass}
  Talos, where the operator works: {nodes: [{base: working, os: Talos (v1.10.3)}], spec: *hosted, expect: pass}
  Talos, with unknown namespaces: {nodes: [talos], spec: *hosted, unknown: [Namespace], expect: pass}
  GKE without a quota: {nodes: [gke], expect: warning, says: ResourceQuota}
  GKE with one:
    nodes: [gke]
    cluster:
      - {base: settings, kind: ResourceQuota, spec: {scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [system-node-critical]}]}}}
    expect: pass

device-plugin-duplicate:
  another plugin: {cluster: [other-plugin], expect: warning, says: kube-system/nvidia-device-plugin}
  it selects other nodes: {cluster: [{base: other-plugin, spec: {template: {spec: {nodeSelector: {pool: old}}}}}], expect: pass}
  a taint keeps it off: {cluster: [other-plugin], nodes: [*tainted], expect: pass}
  ours is off: {spec: {devicePlugin: {enabled: false}}, cluster: [other-plugin], expect: pass}

field-ignored:
  a field that lost its effect: {spec: &open {driver: {useOpenKernelModules: true}}, expect: warning, says: only if every GPU is a Turing or newer}
  while it had one: {release: v24.9.2, spec: *open, expect: pass}
  its default value: {spec: {driver: {useOpenKernelModules: false}}, expect: pass}

field-invalid:
  a misspelt field of a policy that no chart made: {release: unknown, spec: {driver: {rdma: {enabeld: true}}}, expect: warning, says: rename it to enabled}
  a field that is only unknown to the chart: {release: unknown, spec: {driver: {somethingNew: true}}, expect: pass}
  an unquoted variable: {env: {CONTAINERD_SET_AS_DEFAULT: true}, expect: error, says: quotes}
  a quoted switch is not judged further: {spec: {driver: {enabled: "true"}}, nodes: [debian], expect: error}
  a field of a later release: {spec: {future: {enabled: 1}}, expect: pass}
  a field that the CRD prunes: {object: {base: nvidia-driver, spec: {verison: x}}, cluster: [crd], expect: error, says: rename it to version}
  a required field: {object: {base: nvidia-driver, spec: {driverType: null}}, cluster: [crd], expect: error, says: requires driverType}
  a required field with a default:
    {object: {base: nvidia-driver, spec: {image: null, repository: null, version: null}}, cluster: [crd], expect: pass, also: [image-reference-invalid]}

release-unlisted:
  a newer release: {operatorVersion: v27.3.0, expect: warning, says: judged as v26.7.3}
  a newer chart label: {metadata: {labels: {helm.sh/chart: gpu-operator-v26.7.9}}, expect: warning}
  a later patch of an old series: {operatorVersion: v25.3.9, expect: warning, says: judged as v25.3.4}
  the newest: {expect: pass}
  an unknown release: {release: unknown, expect: pass}

release-uninstalls-on-failure:
  the strategy uninstall: {modelled: true, operatorVersion: v26.7.0, values: {}, uninstallsOnFailure: true, expect: warning, says: rollback}
  any other: {modelled: true, operatorVersion: v26.7.0, values: {}, expect: pass}

values-refused:
  NRI without CDI: {modelled: true, operatorVersion: v26.3.0, values: &nri {cdi: {enabled: false, nriPluginEnabled: true}}, expect: error}
  the same before the chart checked: {modelled: true, operatorVersion: v25.10.1, values: *nri, expect: pass}
  the same in a release to come: {modelled: true, operatorVersion: v27.3.0, values: *nri, expect: warning}
  the same in a chart whose templates were not seen: {modelled: true, operatorVersion: v26.7.2, values: *nri, expect: warning, says: were not seen}
  a config without a name:
    {modelled: true, operatorVersion: v26.7.0, values: {devicePlugin: {config: {create: true, data: {any: "version: v1"}}}}, expect: error, first: config.name=, lacks: create=false}
  an empty section: {modelled: true, operatorVersion: v24.6.2, values: {toolkit: null}, expect: error, says: nothing under toolkit}
  one that the chart guards: {modelled: true, operatorVersion: v26.7.0, values: {gds: null}, expect: pass}
  a switch in place of a section: {modelled: true, operatorVersion: v26.7.0, values: {driver: false}, expect: error, says: a boolean as driver}
  a quoted switch that is compared: {modelled: true, operatorVersion: v26.7.0, values: {cdi: {enabled: "true"}}, expect: error, says: without quotes}
  text that breaks the manifest: {modelled: true, operatorVersion: v26.7.0, values: {mig: {strategy: "a: b"}}, expect: error, says: valid YAML}
  one pull secret in place of a list: {modelled: true, operatorVersion: v26.7.0, values: {operator: {imagePullSecrets: a}}, expect: error, says: is a list}
  metrics as a list:
    {modelled: true, operatorVersion: v26.7.0, values: {dcgmExporter: {config: {create: true, name: m, data: [a]}}}, expect: error, says: one string}

values-key-unknown:
  a section that belongs further down: {modelled: true, operatorVersion: v26.3.3, values: {manager: {env: [a]}}, expect: warning, says: move it to driver.manager}
  a key that NFD's chart lacks too: {modelled: true, operatorVersion: v26.3.3, values: {nfd: {discovery: true}}, expect: warning, lacks: node-feature-discovery}
  a near miss: {values: {driver: {enable: false}}, expect: warning, says: driver.enabled}
  real keys and an umbrella chart's: {operatorVersion: v26.7.0, values: &umbrella {driver: {enabled: false}, monitoring: {enable: true}}, expect: pass}
  that key where no umbrella is: {modelled: true, operatorVersion: v26.7.0, values: *umbrella, expect: warning}
  a component's selector: {operatorVersion: v26.7.0, values: {devicePlugin: {nodeSelector: {a: b}}}, expect: warning, says: nvidia.com/gpu.deploy.}
  an empty one: {operatorVersion: v26.7.0, values: {devicePlugin: {nodeSelector: {}}}, expect: pass}
  the subchart's values: {operatorVersion: v26.7.0, values: {nfd: {worker: {a: b}}}, expect: warning, says: use node-feature-discovery.worker}
  a key that was replaced: {operatorVersion: v26.7.0, values: &modules {driver: {useOpenKernelModules: true}}, expect: warning, says: "driver.kernelModuleType=open takes its place, but only if"}
  its successor under an earlier chart: {operatorVersion: v24.9.2, values: {driver: {kernelModuleType: open}}, expect: warning, says: after March 2025 ignore that}
  the driver's own rolling update: {operatorVersion: v26.7.0, values: &rolling {driver: {rollingUpdate: {maxUnavailable: "2"}}}, expect: warning, says: driver.upgradePolicy.maxParallelUpgrades}
  while the common one still reached the driver: {operatorVersion: v22.9.1, values: *rolling, expect: warning, says: use daemonsets.rollingUpdate}
  a component's tolerations: {operatorVersion: v26.7.0, values: {devicePlugin: {tolerations: [{key: a}]}}, expect: warning, says: keep the chart's entry for nvidia.com/gpu}
  that key in its time: {operatorVersion: v24.9.2, values: *modules, expect: pass}
  that key in an unknown release: {values: *modules, expect: pass}
  its old default: {operatorVersion: v26.7.0, values: {driver: {useOpenKernelModules: false}}, expect: pass}
  a key still to come: {operatorVersion: v24.3.0, values: {hostPaths: {rootFS: /host}}, expect: warning, says: chart v24.6.0 or later}
  the policy's own field name: {operatorVersion: v26.7.0, values: {driver: {useNvidiaDriverCRD: true}}, expect: warning, says: use driver.nvidiaDriverCRD.enabled}
  a dotted key: {operatorVersion: v26.7.0, modelled: true, values: {driver.enabled: false}, expect: warning, says: nest it}
  a key that may be newer than the catalog: {operatorVersion: v27.3.0, values: {driver: {turbo: true}}, expect: pass}

values-number-unquoted:
  a lost zero: {values: {driver: {version: 550.90}}, numbersAsWritten: {driver.version: "550.90"}, expect: warning}
  a branch: {values: {driver: {version: 580}}, numbersAsWritten: {driver.version: "580"}, expect: pass}

waiver-unknown:
  a rule's ID: {metadata: {annotations: {gpu-preflight/ignore: containerd-socket}}, expect: pass}
  a misspelt one: {metadata: {annotations: {gpu-preflight/ignore: containerd-sockets}}, expect: warning, first: write containerd-socket}
