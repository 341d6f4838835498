"""check on a repository: the forms of an install, what files cannot tell, and the neighbours."""
import base64
import os
from pathlib import Path

import pytest
import yaml

from harness import objects
from harness.paths import EXAMPLES
from harness.reports import errors, only, rules
from harness.repository import BROKEN, FORMS, MALFORMED, RIGHT, WORKLOAD, WRONG, form, notes, release
from harness.tools import preflight, require

SOCKET = {"toolkit": {"env": objects.env(**objects.K3S_ENV)}}


@pytest.mark.parametrize("name", FORMS)
def test_the_value_that_wins_is_found_on_its_line_and_the_mended_repository_passes(repository, name):
    found = repository.write(form(name)).check("--operator-namespace=gpu")
    install, = found["installs"]
    assert errors(found) == [MALFORMED] and (install["version"], install["namespace"]) == ("v25.3.0", "gpu")
    finding = only(found, MALFORMED)
    assert repository.text_at(finding).endswith(f": {WRONG}") and repository.text_at(finding)[0] != " "
    assert list(finding["values"]) == ["driver"] and finding["install"] == install["name"]
    assert errors(repository.write(form(name, RIGHT, WRONG)).check()) == []


NESTINGS = {
    "flux, inline values over valuesFrom": "spec:\n  values:\n    driver:\n      version:",
    "flux, a later ConfigMap over an earlier Secret, through an OCIRepository":
        "data:\n  gpu.yaml: |\n    driver:\n      version:",
    "flux, an overlay's generated ConfigMap over its base's": "driver:\n  version:",
    "flux, an overlay's patch over its base": "spec:\n  values:\n    driver:\n      version:",
    "k3s, a HelmChartConfig over its HelmChart": "spec:\n  valuesContent: |\n    driver:\n      version:",
    "helmCharts, valuesInline over valuesFile": "helmCharts:\n  - valuesInline:\n      driver:\n        version:",
    "an umbrella chart's alias, at the locked version": "nvidia:\n  driver:\n    version:"}


@pytest.mark.parametrize("name", NESTINGS)
def test_the_values_to_paste_are_nested_for_the_file_that_won(repository, name):
    finding = only(repository.write(form(name)).check(), MALFORMED)
    heading, pasted = repository.run().stdout.split("Helm values to add at ")[1].split("\n", 1)
    assert heading.startswith(finding["file"])
    assert "".join(line for line in pasted.splitlines(True) if not line.startswith("#")).startswith(NESTINGS[name])


def test_a_flag_that_would_override_the_fix_is_named(repository):
    text = repository.write(form("k3s, set over a HelmChartConfig")).run().stdout
    assert "# First remove the setting at ./chart.yaml:9" in text


def test_a_fix_keeps_the_placeholders_of_a_list_that_it_repeats(repository):
    own = objects.env(HTTP_PROXY="${PROXY}", NO_PROXY="${LOCAL}")
    repository.on(objects.k3s_node()).write({"gpu.yaml": release({"toolkit": {"env": own}})})
    found = repository.check("--var", "LOCAL=10.0.0.0/8")
    assert errors(found) == ["containerd-socket"] and found["values"]["toolkit"]["env"][:2] == own
    assert errors(repository.write({"gpu.yaml": release(found["values"])}).check()) == []


def test_a_broken_release_fails_beside_a_workload_and_other_charts_are_ignored(repository):
    found = repository.write({"a.yaml": BROKEN, "b.yaml": WORKLOAD,
                              "c.yaml": release({"driver": {"version": WRONG}}, chart="other")}).check()
    assert errors(found) == [MALFORMED] and len(found["installs"]) == 1


@pytest.mark.parametrize("good, bad", [
    (release(), BROKEN),
    (objects.cluster_policy("a"), objects.cluster_policy("b", driver={"version": WRONG}))])
def test_two_clusters_are_no_duplicates_of_each_other(repository, good, bad):
    found = repository.write({"a/gpu.yaml": good, "b/gpu.yaml": bad}).check()
    assert errors(found) == [MALFORMED] and only(found, MALFORMED)["file"] == "./b/gpu.yaml"


def test_one_cluster_does_not_borrow_the_config_of_another(repository):
    files = form("k3s, a HelmChartConfig over its HelmChart", RIGHT, WRONG)
    repository.write({"a/chart.yaml": files["chart.yaml"], "a/config.yaml": files["config.yaml"],
                      "b/chart.yaml": files["chart.yaml"]})
    assert only(repository.check(), MALFORMED)["file"] == "./b/chart.yaml"


def test_one_clusters_folder_brings_in_its_base(repository):
    repository.write(form("flux, substitute over substituteFrom"))
    assert errors(repository.check(path="cluster")) == [MALFORMED]


@pytest.mark.parametrize("wanted, release_judged", {
    "25.3.x": "v25.3.4", "~24.6.0": "v24.6.2", "^24": "v24.9.2", ">= v24.3, < 24.9": "v24.6.2", "24.9": "v24.9.2",
    "23.3.0 - 23.6": "v23.6.2", "<=24.6 || =22.9.0": "v24.6.2", "25.3.* !=25.3.4": "v25.3.3", "*": "v26.7.3"}.items())
def test_a_range_is_resolved_against_the_catalog_and_said(repository, wanted, release_judged):
    text = repository.write({"gpu.yaml": release(version=wanted)}).run().stdout
    assert f"the range {wanted}, so it is judged as {release_judged}" in text


def test_a_release_that_is_newer_than_the_catalog_is_pointed_out_on_its_line(repository):
    finding = only(repository.write({"gpu.yaml": release(version="v99.1.0")}).check(), "release-unlisted")
    assert repository.text_at(finding) == "version: v99.1.0"


SEALED = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "sealed", "namespace": "gpu"},
          "stringData": {"values.yaml": "ENC[AES256_GCM,data:abc]"}, "sops": {"mac": "x"}}
FROM_SEALED = [{"kind": "Secret", "name": "sealed"}]
PATCH = {"target": {"kind": "ClusterPolicy"}, "patch": "- {op: add, path: /spec/toolkit/env, value: []}"}


@pytest.mark.parametrize("document, named", [
    (release({"toolkit": {"env": objects.env(CONTAINERD_SOCKET="${SOCKET}")}}), "${SOCKET}"),
    (release({"toolkit": {"enabled": "${TOOLKIT}"}}), "toolkit.enabled"),
    (release({"toolkit": "{{ toolkit }}"}), "{{ toolkit }}"),
    (release({**SOCKET, "driver": {"version": "570.124.99", "repository": "${MIRROR}"}}), "driver.repository"),
    (release({**SOCKET, "driver": {"version": "${DRIVER:=1}"}}), "driver.version"),
    (release(SOCKET, version="${CHART}"), "${CHART}"),
    (release(valuesFrom=FROM_SEALED), "is encrypted"),
    (release(valuesFrom=[{"kind": "ConfigMap", "name": "elsewhere"}]), "ConfigMap elsewhere"),
    (release(postRenderers=[{"kustomize": {"patches": [PATCH]}}]), "spec.toolkit.env"),
    (objects.cluster_policy(toolkit=SOCKET["toolkit"], driver={"version": "${DRIVER}"}), "spec.driver.version")])
def test_what_files_cannot_tell_is_named_and_is_no_finding(repository, document, named):
    repository.on(objects.k3s_node()).write({"gpu.yaml": document, "secret.yaml": SEALED})
    found = repository.check()
    assert set(rules(found)) <= {"toolkit-vulnerable"} and named in notes(found) and "unknown" in notes(found)


def test_what_is_known_beside_the_unknown_is_still_judged(repository):
    repository.on(objects.k3s_node()).write({"secret.yaml": SEALED})
    wrong = {"toolkit": {"env": objects.env(CONTAINERD_SOCKET="/run/containerd/containerd.sock")}}
    for document in (release({"driver": {"version": "${DRIVER}"}}), release(wrong, valuesFrom=FROM_SEALED)):
        assert errors(repository.write({"gpu.yaml": document}).check()) == ["containerd-socket"]
    # The Secret may name a registry that has the image.
    repository.write({"gpu.yaml": release({"driver": {"version": RIGHT}}, valuesFrom=FROM_SEALED)})
    assert only(repository.on(objects.debian_node()).check(), "driver-image-missing")["severity"] == "warning"


def test_var_supplies_a_variable(repository):
    repository.write({"gpu.yaml": release({"driver": {"version": "${DRIVER}"}})})
    assert "${DRIVER}" in repository.text_at(only(repository.check("--var", f"DRIVER={WRONG}"), MALFORMED))
    assert "--var" not in notes(repository.check(f"--var=DRIVER={RIGHT}"))
    assert repository.run("--var", "DRIVER").returncode == 2


def test_a_secrets_lines_stay_out_of_the_report(repository):
    encoded = base64.b64encode(f"driver: {{version: {WRONG}, env: [{{name: X, value: hunter2}}]}}".encode()).decode()
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "sealed"}, "data": {"values.yaml": encoded}}
    result = repository.write({"gpu.yaml": release(valuesFrom=FROM_SEALED), "secret.yaml": secret}).run()
    assert "secret.yaml:3" in result.stdout and result.returncode == 1
    assert encoded[:20] not in result.stdout and "hunter2" not in result.stdout


@pytest.mark.parametrize("files, says", [
    ({"gpu.yaml": yaml.safe_dump(BROKEN) + "\tx: 1\n"}, "gpu.yaml:14: is indented with a tab"),
    ({"gpu.yaml": release(["driver"])}, "gpu.yaml:11: values is not a map"),
    ({"gpu.yaml": release(version="v1.8.2")}, "gpu.yaml:10: the chart is built in only from v1.9.0"),
    ({"kustomization.yaml": {"helmCharts": [{"name": "gpu-operator", "valuesFile": "gone.yaml"}]}}, "gone.yaml"),
    ({"gpu.yaml": form("k3s, a HelmChartConfig over its HelmChart")["chart.yaml"] + "  valuesContent: |\n    a: 1\n"
      "    b: 'open\n"}, "gpu.yaml:11: has a quote that is never closed"),
    ({"gpu.yaml": yaml.safe_dump(objects.cluster_policy()) + ","}, "gpu.yaml")])
def test_an_install_that_cannot_be_read_is_status_2_whatever_lies_beside_it(repository, files, says):
    result = repository.write({**files, "other/gpu.yaml": release(), "workload.yaml": WORKLOAD}).run()
    assert result.returncode == 2 and says in result.stderr and "not all could be read" in result.stdout


def test_neighbours_that_do_not_parse_are_passed_over_and_counted(repository):
    waiting = yaml.safe_dump(release(chart="ollama", dependsOn=[{"name": "gpu-operator"}]))
    neighbours = {"chart/templates/pod.yaml": "{{- if .Values.on }}\nkind: Pod\n", "tsconfig.json": "{// c\n,}",
                  "ollama.yaml": waiting + "\tx", "playbook.yml": "- hosts: {{ all }}", "binary.yaml": "\0\1"}
    repository.write({**neighbours, "gpu.yaml": release(), "half.yaml": {"metadata": {"name": "a"}}})
    (repository.top / "dangling.yaml").symlink_to("nowhere")
    found = repository.check()
    assert len(found["passedOver"]) == len(neighbours) and "passed over 5 files" in repository.run().stdout
    assert repository.run(path="playbook.yml").returncode == 2


@pytest.mark.parametrize("glob", ["old", "./clusters/old/", "clusters/old/**", "**/old/*", "*.old.yaml"])
def test_exclude(repository, glob):
    repository.write({"clusters/old/gpu.old.yaml": BROKEN, "clusters/older/gpu.yaml": release()})
    assert [install["file"] for install in repository.check("--exclude", glob)["installs"]] == [
        "./clusters/older/gpu.yaml"]


def test_links_to_folders_are_followed_once(repository, tmp_path):
    (tmp_path / "outside").mkdir()
    objects.write(tmp_path / "outside" / "gpu.yaml", BROKEN)
    for link, target in {repository.top / "a": "../outside", repository.top / "b": "../outside",
                         tmp_path / "outside" / "back": "../repository", repository.top / "up": ".."}.items():
        link.symlink_to(target)
    assert only(repository.check(), MALFORMED)["file"] == "./a/gpu.yaml"


def test_a_path_does_not_lead_out_of_the_repository(repository, tmp_path):
    objects.write(tmp_path / "beside.yaml", BROKEN)
    applier = {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": {"name": "a"},
               "spec": {"path": "./.."}}
    assert errors(repository.write({"flux.yaml": applier, "gpu.yaml": release()}).check()) == []


def test_a_snapshot_in_the_folder_is_not_input(repository):
    stored = (Path(__file__).parent / "stored" / "snapshot-v1.yaml").read_text()
    assert "ClusterPolicy" in stored
    repository.write({"gpu.yaml": release()})
    alone = repository.check()
    assert repository.write({"snapshot.yaml": stored}).check() == alone


def overlay(*resources):
    patch = {**objects.cluster_policy(), "spec": {"driver": {"version": WRONG}}}
    return {"base/kustomization.yaml": {"resources": ["policy.yaml"]}, "base/policy.yaml": objects.cluster_policy(),
            "prod/kustomization.yaml": {"resources": ["../base", *resources], "patches": [{"path": "driver.yaml"}]},
            "prod/driver.yaml": patch, "workload.yaml": WORKLOAD}


def test_a_patch_on_a_policy_is_built_and_not_judged_alone(repository):
    found = repository.write(overlay()).check()
    finding = only(found, MALFORMED)
    assert errors(found) == [MALFORMED] and finding["file"] == "./prod/driver.yaml"
    assert repository.text_at(finding) == f"version: {WRONG}"
    assert "cannot run kubectl" in repository.unread(tools="/nonexistent")["reason"]


@pytest.mark.parametrize("change", [
    {"resources": ["../base", "https://example.invalid/base"]}, {"components": ["github.com/nobody/nothing/x"]},
    {"configMapGenerator": [{"name": "a", "files": ["https://example.invalid/a"]}]}, {"transformers": ["plugin.yaml"]},
    {"transformers": ["plugins"]}])
def test_kubectl_is_never_given_anything_to_fetch(repository, tmp_path, change):
    spy = tmp_path / "kubectl"
    spy.write_text(f"#!/bin/sh\n: >{tmp_path}/ran\n")
    spy.chmod(0o755)
    files = overlay()
    files["prod/kustomization.yaml"].update(change)
    files["prod/plugin.yaml"] = {"apiVersion": "builtin", "kind": "PatchTransformer", "path": "https://example.invalid"}
    files["prod/plugins/kustomization.yaml"] = {"resources": ["../plugin.yaml"]}
    record = repository.write(files).unread(tools=tmp_path)
    assert record["file"] == "./prod/kustomization.yaml" and "nothing is fetched" in record["reason"]
    assert not (tmp_path / "ran").exists()


def test_a_local_folder_of_transformers_is_built(repository):
    files = overlay()
    files["prod/kustomization.yaml"]["transformers"] = ["../plugins"]
    files["plugins/kustomization.yaml"] = {"resources": ["prefix.yaml"]}
    files["plugins/prefix.yaml"] = {"apiVersion": "builtin", "kind": "PrefixTransformer", "metadata": {"name": "a"},
                                    "prefix": "prod-", "fieldSpecs": [{"path": "metadata/name"}]}
    assert only(repository.write(files).check(), MALFORMED)["object"]["name"] == "prod-cluster-policy"


def test_a_policy_that_its_kustomization_leaves_out_is_only_named(repository):
    repository.write({"kustomization.yaml": {"resources": ["gpu.yaml"]}, "gpu.yaml": release(),
                      "old.yaml": objects.cluster_policy(driver={"version": WRONG})})
    found = repository.check()
    assert errors(found) == [] and "old.yaml:1: ClusterPolicy cluster-policy is not judged" in notes(found)
    assert errors(repository.check(path="old.yaml")) == [MALFORMED]


def test_a_patch_beside_the_operator_needs_no_build(repository):
    patch = {"target": {"kind": "HelmRelease"}, "patch": "- {op: add, path: /spec/values, value: {}}"}
    repository.write({"kustomization.yaml": {"resources": ["gpu.yaml", "other", "https://example.invalid/base"]},
                      "other/kustomization.yaml": {"resources": ["app.yaml"], "patches": [patch]},
                      "other/app.yaml": release(chart="other"), "gpu.yaml": BROKEN})
    assert errors(repository.check(tools="/nonexistent")) == [MALFORMED]


def test_an_umbrella_charts_switch_and_dead_keys(repository):
    dependency = {"name": "gpu-operator", "alias": "gpu", "version": "v25.3.0", "condition": "gpu.enabled"}
    repository.write({"Chart.yaml": {"name": "all", "dependencies": [dependency]}, "workload.yaml": WORKLOAD,
                      "values.yaml": {"driver": {"enabled": False}}})
    assert only(repository.check(), "values-key-unknown")["fix"] == "move it under gpu"
    found = repository.write({"values.yaml": {"gpu": {"enabled": False, "driver": {"version": WRONG}}}}).check()
    assert errors(found) == [] and "switches that chart off" in notes(found)
    repository.write({"values.yaml": {"gpu": {"enabled": True}}})
    assert rules(repository.check("--ignore=toolkit-vulnerable")) == []


def test_a_release_that_is_only_named_like_the_operator_is_pointed_out(repository):
    named = objects.merged(release(chart="${CHART}"), {"metadata": {"name": "gpu-operator"}})
    repository.write({"gpu.yaml": named, "workload.yaml": WORKLOAD})
    assert "./gpu.yaml:1: HelmRelease gpu-operator is not judged" in repository.unread()["reason"]
    assert len(repository.check("--var=CHART=gpu-operator")["installs"]) == 1


@pytest.mark.parametrize("document, says", [
    ({**BROKEN, "kind": "Helmrelease"},
     "this Helmrelease of helm.toolkit.fluxcd.io/v2 names the chart of the operator"),
    ({"apiVersion": "helm.cattle.io/v1", "kind": "HelmChartConfig", "metadata": {"name": "gpu-operator"}},
     "no HelmChart has its name")])
def test_what_only_looks_like_an_install_is_pointed_out(repository, document, says):
    assert says in repository.write({"gpu.yaml": document, "workload.yaml": WORKLOAD}).unread()["reason"]


def test_a_copy_of_the_chart_that_nothing_installs_answers_only_for_its_edits(repository):
    repository.on(objects.k3s_node()).write({
        "Chart.yaml": {"name": "gpu-operator", "appVersion": "v25.3.0"},
        "templates/clusterpolicy.yaml": "apiVersion: nvidia.com/v1\nkind: ClusterPolicy\nspec: {{ toYaml .Values }}",
        "values.yaml": {"toolkit": {"enabled": True, "env": []}}})
    assert errors(repository.check()) == []
    repository.write({"values.yaml": {"toolkit": {"env": objects.env(CONTAINERD_SOCKET="/run/containerd.sock")}}})
    assert errors(repository.check()) == ["containerd-socket"]


def test_pod_templates_in_other_kinds_are_judged_where_they_stand(repository):
    pod = {"spec": objects.gpu_pod(runtimeClassName="gone")["spec"]}
    job = {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "metadata": {"name": "train"},
           "spec": {"pytorchReplicaSpecs": {"Worker": {"template": pod}}}}
    objects.write(repository.cluster, objects.ubuntu_node(), objects.runtime_class(), objects.cluster_policy())
    finding = only(repository.write({"job.yaml": job}).check(path="job.yaml"), "runtime-class-missing")
    assert finding["object"]["kind"] == "PyTorchJob" and repository.text_at(finding) == "runtimeClassName: gone"


@pytest.fixture
def fork(tmp_path):
    """A chart with another default for the driver, and a key of its own."""
    chart = tmp_path / "fork"
    (chart / "templates").mkdir(parents=True)
    objects.write(chart / "Chart.yaml", {"apiVersion": "v2", "name": "gpu-operator", "version": "v25.10.1"})
    objects.write(chart / "values.yaml", {"driver": {"version": WRONG, "refuse": False}})
    policy = (EXAMPLES / "policies" / "rejected.yaml").read_text().replace("550.90.07", "{{ .Values.driver.version }}")
    refusal = '{{ if .Values.driver.refuse }}{{ fail "the fork refuses" }}{{ end }}\n'
    (chart / "templates" / "policy.yaml").write_text(refusal + policy)
    return chart


def test_chart_renders_with_helm_instead_of_the_model(repository, fork):
    def check(values):
        return repository.write({"gpu.yaml": release(values)}).check("--chart", fork, "--ignore=toolkit-vulnerable")
    assert WRONG in only(check(None), MALFORMED)["message"]
    assert repository.text_at(only(check({"driver": {"version": WRONG}}), MALFORMED)) == f"version: {WRONG}"
    assert rules(check({"driver": {"version": "550.90.07", "refuse": False}})) == []
    assert "the fork refuses" in only(check({"driver": {"refuse": True}}), "values-refused")["message"]
    alone = preflight("check", "--chart", fork, "--set=driver.refuse=false", "--cluster", repository.cluster,
                      env={"PATH": os.path.dirname(require("helm"))})
    assert alone.returncode == 1 and WRONG in alone.stdout


def test_chart_leaves_out_what_rests_on_an_unknown_too(repository, fork):
    repository.on(objects.debian_node())
    repository.write({"gpu.yaml": release({"driver": {"version": RIGHT, "enabled": "${ON}"}})})
    assert errors(repository.check("--chart", fork)) == []
    assert errors(repository.check("--chart", fork, "--var=ON=true")) == ["driver-image-missing"]


def test_chart_needs_a_local_path_and_helm(repository, fork):
    repository.write({"gpu.yaml": release()})
    for result, says in [(repository.run("--chart", "nvidia/gpu-operator"), "is not there"),
                         (repository.run("--chart", fork, tools="/nonexistent"), "cannot run helm")]:
        assert result.returncode == 2 and says in result.stderr
