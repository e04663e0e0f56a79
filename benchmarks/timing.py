"""Times a function against its baseline."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Ratio:
    name: str
    seconds: float
    baseline_name: str
    baseline_seconds: float
    limit: float
    peak_bytes: int | None = None

    @property
    def value(self) -> float:
        return self.seconds / self.baseline_seconds


def best_of(function: Callable[[], object], repeats: int) -> float:
    """The shortest of several runs, in seconds: the one least disturbed by the rest of the machine."""
    return min(_seconds(function) for _ in range(repeats))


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
) -> Ratio:
    """Takes turns, so that a busy moment slows both sides."""
    ours, theirs = zip(*((_seconds(function), _seconds(baseline)) for _ in range(repeats)), strict=True)
    return Ratio(name, min(ours), baseline_name, min(theirs), limit, peak_memory(function))


def _seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start
