"""Every install that is found ends as judged, or as a record that keeps the run from passing."""
import json
import random
import shlex
import shutil

import pytest
import yaml

from harness import objects
from harness.reports import errors, only, rules
from harness.repository import BROKEN, FORMS, MALFORMED, RIGHT, WORKLOAD, WRONG, form, notes, release

DAMAGES = {
    "a tab": lambda lines, at: [*lines[:at], b"\tx: 1", *lines[at:]],
    "an open quote": lambda lines, at: [*lines, b"x: 'open"],
    "an open bracket": lambda lines, at: [*lines[:at], b"x: [1, {", *lines[at:]],
    "a merge conflict": lambda lines, at: [b"<<<<<<< HEAD", *lines[:at], b"=======", *lines[at:], b">>>>>>> main"],
    "a control character": lambda lines, at: [*lines[:at], b"\x01", *lines[at:]],
    "another encoding": lambda lines, at: [*lines[:at], b"# caf\xe9", *lines[at:]],
    "random bytes": lambda lines, at: [random.Random(at).randbytes(200)],
}


@pytest.mark.parametrize("name", FORMS)
def test_a_run_never_passes_without_naming_a_damaged_file(repository, name):
    files = form(name, RIGHT, RIGHT)
    chance = random.Random(name)
    assert repository.write({**files, "workload.yaml": WORKLOAD}).check()["complete"]
    for file, text in files.items():
        if "/templates/" in file:
            continue
        lines = text.encode().splitlines()
        base = file.rsplit("/", 1)[-1]
        named_by_another = any(base in other for key, other in files.items() if key != file)
        for damage in chance.sample(sorted(DAMAGES), 3) + ["deleted"] * named_by_another:
            if damage == "deleted":
                (repository.top / file).unlink()
            else:
                (repository.top / file).write_bytes(b"\n".join(DAMAGES[damage](lines, chance.randint(0, len(lines)))))
            result = repository.run()
            assert result.returncode in (0, 1, 2), f"{file}, {damage}"
            assert result.returncode != 0 or base in result.stdout, f"{file}, {damage}: {result.stdout}"
        repository.write({file: text})


def overlay(patch, **more):
    return {"base/kustomization.yaml": {"resources": ["gpu.yaml"]}, "base/gpu.yaml": release(),
            "prod/kustomization.yaml": {"resources": ["../base"], "patches": [patch]},
            "workload.yaml": WORKLOAD, **more}


BY_FILE = overlay({"path": "patch.yaml"}, **{"prod/patch.yaml": release({"driver": {"version": RIGHT}})})
APPLIER = {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": {"name": "gpu"},
           "spec": {"path": "./prod"}}


@pytest.mark.parametrize("files, named", [
    ({**BY_FILE, "prod/patch.yaml": "spec: {values: [\n"}, "prod/patch.yaml"),
    (overlay({"path": "gone.yaml"}), "prod/kustomization.yaml"),
    (overlay({"target": {"kind": "HelmRelease"}, "patch": "- op: [add"}), "prod/kustomization.yaml"),
    ({**BY_FILE, "prod/kustomization.yaml": "resources: [../base\n"}, "prod/kustomization.yaml"),
    ({**BY_FILE, "flux.yaml": yaml.safe_dump(APPLIER) + "\tx"}, "flux.yaml"),
    ({"kustomization.yaml": {"resources": ["gpu.yaml", "ns.yaml"]}, "gpu.yaml": release(), "ns.yaml": "a: ["},
     "ns.yaml"),
    ({**BY_FILE, "base/kustomization.yaml": {"resources": ["gpu.yaml", "."]}}, "prod/kustomization.yaml"),
    ({"gpu.yaml": release(postRenderers=[{"kustomize": {"patches": [{"patch": "a: ["}]}}])}, "gpu.yaml"),
    ({"gpu.yaml": release(valuesFrom=[{"kind": "ConfigMap", "name": "a"}]), "kustomization.yaml": {
        "resources": ["gpu.yaml"], "configMapGenerator": [{"name": "a", "files": ["values.yaml"]}]}},
     "kustomization.yaml"),
    ({"helmfile.yaml": {"templates": {"a": {"inherit": [{"template": "a"}]}}, "releases": [
        {"name": "gpu", "chart": "nvidia/gpu-operator", "inherit": [{"template": "a"}]}]}}, "helmfile.yaml")])
def test_a_fault_on_the_way_to_an_install_is_status_2_beside_a_sound_one(repository, files, named):
    record = repository.write({**files, "other/gpu.yaml": release()}).unread()
    assert record["file"] == f"./{named}" and record["line"] > 0 and record["fix"]


@pytest.mark.parametrize("script, says", [("exit 0", "printed no HelmRelease"), ("exit 1", "kubectl kustomize failed"),
                                          (f"exec {shutil.which('sleep')} 600", "did not finish within 1 s")])
def test_a_kubectl_that_fails_or_says_nothing_is_status_2(repository, tmp_path, script, says):
    (tmp_path / "kubectl").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "kubectl").chmod(0o755)
    assert says in repository.write(BY_FILE).unread("--command-timeout=1", tools=tmp_path)["reason"]


def test_an_overlay_may_rename_or_delete_the_release(repository):
    rename = [{"op": "replace", "path": "/metadata/name", "value": "accel"},
              {"op": "add", "path": "/spec/values", "value": {"driver": {"version": WRONG}}}]
    found = repository.write(overlay({"target": {"kind": "HelmRelease"}, "patch": yaml.safe_dump(rename)})).check()
    assert only(found, MALFORMED)["install"] == "HelmRelease accel"
    assert repository.write(overlay({"patch": yaml.safe_dump({**release(), "$patch": "delete"})})).check()["complete"]


def test_any_number_of_unknown_values_leaves_the_rest_judged(repository):
    values = {"daemonsets": {"labels": {f"l{n}": f"${{V{n}}}" for n in range(300)}}}
    assert errors(repository.on(objects.k3s_node()).write({"gpu.yaml": release(values)}).check()) == [
        "containerd-socket"]
    assert errors(repository.write({"gpu.yaml": release({**values, "toolkit": {"enabled": "${ON}"}})}).check()) == []


def test_an_application_set_finds_its_files_at_any_depth(repository):
    source = {"repoURL": "https://example.invalid", "chart": "gpu-operator", "targetRevision": "v25.3.0",
              "helm": {"valuesObject": {"driver": {"version": "{{driver}}"}}}}
    repository.write({"clusters/a/b/c/d/e/f/g/h/config.json": json.dumps({"driver": WRONG}), "set.yaml": {
        "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "gpu"},
        "spec": {"generators": [{"git": {"files": [{"path": "clusters/**/config.json"}]}}],
                 "template": {"metadata": {"name": "gpu"}, "spec": {"source": source}}}}})
    assert errors(repository.check()) == [MALFORMED]


TERRAFORM = 'resource "helm_release" "a" {\n  name = "a"\n  chart = "gpu-operator"\n  version = "25.3.0"\n}\n'
TASK = "- name: Install\n  kubernetes.core.helm:\n    name: a\n    chart_ref: nvidia/gpu-operator\n"
OTHER_TOOLS = [
    ("main.tf", TERRAFORM, 3),
    ("main.tf", TERRAFORM.replace("\n", "\r\n"), 3),
    ("eks.tf", 'module "addons" {\n  enable_nvidia_gpu_operator = true\n}\n', 2),
    ("tasks/main.yml", TASK, 4),
    ("tasks/main.yml", TASK + "    release_namespace: {{ ns }}\n", 4),
    ("tasks/main.yml", "- shell: >\n    helm upgrade --install a\n    nvidia/gpu-operator --wait\n", 2),
    ("up.sh", "#!/bin/sh\nsudo helm -n a upgrade --install a \\\n  nvidia/gpu-operator \\\n  --wait\n", 2),
    ("up.sh", "echo Installing && helm install a nvidia/gpu-operator\n", 1),
    ("up.sh", "microk8s.helm3 install a gpu-operator --repo https://example.invalid\n", 1),
    ("Makefile", "gpu:\n\t$(HELM) install --generate-name nvidia/gpu-operator\n", 2),
    ("index.ts", "new k8s.helm.v3.Release('a', {\n  chart: 'gpu-operator',\n});\n", 2),
    ("main.go", 'helm.NewRelease(ctx, "a", &helm.ReleaseArgs{\n\tChart: pulumi.String("gpu-operator"),\n})\n', 2),
    ("stack.ts", "const addOns = [new GpuOperatorAddon({})];\n", 1),
    ("release.yaml", yaml.safe_dump({"apiVersion": "helm.crossplane.io/v1beta1", "kind": "Release", "spec": {
        "forProvider": {"chart": {"name": "gpu-operator"}}}}), 1),
    ("gpu.yaml.j2", yaml.safe_dump(release()), None),
    ("kustomization.yaml", "resources:\n- https://example.invalid/apps//gpu-operator?ref=main\n", 2),
]


@pytest.mark.parametrize("name, text, line", OTHER_TOOLS)
def test_an_install_by_another_tool_is_named_and_fails_the_run_unless_another_was_judged(repository, name, text, line):
    record = repository.write({f"infra/{name}": text, "workload.yaml": WORKLOAD}).unread("--allow-empty")
    assert (record["file"], record.get("line")) == (f"./infra/{name}", line)
    assert repository.check("--exclude", record["file"])["complete"]
    beside = repository.write({"gpu.yaml": release()}).check()
    assert record in beside["skipped"] and not beside["complete"]


def test_the_commands_that_are_offered_for_another_tool_work(repository):
    script = "helm install gpus nvidia/gpu-operator --version v25.3.0"
    fix = repository.write({"install.sh": script, "workload.yaml": WORKLOAD}).unread()["fix"]
    by_values, by_exclusion = fix.split("gpu-preflight check ")[1].split(", or leave it out with ")
    assert by_values == "--values FILE --operator-version v25.3.0"
    values = objects.write(repository.top.parent / "values.yaml", {"driver": {"version": WRONG}})
    assert errors(repository.check(*shlex.split(by_values.replace("FILE", str(values))))) == [MALFORMED]
    assert repository.check(*shlex.split(by_exclusion))["complete"]


@pytest.mark.parametrize("name, text", [
    ("a.tf", TERRAFORM.replace('resource "helm_release"', 'data "helm_template"')),
    ("a.tf", TERRAFORM.replace('name = "a"', "count = 0")),
    ("a.tf", f"/*\n{TERRAFORM}*/\n"),
    ("a.tf", TERRAFORM.replace('chart = "gpu-operator"', 'chart = "network-operator"\n  namespace = "gpu-operator"')),
    ("a.tf", TERRAFORM.replace("gpu-operator", "gpu-operator-charts")),
    ("a.tf", 'module "addons" {\n  enable_nvidia_gpu_operator = false\n}\n'),
    ("a.yml", TASK + "  when: false\n"),
    ("a.yml", TASK + "    release_state: absent\n"),
    ("a.sh", 'echo "run: helm install a nvidia/gpu-operator"\n# helm install a nvidia/gpu-operator\n'),
    ("a.sh", "cat <<'EOF'\n  helm install a nvidia/gpu-operator\nEOF\n"),
    ("a.sh", "helm template a nvidia/gpu-operator\nhelm pull nvidia/gpu-operator\nhelm uninstall gpu-operator\n"),
    ("a.sh", "helm install gpu-operator nvidia/network-operator -n gpu-operator -f ./gpu-operator\n"),
    ("node_modules/a/index.js", "x = {chart: 'gpu-operator'}\n")])
def test_what_only_mentions_the_chart_is_no_install(repository, name, text):
    found = repository.write({name: text, "workload.yaml": WORKLOAD}).check()
    assert found["complete"] and name not in notes(found)


@pytest.mark.parametrize("output, says", [
    ("junit", 'errors="1"'), ("junit", "<error message="), ("sarif", '"executionSuccessful": false'),
    ("markdown", "## gpu-preflight: incomplete"), ("github", "::error file=gpu.yaml,line=14,")])
def test_no_format_shows_a_pass_for_an_unread_install(repository, output, says):
    result = repository.write({"gpu.yaml": yaml.safe_dump(BROKEN) + "\tx: 1\n"}).run("--output", output)
    assert result.returncode == 2 and says in result.stdout and "passed" not in result.stdout


def test_a_pass_names_each_install_and_policy(repository):
    repository.write({"a/gpu.yaml": release(), "b/policy.yaml": objects.cluster_policy()})
    assert repository.check()["policies"] == [
        {"kind": "ClusterPolicy", "name": "cluster-policy", "file": "./b/policy.yaml", "line": 1}]
    for output in ("text", "markdown", "sarif", "github"):
        shown = repository.run("--output", output).stdout
        assert "gpu-operator at ./a/gpu.yaml:1" in shown and "cluster-policy at ./b/policy.yaml:1" in shown


def test_a_waiver_covers_the_misplaced_keys_of_an_umbrella_chart(repository):
    waiver = {"daemonsets": {"annotations": {"gpu-preflight/ignore": "values-key-unknown"}}}
    found = repository.write({
        "Chart.yaml": {"name": "all", "dependencies": [{"name": "gpu-operator", "version": "v25.3.0"}]},
        "values.yaml": {"driver": {"enabled": False}, "gpu-operator": waiver}}).check()
    assert "values-key-unknown" not in rules(found) and [one["path"] for one in found["waived"]] == ["driver"]
