"""Connects a metric to `evaluate`, without the coercion that its base class applies to inputs."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import datasets
import evaluate

from ..coordinates.presets import find_preset
from ..errors import InputError, brief
from ..pipeline.read import read_values
from ..scoring.metric import Metric
from ..tasks.metrics import METRICS
from .batches import StoredBatch, decode_batches, encode_batch

# Typed columns would round numbers to float32, turn lists into text and drop keys, so each batch is stored as JSON.
FEATURES = datasets.Features({"predictions": datasets.Value("string"), "references": datasets.Value("string")})

_PER_ROW_KEYWORDS = ("image_sizes", "groups")


class GuiMetric:
    """Goes before `evaluate.Metric` among a metric's bases.

    It is no subclass itself, since `evaluate` takes the first subclass that it finds in a script for the metric.
    """

    # A script gives these two, and `_info`.
    METRIC: ClassVar[Metric]
    _compute: Callable[..., dict[str, Any]]

    num_process: ClassVar[int]
    process_id: ClassVar[int]
    writer: Any
    # Rows that were gathered for a compute() that failed. They are kept for the next one.
    _held: tuple[StoredBatch, ...] = ()

    def __init__(self, config_name: str | None = None, *positional: Any, **keywords: Any) -> None:
        """Takes compute()'s settings as its defaults, which the base class would drop without a word."""
        of_base = inspect.signature(evaluate.EvaluationModule.__init__).parameters
        self._defaults = {name: keywords.pop(name) for name in list(keywords) if name not in of_base}
        if config_name not in (None, "default"):
            if self._defaults.setdefault("model", config_name) != config_name:
                raise InputError(f"The config name {brief(config_name)} is the model, so leave out model=.")
            try:
                # The name becomes a folder's, which a Hub id cannot be.
                config_name = find_preset(config_name).name
            except InputError as error:
                raise InputError("A metric's config name is the model: ", error.message) from None
        elif self._defaults.get("model") is not None:
            find_preset(self._defaults["model"])
        self.METRIC.read_settings(self._defaults, METRICS.values())
        super().__init__(config_name, *positional, **keywords)  # type: ignore[call-arg]

    def _build_data_dir(self) -> str:
        """The base class makes its cache folder at once. Where it cannot, one process can do without."""
        try:
            return super()._build_data_dir()  # type: ignore[misc]
        except OSError:
            if self.num_process > 1:
                raise
            self.keep_in_memory = True
            return ""

    def compute(self, predictions: Any = None, references: Any = None, **keywords: Any) -> dict[str, Any] | None:
        """Score the given rows, after any that were added. Of several processes, only the first gets the result."""
        if self.num_process == 1 and self.writer is None and not self._held:
            return self._compute(predictions=predictions, references=references, **self._defaults | keywords)
        pending = []
        if predictions is not None or references is not None:
            per_row = {name: keywords.pop(name) for name in _PER_ROW_KEYWORDS if name in keywords}
            pending = [self._encode(predictions, references, per_row)]
        if self.num_process > 1 and not (self._held and self.writer is None):
            # Even a process without rows has to write its file, which the first process waits for.
            self._store(pending)
            pending = []
        if self.writer is not None:
            self._held += self._gather()
        if self.process_id != 0:
            return None
        result = self._score_batches([*self._held, *pending], keywords)
        self._held = ()
        return result

    def _score_batches(self, batches: list[StoredBatch], keywords: dict[str, Any]) -> dict[str, Any]:
        rows, groups = decode_batches(batches, self.METRIC)
        # The default sizes went into the rows, where they cannot override those that came with a batch.
        keywords = self._defaults | {"image_sizes": None} | keywords
        given = keywords.get("groups") or {}
        keywords["groups"] = groups | dict(given) if isinstance(given, Mapping) else given
        return self._compute(predictions=rows, references=None, **keywords)

    def add_batch(self, predictions: Any = None, references: Any = None, **per_row: Any) -> None:
        """Keep rows for a later compute(). Takes `image_sizes` and `groups` too; settings go to compute()."""
        is_empty = predictions is not None and all(map(_is_empty, (predictions, references)))
        self._store([] if is_empty else [self._encode(predictions, references, per_row)])

    def add(self, prediction: Any = None, reference: Any = None, **per_row: Any) -> None:
        """Keep one row for a later compute(). Takes its `image_size` and its labels as `groups` too."""
        # `evaluate.combine` passes one row under the plural names.
        prediction, reference = per_row.pop("predictions", prediction), per_row.pop("references", reference)
        if (size := per_row.pop("image_size", per_row.get("image_sizes"))) is not None:
            per_row["image_sizes"] = [size]
        if isinstance(per_row.get("groups"), Mapping):
            per_row["groups"] = {name: [label] for name, label in per_row["groups"].items()}
        self.add_batch([prediction], None if reference is None else [reference], **per_row)

    def _encode(self, predictions: Any, references: Any, per_row: dict[str, Any]) -> StoredBatch:
        for keyword in per_row:
            if keyword not in _PER_ROW_KEYWORDS:
                raise InputError(f"add() and add_batch() do not take {keyword!r}. Settings go to compute().")
        per_row = {"image_sizes": self._defaults.get("image_sizes")} | per_row
        settings = self.METRIC.read_settings(self._defaults | per_row, METRICS.values())
        return encode_batch(read_values(self.METRIC, predictions, references), self.METRIC.fields, settings)

    def _store(self, batches: list[StoredBatch]) -> None:
        columns = {"predictions": [batch[0] for batch in batches], "references": [batch[1] for batch in batches]}
        super().add_batch(**columns)  # type: ignore[misc]

    def _gather(self) -> tuple[StoredBatch, ...]:
        """Has the base class collect every process's rows and release its files, which it skips if scoring fails."""
        vars(self)["_compute"] = lambda predictions, references: tuple(zip(predictions, references, strict=True))
        try:
            return super().compute() or ()  # type: ignore[misc]
        finally:
            del self._compute


def _is_empty(side: Any) -> bool:
    return side is None or (hasattr(side, "__len__") and not len(side))
