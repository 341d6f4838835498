"""--registry, against the real docker-registry and against stubs for the ways in which one fails."""
import base64
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import pytest

from harness import objects, pki
from harness.registry import Registry, pull_token
from harness.reports import check, errors, only, rules
from harness.stub import Answer, Stub
from harness.tools import preflight
from harness.wait import until

LOGIN = base64.b64encode(b"user:secret").decode()
NOT_FOUND = Answer(404, {"errors": [{"code": "MANIFEST_UNKNOWN"}]})
FOUND = Answer(200, {"schemaVersion": 2})


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("images")


@pytest.fixture(scope="module")
def registry(store):
    with Registry(store) as started:
        started.push("nvidia/driver:550.90.07-ubuntu22.04")
        started.push("nvidia/driver:550.90.07-debian12", ("amd64", "arm64"))
        started.push("nvidia/driver:550-5.15.0-119-generic-ubuntu22.04")
        yield started


@pytest.fixture
def judge(tmp_path):
    """Checks a policy whose driver comes from `host`, which may be asked."""
    def run(host, *flags, node=objects.ubuntu_node(), env=None, **driver):
        policy = objects.cluster_policy(driver={"repository": f"{host}/nvidia", **driver})
        return check(policy, "--cluster", objects.write(tmp_path / "nodes.yaml", node), "--registry", host, *flags,
                     env=env)
    return run


def test_a_mirror_confirms_and_refutes(registry, judge):
    assert rules(judge(registry.address)) == []
    missing = judge(registry.address, version="550.127.05")
    assert errors(missing) == ["driver-image-missing"]
    assert f"{registry.address}/nvidia/driver:550.127.05-ubuntu22.04" in missing["findings"][0]["message"]


def test_a_precompiled_kernel_is_certain(registry, judge):
    assert rules(judge(registry.address, version="550", usePrecompiled=True)) == []
    newer = objects.merged(objects.ubuntu_node(),
                           {"metadata": {"labels": {objects.KERNEL_LABEL: "5.15.0-120-generic"}}})
    assert errors(judge(registry.address, node=newer, version="550", usePrecompiled=True)) == ["driver-image-missing"]


def test_the_index_must_hold_the_nodes_architecture(registry, judge):
    arm = {"metadata": {"labels": {"kubernetes.io/arch": "arm64"}}, "status": {"nodeInfo": {"architecture": "arm64"}}}
    assert errors(judge(registry.address, node=objects.merged(objects.debian_node(), arm))) == []
    refused = judge(registry.address, node=objects.merged(objects.ubuntu_node(), arm))
    assert "arm64" in only(refused, "driver-image-missing")["message"]


def test_another_components_image_is_looked_up(registry):
    policy = objects.cluster_policy(toolkit={"repository": f"{registry.address}/nvidia"})
    assert errors(check(policy, "--registry", registry.address)) == ["image-missing"]
    assert errors(check(policy)) == []


@pytest.fixture
def stock_registry(registry, store, cleanup, tmp_path):
    """The flags and variables under which nvcr.io is a local registry behind a proxy, with a private CA."""
    authority = pki.issue("authority")
    secure = cleanup.enter_context(Registry(store, pki.issue("nvcr.io", authority, host="nvcr.io").write(tmp_path)))
    proxy = cleanup.enter_context(Stub(tunnel_to=secure.address))
    env = {"HTTPS_PROXY": f"http://user:secret@{proxy.address}", "https_proxy": "", "NO_PROXY": "", "no_proxy": ""}
    return proxy, authority.write(tmp_path, "ca")[0], env


def test_a_200_overrides_the_catalog_through_a_proxy_and_a_private_ca(stock_registry, judge):
    proxy, authority, env = stock_registry
    assert "driver-image-missing" not in rules(
        judge("nvcr.io", "--registry-ca", authority, "--ignore=image-missing", node=objects.debian_node(), env=env))
    assert {(asked.path, asked.authorization) for asked in proxy.asked} == {("nvcr.io:443", f"Basic {LOGIN}")}


def test_an_untrusted_registry_falls_back_on_the_catalog(stock_registry, judge):
    _, _, env = stock_registry
    assert errors(judge("nvcr.io", node=objects.debian_node(), env=env)) == ["driver-image-missing"]
    assert errors(judge("nvcr.io", env=env)) == []


@pytest.mark.parametrize("login, listed, expected", [
    (LOGIN, True, ["driver-image-missing"]), ("d3Jvbmc6d3Jvbmc=", True, []), (LOGIN, False, [])])
def test_the_bearer_challenge(registry, store, judge, cleanup, tmp_path, login, listed, expected):
    signer = pki.issue("tokens")

    def grant(asked):
        _, repository, _ = parse_qs(urlsplit(asked.path).query)["scope"][0].split(":")
        known = asked.authorization == f"Basic {LOGIN}"
        return Answer(200, {"token": pull_token(signer, repository)}) if known else Answer(401)
    tokens = cleanup.enter_context(Stub(grant))
    private = cleanup.enter_context(Registry(store, realm=f"{tokens.url}/token", signer=signer.write(tmp_path)[0]))
    config = tmp_path / "config.json"
    config.write_text(json.dumps({"auths": {private.address: {"auth": login}}}))
    flags = ["--registry-config", config, *["--registry", tokens.address] * listed]

    assert errors(judge(private.address, *flags)) == []
    assert errors(judge(private.address, *flags, version="550.127.05")) == expected
    assert bool(tokens.asked) == listed


def test_an_anonymous_token_is_enough(judge, cleanup):
    def respond(asked):
        if asked.path.startswith("/token"):
            return Answer(200, {"access_token": "anyone"})
        challenge = {"WWW-Authenticate": f'Bearer realm="{stub.url}/token",service="stub"'}
        return Answer(404) if asked.authorization == "Bearer anyone" else Answer(401, headers=challenge)
    stub = cleanup.enter_context(Stub(respond))
    assert errors(judge(stub.address)) == ["driver-image-missing"]


@pytest.mark.parametrize("answer", [Answer(status) for status in (401, 403, 404, 429, 500, 503)] + [Answer(200, "<p>")],
                         ids=lambda answer: str(answer.status))
def test_any_other_answer_is_unknown(judge, cleanup, answer):
    stub = cleanup.enter_context(Stub(lambda _: answer))
    assert rules(judge(stub.address)) == ["driver-image-unverified"]
    assert stub.asked


@pytest.mark.parametrize("listed", [True, False])
def test_a_redirect_is_followed_only_to_a_listed_host(judge, cleanup, listed):
    target = cleanup.enter_context(Stub(lambda _: NOT_FOUND))
    front = cleanup.enter_context(Stub(lambda asked: Answer(307, headers={"Location": target.url + asked.path})))
    assert bool(errors(judge(front.address, *["--registry", target.address] * listed))) == listed
    assert bool(target.asked) == listed


def test_a_host_that_only_the_object_names_is_not_asked(judge, cleanup):
    listed, other = (cleanup.enter_context(Stub(lambda _: NOT_FOUND)) for _ in range(2))
    assert rules(judge(listed.address, repository=f"{other.address}/nvidia")) == []
    assert listed.asked == other.asked == []


def test_look_ups_run_side_by_side(cleanup):
    together = threading.Barrier(2)

    def respond(_):
        together.wait(5)
        return NOT_FOUND
    stub = cleanup.enter_context(Stub(respond))
    image = {"enabled": True, "repository": f"{stub.address}/nvidia", "image": "part"}
    policy = objects.cluster_policy(toolkit={**image, "version": "v1.19.1"}, gfd={**image, "version": "v1"})
    assert errors(check(policy, "--registry", stub.address)) == ["image-missing"] * 2


def test_a_silent_registry_blocks_no_other_review_and_denies_nothing(serve, cleanup, tmp_path):
    over = threading.Event()
    stub = cleanup.enter_context(Stub(lambda _: over.wait() and NOT_FOUND))
    cleanup.callback(over.set)
    webhook = serve("--cluster", objects.write(tmp_path / "nodes.yaml", objects.ubuntu_node()),
                    "--registry", stub.url, "--threads=1")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(webhook.validate, objects.cluster_policy(driver={"repository": f"{stub.address}/a"}))
        until(lambda: stub.asked, "the look-up")
        assert webhook.validate(objects.cluster_policy())["allowed"] and not waiting.done()
        assert waiting.result()["allowed"] and "driver-image-unverified" in waiting.result()["warnings"][0]


def test_an_image_is_remembered_and_its_absence_only_briefly(serve, cleanup, tmp_path):
    answers = [NOT_FOUND]
    stub = cleanup.enter_context(Stub(lambda _: answers[-1]))
    webhook = serve("--cluster", objects.write(tmp_path / "nodes.yaml", objects.ubuntu_node()), "--registry", stub.url)
    policy = objects.cluster_policy(driver={"repository": f"{stub.address}/nvidia"})
    assert not webhook.validate(policy)["allowed"]
    answers.append(FOUND)
    until(lambda: webhook.validate(policy)["allowed"], "the 404 to be forgotten")
    assert webhook.validate(policy)["allowed"] and len(stub.asked) == 2


def test_refresh_reads_the_real_registry(registry):
    listed = json.loads(preflight("catalog", "refresh", "--registry", registry.address).stdout)
    row, = (row for row in listed["drivers"] if row["version"] == "550.90.07")
    assert row["published"] == ["debian12", "ubuntu22.04"]
    assert listed["otherTags"] == ["550-5.15.0-119-generic-ubuntu22.04"]
