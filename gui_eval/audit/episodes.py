"""Settles the step limit of episodes. They have no gold to test a reading against, so nothing else is inferred."""

from typing import cast

import numpy as np

from ..errors import InputError, Option
from ..inputs.cells import to_numbers
from ..scoring.verdicts import count
from ..tasks.eqa.episodes import without_trajectory
from ..tasks.eqa.judge import EqaVerdicts
from .trial import Trial

_LIMIT_COLUMNS = ("max_steps", "step_limit", "step_budget", "max_n_steps")
# Fewer failures may well end at one count by accident.
_FEWEST_AT_THE_LIMIT = 5


def with_step_limit(first: Trial) -> Trial:
    """The limit that was stated, else the file's, else the one at which the failures end, else the default."""
    verdicts = cast(EqaVerdicts, first.verdicts)
    steps = verdicts.episodes.steps
    if steps is None or not first.is_free("max_steps"):
        return first
    limit = _limit_in_file(verdicts) or _limit_of_failures(verdicts, steps)
    if limit and limit != verdicts.settings.max_steps:
        return first.but({"max_steps": limit}) or first
    if not limit and (lost := verdicts.over_limit & verdicts.episodes.success).any():
        row, default = int(lost.argmax()), verdicts.settings.max_steps
        raise InputError(
            f"{verdicts.cases.answers.where(row)} succeeded in {steps[row]:,} steps, so the run's step limit was "
            f"not the default of {default}. Pass ",
            Option("max_steps"),
            " with the limit that it had, or ",
            Option("max_steps", default),
            f" to count each longer episode as a failure. The longest has {steps.max():,} steps.",
        )
    return first


def _limit_in_file(verdicts: EqaVerdicts) -> int | None:
    """A column with another budget for each task gives no limit of the run."""
    cases = verdicts.cases
    for name in _LIMIT_COLUMNS:
        column = cases.source_of(name).get(name)
        cells = [] if column is None else [column[row] for row in np.flatnonzero(~cases.missing).tolist()]
        limits = set(to_numbers(cells) or ())
        if len(limits) == 1 and (limit := limits.pop()) >= 1 and limit.is_integer():
            return int(limit)
    return None


def _limit_of_failures(verdicts: EqaVerdicts, steps: np.ndarray) -> int | None:
    counted = ~verdicts.cases.missing & ~without_trajectory(verdicts.cases)
    failed = counted & ~verdicts.episodes.success
    highest = int(steps[counted].max(initial=0))
    at_highest = count(failed & (steps == highest))
    return highest if at_highest >= _FEWEST_AT_THE_LIMIT and 2 * at_highest > count(failed) else None
