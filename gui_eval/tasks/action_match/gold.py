"""Reads and checks the recorded actions of steps, for the metric, its loader and its reward alike."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...errors import InputError, brief
from ...inputs.cells import is_absent, to_numbers, to_structure, to_text
from ...inputs.column_search import first_cells
from ...inputs.fields import plain_name
from ...inputs.table import Table
from ...limits import MAX_COORDINATE
from ...parsing.actions import OPPOSITE, POINTING, TYPES, WRITING, type_of

# GUI-R1's fields, which stand beside `gt_action`. Its `gt_bbox` is mostly a point.
_POINT, _WORDS = "bbox", "gt_input_text"
# The fields that hold the rest of an action whose own column has only its type.
BESIDE = ("point", "text", "finger", "boxes", _POINT, _WORDS)


class Action(NamedTuple):
    """Has only what its type needs."""

    type: str
    point: list[float] | None = None
    text: str | None = None
    finger: str | None = None
    boxes: list[list[float]] | None = None

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in zip(self._fields, self, strict=True) if value is not None}


def describe(action: Mapping[str, Any]) -> str:
    """Such as `click (540, 870)` or `scroll, finger up`."""
    kind = action["type"].replace("_", " ")
    if action.get("point"):
        return "{} ({:.6g}, {:.6g})".format(kind, *action["point"])
    if action.get("finger"):
        return f"{kind}, finger {action['finger']}"
    return kind if action.get("text") is None else f'{kind} "{action["text"]}"'


def gold_types(gold: Table) -> list[str | None]:
    """Empty unless the rows have actions. A bare word such as `back` is one only in a column that says so."""
    name = next(iter(gold.columns_for("action")), None)
    if name is None and any(map(gold.column_named, ("point", "finger"))):
        name = gold.column_named("type")
    if name is None:
        return []
    takes_words = plain_name(name).endswith(("action", "type"))

    def kind(cell: Any) -> str | None:
        value = to_structure(cell)
        return type_of(value.get("type") if isinstance(value, Mapping) else value if takes_words else None)

    first = list(map(kind, first_cells(gold, name)))
    return list(map(kind, gold.column(name))) if 2 * sum(map(bool, first)) > len(first) else []


def read_actions(gold: Table) -> list[Action]:
    """A cell holds the action whole, or its type with the rest in the columns beside it."""
    cells = gold.require("type" if gold.columns_for("type") and not gold.columns_for("action") else "action")
    beside = {name: column for name in BESIDE if (column := gold.get(name)) is not None}
    actions = []
    for row, cell in enumerate(cells):
        given = None if (kind := type_of(cell)) else to_structure(cell)
        if kind:
            given = {name: column[row] for name, column in beside.items()}
        elif isinstance(given, Mapping):
            kind = type_of(given.get("type"))
        try:
            actions.append(_checked(kind, given))
            _require_known_keys(given)
        except InputError as error:
            raise InputError(f"{gold.where(row)}: the gold action {brief(cell)} ", error.message) from None
    return actions


def _require_known_keys(given: Any) -> None:
    """A misspelt `boxes` would change the score in silence."""
    for key in given.keys() - {"type", *BESIDE}:
        if not is_absent(given[key]):
            raise InputError(f"has the unknown key {brief(key)}. Its keys may be: {', '.join(Action._fields)}.")


def _checked(kind: str | None, given: Any) -> Action:
    if kind is None:
        raise InputError(f"has no known type. Give a dict whose `type` is one of: {', '.join(TYPES)}.")
    if kind == "scroll":
        return Action(kind, finger=_finger(given))
    boxes = _boxes(given["boxes"]) if "boxes" in given and kind in (*POINTING, "open") else None
    if kind in WRITING:
        return Action(kind, text=_text(given), boxes=boxes)
    return _pointing(kind, given, boxes) if kind in POINTING else Action(kind)


def _finger(given: Mapping[str, Any]) -> str:
    finger, content = (to_text(given.get(name)).strip().lower() for name in ("finger", _WORDS))
    if (finger := finger or OPPOSITE.get(content, "")) not in OPPOSITE:
        raise InputError("needs `finger`, the way that the finger moves: up, down, left or right.")
    return finger


def _text(given: Mapping[str, Any]) -> str:
    text = to_text(given.get("text", given.get(_WORDS)))
    # GUI-R1's files have a few steps that type nothing.
    if not text.strip() and _WORDS not in given:
        raise InputError("needs a `text`.")
    return text


def _pointing(kind: str, given: Mapping[str, Any], boxes: list[list[float]] | None) -> Action:
    point = to_numbers(given.get("point", given.get(_POINT))) or []
    if len(point) == 4 and "point" not in given:
        point, boxes = centre_of(point), _boxes([point])
    if len(point) != 2 or not (0 <= point[0] < MAX_COORDINATE and 0 <= point[1] < MAX_COORDINATE):
        raise InputError("needs a `point` on the screen, as x and y.")
    return Action(kind, point, boxes=boxes)


def centre_of(box: list[float]) -> list[float]:
    return [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]


def _boxes(cell: Any) -> list[list[float]] | None:
    if is_absent(listed := to_structure(cell)):
        return None
    boxes = [to_numbers(box) or [] for box in listed] if isinstance(listed, (list, tuple)) else [[]]
    for box in boxes:
        if len(box) != 4 or not all(-MAX_COORDINATE < box[at] <= box[at + 2] < MAX_COORDINATE for at in (0, 1)):
            raise InputError(f"has the `boxes` {brief(cell)}. Give a list of boxes, each as x1, y1, x2, y2.")
    return boxes or None
