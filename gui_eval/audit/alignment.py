"""Finds a stretch of replies that belong to other rows, as after a dropped line or shards in the wrong order."""

import math

import numpy as np

from ..inputs.agreement import both_have
from ..runs.replies import MARK
from .evidence import Chance, gain, spaced
from .trial import Trial

_SHORTEST_STRETCH = 8
# Every shift is probed on the stretch's first rows. The likeliest, and the nearest, are then tried on more of it.
_PROBED_ROWS, _TRIED_ROWS, _ROWS_BEFORE, _LIKELIEST_SHIFTS = 12, 192, 32, 2
_NEAREST_SHIFTS = (1, -1, 2, -2)
# A jumbled reply is looked for among so many rows on each side, in a stretch of at least so many.
_NEIGHBOURS, _FEWEST_JUMBLED = 16, 40
# The stretch is chosen as well as the shift, so luck has about this many tries at each shift.
_STRETCHES = 10_000
# A long run is searched in this many blocks of rows.
_MOST_BLOCKS = 20_000


def misalignment(trial: Trial) -> str:
    """Says where it starts; empty if the pairing holds along the whole run."""
    if len(trial.tested) < _SHORTEST_STRETCH or _prove_their_rows(trial):
        return ""
    stretch = _weakest_stretch(trial)
    if len(stretch) < _SHORTEST_STRETCH:
        return ""
    return _shifted(trial, stretch) or _jumbled(trial, stretch)


def _prove_their_rows(trial: Trial) -> bool:
    """Whether the replies are those of `run`, or carry questions that their references agree with."""
    cases, pairing = trial.verdicts.cases, trial.run.reading.pairing
    has_questions = both_have(cases.answers, cases.gold, "question") and pairing.answers is not pairing.gold
    return has_questions or MARK in cases.answers.names


def _shifted(trial: Trial, stretch: np.ndarray) -> str:
    cases = trial.verdicts.cases
    # Only whole shards move far, and they make a long stretch.
    reach = min(trial.checks.farthest_shift, 16 * len(stretch), len(cases) // cases.attempts - 1)
    # Lucky hits may hide where the stretch starts.
    rows = np.append(trial.tested[trial.tested < stretch[0]][-_ROWS_BEFORE:], stretch[:_TRIED_ROWS])
    for shift in dict.fromkeys([*_likeliest_shifts(trial, stretch[:_PROBED_ROWS], reach), *_NEAREST_SHIFTS]):
        if said := _if_shifted(trial, rows, shift, tries=2 * abs(shift)):
            return said
    return ""


def _jumbled(trial: Trial, stretch: np.ndarray) -> str:
    """Replies that were stored as they arrived are each a few rows off, but not by the same number."""
    cases, rows = trial.verdicts.cases, spaced(stretch, _TRIED_ROWS)
    if len(rows) < _FEWEST_JUMBLED or trial.checks.farthest_shift < _NEIGHBOURS:
        return ""
    shifts = np.append(np.arange(1, _NEIGHBOURS + 1), -np.arange(1, _NEIGHBOURS + 1)) * cases.attempts
    near, far = (_fit_another_screen(trial, rows, start + shifts) for start in (0, len(cases) // 2))
    own = float(trial.marks[rows].mean())
    if near - far < 0.4 or near < 2 * own:
        return ""
    return (
        f"The rows are misaligned from {cases.answers.where(int(stretch[0]))} on. There, {100 * own:.0f}% of the "
        f"replies fit their own gold, but {100 * near:.0f}% that of a row nearby. They may be in the order in which "
        "they arrived. Give each reply its row's id."
    )


def _fit_another_screen(trial: Trial, rows: np.ndarray, shifts: np.ndarray) -> float:
    """The share of these replies that fit a gold at one of the shifts. Any model may pick one of its own screen."""
    screens, replies = trial.verdicts.cases.named_clusters, np.tile(rows, len(shifts))
    golds = (replies + np.repeat(shifts, len(rows))) % len(trial.marks)
    fits = trial.checks.crossed(replies, golds) > 0
    if screens is not None:
        fits &= screens[replies] != screens[golds]
    return float((fits.reshape(len(shifts), -1).any(axis=0) & (trial.marks[rows] == 0)).mean())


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


def _likeliest_shifts(trial: Trial, probed: np.ndarray, reach: int) -> list[int]:
    shifts = np.append(np.arange(1, reach + 1), -np.arange(1, reach + 1))
    replies = np.tile(probed, len(shifts))
    golds = replies + np.repeat(shifts, len(probed)) * trial.verdicts.cases.attempts
    exists = (golds >= 0) & (golds < len(trial.marks))
    marks = np.zeros(len(replies))
    marks[exists] = trial.checks.crossed(replies[exists], golds[exists])
    hits = marks.reshape(len(shifts), -1).sum(axis=1)
    return shifts[np.lexsort((np.abs(shifts), -hits))[:_LIKELIEST_SHIFTS]].tolist()


def _if_shifted(trial: Trial, rows: np.ndarray, shift: int, tries: int) -> str:
    """Takes the part of the stretch that gains most, since the shift may change again further on."""
    cases = trial.verdicts.cases
    golds = rows + shift * cases.attempts
    exists = (golds >= 0) & (golds < len(cases))
    rows, golds = rows[exists], golds[exists]
    if len(rows) < _SHORTEST_STRETCH:
        return ""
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
