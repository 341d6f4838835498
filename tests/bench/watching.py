"""What it takes to follow a large cluster on the real API server."""
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Iterator

from harness import fleet, objects, pki
from harness.control_plane import NODES, ControlPlane, path_of
from harness.load import cpu_seconds, memory_mib
from harness.paths import binary
from harness.wait import until
from harness.webhook import Webhook

SYSTEM = f"{fleet.NFD}system-os_release.ID"
# The webhook waits a second for further changes before it judges.
SETTLE_SECONDS = 1.6


class LiveCluster:
    """An API server that holds `count` nodes."""

    def __init__(self, directory: Path, count: int) -> None:
        self.count = count
        self._certificate, self._key = pki.issue("server", pki.issue("authority")).write(directory, "watching")
        self.plane = ControlPlane(directory / "plane")

    def __enter__(self) -> "LiveCluster":
        try:
            self.plane.install_crds()
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(self.plane.create, map(fleet.node, range(self.count))))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with redirect_stdout(StringIO()):
            self.plane.__exit__()

    @contextmanager
    def webhook(self, *more: str) -> Iterator[Webhook]:
        flags = ("--kubeconfig", self.plane.kubeconfig, "--tls-cert", self._certificate, "--tls-key", self._key)
        with redirect_stdout(StringIO()), Webhook(*flags, *more) as webhook:
            yield webhook

    def snapshot(self, path: Path, *flags: str) -> Path:
        with path.open("w") as file:
            subprocess.run([binary(), "snapshot", "--kubeconfig", self.plane.kubeconfig, *flags], stdout=file,
                           check=True)
        return path

    def relabel(self, index: int, labels: dict[str, str]) -> None:
        self.plane.call("PATCH", f"{NODES}/gpu-{index:05}", {"metadata": {"labels": labels}})


def measure_relabelling(cluster: LiveCluster, drivers: int) -> dict[str, float]:
    """The webhook's median CPU milliseconds for one label change, by what it does to the findings."""
    stored = fleet.drivers(fleet.POOL, (f"pool-{number}" for number in range(drivers)))
    for subject in stored:
        cluster.plane.create(subject)
    with cluster.webhook() as webhook:
        def cost(label: str, value: str, findings: int) -> float:
            before = cpu_seconds(webhook.process.pid)
            cluster.relabel(0, {label: value})
            time.sleep(SETTLE_SECONDS)
            spent = cpu_seconds(webhook.process.pid) - before
            stored_findings = webhook.metric("gpu_preflight_stored_findings", rule="driver-image-missing")
            assert stored_findings == findings, (label, value)
            return spent * 1e3
        time.sleep(2 * SETTLE_SECONDS)
        # Each label's two directions cost differently, so a median of both would show only the cheaper.
        changes = {"Its OS, which raises a finding and writes an Event": (SYSTEM, "debian", 1),
                   "Its pool, which clears that": (fleet.POOL, "none", 0),
                   "Its pool back, which raises it again": (fleet.POOL, "pool-0", 1),
                   "Its OS back, which clears it": (SYSTEM, "ubuntu", 0)}
        rounds = [{name: cost(*change) for name, change in changes.items()} for _ in range(7)]
    cluster.relabel(0, fleet.node(0)["metadata"]["labels"])
    for subject in stored:
        cluster.plane.call("DELETE", path_of(subject))
    return {name: statistics.median(costs[name] for costs in rounds) for name in changes}


def measure_watching(cluster: LiveCluster) -> tuple[float, float]:
    """Peak MiB after the list, a change to every node and a second list; and the seconds until ready."""
    plane, count = cluster.plane, cluster.count
    plane.create(fleet.policy())
    started = time.perf_counter()
    with cluster.webhook() as webhook, ThreadPoolExecutor(4) as pool:
        ready = time.perf_counter() - started

        def denial(policy: objects.Object) -> str:
            return " ".join(webhook.validate(policy).get("status", {}).get("message", "").split())
        assert f"{count} nodes" in denial(fleet.policy(denied=True))
        # Working nodes would speak for the stored settings.
        update = objects.merged(fleet.policy(), {"spec": {"driver": {"imagePullPolicy": "Always"}}})
        list(pool.map(partial(cluster.relabel, labels={SYSTEM: "debian"}), range(count)))
        until(lambda: f"{count} nodes" in denial(update), "every change to arrive")
        plane.restart_apiserver()
        plane.call("DELETE", f"{NODES}/gpu-00000")
        until(lambda: f"{count - 1} nodes" in denial(update), "the watch to resume")
        return memory_mib(webhook.process.pid), ready
