"""How costs grow with the nodes, their differences, the findings, the files and their format."""
import json
import resource
import statistics
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Callable

import yaml

from harness import fleet, objects
from harness.objects import Object
from harness.paths import binary

from reviews import Cost, compare
from servers import Field, Server
from watching import LiveCluster

ZONE = "topology.kubernetes.io/zone"


def _write_list(path: Path, items: list[Object]) -> Path:
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    return path


def measure_driver_reviews(directory: Path, fields: dict[int, Field]) -> dict[int, dict[str, Cost]]:
    """By node count. Four zones have a stored NVIDIADriver, and a fifth takes the last zone or one of theirs."""
    *stored, free = fleet.drivers(ZONE, (f"zone-{number}" for number in range(5)))
    beside = _write_list(directory / "drivers.json", stored)
    rival = objects.merged(free, {"spec": {"nodeSelector": {ZONE: "zone-0"}}})
    with ExitStack() as stack:
        servers = {count: stack.enter_context(Server(field.preflight(field.dump, beside), field.tls))
                   for count, field in fields.items()}
        costs = compare(servers, {"Admitted": objects.review(fleet.managed(free)),
                                  "Overlap denied": objects.review(fleet.managed(rival))})
    return costs


def _with_kernel(node: Object, index: int) -> Object:
    labels = {**node["metadata"]["labels"], objects.KERNEL_LABEL: f"6.8.0-{60 + index}-generic"}
    return {**node, "metadata": {**node["metadata"], "labels": labels}}


def _with_taint(node: Object, key: str, value: str) -> Object:
    return {**node, "spec": {"taints": [{"key": key, "value": value, "effect": "NoSchedule"}]}}


VARIETIES: dict[str, Callable[[Object, int], Object]] = {
    "as elsewhere": lambda node, _: node,
    "a kernel patch level each": _with_kernel,
    "a taint value each": lambda node, index: _with_taint(node, "example.test/owner", f"job-{index}"),
    "a taint key each": lambda node, index: _with_taint(node, f"example.test/job-{index}", "true")}


def measure_varied_nodes(directory: Path, field: Field, count: int) -> dict[str, dict[str, Cost]]:
    """By the way in which the nodes differ. Only the first review tolerates their taints."""
    nodes = [fleet.node(index) for index in range(count)]
    tolerant = objects.merged(fleet.policy(), {"spec": {"daemonsets": {"tolerations": [{"operator": "Exists"}]}}})
    policies = {"Tolerating, admitted": tolerant, "CREATE admitted": fleet.policy(),
                "CREATE denied": fleet.policy(denied=True)}
    with ExitStack() as stack:
        servers = {}
        for name, vary in VARIETIES.items():
            file = _write_list(directory / "varied.json", [vary(node, index) for index, node in enumerate(nodes)])
            servers[name] = stack.enter_context(Server(field.preflight(file), field.tls))
        costs = compare(servers, {name: objects.review(fleet.managed(policy)) for name, policy in policies.items()})
    return costs


def _check_ms(commands: dict[str, tuple[list[str | Path], str]], runs: int) -> dict[str, float]:
    """The median CPU of check with each list of arguments, whose output must hold the text. They take turns."""
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(runs):
        for name, (arguments, expected) in commands.items():
            before = spent()
            result = subprocess.run([binary(), "check", *arguments], capture_output=True, text=True)
            seconds[name].append(spent() - before)
            assert expected in result.stdout, (name, result.stdout[-500:], result.stderr)
    return {name: statistics.median(times) * 1e3 for name, times in seconds.items()}


def measure_findings(directory: Path, field: Field, counts: tuple[int, ...]) -> dict[str, dict[int, float]]:
    """CPU milliseconds by format and count, for a policy and that many Pods that name a missing RuntimeClass."""
    classes = _write_list(directory / "classes.json", [objects.runtime_class(), fleet.policy()])
    commands: dict[str, tuple[list[str | Path], str]] = {}
    for count in counts:
        items = [fleet.policy(), *(objects.gpu_pod(f"job-{index}", runtimeClassName="gpu") for index in range(count))]
        stream = directory / f"findings-{count}.yaml"
        stream.write_text(yaml.dump_all(items, Dumper=yaml.CSafeDumper))
        for form, file in {"YAML": stream, "JSON": _write_list(stream.with_suffix(".json"), items)}.items():
            commands[f"{form} {count}"] = [file, "--cluster", field.dump, "--cluster", classes], f" {count} errors"
    found = _check_ms(commands, 7)
    return {form: {count: found[f"{form} {count}"] for count in counts} for form in ("YAML", "JSON")}


def _deployment(index: int) -> Object:
    pod = objects.gpu_pod(f"job-{index}", runtimeClassName="gpu")
    pod["spec"]["containers"][0]["env"] = objects.env(**{f"SETTING_{number}": "on" for number in range(9)})
    return objects.workload("Deployment", pod)


def measure_deployments(directory: Path, field: Field, counts: tuple[int, ...]) -> dict[str, dict[int, float]]:
    """CPU milliseconds by what installs the operator, and by the count of Deployments that name a missing class."""
    classes = _write_list(directory / "classes.json", [objects.runtime_class(), fleet.policy()])
    installs = {"a ClusterPolicy": fleet.policy(),
                "a HelmRelease": {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease",
                                  "metadata": {"name": "gpu"},
                                  "spec": {"chart": {"spec": {"chart": "gpu-operator", "version": "v26.7.0"}}}}}
    commands: dict[str, tuple[list[str | Path], str]] = {}
    for count in counts:
        for name, install in installs.items():
            file = directory / f"deployments-{install['kind']}-{count}.yaml"
            file.write_text(yaml.dump_all([install, *map(_deployment, range(count))], Dumper=yaml.CSafeDumper))
            commands[f"{name} {count}"] = [file, "--cluster", field.dump, "--cluster", classes], f" {count} warnings"
    found = _check_ms(commands, 5)
    return {name: {count: found[f"{name} {count}"] for count in counts} for name in installs}


def _write_repository(top: Path, files: int) -> Path:
    """Flux's usual layout: five files for each application, of which the first is the operator."""
    for index in range(files // 5):
        name, folder = f"app-{index}" if index else "gpu-operator", f"apps/team-{index // 20}/app-{index}"
        (top / folder / "app").mkdir(parents=True)
        metadata = {"name": name, "namespace": f"team-{index // 20}"}
        documents: dict[str, Object] = {
            "ks.yaml": {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": metadata,
                        "spec": {"path": f"./{folder}/app", "postBuild": {"substitute": {"APP": name}}}},
            "app/kustomization.yaml": {"resources": ["release.yaml", "job.yaml"],
                                       "configMapGenerator": [{"name": "values", "files": ["values.yaml"]}]},
            "app/release.yaml": {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": metadata,
                                 "spec": {"chart": {"spec": {"chart": name, "version": "v26.7.0"}},
                                          "valuesFrom": [{"kind": "ConfigMap", "name": "values"}]}},
            "app/values.yaml": {"daemonsets": {"labels": {"app": "${APP}"}}},
            "app/job.yaml": objects.workload("Job", objects.pod(name) if index % 10 else objects.gpu_pod(name))}
        for file, document in documents.items():
            objects.write(top / folder / file, document)
    return top


def measure_folders(directory: Path, field: Field, counts: tuple[int, ...]) -> dict[int, float]:
    """CPU milliseconds by the number of files in a repository."""
    tops = {str(count): _write_repository(directory / f"repository-{count}", count) for count in counts}
    found = _check_ms({name: ([top, "--cluster", field.dump], "judged HelmRelease") for name, top in tops.items()}, 7)
    return {count: found[str(count)] for count in counts}


def measure_formats(directory: Path, field: Field, cluster: LiveCluster) -> dict[str, float]:
    """CPU milliseconds to deny a policy, by the file that holds the nodes."""
    dump = directory / "dump.yaml"
    with dump.open("w") as file:
        file.write("apiVersion: v1\nitems:\n")
        for index in range(cluster.count):
            # Through JSON, or shared parts would be written as aliases.
            yaml.dump([json.loads(json.dumps(fleet.node(index)))], file, Dumper=yaml.CSafeDumper, width=1 << 20)
        file.write("kind: List\n")
    files = {"kubectl, JSON": field.dump, "kubectl, YAML": dump,
             "snapshot, JSON": cluster.snapshot(directory / "snapshot.json", "--output=json"),
             "snapshot, YAML": cluster.snapshot(directory / "snapshot.yaml")}
    policy = objects.write(directory / "denied.yaml", fleet.policy(denied=True))
    return _check_ms({name: ([policy, "--cluster", path], f"{cluster.count} nodes")
                      for name, path in files.items()}, 3)
