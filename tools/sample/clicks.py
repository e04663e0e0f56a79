"""Decides where a scripted reply points."""

import math
from dataclasses import dataclass

from tools.sample.geometry import Box
from tools.sample.render import Screenshot

NEAR_MISS_PIXELS = 8
# Models rarely hit the exact centre. These are fractions of the target's width and height.
WOBBLES = [(0.04, -0.06), (-0.11, 0.03), (0.0, 0.09), (0.13, 0.05), (-0.05, -0.1), (0.08, 0.0), (-0.02, 0.04)]


@dataclass(frozen=True)
class Target:
    text: str
    box: Box
    screenshot: Screenshot


def aim(target: Target, mistake: str | None, turn: int) -> Box:
    """The box that the reply gives, or whose centre it clicks."""
    box = target.box
    x, y = box.centre
    if mistake == "neighbour":
        return _neighbour(target)
    if mistake == "near_miss":
        step = (box.bottom - box.top) / 2 + NEAR_MISS_PIXELS / target.screenshot.size[1]
        return box.moved(0, step if y < 0.5 else -step).clipped()
    if mistake == "off_screen":
        return box.moved(1.06 - x, 0) if x > y else box.moved(0, 1.06 - y)
    across, down = WOBBLES[turn % len(WOBBLES)]
    return box.moved(across * (box.right - box.left), down * (box.bottom - box.top)).clipped()


def _neighbour(target: Target) -> Box:
    width, height = target.screenshot.size
    x, y = target.box.centre
    others = [box for _, box in target.screenshot.widgets if not box.overlaps(target.box)]
    return min(others, key=lambda box: math.hypot((box.centre[0] - x) * width, (box.centre[1] - y) * height))
