"""The output formats. UPDATE_GOLDEN=1 rewrites the files in golden/."""
import json
import os
import re
import shlex
from datetime import date, timedelta
from pathlib import Path

import attr
import junitparser
import pytest
import sarif_om
import yaml

from harness import objects
from harness.paths import EXAMPLES, binary
from harness.reports import check, only, report
from harness.terminal import on_terminal
from harness.tools import preflight

GOLDEN = Path(__file__).parent / "golden"
FORMATS = {"text": "txt", "json": "json", "sarif": "sarif", "junit": "xml", "github": "github", "markdown": "md"}
SAMPLE = ["check", "release.yaml", "--cluster", "cluster.yaml", "--catalog", "catalog.yaml"]
HOSTILE = "x\x1b[31m\x9b\u202e\n::error::x\r##[error]x</failure><a b=\"&'%0A$(touch pwned)"

# Which class of the SARIF object model each member holds.
SARIF_CLASSES = {
    "runs": "Run", "tool": "Tool", "driver": "ToolComponent", "rules": "ReportingDescriptor", "results": "Result",
    "invocations": "Invocation", "toolConfigurationNotifications": "Notification", "message": "Message",
    "locations": "Location", "physicalLocation": "PhysicalLocation", "logicalLocations": "LogicalLocation",
    "artifactLocation": "ArtifactLocation", "region": "Region",
    **dict.fromkeys(["shortDescription", "fullDescription", "help"], "MultiformatMessageString")}


def read_sarif(value, name="SarifLog"):
    """The model is generated from the standard's schema: an unknown or missing member raises."""
    if isinstance(value, list):
        return [read_sarif(item, name) for item in value]
    model = getattr(sarif_om, name)
    fields = {field.metadata["schema_property_name"]: field.name for field in attr.fields(model)}
    return model(**{fields[key]: read_sarif(part, SARIF_CLASSES[key]) if key in SARIF_CLASSES else part
                    for key, part in value.items()})


def read_junit(text):
    suite, = junitparser.JUnitXml.fromstring(text.encode())
    return suite


def sample(output, *flags):
    return preflight(*SAMPLE, "--output", output, *flags, cwd=GOLDEN)


@pytest.mark.parametrize("output", FORMATS)
def test_golden(output):
    result = sample(output)
    file = GOLDEN / f"report.{FORMATS[output]}"
    if os.environ.get("UPDATE_GOLDEN"):
        file.write_text(result.stdout)
    assert (result.returncode, result.stderr, result.stdout) == (1, "", file.read_text())


def test_sarif_reads_back_as_the_findings():
    log = read_sarif(json.loads(sample("sarif").stdout))
    run, = log.runs
    places = [result.locations[0].physical_location for result in run.results]
    assert log.version == "2.1.0"
    assert [(run.tool.driver.rules[result.rule_index].id, result.level, place.artifact_location.uri,
             place.region.start_line, place.region.start_column) for result, place in zip(run.results, places)] == [
        tuple(finding[key] for key in ("rule", "severity", "file", "line", "column"))
        for finding in json.loads(sample("json").stdout)["findings"]]


@pytest.mark.parametrize("fail_on, failing", [
    ("error", ["containerd-socket"]), ("warning", ["containerd-socket", "toolkit-vulnerable"])])
def test_junit_reads_back_with_a_failure_for_what_fails_the_run(fail_on, failing):
    suite = read_junit(sample("junit", "--fail-on", fail_on).stdout)
    failed = [case.name.split()[0] for case in suite
              if any(isinstance(result, junitparser.Failure) for result in case.result)]
    assert failed == failing and suite.failures == len(failing) and suite.tests == len(list(suite))


def sarif_places(result):
    run, = read_sarif(json.loads(result.stdout)).runs
    places = [finding.locations[0].physical_location for finding in run.results]
    return {(place.artifact_location.uri, place.region.start_line) for place in places}


def test_sarif_gives_a_place_to_what_came_from_no_file(plane):
    for subject in (objects.debian_node(), objects.cluster_policy()):
        plane.create(subject)
    stand_in = {("cluster/ClusterPolicy/cluster-policy", 1)}
    assert sarif_places(preflight("audit", "--kubeconfig", plane.kubeconfig, "--output=sarif")) == stand_in
    assert sarif_places(preflight("check", "--set=driver.version=latest-ubuntu22.04", "--operator-version=v26.7.0",
                                  "--output=sarif")) == stand_in


def test_no_two_junit_cases_share_a_name(tmp_path):
    nodes = objects.write(tmp_path / "nodes.yaml", objects.debian_node())
    release = objects.write(tmp_path / "release.yaml", *[objects.cluster_policy(), objects.gpu_pod()] * 2)
    suite = read_junit(preflight("check", release, "--cluster", nodes, "--output=junit").stdout)
    names = [(case.classname, case.name) for case in suite]
    assert len(set(names)) == len(names)
    assert [name for _, name in names if name.startswith("driver-image-missing")] == [
        "driver-image-missing spec.driver.version", "driver-image-missing spec.driver.version (2)"]


def test_the_status_follows_fail_on_and_ignore():
    assert sample("text", "--ignore=containerd-socket").returncode == 0
    assert sample("text", "--ignore=containerd-socket", "--fail-on=warning").returncode == 1
    misspelt = sample("text", "--ignore=containerd-sock")
    assert misspelt.returncode == 2 and "did you mean containerd-socket" in misspelt.stderr


def test_with_no_cluster_it_runs_what_it_can_and_says_so():
    policy = json.dumps(objects.cluster_policy(driver={"version": "550"}))
    result = preflight("check", "-", stdin=policy)
    assert result.returncode == 1 and "error[driver-version-malformed]" in result.stdout
    assert "no cluster was given" in result.stdout
    listed = preflight("check", "-", "--verbose", stdin=policy).stdout
    assert re.search("no cluster was given: .*containerd-socket", listed) and "--live" in listed


@pytest.mark.parametrize("no_color, coloured", [("", True), ("1", False)])
def test_colour_needs_a_terminal_and_no_objection(no_color, coloured):
    shown = on_terminal(binary(), *SAMPLE, columns=200, cwd=GOLDEN, env={"NO_COLOR": no_color})
    assert "containerd-socket" in shown and ("\x1b[" in shown) == coloured


@pytest.mark.parametrize("columns", [50, 80])
def test_text_wraps_to_the_terminal_and_loses_nothing(columns):
    shown = on_terminal(binary(), *SAMPLE, columns=columns, cwd=GOLDEN)
    prose, values = shown.split("Helm values to add")
    assert [line for line in prose.splitlines() if len(line) > columns and " " in line.strip()] == []
    piped = sample("text").stdout

    def words(text):
        return re.sub(r"(?m)^ +\d+ \| .*| \\$", "", text).split()
    assert words(prose) == words(piped.split("Helm values to add")[0])
    assert yaml.safe_load(values.split(":\n", 1)[1].split("\n\n")[0]) == json.loads(sample("json").stdout)["values"]


def test_skipped_rules_are_one_line_unless_verbose():
    skipped = {entry["rule"] for entry in json.loads(sample("json").stdout)["skipped"]}
    line, = (line for line in sample("text").stdout.splitlines() if line.startswith("skipped"))
    assert re.match(r"skipped \d+ rules?,", line) and "--registry" not in line
    assert "RuntimeClasses are not in the cluster files" in line
    listed = re.findall(r"(?m)^skipped, because .*: (.*)", sample("text", "--verbose").stdout)
    assert set(", ".join(listed).split(", ")) == skipped


def test_quiet_keeps_only_findings_and_fixes():
    failed = sample("text", "--quiet")
    assert failed.returncode == 1 and "containerd-socket" in failed.stdout and "Helm values to add" in failed.stdout
    assert "skipped" not in failed.stdout and "catalog" not in failed.stdout


def test_a_quiet_pass_is_silent_only_if_it_saw_the_cluster(tmp_path):
    blind = preflight("check", "-q", EXAMPLES / "policies" / "rejected.yaml")
    assert (blind.returncode, blind.stdout) == (0, "")
    assert "no cluster was given" in blind.stderr and "--live or --cluster" in blind.stderr

    snapshot = list(yaml.safe_load_all((GOLDEN.parent / "stored" / "snapshot-v1.yaml").read_text()))
    lists = [{**kind, "items": []} for kind in snapshot if kind["kind"].endswith("List") and kind["kind"] != "NodeList"]
    cluster = objects.write(tmp_path / "cluster.txt", objects.ubuntu_node(), *lists)
    policy = objects.write(tmp_path / "policy.yaml", objects.cluster_policy())
    flags = ["--quiet", "--operator-version=v25.10.1", "--cluster", cluster]
    whole = preflight("check", policy, *flags)
    assert (whole.returncode, whole.stdout, whole.stderr) == (0, "", "")

    (tmp_path / "neighbour.yaml").write_text("a: [")
    partial = preflight("check", tmp_path, *flags)
    assert (partial.returncode, partial.stdout) == (0, "") and "passed over 1 file" in partial.stderr


@pytest.mark.parametrize("output", FORMATS)
def test_every_format_has_a_note_on_the_input_and_calls_it_no_rule(tmp_path, output):
    objects.write(tmp_path / "policy.yaml", objects.cluster_policy())
    (tmp_path / "neighbour.yaml").write_text("a: [")
    text = preflight("check", tmp_path, "--output", output).stdout
    assert "neighbour.yaml:1" in text and not re.search(r"all was skipped|::all,|all, because", text)
    if output == "json":
        assert [entry["rule"] for entry in json.loads(text)["skipped"] if "file" in entry] == ["all"]


@pytest.mark.parametrize("days, warned", [(89, False), (91, True)])
def test_an_old_catalog_is_named_where_details_are_wanted(tmp_path, days, warned):
    (tmp_path / "catalog.yaml").write_text(f"format: 1\ndate: '{date.today() - timedelta(days)}'\n")
    flags = ["--catalog", tmp_path / "catalog.yaml"]
    plan = preflight("plan", "--cluster", EXAMPLES / "nodes" / "k3s.yaml", *flags)
    assert "days old" not in sample("text", *flags).stdout
    for result in (plan, *(sample(output, "--verbose", *flags) for output in FORMATS if output != "markdown")):
        assert ("over 90 days old" in result.stdout and "catalog refresh" in result.stdout) == warned, result.args


@pytest.fixture
def hostile(tmp_path):
    """The arguments of a check in which every name and value tries to be more than text."""
    node = objects.merged(objects.k3s_node(HOSTILE), {"metadata": {"labels": {
        "nvidia.com/gpu.deploy.driver": "pre-installed"}}})
    policy = objects.cluster_policy(HOSTILE, toolkit={"env": objects.env(CONTAINERD_SOCKET=HOSTILE, OTHER=HOSTILE)})
    file = objects.write(tmp_path / HOSTILE.replace("/", ""), policy)
    return ["check", file, "--cluster", objects.write(tmp_path / "nodes.yaml", node)]


@pytest.mark.parametrize("output", FORMATS)
def test_text_from_the_input_stays_text(hostile, output):
    result = preflight(*hostile, "--output", output)
    count = len(report(*hostile)["findings"])
    assert result.returncode == 1 and "pwned" in result.stdout
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|##\\[", result.stdout)
    commands = [line for line in result.stdout.splitlines()
                if line.lstrip().startswith("::") and "title=old catalog" not in line]
    assert len(commands) == (count + 2 if output == "github" else 0)
    if output == "github":
        assert "%0A" not in result.stdout
    elif output == "markdown":
        prose = re.sub(r"(?s)```yaml.*?```|(?<!\\)`.*?`|</?(details|summary)>", "", result.stdout)
        assert not re.search(r"[<>]|(?<!\\)[][]", prose)
    elif output == "junit":
        assert sum(case.classname != "skipped" for case in read_junit(result.stdout)) == count
    elif output == "sarif":
        assert len(read_sarif(json.loads(result.stdout)).runs[0].results) == count
    elif output == "json":
        assert json.loads(result.stdout)["findings"][0]["object"]["name"] == HOSTILE


def test_a_suggested_command_quotes_its_words(tmp_path):
    name = "a b'; $(touch pwned)"
    node = objects.merged(objects.ubuntu_node(name), {"metadata": {"labels": {
        "nvidia.com/gpu.deploy.driver": "pre-installed"}}})
    found = check(objects.cluster_policy(), "--cluster", objects.write(tmp_path / "nodes.yaml", node))
    fix = only(found, "driver-preinstalled-label")["fix"]
    assert name in shlex.split(fix[fix.index("kubectl"):fix.index("=true")])


def test_the_printed_values_can_be_pasted():
    shown = preflight("check", EXAMPLES / "policies" / "repaired.yaml", "--cluster", EXAMPLES / "nodes" / "k3s.yaml")
    pasted, = objects.load(shown.stdout.split("for the same chart version:\n")[1].split("\n\n")[0])
    assert pasted == {"toolkit": {"env": objects.env(**objects.K3S_ENV)}}
