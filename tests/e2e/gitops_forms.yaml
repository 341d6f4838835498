# Small repositories, one for each way of writing an install and for each rule of precedence. WINS and LOSES stand for
# driver versions: the test makes first the one and then the other wrong. Each is chart v25.3.0 unless it says otherwise.
flux, inline values over valuesFrom:
  app/release.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: nvidia, namespace: gpu}
    spec:
      chart: {spec: {chart: gpu-operator, version: v25.3.0, sourceRef: {kind: HelmRepository, name: nvidia}}}
      valuesFrom: [{kind: ConfigMap, name: base}]
      values:
        driver:
          version: WINS
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: base, namespace: gpu}
    data: {values.yaml: "driver: {version: LOSES}"}
flux, a later ConfigMap over an earlier Secret, through an OCIRepository:
  app/release.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: accelerators, namespace: gpu}
    spec:
      chartRef: {kind: OCIRepository, name: chart}
      valuesFrom:
        - {kind: Secret, name: first}
        - {kind: ConfigMap, name: second, valuesKey: gpu.yaml}
        - {kind: ConfigMap, name: nowhere, optional: true}
  app/source.yaml: |
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: OCIRepository
    metadata: {name: chart, namespace: gpu}
    spec: {url: "oci://mirror.test/charts/nvidia-gpu-operator", ref: {tag: v24.6.2, semver: ">=25.3.0 <25.3.1"}}
  app/values.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: first, namespace: gpu}
    stringData: {values.yaml: "driver: {version: LOSES}"}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: second, namespace: other}
    data: {gpu.yaml: "driver: {version: LOSES}"}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: second, namespace: gpu}
    data:
      gpu.yaml: |-  # ours

        # pinned
        driver:
          version: WINS
flux, an overlay's generated ConfigMap over its base's:
  base/kustomization.yaml: |
    resources: [release.yaml]
    configMapGenerator: [{name: values, files: [values.yaml]}]
  base/values.yaml: "driver: {version: LOSES}"
  base/release.yaml: &from-generator |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: gpu-operator}
    spec:
      chart: {spec: {chart: gpu-operator, version: 25.3.0}}
      valuesFrom: [{kind: ConfigMap, name: values}]
  prod/kustomization.yaml: |
    namespace: gpu
    resources: [../base]
    configMapGenerator: [{name: values, behavior: merge, files: [values.yaml=prod.yaml]}]
  prod/prod.yaml: &values |
    driver:
      version: WINS
flux, targetPath over a whole file:
  release.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: gpu-operator}
    spec:
      targetNamespace: gpu
      chartRef: {kind: HelmChart, name: nvidia}
      valuesFrom:
        - {kind: ConfigMap, name: values}
        - {kind: ConfigMap, name: values, valuesKey: driver, targetPath: driver.version}
    ---
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: HelmChart
    metadata: {name: nvidia}
    spec: {chart: gpu-operator, version: v25.3.0}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: values}
    data:
      values.yaml: "driver: {version: LOSES}"
      driver: WINS
flux, substitute over substituteFrom:
  cluster/apps.yaml: |
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: apps, namespace: flux-system}
    spec:
      path: ./apps
      targetNamespace: gpu
      postBuild:
        substituteFrom: [{kind: ConfigMap, name: settings}]
        substitute:
          DRIVER: WINS
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings, namespace: flux-system}
    data: {DRIVER: LOSES, CHART: v25.3.0}
  apps/release.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: gpu-operator}
    spec:
      chart: {spec: {chart: gpu-operator, version: "${CHART}"}}
      values:
        driver:
          enabled: ${ON:=true}
          version: "${DRIVER}"
flux, an overlay's patch over its base:
  base/kustomization.yaml: "resources: [release.yaml]"
  base/release.yaml: &losing-release |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: gpu-operator, namespace: gpu}
    spec:
      chart: {spec: {chart: gpu-operator, version: v25.3.0}}
      values: {driver: {version: LOSES}}
  prod/kustomization.yaml: |
    resources: [../base]
    patches: [{path: driver.yaml}]
  prod/driver.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: gpu-operator, namespace: gpu}
    spec:
      values:
        driver:
          version: WINS
flux, a Kustomization's own JSON patch over the folder:
  apps/release.yaml: *losing-release
  cluster/apps.yaml: |
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: apps}
    spec:
      path: ./apps
      patches:
        - target: {kind: HelmRelease}
          patch: |
            - op: replace
              path: /spec/values/driver/version
              value: WINS
flux, a generated ConfigMap under a patched release:
  kustomization.yaml: |
    namespace: gpu
    namePrefix: prod-
    resources: [release.yaml]
    configMapGenerator: [{name: values, files: [values.yaml]}]
    patches: [{target: {name: gpu-operator}, patch: "- {op: add, path: /spec/values, value: {gfd: {enabled: true}}}"}]
  release.yaml: *from-generator
  values.yaml: *values
argo, valuesObject instead of values:
  app.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: nvidia}
    spec:
      destination: {namespace: gpu}
      source:
        repoURL: oci://mirror.test/gpu-operator
        path: .
        targetRevision: v25.3.0
        helm:
          values: "driver: {version: LOSES, enabled: false}"
          valuesObject:
            driver:
              version: WINS
argo, a later file of another source:
  argo/app.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: nvidia}
    spec:
      destination: {namespace: gpu}
      source: {chart: gpu-operator, targetRevision: v24.6.2}
      sources:
        - {repoURL: "https://git.test/ours", path: argo, ref: ours}
        - chart: gpu-operator
          targetRevision: v25.3.0
          helm: {valueFiles: [values.yaml, $ours/values/common.yaml, $ours/values/prod.yaml]}
  values/common.yaml: "driver: {version: LOSES}"
  values/prod.yaml: *values
argo, a forced parameter over a later one:
  app.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: nvidia}
    spec:
      destination: {namespace: other}
      source:
        chart: gpu-operator
        targetRevision: v25.3.0
        helm:
          namespace: gpu
          values: "driver: {version: LOSES}"
          parameters:
            - name: driver.version
              value: WINS
              forceString: true
            - {name: driver.version, value: LOSES}
argo, a template of an app of apps:
  chart/templates/gpu.yaml: |
    {{- if .Values.gpu }}
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata:
      name: {{ .Release.Name }}-gpu
      labels:
        {{- include "labels" . | nindent 4 }}
    spec:
      destination: {namespace: gpu}
      source:
        chart: gpu-operator
        targetRevision: v25.3.0
        helm:
          values: |
            driver:
              version: WINS
            {{- if .Values.mig }}
            mig:
              strategy: nonsense
            {{- end }}
    {{- end }}
an ApplicationSet's list element:
  set.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: addons}
    spec:
      goTemplate: true
      generators:
        - list:
            elements:
              - {chart: other, driver: LOSES}
              - chart: gpu-operator
                driver: WINS
      template:
        metadata: {name: "{{ .chart }}"}
        spec:
          destination: {namespace: gpu}
          source:
            chart: "{{ .chart }}"
            targetRevision: v25.3.0
            helm:
              values: |
                driver:
                  version: {{ .driver }}
an ApplicationSet's folders, with an umbrella chart in one:
  set.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: addons}
    spec:
      generators:
        - matrix:
            generators:
              - git: {directories: [{path: system/*}]}
              - list: {elements: [{stage: prod}]}
      template:
        metadata: {name: "{{path.basename}}"}
        spec:
          destination: {namespace: "{{path.basename}}"}
          source: {path: "{{path}}", helm: {valueFiles: ["values-{{stage}}.yaml"]}}
  system/gpu/Chart.yaml: "{name: gpu, dependencies: [{name: gpu-operator, version: v25.3.0}]}"
  system/gpu/values.yaml: "gpu-operator: {driver: {version: LOSES}}"
  system/gpu/values-prod.yaml: |
    gpu-operator:
      driver:
        version: WINS
  system/dns/Chart.yaml: "{name: dns}"
k3s, a HelmChartConfig over its HelmChart:
  chart.yaml: |
    apiVersion: helm.cattle.io/v1
    kind: HelmChart
    metadata: {name: nvidia, namespace: kube-system}
    spec:
      chart: https://mirror.test/gpu-operator-v25.3.0.tgz
      version: v24.6.2
      targetNamespace: gpu
      values: {driver: {version: LOSES}}
  config.yaml: |
    apiVersion: helm.cattle.io/v1
    kind: HelmChartConfig
    metadata: {name: nvidia, namespace: kube-system}
    spec:
      valuesContent: |-
        driver:
          version: WINS
k3s, set over a HelmChartConfig:
  chart.yaml: |
    apiVersion: helm.cattle.io/v1
    kind: HelmChart
    metadata: {name: nvidia, namespace: gpu}
    spec:
      chart: gpu-operator
      version: v25.3.0
      set:
        driver.enabled: "true"
        driver.version: WINS
    ---
    apiVersion: helm.cattle.io/v1
    kind: HelmChartConfig
    metadata: {name: nvidia, namespace: gpu}
    spec: {valuesContent: "driver: {version: LOSES, enabled: false}"}
helmCharts, valuesInline over valuesFile:
  kustomization.yaml: |
    helmCharts:
      - {name: other, valuesFile: nowhere.yaml}
      - name: gpu-operator
        repo: https://mirror.test
        version: v25.3.0
        namespace: gpu
        valuesFile: base.yaml
        valuesInline:
          driver:
            version: WINS
  base.yaml: "driver: {version: LOSES}"
helmCharts, additionalValuesFiles over valuesInline:
  kustomization.yaml: |
    namespace: gpu
    helmCharts:
      - {name: gpu-operator, version: v25.3.0, valuesInline: {driver: {version: LOSES}}, additionalValuesFiles: [more.yaml]}
  more.yaml: *values
helmCharts, the file under valuesMerge merge:
  kustomization.yaml: |
    helmCharts:
      - {name: gpu-operator, version: v25.3.0, namespace: gpu, valuesMerge: merge, valuesFile: base.yaml,
         valuesInline: {driver: {version: LOSES}}}
  base.yaml: *values
an umbrella chart's alias, at the locked version:
  Chart.yaml: "{name: platform, dependencies: [{name: gpu-operator, alias: nvidia, version: ^25.0.0}]}"
  Chart.lock: "{dependencies: [{name: gpu-operator, version: v25.3.0}]}"
  values.yaml: |
    gpu-operator: {driver: {version: LOSES}}
    nvidia:
      driver:
        version: WINS
helmfile, a later file over a template's values:
  helmfile.yaml.gotmpl: |
    templates:
      everywhere: {namespace: gpu}
      common: {inherit: [{template: everywhere}], values: [{driver: {version: LOSES}}]}
    ---
    values: [{driver: {version: LOSES}}]
    releases:
      - name: nvidia
        chart: nvidia/gpu-operator
        version: v25.3.0
        inherit: [{template: common}]
        values:
          - values/{{`{{ .Release.Name }}`}}.yaml.gotmpl
      - {name: old, chart: nvidia/gpu-operator, installed: false, set: [{name: driver.version, value: LOSES}]}
  values/nvidia.yaml.gotmpl: |
    driver:
      version: WINS
    daemonsets:
      labels: {stage: {{ .Environment.Name }}}
helmfile, set over values:
  helmfile.yaml: |
    namespace: gpu
    releases:
      - name: nvidia
        namespace: other
        chart: oci://mirror.test/gpu-operator
        version: v25.3.0
        set:
          - name: driver.version
            value: WINS
        values: [{driver: {version: LOSES}}]
fleet, valuesFiles over values:
  gpu/fleet.yaml: |
    defaultNamespace: gpu
    helm: {chart: gpu-operator, repo: "https://mirror.test", version: v25.3.0, valuesFiles: [values.yaml],
           values: {driver: {version: LOSES}}}
  gpu/values.yaml: *values
fleet, a customization for every cluster:
  fleet.yaml: |
    defaultNamespace: gpu
    helm: {chart: "oci://mirror.test/gpu-operator", version: v24.6.2, valuesFiles: [values.yaml]}
    targetCustomizations:
      - name: all
        clusterSelector: {}
        helm:
          version: v25.3.0
          values:
            driver:
              version: WINS
  values.yaml: "driver: {version: LOSES}"
flux, a later reference over an earlier targetPath:
  app/release.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: nvidia, namespace: gpu}
    spec:
      chart: {spec: {chart: gpu-operator, version: "=>25.3.0 <25.3.1"}}
      valuesFrom: [{kind: ConfigMap, name: own, valuesKey: version, targetPath: driver.version}, {kind: ConfigMap, name: own}]
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: own, namespace: gpu}
    data:
      version: LOSES
      values.yaml: |
        driver:
          version: WINS
flux, a source whose name holds a variable:
  app/release.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: nvidia, namespace: gpu}
    spec:
      chartRef: {kind: OCIRepository, name: "${APP}"}
      values:
        driver:
          version: WINS
    ---
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: OCIRepository
    metadata: {name: "${APP}", namespace: gpu}
    spec: {url: "oci://registry.example.test/gpu-operator", ref: {tag: v25.3.0}}
argo, the first generator of a matrix, less what a selector leaves out:
  set.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: gpus}
    spec:
      goTemplate: true
      generators:
        - matrix:
            generators:
              - list:
                  elements:
                    - stage: prod
                      driver: WINS
                    - {stage: old, driver: LOSES}
                selector: {matchExpressions: [{key: stage, operator: NotIn, values: [old]}]}
              - list: {elements: [{driver: LOSES}]}
      template:
        metadata: {name: "gpus-{{.stage}}"}
        spec:
          destination: {namespace: gpu}
          source:
            chart: gpu-operator
            targetRevision: v25.3.0
            helm: {parameters: [{name: driver.version, value: "{{.driver}}"}]}
helmfile, a later file by a glob in its environment, and no empty set:
  helmfile.yaml.gotmpl: |
    environments:
      default: {values: [{site: home}]}
    ---
    missingFileHandler: Warn
    releases:
      - name: gpu-operator
        namespace: gpu
        chart: nvidia/gpu-operator
        version: v25.3.0
        values: [optional.yaml, home/a.yaml, "{{ .Values.site }}/b*.yaml"]
        set: [{name: driver.version, value: ""}]
  home/a.yaml: "driver: {version: LOSES}"
  home/b.yaml: |
    driver:
      version: WINS
a subchart without a dependencies entry, whose parent's values win:
  gpus/Chart.yaml: "{apiVersion: v2, name: gpus, version: 1.0.0}"
  gpus/values.yaml: |
    gpu-operator:
      driver:
        version: WINS
  gpus/charts/gpu-operator/Chart.yaml: "{apiVersion: v2, name: gpu-operator, version: v25.3.0}"
  gpus/charts/gpu-operator/templates/clusterpolicy.yaml: "# Only its name is read."
  gpus/charts/gpu-operator/values.yaml: "driver: {version: LOSES}"
