"""The chart's life on a real API server."""
import pytest

from harness import objects
from harness.control_plane import POLICIES, ControlPlane
from harness.objects import K3S_SOCKET, cluster_policy, env, merged, toolkit_env
from harness.paths import CHART, RELEASED_VALUES, ROOT
from harness.release import MUTATING, NAME, SECRET, VALIDATING, Release, render
from harness.tools import preflight
from harness.verdicts import add_nodes, denial, reaches, wait_denied
from harness.wait import until

POLICY = f"{POLICIES}/cluster-policy"


def test_from_an_empty_cluster_to_a_denial_with_the_crd_installed_afterwards(tmp_path):
    with ControlPlane(tmp_path) as plane, Release(plane) as release:
        webhook = release.start()
        add_nodes(plane, objects.kind_node())
        plane.install_crds()
        assert "driver-image-missing" in denial(plane.dry_run(cluster_policy()))
        plane.create(cluster_policy(driver={"enabled": False}))
        until(lambda: not webhook.validate(cluster_policy("second", driver={"enabled": False}))["allowed"],
              "the new kind to be watched")


@pytest.mark.parametrize("helm", ["helm", "helm3"])
def test_upgrade_keeps_the_bundle_and_uninstall_leaves_nothing_that_blocks(plane, cleanup, helm):
    release = cleanup.enter_context(Release(plane, helm))
    release.start()
    add_nodes(plane, objects.k3s_node())
    plane.create(cluster_policy())
    bundles = release.bundles()
    assert len(bundles) == 1 and "" not in bundles
    # With no replica running, only Helm can have kept it.
    release.stop()
    release.upgrade(replicas=3)
    assert release.bundles() == bundles
    release.helm("rollback", NAME)
    assert release.bundles() == bundles

    release.helm("uninstall", NAME)
    assert [plane.request("GET", path).status for path in (MUTATING, VALIDATING)] == [404, 404]
    assert toolkit_env(plane.get(POLICY)) == objects.K3S_ENV
    until(lambda: plane.request("PATCH", POLICY, {"spec": {"toolkit": {"env": None}}}).ok, "the policy to be free")


@pytest.mark.parametrize("helm", ["helm", "helm3"])
def test_a_rollout_from_warn_mode_and_back(plane, cleanup, helm):
    release = cleanup.enter_context(Release(plane, helm, mode="warn"))
    plane.create(objects.kind_node())
    release.start()
    reply = plane.dry_run(cluster_policy())
    assert reply.ok and reply.warnings[0].startswith("driver-image-missing: ")

    release.stop()
    release.upgrade(mode="enforce")
    release.start()
    wait_denied(plane, cluster_policy(), "driver-image-missing")
    until(lambda: len(release.bundles()) == 1, "the new entry to get the bundle")

    release.upgrade(mode="warn")
    assert {entry["failurePolicy"] for entry in plane.get(MUTATING)["webhooks"]} == {"Ignore"}


def test_values_reach_the_verdict(plane, cleanup):
    release = cleanup.enter_context(Release(plane, mode="strict", repair=False, ignore=["driver-version-malformed"]))
    plane.create(objects.k3s_node())
    release.start()
    message = denial(plane.dry_run(cluster_policy(driver={"version": "550.9"})))
    assert "containerd-socket" in message and "driver-version-malformed" not in message
    job = objects.workload("Job", objects.gpu_pod(runtimeClassName="nvidia"))
    assert "runtime-class-missing" in denial(plane.dry_run(job))


def test_failure_policy_fail_blocks_only_changes_to_a_spec(plane, cleanup):
    plane.create(cluster_policy())
    cleanup.enter_context(Release(plane, failurePolicy="Fail"))
    until(lambda: "failed calling webhook" in plane.dry_run(objects.nvidia_driver()).text, "the registration")
    assert plane.request("PATCH", POLICY, {"spec": {"gfd": {"enabled": False}}}).status == 500
    assert plane.request("PATCH", POLICY, {"metadata": {"labels": {"team": "a"}}}).ok
    assert plane.dry_run(objects.toolkit_pod("any")).ok
    assert plane.request("DELETE", POLICY).ok


def test_the_entry_that_fails_closed_copes_with_any_shape(plane, cleanup):
    cleanup.enter_context(Release(plane))
    odd_toolkits = [None, 1, "x", [], {}, {"enabled": "no"}, {"env": None}, {"env": "x"}, {"env": {"name": "x"}},
                    {"env": [None, 1, [], {}, {"name": None, "value": []}, {"name": "CONTAINERD_SOCK"}]}]
    odd_specs = [{}, {"cdi": None}, {"cdi": 1}, {"cdi": {"nriPluginEnabled": "x"}}]
    odd_specs += [{"toolkit": toolkit} for toolkit in odd_toolkits]

    def replace_spec(old, new):
        plane.request("DELETE", POLICY)
        plane.create({**cluster_policy(), "spec": old})
        return plane.request("PATCH", POLICY, [{"op": "replace", "path": "/spec", "value": new}])

    repaired = {"toolkit": {"env": env(CONTAINERD_SOCKET=K3S_SOCKET)}}
    until(lambda: not replace_spec(repaired, {}).ok, "the registration")
    for spec in odd_specs:
        assert replace_spec(spec, {"gfd": {}, **spec}).ok, spec
        assert "failed calling webhook" in replace_spec(repaired, spec).text, spec
    for name, value in objects.MICROK8S_ENV.items():
        assert "failed calling webhook" in replace_spec({"toolkit": {"env": env(**{name: value})}}, {}).text
    assert replace_spec({"toolkit": {"env": env(CONTAINERD_SOCKET="/run/mine.sock")}}, {}).ok


def test_the_account_can_touch_only_what_is_its_own(plane, cleanup):
    release = cleanup.enter_context(Release(plane))
    release.start()
    secrets, configurations = SECRET.rsplit("/", 1)[0], VALIDATING.rsplit("/", 1)[0]
    label = {"metadata": {"labels": {"touched": "yes"}}}
    for collection in (secrets, configurations):
        plane.call("POST", collection, {"metadata": {"name": "other"}})
        cleanup.callback(plane.call, "DELETE", f"{collection}/other")

    assert plane.request("GET", SECRET, token=release.token).ok
    assert plane.request("PATCH", VALIDATING, label, release.token).ok
    for method, path, body in [
        ("GET", f"{secrets}/other", None), ("GET", secrets, None), ("GET", "/api/v1/secrets", None),
        ("POST", secrets, {"metadata": {"name": "new"}}), ("PATCH", f"{configurations}/other", label),
        ("POST", configurations, {"metadata": {"name": "new"}}), ("DELETE", VALIDATING, None),
        ("GET", "/api/v1/pods", None), ("GET", "/api/v1/configmaps", None), ("PATCH", POLICY, label),
        ("PATCH", "/api/v1/nodes/any", label),
        ("DELETE", "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims/any", None),
    ]:
        assert plane.request(method, path, body, release.token).status == 403, (method, path)


def test_the_pod_meets_the_restricted_standard(plane):
    enforced = {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}
    plane.create(merged(objects.namespace("restricted"), enforced))
    there = {"metadata": {"namespace": "restricted"}}
    assert "violates PodSecurity" in plane.dry_run(merged(objects.pod(), there)).text
    deployment, = [item for item in render(catalog="{}") if item["kind"] == "Deployment"]
    reply = plane.dry_run(merged(objects.pod(**deployment["spec"]["template"]["spec"]), there))
    assert reply.ok, reply.text


def test_the_api_server_accepts_the_options(plane, cleanup):
    cleanup.enter_context(Release(
        plane, hostNetwork=True, podDisruptionBudget={"enabled": True}, catalog="{}", tolerations=[{"key": "a"}],
        networkPolicy={"enabled": True, "webhookFrom": [{"ipBlock": {"cidr": "192.0.2.0/28"}}]},
        registry={"hosts": ["registry.example.test"], "configSecret": "pull", "httpsProxy": "http://proxy.test:3128"}))
    kinds = "deployments,configmaps,networkpolicies,poddisruptionbudgets"
    assert len(plane.kubectl("get", kinds, NAME, "-n", NAME, "-o", "name").stdout.split()) == 4


def test_install_yaml_applies_to_an_empty_cluster(tmp_path):
    with ControlPlane(tmp_path) as plane:
        assert plane.kubectl("apply", "-f", ROOT / "deploy" / "install.yaml").stderr == ""
        assert plane.dry_run(objects.gpu_pod()).ok


def test_kubernetes_1_24(tmp_path):
    with ControlPlane(tmp_path, apiserver="kube-apiserver-1.24") as plane, \
            Release(plane, "helm3", failurePolicy="Fail") as release:
        plane.install_crds()
        webhook = release.start()
        add_nodes(plane, objects.k3s_node())
        assert webhook.metric("gpu_preflight_kind_known", kind="ResourceClaim") == 0
        assert not webhook.log("watch failed")
        assert "driver-version-malformed" in denial(plane.dry_run(cluster_policy(driver={"version": "550.9"})))
        assert toolkit_env(plane.create(cluster_policy())) == objects.K3S_ENV

        labels = {"app": "nvidia-driver-daemonset", "app.kubernetes.io/managed-by": "gpu-operator",
                  "app.kubernetes.io/component": "nvidia-driver"}
        for chosen in [labels] + [{key: value} for key, value in labels.items()]:
            assert reaches(plane, webhook, merged(objects.pod(), {"metadata": {"labels": chosen}})) == 2, chosen
        for subject in (objects.pod(), objects.gpu_pod(), objects.workload("Deployment", objects.gpu_pod())):
            assert reaches(plane, webhook, subject) == 0

        release.stop()
        assert plane.request("PATCH", POLICY, {"spec": {"toolkit": {"env": None}}}).ok


@pytest.mark.parametrize("helm", ["helm", "helm3"])
@pytest.mark.parametrize("released", RELEASED_VALUES, ids=lambda path: path.stem)
def test_an_upgrade_that_reuses_a_released_charts_values_rolls_out_and_has_the_new_defaults(
        plane, cleanup, tmp_path, helm, released):
    def run_helm(*args):
        return plane.helm(*args, "--namespace=upgraded", program=helm)

    def workloads():
        return {item["kind"]: item["spec"]["template"]["spec"]
                for item in objects.load(run_helm("get", "manifest", "ours").stdout)
                if "template" in item.get("spec", {})}
    # Helm keeps only the values of the chart that it upgrades from.
    objects.write(tmp_path / "Chart.yaml", {"apiVersion": "v2", "name": "gpu-preflight", "version": "0.1.0"})
    (tmp_path / "values.yaml").write_text(released.read_text())
    run_helm("install", "ours", tmp_path, "--create-namespace", "--set=image.repository=example")
    cleanup.callback(run_helm, "uninstall", "ours")

    run_helm("upgrade", "ours", CHART, "--reuse-values", "--set=probe.enabled=true")
    upgraded = workloads()
    assert upgraded["Deployment"]["containers"][0]["image"] == "example:" + preflight("--version").stdout.split()[1]
    assert not upgraded["Deployment"]["containers"][0]["image"].endswith(":0.1.0")
    run_helm("upgrade", "ours", CHART, "--reset-values", "--set=image.repository=example,probe.enabled=true")
    assert upgraded["DaemonSet"] == workloads()["DaemonSet"]
