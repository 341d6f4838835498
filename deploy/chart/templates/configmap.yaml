{{- include "preflight.addLaterDefaults" . -}}
{{- with include "preflight.files" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "preflight.metadata" $ | nindent 2 }}
data:
  {{- . | nindent 2 }}
{{- end }}
