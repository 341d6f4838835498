# A made-up k3s node before the first install. Its containerd does not listen at the usual path.
apiVersion: v1
kind: Node
metadata:
  name: demo-k3s
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: demo-k3s
    kubernetes.io/os: linux
  annotations:
    k3s.io/node-args: '["server"]'
spec:
  providerID: k3s://demo-k3s
status:
  nodeInfo:
    architecture: amd64
    containerRuntimeVersion: containerd://1.7.20-k3s1
    kernelVersion: 5.15.0-119-generic
    kubeletVersion: v1.30.4+k3s1
    operatingSystem: linux
    osImage: Ubuntu 22.04.4 LTS
