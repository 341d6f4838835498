# The defaults of the values that were added after the first release. `helm upgrade --reuse-values` ignores this chart's
# values.yaml, so the templates take them from here. A test holds the two files together.
valuesRevision: 3
rules: ""
injectRuntimeClass: ""
probe:
  enabled: false
  runAsRoot: false
  nodeSelector:
    kubernetes.io/os: linux
  tolerations:
    - operator: Exists
  priorityClassName: ""
  resources:
    requests: {cpu: 1m, memory: 16Mi}
    limits: {memory: 96Mi}
