"""The commands of docs/guides, as they stand there. The tests play the parts of the operator and the nodes."""
import re
import shutil

import pytest

from harness import objects, stack
from harness.control_plane import NODES, POLICIES, ControlPlane
from harness.paths import CHART, EXAMPLES, ROOT, binary
from harness.release import Release
from harness.tools import preflight, require, run

K3S = objects.merged(objects.k3s_node("lab", gpu=False), {"status": {"nodeInfo": {
    "kubeletVersion": "v1.34.1+k3s1", "containerRuntimeVersion": "containerd://2.1.4-k3s2"}}})


class Guide:
    """Each sh block is a step. A text block before the next step is what it prints, where "..." leaves lines out."""

    def __init__(self, name, plane, folder):
        self.plane, self.folder, self.prelude = plane, folder, ""
        page = (ROOT / "docs" / "guides" / f"{name}.md").read_text()
        self.steps = [(part.split("```")[0], "".join(re.findall(r"(?s)```text\n(.*?)```", part)))
                      for part in page.split("```sh\n")[1:]]

    def step(self, status=0, replace=("", "")):
        commands, shown = self.steps.pop(0)
        path = f"{binary().parent}:{self.plane.env['PATH']}"
        result = run("bash", "-ec", self.prelude + commands.replace(*replace), check=False, cwd=self.folder,
                     env={**self.plane.env, "PATH": path})
        output = result.stdout + result.stderr
        assert result.returncode == status, output
        for piece in re.split(r"\.\.\.", shown):
            assert " ".join(piece.split()) in " ".join(output.split()), output
        return output


@pytest.fixture
def guide(request, tmp_path):
    """On a control plane of its own, since a guide reads all namespaces and leaves things behind."""
    require("helm")
    with ControlPlane(tmp_path / "plane") as plane:
        plane.install_crds()
        (tmp_path / "work").mkdir()
        opened = Guide(request.node.name.removeprefix("test_").replace("_", "-"), plane, tmp_path / "work")
        yield opened
        assert opened.steps == []


def rendered(values, version):
    return run(binary(), "catalog", "render", f"--operator-version={version}", f"--values={values}").stdout


def test_home_lab(guide, tmp_path):
    plane = guide.plane
    plane.create(K3S)
    plane.create(objects.runtime_class())
    guide.step()
    guide.step()

    chart = tmp_path / "chart"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("{apiVersion: v2, name: gpu-operator, version: v26.7.3}")
    (chart / "templates" / "all.yaml").write_text(rendered(guide.folder / "values.yaml", "v26.7.3"))
    guide.step(replace=("nvidia/gpu-operator", str(chart)))
    working = stack.pool_node("lab", "", "NVIDIA-GeForce-RTX-3060-SHARED", 1, 4)
    working["metadata"]["labels"] |= {"nvidia.com/gpu.replicas": "4", "nvidia.com/gpu.sharing-strategy": "time-slicing",
                                      "nvidia.com/gpu.present": "true", "example.test/pool": None}
    plane.call("PATCH", f"{NODES}/lab", {"metadata": {"labels": working["metadata"]["labels"]}})
    plane.call("PATCH", f"{NODES}/lab/status", {"status": {key: working["status"][key]
                                                           for key in ("capacity", "allocatable")}})
    plane.call("PATCH", f"{POLICIES}/cluster-policy/status", {"status": {"state": "ready"}})
    guide.step(replace=("30m", "20s"))

    assert "0 warnings" in guide.step()
    template = plane.get("/apis/apps/v1/namespaces/default/deployments/workers")["spec"]["template"]["spec"]
    for index in range(4):
        plane.create(objects.pod(f"workers-{index}", **template, nodeName="lab"))
    guide.step()


def test_gitops_ci(guide):
    shutil.copytree(EXAMPLES / "gitops", guide.folder, dirs_exist_ok=True)
    guide.plane.create(objects.merged(K3S, {"metadata": objects.ubuntu_node("lab")["metadata"]}))
    guide.step()
    guide.step(status=1)
    guide.step()
    guide.plane.kubectl("apply", "-f", "-", stdin=rendered(guide.folder / "values.yaml", "v26.3.3"))
    guide.step()


def test_webhook(guide):
    plane = guide.plane
    plane.helm("package", CHART, "--destination", guide.folder / "dist")
    plane.create(stack.node(gpus=1))
    with Release(plane, install=lambda flags: guide.step(replace=("mode=warn", f"mode=warn {flags}"))) as release:
        release.start()
        proof = guide.steps[0]
        guide.step()
        guide.step()
        release.stop()
        guide.step()
        release.start()
        guide.step(status=1)

        # A driver pod inherits the waivers of its policy, and the proof must not depend on them.
        plane.create(objects.merged(objects.cluster_policy(), {"metadata": {"annotations": {
            "gpu-preflight/ignore": "driver-image-missing"}}}))
        guide.steps.insert(0, proof)
        guide.step()
        guide.step()


def test_on_call(guide, cluster):
    # A node that the API server has just stored would count as starting, so this cluster is a recording.
    unschedulable = {"type": "PodScheduled", "status": "False", "lastTransitionTime": stack.LONG_AGO,
                     "message": "0/6 nodes are available: 6 node(s) didn't match Pod's node affinity/selector."}
    pending = objects.merged(objects.gpu_pod("trainer", nodeSelector={"nvidia.com/gpu.product": "NVIDIA-A100-80GB"}), {
        "metadata": {"namespace": "team-a"}, "status": {"conditions": [unschedulable]}})
    guide.prelude = f'gpu-preflight() {{ command gpu-preflight "$@" {cluster(*stack.fleet(6), pending)}; }}\n'
    guide.step()
    guide.step(status=1)
    assert "job-training-05" in guide.step()
    guide.step(status=1)

    guide.prelude = ""
    guide.plane.create(stack.node("training-05", 8))
    guide.step()
    assert "training-05" in (guide.folder / "report.html").read_text()
    assert "training-05" in preflight("status", "--cluster", guide.folder / "evidence.json").stdout
