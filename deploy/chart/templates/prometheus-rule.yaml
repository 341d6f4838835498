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
        # A driver upgrade may take a node's GPUs away for this long.
        - alert: GpuPreflightNodeMissingGpus
          expr: max by (node) (gpu_preflight_node_missing_gpus) > 0
          for: 45m
          labels: {severity: warning}
          annotations:
            summary: Node {{ "{{ $labels.node }}" }} offers fewer GPUs than it has. For the cause, run gpu-preflight explain node/{{ "{{ $labels.node }}" }}.
        - alert: GpuPreflightClusterViewStale
          expr: >-
            max(gpu_preflight_cluster_state_age_seconds) > 300
            or min(gpu_preflight_kind_known{kind="Node"}) == 0
            or absent(gpu_preflight_cluster_state_age_seconds)
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: gpu-preflight has no current view of the cluster, so it cannot tell when a node loses its GPUs. Read its log.
        - alert: GpuPreflightCertificateExpiring
          expr: min(gpu_preflight_certificate_expiry_timestamp_seconds) - time() < 86400
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The certificate of gpu-preflight expires within a day, and requests will then pass unchecked.
{{- end }}
