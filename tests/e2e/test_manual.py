"""The rules command, and the pages that must match the program."""
import json
import re

import pytest

from harness.paths import ROOT
from harness.tools import preflight

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
GENERATED = ["rules", "troubleshooting",
             *(f"troubleshooting/{file.stem}" for file in sorted((ROOT / "rules" / "data" / "failures").iterdir()))]


@pytest.mark.parametrize("page", GENERATED)
def test_generated_pages_are_not_stale(page):
    written = (ROOT / "docs" / f"{page}.md").read_text()
    assert preflight("rules", "--page", page).stdout == written, "run scripts/render-docs"


def test_each_listed_rule_is_explained():
    listed = preflight("rules").stdout
    for rule in json.loads(preflight("rules", "--output=json").stdout)["rules"]:
        explained = " ".join(preflight("rules", rule["id"]).stdout.split())
        assert rule["id"] in listed and rule["symptoms"][0] in explained and rule["fix"] in explained
    assert preflight("rules", "no-such-rule").returncode == 2


def test_no_command_can_reach_another_projects_clusterpolicy():
    short = re.compile(r"kubectl\b[^\n`\"]*?[ ,]clusterpolic(y|ies)\b(?!\.)")
    folders = [ROOT / name for name in ("certs", "deploy", "docs", "examples", "rules", "scripts", "webhook")]
    files = [ROOT / "README.md", *(file for folder in folders for file in folder.rglob("*") if file.is_file())]
    assert short.search("kubectl delete clusterpolicy a")
    assert [file.name for file in files if short.search(file.read_text(errors="replace"))] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
