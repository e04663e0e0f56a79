"""Episodes have no gold to test a reading against, so they need one row a task, and outcomes that agree."""

from itertools import combinations

import numpy as np

from ...errors import Finding, InputError, Option, Remedy, brief
from ...inputs.cells import are_same
from ...inputs.column_search import usual_columns
from ...inputs.fields import CRASHED, USUAL_NAMES, plain_name
from ...inputs.repeats import first_rows
from ...inputs.table import Table
from .episodes import is_given, to_number

_TASK_COLUMNS = ("task", "task_name", "example_id")
_OUTCOMES = ("success", "reward")
# These are never read unasked, since they may hold anything. But they can show that what is read is no outcome.
_WITNESSES = ("score", "result", "outcome")


def with_task_ids(table: Table, may_be_names: bool) -> Table:
    """Ids put the tasks in order, so pandas' `index` is none. Where no reference has an id, a task's name will do."""
    if "id" in table.explicit_fields:
        return table
    ids = [name for name in usual_columns(table, "id") if plain_name(name) not in ("index", "idx")]
    if ids and table.columns_for("id")[0] in ids:
        return table
    if ids:
        others = Table(set(table.names) - set(table.columns_for("id")), table.column, len(table), table.place)
        return table.reading("id", *others.columns_for("id")) if others.keys and not others.repeats else table
    name = next(filter(None, map(table.column_named, _TASK_COLUMNS)), None)
    return table.reading("id", name) if name and may_be_names else table


def require_one_row_a_task(table: Table) -> None:
    """Two platforms may use one id, and a sampler may pad its last batch with whole copies."""
    platforms = table.columns_for("platform")
    tasks = table.reading("id", *table.columns_for("id"), *platforms) if platforms and table.repeats else table
    firsts = first_rows(tasks)
    differing = {
        name: _rows_differing_in(table, name, firsts) for name in table.names if not str(name).startswith("__")
    }
    differing = {
        name: rows for name, rows in differing.items() if rows and plain_name(name) not in ("index", "unnamed:_0")
    }
    if not differing:
        return
    name = max(differing, key=lambda name: len(differing[name]))
    row = differing[name][0]
    raise InputError(
        f"{table.where(row)}: the id is repeated from {table.place(firsts[row])}, but `{name}` differs. Episodes need "
        "one row a task. If these are several runs, score each on its own",
        Remedy("; if they are different tasks, name the columns that tell them apart with ", Option("id_column")),
        ".",
    )


def _rows_differing_in(table: Table, name: str, firsts: dict[int, int]) -> list[int]:
    return [row for row, first in firsts.items() if not are_same(table.column(name)[row], table.column(name)[first])]


def with_one_outcome(table: Table) -> tuple[Table, list[Finding]]:
    """Refuses outcome columns that contradict each other, unless one was named. Then the others are not read."""
    named = [field for field in _OUTCOMES if field in table.explicit_fields and table.columns_for(field)]
    read = [name for field in named or _OUTCOMES for name in table.columns_for(field)]
    usual = [table.column_named(name) for name in (*USUAL_NAMES["success"], *USUAL_NAMES["reward"], *_WITNESSES)]
    findings = []
    for first, second in combinations(dict.fromkeys([*read, *filter(None, usual)]), 2):
        if first not in read or not (clash := _clash(table, first, second)):
            continue
        if not named or second in read:
            how = Remedy(" Name the one that tells success with ", Option("reward_column"), ", or keep only that.")
            raise InputError(clash, how)
        findings.append(Finding.of(f"{clash} The score is unchanged, since `{first}` was named."))
        table = _without_reading(table, second)
    return table, findings[:1]


def _without_reading(table: Table, name: str) -> Table:
    for field in _OUTCOMES:
        if table.columns_for(field) == (name,):
            return table.reading(field)
    return table


def _clash(table: Table, first: str, second: str) -> str:
    """Says where one column has a full success and the other a plain failure. Empty unless both hold outcomes."""
    one, other = (np.array([to_number(cell, "reward") for cell in table.column(name)]) for name in (first, second))
    if ((other < 0) | (other > 1.001)).any() or not (clashing := np.abs(one - other) > 0.999).any():
        return ""
    row = int(clashing.argmax())
    cells = [brief(table.column(name)[row]) for name in (first, second)]
    return f"{table.where(row)}: `{first}` is {cells[0]}, but `{second}` is {cells[1]}."


def with_crashes_marked(table: Table) -> Table:
    """An episode without an outcome has crashed."""
    crashed = ~np.any([is_given(table, name) for name in (*_OUTCOMES, "final_state")], axis=0)
    return table.with_column(CRASHED, crashed.tolist()) if crashed.any() and not crashed.all() else table
