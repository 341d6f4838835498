{{- include "preflight.addLaterDefaults" . -}}
{{- if .Values.probe.enabled -}}
{{- $user := ternary 0 65532 .Values.probe.runAsRoot -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  namespace: {{ .Release.Namespace | quote }}
  name: {{ .Values.name }}-probe
  labels:
    {{- include "preflight.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels:
      gpu-preflight/probe: {{ .Values.name }}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 25%}
  template:
    metadata:
      # Not the webhook's labels, or its Service would send reviews here.
      labels:
        app.kubernetes.io/name: gpu-preflight-probe
        app.kubernetes.io/instance: {{ .Release.Name | quote }}
        gpu-preflight/probe: {{ .Values.name }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 5
      {{- range $key, $value := pick .Values.probe "priorityClassName" "nodeSelector" "tolerations" }}
      {{- with $value }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: {{ not .Values.probe.runAsRoot }}
        runAsUser: {{ $user }}
        runAsGroup: {{ $user }}
        seccompProfile: {type: RuntimeDefault}
      containers:
        # It reports by ending with a termination message, so it restarts once at first and then with each change.
        - name: probe
          image: {{ include "preflight.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - probe
            - --root=/host
            - --node=$(NODE)
            - --termination-log=/dev/termination-log
            - --until-change=/memory/reported
          env:
            - name: NODE
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          resources:
            {{- toYaml .Values.probe.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # Without propagation it would miss later mounts, and keep other pods' volumes from being detached.
            - {name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer}
            - {name: memory, mountPath: /memory}
      volumes:
        - name: host
          hostPath: {path: /, type: Directory}
        - name: memory
          emptyDir: {sizeLimit: 1Mi}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: {{ .Release.Namespace | quote }}
  name: {{ .Values.name }}-probe
  labels:
    {{- include "preflight.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: {{ .Release.Namespace | quote }}
  name: {{ .Values.name }}-probe
  labels:
    {{- include "preflight.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Values.name }}-probe}
subjects:
  {{- include "preflight.subjects" . | nindent 2 }}
{{- end }}
