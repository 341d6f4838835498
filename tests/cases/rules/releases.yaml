release-skips-series:
  a jump: {running: {release: v24.6.2}, expect: warning, says: "only to the next, v24.9.2"}
  the next series: {release: v25.10.1, running: {release: v25.3.0}, expect: pass}
  a patch: {release: v26.3.3, running: {release: v26.3.0}, expect: pass}
  a first install: {expect: pass}
  nothing shows what runs: {running: {release: unknown}, expect: pass}

release-downgrade:
  an older chart: {release: v26.3.3, running: {release: v26.7.0}, expect: warning, says: downgrade from v26.7.0}
  an older patch: {release: v26.3.1, running: {release: v26.3.3}, expect: warning}
  the same: {running: {}, expect: pass}

release-unsupported:
  inside the matrix: {nodes: [noble], expect: pass}
  its newest Kubernetes: {release: v26.7.3, nodes: [{base: noble, kubelet: v1.37.0}], expect: pass}
  old Kubernetes and containerd, in one line:
    nodes: [{base: noble, kubelet: v1.29.3}, {base: noble, runtime: "containerd://1.6.36"}, noble]
    spec: {cdi: {enabled: false}}
    expect: warning
    says: lacks Kubernetes 1.29 and containerd 1.6, on 2 nodes
  Kubernetes that is too new: {release: v24.9.2, expect: warning, says: Kubernetes 1.33}
  another system: {nodes: [debian], spec: {driver: {enabled: false}}, expect: warning, says: debian12}
  CRI-O has no range: {nodes: [crio], expect: pass}
  a node that works under this release: {nodes: [&old {base: working, kubelet: v1.30.1}], running: {}, expect: pass}
  one that works under the release before: {nodes: [*old], running: {release: v26.3.3}, expect: warning}
  GPU nodes that are only guessed: {nodes: [{base: unlabelled, kubelet: v1.29.3}], expect: pass}
