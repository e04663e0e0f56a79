"""The declaration of gui_referring: its figures, its fields, and how its samples are shown."""

from typing import Annotated

import numpy as np

from ...coordinates.clicks import read_clicks
from ...coordinates.gold import has_shapes
from ...inputs.fields import Fields
from ...inputs.table import Table
from ...parsing.reasoning import Span
from ...scoring.figures import ANSWER_FACTS, Figure, ReplyResult, Sample
from ...scoring.metric import Metric, SampleView
from ...settings import ReplySettings
from .judge import judge_referring, longest_common_substring
from .prompt import NAMING_PROMPTING


class ReferringResult(ReplyResult, total=False):
    accuracy: Annotated[
        float,
        Figure(
            "The share of replies that share a character with the description: a lenient rule.", "headline", "Accuracy"
        ),
    ]
    containment_accuracy: Annotated[
        float, Figure("The share of rows in which the reply contains the description, or is contained in it.", "column")
    ]
    exact_match: Annotated[
        float, Figure("The share of replies that equal the description, apart from case, punctuation and spaces.")
    ]
    char_f1: Annotated[
        float, Figure("The mean F1 over the characters of the reply and of the description.", "column", "Character F1")
    ]
    mean_lcs_ratio: Annotated[
        float, Figure("The longest text shared with the description, as a share of the description, on average.")
    ]
    constant_baseline: Annotated[
        float, Figure("The accuracy that the best reply of one character, given to every row, would get.")
    ]


def _shared_span(sample: Sample) -> Span | None:
    shared = longest_common_substring(sample["answer"] or "", sample["reference"])
    start = sample["reference"].find(shared)
    return (start, start + len(shared)) if shared else None


def _claim(answers: Table, gold: Table) -> int:
    if all(map(gold.column_named, ("reference", "status", "answer", "lcs_ratio"))):
        return 3  # Our own samples.
    if not (gold.column_named("description") or gold.column_named("gt_description")):
        return 0
    if not has_shapes(gold) or not answers.columns_for("prediction"):
        return 1
    # Some grounding sets call their instruction a description, but their replies are clicks.
    return int(np.isnan(read_clicks(answers.require("prediction"), "default").numbers[:, 0]).mean() > 0.5)


REFERRING = Metric(
    name="gui_referring",
    fields=Fields(("prediction",), "description"),
    judge=judge_referring,
    result=ReferringResult,
    settings=ReplySettings,
    samples=SampleView(
        facts=ANSWER_FACTS
        | {
            key: Figure(meaning, is_share=True)
            for key, meaning in (
                ("containment", "100 if one text contains the other, which is the rule of the authors' script."),
                ("exact_match", "100 if the texts are equal, apart from case, punctuation and spaces."),
                ("char_f1", "F1 over the characters of the two texts, from 0 to 100."),
                ("lcs_ratio", "The longest shared text as a share of the description, from 0 to 100."),
            )
        },
        gold_span=_shared_span,
        # A description that passes by the lenient rule alone still has to be judged by eye.
        settled_by=("correct", "exact_match"),
        misses_title="Misses and inexact matches",
    ),
    prompting=NAMING_PROMPTING,
    claim=_claim,
    beside_headline=("containment_accuracy", "char_f1"),
    references_doc="Descriptions, or rows with `description`: dicts, a DataFrame or a Dataset.",
)
