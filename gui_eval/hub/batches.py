"""Batches on their way through `evaluate`'s storage. They are kept as they came, and read together as one run."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..errors import InputError, brief
from ..inputs.cells import is_absent
from ..inputs.containers import unwrap_reply
from ..inputs.fields import PANDAS_INDEX, Fields
from ..inputs.repeats import first_rows, unlike_rows
from ..inputs.shards import stacked
from ..inputs.table import Table, numbered, to_keys
from ..inputs.values import IMAGE_COLUMNS
from ..pipeline.values import Rows
from ..scoring.cases import Cases
from ..scoring.metric import Metric
from ..settings import Settings
from ..tasks.screens import read_sizes

# The predictions and the references, each as JSON.
StoredBatch = tuple[str, str]


def encode_batch(rows: Rows, fields: Fields, settings: Settings) -> StoredBatch:
    """A batch that could not be paired by itself is refused now, and not after the last one."""
    (answers,), gold = rows.shards, rows.gold
    if gold is not None and not answers.keys and len(answers) != len(gold) and not answers.columns_for("question"):
        raise InputError(
            f"There are {len(answers):,} predictions for {len(gold):,} references. "
            "Give one for each, or give both ids so that they can be joined."
        )
    references = Cases.of(fields, gold or answers, gold or answers)
    if gold is not None and (image_sizes := getattr(settings, "image_sizes", None)) is not None:
        sizes = np.broadcast_to(read_sizes(references, image_sizes), (len(gold), 2)).tolist()
        gold = gold.with_field("image_size", [None if is_absent(size[0]) else size for size in sizes])
    groups = {name: to_keys(references.align(labels, name)) for name, labels in (settings.groups or {}).items()}
    beside = {"groups": groups, "benchmark": gold and gold.benchmark}
    return json.dumps(_encoded(answers, fields)), json.dumps({"table": gold and _encoded(gold, fields), **beside})


def _encoded(table: Table, fields: Fields) -> dict[str, Any]:
    for field in fields.structures:
        _require_json(table, field)
    replies = table.columns_for("prediction")
    names = [name for name in table.names if name not in IMAGE_COLUMNS or (name,) == table.columns_for("image_path")]
    return {
        "columns": {str(name): [_storable(cell, name in replies) for cell in table.column(name)] for name in names},
        "chosen": {field: table.columns_for(field) for field in table.explicit_fields},
        "rows": len(table),
    }


def _require_json(table: Table, field: str) -> None:
    """As text, two different states could come out equal."""
    for name in table.columns_for(field):
        for row, state in enumerate(table.column(name)):
            try:
                json.dumps(state, default=_as_json)
            except (TypeError, ValueError) as error:
                raise InputError(f"{table.where(row)}: {name} cannot be stored ({error}). Use JSON types.") from None


def _storable(cell: Any, is_reply: bool) -> Any:
    """An object that JSON lacks is kept as what scoring makes of it: its reply or none, or a label's text."""
    if isinstance(cell, (str, int, float)):
        return cell
    for form in (cell, unwrap_reply(cell)) if is_reply else (cell,):
        with suppress(TypeError, ValueError, RecursionError):
            return json.loads(json.dumps(form, default=_as_json))
    return None if is_reply else str(cell)


def _as_json(item: Any) -> Any:
    if isinstance(item, Mapping):
        return dict(item)
    if hasattr(item, "tolist"):
        return item.tolist()
    if is_absent(item):
        return None
    raise TypeError(f"{brief(item)} is no JSON value")


def decode_batches(batches: Sequence[StoredBatch], metric: Metric) -> tuple[Rows, dict[str, list[Any]]]:
    """All batches as the rows of one run, and the labels that came with them."""
    if not batches:
        raise InputError("No rows were added, so there is nothing to score.")
    predictions = [json.loads(batch[0]) for batch in batches]
    references = [json.loads(batch[1]) for batch in batches]
    # A batch of episodes may come without references.
    tables = [
        each["table"] or {"columns": {}, "chosen": {}, "rows": own["rows"]}
        for each, own in zip(references, predictions, strict=True)
    ]
    answers, gold = _joined(predictions, "predictions", metric), _joined(tables, "references", metric)
    benchmarks = [each["benchmark"] for each in references]
    gold.benchmark = benchmarks[0] if benchmarks.count(benchmarks[0]) == len(benchmarks) else None
    groups = _groups([each["groups"] for each in references], [table["rows"] for table in tables])
    if not gold.names:
        return Rows([answers], None, {metric.name: metric}), groups
    if answers.keys and answers.keys != gold.keys:
        gold, groups = _without_repeats(gold, groups, metric.fields)
    return Rows([answers], gold, {metric.name: metric}), groups


def _joined(encoded: Sequence[Mapping[str, Any]], origin: str, metric: Metric) -> Table:
    tables, start = [], 0
    has_index = any(PANDAS_INDEX in each["columns"] for each in encoded)
    for each in encoded:
        columns = each["columns"]
        if has_index:
            # The first slice of a DataFrame has the index that only counts, which is left out.
            columns.setdefault(PANDAS_INDEX, list(range(each["rows"])))
        table = Table(columns, columns.__getitem__, each["rows"], numbered(origin, start))
        for field, names in each["chosen"].items():
            table.choose([field], *names)
        tables.append(table)
        start += each["rows"]
    return stacked(tables, metric.fields)


def _groups(of_batches: Sequence[Mapping[str, list[Any]]], lengths: Sequence[int]) -> dict[str, list[Any]]:
    groups: dict[str, list[Any]] = {name: [] for own in of_batches for name in own}
    for own, length in zip(of_batches, lengths, strict=True):
        for name, labels in groups.items():
            labels += own.get(name, [None] * length)
    return groups


def _without_repeats(gold: Table, groups: dict[str, list[Any]], fields: Fields) -> tuple[Table, dict[str, list[Any]]]:
    """Several batches may bring the same reference, of which a join by id needs one."""
    repeats = first_rows(gold)
    copies = repeats.keys() - unlike_rows(repeats, gold, fields.asked)
    if not copies:
        return gold, groups
    rows = [row for row in range(len(gold)) if row not in copies]
    return gold.take(rows), {name: [labels[row] for row in rows] for name, labels in groups.items()}
