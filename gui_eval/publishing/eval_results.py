"""The Hub's evaluation-results file, which a model repo keeps under `.eval_results/`."""

import datetime
import re
import warnings
from pathlib import Path

import huggingface_hub
import yaml

from ..catalog.benchmark import Config
from ..catalog.benchmarks import CONFIGS
from ..errors import InputError
from ..files.outputs import Kind
from ..files.writing import write_text
from ..files.yaml_text import read_yaml
from ..runs.records import Record


def _holds_own_entry(path: Path) -> bool:
    """One entry alone, since a file of several has been added to."""
    match read_yaml(path):
        case [{"notes": str(notes)}]:
            return re.search(r"; gui_\w+\|version:", notes) is not None
    return False


EVAL_RESULTS = Kind("a file of evaluation results", _holds_own_entry)


def write_eval_results(path: Path, record: Record, task: str | None, config: Config | None = None) -> None:
    """`task` is ORG/REPO:TASK. By default it is the repo that the benchmark is loaded from, and its config."""
    result, headline = record.result, record.metric.headline
    if task:
        dataset_id, _, task_id = task.partition(":")
    elif config := config or CONFIGS.get(result["benchmark"]):
        if config.source.repo_id is None:
            raise InputError(
                f"No Hub data set is known to hold {config.id}, and evaluation results must name one. "
                f"Add --eval-task ORG/REPO:{config.name}."
            )
        dataset_id, task_id = config.source.repo_id, config.name
        if config.source.names_tasks:
            warnings.warn(
                f"The task id {task_id!r} is gui-eval's name for these rows. The Hub lists a result only under an id "
                f"from the eval.yaml of {dataset_id}. Give that id as --eval-task {dataset_id}:TASK.",
                stacklevel=2,
            )
    else:
        raise InputError("--eval-results must name the benchmark: add --dataset, or --eval-task ORG/REPO:TASK.")
    if dataset_id.count("/") != 1 or not task_id:
        raise InputError(f"{task!r} does not name a data set and a task. Give ORG/REPO:TASK.")
    if result["settings"].get("only_predicted"):
        raise InputError("A score of only the predicted rows is not the benchmark's score, so it is not written.")
    if record.part:
        warnings.warn(f"{record.part} The evaluation results say so in their notes.", stacklevel=2)
    counts = f"{headline} of {result['total']} rows, {result['missing']} missing"
    entry = huggingface_hub.EvalResultEntry(
        dataset_id=dataset_id,
        task_id=task_id,
        value=result[headline],
        date=datetime.date.today().isoformat(),
        notes=f"{record.part} {counts}; {result['signature']}".lstrip(),
    )
    write_text(path, yaml.safe_dump(huggingface_hub.eval_result_entries_to_yaml([entry]), sort_keys=False))
