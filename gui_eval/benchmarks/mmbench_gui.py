"""MMBench-GUI: four levels of GUI tasks on six platforms.

L1 and L2 are read from their annotations, and L3 and L4 from folders of OSWorld-style task files.
"""

import json
import re
import string
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..coordinates.gold import read_boxes
from ..errors import InputError, Message, Option, brief, naming_row
from ..inputs.cells import to_structure
from ..inputs.formats.json_text import json_document
from ..inputs.formats.tables import read_table
from ..inputs.formats.text import read_text
from ..inputs.formats.trees import Folder
from ..inputs.table import Table
from ..patterns import regex
from ..scoring.metric import DIFFICULTIES, GROUNDING_TYPES
from ..tasks.eqa.metric import EQA
from ..tasks.exact_match.metric import EXACT_MATCH
from ..tasks.grounding.metric import GROUNDING
from .declaration import BOX_COLUMNS, SCREEN_COLUMNS, Benchmark, Config, HubRepo, Layout, plain
from .files.annotations import (
    Columns,
    box_columns,
    files_and_sizes,
    known_rows,
    read_image_paths,
    read_image_sizes,
    read_indexes,
    read_labels,
    read_names,
    read_text_cell,
    read_texts,
)
from .files.releases import DATA_DIR, LocalRelease, find_files
from .loader import Loader

_SUBSET_FIELD = {"l1": "difficulty", "l2": "grounding_type"}

# The other names that each platform's folder of tasks goes by. OSWorld is absent, since it has tasks for two.
_PLATFORM_NAMES = {
    "os_windows": ("windows", "windowsagentarena"),
    "os_mac": ("mac", "macos", "macosarena"),
    "os_linux": ("linux", "ubuntu"),
    "os_ios": ("ios",),
    "os_android": ("android", "androidworld"),
    "os_web": ("web", "webarena"),
}
_MULTI_APP_FOLDERS = frozenset(("multi_app", "multi_apps"))
_NO_TASK_FILES = Message(
    "MMBench-GUI's authors have released no task files for L3 and L4. Pass a folder of OSWorld-style tasks as ",
    DATA_DIR,
    ". The macOS tasks are in github.com/OpenGVLab/ScaleCUA under evaluation/MacOSArena; the others come from "
    "OSWorld, WindowsAgentArena, AndroidWorld and WebArena.",
)


class MMBenchGUILoader(Loader):
    def read_splits(self) -> dict[str, Columns]:
        level, _, subset = self.config.name.partition("_")
        if level in _SUBSET_FIELD:
            return {"test": self._read_screens(level, subset)}
        if self.data_dir is None or self.annotation_file:
            raise InputError(_NO_TASK_FILES)
        return {"test": _read_task_level(LocalRelease(self.data_dir), level, self.platform)}

    def _read_screens(self, level: str, subset: str) -> Columns:
        release, screenshots = self.open_release()
        name = self.annotation_file or find_files(release, f"{level.upper()}_annotations.json")[0]
        table = read_table(release.fetch(name))
        if level == "l1":
            table = _one_row_a_question(table)
        columns = _read_questions(table) if level == "l1" else _read_targets(table)
        columns |= _read_screen_labels(table)
        sizes = read_image_sizes(table)
        # The scale is settled on the whole file, so that every subset reads it alike.
        boxes, scale = read_boxes(table, fixed=True) if level == "l2" else (np.empty((len(table), 0)), 1)
        if scale == 1:
            # The official scorer reads -1 as the image's edge.
            boxes = np.where(boxes == -1, 0.0, boxes)

        rows = [row for row, label in enumerate(columns[_SUBSET_FIELD[level]]) if subset in ("", label)]
        if not rows:
            raise InputError(f"{release.fetch(name)} has no rows whose {_SUBSET_FIELD[level]} is {subset}.")
        table, sizes = table.take(rows), sizes[rows]
        columns = {field: [column[row] for row in rows] for field, column in columns.items()}
        columns["image"], sizes = files_and_sizes(screenshots, columns["image_path"], sizes, table, name)
        columns["image_size"] = known_rows(sizes, int)
        return columns | (box_columns(table, boxes[rows], scale, sizes) if level == "l2" else {})


def _one_row_a_question(screens: Table) -> Table:
    """L1 has one entry a screenshot, with its questions under `groups`."""
    labels = {field: screens.get(field) for field in ("image_path", "image_size", "platform", "app_name")}
    rows, origins = [], []
    for screen, cell in enumerate(screens.require("groups")):
        questions = to_structure(cell)
        if not isinstance(questions, list) or not questions or not all(isinstance(each, dict) for each in questions):
            raise InputError(f"{screens.where(screen)}: groups is {brief(cell)}. Give a list of questions.")
        for number, question in enumerate(questions, start=1):
            rows.append(question | {field: column[screen] for field, column in labels.items() if column is not None})
            origins.append((screen, number))
    return Table.from_rows(rows, lambda row: f"{screens.where(origins[row][0])}, question {origins[row][1]}")


def _read_questions(table: Table) -> Columns:
    options, answers = [], []
    for row, (cell, written) in enumerate(zip(table.require("options"), read_texts(table, "answer"), strict=True)):
        with naming_row(table.where, row):
            options.append(_read_options(cell))
        answers.append(written.strip().upper())
        letters = list(string.ascii_uppercase[: len(options[-1])])
        if answers[-1] not in letters:
            raise InputError(
                f"{table.where(row)}: the answer {brief(written)} is none of the options {', '.join(letters)}. "
                "Give its letter."
            )
    return {
        # As the official run numbers them. The file's own `index` counts screenshots.
        "index": list(range(len(table))),
        "question": read_texts(table, "question"),
        "options": options,
        "answer": answers,
        "explanation": read_texts(table, "explanation", optional=True),
        "hint": read_texts(table, "hint", optional=True),
        "difficulty": read_labels(table, "difficulty", DIFFICULTIES),
    }


def _read_options(cell: Any) -> list[str]:
    """The texts in letter order. A gap would shift the later letters, so it is an error."""
    options = to_structure(cell)
    if isinstance(options, dict):
        by_letter = {str(letter).strip().upper(): text for letter, text in options.items()}
        letters = string.ascii_uppercase[: len(options)]
        options = [by_letter[letter] for letter in letters] if sorted(by_letter) == list(letters) else None
    texts = [read_text_cell(text, "option") for text in options] if isinstance(options, list) else []
    # A file that has been through Arrow or pandas pads short questions with empty options.
    while texts and texts[-1] is None:
        texts.pop()
    if None in texts or not 2 <= len(texts) <= len(string.ascii_uppercase):
        raise InputError(f"{brief(cell)} are not options. Give two or more texts, lettered from A without a gap.")
    return list(filter(None, texts))


def _read_targets(table: Table) -> Columns:
    return {
        "index": read_indexes(table),
        "instruction": read_texts(table, "instruction"),
        "data_type": [text and text.strip().lower() for text in read_texts(table, "data_type", optional=True)],
        "grounding_type": read_labels(table, "grounding_type", GROUNDING_TYPES),
    }


def _read_screen_labels(table: Table) -> Columns:
    platforms = read_labels(table, "platform", _PLATFORM_NAMES)
    paths = [
        path if path.startswith(f"{platform}/") else f"{platform}/{path}"
        for platform, path in zip(platforms, read_image_paths(table), strict=True)
    ]
    return {"image_path": paths, "platform": platforms, "app_name": read_names(table, "app_name")}


def _read_task_level(release: LocalRelease, level: str, platform: str | None) -> Columns:
    given = None if platform is None else _platform_named(str(platform))
    if platform is not None and given is None:
        raise InputError(f"The platform {brief(platform)} is not known. Choose from: {', '.join(_PLATFORM_NAMES)}.")
    folder, names = _list_tasks(release.root)
    # Of the folders above the tasks, only the nearest that has a name of its own says anything about them.
    above = folder.parts[-2:] if folder.name.lower() in {*_MULTI_APP_FOLDERS, "tasks"} else folder.parts[-1:]
    folders = {name: [part.lower() for part in (*above, *name.split("/")[:-1])] for name in names}
    # `related_apps` does not tell the level: 13 of the 63 macOS tasks would land in the wrong one.
    names = [name for name in names if _MULTI_APP_FOLDERS.isdisjoint(folders[name]) == (level == "l3")]
    tasks = _read_tasks(folder, names)
    if not tasks:
        place = "outside" if level == "l3" else "in"
        raise InputError(f"{folder} has no task files {place} a multi_app folder. ", _NO_TASK_FILES)
    for index, task in enumerate(tasks):
        task.update(index=index, platform=_platform_of_task(folder / task["id"], folders[task["id"]], given))
    return {field: [task[field] for task in tasks] for field in L3.columns}


def _platform_of_task(file: Path, folders: list[str], given: str | None) -> str:
    """The one that its folders name, or else the caller's."""
    told = next(filter(None, map(_platform_named, folders)), given)
    if told is None:
        raise InputError(
            f"{file}: the path does not tell the platform. Pass ",
            Option("platform", "os_linux"),
            f", or whichever it is of {', '.join(_PLATFORM_NAMES)}.",
        )
    if given and told != given:
        raise InputError(
            f"{file}: the path says {told}, not {given}. Leave the platform out, or pass one platform's folder as ",
            DATA_DIR,
            ".",
        )
    return told


def _platform_named(name: str) -> str | None:
    """Only whole names count, since `windows_calc` or `web_browser` may be an app on any platform."""
    plain = re.sub(r"^(os|tasks|examples)_|_(tasks|examples)$|[\W_]", "", name.lower())
    return next((platform for platform, names in _PLATFORM_NAMES.items() if plain in names), None)


_DEPTH = 8
_TASK_KEYS = frozenset(("id", "instruction", "related_apps", "config", "evaluator"))
_ANNOTATIONS = regex(r"l\d_annotations\.json", re.IGNORECASE)


def _list_tasks(root: Path) -> tuple[Path, list[str]]:
    """The folder of tasks, which is `tasks/` if there is one, and its JSON files in sorted order."""
    # The root may hold a folder for each benchmark.
    own = [name for name in sorted(root.iterdir()) if name.is_dir() and plain(name.name) == MMBENCH_GUI.name]
    root = own[0] if own and not (root / "tasks").is_dir() else root
    folder = root / "tasks" if (root / "tasks").is_dir() else root
    names = [name for name in Folder(folder).files(_DEPTH) if name.lower().endswith(".json")]
    return folder, [name for name in names if not _ANNOTATIONS.fullmatch(name.rpartition("/")[2])]


def _read_tasks(folder: Path, names: list[str]) -> list[dict[str, Any]]:
    """A row for each file. Those with no trace of a task, such as OSWorld's lists of ids, are named in a warning."""
    rows, others = [], []
    for name in names:
        task = json_document(read_text(folder / name), str(folder / name))
        if not isinstance(task, dict) or _TASK_KEYS.isdisjoint(task):
            others.append(name)
            continue
        try:
            rows.append({"id": name, **_read_task(task)})
        except InputError as error:
            raise error.at(folder / name) from None
    # Folders without any task are something else's, such as another benchmark's.
    homes = {row["id"].partition("/")[0] for row in rows}
    if rows and (others := [name for name in others if "/" not in name or name.partition("/")[0] in homes]):
        warnings.warn(
            f"{folder}: left out {len(others)} JSON file(s) that hold no task: {brief(others)}.", stacklevel=2
        )
    return rows


def _read_task(task: dict[str, Any]) -> dict[str, Any]:
    instruction = read_text_cell(task.get("instruction"), "instruction")
    if instruction is None:
        raise InputError("the task has no instruction. Add one, or remove the file.")
    apps = task.get("related_apps") or []
    evaluator = task.get("evaluator")
    text = json.dumps(evaluator, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return {
        "task_id": read_text_cell(task.get("id"), "id"),
        "instruction": instruction,
        "related_apps": [read_text_cell(app, "related app") for app in (apps if isinstance(apps, list) else [apps])],
        "evaluator": None if evaluator is None else text,
    }


_SOURCE = HubRepo("OpenGVLab/MMBench-GUI")


def _subset(level: Config, name: str, total: int) -> Config:
    reporting = level.reporting._replace(table=("platform",))
    return replace(level, name=f"{level.name}_{name}", own_reporting=reporting, total=total)


L1 = Config(
    "l1",
    EXACT_MATCH,
    SCREEN_COLUMNS
    | {"question": str, "options": list[str]}
    | dict.fromkeys(("answer", "explanation", "hint", "difficulty", "platform", "app_name"), str),
    source=_SOURCE,
    total=3561,
)
L2 = Config(
    "l2",
    GROUNDING,
    SCREEN_COLUMNS
    | {"instruction": str, **BOX_COLUMNS}
    | dict.fromkeys(("data_type", "grounding_type", "platform", "app_name"), str),
    source=_SOURCE,
    total=3594,
)
L3 = Config(
    "l3",
    EQA,
    {"index": int}
    | dict.fromkeys(("id", "task_id", "instruction", "platform"), str)
    | {"related_apps": list[str], "evaluator": str},
    source=_SOURCE,
    total=719,
)

MMBENCH_GUI = Benchmark(
    name="mmbench_gui",
    title="MMBench-GUI",
    loader=MMBenchGUILoader,
    homepage="https://github.com/open-compass/MMBench-GUI",
    license="apache-2.0",
    paper_url="https://arxiv.org/abs/2507.19478",
    citation="""\
@article{wang2025mmbenchgui,
  title   = {{MMBench-GUI}: Hierarchical Multi-Platform Evaluation Framework for {GUI} Agents},
  author  = {Wang and others},
  journal = {arXiv:2507.19478},
  year    = {2025}
}
""",
    configs=(
        L1,
        *(_subset(L1, subset, 1187) for subset in DIFFICULTIES),
        L2,
        _subset(L2, "basic", 1787),
        _subset(L2, "advanced", 1807),
        L3,
        replace(L3, name="l4", total=248),
    ),
    layouts=(Layout(("l1",), frozenset(("groups", "image_path", "platform")), needs_loader=True),),
)
