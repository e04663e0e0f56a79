"""Rows that repeat an id: copies, or something else."""

from collections.abc import Iterable

from .cells import are_same
from .fields import Fields
from .table import Table, index_by_id


def first_rows(table: Table) -> dict[int, int]:
    """For each row that repeats an id, the first row that has it."""
    seen: dict[str, int] = {}
    keys = enumerate(table.keys or ()) if table.repeats else ()
    return {row: first for row, key in keys if key is not None and (first := seen.setdefault(key, row)) != row}


def unlike_rows(firsts: dict[int, int], table: Table, fields: Iterable[str]) -> list[int]:
    """Those of the repeats that differ from their first row in one of the fields."""
    columns = [column for column in map(table.get, fields) if column is not None]
    return [row for row, first in firsts.items() if not all(are_same(cells[row], cells[first]) for cells in columns)]


def index_without_padding(table: Table, fields: Fields) -> dict[str, int]:
    """A distributed sampler pads its last batch with copies. Half of all rows would be a second pass instead."""
    firsts = first_rows(table)
    if 2 * len(firsts) >= len(table):
        return index_by_id(table)
    return index_by_id(table, firsts.keys() - unlike_rows(firsts, table, (*fields.answer, *fields.asked)))


def require_own_ids(table: Table, fields: Fields) -> None:
    """If any row has an id, each must have its own, but for a sampler's padding."""
    if table.keys and (table.repeats or None in table.keys):
        index_without_padding(table, fields)
