{{- include "preflight.addLaterDefaults" . -}}
{{- $call := dict "root" . "path" "/mutate" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "preflight.configurationMetadata" . | nindent 2 }}
webhooks:
  {{- include "preflight.policyEntry" $call | nindent 2 }}
  {{- if and (include "preflight.hasMatchConditions" .) .Values.repair (ne .Values.mode "warn") }}
  # Helm 4 and kubectl resend toolkit.env without a repair. Stored like that during an outage, it breaks the toolkit.
  {{- include "preflight.entry" (merge (dict "name" "keep-repairs" "failurePolicy" "Fail") $call) | nindent 2 }}
    rules:
      - {apiGroups: [nvidia.com], apiVersions: [v1], resources: [clusterpolicies], operations: [UPDATE]}
    matchConditions:
      - name: toolkit-stays-on
        expression: |-
          !({{ include "preflight.present" "object.spec.toolkit.enabled" | indent 12 | trim }} && object.spec.toolkit.enabled == false)
      - name: nri-stays-off
        expression: |-
          !({{ include "preflight.present" "object.spec.cdi.nriPluginEnabled" | indent 12 | trim }} && object.spec.cdi.nriPluginEnabled == true)
      - name: drops-a-repair
        expression: |-
          {{- include "preflight.dropsRepair" . | nindent 10 }}
      {{- if ne .Values.mode "strict" }}
      # That job answers a refusal by installing afresh, which loses the repair and the running drivers too.
      - name: not-the-helm-job-of-k3s
        expression: |-
          !({{ include "preflight.isHelmJob" . | indent 12 | trim }})
      {{- end }}
  {{- end }}
  {{- include "preflight.operatorPodEntries" $call | trim | nindent 2 }}
  {{- if .Values.injectRuntimeClass }}
  {{- if not (include "preflight.hasMatchConditions" .) }}
  {{- fail "injectRuntimeClass needs Kubernetes 1.28 or later, which can send GPU pods alone to a webhook" }}
  {{- end }}
  {{- include "preflight.workloadEntry" (dict "root" . "name" "gpu-pods" "path" "/mutate" "spec" "object.spec"
        "resources" (dict "" (list "pods"))) | nindent 2 }}
      - name: names-no-runtime-class
        expression: |-
          !has(object.spec.runtimeClassName)
  {{- end }}
