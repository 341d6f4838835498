"""audit node by node: without the operator, and where nodes have lost GPUs."""
import pytest

from harness import objects
from harness.reports import errors, only, report, rules
from harness.stack import NO_DAEMON_SETS, PLUGIN, SNAPSHOT, daemon_set, log, node, pod

EXPORTER = {"name": "exporter", "image": "nvcr.io/nvidia/k8s/dcgm-exporter:4.5.3-4.8.2-distroless"}
DRA = {"name": "gpus", "image": "nvcr.io/nvidia/dra-driver-nvidia-gpu:v0.4.1"}


@pytest.fixture
def audit(cluster):
    return lambda *stored: report("audit", cluster(SNAPSHOT, NO_DAEMON_SETS, *stored))


@pytest.mark.parametrize("stored", [
    [node(gpus=1), daemon_set(), pod(), node("cpu", gpu=False), pod(on="cpu")],
    [node(gpus=1, gpu=False, status={"nodeInfo": {"osImage": "Bottlerocket OS 1.51.0 (aws-k8s-1.34-nvidia)"}})],
    [node(status={"capacity": {"volcano.sh/vgpu-number": "10"}})],
    [node(), daemon_set(DRA), pod(DRA), {
        "apiVersion": "resource.k8s.io/v1", "kind": "ResourceSlice", "metadata": {"name": "a"},
        "spec": {"driver": "gpu.nvidia.com", "nodeName": "a", "devices": [{"name": "gpu-0"}]}}]])
def test_a_stack_without_the_operator_is_ready(audit, stored):
    found = audit(*stored)
    assert (rules(found), found["health"]["state"]) == ([], "ready")


@pytest.mark.parametrize("stored, rule, words", [
    ([node()], "operand-stalled", "no DaemonSet runs a device plugin"),
    ([node(gpu=False, labels={"node.kubernetes.io/instance-type": "g5.xlarge"})], "operand-stalled", "no DaemonSet"),
    ([node(), daemon_set(nodeSelector={"gpu": "yes"})], "operand-stalled", "nvidia.com/gpu.present=true"),
    ([node(spec={"taints": [{"key": "sku", "effect": "NoSchedule"}]}), daemon_set()], "operand-stalled", "taint sku"),
    ([node(), daemon_set(), pod(ready=False), log("Incompatible strategy detected auto", True)],
     "operand-failing", "runtimeClassName: nvidia"),
    ([node(status={"runtimeHandlers": [{"name": "runc"}]}), daemon_set(), pod(),
      log("No devices found. Waiting indefinitely.", False)], "gpus-not-offered", "nvidia-ctk runtime configure"),
    ([node(gpus=3, labels={"node.kubernetes.io/instance-type": "g5.12xlarge"}), daemon_set(), pod()],
     "gpus-not-offered", "3 of the 4 GPUs")])
def test_each_stop_is_named_in_the_stacks_own_terms(audit, stored, rule, words):
    found = audit(*stored)
    text = only(found, rule)["message"] + only(found, rule)["fix"]
    assert errors(found) == [rule] and words in text and found["health"]["state"] == "failing"
    assert "toolkit." not in text and "driver.enabled" not in text


@pytest.mark.parametrize("more, words", [
    ([pod(EXPORTER, ready=False, owner="exporter")], "DCGM exporter pod fails"),
    ([pod(owner="second")], "each run a device plugin"),
    ([node("cpu", gpu=False), pod(on="cpu", ready=False)], "nodeSelector for the GPU nodes")])
def test_what_leaves_the_gpus_on_offer_is_a_warning(audit, more, words):
    found = audit(node(gpus=1), daemon_set(), pod(), *more)
    finding, = found["findings"]
    assert errors(found) == [] and words in finding["message"] + finding["fix"] and found["health"]["state"] == "ready"


def test_a_plugin_that_has_just_started_has_time(audit):
    found = audit(node(), daemon_set(), pod(since="2026-12-01T11:59:00Z"))
    assert (rules(found), found["health"]["state"]) == ([], "starting")


def test_a_node_with_fewer_gpus_than_its_twins_is_a_warning(audit):
    found = audit(*(node(name, gpus, {"pool": "h100"}) for name, gpus in (("a", 8), ("b", 8), ("c", 7))))
    assert errors(found) == [] and "only 7 GPUs are on offer on node c, and 8" in found["findings"][0]["message"]


@pytest.mark.parametrize("changes, failing", [
    ({}, True), ({"spec": {"unschedulable": True}}, False),
    ({"metadata": {"annotations": {"gpu-preflight/ignore": "gpus-not-offered"}}}, False)])
def test_a_node_that_has_lost_its_gpus_fails_unless_it_is_set_apart(audit, changes, failing):
    lost = node("lost", 0, {objects.KERNEL_LABEL: "5.15.0-119-generic"}, gpu=False, **changes)
    found = audit(objects.cluster_policy(release="v26.7.0"), lost)
    assert ("gpus-not-offered" in errors(found)) == failing
    assert ("cordoned or waived: 1 node" in found["health"]["summary"]) != failing


def test_shares_do_not_hide_a_missing_gpu(audit):
    shared = {"nvidia.com/gpu.count": "2", "nvidia.com/gpu.replicas": "4"}
    assert rules(audit(node(gpus=8, labels=shared), daemon_set(), pod())) == []
    assert "1 of the 2" in only(audit(node(gpus=4, labels=shared), daemon_set(), pod()), "gpus-not-offered")["message"]


def test_a_plugin_that_is_given_a_list_of_devices_may_offer_fewer(audit):
    choosy = {**PLUGIN, "env": objects.env(NVIDIA_VISIBLE_DEVICES="0")}
    assert rules(audit(node(gpus=1, labels={"nvidia.com/gpu.count": "2"}), daemon_set(choosy), pod(choosy))) == []


@pytest.mark.parametrize("generation, state", [("1", "starting"), ("2", "failing")])
def test_a_crash_is_history_once_its_daemon_set_has_changed(audit, generation, state):
    changed = objects.merged(daemon_set(), {
        "metadata": {"annotations": {"deprecated.daemonset.template.generation": "2"}}})
    crashing = objects.merged(pod(ready=False), {"metadata": {"labels": {"pod-template-generation": generation}}})
    assert audit(node(), changed, crashing)["health"]["state"] == state


@pytest.mark.parametrize("version, state", [("v0.18.1", "starting"), ("v0.18.0", "failing")])
def test_a_crash_is_history_once_the_policy_asks_for_another_image(audit, version, state):
    plugin = {"enabled": True, "repository": "mirror.example/nvidia", "image": "k8s-device-plugin", "version": version}
    policy = objects.merged(objects.cluster_policy(release="v26.7.0", devicePlugin=plugin, driver={"enabled": False},
                                                   toolkit={"enabled": False}), {"status": {"state": "notReady"}})
    crashing = objects.merged(pod(ready=False), {"metadata": {"labels": {"app": "nvidia-device-plugin-daemonset"}}})
    assert audit(node(), policy, crashing)["health"]["state"] == state


@pytest.mark.parametrize("more, state", [([node(gpus=1), daemon_set(), pod()], "ready"), ([node()], "failing")])
def test_an_operator_without_its_plugin_needs_another(audit, more, state):
    off = {"enabled": False}
    policy = objects.merged(objects.cluster_policy(release="v26.7.0", devicePlugin=off, driver=off, toolkit=off),
                            {"status": {"state": "ready"}})
    validator = objects.merged(pod({"name": "validator"}, owner="validator"),
                               {"metadata": {"labels": {"app": "nvidia-operator-validator"}}})
    assert audit(policy, validator, *more)["health"]["state"] == state
