"""audit on the real API server. No kubelet runs, so the tests set each pod's status themselves."""
import json
import os
import pty
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import datetime, timezone

import pytest

from harness import objects
from harness.control_plane import path_of
from harness.paths import binary
from harness.reports import errors, only, report, rules, unplaced
from harness.stub import Answer, Stub
from harness.tools import preflight

SPACE = "gpu-operator"
LONG_AGO = "2026-01-01T00:00:00Z"
OPERANDS = {
    "driver": ("nvidia-driver-daemonset", "k8s-driver-manager", "nvidia-driver-ctr"),
    "toolkit": ("nvidia-container-toolkit-daemonset", "driver-validation", "nvidia-container-toolkit-ctr"),
    "validator": ("nvidia-operator-validator", "toolkit-validation", "nvidia-operator-validator"),
    "plugin": ("nvidia-device-plugin-daemonset", "toolkit-validation", "nvidia-device-plugin")}
K3S_POLICY = objects.cluster_policy(toolkit={"env": objects.env(CONTAINERD_SOCKET=objects.K3S_SOCKET)})


def operand(role, node, state, since=LONG_AGO):
    """`state` is "ready", "waiting" in Init, "no sandbox", or the text with which its init container crashes."""
    app, first, main = OPERANDS[role]
    init = {"name": first, "ready": state == "ready", "state": {"running": {"startedAt": since}}}
    if state == "ready":
        init["state"] = {"terminated": {"exitCode": 0}}
    elif state == "no sandbox":
        init["state"] = {"waiting": {"reason": "PodInitializing"}}
    elif state != "waiting":
        init.update(restartCount=4, state={"waiting": {"reason": "CrashLoopBackOff"}},
                    lastState={"terminated": {"exitCode": 128, "reason": "StartError" if state else "Error",
                                              "message": state}})
    running = {"running": {"startedAt": since}} if state == "ready" else {"waiting": {"reason": "PodInitializing"}}
    return {
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": f"{role}-{node}", "namespace": SPACE, "labels": {"app": app}},
        "spec": {"nodeName": node, "initContainers": [{"name": first, "image": "example.test/init:1"}],
                 "containers": [{"name": main, "image": "example.test/main:1"}]},
        "status": {"phase": "Running" if state == "ready" else "Pending", "startTime": since,
                   "conditions": [{"type": "Ready", "status": str(state == "ready"), "lastTransitionTime": since}],
                   "initContainerStatuses": [init],
                   "containerStatuses": [{"name": main, "ready": state == "ready", "state": running}]}}


@pytest.fixture
def install(plane):
    """Stores a policy, its nodes, and on each node a pod in the given state for each role."""
    plane.ensure_namespace(SPACE)

    def store(policy, nodes, since=LONG_AGO, **states):
        plane.create(policy)
        for node in nodes:
            # Log requests then go to a port of ours, where no kubelet answers.
            plane.create(objects.merged(node, {"status": unreachable}))
            for role, state in states.items():
                pod = operand(role, node["metadata"]["name"], state, since)
                plane.create(pod)
                plane.call("PATCH", path_of(pod) + "/status", {"status": pod["status"]})
    with Stub() as stub:
        unreachable = kubelet_at(stub)
        yield store
    for kind in ("pods", "events"):
        plane.call("DELETE", f"/api/v1/namespaces/{SPACE}/{kind}?gracePeriodSeconds=0")


def kubelet_at(stub):
    return {"addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": int(stub.address.split(":")[1])}}}


def audit(plane, *flags):
    return report("audit", "--kubeconfig", plane.kubeconfig, *flags)


def test_a_stale_default_runtime(plane, install):
    crash = "nvidia-container-cli.real: initialization error: load library failed: libnvidia-ml.so.1: cannot open"
    env = objects.env(**objects.MICROK8S_ENV)
    install(objects.cluster_policy(release="v25.10.1", driver={"enabled": False}, toolkit={"env": env}),
            [objects.microk8s_node()], toolkit=crash, validator=crash, plugin=crash)
    found = audit(plane)
    failure = only(found, "operand-failing")
    assert failure["object"]["name"] == "toolkit-microk8s" and "default runtime" in failure["message"]
    assert found["chains"][0]["stopsAt"] == "toolkit"


def test_a_toolkit_that_edited_the_wrong_file(plane, install):
    install(K3S_POLICY, [objects.k3s_node()], driver="ready", toolkit="ready", validator="no sandbox")
    plane.create({
        "apiVersion": "v1", "kind": "Event", "metadata": {"name": "sandbox", "namespace": SPACE}, "type": "Warning",
        "involvedObject": {"kind": "Pod", "namespace": SPACE, "name": "validator-k3s"},
        "reason": "FailedCreatePodSandBox", "lastTimestamp": datetime.now(timezone.utc).strftime("%FT%TZ"),
        "message": 'failed to get sandbox runtime: no runtime for "nvidia" is configured'})
    assert "CONTAINERD_CONFIG" in only(audit(plane), "operand-failing")["fix"]


def test_pods_bound_to_the_hosts_packages_and_the_command_that_cures_them(plane, install):
    install(K3S_POLICY, [objects.k3s_node()], driver="ready", toolkit="ready", plugin="waiting",
            validator="nvidia-container-cli: initialization error: nvml error: driver/library version mismatch")
    found = audit(plane)
    fix = only(found, "operand-failing")["fix"]
    assert errors(found) == ["operand-failing"] and "packages" in fix
    command = shlex.split(fix[fix.index("kubectl delete pod"):].split(";")[0].split(".")[0])
    assert plane.kubectl(*command[1:], "--dry-run=server", "-o=name").stdout == "pod/validator-k3s\n"


def test_a_stale_label_that_keeps_the_driver_away(plane, install):
    node = objects.merged(objects.ubuntu_node(), {"metadata": {"labels": {
        "nvidia.com/gpu.deploy.driver": "pre-installed"}}})
    install(objects.cluster_policy(), [node], toolkit="waiting", validator="waiting", plugin="waiting")
    found = audit(plane)
    assert rules(found) == ["operand-stalled", "driver-preinstalled-label"]
    assert "--overwrite node ubuntu nvidia.com/gpu.deploy.driver=true" in found["findings"][0]["fix"]


def test_a_stack_that_is_starting_is_not_failing(plane, install):
    install(objects.cluster_policy(), [objects.ubuntu_node()], datetime.now(timezone.utc).strftime("%FT%TZ"),
            driver="waiting", toolkit="waiting", validator="waiting", plugin="waiting")
    assert rules(audit(plane)) == []
    assert "still starting" in preflight("audit", "--kubeconfig", plane.kubeconfig).stdout.splitlines()[-1]


def test_waiting_ends_when_the_gpus_are_on_offer_and_the_operator_says_so(plane, install, cleanup):
    policy = objects.cluster_policy()
    install(policy, [objects.ubuntu_node()], datetime.now(timezone.utc).strftime("%FT%TZ"),
            driver="ready", toolkit="ready", validator="ready", plugin="ready")
    plane.call("PATCH", "/api/v1/nodes/ubuntu/status", {"status": {"allocatable": {"nvidia.com/gpu": "1"}}})
    assert audit(plane)["health"]["state"] == "starting"
    waiting = cleanup.enter_context(ThreadPoolExecutor()).submit(audit, plane, "--wait", "2m")
    assert not wait([waiting], timeout=1).done
    plane.call("PATCH", path_of(policy) + "/status", {"status": {"state": "ready"}})
    assert waiting.result()["health"]["state"] == "ready"


def test_a_saved_audit_gives_the_same_findings_and_no_secret(plane, install, cleanup, tmp_path):
    planted = {"args": ["--licence", "planted-1"], "env": objects.env(RHSM_PASS="planted-2", ACTIVATION="planted-3")}
    install(objects.cluster_policy(driver=planted), [objects.ubuntu_node()], driver="login planted-2 was refused")
    log = Answer(200, "curl https://a:planted-4@mirror -H 'Authorization: Bearer planted-5planted'; "
                      "ERROR: planted-3: Key was rejected by service")
    kubelet = cleanup.enter_context(Stub(lambda _: log, tls=plane.client_certificate().write(tmp_path)))
    plane.call("PATCH", "/api/v1/nodes/ubuntu/status", {"status": kubelet_at(kubelet)})
    live = audit(plane, "--save", tmp_path / "saved.json")
    assert "Secure Boot" in only(live, "operand-failing")["message"]
    assert unplaced(report("audit", "--cluster", tmp_path / "saved.json")) == unplaced(live)
    assert "planted-" not in json.dumps(live) + (tmp_path / "saved.json").read_text()


def test_progress_is_shown_on_a_terminal_alone(plane, install):
    install(objects.cluster_policy(), [objects.ubuntu_node()], datetime.now(timezone.utc).strftime("%FT%TZ"),
            driver="waiting")
    command = ["audit", "--kubeconfig", plane.kubeconfig, "--wait", "3s"]
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stderr:
        watched = subprocess.Popen([binary(), *command], stdout=subprocess.DEVNULL, stderr=stderr, env={"TERM": "ansi"})
        assert preflight(*command).stderr == "" and watched.wait() == 1
        os.set_blocking(screen, False)
        assert (shown.read(65536) or b"").endswith(b"\r\033[K")


def test_one_fault_on_many_nodes_is_one_finding_live_and_from_files(plane, install, tmp_path):
    install(objects.cluster_policy(), [objects.ubuntu_node(f"n{index}") for index in range(30)],
            driver="Could not resolve Linux kernel version", toolkit="waiting")
    live = audit(plane)
    assert errors(live) == ["operand-failing"] and live["findings"][0]["nodeCount"] == 30
    assert [(chain["nodeCount"], chain["stopsAt"]) for chain in live["chains"]] == [(30, "driver")]
    dump = tmp_path / "dump.json"
    dump.write_text(plane.kubectl("get", "nodes,clusterpolicies,pods,events", "-n", SPACE, "-o=json").stdout)
    assert unplaced(report("audit", "--cluster", dump)) == unplaced(live)


def test_the_cause_is_read_from_the_log(plane, install, cleanup, tmp_path):
    install(objects.cluster_policy(), [objects.ubuntu_node()], driver="")
    assert "kubectl logs -n gpu-operator driver-ubuntu" in only(audit(plane), "operand-failing")["fix"]

    log = Answer(200, "modprobe: ERROR: could not insert 'nvidia': Key was rejected by service")
    kubelet = cleanup.enter_context(Stub(lambda _: log, tls=plane.client_certificate().write(tmp_path)))
    plane.call("PATCH", "/api/v1/nodes/ubuntu/status", {"status": kubelet_at(kubelet)})
    assert "Secure Boot" in only(audit(plane), "operand-failing")["message"]
    assert kubelet.asked[0].path.startswith("/containerLogs/gpu-operator/driver-ubuntu/k8s-driver-manager")


def test_it_only_reads_and_needs_pods_of_one_namespace_alone(plane, install, tmp_path):
    install(objects.cluster_policy(), [objects.ubuntu_node()], driver="nouveau is in use; failed to unload nouveau")
    reader = plane.limited_kubeconfig(tmp_path / "config", "auditor", "nodes,clusterpolicies.nvidia.com")
    plane.kubectl("create", "role", "auditor", "-n", SPACE, "--verb=list", "--resource=pods,events")
    plane.kubectl("create", "rolebinding", "auditor", "-n", SPACE, "--role=auditor", "--user=auditor")
    assert errors(report("audit", "--kubeconfig", reader)) == ["operand-failing"]


def test_each_output_and_an_empty_cluster(plane, install):
    empty = preflight("audit", "--kubeconfig", plane.kubeconfig)
    assert empty.returncode == 2 and "no ClusterPolicy" in empty.stderr
    install(objects.cluster_policy(), [objects.ubuntu_node()], driver="odd", toolkit="waiting")
    for output in ("text", "sarif", "junit", "github"):
        result = preflight("audit", "--kubeconfig", plane.kubeconfig, "--output", output)
        assert result.returncode == 1 and "operand-failing" in result.stdout
        assert output != "text" or "driver (failing) > toolkit (waiting)" in result.stdout
        assert output != "sarif" or json.loads(result.stdout)["runs"][0]["results"]
