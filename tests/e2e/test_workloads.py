"""Whether a workload gets its GPU: at kubectl apply, on pools without nodes, and while it is Pending."""
import json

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


def asking(spec=None, **limits):
    pod = objects.gpu_pod("trainer", **(spec or {}))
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


GPU_TAINT = {"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}


def tainted(taint, **labels):
    return objects.merged(SERVING, {"metadata": {"labels": labels}, "spec": {"taints": [taint]}})


def test_a_toleration_that_admission_adds_counts(serve, cluster):
    managed = tainted(GPU_TAINT, **{"cloud.google.com/gke-nodepool": "gpu"})
    assert "warnings" not in serve(cluster(managed), "--mode=strict").validate(asking(gpu=1))
    elsewhere = serve(cluster(tainted(GPU_TAINT)), "--mode=strict")
    response = elsewhere.validate(asking(gpu=1))
    assert response["allowed"] and "unless the API server adds a toleration" in response["warnings"][0]
    assert not elsewhere.validate(objects.gpu_pod())["allowed"]


@pytest.mark.parametrize("scheduling, said", [
    ({"tolerations": [{"key": "dedicated", "operator": "Exists"}]}, None), ({}, "does not tolerate"),
    ({"nodeSelector": {"disk": "hdd"}}, "nodeSelector matches no node")])
def test_the_scheduling_of_a_runtime_class_counts(cluster, scheduling, said):
    flag = cluster(tainted({"key": "dedicated", "effect": "NoSchedule"}),
                   {**objects.runtime_class(), "scheduling": scheduling})
    found = report("check", "-", flag, stdin=json.dumps(asking({"runtimeClassName": "nvidia"}, gpu=1)))
    assert said in only(found, "gpu-request-unmet")["message"] if said else rules(found) == []


@pytest.mark.parametrize("handlers, selector, injected", [
    (["runc", "nvidia"], {}, True), (["runc"], {}, False), (["runc", "nvidia"], {"disk": "hdd"}, False)])
def test_a_class_is_not_injected_where_it_would_stop_the_pod(serve, cluster, handlers, selector, injected):
    node = objects.merged(SERVING, {"metadata": {"labels": {"disk": "ssd"}},
                                    "status": {"runtimeHandlers": [{"name": name} for name in handlers]}})
    webhook = serve(cluster(node, {**objects.runtime_class(), "scheduling": {"nodeSelector": selector}}),
                    "--inject-runtime-class=nvidia")
    assert ("patch" in webhook.mutate(objects.gpu_pod(nodeSelector={"disk": "ssd"}))) == injected


@pytest.mark.parametrize("limits, denied", [({"nvidia.com/gpu": 1}, True), ({}, False)])
def test_only_a_container_with_a_gpu_is_denied_for_its_cuda(serve, cluster, limits, denied):
    labels = {"nvidia.com/gpu.product": "NVIDIA-GeForce-RTX-3090", "nvidia.com/cuda.driver-version.full": "570.124.06"}
    copier = {"name": "copy", "image": "nvidia/cuda:13.0.0-base", "resources": {"limits": limits}}
    webhook = serve(cluster(objects.merged(SERVING, {"metadata": {"labels": labels}})), "--mode=strict")
    assert webhook.validate(asking({"initContainers": [copier]}, gpu=1))["allowed"] != denied


@pytest.mark.parametrize("policy, found", [({"restartPolicy": "Always"}, ["gpu-request-unmet"]), ({}, [])])
def test_a_sidecars_gpu_adds_to_the_pods(cluster, policy, found):
    helper = {"name": "helper", "image": "helper", "resources": {"limits": {"nvidia.com/gpu": 1}}, **policy}
    given = json.dumps(asking({"initContainers": [helper]}, gpu=1))
    assert rules(report("check", "-", cluster(SERVING), stdin=given)) == found


@pytest.mark.parametrize("resource", ["nvidia.io/gpu", "nvdia.com/gpu", "nvidia/gpu"])
def test_a_slip_in_the_domain_is_found(cluster, resource):
    given = json.dumps(asking(gpu=1)).replace("nvidia.com/gpu", resource)
    assert only(report("check", "-", cluster(SERVING), stdin=given), "gpu-request-invalid")["fix"].endswith(
        "nvidia.com/gpu")


def selecting(key, *values, operator="In"):
    return {"key": key, "operator": operator, "values": list(values)}


GPU_NAME, SPOT = "karpenter.k8s.aws/instance-gpu-name", selecting("karpenter.sh/capacity-type", "spot")
L4_POOL = pool(requirements=[selecting("karpenter.k8s.aws/instance-family", "g6"), SPOT])


@pytest.mark.parametrize("stored, workload, said", [
    (L4_POOL, asking({"nodeSelector": {GPU_NAME: "l4"}}, gpu=4), None),
    (L4_POOL, asking({"nodeSelector": {GPU_NAME: "h100"}}, gpu=1), f"those have {GPU_NAME}=l4"),
    (L4_POOL, asking({"nodeSelector": {"node.kubernetes.io/instance-type": "g6.xlarge"}}, gpu=4), "more than 1"),
    (L4_POOL, asking({"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
        "nodeSelectorTerms": [{"matchExpressions": [{**SPOT, "operator": "NotIn"}]}]}}}}, gpu=1), "affinity"),
    (L4_POOL, asking(**{"mig-1g.5gb": 1}), "only nvidia.com/gpu"),
    ({**L4_POOL, "status": {"conditions": [{"type": "Ready", "status": "False"}]}}, asking(gpu=1), "is not Ready")])
def test_what_a_pool_can_launch(cluster, stored, workload, said):
    found = report("check", "-", cluster(SYSTEM_NODE, stored, NODE_CLASS), stdin=json.dumps(workload))
    assert said in only(found, "gpu-request-unmet")["message"] if said else rules(found) == []


def test_a_pool_of_another_vendors_gpus_has_no_stand_in(cluster):
    flag = cluster(objects.ubuntu_node(), pool(requirements=[selecting(GPU_NAME, "radeon-pro-v520")]), NODE_CLASS)
    assert report("plan", flag)["values"] == {}


@pytest.mark.parametrize("setting, runs", [("enabled = true", True), ("enabled = false", False),
                                           ("# enabled = false", True), ("[other]\nenabled = false", True)])
def test_bottlerockets_own_plugin_counts_unless_the_user_data_stops_it(cluster, setting, runs):
    data = f'token = "otter-3174"\n[settings.kubelet-device-plugins.nvidia]\n{setting}\n'
    plan = report("plan", cluster(SYSTEM_NODE, pool(), objects.merged(NODE_CLASS, {"spec": {"userData": data}})))
    assert ("devicePlugin" in plan["values"]) == runs and "otter" not in json.dumps(plan)


def test_a_repository_with_a_pool_needs_no_cluster(tmp_path):
    found = report("check", objects.write(tmp_path / "all.yaml", pool(), NODE_CLASS, asking(gpu=4),
                                          objects.cluster_policy(release="v26.7.0")))
    assert "no node or pool has more than 1" in only(found, "gpu-request-unmet")["message"]
    assert any("Bottlerocket" in finding["message"] and "burst" in finding["message"] for finding in found["findings"])


def test_the_labels_for_a_pool_go_into_its_template(cluster):
    found = report("check", "--operator-version=v26.7.0", "--set=driver.enabled=true",
                   cluster(SERVING, pool(), NODE_CLASS))
    advice = " ".join(remedy["text"] for finding in found["findings"] for remedy in finding["remedies"])
    assert "spec.template.metadata.labels of NodePool burst" in advice and "nodepool/" not in advice


def test_strict_spares_what_an_empty_pool_or_a_mended_gpu_could_serve(serve, cluster):
    managed = objects.merged(SERVING, {"metadata": {"labels": {"eks.amazonaws.com/nodegroup": "gpu"}}})
    response = serve(cluster(managed), "--mode=strict").validate(asking(gpu=8))
    assert response["allowed"] and "unless an empty node pool" in response["warnings"][0]
    unhealthy = objects.merged(SERVING, {"status": {"capacity": {"nvidia.com/gpu": "2"}}})
    assert "warnings" not in serve(cluster(unhealthy), "--mode=strict").validate(asking(gpu=2))


def test_a_class_is_not_injected_for_a_pool_that_lacks_its_handler(serve, cluster):
    other = {**objects.runtime_class(), "handler": "other"}
    webhook = serve(cluster(SYSTEM_NODE, pool(), NODE_CLASS, other), "--inject-runtime-class=nvidia")
    assert "patch" not in webhook.mutate(objects.gpu_pod())


def test_kai_is_judged_for_whole_gpus_and_noted_for_a_fraction(cluster):
    whole = asking({"schedulerName": "kai-scheduler"}, gpu=8)
    assert rules(report("check", "-", cluster(SERVING), stdin=json.dumps(whole))) == ["gpu-request-unmet"]
    fraction = objects.merged(objects.pod(), {"metadata": {"annotations": {"gpu-fraction": "0.5"}}})
    result = preflight("check", "-", cluster(SERVING), stdin=json.dumps(fraction))
    assert result.returncode == 0 and "asks a sharing scheduler" in result.stdout


def test_the_nearest_label_is_one_that_holds_the_wanted_value(cluster):
    nodes = [objects.merged(SERVING, {"metadata": {"name": name, "labels": {"model": model}}})
             for name, model in (("a", "NVIDIA-A10"), ("b", "NVIDIA-A100"))]
    given = json.dumps(asking({"nodeSelector": {"model": "A100"}}, gpu=1))
    assert only(report("check", "-", cluster(*nodes), stdin=given), "gpu-request-unmet")["fix"].endswith("=NVIDIA-A100")


def test_audit_warns_of_a_running_pod_whose_cuda_is_too_new(cluster):
    node = objects.merged(SERVING, {"metadata": {"labels": {"nvidia.com/cuda.driver-version.full": "570.124.06"}}})
    pod = objects.merged(objects.gpu_pod(nodeName=node["metadata"]["name"]), {
        "metadata": {"namespace": "default"}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}})
    pod["spec"]["containers"][0]["image"] = "nvidia/cuda:13.0.0-base"
    assert "cuda-too-new" in rules(report("audit", "-A", "--allow-empty", cluster(node, pod)))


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


def claim(created, step="Initialized", reason="ResourceNotRegistered", node="new"):
    conditions = [{"type": name, "status": "Unknown", "reason": reason} if name == step else
                  {"type": name, "status": "True"} for name in ("Launched", "Registered", "Initialized")]
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodeClaim",
            "metadata": {"name": "burst-a", "creationTimestamp": created, "labels": {"karpenter.sh/nodepool": "burst"}},
            "status": {"nodeName": node, "conditions": conditions}}


NOMINATED = event("Nominated", "Pod should schedule on: nodeclaim/burst-a")


@pytest.mark.parametrize("stored, fails, words", [
    ([pool(), NOMINATED, claim("2026-12-01T11:58:00Z")], False, "on its way"),
    ([pool(), NOMINATED, claim("2026-12-01T08:00:00Z")], True, "never offered its GPU (ResourceNotRegistered)"),
    ([pool(taints=[{"key": "sku", "effect": "NoSchedule"}]), event("FailedScheduling", "did not tolerate sku")], True,
     "no node can come for it: it does not tolerate the taint sku"),
    ([pool(), event("FailedScheduling", "all available instance types exceed limits")], False, "for now"),
    ([pool(), NOMINATED, claim(NOW, "Launched", "Unauthorized")], False, "could not launch"),
    ([pool(), NOMINATED, SERVING, claim("2026-12-01T01:00:00Z", None, node=SERVING["metadata"]["name"])], False,
     "which offers its GPUs"),
    ([pool(), NOMINATED, SERVING, claim("2026-12-01T01:00:00Z", reason="StartupTaintsExist",
                                        node=SERVING["metadata"]["name"])], True, "still takes no pods"),
    ([event("NotTriggerScaleUp", "1 node(s) had untolerated taint {sku: gpu}", "cluster-autoscaler")], True, "taint"),
    ([event("NotTriggerScaleUp", "1 max cluster nvidia-l4 limit reached", "cluster-autoscaler")], False, "for now"),
    ([event("FailedScaleUp", "Internal error", "cluster-autoscaler")], False, "for now"),
    ([event("IgnoredInScaleUp", "it's consuming a request", "cluster-autoscaler")], False, "ProvisioningRequest"),
    ([event("TriggeredScaleUp", "[{gpu 0->1 (max: 3)}]", "cluster-autoscaler")], False, "on its way"),
    ([event("NotTriggerScaleUp", "1 Insufficient nvidia.com/gpu", "cluster-autoscaler")], True, "no node can come")])
def test_a_pending_pod_under_an_autoscaler(cluster, stored, fails, words):
    found = report("explain", "pod/trainer", cluster(SNAPSHOT, SYSTEM_NODE, PENDING, *stored))
    assert rules(found) == ["workload-failing"] and bool(errors(found)) == fails
    assert words in found["findings"][0]["message"]
