"""Runs tasks in lmms-eval, through task files that name the functions of this module."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from datasets import Dataset, DatasetDict

from ...inputs.formats.images import open_image
from ...inputs.table import Table, numbered
from .task import Task, command_line, import_harness, refuse_flags

# A task file can name a function, but cannot give it arguments.
_TASKS: dict[str, Task] = {}
_Doc = Mapping[str, Any]


class _Function(str):
    """The name of a function of this module."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(_Function, lambda dumper, name: dumper.represent_scalar("!function", f"{__name__}.{name}"))


def launch(tasks: Sequence[Task], arguments: Sequence[str]) -> None:
    refuse_flags(arguments, ("--tasks", "--include_path", "--config"))
    harness = import_harness("lmms_eval.__main__", "lmms-eval 'filelock<4'")
    _TASKS.update({task.name: task for task in tasks})
    with tempfile.TemporaryDirectory() as folder:
        for task in tasks:
            _write(task, Path(folder))
        names = ",".join(task.name for task in tasks)
        with command_line("lmms-eval", *arguments, "--include_path", folder, "--tasks", names):
            harness.cli_evaluate()


def _write(task: Task, folder: Path) -> None:
    targets = task.gold.require(task.config.metric.fields.gold)
    docs = {
        "task": [task.name] * len(task.gold),
        "row": list(range(len(task.gold))),
        "prompt": [prompt.text for prompt in task.prompts],
        # It goes into the log, where it lets `gui-eval score` notice a wrong data set.
        "target": [json.dumps(gold) if isinstance(gold, list) else gold or "" for gold in targets],
    }
    DatasetDict(test=Dataset.from_dict(docs)).save_to_disk(folder / task.name)
    declaration = {
        "task": task.name,
        "dataset_path": str(folder / task.name),
        "dataset_kwargs": {"load_from_disk": True},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "prompt",
        "doc_to_target": "target",
        **{name: _Function(name) for name in ("doc_to_visual", "doc_to_messages", "process_results")},
        # Without `until`, a reply ends at its first blank line.
        "generation_kwargs": {"until": [], "max_new_tokens": 1024, "temperature": 0, "do_sample": False},
        # Our parsers set reasoning aside themselves, and `gui-eval score` reads the whole reply too.
        "reasoning_tags": "none",
        "metric_list": [
            {"metric": task.config.metric.headline, "aggregation": _Function("aggregate"), "higher_is_better": True}
        ],
    }
    (folder / f"{task.name}.yaml").write_text(yaml.dump(declaration, Dumper=_Dumper), encoding="utf-8")


def doc_to_visual(doc: _Doc) -> list[Any]:
    return [open_image(_TASKS[doc["task"]].screenshot(doc["row"])).convert("RGB")]


def doc_to_messages(doc: _Doc) -> list[dict[str, Any]]:
    picture = {"type": "image", "url": doc_to_visual(doc)[0]}
    return [
        {
            "role": "system" if role == "developer" else role,
            "content": [picture if part is None else {"type": "text", "text": part} for part in parts],
        }
        for role, parts in _TASKS[doc["task"]].prompts[doc["row"]].turns
    ]


def process_results(doc: _Doc, results: Sequence[str]) -> dict[str, Any]:
    """Replies are only gathered here, since the audit and the interval need the whole run."""
    task = _TASKS[doc["task"]]
    reply = {"task": task.name, "index": task.gold.require("id")[doc["row"]], "prediction": results[0]}
    return {task.config.metric.headline: reply}


def aggregate(replies: Sequence[_Doc]) -> float:
    task = _TASKS[replies[0]["task"]]
    return task.score(Table.from_rows(replies, numbered(task.name)))[task.config.metric.headline]
