"""Checks of answers to questions: gold that may mean something else, or that no reply can equal."""

from collections.abc import Iterator
from functools import cached_property
from itertools import repeat

import numpy as np

from ..errors import Finding, brief
from ..parsing.answers import normalise
from ..tasks.exact_match.judge import ExactMatchVerdicts
from ..tasks.exact_match.questions import could_be_positions, letter_in
from .checks import Checks

_SCREENED_ROWS = 256


class ChoiceChecks(Checks):
    verdicts: ExactMatchVerdicts
    farthest_shift = 16_384

    @cached_property
    def _codes(self) -> tuple[np.ndarray, np.ndarray]:
        """A number for each row's answer and for its gold, equal where the two are."""
        golds, letters, _ = self.verdicts.questions
        golds = [gold if own else normalise(gold) for gold, own in zip(golds, letters, strict=True)]
        codes: dict[str | None, int] = {gold: code for code, gold in enumerate(set(golds))}
        answers = np.fromiter(map(codes.get, self.verdicts.answers, repeat(-1)), np.intp, len(golds))
        return answers, np.fromiter(map(codes.__getitem__, golds), np.intp, len(golds))

    def crossed(self, reply_rows: np.ndarray, gold_rows: np.ndarray) -> np.ndarray:
        answers, golds = self._codes
        return answers[reply_rows] == golds[gold_rows]

    def findings(self) -> Iterator[Finding]:
        verdicts, cases = self.verdicts, self.verdicts.cases
        if doubt := could_be_positions(cases.gold, verdicts.questions):
            row, why = doubt
            yield Finding.of(f"In {cases.row_name(row)}, {why}. It is read as the text. To be sure, give letters.")
        rows = np.flatnonzero(~cases.missing)[:_SCREENED_ROWS].tolist()
        golds, letters, _ = verdicts.questions
        wrong_texts = [row for row in rows if not (letters[row] or verdicts.correct[row])]
        chosen = [row for row in wrong_texts if letter_in(verdicts.answers[row] or "")]
        if 2 * len(chosen) > max(len(rows), 2):
            yield Finding.of(
                f"The replies choose letters, which the gold can never equal: in {cases.row_name(chosen[0])}, the "
                f"reply is {brief(cases.replies[chosen[0]])} and the gold {brief(golds[chosen[0]])}. Give the gold as "
                "letters, or give each row its `options`."
            )
