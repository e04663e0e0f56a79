"""Nested values: a dotted path reaches into cells, and the dotted columns of `json_normalize` stand for such cells."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..patterns import regex
from .cells import is_absent, to_structure
from .fields import GENERIC_GOLD, KNOWN_NAMES, USUAL_NAMES, is_reply_name, plain_name

_OF_THE_MODEL = regex("pred|pars|extract|model|output|respons|repl|result")
_GOLD_NAMES = {*GENERIC_GOLD, "bbox", "box", "action", "description", "polygon"}


def value_at(cell: Any, path: Sequence[str]) -> Any:
    """By the keys of dicts and the positions in lists. None where the path leads nowhere."""
    for step in path:
        value = to_structure(cell)
        if isinstance(value, Mapping):
            cell = value.get(step)
        elif isinstance(value, (list, tuple)) and step.isdecimal() and int(step) < len(value):
            cell = value[int(step)]
        else:
            return None
    return cell


def split_path(path: str, names: Sequence[str]) -> tuple[str, list[str]] | None:
    """The column that a dotted path starts in, and the steps from there."""
    heads = [name for name in names if path.startswith(f"{name}.")]
    head = max(heads, key=lambda name: len(str(name)), default=None)
    return None if head is None else (head, path[len(str(head)) + 1 :].split("."))


def nested_under(names: Sequence[str]) -> dict[str, list[str]]:
    """Each usual name that was flattened, as `action` into `action.type` and `action.point`, with its columns."""
    parts: dict[str, list[str]] = {}
    for name in names:
        head, is_dotted, _ = str(name).partition(".")
        if is_dotted and head not in names and (plain_name(head) in KNOWN_NAMES or is_reply_name(plain_name(head))):
            parts.setdefault(head, []).append(name)
    # `output.response` and `gold.bbox` are fields in a wrapper, and no parts of one value.
    return {head: own for head, own in parts.items() if not any(map(_ends_in_a_field, own))}


def _ends_in_a_field(name: str) -> bool:
    leaf = plain_name(name.rpartition(".")[2])
    return is_reply_name(leaf) or leaf in ("bbox", "answer", "description")


def nested_again(cells: Mapping[str, Any]) -> dict[str, Any] | None:
    """One row's dotted cells as the dict that they were."""
    whole: dict[str, Any] = {}
    for name, cell in cells.items():
        *steps, key = name.split(".")[1:]
        inner = whole
        for step in steps:
            inner = inner.setdefault(step, {}) if isinstance(inner.get(step, {}), dict) else {}
        if not is_absent(cell):
            inner[key] = to_structure(cell)
    return whole or None


def last_parts(names: Sequence[str]) -> dict[str, str]:
    """The usual names that end one dotted column each, as `platform` does `meta.platform`, with those columns."""
    dotted = [(name, *map(plain_name, name.rsplit(".", 1))) for name in names if isinstance(name, str) and "." in name]
    usable = [(leaf, name) for name, head, leaf in dotted if leaf in KNOWN_NAMES and _is_own_field(head, leaf)]
    counts = Counter(leaf for leaf, _ in usable)
    return {leaf: name for leaf, name in usable if counts[leaf] == 1}


def _is_own_field(head: str, leaf: str) -> bool:
    """`parsed.answer` is no gold, and `response.id` is no row's."""
    return not (_OF_THE_MODEL.search(head) and (leaf in _GOLD_NAMES or leaf in USUAL_NAMES["id"]))
