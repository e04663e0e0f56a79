"""The gui_eqa metric for Hugging Face evaluate."""

from typing import Any

import evaluate

from gui_eval.api import score
from gui_eval.hub.adapter import FEATURES, GuiMetric
from gui_eval.tasks.eqa.metric import EQA

_CITATION = """\
@article{wang2025mmbenchgui,
  title   = {{MMBench-GUI}: Hierarchical Multi-Platform Evaluation Framework for {GUI} Agents},
  author  = {Wang and others},
  journal = {arXiv:2507.19478},
  year    = {2025}
}
"""

_DESCRIPTION = """\
Success rate and Efficiency-Quality Area (EQA) for GUI agents' episodes. EQA is the area under the curve of tasks
solved against the step budget spent, so it rewards succeeding in few steps. It scores MMBench-GUI L3 and L4.
"""

_KWARGS_DESCRIPTION = """
Args:
    predictions: Episodes: dicts with `steps` (or `actions`) and `success`, `reward` or `final_state`; perhaps `id` and
        `platform`. None is a crashed episode.
    references: Optional rows for the tasks, with `gold_state` where episodes have a `final_state`.
    max_steps: The step limit: by default the run's, else 50. A longer episode is a failure of this many steps.
    partial_credit: Count a fractional reward as that share of a success.
    check: A function of (final state, gold state) to use instead of comparing their keys.
    by: Row fields to break down by, such as platform; platform/data_type crosses two.
    groups: Labels without rows, such as {"platform": [...]}, one a reference.
    return_samples: Add `samples`, one dict a row, to the result.
    only_predicted: Leave out references without a prediction, instead of counting them wrong.
    ignore_extra: Leave out predictions that have no reference, and count them as `extra`.
    pair_by: How predictions find their references: position, question, or a key as COLUMN[,COLUMN][=GOLD_COLUMN]. By
        default, the way that fits.
    benchmark: Which benchmark the rows are, as NAME:CONFIG or a YAML file. Our data sets say so themselves.
    steps_column, success_column, reward_column, id_column, reference_column: The column of that field, if its name is
        not a usual one.

Returns a dict. Scores run from 0 to 100, and a figure that does not apply is left out:
    success_rate: The share of tasks that were solved within the step limit.
    eqa: Efficiency-Quality Area: the area under tasks solved against step budget spent. Early successes raise it.
    mean_steps: The mean number of steps. A missing episode, or one over the limit, counts as the limit.
    mean_reward: The mean reward, from 0 to 100. An episode over the step limit earns none.
    lost_to_limit: Episodes that succeeded, but only after the step limit. They count as failures.
    eqa_stepwise: EQA with the curve level between tasks, as the paper's equation has it.
    eqa_best_order: EQA if the tasks were taken in the most favourable order.
    eqa_worst_order: EQA if the tasks were taken in the least favourable order.
    eqa_inverse_steps: The mean of success divided by steps. It is not comparable with the paper's EQA.
    eqa_per_success: EQA as a share of the success rate: how early the successes came.
    correct: Rows that are right.
    total: Rows that were scored.
    missing: Rows without a prediction. They count as wrong.
    extra: Predictions without a reference, which `ignore_extra` left out.
    ci_low: The lower end of the 95% interval.
    ci_high: The upper end of the 95% interval.
    benchmark_total: Rows in the benchmark's release, or None. `total` is less for a part.
    by, warnings: The figures of each group of rows, and what to check.
    findings: Each warning's `message`, the `arguments` that it advises, and the `score` that they give.
    reading: The columns and the pairing that were used, and any arguments that were `inferred`.
    metric, benchmark: The metric's name, and the rows' NAME:CONFIG or None.
    settings, signature: The version and settings behind the number, as a dict and as one line.

Examples:
    >>> metric = evaluate.load("gui_eqa")
    >>> episodes = [(True, 5), (False, 15), (True, 10), (False, 15)]
    >>> result = metric.compute(predictions=[{"success": s, "steps": t} for s, t in episodes], max_steps=15)
    >>> result["success_rate"], round(result["eqa"], 4), round(result["eqa_stepwise"], 4)
    (50.0, 38.4059, 35.396)
"""


@evaluate.utils.file_utils.add_start_docstrings(_DESCRIPTION, _KWARGS_DESCRIPTION)
class GuiEqa(GuiMetric, evaluate.Metric):
    METRIC = EQA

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
        return score(EQA, predictions, references, **settings)
