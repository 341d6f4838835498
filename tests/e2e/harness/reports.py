"""Runs check and audit for their JSON reports."""
import json
from pathlib import Path
from typing import Any, Mapping

from .objects import Object
from .tools import preflight


def report(*args: str | Path, stdin: str = "", env: Mapping[str, str] | None = None) -> Any:
    result = preflight(*args, "--output=json", stdin=stdin, env=env)
    assert result.returncode in (0, 1), result.stderr
    parsed = json.loads(result.stdout)
    assert bool(errors(parsed)) == (result.returncode == 1)
    return parsed


def check(subject: Object, *flags: str | Path, env: Mapping[str, str] | None = None) -> Any:
    return report("check", "-", *flags, stdin=json.dumps(subject), env=env)


def errors(parsed: Object) -> list[str]:
    return [finding["rule"] for finding in parsed["findings"] if finding["severity"] == "error"]


def rules(parsed: Object) -> list[str]:
    return [finding["rule"] for finding in parsed["findings"]]


def only(parsed: Object, rule: str) -> Any:
    found = [finding for finding in parsed["findings"] if finding["rule"] == rule]
    assert len(found) == 1, parsed["findings"]
    return found[0]


def unplaced(parsed: Object) -> list[Object]:
    """The findings, less where they were read from."""
    return [{key: value for key, value in finding.items() if key not in ("file", "line", "column")}
            for finding in parsed["findings"]]
