runtime-class-conflict:
  a name that is no DNS label: {spec: {operator: {runtimeClass: NVIDIA_gpu}}, expect: error}
  a class with another handler: {cluster: [&other {base: runtime-class, handler: runc}], expect: error}
  the same under NRI: {spec: &nri {cdi: {nriPluginEnabled: true}}, cluster: [*other], expect: pass}
  the operator's own class: {cluster: [runtime-class], expect: pass}

runtime-class-missing:
  never on a policy: {expect: pass}
  a Pod before any policy: {policy: false, object: &pod {base: gpu-pod, spec: {runtimeClassName: nvidia}}, expect: error}
  a Deployment before any policy: {policy: false, object: gpu-deployment, expect: warning}
  a CronJob with a class of its own: {object: gpu-cron-job, expect: warning, says: "runtimeClassName: nvidia"}
  the policy will create it: {object: *pod, expect: pass}
  it exists: {policy: false, object: *pod, cluster: [runtime-class], expect: pass}
  NRI has deleted it: {spec: *nri, object: gpu-deployment, expect: error, says: remove runtimeClassName}
  NRI in a release that may not have it: {release: unknown, spec: *nri, object: gpu-deployment, expect: warning}
  unknown classes: {policy: false, object: *pod, unknown: [RuntimeClass], expect: pass}
  waived in the pod template:
    {policy: false, object: {base: gpu-deployment, spec: {template: {metadata: {annotations: {gpu-preflight/ignore: runtime-class-missing}}}}}, expect: pass}

runtime-handler-missing:
  no toolkit and no handler: {spec: &no-toolkit {toolkit: {enabled: false}}, nodes: [noble], expect: warning}
  a handler of another name:
    {spec: *no-toolkit, nodes: [{base: aks, handlers: [nvidia-container-runtime]}], expect: warning, says: operator.runtimeClass=nvidia-container-runtime}
  a node that lists no handlers: {spec: *no-toolkit, expect: pass}
  CRI-O without CDI: {release: v25.3.4, spec: *no-toolkit, nodes: [{base: crio, handlers: [crun]}], expect: pass}
  a workload whose handler no node has: {spec: *no-toolkit, object: gpu-deployment, cluster: [runtime-class], nodes: [noble], expect: warning}
  the toolkit is about to add it: {object: gpu-deployment, cluster: [runtime-class], nodes: [noble], expect: pass}

runtime-class-unset:
  k3s without CDI: {release: v25.3.4, object: gpu-pod, nodes: [k3s], expect: warning}
  k3s with CDI: {object: gpu-pod, nodes: [k3s], expect: pass}
  k3s with a default runtime:
    {release: v25.3.4, object: gpu-pod, nodes: [{base: k3s, annotations: {k3s.io/node-args: '["server","--default-runtime=nvidia"]'}}], expect: pass}
  a stock node: {release: v25.3.4, object: gpu-pod, expect: pass}
