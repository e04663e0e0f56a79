"""Finds a stretch of replies that belong to other rows, as after a dropped line or shards in the wrong order."""

import math

import numpy as np

from ..inputs.agreement import both_have
from ..runs.replies import MARK
from .evidence import Chance, gain
from .trial import Trial

_SHORTEST_STRETCH = 8
# Every shift is probed on the stretch's first rows. The likeliest, and the nearest, are then tried on more of it.
_PROBED_ROWS, _TRIED_ROWS, _ROWS_BEFORE, _LIKELIEST_SHIFTS = 12, 192, 32, 2
_NEAREST_SHIFTS = (1, -1, 2, -2)
# The stretch is chosen as well as the shift, so luck has about this many tries at each shift.
_STRETCHES = 10_000
# A long run is searched in this many blocks of rows.
_MOST_BLOCKS = 20_000


def misalignment(trial: Trial) -> str:
    """Says where the stretch starts; empty if there is none."""
    cases = trial.verdicts.cases
    # Such replies carry their own proof of which row they answer.
    has_questions = both_have(cases.answers, cases.gold, "question") and trial.run.reading.pairing.answers is not (
        trial.run.reading.pairing.gold
    )
    if len(trial.tested) < _SHORTEST_STRETCH or has_questions or MARK in cases.answers.names:
        return ""
    stretch = _weakest_stretch(trial)
    rows = stretch[:_TRIED_ROWS]
    if len(rows) < _SHORTEST_STRETCH:
        return ""
    # Only whole shards move far, and they make a long stretch.
    reach = min(trial.checks.farthest_shift, 16 * len(stretch), len(cases) // cases.attempts - 1)
    # Lucky hits may hide where the stretch starts.
    before = trial.tested[trial.tested < rows[0]][-_ROWS_BEFORE:]
    for shift in _shifts_to_try(trial, rows, reach):
        if said := _if_shifted(trial, np.append(before, rows), shift, tries=2 * reach):
            return said
    return ""


def has_stretch_at_chance(trial: Trial) -> bool:
    """Whether a fifth of the rows, one after the other, score no better than shuffled. They may just be hard."""
    rows = _weakest_stretch(trial) if len(trial.tested) else trial.tested
    is_long = len(rows) >= max(_SHORTEST_STRETCH, len(trial.tested) / 5)
    return is_long and Chance(trial.marks[rows], trial.chance.shuffled).explains_the_score


def _weakest_stretch(trial: Trial) -> np.ndarray:
    """The consecutive rows that fall furthest short, in sum, of a mark between chance and the run's own."""
    marks = trial.marks[trial.tested]
    level = max(trial.chance.rate + 0.1, (trial.chance.rate + float(marks.mean())) / 2)
    block = math.ceil(len(marks) / _MOST_BLOCKS)
    sums = marks[: len(marks) // block * block].reshape(-1, block).sum(axis=1)
    blocks = _highest_sum(level * block - sums)
    return trial.tested[blocks.start * block : blocks.stop * block]


def _highest_sum(values: np.ndarray) -> slice:
    """The consecutive values that add up to most."""
    totals = np.append(0, np.cumsum(values))
    end = int((totals - np.minimum.accumulate(totals)).argmax())
    return slice(int(totals[: end + 1].argmin()), end)


def _shifts_to_try(trial: Trial, rows: np.ndarray, reach: int) -> list[int]:
    shifts = np.append(np.arange(1, reach + 1), -np.arange(1, reach + 1))
    probed = rows[:_PROBED_ROWS]
    replies = np.tile(probed, len(shifts))
    golds = replies + np.repeat(shifts, len(probed)) * trial.verdicts.cases.attempts
    exists = (golds >= 0) & (golds < len(trial.marks))
    marks = np.zeros(len(replies))
    marks[exists] = trial.checks.crossed(replies[exists], golds[exists])
    hits = marks.reshape(len(shifts), -1).sum(axis=1)
    likeliest = shifts[np.lexsort((np.abs(shifts), -hits))[:_LIKELIEST_SHIFTS]].tolist()
    # Where hits are rare by chance, the probe alone clears a sound run.
    tried = dict.fromkeys([*likeliest, *_NEAREST_SHIFTS])
    return [shift for shift in tried if hits[shifts == shift].sum() > trial.marks[probed].sum() + 1]


def _if_shifted(trial: Trial, rows: np.ndarray, shift: int, tries: int) -> str:
    """Takes the part of the stretch that gains most, since the shift may change again further on."""
    cases = trial.verdicts.cases
    golds = rows + shift * cases.attempts
    exists = (golds >= 0) & (golds < len(cases))
    rows, golds = rows[exists], golds[exists]
    shifted, own = trial.checks.crossed(rows, golds), trial.marks[rows]
    part = _highest_sum(shifted.astype(float) - own - 0.05)
    rows, golds, shifted, own = rows[part], golds[part], shifted[part], own[part]
    if gain(shifted, own) < max(5, 0.15 * len(rows)):
        return ""
    # Neighbours may have one gold, so chance is taken within the stretch. It is never taken to be below 1 in 50.
    turned = [trial.checks.crossed(np.roll(rows, turn), golds) for turn in {1, 2, len(rows) // 3, len(rows) // 2}]
    rate = max(float(np.mean(turned)), trial.chance.rate, 0.02)
    if rate >= 1 or not Chance(shifted, np.full(1000, rate)).is_ruled_out(tries=_STRETCHES * tries):
        return ""
    distance = f"{abs(shift):,} {'row' if abs(shift) == 1 else 'rows'} {'later' if shift > 0 else 'earlier'}"
    return (
        f"The rows are misaligned from {cases.answers.where(int(rows[0]))} on. The next {len(rows):,} replies score "
        f"{100 * own.mean():.0f}% beside their own gold, but {100 * shifted.mean():.0f}% beside the gold {distance}. "
        "A row may have been dropped or added there, or files joined in another order. Give each reply its row's id."
    )
