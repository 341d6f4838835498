"""The release that scripts/package makes, and the workflows that would publish it."""
import hashlib
import json
import os
import re
import shutil
import tarfile

import pytest
import yaml

from harness import objects, stack
from harness.dns import NameServer
from harness.paths import EXAMPLES, ROOT, SCRIPTS
from harness.tools import require, run, static_binary, unavailable
from harness.webhook import Webhook

CA_BUNDLE = "etc/ssl/certs/ca-certificates.crt"


@pytest.fixture(params=["cmake", "deb", "tarball"])
def prefix(request, dist, tmp_path):
    if request.param == "cmake":
        run(require("cmake"), "--install", ROOT / "build" / "release", "--prefix", tmp_path / "prefix")
        return tmp_path / "prefix"
    if request.param == "deb":
        run(require("dpkg-deb"), "--extract", *dist.glob("*.deb"), tmp_path)
        return tmp_path / "usr"
    run("tar", "--extract", "--strip-components=1", "--file", *dist.glob("*.tar.gz"), cwd=tmp_path)
    return tmp_path


def test_an_installed_copy_needs_no_other_file(prefix, tmp_path):
    program = prefix / "bin" / "gpu-preflight"
    assert re.search(r"\d+\.\d+\.\d+.*\d{4}-\d\d-\d\d", run(program, "--version").stdout, re.DOTALL)
    assert (prefix / "share" / "gpu-preflight" / "chart" / "Chart.yaml").exists()

    nodes = shutil.copy(EXAMPLES / "nodes" / "kind.yaml", tmp_path)
    checked = run(require("kubectl"), "gpu-preflight", "check", "--cluster", nodes, "-", check=False, cwd=tmp_path,
                  stdin=json.dumps(objects.cluster_policy()), env={"PATH": str(program.parent)})
    assert checked.returncode == 1 and "driver-image-missing" in checked.stdout
    assert "driver:" in run(program, "plan", "--cluster", nodes, "--assume=host-driver=yes", cwd=tmp_path).stdout
    explained = run(program, "explain", "-", stdin="Failed to initialize NVML: Driver/library version mismatch\n",
                    check=False, cwd=tmp_path)
    assert explained.returncode == 1 and "reboot" in explained.stdout
    fleet = objects.write(tmp_path / "fleet.yaml", *stack.fleet(3))
    assert "2 of 3 GPU nodes are ready" in run(program, "status", "--cluster", fleet, cwd=tmp_path).stdout
    assert (prefix / "share" / "doc" / "gpu-preflight" / "docs" / "guides" / "on-call.md").exists()
    with Webhook("--cluster", nodes, program=program) as webhook:
        assert not webhook.validate(objects.cluster_policy())["allowed"]


def test_an_installed_copy_has_a_manual_page_and_completions(prefix):
    page = run(require("man"), "--warnings", "gpu-preflight", env={"MANPATH": str(prefix / "share" / "man")})
    assert page.stderr == "" and "--operator-version" in page.stdout and "catalog refresh" in page.stdout
    for file in ("bash-completion/completions/gpu-preflight", "zsh/vendor-completions/_gpu-preflight",
                 "fish/vendor_completions.d/gpu-preflight.fish"):
        assert "--operator-version" in (prefix / "share" / file).read_text()


def test_the_checksums_and_the_krew_manifest_describe_the_files(dist):
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=dist).stdout
    assert len(checked.splitlines()) == len(list(dist.iterdir())) - 1 == 6
    platform, = yaml.safe_load((dist / "krew.yaml").read_text())["spec"]["platforms"]
    assert platform["sha256"] == hashlib.sha256((dist / platform["uri"]).read_bytes()).hexdigest()
    with tarfile.open(dist / platform["uri"]) as tarball:
        assert tarball.getmember(platform["files"][0]["from"]).mode & 0o111


def test_a_release_of_two_architectures_gets_one_manifest(tmp_path):
    for processor in ("x86_64", "aarch64"):
        (tmp_path / f"gpu-preflight-1.2.3-linux-{processor}.tar.gz").write_text(processor)
    run(SCRIPTS / "index-release", tmp_path, "https://example.test/v1.2.3")
    spec = yaml.safe_load((tmp_path / "krew.yaml").read_text())["spec"]
    assert spec["version"] == "v1.2.3"
    assert {one["selector"]["matchLabels"]["arch"]: one["uri"] for one in spec["platforms"]} == {
        "amd64": "https://example.test/v1.2.3/gpu-preflight-1.2.3-linux-x86_64.tar.gz",
        "arm64": "https://example.test/v1.2.3/gpu-preflight-1.2.3-linux-aarch64.tar.gz"}


def test_the_image_the_chart_and_the_manifests_take_the_repository(dist, tmp_path):
    folder = shutil.copytree(dist, tmp_path / "dist")
    (folder / "notes.txt").write_text("the user's")
    run(SCRIPTS / "package", "registry.example.test:5000/team/guard", folder)
    with tarfile.open(*folder.glob("*image*.tar")) as archive:
        image, = json.load(archive.extractfile("manifest.json"))[0]["RepoTags"]
    assert image.startswith("registry.example.test:5000/team/guard:") and (folder / "notes.txt").exists()
    for manifests in (run(require("helm"), "template", *folder.glob("*.tgz")).stdout,
                      (folder / "install.yaml").read_text()):
        assert re.findall(r'(?m)^ +image: "?([^"\n]+)', manifests) == [image]


@pytest.mark.parametrize("repository", ["Upper/case", "localhost/gpu-preflight:1.0", "a|b", "--help"])
def test_a_bad_repository_is_refused_before_the_build(repository, tmp_path):
    refused = run(SCRIPTS / "package", repository, tmp_path / "dist", check=False)
    assert refused.returncode == 1 and "usage" in refused.stderr and not (tmp_path / "dist").exists()


def test_the_workflows_pass_actionlint():
    workflows = sorted((ROOT / ".github" / "workflows").iterdir())
    assert len(workflows) == 3
    run(require("actionlint"), *workflows, cwd=ROOT)


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    if os.geteuid() != 0:
        unavailable("running an image without a container engine needs root")
    store = tmp_path_factory.mktemp("containers")
    command = [require("buildah"), "--storage-driver=vfs", f"--root={store / 'root'}", f"--runroot={store / 'run'}"]
    yield lambda *args, **options: run(*command, *args, env={"BUILDAH_ISOLATION": "chroot"}, **options)
    run(*command, "rm", "--all")


@pytest.fixture(scope="module")
def container(dist, buildah):
    archive, = dist.glob("*image*.tar")
    return buildah("from", "--quiet", f"docker-archive:{archive}").stdout.strip()


def test_the_image_is_small_and_not_root(dist, buildah, container):
    assert 1e6 < next(dist.glob("*image*.tar")).stat().st_size < 20e6
    config = json.loads(buildah("inspect", container).stdout)["OCIv1"]["config"]
    assert config["User"] == "65532:65532"
    assert "serve" in buildah("run", container, *config["Entrypoint"], *config["Cmd"]).stdout


def test_the_dockerfile_ends_in_the_same_image(buildah, container, tmp_path):
    """A folder stands in for the stage that compiles."""
    for source, target in [(static_binary(), "src/build/release/gpu-preflight-static"), (f"/{CA_BUNDLE}", CA_BUNDLE)]:
        (tmp_path / target).parent.mkdir(parents=True)
        shutil.copy(source, tmp_path / target)
    recipe = (ROOT / "deploy" / "Dockerfile").read_text()
    (tmp_path / "Dockerfile").write_text("FROM scratch AS build\nCOPY . /\n" + recipe[recipe.index("FROM scratch"):])
    buildah("build", "--pull-never", "--tag=built", tmp_path)

    def described(name):
        config = json.loads(buildah("inspect", name).stdout)["OCIv1"]["config"]
        files = run("find", buildah("mount", name).stdout.strip(), "-type", "f", "-size", "+1", "-printf", "%P %s %m\n")
        return ([config[key] for key in ("User", "Entrypoint", "Cmd")], sorted(files.stdout.splitlines()),
                [variable for variable in config["Env"] if not variable.startswith("PATH=")])
    assert described(buildah("from", "--pull-never", "localhost/built").stdout.strip()) == described(container)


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
