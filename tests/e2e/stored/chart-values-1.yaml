image:
  # Required. No image is published: docs/install.md shows how to build one.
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
# IDs of rules to waive everywhere.
ignore: []
# Fail refuses changes to a ClusterPolicy or NVIDIADriver while the webhook is down. Needs Kubernetes 1.28.
failurePolicy: Ignore
# The GPU Operator's release, such as v25.10.1, for policies whose labels do not tell.
operatorVersion: ""
# Newer compatibility data: --set-file catalog=FILE.
catalog: ""
# Record an Event in the default namespace when a stored policy stops fitting the cluster.
events: true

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
tolerations: []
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
