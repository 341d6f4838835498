"""plan, and --assume."""
import json
import re
import sys

import pytest
import yaml

from harness import objects
from harness.control_plane import path_of
from harness.paths import shared
from harness.release import Release
from harness.reports import errors, only, report, rules
from harness.tools import preflight, run

MODELS = {"v100": ("volta", "7", "0"), "a100": ("ampere", "8", "0"), "h100": ("hopper", "9", "0"),
          "k80": ("kepler", "3", "7")}


def node(name, model=None, system="22.04", kubelet="v1.33.4", working=False, base=objects.ubuntu_node):
    made = objects.running(base(name), f"Ubuntu {system} LTS", "ubuntu", system)
    suffix = "".join(made["status"]["nodeInfo"]["kubeletVersion"].partition("+")[1:])
    labels = {}
    if model:
        keys = ("nvidia.com/gpu.family", "nvidia.com/gpu.compute.major", "nvidia.com/gpu.compute.minor")
        labels = {"pool": model, **dict(zip(keys, MODELS[model]))}
    if working:
        labels.update({"nvidia.com/gpu.present": "true", "nvidia.com/gpu.deploy.driver": "true"})
    runtime = re.sub(r"//[\d.]+", "//2.1.4", made["status"]["nodeInfo"]["containerRuntimeVersion"])
    status = {"nodeInfo": {"kubeletVersion": kubelet + suffix, "containerRuntimeVersion": runtime},
              "allocatable": {"nvidia.com/gpu": "8"} if working else {}}
    return objects.merged(made, {"metadata": {"labels": labels}, "status": status})


def rendered(version, values):
    result = preflight("catalog", "render", "--operator-version", version, "--values", "-", stdin=json.dumps(values))
    assert result.returncode == 0, result.stderr
    return objects.load(result.stdout)


def checked(plan, *flags):
    return report("check", "--values", "-", "--operator-version", plan["chartVersion"], *flags,
                  stdin=json.dumps(plan["values"]))


def notes(step):
    return "\n".join(step["notes"])


def refusal(*args):
    result = preflight(*args)
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


def test_k3s_gets_a_values_file_with_the_reason_and_the_command(cluster):
    flag = cluster(node("alder", base=objects.k3s_node))
    text = preflight("plan", flag).stdout
    assert yaml.safe_load(text) == {"toolkit": {"env": objects.env(**objects.K3S_ENV)}}
    assert "# node alder runs k3s" in text and "helm install gpu-operator nvidia/gpu-operator --version v26.7.3" in text
    plan = report("plan", flag)
    assert plan["values"] == plan["steps"][0]["values"] == yaml.safe_load(text) and rules(checked(plan, flag)) == []


def test_a_stock_node_needs_no_setting(cluster):
    assert yaml.safe_load(preflight("plan", cluster(node("a"))).stdout) == {}


def test_microk8s_gets_its_own_command_too(cluster):
    assert "microk8s enable nvidia --gpu-operator-version v26.7.3" in preflight(
        "plan", cluster(node("a", base=objects.microk8s_node))).stdout


def test_the_chart_is_the_newest_that_suits_unless_it_is_named(cluster):
    flag = cluster(node("a", kubelet="v1.30.1"))
    plan = report("plan", flag)
    assert plan["chartVersion"] == "v25.10.1" and "Kubernetes 1.33" in notes(plan["steps"][0])
    named = report("plan", flag, "--to", "v26.7.0")
    assert "before v26.7.0, move node a off Kubernetes 1.30" in notes(named["steps"][0])


def test_it_starts_from_the_users_values_and_shows_no_secret(cluster, tmp_path):
    own = {"mig": {"strategy": "mixed"}, "toolkit": {"env": objects.env(TOOLKIT_DEBUG="true")},
           "driver": {"env": objects.env(RHSM_PASSWORD="private-word")}}
    flags = [cluster(node("a", base=objects.k3s_node)), "--values", objects.write(tmp_path / "own.yaml", own)]
    text = preflight("plan", *flags).stdout
    assert yaml.safe_load(text) == {"mig": own["mig"],
                                    "toolkit": {"env": objects.env(TOOLKIT_DEBUG="true", **objects.K3S_ENV)}}
    assert "private-word" not in text + json.dumps(report("plan", *flags)) and "own.yaml -f values.yaml" in text


def test_pools_that_no_one_driver_suits_get_an_nvidiadriver_each(cluster):
    flag = cluster(*(node(f"{model}-{number}", model) for model in ("k80", "h100") for number in range(3)))
    plan = report("plan", flag)
    pools = {pool["spec"]["nodeSelector"]["pool"]: pool["spec"]["version"] for pool in plan["values"]["extraObjects"]}
    assert pools["k80"].startswith("470.") and pools["h100"] == "595.91.07" and errors(checked(plan, flag)) == []


def test_a_command_comes_first_where_values_cannot_help(cluster):
    flag = cluster(node("a"), objects.merged(objects.debian_node(), {"status": node("a")["status"]}))
    commands = report("plan", flag)["steps"][0]["commands"]
    assert "nvidia.com/gpu.deploy.driver=false" in commands[0] and commands[-1].startswith("helm install")


def test_no_values_suffice(cluster):
    flags = [cluster(objects.debian_node()), "--assume", "host-driver=no"]
    result = preflight("plan", *flags)
    assert result.returncode == 1 and yaml.safe_load(result.stdout) is None and "error[" in result.stderr
    plan = report("plan", *flags)
    assert errors(plan) and plan["values"] is None and plan["steps"][0]["commands"] == []


def test_every_shared_node_gets_values_that_check_without_an_error():
    for file in shared("nodes").glob("*.yaml"):
        assert errors(checked(report("plan", "--cluster", file), "--cluster", file)) == [], file


def test_every_shared_host_gets_a_plan_or_the_reason_why_not(cluster, tmp_path):
    unplanned = set()
    for host in shared("hosts").glob("*.yaml"):
        run(sys.executable, shared("tools/make-host"), host.stem, tmp_path / host.stem)
        facts = json.loads(preflight("probe", "--root", tmp_path / host.stem, "--node", "a").stdout)
        base = {"k3s": objects.k3s_node, "microk8s": objects.microk8s_node}.get(host.stem.split("-")[0])
        kernel = facts["facts"]["kernel"]
        flag = cluster(facts, objects.merged(node("a", base=base or objects.ubuntu_node), {
            "metadata": {"labels": {objects.KERNEL_LABEL: kernel}}, "status": {"nodeInfo": {"kernelVersion": kernel}}}))
        plan = report("plan", flag)
        if errors(plan):
            unplanned.add(host.stem)
        else:
            assert errors(checked(plan, flag)) == [], host
    assert "nouveau-in-use" in unplanned and len(unplanned) <= 3


def test_a_fleet_is_taken_through_every_series_and_each_step_is_admitted(plane, cleanup):
    for number in range(60):
        plane.create(node(f"gpu-{number}", ("v100", "a100", "h100")[number % 3], ("20.04", "22.04")[number % 2],
                          working=True))
    for subject in rendered("v24.6.2", {"driver": {"nvidiaDriverCRD": {"enabled": True}}}):
        plane.create(subject)
    plane.ensure_namespace("gpu-operator")
    plan = report("plan", "--kubeconfig", plane.kubeconfig)
    steps = plan["steps"]
    assert [step["chartVersion"] for step in steps] == ["v24.9.2", "v25.3.4", "v25.10.1", "v26.3.3", "v26.7.3"]
    assert all(step["restartsDrivers"] and "--reuse-values" not in " ".join(step["commands"]) for step in steps)
    assert int(plan["values"]["driver"]["version"].split(".")[0]) <= 580 and "off ubuntu20.04" in notes(steps[3])
    assert "CDI is now on" in notes(steps[2]) and "MIG" not in notes(steps[3])

    release = cleanup.enter_context(Release(plane))
    release.start()
    cleanup.callback(release.stop)

    def upgrade(version, values, *flags):
        return [plane.apply(subject, *flags, check=False) for subject in rendered(version, values)]
    policy, driver = upgrade("v26.7.0", steps[0]["values"], "--dry-run=server")
    assert "v24.9.2" in policy.stderr and "driver-gpu-unsupported" in driver.stderr and driver.returncode == 1
    for step in steps:
        for result in upgrade(step["chartVersion"], step["values"]):
            assert result.returncode == 0 and "release-skips-series" not in result.stderr, result.stderr
    assert plane.get(path_of(objects.nvidia_driver()))["spec"]["version"] == plan["values"]["driver"]["version"]
    assert "nothing to do" in notes(report("plan", "--kubeconfig", plane.kubeconfig)["steps"][0])


def test_v100s_keep_their_driver_when_the_default_moves_past_them(cluster):
    flag = cluster(node("a", "v100", working=True), node("b", "h100", working=True), *rendered("v25.10.1", {}))
    assert [step["values"] for step in report("plan", flag)["steps"]] == [{}, {"driver": {"version": "580.126.20"}}]


def test_an_old_fault_that_needs_nvidiadrivers_is_mended_last(cluster):
    flag = cluster(node("a", working=True), node("b", system="24.04"), *rendered("v26.3.3", {}))
    first, second = report("plan", flag)["steps"]
    assert first["values"] == {} and errors(first) == ["driver-mixed-os"]
    assert second["values"] == {"driver": {"nvidiaDriverCRD": {"enabled": True}}} and errors(second) == []


def test_the_move_to_nvidiadrivers_is_a_step_of_its_own(cluster):
    stored = cluster(node("a", working=True), *rendered("v26.3.3", {}))
    first, second = report("plan", stored, "--set", "driver.nvidiaDriverCRD.enabled=true")["steps"]
    assert (first["chartVersion"], first["values"]) == ("v26.7.3", {})
    assert second["chartVersion"] == "v26.7.3" and second["values"]["driver"]["nvidiaDriverCRD"]["enabled"]


def test_settings_that_a_chart_stops_reading_are_carried_over(cluster):
    values = {"driver": {"useOpenKernelModules": True}}
    steps = report("plan", cluster(node("a", working=True), *rendered("v24.9.2", values)))["steps"]
    assert [step["values"]["driver"] for step in steps] == [{"kernelModuleType": "open"}] * 4

    values = {"driver": {"nvidiaDriverCRD": {"enabled": True, "nodeSelector": {"pool": "a100"}}}}
    plan = report("plan", cluster(node("a", "a100", working=True), *rendered("v26.3.3", values)))
    drivers = [made for made in rendered("v26.7.0", plan["values"]) if made["kind"] == "NVIDIADriver"]
    assert [driver["spec"]["nodeSelector"] for driver in drivers] == [{"pool": "a100"}]


def test_a_host_driver_does_not_restart_and_each_step_is_a_document(cluster):
    flag = cluster(node("a", working=True), *rendered("v25.10.0", {"driver": {"enabled": False}}))
    assert [step["restartsDrivers"] for step in report("plan", flag)["steps"]] == [False, False]
    assert objects.load(preflight("plan", flag).stdout) == [{"driver": {"enabled": False}}] * 2
    assert "downgrade" in refusal("plan", flag, "--to", "v25.3.4")
    assert "no chart v27.1.0" in refusal("plan", flag, "--to", "v27.1.0")


def test_a_chart_bump_is_judged_as_the_upgrade_that_it_is(cluster):
    flag = cluster(node("a", "v100", working=True), *rendered("v24.6.2", {}))
    bumped = report("check", "--set", "mig.strategy=single", "--operator-version", "v26.7.0", flag)
    assert errors(bumped) == ["driver-gpu-unsupported"] and "v24.9.2" in only(bumped, "release-skips-series")["fix"]


def test_what_if_a_working_node_were_reinstalled(cluster):
    flags = ["check", "--set", "driver.version=550.90.07", cluster(
        node("a", "a100", working=True), node("b", "h100", working=True), *rendered("v24.6.2", {}))]
    assert errors(report(*flags)) == []
    missing = only(report(*flags, "--assume", "os=ubuntu24.04"), "driver-image-missing")
    assert missing["severity"] == "error" and "550.90.07-ubuntu24.04" in missing["message"]
    for selector in ("pool=h100", "b", "pool!=a100,pool"):
        assert only(report(*flags, "--assume", f"{selector}:os=ubuntu24.04"), "driver-image-missing")["nodes"] == ["b"]


@pytest.mark.parametrize("fact, shown", [
    ("gpu=Tesla-V100-SXM2-16GB", 'version: "580.'), ("gpu=pascal", 'version: "580.'), ("kubernetes=1.29", "v25.3.4"),
    ("containerd=1.6.28", "v25.3.4"), ("os=debian12", "enabled: false"), ("host-driver=yes", "enabled: false")])
def test_each_fact_changes_the_plan(cluster, fact, shown):
    flag = cluster(node("a", base=objects.k3s_node))
    text = preflight("plan", flag, "--assume", fact).stdout
    assert shown in text and objects.K3S_SOCKET in text and shown not in preflight("plan", flag).stdout


def test_an_assumed_kernel(cluster):
    flags = ["check", "--set", "driver.version=550.90.07", "--operator-version", "v26.7.0", cluster(node("a"))]
    assert "driver-kernel-incompatible" not in rules(report(*flags))
    assert "driver-kernel-incompatible" in rules(report(*flags, "--assume", "kernel=6.14.0-15-generic"))


@pytest.mark.parametrize("fact, cause", [
    ("colour=red", "knows no fact"), ("os", "such as ubuntu24.04"), ("host-driver=maybe", "yes or no"),
    ("gpu=abacus", "volta"), ("kubernetes=new", "version"), ("pool=none:os=ubuntu24.04", "matches no node")])
def test_a_bad_assumption_is_status_2(cluster, fact, cause):
    for command in (["plan"], ["check", "--set", "a=b", "--operator-version", "v26.7.0"]):
        assert cause in refusal(*command, cluster(node("a")), "--assume", fact)
