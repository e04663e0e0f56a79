"""JSON and JSON Lines -> values or a table, with errors that name the line."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import repeat
from operator import itemgetter
from typing import Any

import jiter

from ..errors import InputError
from ..limits import MAX_NESTING
from ..rows.table import Table
from .input_file import BATCH_BYTES, InputFile, TakeImage, drop_image, without_images

# Joining files with `cat` leaves their byte-order marks between the values.
_BETWEEN_VALUES = re.compile(r"[\s\ufeff]*")

# Unlike pyarrow's, this parser keeps every value's own type, as the json module does.
_parse = partial(jiter.from_json, catch_duplicate_keys=True)
# It refuses more than 201 levels. Inside so many brackets, it enforces our limit at no cost.
_SPARE_DEPTH = 201 - MAX_NESTING


class _RepeatedKey(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The json module keeps the last of a repeated key, which would silently drop a reply from a dict by id."""
    value = dict(pairs)
    if len(value) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise _RepeatedKey(key)
            seen.add(key)
    return value


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def json_values(text: str, origin: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with the line that it starts on: one for a JSON file, many for JSON Lines."""
    line, counted, end = 1, 0, 0
    while (start := _skip_space(text, end)) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            at = line if error.pos >= len(text.rstrip()) or text.startswith('{"', start) else error.lineno
            raise InputError(f"{origin}, line {at}: not valid JSON ({error.msg}). Mend or remove that line.") from None
        except _RepeatedKey as error:
            raise InputError(f"{origin}, line {line}: the key {error.args[0]!r} is repeated. Keep one.") from None
        except RecursionError:
            raise _too_deep(origin, line) from None
        except ValueError:
            raise InputError(f"{origin}, line {line}: a number has too many digits.") from None
        if text.count("[", start, end) + text.count("{", start, end) > MAX_NESTING and _is_too_deep(value):
            raise _too_deep(origin, line)
        yield line, value


def json_document(text: str, origin: str) -> Any:
    """The one value of a JSON file."""
    values = [value for _, value in json_values(text, origin)]
    if len(values) != 1:
        raise InputError(f"{origin} holds {len(values)} JSON values, but must hold one.")
    return values[0]


def _skip_space(text: str, position: int) -> int:
    space = _BETWEEN_VALUES.match(text, position)
    return space.end() if space else position


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, (list, dict))]
        if not containers:
            return False
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    return True


def _too_deep(origin: str, line: int) -> InputError:
    return InputError(f"{origin}, line {line}: JSON is nested deeper than the limit of {MAX_NESTING} levels.")


def read_json_lines(source: InputFile, field: str, take_image: TakeImage = drop_image) -> Table | None:
    """Reads a batch of lines at a time. None unless each line is blank or one valid value, and there are several."""
    table: dict[str, list[Any]] = {}
    numbers, count, first = array("q"), 0, list[str]()
    with source.open() as file, source.progress() as advance:
        while lines := file.readlines(BATCH_BYTES):
            size = sum(map(len, lines))
            if (size == source.size and len(lines) == 1) or (found := _line_values(lines)) is None:
                return None
            rows = [value if type(value) is dict else {field: value} for value in found[0]]
            if (columns := _columns(rows, size)) is None:
                return None
            for name, cells in without_images(columns, take_image).items():
                column = table.setdefault(name, [])
                column += [None] * (len(numbers) - len(column))
                column += cells
            first = first if numbers or not rows else list(rows[0])
            numbers.extend(map((count + 1).__add__, found[1]))
            count += len(lines)
            advance(size)
    if len(numbers) < 2:
        return None
    for column in table.values():
        column += [None] * (len(numbers) - len(column))
    names, origin = first + sorted(table.keys() - first), source.origin
    return Table(names, table.__getitem__, len(numbers), lambda row: f"{origin}, line {numbers[row]}")


def _columns(rows: list[dict[str, Any]], byte_count: int) -> dict[str, list[Any]] | None:
    """None for rows that share so few keys that their columns would be a square of empty cells."""
    if len({*map(len, rows)}) == 1:
        with suppress(KeyError):
            return {name: list(map(itemgetter(name), rows)) for name in rows[0]}
    names = set[str]().union(*rows)
    if len(names) * len(rows) > byte_count:
        return None
    return {name: list(map(dict.get, rows, repeat(name))) for name in names}


def _line_values(lines: list[bytes]) -> tuple[list[Any], Iterable[int]] | None:
    """The values, and the position of each one's line."""
    with suppress(ValueError):
        values = _parse(b"[" * _SPARE_DEPTH + b",".join(lines) + b"]" * _SPARE_DEPTH)
        for _ in range(_SPARE_DEPTH - 1):
            (values,) = values
        if len(values) == len(lines):
            return values, range(len(lines))
    # Some line is blank or faulty, or has a byte-order mark, half a surrogate pair or deep nesting.
    try:
        found = [(value, at) for at, line in enumerate(lines) for _, value in json_values(line.decode(), "")]
    except InputError:
        return None
    return [value for value, _ in found], [at for _, at in found]
