"""Judges descriptions: how much text does each reply share with the gold one?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ...errors import InputError, brief
from ...inputs.cells import to_text, without_punctuation
from ...parsing.reasoning import Span, final_answer, locate_answer
from ...parsing.unread import cause_of
from ...scoring.cases import Cases
from ...scoring.verdicts import Selection, Verdicts, drawable, percent
from ...settings import Settings

_MEAN_OF = {
    "containment": "containment_accuracy",
    "exact_match": "exact_match",
    "char_f1": "char_f1",
    "lcs_ratio": "mean_lcs_ratio",
}


@dataclass(frozen=True, kw_only=True)
class ReferringVerdicts(Verdicts):
    answers: list[str]
    descriptions: list[str]
    measures: dict[str, np.ndarray]

    def figures(self, rows: Selection) -> dict[str, float]:
        return super().figures(rows) | {key: percent(self.measures[name][rows]) for name, key in _MEAN_OF.items()}

    def run_figures(self) -> dict[str, float]:
        rows_with = Counter(chain.from_iterable(map(set, self.descriptions)))
        # A reply of white space is stripped to nothing.
        best = max(rows for character, rows in rows_with.items() if not character.isspace())
        return {"constant_baseline": 100 * best / len(self)}

    def spans(self) -> list[Span | None]:
        spans: list[Span | None] = []
        for reply, answer, description in zip(self.cases.replies, self.answers, self.descriptions, strict=True):
            shared = longest_common_substring(answer, description)
            at = answer.find(shared)
            spans.append(locate_answer(to_text(reply), at, at + len(shared)) if shared else None)
        return spans

    def reason(self, row: int) -> str:
        """What was shared. A correct row has a reason too, since the rule passes on very little."""
        answer, description = self.answers[row], self.descriptions[row]
        if not answer:
            return f"The reply {cause_of(self.cases.replies[row]) or 'holds no text'}."
        shared = longest_common_substring(answer, description)
        if not shared:
            alike = longest_common_substring(without_punctuation(answer), without_punctuation(description))
            case = f": case and width count, so {brief(alike)} does not match" if alike else ""
            return f"The reply shares no character with the description{case}."
        if without_punctuation(description) and not without_punctuation("".join(set(answer) & set(description))):
            return f"The reply shares only {brief(shared)} with the description, but punctuation and spaces count."
        enough = ", and one character is enough" if len(shared) == 1 < len(description) else ""
        return f"The reply shares {brief(shared)} with the description{enough}."

    def details(self) -> dict[str, Sequence[object]]:
        texts: dict[str, Sequence[object]] = {
            "answer": [text or None for text in self.answers],
            "reference": self.descriptions,
        }
        return texts | {name: values.tolist() for name, values in self.measures.items()}

    def context(self) -> dict[str, Sequence[object]]:
        boxes = self.cases.gold.get("bbox")
        return super().context() | ({} if boxes is None else {"widget": drawable(boxes, 4)})


def judge_referring(cases: Cases, settings: Settings) -> ReferringVerdicts:
    """Takes one reply beside each description. By the data set's rule, one shared character is right."""
    given = cases.gold.require("description")
    descriptions = [to_text(description).strip() for description in given]
    if not all(descriptions):
        row = descriptions.index("")
        raise InputError(f"{cases.gold.where(row)}: {brief(given[row])} is not a description. Give one text.")
    answers = [final_answer(to_text(reply)) for reply in cases.replies]
    containment, exact, f1, lcs_ratio = map(np.array, zip(*map(_measure, answers, descriptions), strict=True))
    measures = dict(zip(_MEAN_OF, (containment, exact, f1, lcs_ratio), strict=True))
    unread = np.array([not answer for answer in answers])
    return ReferringVerdicts(
        cases=cases,
        settings=settings,
        correct=lcs_ratio > 0,
        unread=unread,
        resolved={},
        answers=answers,
        descriptions=descriptions,
        measures=measures,
    )


def _measure(answer: str, description: str) -> tuple[bool, bool, float, float]:
    common = len(longest_common_substring(answer, description))
    # The authors' script passes an empty reply, which every description contains.
    contained = 0 < common == min(len(answer), len(description))
    plain_answer, plain_description = without_punctuation(answer), without_punctuation(description)
    if not plain_description:
        # A widget named "…" or "?" would otherwise equal every other punctuation mark, and the empty reply.
        plain_answer, plain_description = answer, description
    f1 = character_f1(plain_answer, plain_description)
    return contained, plain_answer == plain_description, f1, common / len(description)


def longest_common_substring(first: str, second: str) -> str:
    """Takes at most two searches of the longer text for each character of the shorter."""
    short, long = (first, second) if len(first) <= len(second) else (second, first)
    best = start = best_start = 0
    while start + best < len(short):
        if short[start : start + best + 1] in long:
            best, best_start = best + 1, start
        else:
            start += 1
    return short[best_start : best_start + best]


def character_f1(reply: str, gold: str) -> float:
    if reply == gold:
        return 1.0 if gold else 0.0
    if len(gold) < 64:
        shared = sum(min(reply.count(char), gold.count(char)) for char in set(gold))
    else:
        shared = (Counter(reply) & Counter(gold)).total()
    return 2 * shared / (len(reply) + len(gold))
