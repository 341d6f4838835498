# Copy to .github/workflows/gpu-preflight.yaml. Set the repository variable GPU_PREFLIGHT_IMAGE to your image.
# gpu-operator/cluster.yaml is the output of gpu-preflight snapshot.
name: gpu-preflight
on:
  pull_request:
    paths: [gpu-operator/**]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      IMAGE: ${{ vars.GPU_PREFLIGHT_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - uses: azure/setup-helm@v4
      - name: Install gpu-preflight
        run: |
          docker cp "$(docker create "$IMAGE"):/gpu-preflight" "$RUNNER_TEMP/"
          echo "$RUNNER_TEMP" >>"$GITHUB_PATH"
      - name: Add the chart's repository
        run: helm repo add nvidia https://helm.ngc.nvidia.com/nvidia
      - name: Check the release
        shell: bash
        run: |
          helm template gpu-operator nvidia/gpu-operator --version v26.7.0 --namespace gpu-operator --include-crds \
            --values gpu-operator/values.yaml |
            gpu-preflight check - --values gpu-operator/values.yaml --cluster gpu-operator/cluster.yaml --output github
