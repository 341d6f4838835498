"""Reads what a chart's templates do with each value, as rows. Anything not understood is an error, never a guess."""
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator

import yaml

Row = dict[str, Any]

MODELLED_KINDS = re.compile(r"(?m)^kind: (ClusterPolicy|NVIDIADriver|GPUCluster|ConfigMap)\s*$")
ACTION = re.compile(r"\{\{-?\s*(.*?)\s*-?\}\}", re.S)
KEY = r"\$?\.Values\.([\w.]+)"
# A condition on something other than values, such as the cluster's APIs.
UNKNOWN = "?"
# What the names and versions that Helm supplies become. The program fills in the braces.
BUILT_IN = {".Release.Namespace": "{namespace}", ".Release.Name": "gpu-operator", ".Release.Service": "Helm",
            ".Chart.AppVersion": "{version}", 'include "gpu-operator.name" .': "gpu-operator",
            'include "gpu-operator.chart" .': "gpu-operator-{version}"}


class NotUnderstood(Exception):
    pass


def conditions_of(expression: str) -> list[str]:
    """An `if` as tests that must all hold: KEY, !KEY, KEY=true, KEY=false or KEY!=null."""
    if expression == ".Chart.AppVersion":
        return []
    text = re.sub(rf"not \(empty {KEY}\)", r"\1", expression)
    text = re.sub(rf"(?:not|empty) {KEY}", r"!\1", text)
    text = re.sub(rf"eq {KEY} (true|false)", r"\1=\2", text)
    text = re.sub(rf"ne {KEY} nil", r"\1!=null", text)
    tests = [word for word in re.split(r"[\s()]+", re.sub(KEY, r"\1", text)) if word not in ("", "and")]
    return tests if len(tests) == len(re.findall(KEY, expression)) and tests else [UNKNOWN]


def negated(tests: list[str]) -> list[str]:
    if len(tests) != 1 or not re.fullmatch(r"!?[\w.]+", tests[0]):
        return [UNKNOWN]
    return [tests[0][1:] if tests[0].startswith("!") else "!" + tests[0]]


@dataclass
class Guards:
    """The conditions under which a template's current line is written."""
    # For each open block: what its earlier branches ruled out, and this branch's own tests.
    blocks: list[tuple[list[str], list[str]]] = field(default_factory=list)

    def tests(self) -> list[str]:
        return [test for earlier, own in self.blocks for test in earlier + own]

    def follow(self, action: str) -> bool:
        """Whether the action is one that opens, turns or closes a block."""
        word, _, rest = action.partition(" ")
        if word in ("if", "with", "range"):
            self.blocks.append(([], conditions_of(rest)))
        elif word == "else":
            earlier, own = self.blocks.pop()
            self.blocks.append((earlier + negated(own), conditions_of(rest.removeprefix("if ")) if rest else []))
        elif word == "end":
            self.blocks.pop()
        return word in ("if", "with", "range", "else", "end")


def source_of(text: str, helpers: dict[str, str]) -> Row:
    """Where a field's value comes from, given what stands after its colon."""
    action = ACTION.fullmatch(text)
    if not action:
        if "{{" in text:
            raise NotUnderstood(text)
        return {"value": yaml.safe_load(text)}
    first, *filters = (part.strip() for part in action[1].split("|"))
    if first in BUILT_IN:
        return {"value": BUILT_IN[first]}
    if (helper := re.fullmatch(r'include "(.*)" \.', first)) and "{{" not in helpers[helper[1]]:
        return {"value": helpers[helper[1]].strip()}
    key = re.fullmatch(rf"(toYaml )?{KEY}", first)
    if not key:
        raise NotUnderstood(text)
    row: Row = {"key": key[2], "form": "whole" if key[1] else "bare"}
    for name, _, argument in (part.partition(" ") for part in filters):
        if name == "quote":
            row["form"] = "quoted"
        elif name == "default":
            row["value"] = BUILT_IN.get(argument) or yaml.safe_load(argument)
        elif name != "nindent":
            raise NotUnderstood(text)
    return row


def lines_of(text: str, helpers: dict[str, str]) -> Iterator[str]:
    """A template's lines, with the helpers that write labels put in their places."""
    for line in text.splitlines():
        if included := re.fullmatch(r'\s*\{\{- include "(.*)" \. \| nindent (\d+) \}\}', line):
            yield from (" " * int(included[2]) + part for part in helpers[included[1]].splitlines() if part)
        elif line.strip() not in ("", "---", "{{ .Release.labels }}") and not line.lstrip().startswith("#"):
            yield line


def field_rows(text: str, helpers: dict[str, str]) -> list[Row]:
    """One row for each line of a template that writes a field."""
    rows: list[Row] = []
    guards = Guards()
    parents: list[tuple[int, str]] = []
    for line in lines_of(text, helpers):
        action = ACTION.fullmatch(line.strip())
        if action and guards.follow(action[1]):
            continue
        if UNKNOWN in guards.tests():
            raise NotUnderstood(f"the condition on {line.strip()}")
        if action and rows[-1].get("form") == "block":
            rows[-1]["key"] = source_of(line.strip(), helpers)["key"]
            continue
        indent = len(line) - len(line.lstrip())
        parents = [parent for parent in parents if parent[0] < indent]
        path = [name for _, name in parents]
        if action:
            rows.append({"field": ".".join(path), **source_of(line.strip(), helpers), "form": "merged"})
        elif member := re.fullmatch(r'\s*"?([\w./-]+)"? ?:\s*(.*?)\s*', line):
            name, rest = member.groups()
            place = {"field": ".".join(path), "entry": name} if "." in name else {"field": ".".join([*path, name])}
            rows.append({**place, **({"form": "block"} if rest == "|" else source_of(rest, helpers))})
            parents.append((indent, name))
        else:
            raise NotUnderstood(line.strip())
        rows[-1]["if"] = guards.tests()
    return rows


def other_rows(text: str, helpers: dict[str, str], guards: Guards) -> Iterator[tuple[str, Row]]:
    """The values that a template reads for objects which no rule looks at, and where it refuses to go on."""
    for action in ACTION.findall(text):
        outer = guards.tests()
        is_block = guards.follow(action)
        for key in re.findall(KEY, action):
            yield "reads", {"key": key, "if": outer, "whole": not is_block or action.startswith(("with", "range")),
                            "list": action.startswith("range")}
        if action.startswith("fail ") and UNKNOWN not in outer:
            yield "refusals", {"if": outer}
        for name in re.findall(r'include "(.*?)"', action):
            yield from other_rows(helpers[name], helpers, guards)


def helpers_of(templates: Path) -> dict[str, str]:
    helpers = {}
    for file in templates.glob("_*"):
        text = re.sub(r"(?s)\{\{/\*.*?\*/\}\}", "", file.read_text())
        _, *parts = re.split(r'\{\{-? define "(.*?)" -?\}\}', text)
        for name, body in zip(parts[::2], parts[1::2]):
            helpers[name] = body[:body.rindex("{{")]
    return helpers


def default_rows(values: Row, prefix: str = "") -> Iterator[Row]:
    for name, value in values.items():
        if isinstance(value, dict) and value and not any("." in inner for inner in value):
            yield from default_rows(value, f"{prefix}{name}.")
        else:
            yield {"key": prefix + name, "value": value}


def object_rows(name: str, rows: list[Row]) -> Iterator[tuple[str, Row]]:
    head = {row["field"]: row for row in rows}
    guards = head["kind"]["if"]
    yield "objects", {"template": name, "apiVersion": head["apiVersion"]["value"], "kind": head["kind"]["value"],
                      "if": guards}
    for row in rows:
        if row["field"] in ("apiVersion", "kind"):
            continue
        tests = row["if"][len(guards):]
        own = "key" in row and tests[-1:] == [row["key"]]
        yield "fields", {"template": name, **row, "if": tests[:-1] if own else tests, "whenSet": own}


def rows_of_chart(chart: Path) -> Iterator[tuple[str, Row]]:
    """Every row of one release, each with the name of its table."""
    subcharts = yaml.safe_load((chart / "Chart.yaml").read_text()).get("dependencies", [])
    values = yaml.safe_load((chart / "values.yaml").read_text())
    for subchart in subcharts:
        values.pop(subchart["name"], None)
        for key in filter(None, (subchart["name"], subchart.get("condition"), "global", "tags")):
            yield "reads", {"key": key, "if": [UNKNOWN], "whole": True}
    yield from (("defaults", row) for row in default_rows(values))

    helpers = helpers_of(chart / "templates")
    for file in sorted((chart / "templates").glob("[!_]*.yaml")):
        text = file.read_text()
        try:
            if MODELLED_KINDS.search(text):
                yield from object_rows(file.stem, field_rows(text, helpers))
                continue
            yield from other_rows(text, helpers, Guards())
            if "tpl " in text and (each := re.search(rf"range {KEY}", text)):
                yield "objects", {"template": file.stem, "each": each[1]}
        except NotUnderstood as error:
            raise NotUnderstood(f"{file}: cannot model {error}") from None
