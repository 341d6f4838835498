"""A GitOps repository in a temporary folder, and the files that tests put there."""
import json
import os
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any, Mapping

import yaml

from harness import objects
from harness.objects import Object
from harness.reports import errors
from harness.tools import preflight, require

FORMS = yaml.safe_load((Path(__file__).parent.parent / "gitops_forms.yaml").read_text())
WRONG, RIGHT = "570.124.06-ubuntu22.04", "570.124.06"
MALFORMED = "driver-version-malformed"


class Repository:
    def __init__(self, folder: Path) -> None:
        self.top = folder / "repository"
        (self.top / ".git").mkdir(parents=True)
        self.cluster = objects.write(folder / "cluster.yaml", objects.ubuntu_node())

    def on(self, node: Object) -> "Repository":
        objects.write(self.cluster, node)
        return self

    def write(self, files: Mapping[str, Any]) -> "Repository":
        for name, content in files.items():
            (self.top / name).parent.mkdir(parents=True, exist_ok=True)
            (self.top / name).write_text(content if isinstance(content, str) else yaml.safe_dump(content))
        return self

    def run(self, *flags: str | Path, path: str = ".", tools: str | Path | None = None) -> CompletedProcess[str]:
        programs = tools or os.path.dirname(require("kubectl"))
        return preflight("check", path, "--cluster", self.cluster, *flags, cwd=self.top, env={"PATH": str(programs)})

    def check(self, *flags: str | Path, **options: Any) -> Object:
        result = self.run("--output=json", *flags, **options)
        assert result.returncode in (0, 1), result.stderr
        found: Object = json.loads(result.stdout)
        assert result.returncode == bool(errors(found))
        return found

    def unread(self, *flags: str | Path, **options: Any) -> Object:
        """The one record of an install that went unread, in a run that must exit 2."""
        result = self.run("--output=json", *flags, **options)
        assert result.returncode == 2, result.stdout
        found = json.loads(result.stdout)
        records: list[Object] = [entry for entry in found["skipped"] if entry["reason"] in result.stderr]
        assert not found["complete"] and len(records) == 1, result.stderr
        return records[0]

    def text_at(self, finding: Object) -> str:
        line: str = (self.top / finding["file"]).read_text().splitlines()[finding["line"] - 1]
        return line[finding["column"] - 1:]


def release(values: Any = None, version: str = "v25.3.0", chart: str = "gpu-operator", **spec: Any) -> Object:
    return {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease",
            "metadata": {"name": chart, "namespace": "gpu"},
            "spec": {"chart": {"spec": {"chart": chart, "version": version}}, **spec,
                     **({"values": values} if values else {})}}


def form(name: str, wins: str = WRONG, loses: str = RIGHT) -> dict[str, str]:
    return {file: text.replace("WINS", wins).replace("LOSES", loses) for file, text in FORMS[name].items()}


def notes(found: Object) -> str:
    return "\n".join(entry["reason"] for entry in found["skipped"])


BROKEN = release({"driver": {"version": WRONG}})
WORKLOAD = objects.workload("Deployment", objects.gpu_pod())
