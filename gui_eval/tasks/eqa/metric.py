"""The declaration of gui_eqa: its figures, its fields, and how its samples are shown."""

from typing import Annotated

from ...inputs.fields import Fields
from ...inputs.table import Table
from ...scoring.figures import Figure, Figures, ResultKeys, Sample
from ...scoring.metric import Metric, Reporting, SampleView
from .judge import EqaSettings, judge_eqa


class EqaResult(ResultKeys, total=False):
    success_rate: Annotated[
        float, Figure("The share of tasks that were solved within the step limit.", "headline", "Success rate", "SR")
    ]
    eqa: Annotated[
        float | None,
        Figure(
            "Efficiency-Quality Area: the area under tasks solved against step budget spent. Early successes raise it.",
            "second",
            "EQA",
            "EQA",
        ),
    ]
    mean_steps: Annotated[
        float,
        Figure("The mean number of steps. A missing episode, or one over the limit, counts as the limit.", "column"),
    ]
    mean_reward: Annotated[float, Figure("The mean reward, from 0 to 100. An episode over the step limit earns none.")]
    lost_to_limit: Annotated[
        int, Figure("Episodes that succeeded, but only after the step limit. They count as failures.")
    ]
    eqa_stepwise: Annotated[
        float, Figure("EQA with the curve level between tasks, as the paper's equation has it.", "detail")
    ]
    eqa_best_order: Annotated[float, Figure("EQA if the tasks were taken in the most favourable order.", "detail")]
    eqa_worst_order: Annotated[float, Figure("EQA if the tasks were taken in the least favourable order.", "detail")]
    eqa_inverse_steps: Annotated[
        float, Figure("The mean of success divided by steps. It is not comparable with the paper's EQA.", "detail")
    ]
    eqa_per_success: Annotated[
        float, Figure("EQA as a share of the success rate: how early the successes came.", "detail")
    ]


def _credit(sample: Sample, settings: Figures) -> float:
    return sample["reward"] if settings.get("partial_credit") and not sample["correct"] else sample["correct"]


def _claim(episodes: Table, _: Table) -> int:
    if any(map(episodes.columns_for, ("steps", "actions", "final_state"))):
        return 4
    return int(any(map(episodes.columns_for, ("success", "reward"))) and not episodes.columns_for("prediction"))


EQA = Metric(
    name="gui_eqa",
    fields=Fields(
        ("steps", "actions", "success", "reward", "final_state"),
        "gold_state",
        key=("id", "platform"),
        structures=("final_state", "gold_state"),
        nameable=("steps", "success", "reward"),
    ),
    judge=judge_eqa,
    result=EqaResult,
    settings=EqaSettings,
    samples=SampleView(
        credit=_credit,
        outcome=lambda sample: "" if sample["steps"] is None else f"{sample['steps']} steps",
        praise=lambda sample: "Solved." if sample["steps"] is None else f"Solved in {sample['steps']:,} steps.",
        correct_word="fully solved",
    ),
    reporting=Reporting(table=("platform",), table_figures=("success_rate", "eqa")),
    claim=_claim,
    predictions_doc="Episodes: dicts with `steps` (or `actions`) and `success`, `reward` or `final_state`; perhaps "
    "`id` and `platform`. None is a crashed episode.",
    references_doc="Optional rows for the tasks, with `gold_state` where episodes have a `final_state`.",
)
