"""audit and status on a large cluster. A stub serves it, as storing 40,000 pods on a real API server takes too long."""
import json
import time
from pathlib import Path
from typing import Callable
from urllib.parse import parse_qs, urlsplit

from harness import fleet, objects
from harness.objects import Object
from harness.paths import binary
from harness.stub import Answer, Asked, Stub
from harness.tools import measured

APPS = ("nvidia-driver-daemonset", "nvidia-container-toolkit-daemonset", "nvidia-operator-validator",
        "nvidia-device-plugin-daemonset", "gpu-feature-discovery", "nvidia-dcgm-exporter", "nvidia-mig-manager")
SINCE = "2026-08-01T12:00:00Z"
# The driver of one node in this many crashes.
BROKEN_EVERY = 10


def _template(app: str, broken: bool) -> str:
    pod = fleet.driver_pod()
    pod["metadata"].update(name=f"{app}-@NODE@", uid=f"{app}-@NODE@", labels={"app": app}, creationTimestamp=SINCE)
    pod["spec"]["nodeName"] = "@NODE@"
    init, main = pod["spec"]["initContainers"][0], pod["spec"]["containers"][0]
    if app != APPS[0]:
        main.update(name=app, image="example.test/operand:v1")
    crashed = {"restartCount": 9, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
               "lastState": {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": SINCE}}}
    running = {"ready": True, "state": {"running": {"startedAt": SINCE}}}
    pod["status"] = {
        "phase": "Running", "startTime": SINCE,
        "conditions": [{"type": kind, "status": str(kind != "Ready" or not broken), "lastTransitionTime": SINCE}
                       for kind in ("Initialized", "Ready", "ContainersReady", "PodScheduled")],
        "initContainerStatuses": [{"name": init["name"], "ready": True,
                                   "state": {"terminated": {"exitCode": 0, "finishedAt": SINCE}}}],
        "containerStatuses": [{"name": main["name"], **(crashed if broken else running)}]}
    return json.dumps(fleet.managed(pod))


def _event(index: int) -> Object:
    about = {"kind": "Pod", "namespace": "gpu-operator", "name": f"{APPS[index % 7]}-gpu-{index // 7:05}"}
    return {"metadata": {"name": f"event-{index}", "namespace": "gpu-operator"}, "involvedObject": about,
            "type": "Warning", "reason": "FailedCreatePodSandBox", "lastTimestamp": SINCE,
            "message": 'Failed to create pod sandbox: no runtime for "nvidia" is configured'}


def _workload(index: int) -> Object:
    pod = objects.gpu_pod(f"job-{index}", nodeName=f"gpu-{index:05}")
    return fleet.managed(objects.merged(pod, {"metadata": {"namespace": "team"}, "status": {"phase": "Running"}}))


def _measure(command: str, status: int, directory: Path, count: int) -> tuple[Object, tuple[float, float]]:
    """The report; and peak MiB and seconds. Each node has seven operator pods, seven warnings and one workload."""
    templates = {(app, broken): _template(app, broken) for app in APPS for broken in (False, True)}

    def pod(index: int) -> Object:
        node, app = divmod(index, len(APPS))
        text = templates[APPS[app], app == 0 and node % BROKEN_EVERY == 0]
        return dict(json.loads(text.replace("@NODE@", f"gpu-{node:05}")))
    policy = objects.merged(fleet.policy(), {"status": {"state": "notReady"}})
    lists: dict[str, tuple[int, Callable[[int], Object]]] = {
        "nodes": (count, fleet.node), "clusterpolicies": (1, lambda _: policy),
        "gpu-operator/pods": (7 * count, pod), "gpu-operator/events": (7 * count, _event),
        "v1/pods": (8 * count, lambda index: _workload(index) if index < count else pod(index - count))}

    def respond(asked: Asked) -> Answer:
        url = urlsplit(asked.path)
        if url.path.endswith("/log"):
            return Answer(200, "Could not resolve Linux kernel version" if "driver-ctr" in url.query else "Serving")
        size, make = next((found for name, found in lists.items() if url.path.endswith(name)), (0, fleet.node))
        start = int(parse_qs(url.query).get("continue", ["0"])[0])
        end = min(size, start + int(parse_qs(url.query).get("limit", [str(size)])[0]))
        return Answer(200, {"metadata": {"continue": str(end) if end < size else ""},
                            "items": [make(index) for index in range(start, end)]})

    with Stub(respond) as stub, (directory / "report.json").open("wb") as out:
        started = time.perf_counter()
        usage = measured(binary(), command, "--kubeconfig", stub.write_kubeconfig(directory / "stub"), "--output=json",
                         stdout=out)
        seconds = time.perf_counter() - started
    assert usage.status == status, usage.stderr
    return json.loads((directory / "report.json").read_text()), (usage.peak_mib, seconds)


def measure_audit(directory: Path, count: int) -> tuple[float, float]:
    report, cost = _measure("audit", 1, directory, count)
    first = report["findings"][0]
    assert first["nodeCount"] == count // BROKEN_EVERY and "Linux kernel version" in json.dumps(first), first
    return cost


def measure_status(directory: Path, count: int) -> tuple[float, float]:
    report, cost = _measure("status", 0, directory, count)
    assert len(report["nodes"]) == count and all(node["used"] == 1 for node in report["nodes"]), report["nodes"][0]
    return cost
