"""The figures of a run with several attempts a row: pass@k, and the accuracy of a vote."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from .verdicts import Verdicts, percent


def figures_of_attempts(verdicts: Verdicts) -> dict[str, object]:
    each = verdicts.cases.attempts
    if each == 1:
        return {}
    kept = verdicts.kept(np.arange(0, len(verdicts), each))
    assert isinstance(kept, np.ndarray)
    wrong = each - verdicts.correct.reshape(-1, each).sum(axis=1)[kept // each]
    counts, of_row = np.unique(wrong, return_inverse=True)

    def pass_at(k: int) -> float:
        """The share of the ways to draw k attempts in which not all are wrong."""
        ways = math.comb(each, k)
        return percent(np.array([1 - math.comb(count, k) / ways for count in counts.tolist()])[of_row])

    choices, points = verdicts.ballots()
    winners = [
        first + _winner(choices[first : first + each], None if points is None else points[first : first + each])
        for first in kept.tolist()
    ]
    return {
        "pass_at_k": {str(k): pass_at(k) for k in range(1, each + 1)},
        "vote_accuracy": percent(verdicts.correct[winners]),
    }


def _winner(choices: Sequence[Hashable], points: np.ndarray | None) -> int:
    """Of the attempts with the commonest choice, the one nearest to the others. The earliest wins a tie."""
    votes = Counter(choice for choice in choices if choice is not None).most_common(1)
    voters = [at for at, choice in enumerate(choices) if not votes or choice == votes[0][0]]
    if points is None:
        return voters[0]
    gaps = np.linalg.norm(points[voters, None] - points[voters], axis=2)
    return voters[int(np.nansum(gaps, axis=1).round(9).argmin())]
