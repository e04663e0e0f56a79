"""A coordinate convention: its settings, how it turns a model's numbers into places on the screen, and back."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, Option, require_choice
from ..limits import MAX_COORDINATE
from ..settings import setting
from .boxes import FORMATS, Scale, from_corners, read_scale, rescale
from .presets import Preset, find_preset
from .resize import Resize, SmartResize, TileResize, resized_sizes

FORMAT_NAMES = "|".join(FORMATS)
SCALE_DOC = "pixel, or the value of the full width (1, 100, 1000...). By default 1 or pixel, as the numbers suggest."


@dataclass(frozen=True, kw_only=True)
class Coordinates:
    model: str | None = setting(
        "A preset such as qwen2.5-vl, or a Hub id. It gives the format, scale and resize rule.",
        metavar="MODEL",
        is_main=True,
    )
    prediction_format: str | None = setting(
        "How replies write a box: xyxy, xywh, cxcywh or yxyx.", metavar=FORMAT_NAMES
    )
    prediction_scale: Scale | None = setting(f"Of the replies: {SCALE_DOC}", metavar="SCALE")
    min_pixels: int | None = setting("The lower limit of the model's image processor.", metavar="N", read=int)
    max_pixels: int | None = setting("The upper limit of the model's image processor.", metavar="N", read=int)


class Convention(NamedTuple):
    format: str = "xyxy"
    # None until it is settled from the numbers of the run.
    scale: Scale | None = None
    resize: Resize | None = None
    offset: float = 0

    def extent(self, sizes: np.ndarray) -> float | np.ndarray:
        """The numbers that stand for the full width and height of each image."""
        if isinstance(self.scale, (int, float)):
            return self.scale
        return resized_sizes(sizes, self.resize) if self.resize else sizes

    def describe_scale(self) -> str:
        return f"scale {self.scale}" if self.scale != "pixel" else "resized pixels" if self.resize else "pixels"

    def needs_sizes(self, other: "Convention") -> bool:
        """Whether the images' sizes are needed to get from this convention to the other."""
        return self.resize is not None or (self.scale == "pixel") != (other.scale == "pixel")


def resolve_convention(given: Coordinates) -> tuple[Preset | None, Convention]:
    """The preset, and its convention with the explicit settings put over it."""
    preset = None if given.model is None else find_preset(given.model)
    if preset and preset.doubts_limit and given.max_pixels is not None:
        preset = preset._replace(warning=None, doubts_limit=False)
    return preset, _overridden(preset, given)


def _overridden(preset: Preset | None, given: Coordinates) -> Convention:
    box_format, scale = given.prediction_format, given.prediction_scale
    convention = Convention(preset.format, preset.scale, preset.resize, preset.offset) if preset else Convention()
    if box_format is not None:
        convention = convention._replace(format=require_choice("prediction_format", box_format, FORMATS))
    if scale is not None:
        scale = read_scale("prediction_scale", scale)
        # Half a bin of the preset's scale would be half the screen on another.
        convention = convention._replace(scale=scale, offset=convention.offset if scale == convention.scale else 0)
    asked = {"min_pixels": given.min_pixels, "max_pixels": given.max_pixels}
    limits = {keyword: _pixel_count(keyword, value) for keyword, value in asked.items() if value is not None}
    if convention.scale not in (None, "pixel"):
        # A relative coordinate is the same at any image size.
        return convention._replace(resize=None)
    if not limits:
        return convention
    if isinstance(convention.resize, TileResize):
        raise InputError(
            Option("min_pixels"),
            " and ",
            Option("max_pixels"),
            " belong to Qwen's resize rule, which this model does not use.",
        )
    resize = replace(convention.resize if isinstance(convention.resize, SmartResize) else SmartResize(), **limits)
    if "max_pixels" in limits:
        resize = replace(resize, first_area=None)  # The caller's limit is the only one.
    if resize.min_pixels > resize.max_pixels:
        raise InputError(
            Option("min_pixels", resize.min_pixels),
            " is above ",
            Option("max_pixels", resize.max_pixels),
            ". Give both.",
        )
    return convention._replace(scale="pixel", resize=resize)


def _pixel_count(keyword: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Real) or not 1 <= float(value) < MAX_COORDINATE:
        raise InputError(Option(keyword, value), " is not a number of pixels. Give one such as 1003520.")
    return int(float(value))


_BOX_ORDERS = {
    "xyxy": "left, top, right, bottom",
    "xywh": "left, top, width, height",
    "cxcywh": "centre x, centre y, width, height",
    "yxyx": "top, left, bottom, right",
}
# Twice float32's rounding: 0.41 * 1000 must be truncated to 410 even where it has come out as 409.99999.
_ROUNDING = 2.0**-23
# On a scale up to this, a whole number would be too coarse for a widget.
_LARGEST_WITH_DECIMALS = 100


class Notation(NamedTuple):
    convention: Convention
    box_style: str

    @classmethod
    def of(cls, given: Coordinates) -> "Notation":
        """Where the settings give no scale, it is the screenshot's own pixels."""
        preset, convention = resolve_convention(given)
        return cls(convention, preset.box_style if preset else Preset._field_defaults["box_style"])

    @property
    def in_pixels(self) -> bool:
        return self.convention.scale in (None, "pixel")

    @property
    def point_order(self) -> str:
        return "y, x" if self.convention.format == "yxyx" else "x, y"

    @property
    def box_order(self) -> str:
        return _BOX_ORDERS[self.convention.format]

    def size_fields(self, size: np.ndarray) -> dict[str, str]:
        """The size of the image as the model sees it, where its coordinates depend on that."""
        width, height = np.ravel(self.convention.extent(size) if self.in_pixels else size)
        return {"width": f"{width:.0f}", "height": f"{height:.0f}"}

    def describe(self, size: np.ndarray) -> str:
        if self.in_pixels:
            return "in pixels of this {width} x {height} screenshot".format(**self.size_fields(size))
        return f"on a scale from 0 to {self.convention.scale} across the screenshot's width and height"

    def box_fields(self, corners: np.ndarray, source: Convention, size: np.ndarray) -> dict[str, str]:
        """`corners` is (1, 4) in the `source` convention's scale, and `size` is (1, 2)."""
        extent = self.convention.extent(size)
        # Truncating names the bin whose middle the offset points at. The screen's far edge belongs to the last bin.
        last = np.tile(np.broadcast_to(extent, (1, 2)), 2) - self.convention.offset
        scaled = rescale(corners, source.extent(size), extent).clip(0, last)
        box = self.box_style.format(*self._numbers(from_corners(scaled, self.convention.format), scaled.max()))
        edges = map(str, self._numbers(scaled, scaled.max()))
        return {"box": box, "bbox": box, **dict(zip(("x1", "y1", "x2", "y2"), edges, strict=True))}

    def _numbers(self, box: np.ndarray, magnitude: float) -> list[int] | list[str]:
        scale = self.convention.scale
        if isinstance(scale, (int, float)) and scale <= _LARGEST_WITH_DECIMALS:
            return [f"{value:.{3 - math.floor(math.log10(scale))}f}" for value in box[0]]
        return [math.floor(value + magnitude * _ROUNDING) for value in box[0]]
