"""How the cost of one review grows with the release that it judges."""
import json
from contextlib import ExitStack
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


def _review_ms(server: Server, values: Object) -> float:
    release = {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "gpu"},
               "spec": {"chart": {"spec": {"chart": "gpu-operator", "version": "v26.7.0"}}, "values": values}}
    server.reconnect(1)
    before = cpu_seconds(server.process.pid)
    _, body = server.connections[0].ask(framed("/validate", objects.review(release)))
    assert "driver-version-malformed" in " ".join(json.loads(body)["response"]["warnings"]), body
    return (cpu_seconds(server.process.pid) - before) * 1e3


def _measure(field: Field, sizes: dict[int, Object]) -> dict[int, ReviewCost]:
    """The sizes take turns, so that a change in the machine's speed meets each alike."""
    with ExitStack() as stack:
        servers = {count: stack.enter_context(Server(field.preflight(), field.tls)) for count in sizes}
        turns = [{count: _review_ms(servers[count], values) for count, values in sizes.items()} for _ in range(15)]
        costs = {count: ReviewCost(min(turn[count] for turn in turns), memory_mib(server.process.pid, "VmHWM"))
                 for count, server in servers.items()}
    return costs


def measure_large_reviews(field: Field) -> dict[str, dict[int, ReviewCost]]:
    """By shape and size: a tenth of the full one, then that."""
    return {name: _measure(field, {count: make(count) for count in (full // 10, full)})
            for name, (make, full) in SHAPES.items()}
