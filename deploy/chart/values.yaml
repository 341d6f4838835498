image:
  # Required here. The chart that scripts/package makes names its image.
  repository: ""
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets in the release's namespace.
  pullSecrets: []

# warn neither denies nor repairs. strict also denies operator pods that a controller made.
mode: enforce
# Add the containerd paths that k3s, RKE2 and MicroK8s need, instead of denying a policy that lacks them.
repair: true
# Give this RuntimeClass, such as nvidia, to each new GPU pod that names none. Empty leaves pods as they are.
injectRuntimeClass: ""
# IDs of rules to waive everywhere.
ignore: []
# Fail refuses changes to a ClusterPolicy or NVIDIADriver while the webhook is down. Needs Kubernetes 1.28.
failurePolicy: Ignore
# The GPU Operator's release, such as v25.10.1, for policies whose labels do not tell.
operatorVersion: ""
# Newer compatibility data: --set-file catalog=FILE.
catalog: ""
# Rules of your own: --set-file rules=FILE, or the list of rows itself.
rules: ""
# Record an Event in the default namespace when a stored policy stops fitting the cluster, or when a fault is admitted
# from the Helm job of k3s or RKE2.
events: true

probe:
  # Read each node's files, to judge by its real driver and runtime. The pods mount the host's / read-only, so the
  # namespace must allow that. See docs/probe.md.
  enabled: false
  # Root also reads containerd's config where that is closed to others, but could reach containerd's socket.
  runAsRoot: false
  nodeSelector:
    kubernetes.io/os: linux
  tolerations:
    - operator: Exists
  priorityClassName: ""
  resources:
    requests: {cpu: 1m, memory: 16Mi}
    limits: {memory: 96Mi}

registry:
  # Hosts where images may be looked up. With none, the webhook calls only the API server.
  hosts: []
  # A Secret of type kubernetes.io/dockerconfigjson in the release's namespace.
  configSecret: ""
  # PEM of a private registry's CA: --set-file registry.ca=FILE.
  ca: ""
  httpsProxy: ""
  noProxy: ""

tls:
  # A kubernetes.io/tls Secret for NAME.NAMESPACE.svc. When empty, the webhook manages its own certificates.
  secretName: ""
  # With secretName, set one of these: a cert-manager Certificate as NAMESPACE/NAME, or the PEM of your CA.
  injectCAFrom: ""
  ca: ""
  # PEM of the CA that signed the API server's client certificate. Other callers are then refused.
  clientCA: ""

# The name of the Deployment, Service, Secret and both webhook configurations.
name: gpu-preflight
replicas: 2
# For a control plane that cannot reach pod addresses. Each replica then needs its own node.
hostNetwork: false
# The default is 10250, which a private GKE control plane can reach, or 9443 with hostNetwork.
port: null
metricsPort: 9464
service:
  port: 443

resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 192Mi}
# Set it to null on OpenShift, which assigns its own.
runAsUser: 65532
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
# In a small GPU cluster, every node may have one of these taints. A list of your own replaces this one.
tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists}
  - {key: node-role.kubernetes.io/master, operator: Exists}
  - {key: nvidia.com/gpu, operator: Exists}
affinity: {}
podAnnotations: {}
podLabels: {}
# More options for `gpu-preflight serve`.
extraArgs: []

podDisruptionBudget:
  # Off by default, because it would block draining the only node of a small cluster.
  enabled: false
networkPolicy:
  enabled: false
  # NetworkPolicy peers that may call each port. An empty list allows any.
  webhookFrom: []
  metricsFrom: []
# These two need the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# Do not set this. It tells the templates when --reuse-values has brought the values of an older chart.
valuesRevision: 3
