"""Finds clicks that are all off by one factor, and the resize limit that explains it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ..coordinates.clicks import Interpretation
from ..coordinates.convention import Convention
from ..coordinates.presets import PRESETS
from ..coordinates.resize import SmartResize
from ..errors import Advice, Finding, InputError, OneOf, Option
from ..scoring.verdicts import count

# The limits of qwen_vl_utils, of transformers without a config, and of ScreenSpot-Pro's adapter; then common choices.
USUAL_MAX_PIXELS = (12_845_056, 1_003_520, 99_999_999, 2_116_800, 3_211_264, 4_014_080, 4_800_000, 8_847_360)

# A factor is reported if it hits this many more rows, which are this share of their size's, and is this far from 1.
_LEAST_GAIN, _LEAST_GAINED_SHARE, _LEAST_DRIFT = 8, 0.2, 0.01
_ROWS_FOR_DRIFT = 8192


class _Drift(NamedTuple):
    gain: int
    factor: float
    size: tuple[float, float]


def find_drift(interpretation: Interpretation) -> Finding | None:
    screened = interpretation.screened(_ROWS_FOR_DRIFT)
    drift = max(_drifts(screened), default=None)
    if drift is None:
        return None
    # The figures that are reported are of all rows.
    rows = np.broadcast_to((np.nan_to_num(interpretation.sizes) == drift.size).all(axis=1), len(interpretation.regions))
    own = interpretation.take(np.flatnonzero(rows))
    before, after = own.hits(), count(own.correct(own.clicks() * drift.factor))
    where = "On screenshots of {:g} x {:g}".format(*drift.size) if drift.size[0] else "Where the image size is unknown"
    evidence = (
        f"{where}, {before:,} of {len(own.regions):,} clicks hit, but {after:,} would if all were "
        f"multiplied by {drift.factor:.3f}. "
    )
    hits = interpretation.hits()
    limit, other = _best_limit(screened, drift)
    better = interpretation._replace(predicted=other).hits()
    if limit and 2 * (better - hits) >= after - before:
        return Finding.about_scale(evidence, Advice(limit), " explains that")
    settings = OneOf(Option("model"), Option("prediction_scale"))
    return Finding.about_scale(evidence, "The score is unchanged: check the image sizes, and ", settings, ".")


def _drifts(interpretation: Interpretation) -> Iterator[_Drift]:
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
        gain = count(own.correct(clicks[rows] * factor)) - count(~missed[rows])
        if gain >= needed[code] and abs(factor - 1) >= _LEAST_DRIFT:
            yield _Drift(gain, factor, (distinct[code].real, distinct[code].imag))


def _best_limit(interpretation: Interpretation, drift: _Drift) -> tuple[dict[str, int] | None, Convention]:
    """The limit that hits most. Those in use come first, so that they win a tie; then those near the drift's area."""
    predicted = interpretation.predicted
    resize = predicted.resize or SmartResize()
    if predicted.scale != "pixel" or not isinstance(resize, SmartResize) or np.isnan(interpretation.sizes).any():
        return None, predicted
    resize = replace(resize, first_area=None)

    def under(limit: tuple[str, int]) -> Convention:
        return predicted._replace(resize=replace(resize, **dict([limit])))

    def hits(limit: tuple[str, int]) -> int:
        rule = replace(resize, **dict([limit]))
        # A rule that refuses these images is not the one that the model used.
        with suppress(InputError):
            if 0 < rule.min_pixels <= rule.max_pixels:
                return interpretation._replace(predicted=under(limit)).hits()
        return -1

    def near(area: float, spread: float, steps: int) -> list[int]:
        tiles = np.round(area * np.linspace(1 - spread, 1 + spread, steps) / resize.factor**2)
        return sorted({int(each) * resize.factor**2 for each in tiles}, key=lambda limit: abs(limit - area))

    rules = [preset.resize for preset in PRESETS if isinstance(preset.resize, SmartResize)]
    area = float(np.prod(predicted.extent(np.array([drift.size])))) / drift.factor**2
    tried = [
        *(("max_pixels", limit) for limit in (*USUAL_MAX_PIXELS, *(rule.max_pixels for rule in rules))),
        *(("min_pixels", rule.min_pixels) for rule in rules),
        *product(("max_pixels", "min_pixels"), near(area, 0.08, 17)),
    ]
    best = max(dict.fromkeys(tried), key=hits)
    best = max([best, *product(best[:1], near(best[1], 0.015, 61))], key=hits)
    return (dict([best]), under(best)) if hits(best) >= 0 else (None, predicted)
