"""The gui_referring metric for Hugging Face evaluate."""

from typing import Any

import evaluate

from gui_eval.hub.adapter import FEATURES, GuiMetric
from gui_eval.hub.citations import ANDESUI, ANDESUI_URL
from gui_eval.scoring.referring import score_referring

_DESCRIPTION = """\
Referring accuracy for AndesUI: does the model's description of a widget match the gold one? The headline is the
dataset card's rule, under which one shared character passes; stricter scores and a constant baseline stand beside it.
"""

_INPUTS = """
Args:
    predictions: Raw replies, or a dict of them by id.
    references: Descriptions, or rows with `description`: dicts, a DataFrame or a Dataset.
    by, groups, return_samples, only_predicted: Row fields to break down by, such as ["platform"]; labels for them
        where there are no rows; whether to add `samples`; whether to leave out references without a prediction.

Returns (scores run from 0 to 100):
    accuracy, correct: The dataset card's rule: the longest common substring is not empty.
    containment_accuracy: The authors' script: one text contains the other.
    exact_match, char_f1: After NFKC, case folding, and dropping punctuation and spaces.
    mean_lcs_ratio: The longest common substring, as a share of the description.
    constant_baseline: The `accuracy` of the best one-character reply.
    unparsed: Empty replies.
    total, missing: All rows, and those without a prediction.
    ci_low, ci_high: The 95% interval of the headline.
    by, warnings, signature: The breakdowns; what to check; the version and settings behind the number.

Examples:
    >>> metric = evaluate.load("gui_referring")
    >>> result = metric.compute(predictions=["返回按钮", "设置"], references=["搜索按钮", "设置图标"])
    >>> result["accuracy"], result["containment_accuracy"], result["exact_match"]
    (100.0, 50.0, 0.0)
"""


@evaluate.utils.file_utils.add_start_docstrings(_DESCRIPTION, _INPUTS)
class GuiReferring(GuiMetric, evaluate.Metric):
    gold_field = "description"

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=ANDESUI,
            inputs_description=_INPUTS,
            features=FEATURES,
            license="Apache-2.0",
            reference_urls=[ANDESUI_URL],
        )

    def _compute(self, predictions: Any, references: Any, **shared: Any) -> dict[str, Any]:
        return score_referring(predictions, references, **shared)
