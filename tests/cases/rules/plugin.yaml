# The device plugin without the operator.
plugin-selects-no-node:
  no node has its label:
    {policy: false, object: &choosy {base: plugin, spec: {template: {spec: {nodeSelector: {gpu: "yes"}}}}}, expect: error, says: nodeSelector matches no GPU node}
  a node has it: {policy: false, object: *choosy, nodes: [{base: ubuntu, labels: {gpu: "yes"}}], expect: pass}
  no node shows a GPU: {policy: false, object: *choosy, nodes: [unlabelled], expect: warning}
  another plugin serves the node: {policy: false, object: *choosy, cluster: [other-plugin], expect: pass}
  discovery comes with it:
    nodes: [unlabelled]
    policy: false
    object: *choosy
    files: [{base: plugin, metadata: {name: nfd}, spec: {template: {spec: {containers: [{name: worker, image: registry.k8s.io/nfd/node-feature-discovery}]}}}}]
    expect: pass

mps-daemon-missing:
  nothing labels the node:
    policy: false
    object: configured-plugin
    cluster: [&mps {base: plugin-settings, data: {any: "{version: v1, sharing: {mps: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}}"}}]
    expect: error
    says: mps.capable
  the node has the label:
    {policy: false, object: configured-plugin, cluster: [*mps], nodes: [{base: ubuntu, labels: {nvidia.com/mps.capable: "true"}}], expect: pass}

config-missing:
  the plugin's ConfigMap is absent: {policy: false, object: configured-plugin, expect: warning, says: namespace gpu}
  the plugin's entry is absent: {policy: false, object: configured-plugin, cluster: [{base: plugin-settings, data: {other: ""}}], expect: error}

sharing-config-invalid:
  the plugin would refuse one replica:
    policy: false
    object: configured-plugin
    cluster: [{base: plugin-settings, data: {any: "{version: v1, sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 1}]}}}"}}]
    expect: error

taint-not-tolerated:
  the plugin can run nowhere: {policy: false, object: plugin, nodes: [&reserved {base: ubuntu, taints: [{key: sku, effect: NoSchedule}]}], expect: error}
  the plugin can run somewhere: {policy: false, object: plugin, nodes: [*reserved, ubuntu], expect: warning}

device-plugin-duplicate:
  a second plugin: {policy: false, object: plugin, cluster: [other-plugin], expect: warning}
  a plugin beside the operator's: {object: plugin, expect: warning, says: the GPU Operator also runs}
  a plugin beside that of the host: {policy: false, object: plugin, nodes: [bottlerocket], expect: warning}

runtime-class-unset:
  the plugin on k3s: {policy: false, object: plugin, nodes: [k3s], expect: warning, says: runtimeClassName}
  the plugin on k3s with a class:
    {policy: false, object: {base: plugin, spec: {template: {spec: {runtimeClassName: nvidia}}}}, nodes: [k3s], cluster: [runtime-class], expect: pass}

namespace-blocks-operands:
  the plugin in a restricted namespace: {policy: false, object: plugin, cluster: [{base: restricted-namespace, metadata: {name: gpu}}], expect: error}
