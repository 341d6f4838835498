"""Adds a release of the GPU Operator's chart to the catalog, or renews it, from an unpacked chart."""
import argparse
import datetime
import json
import re
import sys
from pathlib import Path

import yaml

from templates import NotUnderstood, Row, rows_of_chart

TABLES = ("objects", "fields", "refusals", "reads", "defaults")
# Each table's rows, as text, with the releases that have them.
Tables = dict[str, dict[str, set[str]]]


def number(release: str) -> tuple[int, ...]:
    return tuple(map(int, release.removeprefix("v").split(".")))


def text_of(row: Row) -> str:
    """Without what the program assumes anyway."""
    implied = {"if": [], "whenSet": False, "whole": False, "list": False, "form": "bare"}
    return json.dumps({name: value for name, value in row.items() if name not in implied or value != implied[name]})


def range_of(members: set[str], releases: list[str]) -> str:
    runs: list[list[str]] = []
    for previous, release in zip(["", *releases], releases):
        if release in members:
            runs += [] if previous in members else [[]]
            runs[-1].append(release.removeprefix("v"))
    return " || ".join(f">={run[0]} <={run[-1]}" for run in runs)


def members_of(text: str, releases: list[str]) -> set[str]:
    return {release for low, high in re.findall(r">=(\S+) <=(\S+)", text) for release in releases
            if number(low) <= number(release) <= number(high)}


def read_model(file: Path) -> tuple[list[str], list[str], Tables]:
    """The releases, those of them whose templates were not seen, and the rows."""
    model = json.loads(file.read_text())["chart"] if file.exists() else {}
    releases = model.get("releases", [])
    tables: Tables = {name: {} for name in TABLES}
    for name in TABLES:
        for row in model.get(name, []):
            members = members_of(row.pop("in"), releases)
            tables[name][json.dumps(row)] = members
    return releases, model.get("unseen", []), tables


def write_model(file: Path, releases: list[str], unseen: list[str], tables: Tables) -> None:
    parts = [f'"releases": {json.dumps(releases)}', f'"unseen": {json.dumps(unseen)}']
    for name in TABLES:
        rows = [json.dumps({**json.loads(text), "in": range_of(members, releases)}, separators=(",", ":"))
                for text, members in sorted(tables[name].items()) if members]
        parts.append(f'"{name}": [\n' + ",\n".join(rows) + "\n]")
    file.write_text('{"chart": {\n' + ",\n".join(parts) + "\n}}\n")


def list_release(file: Path, release: str, chart: Path, date: str) -> None:
    rows = json.loads(file.read_text())["releases"]
    # A row with a confidence rests on hearsay, which the chart itself replaces.
    if all(row["release"] != release or "confidence" in row for row in rows):
        values = yaml.safe_load((chart / "values.yaml").read_text())
        rows = [row for row in rows if row["release"] != release]
        rows.append({"release": release, "date": date, "driver": str(values["driver"]["version"]),
                     "toolkit": values["toolkit"]["version"]})
        lines = ("    " + json.dumps(row) for row in sorted(rows, key=lambda row: number(row["release"])))
        file.write_text('{\n  "releases": [\n' + ",\n".join(lines) + "\n  ]\n}\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/add-chart-release", description=__doc__)
    parser.add_argument("release", help="such as v26.7.0")
    parser.add_argument("chart", type=Path, help="the folder that holds Chart.yaml")
    parser.add_argument("--date", default=str(datetime.date.today()), help="when it was released; by default today")
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "rules" / "data")
    options = parser.parse_args()
    if not re.fullmatch(r"v\d+\.\d+\.\d+", options.release):
        parser.error("the release must look like v26.7.0")
    try:
        rows = list(rows_of_chart(options.chart))
    except (NotUnderstood, OSError, yaml.YAMLError) as error:
        sys.exit(f"{error}; nothing was written")

    releases, unseen, tables = read_model(options.data / "chart.json")
    for members in (members for table in tables.values() for members in table.values()):
        members.discard(options.release)
    for name, row in rows:
        tables[name].setdefault(text_of(row), set()).add(options.release)
    write_model(options.data / "chart.json", sorted({*releases, options.release}, key=number),
                [release for release in unseen if release != options.release], tables)
    list_release(options.data / "releases.json", options.release, options.chart, options.date)


if __name__ == "__main__":
    main()
