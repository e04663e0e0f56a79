"""How a model is asked to name the widget in a box."""

from collections.abc import Collection

from ...coordinates.convention import Convention, Notation
from ...coordinates.gold import own_sizes, read_boxes, required_size
from ...inputs.table import Table
from ...scoring.metric import Prompting

BOX_FIELDS = ("box", "bbox", "x1", "y1", "x2", "y2")


def _prompt_fields(row: Table, notation: Notation, used: Collection[str]) -> dict[str, str]:
    corners, scale = read_boxes(row)
    size = required_size(row) if notation.in_pixels or scale == "pixel" else own_sizes(row)
    box = notation.box_fields(corners, Convention(scale=scale), size)
    return box | {"order": notation.box_order, "coordinates": notation.describe(size)}


NAMING_PROMPTING = Prompting(
    template="Name the widget that lies in the box {box} of this screenshot. The numbers are {order}, "
    "{coordinates}.\n\nReply with a short description in Chinese, and nothing else.",
    fields=_prompt_fields,
    stored_gold=lambda rows: {"description": rows.require("description")},
    subjects=BOX_FIELDS,
    stored_field="description",
    coordinates_in="prompt",
)
