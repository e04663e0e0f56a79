"""The gui_exact_match metric for Hugging Face evaluate."""

from typing import Any

import evaluate

from gui_eval.api import score
from gui_eval.hub.adapter import FEATURES, GuiMetric
from gui_eval.tasks.exact_match.metric import EXACT_MATCH

_CITATION = """\
@article{wang2025mmbenchgui,
  title   = {{MMBench-GUI}: Hierarchical Multi-Platform Evaluation Framework for {GUI} Agents},
  author  = {Wang and others},
  journal = {arXiv:2507.19478},
  year    = {2025}
}
"""

_DESCRIPTION = """\
Exact match for GUI questions: option letters, free text and element identifiers. It reads the stated answer out of
raw model text, in English or Chinese. It scores MMBench-GUI L1.
"""

_KWARGS_DESCRIPTION = """
Args:
    predictions: Raw replies, or a dict of them by id.
    references: Letters, texts or identifiers; or rows with `answer` and `options` (a list or a dict by letter).
    parser: default, or mmbench to read replies as the official script does. In Python, also a function of the reply.
    by: Row fields to break down by, such as platform; platform/data_type crosses two.
    groups: Labels without rows, such as {"platform": [...]}, one a reference.
    return_samples: Add `samples`, one dict a row, to the result.
    only_predicted: Leave out references without a prediction, instead of counting them wrong.
    ignore_extra: Leave out predictions that have no reference, and count them as `extra`.
    pair_by: How predictions find their references: position, question, or a key as COLUMN[,COLUMN][=GOLD_COLUMN]. By
        default, the way that fits.
    benchmark: Which benchmark the rows are, as NAME:CONFIG or a YAML file. Our data sets say so themselves.
    attempts: Each row has this many replies: as a list, or as rows with one id.
    prediction_column, id_column, options_column, reference_column: The column of that field, if its name is not a usual
        one.

Returns a dict. Scores run from 0 to 100, and a figure that does not apply is left out:
    accuracy: The share of all rows that are right. Unreadable and missing replies count as wrong.
    weighted_accuracy: The accuracy with a question of m options weighted by (m - 1) / m, as the paper prints it.
    circular_accuracy: The share of questions that are right in every rotation of their options.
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
    >>> metric = evaluate.load("gui_exact_match")
    >>> result = metric.compute(
    ...     predictions=["The tab is grey, so the answer is B.", "答案是A"],
    ...     references=[{"answer": "B", "options": list("wxyz")}, {"answer": "F", "options": list("uvwxyz")}],
    ... )
    >>> result["accuracy"], round(result["weighted_accuracy"], 4)
    (50.0, 47.3684)
"""


@evaluate.utils.file_utils.add_start_docstrings(_DESCRIPTION, _KWARGS_DESCRIPTION)
class GuiExactMatch(GuiMetric, evaluate.Metric):
    METRIC = EXACT_MATCH

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=_CITATION,
            inputs_description=_KWARGS_DESCRIPTION,
            features=FEATURES,
            license="Apache-2.0",
            reference_urls=["https://arxiv.org/abs/2507.19478"],
        )

    def _compute(self, predictions: Any, references: Any = None, **settings: Any) -> dict[str, Any]:
        return score(EXACT_MATCH, predictions, references, **settings)
