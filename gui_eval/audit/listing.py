"""Shows the columns of refused rows, so that any file is one visible step from its score."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from ..errors import Message, OneOf, Option, Remedy, brief
from ..inputs.cells import to_structure
from ..inputs.column_search import first_cells
from ..inputs.shards import origin_of
from ..inputs.table import Table
from ..inputs.values import IMAGE_COLUMNS
from ..pipeline.resolve import Arguments
from ..pipeline.values import Rows
from ..tasks.metrics import column_keywords
from .remedies import possible_metrics

_MOST_COLUMNS, _LONGEST_TEXT, _DEEPEST_PATH = 40, 60, 3


def column_listing(rows: Rows, given: Arguments) -> Message:
    """Empty for plain values, which have no columns to choose from."""
    tables = [table for table in dict.fromkeys([rows.shards[0], rows.gold]) if table and _has_a_choice(table)]
    if not tables:
        return Message()
    keywords = OneOf(*map(Option, column_keywords({each.name: each for each in possible_metrics(rows, given)})))
    how = Remedy("\nTo name a column, pass ", keywords, ". A dot reaches into a nested value.")
    return Message(*map(_columns_of, tables), how)


def _has_a_choice(table: Table) -> bool:
    return len(list(islice(_first_values(table), 2))) > 1


def _columns_of(table: Table) -> str:
    shown = list(islice(_first_values(table), _MOST_COLUMNS + 1))
    lines = [f"  {_short(name)}: {_short(brief(value))}" for name, value in shown[:_MOST_COLUMNS]]
    more = ["  ..."] if len(shown) > _MOST_COLUMNS else []
    return "\n".join(["", f"The columns of {origin_of(table)}, each with its first value:", *lines, *more])


def _first_values(table: Table) -> Iterator[tuple[str, Any]]:
    for name in table.names:
        if name not in IMAGE_COLUMNS and not str(name).startswith("__"):
            yield from _leaves(str(name), next(iter(first_cells(table, name)), None))


def _leaves(path: str, cell: Any) -> Iterator[tuple[str, Any]]:
    value = to_structure(cell)
    if isinstance(value, Mapping) and value and path.count(".") < _DEEPEST_PATH:
        for key, inner in value.items():
            yield from _leaves(f"{path}.{key}", inner)
    else:
        yield path, cell


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."
