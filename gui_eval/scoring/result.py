"""The result of a run. Tables, comparisons and pages read nothing else."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .breakdowns import breakdown_of_samples, groups_of
from .figures import Figures
from .matching import counted
from .metric import Metric, Reporting


@dataclass(frozen=True)
class Result(Mapping[str, Any]):
    """Reads as the dict that a caller in Python gets, and knows how its metric and its benchmark are shown."""

    content: Figures
    metric: Metric
    reporting: Reporting
    # In tables and on pages.
    name: str = ""
    # The keys of the samples that are labels.
    labels: Sequence[str] = ()
    # For the labels that the metric gives, their values in order.
    label_orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # How its files were taken, where that may surprise.
    remarks: Sequence[str] = ()

    def __getitem__(self, key: str) -> Any:
        return self.content[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.content)

    def __len__(self) -> int:
        return len(self.content)

    def named(self, name: str) -> "Result":
        return replace(self, name=name)

    def with_keys(self, **keys: Any) -> "Result":
        return replace(self, content={**self.content, **keys})

    @property
    def gap(self) -> str:
        """Says so if the run is incomplete; else empty."""
        if self["complete"]:
            return ""
        if not self["missing"]:
            return "Incomplete: some rows lack their later replies"
        return f"Incomplete: no reply to {self['missing']:,} of {self['total'] + self.get('skipped', 0):,} rows"

    @property
    def part(self) -> str:
        """Says so if the rows are fewer than their benchmark has; else empty."""
        rows, whole = rows_of(self), self["benchmark_total"] or 0
        return f"A part of the benchmark: {rows:,} of {whole:,} rows." if rows < whole else ""

    @property
    def caveats(self) -> list[str]:
        """What has to stand wherever the headline does."""
        return list(filter(None, [self.gap and f"{self.gap}.", self.part]))

    def with_breakdowns(self, fields: Iterable[str]) -> "Result":
        """Adds those that the result lacks and its samples have labels for. Their only score is the headline."""
        by = dict(self["by"])
        # Rows of which there is no sample would be in no group.
        has_every_row = len(self.get("samples", ())) >= rows_of(self) * (self["settings"].get("attempts") or 1)
        for name in fields:
            if name not in by and has_every_row:
                (samples,) = counted(self["samples"])
                if groups := groups_of(samples, name):
                    by[name] = breakdown_of_samples(self.metric, self, samples, groups)
        return self.with_keys(by=by)


def rows_of(result: Figures) -> int:
    """`total` is less where rows are skipped, and more with several attempts."""
    return result["settings"].get("rows", result["total"])


def is_chosen_part(result: Figures) -> bool:
    """Whether the user left rows out: with `only_predicted`, or with a run's limit or shard."""
    return bool(result["settings"].get("only_predicted") or result["settings"].get("part"))


def missing_remark(missing: int, total: int) -> str:
    return f"{missing:,} of {total:,} rows are missing a prediction and count as wrong."
