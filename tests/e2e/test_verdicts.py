"""What an update answers for, and that check and the webhook agree, on a real API server."""
import json

import pytest

from harness import objects, reports
from harness.control_plane import POLICIES, path_of
from harness.objects import cluster_policy, env, gpu_cluster, merged, nvidia_driver, toolkit_env
from harness.release import Release
from harness.tools import preflight
from harness.verdicts import add_nodes, denial, wait_admitted, wait_denied

POLICY = f"{POLICIES}/cluster-policy"
IGNORE = "gpu-preflight/ignore"
BRANCHES = {"id": "approved-branches", "severity": "error", "path": "spec.driver.version",
            "when": {"on": ["driver"], "settingsNot": {"driver.version": ["550.*", "580.*"]}},
            "message": "driver {driver} is not approved", "fix": "use a 550 or 580 driver"}


@pytest.fixture(scope="module")
def release(session_plane):
    with Release(session_plane, rules=[BRANCHES]) as installed:
        yield installed


@pytest.fixture
def start(release, plane, tmp_path):
    """The chart's ConfigMap stands in for the volume that a kubelet would mount."""
    def started():
        maps = plane.get("/api/v1/namespaces/gpu-preflight/configmaps")["items"]
        text, = (found["data"]["rules.yaml"] for found in maps if "rules.yaml" in found.get("data", {}))
        (tmp_path / "rules.yaml").write_text(text)
        return release.start(mounted={"/etc/gpu-preflight/files": tmp_path})
    yield started
    release.stop()


def live(plane, subject):
    return reports.check(subject, "--live", env=plane.env)


def test_a_rule_from_the_chart_denies_and_is_waived(plane, start):
    start()
    older = cluster_policy(driver={"version": "535.183.06"})
    assert "[approved-branches]" in denial(plane.dry_run(older))
    assert "use a 550 or 580 driver" in denial(plane.dry_run(nvidia_driver(version="535.183.06")))
    assert plane.dry_run(merged(older, {"metadata": {"annotations": {IGNORE: "approved-branches"}}})).ok


def test_a_gpu_cluster_is_judged(plane, start):
    start()
    assert "[field-invalid]" in denial(plane.dry_run(gpu_cluster(draDriver={"imagePullPolicy": "always"})))
    gates = {"DynamicMIG": True, "MPSSupport": True}
    assert "Warning: dra-unsupported" in plane.apply(gpu_cluster(draDriver={"featureGates": gates})).stderr
    wait_denied(plane, cluster_policy(), "policy-duplicate")


def test_the_operator_may_always_edit_its_finalizer(plane, start):
    broken = plane.create(gpu_cluster(draDriver={"imagePullPolicy": "always"}))
    start()
    for finalizers in (["gpucluster.nvidia.com/dra-resourceclaim"], None):
        assert plane.request("PATCH", path_of(broken), {"metadata": {"finalizers": finalizers}}).ok


def test_a_warning_that_becomes_an_error_is_new(plane, start):
    start()
    add_nodes(plane, objects.k3s_node())
    plane.apply(cluster_policy(toolkit={"env": env(RUNTIME_RESTART_MODE="none", MINE="1")}))
    assert "CONTAINERD_SOCKET" not in toolkit_env(plane.get(POLICY))
    plane.apply(cluster_policy(toolkit={"env": env(MINE="1")}))
    assert toolkit_env(plane.get(POLICY)) == {"MINE": "1", **objects.K3S_ENV}


def test_a_repair_can_be_undone_once_a_stock_node_has_joined(plane, start):
    start()
    add_nodes(plane, objects.k3s_node())
    plane.apply(cluster_policy())
    assert toolkit_env(plane.get(POLICY)) == objects.K3S_ENV
    add_nodes(plane, objects.ubuntu_node())
    plane.call("PATCH", POLICY, [{"op": "remove", "path": "/spec/toolkit/env"}])
    assert toolkit_env(plane.get(POLICY)) == {}


def test_check_and_the_webhook_excuse_the_same_stored_fault(plane, start):
    plane.create(cluster_policy())
    start()
    add_nodes(plane, objects.debian_node())
    unrelated = cluster_policy(gfd={"enabled": False})
    assert reports.only(live(plane, unrelated), "driver-image-missing")["severity"] == "warning"
    plane.apply(unrelated)
    another = cluster_policy(driver={"version": "550.54.15"})
    assert reports.errors(live(plane, another)) == ["driver-image-missing"]
    assert "[driver-image-missing]" in plane.apply(another, check=False).stderr


def test_check_and_the_webhook_honour_a_waiver_on_the_stored_object(plane, start):
    start()
    plane.apply(cluster_policy())
    plane.kubectl("annotate", "clusterpolicy", "cluster-policy", f"{IGNORE}=driver-image-missing")
    add_nodes(plane, objects.debian_node())
    another = cluster_policy(driver={"version": "550.54.15"})
    report = live(plane, another)
    assert "driver-image-missing" not in reports.rules(report)
    assert [entry["rule"] for entry in report["waived"]] == ["driver-image-missing"]
    assert "1 waived" in preflight("check", "-", "--live", stdin=json.dumps(another), env=plane.env).stdout
    plane.apply(another)


def test_the_order_that_check_gives_is_one_that_the_webhook_admits(plane, start, tmp_path):
    def selecting(name, pool):
        return nvidia_driver(name, nodeSelector={"pool": pool})

    start()
    add_nodes(plane, *(merged(objects.ubuntu_node(pool), {"metadata": {"labels": {"pool": pool}}}) for pool in "ab"))
    plane.create(selecting("first", "a"))
    plane.create(selecting("second", "b"))
    wait_denied(plane, selecting("third", "b"), "driver-selector-overlap")
    assert plane.apply(selecting("first", "b"), check=False).returncode == 1
    swapped = objects.write(tmp_path / "swapped.yaml", selecting("first", "b"), selecting("second", "a"))
    report = reports.report("check", swapped, "--live", env=plane.env)
    assert reports.errors(report) == []
    fixes = {finding["fix"] for finding in report["findings"] if finding["rule"] == "driver-apply-order"}
    assert len(fixes) == 1 and "second with a nodeSelector that matches no node, then first, then second" in fixes.pop()
    plane.apply(selecting("second", "none"))
    wait_admitted(plane, selecting("third", "b"))
    plane.apply(selecting("first", "b"))
    wait_admitted(plane, selecting("third", "a"))
    plane.apply(selecting("second", "a"))
