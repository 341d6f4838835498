"""Whether a workload gets its GPU: at kubectl apply, on pools without nodes, and while it is Pending."""
import pytest

from harness import objects
from harness.release import Release
from harness.reports import errors, only, report, rules
from harness.tools import preflight
from harness.wait import until

NOW = "2026-12-01T12:00:00Z"
SNAPSHOT = {"apiVersion": "gpu-preflight/v1", "kind": "Snapshot", "time": NOW}
SERVING = objects.merged(objects.ubuntu_node(), {"status": {"allocatable": {"nvidia.com/gpu": "1"},
                                                            "capacity": {"nvidia.com/gpu": "1"}}})
SYSTEM_NODE = objects.merged(
    objects.running(objects.ubuntu_node("system", gpu=False), "Amazon Linux 2023.10.20260302", "amzn", "2023"),
    {"metadata": {"labels": {"karpenter.sh/nodepool": "system"}}})
NODE_CLASS = {"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": {"name": "gpu"},
              "spec": {"amiSelectorTerms": [{"alias": "bottlerocket@latest"}]}}


def pool(**spec):
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "burst"},
            "spec": {"template": {"spec": {
                "nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "gpu"},
                "requirements": [{"key": "node.kubernetes.io/instance-type", "operator": "In",
                                  "values": ["g6.xlarge"]}],
                **spec}}}}


def asking(**limits):
    pod = objects.gpu_pod("trainer")
    pod["spec"]["containers"][0]["resources"] = {"limits": {f"nvidia.com/{name}": n for name, n in limits.items()}}
    return objects.workload("Deployment", pod)


def test_kubectl_apply_warns_of_a_misspelt_resource_and_only_strict_denies(plane, cleanup):
    plane.create(SERVING)
    release = cleanup.enter_context(Release(plane))
    release.start()
    cleanup.callback(plane.kubectl, "delete", "deployment", "trainer", "--ignore-not-found")
    applied = plane.apply(asking(gpus=1))
    warning, = applied.stderr.splitlines()
    assert "nvidia.com/gpus" in warning and "ask for nvidia.com/gpu" in warning and "created" in applied.stdout
    plane.kubectl("delete", "deployment", "trainer")
    assert plane.apply(asking(gpu=1), "--dry-run=server").stderr == ""

    release.stop()
    release.upgrade(mode="strict")
    release.start()
    assert "no node has more than 1" in plane.dry_run(asking(gpu=8)).json["message"]


def test_the_chosen_class_reaches_new_gpu_pods_once_it_exists(plane, cleanup):
    plane.create(SERVING)
    cleanup.enter_context(Release(plane, injectRuntimeClass="nvidia")).start()

    def class_of(pod):
        return plane.dry_run(pod).json["spec"].get("runtimeClassName")
    assert class_of(objects.gpu_pod()) is None
    plane.create(objects.runtime_class())
    plane.create(objects.runtime_class("other"))
    until(lambda: plane.dry_run(objects.gpu_pod()).json.get("spec", {}).get("runtimeClassName") == "nvidia",
          "the class")
    assert class_of(objects.pod()) is None and class_of(objects.gpu_pod(runtimeClassName="other")) == "other"


def test_the_webhook_only_warns_of_a_plugin_that_would_run_nowhere(plane, cleanup):
    plane.create(objects.ubuntu_node())
    cleanup.enter_context(Release(plane)).start()
    plugin = objects.pod("plugin", nodeSelector={"gpu": "yes"})
    plugin["spec"]["containers"][0].update(name="nvidia-device-plugin-ctr", image="nvidia/k8s-device-plugin:v0.18.0")
    applied = plane.apply(objects.workload("DaemonSet", plugin), "--dry-run=server")
    assert "plugin-selects-no-node" in applied.stderr and "created" in applied.stdout


def test_a_repository_with_a_pool_needs_no_cluster(tmp_path):
    found = report("check", objects.write(tmp_path / "all.yaml", pool(), NODE_CLASS, asking(gpu=4),
                                          objects.cluster_policy(release="v26.7.0")))
    assert "no node or pool has more than 1" in only(found, "gpu-request-unmet")["message"]
    assert any("Bottlerocket" in finding["message"] and "burst" in finding["message"] for finding in found["findings"])


def test_the_webhook_never_denies_on_a_pool(serve, cluster):
    webhook = serve(cluster(pool(), NODE_CLASS, SYSTEM_NODE), "--mode=strict")
    for subject in (objects.cluster_policy(release="v26.7.0"), asking(gpu=4)):
        response = webhook.validate(subject)
        assert response["allowed"] and response["warnings"]


def test_plan_does_not_guess_from_the_cpu_nodes_of_a_cluster_that_scales(cluster):
    result = preflight("plan", cluster(SYSTEM_NODE))
    assert "--assume" in result.stdout + result.stderr and "enabled: false" not in result.stdout
    assumed = preflight("plan", cluster(SYSTEM_NODE), "--assume=gpu=L4", "--assume=os=ubuntu24.04")
    assert assumed.returncode == 0 and "enabled: false" not in assumed.stdout


PENDING = objects.merged(objects.gpu_pod("trainer"), {
    "metadata": {"namespace": "default", "creationTimestamp": "2026-12-01T08:00:00Z"},
    "status": {"conditions": [{"type": "PodScheduled", "status": "False", "message": "Insufficient nvidia.com/gpu"}]}})


def event(reason, message, component="karpenter"):
    return {"apiVersion": "v1", "kind": "Event", "metadata": {"name": reason, "namespace": "default"}, "type": "Normal",
            "involvedObject": {"kind": "Pod", "name": "trainer"}, "reason": reason, "message": message,
            "source": {"component": component}, "lastTimestamp": NOW}


def claim(created):
    waits = {"type": "Initialized", "status": "Unknown", "reason": "ResourceNotRegistered"}
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodeClaim",
            "metadata": {"name": "burst-a", "creationTimestamp": created, "labels": {"karpenter.sh/nodepool": "burst"}},
            "status": {"nodeName": "new", "conditions": [waits, *({"type": step, "status": "True"}
                                                                  for step in ("Launched", "Registered"))]}}


NOMINATED = event("Nominated", "Pod should schedule on: nodeclaim/burst-a")


@pytest.mark.parametrize("stored, fails, words", [
    ([pool(), NOMINATED, claim("2026-12-01T11:58:00Z")], False, "on its way"),
    ([pool(), NOMINATED, claim("2026-12-01T08:00:00Z")], True, "never offered its GPU (ResourceNotRegistered)"),
    ([pool(taints=[{"key": "sku", "effect": "NoSchedule"}]), event("FailedScheduling", "did not tolerate sku")], True,
     "no node can come for it: it does not tolerate the taint sku"),
    ([pool(), event("FailedScheduling", "all available instance types exceed limits")], False, "for now"),
    ([event("TriggeredScaleUp", "[{gpu 0->1 (max: 3)}]", "cluster-autoscaler")], False, "on its way"),
    ([event("NotTriggerScaleUp", "1 Insufficient nvidia.com/gpu", "cluster-autoscaler")], True, "no node can come")])
def test_a_pending_pod_under_an_autoscaler(cluster, stored, fails, words):
    found = report("explain", "pod/trainer", cluster(SNAPSHOT, SYSTEM_NODE, PENDING, *stored))
    assert rules(found) == ["workload-failing"] and bool(errors(found)) == fails
    assert words in found["findings"][0]["message"]
