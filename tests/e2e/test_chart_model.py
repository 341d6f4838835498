"""The built-in model of the operator's chart, against what Helm renders."""
import json
import shutil

import pytest
import yaml

from harness import objects
from harness.paths import EXAMPLES, ROOT, SCRIPTS, shared
from harness.reports import errors, only, report, rules, unplaced
from harness.tools import preflight, require, run

RELEASES = json.loads((ROOT / "rules" / "data" / "chart.json").read_text())["chart"]["releases"]
K3S = EXAMPLES / "nodes" / "k3s.yaml"


def by_name(documents):
    return {(item["kind"], item["metadata"]["name"]): item for item in documents
            if not item["metadata"]["name"].endswith(("-worker-conf", "-master-conf", "-updater-conf"))}


def modelled(release, *flags):
    result = preflight("catalog", "render", "--operator-version", release, *flags)
    assert result.returncode == 0, result.stderr
    return by_name(objects.load(result.stdout))


@pytest.mark.parametrize("release", RELEASES)
def test_the_defaults_give_the_real_charts_policy(release):
    real = shared(f"upstream/charts/{release}")
    expected = by_name(objects.load((real / "clusterpolicy.yaml").read_text()))
    assert modelled(release) == expected == modelled(release, "--values", real / "values.yaml")


@pytest.mark.parametrize("name", ["tuned", "host-stack", "nvidiadriver", "gpucluster"])
def test_other_values_give_the_real_charts_objects_and_findings(name, tmp_path):
    values = shared(f"upstream/renders/{name}.yaml")
    for release, rendered in json.loads(values.with_suffix(".json").read_text()).items():
        assert modelled(release, "--values", values) == by_name(rendered), release
        flags = ["--values", values, "--operator-version", release, "--cluster", K3S]
        by_model, by_helm = report("check", *flags), report("check", objects.write(tmp_path / "m.yaml", *rendered),
                                                            *flags)
        assert unplaced(by_model) == unplaced(by_helm) and by_model.get("values") == by_helm.get("values"), release


def test_values_are_judged_without_helm_and_on_their_own_line(tmp_path):
    values = tmp_path / "values.yaml"
    values.write_text("mig:\n  strategy: mixed\ntoolkit:\n  env: []\n")
    found = report("check", "--values", values, "--operator-version", "v26.7.0", "--cluster", K3S, env={"PATH": ""})
    finding = only(found, "containerd-socket")
    assert (finding["file"], finding["line"]) == (str(values), 4)
    mended = report("check", "--values", values, "--operator-version", "v26.7.0", "--cluster", K3S, "--set",
                    f"toolkit.env[0].name=CONTAINERD_SOCKET,toolkit.env[0].value={objects.K3S_SOCKET}")
    assert rules(mended) == []


def test_a_newer_release_is_judged_as_the_newest():
    found = report("check", "--set", "mig.strategy=mixed", "--operator-version", "v99.1.0", "--cluster", K3S)
    assert RELEASES[-1] in only(found, "release-unlisted")["message"] and errors(found) == ["containerd-socket"]


def test_extra_objects_are_judged_or_named(tmp_path):
    values = objects.write(tmp_path / "values.yaml", {"extraObjects": [
        {"apiVersion": "nvidia.com/v1alpha1", "kind": "NVIDIADriver", "metadata": {"name": "a"}, "spec": {"image": 1}},
        "{{ include \"other\" . }}"]})
    found = report("check", "--values", values, "--operator-version", "v26.7.0")
    assert only(found, "field-invalid")["file"] == str(values)
    assert any("extraObjects[1]" in entry["reason"] for entry in found["skipped"])


@pytest.mark.parametrize("flags, says", [
    ([], "--values"), (["--set", "a=b"], "--operator-version"), (["--set", "a=b", "--fix"], "PATH"),
    (["--set", "a=b", "--operator-version", "v1.8.2"], "helm template"),
    (["--set", "a=b,hunter2", "--operator-version", "v26.7.0"], "an equals sign"),
    (["--set", "a[x]=b", "--operator-version", "v26.7.0"], "index")])
def test_what_cannot_be_rendered_is_status_2(flags, says):
    result = preflight("check", *flags)
    assert result.returncode == 2 and says in result.stderr and "hunter2" not in result.stderr


TEMPLATE = """{{- if .Values.broken }}{{ fail "no" }}{{- end }}"""
POLICY = """apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata:
  name: cluster-policy
spec:
  driver:
    version: {{ .Values.driver.version | quote }}
    enabled: {{ .Values.driver.enabled | default true }}
    {{- if .Values.driver.env }}
    env: {{ toYaml .Values.driver.env | nindent 6 }}
    {{- else }}
    env: []
    {{- end }}
  free: {{ toYaml .Values.free | nindent 4 }}
"""


@pytest.fixture
def next_release(tmp_path):
    """A made-up chart, and a copy of the catalog's data to add it to."""
    (tmp_path / "chart" / "templates").mkdir(parents=True)
    objects.write(tmp_path / "chart" / "Chart.yaml", {"apiVersion": "v2", "name": "gpu-operator", "version": "27.3.0"})
    objects.write(tmp_path / "chart" / "values.yaml",
                  {"driver": {"version": "600.1.02"}, "toolkit": {"version": "v1.21.0"}, "free": {"a": 1}})
    (tmp_path / "chart" / "templates" / "checks.yaml").write_text(TEMPLATE)
    (tmp_path / "chart" / "templates" / "policy.yaml").write_text(POLICY)
    shutil.copytree(ROOT / "rules" / "data", tmp_path / "data")
    return [SCRIPTS / "add-chart-release", "v27.3.0", tmp_path / "chart", "--data", tmp_path / "data"]


@pytest.mark.parametrize("flags", [
    [], ["--set", "driver.version=550.90,driver.enabled=false"], ["--set-string", "driver.enabled=off"],
    ["--set", r"driver.env[1].name=A,driver.env[1].value=a\,b", "--set", "free.a=null,free.b={1,007,True,x}"],
    ["--set", r"free.x\.y=0,free.z=,free.l[0][1]=-3"]])
def test_an_added_release_renders_as_helm_does(next_release, tmp_path, flags):
    run(*next_release)
    catalog = {"format": 1, "date": "2027-03-01"}
    for name in ("chart", "releases"):
        catalog.update(json.loads((tmp_path / "data" / f"{name}.json").read_text()))
    (tmp_path / "catalog.json").write_text(json.dumps(catalog))
    flags_and_catalog = [*flags, "--catalog", tmp_path / "catalog.json"]
    by_helm = run(require("helm"), "template", tmp_path / "chart", *flags).stdout
    assert modelled("v27.3.0", *flags_and_catalog) == by_name(filter(None, yaml.safe_load_all(by_helm)))
    assert modelled("v26.7.0", *flags_and_catalog) == modelled("v26.7.0", *flags)
    refused = report("check", "--operator-version", "v27.3.0", "--set", "broken=true", *flags_and_catalog)
    assert errors(refused) == ["values-refused"]


def test_the_tag_of_a_release_that_was_only_guessed_replaces_the_guess(next_release, tmp_path):
    clone = tmp_path / "clone"
    shutil.copytree(tmp_path / "chart", clone / "deployments" / "gpu-operator")
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add a chart"], ["tag", "v26.7.0"], ["tag", "v26.7.3"],
                      ["tag", "v27.3.0"], ["tag", "v27.7.0-rc.1"]):
        run(*git, *arguments)
    command = [SCRIPTS / "add-new-chart-releases", clone, tmp_path / "data"]
    assert run(*command).stdout.splitlines() == ["Added v26.7.3", "Added v27.3.0"]
    assert "v26.7.3" not in json.loads((tmp_path / "data" / "chart.json").read_text())["chart"]["unseen"]
    releases = json.loads((tmp_path / "data" / "releases.json").read_text())["releases"]
    assert [(row["release"], row["driver"]) for row in releases[-2:]] == [("v26.7.3", "600.1.02"),
                                                                          ("v27.3.0", "600.1.02")]
    assert run(*command).stdout == ""


def test_a_template_that_is_not_understood_changes_nothing(next_release, tmp_path):
    (tmp_path / "chart" / "templates" / "policy.yaml").write_text(POLICY.replace("| quote", "| upper"))
    result = run(*next_release, check=False)
    assert result.returncode == 1 and "upper" in result.stderr
    assert (tmp_path / "data" / "chart.json").read_text() == (ROOT / "rules" / "data" / "chart.json").read_text()
