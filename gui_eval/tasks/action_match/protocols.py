"""The published rules for judging a step's action. Each protocol is a few choices among shared rules."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...coordinates.boxes import beyond, contain
from ...parsing.actions import KEYS, OPPOSITE, POINTING, TYPES, WRITING

# Of a reply that holds no action.
NO_TYPE = len(TYPES)
_NEAREST_BOXES = 5


@dataclass(frozen=True)
class Actions:
    # Each is a place in TYPES, or NO_TYPE.
    types: np.ndarray
    # (n, 2) in pixels, NaN where there is none.
    points: np.ndarray
    texts: list[str | None]
    fingers: list[str | None]

    def are(self, *types: str) -> np.ndarray:
        return np.array([kind in types for kind in (*TYPES, None)])[self.types]

    @cached_property
    def words(self) -> list[str | None]:
        """The text, or the way that a scroll moves the content."""
        return [OPPOSITE[finger] if finger else text for text, finger in zip(self.texts, self.fingers, strict=True)]


@dataclass(frozen=True)
class Steps:
    predicted: Actions
    gold: Actions
    sizes: np.ndarray
    # (m, 4) in pixels: the gold's boxes, and the step of each, in ascending order.
    boxes: np.ndarray
    owners: np.ndarray
    # The predicted actions with the faults of GUI-R1's own reader, on which its printed figures rest.
    as_gui_r1_reads: Actions

    @cached_property
    def offsets(self) -> np.ndarray:
        return self.predicted.points - self.gold.points

    @cached_property
    def distances(self) -> np.ndarray:
        """With x divided by the width, and y by the height."""
        return np.hypot(*(self.offsets / self.sizes).T)

    def in_thousandths(self, points: np.ndarray) -> np.ndarray:
        return np.rint(points / self.sizes * 1000)

    def any_box(self, flags: np.ndarray) -> np.ndarray:
        """From a flag for each box to one for each step."""
        return np.bincount(self.owners[flags], minlength=len(self.sizes)) > 0


def _near_in_thousandths(steps: Steps) -> np.ndarray:
    own, gold = (steps.in_thousandths(each.points) for each in (steps.predicted, steps.gold))
    return np.hypot(*(own - gold).T) <= 140


def _in_scaled_box_or_near(steps: Steps) -> np.ndarray:
    margins = 0.1 * (steps.boxes[:, 2:] - steps.boxes[:, :2])
    is_near = np.hypot(*steps.offsets.T) <= 0.04 * steps.sizes.max(axis=1)
    return is_near | steps.any_box(
        contain(steps.boxes + np.hstack([-margins, margins]), steps.predicted.points[steps.owners])
    )


def _in_nearby_box_or_near(steps: Steps) -> np.ndarray:
    """In 0-1 and with no tolerance, since its scorer's rounding decides real clicks that lie on an edge."""
    owners, screens = steps.owners, steps.sizes[steps.owners]
    own, gold = steps.in_thousandths(steps.predicted.points) / 1000, steps.gold.points / steps.sizes
    corners, sides = steps.boxes[:, :2] / screens, (steps.boxes[:, 2:] - steps.boxes[:, :2]) / screens
    gaps = np.hypot(*(corners + sides / 2 - gold[owners]).T)
    ranks = np.argsort(np.lexsort((gaps, owners))) - np.searchsorted(owners, owners)
    low = np.maximum(corners - 0.1 * sides, 0)
    inside = ((low <= own[owners]) & (own[owners] <= low + np.minimum(1.2 * sides, 1))).all(axis=1)
    is_hit = (np.hypot(*(own - gold).T) <= 0.04) | steps.any_box(inside & (ranks < _NEAREST_BOXES))
    return is_hit & ~beyond(own, 1)


def _contains(text: str, gold: str) -> bool:
    """Either way round, so the empty text passes."""
    text, gold = text.lower().strip(), gold.lower().strip()
    return text in gold or gold in text


def _same_first_word(text: str, gold: str) -> bool:
    return f"[{text}]".lower().split()[0] == f"[{gold}]".lower().split()[0]


def _shares_words(text: str, gold: str) -> bool:
    own, wanted = ({*each.replace("[", "").replace("]", "").lower().split()} for each in (text, gold))
    if len(own) == len(wanted) == 1:
        return _contains(*own, *wanted)
    return bool(own & wanted) and 4 * len(own & wanted) >= len(own) + len(wanted)


# The steps whose hits are counted, and the steps that they are divided by.
_Share = tuple[np.ndarray, np.ndarray]


def _where_both_click(steps: Steps) -> _Share:
    return (steps.gold.are("click") & steps.predicted.are("click"),) * 2


def _of_gold_points(steps: Steps) -> _Share:
    return (steps.gold.are(*POINTING),) * 2


def _of_read_gold_clicks(steps: Steps) -> _Share:
    return steps.predicted.are("click"), steps.gold.are("click") & (steps.predicted.types != NO_TYPE)


class Judgement(NamedTuple):
    """Of every step, whether or not the protocol's figures count it."""

    type_correct: np.ndarray
    correct: np.ndarray
    type_counted: np.ndarray
    counted: np.ndarray
    grounding: _Share


class Protocol(NamedTuple):
    click: Callable[[Steps], np.ndarray]
    text: Callable[[str, str], bool]
    grounding: Callable[[Steps], _Share]
    # What its click rule allows, to complete "A hit lies ...".
    reach: str
    # Types that are one to its type figure. Keys still have to be the same key for the step.
    alike: tuple[tuple[str, ...], ...] = ()
    # Gold types that it takes for others.
    gold_as: Mapping[str, str] = {}
    # Gold types that no figure counts, and those that only the type figure does.
    removed: tuple[str, ...] = ()
    type_only: tuple[str, ...] = ()
    # A step is right by its argument alone. A scroll's direction is then a text like any other.
    ignores_type: bool = False
    # A click on an app's icon opens it, where the gold has the icon's box.
    opens_by_click: bool = False
    reads: Callable[[Steps], Actions] = lambda steps: steps.predicted

    def judge(self, steps: Steps) -> Judgement:
        gold, predicted = steps.gold, self.reads(steps)
        gold_types = _renamed(self.gold_as)[gold.types]
        merged = _renamed({kind: kinds[0] for kinds in self.alike for kind in kinds})
        type_correct = merged[gold_types] == merged[predicted.types]
        is_pointed = gold.are(*POINTING)
        if self.opens_by_click:
            is_pointed |= (opened := gold.are("open") & predicted.are("click") & ~np.isnan(gold.points[:, 0]))
            type_correct |= opened

        fits = np.where(is_pointed, self.click(steps), ~gold.are(*KEYS) | (gold_types == predicted.types))
        is_worded = gold.are(*WRITING, "scroll") & ~is_pointed
        rows = np.flatnonzero(is_worded & (type_correct | self.ignores_type)).tolist()
        fits[rows] = [self._fits(predicted.words[row], gold, row) for row in rows]
        correct = fits & (type_correct | (self.ignores_type & (is_pointed | is_worded)))
        kept = ~gold.are(*self.removed)
        return Judgement(type_correct, correct, kept, kept & ~gold.are(*self.type_only), self.grounding(steps))

    def _fits(self, words: str | None, gold: Actions, row: int) -> bool:
        if gold.fingers[row] and not self.ignores_type:
            return words == gold.words[row]
        return words is not None and self.text(words, gold.words[row] or "")


def _renamed(names: Mapping[str, str]) -> np.ndarray:
    return np.array([*(TYPES.index(names.get(kind, kind)) for kind in TYPES), NO_TYPE])


_ENDS = ("wait", "stop", "impossible")

PROTOCOLS = {
    "os-atlas": Protocol(_near_in_thousandths, _same_first_word, _where_both_click, "within 14% of the screen"),
    "qwen": Protocol(
        _in_scaled_box_or_near,
        _contains,
        _of_read_gold_clicks,
        "in an enlarged gold box, or within 4% of the longer side",
        alike=(KEYS,),
        opens_by_click=True,
    ),
    "agentcpm": Protocol(
        _in_nearby_box_or_near,
        _contains,
        _of_gold_points,
        "in an enlarged gold box, or within 4% of the screen",
        alike=(KEYS, _ENDS),
        gold_as={"long_press": "click"},
        removed=("open",),
    ),
    "gui-r1": Protocol(
        lambda steps: steps.distances < 0.14,
        _shares_words,
        _of_gold_points,
        "within 14% of the screen",
        type_only=(*KEYS, *_ENDS),
        ignores_type=True,
        reads=lambda steps: steps.as_gui_r1_reads,
    ),
}
