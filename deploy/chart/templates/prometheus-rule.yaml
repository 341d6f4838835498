{{- include "preflight.addLaterDefaults" . -}}
{{- if .Values.prometheusRule.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "preflight.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: gpu-preflight
      rules:
        - alert: GpuPreflightPolicyDrifted
          expr: max by (rule) (gpu_preflight_stored_findings{severity="error"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: A stored GPU Operator policy fails {{ "{{ $labels.rule }}" }}. Run gpu-preflight audit for the fix.
        - alert: GpuPreflightCertificateExpiring
          expr: min(gpu_preflight_certificate_expiry_timestamp_seconds) - time() < 86400
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The certificate of gpu-preflight expires within a day, and requests will then pass unchecked.
{{- end }}
