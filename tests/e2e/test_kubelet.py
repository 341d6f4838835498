"""audit and explain on what a real kubelet reports. The operands are busybox, with the real ones' names."""
import json
import tarfile
from datetime import datetime, timedelta

import pytest

from harness import objects
from harness.lab import BUSYBOX, NODE
from harness.reports import errors, only, report, unplaced
from harness.wait import until

SPACE = "gpu-operator"
DRIVER, TOOLKIT = "nvidia-driver-daemonset", "nvidia-container-toolkit-daemonset"
GPU_LABELS = ("nvidia.com/gpu.present", "feature.node.kubernetes.io/pci-10de.present")


def container(name, script="sleep inf", **more):
    return {"name": name, "image": BUSYBOX, "command": ["sh", "-c", script], **more}


def operand(app, main, *init, **spec):
    template = {"metadata": {"labels": {"app": app}},
                "spec": {"initContainers": init, "containers": [main], "terminationGracePeriodSeconds": 0, **spec}}
    return {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": app, "namespace": SPACE},
            "spec": {"selector": {"matchLabels": {"app": app}}, "template": template}}


def looping(name, line):
    return container(name, f"while true; do echo '{line}'; sleep 1; done")


@pytest.fixture
def install(lab):
    def store(*operands):
        policy = objects.cluster_policy(release="v25.10.1", driver={"enabled": False})
        lab.apply(objects.namespace(SPACE), policy, *operands)
    lab.kubectl("label", "--overwrite", "node", NODE, *(f"{label}=true" for label in GPU_LABELS))
    yield store
    lab.kubectl("delete", "clusterpolicies.nvidia.com,daemonsets,pods,events", "--all", "-n", SPACE, "--now")
    lab.kubectl("label", "node", NODE, *(f"{label}-" for label in GPU_LABELS))


def audit_until(lab, saved, *texts):
    """The live report, once what it saved has these texts."""
    def attempt():
        result = lab.preflight("audit", "--output=json", "--save", saved)
        assert result.returncode in (0, 1), result.stderr
        return json.loads(result.stdout) if all(text in saved.read_text() for text in texts) else None
    live = until(attempt, texts[0])
    assert unplaced(report("audit", "--cluster", saved)) == unplaced(live)
    return live


def later(saved, minutes):
    """The report if nothing has changed by then."""
    recording = json.loads(saved.read_text())
    header = recording["items"][0]
    header["time"] = f"{datetime.strptime(header['time'], '%Y-%m-%dT%H:%M:%SZ') + timedelta(minutes=minutes):%FT%TZ}"
    return report("audit", "--cluster", "-", stdin=json.dumps(recording))


def must_gather(lab, folder):
    """The files that NVIDIA's script writes, from the same kubectl commands."""
    folder.mkdir()
    commands = {"cluster_policy.yaml": ["get", "clusterpolicies.nvidia.com/cluster-policy", "-oyaml"],
                "gpu_nodes.descr": ["describe", "nodes"], "gpu_operand_pods.yaml": ["get", "pods", "-oyaml"]}
    for name in (pod["metadata"]["name"] for pod in lab.get("pods", "-n", SPACE)["items"]):
        logs = ["logs", name, "--all-containers", "--prefix", "--timestamps"]
        commands.update({f"gpu_operand_pod_{name}.descr": ["describe", "pod", name],
                         f"gpu_operand_pod_{name}.log": logs,
                         f"gpu_operand_pod_{name}.previous.log": [*logs, "--previous"]})
    for file, command in commands.items():
        (folder / file).write_text(lab.kubectl(*command, "-n", SPACE, check=False).stdout)
    return folder


def test_a_looping_init_container(lab, install, tmp_path):
    line = "failed to validate the driver, retrying after 5 seconds"
    install(operand(TOOLKIT, container("nvidia-container-toolkit-ctr"), looping("driver-validation", line)))
    saved = tmp_path / "saved.json"
    live = audit_until(lab, saved, line)
    assert errors(live) == [] and live["health"]["state"] == "starting"
    stalled = only(later(saved, 3), "operand-stalled")
    assert "waits in driver-validation for the driver" in stalled["message"] and "nvidia-smi" in stalled["fix"]

    waited = lab.preflight("audit", "--wait", "1s")
    assert waited.returncode == 1 and "not ready after 1s" in waited.stdout


def test_a_loop_whose_log_has_the_cause_fails_at_once(lab, install, tmp_path):
    line = "Failed to initialize NVML: Driver/library version mismatch"
    install(operand(TOOLKIT, container("nvidia-container-toolkit-ctr"), looping("driver-validation", line)))
    found = only(json.loads(lab.preflight("audit", "--wait", "1m", "--output=json").stdout), "operand-failing")
    assert "upgraded" in found["message"] and found["evidence"][0]["text"] == line
    assert found["evidence"][0]["source"].startswith("log of driver-validation in gpu-operator/")


def test_a_failed_mount(lab, install, tmp_path):
    main = container("nvidia-container-toolkit-ctr", volumeMounts=[{"name": "run", "mountPath": "/run/nvidia"}])
    install(operand(TOOLKIT, main, volumes=[{"name": "run", "hostPath": {"path": "/absent", "type": "Directory"}}]))
    failure = only(audit_until(lab, tmp_path / "saved.json", "FailedMount"), "operand-failing")
    assert "/absent is not a directory" in failure["message"] and "host path" in failure["message"]
    assert "--previous" not in json.dumps(failure)

    gathered = must_gather(lab, tmp_path / "gathered")
    assert only(report("explain", gathered), "operand-failing")["message"] == failure["message"]
    assert "host path" in only(report("explain", next(gathered.glob("*_pod_*.descr"))), "operand-failing")["message"]


def test_a_refused_pull(lab, install, tmp_path):
    # Nothing listens on that port of the node's own loopback.
    install(operand(TOOLKIT, {"name": "nvidia-container-toolkit-ctr", "image": "127.0.0.1:9/toolkit:v1"}))
    live = audit_until(lab, tmp_path / "saved.json", "connection refused", '"waiting":{"message"')
    failure = only(live, "operand-failing")
    assert "connection refused" in failure["message"] and "registry" in failure["message"]
    assert "kubectl logs" not in json.dumps(failure)


def test_a_crash_at_the_end_of_a_long_log_live_and_in_an_archive(lab, install, tmp_path):
    line = "modprobe: ERROR: could not insert nvidia: Key was rejected by service"
    script = f"seq 50000; echo '{line}'; sleep 1; exit 1"
    install(operand(DRIVER, container("nvidia-driver-ctr", script, startupProbe={"exec": {"command": ["false"]}})))
    failure = only(audit_until(lab, tmp_path / "saved.json", line, '"exitCode":1'), "operand-failing")
    assert "Secure Boot" in failure["message"] and (tmp_path / "saved.json").stat().st_size < 200_000

    with tarfile.open(tmp_path / "report.tar.gz", "w:gz") as archive:
        archive.add(must_gather(lab, tmp_path / "gathered"), "must-gather")
    gathered = report("explain", tmp_path / "report.tar.gz")
    assert only(gathered, "operand-failing")["evidence"][0]["text"] == line
    assert gathered["chains"][0]["stopsAt"] == "driver"


def test_a_plugin_without_the_operator_is_kept_off_its_node_and_then_crashes(lab, cleanup, tmp_path):
    image, saved = "localhost/k8s-device-plugin:lab", tmp_path / "saved.json"
    lab.run("on-node", "ctr", "-n", "k8s.io", "images", "tag", "--force", BUSYBOX, image)
    lab.kubectl("label", "--overwrite", "node", NODE, f"{GPU_LABELS[1]}=true")
    cleanup.callback(lab.kubectl, "label", "node", NODE, f"{GPU_LABELS[1]}-", "gpu-")
    main = container("nvidia-device-plugin-ctr", "echo Incompatible strategy detected auto; exit 1", image=image)
    plugin = operand("stand-in", main, nodeSelector={"gpu": "on"})
    lab.apply(objects.merged(plugin, {"metadata": {"namespace": "kube-system"}}))
    cleanup.callback(lab.kubectl, "delete", "daemonset", "stand-in", "-n", "kube-system", "--cascade=foreground")
    assert audit_until(lab, saved, "stand-in")["health"]["state"] == "starting"
    assert "nodeSelector does not match" in only(later(saved, 10), "operand-stalled")["message"]

    lab.kubectl("label", "node", NODE, "gpu=on")
    live = audit_until(lab, saved, '"restartCount":2', "Incompatible strategy")
    assert "NVML" in only(live, "operand-failing")["message"] and live["chains"][0]["stopsAt"] == "device plugin"


def test_a_pod_that_the_scheduler_cannot_place(lab, cleanup):
    def offer(amount):
        lab.kubectl("patch", "node", NODE, "--subresource=status", "--type=merge", "-p", json.dumps(
            {"status": {part: {"nvidia.com/mig-1g.5gb": amount} for part in ("capacity", "allocatable")}}))
    offer("7")
    cleanup.callback(offer, None)
    lab.apply(objects.merged(objects.gpu_pod("trainer"), {"metadata": {"namespace": "default"}}))
    cleanup.callback(lab.kubectl, "delete", "pod", "trainer", "--now")
    lab.kubectl("wait", "--for=condition=PodScheduled=false", "pod/trainer")
    explained = lab.preflight("explain", "pod/trainer")
    assert explained.returncode == 1 and "only nvidia.com/mig-1g.5gb" in explained.stdout
    assert "workload-failing" in lab.preflight("audit", "-A").stdout
    assert "trainer" not in lab.preflight("audit", "--allow-empty").stdout
    assert lab.preflight("explain", "pod/trainer", "-n", "kube-system").returncode == 2
