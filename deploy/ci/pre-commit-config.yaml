# Merge into .pre-commit-config.yaml, with check-values beside it. helm and gpu-preflight must be on PATH.
repos:
  - repo: local
    hooks:
      - id: gpu-preflight
        name: gpu-preflight
        language: system
        entry: ./check-values nvidia/gpu-operator v26.7.0 gpu-operator/values.yaml --cluster gpu-operator/cluster.yaml
        files: ^gpu-operator/
        pass_filenames: false
