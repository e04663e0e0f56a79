"""The commands' work as functions: score a file, save and load a result, compare, and write a report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, cast

from .api import is_result, raise_warnings, score, upgraded
from .errors import InputError, Option, option_style, require_known, spelled_as_keywords
from .files.outputs import Output, claimed
from .report.samples import SAMPLES, samples_writer, write_samples
from .rows.inputs import as_table
from .rows.table import Table
from .runs.identity import as_record, named_records
from .runs.records import Record, record_of, summary_of
from .runs.result_files import read_predictions
from .runs.run_inputs import LOADER_KEYWORDS, Flags, RunInputs, column_keywords, scoring_keywords
from .runs.saved import SAVED_RESULT, is_saved, require_json_name, save_record
from .scoring.comparison import Comparison, compare_results
from .scoring.metric import Metric
from .scoring.metrics import METRICS, Metrics, detect_metric, find_metric
from .scoring.settings import Settings
from .scoring.verdicts import Verdicts

PathText = str | PathLike[str]
Tell = Callable[[str], None]

_OUTPUTS = ("report", "samples", "save", "eval_results")
_SOURCES = ("references", "dataset", "images", "metric", *LOADER_KEYWORDS)


def score_file(path: PathText | Sequence[PathText], **flags: Any) -> dict[str, Any]:
    """`gui-eval score`, with its flags as keywords. Returns the result, as `--json` prints it.

    Args:
        path: A file of predictions, a run folder, or a list of one run's shards.
        **flags: Such as `dataset="mmbench_gui:l2"`, `data_dir`, `references`, `model`, `by` or `prediction_column`.
            `references` may also be rows. `save`, `report` and `samples` write those files, and replace another
            program's file only with `overwrite=True`. Add `return_samples=True` if the result is to be saved,
            compared or shown later.
    """
    if "image_size" in flags:
        flags["image_sizes"] = flags.pop("image_size")
    settings = {each.name: each for metric in METRICS.values() for each in fields(metric.settings)}
    require_known(
        flags,
        (*_SOURCES, *_OUTPUTS, "name", "overwrite", "eval_task", "report_size", *settings, *column_keywords(METRICS)),
    )
    for name, value in flags.items():
        if name in (*_OUTPUTS, "references", "images") and isinstance(value, (str, PathLike)):
            flags[name] = Path(value).expanduser()
        elif name == "references" and value is not None:
            flags[name] = as_table(value, name, "reference")
        elif name in settings and isinstance(value, str):
            try:
                flags[name] = settings[name].metadata["read"](value)
            except ValueError:
                raise InputError(Option(name, value), f" is not like {settings[name].metadata['metavar']}.") from None
    if flags.get("references") is not None and flags.get("dataset"):
        raise InputError("Give either references or dataset, but not both.")
    files = [Path(each).expanduser() for each in ([path] if isinstance(path, (str, PathLike)) else path)]
    with spelled_as_keywords():
        run, verdicts = score_files(files, flags, lambda _: None)
        raise_warnings(verdicts, stacklevel=3)
    return dict(run.result)


def score_files(files: Sequence[Path], flags: Flags, tell: Tell, metrics: Metrics = METRICS) -> tuple[Record, Verdicts]:
    """Bad names are refused before any work is done, and above all before anything is written."""
    with claimed(_outputs_of(flags), bool(flags.get("overwrite")), [*files, flags.get("references")]):
        return _score_files(files, flags, tell, metrics)


def _outputs_of(flags: Flags) -> list[Output]:
    outputs = [Output(flags.get("samples"), SAMPLES), Output(flags.get("save"), SAVED_RESULT)]
    if flags.get("eval_results"):
        from .publishing.eval_results import EVAL_RESULTS

        outputs.append(Output(flags["eval_results"], EVAL_RESULTS))
    return outputs + report_output(flags.get("report"))


def report_output(path: Path | None) -> list[Output]:
    if path is None:
        return []
    from .report.page import REPORT

    return [Output(path, REPORT)]


def _score_files(files: Sequence[Path], flags: Flags, tell: Tell, metrics: Metrics) -> tuple[Record, Verdicts]:
    report, samples, save, eval_results = (flags.get(name) for name in _OUTPUTS)
    name, inputs = flags.get("name"), RunInputs.of(flags, metrics)
    if not files:
        raise InputError("No file is named, so there is nothing to score.")
    if samples:
        samples_writer(samples)
    if save:
        require_json_name(save)
    if name is not None and not name.strip():
        raise InputError(Option("name"), " is empty. Name the run, or leave it out.")
    for path in filter(is_saved, files):
        raise InputError(f"{path} is a saved result, which is already scored. Show it with `gui-eval table`.")

    opened = inputs.open(read_predictions(files))
    verdicts = opened.judge(**scoring_keywords(flags, metrics))
    tell(opened.note(verdicts))
    run = summary_of(verdicts)
    if eval_results:
        from .publishing.eval_results import write_eval_results

        write_eval_results(eval_results, run, flags.get("eval_task"), inputs.config)
    if samples:
        write_samples(samples, verdicts)
    if save:
        save_record(save, record_of(verdicts, name or "", run.result))
    for path in filter(None, (eval_results, samples, save)):
        tell(f"wrote {path}")
    if report:
        from .report.page import render_page

        title = name or ", ".join(path.name for path in files)
        write_page(report, partial(render_page, verdicts, title, megabytes=flags.get("report_size")), inputs, tell)
    return run, verdicts


def save_result(result: Mapping[str, Any], path: PathText, name: str | None = None, overwrite: bool = False) -> None:
    """Keep a result as `gui-eval score --save` does, for `compare`, `tabulate` and `gui-eval table`.

    Args:
        result: What a metric returned. To be compared or to show its rows, it needs `return_samples=True`.
        path: A `.json` file.
        name: The run's name in tables and reports. By default, the file's.
        overwrite: Replace a file that is not a saved result.
    """
    path = Path(path).expanduser()
    with claimed([Output(path, SAVED_RESULT)], overwrite):
        save_record(path, as_record(result, str(name or "").strip()))


def load_result(path: PathText) -> dict[str, Any]:
    """The result that `save_result`, `gui-eval score --save` or `evaluate.save` wrote, with its samples."""
    return dict(as_record(Path(path).expanduser()).result)


@dataclass(eq=False)
class Report:
    """A written page. A notebook shows it."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str:
        import html

        # In a frame, so that its styles and scripts stay apart from the notebook's.
        page = html.escape(self.path.read_text(encoding="utf-8"))
        return f'<iframe sandbox="allow-scripts" srcdoc="{page}" style="width:100%;height:720px;border:0"></iframe>'


def write_report(
    results: Any,
    path: PathText,
    images: PathText | None = None,
    report_size: float | None = None,
    overwrite: bool = False,
) -> Report:
    """Write the page of `--report`: one run's figures and misses, or several runs side by side.

    Args:
        results: A result, or a dict of name to result. A saved result's path may stand for one. Rows are shown for
            the results that were made with `return_samples=True`.
        path: The HTML file.
        images: The screenshots' folder or zip, or a folder above it.
        report_size: The most megabytes that the page may have. By default, 20.
        overwrite: Replace a file that is not a report.
    """
    from .report.page import render_run, render_table
    from .report.tabulating import standings_of

    path, inputs = Path(path).expanduser(), RunInputs(images=None if images is None else Path(images).expanduser())
    with claimed(report_output(path), overwrite):
        records = [as_record(results, path.stem)] if is_result(results) else named_records(results, "write_report")
        if len(records) > 1:
            render = partial(render_table, records, standings_of(records))
        else:
            render = partial(render_run, records[0])
        with option_style(lambda option: option.name if option.name in ("images", "report_size") else None):
            write_page(path, partial(render, megabytes=report_size), inputs, lambda _: None)
    return Report(path)


def write_page(path: Path, render: Callable[..., str], inputs: RunInputs, tell: Tell) -> None:
    from .files.writing import write_text

    write_text(path, render(read_image=inputs.screenshots.read if inputs.screenshots else None))
    tell(f"wrote {path}")


def compare(a: Any, b: Any, references: Any = None, metric: str | Metric | None = None, **keywords: Any) -> Comparison:
    """The paired difference between two runs, A minus B, with its 95% interval and exact tests.

    Args:
        a, b: Two results made with `return_samples=True`, or saved results' paths; or two sets of predictions,
            which are then scored against `references` with the same `keywords`. With results, the only
            keyword is `by`, which chooses among the labels that their samples have.
        metric: For predictions, the metric's name, if the references' columns do not tell it.

    Returns:
        `difference`, `ci_low`, `ci_high`; `p_value` (McNemar's) and `p_value_clustered` (by screenshot); the counts
        `only_a` and `only_b` of rows that only one run got right; `total`; `eqa_difference` for episodes; `by`, with
        those figures for each group; the rows that differ as `flipped`; and each run's figures as `a` and `b`.

    >>> result = compare(["A", "B", "C"], ["A", "D", "D"], ["A", "B", "C"], metric="gui_exact_match")
    >>> result["only_a"], result["only_b"], round(result["p_value"], 2)
    (2, 0, 0.5)
    """
    by = Settings(by=keywords.get("by")).by
    a, b = (as_record(run).result if isinstance(run, (str, PathLike)) else run for run in (a, b))
    if is_result(a) or is_result(b):
        if references is not None or isinstance(metric, str) or keywords.keys() - {"by"}:
            raise InputError("Results are already scored, so compare() takes no references or settings with them.")
    else:
        # Samples hold the labels of plain breakdowns only.
        keywords["by"] = by and [*by, *(part for name in by for part in name.split("/"))]
        a, b = (_score(run, references, metric, keywords) for run in (a, b))
    require_samples(a, b)
    a, b = upgraded(a), upgraded(b)
    return cast(Comparison, compare_results(find_metric(metric or a["metric"]), a, b, by))


def require_samples(*runs: Any) -> None:
    if not all(is_result(run) and "samples" in run for run in runs):
        raise InputError("compare() needs each result's samples. Score both runs with return_samples=True.")


def _score(predictions: Any, references: Any, metric: str | Metric | None, keywords: dict[str, Any]) -> dict[str, Any]:
    if metric is None:
        answers = as_table(predictions, "predictions", "prediction")
        if answers.names == ["prediction"] and any(isinstance(row, Mapping) for row in answers.column("prediction")):
            answers = Table.from_rows([row for row in predictions if isinstance(row, Mapping)], answers.place)
        metric = detect_metric(
            answers, answers if references is None else as_table(references, "references", "reference")
        )
    return score(find_metric(metric), predictions, references, **keywords | {"return_samples": True})
