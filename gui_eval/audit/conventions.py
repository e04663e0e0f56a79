"""The usual ways in which models write coordinates, as rivals of the one in which a run was read."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..coordinates.clicks import Interpretation
from ..coordinates.convention import Coordinates, resolve_convention
from ..coordinates.resize import SmartResize
from ..errors import InputError
from ..settings import picked
from ..tasks.screens import PLAIN_PIXELS

_RELATIVE_SCALES = (1000, 1, 100)
# The limits of qwen_vl_utils, of transformers without a config, and of ScreenSpot-Pro's adapter; then common choices.
USUAL_MAX_PIXELS = (12_845_056, 1_003_520, 99_999_999, 2_116_800, 3_211_264, 4_014_080, 4_800_000, 8_847_360)
# Those whose resize rule is not Qwen's.
_OTHER_RESIZING_MODELS = ("claude-4", "gpt-5.4-high")


def other_conventions(read: Interpretation, given: Coordinates) -> Iterator[tuple[dict[str, object], Interpretation]]:
    """Those that the known sizes allow, each after the arguments that ask for it. Simpler ones come first."""
    seen = {(read.predicted, read.gold)}
    for arguments in _changes(read):
        try:
            predicted = resolve_convention(picked(Coordinates, vars(given) | arguments))[1]
            predicted = predicted._replace(scale=predicted.scale or read.predicted.scale)
            gold = read.gold._replace(scale=arguments.get("reference_scale", read.gold.scale))
            other = read._replace(predicted=predicted, gold=gold)
            if (predicted, gold) in seen or other.lacks_sizes.any():
                continue
            predicted.extent(read.sizes)
        except InputError:  # A resize rule that refuses these images is not the one that the model used.
            continue
        seen.add((predicted, gold))
        yield {name: value for name, value in arguments.items() if value != getattr(given, name, None)}, other


def _changes(read: Interpretation) -> Iterator[dict[str, Any]]:
    swapped = "xyxy" if read.predicted.format == "yxyx" else "yxyx"
    scales: list[dict[str, Any]] = [{"prediction_scale": scale} for scale in _RELATIVE_SCALES]
    yield from scales
    # Targets are spread over the screen, so boxes in some scale reach at least a fifth of the way across it.
    largest = np.nanmax(read.boxes, initial=0)
    yield from ({"reference_scale": scale} for scale in _RELATIVE_SCALES if scale / 5 < largest <= 1.05 * scale)
    yield PLAIN_PIXELS
    for box_format in (swapped, "xyxy", "xywh", "cxcywh") if read.written.has_boxes else (swapped,):
        yield {"prediction_format": box_format}
    yield {"reference_scale": "pixel"}
    yield from (scale | {"prediction_format": swapped} for scale in (*scales, PLAIN_PIXELS))
    # A limit alone asks for Qwen's rule, in place of any other.
    unstated = {} if isinstance(read.predicted.resize, SmartResize) else dict.fromkeys(("model", "prediction_scale"))
    yield from (unstated | {"max_pixels": limit} for limit in USUAL_MAX_PIXELS)
    yield from (dict.fromkeys(PLAIN_PIXELS) | {"model": name} for name in _OTHER_RESIZING_MODELS)


def convention_as_arguments(read: Interpretation, keyword: str) -> dict[str, object]:
    """The arguments that state the choice which this keyword makes."""
    if keyword == "reference_scale":
        return {keyword: read.gold.scale}
    if keyword == "prediction_format":
        return {keyword: read.predicted.format}
    if keyword in ("min_pixels", "max_pixels") and isinstance(read.predicted.resize, SmartResize):
        return {keyword: getattr(read.predicted.resize, keyword)}
    return {"prediction_scale": read.predicted.scale}


def areas_of(read: Interpretation, rows: np.ndarray) -> np.ndarray:
    """Of these rows' screens, with 0 where one is not known."""
    return np.nan_to_num(np.broadcast_to(read.sizes, (len(read.regions), 2))[rows].prod(axis=1))
