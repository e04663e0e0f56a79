"""The self-contained HTML pages: of one run, and of several."""

import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from ..errors import Flag, InputError, brief
from ..files.outputs import Kind, start_of
from ..runs.records import Record, record_of
from ..scoring.comparison import Comparison
from ..scoring.metric import Figure, Figures, Metric, figures_in
from ..scoring.summary import summarise
from ..scoring.verdicts import Verdicts
from . import overlay, tables
from .escaping import for_terminal
from .gallery import Gallery, gallery, titles_of
from .pictures import ReadImage
from .standings import Standings
from .tabulating import by_benchmark

MEGABYTES = 20
_NOTICE_BYTES = 1_000


def _is_report(path: Path) -> bool:
    start = start_of(path).lstrip()
    return start.startswith(b"<!doctype html>") and " · gui-eval</title>".encode() in start


REPORT = Kind("a report", _is_report)


def templates_of(package: str) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        # Half a surrogate pair, which JSON allows in a reply, could be neither saved nor sent to a browser.
        finalize=lambda value: for_terminal(value) if type(value) is str else value,
    )


TEMPLATES = templates_of(__package__)


def plot_of(plot: Figures | None, metric: Metric) -> tuple[str, str] | None:
    """The title and the SVG of a result's `plot`."""
    if plot is None:
        return None
    bars, curves = (
        {bar["label"]: bar for bar in plot["bars"]},
        {each["label"]: each["values"] for each in plot["curves"]},
    )
    context = {**plot, "bars": bars, "curves": curves, "headline": metric.headline}
    return plot["title"], TEMPLATES.get_template("plot.svg").render(context)


def render_page(
    verdicts: Verdicts, title: str, read_image: ReadImage | None = None, megabytes: float | None = None
) -> str:
    """With only the breakdowns that were asked for."""
    result = summarise(verdicts)
    run = record_of(verdicts, title, result)
    run = run._replace(result={**run.result, "by": result["by"]})
    return render_run(run, read_image, verdicts.better_readings, megabytes)


def render_run(
    run: Record,
    read_image: ReadImage | None = None,
    better: Mapping[str, float] | None = None,
    megabytes: float | None = None,
) -> str:
    """One run: its figures, and its misses. `better` are the other readings that score higher."""
    result, headline = run.result, run.metric.headline
    readings = [
        [change, tables.show(score)] for change, score in {"as scored": result[headline], **(better or {})}.items()
    ]
    return _render(
        run.name,
        [[run]],
        {run.name: ""},
        read_image,
        megabytes,
        result=result,
        part=run.part,
        headline=headline,
        figures=tables.side_figures(run),
        explained=[headline, *tables.side_figures(run)],
        warnings=result["warnings"],
        grids=tables.grids(run),
        plot=plot_of(result.get("plot"), run.metric),
        diagnosis=tables.Grid("", ["reading", headline], readings) if better else None,
    )


def render_runs(
    records: Sequence[Record],
    grids: Sequence[tables.Grid],
    explained: Sequence[str],
    warnings: Sequence[str] = (),
    read_image: ReadImage | None = None,
    megabytes: float | None = None,
) -> str:
    """Runs of one metric: their tables, and every row with each run's answer. `explained` are the figures' keys."""
    marks = _numbered(records)
    if len(marks) == 2:
        marks = dict(zip(marks, "AB", strict=True))
    context = {"grids": grids, "explained": explained, "warnings": warnings}
    return _render(_title(marks), [records], marks, read_image, megabytes, **context)


def render_table(
    records: Sequence[Record],
    standings: Standings,
    decimals: int = 2,
    read_image: ReadImage | None = None,
    megabytes: float | None = None,
) -> str:
    marks, grid = _numbered(records), standings.grid(decimals)
    rows = [[f"{marks[name]}: {name}" if name in marks else name, *cells] for name, *cells in grid.rows]
    # The runs' warnings leave the notes under the table, to stand above it.
    found = tuple(warning for record in records for warning in record.result["warnings"])
    findings = [(letter, note) for letter, note in grid.notes if letter and note.endswith(found)]
    letters = [grid.marks.get((at, 0), "").split(",") for at in range(len(rows))]
    warnings = [
        f"{', '.join(row[0] for row, own in zip(rows, letters, strict=True) if letter in own)} (note {letter}): {note}"
        for letter, note in findings
    ]
    grid = grid._replace(rows=rows, notes=[note for note in grid.notes if note not in findings])
    overall = next(at for at, column in enumerate(standings.columns, 1) if column.group is None)
    explained = [column.figure for column in standings.columns]
    context = {"grids": [_starting_at(grid, overall)], "explained": explained, "warnings": warnings}
    return _render(_title(marks), by_benchmark(records), marks, read_image, megabytes, **context)


def _numbered(records: Sequence[Record]) -> dict[str, str]:
    return {name: str(at) for at, name in enumerate(dict.fromkeys(record.name for record in records), 1)}


def _title(names: Collection[str]) -> str:
    return " and ".join(names) if len(names) < 3 else f"{len(names)} runs"


def _starting_at(grid: tables.Grid, column: int) -> tables.Grid:
    """Moves the columns from this one on next to the names, where a narrow window shows them too."""
    order = [0, *range(column, len(grid.header)), *range(1, column)]

    def moved(line: Sequence[str]) -> list[str]:
        return [line[at] for at in order]

    return grid._replace(
        header=moved(grid.header),
        rows=list(map(moved, grid.rows)),
        groups=list(map(moved, grid.groups)),
        marks={(row, order.index(at)): mark for (row, at), mark in grid.marks.items()},
    )


def _render(
    title: str,
    sections: Sequence[Sequence[Record]],
    marks: Mapping[str, str],
    read_image: ReadImage | None,
    megabytes: float | None,
    **context: Any,
) -> str:
    megabytes = MEGABYTES if megabytes is None else megabytes
    if not isinstance(megabytes, (int, float)) or not 0 < megabytes < math.inf:
        raise InputError(Flag("report_size"), f" is {brief(megabytes)}. Give a number of megabytes above 0.")
    records = [record for section in sections for record in section]
    metrics = list(dict.fromkeys(record.metric for record in records))
    meanings = {key: _meaning(key, metrics) for key in context["explained"]}
    unsampled = [
        f"{record.name} has no samples, so its rows are not shown. Score it with return_samples=True."
        for record in records
        if "samples" not in record.result
    ]

    def page(shown: Gallery) -> str:
        return TEMPLATES.get_template("report.html").render(
            **context,
            title=title,
            benchmarks=list(dict.fromkeys(name for section in sections for name in titles_of(section))),
            misses_title=metrics[0].samples.misses_title,
            has_clicks=any(metric.samples.has_clicks for metric in metrics),
            meanings={key: meaning for key, meaning in meanings.items() if meaning},
            records=records,
            marks=marks,
            data=shown.data,
            notices=[*shown.notices, *unsampled],
            colours={"gold": overlay.GOLD_COLOUR, "hit": overlay.HIT_COLOUR, "miss": overlay.MISS_COLOUR},
        )

    room = megabytes * 1e6 - len(page(Gallery("", [])).encode(errors="replace")) - _NOTICE_BYTES
    return page(gallery(sections, marks, read_image, "result" in context, room))


def _meaning(key: str, metrics: Sequence[Metric]) -> str:
    """Metrics may mean different things by one key. Empty for a key that is no figure."""
    meanings = {metric.name: metric.figures[key].meaning for metric in metrics if key in metric.figures}
    if len({*meanings.values()}) > 1:
        return " ".join(f"{name}: {meaning}" for name, meaning in meanings.items())
    return next(iter(meanings.values()), figures_in(Comparison).get(key, Figure("")).meaning)
