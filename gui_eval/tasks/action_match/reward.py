"""The verdicts on step actions as a reward function."""

import numpy as np

from ...coordinates.boxes import Scale
from ...inputs.table import Table
from ...settings import picked
from ..reward import Reward, image_sizes, is_given
from .gold import BESIDE
from .judge import ActionVerdicts
from .metric import ACTION_MATCH
from .recording import ActionSettings


class _ActionReward(Reward):
    name, gold = "action_reward", 'an action such as {"type": "back"}'
    metric = ACTION_MATCH

    def gold_of(self, rows: Table) -> tuple[Table, list[int]]:
        usual = ("gt_action", "type") if self.column == "action" else ()
        if (name := next(filter(rows.names.__contains__, (self.column, *usual)), None)) is None:
            raise self.lacks_column(rows)
        beside = {field: cells for field in BESIDE if (cells := rows.get(field)) is not None}
        gold = Table.from_columns(beside | {"action": rows.column(name), "image_size": image_sizes(rows)}, rows.place)
        return gold, [row for row, cell in enumerate(rows.column(name)) if is_given(cell)]

    def value(self, verdicts: ActionVerdicts, kind: str) -> np.ndarray:
        return verdicts.judgement.type_correct if kind == "type" else verdicts.judgement.correct


def action_reward(
    model: str | None = None,
    *,
    protocol: str | None = None,
    scroll: str | None = None,
    prediction_format: str | None = None,
    prediction_scale: Scale | None = None,
    reference_scale: Scale | None = None,
    min_pixels: int | None = None,
    max_pixels: int | None = None,
    kind: str = "hit",
    column: str = "action",
) -> _ActionReward:
    """As `grounding_reward`, for step actions. A step that the protocol's figures skip is rewarded all the same.

    Args:
        model, protocol, scroll, prediction_format, prediction_scale, reference_scale, min_pixels, max_pixels:
            As in `score_actions`, but `model` or `prediction_scale` is required.
        kind: "hit" is 1.0 where the step is right, and "type" where its type is.
        column: The data set's column that holds the gold action. GUI-R1's three columns are found by their names.

    >>> action_reward(model="qwen3-vl")(completions=["press_back()", "wait()"], action=[{"type": "back"}] * 2)
    [1.0, 0.0]
    """
    return _ActionReward(picked(ActionSettings, locals()), kind, column).checked(("hit", "type"))
