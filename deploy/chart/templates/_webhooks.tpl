{{- define "preflight.configurationMetadata" -}}
{{- $tls := .Values.tls }}
{{- if ne (len (compact (list $tls.injectCAFrom $tls.ca))) (ternary 0 1 (empty $tls.secretName)) }}
{{- fail "tls.secretName goes with exactly one of tls.injectCAFrom and tls.ca, so that the API server trusts the certificate" }}
{{- end }}
{{- include "preflight.clusterMetadata" . }}
annotations:
  # AKS would rewrite each namespaceSelector, and Helm 4's next upgrade would conflict with that.
  admissions.enforcer/disabled: "true"
  {{- with $tls.injectCAFrom }}
  cert-manager.io/inject-ca-from: {{ . | quote }}
  {{- end }}
{{- end }}

{{/*
What every entry has. Takes root, name, path and optionally failurePolicy.
A self-managed caBundle is left out, not empty: Helm 3 would overwrite it and Helm 4 would report a conflict.
*/}}
{{- define "preflight.entry" -}}
- name: {{ .name }}.gpu-preflight.internal
  admissionReviewVersions: [v1]
  sideEffects: {{ ternary "NoneOnDryRun" "None" (and .root.Values.events (eq .path "/validate")) }}
  timeoutSeconds: 5
  failurePolicy: {{ .failurePolicy | default "Ignore" }}
  clientConfig:
    service:
      name: {{ .root.Values.name }}
      namespace: {{ .root.Release.Namespace | quote }}
      port: {{ .root.Values.service.port }}
      path: {{ .path }}
    {{- with .root.Values.tls.ca }}
    caBundle: {{ b64enc . }}
    {{- end }}
{{- end }}

{{- define "preflight.outside" -}}
namespaceSelector:
  matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ uniq . | toJson }}}
{{- end }}

{{/* Takes root and path. */}}
{{- define "preflight.policyEntry" -}}
{{- $fail := and (include "preflight.hasMatchConditions" .root) (eq .root.Values.failurePolicy "Fail") }}
{{- include "preflight.entry" (merge (dict "name" "policies" "failurePolicy" (ternary "Fail" "Ignore" (not (empty $fail)))) .) }}
  rules:
    - {apiGroups: [nvidia.com], apiVersions: [v1], resources: [clusterpolicies], operations: [CREATE, UPDATE]}
    {{- if eq .path "/validate" }}
    - {apiGroups: [nvidia.com], apiVersions: ["*"], resources: [nvidiadrivers, gpuclusters], operations: [CREATE, UPDATE]}
    {{- end }}
  {{- if $fail }}
  # An outage must not block removing a finalizer or rolling back to the same spec.
  matchConditions:
    - name: changes-the-spec
      expression: |-
        request.operation != "UPDATE" || (has(request.dryRun) && request.dryRun) ||
        !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
  {{- end }}
{{- end }}

{{/* Takes root, name and path. The operator may live in kube-system, so only our own namespace is left out. */}}
{{- define "preflight.operatorPodEntry" -}}
{{ include "preflight.entry" . }}
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  {{- include "preflight.outside" (list .root.Release.Namespace) | nindent 2 }}
{{- end }}

{{/* Takes root and path. */}}
{{- define "preflight.operatorPodEntries" -}}
{{- if include "preflight.hasMatchConditions" .root }}
{{- include "preflight.operatorPodEntry" (merge (dict "name" "operator-pods") .) }}
  matchConditions:
    - name: is-an-operator-pod
      expression: |-
        {{- include "preflight.isOperatorPod" . | nindent 8 }}
{{- else }}
{{- /* A selector cannot say "or", so each label gets an entry that leaves out the pods of those before it. */}}
{{- $earlier := list }}
{{- range $label := list
  (dict "key" "app" "values" (include "preflight.operandApps" . | fromJsonArray))
  (dict "key" "app.kubernetes.io/managed-by" "values" (list "gpu-operator"))
  (dict "key" "app.kubernetes.io/component" "values" (list "nvidia-driver")) }}
{{ include "preflight.operatorPodEntry" (merge (dict "name" (printf "operator-pods-by-%s" (base $label.key))) $) }}
  objectSelector:
    matchExpressions:
      {{- append $earlier (merge (dict "operator" "In") $label) | toYaml | nindent 6 }}
{{- $earlier = append $earlier (merge (dict "operator" "NotIn") $label) }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes root, name, resources by API group, spec (the path of the pod spec in those kinds), and optionally path. */}}
{{- define "preflight.workloadEntry" -}}
{{ include "preflight.entry" (merge (dict "path" (.path | default "/validate")) .) }}
  rules:
    {{- range $group, $resources := .resources }}
    - apiGroups: [{{ quote $group }}]
      apiVersions: [v1]
      resources: {{ toJson $resources }}
      operations: {{ ternary "[CREATE]" "[CREATE, UPDATE]" (has "pods" $resources) }}
    {{- end }}
  {{- include "preflight.outside" (list .root.Release.Namespace "kube-system") | nindent 2 }}
  matchConditions:
    - name: uses-a-gpu
      expression: |-
        {{- include "preflight.usesGpu" .spec | nindent 8 }}
{{- end }}
