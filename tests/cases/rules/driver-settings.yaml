driver-preinstalled-label:
  no sign of a driver:
    {nodes: [&labelled {base: ubuntu, labels: {nvidia.com/gpu.deploy.driver: pre-installed}}], expect: warning, says: kubectl label --overwrite node node-1}
  an allocatable GPU: {nodes: [{<<: *labelled, allocatable: {nvidia.com/gpu: "1"}}], expect: pass}
  the driver is off: {spec: {driver: {enabled: false}}, nodes: [*labelled], expect: pass}

driver-host-conflict:
  a handler from before the operator: {nodes: [&hosted {base: noble, handlers: [nvidia, runc]}], expect: warning}
  the operator's own handler: {nodes: [{<<: *hosted, labels: {nvidia.com/gpu.deploy.driver: "true"}}], expect: pass}
  the driver is off: {spec: {driver: {enabled: false}}, nodes: [*hosted], expect: pass}

driver-gpu-unsupported:
  Pascal on 595: {nodes: [pascal], expect: error, says: driver.version=580.}
  Pascal on 580: {release: v26.3.3, nodes: [pascal], expect: pass}
  Pascal with the open modules: {release: v26.3.3, spec: {driver: {kernelModuleType: open}}, nodes: [pascal], expect: error}
  Pascal with them by the older switch: {release: v24.9.2, spec: &open {driver: {useOpenKernelModules: true}}, nodes: [pascal], expect: error}
  that switch once it is ignored: {release: v26.3.3, spec: *open, nodes: [pascal], expect: pass}
  Blackwell before 570: {release: v24.6.2, nodes: [blackwell], expect: error}
  Blackwell with the proprietary modules: {spec: {driver: {kernelModuleType: proprietary}}, nodes: [blackwell], expect: error}
  Blackwell on auto: {spec: {driver: {kernelModuleType: auto}}, nodes: [blackwell], expect: pass}
  a limit that is only inferred: {release: v25.3.1, nodes: [{base: ubuntu, labels: {nvidia.com/gpu.product: NVIDIA-B300}}], expect: warning}

driver-kernel-incompatible:
  an old driver on a new kernel: {release: v23.9.1, nodes: [{base: ubuntu, kernel: 6.8.0-60-generic}], expect: warning}
  the same driver on its own kernel: {release: v23.9.1, nodes: [{base: ubuntu, kernel: 5.15.0-88-generic}], expect: pass}
  the advice has the compiler of a 6.5 kernel: {release: v23.3.2, nodes: [{base: ubuntu, kernel: 6.5.0-45-generic}], expect: warning, says: "have driver 535.183.01,"}
  and of a 6.8 kernel: {release: v23.9.1, nodes: [{base: ubuntu, kernel: 6.8.0-60-generic}], expect: warning, says: "have driver 535.183.01,"}
  the advice for a 570 driver builds on 7.0: {release: v25.3.2, nodes: [&seven {base: noble, kernel: 7.0.0-14-generic}], expect: warning, says: have driver 580.178.04, lacks: 570.172.08}
  and that for Ubuntu 22.04: {release: v25.3.2, nodes: [{base: ubuntu, kernel: 7.0.0-14-generic}], expect: warning, says: have driver 580.178.04, lacks: 570.195.03}
  and that for an early 580: {release: v25.10.1, nodes: [*seven], expect: warning, says: have driver 580.178.04, lacks: 580.126.09}
  a late 570 on 7.0: {spec: {driver: {version: 570.211.01}}, nodes: [*seven], expect: warning, says: device-page}
  and on 6.17: {spec: {driver: {version: 570.211.01}}, nodes: [&six-17 {base: noble, kernel: 6.17.0-14-generic}], expect: pass}
  570.158.01 chooses the open modules: {spec: {driver: {version: 570.158.01}}, nodes: [*six-17], expect: pass}
  570.158.01 on a GPU that they do not serve:
    {spec: {driver: {version: 570.158.01}}, nodes: [{<<: *six-17, labels: {nvidia.com/gpu.family: volta}}], expect: warning, says: GPL-only}
  570.158.01 with the open modules: {spec: {driver: {version: 570.158.01, kernelModuleType: open}}, nodes: [*six-17], expect: pass}
  and with the proprietary ones:
    {spec: {driver: {version: 570.158.01, kernelModuleType: proprietary}}, nodes: [*six-17], expect: warning, says: GPL-only}
  a 535 before its fix for 6.13:
    {spec: {driver: {version: 535.230.02}}, nodes: [{base: ubuntu, kernel: 6.13.0-5-generic}], expect: warning, says: have driver 535.247.01}
  the advice for a 590 driver builds on 7.2:
    {spec: {driver: {version: 590.48.01}}, nodes: [{base: noble, kernel: 7.2.0-5-generic}], expect: warning, says: have driver 580.178.04}

driver-options-conflict:
  GDS on an NVIDIADriver with automatic modules, from v26.7.3:
    {release: v26.7.3, spec: {driver: {useNvidiaDriverCRD: true}}, object: {base: nvidia-driver, spec: {gds: {enabled: true, repository: nvcr.io/nvidia/cloud-native, image: nvidia-fs, version: 2.29.4}}}, expect: pass}
  precompiled with GDRCopy: {spec: {driver: {usePrecompiled: true, version: "580"}, gdrcopy: {enabled: true}}, expect: error}
  GDS where the release demands open modules:
    {release: v24.6.2, spec: {gds: &gds {enabled: true, repository: nvcr.io/nvidia, image: nvidia-fs, version: 2.17.5}}, expect: error}
  GDS with them: {release: v24.6.2, spec: {gds: *gds, driver: {useOpenKernelModules: true}}, expect: pass}
  GDS where the release does not check: {spec: {gds: *gds}, expect: pass}
  GDS on an NVIDIADriver: {object: {base: nvidia-driver, spec: {gds: *gds}}, expect: error, says: kernelModuleType=open}
  GDS on an NVIDIADriver of an unknown release:
    {release: unknown, object: {base: nvidia-driver, spec: {gds: *gds}}, expect: warning, says: --operator-version}

driver-selector-overlap:
  two without selectors: {object: nvidia-driver, cluster: [second-driver], expect: error}
  an update of itself: {object: nvidia-driver, cluster: [nvidia-driver], expect: pass}
  the default one yields: {object: nvidia-driver, cluster: [{base: second-driver, spec: {default: true}}], expect: pass}
  disjoint pools of like nodes:
    object: {base: nvidia-driver, spec: {nodeSelector: {pool: a}}}
    cluster: [{base: second-driver, spec: {nodeSelector: {pool: b}}}]
    nodes: [{base: ubuntu, labels: {pool: a}}, {base: ubuntu, labels: {pool: b}}]
    expect: pass

driver-resource-unused:
  the policy runs the driver: {object: nvidia-driver, expect: warning}
  the policy leaves it to NVIDIADrivers: {spec: {driver: {useNvidiaDriverCRD: true}}, object: nvidia-driver, expect: pass}
  no policy yet: {policy: false, object: nvidia-driver, expect: pass}
