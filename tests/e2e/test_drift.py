"""serve judges the stored policies again when the cluster changes."""
import pytest

from harness import objects
from harness.control_plane import NODES
from harness.release import Release
from harness.verdicts import add_nodes
from harness.wait import until

EVENTS = "/api/v1/namespaces/default/events"


@pytest.fixture
def replicas(plane, cleanup):
    release = cleanup.enter_context(Release(plane))
    return [release.start(), release.spawn("--listen=127.0.0.1:0").wait_ready()]


def events(plane, policy):
    return plane.get(f"{EVENTS}?fieldSelector=involvedObject.uid={policy['metadata']['uid']}")["items"]


def wait_gauge(replicas, rule, value):
    for replica in replicas:
        until(lambda: replica.metric("gpu_preflight_stored_findings", rule=rule, severity="error") == value, rule)


def event_writes(plane):
    counters = plane.request("GET", "/metrics").text.splitlines()
    return sum(float(line.split()[-1]) for line in counters
               if line.startswith("apiserver_request_total") and 'resource="events"' in line and "LIST" not in line)


def announced(plane, policy):
    return sorted((event["message"].split(":")[0], event["count"]) for event in events(plane, policy))


def test_a_debian_node_raises_the_gauge_and_exactly_one_event(plane, replicas):
    add_nodes(plane, objects.ubuntu_node())
    policy = plane.create(objects.cluster_policy())
    plane.create(objects.debian_node())
    wait_gauge(replicas, "driver-image-missing", 1)
    wait_gauge(replicas, "driver-mixed-os", 1)
    until(lambda: events(plane, policy), "the Event")
    assert "550.90.07-debian12" in plane.kubectl("describe", "clusterpolicy").stdout

    written = event_writes(plane)
    plane.create(objects.debian_node("another"))
    plane.call("DELETE", f"{NODES}/debian")
    plane.call("DELETE", f"{NODES}/another")
    wait_gauge(replicas, "driver-image-missing", 0)
    wait_gauge(replicas, "driver-mixed-os", 0)
    assert event_writes(plane) == written and announced(plane, policy) == [("driver-image-missing", 1)]

    plane.create(objects.debian_node())
    until(lambda: announced(plane, policy) == [("driver-image-missing", 2)], "the Event to be renewed")


def test_mixed_systems_that_both_have_images_get_their_own_event(plane, replicas):
    add_nodes(plane, objects.ubuntu_node())
    policy = plane.create(objects.cluster_policy())
    plane.create(objects.debian_node())
    plane.create(objects.running(objects.ubuntu_node("focal"), "Ubuntu 20.04.6", "ubuntu", "20.04"))
    until(lambda: announced(plane, policy) == [("driver-image-missing", 1), ("driver-mixed-os", 1)], "both Events")
