"""The fixes for the toolkit, the runtime and the operator fit the release that fails."""
import pytest

from harness import objects
from harness.stack import SNAPSHOT, TRAINER, log, node, pod
from harness.tools import preflight

SYSTEMD = "error restarting containerd using systemd: exit status 5"
GKE = 'plugin type="gke" failed (add): failed to find plugin "gke" in path [/opt/cni/bin]'
CGROUP = "nvidia-container-cli.real: container error: cgroup subsystem devices not found"
IMEX = "nvidia-container-cli.real: error parsing IMEX info: unsupported IMEX channel value: all"
HOTPLUG = 'failed to mkdir "/sys/devices/system/memory/auto_online_blocks": operation not permitted'
VFS = "error validating vGPU Manager installation: vGPU Manager VFs not ready: context deadline exceeded"
NO_PARENT = "no parent devices found for GPU at index '0'"
KATA = "panic: nil pointer dereference in controllers.transformKataRuntimeClasses"
NO_MODULE = "ERROR: Unable to load the kernel module 'nvidia.ko'"
HOOK = "error running createContainer hook #0: fork/exec /usr/bin/nvidia-ctk: no such file or directory"


def toolkit(version, line):
    return f"Image: nvcr.io/nvidia/k8s/container-toolkit:{version}\n{line}"


def operator(version, line):
    return f"Image: nvcr.io/nvidia/gpu-operator:{version}\n{line}"


def explained(*arguments, stdin=""):
    return " ".join(preflight("explain", *arguments, "--verbose", stdin=stdin).stdout.lower().split())


@pytest.mark.parametrize("text, says, never", [
    ("toolkit.enabled=false\nfailed to find runtime handler nvidia from runtime list map", "--drop-in-config=", None),
    (toolkit("v1.17.8", "dial unix /run/containerd/containerd.sock: connect: connection refused"),
     "RUNTIME_CONFIG_SOURCE=file=/var/snap", "v25.10.0"),
    ("unable to load config: unsupported config version: 3", "chart v23.6.1 or later", None),
    (toolkit("v1.18.1", "unable to load containerd config: bad key"), "RUNTIME_CONFIG_SOURCE=file=PATH", None),
    ("error creating directory: mkdir /usr/local/nvidia: read-only file system", "from chart v22.9.0", None),
    (toolkit("v1.13.0", SYSTEMD), "CONTAINERD_RESTART_MODE=signal", "RUNTIME_RESTART_MODE"),
    (toolkit("v1.13.3", SYSTEMD), "RUNTIME_RESTART_MODE", "CONTAINERD_RESTART_MODE"),
    ("failed to create control device nodes: no module", "from v24.6.0", None),
    ("error generating CDI specification: no NVIDIA device nodes found", "from v24.6.0", None),
    ("error: failed to locate libcuda.so", "from operator v24.6.0", None),
    (toolkit("v1.17.8", GKE), "upgrade to chart v25.10.1", "keeps it from coming back"),
    (toolkit("v1.18.1", GKE), "RUNTIME_CONFIG_SOURCE", "upgrade to chart"),
    ("requirement error: unsatisfied condition: cuda>=13.0", "if the GPU is a Turing or newer", None),
    ("nvidia-container-cli.real: version `GLIBC_2.27' not found", "TOOLKIT_PACKAGE_TYPE=rpm", "newer OS"),
    ("no runtime binary found from candidate list: [runc]", "from v1.13", None),
    ("toolkit.enabled=false\nerror running createContainer hook #0: nvidia-cdi-hook: exit status 3", "v0.16", None),
    (HOOK, "NVIDIA_CTK_PATH", None),
    (toolkit("v1.7.2", CGROUP), "to v1.8.1 or later", None),
    (toolkit("v1.8.1", CGROUP), "cgroup subsystem", "too old"),
    (toolkit("v1.17.1", IMEX), "to v1.17.2 or later", None),
    (toolkit("v1.17.2", IMEX), "IMEX channel", "misread"),
    (operator("v26.3.3", HOTPLUG), "v26.7.2 or later", None),
    (toolkit("v1.17.8", "nvidia-container-toolkit-ctr\ncontainer runtime is down"), "restore the main", None),
    (operator("v26.3.3", "Tesla T4\n" + VFS), "v26.7.2 or later", "current_vgpu_type"),
    (operator("v25.10.1", NO_PARENT), "no operator up to v26.7.0", "upgrade the operator"),
    ("open /sys/class/mdev_bus: no such file or directory", "no operator up to v26.7.0", "newer operator"),
    (operator("v26.3.3", KATA), "config, repository, image and version", "upgrade the operator"),
    ('DaemonSet.apps "nvidia-driver-daemonset-5.14..64k" is invalid: metadata.name: Invalid value', "v25.3.0", None),
    ('DaemonSet.apps "nvidia-dcgm" is invalid: spec.selector: field is immutable', "delete that", "daemonsets.labels"),
    ("failed to generate spec: lstat /dev/nvidia-modeset: no such file or directory", "nvidia-modprobe -m", None),
    ("failed to generate spec: lstat /dev/nvidiactl: no such file or directory", "run nvidia-smi as root", None),
    ("GPU error setting CC mode: timed out", "delete its nvidia-cc-manager pod", "cc.mode again"),
    (f"Tesla V100\nDRIVER_VERSION=595.91.07\n{NO_MODULE}", "useOpenKernelModules=false before v25.3.0", None),
    (f"Tesla V100\nuseOpenKernelModules=true\n{NO_MODULE}", "useOpenKernelModules=false before v25.3.0", None)])
def test_a_fix_fits_the_release_in_a_paste(text, says, never):
    shown = explained("-", stdin=text)
    assert says.lower() in shown and (never is None or never.lower() not in shown)


NRI = {"enabled": True, "nriPluginEnabled": True}
READ_ONLY = 'Error: failed to mkdir "/etc/containerd/conf.d": read-only file system'
UNRESOLVABLE = "Error: unresolvable CDI devices nvidia.com/gpu=0"
NO_GPU = "RuntimeError: Failed to infer device type"


@pytest.mark.parametrize("release, cdi, runtime, line, words, expected", [
    ("v26.3.3", NRI, "containerd://2.1.4", READ_ONLY, "even when the NRI plugin is on", True),
    ("v26.7.0", NRI, "containerd://2.1.4", READ_ONLY, "even when the NRI plugin is on", False),
    ("v26.3.3", NRI, "containerd://2.1.4", NO_GPU, "runtimeClassName: nvidia", False),
    ("v26.3.3", {}, "containerd://2.1.4", NO_GPU, "runtimeClassName: nvidia", True),
    ("v26.3.3", {}, "containerd://1.7.15", UNRESOLVABLE, "too old to read", True),
    ("v26.3.3", {}, "containerd://1.7.16", UNRESOLVABLE, "too old to read", False),
    ("v26.3.3", {}, "containerd://2.1.4", UNRESOLVABLE, "too old to read", False),
    ("v26.3.3", {}, "cri-o://1.29.4", UNRESOLVABLE, "too old to read", True),
    ("v26.3.3", {}, "cri-o://1.30.0", UNRESOLVABLE, "too old to read", False)])
def test_a_cause_fits_the_cluster(cluster, release, cdi, runtime, line, words, expected):
    flag = cluster(SNAPSHOT, objects.cluster_policy(release=release, cdi=cdi),
                   node(gpus=1, status={"nodeInfo": {"containerRuntimeVersion": runtime}}),
                   pod(TRAINER, ready=False, owner="job", kind="Job"), log(line, True, "job-a", TRAINER))
    shown = explained("pod/job-a", "-n", "gpu", flag)
    assert "cause" in shown and (words.lower() in shown) == expected
