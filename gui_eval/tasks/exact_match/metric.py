"""The declaration of gui_exact_match: its figures, its fields, and the columns that call for it."""

from typing import Annotated

from ...coordinates.gold import has_shapes
from ...inputs.cells import to_text
from ...inputs.column_search import usual_columns
from ...inputs.fields import Fields, plain_name
from ...inputs.table import Table
from ...scoring.cases import Cases
from ...scoring.figures import Figure, ReplyResult
from ...scoring.metric import Metric, Reporting
from ...settings import ParserSettings
from .judge import ExactMatchVerdicts, judge_answers
from .prompt import QUESTION_PROMPTING
from .questions import has_options, letter_in
from .rotations import after_rotations


class ExactMatchResult(ReplyResult, total=False):
    accuracy: Annotated[
        float,
        Figure(
            "The share of all rows that are right. Unreadable and missing replies count as wrong.",
            "headline",
            "Accuracy",
        ),
    ]
    weighted_accuracy: Annotated[
        float,
        Figure(
            "The accuracy with a question of m options weighted by (m - 1) / m, as the paper prints it.", "weighted"
        ),
    ]
    circular_accuracy: Annotated[
        float, Figure("The share of questions that are right in every rotation of their options.", "beside")
    ]


def judge_exact_match(cases: Cases, settings: ParserSettings) -> ExactMatchVerdicts:
    verdicts = judge_answers(cases, settings)
    return after_rotations(verdicts, cases.rounds) if cases.rounds else verdicts


def _claim(answers: Table, gold: Table) -> int:
    # The second test finds our own samples.
    if has_options(gold) or all(map(gold.column_named, ("reference", "status", "answer"))):
        return 2
    texts = gold.get("answer")
    if texts is None or gold.column_named("description") or gold.column_named("gt_description") or has_shapes(gold):
        return 0
    is_named = any("answer" in plain_name(name) for name in usual_columns(gold, "answer"))
    answers_given = {to_text(text).strip() for text in texts}
    return int(is_named or all(len(answer) == 1 or letter_in(answer) for answer in answers_given))


EXACT_MATCH = Metric(
    name="gui_exact_match",
    fields=Fields(("prediction",), "answer", context=("options",)),
    judge=judge_exact_match,
    result=ExactMatchResult,
    settings=ParserSettings,
    reporting=Reporting(
        table=("platform/difficulty", "difficulty"),
        table_figures=("weighted_accuracy",),
    ),
    prompting=QUESTION_PROMPTING,
    claim=_claim,
    references_doc="Letters, texts or identifiers; or rows with `answer` and `options` (a list or a dict by letter).",
)
