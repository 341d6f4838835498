{{- include "preflight.addLaterDefaults" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "preflight.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "preflight.clusterMetadata" . | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [nodes, namespaces]
    verbs: [list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceclaims, resourceclaimtemplates]
    verbs: [list, watch]
  - apiGroups: [nvidia.com]
    resources: [clusterpolicies, nvidiadrivers, gpuclusters]
    verbs: [list, watch]
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [list, watch]
  - apiGroups: [karpenter.k8s.aws, karpenter.azure.com, eks.amazonaws.com]
    resources: [ec2nodeclasses, aksnodeclasses, nodeclasses]
    verbs: [list, watch]
  # Read only before a HelmChart of the operator is denied.
  - apiGroups: [helm.cattle.io]
    resources: [helmchartconfigs]
    verbs: [get]
  {{- if not .Values.tls.secretName }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [{{ .Values.name }}]
    verbs: [get, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "preflight.clusterMetadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .Values.name }}}
subjects:
  {{- include "preflight.subjects" . | nindent 2 }}
{{- if not .Values.tls.secretName }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "preflight.metadata" . | nindent 2 }}
rules:
  # The Secret is created by server-side apply, which lets even `create` be limited to one name.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ .Values.name }}]
    verbs: [get, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "preflight.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Values.name }}}
subjects:
  {{- include "preflight.subjects" . | nindent 2 }}
{{- end }}
{{- if .Values.events }}
---
# Events about cluster-scoped objects live in the default namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: default
  name: {{ .Values.name }}-events
  labels:
    {{- include "preflight.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: default
  name: {{ .Values.name }}-events
  labels:
    {{- include "preflight.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Values.name }}-events}
subjects:
  {{- include "preflight.subjects" . | nindent 2 }}
{{- end }}
