"""What host facts add to a review and to the webhook's memory."""
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from harness import fleet, objects
from harness.hosts import MOUNTS, Host, probe_status
from harness.load import memory_mib
from harness.objects import Object
from harness.wait import until

from reviews import Cost, compare, workloads
from servers import Field, Server
from watching import LiveCluster

SPACE = "gpu-preflight"
PODS = f"/api/v1/namespaces/{SPACE}/pods"


class FleetFacts:
    """The real probe's output for a made-up host, varied as the fleet's nodes are, and by boot and GPU count."""

    def __init__(self, directory: Path) -> None:
        host = Host(directory).device(driver="nvidia").libraries("595.91.07", "/run/nvidia/driver/usr/lib64")
        host.file("/proc/1/mountinfo", MOUNTS + "30 20 8:2 / /opt ro - ext4 /dev/sda2 ro\n")
        self._document = host.file("/sys/module/nvidia/version", "595.91.07\n").document()

    def of(self, index: int) -> Object:
        node = fleet.node(index)
        model = ("20b2", "2330", "26b9")[index % 3]
        device = {"class": "0302", "id": model, "driver": "nvidia", "count": 1 + index % 8}
        return objects.merged(self._document, {
            "metadata": {"name": node["metadata"]["name"]}, "bootID": f"{index:08}-0000-4000-8000-000000000000",
            "facts": {"kernel": node["status"]["nodeInfo"]["kernelVersion"], "pci": [device]}})


def measure_reviews(directory: Path, facts: FleetFacts, fields: dict[int, Field]) -> dict[int, dict[str, Cost]]:
    """By node count, with facts for every node."""
    with ExitStack() as stack:
        servers = {}
        for count, field in fields.items():
            file = directory / f"facts-{count}.json"
            file.write_text("\n".join(json.dumps(facts.of(index)) for index in range(count)))
            servers[count] = stack.enter_context(Server(field.preflight(field.dump, file), field.tls))
        # Only facts show this fault, so the denial proves that they are believed.
        locked = objects.merged(fleet.policy(), {"spec": {"toolkit": {"installDir": "/opt/nvidia"}}})
        # These hosts keep runc as the default, so no GPU pod would be admitted without a warning.
        usual = {name: review for name, review in workloads().items() if not name.startswith("GPU pod")}
        costs = compare(servers, {**usual, "By facts, denied": objects.review(fleet.managed(locked))})
    return costs


def measure_watching(cluster: LiveCluster, facts: FleetFacts) -> tuple[float, float]:
    """Peak MiB after listing a probe pod for each node, and news from each; and the seconds until ready."""
    plane = cluster.plane
    plane.ensure_namespace(SPACE)

    def report(index: int, **changed: object) -> None:
        document = objects.merged(facts.of(index), {"facts": changed})
        plane.call("PATCH", f"{PODS}/probe-{index}/status", probe_status(document))

    def add(index: int) -> None:
        metadata = {"namespace": SPACE, "labels": {"gpu-preflight/probe": "gpu-preflight"}}
        plane.create(objects.merged(objects.pod(f"probe-{index}", nodeName=f"gpu-{index:05}"), {"metadata": metadata}))
        report(index)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(cluster.count)))
        started = time.perf_counter()
        with cluster.webhook("--host-facts", f"--namespace={SPACE}") as webhook:
            ready = time.perf_counter() - started
            list(pool.map(lambda index: report(index, lockdown="integrity"), range(cluster.count)))

            def denial() -> str:
                return str(webhook.validate(fleet.policy()).get("status", {}).get("message", ""))
            until(lambda: f"kernel of {cluster.count} nodes" in denial(), "every report to arrive")
            peak = memory_mib(webhook.process.pid)
    return peak, ready
