"""Verdicts -> a record of the run that stands without its files: all that a table or a page shows."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..catalog.benchmarks import CONFIGS, declared_config
from ..errors import InputError, brief
from ..rows.cells import is_absent
from ..rows.containers import to_plain
from ..rows.inputs import IMAGE_COLUMNS
from ..rows.table import Column
from ..scoring.comparison import other_rules, paired_with
from ..scoring.digests import are_same_rows
from ..scoring.metric import Figures, Metric, Reporting
from ..scoring.metrics import METRICS, Metrics
from ..scoring.summary import breakdown, breakdowns, plot_data, samples, summarise
from ..scoring.verdicts import Verdicts

_LABEL_FIELDS = ("platform", "app_name", "data_type")
_OTHER_FIELDS = (
    *("id", "question", "prediction", "image_path", "image_size"),
    *("bbox", "answer", "description", "options", "success", "polygon"),
)
_LONGEST_LABEL, _MOST_LABELS = 60, 300
# Seeds may differ in these settings.
_INCIDENTAL = ("version", "interval", "rows", "digest", "seed", "unseeded_recipe", "model_digest")


class Record(NamedTuple):
    name: str
    # A result dict. Its samples, if it has any, may hold what `full_samples` adds.
    result: Figures
    metric: Metric
    reporting: Reporting
    # The keys of the samples that are labels.
    labels: Sequence[str] = ()
    # For the labels that the metric gives, their values in order.
    label_orders: Mapping[str, Sequence[str]] = {}
    # How its files were taken, where that may surprise.
    remarks: Sequence[str] = ()

    @classmethod
    def of(cls, result: Figures, name: str = "", metrics: Metrics = METRICS) -> "Record":
        """A result names its metric and its benchmark, whose declarations say how to show it."""
        if result["metric"] not in metrics:
            raise InputError(f"This release lacks the metric {brief(result['metric'])}. Upgrade gui-eval.")
        metric = metrics[result["metric"]]
        declared = result.get("benchmark_declaration")
        config = declared_config(declared, metrics) if declared else CONFIGS.get(result["benchmark"])
        fields = dict.fromkeys("/".join((*result["by"], *metric.samples.run_labels)).split("/"))
        labels = [field for field in fields if field != "status" and field in (result.get("samples") or [{}])[0]]
        return cls(name, result, metric, (config or metric).reporting, labels)

    @property
    def part(self) -> str:
        """Says so if the rows are fewer than their benchmark has."""
        config = CONFIGS.get(self.result["benchmark"])
        whole = self.result.get("benchmark_total", config and config.release_rows) or 0
        rows = rows_of(self.result)
        return f"A part of the benchmark: {rows:,} of {whole:,} rows." * (rows < whole)


def rows_of(result: Figures) -> int:
    """`total` is less where rows are skipped, and more with several attempts."""
    return result["settings"].get("rows", result["total"])


def unlike(metric: Metric, result: Figures, usual: Figures) -> str:
    """What keeps a result from being compared with another; empty if nothing does."""
    if rows_of(result) != rows_of(usual):
        return f"{rows_of(result):,} rows instead of {rows_of(usual):,}"
    own, other = (each["settings"].get("attempts") or 1 for each in (result, usual))
    if own != other:
        return f"attempts {own} instead of {other}"
    if "samples" in result and "samples" in usual:
        try:
            paired_with(metric, usual["samples"], result["samples"])
        except InputError:
            return "other rows or other gold"
    elif all("digest" in each["settings"] for each in (result, usual)):
        if not have_same_rows(result, usual):
            return "other rows or other gold"
    else:
        for name in result["by"].keys() & usual["by"].keys():
            sizes = [{label: group["total"] for label, group in each["by"][name].items()} for each in (result, usual)]
            if sizes[0] != sizes[1] and not depends_on_replies(metric, name):
                return "other rows"
    return other_rules(metric, result, usual)


def have_same_rows(result: Figures, other: Figures) -> bool:
    digests = [each["settings"].get("digest") for each in (result, other)]
    return all(digests) and result["metric"] == other["metric"] and are_same_rows(*digests)


def depends_on_replies(metric: Metric, breakdown: str) -> bool:
    """Its groups are outcomes, so their sizes tell something and their scores do not."""
    return not {*breakdown.lower().split("/")}.isdisjoint(("status", *metric.samples.run_labels))


def way_of(result: Figures) -> dict[str, Any]:
    """The settings that the seeds of a run share."""
    settings = result["settings"]
    way = {key: value for key, value in settings.items() if key not in _INCIDENTAL}
    return way | ({"recipe": settings["unseeded_recipe"]} if "unseeded_recipe" in settings else {})


def why_not_seeds(metric: Metric, result: Figures, first: Figures) -> str:
    """What keeps a result from being averaged with another; empty if nothing does."""
    own, other = way_of(result), way_of(first)
    keys = [key for key in other | own if own.get(key) != other.get(key)]
    settings = ", ".join(f"{key} {own.get(key)} instead of {other.get(key)}" for key in keys)
    if fault := unlike(metric, result, first) or settings:
        return fault
    # Without samples, the missing rows are taken to be different ones.
    one_only = result.get("missing", 0) + first.get("missing", 0)
    either = first["total"]
    if "samples" in result and "samples" in first:
        pairs = zip(first["samples"], paired_with(metric, first["samples"], result["samples"]), strict=True)
        answers = [sum(sample["status"] != "missing" for sample in pair) for pair in pairs]
        one_only, either = answers.count(1), len(answers) - answers.count(0)
    return "answers to other rows" if one_only and 2 * one_only >= either else ""


def summary_of(verdicts: Verdicts, name: str = "") -> Record:
    """Holds the result as a caller in Python gets it."""
    return Record(name, summarise(verdicts), verdicts.metric, verdicts.setup.reporting)


def record_of(verdicts: Verdicts, name: str, result: Figures | None = None) -> Record:
    """Has the benchmark's usual breakdowns and those of its paper's table, besides any that were asked for."""
    result = result or summarise(verdicts)
    reporting, by = verdicts.setup.reporting, dict(result["by"])
    for field in (*reporting.by, *reporting.table):
        if field not in by and (labels := verdicts.labels(field)):
            by[field] = breakdown(verdicts, labels)
    rows, label_names = full_samples(verdicts)
    plot = {"plot": found} if (found := plot_data(verdicts)) else {}
    orders = {field: labels.names for field in verdicts.own_labels if (labels := verdicts.labels(field))}
    return Record(name, {**result, "by": by, "samples": rows, **plot}, verdicts.metric, reporting, label_names, orders)


def full_samples(verdicts: Verdicts) -> tuple[list[dict[str, Any]], list[str]]:
    """The samples, each with every label; and the names of the labels."""
    rows = samples(verdicts)
    asked = [part for field in breakdowns(verdicts) for part in (field, *field.split("/"))]
    taken = {"id", "correct", "status", "reason", *verdicts.details()}
    labelled = [*(name for name in asked if name not in taken), *verdicts.own_labels]
    names = [name for name in dict.fromkeys(labelled) if name in rows[0]]
    for name in _label_fields(verdicts):
        if name not in rows[0] and (labels := verdicts.labels(name)):
            names.append(name)
            for row, label in zip(rows, labels.per_row(), strict=True):
                row[name] = label
    return rows, names


def _label_fields(verdicts: Verdicts) -> list[str]:
    """The declared labels, and any other column of the references whose short texts repeat."""
    gold, reporting = verdicts.batch.gold, verdicts.setup.reporting
    crossed = (
        *breakdowns(verdicts),
        *reporting.by,
        *reporting.table,
        *verdicts.batch.groups,
        *_LABEL_FIELDS,
    )
    declared = [part for field in crossed for part in field.split("/")]
    taken = {name for field in (*declared, *_OTHER_FIELDS) for name in gold.columns_for(field)} | {*IMAGE_COLUMNS}
    others = [name for name in gold.names if isinstance(name, str) and name not in taken]
    return [*declared, *(name for name in others if _holds_labels(gold.column(name)))]


def _holds_labels(column: Column) -> bool:
    distinct, count = set(), 0
    for cell in map(to_plain, column):
        for label in cell if isinstance(cell, list) else () if is_absent(cell) else (cell,):
            if not isinstance(label, str) or len(label) > _LONGEST_LABEL:
                return False
            distinct.add(label)
            count += 1
    return 1 < len(distinct) <= min(_MOST_LABELS, count / 2)
