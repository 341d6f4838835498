"""The objects of a GPU stack without the operator, as a cluster file holds them."""
from typing import Any

from . import objects
from .objects import Object

NOW, LONG_AGO = "2026-12-01T12:00:00Z", "2026-12-01T08:00:00Z"
SNAPSHOT = {"apiVersion": "gpu-preflight/v1", "kind": "Snapshot", "time": NOW}
NO_DAEMON_SETS = {"apiVersion": "apps/v1", "kind": "DaemonSetList", "items": []}
PLUGIN = {"name": "nvidia-device-plugin-ctr", "image": "mirror.example/nvidia/k8s-device-plugin:v0.18.0"}
TRAINER = {"name": "main", "image": "example.test/trainer", "resources": {"limits": {"nvidia.com/gpu": "1"}}}


def node(name: str = "a", gpus: int | None = None, labels: Object | None = None, gpu: bool = True,
         **changes: Any) -> Object:
    offered = {} if gpus is None else {"nvidia.com/gpu": str(gpus)}
    return objects.merged(objects.merged(objects.ubuntu_node(name, gpu), {
        "metadata": {"labels": labels or {}, "creationTimestamp": LONG_AGO},
        "status": {"capacity": offered, "allocatable": offered}}), changes)


def pool_node(name: str, pool: str, product: str, gpus: int, offered: int | None = None) -> Object:
    """As GPU Feature Discovery labels it."""
    return node(name, gpus if offered is None else offered, {
        "example.test/pool": pool, "nvidia.com/gpu.product": product, "nvidia.com/gpu.count": str(gpus),
        "nvidia.com/cuda.driver-version.full": "580.178.04"})


def daemon_set(container: Object = PLUGIN, name: str = "plugin", **spec: Any) -> Object:
    return {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": name, "namespace": "gpu"},
            "spec": {"template": {"spec": {"containers": [container], **spec}}}}


def pod(container: Object = PLUGIN, on: str = "a", ready: bool = True, owner: str = "plugin", since: str = LONG_AGO,
        kind: str = "DaemonSet", **spec: Any) -> Object:
    state: Object = {"state": {"running": {}}} if ready else {
        "restartCount": 9, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 1}}}
    return {"apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": f"{owner}-{on}", "namespace": "gpu",
                         "ownerReferences": [{"kind": kind, "name": owner, "controller": True}]},
            "spec": {"nodeName": on, "containers": [container], **spec},
            "status": {"startTime": since, "conditions": [{"type": "Ready", "status": str(ready)}],
                       "containerStatuses": [{"name": container["name"], "ready": ready, **state}]}}


def log(text: str, previous: bool, of: str = "plugin-a", container: Object = PLUGIN) -> Object:
    return {"apiVersion": "gpu-preflight/v1", "kind": "ContainerLog", "container": container["name"], "text": text,
            "metadata": {"name": of, "namespace": "gpu"}, "previous": previous}


def fleet(count: int) -> list[Object]:
    """Three pools, most of whose nodes are in use. The last node has lost a GPU."""
    pools = [("inference", "Tesla-T4", 1), ("research", "NVIDIA-A100-SXM4-80GB", 4),
             ("training", "NVIDIA-H100-PCIe", 8)]
    stored = [SNAPSHOT, daemon_set()]
    for index in range(count):
        pool, product, gpus = pools[index * len(pools) // count]
        name = f"{pool}-{index:02}"
        stored += [pool_node(name, pool, product, gpus, gpus - (index == count - 1)), pod(on=name)]
        wanted = {"resources": {"limits": {"nvidia.com/gpu": str(max(gpus - index % 3, 1))}}}
        stored += [pod(TRAINER | wanted, name, owner="job", kind="Job")] if index % 4 else []
    return stored
