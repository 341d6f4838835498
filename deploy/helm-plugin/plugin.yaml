# Helm 4 takes a post-renderer only as a plugin. Helm 3 takes the path of post-render instead.
# Helm 3 cannot read this file and then loads no plugin, so give Helm 4 a folder of its own with HELM_DATA_HOME.
apiVersion: v1
type: postrenderer/v1
name: gpu-preflight
version: 0.2.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: ${HELM_PLUGIN_DIR}/run-as-plugin
