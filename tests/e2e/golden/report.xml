<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="gpu-preflight" tests="12" failures="1" errors="0" skipped="10">
  <testsuite name="gpu-preflight" tests="12" failures="1" errors="0" skipped="10">
    <testcase classname="ClusterPolicy cluster-policy" name="containerd-socket spec.toolkit.env" file="release.yaml" line="20"><failure type="error" message="node alder runs k3s, whose containerd listens on /run/k3s/containerd/containerd.sock; the toolkit would connect to /run/containerd/containerd.sock and crash-loop">ClusterPolicy cluster-policy: node alder runs k3s, whose containerd listens on /run/k3s/containerd/containerd.sock; the toolkit would connect to /run/containerd/containerd.sock and crash-loop. Fix: set CONTAINERD_SOCKET=/run/k3s/containerd/containerd.sock and CONTAINERD_CONFIG=/var/lib/rancher/k3s/agent/etc/containerd/config.toml in toolkit.env. This restarts the toolkit wherever it runs, and with it containerd</failure></testcase>
    <testcase classname="ClusterPolicy cluster-policy" name="toolkit-vulnerable spec.toolkit.version" file="release.yaml" line="19"><system-out>warning: ClusterPolicy cluster-policy: toolkit 1.16.1 lets a hostile container image reach the host (CVE-2024-0132, CVE-2024-0135, CVE-2025-23359, CVE-2026-24260). Fix: use chart v26.3.3 or later with its own toolkit, which must be 1.19.1 or later. This restarts containerd, and a new chart can restart the driver and evict GPU pods</system-out></testcase>
    <testcase classname="skipped" name="containerd-second"><skipped message="there are no host facts (see --probe)"/></testcase>
    <testcase classname="skipped" name="fabric-manager-missing"><skipped message="there are no host facts (see --probe)"/></testcase>
    <testcase classname="skipped" name="gpu-held-by-other-driver"><skipped message="there are no host facts (see --probe)"/></testcase>
    <testcase classname="skipped" name="host-driver-mismatch"><skipped message="there are no host facts (see --probe)"/></testcase>
    <testcase classname="skipped" name="host-driver-missing"><skipped message="there are no host facts (see --probe)"/></testcase>
    <testcase classname="skipped" name="host-unprepared"><skipped message="there are no host facts (see --probe)"/></testcase>
    <testcase classname="skipped" name="image-missing"><skipped message="images were not looked up (use --registry HOST)"/></testcase>
    <testcase classname="skipped" name="runtime-class-conflict"><skipped message="RuntimeClasses are not in the cluster files"/></testcase>
    <testcase classname="skipped" name="toolkit-folder-locked"><skipped message="there are no host facts (see --probe)"/></testcase>
    <testcase classname="skipped" name="toolkit-leftover"><skipped message="there are no host facts (see --probe)"/></testcase>
    <system-out>the catalog is over 90 days old, and may lack new driver images; to renew it, run gpu-preflight catalog refresh --registry nvcr.io -o catalog.json, then pass --catalog catalog.json</system-out>
  </testsuite>
</testsuites>
