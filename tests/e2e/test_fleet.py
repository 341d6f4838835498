"""status, the HTML report, and what the webhook reports of the GPU nodes."""
import json
import re

import pytest
import yaml

from harness import objects
from harness.paths import EXAMPLES
from harness.release import Release, render
from harness.reports import report, rules
from harness.stack import SNAPSHOT, daemon_set, fleet, node, pod, pool_node
from harness.tools import preflight, require, run
from harness.wait import until


def status(*flags):
    result = preflight("status", "--output=json", *flags)
    assert result.returncode == 0, result.stderr
    return {node["name"]: node for node in json.loads(result.stdout)["nodes"]}


def test_like_nodes_share_a_row_and_a_broken_one_has_its_own(cluster):
    flag = cluster(*fleet(12))
    result = preflight("status", flag)
    rows = [re.split(r"  +", line) for line in result.stdout.splitlines()]
    assert result.returncode == 0
    assert [row[0] for row in rows[1:5]] == ["inference (4)", "research (4)", "training (3)", "training-11"]
    assert rows[1][1:] == ["T4", "580.178.04", "ubuntu22.04", "-", "4", "3", "1", "ready"]
    assert rows[4][5:] == ["7 of 8", "6", "1", "1 GPU is missing"]
    assert rows[-1] == ["11 of 12 GPU nodes are ready. For the cause: gpu-preflight explain node/training-11"]
    assert preflight("status", "--nodes", flag).stdout.count("580.178.04") == len(status(flag)) == 12
    assert re.search(r"gpu +job-training-11 +6 nvidia.com/gpu +training-11", preflight("status", "--pods", flag).stdout)


def test_usage_is_unknown_without_the_pods_of_all_namespaces(cluster):
    found = status(cluster(SNAPSHOT, daemon_set(), pool_node("a", "p", "Tesla-T4", 2), pod()))["a"]
    assert (found["present"], found["used"], found["free"], found["state"]) == (2, None, None, "ready")


def offering(allocatable, capacity=None, version="v1.34.1", **labels):
    return node(labels={"nvidia.com/gpu.count": "4", **labels}, status={
        "allocatable": allocatable, "capacity": capacity or allocatable, "nodeInfo": {"kubeletVersion": version}})


GPU, FOUR_SHARES = "nvidia.com/gpu", {"nvidia.com/gpu.replicas": "4"}
DEVICE_CLASS = {"apiVersion": "resource.k8s.io/v1", "kind": "DeviceClass", "metadata": {"name": "gpu.nvidia.com"}}


def resource_slice(generation):
    return {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceSlice", "metadata": {"name": f"a-{generation}"},
            "spec": {"driver": "gpu.nvidia.com", "nodeName": "a", "pool": {"generation": generation},
                     "devices": [{"name": f"gpu-{index}"} for index in range(4)]}}


@pytest.mark.parametrize("stored, present, state", [
    ([offering({GPU: "4"}, {GPU: "16"}, **FOUR_SHARES)], 1, "missing-gpus"),
    ([offering({GPU: "4"}, **{"nvidia.com/gpu.count": "2", "cloud.google.com/gke-max-shared-clients-per-gpu": "4"})],
     1, "missing-gpus"),
    ([offering({"aliyun.com/gpu-mem": "60"})], None, "ready"),
    ([offering({})], None, "unknown"), ([offering({GPU: "0"})], 0, "missing-gpus"),
    ([offering({}, version="v1.31.0")], 0, "missing-gpus"),
    ([DEVICE_CLASS, offering({GPU: "0"}, {GPU: "4"})], 0, "missing-gpus"),
    ([DEVICE_CLASS, offering({}), resource_slice(2), resource_slice(1)], 4, "ready")])
def test_the_gpus_of_a_node_are_counted_or_unknown(cluster, stored, present, state):
    found = status(cluster(*stored))["a"]
    assert (found["present"], found["state"]) == (present, state)


@pytest.mark.parametrize("plugin, state", [(True, "missing-gpus"), (False, "unknown")])
def test_beside_dra_the_operators_label_counts_only_while_its_plugin_is_on(serve, cluster, plugin, state):
    labelled = offering({}, **{"nvidia.com/gpu.deploy.device-plugin": "true"})
    webhook = serve(cluster(DEVICE_CLASS, labelled, objects.cluster_policy(devicePlugin={"enabled": plugin})))
    until(lambda: webhook.metric("gpu_preflight_gpu_nodes", state=state) == 1, "the node's state")


def test_usage_counts_sidecars_and_says_what_it_leaves_out(cluster):
    asks = {"name": "main", "image": "trainer", "resources": {"limits": {GPU: "1"}}}
    user = pod(asks, owner="job", kind="Job", initContainers=[{**asks, "name": "side", "restartPolicy": "Always"}])
    flag = cluster(node(gpus=8, spec={"unschedulable": True}), user)
    assert status(flag)["a"]["used"] == 2
    assert "pods of namespace gpu alone" in preflight("status", flag).stdout
    assert '"25% used"' in preflight("status", "--output=html", flag).stdout


def in_browser(page, folder, script, *flags):
    """What a script, which the page's own policy would forbid, finds in the page."""
    (folder / "page.html").write_text(page)
    (folder / "frame.html").write_text(
        '<iframe src="page.html" width="375" onload="const page = this.contentDocument;'
        f' document.title = JSON.stringify({script})"></iframe>')
    dom = run(require("chromium"), "--headless", "--no-sandbox", "--allow-file-access-from-files", "--dump-dom",
              "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
              f"--user-data-dir={folder}/profile", *flags, f"file://{folder}/frame.html").stdout
    return json.loads(re.search("<title>(.*)</title>", dom)[1].replace("&lt;", "<").replace("&gt;", ">"))


@pytest.mark.parametrize("command, count", [("status", 3), ("audit", 500)])
def test_the_page_fits_a_phone_and_keeps_users_text_as_text(cluster, tmp_path, command, count):
    hostile = "<img src=x>"
    stored = fleet(count) + [pool_node("odd", hostile, "Tesla-T4", 1)]
    page = preflight(command, "--output=html", cluster(*stored)).stdout
    seen = in_browser(page, tmp_path, """{
        nodes: page.querySelectorAll('.node').length, broken: page.querySelector('.node.broken').innerText,
        outside: page.querySelectorAll('[src], [href], script').length, text: page.body.innerText,
        scrolls: [page.documentElement, page.querySelector('.wide')].some(part => part.scrollWidth > 375)}""")
    assert (seen["nodes"], seen["outside"], seen["scrolls"]) == (count + 1, 0, False)
    assert seen["broken"] == f"✕ training-{count - 1:02}"
    assert hostile in seen["text"] and "gpus-not-offered" in seen["text"]


def offer(plane, name, count):
    amounts = {"nvidia.com/gpu": str(count)}
    plane.kubectl("patch", "node", name, "--subresource=status", "--type=merge", "--patch",
                  json.dumps({"status": {"capacity": amounts, "allocatable": amounts}}))


def test_a_node_that_loses_its_gpus_is_reported_until_it_recovers(plane, cleanup):
    for name in "ab":
        plane.create(pool_node(name, "p", "Tesla-T4", 4))
    webhook = cleanup.enter_context(Release(plane)).start("--missing-gpus-after=2")
    live = f"--kubeconfig={plane.kubeconfig}"
    until(lambda: webhook.metric("gpu_preflight_gpu_nodes", state="ready") == 2, "both nodes")

    offer(plane, "a", 1)
    until(lambda: webhook.metric("gpu_preflight_node_missing_gpus", node="a") == 3, "the metric")
    assert webhook.metric("gpu_preflight_gpu_nodes", state="missing-gpus") == 1
    assert (status(live)["a"]["present"], status(live)["a"]["expected"], status(live)["b"]["used"]) == (1, 4, 0)
    until(lambda: "gpu-preflight explain node/a" in plane.kubectl("describe", "node", "a").stdout, "the Event")

    offer(plane, "a", 4)
    until(lambda: webhook.metric("gpu_preflight_gpu_nodes", state="ready") == 2, "the recovery")
    assert webhook.metric("gpu_preflight_node_missing_gpus") == 0 and status(live)["a"]["state"] == "ready"
    offer(plane, "a", 0)
    until(lambda: "0 of its 4 GPUs" in plane.kubectl("describe", "node", "a").stdout, "an Event of the next outage")


def test_status_does_without_the_right_to_list_pods(plane, tmp_path):
    plane.create(pool_node("a", "p", "Tesla-T4", 4))
    limited = plane.limited_kubeconfig(tmp_path / "kubeconfig", "viewer", "nodes")
    assert status(f"--kubeconfig={limited}")["a"]["used"] is None


def test_nodes_that_may_not_be_listed_are_unknown_and_not_none(plane, tmp_path):
    def shown(kubeconfig, output):
        return preflight("status", f"--kubeconfig={kubeconfig}", f"--output={output}").stdout
    assert json.loads(shown(plane.kubeconfig, "json"))["nodes"] == []
    assert "No node shows an NVIDIA GPU" in shown(plane.kubeconfig, "html")
    limited = plane.limited_kubeconfig(tmp_path / "kubeconfig", "pod-viewer", "pods")
    found = json.loads(shown(limited, "json"))
    assert found["nodes"] is None and "Nodes" in found["whyNoNodes"]
    assert all("The GPU nodes are unknown" in shown(limited, output) for output in ("text", "html"))


def test_audit_uses_the_rules_and_waivers_of_the_installed_webhook(plane, cleanup):
    own = yaml.safe_load((EXAMPLES / "rules.yaml").read_text())
    plane.create(objects.ubuntu_node())
    policy = objects.cluster_policy(toolkit={"version": "v1.17.5"})
    policy["metadata"]["annotations"] = {"gpu-preflight/ignore": own["rules"][0]["id"]}
    plane.create(policy)
    live = f"--kubeconfig={plane.kubeconfig}"
    assert {"waiver-unknown", "toolkit-vulnerable"} <= set(rules(report("audit", live)))
    cleanup.enter_context(Release(plane, rules=own, ignore=["toolkit-vulnerable"]))
    assert not {"waiver-unknown", "toolkit-vulnerable"} & set(rules(report("audit", live)))


def test_the_alerts_fire_only_when_they_should(tmp_path):
    chart = next(one for one in render(prometheusRule={"enabled": True}) if one["kind"] == "PrometheusRule")
    for rule in chart["spec"]["groups"][0]["rules"]:
        del rule["annotations"]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(chart["spec"]))

    def case(series, alert, at, *labels):
        expected = [{"exp_labels": {"severity": "warning", **more}} for more in labels]
        return {"interval": "1m",
                "input_series": [{"series": name, "values": values} for name, values in series.items()],
                "alert_rule_test": [{"eval_time": at, "alertname": alert, "exp_alerts": expected}]}
    missing, age = 'gpu_preflight_node_missing_gpus{node="a"}', "gpu_preflight_cluster_state_age_seconds"
    lost, stale = "GpuPreflightNodeMissingGpus", "GpuPreflightClusterViewStale"
    (tmp_path / "test.yaml").write_text(yaml.safe_dump({"rule_files": ["rules.yaml"], "tests": [
        case({missing: "2x60"}, lost, "50m", {"node": "a"}), case({missing: "2x30 stale"}, lost, "50m"),
        case({age: "20x60"}, stale, "30m"), case({age: "0+60x60"}, stale, "30m", {}), case({}, stale, "30m", {}),
        case({age: "20x60", 'gpu_preflight_kind_known{kind="Node"}': "0x60"}, stale, "30m", {})]}))
    assert "SUCCESS" in run(require("promtool"), "test", "rules", "test.yaml", cwd=tmp_path).stdout
