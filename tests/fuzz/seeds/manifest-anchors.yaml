# Source: chart/templates/policy.yaml
kind: ClusterPolicy
base: &base {enabled: yes, version: 550.90, tag: !!str 1e3, mode: 0755}
spec:
  driver:
    <<: [*base, {image: 'it''s'}]
  toolkit:
    env:
      - name: "A\tB\u00e9"
        value: |
          two
          lines
--- # a list
items:
- {kind: Pod, spec: ~}
- ? a
  : >-
    folded
kind: NodeList
