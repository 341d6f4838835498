{{/*
Match conditions. One that errors counts as a failed call, so every field is guarded.
They use has() because Kubernetes 1.28 does not accept CEL's optional syntax.
*/}}

{{/* The `app` labels of the operator's pods, for installs that set no managed-by label. */}}
{{- define "preflight.operandApps" -}}
["nvidia-driver-daemonset", "nvidia-container-toolkit-daemonset", "nvidia-device-plugin-daemonset",
 "nvidia-operator-validator", "nvidia-cuda-validator", "nvidia-device-plugin-validator", "gpu-feature-discovery",
 "nvidia-dcgm", "nvidia-dcgm-exporter", "nvidia-mig-manager", "nvidia-node-status-exporter",
 "nvidia-device-plugin-mps-control-daemon"]
{{- end }}

{{- define "preflight.isOperatorPod" -}}
(has(object.spec.containers) && type(object.spec.containers) == list &&
 object.spec.containers.exists(c, c.name in ["nvidia-driver-ctr", "nvidia-container-toolkit-ctr"])) ||
(has(object.metadata.labels) && object.metadata.labels.exists(k,
  (k == "app.kubernetes.io/managed-by" && object.metadata.labels[k] == "gpu-operator") ||
  (k == "app" && object.metadata.labels[k] in
    {{- include "preflight.operandApps" . | nindent 4 }})))
{{- end }}

{{/*
Takes the path of a pod spec. A request for a GPU is invalid without a limit, so limits suffice.
Whose devices a claim asks for is not in the pod, so every pod with a claim is sent.
*/}}
{{- define "preflight.usesGpu" -}}
(has({{ . }}.runtimeClassName) &&
 {{ . }}.runtimeClassName.startsWith("nvidia")) ||
(has({{ . }}.resourceClaims) && size({{ . }}.resourceClaims) > 0)
{{- range $list := list "containers" "initContainers" }} ||
(has({{ $ }}.{{ $list }}) && {{ $ }}.{{ $list }}.exists(c,
  has(c.resources) && has(c.resources.limits) && c.resources.limits.exists(k, k.startsWith("nv"))))
{{- end }}
{{- end }}

{{/* Takes a path such as object.spec.toolkit.env. Mutation comes before type checks, so any step may be null or a scalar. */}}
{{- define "preflight.present" -}}
{{- $steps := splitList "." . }}
{{- $path := first $steps }}
{{- range initial (rest $steps) }}
{{- $path = printf "%s.%s" $path . -}}
has({{ $path }}) && type({{ $path }}) == map &&
{{ end -}}
has({{ . }})
{{- end }}

{{/* The Helm job of k3s and RKE2, as webhook/admission/helm_job.cpp tells it. */}}
{{- define "preflight.isHelmJob" -}}
has(request.userInfo.username) && request.userInfo.username.startsWith("system:serviceaccount:") &&
!request.userInfo.username.endsWith(":helm-controller") &&
has(object.metadata.annotations) && "meta.helm.sh/release-name" in object.metadata.annotations &&
request.userInfo.username.endsWith(":helm-" + object.metadata.annotations["meta.helm.sh/release-name"])
{{- end }}

{{- define "preflight.dropsRepair" -}}
{{ include "preflight.present" "oldObject.spec.toolkit.env" }} && type(oldObject.spec.toolkit.env) == list &&
oldObject.spec.toolkit.env.exists(old,
  type(old) == map && has(old.name) && has(old.value) &&
  [old.name, old.value] in [
    ["CONTAINERD_SOCKET", "/run/k3s/containerd/containerd.sock"],
    ["CONTAINERD_SOCKET", "/var/snap/microk8s/common/run/containerd.sock"],
    ["CONTAINERD_CONFIG", "/var/snap/microk8s/current/args/containerd-template.toml"],
    ["RUNTIME_CONFIG_SOURCE", "file=/var/snap/microk8s/current/args/containerd.toml"]] &&
  !({{ include "preflight.present" "object.spec.toolkit.env" | indent 4 | trim }} && type(object.spec.toolkit.env) == list &&
    object.spec.toolkit.env.exists(kept, type(kept) == map && has(kept.name) && kept.name == old.name)))
{{- end }}
