"""Finds and runs other programs."""
import os
import shutil
import subprocess
from pathlib import Path
from typing import Mapping, NoReturn

import pytest

from .paths import ROOT, binary

Result = subprocess.CompletedProcess[str]


def unavailable(reason: str) -> NoReturn:
    if os.environ.get("CI") == "true":
        pytest.fail(f"{reason}, and CI may not skip", pytrace=False)
    pytest.skip(reason)


def require(tool: str) -> str:
    """The path of a program, preferring what scripts/tools linked."""
    found = shutil.which(tool, path=ROOT / ".tools" / "bin") or shutil.which(tool)
    return found or unavailable(f"{tool} is not installed")


def run(*command: str | Path, stdin: str = "", check: bool = True, env: Mapping[str, str] | None = None,
        cwd: Path | None = None, timeout: float = 180) -> Result:
    """Runs a command, with `env` added to the environment. With `check`, a failure shows its output."""
    result = subprocess.run([str(word) for word in command], input=stdin, capture_output=True, text=True,
                            env={**os.environ, **(env or {})}, cwd=cwd, timeout=timeout)
    if check and result.returncode != 0:
        raise AssertionError(f"{result.args} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result


def preflight(*args: str | Path, stdin: str = "", env: Mapping[str, str] | None = None,
              cwd: Path | None = None) -> Result:
    """Runs the binary, out of reach of the user's own cluster. The caller judges the status."""
    isolated = {"KUBECONFIG": os.devnull, "KUBERNETES_SERVICE_HOST": "", **(env or {})}
    return run(binary(), *args, stdin=stdin, check=False, env=isolated, cwd=cwd)
