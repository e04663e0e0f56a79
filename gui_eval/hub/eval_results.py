"""The Hub's evaluation-results file, which a model repo keeps under `.eval_results/`."""

import datetime
import re
import warnings
from pathlib import Path

import huggingface_hub
import yaml

from ..benchmarks.declaration import Config
from ..errors import InputError
from ..inputs.formats.yaml_text import read_yaml
from ..outputs.claims import Kind
from ..outputs.writing import write_text
from ..scoring.result import Result, is_chosen_part


def _holds_own_entry(path: Path) -> bool:
    """One entry alone, since a file of several has been added to."""
    match read_yaml(path):
        case [{"notes": str(notes)}]:
            return re.search(r"; gui_\w+\|version:", notes) is not None
    return False


EVAL_RESULTS = Kind("a file of evaluation results", _holds_own_entry)


def write_eval_results(path: Path, result: Result, task: str | None, config: Config | None) -> None:
    """`task` is ORG/REPO:TASK. By default it is the repo that the benchmark is loaded from, and its config."""
    dataset_id, _, task_id = (task or _usual_task(config)).partition(":")
    if dataset_id.count("/") != 1 or not task_id:
        raise InputError(f"{task!r} does not name a data set and a task. Give ORG/REPO:TASK.")
    if result.gap:
        raise InputError(f"{result.gap}. That is not the model's score, so it is not written. Finish the run first.")
    if is_chosen_part(result):
        raise InputError(
            "A score of only the predicted or the asked rows is not the benchmark's, so it is not written."
        )
    if result.part:
        warnings.warn(f"{result.part} The evaluation results say so in their notes.", stacklevel=2)
    headline = result.metric.headline
    counts = f"{headline} of {result['total']} rows, {result['missing']} missing"
    entry = huggingface_hub.EvalResultEntry(
        dataset_id=dataset_id,
        task_id=task_id,
        value=result[headline],
        date=datetime.date.today().isoformat(),
        notes=f"{result.part} {counts}; {result['signature']}".lstrip(),
    )
    write_text(path, yaml.safe_dump(huggingface_hub.eval_result_entries_to_yaml([entry]), sort_keys=False))


def _usual_task(config: Config | None) -> str:
    if config is None:
        raise InputError("--eval-results must name the benchmark: add --dataset, or --eval-task ORG/REPO:TASK.")
    dataset_id = config.source.repo_id
    if dataset_id is None:
        raise InputError(
            f"No Hub data set is known to hold {config.id}, and evaluation results must name one. "
            f"Add --eval-task ORG/REPO:{config.name}."
        )
    if config.source.names_tasks:
        warnings.warn(
            f"The task id {config.name!r} is gui-eval's name for these rows. The Hub lists a result only under an id "
            f"from the eval.yaml of {dataset_id}. Give that id as --eval-task {dataset_id}:TASK.",
            stacklevel=2,
        )
    return f"{dataset_id}:{config.name}"
