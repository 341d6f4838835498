"""Runs the benchmark and prints its tables as Markdown. The status is 1 if a published figure no longer holds."""
import argparse
import os
import re
import sys
import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Callable, Iterable, Mapping

from harness.load import framed
from harness.paths import ROOT

import growth
import hosts
from auditing import measure_audit, measure_status
from commands import made_up_chart, measure_commands, measure_values, rendered
from figures import Figure, holds, published
from large_reviews import measure_large_reviews
from reviews import Cost, measure_reviews, workloads
from servers import Field
from watching import LiveCluster, measure_relabelling, measure_watching

NODE_COUNTS = FEW, _, MANY = (10, 500, 5000)


class Setting:
    """What the parts share. Each thing is made when a part first needs it."""

    def __init__(self, stack: ExitStack, chart: Path | None) -> None:
        self._stack = stack
        self._fields: dict[int, Field] = {}
        self.directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.chart = chart or made_up_chart(self.directory)

    def field(self, count: int) -> Field:
        if count not in self._fields:
            (self.directory / str(count)).mkdir()
            self._fields[count] = Field(self.directory / str(count), count)
        return self._fields[count]

    def fields(self, *counts: int) -> dict[int, Field]:
        return {count: self.field(count) for count in counts}

    @cached_property
    def cluster(self) -> LiveCluster:
        return self._stack.enter_context(LiveCluster(self.directory, MANY))


def table(title: str, header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    columns = list(header)
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def cpu_table(title: str, first: str, costs: Mapping[str, dict[str, Cost]]) -> None:
    table(title, [first, *next(iter(costs.values()))],
          [[name, *(f"{cost.cpu_us:,.0f}" for cost in row.values())] for name, row in costs.items()])


def worst_ratio(costs: dict[str, Cost], base: dict[str, Cost]) -> float:
    return max(costs[name].cpu_us / base[name].cpu_us for name in base)


def label(key: tuple[str, int]) -> str:
    return f"{key[0]}, {key[1]:,} nodes" if key[1] else key[0]


def reviews(setting: Setting) -> list[Figure]:
    rows = measure_reviews(setting.fields(*NODE_COUNTS))
    asked = workloads()
    table("CPU per review, µs", ["Server", *asked],
          [["(request, KB)", *(f"{len(framed('/', review)) / 1000:.1f}" for review in asked.values())]] +
          [[label(key), *(f"{cost.cpu_us:,.0f}" for cost in row.costs.values())] for key, row in rows.items()])
    table("Latency, p50 / p99 ms", ["Server", *asked],
          [[label(key), *(f"{cost.p50_ms:.2f} / {cost.p99_ms:.2f}" for cost in row.costs.values())]
           for key, row in rows.items()])
    table("Memory and start-up, with the nodes in a file", ["Server", "Peak MiB", "Ready after, ms"],
          [[label(key), f"{row.peak_mib:,.0f}", f"{row.ready_ms:,.0f}"] for key, row in rows.items()])

    small, large = (rows["gpu-preflight", count].costs for count in (FEW, MANY))

    def against_opa(what: str, *names: str) -> Figure:
        saving = min(rows["OPA, grouped", 0].costs[name].cpu_us / ours[name].cpu_us
                     for ours in (small, large) for name in names)
        return Figure(f"CPU for {what}, against grouped OPA", saving, "times less")
    return [*(against_opa(f"a ClusterPolicy that is {verdict}, on {operation}", f"{operation} {verdict}")
              for verdict in ("admitted", "denied") for operation in ("CREATE", "UPDATE")),
            against_opa("a GPU pod that is admitted", "GPU pod admitted"),
            against_opa("a GPU pod that is warned of", "GPU pod warned"),
            Figure("CPU for the worst of those reviews at 5,000 nodes, against 10", worst_ratio(large, small), "times")]


def commands(setting: Setting) -> list[Figure]:
    found = measure_commands(rendered(setting.chart, setting.directory), setting.fields(*NODE_COUNTS))
    table("A rendered chart", ["Command", "ms", "Peak MiB"],
          [[label(key), f"{ms:,.0f}", f"{mib:,.0f}"] for key, (ms, mib) in found.items()])
    speed = found["conftest, grouped", 0][0] / found["gpu-preflight check", FEW][0]
    return [Figure("`check` of a rendered chart with 10 nodes, against grouped conftest", speed, "times faster")]


def values(setting: Setting) -> list[Figure]:
    chart = setting.chart if setting.chart.is_dir() else made_up_chart(setting.directory)
    found = measure_values(chart, setting.directory, setting.field(FEW))
    table("A values file", ["Command", "ms"], [[name, f"{ms:,.0f}"] for name, ms in found.items()])
    theirs, ours = found.values()
    return [Figure("`check` of a values file, against `helm template` piped into conftest", theirs / ours,
                   "times faster")]


def drivers(setting: Setting) -> list[Figure]:
    costs = growth.measure_driver_reviews(setting.directory, setting.fields(FEW, MANY))
    cpu_table("CPU per NVIDIADriver review, µs", "Nodes", {f"{count:,}": row for count, row in costs.items()})
    return [Figure("CPU for an NVIDIADriver at 5,000 nodes, against 10", worst_ratio(costs[MANY], costs[FEW]), "times")]


def variety(setting: Setting) -> list[Figure]:
    costs = growth.measure_varied_nodes(setting.directory, setting.field(FEW), MANY)
    cpu_table("CPU per ClusterPolicy review where no two nodes are alike, µs", "5,000 nodes", costs)
    usual, *varied = costs.values()
    return [Figure("CPU for a ClusterPolicy when each of 5,000 nodes has its own taint or kernel, against like nodes",
                   max(worst_ratio(row, usual) for row in varied), "times")]


def findings(setting: Setting) -> list[Figure]:
    found = growth.measure_findings(setting.directory, setting.field(FEW), (1000, 10000))
    table("CPU of `check` by the findings in one file, ms", ["File", "1,000", "10,000"],
          [[form, *(f"{ms:,.0f}" for ms in row.values())] for form, row in found.items()])
    return [Figure("`check` of 10,000 findings in one file, against 1,000",
                   max(row[10000] / row[1000] for row in found.values()), "times")]


def releases(setting: Setting) -> list[Figure]:
    found = measure_large_reviews(setting.field(FEW))
    table("One review of a large HelmRelease", ["It has", "CPU ms", "Peak MiB"],
          [[f"{count:,} {name}", f"{cost.cpu_ms:,.0f}", f"{cost.peak_mib:.0f}"]
           for name, costs in found.items() for count, cost in costs.items()])
    sizes = [list(costs.values()) for costs in found.values()]
    peak = max(large.peak_mib for _, large in sizes)
    return [Figure("CPU for a HelmRelease with ten times the faulty pools or list items",
                   max(large.cpu_ms / small.cpu_ms for small, large in sizes), "times"),
            Figure("Peak memory in those reviews", peak, "MiB")]


def deployments(setting: Setting) -> list[Figure]:
    found = growth.measure_deployments(setting.directory, setting.field(FEW), (1000, 10000))
    table("CPU of `check` by Deployments of 40 lines with a finding each, ms", ["Beside", "1,000", "10,000"],
          [[form, *(f"{ms:,.0f}" for ms in row.values())] for form, row in found.items()])
    return [Figure("`check` of 10,000 Deployments with a finding each, against 1,000",
                   max(row[10000] / row[1000] for row in found.values()), "times")]


def audit(setting: Setting) -> list[Figure]:
    found = {"audit": measure_audit(setting.directory, MANY), "status": measure_status(setting.directory, MANY)}
    table("A live cluster of 5,000 nodes, with 8 pods and 7 warnings for each", ["Command", "Peak MiB", "Seconds"],
          [[command, f"{peak:.0f}", f"{seconds:.0f}"] for command, (peak, seconds) in found.items()])
    return [Figure(f"Peak memory of `{command}` on 5,000 nodes and 40,000 pods", peak, "MiB")
            for command, (peak, _) in found.items()]


def folders(setting: Setting) -> list[Figure]:
    found = growth.measure_folders(setting.directory, setting.field(FEW), (1000, 10000))
    table("CPU of `check` by the files in a repository", ["Files", "ms"],
          [[f"{count:,}", f"{ms:,.0f}"] for count, ms in found.items()])
    return [Figure("`check` of a repository of 10,000 files, against 1,000", found[10000] / found[1000], "times")]


def formats(setting: Setting) -> list[Figure]:
    found = growth.measure_formats(setting.directory, setting.field(MANY), setting.cluster)
    table("CPU of `check` by the format of a 5,000-node cluster file", ["File", "ms"],
          [[form, f"{ms:,.0f}"] for form, ms in found.items()])
    return [Figure("`check` with a snapshot of 5,000 nodes as JSON, against YAML",
                   found["snapshot, YAML"] / found["snapshot, JSON"], "times faster")]


def relabel(setting: Setting) -> list[Figure]:
    found = measure_relabelling(setting.cluster, 200)
    table("CPU of one node's label change, with 5,000 nodes and 200 NVIDIADrivers", ["Label", "ms"],
          [[name, f"{ms:.1f}"] for name, ms in found.items()])
    return [Figure("CPU for one label change, with 5,000 nodes and 200 NVIDIADrivers", max(found.values()), "ms")]


def facts(setting: Setting) -> list[Figure]:
    fleet_facts = hosts.FleetFacts(setting.directory / "host")
    costs = hosts.measure_reviews(setting.directory, fleet_facts, setting.fields(FEW, MANY))
    cpu_table("CPU per review with host facts, µs", "Nodes", {f"{count:,}": row for count, row in costs.items()})
    return [Figure("CPU for a review with host facts at 5,000 nodes, against 10", worst_ratio(costs[MANY], costs[FEW]),
                   "times")]


def probes(setting: Setting) -> list[Figure]:
    peak, ready = hosts.measure_watching(setting.cluster, hosts.FleetFacts(setting.directory / "probed-host"))
    table("Listing and watching with a probe pod on each node", ["Nodes", "Peak MiB", "Ready after, s"],
          [[f"{MANY:,}", f"{peak:.0f}", f"{ready:.1f}"]])
    return [Figure("Peak memory of the webhook, watching 5,000 nodes and their host facts", peak, "MiB")]


def watching(setting: Setting) -> list[Figure]:
    peak, ready = measure_watching(setting.cluster)
    table("Listing and watching on the real API server", ["Nodes", "Peak MiB", "Ready after, s"],
          [[f"{MANY:,}", f"{peak:.0f}", f"{ready:.1f}"]])
    return [Figure("Peak memory of the webhook, watching 5,000 nodes", peak, "MiB")]


# The last four share an API server, which would disturb the others, and the last leaves its nodes changed.
PARTS: dict[str, Callable[[Setting], list[Figure]]] = {
    part.__name__: part
    for part in (reviews, commands, values, drivers, variety, releases, findings, deployments, folders, audit, facts,
                 formats, relabel, probes, watching)}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--chart", type=Path, metavar="PATH",
                        help="the operator's chart as a folder, or helm template's output; by default a made-up chart")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART",
                        help=f"run only these, among {', '.join(PARTS)}")
    arguments = parser.parse_args()
    model, *_ = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or ["unknown"]
    print(f"{len(os.sched_getaffinity(0))} CPUs, {model}", flush=True)
    with ExitStack() as stack:
        setting = Setting(stack, arguments.chart)
        figures = [figure for name, part in PARTS.items() if name in arguments.only for figure in part(setting)]
    before = published((ROOT / "docs" / "performance.md").read_text())
    table("Headline figures", ["Figure", "Measured"], [[figure.name, figure.text()] for figure in figures])
    worse = [figure for figure in figures if not holds(figure, before.get(figure.name))]
    for figure in worse:
        was = before[figure.name].text() if figure.name in before else "no such figure"
        print(f"\nRegression: {figure.name} is {figure.text()}, and docs/performance.md has {was}.")
    return 1 if worse else 0


if __name__ == "__main__":
    sys.exit(main())
