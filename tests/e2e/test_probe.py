"""What the probe reads from a host's files, and what it makes of bad ones."""
import json
import os
import socket
import subprocess

import pytest

from harness.hosts import K3S_SOCKET, LIBRARIES, MOUNTS, STOCK_SOCKET, Host
from harness.paths import binary
from harness.tools import preflight
from harness.wait import until

SECRET = "hunter2-hunter2"
NVIDIA_HANDLER = """[plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.nvidia.options]
BinaryName = "/opt/gpu/toolkit/nvidia-container-runtime"
"""


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "root")


def test_it_is_named_after_the_host_unless_told(host):
    document = json.loads(preflight("probe").stdout)
    assert (document["apiVersion"], document["kind"]) == ("gpu-preflight/v1", "HostFacts")
    assert document["metadata"]["name"] == socket.gethostname().lower()
    assert document["facts"]["kernel"] == os.uname().release
    host.file("/etc/hostname", "Rack-7\n")
    assert json.loads(preflight("probe", "--root", host.root).stdout)["metadata"]["name"] == "rack-7"


def test_only_nvidias_gpus_and_switches_are_listed(host):
    host.device(driver="nvidia").device(driver="nvidia").device("22a3", "068000")
    host.device("228e", "040300").device("2000", "030000", vendor="1a03")
    assert host.facts()["pci"] == [{"class": "0302", "id": "20f1", "driver": "nvidia", "count": 2},
                                   {"class": "0680", "id": "22a3", "driver": "", "count": 1}]


def test_links_are_followed_inside_the_root(host):
    host.program("/usr/lib/nvidia/current/nvidia-smi").link("/usr/bin/nvidia-smi", "/etc/alternatives/smi")
    host.link("/etc/alternatives/smi", "/usr/lib/nvidia/current/nvidia-smi")
    host.libraries("535.261.03").file(f"{LIBRARIES}/libnvidia-ml.so.470.57.02", "litter")
    host.libraries("580.142", "/opt/driver/lib").libraries("390.1", "/opt/cuda/stubs")
    host.file("/etc/ld.so.conf.d/gpu.conf", "/opt/driver/lib\n/opt/cuda/stubs\n")
    facts = host.facts()
    assert facts["smi"] == {"/usr/bin": "program", "/bin": "program"}
    assert facts["libraries"] == ["535.261.03", "580.142"]
    host.place("/usr/lib/nvidia/current/nvidia-smi")
    assert host.facts()["smi"]["/usr/bin"] == "broken"


def test_the_operators_driver_root_has_its_own_links(host):
    host.libraries("535.1").file(f"/run/nvidia/driver{LIBRARIES}/libnvidia-ml.so.595.91.07", "made up")
    host.link(f"/run/nvidia/driver{LIBRARIES}/libnvidia-ml.so.1", f"{LIBRARIES}/libnvidia-ml.so.595.91.07")
    facts = host.facts()
    assert (facts["libraries"], facts["operatorLibraries"]) == (["535.1"], ["595.91.07"])


def test_the_kubelets_containerd_is_told_from_dockers_and_from_a_nested_one(host):
    config = "/srv/k3s/agent/etc/containerd/config.toml"
    host.shim(11, STOCK_SOCKET, "moby").shim(12, STOCK_SOCKET).file("/proc/12/status", "NSpid:\t12\t300\n")
    host.process(20, "containerd ").shim(21, K3S_SOCKET, folder="/srv/k3s/data/8e6e/bin").file(config, "version = 3\n")
    host.file("/etc/containerd/config.toml", 'disabled_plugins = ["cri"]\n').program("/usr/bin/dockerd")
    facts = host.facts()
    assert (facts["socket"], facts["config"]) == (K3S_SOCKET, config)
    assert (facts["sockets"][STOCK_SOCKET], facts["sockets"][K3S_SOCKET]) == ("socket", "kubelet")
    assert facts["docker"] and facts["stockConfigDisablesCri"] and facts["containerdOnPath"] == "/usr/bin/containerd"


def test_the_kubelets_own_endpoint_serves_before_any_pod_runs(host):
    host.process(11, "/usr/bin/kubelet", "--config", "/etc/kubelet.yaml", "--root-dir=/data/kubelet")
    host.file("/etc/kubelet.yaml", 'containerRuntimeEndpoint: "unix:///var/run/containerd/containerd.sock"\n')
    facts = host.facts()
    assert (facts["socket"], facts["kubeletRoot"]) == (STOCK_SOCKET, "/data/kubelet")


@pytest.mark.parametrize("table", ["[grpc]", "version = 4\n[plugins.'io.containerd.server.v1.grpc']"])
def test_a_containerd_is_known_by_the_address_in_its_config(host, table):
    host.process(11, "/usr/bin/containerd", "--config", "/etc/own.toml").shim(12, "/run/own/containerd.sock")
    host.file("/etc/own.toml", f"{table}\naddress = '/run/own/containerd.sock'\n")
    assert host.facts()["config"] == "/etc/own.toml"


def test_imports_nest_and_may_loop(host):
    host.file("/etc/containerd/config.toml", 'version = 3\nimports = ["conf.d/*.toml"]\n')
    host.file("/etc/containerd/conf.d/1.toml", 'imports = ["../config.toml", "/etc/more.toml"]\n')
    host.file("/etc/containerd/conf.d/2.off", "[").file("/etc/more.toml", NVIDIA_HANDLER)
    host.file("/opt/gpu/toolkit/.config/nvidia-container-runtime/config.toml",
              '[nvidia-container-cli]\nroot = "/run/nvidia/driver"\n')
    facts = host.facts()
    assert facts["handlers"] == {"nvidia": {"binary": "/opt/gpu/toolkit/nvidia-container-runtime", "present": False}}
    assert facts["operatorToolkit"] == {"folder": "/opt/gpu/toolkit", "driverRoot": "/run/nvidia/driver",
                                        "running": False}


def test_folders_go_by_the_hosts_mounts_after_their_links(host):
    host.file("/proc/1/mountinfo", MOUNTS + "30 20 8:2 / /usr rw - ext4 /dev/sda2 ro\n"
              "31 20 8:3 / /opt/my\\040disk rw - ext4 /dev/sda3 rw\n32 31 8:4 / /opt/my\\040disk rw,noexec - xfs x rw\n"
              "33 20 0:9 / /var/lib/kubelet/pods/1/volumes/x ro - tmpfs tmpfs rw\n")
    host.file("/var/usrlocal/x", "").link("/usr/local", "../var/usrlocal")
    folders = host.facts()["folders"]
    assert [folders[path] for path in ("/", "/usr", "/usr/local", "/opt/my disk")] == ["rw", "ro", "rw", "noexec"]
    assert not any("kubelet" in path for path in folders)


def out_of_the_root(place):
    outside = next(parent for parent in place.parents if parent.name == "root").parent / "outside"
    outside.write_text(f"ID={SECRET}\n")
    place.symlink_to(os.path.relpath(outside, place.parent))


def huge(place):
    with place.open("wb") as file:
        file.truncate(8 << 30)


@pytest.mark.parametrize("spoil", [out_of_the_root, lambda place: place.symlink_to(place.name), os.mkfifo, huge,
                                   lambda place: place.symlink_to("/dev/zero")],
                         ids=["link out", "loop", "fifo", "8 GiB", "device"])
@pytest.mark.parametrize("path, lost", [("/usr/lib/os-release", "os"), ("/sys/kernel/security/lockdown", "lockdown"),
                                        ("/proc/1/mountinfo", "folders")])
def test_a_bad_file_costs_only_its_own_fact(host, spoil, path, lost):
    expected = {name: value for name, value in host.facts().items() if name != lost}
    spoil(host.place(path))
    document = host.document()
    assert document["facts"] == expected and len(document["unread"]) == 1 and SECRET not in json.dumps(document)


@pytest.mark.parametrize("text", ["version = ", "[\n", "[[[a]]]", "a" + ".a" * 100000 + " = 1", "a = " + "[" * 100000],
                         ids=["cut short", "no name", "brackets", "deep key", "deep list"])
def test_broken_toml_leaves_the_handlers_unknown(host, text):
    document = host.file("/etc/containerd/config.toml", text).document()
    assert document["unread"] == {"/etc/containerd/config.toml": "broken TOML"}
    assert "handlers" not in document["facts"] and document["facts"]["socket"] == STOCK_SOCKET


def test_what_cannot_be_read_is_unknown_and_not_absent(host, tmp_path):
    host.device().link("/usr/bin/nvidia-smi", "nvidia-smi").place("/sys/devices/pci0000:00/0000:00:00.0/vendor")
    host.place("/proc/1/comm")
    facts = host.facts()
    assert facts["smi"]["/usr/bin"] == "unknown" and not {"pci", "socket", "fabricManager"} & set(facts)
    (tmp_path / "empty").mkdir()
    facts = json.loads(preflight("probe", "--root", tmp_path / "empty").stdout)["facts"]
    assert not {"smi", "libraries", "pci"} & set(facts)
    result = preflight("probe", "--root", tmp_path / "absent")
    assert result.returncode == 2 and "absent: cannot be read" in result.stderr


def test_secrets_beside_the_chosen_fields_stay_out(host):
    host.file("/etc/containerd/config.toml", f'[plugins.cri.registry.configs.x.auth]\npassword = "{SECRET}"\n')
    host.process(10, "/usr/bin/containerd", f"--token={SECRET}").file(f"/etc/pki/entitlement/{SECRET}.pem", SECRET)
    host.file("/sys/module/nvidia/version", SECRET)
    document = host.document()
    assert document["facts"]["entitled"] and SECRET not in json.dumps(document)


def test_any_host_fits_a_termination_message(host, tmp_path):
    for number in range(200):
        host.device(f"{0x2000 + number:x}")
    message = tmp_path / "message"
    assert preflight("probe", "--root", host.root, "--node", "n" * 253, "--termination-log", message).stdout == ""
    facts = json.loads(message.read_text())["facts"]
    assert message.stat().st_size <= 4096 and "pci" not in facts and facts["socket"] == STOCK_SOCKET


def test_in_a_daemonset_it_ends_only_with_news(host, tmp_path):
    message, memory = tmp_path / "message", tmp_path / "memory"
    flags = ["probe", "--root", host.root, "--termination-log", message, "--until-change", memory]
    assert preflight(*flags).returncode == 0 and json.loads(message.read_text())["facts"]["smi"] == {}
    host.driver()
    assert preflight(*flags).returncode == 0 and json.loads(message.read_text())["facts"]["smi"]
    message.unlink()
    with subprocess.Popen([binary(), *flags]) as waiting:
        until(lambda: memory.read_text() == "null", "the probe to take its memory")
        waiting.terminate()
    # Having been stopped without a warning, it reports afresh.
    assert not message.exists() and preflight(*flags).returncode == 0 and message.exists()
