"""The values that the first two stages give. `Cases`, `Verdicts` and `Result` are in `scoring/`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..benchmarks.declaration import Config
from ..errors import Finding
from ..inputs.joins import Pairing
from ..inputs.table import Table
from ..scoring.cases import Origins, Rounds
from ..scoring.metric import Metric, Reporting
from ..scoring.verdicts import Verdicts
from ..settings import Settings
from ..tasks.metrics import METRICS, Metrics
from .attempts import Attempts


@dataclass(frozen=True)
class Rows:
    """What a user has, with the columns as they were written."""

    # The predictions: one table, or one for each file.
    shards: Sequence[Table]
    # None where the predictions hold their own gold, or need none.
    gold: Table | None = None
    # Those that the rows may be of. A metric's own function gives only its own.
    metrics: Metrics = field(default_factory=lambda: METRICS)
    # The data set that was named for the rows.
    benchmark: Config | None = None
    # The benchmark whose loader read the references' file, and so has settled their columns, format and scale.
    read_as: Config | None = None
    # Where `gold` is just the rows that a model was asked: how many references there are in all.
    gold_total: int | None = None
    # Fills in the image sizes that a table lacks, from the screenshots.
    add_sizes: Callable[[Table], Table] | None = None


class Arrangement(NamedTuple):
    """Which prediction belongs to which reference."""

    # The ways that fit, of which the first is taken. They pair each row's first reply.
    pairings: Sequence[Pairing]
    # A row's further replies.
    attempts: Attempts | None = None
    rounds: Rounds | None = None
    # Set if the references came once for each reply, and were taken once for each row.
    origins: Origins | None = None
    findings: Sequence[Finding] = ()


class Asked(NamedTuple):
    """What the rows of `gui-eval run` say of how they were asked. Other rows say nothing."""

    # Entries of the result's `settings`, and its tokens and seconds.
    signature: Mapping[str, Any] = {}
    usage: Mapping[str, Any] = {}
    # How many rows were asked, if the references alone do not tell; and how many references there are in all.
    rows: int | None = None
    of_rows: int | None = None


@dataclass(frozen=True)
class Reading:
    """How the rows are read: by which metric, with which columns and settings, and paired in which way."""

    metric: Metric
    settings: Settings
    benchmark: Config | None
    arrangement: Arrangement
    asked: Asked
    findings: tuple[Finding, ...]
    # The keywords that an argument, a replies file or the benchmark gives. The others have their defaults.
    stated: frozenset[str]

    @property
    def pairing(self) -> Pairing:
        return self.arrangement.pairings[0]

    @property
    def reporting(self) -> Reporting:
        return (self.benchmark or self.metric).reporting

    def paired_by(self, pairing: Pairing) -> "Reading":
        return replace(self, arrangement=self.arrangement._replace(pairings=[pairing]))


class Judged(NamedTuple):
    """All that `report` takes."""

    reading: Reading
    verdicts: Verdicts
    findings: Sequence[Finding]
    # Figures that come from outside the pipeline, such as `file_agreement`.
    figures: Mapping[str, float] = {}
    # The arguments that the audit has added to the caller's.
    inferred: Mapping[str, object] = {}
