{{/* Gives the values of an older chart the defaults that they lack. With today's values it does nothing, so that a null
still removes a default. */}}
{{- define "preflight.addLaterDefaults" -}}
{{- $later := .Files.Get "later-values.yaml" | fromYaml }}
{{- if lt (int .Values.valuesRevision) (int $later.valuesRevision) }}
{{- include "preflight.addMissingKeys" (list .Values $later) }}
{{- end }}
{{- end }}

{{- define "preflight.addMissingKeys" -}}
{{- $values := first . }}
{{- range $key, $default := last . }}
{{- if not (hasKey $values $key) }}
{{- $_ := set $values $key $default }}
{{- else if and (kindIs "map" $default) (kindIs "map" (get $values $key)) }}
{{- include "preflight.addMissingKeys" (list (get $values $key) $default) }}
{{- end }}
{{- end }}
{{- end }}

{{- define "preflight.selector" -}}
app.kubernetes.io/name: gpu-preflight
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "preflight.labels" -}}
{{ include "preflight.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "preflight.clusterMetadata" -}}
name: {{ .Values.name }}
labels:
  {{- include "preflight.labels" . | nindent 2 }}
{{- end }}

{{- define "preflight.metadata" -}}
namespace: {{ .Release.Namespace | quote }}
{{ include "preflight.clusterMetadata" . }}
{{- end }}

{{- define "preflight.subjects" -}}
- kind: ServiceAccount
  name: {{ .Values.name }}
  namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{- define "preflight.image" -}}
{{- if not .Values.image.repository }}
{{- fail "image.repository is required, because the source chart names no image. Run scripts/package, load its image as docs/install.md shows, and install the chart in dist/, or add --set image.repository=localhost/gpu-preflight" }}
{{- end }}
{{- printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) }}
{{- end }}

{{- define "preflight.port" -}}
{{- $port := .Values.port | default (ternary 9443 10250 .Values.hostNetwork) | int }}
{{- if and .Values.hostNetwork (has 10250 (list $port (int .Values.metricsPort))) }}
{{- fail "with hostNetwork, port 10250 is the kubelet's: leave port unset to use 9443" }}
{{- end }}
{{- if eq $port (int .Values.metricsPort) }}
{{- fail "port and metricsPort must differ" }}
{{- end }}
{{- $port }}
{{- end }}

{{/* The files that come from values, as the data of a ConfigMap; empty if there are none. */}}
{{- define "preflight.files" -}}
{{- $files := dict }}
{{- with .Values.catalog }}{{ $_ := set $files "catalog.json" . }}{{ end }}
{{- with .Values.rules }}{{ $_ := set $files "rules.yaml" (ternary . (toYaml (ternary (dict "format" 1 "rules" .) . (kindIs "slice" .))) (kindIs "string" .)) }}{{ end }}
{{- with .Values.registry.ca }}{{ $_ := set $files "registry-ca.crt" . }}{{ end }}
{{- with .Values.tls.clientCA }}{{ $_ := set $files "client-ca.crt" . }}{{ end }}
{{- with $files }}{{ toYaml . }}{{ end }}
{{- end }}

{{- define "preflight.hasMatchConditions" -}}
{{- if semverCompare ">=1.28.0-0" .Capabilities.KubeVersion.Version }}true{{ end }}
{{- end }}
