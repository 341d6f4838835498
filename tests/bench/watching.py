"""What it takes to list and watch a large cluster on the real API server."""
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness import fleet, objects, pki
from harness.control_plane import NODES, ControlPlane
from harness.load import memory_mib
from harness.wait import until
from harness.webhook import Webhook


def measure_watching(directory: Path, count: int) -> tuple[float, float]:
    """Peak MiB after the list, a change to every node and a second list; and the seconds until ready."""
    certificate, key = pki.issue("server", pki.issue("authority")).write(directory, "watching")
    with ControlPlane(directory / "plane") as plane, ThreadPoolExecutor(4) as pool:
        plane.install_crds()
        list(pool.map(plane.create, map(fleet.node, range(count))))
        plane.create(fleet.policy())
        started = time.perf_counter()
        with Webhook("--kubeconfig", plane.kubeconfig, "--tls-cert", certificate, "--tls-key", key) as webhook:
            ready = time.perf_counter() - started

            def denial(policy: objects.Object) -> str:
                return str(webhook.validate(policy).get("status", {}).get("message", ""))
            assert f"{count} nodes" in denial(fleet.policy(denied=True))
            change = {"metadata": {"labels": {f"{fleet.NFD}system-os_release.ID": "debian"}}}
            paths = [f"{NODES}/gpu-{index:05}" for index in range(count)]
            list(pool.map(partial(plane.call, "PATCH", body=change), paths))
            until(lambda: f"{count} nodes" in denial(fleet.policy()), "every change to arrive")
            plane.restart_apiserver()
            plane.call("DELETE", f"{NODES}/gpu-00000")
            until(lambda: f"{count - 1} nodes" in denial(fleet.policy()), "the watch to resume")
            return memory_mib(webhook.process.pid), ready
