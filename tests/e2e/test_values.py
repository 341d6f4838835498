"""--values, and the recipes in deploy/ci."""
import shutil

import pytest
import yaml

from harness import objects
from harness.paths import EXAMPLES, ROOT, binary
from harness.reports import check, only, rules
from harness.tools import preflight, require, run

KIND = EXAMPLES / "nodes" / "kind.yaml"
RECIPES = ROOT / "deploy" / "ci"


def place(finding):
    return finding["file"], finding["line"], finding["column"]


def test_a_finding_moves_to_the_values_that_caused_it(tmp_path):
    first, second = tmp_path / "first.yaml", tmp_path / "second.yaml"
    first.write_text("# ours\ndriver:\n  version: 550.90.07\n")
    second.write_text("driver:\n  enabled: true\n")
    found = check(objects.cluster_policy(), "--cluster", KIND, "--values", first, "--values", second)
    assert place(only(found, "driver-image-missing")) == (str(first), 3, 3)


@pytest.mark.parametrize("text, rule, advice", [
    ("driver:\n  version: 550.90\n", "values-number-unquoted", '"550.90"'),
    ("driver:\n  enable: false\n", "values-key-unknown", "enabled"),
    ("toolkit:\n  envs: []\n", "values-key-unknown", "env")])
def test_what_rendering_hides_is_caught(tmp_path, text, rule, advice):
    values = tmp_path / "values.yaml"
    values.write_text(text)
    finding = only(check(objects.cluster_policy(), "--values", values), rule)
    assert place(finding) == (str(values), 2, 3) and advice in finding["fix"]


def test_free_form_and_foreign_keys_are_left_alone(tmp_path):
    values = objects.write(tmp_path / "values.yaml", {
        "global": {"anything": 1.10}, "daemonsets": {"labels": {"enable": "x"}}, "node-feature-discovery": {"a": 1}})
    assert rules(check(objects.cluster_policy(), "--values", values)) == []


@pytest.mark.parametrize("document, says", [
    ({"driver": {"enabled": False}}, "run gpu-preflight check --values"),
    ({"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "a"}},
     "this HelmRelease installs neither the chart")])
def test_a_named_file_that_is_no_install_is_told_what_it_is(tmp_path, document, says):
    result = preflight("check", objects.write(tmp_path / "given.yaml", document))
    assert result.returncode == 2 and "given.yaml:1: " in result.stderr and says in result.stderr


def test_the_workflow_passes_actionlint():
    run(require("actionlint"), RECIPES / "github-workflow.yaml")


def recipe(name):
    return yaml.safe_load((RECIPES / name).read_text())


@pytest.fixture
def repository(tmp_path):
    shutil.copytree(EXAMPLES / "gitops", tmp_path, dirs_exist_ok=True)
    shutil.copy(KIND, tmp_path / "cluster.yaml")
    shutil.copy(RECIPES / "pre-commit-config.yaml", tmp_path / ".pre-commit-config.yaml")
    return tmp_path


@pytest.mark.parametrize("script", [
    recipe("github-workflow.yaml")["jobs"]["check"]["steps"][-1]["run"],
    "trap 'cat *.xml' EXIT\n" + "\n".join(recipe("gitlab-ci.yaml")["gpu-preflight"]["script"]),
    "git init --quiet; git add .; pre-commit run --all-files"], ids=["github", "gitlab", "pre-commit"])
@pytest.mark.parametrize("enabled", [True, False])
def test_each_recipe_fails_on_broken_values_only(repository, script, enabled):
    objects.write(repository / "values.yaml", {"driver": {"enabled": enabled}})
    folders = [binary().parent, require("pre-commit").rpartition("/")[0], "/usr/bin"]
    result = run("bash", "-eo", "pipefail", "-c", script, cwd=repository, check=False,
                 env={"PATH": ":".join(map(str, folders)), "HOME": str(repository)})
    assert result.returncode == int(enabled), result.stdout + result.stderr
    assert ("is not published" in result.stdout) == enabled
