"""Times a function against its baseline."""

import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

# The bytes in one unit of `ru_maxrss`.
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Ratio:
    name: str
    seconds: float
    baseline_name: str
    baseline_seconds: float
    limit: float
    peak_bytes: int

    @property
    def value(self) -> float:
        return self.seconds / self.baseline_seconds


def peak_memory(function: Callable[[], object]) -> int:
    """The most that Python and NumPy had allocated at once during a run, in bytes."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def race(
    name: str,
    function: Callable[[], object],
    baseline_name: str,
    baseline: Callable[[], object],
    limit: float,
    repeats: int = 15,
    peak: Callable[[Callable[[], object]], int] = peak_memory,
) -> Ratio:
    """Takes turns, so that a busy moment slows both sides, and keeps each side's least disturbed run."""
    ours, theirs = zip(*((_seconds(function), _seconds(baseline)) for _ in range(repeats)), strict=True)
    return Ratio(name, min(ours), baseline_name, min(theirs), limit, peak(function))


def _seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start
