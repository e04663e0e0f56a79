"""JSON and JSON Lines -> a table, whichever way the document lays out its rows."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

from ...errors import InputError
from ..fields import BY_KEY, KNOWN_NAMES, PANDAS_INDEX, USUAL_NAMES, is_reply_name, plain_name
from ..table import Table
from .input_file import BATCH_BYTES, TakeImage, without_images
from .json_text import json_values, one_value_a_line
from .text import TextFile

_ROW_NAMES = {*USUAL_NAMES["prediction"], "success", "reward", "is_successful", "final_state"}
_DEEPEST_GROUPS = 4


def read_json(text: TextFile, field: str, take_image: TakeImage) -> Table:
    """Bare values in a list or a dict become the column `field`."""
    return _read_lines(text, field, take_image) or _read_whole(text, field)


def _read_lines(text: TextFile, field: str, take_image: TakeImage) -> Table | None:
    """Holds a batch of lines at a time. None unless each line is blank or whole values, and there are several."""
    table = _GrowingTable()
    with text.open(newline="\n") as file, text.file.progress() as advance:
        line_count = 0
        while lines := file.readlines(BATCH_BYTES):
            size = sum(map(len, lines))
            is_only_line = len(lines) == 1 and not line_count and size > text.file.size // 4
            found = None if is_only_line else _line_values(lines, line_count + 1)
            if found is None:
                return None
            rows = [value if type(value) is dict else {field: value} for value in found[0]]
            if (columns := _columns(rows, size)) is None:
                return None
            table.add(without_images(columns, take_image), found[1], rows[:1])
            line_count += len(lines)
            advance(size)
    return table.finished(text.origin) if len(table.lines) > 1 else None


def _line_values(lines: list[str], first_number: int) -> tuple[list[Any], Iterable[int]] | None:
    """The values, and the number of each one's line."""
    if (values := one_value_a_line(lines)) is not None:
        return values, range(first_number, first_number + len(lines))
    # Some line is blank or faulty, or has a byte-order mark.
    try:
        found = [(value, at) for at, line in enumerate(lines, first_number) for _, value in json_values(line, "")]
    except InputError:
        return None
    return [value for value, _ in found], [at for _, at in found]


class _GrowingTable:
    def __init__(self) -> None:
        # The line of each row.
        self.lines = array("q")
        self._columns: dict[str, list[Any]] = {}
        self._first_names: list[str] = []

    def add(self, columns: Mapping[str, list[Any]], lines: Iterable[int], first_rows: list[dict[str, Any]]) -> None:
        if first_rows and not self.lines:
            self._first_names = list(first_rows[0])
        for name, cells in columns.items():
            self._filled(name).extend(cells)
        self.lines.extend(lines)

    def finished(self, origin: str) -> Table:
        """The first row's columns come first."""
        names = self._first_names + sorted(self._columns.keys() - self._first_names)
        return Table(names, self._filled, len(self.lines), lambda row: f"{origin}, line {self.lines[row]}")

    def _filled(self, name: str) -> list[Any]:
        """The column, with None for the rows that have lacked it."""
        column = self._columns.setdefault(name, [])
        column += [None] * (len(self.lines) - len(column))
        return column


def _read_whole(text: TextFile, field: str) -> Table:
    """The careful reader, which holds the whole text and names the line of a fault."""
    origin, values = text.origin, list(json_values(text.read(), text.origin))
    if len(values) == 1:
        document = values[0][1]
        is_list_of_rows = isinstance(document, list) and all(isinstance(row, dict) for row in document)
        if is_list_of_rows or text.file.suffix not in (".jsonl", ".ndjson"):
            return _from_document(document, origin, field)
    return _from_items([value for _, value in values], field, lambda row: f"{origin}, line {values[row][0]}")


def _from_document(document: Any, origin: str, field: str) -> Table:
    def place(row: int) -> str:
        return f"{origin}, item {row + 1}"

    if not isinstance(document, dict):
        return _from_items(document if isinstance(document, list) else [document], field, place)
    if {"columns", "data"} <= document.keys() and isinstance(document["columns"], list):
        return with_labels(_from_items(_split_rows(document, origin), field, place), document.get("index"))
    if (key := _key_of_rows(document)) is not None:
        return _from_document(document[key], origin, field)
    if grouped := _grouped_rows(document):
        return _from_items(grouped, field, place)
    if _is_by_id(document):
        table = _from_items(list(document.values()), field, place)
        return with_labels(table, list(document)) if table.keys else table.with_field("id", list(document), BY_KEY)
    return _from_columns(document, origin, field, place)


def _lists_of_rows(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], list[dict[str, Any]]]]:
    """Each list of rows with a usual column, at any depth of dicts, after the keys that lead to it."""
    if isinstance(value, list) and value and _has_known_name(_row_names(value)):
        yield keys, value
    elif isinstance(value, dict) and len(keys) <= _DEEPEST_GROUPS and not _is_a_row(value):
        for key, inner in value.items():
            yield from _lists_of_rows(inner, (*keys, key))


def _is_a_row(value: dict[str, Any]) -> bool:
    """An episode may list its steps."""
    return any(plain_name(key) in _ROW_NAMES and not _is_many(cell) for key, cell in value.items())


def _grouped_rows(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Rows that lie under several keys, such as a platform and a type. Those become `group_1`, `group_2` and so on.

    Empty unless all lists lie equally deep, and their rows have the same columns.
    """
    lists = list(_lists_of_rows(document))
    if not lists or len({(len(keys), frozenset(rows[0])) for keys, rows in lists}) > 1:
        return []
    is_wrapped = len(lists[0][0]) > 1 and len({keys[0] for keys, _ in lists}) == 1
    return [
        {f"group_{level}": key for level, key in enumerate(keys[is_wrapped:], 1)} | row
        for keys, rows in lists
        for row in rows
    ]


def _is_by_id(document: dict[str, Any]) -> bool:
    """As against by column. Where no name tells rows from columns, a table has more rows."""
    first: dict[str, Any] = next(iter(document.values()), {}) if _all_are(dict, document) else {}
    return not _has_known_name(document) and (_has_known_name(first) or len(first) <= len(document))


def _all_are(kind: type, document: dict[str, Any]) -> bool:
    return all(isinstance(value, kind) for value in document.values())


def _from_columns(document: dict[str, Any], origin: str, field: str, place: Callable[[int], str]) -> Table:
    """A document whose keys are columns. It may be a single row."""
    if _all_are(dict, document):
        # pandas writes a DataFrame as {column: {row: value}} unless told otherwise.
        labels = list(dict.fromkeys(chain.from_iterable(document.values())))
        rows = [{name: cells.get(label) for name, cells in document.items()} for label in labels]
        return with_labels(_from_items(rows, field, place), labels)
    if _all_are(list, document):
        if len(set(map(len, document.values()))) > 1:
            raise InputError(f"{origin}: the lists {', '.join(document)} differ in length.")
        return Table.from_columns(document, place)
    return _from_items([document], field, place)


def _key_of_rows(document: dict[str, Any]) -> str | None:
    """The one key that holds the rows, if the document is only a wrapper around them."""
    holders = {key: _row_names(value) for key, value in document.items() if _is_many(value)}
    if any(plain_name(key) in _ROW_NAMES for key in document.keys() - holders.keys()):
        # A wrapper may sum its rows up as `success: 2`, and an episode may list its steps beside `success: true`.
        keys = [key for key, names in holders.items() if _tell_rows_apart(names) and not _ROW_NAMES.isdisjoint(names)]
    elif len(holders) == len(document) > 1 and len(set(map(type, document.values()))) == 1:
        keys = [key for key, names in holders.items() if _has_known_name(names) and not _has_known_name([key])]
    else:
        keys = _likeliest_holders(holders, document)
    return keys[0] if len(keys) == 1 else None


def _likeliest_holders(holders: dict[str, list[str]], document: dict[str, Any]) -> list[str]:
    """Those of rows with a usual column; else of any rows; else of bare replies."""
    if keys := [key for key, names in holders.items() if _has_known_name(names)]:
        return keys
    if not _has_known_name(document) and (keys := [key for key, names in holders.items() if names]):
        return keys
    return [key for key in holders if len(document) > 1 and is_reply_name(plain_name(key))]


def _is_many(value: Any) -> bool:
    return isinstance(value, (list, dict)) and bool(value)


def _row_names(rows: list[Any] | dict[str, Any]) -> list[str]:
    """The first row's columns. Empty unless every entry is a row."""
    entries = list(rows.values()) if isinstance(rows, dict) else rows
    return list(map(plain_name, entries[0])) if all(isinstance(entry, dict) for entry in entries) else []


def _tell_rows_apart(names: list[str]) -> bool:
    return any(name in USUAL_NAMES["id"] or name in USUAL_NAMES["steps"] for name in names)


def with_labels(table: Table, labels: Any) -> Table:
    """Keeps the row labels that pandas wrote, unless they only count the rows."""
    if not isinstance(labels, list) or len(labels) != len(table):
        return table
    is_counted = list(map(str, labels)) == list(map(str, range(len(table))))
    return table if is_counted else table.with_column(PANDAS_INDEX, labels)


def _split_rows(document: dict[str, Any], origin: str) -> list[dict[str, Any]]:
    try:
        return [dict(zip(map(str, document["columns"]), cells, strict=True)) for cells in document["data"]]
    except (TypeError, ValueError):
        raise InputError(f"{origin}: the rows under `data` do not fit `columns`.") from None


def _has_known_name(names: Any) -> bool:
    return not KNOWN_NAMES.isdisjoint(map(plain_name, names))


def _from_items(items: list[Any], field: str, place: Callable[[int], str]) -> Table:
    return Table.from_rows([item if isinstance(item, dict) else {field: item} for item in items], place)


def _columns(rows: list[dict[str, Any]], byte_count: int) -> dict[str, list[Any]] | None:
    """None for rows that share so few keys that their columns would be a square of empty cells."""
    if len({*map(len, rows)}) == 1:
        with suppress(KeyError):
            return {name: list(map(itemgetter(name), rows)) for name in rows[0]}
    names = set[str]().union(*rows)
    if len(names) * len(rows) > byte_count:
        return None
    return {name: list(map(dict.get, rows, repeat(name))) for name in names}
