{{- include "preflight.addLaterDefaults" . -}}
{{- $call := dict "root" . "path" "/validate" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "preflight.configurationMetadata" . | nindent 2 }}
webhooks:
  {{- include "preflight.policyEntry" $call | nindent 2 }}
  {{- include "preflight.operatorPodEntries" $call | trim | nindent 2 }}
  {{- /* Without match conditions, these entries would send us every pod, workload and release of the cluster. */}}
  {{- if include "preflight.hasMatchConditions" . }}
  {{- include "preflight.workloadEntry" (dict "root" . "name" "gpu-pods" "spec" "object.spec"
        "resources" (dict "" (list "pods"))) | nindent 2 }}
      - name: is-not-an-operator-pod
        expression: |-
          !({{ include "preflight.isOperatorPod" . | indent 12 | trim }})
  {{- include "preflight.workloadEntry" (dict "root" . "name" "gpu-workloads" "spec" "object.spec.template.spec"
        "resources" (dict "apps" (list "deployments" "statefulsets" "daemonsets") "batch" (list "jobs"))) | nindent 2 }}
  {{- include "preflight.workloadEntry" (dict "root" . "name" "gpu-cronjobs" "spec" "object.spec.jobTemplate.spec.template.spec"
        "resources" (dict "batch" (list "cronjobs"))) | nindent 2 }}
  {{- include "preflight.entry" (dict "root" . "name" "device-plugins" "path" "/validate") | nindent 2 }}
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: runs-the-device-plugin
        expression: |-
          object.spec.template.spec.containers.exists(c, has(c.image) && c.image.contains("k8s-device-plugin"))
      # The entry gpu-workloads sends those, except from kube-system.
      - name: is-not-sent-twice
        expression: |-
          request.namespace == "kube-system" || !({{ include "preflight.usesGpu" "object.spec.template.spec" | indent 12 | trim }})
  {{- range $resource, $group := dict
        "helmcharts" "helm.cattle.io" "helmreleases" "helm.toolkit.fluxcd.io" "applications" "argoproj.io" }}
  {{- include "preflight.releaseEntry" (dict "root" $ "group" $group "resource" $resource) | nindent 2 }}
  {{- end }}
  {{- end }}
