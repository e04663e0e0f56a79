"""Turns whatever a caller passes (lists, arrays, tensors, DataFrames, data sets) into tables and columns.

The libraries are recognised by what their objects can do, since importing them would cost a second.
"""

import json
from collections.abc import Iterable, Mapping, Set
from itertools import chain
from typing import Any

import numpy as np

from ..errors import InputError, brief
from ..limits import MAX_COORDINATE
from ..patterns import regex
from .cells import is_absent, lacks_number, to_numbers
from .containers import to_plain, unwrap_reply
from .fields import BY_KEY, CRASHED, KNOWN_NAMES, PANDAS_INDEX, USUAL_NAMES, is_reply_name, plain_name
from .table import Column, Table, numbered

IMAGE_COLUMNS = ("image", "images")

# A prepared folder may be called anything, so its description says what it holds.
_PREPARED = regex(r"gui-eval benchmark ([\w.-]+:[\w.-]+)( \{.*\})?")


def as_column(values: Any, origin: str) -> Column:
    """One entry a row: a NumPy array where the input is an array of numbers, else a list."""
    if type(values) is list:
        return values
    if isinstance(values, (str, bytes, Mapping, Set)) or not isinstance(values, Iterable) or _is_scalar(values):
        raise InputError(f"{origin} is {brief(values)}, but must be a list with one entry for each row.")
    if hasattr(values, "detach"):
        tensor = values.detach().cpu()
        values = (tensor.double() if tensor.is_floating_point() else tensor).numpy()  # NumPy has no bfloat16.
    if hasattr(values, "to_pylist"):
        return values.to_pylist()
    if hasattr(values, "column_name") and hasattr(values.source, "__len__"):
        # Slicing a `datasets` column is thirty times faster than iterating over it.
        return as_column(values[:], origin)
    if hasattr(values, "__array__"):
        array = np.asarray(values)
        return array if array.dtype.kind in "fiu" else array.tolist()
    return list(values)


def as_table(values: Any, origin: str, field: str | None) -> Table:
    """Rows as they are; plain values as the one column `field`; a dict by id as rows with that id.

    Without a `field`, every entry must be a row or None.
    """
    return values if isinstance(values, Table) else _as_written(values, origin, field).unflattened()


def _as_written(values: Any, origin: str, field: str | None) -> Table:
    if hasattr(values, "column_names"):
        table = _from_dataset(values, origin)
        table.benchmark = _benchmark_in(getattr(values, "info", None))
        return table
    if hasattr(values, "iloc"):
        return _from_pandas(values, origin, field)
    if isinstance(values, Mapping):
        return _from_dict(values, origin, field)
    return _from_list(as_column(values, origin), origin, field)


def _benchmark_in(info: Any) -> object:
    """What a data set says that it is: a NAME:CONFIG, a declaration, or None."""
    if prepared := _PREPARED.fullmatch(getattr(info, "description", None) or ""):
        return json.loads(prepared[2]) if prepared[2] else prepared[1]
    return f"{info.dataset_name}:{info.config_name}" if getattr(info, "config_name", None) else None


def _from_dict(values: Mapping[Any, Any], origin: str, field: str | None) -> Table:
    """Columns by name, or rows by id."""
    if not _is_columns(values):
        return as_table(list(values.values()), origin, field).with_field("id", list(values), BY_KEY)
    columns = {name: as_column(column, f"{origin}[{name!r}]") for name, column in values.items()}
    if len({len(column) for column in columns.values()}) > 1:
        raise InputError(f"The columns of {origin} differ in length. If it is a single row, put it in a list.")
    return Table.from_columns(columns, numbered(origin))


def _from_list(column: Column, origin: str, field: str | None) -> Table:
    """Rows, plain values, or both."""
    types = set() if isinstance(column, np.ndarray) else set(map(type, column))
    if field is None:
        return _from_rows_or_none(column, types, origin)
    if any(issubclass(kind, Mapping) for kind in types):
        rows = column if types == {dict} else [row if isinstance(row, Mapping) else {field: row} for row in column]
        table = Table.from_rows(rows, numbered(origin))
        if field != "prediction" or _are_prediction_rows(table, column):
            return table
    return Table.from_columns({field: column}, numbered(origin))


def as_matrix(column: Column, width: int, what: str, table: Table, optional: bool = False) -> np.ndarray:
    """Rows of `width` finite numbers as a float array. Where they are `optional`, an absent row is NaN."""
    if (matrix := _converted_at_once(column, width)) is not None:
        return matrix
    matrix = np.full((len(column), width), np.nan)
    for row, value in enumerate(column):
        if optional and (lacks_number(value) or (type(value) is list and value and all(map(lacks_number, value)))):
            continue
        numbers = to_numbers(value)
        if numbers is None or len(numbers) != width or not are_coordinates(np.array(numbers)):
            wanted = f"{width} finite numbers" if width > 1 else "a number"
            raise InputError(f"{table.where(row)}: {brief(value)} is not {what}. Give {wanted}.")
        matrix[row] = numbers
    return matrix


def _converted_at_once(column: Column, width: int) -> np.ndarray | None:
    """None unless every row is plainly so many numbers."""
    try:
        if type(column) is list and set(map(type, column)) == {list} and set(map(len, column)) == {width}:
            # Twice as fast as letting NumPy find the shape.
            matrix = np.fromiter(chain.from_iterable(column), np.float64, width * len(column)).reshape(-1, width)
        else:
            matrix = np.asarray(column, dtype=np.float64)
        return matrix if matrix.shape == (len(column), width) and are_coordinates(matrix) else None
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return None


def are_coordinates(numbers: np.ndarray) -> bool:
    """False if any is NaN, infinite or absurdly large."""
    return bool(numbers.min() > -MAX_COORDINATE and numbers.max() < MAX_COORDINATE)


def _is_scalar(values: Any) -> bool:
    return getattr(values, "ndim", 1) == 0


def _is_columns(values: Mapping[Any, Any]) -> bool:
    """As against a dict by id, one of whose ids may happen to be a column's name."""
    named = (value for name, value in values.items() if isinstance(name, str) and name.casefold() in KNOWN_NAMES)
    return any(isinstance(value, Iterable) and not isinstance(value, (str, Mapping)) for value in named)


def _are_prediction_rows(table: Table, entries: list[Any]) -> bool:
    """As against replies that are dicts: a point has no reply column and no id, and an API's own id is no row's."""
    names = [plain_name(name) for name in set[Any]().union(*(row for row in entries if isinstance(row, Mapping)))]
    if "pred_x" in names or any(is_reply_name(name) for name in names if name != "output"):
        return True
    first = next(row for row in entries if isinstance(row, Mapping))
    is_from_an_api = ("object" in first or "type" in first) and unwrap_reply(first) is not first
    return not is_from_an_api and bool("output" in names or table.columns_for("id"))


def _from_rows_or_none(column: Column, types: set[type], origin: str) -> Table:
    place = numbered(origin)
    if types == {dict}:
        return Table.from_rows(column, place)
    for row, value in enumerate(column):
        if not isinstance(value, Mapping) and not is_absent(to_plain(value)):
            raise InputError(f"{place(row)}: {brief(value)} is not an episode. Give a dict with steps and success.")
    return Table.from_rows([row if isinstance(row, Mapping) else {CRASHED: True} for row in column], place)


def _from_pandas(values: Any, origin: str, field: str | None) -> Table:
    if hasattr(values, "columns"):
        table = Table(values.columns, lambda name: as_column(values[name], origin), len(values), numbered(origin))
    else:
        table = as_table(as_column(values, origin), origin, field)
    index = values.index
    for name in index.names:
        if plain_name(name) in USUAL_NAMES["id"] and name not in table.names:
            return table.with_column(name, index.get_level_values(name).tolist())
    return table if np.array_equal(index, np.arange(len(index))) else table.with_column(PANDAS_INDEX, index.tolist())


def _from_dataset(dataset: Any, origin: str) -> Table:
    if isinstance(dataset, Mapping):
        raise InputError(f"{origin} holds the splits {', '.join(dataset)}. Pass one, or load it with split='test'.")
    if dataset.column_names is None:
        return Table.from_rows(list(dataset), numbered(origin))
    features = getattr(dataset, "features", {})
    images = {name for name, feature in features.items() if type(feature).__name__ == "Image"}
    names = [name for name in dataset.column_names if name not in images and name not in IMAGE_COLUMNS]
    if not hasattr(dataset, "__len__"):
        # A stream decodes an image before it drops the column, unless it yields Arrow.
        batches = dataset.with_format("arrow").iter(batch_size=64)
        return Table.from_rows([row for batch in batches for row in batch.select(names).to_pylist()], numbered(origin))
    arrow = dataset.with_format("arrow", columns=names)[:] if features else dataset
    return Table(names, lambda name: _cells_of(arrow.column(name), features.get(name)), len(arrow), numbered(origin))


def _cells_of(arrow_column: Any, feature: Any) -> Column:
    """A ClassLabel gives its names, and not its numbers."""
    values = arrow_column.to_pylist()
    if labels := getattr(feature, "names", None):
        return [None if value is None or value < 0 else labels[value] for value in values]
    return list(map(_without_nulls, values)) if "struct<" in str(arrow_column.type) else values


def _without_nulls(value: Any) -> Any:
    """Arrow gives every dict of a column the keys of all the others, as nulls."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
