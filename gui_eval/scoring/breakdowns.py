"""The figures of a set of rows, with the headline's interval. Every breakdown is computed here."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from ..errors import InputError
from ..inputs.labels import UNKNOWN, Labels, cluster_codes
from ..inputs.ordering import natural_key
from .figures import Figures, Sample
from .intervals import score_interval
from .metric import Metric
from .verdicts import Selection, Verdicts, count, percent

Breakdown = dict[str, dict[str, float]]


def headline_figures(
    headline: str, scores: np.ndarray, correct: np.ndarray, clusters: np.ndarray | None
) -> dict[str, float]:
    """The headline of some rows, under its key, with its counts and its interval."""
    score, (low, high) = percent(scores), score_interval(scores, clusters)
    counts = {"correct": count(correct), "total": len(correct)}
    return {headline: score, **counts, "ci_low": min(low, score), "ci_high": max(high, score)}


def figures_of_rows(headline: str, verdicts: Verdicts, rows: Selection) -> dict[str, float]:
    kept, clusters = verdicts.kept(rows), verdicts.cases.clusters
    own_clusters = None if clusters is None else clusters[kept]
    figures = headline_figures(headline, verdicts.scores[kept], verdicts.correct[kept], own_clusters)
    return figures | verdicts.figures(rows)


def breakdown(headline: str, verdicts: Verdicts, labels: Labels) -> Breakdown:
    """The figures of each label's rows. A label none of whose rows count is left out."""
    return {
        label: figures_of_rows(headline, verdicts, rows)
        for label, rows in labels.groups().items()
        if verdicts.counted is None or verdicts.counted[rows].any()
    }


def labels_asked_for(verdicts: Verdicts, names: Sequence[str]) -> dict[str, Labels]:
    """A name that the rows lack is an error."""
    found = labels_present(verdicts, names)
    for name in names:
        if name not in found:
            cases = verdicts.cases
            fields = dict.fromkeys([*cases.gold.names, *cases.answers.names, *cases.groups, *verdicts.own_labels])
            raise InputError(f"Cannot break down by {name!r}. The rows have: {', '.join(map(str, fields))}.")
    return found


def labels_present(verdicts: Verdicts, names: Sequence[str]) -> dict[str, Labels]:
    return {name: labels for name in names if (labels := verdicts.labels(name))}


# A saved result has only its samples. They give the headline of any set of rows, but no other figure.


def figures_of_samples(metric: Metric, result: Figures, samples: Sequence[Sample]) -> dict[str, float]:
    correct = np.array([sample["correct"] for sample in samples], dtype=bool)
    return headline_figures(metric.headline, scores_of(metric, result, samples), correct, clusters_of(metric, samples))


def breakdown_of_samples(
    metric: Metric, result: Figures, samples: Sequence[Sample], groups: Mapping[str, list[int]]
) -> Breakdown:
    return {label: figures_of_samples(metric, result, [samples[at] for at in rows]) for label, rows in groups.items()}


def groups_of(rows: Sequence[Sample], field: str) -> dict[str, list[int]] | None:
    """The positions of each label's samples, in natural order. None if the samples lack the label."""
    parts = [field] if field in rows[0] else field.split("/")
    if not all(part in rows[0] for part in parts):
        return None
    groups = defaultdict(list)
    for at, row in enumerate(rows):
        for labels in product(*(labels_of(row, part) for part in parts)):
            groups[labels].append(at)
    return {
        "/".join(labels): groups[labels] for labels in sorted(groups, key=lambda labels: [*map(natural_key, labels)])
    }


def labels_of(row: Sample, field: str) -> list[str]:
    """The groups that a row counts in."""
    label = row[field]
    return list(map(str, label)) if isinstance(label, list) else [UNKNOWN if label is None else str(label)]


def scores_of(metric: Metric, result: Figures, rows: Sequence[Sample]) -> np.ndarray:
    """Each row's share of the headline, in 0-1."""
    return np.array([metric.samples.credit(row, result["settings"]) for row in rows], dtype=float)


def clusters_of(metric: Metric, rows: Sequence[Sample]) -> np.ndarray | None:
    """The attempts at one row belong together, even without a screenshot's name."""
    labels = [row.get(metric.fields.cluster) for row in rows]
    return cluster_codes(
        [
            f"\0{row['row']}" if label in (None, UNKNOWN) and "attempt" in row else label
            for row, label in zip(rows, labels, strict=True)
        ]
    )
