"""Advice that must hold in front of the real operator, and configs that its programs would refuse."""
import json

import pytest
import yaml

from harness import objects
from harness.reports import errors, only, report, rules
from harness.tools import preflight
from test_plan import node, notes, rendered

ONE_REPLICA = """version: v1
sharing:
  timeSlicing:
    resources:
      - name: nvidia.com/gpu
        replicas: 1
"""
SELECTED = {"devicePlugin": {"config": {"name": "sharing", "default": "any"}}}


def labelled(subject, labels):
    return objects.merged(subject, {"metadata": {"labels": labels}})


def release(values, **spec):
    return {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease",
            "metadata": {"name": "gpu-operator", "namespace": "gpu-operator"},
            "spec": {"chart": {"spec": {"chart": "gpu-operator", "version": "v26.7.0"}}, "values": values, **spec}}


def config_map(text):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "sharing", "namespace": "gpu-operator"},
            "data": {"any": text}}


class BlockDumper(yaml.SafeDumper):
    def represent_scalar(self, tag, value, style=None):
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def written(path, *documents):
    path.write_text(yaml.dump_all(documents, Dumper=BlockDumper))
    return path


def line_of(finding, path):
    return path.read_text().splitlines()[finding["line"] - 1].strip()


def check_values(values, *flags):
    return report("check", "--values", "-", "--operator-version", "v26.7.0", *flags, stdin=json.dumps(values))


def test_no_remedy_labels_the_odd_node_out_without_nvidiadrivers(cluster):
    found = check_values({}, cluster(node("a", working=True), node("b", working=True), objects.debian_node()))
    assert sorted(errors(found)) == ["driver-image-missing", "driver-mixed-os"]
    for rule in errors(found):
        remedies = only(found, rule)["remedies"]
        assert "nvidiaDriverCRD.enabled=true" in remedies[0]["text"] and "evicts GPU pods" in remedies[0]["effect"]
        assert all("nvidiaDriverCRD" in remedy["text"] for remedy in remedies if "gpu.deploy" in remedy["text"])


def test_plan_gives_each_system_its_driver_before_nfd_has_run(cluster):
    bare = [objects.merged(made, {"metadata": {"labels": None}}) for made in (node("a"), objects.debian_node())]
    assert report("plan", cluster(*bare))["values"]["driver"]["nvidiaDriverCRD"] == {"enabled": True}


@pytest.mark.parametrize("own, selector", [(True, "pool"), (False, "kubernetes.io/hostname")])
def test_pools_are_selected_by_labels_that_survive_an_update(cluster, own, selector):
    nodes = [labelled(node(name, model), {objects.KERNEL_LABEL: f"5.15.0-{number}-generic", "a-rack": name,
                                          "kubernetes.io/hostname": name, "driver-branch": model})
             for name, model, number in (("a", "k80", 100), ("b", "h100", 139))]
    for made in [] if own else nodes:
        del made["metadata"]["labels"]["pool"], made["metadata"]["labels"]["a-rack"]
    plan = report("plan", cluster(*nodes))
    assert [list(pool["spec"]["nodeSelector"]) for pool in plan["values"]["extraObjects"]] == [[selector]] * 2
    assert ("label of your own" in notes(plan["steps"][0])) != own


def test_on_talos_the_namespace_comes_first(cluster):
    talos = objects.running(node("a"), "Talos (v1.13.8)", "talos", "v1.13.8")
    first, second = report("plan", cluster(talos))["steps"][0]["commands"]
    assert first.startswith("kubectl create namespace gpu-operator") and first.endswith("enforce=privileged")
    assert second.startswith("helm install")


def test_a_patch_that_the_catalog_lacks_is_planned_under_its_own_name(cluster):
    steps = report("plan", cluster(node("a", working=True), *rendered("v26.3.3", {})), "--to", "v26.7.9")["steps"]
    assert [step["chartVersion"] for step in steps] == ["v26.7.9"] and "renames 23 metrics" in notes(steps[0])
    assert [finding["rule"] for finding in steps[0]["findings"]].count("release-unlisted") == 1


def test_a_plain_values_file_has_no_templates(cluster):
    values = {"dcgmExporter": {"serviceMonitor": {"relabelings": [{"replacement": "${1}-${node}-{{ $labels.a }}"}]}}}
    flag = cluster(node("a"))
    assert report("plan", flag, "--values", "-", stdin=json.dumps(values))["values"] == values
    refused = preflight("plan", flag, "--values", "-", stdin="driver: {version: '${DRIVER}'}")
    assert refused.returncode == 2 and "--var" in refused.stderr


@pytest.mark.parametrize("marks, words", [
    ({"labels": {"helm.toolkit.fluxcd.io/name": "gpus"}}, "Flux manages this install, as HelmRelease gpus"),
    ({"annotations": {"argocd.argoproj.io/tracking-id": "gpus:nvidia.com/ClusterPolicy:a/b"}}, "as Application gpus,")])
def test_an_install_from_git_is_changed_in_git(cluster, marks, words):
    policy, = rendered("v26.3.3", {})
    step, = report("plan", cluster(node("a", working=True), objects.merged(policy, {"metadata": marks})))["steps"]
    assert words in notes(step) and step["chartVersion"] in notes(step)
    assert step["commands"] == ["gpu-preflight audit --wait 2h"]


def test_the_microk8s_add_on_is_for_amd64_alone(cluster):
    arm = labelled(node("a", base=objects.microk8s_node), {"kubernetes.io/arch": "arm64"})
    commands = report("plan", cluster(arm))["steps"][0]["commands"]
    assert len(commands) == 1 and commands[0].startswith("helm install")


def test_a_fix_of_two_settings_is_planned_whole(cluster):
    hosted = objects.merged(node("a", base=objects.k3s_node), {"status": {"runtimeHandlers": [{"name": "nvidia"}]}})
    assert report("plan", cluster(hosted))["values"] == {"driver": {"enabled": False}, "toolkit": {"enabled": False}}


@pytest.mark.parametrize("count, driver, warned", [
    (2, {}, True), (1, {}, False), (2, {"nvidiaDriverCRD": {"enabled": True}}, False), (2, {"enabled": False}, False)])
def test_an_os_upgrade_passes_through_a_mixed_state(cluster, count, driver, warned):
    flag = cluster(*(node(f"n{number}", working=True) for number in range(count)))
    found = check_values({"driver": driver}, flag, "--assume", "os=ubuntu24.04")
    assert errors(found) == [] and ("driver-mixed-os" in rules(found)) == warned


@pytest.mark.parametrize("system, warned", [("debian12", True), ("ubuntu24.04", False)])
def test_a_mirror_is_not_checked_and_has_no_tag_that_nvidia_lacks(cluster, system, warned):
    flag = cluster(labelled(node("a", working=True), {"nvidia.com/cuda.driver-version.full": "595.91.07"}))
    found = check_values({"driver": {"repository": "mirror.example/nvidia"}}, flag, "--assume", f"os={system}")
    assert ("driver-image-unverified" in rules(found)) == warned
    assert any(f"595.91.07-{system} was not checked" in record["reason"] for record in found["skipped"])


@pytest.mark.parametrize("documents", [
    [release(SELECTED), config_map(ONE_REPLICA)],
    [release(objects.merged(SELECTED, {"devicePlugin": {"config": {"create": True, "data": {"any": ONE_REPLICA}}}}))],
    [release({**SELECTED, "extraObjects": [config_map(ONE_REPLICA)]})]])
def test_a_refused_config_is_an_error_on_its_own_line(tmp_path, documents):
    path = written(tmp_path / "gpu.yaml", *documents)
    found = report("check", path)
    assert errors(found) == ["sharing-config-invalid"]
    assert line_of(only(found, "sharing-config-invalid"), path) == "replicas: 1"


def test_a_config_with_a_placeholder_is_not_judged(tmp_path):
    unknown = ONE_REPLICA.replace("replicas: 1", "replicas: ${SHARES}")
    inline = objects.merged(SELECTED, {"devicePlugin": {"config": {"create": True, "data": {"any": unknown}}}})
    for documents in ([release(SELECTED), config_map(unknown)], [release(inline)]):
        assert rules(report("check", written(tmp_path / "gpu.yaml", *documents))) == []


def test_a_config_that_breaks_is_new_although_the_policy_stays(tmp_path, cluster):
    policy, = rendered("v26.7.0", SELECTED)
    path = written(tmp_path / "gpu.yaml", policy, config_map(ONE_REPLICA))
    sound = config_map(ONE_REPLICA.replace("replicas: 1", "replicas: 4"))
    assert errors(report("check", path, cluster(node("a"), policy, sound))) == ["sharing-config-invalid"]
    assert errors(report("check", path, cluster(node("a"), policy, config_map(ONE_REPLICA)))) == []


def test_an_uninstall_after_a_failed_upgrade_is_warned_of_on_its_line(tmp_path):
    path = written(tmp_path / "gpu.yaml", release({}, upgrade={"remediation": {"strategy": "uninstall"}}))
    assert line_of(only(report("check", path), "release-uninstalls-on-failure"), path) == "strategy: uninstall"


@pytest.mark.parametrize("ready", [True, False])
def test_a_ready_pod_proves_that_its_image_exists(cluster, ready):
    status = {"conditions": [{"type": "Ready", "status": str(ready)}]}
    pod = objects.merged(objects.driver_pod("debian", "595.91.07-debian12"), {"status": status})
    found = report("audit", cluster(objects.debian_node(), *rendered("v26.7.0", {}), pod))
    assert ("driver-image-missing" in rules(found)) != ready


def own_config(text, **config):
    return {"devicePlugin": {"config": {"create": True, "name": "c", "default": "any", "data": {"any": text},
                                        **config}}}


def shared(strategy="timeSlicing", **resource):
    return json.dumps({"sharing": {strategy: {"resources": [{"name": "nvidia.com/gpu", "replicas": 4, **resource}]}}})


@pytest.mark.parametrize("values, severity", [
    (own_config("sharing: {timeSlicing: null}"), "error"), (own_config("sharing: {mps: null}"), None),
    (own_config(shared("mps", replicas=49)), "error"), (own_config(shared("mps", replicas=48)), None),
    (own_config(shared(replicas=49)), None), (own_config(shared(name="nvidia.com/gpus")), "warning"),
    (own_config("flags: {gfd: {sleepInterval: 60 sec}}"), "error"),
    (own_config("flags: {gfd: {sleepInterval: 1m30.5s}}"), None),
    (own_config(shared(devices=["GPU-abc"])), "error"),
    (own_config(shared(devices=["GPU-4cf8db2d-06c0-7d70-1a51-e59b25b2c16c"])), "warning"),
    (own_config({"version": "v1"}), "error"),
    ({"devicePlugin": {"config": {"data": {"any": shared()}}}}, "warning"),
    ({"dcgmExporter": {"config": {"create": True, "data": "a, gauge, b"}}}, "error"),
    ({"vgpuDeviceManager": {"config": {"data": {"any": "a"}}}}, None),
    ({"devicePlugin": {"env": objects.env(S="uuid", DEVICE_ID_STRATEGY="$(S)")}}, None)])
def test_a_config_fails_only_if_it_cannot_work(cluster, values, severity):
    found = check_values(values, cluster(node("a")))
    assert [finding["severity"] for finding in found["findings"]] == ([severity] if severity else [])


@pytest.mark.parametrize("label", [{"node.kubernetes.io/instance-type": "p3.2xlarge"},
                                   {"nvidia.com/gpu.product": "Tesla-V100-SXM2-16GB"}])
def test_a_v100_is_known_by_its_machine_or_its_name(cluster, label):
    assert report("plan", cluster(labelled(node("a"), label)))["values"]["driver"]["version"].startswith("580.")


def test_a_quadro_rtx_5000_is_not_taken_for_a_blackwell(cluster):
    flag = cluster(labelled(node("a"), {"nvidia.com/gpu.product": "Quadro-RTX-5000"}))
    assert errors(check_values({"driver": {"kernelModuleType": "proprietary"}}, flag)) == []


def test_pools_are_not_selected_by_their_image(cluster):
    nodes = [labelled(node(model, model), {"pool": None, "a.test/ami-id": model, "distro": model, "gpu-type": model})
             for model in ("k80", "h100")]
    made = report("plan", cluster(*nodes))["values"]["extraObjects"]
    assert {key for driver in made for key in driver["spec"]["nodeSelector"]} == {"gpu-type"}


def test_a_node_that_runs_an_image_proves_it_for_the_next_node(cluster):
    works = labelled(node("a", system="24.04", working=True), {"nvidia.com/cuda.driver-version.full": "550.90.07"})
    values = {"driver": {"version": "550.90.07"}}
    assert "driver-image-missing" in rules(check_values(values, cluster(node("b", system="24.04"))))
    assert "driver-image-missing" not in rules(check_values(values, cluster(works, node("b", system="24.04"))))


def test_the_usual_output_says_that_a_mirrors_image_was_not_checked(cluster):
    result = preflight("check", "--operator-version=v26.7.0", "--set=driver.repository=mirror.test/nvidia",
                       cluster(node("a")))
    assert "note: the driver image mirror.test/nvidia/driver:" in result.stdout


def test_a_plan_for_flux_relies_on_no_command_and_keeps_its_labels_out(cluster):
    stored = rendered("v26.7.0", {"operator": {"labels": {"helm.toolkit.fluxcd.io/name": "gpu-operator"}}})
    policy = labelled(next(made for made in stored if made["kind"] == "ClusterPolicy"),
                      {"helm.toolkit.fluxcd.io/name": "gpu-operator"})
    flag = cluster(node("a", working=True), policy)
    assert "operator" not in report("plan", flag)["values"]
    values = {"devicePlugin": {"env": objects.env(API_TOKEN="otter-3174", DEVICE_LIST_STRATEGY="cdi-crii")}}
    text = preflight("plan", flag, "--values=-", stdin=json.dumps(values)).stdout
    assert "first make these changes in your own values" in text and "Helm command" not in text


def test_nvidiadrivers_come_first_for_systems_that_are_mixed_already(cluster):
    flag = cluster(node("a", working=True), node("b", system="24.04"), *rendered("v26.7.0", {}))
    assert "nvidiaDriverCRD.enabled=true" in only(check_values({}, flag), "driver-mixed-os")["fix"]


def test_a_pinned_toolkit_in_values_is_unpinned():
    assert "remove toolkit.version" in only(check_values({"toolkit": {"version": "v1.18.1"}}),
                                            "toolkit-vulnerable")["fix"]


def test_a_chart_whose_templates_were_not_seen_still_warns_of_a_strange_key():
    found = report("check", "--operator-version=v26.7.3", "--set=timeSlicing.replicas=4")
    assert "is not known to read timeSlicing" in only(found, "values-key-unknown")["message"]
