"""Polling, for everything that a cluster does in its own time."""
import time
from typing import Callable, TypeVar

T = TypeVar("T")


def until(probe: Callable[[], T | None], what: str, timeout: float = 60) -> T:
    """Returns the probe's first true result."""
    deadline = time.monotonic() + timeout
    pause = 0.02
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)
    return result
