"""The statistical tests of the audit. They take marks: each row's score under one reading, from 0 to 1."""

import math
from typing import NamedTuple

import numpy as np

from ..scoring.verdicts import count

# Two readings are nearly the same if they differ in at most this share of the verdicts, or in one.
_NEARLY = 0.02


def spaced(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[:: math.ceil(len(rows) / most) or 1]


def gain(marks: np.ndarray, other: np.ndarray) -> float:
    """How many more rows the first has right."""
    return float(marks.sum()) - float(other.sum())


def lead(marks: np.ndarray, other: np.ndarray) -> float:
    """A sign test: by how many standard deviations the first wins more rows than it loses."""
    won, lost = count(marks > other), count(marks < other)
    return (won - lost) / math.sqrt(max(won + lost, 1))


def is_proven_higher(marks: np.ndarray, other: np.ndarray) -> bool:
    """Three points higher, at four standard deviations."""
    return gain(marks, other) >= 0.03 * len(marks) and lead(marks, other) >= 4


def is_clearly_higher(marks: np.ndarray, other: np.ndarray) -> bool:
    """Short of this, two readings tie."""
    return lead(marks, other) >= 2


def is_far_higher(marks: np.ndarray, other: np.ndarray) -> bool:
    """Enough to put the other in doubt: ten points, and either doubled or at three standard deviations."""
    gained = gain(marks, other)
    if gained < max(0.1 * len(marks), min(3, max(len(marks), 2))):
        return False
    return gained > other.sum() or lead(marks, other) >= 3


def differ(marks: np.ndarray, other: np.ndarray) -> bool:
    return count(marks != other) > _NEARLY * len(marks)


def are_nearly_same(marks: np.ndarray, other: np.ndarray) -> bool:
    return count(marks != other) <= 1 or not differ(marks, other)


class Chance(NamedTuple):
    """Some rows' own marks, and those of their replies beside other rows' gold."""

    own: np.ndarray
    shuffled: np.ndarray

    @property
    def rate(self) -> float:
        return float(self.shuffled.mean()) if len(self.shuffled) else 0.0

    @property
    def is_telling(self) -> bool:
        """Not where nearly every reply fits every row, as when the rows are all alike."""
        return self.rate < 0.9

    @property
    def explains_the_score(self) -> bool:
        """Within three standard deviations. A small run gets about half that margin, or a fair model would be."""
        rows, squares = len(self.own), np.square(self.shuffled, dtype=float)
        spread = math.sqrt(rows * squares.sum() / max(len(squares), 1))
        margin = min(3 * spread + 1, max(0.05 * rows, 1.3 * spread))
        return self.is_telling and bool(self.own.sum() < rows * self.rate + margin)

    def is_ruled_out(self, tries: int = 1) -> bool:
        """Whether luck gives such marks less than once in a thousand times, to the best of so many tries."""
        # No hit among a few shuffled rows does not make a hit impossible.
        rate = (float(self.shuffled.sum()) + 0.04) / (len(self.shuffled) + 1)
        return len(self.own) * _divergence(float(self.own.mean()), rate) >= math.log(1000 * tries)


def _divergence(share: float, rate: float) -> float:
    """By Chernoff's bound, n rows reach this share with a probability of at most exp(-n * divergence)."""
    if share <= rate:
        return 0.0
    misses = (1 - share) * math.log((1 - share) / (1 - rate)) if share < 1 else 0.0
    return share * math.log(share / rate) + misses
