"""HelmCharts, HelmReleases and Applications at apply time, through the chart's own registration."""
import pytest
import yaml

from harness import objects
from harness.control_plane import path_of
from harness.objects import merged
from harness.release import Release
from harness.verdicts import add_nodes, denial, reaches
from harness.wait import until

GROUPS = {"HelmChart": "helm.cattle.io", "HelmRelease": "helm.toolkit.fluxcd.io", "Application": "argoproj.io"}
BROKEN = {"driver": {"version": "570.124.06-ubuntu22.04"}}
MALFORMED = "driver-version-malformed"


def crd(kind, group):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{objects.plural(kind)}.{group}"},
            "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": objects.plural(kind)},
                     "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}]}}


def with_spec(kind, spec):
    return {"apiVersion": f"{GROUPS[kind]}/v1", "kind": kind, "metadata": {"name": "gpu", "namespace": "kube-system"},
            "spec": spec}


def release_of(kind, values, chart="gpu-operator"):
    return with_spec(kind, {
        "HelmChart": {"chart": chart, "version": "v26.3.3", "valuesContent": yaml.safe_dump(values)},
        "HelmRelease": {"chart": {"spec": {"chart": chart, "version": "v26.3.3"}}, "values": values},
        "Application": {"sources": [{"ref": "ours"},
                                    {"chart": chart, "targetRevision": "v26.3.3", "helm": {"valuesObject": values}}]},
    }[kind])


@pytest.fixture(scope="module")
def webhook(session_plane, tmp_path_factory):
    session_plane.install_crds(objects.write(tmp_path_factory.mktemp("crds") / "crds.yaml",
                                             *(crd(kind, group) for kind, group in GROUPS.items())))
    with Release(session_plane) as installed:
        yield installed.start()


@pytest.mark.parametrize("kind", GROUPS)
def test_only_the_operators_releases_reach_it(plane, webhook, kind):
    for chart, count in {"gpu-operator": 1, "oci://mirror.test/gpu-operator": 1, "gpu-operator-v26.3.3.tgz": 1,
                         "redis": 0, "gpu-operator-extras": 0, "amd-gpu-operator": 0}.items():
        assert reaches(plane, webhook, release_of(kind, {}, chart)) == count, chart
    for odd in ({}, {"chart": 1}, {"chart": {"spec": None}}, {"source": {}}, {"sources": []}, {"chartRef": {}}):
        assert reaches(plane, webhook, with_spec(kind, odd)) == 0, odd


def test_a_reference_and_a_single_source_reach_it_too(plane, webhook):
    by_reference = {"chartRef": {"kind": "OCIRepository", "name": "gpu-operator"}, "values": BROKEN}
    by_url = {"source": {"repoURL": "oci://mirror.test/gpu-operator", "path": ".", "targetRevision": "v26.3.3",
                         "helm": {"valuesObject": BROKEN}}}
    for subject in (with_spec("HelmRelease", by_reference), with_spec("Application", by_url)):
        assert plane.dry_run(subject).warnings[0].startswith(MALFORMED)


def test_a_helm_chart_is_denied_and_the_others_are_warned(plane, webhook):
    add_nodes(plane, objects.debian_node())
    message = denial(plane.dry_run(release_of("HelmChart", {})))
    assert "HelmChart kube-system/gpu" in message and "[driver-image-missing] driver.version" in message
    assert plane.dry_run(release_of("HelmChart", {"driver": {"enabled": False}})).ok
    for kind in ("HelmRelease", "Application"):
        reply = plane.dry_run(release_of(kind, {}))
        assert reply.ok and reply.warnings[0].startswith("driver-image-missing: ")


@pytest.fixture
def chart_configs(plane, cleanup):
    definition = crd("HelmChartConfig", GROUPS["HelmChart"])
    plane.create(definition)
    cleanup.callback(plane.call, "DELETE", path_of(definition))

    def store(values, **metadata):
        config = merged(with_spec("HelmChart", {"valuesContent": yaml.safe_dump(values)}),
                        {"kind": "HelmChartConfig", "metadata": metadata})
        plane.request("DELETE", path_of(config))
        until(lambda: plane.request("POST", path_of(config).rsplit("/", 1)[0], config).ok, "the kind to be served")
    return store


def test_a_helm_chart_that_its_config_mends_is_admitted(plane, webhook, chart_configs):
    chart, mended = release_of("HelmChart", BROKEN), {"driver": {"version": "580.126.20"}}
    chart_configs(mended, name="another")
    chart_configs(mended, namespace="default")
    assert "apply that first" in " ".join(denial(plane.dry_run(chart)).split())
    chart_configs({"dcgmExporter": {"enabled": False}})
    assert "those of its HelmChartConfig" in " ".join(denial(plane.dry_run(chart)).split())
    chart_configs(mended)
    reply = plane.dry_run(chart)
    assert reply.ok and MALFORMED not in str(reply.warnings)
    assert MALFORMED in denial(plane.dry_run(merged(chart, {"spec": {"set": {
        "driver.version": BROKEN["driver"]["version"]}}})))


def test_a_helm_chart_is_not_denied_while_its_config_cannot_be_read(plane, webhook):
    role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/gpu-preflight"
    rules, chart = plane.get(role)["rules"], release_of("HelmChart", BROKEN)
    plane.call("PATCH", role, {"rules": [rule for rule in rules if rule["resources"] != ["helmchartconfigs"]]})
    try:
        until(lambda: "not denied" in str(plane.dry_run(chart).warnings), "an excuse")
    finally:
        plane.call("PATCH", role, {"rules": rules})
    until(lambda: not plane.dry_run(chart).ok, "the right to return")


def test_what_the_repair_will_mend_is_a_warning(plane, webhook):
    add_nodes(plane, objects.k3s_node())
    reply = plane.dry_run(release_of("HelmChart", {}))
    assert reply.ok and reply.warnings[0].startswith("containerd-socket: ")
    wrong = {"toolkit": {"env": objects.env(CONTAINERD_SOCKET="/run/containerd/containerd.sock")}}
    assert "[containerd-socket]" in denial(plane.dry_run(release_of("HelmChart", wrong)))


def test_an_update_answers_only_for_what_it_brings(plane, webhook, cleanup):
    waived = {"metadata": {"annotations": {"gpu-preflight/ignore": MALFORMED}}}
    chart = merged(release_of("HelmChart", BROKEN), waived)
    plane.create(chart)
    cleanup.callback(plane.call, "DELETE", path_of(chart))
    before = webhook.metric("gpu_preflight_reviews_total")
    plane.call("PATCH", path_of(chart), {"metadata": {"annotations": None}, "status": {"jobName": "a"}})
    assert webhook.metric("gpu_preflight_reviews_total") == before
    assert plane.request("PATCH", path_of(chart), {"spec": {"timeout": "10m"}}).ok
    worse = {"spec": {"set": {"driver.version": "580.126.20-rhel9"}}}
    until(lambda: MALFORMED in denial(plane.request("PATCH", path_of(chart), worse)), "a denial")


@pytest.fixture
def k3s(tmp_path):
    return objects.write(tmp_path / "nodes.yaml", objects.k3s_node())


def test_strict_denies_them_all_and_without_repairs_nothing_is_mended(serve, k3s):
    strict = serve("--cluster", k3s, "--mode=strict", "--no-repair")
    for kind in GROUPS:
        assert "[containerd-socket]" in strict.validate(release_of(kind, {}))["status"]["message"]


def test_values_that_it_cannot_see_or_read(serve, k3s):
    served = serve("--cluster", k3s, "--mode=strict", "--no-repair")
    hidden = {"HelmChart": {"valuesSecrets": [{"name": "a", "keys": ["b"]}]},
              "HelmRelease": {"valuesFrom": [{"kind": "ConfigMap", "name": "a", "optional": True}]},
              "Application": {"sources": [{"chart": "gpu-operator", "helm": {"valueFiles": [f"$ours/{k3s}"]}}]}}
    for kind, spec in hidden.items():
        assert served.validate(merged(release_of(kind, {}), {"spec": spec}))["allowed"], kind

    def with_text(text):
        return served.validate(merged(release_of("HelmChart", {}), {"spec": {"valuesContent": text}}))
    assert "line 2 of the values is indented with a tab" in with_text("driver:\n\tenabled: false")["status"]["message"]
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 7)}]\n" for n in range(5))
    for bulky in ("# " + "x" * 200_000, aliases):
        response = with_text(bulky)
        assert response["allowed"] and "was not judged" in response["warnings"][0]


def test_a_release_with_very_many_faults_is_denied_without_the_fixes_that_the_budget_leaves_out(serve, tmp_path):
    served = serve("--cluster", objects.write(tmp_path / "nodes.yaml", objects.k3s_node()))
    pools = [objects.nvidia_driver(f"pool-{n}", version="570.124.06-ubuntu22.04", nodeSelector={"pool": str(n)})
             for n in range(200)]
    values = {"driver": {"nvidiaDriverCRD": {"enabled": True, "deployDefaultCR": False}}, "extraObjects": pools}
    chart = {"apiVersion": "helm.cattle.io/v1", "kind": "HelmChart", "metadata": {"name": "gpu"},
             "spec": {"chart": "gpu-operator", "version": "v26.7.0", "values": values}}
    response = served.validate(chart)
    denial = response["status"]["message"]
    assert "found 200 problems" in denial and "no fix was worked out" in denial and "the other 180" in denial
    # What the webhook will repair is no ground for a denial, however little budget is left.
    assert "containerd-socket" not in denial and served.validate(chart) == response
