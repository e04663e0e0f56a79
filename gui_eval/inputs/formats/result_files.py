"""Reads the files that hold a run's predictions, and the result folders of OSWorld and its kin."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...errors import InputError, brief
from ..cells import to_key
from ..fields import CRASHED, UNCOUNTED
from ..table import Table
from .json_text import json_document, json_values
from .table_folders import in_natural_order, read_part, table_files
from .tables import read_table
from .text import read_text


def read_predictions(paths: Sequence[Path]) -> list[Table]:
    """One table for each file, in natural order; and one for all the folders of episodes together."""
    tables, tasks = [], []
    for path in in_natural_order(paths):
        if not path.is_dir():
            tables.append(read_table(path))
        elif found := sorted(_task_folders(path)):
            tasks += found
        elif files := table_files(path):
            tables += [read_part(file, path) for file in files]
        else:
            raise InputError(
                f"{path} holds no table, and no {_RESULT} or {_TRAJECTORY} at any depth. Name a run's file or folder."
            )
    return [*map(_with_documents, tables), *([_read_episodes(tasks)] if tasks else [])]


def _with_documents(table: Table) -> Table:
    """Some versions of lmms-eval keep the data set's row under `doc`."""
    if not (
        table.columns_for("doc_id") and "doc" in table.names and all(type(doc) is dict for doc in table.column("doc"))
    ):
        return table
    documents = Table.from_rows(table.column("doc"), table.place)

    def read(name: str) -> Any:
        return (table if name in table.names else documents).column(name)

    return Table(dict.fromkeys([*table.names, *documents.names]), read, len(table), table.place)


_RESULT, _TRAJECTORY = "result.txt", "traj.jsonl"
_LEFT_BY_A_CRASH = ("step_", "runtime.log", "recording.")


def _read_episodes(folders: Sequence[Path]) -> Table:
    """An episode's id is its folder's path, from where the paths differ, and at least `domain/task`."""
    parts = [Path(os.path.abspath(folder)).parts for folder in folders]
    shared = 0
    while all(len(own) > shared + 2 and own[shared] == parts[0][shared] for own in parts):
        shared += 1
    rows = [{"id": "/".join(own[shared:])} | _read_episode(folder) for folder, own in zip(folders, parts, strict=True)]
    table = Table.from_rows(rows, lambda row: str(folders[row]))
    # Folders have no order of their own, so only these ids can find their tasks.
    table.choose(["id"], "id")
    return table


def _task_folders(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error  # A folder skipped in silence would shrink the denominator.

    tasks, abandoned, seen = [], [], set()
    for folder, subfolders, files in os.walk(root, onerror=refuse, followlinks=True):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
        elif _RESULT in files or _TRAJECTORY in files:
            tasks.append(Path(folder))
        elif not subfolders and all(name.startswith(_LEFT_BY_A_CRASH) for name in files):
            abandoned.append(Path(folder))
        seen.add(real)
    yield from tasks
    # A task that crashed before its first step leaves a bare folder, as deep as the others.
    depths = {len(task.parts) for task in tasks}
    yield from (folder for folder in abandoned if len(folder.parts) in depths)


def _read_episode(folder: Path) -> dict[str, Any]:
    result = folder / _RESULT
    text = read_text(result).strip() if result.exists() else ""
    if not text:
        return {"steps": None, CRASHED: True}
    if not text.startswith("{"):
        if not (folder / _TRAJECTORY).exists():
            # Runners write none if the agent's first action is empty.
            return {"steps": None, "reward": text, UNCOUNTED: True}
        return {"steps": _count_steps(folder / _TRAJECTORY), "reward": text}
    outcome = json_document(text, str(result))
    if outcome.get("completed") is None or outcome.get("steps_used") is None:
        raise InputError(f"{result}: {brief(outcome)} lacks `completed` or `steps_used`.")
    return {"steps": outcome["steps_used"], "reward": outcome["completed"]}


def _count_steps(trajectory: Path) -> int:
    """The largest step number. Lines are no count: a turn can write several, and error lines have no step."""
    numbers, has_error = [], False
    for line, entry in json_values(read_text(trajectory), str(trajectory)):
        number = to_key(entry.get("step_num", entry.get("step"))) if isinstance(entry, dict) else ""
        if number is None:
            has_error |= any(key.lower() == "error" for key in entry)
        elif number.isdecimal() and len(number) < 16:
            numbers.append(int(number))
        else:
            raise InputError(f"{trajectory}, line {line}: {brief(entry)} is not a step with a whole number.")
    # Taken as no steps, a lost trajectory would make its task look as efficient as can be.
    if not numbers and not has_error:
        raise InputError(f"{trajectory} has no line with a `step_num` or a `step`, so its steps cannot be counted.")
    return max(numbers, default=0)
