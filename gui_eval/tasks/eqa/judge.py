"""Judges episodes under the step limit, and takes the area under tasks solved against steps spent."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from ...errors import Finding, InputError, Option, Remedy
from ...inputs.cells import is_absent, to_structure
from ...inputs.labels import Labels
from ...scoring.cases import Cases
from ...scoring.digests import hash_texts, mixed
from ...scoring.verdicts import ALL, Plot, Selection, Verdicts, count, percent
from ...settings import Settings, function_name, setting
from .episodes import (
    Check,
    Episodes,
    first_difference,
    order_by_id,
    read_episodes,
    without_trajectory,
)

# The budget is sampled at 0, 1, ... 100 percent.
_PERCENTS = np.arange(101)


_MOST_STEPS = 10**6
_PLOTTED = {
    "eqa": "as run (the shaded area is the EQA)",
    "eqa_best_order": "best order",
    "eqa_worst_order": "worst order",
}


def _step_limit(keyword: str, limit: Any) -> int:
    is_number = isinstance(limit, Real) and not isinstance(limit, bool)
    if not (is_number and 1 <= limit <= _MOST_STEPS and limit == int(limit)):
        raise InputError(Option(keyword, limit), f" must be a whole number from 1 to {_MOST_STEPS:,}.")
    return int(limit)


def _function(keyword: str, check: Any) -> Check:
    if not callable(check):
        raise InputError(Option(keyword, check), " must be a function of (final state, gold state).")
    return check


@dataclass(frozen=True, kw_only=True)
class EqaSettings(Settings):
    max_steps: int = setting(
        "The step limit: by default the run's, else 50. A longer episode is a failure of this many steps.",
        50,
        metavar="N",
        read=int,
        check=_step_limit,
        is_rule=True,
        remark="The step limit is {}.",
        is_main=True,
    )
    partial_credit: bool = setting(
        "Count a fractional reward as that share of a success.", False, is_rule=True, is_main=True
    )
    check: Check | None = setting(
        "A function of (final state, gold state) to use instead of comparing their keys.", check=_function
    )


@dataclass(frozen=True, kw_only=True)
class EqaVerdicts(Verdicts):
    wrong_status = "failed"

    settings: EqaSettings
    # All three are as they count under the step limit.
    steps: np.ndarray
    reward: np.ndarray
    credit: np.ndarray
    over_limit: np.ndarray
    # As they were run, before the limit.
    episodes: Episodes
    # The rows, in the order in which their tasks are taken.
    order: np.ndarray

    @property
    def scores(self) -> np.ndarray:
        return self.credit

    @cached_property
    def platforms(self) -> Labels | None:
        return self.cases.labels("platform")

    def figures(self, rows: Selection) -> dict[str, float]:
        figures = super().figures(rows)
        del figures["unparsed"]
        if self.episodes.steps is None:
            return figures | {"mean_reward": percent(self.reward[rows])}
        rate = percent(self.credit[rows])
        areas = {name: min(100 * float(curve.mean()), rate) for name, curve in self.curves(rows).items()}
        return figures | {
            "lost_to_limit": count(self.over_limit[rows] & self.episodes.success[rows]),
            "mean_reward": percent(self.reward[rows]),
            "mean_steps": float(self.steps[rows].mean()),
            **areas,
            "eqa_inverse_steps": 100 * float(np.sort(self.credit[rows] / np.maximum(self.steps[rows], 1)).mean()),
            "eqa_per_success": 100 * (areas["eqa"] / rate) if rate else 0.0,
        }

    def run_figures(self) -> dict[str, Any]:
        return {"eqa": None} if self.episodes.steps is None else {}

    def curves(self, rows: Selection) -> dict[str, np.ndarray]:
        """The share of tasks solved at each percent of the budget: within each platform, then weighted by its tasks."""
        chosen = np.zeros(len(self), dtype=bool)
        chosen[rows] = True
        tasks = self.order[chosen[self.order]]
        codes = self.platforms.codes[tasks] if self.platforms else np.zeros(len(tasks), dtype=np.intp)
        runs = [tasks[codes == code] for code in np.flatnonzero(np.bincount(codes))]
        solved = [_solved(self.credit[run].astype(float), self.steps[run], self.settings.max_steps) for run in runs]
        return {name: np.sum([curves[name] for curves in solved], axis=0) / len(tasks) for name in solved[0]}

    def faults(self) -> dict[str, np.ndarray]:
        return {"missing": self.cases.missing, "over_limit": self.over_limit}

    def reason(self, row: int) -> str | None:
        if self.correct[row]:
            return None
        steps = None if self.episodes.steps is None else int(self.episodes.steps[row])
        if self.over_limit[row]:
            outcome = "Solved in" if self.episodes.success[row] else "Not solved in"
            return f"{outcome} {steps:,} steps, over the limit of {self.settings.max_steps:,}."
        if difference := self._difference_of_states(row):
            return f"Not solved: {difference}."
        reward = self.episodes.reward[row]
        partly = f"; its reward of {reward:g} is short of 1" if 0 < reward < 1 else ""
        if steps is None:
            return f"Not solved{partly}."
        return f"Not solved in {steps:,} {'step' if steps == 1 else 'steps'}{partly}."

    def _difference_of_states(self, row: int) -> str | None:
        states, gold = self.cases.answers.get("final_state"), self.cases.source_of("gold_state").get("gold_state")
        if states is None or gold is None or self.settings.check or is_absent(states[row]):
            return None
        wanted = to_structure(gold[row])
        return first_difference(to_structure(states[row]), wanted) if isinstance(wanted, Mapping) else None

    def gold_hashes(self) -> np.ndarray:
        states = self.cases.source_of("gold_state").get("gold_state") or []
        texts = [json.dumps(to_structure(state), sort_keys=True, default=str) for state in states]
        return mixed([hash_texts(texts) if texts else np.zeros(len(self))])

    def details(self) -> dict[str, Sequence[object]]:
        steps = [None] * len(self) if self.episodes.steps is None else self.steps.tolist()
        return {"steps": steps, "reward": self.reward.tolist()}

    def plot(self) -> Plot | None:
        if self.episodes.steps is None:
            return None
        solved = self.curves(ALL)
        curves = {label: np.round(100 * solved[name], 2).tolist() for name, label in _PLOTTED.items()}
        return Plot("EQA curve", ("step budget spent (%)", "tasks solved (%)"), curves=curves)

    def remarks(self) -> list[str]:
        remarks, whole = [], percent(self.correct)
        if (partial := percent(self.credit) - whole) > 1e-9:
            remarks.append(
                f"Full successes give {whole:.2f}. The other {partial:.2f} is partial credit: "
                "a reward below 1 counts as that share of a success."
            )
        if lost := count(self.over_limit & self.episodes.success):
            remarks.append(
                f"{lost:,} {'success is' if lost == 1 else 'successes are'} lost to the limit of "
                f"{self.settings.max_steps:,} steps, since a longer episode counts as a failure."
            )
        within = " within each platform" if self.platforms else ""
        if self.resolved["order"] == "id":
            order = f"in order of their ids{within}, so the order of the lines does not matter"
        else:
            order = f"in the order of the lines{within}, so moving a line can change the EQA"
        return [*remarks, f"Tasks are taken {order}."]


def judge_eqa(cases: Cases, settings: EqaSettings) -> EqaVerdicts:
    """Takes one episode for each task, and gives whether it succeeded within the step limit."""
    limit = settings.max_steps
    episodes = read_episodes(cases, settings.check, limit)
    taken = np.zeros(len(cases), dtype=int) if episodes.steps is None else episodes.steps
    over_limit = taken > limit
    void = over_limit | cases.missing
    success, reward = episodes.success & ~void, np.where(void, 0, episodes.reward)
    credit = np.where(success, 1, reward) if settings.partial_credit else success

    order = order_by_id(cases)
    resolved: dict[str, object] = {
        "max_steps": limit,
        "partial_credit": settings.partial_credit,
        "order": "given" if order is None else "id",
        "per_platform": cases.labels("platform") is not None,
    }
    if settings.check is not None:
        resolved["check"] = function_name(settings.check)
    return EqaVerdicts(
        cases=cases,
        settings=settings,
        correct=success,
        unread=cases.missing,
        resolved=resolved,
        findings=tuple(_remarks_on(cases, episodes, limit)),
        steps=np.where(void, limit, np.maximum(taken, credit > 0)),
        reward=reward,
        credit=credit,
        over_limit=over_limit,
        episodes=episodes,
        order=np.arange(len(cases)) if order is None else order,
    )


def _remarks_on(cases: Cases, episodes: Episodes, limit: int) -> Iterator[Finding]:
    if (uncounted := without_trajectory(cases)).any():
        yield Finding.remark(
            f"{count(uncounted):,} of {len(cases):,} tasks have a result but no trajectory, such as "
            f"{cases.answers.place(int(uncounted.argmax()))}. Each counts, as {limit} steps."
        )
    if episodes.steps is None:
        yield Finding.remark(
            "The episodes have no steps, so there is no EQA, and the step limit is not applied.",
            Remedy(" If a column holds them, name it with ", Option("steps_column"), "."),
        )
    if cases.missing.any() and None in (cases.source_of("id").keys or ()):
        yield Finding.remark("Missing episodes without an id are taken last. Pass a dict by id to keep their place.")


def _solved(credit: np.ndarray, steps: np.ndarray, max_steps: int) -> dict[str, np.ndarray]:
    """How many of these tasks are solved at each percent of their budget, under each rule."""
    budget = _PERCENTS * len(steps) * max_steps

    def corners(order: Selection) -> tuple[np.ndarray, np.ndarray]:
        # Failures spend the step budget too, which is why the result depends on task order.
        return 100 * np.append(0, np.cumsum(steps[order])), np.append(0, np.cumsum(credit[order]))

    spent, solved = corners(slice(None))
    given = np.interp(budget, spent, solved)
    worst_first = np.argsort(credit / np.maximum(steps, 1), kind="stable")
    return {
        "eqa": given,
        "eqa_stepwise": solved[np.searchsorted(spent, budget, side="right") - 1],
        # The given order lies between the two but for float rounding, which must not show.
        "eqa_best_order": np.maximum(given, np.interp(budget, *corners(worst_first[::-1]))),
        "eqa_worst_order": np.minimum(given, np.interp(budget, *corners(worst_first))),
    }
