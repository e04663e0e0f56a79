"""Checks of step actions: the other conventions, the sense of a scroll, and hits that a lenient rule gives away."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ..coordinates.clicks import Interpretation
from ..coordinates.regions import Regions
from ..parsing.actions import POINTING, WRITING
from ..scoring.verdicts import count
from ..tasks.action_match.judge import ActionVerdicts
from ..tasks.action_match.protocols import PROTOCOLS, Steps
from ..tasks.action_match.recording import SCROLLS
from .checks import Checks, Hint, Screened
from .conventions import areas_of, convention_as_arguments, other_conventions
from .drift import find_drift
from .evidence import is_far_higher, lead

# Hits that a lenient rule gives away are worth a finding from this many, and this share of all hits.
_FEWEST_GIVEN, _GIVEN_SHARE = 5, 0.15
# As shares of the screen: how near to its gold a click counts while screening, and while looking for a drift.
_NEAR, _VERY_NEAR = 0.07, 0.015


class ActionChecks(Checks):
    verdicts: ActionVerdicts

    def strata(self, rows: np.ndarray) -> np.ndarray:
        return areas_of(self.verdicts.recording.starts, rows)

    def conventions(self, rows: np.ndarray) -> Iterator[Screened]:
        """A protocol is slow to apply, so it is spared those that bring no more clicks near their gold."""
        verdicts, own = self.verdicts, self.verdicts.recording.take(rows)
        near = _with_targets(own.starts, _NEAR).hits()
        for arguments, other in other_conventions(own.starts, verdicts.settings):
            if _with_targets(other, _NEAR).hits() > near:
                correct = self._correct_as(replace(own, starts=other).steps)
                yield Screened(arguments, correct & verdicts.judgement.counted[rows])

    def fitted(self) -> Iterator[Hint]:
        steps = self.verdicts.steps
        pointed = np.flatnonzero(steps.gold.are(*POINTING) & steps.predicted.are(*POINTING))
        if len(pointed):
            drift = find_drift(_with_targets(self.verdicts.recording.starts.take(pointed), _VERY_NEAR))
            # A protocol may be too lenient to feel a drift, so only its score speaks for this limit.
            if drift and drift.limit:
                yield Hint("", drift.limit)

    def other_senses(self) -> Iterator[Hint]:
        verdicts, recording = self.verdicts, self.verdicts.recording
        rows = np.flatnonzero(verdicts.steps.gold.are("scroll") & [said.word is not None for said in recording.said])
        if not len(rows):
            return
        (scroll,) = set(SCROLLS) - {recording.scroll}
        own, other = verdicts.correct[rows], self._correct_as(replace(recording.take(rows), scroll=scroll).steps)
        # One in four is right by luck.
        if is_far_higher(other, own) and (lead(other, own) >= 3 or (other.mean() >= 0.75 and not own.any())):
            yield Hint(
                f"Of {len(rows):,} scrolls that name a direction, {count(own):,} are right with the word moving the "
                f"{recording.scroll}, but {count(other):,} with it moving the {scroll}.",
                {"scroll": scroll},
            )

    def stating(self, keyword: str) -> Mapping[str, object]:
        recording = self.verdicts.recording
        return (
            {keyword: recording.scroll} if keyword == "scroll" else convention_as_arguments(recording.starts, keyword)
        )

    def other_rules(self) -> Iterator[Hint]:
        """Hits that a lenient protocol gives away."""
        steps, hits = self.verdicts.steps, self.verdicts.correct
        is_empty = np.array([text is not None and not text.strip() for text in steps.predicted.texts])
        areas = (steps.boxes[:, 2:] - steps.boxes[:, :2]).prod(axis=1)
        is_small = 2 * areas <= steps.sizes[steps.owners].prod(axis=1)
        without_huge_boxes = hits
        if not is_small.all():
            without_huge_boxes = self._correct_as(
                replace(steps, boxes=steps.boxes[is_small], owners=steps.owners[is_small])
            )
        given = {
            "an empty text, which every gold text contains": hits & is_empty & steps.gold.are(*WRITING),
            "a gold box of over half the screen": hits & ~without_huge_boxes,
        }
        for cause, owed in given.items():
            if count(owed) >= max(_FEWEST_GIVEN, _GIVEN_SHARE * count(hits)):
                yield Hint(f"{count(owed):,} of {count(hits):,} hits are owed to {cause}.", {"protocol": "os-atlas"})

    def _correct_as(self, steps: Steps) -> np.ndarray:
        return PROTOCOLS[self.verdicts.protocol].judge(steps).correct


def _with_targets(read: Interpretation, reach: float) -> Interpretation:
    """With a box around each gold point, which reaches this share of the screen to each side."""
    points, margin = read.boxes[:, :2], reach * read.gold.extent(read.sizes)
    return read._replace(regions=Regions(np.hstack([points - margin, points + margin])))
