# gpu-preflight without Helm. Needs Kubernetes 1.28 or later; on older clusters use the chart.
# The nodes must have the image localhost/gpu-preflight, or be able to pull it: see docs/install.md.
# Rendered from deploy/chart by scripts/render-install. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: gpu-preflight
---
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: "gpu-preflight"
  name: gpu-preflight
  labels:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
    app.kubernetes.io/version: "0.2.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpu-preflight
  labels:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
    app.kubernetes.io/version: "0.2.0"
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
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [gpu-preflight]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gpu-preflight
  labels:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
    app.kubernetes.io/version: "0.2.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gpu-preflight}
subjects:
  - kind: ServiceAccount
    name: gpu-preflight
    namespace: "gpu-preflight"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: "gpu-preflight"
  name: gpu-preflight
  labels:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
    app.kubernetes.io/version: "0.2.0"
rules:
  # The Secret is created by server-side apply, which lets even `create` be limited to one name.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [gpu-preflight]
    verbs: [get, create, update, patch]
---
# Events about cluster-scoped objects live in the default namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: default
  name: gpu-preflight-events
  labels:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
    app.kubernetes.io/version: "0.2.0"
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: "gpu-preflight"
  name: gpu-preflight
  labels:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
    app.kubernetes.io/version: "0.2.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gpu-preflight}
subjects:
  - kind: ServiceAccount
    name: gpu-preflight
    namespace: "gpu-preflight"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: default
  name: gpu-preflight-events
  labels:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
    app.kubernetes.io/version: "0.2.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gpu-preflight-events}
subjects:
  - kind: ServiceAccount
    name: gpu-preflight
    namespace: "gpu-preflight"
---
apiVersion: v1
kind: Service
metadata:
  namespace: "gpu-preflight"
  name: gpu-preflight
  labels:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
    app.kubernetes.io/version: "0.2.0"
spec:
  selector:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
  ports:
    - {name: https, port: 443, targetPort: 10250}
    - {name: metrics, port: 9464, targetPort: 9464}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: "gpu-preflight"
  name: gpu-preflight
  labels:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: gpu-preflight
      app.kubernetes.io/instance: "gpu-preflight"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: gpu-preflight
        app.kubernetes.io/name: gpu-preflight
        app.kubernetes.io/version: 0.2.0
    spec:
      serviceAccountName: gpu-preflight
      terminationGracePeriodSeconds: 30
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      - key: node-role.kubernetes.io/master
        operator: Exists
      - key: nvidia.com/gpu
        operator: Exists
      # Soft, because many clusters have one node.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: gpu-preflight
              app.kubernetes.io/instance: "gpu-preflight"
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: webhook
          image: "localhost/gpu-preflight:0.2.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --listen=:10250
            - --metrics-listen=:9464
            - --namespace=gpu-preflight
            - --name=gpu-preflight
            - --mode=enforce
          ports:
            - {name: https, containerPort: 10250}
            - {name: metrics, containerPort: 9464}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 192Mi
            requests:
              cpu: 10m
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: gpu-preflight
  labels:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
    app.kubernetes.io/version: "0.2.0"
  annotations:
    # AKS would rewrite each namespaceSelector, and Helm 4's next upgrade would conflict with that.
    admissions.enforcer/disabled: "true"
webhooks:
  - name: policies.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /mutate
    rules:
      - {apiGroups: [nvidia.com], apiVersions: [v1], resources: [clusterpolicies], operations: [CREATE, UPDATE]}
  # Helm 4 and kubectl resend toolkit.env without a repair. Stored like that during an outage, it breaks the toolkit.
  - name: keep-repairs.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
    failurePolicy: Fail
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /mutate
    rules:
      - {apiGroups: [nvidia.com], apiVersions: [v1], resources: [clusterpolicies], operations: [UPDATE]}
    matchConditions:
      - name: toolkit-stays-on
        expression: |-
          !(has(object.spec) && type(object.spec) == map &&
            has(object.spec.toolkit) && type(object.spec.toolkit) == map &&
            has(object.spec.toolkit.enabled) && object.spec.toolkit.enabled == false)
      - name: nri-stays-off
        expression: |-
          !(has(object.spec) && type(object.spec) == map &&
            has(object.spec.cdi) && type(object.spec.cdi) == map &&
            has(object.spec.cdi.nriPluginEnabled) && object.spec.cdi.nriPluginEnabled == true)
      - name: drops-a-repair
        expression: |-
          has(oldObject.spec) && type(oldObject.spec) == map &&
          has(oldObject.spec.toolkit) && type(oldObject.spec.toolkit) == map &&
          has(oldObject.spec.toolkit.env) && type(oldObject.spec.toolkit.env) == list &&
          oldObject.spec.toolkit.env.exists(old,
            type(old) == map && has(old.name) && has(old.value) &&
            [old.name, old.value] in [
              ["CONTAINERD_SOCKET", "/run/k3s/containerd/containerd.sock"],
              ["CONTAINERD_SOCKET", "/var/snap/microk8s/common/run/containerd.sock"],
              ["CONTAINERD_CONFIG", "/var/snap/microk8s/current/args/containerd-template.toml"],
              ["RUNTIME_CONFIG_SOURCE", "file=/var/snap/microk8s/current/args/containerd.toml"]] &&
            !(has(object.spec) && type(object.spec) == map &&
              has(object.spec.toolkit) && type(object.spec.toolkit) == map &&
              has(object.spec.toolkit.env) && type(object.spec.toolkit.env) == list &&
              object.spec.toolkit.env.exists(kept, type(kept) == map && has(kept.name) && kept.name == old.name)))
      # That job answers a refusal by installing afresh, which loses the repair and the running drivers too.
      - name: not-the-helm-job-of-k3s
        expression: |-
          !(has(request.userInfo.username) && request.userInfo.username.startsWith("system:serviceaccount:") &&
            !request.userInfo.username.endsWith(":helm-controller") &&
            has(object.metadata.annotations) && "meta.helm.sh/release-name" in object.metadata.annotations &&
            request.userInfo.username.endsWith(":helm-" + object.metadata.annotations["meta.helm.sh/release-name"]))
  - name: operator-pods.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /mutate
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["gpu-preflight"]}
    matchConditions:
      - name: is-an-operator-pod
        expression: |-
          (has(object.spec.containers) && type(object.spec.containers) == list &&
           object.spec.containers.exists(c, c.name in ["nvidia-driver-ctr", "nvidia-container-toolkit-ctr"])) ||
          (has(object.metadata.labels) && object.metadata.labels.exists(k,
            (k == "app.kubernetes.io/managed-by" && object.metadata.labels[k] == "gpu-operator") ||
            (k == "app" && object.metadata.labels[k] in
              ["nvidia-driver-daemonset", "nvidia-container-toolkit-daemonset", "nvidia-device-plugin-daemonset",
               "nvidia-operator-validator", "nvidia-cuda-validator", "nvidia-device-plugin-validator", "gpu-feature-discovery",
               "nvidia-dcgm", "nvidia-dcgm-exporter", "nvidia-mig-manager", "nvidia-node-status-exporter",
               "nvidia-device-plugin-mps-control-daemon"])))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: gpu-preflight
  labels:
    app.kubernetes.io/name: gpu-preflight
    app.kubernetes.io/instance: "gpu-preflight"
    app.kubernetes.io/version: "0.2.0"
  annotations:
    # AKS would rewrite each namespaceSelector, and Helm 4's next upgrade would conflict with that.
    admissions.enforcer/disabled: "true"
webhooks:
  - name: policies.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /validate
    rules:
      - {apiGroups: [nvidia.com], apiVersions: [v1], resources: [clusterpolicies], operations: [CREATE, UPDATE]}
      - {apiGroups: [nvidia.com], apiVersions: ["*"], resources: [nvidiadrivers, gpuclusters], operations: [CREATE, UPDATE]}
  - name: operator-pods.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /validate
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["gpu-preflight"]}
    matchConditions:
      - name: is-an-operator-pod
        expression: |-
          (has(object.spec.containers) && type(object.spec.containers) == list &&
           object.spec.containers.exists(c, c.name in ["nvidia-driver-ctr", "nvidia-container-toolkit-ctr"])) ||
          (has(object.metadata.labels) && object.metadata.labels.exists(k,
            (k == "app.kubernetes.io/managed-by" && object.metadata.labels[k] == "gpu-operator") ||
            (k == "app" && object.metadata.labels[k] in
              ["nvidia-driver-daemonset", "nvidia-container-toolkit-daemonset", "nvidia-device-plugin-daemonset",
               "nvidia-operator-validator", "nvidia-cuda-validator", "nvidia-device-plugin-validator", "gpu-feature-discovery",
               "nvidia-dcgm", "nvidia-dcgm-exporter", "nvidia-mig-manager", "nvidia-node-status-exporter",
               "nvidia-device-plugin-mps-control-daemon"])))
  - name: gpu-pods.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /validate
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: ["pods"]
        operations: [CREATE]
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["gpu-preflight","kube-system"]}
    matchConditions:
      - name: uses-a-gpu
        expression: |-
          (has(object.spec.runtimeClassName) &&
           object.spec.runtimeClassName.startsWith("nvidia")) ||
          (has(object.spec.resourceClaims) && size(object.spec.resourceClaims) > 0) ||
          (has(object.spec.containers) && object.spec.containers.exists(c,
            has(c.resources) && has(c.resources.limits) && c.resources.limits.exists(k, k.startsWith("nv")))) ||
          (has(object.spec.initContainers) && object.spec.initContainers.exists(c,
            has(c.resources) && has(c.resources.limits) && c.resources.limits.exists(k, k.startsWith("nv"))))
      - name: is-not-an-operator-pod
        expression: |-
          !((has(object.spec.containers) && type(object.spec.containers) == list &&
             object.spec.containers.exists(c, c.name in ["nvidia-driver-ctr", "nvidia-container-toolkit-ctr"])) ||
            (has(object.metadata.labels) && object.metadata.labels.exists(k,
              (k == "app.kubernetes.io/managed-by" && object.metadata.labels[k] == "gpu-operator") ||
              (k == "app" && object.metadata.labels[k] in
                ["nvidia-driver-daemonset", "nvidia-container-toolkit-daemonset", "nvidia-device-plugin-daemonset",
                 "nvidia-operator-validator", "nvidia-cuda-validator", "nvidia-device-plugin-validator", "gpu-feature-discovery",
                 "nvidia-dcgm", "nvidia-dcgm-exporter", "nvidia-mig-manager", "nvidia-node-status-exporter",
                 "nvidia-device-plugin-mps-control-daemon"]))))
  - name: gpu-workloads.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /validate
    rules:
      - apiGroups: ["apps"]
        apiVersions: [v1]
        resources: ["deployments","statefulsets","daemonsets"]
        operations: [CREATE, UPDATE]
      - apiGroups: ["batch"]
        apiVersions: [v1]
        resources: ["jobs"]
        operations: [CREATE, UPDATE]
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["gpu-preflight","kube-system"]}
    matchConditions:
      - name: uses-a-gpu
        expression: |-
          (has(object.spec.template.spec.runtimeClassName) &&
           object.spec.template.spec.runtimeClassName.startsWith("nvidia")) ||
          (has(object.spec.template.spec.resourceClaims) && size(object.spec.template.spec.resourceClaims) > 0) ||
          (has(object.spec.template.spec.containers) && object.spec.template.spec.containers.exists(c,
            has(c.resources) && has(c.resources.limits) && c.resources.limits.exists(k, k.startsWith("nv")))) ||
          (has(object.spec.template.spec.initContainers) && object.spec.template.spec.initContainers.exists(c,
            has(c.resources) && has(c.resources.limits) && c.resources.limits.exists(k, k.startsWith("nv"))))
  - name: gpu-cronjobs.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /validate
    rules:
      - apiGroups: ["batch"]
        apiVersions: [v1]
        resources: ["cronjobs"]
        operations: [CREATE, UPDATE]
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["gpu-preflight","kube-system"]}
    matchConditions:
      - name: uses-a-gpu
        expression: |-
          (has(object.spec.jobTemplate.spec.template.spec.runtimeClassName) &&
           object.spec.jobTemplate.spec.template.spec.runtimeClassName.startsWith("nvidia")) ||
          (has(object.spec.jobTemplate.spec.template.spec.resourceClaims) && size(object.spec.jobTemplate.spec.template.spec.resourceClaims) > 0) ||
          (has(object.spec.jobTemplate.spec.template.spec.containers) && object.spec.jobTemplate.spec.template.spec.containers.exists(c,
            has(c.resources) && has(c.resources.limits) && c.resources.limits.exists(k, k.startsWith("nv")))) ||
          (has(object.spec.jobTemplate.spec.template.spec.initContainers) && object.spec.jobTemplate.spec.template.spec.initContainers.exists(c,
            has(c.resources) && has(c.resources.limits) && c.resources.limits.exists(k, k.startsWith("nv"))))
  - name: device-plugins.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /validate
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: runs-the-device-plugin
        expression: |-
          object.spec.template.spec.containers.exists(c, has(c.image) && c.image.contains("k8s-device-plugin"))
      # The entry gpu-workloads sends those, except from kube-system.
      - name: is-not-sent-twice
        expression: |-
          request.namespace == "kube-system" || !((has(object.spec.template.spec.runtimeClassName) &&
             object.spec.template.spec.runtimeClassName.startsWith("nvidia")) ||
            (has(object.spec.template.spec.resourceClaims) && size(object.spec.template.spec.resourceClaims) > 0) ||
            (has(object.spec.template.spec.containers) && object.spec.template.spec.containers.exists(c,
              has(c.resources) && has(c.resources.limits) && c.resources.limits.exists(k, k.startsWith("nv")))) ||
            (has(object.spec.template.spec.initContainers) && object.spec.template.spec.initContainers.exists(c,
              has(c.resources) && has(c.resources.limits) && c.resources.limits.exists(k, k.startsWith("nv")))))
  - name: applications.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /validate
    rules:
      - {apiGroups: [argoproj.io], apiVersions: ["*"], resources: [applications], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: changes-the-spec
        expression: |-
          request.operation != "UPDATE" || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
      - name: installs-the-operator-or-the-plugin
        expression: |-
          has(object.spec) &&
          (has(object.spec.sources) && size(object.spec.sources) > 0 ? object.spec.sources :
           has(object.spec.source) ? [object.spec.source] : []).exists(source,
            (has(source.chart) && type(source.chart) == string &&
             source.chart.matches("(^|/)((nvidia-)?gpu-operator|nvidia-device-plugin)([.]tgz|-v?[0-9][^/]*[.]tgz|[:@][^/]*)?/?([?].*)?$")) ||
            (has(source.repoURL) && type(source.repoURL) == string &&
             source.repoURL.matches("(^|/)((nvidia-)?gpu-operator|nvidia-device-plugin)([.]tgz|-v?[0-9][^/]*[.]tgz|[:@][^/]*)?/?([?].*)?$")))
  - name: helmcharts.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /validate
    rules:
      - {apiGroups: [helm.cattle.io], apiVersions: ["*"], resources: [helmcharts], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: changes-the-spec
        expression: |-
          request.operation != "UPDATE" || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
      - name: installs-the-operator-or-the-plugin
        expression: |-
          (has(object.spec) && type(object.spec) == map &&
           has(object.spec.chart) && type(object.spec.chart) == string &&
           object.spec.chart.matches("(^|/)((nvidia-)?gpu-operator|nvidia-device-plugin)([.]tgz|-v?[0-9][^/]*[.]tgz|[:@][^/]*)?/?([?].*)?$"))
  - name: helmreleases.gpu-preflight.internal
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    failurePolicy: Ignore
    clientConfig:
      service:
        name: gpu-preflight
        namespace: "gpu-preflight"
        port: 443
        path: /validate
    rules:
      - {apiGroups: [helm.toolkit.fluxcd.io], apiVersions: ["*"], resources: [helmreleases], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: changes-the-spec
        expression: |-
          request.operation != "UPDATE" || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
      - name: installs-the-operator-or-the-plugin
        expression: |-
          (has(object.spec) && type(object.spec) == map &&
           has(object.spec.chart) && type(object.spec.chart) == map &&
           has(object.spec.chart.spec) && type(object.spec.chart.spec) == map &&
           has(object.spec.chart.spec.chart) && type(object.spec.chart.spec.chart) == string &&
           object.spec.chart.spec.chart.matches("(^|/)((nvidia-)?gpu-operator|nvidia-device-plugin)([.]tgz|-v?[0-9][^/]*[.]tgz|[:@][^/]*)?/?([?].*)?$")) ||
          (has(object.spec) && type(object.spec) == map &&
           has(object.spec.chartRef) && type(object.spec.chartRef) == map &&
           has(object.spec.chartRef.name) && type(object.spec.chartRef.name) == string &&
           object.spec.chartRef.name.matches("(^|/)((nvidia-)?gpu-operator|nvidia-device-plugin)([.]tgz|-v?[0-9][^/]*[.]tgz|[:@][^/]*)?/?([?].*)?$"))
