# Rules of one's own: gpu-preflight check --rules examples/rules.yaml ...
format: 1
rules:
  - id: approved-driver-branches
    severity: error
    path: spec.driver.version
    when:
      "on": [driver]
      settingsNot: {driver.version: ["570*", "580*"]}
    message: driver {driver} is not of a branch that we have tested
    fix: use a 570 or 580 driver

  - id: our-mirror-only
    path: spec.driver.repository
    when:
      "on": [driver]
      settingsNot: {driver.repository: registry.example/*}
    message: the driver does not come from our mirror
    fix: set the repository to registry.example/nvidia
