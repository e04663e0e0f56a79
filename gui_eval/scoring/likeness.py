"""Whether two results may be ranked together, or averaged as seeds."""

from typing import Any

from ..errors import InputError
from .digests import are_same_rows
from .figures import Figures
from .matching import paired_with
from .metric import Metric
from .result import rows_of

# Seeds may differ in these settings.
_INCIDENTAL = ("version", "interval", "rows", "digest", "seed", "unseeded_recipe", "model_digest")


def unlike(metric: Metric, result: Figures, usual: Figures) -> str:
    """What keeps a result from being compared with another; empty if nothing does."""
    if rows_of(result) != rows_of(usual):
        return f"{rows_of(result):,} rows instead of {rows_of(usual):,}"
    own, other = (each["settings"].get("attempts") or 1 for each in (result, usual))
    if own != other:
        return f"attempts {own} instead of {other}"
    return _other_rows(metric, result, usual) or other_rules(metric, result, usual)


def _other_rows(metric: Metric, result: Figures, usual: Figures) -> str:
    """Tells by the best evidence that both results have: their samples, their digests, or the sizes of their groups."""
    if "samples" in result and "samples" in usual:
        try:
            paired_with(metric, usual["samples"], result["samples"])
        except InputError:
            return "other rows or other gold"
        return ""
    if "digest" in result["settings"] and "digest" in usual["settings"]:
        return "" if have_same_rows(result, usual) else "other rows or other gold"
    for name in result["by"].keys() & usual["by"].keys():
        if _group_sizes(result, name) != _group_sizes(usual, name) and not depends_on_replies(metric, name):
            return "other rows"
    return ""


def _group_sizes(result: Figures, name: str) -> dict[str, int]:
    return {label: group["total"] for label, group in result["by"][name].items()}


def have_same_rows(result: Figures, other: Figures) -> bool:
    digests = [each["settings"].get("digest") for each in (result, other)]
    return all(digests) and result["metric"] == other["metric"] and are_same_rows(*digests)


def depends_on_replies(metric: Metric, breakdown: str) -> bool:
    """Its groups are outcomes, so their sizes tell something and their scores do not."""
    return not {*breakdown.lower().split("/")}.isdisjoint(("status", *metric.samples.run_labels))


def _way_of(result: Figures) -> dict[str, Any]:
    """The settings that the seeds of a run share."""
    settings = result["settings"]
    way = {key: value for key, value in settings.items() if key not in _INCIDENTAL}
    return way | ({"recipe": settings["unseeded_recipe"]} if "unseeded_recipe" in settings else {})


def why_not_seeds(metric: Metric, result: Figures, first: Figures) -> str:
    """What keeps a result from being averaged with another; empty if nothing does."""
    own, other = _way_of(result), _way_of(first)
    keys = [key for key in other | own if own.get(key) != other.get(key)]
    settings = ", ".join(f"{key} {own.get(key)} instead of {other.get(key)}" for key in keys)
    # Two shards that were each scored against all the references lack at least half of them.
    are_shards = min(result.get("missing", 0), first.get("missing", 0)) >= first["total"] // 2 > 0
    return unlike(metric, result, first) or settings or ("answers to other rows" if are_shards else "")


def other_rules(metric: Metric, result: Figures, usual: Figures) -> str:
    """How a run's rules differ from another's; empty if they do not."""
    pairs = ((key, result["settings"].get(key), usual["settings"].get(key)) for key in metric.rules)
    return ", ".join(f"{key} {own} instead of {other}" for key, own, other in pairs if own != other)
