# Merge into .gitlab-ci.yml. Set the variable GPU_PREFLIGHT_URL to where you keep the tarball from scripts/build-static.
# gpu-operator/cluster.yaml is the output of gpu-preflight snapshot.
gpu-preflight:
  image: {name: alpine/helm, entrypoint: [""]}
  rules:
    - changes: [gpu-operator/*]
  before_script:
    - wget -qO- "$GPU_PREFLIGHT_URL" | tar -xz --strip-components=1 -C /usr/local
    - helm repo add nvidia https://helm.ngc.nvidia.com/nvidia
  script:
    - helm template gpu-operator nvidia/gpu-operator --version v26.7.0 --namespace gpu-operator --include-crds
      --values gpu-operator/values.yaml >rendered.yaml
    - gpu-preflight check rendered.yaml --values gpu-operator/values.yaml --cluster gpu-operator/cluster.yaml
      --output junit >gpu-preflight.xml
  artifacts:
    when: always
    reports: {junit: gpu-preflight.xml}
