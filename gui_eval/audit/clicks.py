"""Checks of clicks: the other conventions, mixed scales, and one click for many rows."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..coordinates.boxes import Scale
from ..coordinates.clicks import Clicks, Interpretation
from ..coordinates.convention import Coordinates, resolve_convention
from ..coordinates.resize import SmartResize
from ..errors import Finding, InputError, Message, OneOf, Option, Remedy, brief
from ..limits import LARGEST_RELATIVE
from ..parsing.actions import ActionReader
from ..scoring.verdicts import count
from ..settings import picked
from ..tasks.action_match.gold import gold_types
from ..tasks.grounding.verdicts import GroundingVerdicts
from ..tasks.screens import PLAIN_PIXELS, WAYS_TO_SIZES
from .drift import USUAL_MAX_PIXELS, find_drift
from .rivals import Checks, OtherRule, Rival, is_far_higher

_SCALES: tuple[Scale, ...] = (1000, 1, 100, "pixel")
# A repeated click is looked for in at most this many evenly spaced rows.
_SCREENED_ROWS = 256


def other_conventions(read: Interpretation, given: Coordinates) -> Iterator[tuple[dict[str, object], Interpretation]]:
    """The usual conventions that the known sizes allow, each after the keywords that ask for it. Simpler ones first."""
    seen = {(read.predicted, read.gold)}
    for arguments in _changes(read):
        try:
            predicted = resolve_convention(picked(Coordinates, vars(given) | arguments))[1]
            gold = read.gold._replace(scale=arguments.get("reference_scale", read.gold.scale))
            other = read._replace(
                predicted=predicted._replace(scale=predicted.scale or read.predicted.scale), gold=gold
            )
            if (other.predicted, gold) in seen or other.lacks_sizes.any():
                continue
            other.predicted.extent(read.sizes)
        except InputError:  # A resize rule that refuses these images is not the one that the model used.
            continue
        seen.add((other.predicted, gold))
        yield {name: value for name, value in arguments.items() if value != getattr(given, name, None)}, other


def _changes(read: Interpretation) -> Iterator[dict[str, Any]]:
    predicted = read.predicted
    swapped = "xyxy" if predicted.format == "yxyx" else "yxyx"
    scales: list[dict[str, Any]] = [{"prediction_scale": scale} for scale in _SCALES[:-1]]
    yield from scales
    largest = np.nanmax(read.boxes, initial=0)
    # Boxes that stay within a scale, on screens that are larger, are likelier to be in that scale than in pixels.
    screen = np.nanmax(read.sizes, initial=0)
    yield from ({"reference_scale": scale} for scale in (1000, 1, 100) if largest <= 1.05 * scale < screen)
    yield PLAIN_PIXELS
    for box_format in (swapped, "xyxy", "xywh", "cxcywh") if read.written.has_boxes else (swapped,):
        yield {"prediction_format": box_format}
    yield from ({"reference_scale": scale} for scale in _SCALES)
    yield from (scale | {"prediction_format": swapped} for scale in (*scales, PLAIN_PIXELS))
    model = {} if isinstance(predicted.resize, SmartResize) else {"model": "qwen2.5-vl", "prediction_scale": None}
    yield from (model | {"max_pixels": limit} for limit in USUAL_MAX_PIXELS)
    yield from (dict.fromkeys(PLAIN_PIXELS) | {"model": name} for name in ("claude-4", "gpt-5.4-high"))


def mixed_scales(written: Clicks) -> Finding | None:
    # Most runs have next to no fraction, which one pass shows.
    if count(written.numbers[:, 0] < 1) < max(2, len(written.numbers) / 100):
        return None
    largest = np.fmax.reduce(written.numbers, axis=1)
    small, large = (written.numbers[:, 0] > 0) & (largest <= 1), largest >= LARGEST_RELATIVE
    if min(count(small), count(large)) < max(2, len(small) / 100):
        return None
    return Finding.about_scale(
        f"The replies mix two scales: {count(small):,} are in 0-1, such as row {small.argmax()}, and {count(large):,} "
        f"hold larger numbers, such as row {large.argmax()}. All are read in one scale, so one kind misses. "
        "Ask the model for one scale, or convert the replies."
    )


# One point is suspect once it answers this share of the rows, and misses this many different targets.
_LEAST_SHARE, _LEAST_TARGETS = 0.2, 5


def same_click(interpretation: Interpretation, correct: np.ndarray) -> Message | None:
    screened = interpretation.screened(_SCREENED_ROWS).written
    numbers = screened.centres(interpretation.predicted)[~screened.abstained]
    points = Counter(map(tuple, numbers[~np.isnan(numbers[:, 0])].tolist())).most_common(1)
    if not points or 2 * points[0][1] < _LEAST_SHARE * len(screened.numbers):
        return None
    point = points[0][0]
    same = (interpretation.written.centres(interpretation.predicted) == point).all(axis=1)
    missed = interpretation.boxes[same & ~correct & ~interpretation.regions.no_target]
    if len(missed) < _LEAST_SHARE * len(same) or len(np.unique(missed, axis=0)) < _LEAST_TARGETS:
        return None
    return Message(
        f"The same click, ({point[0]:g}, {point[1]:g}), answers {count(same):,} of {len(same):,} rows "
        "whose gold differs. "
        "It may be a prompt's example or a harness's default for a failure, or the model may not have seen the "
        "screenshots. Check the raw replies",
        Remedy("; ", Option("prediction_column"), " names another column"),
        ".",
    )


# So many abstentions where there is a target are more than a model's caution.
_FEWEST_ABSTENTIONS, _ABSTAINING_SHARE = 5, 0.2


class ClickChecks(Checks):
    verdicts: GroundingVerdicts

    def findings(self) -> Iterator[Finding]:
        verdicts, read = self.verdicts, self.verdicts.interpretation
        if mixed := mixed_scales(read.written):
            yield mixed
        if message := same_click(read, verdicts.correct):
            yield Finding(message)
        aimed = ~read.regions.no_target & ~verdicts.cases.missing
        rows = np.flatnonzero(read.written.abstained & aimed)
        if len(rows) >= max(_FEWEST_ABSTENTIONS, _ABSTAINING_SHARE * count(aimed)):
            yield Finding.of(
                f"{len(rows):,} of {count(aimed):,} replies to rows with a target say that there is none, such as "
                f"{brief(verdicts.cases.replies[int(rows[0])])}. Check that this is not a harness's mark for a failure."
            )

    def conventions(self, rows: np.ndarray) -> Iterator[Rival]:
        read = self.verdicts.interpretation
        if read.written.clicked.any():
            for arguments, other in other_conventions(read.take(rows), self.verdicts.settings):
                yield Rival(arguments, other.correct())

    def other_rules(self) -> Iterator[OtherRule]:
        cases = self.verdicts.cases
        if not (types := gold_types(cases.gold)):
            return
        read = ActionReader().read
        said = {row: read(cases.replies[row]) for row in np.flatnonzero(self.verdicts.correct).tolist()}
        others = sum(action is not None and action.type != types[row] for row, action in said.items())
        unclicked = sum(kind not in (None, "click") for kind in types)
        if unclicked or others:
            yield OtherRule(
                f"The rows have gold actions, of which {unclicked:,} are no click, and {others:,} hits are actions of "
                "another type than their gold. gui_grounding judges only the point; gui_action_match judges both.",
                {"metric": "action_match"},
            )

    def misreadings(self) -> Iterator[Finding]:
        if not self.verdicts.interpretation.written.clicked.any():
            return
        if self._is_low_for_want_of_sizes():
            yield Finding.about_scale(
                f"Accuracy is {self.verdicts.score:.2f}. The predictions were assumed to be pixels, and without image "
                "sizes no other scale can be tried. Pass ",
                WAYS_TO_SIZES,
                ", and give ",
                OneOf(Option("model"), Option("prediction_scale")),
                ".",
            )
        elif drift := find_drift(self.verdicts.interpretation):
            yield drift

    def _is_low_for_want_of_sizes(self) -> bool:
        verdicts = self.verdicts
        read, given = verdicts.interpretation, verdicts.settings
        is_assumed = given.model is None and given.prediction_scale is None and not read.predicted.resize
        is_low = verdicts.score < 5 and is_far_higher(len(verdicts), count(verdicts.correct), len(verdicts))
        lacks_sizes = read.predicted.scale == "pixel" and np.isnan(read.sizes).any()
        return bool(is_assumed and is_low and lacks_sizes and not read.regions.no_target.all())

    def explain_difference(self, differing: np.ndarray) -> str:
        regions = self.verdicts.interpretation.regions
        if all(row in regions.polygons or regions.no_target[row] for row in np.flatnonzero(differing).tolist()):
            return (
                " All of them have a polygon or no target, which some tools score as a box. Check the file's own gold."
            )
        return ""
