"""catalog show, catalog refresh and --catalog."""
import json
import shutil

import pytest

from harness import objects
from harness.paths import ROOT, SCRIPTS
from harness.reports import check, rules
from harness.stub import Answer, Stub
from harness.tools import preflight, run

NEXT_PAGE = {"Link": '</v2/nvidia/driver/tags/list?last=a&n=1000>; rel="next"'}
FIRST_PAGE = Answer(200, {"tags": ["550.90.07-ubuntu22.04", "sha256-0123.sig"]}, NEXT_PAGE)


def refresh(second_page, file):
    with Stub(lambda asked: second_page if "last=" in asked.path else FIRST_PAGE) as stub:
        return preflight("catalog", "refresh", "--registry", stub.address, "--output", file)


def test_a_refreshed_file_changes_the_verdict(serve, tmp_path):
    file = tmp_path / "catalog.json"
    assert refresh(Answer(200, {"tags": ["700.1.02-debian12"]}), file).returncode == 0
    nodes = objects.write(tmp_path / "nodes.yaml", objects.debian_node())
    policy = objects.cluster_policy(driver={"version": "700.1.02"})
    assert len(rules(check(policy, "--cluster", nodes))) == 2
    assert rules(check(policy, "--cluster", nodes, "--catalog", file)) == ["release-unsupported"]
    assert serve("--cluster", nodes, "--catalog", file).validate(policy)["allowed"]
    assert "700.1.02" in preflight("catalog", "show", "--os=debian12", "--catalog", file).stdout


def test_a_listing_merges_into_the_built_in_list(tmp_path):
    listing, data = tmp_path / "listing.json", tmp_path / "driver-images.json"
    shutil.copy(ROOT / "rules" / "data" / data.name, data)
    before = json.loads(data.read_text())
    refresh(Answer(200, {"tags": ["700.1.02-debian12", "550-5.15.0-119-generic-ubuntu22.04"]}), listing)
    for _ in range(2):
        run(SCRIPTS / "merge_catalog.py", listing, data)
    after, listed = json.loads(data.read_text()), json.loads(listing.read_text())
    assert (after["date"], after["otherTags"]) == (listed["date"], listed["otherTags"])
    assert after["precompiled"] == before["precompiled"] and after["sources"].count(listed["sources"][0]) == 1
    assert after["drivers"][0]["date"] == before["drivers"][0]["date"]
    assert "700.1.02" in preflight("catalog", "show", "--os=debian12", "--catalog", data).stdout


@pytest.mark.parametrize("second_page", [Answer(500), Answer(429), Answer(200, {"name": "no tags"}), FIRST_PAGE])
def test_a_partial_listing_changes_nothing(tmp_path, second_page):
    file = tmp_path / "catalog.json"
    file.write_text("before")
    result = refresh(second_page, file)
    assert result.returncode == 2 and "nothing was written" in result.stderr
    assert file.read_text() == "before" and list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("text, complaint", [
    ('{\n"date": "2026-09-01",\n"format": 2}', ":3: "),
    ('{"format": 1, "date": "2026-09-01",\n"drivers": [\n{"version": "1.2.3", "status": "odd"}]}', ":3: "),
    ('{"format": 1,\n"drivers": [', ":2: "),
    ("", ":1: "),
])
@pytest.mark.parametrize("command", [["serve", "--listen=127.0.0.1:0"], ["check", "-"]], ids=["serve", "check"])
def test_a_broken_file_is_refused_with_its_line(tmp_path, command, text, complaint):
    file = tmp_path / "catalog.json"
    file.write_text(text)
    result = preflight(*command, "--catalog", file, "--cluster", objects.write(tmp_path / "n.yaml", objects.k3s_node()))
    assert result.returncode == 2 and f"{file}{complaint}" in result.stderr


def table(*flags):
    header, *rows = preflight("catalog", "show", *flags).stdout.split("\n\n")[0].splitlines()
    assert header.split() == ["DRIVER", "STATUS", "IMAGE", "SYSTEMS"]
    return [row.split() for row in rows]


def test_show_answers_both_questions():
    for_noble = table("--os", "Ubuntu 24.04")
    assert {system for row in for_noble for system in row[3:]} == {"ubuntu24.04"}
    assert ["595.91.07", "retired", "published", "ubuntu24.04"] in for_noble
    published, = (row for row in table("--driver=550.90.07") if row[2] == "published")
    assert "ubuntu22.04" in published and "ubuntu24.04" not in published
    assert "never published" in preflight("catalog", "show", "--os=debian12").stdout
