"""Another reading of a run, and when it counts as better."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..errors import Finding


class Rival(NamedTuple):
    """A reading that differs from the first in one choice."""

    # The keywords that ask for it. One that is None is left out.
    arguments: Mapping[str, object]
    # Its verdicts on the rows that were tried.
    correct: np.ndarray


class OtherRule(NamedTuple):
    """What the verdicts show of a rule, and the keywords that ask for another. A finding says what those give."""

    evidence: str
    arguments: Mapping[str, object]


def is_far_higher(other: int, hits: int, total: int) -> bool:
    """Ten points higher, or doubled from a low score; and by more rows than luck gives one of thirty rivals."""
    gained = other - hits
    if gained >= 0.1 * total:
        return gained >= (3 if total > 2 else 2)
    return gained >= max(hits, 0.03 * total, 10)


class Checks:
    """What the audit knows of one metric. These are the checks of a metric of which it knows nothing."""

    def __init__(self, verdicts: Any) -> None:
        self.verdicts = verdicts

    def findings(self) -> Iterator[Finding]:
        """Those that need no second reading."""
        return iter(())

    def conventions(self, rows: np.ndarray) -> Iterator[Rival]:
        """The usual other values of the metric's settings, with their verdicts on these rows. Simpler ones first."""
        return iter(())

    def misreadings(self) -> Iterator[Finding]:
        """Other explanations of a low score. Of these and the conventions, only the one that gives most is told."""
        return iter(())

    def other_rules(self) -> Iterator[OtherRule]:
        """Settings that matter much to a part of the rows, even where the whole score moves little."""
        return iter(())

    def explain_difference(self, differing: np.ndarray) -> str:
        """What may have led a file to its own verdicts, in the rows where they differ."""
        return ""
