"""The commands that score runs: score, compare, table, plot and demo."""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError, Option, OptionStyle, ScoreWarning, option_style
from ..files.outputs import Output, claimed
from ..keywords import keywords_of
from ..models.convention import Coordinates
from ..report import markup, tables, terminal
from ..runs.identity import open_records, run_files
from ..runs.records import Record, record_of
from ..runs.result_files import read_predictions
from ..runs.run import fullest_gold
from ..runs.run_inputs import RunInputs, scoring_keywords
from ..runs.saved import is_saved, read_record
from ..scoring.comparison import compare_results
from ..scoring.metrics import METRICS, Metrics
from ..scoring.settings import names
from ..scoring.summary import summarise
from ..scoring.verdicts import Verdicts
from ..workflows import report_output, require_samples, score_files, write_page
from . import options
from .options import Command, style_of, tell

if TYPE_CHECKING:
    from ..report.standings import Standings

_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx"}


def _add_report(group: argparse._ActionsContainer, content: str) -> None:
    group.add_argument("--report", type=Path, metavar="FILE.html", help=f"write a page with {content}")
    group.add_argument(
        "--report-size", type=options.number_from(0.1, float), metavar="MB", help="at most (default: 20)"
    )
    options.add_overwrite(group)


def _score_arguments(parser: argparse.ArgumentParser, metrics: Metrics) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="JSON, JSON Lines, CSV, TSV, xlsx, Parquet")
    options.add_source_arguments(parser, metrics)
    options.add_setting_arguments(parser.add_argument_group("scoring"), *options.settings_groups(metrics))
    group = parser.add_argument_group("output")
    printed = group.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print the result dict and nothing else")
    printed.add_argument("--table", choices=("markdown", "latex"), help="print the tables for a paper")
    group.add_argument(
        "--all-figures", action="store_true", help="also print zeros, repeats of the headline and variants"
    )
    _add_report(group, "plots and every miss")
    group.add_argument("--samples", type=Path, metavar="FILE", help="write the verdicts: .csv, .jsonl or .parquet")
    group.add_argument("--save", type=Path, metavar="FILE.json", help="keep the result, for `gui-eval table`")
    group.add_argument("--name", help="the run's name in tables and reports (default: that of the saved file)")
    group.add_argument("--eval-results", type=Path, metavar="FILE.yaml", help="write the Hub's evaluation results")
    group.add_argument("--eval-task", metavar="REPO:TASK", help="the Hub data set and task that those results are for")


def _score(args: argparse.Namespace) -> None:
    run, verdicts = score_files(args.files, vars(args), tell, args.metrics)
    # A cycle, so that the process ends without freeing each cell of a large file.
    args.scored = args, verdicts
    print_run(run, "json" if args.json else args.table, args.all_figures)


def print_run(run: Record, style: str | None = None, all_figures: bool = False) -> None:
    """The result on standard output, then its warnings on standard error."""
    if style == "json":
        print(json.dumps(run.result, indent=2))
    elif style:
        print(markup.as_markdown(run) if style == "markdown" else markup.as_latex(run))
    else:
        terminal.print_result(run, all_figures)
    for warning in run.result["warnings"]:
        tell(f"warning: {warning}")


SCORE = Command("Score a file of predictions, several shards of one run, or a run folder.", _score_arguments, _score)


def _compare_arguments(parser: argparse.ArgumentParser, metrics: Metrics) -> None:
    parser.add_argument("a", type=Path, metavar="A", help="predictions, or a saved result")
    parser.add_argument("b", type=Path, metavar="B")
    options.add_source_arguments(parser, metrics)
    options.add_setting_arguments(
        parser.add_argument_group("scoring"), *options.settings_groups(metrics), skip=["return_samples"]
    )
    group = parser.add_argument_group("run B, if it writes coordinates differently (any of these replaces all of A's)")
    options.add_setting_arguments(group, Coordinates, suffix="_b")
    group = parser.add_argument_group("output")
    printed = group.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print the comparison's dict and nothing else")
    printed.add_argument("--table", choices=("markdown", "latex"), help="print the tables for a paper")
    _add_report(group, "both runs' answers")


def _compare(args: argparse.Namespace) -> None:
    with claimed(report_output(args.report), args.overwrite, [args.a, args.b, args.references]):
        _show_comparison(args)


def _show_comparison(args: argparse.Namespace) -> None:
    inputs = RunInputs.of(vars(args), args.metrics)
    a, b = _records(args, inputs)
    require_samples(a.result, b.result)
    comparison = compare_results(a.metric, a.result, b.result, args.by)
    grids = tables.comparison_grids(comparison, a, (f"A: {a.name}", f"B: {b.name}"), args.table == "latex")
    if args.report:
        from ..report.page import render_runs

        explained = [a.metric.headline, *comparison]
        render = partial(render_runs, [a, b], grids, explained, comparison["warnings"], megabytes=args.report_size)
        write_page(args.report, render, inputs, tell)
    if args.json:
        print(json.dumps(comparison, indent=2))
    elif args.table:
        print(markup.typeset(grids, args.table))
    else:
        terminal.print_comparison(comparison, a, b)
    for warning in comparison["warnings"]:
        tell(f"warning: {warning}")


def _records(args: argparse.Namespace, inputs: RunInputs) -> list[Record]:
    settings, paths = scoring_keywords(vars(args), args.metrics), (args.a, args.b)
    own = {name: getattr(args, f"{name}_b") for name in keywords_of(Coordinates)}
    settings_b = settings | own if any(value is not None for value in own.values()) else settings
    files = {path: read_predictions([path]) for path in paths if not is_saved(path)}
    if not files and any(
        value for name, value in (*settings.items(), *own.items()) if name != "by" and not name.endswith("_column")
    ):
        raise InputError("Saved results are already scored, so compare takes no scoring flag with them but --by.")
    shared_gold = fullest_gold([shards[0] for shards in files.values()], args.metrics) if files else None
    records = []
    for side, path, keywords in zip("AB", paths, (settings, settings_b), strict=True):
        if path in files:
            opened = inputs.open(files[path], shared_gold)
            with option_style(partial(_spell_for_b, args.option_style) if side == "B" else args.option_style):
                verdicts = opened.judge(**keywords)
                if side == "B":
                    _advise_whole_convention(verdicts, keywords)
                records.append(record_of(verdicts, path.stem))
            tell(f"{side}: {opened.note(verdicts)}")
        else:
            record = read_record(path, args.metrics)
            records.append(record._replace(name=record.name or path.stem))
    if records[0].name == records[1].name:
        return [record._replace(name=f"{record.name} ({side})") for side, record in zip("AB", records, strict=True)]
    return records


def _advise_whole_convention(verdicts: Verdicts, keywords: Mapping[str, Any]) -> None:
    """One flag for run B replaces all that B took from A, so advice has to repeat what is to stay."""
    given = {name: keywords.get(name) for name in keywords_of(Coordinates)}
    for warning in verdicts.batch.warnings:
        if isinstance(warning, ScoreWarning) and (advice := warning.advice) and advice.arguments.keys() & given.keys():
            kept = {name: value for name, value in given.items() if value is not None}
            advice.arguments = kept | advice.arguments


def _spell_for_b(style: OptionStyle, option: Option) -> str | None:
    """The plain flags would change run A too."""
    return style(replace(option, name=f"{option.name}_b")) or style(option)


COMPARE = Command(
    "Compare two runs row by row: the difference, its interval and exact tests.", _compare_arguments, _compare
)


def _add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="saved results, replies files of `run`, or folders of them"
    )


def with_published_files(words: Sequence[str]) -> list[str]:
    """`--published` may stand before a run's path, so it takes the next word only if that names a table."""
    spelled = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        flag, is_joined, value = word.partition("=")
        takes_file = flag == "--published" and (is_joined or {*Path(following.lower()).suffixes} & _TABLE_SUFFIXES)
        spelled.append(f"--published-file{is_joined}{value}" if takes_file else word)
    return spelled


def _table_arguments(parser: argparse.ArgumentParser, metrics: Metrics) -> None:
    _add_paths(parser)
    group = parser.add_argument_group("output")
    group.add_argument("--format", choices=("text", "markdown", "latex", "csv"), default="text")
    group.add_argument(
        "--published",
        action="store_true",
        help="add the scores that others printed; or, followed by FILE.csv, those in it",
    )
    group.add_argument("--published-file", type=Path, action="append", help=argparse.SUPPRESS)
    group.add_argument(
        "--rows", action="append", metavar="PATTERN", help="only these published models, such as 'UI-TARS*,gpt'"
    )
    group.add_argument("--cost", action="store_true", help="add tokens a row and median seconds")
    group.add_argument("--decimals", type=int, choices=range(7), default=2, metavar="N", help="default: %(default)s")
    group.add_argument(
        "--by", type=names, action="extend", metavar="FIELD[,FIELD]", help="columns to use instead of the paper's"
    )
    _add_report(group, "every run's answers")
    options.add_source_arguments(parser, metrics)


def _table(args: argparse.Namespace) -> None:
    with claimed(report_output(args.report), args.overwrite, [*args.paths, args.references]):
        _show_table(args)


def _show_table(args: argparse.Namespace) -> None:
    from ..report.tabulating import standings_of

    files, inputs = run_files(args.paths, tell), RunInputs.of(vars(args), args.metrics)
    records = open_records(files, inputs, args.by)
    published = [args.published, *args.published_file] if args.published_file else args.published
    standings = standings_of(records, published, args.by, args.rows, args.cost)
    if args.report:
        from ..report.page import render_table

        render = partial(render_table, records, standings, args.decimals, megabytes=args.report_size)
        write_page(args.report, render, inputs, tell)
    _show_standings(standings, args.format, args.decimals)


def _show_standings(standings: "Standings", style: str, decimals: int) -> None:
    if style == "csv":
        print(markup.as_csv(standings.frame(), decimals), end="")
        for remark in standings.remarks:
            tell(remark)
    elif style == "text":
        terminal.print_grid(standings.grid(decimals))
    else:
        print(markup.typeset([standings.grid(decimals, for_paper=style == "latex")], style))
        for caution in standings.left_out_of_paper() if style == "latex" else ():
            tell(caution)


TABLE = Command(
    "Make one table of many runs, in the paper's layout: as text, Markdown, LaTeX or CSV.", _table_arguments, _table
)


def _plot_arguments(parser: argparse.ArgumentParser, metrics: Metrics) -> None:
    _add_paths(parser)
    parser.add_argument("--kind", default="trend", metavar="KIND", help="trend (the default), target_size or eqa")
    parser.add_argument("--output", required=True, type=Path, metavar="FILE", help=".pdf, .svg or .png")
    options.add_overwrite(parser)
    options.add_source_arguments(parser, metrics)


def _plot(args: argparse.Namespace) -> None:
    from ..report.plots import FIGURE, write_plot

    with claimed([Output(args.output, FIGURE)], args.overwrite, [*args.paths, args.references]):
        records = open_records(run_files(args.paths, tell), RunInputs.of(vars(args), args.metrics))
        write_plot(records, args.kind, args.output, tell)
    tell(f"wrote {args.output}")


PLOT = Command("Draw the trend over checkpoints, accuracy by target size, or the EQA curve.", _plot_arguments, _plot)


_DEMO_DATASET = "mmbench_gui:l2"
# Each has a scripted file in its own coordinates. The first gets the report.
_DEMO_PRESETS = ("qwen2.5-vl", "ui-tars-1.5", "gemini-2.5", "mai-ui")


def _demo_arguments(parser: argparse.ArgumentParser, metrics: Metrics) -> None:
    parser.add_argument(
        "--report", type=Path, default=Path("gui-eval-demo.html"), metavar="FILE.html", help="default: %(default)s"
    )
    options.add_overwrite(parser)


def _demo(args: argparse.Namespace) -> None:
    with claimed(report_output(args.report), args.overwrite):
        _show_demo(args)


def _show_demo(args: argparse.Namespace) -> None:
    from ..report.page import render_page
    from ..report.tabulating import standings_of
    from ..sample import FOLDER

    inputs = RunInputs(dataset=_DEMO_DATASET, loader_keywords={"data_dir": FOLDER / "mmbench_gui"})
    runs = {name: inputs.open(read_predictions([FOLDER / "scripted" / f"l2_{name}.jsonl"])) for name in _DEMO_PRESETS}
    judged = {name: run.judge(model=name) for name, run in runs.items()}
    terminal.print_line("The screens are invented and the replies scripted: these are no model's scores.")
    records = [record_of(verdicts, f"as {name}") for name, verdicts in judged.items()]
    _show_standings(standings_of(records, by=["platform"]), "text", 2)

    terminal.print_line(f"\nThe replies as {_DEMO_PRESETS[-1]} again, but scored as if they were pixels:", "bold")
    with option_style(style_of(_score_parser())):
        for warning in summarise(runs[_DEMO_PRESETS[-1]].judge(prediction_scale="pixel"))["warnings"]:
            terminal.print_line(f"warning: {warning}", "yellow")
    page = partial(render_page, judged[_DEMO_PRESETS[0]], "Scripted replies to the embedded sample")
    write_page(args.report, page, inputs, tell)
    terminal.print_line(f"\nOpen {args.report} to see every miss of the first run.", "bold")


def _score_parser() -> argparse.ArgumentParser:
    """The warning is shown as `gui-eval score` would word it."""
    parser = argparse.ArgumentParser()
    _score_arguments(parser, METRICS)
    return parser


DEMO = Command(
    "Score the embedded sample's scripted replies: a table of runs, a caught mistake, and a report.",
    _demo_arguments,
    _demo,
)
