"""check on a change: what it does to the running cluster, and the inputs that are not one of our releases."""
import json
import os

import pytest
import yaml

from harness import objects
from harness.reports import errors, only, report, rules
from harness.repository import FORMS, MALFORMED, RIGHT, WRONG, form, notes, release
from harness.tools import preflight, require, run


def running(repository, version="v26.3.3", values=None):
    """The cluster holds what the chart makes of these values, on three nodes."""
    made = preflight("catalog", "render", f"--operator-version={version}", "--values=-", stdin=json.dumps(values or {}))
    policy = next(one for one in objects.load(made.stdout) if one["kind"] == "ClusterPolicy")
    objects.write(repository.cluster, policy, *(objects.ubuntu_node(name) for name in "abc"))
    return repository


def changes(repository, *args, **more):
    return {one["component"]: one for one in repository.write({"gpu.yaml": release(*args, **more)}).check()["changes"]}


def test_a_new_chart_says_that_it_moves_the_driver(repository):
    found = changes(running(repository), version="v26.7.0")
    assert (found["chart"]["from"], found["chart"]["to"]) == ("v26.3.3", "v26.7.0")
    assert (found["driver"]["from"], found["driver"]["nodeCount"]) == ("580.126.20", 3)
    assert "chart's default" in found["driver"]["effect"] and "evicts" in found["driver"]["effect"]
    assert "container runtime" in found["toolkit"]["effect"]
    assert "  driver  " in repository.run().stdout.split("What this changes on the running cluster:")[1]
    assert repository.run("--output=markdown").stdout.index("| driver | 580.126.20 |") < 400


@pytest.mark.parametrize("old, new, said", [
    ("580.126.20", "595.91.07", "fixes NVIDIA's security bulletin 5861"),
    ("580.178.04", "580.126.20", "lacks the fixes of NVIDIA's security bulletin 5861"),
    ("580.105.08", "580.126.20", None), ("580.126.20", "570.211.01", None)])
def test_a_change_names_the_security_bulletin_that_it_crosses(repository, old, new, said):
    found = changes(running(repository, values={"driver": {"version": old}}), {"driver": {"version": new}}, "v26.3.3")
    assert said in found["driver"]["effect"] if said else "bulletin" not in found["driver"]["effect"]


def test_a_change_says_who_made_it_and_shows_no_free_text(repository):
    def proxy(host):
        return {"driver": {"env": objects.env(HTTPS_PROXY=f"http://{host}.example.test")}}
    moved = changes(running(repository, values=proxy("old")), proxy("new"), "v26.3.3")["driver"]
    assert "evicts" in moved["effect"] and "example.test" not in json.dumps(moved)
    both = changes(repository, {"driver": {"repository": "nvcr.io/nvidia"}}, "v26.7.0")["driver"]
    assert "chart's default" in both["effect"] and "driver.env.HTTPS_PROXY" in both["effect"]


def test_sandbox_workloads_take_the_stack_off_the_nodes(repository):
    values = {"sandboxWorkloads": {"enabled": True, "defaultWorkload": "vm-passthrough"}}
    driver = changes(running(repository), values, "v26.3.3")["driver"]
    assert (driver["to"], driver["nodeCount"]) == ("off", 3) and "Your values" in driver["effect"]


def test_the_same_install_changes_nothing(repository):
    values = {"toolkit": {"env": objects.env(HTTP_PROXY="http://user:hunter2-x@proxy.example.test")}}
    assert changes(running(repository, values=values), values, "v26.3.3") == {}


def test_a_setting_of_the_users_is_named(repository):
    found = changes(running(repository), {"toolkit": {"env": objects.env(CONTAINERD_RUNTIME_CLASS="gpu")},
                                          "dcgmExporter": {"enabled": False}}, "v26.3.3")
    assert found["toolkit"]["to"] == "toolkit.env.CONTAINERD_RUNTIME_CLASS=gpu" and found["dcgmExporter"]["to"] == "off"
    assert found["toolkit"]["effect"].startswith("Your values set this.") and len(found) == 2


def test_an_unknown_value_is_no_change(repository):
    assert changes(running(repository), {"driver": {"version": "${DRIVER}"}}, "v26.3.3") == {}


def terraform(state=False, unknown=None, sensitive=None, **attributes):
    resource = {"address": "module.gpu.helm_release.a", "mode": "managed", "type": "helm_release"}
    values = {"chart": "gpu-operator", "version": "v25.3.0", "namespace": "gpu", **attributes}
    if state:
        modules = [{"resources": [{**resource, "values": values, "sensitive_values": sensitive or {}}]}]
        content = {"values": {"root_module": {"child_modules": modules}}}
    else:
        change = {"after": values, "after_unknown": unknown or {}, "after_sensitive": sensitive or {}}
        content = {"resource_changes": [{**resource, "change": change}]}
    return json.dumps({"format_version": "1.2", "terraform_version": "1.15.9", **content})


def entry(value):
    return [{"name": "driver.version", "value": value}]


@pytest.mark.parametrize("state", [False, True])
def test_terraform_sets_win_over_its_values(cluster, state):
    def judged(wins, loses):
        given = terraform(state, values=[f"driver: {{version: {loses}}}"], set=entry(wins))
        return report("check", "-", cluster(objects.ubuntu_node()), stdin=given)
    assert only(judged(WRONG, RIGHT), MALFORMED)["install"] == "module.gpu.helm_release.a"
    assert errors(judged(RIGHT, WRONG)) == []


def test_what_terraform_knows_only_after_apply_is_not_judged(cluster):
    given = terraform(values=[f"driver: {{version: {WRONG}}}", None], unknown={"values": [False, True]})
    found = report("check", "-", cluster(objects.ubuntu_node()), stdin=given)
    assert errors(found) == [] and "only after apply" in notes(found)


@pytest.mark.parametrize("output", ["text", "json", "sarif", "junit", "github", "markdown"])
def test_terraforms_sensitive_values_are_never_printed(cluster, output):
    given = terraform(values=["driver: {repository: 'Lynx 9046'}"], set_sensitive=entry(WRONG),
                      repository_password="otter-3174", sensitive={"values": [True]})
    result = preflight("check", "-", cluster(objects.ubuntu_node()), f"--output={output}", stdin=given)
    assert result.returncode == 1
    assert not [secret for secret in ("Lynx", "otter", WRONG) if secret in result.stdout + result.stderr]


MAIN_TF = """
terraform {
  required_providers {
    helm = { source = "example.test/test/helm" }
  }
}
variable "secret" {
  default   = "otter 3174"
  sensitive = true
}
resource "terraform_data" "later" { input = "x" }
resource "helm_release" "gpu" {
  name   = "gpu-operator"
  chart  = "./gpu-operator"
  values = [yamlencode({ driver = { version = "RIGHT" } })]
  set = [
    { name = "driver.version", value = "WRONG" },
    { name = "devicePlugin.version", value = var.secret },
    { name = "gfd.version", value = terraform_data.later.output },
    { name = "toolkit.enabled", value = "false", type = "literal" },
    { name = "dcgm", value = "{enabled: true}", type = "literal" },
  ]
}
"""


def test_a_plan_of_the_real_opentofu(repository, cluster):
    top = repository.write({"main.tf": MAIN_TF.replace("RIGHT", RIGHT).replace("WRONG", WRONG),
                            "gpu-operator/Chart.yaml": "{apiVersion: v2, name: gpu-operator, version: v25.3.0}"}).top
    platform = json.loads(run(require("tofu"), "version", "-json").stdout)["platform"]
    provider = top / "plugins/example.test/test/helm/1.0.0" / platform
    provider.mkdir(parents=True)
    (provider / "terraform-provider-helm").symlink_to(require("terraform-provider-helm"))
    for step in (["init", "-plugin-dir=plugins"], ["plan", "-out=plan"], ["show", "-json", "plan"]):
        shown = run(require("tofu"), *step, cwd=top, env={"HOME": str(top), "KUBECONFIG": os.devnull}).stdout
    found = report("check", "-", cluster(objects.ubuntu_node()), stdin=shown)
    assert only(found, MALFORMED)["install"] == "helm_release.gpu"
    assert "toolkit.enabled" in only(found, "values-key-unknown")["message"]
    assert "gfd.version is unknown" in notes(found) and "dcgm is unknown" in notes(found)
    assert "image-reference-invalid" in rules(found) and "otter" not in json.dumps(found)


def test_an_unread_tf_file_names_the_command(repository):
    repository.write({"main.tf": 'resource "helm_release" "a" {\n  chart = "gpu-operator"\n}\n'})
    assert "terraform show -json tfplan | gpu-preflight check -" in repository.unread()["fix"]


ONE_GPU = objects.merged(objects.ubuntu_node(), {"status": {"allocatable": {"nvidia.com/gpu": "1"},
                                                            "capacity": {"nvidia.com/gpu": "1"}}})
LIMITS = "server:\n  resources:\n    limits:\n      nvidia.com/gpu: 8\n"


@pytest.mark.parametrize("content", [
    release(yaml.safe_load(LIMITS), chart="ollama"), LIMITS, LIMITS + "kind: Deployment\n",
    LIMITS.replace("server", "resources").replace("  resources", "  model"),
    "apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata: {name: a}\nspec:\n  chart: ollama\n  valuesContent: |\n"
    + "".join("    " + line for line in LIMITS.splitlines(True))])
def test_a_request_in_another_charts_values_is_a_warning_on_its_line(repository, content):
    found = repository.on(ONE_GPU).write({"app/values.yaml": content}).check()
    assert rules(found) == ["gpu-request-unmet"] and errors(found) == []
    assert repository.text_at(found["findings"][0]) == "nvidia.com/gpu: 8"


def test_another_charts_values_that_do_not_parse_get_a_note(repository):
    chart = {"apiVersion": "helm.cattle.io/v1", "kind": "HelmChart", "metadata": {"name": "a"},
             "spec": {"chart": "ollama", "valuesContent": "resources:\n  limits: {nvidia.com/gpu: 8\n"}}
    found = repository.write({"app.yaml": chart, "gpu.yaml": release({})}).check()
    assert found["complete"] and "the GPU requests in these values were not judged" in notes(found)


@pytest.mark.parametrize("other, content, status", [
    ("prod", "driver: [", 2), ("prod", None, 2), ("default", "driver: [", 2), ("default", None, 0)])
def test_an_environment_that_cannot_be_read_does_not_hide_behind_another(repository, other, content, status):
    helmfile = (f"environments: {{dev: {{}}, {other}: {{}}}}\n---\nreleases:\n"
                "  - name: gpu-operator\n    chart: nvidia/gpu-operator\n    version: v26.3.3\n"
                '    values: ["{{ .Environment.Name }}.yaml"]\n')
    repository.write({"helmfile.yaml.gotmpl": helmfile, "dev.yaml": "driver: {enabled: false}"})
    result = repository.write({f"{other}.yaml": content} if content else {}).run("--output=json")
    found = json.loads(result.stdout)
    assert (result.returncode, found["complete"], len(found["installs"])) == (status, status == 0, 1)
    assert f"{other}.yaml" in json.dumps(found["skipped"])


def helmfile(environments, values, more=""):
    return (f"environments: {environments}\n---\nreleases:\n  - name: gpu-operator\n    chart: nvidia/gpu-operator\n"
            f"    version: v25.3.0\n    values: [{values}]\n{more}")


def test_an_environment_that_may_not_install_the_release_needs_no_values_file(repository):
    text = helmfile("{dev: {}, prod: {}}", '"{{ .Environment.Name }}.yaml"',
                    '    installed: {{ eq .Environment.Name "prod" }}\n')
    found = repository.write({"helmfile.yaml.gotmpl": text, "prod.yaml": "{}"}).check()
    assert found["complete"] and "dev.yaml" in notes(found)


def test_the_fix_for_one_environment_changes_only_its_variable(repository):
    repository.write({"helmfile.yaml": helmfile("{lab: {values: [lab/*.yaml]}}", "gpu.yaml.gotmpl"),
                      "lab/a.yaml": f"driver: {WRONG}\n",
                      "gpu.yaml.gotmpl": "driver:\n  version: {{ .Values.driver | quote }}\n"})
    paste = repository.run().stdout.split("Helm values to add at ")[1]
    assert paste.split(",")[0].endswith("lab/a.yaml:1") and "driver.version comes from the variable here" in paste


def application_set(generator):
    source = {"chart": "gpu-operator", "targetRevision": "v25.3.0",
              "helm": {"valuesObject": {"driver": {"version": "{{ .driver }}"}}}}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "gpu"},
            "spec": {"goTemplate": True, "generators": [generator],
                     "template": {"metadata": {"name": "gpu"}, "spec": {"source": source}}}}


def matrix(first, *elements):
    return {"matrix": {"generators": [first, {"list": {"elements": list(elements)}}]}}


HAS_GPU = {"selector": {"matchExpressions": [{"key": "gpu", "operator": "Exists"}]}}


@pytest.mark.parametrize("generator, fails", [
    ({"git": {"files": [{"path": "clusters/*.yaml"}]}}, True),
    ({"git": {"files": [{"path": "clusters/*.yaml"}]}, **HAS_GPU}, False),
    ({**matrix({"list": {"elements": [{"a": "b"}]}}, {"driver": WRONG}, {"driver": RIGHT, "gpu": "1"}), **HAS_GPU},
     False),
    (matrix({"git": {"files": [{"path": "elsewhere/*.yaml"}]}}, {"driver": WRONG}), False),
    (matrix({"clusters": {}}, {"driver": WRONG}), True)])
def test_only_applications_that_argo_cd_is_known_to_make_can_fail(repository, generator, fails):
    repository.write({"set.yaml": application_set(generator), "clusters/a.yaml": {"driver": WRONG},
                      "clusters/b.yaml": {"driver": RIGHT, "gpu": "1"}})
    assert bool(errors(repository.check())) == fails


def umbrella(**dependency):
    return {"apiVersion": "v2", "name": "gpus", "version": "1.0.0",
            "dependencies": [{"name": "gpu-operator", "version": "v25.3.0", **dependency}] if dependency else []}


@pytest.mark.parametrize("chart, copy", [(umbrella(repository="file://../copies/gpu-operator"), "copies/gpu-operator"),
                                         (umbrella(), "gpus/charts/gpu-operator-v25.3.0")])
@pytest.mark.parametrize("values, fails", [({"driver": {"version": RIGHT}}, False), ({}, True)])
def test_an_umbrellas_values_lie_over_those_of_its_copy(repository, chart, copy, values, fails):
    found = repository.write({
        "gpus/Chart.yaml": chart, "gpus/values.yaml": {"gpu-operator": values},
        f"{copy}/Chart.yaml": {"apiVersion": "v2", "name": "gpu-operator", "version": "v25.3.0"},
        f"{copy}/values.yaml": {"driver": {"version": WRONG}},
        f"{copy}/templates/clusterpolicy.yaml": "apiVersion: nvidia.com/v1\nkind: ClusterPolicy\n{{ toYaml . }}\n"
    }).check()
    assert len(found["installs"]) == 1 and bool(errors(found)) == fails


@pytest.mark.parametrize("values, template, warns", [
    ({"gpuOperator": {"enabled": True, "driver": {"enabled": False}}}, "", True),
    ({"gpuOperator": {"enabled": True}}, "", False), ({"driver": {"enabled": False}}, "# nothing", True),
    ({"driver": {"enabled": False}}, "{{ .Values.driver.enabled }}", False),
    ({"driver": {"enabled": False}}, "\x1b[1m", False),
    ({"common": {"driver": {"enabled": False}}, "gpu-operator": {"driver": {"enabled": False}}}, "", False)])
def test_the_operators_values_under_another_key(repository, values, template, warns):
    repository.write({"Chart.yaml": umbrella(condition="gpuOperator.enabled"), "values.yaml": values,
                      **({"templates/NOTES.txt": template} if template else {})})
    assert ("values-key-unknown" in rules(repository.check())) == warns


SHARING = "version: v1\nsharing:\n  timeSlicing:\n    resources: [{name: nvidia.com/gpu, replicas: 4}]\n"
SHARES = release({"devicePlugin": {"config": {"name": "sharing", "default": "any"}}})
GENERATOR = {"name": "sharing", "literals": [f"any={SHARING}"]}


def sharing_map(text=SHARING):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "sharing"}, "data": {"any": text}}


@pytest.mark.parametrize("kustomization, other, missing", [
    ({}, {"config/map.yaml": sharing_map()}, True), ({"configMapGenerator": [GENERATOR]}, {}, True),
    ({"configMapGenerator": [{**GENERATOR, "options": {"disableNameSuffixHash": True}}]}, {}, False),
    ({"resources": ["gpu.yaml", "map.yaml"]}, {"map.yaml": sharing_map(SHARING.replace("4", "${N}"))}, False)])
def test_a_config_counts_only_if_kustomize_makes_it_under_its_name(repository, kustomization, other, missing):
    other_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "other", "namespace": "gpu"}}
    objects.write(repository.cluster, objects.ubuntu_node(), other_map)
    found = repository.write({"gpu.yaml": SHARES, **other, "kustomization.yaml": {
        "namespace": "gpu", "resources": ["gpu.yaml"], **kustomization}}).check()
    assert ("config-missing" in rules(found)) == missing and errors(found) == []
    assert "takes its values" not in notes(found)


BAD_SHARING = SHARING.replace("4", "1")
UNHASHED = {"generatorOptions": {"disableNameSuffixHash": True}}


@pytest.mark.parametrize("faulty", ["a", "b", None])
@pytest.mark.parametrize("way", ["resources", "patches", "merge"])
def test_each_overlays_config_is_judged(repository, way, faulty):
    base = {"resources": ["gpu.yaml", *(["map.yaml"] if way == "patches" else [])], **UNHASHED,
            "configMapGenerator": [{"name": "sharing", "literals": [f"other={SHARING}"]}] if way == "merge" else []}
    repository.write({"base/gpu.yaml": SHARES, "base/kustomization.yaml": base,
                      **({"base/map.yaml": {**sharing_map(), "data": {"other": SHARING}}} if way == "patches" else {})})
    for overlay in "ab":
        text = BAD_SHARING if overlay == faulty else SHARING
        own = {"resources": {"resources": ["../base", "map.yaml"]}, "patches": {"patches": [{"path": "map.yaml"}]},
               "merge": {"configMapGenerator": [{"name": "sharing", "behavior": "merge", "literals": [f"any={text}"]}]}}
        repository.write({f"{overlay}/kustomization.yaml": {"namespace": "gpu", "resources": ["../base"], **UNHASHED,
                                                            **own[way]},
                          **({} if way == "merge" else {f"{overlay}/map.yaml": sharing_map(text)})})
    failing = [finding["file"].split("/")[-2] for finding in repository.check()["findings"]
               if finding["severity"] == "error"]
    assert failing == ([faulty] if faulty else [])


def test_a_config_in_an_umbrellas_template_exists(repository):
    objects.write(repository.cluster, objects.ubuntu_node(), {**sharing_map(), "metadata": {"name": "other"}})
    repository.write({"Chart.yaml": umbrella(alias="gpu"), "values.yaml": {"gpu": SHARES["spec"]["values"]}})
    assert "config-missing" in rules(repository.check())
    template = yaml.safe_dump(sharing_map()).replace("metadata:", "metadata:\n  namespace: {{ .Release.Namespace }}")
    assert "config-missing" not in rules(repository.write({"templates/map.yaml": template}).check())


def test_a_name_that_unread_values_may_give_is_not_missing(repository):
    values = {"devicePlugin": {"config": {"create": True, "data": {"any": SHARING}}}}
    assert errors(repository.write({"gpu.yaml": release(values)}).check()) == ["values-refused"]
    unread = release(values, valuesFrom=[{"kind": "Secret", "name": "site"}])
    assert errors(repository.write({"gpu.yaml": unread}).check()) == []


def test_a_quoted_variable_in_a_set_entry_loses_its_quotes(repository):
    text = helmfile(f"{{lab: {{values: [{{driver: {RIGHT}}}]}}}}", "",
                    "    set:\n      - name: driver.version\n        value: {{ .Values.driver | quote }}\n")
    found = repository.write({"helmfile.yaml.gotmpl": text}).check()
    assert errors(found) == [] and "driver.version is unknown" not in notes(found)


def test_values_from_a_config_map_that_is_not_listed_get_a_note(repository):
    values = {**sharing_map(), "data": {"values.yaml": "{}"}}
    repository.write({"gpu.yaml": release(valuesFrom=[{"kind": "ConfigMap", "name": "sharing"}]), "map.yaml": values,
                      "kustomization.yaml": {"resources": ["gpu.yaml"]}})
    assert "leaves it out" in notes(repository.check())


def test_a_config_alone_is_judged_against_the_policy_that_runs(repository):
    repository.write({"map.yaml": sharing_map(SHARING.replace("4", "1"))})
    assert repository.run().returncode == 2
    finding = only(running(repository, values=SHARES["spec"]["values"]).check(), "sharing-config-invalid")
    assert finding["severity"] == "error" and finding["file"].endswith("map.yaml")


def test_a_config_with_a_variable_is_named_as_not_judged(repository):
    repository.write({"gpu.yaml": SHARES, "map.yaml": sharing_map(SHARING.replace("4", "${N}"))})
    assert "the content of ConfigMap sharing is not judged: ${N}" in notes(repository.check())
    assert errors(repository.check("--var=N=1")) == ["sharing-config-invalid"]


def test_a_slip_within_a_raw_policys_variable_is_found(repository):
    policy = objects.cluster_policy(driver={"env": [{"name": "A", "vaule": "b"}]})
    del policy["metadata"]["labels"]
    assert only(repository.write({"policy.yaml": policy}).check(), "field-invalid")["fix"] == "rename it to value"
    policy["spec"]["driver"].update(env=[], enable=False)
    assert "enabled" in only(repository.write({"policy.yaml": policy}).check(), "field-invalid")["fix"]


def test_the_limits_of_a_pool_are_no_request(repository):
    repository.on(ONE_GPU).write({"values.yaml": {"pool": {"limits": {"nvidia.com/gpu": 100}}}})
    assert rules(repository.check("--allow-empty")) == []


def test_a_subscription_gives_a_raw_policy_its_series_and_namespace(repository):
    policy = objects.cluster_policy(devicePlugin={"config": {"name": "sharing"}})
    policy["metadata"] = {"name": "gpu-cluster-policy"}
    subscription = {"apiVersion": "operators.coreos.com/v1alpha1", "kind": "Subscription",
                    "metadata": {"name": "gpu", "namespace": "nvidia-gpu-operator"},
                    "spec": {"name": "gpu-operator-certified", "channel": "v23.9"}}
    objects.write(repository.cluster, objects.ubuntu_node(), {"apiVersion": "v1", "kind": "ConfigMapList", "items": []})
    found = repository.write({"policy.yaml": policy, "operator.yaml": subscription}).check()
    assert "nvidia-gpu-operator" in only(found, "config-missing")["message"]
    assert "v23.9.2" in only(found, "release-unsupported")["message"]


def test_a_finding_about_the_release_stands_on_its_version(repository):
    found = running(repository).write({"gpu.yaml": release(version="v25.3.0")}).check()
    assert repository.text_at(only(found, "release-downgrade")) == "version: v25.3.0"
    assert repository.text_at(only(found, "toolkit-vulnerable")) == "version: v25.3.0"


@pytest.mark.parametrize("name", [name for name in FORMS
                                  if name.startswith("helmfile") and "oci" not in str(FORMS[name])])
def test_the_real_helmfile_takes_the_same_value(repository, tmp_path, name):
    chart = tmp_path / "chart"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("{apiVersion: v2, name: gpu-operator, version: v25.3.0}")
    (chart / "templates" / "a.yaml").write_text(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {driver: {{ quote .Values.driver.version }} }}")
    files = {file: text.replace("nvidia/gpu-operator", str(chart)) for file, text in form(name).items()}
    helmfile = repository.write(files).top / next(file for file in files if "helmfile" in file)
    made = run(require("helmfile"), "--file", helmfile, "--helm-binary", require("helm"), "template", "--skip-deps",
               env={"HOME": str(tmp_path), "KUBECONFIG": os.devnull})
    assert f'"{WRONG}"' in made.stdout
