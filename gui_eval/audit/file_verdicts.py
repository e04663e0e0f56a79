"""The verdicts that a file brings along, from the tool that wrote it."""

from typing import NamedTuple

import numpy as np

from ..inputs.table import to_keys
from ..scoring.verdicts import Verdicts, count, percent

VERDICT_COLUMNS = ("correctness", "is_correct", "correct", "hit")
_WORDS = {
    **dict.fromkeys(("correct", "true", "yes", "right", "hit", "1"), 1.0),
    **dict.fromkeys(("incorrect", "wrong", "wrong_format", "false", "no", "miss", "0"), 0.0),
    "": np.nan,
}


class FileVerdicts(NamedTuple):
    column: str
    # For each row: whether both the file and we judge it, whether the file calls it right, and whether we differ.
    judged: np.ndarray
    right: np.ndarray
    differing: np.ndarray

    @classmethod
    def beside(cls, verdicts: Verdicts) -> "FileVerdicts | None":
        """A column with anything but verdicts, such as the correct letters, is passed over."""
        answers = verdicts.cases.answers
        for name in filter(None, map(answers.column_named, VERDICT_COLUMNS)):
            keys = to_keys(answers.column(name))
            values = {key: _WORDS.get((key or "").lower()) for key in set(keys)}
            if None in values.values():
                continue
            theirs = np.fromiter(map(values.__getitem__, keys), float, len(keys))
            judged = ~np.isnan(theirs) & ~verdicts.cases.missing
            if verdicts.counted is not None:
                judged &= verdicts.counted
            if judged.any():
                return cls(name, judged, theirs == 1, judged & ((theirs == 1) != verdicts.correct))
        return None

    @property
    def agreement(self) -> float:
        return 100 - percent(self.differing[self.judged])

    @property
    def are_ours(self) -> bool:
        return self.agreement >= 99

    def describe_difference(self, verdicts: Verdicts) -> str:
        row = int(self.differing.argmax())
        return (
            f"The file's own `{self.column}` differs on {count(self.differing):,} of {count(self.judged):,} rows: it "
            f"counts {count(self.judged & self.right):,} right, and we {count(self.judged & verdicts.correct):,}. "
            f"The first is {verdicts.cases.row_name(row)}, which we find {verdicts.statuses()[row].replace('_', ' ')}."
        )
