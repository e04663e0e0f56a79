"""Reads and checks gold boxes, polygons and image sizes, for the loaders and the metric alike."""

from contextlib import suppress
from typing import Any

import numpy as np

from ..errors import InputError, Message, Option, Remedy, brief, require_choice
from ..inputs.cells import is_absent, to_numbers, to_shape, to_structure
from ..inputs.column_search import usual_columns
from ..inputs.fields import GENERIC_GOLD, plain_name
from ..inputs.table import Column, Table, to_keys
from ..inputs.values import as_matrix
from ..limits import LARGEST_RELATIVE, MAX_COORDINATE
from .boxes import FORMATS, Scale, beyond, read_scale, to_corners
from .regions import Regions

# How far a box may poke out of its image, as a share of the side, before that is worth a word.
_SLIGHT = 0.05
# The settings that say how a benchmark's own file writes its gold. A loader has applied them to its boxes.
GOLD_KEYWORDS = ("reference_format", "reference_scale")
_OTHER_SIZES = Remedy(" If another column holds the sizes, name it with ", Option("image_size_column"), ".")


def read_boxes(
    gold: Table, box_format: Any = "xyxy", scale: Any = None, *, fixed: bool = False
) -> tuple[np.ndarray, Scale]:
    """The boxes as xyxy, and their scale, which is settled for all rows at once unless it is given.

    A benchmark's format is `fixed`, so its errors advise no setting.
    """
    boxes = checked_corners(gold, as_matrix(gold.require("bbox"), 4, "a box", gold), box_format, fixed)
    return boxes, settle_scale(gold, boxes, scale, fixed)


def checked_corners(gold: Table, written: np.ndarray, box_format: Any, fixed: bool = False) -> np.ndarray:
    """The boxes as xyxy. A row of NaN has no box, and passes."""
    boxes = to_corners(written, require_choice("reference_format", box_format, FORMATS))
    inverted = (boxes[:, 2] < boxes[:, 0]) | (boxes[:, 3] < boxes[:, 1])
    if inverted.any():
        row = int(inverted.argmax())
        fault = "x2 < x1" if boxes[row, 2] < boxes[row, 0] else "y2 < y1"
        remedy = (
            " A width or height cannot be negative."
            if box_format in ("xywh", "cxcywh")
            else " Write it as x1, y1, x2, y2."
            if fixed
            else Remedy(" If boxes are x, y, width, height, pass ", Option("reference_format", "xywh"), ".")
        )
        raise InputError(f"{gold.where(row)}: box {show_box(written[row])} has {fault}.", remedy)
    return boxes


def far_off_image(gold: Table, boxes: np.ndarray, extent: float | np.ndarray) -> tuple[Message, bool] | None:
    """What to say of boxes that reach far outside their image, and whether one of them lies wholly outside."""
    poking = beyond(boxes[:, 2:], extent * (1 + _SLIGHT))
    if not poking.any():
        return None
    outside = poking & (beyond(np.maximum(boxes[:, :2], 0), extent) | (boxes[:, 2:] < 0).any(axis=1))
    is_wholly_off = bool(outside.any())
    fault = _off_image(gold, boxes, extent, *((outside, "lies") if is_wholly_off else (poking, "reaches far")))
    settings = Remedy(Option("reference_scale"), " and ", Option("reference_format"), ", and ")
    return Message(fault, " Check ", settings, "that sizes are (width, height).", _OTHER_SIZES), is_wholly_off


def require_centres_on_image(gold: Table, boxes: np.ndarray, extent: float | np.ndarray) -> None:
    """A benchmark's own boxes are in a known format and scale, so one that cannot be hit at its centre is broken."""
    if (off := beyond((boxes[:, :2] + boxes[:, 2:]) / 2, extent) | (boxes[:, 2:] <= 0).any(axis=1)).any():
        raise InputError(_off_image(gold, boxes, extent, off, "lies mostly"), " Mend it, or remove the row.")


def own_sizes(table: Table, most_pixels: float | None = None) -> np.ndarray:
    """The sizes that the rows themselves give; a single row of NaN if they give none."""
    column = table.get("image_size")
    return np.full((1, 2), np.nan) if column is None else checked_sizes(column, table, most_pixels)


def show_box(box: np.ndarray) -> str:
    return f"[{', '.join(f'{value:.10g}' for value in box)}]"


def checked_sizes(column: Column, table: Table, most_pixels: float | None = None) -> np.ndarray:
    try:
        sizes = as_matrix(column, 2, "an image size (width, height)", table, optional=True)
    except InputError as error:
        raise InputError(error.message, _OTHER_SIZES) from None
    bad = (sizes < 1) | (sizes > np.floor(sizes))
    if most_pixels:
        bad |= sizes.prod(axis=1, keepdims=True) > most_pixels
    if bad.any():
        row = int(bad.any(axis=1).argmax())
        limit = f", at most {most_pixels:,} in all" if most_pixels else ""
        raise InputError(
            f"{table.where(row)}: image size {brief(column[row])} is not (width, height) in whole pixels{limit}.",
            _OTHER_SIZES,
        )
    return sizes


def _off_image(gold: Table, boxes: np.ndarray, extent: float | np.ndarray, faulty: np.ndarray, how: str) -> str:
    row = int(faulty.argmax())
    width, height = np.broadcast_to(extent, (len(boxes), 2))[row]
    size = "" if np.isnan(width) else f" of {width:g} x {height:g}"
    others = f" ({np.count_nonzero(faulty)} such rows)" if np.count_nonzero(faulty) > 1 else ""
    return f"{gold.where(row)}: box {show_box(boxes[row])} {how} outside its image{size}{others}."


def settle_scale(gold: Table, boxes: np.ndarray, given: Any, fixed: bool = False) -> Scale:
    if given is not None:
        return read_scale("reference_scale", given)
    ends = np.maximum(boxes[:, 2], boxes[:, 3])
    relative, pixels = ends < LARGEST_RELATIVE, ends >= LARGEST_RELATIVE
    if not pixels.any():
        return 1
    if not relative.any():
        return "pixel"
    odd, usual = (int(rows.argmax()) for rows in sorted((relative, pixels), key=np.count_nonzero))
    raise InputError(
        f"{gold.where(odd)}: box {show_box(boxes[odd])} and box {show_box(boxes[usual])} of {gold.where(usual)} mix "
        "0-1 and pixels. Write them all in one scale",
        "" if fixed else Remedy(", or pass ", Option("reference_scale"), " if they already are"),
        ".",
    )


_NO_TARGET = (0, -1)
_BOXES_COMPARED = 16
_SHAPES = "Give 4 finite numbers; or three or more x, y pairs for a polygon; or four zeros if there is no target."


def read_regions(gold: Table, box_format: Any = "xyxy", scale: Any = None) -> tuple[Regions, Scale]:
    """The regions as x, y, and their scale, which is settled for all rows at once unless it is given."""
    if _has_only_pixels(gold):
        gold, box_format, scale = gold.with_field("bbox", gold.get("bbox_pixels")), "xyxy", "pixel"
    written, polygons = _read_shapes(gold)
    if written[:, 2].min() <= 0:
        is_mark = np.isin(written[:, 0], _NO_TARGET) & (written == written[:, :1]).all(axis=1)
        written = np.where(is_mark[:, None], np.nan, written)
    bounds = checked_corners(gold, written, box_format)
    if box_format == "yxyx":
        polygons = {row: corners[:, ::-1] for row, corners in polygons.items()}
    for row, corners in polygons.items():
        bounds[row] = (*corners.min(axis=0), *corners.max(axis=0))
    return Regions(bounds, polygons), settle_scale(gold, bounds, scale)


def in_best_scale(gold: Table, sizes: np.ndarray, named: Any, predicted: Scale | None) -> Table:
    """Where `bbox` and another column hold the same boxes in two scales, reads the one that fits the settings."""
    plain, names = gold.column_named("bbox"), usual_columns(gold, "bbox")
    if plain is None or len(names) < 2 or "bbox" in gold.explicit_fields:
        return gold
    twin = next(name for name in (*gold.columns_for("bbox"), *names) if name != plain)
    own, other = _first_boxes(gold, plain), _first_boxes(gold, twin)
    if own is None or other is None or not _differ_by_a_scale(own, other):
        return gold
    sizes = sizes[:_BOXES_COMPARED]
    by_scale = {_scale_of(own, other, sizes): plain, _scale_of(other, own, sizes): twin}
    if len(by_scale) == 1:
        return gold
    wanted: list[Scale] = ["pixel", 1] if predicted in (None, "pixel") else [1, "pixel"]
    if named:
        wanted.insert(0, read_scale("reference_scale", named))
    return gold.reading("bbox", next(by_scale[scale] for scale in wanted if scale in by_scale))


def _first_boxes(gold: Table, name: str) -> np.ndarray | None:
    boxes = [to_numbers(cell) or [] for cell in gold.column(name)[:_BOXES_COMPARED]]
    return np.array(boxes) if all(len(box) == 4 for box in boxes) else None


def _differ_by_a_scale(own: np.ndarray, other: np.ndarray) -> bool:
    """Each row's far corner gives the two factors, and its near corner has to bear them out."""
    factors = own[:, 2:] / np.maximum(other[:, 2:], 1e-9)
    is_scaled = not (abs(other[:, :2] * factors - own[:, :2]) > 0.02 * own[:, 2:]).any()
    return is_scaled and not np.allclose(factors, 1, rtol=0.05)


def _scale_of(boxes: np.ndarray, same_boxes: np.ndarray, sizes: np.ndarray) -> Scale:
    """`same_boxes` are in another scale."""
    if boxes.max() < LARGEST_RELATIVE:
        return 1
    extent = 1 if same_boxes.max() < LARGEST_RELATIVE else sizes
    return 1000 if np.allclose(boxes[:, 2:], same_boxes[:, 2:] / extent * 1000, atol=2) else "pixel"


def _has_only_pixels(gold: Table) -> bool:
    """A loader that does not know a screenshot's size cannot fill in that row's `bbox`."""
    pixels = gold.columns_for("bbox_pixels") and gold.columns_for("bbox") and any(map(is_absent, gold.require("bbox")))
    return bool(pixels) and not any(map(is_absent, gold.require("bbox_pixels")))


def _read_shapes(gold: Table) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """The boxes as they are written, with zeros in the other rows; and the polygons."""
    if not gold.columns_for("polygon"):
        boxes = gold.require("bbox")
        if not gold.columns_for("box_type"):
            with suppress(InputError):
                return as_matrix(boxes, 4, "a box", gold), {}

    written, polygons = np.zeros((len(gold), 4)), {}
    kinds = to_keys(_column_or_blanks(gold, "box_type"))
    for row, cells in enumerate(zip(_column_or_blanks(gold, "bbox"), _column_or_blanks(gold, "polygon"), strict=True)):
        try:
            numbers = _shape_of(*cells, (kinds[row] or "").lower())
        except InputError as error:
            raise error.at(gold.where(row)) from None
        if len(numbers) == 4:
            written[row] = numbers
        else:
            polygons[row] = np.reshape(numbers, (-1, 2))
    return written, polygons


def _column_or_blanks(gold: Table, field: str) -> Column:
    column = gold.get(field)
    return [None] * len(gold) if column is None else column


def _shape_of(box: Any, outline: Any, kind: str) -> list[float]:
    """One row's numbers: four for a box, more for a polygon, and four zeros where there is no target."""
    if kind == "refusal":
        return [0.0] * 4
    has_outline = not is_absent(outline) and to_structure(outline) != []
    cell, must_be_polygon = outline if has_outline else box, has_outline or kind == "polygon"
    numbers = _shape_numbers(cell)
    if len(numbers) < (6 if must_be_polygon else 4):
        raise InputError(f"{brief(cell)} is not a {'polygon' if must_be_polygon else 'box'}. {_SHAPES}")
    bounds = _shape_numbers(box) if has_outline else []
    if any(bounds) and (max(bounds) < LARGEST_RELATIVE) != (max(numbers) < LARGEST_RELATIVE):
        raise InputError(
            f"of its `polygon` and its box {brief(bounds)}, one is in 0-1 and one in pixels. Write both in one scale."
        )
    return numbers


def _shape_numbers(cell: Any) -> list[float]:
    numbers = to_shape(cell) or []
    return numbers if all(abs(number) < MAX_COORDINATE for number in numbers) else []


def required_size(row: Table) -> np.ndarray:
    if np.isnan(size := own_sizes(row)).any():
        raise InputError(f"{row.where(0)}: pixels need the screenshot's size. Give the row an image or an image_size.")
    return size


def has_shapes(gold: Table) -> bool:
    """Whether the rows have boxes or polygons. A column with a name such as `answer` must hold nothing else."""
    boxes = gold.get("bbox")
    if boxes is None or gold.columns_for("polygon"):
        return bool(gold.columns_for("polygon"))
    # A row without a target may leave its box empty, if `box_type` says so.
    may_be_empty = bool(gold.columns_for("box_type"))
    is_generic = plain_name(gold.columns_for("bbox")[0]) in GENERIC_GOLD or "bbox" in gold.explicit_fields
    return not is_generic or all(to_shape(cell) or (may_be_empty and is_absent(cell)) for cell in boxes)
