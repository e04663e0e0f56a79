"""Tells a wrong convention from a model that is off by a few pixels, which a slight rescaling may happen to mend."""

import numpy as np

from ..coordinates.clicks import Interpretation
from ..scoring.verdicts import count
from .evidence import gain, lead

# A model may be off by this many pixels of its own accord.
_OWN_ERROR = 16
# Of a screen whose size is not known.
_USUAL_SIDE = 1920


def mends_only_a_bias(read: Interpretation, other_clicks: np.ndarray) -> bool:
    """`other_clicks` are the same replies under another convention, in the gold's scale."""
    clicks = read.clicks()
    before, after = read.correct(clicks), read.correct(other_clicks)
    if not (won := after & ~before).any():
        return False
    sizes = np.nan_to_num(read.sizes, nan=_USUAL_SIDE)
    pixel = read.gold.extent(sizes) / sizes
    if not _come_closer(read.boxes, clicks, other_clicks, _OWN_ERROR * pixel):
        return True
    # A bias is mended as well by moving every click alike. A wrong scale is not.
    move = ((other_clicks - clicks) / pixel)[won].mean(axis=0).clip(-_OWN_ERROR, _OWN_ERROR)
    nudged = read.correct(clicks + move * pixel)
    return 2 * gain(nudged, before) >= gain(after, before) and lead(after, nudged) < 3


def _come_closer(boxes: np.ndarray, clicks: np.ndarray, other_clicks: np.ndarray, margin: np.ndarray) -> bool:
    """Models aim at a target's centre, so the right convention takes most of the near clicks towards it."""
    centres, reach = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2 + margin
    own, other = np.abs(clicks - centres) / reach, np.abs(other_clicks - centres) / reach
    is_near = (own.max(axis=1) <= 1) | (other.max(axis=1) <= 1)
    own, other = np.hypot(*own[is_near].T), np.hypot(*other[is_near].T)
    return count(other < own) >= 2 * count(other > own)
