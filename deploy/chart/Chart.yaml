apiVersion: v2
name: gpu-preflight
description: An admission webhook that rejects or repairs a broken NVIDIA GPU Operator install
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.24.0-0"
