"""Checks of step actions: the other conventions, the sense of a scroll, and hits that a lenient rule gives away."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..parsing.actions import POINTING, WRITING
from ..scoring.verdicts import count
from ..tasks.action_match.judge import ActionVerdicts
from ..tasks.action_match.protocols import PROTOCOLS, Steps
from ..tasks.action_match.recording import SCROLLS
from .clicks import other_conventions
from .rivals import Checks, OtherRule, Rival, is_far_higher

# Hits that a lenient rule gives away are worth a finding from this many, and this share of all hits.
_FEWEST_GIVEN, _GIVEN_SHARE = 5, 0.15


class ActionChecks(Checks):
    verdicts: ActionVerdicts

    def conventions(self, rows: np.ndarray) -> Iterator[Rival]:
        verdicts, own = self.verdicts, self.verdicts.recording.take(rows)
        pointed = own.steps.gold.are(*POINTING) & own.steps.predicted.are(*POINTING)
        # A run that hits half of its clicks has the right convention, whatever its other steps are.
        if 2 * count(verdicts.correct[rows] & pointed) < count(pointed):
            for arguments, other in other_conventions(own.starts, verdicts.settings):
                correct = self._correct_as(replace(own, starts=other).steps)
                yield Rival(arguments, correct & verdicts.judgement.counted[rows])

    def other_rules(self) -> Iterator[OtherRule]:
        yield from self._other_scroll()
        yield from self._given_away()

    def _other_scroll(self) -> Iterator[OtherRule]:
        verdicts, recording = self.verdicts, self.verdicts.recording
        worded = verdicts.steps.gold.are("scroll") & np.array([said.word is not None for said in recording.said])
        rows, own = np.flatnonzero(worded), count(verdicts.correct & worded)
        if not is_far_higher(len(rows), own, len(rows)):
            return
        (scroll,) = set(SCROLLS) - {recording.scroll}
        other = count(self._correct_as(replace(recording.take(rows), scroll=scroll).steps))
        if is_far_higher(other, own, len(rows)) and other >= 2 * own + 3:
            yield OtherRule(
                f"Of {len(rows):,} scrolls that name a direction, {own:,} are right with the word moving the "
                f"{recording.scroll}, but {other:,} with it moving the {scroll}. Check which the model means.",
                {"scroll": scroll},
            )

    def _given_away(self) -> Iterator[OtherRule]:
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
                yield OtherRule(
                    f"{count(owed):,} of {count(hits):,} hits are owed to {cause}.", {"protocol": "os-atlas"}
                )

    def _correct_as(self, steps: Steps) -> np.ndarray:
        return PROTOCOLS[self.verdicts.protocol].judge(steps).correct
