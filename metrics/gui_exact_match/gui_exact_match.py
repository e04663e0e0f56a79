"""The gui_exact_match metric for Hugging Face evaluate."""

from typing import Any

import evaluate

from gui_eval.hub.adapter import FEATURES, GuiMetric
from gui_eval.hub.citations import MMBENCH_GUI, MMBENCH_GUI_URL
from gui_eval.scoring.exact_match import score_exact_match

_DESCRIPTION = """\
Exact match for GUI questions: option letters, free text and element identifiers. It reads the stated answer out of
raw model text, in English or Chinese. It scores MMBench-GUI L1.
"""

_INPUTS = """
Args:
    predictions: Raw replies, or a dict of them by id.
    references: Letters, texts or identifiers; or rows with `answer` and `options` (a list in letter order, or a dict).
    parser: "default", or "mmbench" for the official script's reading of option letters.
    by, groups, return_samples, only_predicted: Row fields to break down by, such as ["platform"]; labels for them
        where there are no rows; whether to add `samples`; whether to leave out references without a prediction.

Returns (scores run from 0 to 100):
    accuracy, correct: The headline, in which platforms weigh by their number of questions.
    weighted_accuracy: The paper's figure, which weights a question of m options by (m - 1) / m. Needs `options`.
    unparsed: Replies that state no choice, or several.
    total, missing: All rows, and those without a prediction.
    ci_low, ci_high: The 95% interval of the headline.
    by, warnings, signature: The breakdowns; what to check; the version and settings behind the number.

Examples:
    >>> metric = evaluate.load("gui_exact_match")
    >>> result = metric.compute(
    ...     predictions=["The tab is grey, so the answer is B.", "答案是A"],
    ...     references=[{"answer": "B", "options": list("wxyz")}, {"answer": "F", "options": list("uvwxyz")}],
    ... )
    >>> result["accuracy"], round(result["weighted_accuracy"], 4)
    (50.0, 47.3684)
"""


@evaluate.utils.file_utils.add_start_docstrings(_DESCRIPTION, _INPUTS)
class GuiExactMatch(GuiMetric, evaluate.Metric):
    gold_field = "answer"

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=MMBENCH_GUI,
            inputs_description=_INPUTS,
            features=FEATURES,
            license="Apache-2.0",
            reference_urls=[MMBENCH_GUI_URL],
        )

    def _compute(self, predictions: Any, references: Any, parser: str = "default", **shared: Any) -> dict[str, Any]:
        return score_exact_match(predictions, references, parser, **shared)
