"""Predictions that carry their own question, screenshot or gold must agree with their references."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, brief
from ..limits import LARGEST_RELATIVE
from .cells import are_same, is_absent, letters_and_digits, to_key, to_numbers, to_shape, to_structure, to_text
from .containers import to_plain
from .fields import Fields
from .table import Column, Table, to_keys

# Wide enough for a box that was rounded to whole pixels or thousandths on its way.
_BOX_SLACK = 0.003


class _Check(NamedTuple):
    # Of the predictions, and of the references.
    field: str
    gold_field: str
    # Whether a row's two cells agree.
    agrees: Callable[[int], bool]


def disagreement(answers: Table, gold: Table, fields: Fields) -> InputError | None:
    """Of two tables in one order: the first row in which they disagree."""
    for check in filter(
        None, (_episode_check(answers, gold), _subject_check(answers, gold), _copy_check(answers, gold, fields))
    ):
        cells, expected = answers.require(check.field), gold.require(check.gold_field)
        if are_same(cells, expected):
            continue
        for row in range(len(gold)):
            if not (is_absent(cells[row]) or is_absent(expected[row]) or check.agrees(row)):
                return InputError(
                    f"{answers.where(row)}: its {'/'.join(answers.columns_for(check.field))} {brief(cells[row])} "
                    f"disagrees with {brief(expected[row])} in {gold.where(row)}. These predictions belong to "
                    "another data set, config or order."
                )
    return None


def _episode_check(answers: Table, gold: Table) -> _Check | None:
    if not share_episodes(answers, gold):
        return None
    own, theirs = (to_keys(table.require("episode_id")) for table in (answers, gold))
    return _Check("episode_id", "episode_id", lambda row: own[row] == theirs[row])


def share_episodes(answers: Table, gold: Table) -> bool:
    """Whether both name each row's episode, and in the same way."""
    if not both_have(answers, gold, "episode_id"):
        return False
    own, theirs = (set(to_keys(table.require("episode_id"))) for table in (answers, gold))
    return bool(own & theirs - {None})


def _subject_check(answers: Table, gold: Table) -> _Check | None:
    """Of the questions, or else of the screenshots' names."""
    if both_have(answers, gold, "question"):
        own, theirs = answers.require("question"), gold.require("question")
        # A harness may have stored the whole prompt around the question.
        return _Check("question", "question", lambda row: _plain_text(theirs[row]) in _plain_text(own[row]))
    if both_have(answers, gold, "image_path"):
        names, expected = file_names(answers), file_names(gold)
        known = set(expected) - {""}
        # Screenshots may have been renamed, so only the name of another row's is evidence.
        return _Check("image_path", "image_path", lambda row: names[row] == expected[row] or names[row] not in known)
    return None


def _copy_check(answers: Table, gold: Table, fields: Fields) -> _Check | None:
    """Of the predictions' own copy of the gold. Where the questions agree, the references may be a corrected gold."""
    # A `label` or an `action` may be anything.
    no_copy = ((), ("label",), ("action",), answers.columns_for("prediction"))
    has_copy = answers.columns_for(fields.gold) not in no_copy and not both_have(answers, gold, "question")
    if not gold.columns_for(fields.gold) or not (has_copy or answers.columns_for("target")):
        return None
    field = "target" if answers.columns_for("target") else fields.gold
    agrees = gold_check(answers, gold, fields, field)
    return _Check(field, fields.gold, lambda row: agrees(row, row))


def gold_check(answers: Table, gold: Table, fields: Fields, field: str) -> Callable[[int, int], bool]:
    """Whether a prediction's own copy of the gold is a reference's."""
    own, theirs, sizes = answers.require(field), gold.require(fields.gold), gold.get("image_size")
    if fields.gold != "bbox":
        return lambda a, b: _plain_gold(own[a]) == _plain_gold(theirs[b])
    boxes = _gold_boxes(gold)
    return lambda a, b: same_box(own[a], boxes[b], None if sizes is None else sizes[b])


def _plain_gold(cell: Any) -> object:
    """A log may print a dict as text, with its keys in another order or without the empty ones."""
    if isinstance(value := to_structure(cell), Mapping):
        return {key: to_plain(part) for key, part in value.items() if not is_absent(part)}
    return _plain_text(cell)


def _plain_text(cell: Any) -> str:
    return letters_and_digits(to_text(cell))


def same_box(own: Any, expected: Any, size: Any) -> bool:
    """Equal in some common scale. What is no box cannot disagree, and a bad gold box gets its own error later."""
    first, second, sides = to_numbers(own) or [], to_numbers(expected) or [], to_numbers(size) or []
    if len(first) != 4 or len(second) != 4 or first == second:
        return True
    if max(second) <= 0:
        return True  # Each tool has its own way to write that there is no target.
    extents = [[1000.0] * 4]
    if len(sides) == 2 and min(sides) > 0:
        extents.append(sides * 2)
    elif (max(first) < LARGEST_RELATIVE) != (max(second) < LARGEST_RELATIVE):
        return True  # Pixels against 0-1 cannot be compared without the size.
    ours, theirs = _in_unit_scale(first, extents), _in_unit_scale(second, extents)
    # A log keeps a box as the benchmark's authors wrote it, which may be with its width and height.
    ours = np.vstack([ours, ours.reshape(-1, 2, 2).cumsum(axis=1).reshape(-1, 4)])
    return bool((np.abs(ours[:, None] - theirs).max(axis=2) <= _BOX_SLACK).any())


def _in_unit_scale(box: list[float], extents: list[list[float]]) -> np.ndarray:
    """One row for each scale that the box may be in."""
    return np.array([box]) if max(box) < LARGEST_RELATIVE else np.divide(box, extents)


def _gold_boxes(gold: Table) -> Column:
    """Each row's box, in whichever scale it is known. None for a polygon, which logs reduce to a box in many ways."""
    nothing = [None] * len(gold)
    boxes, pixels, polygons = (
        nothing if (column := gold.get(field)) is None else column for field in ("bbox", "bbox_pixels", "polygon")
    )
    rows = zip(boxes, pixels, polygons, strict=True)
    return [None if to_shape(polygon) else in_pixels if is_absent(box) else box for box, in_pixels, polygon in rows]


def file_names(table: Table) -> list[str]:
    """The screenshots' names, without the folders that differ from one machine to the next."""
    return [(to_key(path) or "").replace("\\", "/").rpartition("/")[2] for path in table.require("image_path")]


def both_have(answers: Table, gold: Table, field: str) -> bool:
    return bool(answers.columns_for(field) and gold.columns_for(field))
