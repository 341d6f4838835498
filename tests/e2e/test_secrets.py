"""A marker is planted in each place where a secret can live, and no output of any command may show it."""
import base64
import json
import os
import random
import shlex
import string

import pytest
import yaml

from harness import objects
from harness.reports import errors, only, report
from harness.repository import release
from harness.tools import preflight, require, run

FORMATS = ["text", "json", "sarif", "junit", "github", "markdown"]
SEEDS = range(3)


class Markers:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.planted = []

    def __call__(self):
        self.planted.append("".join(self.chance.choices(string.ascii_lowercase, k=self.chance.randint(9, 14))) + "7q")
        return self.planted[-1]

    def dump(self, document):
        return yaml.safe_dump(document, default_flow_style=self.chance.choice([False, None]), width=10000)

    def assert_hidden(self, *results):
        for result in results:
            shown = result.stdout + result.stderr
            assert result.returncode in (0, 1), shown
            assert [line for line in shown.splitlines() if any(one in line for one in self.planted)] == [], result.args


def secret(name, **content):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "namespace": "gpu"}, **content}


def faulty_values(mark):
    """Each marker stands where a finding would quote it, or in a list that a fix would repeat."""
    return {"driver": {"version": f"{mark()}-ubuntu22.04", "repository": f"{mark()}.example/UPPER {mark()}",
                       "licensingConfig": {"configMapName": mark()}},
            "toolkit": {"env": objects.env(LICENCE=mark(), CONTAINERD_SOCKET=f"/{mark()}/{'long' * 70}{mark()}")},
            "daemonsets": {"labels": {"team": f"{mark()} {mark()}"}, "priorityClassName": mark()},
            "mig": {"strategy": mark()}, "unread": mark()}


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def from_flux_secret(mark):
    return {"gpu.yaml": release(valuesFrom=[{"kind": "Secret", "name": "a"}]),
            "secret.yaml": secret("a", data={"values.yaml": encoded(mark.dump(faulty_values(mark)))})}


def from_k3s_secret(mark):
    return {"gpu.yaml": {"apiVersion": "helm.cattle.io/v1", "kind": "HelmChart", "metadata": {"name": "gpu"}, "spec": {
        "chart": "gpu-operator", "version": "v25.3.0", "valuesSecrets": [{"name": "a", "keys": ["v"]}]}},
        "secret.yaml": secret("a", stringData={"v": mark.dump(faulty_values(mark))})}


def from_generator(mark):
    return {"gpu.yaml": release(valuesFrom=[{"kind": "Secret", "name": "a"}]),
            "values.yaml": mark.dump(faulty_values(mark)),
            "kustomization.yaml": {"resources": ["gpu.yaml"],
                                   "secretGenerator": [{"name": "a", "files": ["values.yaml"]}]}}


def from_target_path(mark):
    paths = {"a": "driver.version", "b": "toolkit.env[0].value"}
    return {"gpu.yaml": release({"toolkit": {"env": [{"name": "LICENCE"}]}}, valuesFrom=[
        {"kind": "Secret", "name": "a", "valuesKey": key, "targetPath": path} for key, path in paths.items()]),
        "secret.yaml": secret("a", stringData={"a": f"{mark()}-ubuntu22.04", "b": mark()})}


def from_substitution(mark):
    values = {"driver": {"version": "${A}-ubuntu22.04"}, "toolkit": {"env": objects.env(LICENCE="${B}")}}
    return {"a/gpu.yaml": release(values, targetNamespace="${C}"),
            "b/policy.yaml": objects.cluster_policy(**values),
            "secret.yaml": secret("a", stringData={name: mark() for name in "ABC"}),
            **{f"{folder}.yaml": {
                "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": {"name": folder},
                "spec": {"path": f"./{folder}", "postBuild": {"substituteFrom": [{"kind": "Secret", "name": "a"}]}}}
               for folder in "ab"}}


def from_helmfile_secrets(mark):
    return {"helmfile.yaml": {"releases": [{"name": "gpu", "chart": "nvidia/gpu-operator", "version": "v25.3.0",
                                            "secrets": ["plain.yaml"]}]},
            "plain.yaml": mark.dump(faulty_values(mark))}


def named_secrets(mark):
    return {"ngcApiKey": mark(), "imageCredentials": {"username": "me", "password": mark()},
            "driver": {"env": objects.env(NGC_API_KEY=mark()), "licensingConfig": {"clientToken": mark()}},
            "toolkit": {"env": objects.env(HTTPS_PROXY=f"http://me:{mark()}@proxy.example", DB_PASS=mark())},
            "dcgmExporter": {"args": ["--web-auth-password", mark(), f"--token={mark()}"]},
            "daemonsets": {"annotations": {"vault.example/token": mark()}},
            "extraObjects": [secret("a", data={"plain": mark()}),
                             yaml.safe_dump(secret("b", stringData={"a": mark()}))]}


def inline(mark):
    return {"gpu.yaml": mark.dump(release(named_secrets(mark), version="v26.7.0"))}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("files", [from_flux_secret, from_k3s_secret, from_generator, from_target_path,
                                   from_substitution, from_helmfile_secrets, inline])
def test_check_shows_no_secret(repository, files, seed):
    mark = Markers(seed)
    repository.on(objects.k3s_node()).write(files(mark))
    assert "containerd-socket" in errors(repository.check())
    mark.assert_hidden(repository.run("--verbose"), *(repository.run("--output", output) for output in FORMATS[1:]))


def test_a_fix_for_a_list_in_a_secret_says_what_to_add_and_where(repository):
    values = yaml.safe_dump({"toolkit": {"env": objects.env(A="b")}})
    found = repository.on(objects.k3s_node()).write({"gpu.yaml": release(valuesFrom=[{"kind": "Secret", "name": "a"}]),
                                                     "secret.yaml": secret("a", stringData={"values.yaml": values})})
    finding = only(found.check(), "containerd-socket")
    assert objects.K3S_SOCKET in finding["fix"] and "keep its other entries" in finding["fix"]
    assert finding["file"] == "./secret.yaml" and "values" not in finding


@pytest.mark.parametrize("seed", SEEDS)
def test_plan_and_the_webhook_show_no_secret(serve, tmp_path, seed):
    mark = Markers(seed)
    values = named_secrets(mark)
    (tmp_path / "mine.yaml").write_text(mark.dump(values))
    for stored in ([], [objects.cluster_policy(release="v26.3.0", toolkit=values["toolkit"])]):
        cluster = objects.write(tmp_path / "cluster.yaml", objects.k3s_node(), *stored)
        plans = [preflight("plan", "--values=mine.yaml", "--cluster", cluster, "--output", output, cwd=tmp_path)
                 for output in ("text", "json")]
        mark.assert_hidden(*plans)
        assert all("-f mine.yaml" in plan.stdout for plan in plans)
    served = serve("--cluster", cluster, "--mode=strict", "--no-repair")
    for subject in (release(values, version="v26.7.0"), objects.cluster_policy("a", toolkit=values["toolkit"])):
        answer = json.dumps(served.validate(subject))
        assert "containerd-socket" in answer and not any(one in answer for one in mark.planted)


def test_the_command_of_a_plan_adds_to_a_list_that_stays_in_the_users_file(tmp_path):
    own = objects.env(HTTPS_PROXY="http://me:hunter2@proxy.example")
    objects.write(tmp_path / "mine.yaml", {"toolkit": {"env": own},
                                           "devicePlugin": {"env": objects.env(PASS_DEVICE_SPECS="true")}})
    cluster = objects.write(tmp_path / "cluster.yaml", objects.k3s_node())
    step, = report("plan", "--values", tmp_path / "mine.yaml", "--cluster", cluster)["steps"]
    assert list(step["values"]) == ["devicePlugin"]
    objects.write(tmp_path / step["file"], step["values"])
    (tmp_path / "chart" / "templates").mkdir(parents=True)
    objects.write(tmp_path / "chart" / "Chart.yaml", {"apiVersion": "v2", "name": "a", "version": "1.0.0"})
    (tmp_path / "chart" / "templates" / "a.yaml").write_text("spec: {{ toJson .Values }}")
    words = shlex.split(step["commands"][0])
    for helm in ("helm", "helm3"):
        flags = words[words.index("-f"):]
        rendered, = objects.load(run(require(helm), "template", "chart", *flags, cwd=tmp_path).stdout)
        assert objects.toolkit_env(rendered) == {"HTTPS_PROXY": own[0]["value"], **objects.K3S_ENV}


LOG_FORMS = ['{{"level":"error","msg":"pull failed","password":"{}"}}', "error: login failed, token: {} was refused",
             "error: exec: tool --password {} --verbose failed", 'error: bad env {{"name":"NGC_KEY","value":"{}"}}',
             r'level=error msg="request {{\"apiKey\":\"{}\"}} failed"', "error: http://me:{}@proxy.example refused"]


@pytest.mark.parametrize("form", LOG_FORMS)
def test_explain_and_audit_show_and_save_no_secret(tmp_path, form):
    mark = Markers(form)
    line = form.format(mark())
    (tmp_path / "pod.log").write_text(line + "\n")
    pod = objects.driver_pod("ubuntu")
    pod["status"] = {"phase": "Running", "containerStatuses": [{
        "name": "nvidia-driver-ctr", "restartCount": 5, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 1, "message": line}}}]}
    log = {"apiVersion": "gpu-preflight/v1", "kind": "ContainerLog", "metadata": pod["metadata"],
           "container": "nvidia-driver-ctr", "previous": True, "text": line}
    cluster = objects.write(tmp_path / "cluster.yaml", objects.ubuntu_node(), objects.cluster_policy(), pod, log)
    for command in (["explain", tmp_path / "pod.log"], ["audit", "--cluster", cluster]):
        results = [preflight(*command, "--output", output) for output in FORMATS]
        assert "***" in results[0].stdout
        mark.assert_hidden(*results)


@pytest.mark.parametrize("image", ["x:1$(touch pwned)", "x:1';touch pwned;'", "x:{pods}`touch pwned`"])
def test_text_from_a_log_stays_one_word_of_a_printed_command(tmp_path, image):
    finding, = report("explain", "-", stdin=f'Failed to pull image "r.example/{image}": 401 Unauthorized\n')["findings"]
    command, = [text.split("crictl pull ")[1].split(" on the node")[0]
                for text in (remedy["text"] for remedy in finding["remedies"]) if "crictl pull " in text]
    assert run("sh", "-c", f"printf %s {command}", cwd=tmp_path).stdout == f"r.example/{image}"
    assert os.listdir(tmp_path) == []
