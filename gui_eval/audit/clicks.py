"""Checks of clicks: other conventions, a drift, mixed scales, and one click for many rows."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from ..coordinates.clicks import Clicks, Interpretation
from ..errors import Finding, Message, OneOf, Option, Remedy, brief
from ..limits import LARGEST_RELATIVE
from ..parsing.actions import ActionReader
from ..scoring.verdicts import count
from ..tasks.action_match.gold import gold_types
from ..tasks.grounding.verdicts import GroundingVerdicts
from ..tasks.screens import WAYS_TO_SIZES
from .bias import mends_only_a_bias
from .checks import Checks, Hint, Screened
from .conventions import areas_of, convention_as_arguments, other_conventions
from .drift import Drift, find_drift

# A repeated click is looked for in at most this many evenly spaced rows.
_SCREENED_ROWS = 256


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


_FEWEST_OUT_OF_REACH = 5
# So many abstentions where there is a target are more than a model's caution.
_FEWEST_ABSTENTIONS, _ABSTAINING_SHARE = 5, 0.2


class ClickChecks(Checks):
    verdicts: GroundingVerdicts
    farthest_shift = 16_384

    def crossed(self, reply_rows: np.ndarray, gold_rows: np.ndarray) -> np.ndarray:
        read = self.verdicts.interpretation
        return read.take(gold_rows, read.written.take(reply_rows)).correct()

    def strata(self, rows: np.ndarray) -> np.ndarray:
        return areas_of(self.verdicts.interpretation, rows)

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

    def conventions(self, rows: np.ndarray) -> Iterator[Screened]:
        read = self.verdicts.interpretation
        if read.written.clicked.any():
            for arguments, other in other_conventions(read.take(rows), self.verdicts.settings):
                yield Screened(arguments, other.correct())

    @cached_property
    def _drift(self) -> Drift | None:
        read = self.verdicts.interpretation
        return find_drift(read) if read.written.clicked.any() else None

    def fitted(self) -> Iterator[Hint]:
        if self._drift and self._drift.limit:
            yield Hint(self._drift.evidence, self._drift.limit)

    def unexplained(self) -> Message | None:
        if self._drift:
            return Message(self._drift.evidence, " Check the image sizes, and the model's convention.")
        if not self._is_low_for_want_of_sizes():
            return None
        read = self.verdicts.interpretation
        highest = float(np.nanmax(read.written.numbers))
        out_of_reach = count(read.boxes[:, :2].max(axis=1) > highest)
        fills_a_scale = any(0.7 * scale < highest <= scale for scale in (100, 1000))
        if not fills_a_scale or out_of_reach < max(_FEWEST_OUT_OF_REACH, len(read.regions) / 10):
            return None
        return Message(
            f"No reply has a number above {highest:g}, but {out_of_reach:,} of {len(read.regions):,} targets lie "
            "beyond that. The replies seem to be in a relative scale, which needs the image sizes. Pass ",
            WAYS_TO_SIZES,
            ".",
        )

    def is_models_own_error(self, other: GroundingVerdicts) -> bool:
        return mends_only_a_bias(self.verdicts.interpretation, other.clicks)

    def stating(self, keyword: str) -> Mapping[str, object]:
        return convention_as_arguments(self.verdicts.interpretation, keyword)

    def other_rules(self) -> Iterator[Hint]:
        cases = self.verdicts.cases
        if not (types := gold_types(cases.gold)):
            return
        read = ActionReader().read
        said = {row: read(cases.replies[row]) for row in np.flatnonzero(self.verdicts.correct).tolist()}
        others = sum(action is not None and action.type != types[row] for row, action in said.items())
        unclicked = sum(kind not in (None, "click") for kind in types)
        if unclicked or others:
            yield Hint(
                f"The rows have gold actions, of which {unclicked:,} are no click, and {others:,} hits are actions of "
                "another type than their gold. gui_grounding judges only the point; gui_action_match judges both.",
                {"metric": "action_match"},
            )

    def _is_low_for_want_of_sizes(self) -> bool:
        verdicts = self.verdicts
        read, given = verdicts.interpretation, verdicts.settings
        is_assumed = given.model is None and given.prediction_scale is None and not read.predicted.resize
        is_low = verdicts.score < 5 and len(verdicts) > 1 and read.written.clicked.any()
        lacks_sizes = read.predicted.scale == "pixel" and np.isnan(read.sizes).any()
        return bool(is_assumed and is_low and lacks_sizes and not read.regions.no_target.all())

    def explain_chance(self) -> Finding | None:
        if not self._is_low_for_want_of_sizes():
            return None
        return Finding.about_scale(
            f"Accuracy is {self.verdicts.score:.2f}. The predictions were assumed to be pixels, and without image "
            "sizes no other scale can be tried. Pass ",
            WAYS_TO_SIZES,
            ", and give ",
            OneOf(Option("model"), Option("prediction_scale")),
            ".",
        )

    def explain_difference(self, differing: np.ndarray) -> str:
        regions = self.verdicts.interpretation.regions
        if all(row in regions.polygons or regions.no_target[row] for row in np.flatnonzero(differing).tolist()):
            return (
                " All of them have a polygon or no target, which some tools score as a box. Check the file's own gold."
            )
        return ""
