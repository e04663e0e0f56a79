"""A metric's judge as a reward function, so that training and evaluation cannot drift apart."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from ..coordinates.boxes import read_scale
from ..coordinates.convention import resolve_convention
from ..errors import InputError, Option, ScaleWarning, brief, require_choice
from ..inputs.cells import is_absent, to_structure
from ..inputs.table import Table, numbered
from ..inputs.values import IMAGE_COLUMNS, as_column, as_table
from ..scoring.cases import Cases
from ..scoring.metric import Metric
from .screens import WAYS_TO_SIZES

_Own = TypeVar("_Own", bound="Reward")

_PLACE = numbered("The batch")
# A reward has none of the metric's ways to be given sizes.
_SIZES = "each row an `image_size` or one decoded `image`"


@dataclass
class Reward:
    """An object and not a closure, so that it can be pickled for worker processes."""

    name: ClassVar[str]
    metric: ClassVar[Metric]
    # What a row's gold has to be.
    gold: ClassVar[str]

    settings: Any
    kind: str
    column: str

    def gold_of(self, rows: Table) -> tuple[Table, list[int]]:
        """The references, and the rows that have one. They carry no ids, since a trainer repeats each prompt."""
        raise NotImplementedError

    def value(self, verdicts: Any, kind: str) -> np.ndarray:
        raise NotImplementedError

    @property
    def __name__(self) -> str:
        """TRL logs a reward under this name, so two kinds must not share one."""
        return self.name + ("" if self.kind == "hit" else f"_{self.kind}")

    def __call__(self, prompts: Any = None, completions: Any = None, **columns: Any) -> list[float | None]:
        """TRL's signature. A row without gold gets None, which leaves it to the other reward functions."""
        answers = as_table(prompts if completions is None else completions, "completions", "prediction")

        def read(name: str) -> Any:
            column = as_column(columns[name], name)
            if len(column) != len(answers):
                raise InputError(f"`{name}` has {len(column)} entries for {len(answers)} completions. Give one each.")
            return column

        return self._rewards(answers, Table(columns, read, len(answers), _PLACE))

    def verl(self, data_source: Any, solution_str: str, ground_truth: Any, extra_info: Any = None, **_: Any) -> float:
        """verl's `compute_score`. The gold is a shape or a row; `extra_info` may hold the row's other columns."""
        row = {**(extra_info or {}), **self._as_row(ground_truth)}
        return self._required(self._rewards(*_tables([solution_str], [row])), [ground_truth])[0]

    def easyr1(self, reward_inputs: Any, **_: Any) -> Any:
        """EasyR1's `compute_score`, for a batch or for one input. `accuracy` is the hit, whatever the kind."""
        if isinstance(reward_inputs, Mapping):
            return self.easyr1([reward_inputs])[0]
        golds = [given["ground_truth"] for given in reward_inputs]
        tables = _tables([given["response"] for given in reward_inputs], [self._as_row(gold) for gold in golds])
        scores = self._required(self._measure(*tables, [self.kind, "hit"]), golds)
        return [{"overall": overall, "accuracy": hit} for overall, hit in scores]

    def _rewards(self, answers: Table, rows: Table) -> list[float | None]:
        return [values and values[0] for values in self._measure(answers, rows, [self.kind])]

    def _measure(self, answers: Table, rows: Table, kinds: Sequence[str]) -> list[Any]:
        """For each row, its reward of each kind; None if it has no gold."""
        gold, kept = self.gold_of(rows)
        if not kept:
            return [None] * len(rows)
        # No warning is raised, since a batch of exploring samples says nothing about the convention.
        cases = Cases.of(self.metric.fields, answers.take(kept), gold.take(kept))
        try:
            verdicts = self.metric.judge(cases, self.settings)
            if verdicts.refusal:
                raise verdicts.refusal
        except InputError as error:
            raise InputError(*(_SIZES if part is WAYS_TO_SIZES else part for part in error.message.parts)) from None
        values = np.column_stack([self.value(verdicts, kind) for kind in kinds]).astype(float).tolist()
        return list(map(dict(zip(kept, values, strict=True)).get, range(len(rows))))

    def _as_row(self, ground_truth: Any) -> Mapping[str, Any]:
        """A trainer's one cell of gold holds the gold or a whole row, and either may be written as JSON."""
        value = to_structure(ground_truth)
        return value if isinstance(value, Mapping) else {self.column: value}

    def _required(self, rewards: list[Any], golds: Sequence[Any]) -> list[Any]:
        """Only TRL can leave a row to other reward functions."""
        if None in rewards:
            raise InputError(
                f"The ground truth {brief(golds[rewards.index(None)])} holds no gold. Give {self.gold}; "
                "and send rows of other tasks to another function."
            )
        return rewards

    def lacks_column(self, rows: Table) -> InputError:
        return InputError(
            f"The reward needs a `{self.column}` column in the data set, but got only: {', '.join(rows.names)}. "
            "Name the gold's with ",
            Option("column"),
            ".",
        )

    def checked(self: _Own, kinds: Collection[str]) -> _Own:
        """Now, and not after the model has loaded and the first batch has been sampled."""
        given = self.settings
        preset, convention = resolve_convention(given)
        if convention.scale is None:
            raise InputError(f"{self.name} needs a model or a prediction_scale: a batch is too small to settle one.")
        require_choice("kind", self.kind, kinds)
        if not isinstance(self.column, str):
            raise InputError(Option("column", self.column), " must be the name of a column.")
        if given.reference_scale is not None:
            read_scale("reference_scale", given.reference_scale)
        if preset and preset.warning and given.prediction_scale is None:
            warnings.warn(ScaleWarning(preset.warning), stacklevel=3)
        return self


def _tables(replies: list[Any], rows: Sequence[Mapping[str, Any]]) -> tuple[Table, Table]:
    return Table.from_columns({"prediction": replies}, _PLACE), Table.from_rows(rows, _PLACE)


def is_given(cell: Any) -> bool:
    value = to_structure(cell)
    return not is_absent(value) and value != []


def image_sizes(rows: Table) -> list[Any]:
    stated = rows.get("image_size")
    pictures = [rows.column(name) for name in IMAGE_COLUMNS if name in rows.names]
    return [
        stated[row] if stated is not None and is_given(stated[row]) else _size_of([each[row] for each in pictures])
        for row in range(len(rows))
    ]


def _size_of(cells: list[Any]) -> tuple[int, int] | None:
    """Of a row's decoded images. If they differ in size, nothing says which of them the click is on."""
    images = [image for cell in cells for image in (cell if isinstance(cell, (list, tuple)) else [cell])]
    sizes = {(image.width, image.height) for image in images if hasattr(image, "width")}
    return sizes.pop() if len(sizes) == 1 else None
