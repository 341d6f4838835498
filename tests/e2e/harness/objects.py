"""Builders of Kubernetes objects. The defaults raise nothing on an Ubuntu node."""
import copy
from pathlib import Path
from typing import Any, Mapping

import yaml

Object = dict[str, Any]

K3S_SOCKET = "/run/k3s/containerd/containerd.sock"
K3S_ENV = {"CONTAINERD_SOCKET": K3S_SOCKET,
           "CONTAINERD_CONFIG": "/var/lib/rancher/k3s/agent/etc/containerd/config.toml"}
MICROK8S_ENV = {
    "CONTAINERD_SOCKET": "/var/snap/microk8s/common/run/containerd.sock",
    "CONTAINERD_CONFIG": "/var/snap/microk8s/current/args/containerd-template.toml",
    "RUNTIME_CONFIG_SOURCE": "file=/var/snap/microk8s/current/args/containerd.toml",
}
KERNEL_LABEL = "feature.node.kubernetes.io/kernel-version.full"
WORKLOAD_KINDS = ("Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob")


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Object:
    """Merges as Helm merges values: maps deeply, anything else whole."""
    result = copy.deepcopy(dict(base))
    for key, value in changes.items():
        both_maps = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both_maps else copy.deepcopy(value)
    return result


def load(text: str) -> list[Object]:
    return [document for document in yaml.load_all(text, yaml.CSafeLoader) if document]


def write(path: Path, *objects: Object) -> Path:
    path.write_text(yaml.safe_dump_all(objects))
    return path


def env(**variables: str) -> list[Object]:
    return [{"name": name, "value": value} for name, value in variables.items()]


def toolkit_env(policy: Object) -> dict[str, str]:
    return {entry["name"]: entry.get("value") for entry in policy["spec"]["toolkit"].get("env", [])}


def _system_labels(system: str, version: str) -> dict[str, str]:
    prefix = "feature.node.kubernetes.io/system-os_release"
    return {f"{prefix}.ID": system, f"{prefix}.VERSION_ID": version}


def running(node: Object, image: str, system: str, version: str) -> Object:
    """The node on another OS. Only one with a GPU has been scanned by Node Feature Discovery."""
    scanned = "feature.node.kubernetes.io/pci-10de.present" in node["metadata"]["labels"]
    return merged(node, {"metadata": {"labels": _system_labels(system, version) if scanned else {}},
                         "status": {"nodeInfo": {"osImage": image}}})


def ubuntu_node(name: str = "ubuntu", gpu: bool = True) -> Object:
    labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
    if gpu:
        labels["feature.node.kubernetes.io/pci-10de.present"] = "true"
        labels[KERNEL_LABEL] = "5.15.0-119-generic"
        labels.update(_system_labels("ubuntu", "22.04"))
    info = {"architecture": "amd64", "operatingSystem": "linux", "osImage": "Ubuntu 22.04.4 LTS",
            "kernelVersion": "5.15.0-119-generic", "kubeletVersion": "v1.30.4",
            "containerRuntimeVersion": "containerd://1.7.20"}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels},
            "status": {"nodeInfo": info}}


def debian_node(name: str = "debian", gpu: bool = True) -> Object:
    return running(ubuntu_node(name, gpu), "Debian GNU/Linux 12 (bookworm)", "debian", "12")


def kind_node(name: str = "kind-worker", gpu: bool = True) -> Object:
    return merged(debian_node(name, gpu), {"spec": {"providerID": f"kind://docker/kind/{name}"}})


def k3s_node(name: str = "k3s", gpu: bool = True) -> Object:
    return merged(ubuntu_node(name, gpu), {
        "metadata": {"annotations": {"k3s.io/node-args": '["agent"]'}},
        "spec": {"providerID": f"k3s://{name}"},
        "status": {"nodeInfo": {"kubeletVersion": "v1.30.4+k3s1",
                                "containerRuntimeVersion": "containerd://1.7.20-k3s1"}}})


def microk8s_node(name: str = "microk8s", gpu: bool = True) -> Object:
    return merged(ubuntu_node(name, gpu), {"metadata": {"labels": {"microk8s.io/cluster": "true"}}})


def cluster_policy(name: str = "cluster-policy", release: str = "v25.10.1", **spec: Any) -> Object:
    """Keywords are merged over the spec: cluster_policy(driver={"enabled": False})."""
    defaults = {
        "operator": {"runtimeClass": "nvidia"},
        "driver": {"enabled": True, "repository": "nvcr.io/nvidia", "image": "driver", "version": "550.90.07"},
        "toolkit": {"enabled": True, "repository": "nvcr.io/nvidia/k8s", "image": "container-toolkit",
                    "version": "v1.19.1"},
        **{section: {} for section in ("daemonsets", "dcgm", "dcgmExporter", "devicePlugin", "gfd",
                                       "nodeStatusExporter")},
    }
    labels = {"helm.sh/chart": f"gpu-operator-{release}", "app.kubernetes.io/version": release}
    return {"apiVersion": "nvidia.com/v1", "kind": "ClusterPolicy", "metadata": {"name": name, "labels": labels},
            "spec": merged(defaults, spec)}


def nvidia_driver(name: str = "default", **spec: Any) -> Object:
    defaults = {"driverType": "gpu", "repository": "nvcr.io/nvidia", "image": "driver", "version": "550.90.07"}
    return {"apiVersion": "nvidia.com/v1alpha1", "kind": "NVIDIADriver", "metadata": {"name": name},
            "spec": merged(defaults, spec)}


def gpu_cluster(**spec: Any) -> Object:
    defaults = {"draDriver": {"repository": "nvcr.io/nvidia", "image": "dra-driver-nvidia-gpu", "version": "v0.5.0"}}
    return {"apiVersion": "nvidia.com/v1alpha1", "kind": "GPUCluster", "metadata": {"name": "gpu-cluster"},
            "spec": merged(defaults, spec)}


def runtime_class(name: str = "nvidia", handler: str = "nvidia") -> Object:
    return {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": name}, "handler": handler}


def namespace(name: str) -> Object:
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}


def pod(name: str = "plain", **spec: Any) -> Object:
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "default"},
            "spec": {"containers": [{"name": "main", "image": "example.test/app:1"}], **spec}}


def gpu_pod(name: str = "cuda", **spec: Any) -> Object:
    container = {"name": "main", "image": "example.test/cuda:1", "resources": {"limits": {"nvidia.com/gpu": "1"}}}
    return pod(name, containers=[container], **spec)


def driver_pod(node: str, tag: str = "550.90.07-ubuntu22.04") -> Object:
    container = {"name": "nvidia-driver-ctr", "image": f"nvcr.io/nvidia/driver:{tag}"}
    return _operand("nvidia-driver-daemonset", pod(f"driver-{node}", nodeName=node, containers=[container]))


def toolkit_pod(node: str) -> Object:
    """As the operator makes it when its policy names no paths."""
    container = {
        "name": "nvidia-container-toolkit-ctr", "image": "nvcr.io/nvidia/k8s/container-toolkit:v1.16.2-ubuntu20.04",
        "env": env(RUNTIME="containerd", CONTAINERD_RUNTIME_CLASS="nvidia",
                   CONTAINERD_CONFIG="/runtime/config-dir/config.toml",
                   CONTAINERD_SOCKET="/runtime/sock-dir/containerd.sock"),
        "volumeMounts": [{"name": "containerd-config", "mountPath": "/runtime/config-dir/"},
                         {"name": "containerd-socket", "mountPath": "/runtime/sock-dir/"}]}
    volumes = [{"name": "containerd-config", "hostPath": {"path": "/etc/containerd"}},
               {"name": "containerd-socket", "hostPath": {"path": "/run/containerd"}}]
    return _operand("nvidia-container-toolkit-daemonset",
                    pod(f"toolkit-{node}", nodeName=node, containers=[container], volumes=volumes))


def _operand(app: str, plain: Object) -> Object:
    return merged(plain, {"metadata": {"labels": {"app": app, "app.kubernetes.io/managed-by": "gpu-operator"}}})


def workload(kind: str, template: Object) -> Object:
    """One of WORKLOAD_KINDS around a pod."""
    name = template["metadata"]["name"]
    labels = template["metadata"].get("labels", {"app": name})
    spec: Object = {"template": {"metadata": {"labels": labels}, "spec": copy.deepcopy(template["spec"])}}
    batch = kind in ("Job", "CronJob")
    if batch:
        spec["template"]["spec"]["restartPolicy"] = "Never"
    else:
        spec["selector"] = {"matchLabels": dict(labels)}
    if kind == "CronJob":
        spec = {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": spec}}
    return {"apiVersion": "batch/v1" if batch else "apps/v1", "kind": kind,
            "metadata": {"name": name, "namespace": template["metadata"]["namespace"]}, "spec": spec}


def review(subject: Object, old: Object | None = None) -> Object:
    """The AdmissionReview of a CREATE, or with `old` of an UPDATE."""
    group, _, version = subject["apiVersion"].rpartition("/")
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "00000000-0000-4000-8000-000000000001",
        "kind": {"group": group, "version": version, "kind": subject["kind"]},
        "resource": {"group": group, "version": version, "resource": plural(subject["kind"])},
        "name": subject["metadata"].get("name", ""), "namespace": subject["metadata"].get("namespace", ""),
        "operation": "UPDATE" if old else "CREATE", "userInfo": {"username": "admin"},
        "object": subject, "oldObject": old, "dryRun": False}}


def plural(kind: str) -> str:
    word = kind.lower()
    return word[:-1] + "ies" if word.endswith("y") else word + ("es" if word.endswith("s") else "s")
