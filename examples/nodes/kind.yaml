# A made-up kind node before the first install. It reports its own image, Debian 12, whatever the host runs.
apiVersion: v1
kind: Node
metadata:
  name: demo-worker
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: demo-worker
    kubernetes.io/os: linux
spec:
  providerID: kind://docker/demo/demo-worker
status:
  nodeInfo:
    architecture: amd64
    containerRuntimeVersion: containerd://1.7.18
    kernelVersion: 5.15.0-119-generic
    kubeletVersion: v1.31.0
    operatingSystem: linux
    osImage: Debian GNU/Linux 12 (bookworm)
