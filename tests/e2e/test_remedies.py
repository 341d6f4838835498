"""Fixes as a user takes them: pasted, run, and read in a public log."""
import json
import shlex

import pytest
import yaml

from harness import objects
from harness.reports import check, errors, only, report
from harness.tools import preflight

SECRETS = ["hunter2", "tok-4f9a", "98765"]


def working(name):
    return objects.merged(objects.ubuntu_node(name), {
        "metadata": {"labels": {"nvidia.com/gpu.present": "true", "nvidia.com/gpu.deploy.driver": "true"}},
        "status": {"capacity": {"nvidia.com/gpu": "8"}, "allocatable": {"nvidia.com/gpu": "8"}}})


def test_the_text_has_one_block_that_clears_every_error(tmp_path):
    values = objects.write(tmp_path / "values.yaml", {
        "driver": {"version": "580.105.08-ubuntu22.04"},
        "toolkit": {"env": [{"name": "MINE", "value": "kept"}, {"name": "DEBUG", "value": True}]}})
    flags = ["check", "--operator-version=v26.7.0", "--cluster",
             objects.write(tmp_path / "nodes.yaml", objects.microk8s_node()), "--values", values]
    assert len(errors(report(*flags))) == 4
    _, block = preflight(*flags).stdout.split("Helm values to add, for the same chart version:\n")
    block = block.split("\n\n")[0]
    (tmp_path / "pasted.yaml").write_text(block)
    assert yaml.safe_load(block) == report(*flags)["values"] and "kept" in block
    second = report(*flags, "--values", tmp_path / "pasted.yaml")
    assert [finding["rule"] for finding in second["findings"]] == ["release-unsupported"] and "values" not in second


def test_the_printed_command_and_values_mend_the_odd_node_together(plane):
    for node in (*(working(f"good-{number}") for number in range(20)), objects.debian_node("odd")):
        plane.create(node)
    policy, live = objects.cluster_policy(release="v26.7.0"), ["--kubeconfig", plane.kubeconfig]
    found = check(policy, *live)
    finding = only(found, "driver-image-missing")
    assert "values" not in found and "values" not in finding and "driver.enabled=false" not in json.dumps(found)
    command, = finding["remedies"][0]["commands"]
    plane.kubectl(*shlex.split(command)[1:])
    assert errors(check(policy, *live)) == ["driver-mixed-os"]
    mended = report("check", "--values", "-", "--operator-version", "v26.7.0", *live,
                    stdin=json.dumps(finding["remedies"][0]["values"]))
    assert errors(mended) == []
    assert plane.kubectl("get", "nodes", "-l", "nvidia.com/gpu.deploy.driver=false", "-o=name").stdout == "node/odd\n"


def test_a_fault_that_the_cluster_has_too_is_remedied_as_a_warning(tmp_path):
    policy = objects.cluster_policy(release="v26.7.0", daemonsets={"labels": {"team": "machine learning"}})
    node = working("good")
    fresh = check(policy, "--cluster", objects.write(tmp_path / "fresh.yaml", node))
    assert errors(fresh) == ["field-invalid"] and fresh["values"]["daemonsets"]["labels"]["team"] == "machine-learning"
    # The same edit restarts the driver on a working node, which a warning is not worth.
    stored = check(policy, "--cluster", objects.write(tmp_path / "stored.yaml", node, policy))
    assert errors(stored) == [] and "machine-learning" in only(stored, "field-invalid")["fix"]
    assert "values" not in stored


def leaky_policy():
    return objects.cluster_policy(toolkit={"env": [
        {"name": "CONTAINERD_SOCKET", "value": "unix://me:hunter2@/run/k3s/containerd/containerd.sock"},
        {"name": "API_TOKEN", "value": "tok-4f9a"}, {"name": "API_TOKEN", "value": "tok-4f9a"},
        {"name": "DB_PASS", "value": 98765}]}, driver={"repository": "me:hunter2@mirror.example"})


@pytest.mark.parametrize("output", ["text", "json", "sarif", "junit", "github"])
@pytest.mark.parametrize("saved", [json.dumps, yaml.safe_dump,
                                   lambda item: yaml.safe_dump(item, default_flow_style=None)],
                         ids=["minified", "block", "flow"])
def test_no_report_holds_a_secret(tmp_path, output, saved):
    nodes = objects.write(tmp_path / "nodes.yaml", objects.k3s_node())
    (tmp_path / "policy.yaml").write_text(saved(leaky_policy()))
    for command in (["check"], ["audit", "--cluster"]):
        result = preflight(*command, tmp_path / "policy.yaml", "--cluster", nodes, "--output", output)
        assert result.returncode == 1 and f"CONTAINERD_SOCKET={objects.K3S_SOCKET}" in result.stdout
        assert [secret for secret in SECRETS if secret in result.stdout + result.stderr] == []


def test_no_denial_or_warning_holds_a_secret(serve, tmp_path):
    webhook = serve("--cluster", objects.write(tmp_path / "nodes.yaml", objects.k3s_node()))
    reply = webhook.post("/validate", objects.review(leaky_policy()))
    assert not reply.json["response"]["allowed"] and reply.json["response"]["warnings"]
    assert [secret for secret in SECRETS if secret in reply.text] == []


def test_fix_still_writes_the_users_secrets_back(tmp_path):
    policy = objects.cluster_policy(toolkit={"env": objects.env(API_TOKEN="tok-4f9a")})
    result = preflight("check", "-", "--fix", "--cluster", objects.write(tmp_path / "nodes.yaml", objects.k3s_node()),
                       stdin=yaml.safe_dump(policy))
    assert objects.toolkit_env(yaml.safe_load(result.stdout))["API_TOKEN"] == "tok-4f9a"
    assert "repaired" in result.stderr and "tok-4f9a" not in result.stderr
