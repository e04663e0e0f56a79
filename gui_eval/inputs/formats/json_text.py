"""JSON and JSON Lines -> values, with errors that name the line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...errors import InputError
from ...limits import MAX_NESTING

# Joining files with `cat` leaves their byte-order marks between the values.
_BETWEEN_VALUES = re.compile(r"[\s\ufeff]*")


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
        if _has_many_brackets(text[start:end]) and _is_too_deep(value):
            raise _too_deep(origin, line)
        yield line, value


def json_document(text: str, origin: str) -> Any:
    """The one value of a JSON file."""
    values = [value for _, value in json_values(text, origin)]
    if len(values) != 1:
        raise InputError(f"{origin} holds {len(values)} JSON values, but must hold one.")
    return values[0]


def one_value_a_line(lines: list[str]) -> list[Any] | None:
    """Parses the lines in one call, which is quicker. None unless each is one valid value within the limits."""
    try:
        values = _DECODER.decode(f"[{','.join(lines)}]")
    except (ValueError, RecursionError, _RepeatedKey):
        return None
    if len(values) != len(lines):
        return None
    may_be_deep = (value for value, line in zip(values, lines, strict=True) if _has_many_brackets(line))
    return None if any(map(_is_too_deep, may_be_deep)) else values


def _has_many_brackets(text: str) -> bool:
    return text.count("[") + text.count("{") > MAX_NESTING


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
