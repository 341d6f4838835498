"""Fixtures shared by the end-to-end tests."""
from contextlib import ExitStack
from pathlib import Path
from typing import Callable, Iterator

import pytest

from harness import objects
from harness.control_plane import ControlPlane
from harness.lab import Lab
from harness.paths import SCRIPTS
from harness.repository import Repository
from harness.tools import require, run, static_binary
from harness.webhook import Webhook


@pytest.fixture(scope="session")
def session_plane(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ControlPlane]:
    with ControlPlane(tmp_path_factory.mktemp("plane")) as started:
        started.install_crds()
        yield started


@pytest.fixture
def plane(session_plane: ControlPlane) -> Iterator[ControlPlane]:
    """The shared control plane, with the example CRDs and no Node, RuntimeClass or policy."""
    yield session_plane
    session_plane.clear()


@pytest.fixture(scope="session")
def lab(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Lab]:
    """A real kubelet's node with the example CRDs. Each test removes what it makes."""
    with Lab(tmp_path_factory.mktemp("lab") / "node") as started:
        yield started


@pytest.fixture(scope="session")
def dist(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """What scripts/package makes."""
    static_binary()
    for tool in ("helm", "skopeo", "umoci"):
        require(tool)
    folder = tmp_path_factory.mktemp("dist")
    run(SCRIPTS / "package", "localhost/gpu-preflight", folder, timeout=900)
    return folder


@pytest.fixture
def repository(tmp_path: Path) -> Repository:
    return Repository(tmp_path)


@pytest.fixture
def cleanup() -> Iterator[ExitStack]:
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(cleanup: ExitStack) -> Callable[..., Webhook]:
    """serve(*args) starts a webhook, waits until it is ready, and stops it after the test."""
    def start(*args: str | Path) -> Webhook:
        return cleanup.enter_context(Webhook(*args))
    return start


@pytest.fixture
def cluster(tmp_path: Path) -> Callable[..., str]:
    """Writes a cluster file, and gives its flag."""
    return lambda *stored: f"--cluster={objects.write(tmp_path / 'cluster.yaml', *stored)}"
