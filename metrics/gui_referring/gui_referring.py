"""The gui_referring metric for Hugging Face evaluate."""

from typing import Any

import evaluate

from gui_eval.api import score
from gui_eval.hub.adapter import FEATURES, GuiMetric
from gui_eval.tasks.referring.metric import REFERRING

_CITATION = """\
@article{andesvl2025,
  title   = {{AndesVL} Technical Report: An Efficient Mobile-side Multimodal Large Language Model},
  author  = {{AndesVL Team, OPPO AI Center}},
  journal = {arXiv:2510.11496},
  year    = {2025}
}
"""

_DESCRIPTION = """\
Referring accuracy for AndesUI: does the model's description of a widget match the gold one? The headline is the
dataset card's rule, under which one shared character passes; stricter scores and a constant baseline stand beside it.
"""

_KWARGS_DESCRIPTION = """
Args:
    predictions: Raw replies, or a dict of them by id.
    references: Descriptions, or rows with `description`: dicts, a DataFrame or a Dataset.
    by: Row fields to break down by, such as platform; platform/data_type crosses two.
    groups: Labels without rows, such as {"platform": [...]}, one a reference.
    return_samples: Add `samples`, one dict a row, to the result.
    only_predicted: Leave out references without a prediction, instead of counting them wrong.
    ignore_extra: Leave out predictions that have no reference, and count them as `extra`.
    pair_by: How predictions find their references: position, question, or a key as COLUMN[,COLUMN][=GOLD_COLUMN]. By
        default, the way that fits.
    benchmark: Which benchmark the rows are, as NAME:CONFIG or a YAML file. Our data sets say so themselves.
    attempts: Each row has this many replies: as a list, or as rows with one id.
    prediction_column, id_column, reference_column: The column of that field, if its name is not a usual one.

Returns a dict. Scores run from 0 to 100, and a figure that does not apply is left out:
    accuracy: The share of replies that share a character with the description: a lenient rule.
    containment_accuracy: The share of rows in which the reply contains the description, or is contained in it.
    exact_match: The share of replies that equal the description, apart from case, punctuation and spaces.
    char_f1: The mean F1 over the characters of the reply and of the description.
    mean_lcs_ratio: The longest text shared with the description, as a share of the description, on average.
    constant_baseline: The accuracy that the best reply of one character, given to every row, would get.
    correct: Rows that are right.
    total: Rows that were scored.
    missing: Rows without a prediction. They count as wrong.
    extra: Predictions without a reference, which `ignore_extra` left out.
    ci_low: The lower end of the 95% interval.
    ci_high: The upper end of the 95% interval.
    benchmark_total: Rows in the benchmark's release, or None. `total` is less for a part.
    unparsed: Replies in which no answer could be read. They count as wrong.
    ambiguous: Replies that hold another answer besides the one that was read.
    accuracy_upper_bound: The accuracy if an ambiguous reply counted as right whenever any of its answers is.
    file_agreement: The share of rows on which the file's own verdict is the same as ours.
    pass_at_k: With `attempts`: for each k, the chance that one of k attempts at a row is right.
    vote_accuracy: With `attempts`: the accuracy of each row's commonest answer, or the click nearest to the others.
    by, warnings: The figures of each group of rows, and what to check.
    findings: Each warning's `message`, the `arguments` that it advises, and the `score` that they give.
    reading: The columns and the pairing that were used, and any arguments that were `inferred`.
    metric, benchmark: The metric's name, and the rows' NAME:CONFIG or None.
    settings, signature: The version and settings behind the number, as a dict and as one line.

Examples:
    >>> metric = evaluate.load("gui_referring")
    >>> result = metric.compute(predictions=["返回按钮", "设置"], references=["搜索按钮", "设置图标"])
    >>> result["accuracy"], result["containment_accuracy"], result["exact_match"]
    (100.0, 50.0, 0.0)
"""


@evaluate.utils.file_utils.add_start_docstrings(_DESCRIPTION, _KWARGS_DESCRIPTION)
class GuiReferring(GuiMetric, evaluate.Metric):
    METRIC = REFERRING

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=_CITATION,
            inputs_description=_KWARGS_DESCRIPTION,
            features=FEATURES,
            license="Apache-2.0",
            reference_urls=["https://arxiv.org/abs/2510.11496"],
        )

    def _compute(self, predictions: Any, references: Any = None, **settings: Any) -> dict[str, Any]:
        return score(REFERRING, predictions, references, **settings)
