"""Runs the benchmark and prints its tables as Markdown. The status is 1 if a target is missed."""
import argparse
import contextlib
import io
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Iterable

from harness.load import framed

from commands import made_up_chart, measure_commands
from reviews import Row, measure_reviews, workloads
from servers import CLIENT_CPU, Field
from watching import measure_watching

NODE_COUNTS = (10, 500, 5000)


def table(title: str, header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    columns = list(header)
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def label(key: tuple[str, int]) -> str:
    return f"{key[0]}, {key[1]:,} nodes" if key[1] else key[0]


def print_reviews(rows: dict[tuple[str, int], Row]) -> None:
    reviews = workloads()
    table("CPU per review, µs", ["Server", *reviews],
          [["(request, KB)", *(f"{len(framed('/', review)) / 1000:.1f}" for review in reviews.values())]] +
          [[label(key), *(f"{cost.cpu_us:,.0f}" for cost in row.costs.values())] for key, row in rows.items()])
    table("Latency, p50 / p99 ms", ["Server", *reviews],
          [[label(key), *(f"{cost.p50_ms:.2f} / {cost.p99_ms:.2f}" for cost in row.costs.values())]
           for key, row in rows.items()])
    table("Memory and start-up, with the nodes in a file", ["Server", "Peak MiB", "Ready after, ms"],
          [[label(key), f"{row.peak_mib:,.0f}", f"{row.ready_ms:,.0f}"] for key, row in rows.items()])


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--chart", type=Path, help="helm template's output, instead of a made-up chart of its size")
    chart = parser.parse_args().chart
    cpus = os.sched_getaffinity(0)
    model, *_ = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or ["unknown"]
    print(f"{len(cpus)} CPUs, {model}", flush=True)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        fields = {}
        for count in NODE_COUNTS:
            (directory / str(count)).mkdir()
            fields[count] = Field(directory / str(count), count)
        os.sched_setaffinity(0, {CLIENT_CPU})
        rows = measure_reviews(fields)
        os.sched_setaffinity(0, cpus)
        print_reviews(rows)

        commands = measure_commands(chart or made_up_chart(directory), fields)
        table("A rendered chart", ["Command", "ms", "Peak MiB"],
              [[label(key), f"{ms:,.0f}", f"{mib:,.0f}"] for key, (ms, mib) in commands.items()])
        with contextlib.redirect_stdout(io.StringIO()):
            peak, ready = measure_watching(directory, NODE_COUNTS[-1])
        table("Listing and watching on the real API server", ["Nodes", "Peak MiB", "Ready after, s"],
              [[f"{NODE_COUNTS[-1]:,}", f"{peak:.0f}", f"{ready:.1f}"]])

    small, large = (rows["gpu-preflight", count].costs for count in (NODE_COUNTS[0], NODE_COUNTS[-1]))
    saving = min(cost.cpu_us / ours[name].cpu_us for ours in (small, large)
                 for name, cost in rows["OPA, grouped", 0].costs.items() if not name.startswith("Pod"))
    growth = max(large[name].cpu_us / small[name].cpu_us for name in small)
    speed = commands["conftest, grouped", 0][0] / commands["gpu-preflight check", NODE_COUNTS[0]][0]
    targets = [
        ("CPU per ClusterPolicy review against grouped OPA, worst case", "3x less", f"{saving:.1f}x", saving >= 3),
        ("CPU per review at 5,000 nodes against 10, worst case", "at most 1.2x", f"{growth:.2f}x", growth <= 1.2),
        ("Peak memory, listing and watching 5,000 nodes", "48 MiB", f"{peak:.0f} MiB", peak <= 48),
        ("`check` with 10 nodes against grouped conftest", "3x faster", f"{speed:.1f}x", speed >= 3)]
    table("Targets", ["Figure", "Target", "Measured", "Met"],
          [[figure, target, found, "yes" if met else "NO"] for figure, target, found, met in targets])
    return 0 if all(met for *_, met in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
