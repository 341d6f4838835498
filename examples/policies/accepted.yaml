# Accepted on ../nodes/kind.yaml: rejected.yaml with its fix, which is to use the host's driver.
apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata:
  name: cluster-policy
  labels:
    helm.sh/chart: gpu-operator-v25.10.1
    app.kubernetes.io/version: v25.10.1
spec:
  operator:
    runtimeClass: nvidia
  driver:
    enabled: false
    repository: nvcr.io/nvidia
    image: driver
    version: "550.90.07"
  toolkit:
    enabled: true
    repository: nvcr.io/nvidia/k8s
    image: container-toolkit
    version: v1.19.1
  daemonsets: {}
  dcgm: {}
  dcgmExporter: {}
  devicePlugin: {}
  gfd: {}
  nodeStatusExporter: {}
