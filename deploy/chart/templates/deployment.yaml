{{- include "preflight.addLaterDefaults" . -}}
{{- $port := include "preflight.port" . }}
{{- $files := include "preflight.files" . }}
{{- $volumes := dict }}
{{- if $files }}{{ $_ := set $volumes "files" (dict "configMap" (dict "name" .Values.name)) }}{{ end }}
{{- with .Values.tls.secretName }}{{ $_ := set $volumes "tls" (dict "secret" (dict "secretName" .)) }}{{ end }}
{{- with .Values.registry.configSecret }}{{ $_ := set $volumes "registry" (dict "secret" (dict "secretName" .)) }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "preflight.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if .Values.hostNetwork }}
    # A new pod cannot start beside an old one that holds the node's port.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- else }}
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels:
      {{- include "preflight.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "preflight.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- $annotations := deepCopy .Values.podAnnotations }}
      {{- /* The files are read at start-up, so a change must replace the pods. */}}
      {{- if $files }}{{ $_ := set $annotations "gpu-preflight/files-checksum" (sha256sum $files) }}{{ end }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ .Values.name }}
      terminationGracePeriodSeconds: 30
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- range $key, $value := pick .Values "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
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
      # Soft, because many clusters have one node.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "preflight.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        {{- with .Values.runAsUser }}
        runAsUser: {{ int . }}
        runAsGroup: {{ int . }}
        {{- end }}
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: webhook
          image: {{ include "preflight.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --listen=:{{ $port }}
            - --metrics-listen=:{{ .Values.metricsPort }}
            - --namespace={{ .Release.Namespace }}
            - --name={{ .Values.name }}
            - --mode={{ .Values.mode }}
            {{- if not .Values.repair }}
            - --no-repair
            {{- end }}
            {{- with .Values.injectRuntimeClass }}
            - --inject-runtime-class={{ . }}
            {{- end }}
            {{- if not .Values.events }}
            - --no-events
            {{- end }}
            {{- if .Values.probe.enabled }}
            - --host-facts
            {{- end }}
            {{- range .Values.ignore }}
            - --ignore={{ . }}
            {{- end }}
            {{- with .Values.operatorVersion }}
            - {{ printf "--operator-version=%s" . | quote }}
            {{- end }}
            {{- if .Values.catalog }}
            - --catalog=/etc/gpu-preflight/files/catalog.json
            {{- end }}
            {{- if .Values.rules }}
            - --rules=/etc/gpu-preflight/files/rules.yaml
            {{- end }}
            {{- range .Values.registry.hosts }}
            - {{ printf "--registry=%s" . | quote }}
            {{- end }}
            {{- if .Values.registry.configSecret }}
            - --registry-config=/etc/gpu-preflight/registry/.dockerconfigjson
            {{- end }}
            {{- if .Values.registry.ca }}
            - --registry-ca=/etc/gpu-preflight/files/registry-ca.crt
            {{- end }}
            {{- if .Values.tls.secretName }}
            - --tls-cert=/etc/gpu-preflight/tls/tls.crt
            - --tls-key=/etc/gpu-preflight/tls/tls.key
            {{- end }}
            {{- if .Values.tls.clientCA }}
            - --client-ca=/etc/gpu-preflight/files/client-ca.crt
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with .Values.registry.httpsProxy }}
          env:
            - {name: HTTPS_PROXY, value: {{ quote . }}}
            - {name: NO_PROXY, value: {{ list "$(KUBERNETES_SERVICE_HOST)" $.Values.registry.noProxy | compact | join "," | quote }}}
          {{- end }}
          ports:
            - {name: https, containerPort: {{ $port }}}
            - {name: metrics, containerPort: {{ .Values.metricsPort }}}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
      {{- with $volumes }}
          volumeMounts:
            {{- range $name, $_ := . }}
            - {name: {{ $name }}, mountPath: /etc/gpu-preflight/{{ $name }}, readOnly: true}
            {{- end }}
      volumes:
        {{- range $name, $source := . }}
        - name: {{ $name }}
          {{- toYaml $source | nindent 10 }}
        {{- end }}
      {{- end }}
