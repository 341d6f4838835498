apiVersion: v2
name: gpu-preflight
description: An admission webhook that rejects or repairs a broken NVIDIA GPU Operator install
type: application
# The one place for the version of the program, its image and this chart. After changing it, run scripts/render-install.
version: &version 0.2.0
appVersion: *version
kubeVersion: ">=1.24.0-0"
