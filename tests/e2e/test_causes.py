"""Causes that come from the state of a cluster, live or pasted, and the questions that explain takes."""
import textwrap

import pytest

from harness import objects
from harness.reports import only, report, rules
from harness.stack import SNAPSHOT, TRAINER, daemon_set, log, node, pod, pool_node
from harness.tools import preflight

NO_GPU = "RuntimeError: No CUDA GPUs are available"


def pasted(text):
    return report("explain", "-", stdin=text)


def trainer(ready=False, container=TRAINER, owner="trainer-5d8f7", **spec):
    return pod(container, ready=ready, owner=owner, kind="ReplicaSet", **spec)


def test_a_node_is_compared_with_the_like_nodes_that_work(cluster):
    def managed(name, image, offered):
        labels = {"kubernetes.azure.com/cluster": "c", "kubernetes.azure.com/node-image-version": image}
        return objects.merged(pool_node(name, "gpu", "Tesla-T4", 1, offered), {"metadata": {"labels": labels}})
    flag = cluster(SNAPSHOT, daemon_set(), managed("a", "202607", 0), pod(ready=False),
                   log("Error: something new", True),
                   managed("b", "202606", 1), pod(on="b"))
    finding = only(report("audit", flag), "operand-failing")
    assert "node-image-version is 202607, not 202606" in finding["message"]
    assert finding["fix"].startswith("roll node a back")


def test_a_failing_pod_is_compared_with_one_that_works(cluster):
    flag = cluster(SNAPSHOT, node(gpus=2), trainer(), log(NO_GPU, True, "trainer-5d8f7-a", TRAINER),
                   trainer(True, owner="other", runtimeClassName="nvidia"))
    found = report("explain", "deployment/trainer", "-n", "gpu", flag)
    message = only(found, "workload-failing")["message"]
    assert "has runtimeClassName nvidia where this one has no RuntimeClass" in message
    assert found["health"]["summary"].startswith("Deployment gpu/trainer has 0 of 1 pod Ready")


@pytest.mark.parametrize("container, cause", [
    ({"name": "main"}, "the pod requests no GPU"),
    (TRAINER | {"env": objects.env(CUDA_VISIBLE_DEVICES="")}, "hides its GPUs from itself")])
def test_the_pods_spec_picks_the_cause(cluster, container, cause):
    flag = cluster(SNAPSHOT, node(gpus=1), trainer(container=container),
                   log(NO_GPU, True, "trainer-5d8f7-a", container))
    message = only(report("explain", "pod/trainer-5d8f7-a", "-n", "gpu", flag), "workload-failing")["message"]
    assert cause in message and "Otherwise" not in message


def test_explain_answers_for_one_node(cluster):
    flag = cluster(SNAPSHOT, daemon_set(), pool_node("a", "p", "Tesla-T4", 4, 3), pod(),
                   pool_node("b", "q", "Tesla-T4", 4), pod(on="b"))
    broken, sound, absent = (preflight("explain", f"node/{name}", flag) for name in "abc")
    assert broken.returncode == 1 and broken.stdout.splitlines()[-1].startswith("Node a offers 3 of its 4 GPUs")
    assert sound.returncode == 0 and sound.stdout.splitlines()[-1] == "Node b is ready, and offers 4 GPUs."
    assert absent.returncode == 2 and "has no Node c" in absent.stderr


@pytest.mark.parametrize("text, says, never", [
    ("Tesla V100-PCIE-32GB\nDRIVER_VERSION=595.91.07\nERROR: Unable to load the kernel module 'nvidia.ko'",
     "580 branch", "nouveau"),
    ("OS-IMAGE Talos (v1.11)\nnvidia-container-cli: initialization error: nvml error: driver not loaded",
     "read-only", "dkms")])
def test_facts_in_a_paste_rule_causes_out(text, says, never):
    shown = preflight("explain", "-", "--verbose", stdin=text).stdout
    assert says in shown and never not in shown


HOOK = ("Error: failed to create containerd task: OCI runtime create failed: error running hook #0: exit status 1, "
        "stderr: nvidia-container-cli: requirement error: unsatisfied condition: cuda>=13.0, please update your driver")


@pytest.mark.parametrize("text", [
    HOOK, textwrap.fill(HOOK, 80), "\n".join(HOOK[at:at + 78] for at in range(0, len(HOOK), 78)),
    "\n".join(f"│ {line:80} │" for line in textwrap.wrap(HOOK, 80))], ids=["whole", "words", "screen", "frame"])
def test_a_wrapped_or_framed_line_has_the_same_cause(text):
    assert "needs CUDA 13" in pasted(text)["findings"][0]["message"]


def test_an_error_that_no_row_knows_fails_and_is_quoted():
    finding, = pasted("My pod does not start, what can I do?\ncould not open the frobnicator\n")["findings"]
    assert finding["evidence"][0]["line"] == 2 and finding["fix"].endswith("gpu-preflight audit -A")


def test_a_described_node_is_judged_as_a_node():
    text = ("Name: w1\nRoles: <none>\nLabels:  nvidia.com/gpu.count=8\n         nvidia.com/gpu.present=true\n"
            "Capacity:\n  nvidia.com/gpu:  7\nAllocatable:\n  nvidia.com/gpu:  7\n")
    assert "only 7 of the 8" in only(pasted(text), "gpus-not-offered")["message"]
    assert rules(pasted(text.replace("  7", "  8"))) == []


def test_not_knowing_whose_driver_it_is_favours_no_rare_cause():
    shown = preflight("explain", "-", stdin="Failed to allocate (error code system not yet initialized)!").stdout
    assert shown.index("fabric manager") < shown.index("VM") and "cause 3" in shown


def test_a_line_that_is_normal_at_the_start_explains_a_pod_that_is_said_to_crash():
    text = "It is in CrashLoopBackOff\nNVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."
    finding, = pasted(text)["findings"]
    assert (finding["severity"], finding["evidence"][0]["line"]) == ("error", 2)


def test_a_table_of_all_namespaces_gives_the_command_its_namespace():
    finding, = pasted("kube-system  nvidia-device-plugin-daemonset-x7k2p  0/1  CrashLoopBackOff  9  2d\n")["findings"]
    assert finding["fix"].endswith("pod/nvidia-device-plugin-daemonset-x7k2p -n kube-system")
