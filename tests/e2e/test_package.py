"""The packages and the image, made from the binary that scripts/build-static left."""
import json
import os
import re
import shutil

import pytest

from harness import objects
from harness.dns import NameServer
from harness.paths import EXAMPLES, ROOT
from harness.tools import require, run, unavailable
from harness.webhook import Webhook

BUILD = ROOT / "build" / "release"
CA_BUNDLE = "etc/ssl/certs/ca-certificates.crt"


@pytest.fixture(scope="module")
def static_binary():
    path = BUILD / "gpu-preflight-static"
    return path if path.exists() else unavailable("gpu-preflight-static is not built (scripts/build-static)")


@pytest.fixture(params=["cmake", "DEB", "TGZ"])
def prefix(request, static_binary, tmp_path):
    if request.param == "cmake":
        run(require("cmake"), "--install", BUILD, "--prefix", tmp_path / "prefix")
        return tmp_path / "prefix"
    run(require("cpack"), "--config", BUILD / "CPackConfig.cmake", "-G", request.param, "-B", tmp_path / "out")
    if request.param == "DEB":
        run(require("dpkg-deb"), "--extract", *tmp_path.glob("out/*.deb"), tmp_path)
        return tmp_path / "usr"
    run("tar", "--extract", "--strip-components=1", "--file", *tmp_path.glob("out/*.tar.gz"), cwd=tmp_path)
    return tmp_path


def test_an_installed_copy_needs_no_other_file(prefix, tmp_path):
    program = prefix / "bin" / "gpu-preflight"
    assert re.search(r"\d+\.\d+\.\d+.*\d{4}-\d\d-\d\d", run(program, "--version").stdout, re.DOTALL)
    assert (prefix / "share" / "gpu-preflight" / "chart" / "Chart.yaml").exists()

    nodes = shutil.copy(EXAMPLES / "nodes" / "kind.yaml", tmp_path)
    checked = run(require("kubectl"), "gpu-preflight", "check", "--cluster", nodes, "-", check=False, cwd=tmp_path,
                  stdin=json.dumps(objects.cluster_policy()), env={"PATH": str(program.parent)})
    assert checked.returncode == 1 and "driver-image-missing" in checked.stdout
    with Webhook("--cluster", nodes, program=program) as webhook:
        assert not webhook.validate(objects.cluster_policy())["allowed"]


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    if os.geteuid() != 0:
        unavailable("running an image without a container engine needs root")
    store = tmp_path_factory.mktemp("containers")
    command = [require("buildah"), "--storage-driver=vfs", f"--root={store / 'root'}", f"--runroot={store / 'run'}"]
    yield lambda *args, **options: run(*command, *args, env={"BUILDAH_ISOLATION": "chroot"}, **options)
    run(*command, "rm", "--all")


@pytest.fixture(scope="module")
def container(static_binary, buildah, tmp_path_factory):
    """The Dockerfile's final stage, with a folder standing in for the stage that compiles."""
    stage = tmp_path_factory.mktemp("stage")
    for source, target in [(static_binary, "src/build/release/gpu-preflight-static"), (f"/{CA_BUNDLE}", CA_BUNDLE)]:
        (stage / target).parent.mkdir(parents=True)
        shutil.copy(source, stage / target)
    recipe = (ROOT / "deploy" / "Dockerfile").read_text()
    (stage / "Dockerfile").write_text("FROM scratch AS build\nCOPY . /\n" + recipe[recipe.index("FROM scratch"):])
    buildah("build", "--pull-never", "--tag=gpu-preflight", stage)
    return buildah("from", "--pull-never", "localhost/gpu-preflight").stdout.strip()


def test_the_image_is_small_and_not_root(buildah, container):
    image = json.loads(buildah("inspect", "--type=image", "localhost/gpu-preflight").stdout)
    assert 1e6 < sum(layer["size"] for layer in json.loads(image["Manifest"])["layers"]) < 20e6
    config = image["OCIv1"]["config"]
    assert config["User"] == "65532:65532"
    assert "serve" in buildah("run", container, *config["Entrypoint"], *config["Cmd"]).stdout


def test_the_image_finds_an_api_server_by_dns(plane, buildah, container, cleanup, tmp_path):
    plane.create(objects.kind_node())
    names = cleanup.enter_context(NameServer())
    (tmp_path / "resolv.conf").write_text(f"nameserver {names.address}\n")
    address = plane.address.replace("127.0.0.1", "kubernetes.default.svc")
    kubeconfig = plane.write_kubeconfig(tmp_path / "kubeconfig", {"token": plane.token}, address)
    kubeconfig.write_text(kubeconfig.read_text().replace(str(plane.ca_file), "/ca.crt"))
    for source, target in [(kubeconfig, "/kubeconfig"), (plane.ca_file, "/ca.crt"),
                           (EXAMPLES / "policies" / "rejected.yaml", "/policy.yaml")]:
        buildah("copy", "--chmod=644", container, source, target)
    result = buildah("run", f"--volume={tmp_path / 'resolv.conf'}:/etc/resolv.conf:ro", container,
                     "/gpu-preflight", "check", "--kubeconfig=/kubeconfig", "/policy.yaml", check=False)
    assert "driver-image-missing" in result.stdout and "kind-worker" in result.stdout, result.stderr
    assert names.questions > 0
