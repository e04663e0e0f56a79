"""Finds clicks that are all off by one factor, and the resize limit that explains it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ..coordinates.clicks import Interpretation
from ..coordinates.presets import PRESETS
from ..coordinates.resize import SmartResize
from ..errors import InputError
from ..scoring.verdicts import count
from .bias import mends_only_a_bias
from .conventions import USUAL_MAX_PIXELS

# A factor is reported if it hits this many more rows, which are this share of their size's, and is this far from 1.
_LEAST_GAIN, _LEAST_GAINED_SHARE, _LEAST_DRIFT = 8, 0.2, 0.01
_ROWS_FOR_DRIFT = 8192


# A keyword and its value.
Limit = tuple[str, int]


class Drift(NamedTuple):
    evidence: str
    # The resize limit that explains it, if one does.
    limit: dict[str, int] | None


class _Factor(NamedTuple):
    gain: int
    factor: float
    size: tuple[float, float]


def find_drift(interpretation: Interpretation) -> Drift | None:
    screened = interpretation.screened(_ROWS_FOR_DRIFT)
    drift = max(_factors(screened), default=None)
    if drift is None:
        return None
    # The figures that are reported are of all rows.
    rows = np.broadcast_to((np.nan_to_num(interpretation.sizes) == drift.size).all(axis=1), len(interpretation.regions))
    own = interpretation.take(np.flatnonzero(rows))
    before, after = own.hits(), count(own.correct(own.clicks() * drift.factor))
    where = "On screenshots of {:g} x {:g}".format(*drift.size) if drift.size[0] else "Where the image size is unknown"
    evidence = (
        f"{where}, {before:,} of {len(own.regions):,} clicks hit, but {after:,} would if all were "
        f"multiplied by {drift.factor:.3f}."
    )
    limit = _best_limit(screened, drift)
    other = limit and _under(interpretation, limit)
    if limit and other and 2 * (other.hits() - interpretation.hits()) >= after - before:
        return Drift(evidence, dict([limit]))
    return Drift(evidence, None)


def _factors(interpretation: Interpretation) -> Iterator[_Factor]:
    clicks, boxes = interpretation.clicks(), interpretation.boxes
    missed = ~interpretation.correct(clicks)
    sizes = np.broadcast_to(np.nan_to_num(interpretation.sizes), clicks.shape)
    distinct, codes = np.unique(sizes[:, 0] + 1j * sizes[:, 1], return_inverse=True)
    needed = np.maximum(_LEAST_GAIN, _LEAST_GAINED_SHARE * np.bincount(codes))
    for code in np.flatnonzero(np.bincount(codes, missed) >= needed).tolist():
        rows = np.flatnonzero((codes == code) & (clicks > 0).all(axis=1))
        # Each row allows an interval of factors. The best factor lies in most of them.
        lows, highs = (boxes[rows, :2] / clicks[rows]).max(axis=1), (boxes[rows, 2:] / clicks[rows]).min(axis=1)
        lows, highs = np.sort(lows[lows <= highs]), np.sort(highs[lows <= highs])
        if len(lows) < needed[code]:
            continue
        ended = np.searchsorted(highs, lows)
        best = int((np.arange(len(lows)) - ended).argmax())
        factor = float(lows[best] + highs[ended[best]]) / 2
        own = interpretation.take(rows)
        gained = count(own.correct(clicks[rows] * factor)) - count(~missed[rows])
        if gained >= needed[code] and abs(factor - 1) >= _LEAST_DRIFT and _is_real(own, factor, gained):
            yield _Factor(gained, factor, (distinct[code].real, distinct[code].imag))


def _is_real(read: Interpretation, factor: float, gained: int) -> bool:
    """Not if the factor only moves clicks to where the targets crowd, or mends a bias of the model."""
    clicks = read.clicks()
    turns = [np.roll(clicks, len(clicks) * ninths // 9 or 1, axis=0) for ninths in range(1, 9)]
    by_chance = sum(count(read.correct(each * factor)) - count(read.correct(each)) for each in turns) / len(turns)
    # The factor is the best of many, so luck has a wide margin.
    if gained - by_chance < max(gained / 2, _LEAST_GAIN, 5 * math.sqrt(max(by_chance, 0))):
        return False
    return not mends_only_a_bias(read, clicks * factor)


def _best_limit(read: Interpretation, drift: _Factor) -> Limit | None:
    """The one that brings the clicks nearest to their targets' centres. To choose it by its hits would flatter."""
    predicted = read.predicted
    resize = predicted.resize or SmartResize()
    if predicted.scale != "pixel" or not isinstance(resize, SmartResize) or np.isnan(read.sizes).any():
        return None
    distance = cache(partial(_distance_under, read))
    area = float(np.prod(predicted.extent(np.array([drift.size])))) / drift.factor**2
    keyword, value = min(
        product(("max_pixels", "min_pixels"), _areas_near(area, 0.08, 17, resize.factor)), key=distance
    )
    fitted = min(
        product([keyword], _areas_near(value, 0.015, 61, resize.factor)), key=distance, default=(keyword, value)
    )
    usual = min(_usual_limits(), key=distance)
    # A fitted limit also mends some of the model's own error, so one that is in use goes first if it is nearly as good.
    mended = _distance(read) - distance(fitted)
    best = usual if distance(usual) <= distance(fitted) + mended / 20 else fitted
    return best if _under(read, best) else None


def _usual_limits() -> Iterator[Limit]:
    rules = [preset.resize for preset in PRESETS if isinstance(preset.resize, SmartResize)]
    yield from (("max_pixels", limit) for limit in (*USUAL_MAX_PIXELS, *(rule.max_pixels for rule in rules)))
    yield from (("min_pixels", rule.min_pixels) for rule in rules)


def _areas_near(area: float, spread: float, steps: int, tile: int) -> list[int]:
    """In whole tiles, the nearest first."""
    tiles = np.round(area * np.linspace(1 - spread, 1 + spread, steps) / tile**2)
    return sorted({int(each) * tile**2 for each in tiles}, key=lambda limit: abs(limit - area))


def _under(read: Interpretation, limit: Limit) -> Interpretation | None:
    """None if the rule refuses these images, and so is not the one that the model used."""
    resize = read.predicted.resize if isinstance(read.predicted.resize, SmartResize) else SmartResize()
    rule = replace(resize, first_area=None, **dict([limit]))
    other = read._replace(predicted=read.predicted._replace(resize=rule))
    if not 0 < rule.min_pixels <= rule.max_pixels:
        return None
    try:
        other.predicted.extent(read.sizes)
    except InputError:
        return None
    return other


def _distance_under(read: Interpretation, limit: Limit) -> float:
    other = _under(read, limit)
    return math.inf if other is None else _distance(other)


def _distance(read: Interpretation) -> float:
    """Of all clicks from their targets' centres, in target sizes. A plain miss counts the same, however far it is."""
    centres, sides = (read.boxes[:, :2] + read.boxes[:, 2:]) / 2, read.boxes[:, 2:] - read.boxes[:, :2]
    distances = np.hypot(*((read.clicks() - centres) / sides.clip(1e-9)).T)
    return float(np.fmin(distances, 1).sum())
