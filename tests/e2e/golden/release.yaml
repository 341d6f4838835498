# Source: gpu-operator/templates/serviceaccount.yaml
apiVersion: v1
kind: ServiceAccount
metadata: {name: gpu-operator}
---
# Source: gpu-operator/templates/clusterpolicy.yaml
apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata:
  name: cluster-policy
  labels:
    helm.sh/chart: gpu-operator-v24.6.2
spec:
  driver:
    enabled: false
  toolkit:
    repository: nvcr.io/nvidia/k8s
    image: container-toolkit
    version: v1.16.1-ubuntu20.04
    env:
      - name: ACCEPT_NVIDIA_VISIBLE_DEVICES_AS_VOLUME_MOUNTS
        value: "true"
