"""Reads fields from the columns that a user names, with keywords such as `prediction_column`."""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError, Option
from .fields import Fields
from .table import Table


def with_named_columns(
    answers: Table, gold: Table | None, fields: Fields, keywords: Mapping[str, object]
) -> tuple[Table, Any]:
    """Applies keywords such as `prediction_column`. An id is named on both sides, and anything else on one."""
    for keyword, name in fields.column_keywords.items():
        if (text := keywords.get(keyword)) is None:
            continue
        if not isinstance(text, str):
            raise InputError(Option(keyword, text), " must be the name of a column.")
        if gold is answers:
            answers = gold = answers.reading(name, *columns_named(answers, text))
        elif gold is None or name in fields.answer:
            answers = answers.reading(name, *columns_named(answers, text))
        else:
            answers, gold = _on_either_side(answers, gold, fields, name, text)
    return answers, gold


def _on_either_side(answers: Table, gold: Table, fields: Fields, field: str, text: str) -> tuple[Table, Table]:
    """For a field that predictions or references may hold."""
    gold_has_it = bool(gold.column_named(text)) or all(map(gold.column_named, text.split(",")))
    is_in_gold = gold_has_it or field in (fields.gold, "options")
    if is_in_gold:
        gold = gold.reading(field, *columns_named(gold, text))
    elif field in fields.context:
        gold = gold.reading(field)  # So that its own column does not go first.
    # Predictions may carry a copy of the gold, with which they have to agree.
    is_copy = field == fields.gold and answers.column_named(text)
    if field == "id" or is_copy or not is_in_gold:
        answers = answers.reading(field, *columns_named(answers, text))
    return answers, gold


def columns_named(table: Table, text: str) -> tuple[str, ...]:
    """One column or dotted path, or several between commas."""
    names = []
    for name in [text] if table.column_named(text) else text.split(","):
        if (column := table.column_named(name)) is None:
            raise InputError(
                f"{table.place(0)}: no column {name!r}. There are: {', '.join(map(str, table.names[:30]))}."
            )
        names.append(column)
    return tuple(names)
