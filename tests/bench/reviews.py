"""What one review costs each server."""
import json
import os
import statistics
import time
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeVar

from harness import fleet, objects
from harness.load import ask_all, cpu_seconds, framed, memory_mib
from harness.objects import Object

from servers import CLIENT_CPU, Field, Server

CONNECTIONS = 32
# Many short turns, so that a change in the machine's speed meets every server alike.
ROUNDS = 20
ROUND_SECONDS = 0.05


def workloads() -> dict[str, Object]:
    def policy(denied: bool) -> Object:
        return fleet.managed(fleet.policy(denied))
    old = objects.merged(policy(False), {"spec": {"mig": {"strategy": "mixed"}}, "status": {"state": "ready"}})
    reviews = {}
    for denied, verdict in enumerate(("admitted", "denied")):
        reviews[f"CREATE {verdict}"] = objects.review(policy(bool(denied)))
        reviews[f"UPDATE {verdict}"] = objects.review(policy(bool(denied)), old)
        reviews[f"Pod {verdict}"] = objects.review(fleet.managed(fleet.driver_pod(bool(denied))))
    for verdict, gpus in (("admitted", "1"), ("warned", "16")):
        pod = objects.gpu_pod("trainer", tolerations=[{"key": "nvidia.com/gpu", "operator": "Exists"}])
        pod["spec"]["containers"][0]["resources"] = {"limits": {"nvidia.com/gpu": gpus}}
        reviews[f"GPU pod {verdict}"] = objects.review(fleet.managed(pod))
    return reviews


@dataclass
class Cost:
    cpu_us: float
    p50_ms: float
    p99_ms: float


class Trial:
    """One server and one review. Every reply must equal the first, whose verdict is checked."""

    def __init__(self, server: Server, name: str, review: Object) -> None:
        self._server = server
        self._request = framed(server.contender.path, review)
        self._cpu: list[float] = []
        self._latencies: list[float] = []
        server.reconnect(CONNECTIONS)
        first = server.connections[0]
        first.ask(self._request)
        started = time.perf_counter()
        self._expected = first.ask(self._request)
        # A server that walks 5,000 nodes would spend seconds on each batch of 32.
        self._connections = server.connections[:max(1, int(0.2 / (time.perf_counter() - started)))]
        denied = "denied" in name and review["request"]["kind"]["kind"] in server.contender.judges
        status, body = self._expected
        response = json.loads(body)["response"]
        assert status == 200 and response["allowed"] != denied, (server.contender.name, name, body)
        if name.startswith("GPU pod") and "Pod" in server.contender.judges:
            assert ("warnings" in response) == ("warned" in name), (name, body)

    def take_turn(self) -> None:
        ask_all(self._connections, self._request, self._expected)
        pid, answered = self._server.process.pid, 0
        before, deadline = cpu_seconds(pid), time.perf_counter() + ROUND_SECONDS
        while time.perf_counter() < deadline:
            ask_all(self._connections, self._request, self._expected)
            answered += len(self._connections)
        self._cpu.append((cpu_seconds(pid) - before) / answered * 1e6)

        deadline = time.perf_counter() + ROUND_SECONDS / 2
        while (started := time.perf_counter()) < deadline:
            ask_all(self._connections[:1], self._request, self._expected)
            self._latencies.append(time.perf_counter() - started)

    def cost(self) -> Cost:
        ordered = sorted(self._latencies)
        # The mean: where a machine flips between two speeds, a median lands on either.
        return Cost(statistics.mean(self._cpu), statistics.median(ordered) * 1e3,
                    ordered[len(ordered) * 99 // 100] * 1e3)


Key = TypeVar("Key")


def compare(servers: dict[Key, Server], reviews: dict[str, Object]) -> dict[Key, dict[str, Cost]]:
    """Each review's cost to each server. A review must be denied if its name says so, and admitted otherwise."""
    costs: dict[Key, dict[str, Cost]] = defaultdict(dict)
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {CLIENT_CPU})
    for name, review in reviews.items():
        trials = {key: Trial(server, name, review) for key, server in servers.items()}
        for _ in range(ROUNDS):
            for trial in trials.values():
                trial.take_turn()
        for key, trial in trials.items():
            costs[key][name] = trial.cost()
    os.sched_setaffinity(0, cpus)
    return costs


@dataclass
class Row:
    costs: dict[str, Cost]
    peak_mib: float
    ready_ms: float


def measure_reviews(fields: dict[int, Field]) -> dict[tuple[str, int], Row]:
    """By server and node count. Servers that never see the nodes run once, under the count 0."""
    any_field = next(iter(fields.values()))
    entries = [(any_field.limit(), 0, any_field), (any_field.opa("profiles"), 0, any_field)]
    entries += [(field.preflight(), count, field) for count, field in fields.items()]
    entries += [(field.opa("nodes"), count, field) for count, field in fields.items()]
    with ExitStack() as stack:
        servers = {(contender.name, count): stack.enter_context(Server(contender, field.tls))
                   for contender, count, field in entries}
        costs = compare(servers, workloads())
        peaks = {key: memory_mib(server.process.pid) for key, server in servers.items()}
    return {key: Row(costs[key], peaks[key], server.ready_seconds * 1e3) for key, server in servers.items()}
