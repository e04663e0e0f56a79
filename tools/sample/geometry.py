"""Boxes as fractions of the screen, and the resize rule of the Qwen family."""

import math
from typing import NamedTuple

Size = tuple[int, int]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def moved(self, x: float, y: float) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def clipped(self) -> "Box":
        return Box(*(min(max(edge, 0), 1) for edge in self))

    def on_grid(self, grid: Size) -> "Box":
        """The box in whole units of a screen that is `grid` wide and high."""
        return Box(*(round(edge * side) for edge, side in zip(self, grid * 2, strict=True)))


def smart_resize(size: Size, min_pixels: int, max_pixels: int = 12_845_056, factor: int = 28) -> Size:
    """The width and height at which the model sees an image."""
    width, height = (round(side / factor) * factor for side in size)
    if width * height > max_pixels:
        ratio = math.sqrt(math.prod(size) / max_pixels)
        width, height = (math.floor(side / ratio / factor) * factor for side in size)
    elif width * height < min_pixels:
        ratio = math.sqrt(min_pixels / math.prod(size))
        width, height = (math.ceil(side * ratio / factor) * factor for side in size)
    return width, height
