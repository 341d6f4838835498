{{- include "preflight.addLaterDefaults" . -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "preflight.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "preflight.selector" . | nindent 4 }}
  ports:
    - {name: https, port: {{ .Values.service.port }}, targetPort: {{ include "preflight.port" . }}}
    - {name: metrics, port: {{ .Values.metricsPort }}, targetPort: {{ .Values.metricsPort }}}
