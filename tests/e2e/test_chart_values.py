"""What the chart renders, with no cluster."""
import pytest
import yaml

from harness.paths import CHART, RELEASED_VALUES, SCRIPTS
from harness.release import render, template
from harness.tools import preflight, require, run

EVERYTHING = dict(
    mode="strict", repair=False, events=False, ignore=["known-issue", "driver-mixed-os"], operatorVersion="v25.10.1",
    catalog="{}", tls={"secretName": "mine", "injectCAFrom": "gpu-preflight/mine", "clientCA": "client"},
    registry={"hosts": ["a.test", "b.test:5000"], "configSecret": "pull", "ca": "registry",
              "httpsProxy": "http://proxy.test:3128", "noProxy": "a.test"},
    **{option: {"enabled": True} for option in
       ("podDisruptionBudget", "networkPolicy", "serviceMonitor", "prometheusRule")})


def only(rendered, kind):
    found, = [item for item in rendered if item["kind"] == kind]
    return found


def pod_of(rendered):
    return only(rendered, "Deployment")["spec"]["template"]


def entries(rendered):
    return [entry for item in rendered for entry in item.get("webhooks", [])]


def test_install_yaml_is_not_stale():
    require("helm")
    result = run(SCRIPTS / "render-install", "--check", check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def test_helm_3_and_4_lint_it_and_render_the_same():
    for helm in ("helm", "helm3"):
        run(require(helm), "lint", "--strict", CHART, "--set=image.repository=example", "--kube-version=1.34.0")
    assert sorted(map(str, render(**EVERYTHING))) == sorted(map(str, render(helm="helm3", **EVERYTHING)))


@pytest.mark.parametrize("values, message", [
    ({"image": {"repository": ""}}, "Run scripts/package"),
    ({"hostNetwork": True, "port": 10250}, "the kubelet's"),
    ({"metricsPort": 10250}, "must differ"),
    ({"tls": {"secretName": "mine"}}, "tls.injectCAFrom"),
    ({"tls": {"ca": "pem"}}, "tls.secretName"),
    ({"mode": "audit"}, "mode"),
    ({"ignore": "known-issue"}, "ignore"),
    ({"repairs": False}, "repairs"),
], ids=str)
def test_bad_values_are_refused(values, message):
    result = template(**values)
    assert result.returncode == 1 and message in result.stderr


@pytest.mark.parametrize("values, port", [({}, 10250), ({"hostNetwork": True}, 9443), ({"port": 8443}, 8443)], ids=str)
def test_the_service_targets_the_listening_port(values, port):
    rendered = render(**values)
    assert f"--listen=:{port}" in pod_of(rendered)["spec"]["containers"][0]["args"]
    assert only(rendered, "Service")["spec"]["ports"][0]["targetPort"] == port


@pytest.mark.parametrize("values, failing", [
    ({}, ["keep-repairs"]), ({"mode": "warn"}, []), ({"repair": False}, []),
    ({"failurePolicy": "Fail"}, ["policies", "keep-repairs", "policies"]),
    ({"failurePolicy": "Fail", "kube_version": "1.27.16-gke.1"}, []),
    ({"kube_version": "1.28.0-eks.1"}, ["keep-repairs"]),
], ids=str)
def test_which_entries_fail_closed(values, failing):
    found = entries(render(**values))
    assert [entry["name"].split(".")[0] for entry in found if entry["failurePolicy"] == "Fail"] == failing
    for entry in found:
        assert "caBundle" not in entry["clientConfig"]
        assert all(set(rule["operations"]) <= {"CREATE", "UPDATE"} for rule in entry["rules"])


def test_every_option_is_one_that_serve_has():
    usage = preflight("serve", "--help").stdout.replace(",", " ").split()
    for argument in pod_of(render(**EVERYTHING))["spec"]["containers"][0]["args"][1:]:
        assert argument.split("=")[0] in usage


def test_every_file_that_an_option_names_is_mounted():
    rendered = render(**EVERYTHING)
    spec = pod_of(rendered)["spec"]
    container, = spec["containers"]
    keys = {"files": only(rendered, "ConfigMap")["data"], "tls": ["tls.crt", "tls.key"],
            "registry": [".dockerconfigjson"]}
    assert {volume["name"] for volume in spec["volumes"]} == set(keys)
    mounted = {f"{mount['mountPath']}/{key}" for mount in container["volumeMounts"] for key in keys[mount["name"]]}
    assert {argument.split("=")[1] for argument in container["args"] if "=/" in argument} == mounted


def test_a_new_catalog_replaces_the_pods():
    assert pod_of(render(catalog="{}"))["metadata"] != pod_of(render(catalog="{ }"))["metadata"]


def test_with_its_own_secret_and_no_events_the_account_only_reads():
    rendered = render(**EVERYTHING)
    beyond_watching = [(rule["resources"], rule["verbs"]) for item in rendered for rule in item.get("rules", [])
                       if rule["verbs"] != ["list", "watch"]]
    assert beyond_watching == [(["helmchartconfigs"], ["get"])]
    for kind in ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"):
        assert only(rendered, kind)["metadata"]["annotations"]["cert-manager.io/inject-ca-from"] == "gpu-preflight/mine"
    assert {entry["sideEffects"] for entry in entries(rendered)} == {"None"}


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["default", "everything"])
def test_aks_is_told_to_leave_the_selectors_alone(values):
    configurations = [item for item in render(**values) if "webhooks" in item]
    assert [item["metadata"]["annotations"]["admissions.enforcer/disabled"] for item in configurations] == ["true"] * 2


def test_it_can_run_where_every_node_is_tainted():
    assert pod_of(render())["spec"]["tolerations"] == [
        {"key": key, "operator": "Exists"}
        for key in ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master", "nvidia.com/gpu")]
    assert "tolerations" not in pod_of(render(tolerations=[]))["spec"]


def test_the_chart_has_the_version_of_the_binary():
    assert pod_of(render())["spec"]["containers"][0]["image"].split(":")[1] in preflight("--version").stdout


def test_each_value_that_a_released_chart_lacks_has_its_default_among_the_later_values():
    def added(now, then):
        new = {key: added(value, then[key]) if key in then and isinstance(value, dict) else value
               for key, value in now.items() if key not in then or isinstance(value, dict)}
        return {key: value for key, value in new.items() if key not in then or value}
    today, later, first = (yaml.safe_load(path.read_text())
                           for path in (CHART / "values.yaml", CHART / "later-values.yaml", RELEASED_VALUES[0]))
    assert later == added(today, first)


def test_a_null_still_removes_a_later_default():
    probe = only(render(probe={"enabled": True, "nodeSelector": None}), "DaemonSet")
    assert not probe["spec"]["template"]["spec"].get("nodeSelector")
