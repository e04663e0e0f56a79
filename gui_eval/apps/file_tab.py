"""The tab that does what `gui-eval score` does, on uploaded files."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr

from ..audit.audit import audited
from ..errors import Flag, InputError, Message, Part
from ..outputs.writing import write_text
from ..pipeline.read import GoldSource, read_files
from ..pipeline.report import describe_reading, report_to_show
from ..pipeline.values import Judged
from ..report.page import render_run
from ..report.samples import write_samples
from ..scoring.metric import Metric
from .controls import (
    Controls,
    Values,
    column_controls,
    html_slot,
    read_settings,
    setting_controls,
    setting_names,
    show_live,
)
from .views import hint_view, run_view

_ABOUT = (
    "Upload JSON, JSON Lines, CSV, TSV, xlsx or Parquet: one file, or the shards of one run. The gold can be in the "
    "same file, or in references that are joined to it by id, such as a benchmark's own annotations. Columns are "
    "found by their usual names, as in this CSV:"
)


def file_tab(metric: Metric, example_file: str) -> None:
    with gr.Row(elem_classes="uploads"):
        with gr.Column(scale=2):
            controls: Controls = {
                name: gr.File(label=name.capitalize(), file_count="multiple", height=130, elem_id=name)
                for name in ("predictions", "references")
            }
            controls |= file_controls(metric)
        with gr.Column(scale=3):
            with gr.Row(elem_classes="downloads"):
                report = gr.DownloadButton("Download the report", visible="hidden", size="sm")
                samples = gr.DownloadButton("Download the samples", visible="hidden", size="sm")
            view = html_slot("file-result")

    def score(values: Values) -> list[Any]:
        if not values["predictions"]:
            return [hint_view(_ABOUT, example_file)]
        run, note = judge_uploads(metric, values)
        result = report_to_show(run).named(", ".join(map(os.path.basename, values["predictions"])))
        with tempfile.TemporaryDirectory() as folder:
            page, rows = Path(folder, "report.html"), Path(folder, "samples.csv")
            write_text(page, render_run(result))
            write_samples(rows, result)
            files = [report.move_resource_to_block_cache(page), samples.move_resource_to_block_cache(rows)]
        return [run_view(result, run.verdicts.remarks(), note), *files]

    show_live(score, controls, [view, report, samples], samples=samples)


def file_controls(metric: Metric) -> Controls:
    controls = setting_controls(*setting_names(metric.settings, are_main=True))
    with gr.Accordion("More settings", open=False):
        controls |= setting_controls(*setting_names(metric.settings, are_main=False))
    with gr.Accordion("Column names", open=False):
        controls |= column_controls("id", "reference", *metric.fields.nameable, *metric.fields.context)
    return controls


def judge_uploads(metric: Metric, values: Values) -> tuple[Judged, str]:
    """The verdicts, and the note on columns. Only the uploads are opened: a path in their rows is just a label."""
    settings, answers, gold = read_settings(values), values["predictions"], values.get("references") or []
    typed = {name: (text or "").strip() for name, text in values.items() if name.endswith("_column")}
    arguments = settings | {name: text for name, text in typed.items() if text}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "references")
        source = GoldSource(_as_one_path(gold, folder), arguments=arguments, may_load_datasets=False)
        uploads = [*answers, *gold, str(folder / "*"), str(folder)]
        try:
            rows = read_files(list(map(Path, answers)), source, {metric.name: metric})
            run = audited(rows, arguments)
        except InputError as error:
            raise InputError(*_without_folders(error.message, uploads).parts, choices=error.choices) from None
    findings = [replace(finding, message=_without_folders(finding.message, uploads)) for finding in run.findings]
    return run._replace(findings=findings), str(_without_folders(Message(describe_reading(rows, run)), uploads))


def _as_one_path(files: Sequence[str], folder: Path) -> Path | None:
    """The command takes several references as a folder, so they get one of their own."""
    if len(files) < 2:
        return Path(files[0]) if files else None
    folder.mkdir()
    for file in map(Path, files):
        if (folder / file.name).exists():
            raise InputError(Flag("references"), f" has two files named {file.name}. Remove or rename one.")
        shutil.copyfile(file, folder / file.name)
    return folder


def _without_folders(message: Message, uploads: Sequence[str]) -> Message:
    """Users know their files by name, not by where the server keeps them. A message keeps its advice."""
    parts: list[Part] = []
    for part in message.parts:
        if isinstance(part, str):
            for upload in uploads:
                part = part.replace(os.path.dirname(upload) + os.sep, "")
        elif type(part) is Message:
            part = _without_folders(part, uploads)
        parts.append(part)
    return Message(*parts)
