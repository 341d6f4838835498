"""check on the device plugin's own chart, and its model against what Helm renders."""
import pytest

from harness import objects
from harness.paths import shared
from harness.reports import errors, only, report, rules
from harness.repository import release
from harness.tools import preflight

CHART = "nvidia-device-plugin"
ONE_REPLICA = "{version: v1, sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 1}]}}}"
TAINTED = objects.merged(objects.ubuntu_node(), {"spec": {"taints": [{"key": "sku", "effect": "NoSchedule"}]}})
BY_INSTANCE_TYPE = objects.merged(objects.ubuntu_node(gpu=False),
                                  {"metadata": {"labels": {"node.kubernetes.io/instance-type": "g5.xlarge"}}})


@pytest.mark.parametrize("version", ["v0.14.5", "v0.16.2", "v0.17.4", "v0.20.0"])
@pytest.mark.parametrize("name", ["defaults", "runtime-class", "time-slicing", "mps", "gfd", "cdi-cri"])
def test_the_model_gives_the_findings_of_the_real_render(version, name, cluster):
    rendered = shared(f"upstream/device-plugin/{version}/{name}.yaml")
    values = ["--values", rendered.with_suffix(".values.yaml"), "--plugin-version", version, "-n", CHART]
    seen = set()
    for node in (objects.k3s_node(), TAINTED, BY_INSTANCE_TYPE):
        # The renders lack Node Feature Discovery, which would label this node.
        if name == "gfd" and node is BY_INSTANCE_TYPE:
            continue
        flag = cluster(node, objects.runtime_class())
        by_model, by_helm = (sorted((finding["rule"], finding["severity"]) for finding in report(*run)["findings"])
                             for run in (["check", *values, flag], ["check", rendered, flag]))
        assert by_model == by_helm
        seen.update(rule for rule, _ in by_model)
    assert "taint-not-tolerated" in seen


def test_a_release_of_the_plugin_is_judged_on_the_line_of_its_config(repository):
    values = {"config": {"map": {"default": ONE_REPLICA}}}
    found = repository.on(objects.ubuntu_node()).write({"plugin.yaml": release(values, "0.17.4", CHART)}).check()
    assert errors(found) == ["sharing-config-invalid"] and found["installs"][0]["version"] == "v0.17.4"
    assert repository.text_at(only(found, "sharing-config-invalid")).startswith("default: ")


def test_a_range_of_the_plugin_is_judged_as_its_newest_match(repository):
    found = repository.on(objects.ubuntu_node()).write({"plugin.yaml": release({}, "0.17.x", CHART)}).check()
    assert (rules(found), found["installs"][0]["version"]) == ([], "v0.17.4")


def test_a_fix_names_the_values_of_the_plugins_chart(cluster):
    found = report("check", "--set=gfd.enabled=false", "--plugin-version=v0.20.0", "-n", "gpu", cluster(TAINTED))
    assert {"key": "sku", "operator": "Exists", "effect": "NoSchedule"} in found["values"]["tolerations"]


def test_plan_says_that_another_plugin_runs(cluster):
    plugin = {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "plugin", "namespace": "gpu"},
              "spec": {"template": {"spec": {"containers": [
                  {"name": "c", "image": "nvidia/k8s-device-plugin:v0.18.0"}]}}}}
    assert "gpu/plugin" in preflight("plan", cluster(objects.ubuntu_node(), plugin)).stdout
