{{/* Takes the path of a string. As sources/gitops/relevance.cpp tells the two charts. */}}
{{- define "preflight.namesChart" -}}
({{ include "preflight.present" . | indent 1 | trim }} && type({{ . }}) == string &&
 {{ . }}.matches("(^|/)((nvidia-)?gpu-operator|nvidia-device-plugin)([.]tgz|-v?[0-9][^/]*[.]tgz|[:@][^/]*)?/?([?].*)?$"))
{{- end }}

{{- define "preflight.installs.helmcharts" -}}
{{ include "preflight.namesChart" "object.spec.chart" }}
{{- end }}

{{/* Which chart a chartRef leads to is not in the object, so it goes by the name. */}}
{{- define "preflight.installs.helmreleases" -}}
{{ include "preflight.namesChart" "object.spec.chart.spec.chart" }} ||
{{ include "preflight.namesChart" "object.spec.chartRef.name" }}
{{- end }}

{{- define "preflight.installs.applications" -}}
has(object.spec) &&
(has(object.spec.sources) && size(object.spec.sources) > 0 ? object.spec.sources :
 has(object.spec.source) ? [object.spec.source] : []).exists(source,
  {{- include "preflight.namesChart" "source.chart" | nindent 2 }} ||
  {{- include "preflight.namesChart" "source.repoURL" | nindent 2 }})
{{- end }}

{{/* Takes root, group and resource. A HelmChart is usually in kube-system, so no namespace is left out. */}}
{{- define "preflight.releaseEntry" -}}
{{ include "preflight.entry" (dict "root" .root "name" .resource "path" "/validate") }}
  rules:
    - {apiGroups: [{{ .group }}], apiVersions: ["*"], resources: [{{ .resource }}], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: changes-the-spec
      expression: |-
        request.operation != "UPDATE" || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
    - name: installs-the-operator-or-the-plugin
      expression: |-
        {{- include (printf "preflight.installs.%s" .resource) . | nindent 8 }}
{{- end }}
