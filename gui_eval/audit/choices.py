"""Checks of answers to questions: gold that may mean something else, or that no reply can equal."""

from collections.abc import Iterator

import numpy as np

from ..errors import Finding, brief
from ..tasks.exact_match.judge import ExactMatchVerdicts
from ..tasks.exact_match.questions import could_be_positions, letter_in
from .rivals import Checks

_SCREENED_ROWS = 256


class ChoiceChecks(Checks):
    verdicts: ExactMatchVerdicts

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
