"""What the apps show of a verdict and of a run, as HTML."""

import base64
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import InputError, Option
from ..pipeline.report import report_whole
from ..pipeline.values import Judged
from ..report import tables
from ..report.page import plot_of
from ..scoring.figures import Figure, Figures, Sample
from ..scoring.result import Result
from .card import call_snippet, macro, render

_MISSES_SHOWN, _LONGEST_TEXT = 20, 300
# How much of a reply is shown on either side of what was read.
_CONTEXT_OF_ONE, _CONTEXT_OF_MANY = 200, 60


class Fact(NamedTuple):
    key: str
    title: str
    value: str
    meaning: str


def verdict_view(run: Judged, praise: str = "", figures: Sequence[Fact] = (), **context: Any) -> str:
    """Of a single reply: its status and the reason, or else `praise`; and what was read from it."""
    result = report_whole(run)
    [sample] = result["samples"]
    facts = [
        Fact(key, figure.title or key, _fact(sample[key], figure), figure.meaning)
        for key, figure in result.metric.samples.facts.items()
        if sample.get(key) is not None
    ]
    return render(
        "verdict.html",
        **context,
        sample=sample,
        reason=sample["reason"] or praise,
        reply=_excerpt(sample, _CONTEXT_OF_ONE) if sample.get("span") else None,
        figures=[*facts, *figures],
        tone={True: "hit", False: "miss", None: "neutral"}[sample["correct"]],
        findings=_findings(result),
    )


def run_view(result: Result, remarks: Sequence[str], note: str = "", list_misses: bool = True) -> str:
    """`result` holds its samples."""
    metric = result.metric

    def figure(key: str) -> Fact:
        declared = metric.figures.get(key, Figure(""))
        return Fact(key, declared.title or key, tables.show(result[key]), declared.meaning)

    leading = [key for key in metric.figures_that_are("headline", "second") if result.get(key) is not None]
    samples = result["samples"] if list_misses else []
    misses = [(row, sample) for row, sample in enumerate(samples) if sample["correct"] is False]
    return render(
        "run.html",
        result=result,
        headlines=list(map(figure, leading)),
        correct_word=metric.samples.correct_word,
        findings=_findings(result),
        remarks=[*([f"{result.gap}."] if result.gap else []), *remarks],
        figures=[figure(key) for key in tables.side_figures(result) if key not in leading],
        plot=_plot(result),
        grids=tables.grids(result),
        miss_count=len(misses),
        misses=[_miss(*miss) for miss in misses[:_MISSES_SHOWN]],
        note=note,
    )


def code_view(path: str, shown: Sequence[str] = ("accuracy", "samples"), **arguments: Any) -> str:
    """The call that gives what the tab shows."""
    samples = {"return_samples": True} if "samples" in shown else {}
    return macro("example", "The same in Python:", call_snippet(path, arguments | samples, shown), "python")


def problem_view(message: str, keywords: str = "") -> str:
    return macro("problem", message, keywords)


def to_apply(arguments: Mapping[str, object]) -> str:
    """What a button sends to set these keywords. Empty, for no button, unless the tab has a control for each."""
    return json.dumps(arguments) if arguments and all(Option(name).spelling() for name in arguments) else ""


def advised(error: InputError) -> str:
    return to_apply(error.choices[0]["arguments"]) if error.choices else ""


def _findings(result: Figures) -> list[tuple[str, str]]:
    return [(finding["message"], to_apply(finding["arguments"])) for finding in result["findings"]]


def hint_view(hint: str, example: str = "") -> str:
    return macro("example", hint, example, "text")


def _plot(result: Result) -> dict[str, str] | None:
    if not (plot := plot_of(result.get("plot"), result.metric)):
        return None
    title, svg = plot
    # As an image, since the style rules of an inline SVG would apply to the whole page.
    return {"title": title, "uri": "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()}


def _miss(row: int, sample: Sample) -> dict[str, Any]:
    return {
        "name": _short(f"id {sample['id']}" if "id" in sample else f"row {row + 1}"),
        "status": sample["status"],
        "instruction": _short(sample.get("instruction") or ""),
        "reason": sample["reason"],
        "gold": _short(str(sample.get("reference") or "")),
        "reply": _excerpt(sample, _CONTEXT_OF_MANY) if sample.get("prediction") else None,
    }


def _excerpt(sample: Sample, context: int) -> tuple[str, str, str]:
    """What was read, between the text around it. If nothing was, the reply's end, where its answer belongs."""
    text = sample["prediction"]
    start, end = sample.get("span") or (len(text), len(text))
    first, last = max(0, start - context * (1 if start < end else 3)), end + context
    before, after = "…" if first > 0 else "", "…" if last < len(text) else ""
    return before + text[first:start], _short(text[start:end]), text[end:last] + after


def _fact(value: Any, figure: Figure) -> str:
    if figure.is_share:
        return tables.show(100.0 * value)
    return f"[{', '.join(f'{each:.5g}' for each in value)}]" if isinstance(value, list) else _short(str(value))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
