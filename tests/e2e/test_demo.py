"""scripts/demo, as the README tells a newcomer to run it."""
import os
import re

import pytest

from harness.objects import K3S_SOCKET
from harness.paths import EXAMPLES, SCRIPTS, binary
from harness.tools import require, run


@pytest.fixture
def demo(tmp_path):
    own = tmp_path / "own-kubeconfig"
    own.write_text("not to be read or written")

    def start(*args):
        env = {"GPU_PREFLIGHT": str(binary()), "DEMO_DIR": str(tmp_path / "demo"), "KUBECONFIG": str(own)}
        return run(SCRIPTS / "demo", *args, env=env, cwd=tmp_path).stdout
    yield start
    start("--down")
    assert own.read_text() == "not to be read or written"


def sections(output):
    return dict(re.findall(r"^== (\w+)(.*?)(?=^== |\Z)", output, re.MULTILINE | re.DOTALL))


def test_the_demo_can_be_kept_and_run_again(demo, tmp_path):
    for tool in ("etcd", "kube-apiserver", "kubectl", "helm"):
        require(tool)

    def try_the_rejected_policy():
        return run(require("kubectl"), "apply", "--dry-run=server", "-f", EXAMPLES / "policies" / "rejected.yaml",
                   env={"KUBECONFIG": str(tmp_path / "demo" / "kubeconfig"), "KUBECACHEDIR": os.devnull}, check=False)

    assert "export KUBECONFIG=" in demo("--keep")
    assert "driver-image-missing" in try_the_rejected_policy().stderr

    shown = sections(demo())
    assert "Error from server (Forbidden)" in shown["Rejected"] and "550.90.07-debian12" in shown["Rejected"]
    assert "Warning: containerd-socket" in shown["Repaired"] and f'"value":"{K3S_SOCKET}"' in shown["Repaired"]
    assert "cluster-policy created" in shown["Accepted"] and "Warning" not in shown["Accepted"]
    assert "ask for nvidia.com/gpu" in shown["Warned"] and "trainer created" in shown["Warned"]
    assert "refused" in try_the_rejected_policy().stderr


def test_the_demo_works_without_a_control_plane(demo):
    shown = sections(demo("--no-control-plane"))
    assert "Denied: " in shown["Rejected"] and "550.90.07-debian12" in shown["Rejected"]
    assert "Patch: " in shown["Repaired"] and "Admitted." in shown["Repaired"]
    assert "Admitted." in shown["Accepted"] and "Patch: " not in shown["Accepted"]
