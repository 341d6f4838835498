"""A denial rests on what is true now, though a relay keeps every watch from hearing of it."""
import json
import re

import pytest

from harness import objects
from harness.control_plane import NODES, path_of
from harness.objects import cluster_policy, merged, nvidia_driver
from harness.relay import Relay
from harness.release import Release
from harness.verdicts import denial
from harness.wait import until

JOB = objects.workload("Job", objects.gpu_pod(runtimeClassName="nvidia"))


@pytest.fixture(scope="module")
def release(session_plane):
    with Release(session_plane, mode="strict", events=False) as installed:
        yield installed


@pytest.fixture
def relay(plane):
    with Relay(plane.address) as started:
        yield started


def watches(plane):
    series = r'^apiserver_longrunning_requests{.*,resource="(?:nodes|runtimeclasses|clusterpolicies|nvidiadrivers)"'
    return sum(map(int, re.findall(series + r".*} (\d+)$", plane.request("GET", "/metrics").text, re.MULTILINE)))


@pytest.fixture(scope="module")
def own_watches(session_plane, release):
    """Those of the API server itself."""
    return watches(session_plane)


@pytest.fixture
def lagging(plane, release, relay, own_watches, tmp_path):
    """Creates objects, and starts a webhook that knows them and whose watches bring nothing more."""
    def start(*existing):
        for subject in existing:
            plane.create(subject)
        kubeconfig = plane.write_kubeconfig(tmp_path / "kubeconfig", {"token": release.token}, relay.address)
        webhook = release.start(f"--kubeconfig={kubeconfig}")
        until(lambda: watches(plane) >= own_watches + 4, "the watches to open")
        relay.silence()
        return webhook
    yield start
    release.stop()


def pooled(name, pool):
    return merged(objects.ubuntu_node(name), {"metadata": {"labels": {"pool": pool}}})


def test_one_apply_narrows_a_driver_and_adds_another(plane, lagging):
    lagging(pooled("one", "a"), pooled("two", "b"), nvidia_driver("a"))
    second = nvidia_driver("b", nodeSelector={"pool": "b"})
    assert "driver-selector-overlap" in denial(plane.dry_run(second))
    both = {"apiVersion": "v1", "kind": "List", "items": [nvidia_driver("a", nodeSelector={"pool": "a"}), second]}
    plane.kubectl("apply", "-f", "-", stdin=json.dumps(both))
    assert "driver-selector-overlap" in denial(plane.dry_run(nvidia_driver("c")))


@pytest.mark.parametrize("obstacle, subject, rule", [
    (cluster_policy("first"), cluster_policy(), "policy-duplicate"),
    (objects.gpu_cluster(), cluster_policy(), "policy-duplicate"),
    (objects.runtime_class(handler="other"), cluster_policy(), "runtime-class-conflict"),
    (objects.debian_node(), cluster_policy(), "driver-image-missing"),
], ids=["policy", "GPUCluster", "RuntimeClass", "Node"])
def test_what_was_just_deleted_is_no_obstacle(plane, lagging, obstacle, subject, rule):
    lagging(objects.ubuntu_node(), obstacle)
    assert rule in denial(plane.dry_run(subject))
    plane.call("DELETE", path_of(obstacle))
    reply = plane.dry_run(subject)
    assert reply.ok and rule not in str(reply.warnings)


@pytest.mark.parametrize("provider", [objects.runtime_class(), cluster_policy()], ids=["class", "policy"])
def test_what_was_just_created_counts(plane, lagging, provider):
    lagging(objects.ubuntu_node())
    assert "runtime-class-missing" in denial(plane.dry_run(JOB))
    plane.create(provider)
    assert plane.dry_run(JOB).ok


def test_among_many_nodes_the_one_at_fault_is_read_and_the_age_of_the_rest_is_told(plane, lagging):
    lagging(*(objects.ubuntu_node(f"node-{index}") for index in range(40)), objects.debian_node())
    assert re.search(r"the Nodes is \d+ s old", denial(plane.dry_run(cluster_policy())))
    plane.call("DELETE", f"{NODES}/debian")
    assert plane.dry_run(cluster_policy()).ok


def test_an_api_server_that_does_not_answer_is_no_ground_and_no_time_out(plane, lagging, relay):
    webhook = lagging(objects.ubuntu_node(), cluster_policy("first"))
    relay.suspend()
    # A review that ran out of time would pass too, but without a warning.
    reply = plane.dry_run(cluster_policy())
    assert reply.ok and reply.warnings[0].startswith("policy-duplicate: not denied, because the objects")
    assert webhook.metric("gpu_preflight_not_denied_total", reason="unconfirmed") == 1
