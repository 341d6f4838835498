"""Made-up objects of real size: nodes as NFD, GFD and the kubelet leave them, and the operator's policy and pod."""
import hashlib
import json
from pathlib import Path
from typing import Any, Iterable

from . import objects
from .objects import Object

RELEASE = "v26.7.0"
NFD = "feature.node.kubernetes.io/"
POOL = "example.test/pool"
OPERANDS = ("driver", "container-toolkit", "device-plugin", "dcgm", "dcgm-exporter", "gpu-feature-discovery",
            "node-status-exporter", "operator-validator")
MODELS = (("NVIDIA-A100-SXM4-80GB", "ampere", "8"), ("NVIDIA-H100-80GB-HBM3", "hopper", "9"),
          ("NVIDIA-L40S", "ada-lovelace", "8"))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _field_set(value: Any) -> Object:
    return {f"f:{key}": _field_set(part) for key, part in value.items()} if isinstance(value, dict) else {}


def managed(subject: Object, manager: str = "helm") -> Object:
    """With the managedFields that the API server adds."""
    entry = {"manager": manager, "operation": "Update", "apiVersion": subject["apiVersion"], "fieldsType": "FieldsV1",
             "time": "2026-09-01T12:00:00Z", "fieldsV1": _field_set(subject)}
    return objects.merged(subject, {"metadata": {"managedFields": [entry]}})


def node(index: int) -> Object:
    """About 100 labels and 20 images. Nodes differ in GPU model, kernel, zone, pool and all that names them."""
    name = f"gpu-{index:05}"
    product, family, major = MODELS[index % len(MODELS)]
    kernel = f"6.8.0-{60 + index % 4}-generic"
    labels = {
        "topology.kubernetes.io/zone": f"zone-{index % 5}", "example.test/rack": f"rack-{index // 40}",
        POOL: f"pool-{index % 200}",
        f"{NFD}system-os_release.ID": "ubuntu", f"{NFD}system-os_release.VERSION_ID": "24.04",
        f"{NFD}kernel-version.full": kernel, "nvidia.com/gpu.present": "true", "nvidia.com/gpu.product": product,
        "nvidia.com/gpu.family": family, "nvidia.com/gpu.compute.major": major, "nvidia.com/gpu.compute.minor": "0",
        "nvidia.com/gfd.timestamp": str(1788000000 + index),
        **{f"nvidia.com/gpu.deploy.{operand}": "true" for operand in OPERANDS},
        **{f"{NFD}cpu-cpuid.FEATURE{number}": "true" for number in range(77)}}
    resources = {"cpu": "128", "memory": "1056469812Ki", "pods": "110", "nvidia.com/gpu": "8"}
    status = {
        "addresses": [{"type": "InternalIP", "address": f"10.0.{index // 250}.{index % 250 + 1}"}],
        "allocatable": resources, "capacity": resources,
        "conditions": [{"type": kind, "status": str(kind == "Ready"), "reason": f"Kubelet{kind}",
                        "lastHeartbeatTime": "2026-09-01T12:00:00Z", "lastTransitionTime": "2026-08-01T12:00:00Z"}
                       for kind in ("MemoryPressure", "DiskPressure", "PIDPressure", "Ready")],
        "images": [{"names": [f"example.test/team/app-{number}@sha256:{_digest(str(number))}",
                              f"example.test/team/app-{number}:v1.{number}"], "sizeBytes": 10**8 + number}
                   for number in range(20)],
        "runtimeHandlers": [{"name": handler} for handler in ("runc", "nvidia")],
        "nodeInfo": {"osImage": "Ubuntu 24.04.2 LTS", "kernelVersion": kernel, "kubeletVersion": "v1.33.2",
                     "containerRuntimeVersion": "containerd://2.1.3", "machineID": _digest(name)[:32]}}
    metadata = {"labels": labels, "annotations": {"nfd.node.kubernetes.io/feature-labels": ",".join(
        label.removeprefix(NFD) for label in labels if label.startswith(NFD))}}
    return objects.merged(objects.ubuntu_node(name), {"metadata": metadata, "status": status})


def write_dump(path: Path, count: int) -> Path:
    """As `kubectl get nodes -o json` prints it."""
    with path.open("w") as file:
        file.write('{\n    "apiVersion": "v1",\n    "items": [\n')
        for index in range(count):
            file.write((",\n" if index else "") + "        " +
                       json.dumps(node(index), indent=4, sort_keys=True).replace("\n", "\n        "))
        file.write('\n    ],\n    "kind": "List"\n}\n')
    return path


def policy(denied: bool = False) -> Object:
    """Clean on these nodes. The denied one names the socket of k3s."""
    def component(image: str, enabled: bool = True, **more: Any) -> Object:
        return {"enabled": enabled, "repository": "nvcr.io/nvidia/cloud-native", "image": image, "version": "v0.19.1",
                "imagePullPolicy": "IfNotPresent", **more}
    manager = component("k8s-driver-manager", env=objects.env(ENABLE_GPU_POD_EVICTION="true", DRAIN_USE_FORCE="false"))
    labels = {"helm.sh/chart": f"gpu-operator-{RELEASE}", "app.kubernetes.io/managed-by": "gpu-operator"}
    paths: Object = {"env": objects.env(CONTAINERD_SOCKET=objects.K3S_SOCKET)} if denied else {}
    spec: Object = {
        "hostPaths": {"rootFS": "/", "driverInstallDir": "/run/nvidia/driver"},
        "daemonsets": {"labels": labels, "priorityClassName": "system-node-critical", "updateStrategy": "RollingUpdate",
                       "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}],
                       "rollingUpdate": {"maxUnavailable": "1"}},
        "validator": component("gpu-operator", repository="nvcr.io/nvidia", version=RELEASE, plugin={"env": []}),
        "mig": {"strategy": "single"}, "psa": {"enabled": False}, "cdi": {"enabled": True, "nriPluginEnabled": False},
        "sandboxWorkloads": {"enabled": False, "defaultWorkload": "container"},
        "driver": {
            "version": "580.126.20", "useNvidiaDriverCRD": False, "kernelModuleType": "auto", "usePrecompiled": False,
            "imagePullPolicy": "IfNotPresent", "manager": manager, "rdma": {"enabled": False, "useHostMofed": False},
            "startupProbe": {"failureThreshold": 120, "initialDelaySeconds": 60, "periodSeconds": 10},
            **{name: {"name": ""} for name in ("certConfig", "kernelModuleConfig", "virtualTopology", "repoConfig")},
            "licensingConfig": {"nlsEnabled": True, "secretName": ""},
            "upgradePolicy": {"autoUpgrade": True, "maxParallelUpgrades": 1, "maxUnavailable": "25%",
                              "waitForCompletion": {"timeoutSeconds": 0},
                              **{step: {"enable": False, "force": False, "timeoutSeconds": 300, "deleteEmptyDir": False}
                                 for step in ("drain", "podDeletion")}}},
        "toolkit": {"version": "v1.19.1", "imagePullPolicy": "IfNotPresent", "installDir": "/usr/local/nvidia",
                    **paths},
        "dcgmExporter": component("dcgm-exporter", service={"internalTrafficPolicy": "Cluster"}, serviceMonitor={
            "additionalLabels": {}, "enabled": False, "honorLabels": False, "interval": "15s", "relabelings": []}),
        "migManager": component("k8s-mig-manager", config={"default": "all-disabled"}, gpuClientsConfig={"name": ""}),
        **{name: component("k8s-device-plugin") for name in ("devicePlugin", "gfd")},
        **{name: component(name.lower(), False, driverManager=manager) for name in ("vgpuManager", "vfioManager")},
        **{name: component(name.lower(), False, resources={}) for name in (
            "dcgm", "nodeStatusExporter", "gds", "gdrcopy", "ccManager", "kataManager", "vgpuDeviceManager",
            "sandboxDevicePlugin", "kataSandboxDevicePlugin")}}
    return objects.cluster_policy(release=RELEASE, **spec)


def drivers(label: str, values: Iterable[str]) -> list[Object]:
    """A policy that leaves the driver to NVIDIADrivers, and one of those for each value of a node label."""
    return [objects.merged(policy(), {"spec": {"driver": {"useNvidiaDriverCRD": True}}}),
            *(objects.nvidia_driver(value, version="580.126.20", nodeSelector={label: value}) for value in values)]


def driver_pod(denied: bool = False) -> Object:
    """On the first node. The denied one's image is for another OS."""
    pod = objects.driver_pod("gpu-00000", f"580.126.20-{'debian12' if denied else 'ubuntu24.04'}")
    pod["metadata"]["labels"]["helm.sh/chart"] = f"gpu-operator-{RELEASE}"
    paths = ("run/nvidia", "var/log", "dev/log", "etc/os-release", "sys", "lib/firmware", "run/mellanox/drivers")
    pod["spec"]["volumes"] = [{"name": f"host-{index}", "hostPath": {"path": f"/{path}", "type": "DirectoryOrCreate"}}
                              for index, path in enumerate(paths)]
    container = pod["spec"]["containers"][0]
    container.update(
        command=["nvidia-driver"], args=["init"], securityContext={"privileged": True},
        env=objects.env(NODE_NAME="gpu-00000", KERNEL_MODULE_TYPE="auto"),
        volumeMounts=[{"name": f"host-{index}", "mountPath": f"/host/{path}"} for index, path in enumerate(paths)])
    pod["spec"]["initContainers"] = [{**container, "name": "k8s-driver-manager", "image": "example.test/manager:v1"}]
    return pod
