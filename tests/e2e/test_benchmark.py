"""The benchmark's inputs, and its judgement of its figures. Nothing is timed here."""
import runpy

import pytest

from harness import fleet
from harness.paths import ROOT

figures = runpy.run_path(str(ROOT / "tests" / "bench" / "figures.py"))
PAGE = "| Figure | Measured |\n|---|--:|\n| CPU | 4.0 times less |\n| Memory | 100 MiB |\n"


@pytest.mark.parametrize("name, value, unit, expected", [
    ("CPU", 3.5, "times less", True), ("CPU", 3.0, "times less", False), ("CPU", 9.0, "times less", True),
    ("Memory", 105, "MiB", True), ("Memory", 120, "MiB", False), ("Renamed", 1, "MiB", False)])
def test_only_a_worse_or_an_unpublished_figure_fails(name, value, unit, expected):
    assert figures["holds"](figures["Figure"](name, value, unit), figures["published"](PAGE).get(name)) == expected


def test_the_admitted_policy_has_no_finding_whose_fix_would_be_timed(serve, cluster):
    response = serve(cluster(*map(fleet.node, range(10)))).validate(fleet.policy())
    assert response["allowed"] and "warnings" not in response


def test_every_row_of_the_manuals_table_is_checked():
    page = (ROOT / "docs" / "performance.md").read_text()
    rows = page.split("| Figure | Measured |\n")[1].split("\n\n")[0].splitlines()[1:]
    assert len(figures["published"](page)) == len(rows) > 0
