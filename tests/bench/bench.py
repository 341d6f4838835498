"""Runs the benchmark and prints its tables as Markdown. The status is 1 if a target is missed."""
import argparse
import os
import re
import sys
import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Callable, Iterable, Mapping, NamedTuple

from harness.load import framed

import growth
import hosts
from auditing import measure_audit
from commands import made_up_chart, measure_commands, measure_values, rendered
from large_reviews import measure_large_reviews
from reviews import Cost, measure_reviews, workloads
from servers import Field
from watching import LiveCluster, measure_relabelling, measure_watching

NODE_COUNTS = FEW, _, MANY = (10, 500, 5000)


class Target(NamedTuple):
    figure: str
    target: str
    measured: str
    met: bool


def at_most(figure: str, limit: float, ratio: float) -> Target:
    return Target(figure, f"at most {limit}x", f"{ratio:.2f}x", ratio <= limit)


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


def reviews(setting: Setting) -> list[Target]:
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

    def against_opa(verdict: str, least: int) -> Target:
        saving = min(rows["OPA, grouped", 0].costs[name].cpu_us / ours[name].cpu_us
                     for ours in (small, large) for name in (f"CREATE {verdict}", f"UPDATE {verdict}"))
        return Target(f"CPU per {verdict} ClusterPolicy against grouped OPA, worst case", f"{least}x less",
                      f"{saving:.1f}x", saving >= least)
    return [against_opa("admitted", 6), against_opa("denied", 2),
            at_most("CPU per review at 5,000 nodes against 10, worst case", 1.2, worst_ratio(large, small))]


def commands(setting: Setting) -> list[Target]:
    found = measure_commands(rendered(setting.chart, setting.directory), setting.fields(*NODE_COUNTS))
    table("A rendered chart", ["Command", "ms", "Peak MiB"],
          [[label(key), f"{ms:,.0f}", f"{mib:,.0f}"] for key, (ms, mib) in found.items()])
    speed = found["conftest, grouped", 0][0] / found["gpu-preflight check", FEW][0]
    return [Target("`check` with 10 nodes against grouped conftest", "3x faster", f"{speed:.1f}x", speed >= 3)]


def values(setting: Setting) -> list[Target]:
    chart = setting.chart if setting.chart.is_dir() else made_up_chart(setting.directory)
    found = measure_values(chart, setting.directory, setting.field(FEW))
    table("A values file", ["Command", "ms"], [[name, f"{ms:,.0f}"] for name, ms in found.items()])
    theirs, ours = found.values()
    return [Target("`check` of a values file against Helm and conftest", "10x faster", f"{theirs / ours:.1f}x",
                   theirs / ours >= 10)]


def drivers(setting: Setting) -> list[Target]:
    costs = growth.measure_driver_reviews(setting.directory, setting.fields(FEW, MANY))
    cpu_table("CPU per NVIDIADriver review, µs", "Nodes", {f"{count:,}": row for count, row in costs.items()})
    return [at_most("An NVIDIADriver review at 5,000 nodes against 10", 1.2, worst_ratio(costs[MANY], costs[FEW]))]


def variety(setting: Setting) -> list[Target]:
    costs = growth.measure_varied_nodes(setting.directory, setting.field(FEW), MANY)
    cpu_table("CPU per ClusterPolicy review where no two nodes are alike, µs", "5,000 nodes", costs)
    usual, *varied = costs.values()
    return [at_most("A policy review when each of 5,000 nodes has its own taint or kernel", 3,
                    max(worst_ratio(row, usual) for row in varied))]


def findings(setting: Setting) -> list[Target]:
    found = growth.measure_findings(setting.directory, setting.field(FEW), (1000, 10000))
    table("CPU of `check` by the findings in one file, ms", ["File", "1,000", "10,000"],
          [[form, *(f"{ms:,.0f}" for ms in row.values())] for form, row in found.items()])
    return [at_most("10,000 findings in one file against 1,000", 12,
                    max(row[10000] / row[1000] for row in found.values()))]


def releases(setting: Setting) -> list[Target]:
    found = measure_large_reviews(setting.field(FEW))
    table("One review of a large HelmRelease", ["It has", "CPU ms", "Peak MiB"],
          [[f"{count:,} {name}", f"{cost.cpu_ms:,.0f}", f"{cost.peak_mib:.0f}"]
           for name, costs in found.items() for count, cost in costs.items()])
    sizes = [list(costs.values()) for costs in found.values()]
    peak = max(large.peak_mib for _, large in sizes)
    return [at_most("CPU for 200 faulty pools against 20, or for a list of 45,000 against 4,500", 15,
                    max(large.cpu_ms / small.cpu_ms for small, large in sizes)),
            Target("Peak memory in those reviews", "under 100 MiB", f"{peak:.0f} MiB", peak < 100)]


def deployments(setting: Setting) -> list[Target]:
    found = growth.measure_deployments(setting.directory, setting.field(FEW), (1000, 10000))
    table("CPU of `check` by Deployments of 40 lines with a finding each, ms", ["Beside", "1,000", "10,000"],
          [[form, *(f"{ms:,.0f}" for ms in row.values())] for form, row in found.items()])
    return [at_most("`check` of 10,000 Deployments with a finding each against 1,000", 12,
                    max(row[10000] / row[1000] for row in found.values()))]


def audit(setting: Setting) -> list[Target]:
    peak, seconds = measure_audit(setting.directory, MANY)
    table("A live audit, with 7 pods and 7 warnings for each node", ["Nodes", "Peak MiB", "Seconds"],
          [[f"{MANY:,}", f"{peak:.0f}", f"{seconds:.0f}"]])
    return [Target("Peak memory, auditing 5,000 nodes", "300 MiB", f"{peak:.0f} MiB", peak <= 300)]


def folders(setting: Setting) -> list[Target]:
    found = growth.measure_folders(setting.directory, setting.field(FEW), (1000, 10000))
    table("CPU of `check` by the files in a repository", ["Files", "ms"],
          [[f"{count:,}", f"{ms:,.0f}"] for count, ms in found.items()])
    return [at_most("A folder of 10,000 files against 1,000", 12, found[10000] / found[1000])]


def formats(setting: Setting) -> list[Target]:
    found = growth.measure_formats(setting.directory, setting.field(MANY), setting.cluster)
    table("CPU of `check` by the format of a 5,000-node cluster file", ["File", "ms"],
          [[form, f"{ms:,.0f}"] for form, ms in found.items()])
    ratio, has_json = found["kubectl, YAML"] / found["kubectl, JSON"], "snapshot, JSON" in found
    return [Target("A 5,000-node cluster file as YAML against JSON", "at most 4x, or JSON snapshots",
                   f"{ratio:.1f}x, {'with' if has_json else 'without'} JSON snapshots", ratio <= 4 or has_json)]


def relabel(setting: Setting) -> list[Target]:
    found = measure_relabelling(setting.cluster, 200)
    table("CPU of one node's label change, with 5,000 nodes and 200 NVIDIADrivers", ["Label", "ms"],
          [[name, f"{ms:.1f}"] for name, ms in found.items()])
    worst = max(found.values())
    return [Target("One node label change with 200 NVIDIADrivers", "under 20 ms", f"{worst:.1f} ms", worst < 20)]


def facts(setting: Setting) -> list[Target]:
    fleet_facts = hosts.FleetFacts(setting.directory / "host")
    costs = hosts.measure_reviews(setting.directory, fleet_facts, setting.fields(FEW, MANY))
    cpu_table("CPU per review with host facts, µs", "Nodes", {f"{count:,}": row for count, row in costs.items()})
    return [at_most("A review with facts for 5,000 nodes against 10", 1.2, worst_ratio(costs[MANY], costs[FEW]))]


def probes(setting: Setting) -> list[Target]:
    peak, ready = hosts.measure_watching(setting.cluster, hosts.FleetFacts(setting.directory / "probed-host"))
    table("Listing and watching with a probe pod on each node", ["Nodes", "Peak MiB", "Ready after, s"],
          [[f"{MANY:,}", f"{peak:.0f}", f"{ready:.1f}"]])
    return [Target("Peak memory, watching 5,000 nodes and their probes", "48 MiB", f"{peak:.0f} MiB", peak <= 48)]


def watching(setting: Setting) -> list[Target]:
    peak, ready = measure_watching(setting.cluster)
    table("Listing and watching on the real API server", ["Nodes", "Peak MiB", "Ready after, s"],
          [[f"{MANY:,}", f"{peak:.0f}", f"{ready:.1f}"]])
    return [Target("Peak memory, listing and watching 5,000 nodes", "32 MiB", f"{peak:.0f} MiB", peak <= 32)]


# The last four share an API server, which would disturb the others, and the last leaves its nodes changed.
PARTS: dict[str, Callable[[Setting], list[Target]]] = {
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
        targets = [target for name, part in PARTS.items() if name in arguments.only for target in part(setting)]
    table("Targets", ["Figure", "Target", "Measured", "Met"],
          [[*target[:3], "yes" if target.met else "NO"] for target in targets])
    return 0 if all(target.met for target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
