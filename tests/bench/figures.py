"""The headline figures, and whether a run has fallen behind those that docs/performance.md publishes."""
import re
from typing import NamedTuple

# Between runs on a shared machine, a ratio against a peer moves by a tenth, growth by a third, and memory hardly.
TOLERANCE = {"times less": 1.25, "times faster": 1.25, "times": 1.5, "ms": 1.5, "MiB": 1.1}
MORE_IS_BETTER = ("times less", "times faster")


class Figure(NamedTuple):
    name: str
    value: float
    unit: str

    def text(self) -> str:
        return f"{self.value:.{0 if self.unit == 'MiB' else 1}f} {self.unit}"


def published(page: str) -> dict[str, Figure]:
    rows = re.findall(rf"(?m)^\| ([^|]+) \| ([\d.]+) ({'|'.join(TOLERANCE)}) \|$", page)
    return {name: Figure(name, float(value), unit) for name, value, unit in rows}


def holds(measured: Figure, before: Figure | None) -> bool:
    """A figure that is not published does not hold, or a change of its name would end its check."""
    if before is None or before.unit != measured.unit:
        return False
    worse = before.value / measured.value if measured.unit in MORE_IS_BETTER else measured.value / before.value
    return worse <= TOLERANCE[measured.unit]
