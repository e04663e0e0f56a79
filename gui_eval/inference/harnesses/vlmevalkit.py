"""Runs tasks in VLMEvalKit, which has no plug-ins, by adding a class to its list of data sets."""

import hashlib
import importlib.util
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import pandas as pd

from ...api import flatten
from ...errors import InputError
from ...inputs.formats.result_files import read_predictions
from .task import Task, command_line, import_harness, refuse_flags


class _TaskDataset:
    """Goes before VLMEvalKit's `ImageBaseDataset`."""

    # By name, each with its screenshots' files.
    tasks: ClassVar[Mapping[str, tuple[Task, list[Path]]]]
    TYPE = "VQA"
    # Otherwise a model's class may word the prompt itself.
    force_use_dataset_prompt = True

    def __init__(self, dataset: str) -> None:
        self.dataset_name = dataset
        self.task, self._files = self.tasks[dataset]
        self.data = pd.DataFrame({name: self.task.gold.column(name) for name in self.task.gold.names})
        self._rows = {str(index): row for row, index in enumerate(self.data["index"])}

    @classmethod
    def supported_datasets(cls) -> list[str]:
        return list(cls.tasks)

    @classmethod
    def report_primary_metric(cls, metrics: Mapping[str, Any] | None) -> dict[str, Any]:
        headlines = {task.config.metric.headline for task, _ in cls.tasks.values()}
        return {name: value for name, value in (metrics or {}).items() if name in headlines}

    def dump_image(self, line: Any) -> list[str]:
        return [str(self._files[self._row(line)])]

    def build_prompt(self, line: Any) -> list[dict[str, str]]:
        picture = {"type": "image", "value": self.dump_image(line)[0]}
        return [
            (picture if part is None else {"type": "text", "value": part})
            | ({} if role == "user" else {"role": "system"})
            for role, parts in self.task.prompts[self._row(line)].turns
            for part in parts
        ]

    def evaluate(self, eval_file: str, **judge_kwargs: Any) -> dict[str, float]:
        return flatten(self.task.score(read_predictions([Path(eval_file)])[0]))

    def _row(self, line: Any) -> int:
        return line if isinstance(line, int) else self._rows[str(line["index"])]


def launch(tasks: Sequence[Task], arguments: Sequence[str]) -> None:
    refuse_flags(arguments, ("--data", "--config", "--api-mode"))
    _require_one_turn(tasks)
    # Its usual xlsx cuts a reply at 32,767 characters, and takes one that begins with `=` for a formula.
    os.environ.setdefault("PRED_FORMAT", "tsv")
    harness = _run_module()
    datasets = importlib.import_module("vlmeval.dataset")
    with tempfile.TemporaryDirectory() as folder:
        by_name = {}
        for task in tasks:
            files = [_stored(task.screenshot(row), Path(folder)) for row in range(len(task.prompts))]
            by_name[_name(task, files)] = task, files
        datasets.DATASET_CLASSES.append(type("GuiEval", (_TaskDataset, datasets.ImageBaseDataset), {"tasks": by_name}))
        with command_line("vlmeval", *arguments, "--data", *by_name):
            harness.main()


def _run_module() -> ModuleType:
    """ModelScope's build has run.py in the package. Upstream has it beside the package, in the clone."""
    package = None if "vlmeval.run" in sys.modules else importlib.util.find_spec("vlmeval")
    folder = Path(package.origin).parent if package and package.submodule_search_locations and package.origin else None
    if folder is None or (folder / "run.py").is_file():
        return import_harness("vlmeval.run", "ms-vlmeval")
    script = folder.parent / "run.py"
    spec = importlib.util.spec_from_file_location("vlmevalkit_run", script)
    if not (script.is_file() and spec and spec.loader):
        raise InputError(
            f"VLMEvalKit in {folder} came without its run.py. Install it from its clone with `pip install -e .`, "
            "or run `pip install ms-vlmeval`."
        )
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.load_env()  # As the script does before `main()`.
    return module


def _stored(screenshot: bytes, folder: Path) -> Path:
    """VLMEvalKit takes an image only as a file, and tells it from text by its suffix."""
    suffix = "png" if screenshot.startswith(b"\x89PNG") else "jpg"
    file = folder / f"{hashlib.sha256(screenshot).hexdigest()}.{suffix}"
    if not file.exists():
        file.write_bytes(screenshot)
    return file


def _name(task: Task, files: Sequence[Path]) -> str:
    """VLMEvalKit reuses the replies that it finds under a name, so other prompts or images must get another name."""
    asked = (task.gold.keys, [file.name for file in files], [prompt.turns for prompt in task.prompts])
    return f"{task.name}_{hashlib.sha256(ascii(asked).encode()).hexdigest()[:8]}"


def _require_one_turn(tasks: Sequence[Task]) -> None:
    """Its API models keep every system message that they have seen, and send them all with each later row."""
    openings = {prompt.turns[:-1] for task in tasks for prompt in task.prompts}
    if len(openings) > 1 or any(role not in ("system", "developer") for turns in openings for role, _ in turns):
        raise InputError(
            "VLMEvalKit takes one user message, after a system message that is the same for every row. "
            "Move the rest into the user message, or use `gui-eval run`."
        )
