"""Reads episodes: how many steps each took, whether it succeeded, and the order in which EQA takes them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError, brief
from ...inputs.cells import is_absent, lacks_number, to_structure
from ...inputs.containers import to_plain
from ...inputs.fields import UNCOUNTED
from ...inputs.table import Table
from ...limits import MAX_NESTING
from ...scoring.cases import Cases

Check = Callable[[Any, Any], Any]

_SOLVED = ("true", "np.true_", "yes", "pass", "passed", "success", "successful", "succeeded", "solved", "correct")
_UNSOLVED = ("false", "np.false_", "no", "fail", "failed", "failure", "unsuccessful", "unsolved", "incorrect", "wrong")
_OUTCOME_WORDS = dict.fromkeys(_SOLVED, 1.0) | dict.fromkeys(_UNSOLVED, 0.0)
# A mean of partial checks, above all in float32, can fall just short of 1.
_ROUNDING = 1e-6


class Episodes(NamedTuple):
    """One entry a row; zeros for a missing episode."""

    # None if no episode has any.
    steps: np.ndarray | None
    success: np.ndarray
    reward: np.ndarray


def is_given(table: Table, field: str) -> np.ndarray:
    column = table.get(field)
    if column is None or (type(column) is list and set(map(type, column)) <= {bool, int}):
        return np.full(len(table), column is not None)
    return ~np.fromiter(map(lacks_number, column), bool, len(table))


def read_episodes(cases: Cases, check: Check | None, max_steps: int) -> Episodes:
    """An episode whose trajectory is lost is charged `max_steps`. As no steps, it would look as efficient as can be."""
    table, present = cases.answers, ~cases.missing
    outcome, reward = _outcomes(cases, check)
    success = (outcome == 1) & present
    reward = np.where(present, np.where(np.isnan(reward), outcome, reward), 0)
    has_steps = is_given(table, "steps").any() or is_given(table, "actions").any() or UNCOUNTED in table.names
    if present.any() and not has_steps:
        return Episodes(None, success, reward)
    uncounted = without_trajectory(cases)
    return Episodes(np.where(uncounted, max_steps, _steps(table, present & ~uncounted)), success, reward)


def _outcomes(cases: Cases, check: Check | None) -> tuple[np.ndarray, np.ndarray]:
    """Each episode's outcome in 0-1, by its `success`, else its `reward`, else its state; and its reward or NaN."""
    table = cases.answers
    verdict = _numbers(table, "success", lambda x: (x == 0) | (x == 1), "true or false; give a fraction as `reward`")
    reward = _numbers(table, "reward", lambda x: (x >= 0) & (x <= 1 + _ROUNDING), "a number from 0 to 1")
    reward = np.where(reward >= 1 - _ROUNDING, 1.0, reward)
    outcome = np.where(np.isnan(verdict), reward, verdict)
    states, criteria = table.get("final_state"), cases.source_of("gold_state").get("gold_state")
    for row in np.flatnonzero(np.isnan(outcome) & ~cases.missing).tolist():
        if states is None or is_absent(states[row]):
            raise InputError(
                f"{table.where(row)}: no episode has an outcome. Give `success`, `reward` or `final_state`."
            )
        outcome[row] = _judge_state(states[row], None if criteria is None else criteria[row], check, cases, row)
    return outcome, reward


def without_trajectory(cases: Cases) -> np.ndarray:
    if UNCOUNTED not in cases.answers.names:
        return np.zeros(len(cases), dtype=bool)
    return np.array(list(map(bool, cases.answers.column(UNCOUNTED))))


def _steps(table: Table, present: np.ndarray) -> np.ndarray:
    steps = _numbers(table, "steps", lambda x: (x >= 0) & (x < 2**53) & (x == np.floor(x)), "a whole number, 0 or more")
    if (uncounted := np.isnan(steps) & present).any():
        actions = table.get("actions")
        for row in np.flatnonzero(uncounted).tolist():
            taken = None if actions is None else to_structure(actions[row])
            if not isinstance(taken, (list, tuple)):
                raise InputError(f"{table.where(row)}: the episode has neither `steps` nor a list of `actions`.")
            steps[row] = len(taken)
    return np.where(present, steps, 0).astype(np.int64)


def _numbers(table: Table, field: str, valid: Callable[[np.ndarray], np.ndarray], wanted: str) -> np.ndarray:
    """A field as floats, NaN where it is absent."""
    column = table.get(field)
    if column is None:
        return np.full(len(table), np.nan)
    quick = {int, float, type(None)} | (set() if field == "steps" else {bool})
    try:
        is_plain = column.ndim == 1 if isinstance(column, np.ndarray) else set(map(type, column)) <= quick
        numbers = np.array(column if is_plain else [to_number(cell, field) for cell in column], dtype=np.float64)
    except OverflowError:
        numbers = np.array([to_number(cell, field) for cell in column])
    if (bad := ~np.isnan(numbers) & ~valid(numbers)).any():
        row = int(bad.argmax())
        raise InputError(f"{table.where(row)}: {field} is {brief(column[row])}, but must be {wanted}.")
    return numbers


def to_number(cell: Any, field: str) -> float:
    """NaN for an absent value, and -1, which no field allows, for an unreadable one."""
    value = to_structure(cell)
    if lacks_number(value):
        return np.nan
    if field == "steps" and isinstance(value, (list, tuple, bool)):
        return -1 if isinstance(value, bool) else len(value)
    if field != "steps" and isinstance(value, str) and (word := value.strip().lower()) in _OUTCOME_WORDS:
        return _OUTCOME_WORDS[word]
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return -1


def _judge_state(state: Any, criteria: Any, check: Check | None, cases: Cases, row: int) -> bool:
    state, criteria = to_structure(state), to_structure(criteria)
    if is_absent(criteria) or criteria in ({}, []) or not (check or isinstance(criteria, Mapping)):
        raise InputError(
            f"{cases.source_of('id').where(row)}: a final_state needs criteria, a dict in the reference's "
            f"`gold_state`, but they are {brief(criteria)}. An `evaluator` can only be run by its environment: pass "
            "its verdict as `success` or `reward`."
        )
    if check is None:
        return first_difference(state, criteria) is None
    met = to_plain(check(state, criteria))
    if met not in (True, False):
        raise InputError(f"{cases.answers.where(row)}: check returned {brief(met)}, but must return True or False.")
    return bool(met)


def first_difference(state: Any, gold: Any, path: str = "final_state", depth: int = 0) -> str | None:
    """Where the state fails the gold; None if every key of the gold, at any depth, is equal in it."""
    if depth > MAX_NESTING:
        raise InputError(f"A gold_state is nested deeper than the limit of {MAX_NESTING} levels.")
    state, gold = to_plain(state), to_plain(gold)
    if isinstance(gold, Mapping) and isinstance(state, Mapping):
        if lacking := [key for key in gold if key not in state]:
            return f"{path} lacks {brief(lacking[0])}"
        steps = {key: f"{path}.{key}" for key in gold}
    elif isinstance(gold, (list, tuple)) and isinstance(state, (list, tuple)) and len(state) == len(gold):
        steps = {at: f"{path}[{at}]" for at in range(len(gold))}
    else:
        return None if state == gold else f"{path} is {brief(state)}, not {brief(gold)}"
    return next(filter(None, (first_difference(state[at], gold[at], to, depth + 1) for at, to in steps.items())), None)


def order_by_id(cases: Cases) -> np.ndarray | None:
    """The rows in that order, or None if there are no ids. A crashed episode that has no id comes last."""
    table = cases.source_of("id")
    ids = table.get("id")
    rows = np.arange(len(cases))
    if ids is not None and set(map(type, ids)) == {int}:
        keys = np.array(ids)
    elif table.keys is None:
        return None
    else:
        if None in table.keys:
            rows = _rows_with_ids(cases, table.keys)
        keys = _sortable(list(filter(None, table.keys)))
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    if (ordered[1:] == ordered[:-1]).any():
        _require_distinct_within_platform(cases, rows.tolist(), keys.tolist())
    return np.append(rows[order], np.delete(np.arange(len(cases)), rows))


def _sortable(keys: list[str]) -> np.ndarray:
    """Whole numbers sort as numbers, and other ids as text."""
    if max(map(len, keys)) > 200:
        return np.array(keys, dtype=object)  # A fixed width would make every id as long as the longest.
    if all(key.removeprefix("-").isdecimal() for key in keys):
        return np.array(list(map(int, keys)))
    return np.array(keys, dtype="S" if "".join(keys).isascii() else "U")


def _rows_with_ids(cases: Cases, keys: list[str | None]) -> np.ndarray:
    nameless = np.array([key is None for key in keys])
    if (finished := nameless & ~cases.missing).any():
        place = cases.source_of("id").place(int(finished.argmax()))
        raise InputError(f"{place}: no id, though other episodes have one. Give each its id.")
    return np.flatnonzero(~nameless)


def _require_distinct_within_platform(cases: Cases, rows: list[int], keys: list[Any]) -> None:
    platforms, table = cases.labels("platform"), cases.source_of("id")
    first_seen: dict[tuple[int, Any], int] = {}
    for row, key in zip(rows, keys, strict=True):
        first = first_seen.setdefault((platforms.codes[row] if platforms else 0, key), row)
        if first != row:
            raise InputError(f"{table.where(row)}: the id is repeated from {table.place(first)}. Give each its own.")
