"""Where the things under test are."""
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
CHART = ROOT / "deploy" / "chart"
# The values.yaml of each released chart, the oldest first.
RELEASED_VALUES = sorted((ROOT / "tests" / "e2e" / "stored").glob("chart-values-*.yaml"))
EXAMPLES = ROOT / "examples"
SCRIPTS = ROOT / "scripts"
SHARED = ROOT.parent / "shared"


def binary() -> Path:
    path = Path(os.environ.get("GPU_PREFLIGHT", ROOT / "build" / "release" / "gpu-preflight")).resolve()
    if not path.is_file():
        pytest.fail(f"{path} is missing: run scripts/build", pytrace=False)
    return path


def shared(relative: str) -> Path:
    """Reference data kept beside the checkout. It is no part of the project, so CI may lack it too."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is absent")
    return path
