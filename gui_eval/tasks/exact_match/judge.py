"""Judges answers to questions: reads the option or the text that each reply states, and compares it with the gold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...errors import Finding, InputError, brief
from ...parsing.answers import answer_span, normalise, read_answer, why_unread
from ...parsing.reasoning import Span
from ...scoring.cases import Cases
from ...scoring.digests import hash_texts, mixed
from ...scoring.verdicts import Ambiguity, Selection, Verdicts
from ...settings import ParserSettings
from .questions import Questions, lettered, read_questions

# The weighted accuracy is taken within the groups of the first of these that the rows have. Groups count by their size.
_STRATA = ("platform/difficulty", "platform", "difficulty")


@dataclass(frozen=True, kw_only=True)
class ExactMatchVerdicts(Verdicts):
    settings: ParserSettings
    questions: Questions
    answers: list[str | None]
    # Replies that state several options or decline them all: unparsed, but read rightly.
    undecided: np.ndarray
    # On the replies to the rotated questions, if there are any.
    of_rotations: "ExactMatchVerdicts | None" = None

    @cached_property
    def weights(self) -> np.ndarray | None:
        """(m - 1) / m for a question of m options, if every question's options are known."""
        options = np.fromiter(map(len, self.questions.texts), float, len(self))
        return (options - 1) / options if options.min() > 1 else None

    @cached_property
    def strata(self) -> np.ndarray:
        strata = next(filter(None, map(self.cases.labels, _STRATA)), None)
        return strata.codes if strata else np.zeros(len(self), dtype=np.intp)

    @property
    def unreadable(self) -> np.ndarray:
        return super().unreadable & ~self.undecided

    def figures(self, rows: Selection) -> dict[str, float]:
        figures = super().figures(rows)
        if self.weights is not None:
            weights, strata = self.weights[rows], self.strata[rows]
            sizes, earned, possible = (np.bincount(strata, w) for w in (None, weights * self.correct[rows], weights))
            filled = sizes > 0
            figures["weighted_accuracy"] = 100 * float(
                np.average(earned[filled] / possible[filled], weights=sizes[filled])
            )
        return figures

    def spans(self) -> list[Span | None]:
        parser, options = self.settings.parser, (self.questions.letters, self.questions.texts)
        return [
            None if answer is None else answer_span(reply, parser, answer, letters, texts)
            for reply, answer, letters, texts in zip(self.cases.replies, self.answers, *options, strict=True)
        ]

    def reason(self, row: int) -> str | None:
        if self.correct[row]:
            return None
        answer, gold, letters = self.answers[row], self.questions.answers[row], self.questions.letters[row]
        if answer is None:
            return why_unread(self.cases.replies[row], self.settings.parser, letters, self.questions.texts[row])
        also = ", which the reply also states" if self.ambiguity and self.ambiguity.other_is_right[row] else ""
        if letters:
            return f"The reply chooses {answer}, but the answer is {gold}{also}."
        return f"The reply's text {brief(answer)} differs from the answer {brief(normalise(gold))}{also}."

    def gold_hashes(self) -> np.ndarray:
        return mixed([hash_texts(self.questions.answers)])

    def details(self) -> dict[str, Sequence[object]]:
        return {"answer": self.answers, "reference": self.questions.answers}

    def context(self) -> dict[str, Sequence[object]]:
        options = list(map(lettered, self.questions.letters, self.questions.texts))
        return super().context() | ({"options": options} if any(options) else {})


def judge_answers(cases: Cases, settings: ParserSettings) -> ExactMatchVerdicts:
    """Takes one reply beside each question, and gives whether the reply states the gold answer."""
    questions = read_questions(cases.gold)
    answers: list[str | None] = []
    correct = []
    has_others, other_is_right = np.zeros((2, len(cases)), dtype=bool)
    for row, (reply, gold, letters, texts) in enumerate(zip(cases.replies, *questions, strict=True)):
        gold = gold if letters else normalise(gold)
        try:
            answer, others = read_answer(reply, settings.parser, gold, letters, texts)
        except InputError as error:
            raise error.at(cases.answers.where(row)) from None
        answers.append(answer)
        correct.append(answer == gold)
        if others:
            has_others[row], other_is_right[row] = True, gold in others
    unread = np.array([answer is None for answer in answers])
    return ExactMatchVerdicts(
        cases=cases,
        settings=settings,
        correct=np.array(correct),
        unread=unread,
        resolved={"parser": settings.parser_name},
        ambiguity=Ambiguity(has_others & ~unread, other_is_right),
        findings=_about_weights(questions),
        questions=questions,
        answers=answers,
        undecided=has_others & unread,
    )


def _about_weights(questions: Questions) -> tuple[Finding, ...]:
    if any(questions.texts) and min(map(len, questions.texts)) < 2:
        return (
            Finding.remark("There is no weighted_accuracy, since some questions have fewer than two known options."),
        )
    return ()
