"""The one list of the built-in metrics, and finding a metric by its name or by a file's columns."""

from collections.abc import Mapping

from ..errors import InputError, Option, require_choice
from ..inputs.table import Table
from ..scoring.metric import Metric
from ..settings import keywords_of
from .action_match.metric import ACTION_MATCH
from .eqa.metric import EQA
from .exact_match.metric import EXACT_MATCH
from .grounding.metric import GROUNDING
from .referring.metric import REFERRING

Metrics = Mapping[str, Metric]

METRICS: Metrics = {metric.name: metric for metric in (GROUNDING, REFERRING, EXACT_MATCH, EQA, ACTION_MATCH)}


def find_metric(name: str | Metric, metrics: Metrics = METRICS) -> Metric:
    """By its name, with or without `gui_`."""
    if isinstance(name, Metric):
        return name
    return metrics.get(f"gui_{name}") or metrics[require_choice("metric", name, metrics)]


def detect_metric(answers: Table, gold: Table, metrics: Metrics = METRICS) -> Metric:
    """The metric with the strongest claim to the columns. Where two tie or none has any, the caller has to name one."""
    claims = {name: metric.claim(answers, gold) for name, metric in metrics.items()}
    strongest = max(claims.values())
    best, *tied = (metrics[name] for name, claim in claims.items() if claim == strongest)
    if strongest and not tied:
        return best
    remedy = "Name" if gold.columns_for("bbox") else "Give references with a bbox, an answer or a description, or name"
    raise InputError(
        f"{gold.place(0)}: the columns ({', '.join(map(str, gold.names[:30]))}) do not tell the metric. "
        f"{remedy} it with ",
        Option("metric"),
        f": one of {', '.join(name.removeprefix('gui_') for name in metrics)}.",
    )


def column_keywords(metrics: Metrics) -> list[str]:
    return list(dict.fromkeys(name for metric in metrics.values() for name in metric.fields.column_keywords))


def scoring_keywords(metrics: Metrics) -> list[str]:
    """The keywords that any of the metrics takes."""
    return [*keywords_of(*(metric.settings for metric in metrics.values())), *column_keywords(metrics)]
