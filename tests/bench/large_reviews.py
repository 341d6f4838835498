"""How the cost of one review grows with the release that it judges."""
import json
import statistics
from typing import Callable, NamedTuple

from harness import objects
from harness.load import cpu_seconds, framed, memory_mib
from harness.objects import Object

from servers import Field, Server


def faulty_pools(count: int) -> Object:
    return {"driver": {"nvidiaDriverCRD": {"enabled": True, "deployDefaultCR": False}},
            "extraObjects": [objects.nvidia_driver(f"pool-{index}", version="570.124.06-ubuntu22.04",
                                                   nodeSelector={"pool": str(index)}) for index in range(count)]}


def long_list(count: int) -> Object:
    return {"driver": {"version": "570.124.06-ubuntu22.04"}, "dcgmExporter": {"args": [0] * count}}


SHAPES: dict[str, tuple[Callable[[int], Object], int]] = {
    "faulty pools": (faulty_pools, 200), "items in a list": (long_list, 45000)}


class ReviewCost(NamedTuple):
    cpu_ms: float
    peak_mib: float


def _measure(field: Field, values: Object) -> ReviewCost:
    release = {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "gpu"},
               "spec": {"chart": {"spec": {"chart": "gpu-operator", "version": "v26.7.0"}}, "values": values}}
    request = framed("/validate", objects.review(release))
    with Server(field.preflight(), field.tls) as server:
        server.reconnect(1)
        seconds = []
        for _ in range(7):
            before = cpu_seconds(server.process.pid)
            _, body = server.connections[0].ask(request)
            seconds.append(cpu_seconds(server.process.pid) - before)
            assert "driver-version-malformed" in " ".join(json.loads(body)["response"]["warnings"]), body
        return ReviewCost(statistics.median(seconds) * 1e3, memory_mib(server.process.pid, "VmHWM"))


def measure_large_reviews(field: Field) -> dict[str, dict[int, ReviewCost]]:
    """By shape and size: a tenth of the full one, then that."""
    return {name: {count: _measure(field, make(count)) for count in (full // 10, full)}
            for name, (make, full) in SHAPES.items()}
