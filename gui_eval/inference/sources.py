"""The rows that a run asks about: a benchmark's, or the user's own."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..api import judge
from ..benchmarks.builtin import CONFIGS
from ..benchmarks.catalog import config_of, find_config
from ..benchmarks.declaration import Config
from ..benchmarks.files.image_search import ImageFolder
from ..benchmarks.loading import load_dataset
from ..benchmarks.references import read_references
from ..coordinates.boxes import rescale
from ..coordinates.convention import Convention
from ..coordinates.gold import own_sizes, read_boxes
from ..errors import Flag, InputError
from ..inputs.cells import is_absent, to_key
from ..inputs.containers import to_plain
from ..inputs.table import Column, Table, index_by_id
from ..inputs.values import as_table
from ..runs.replies import REFERENCE_ROWS
from .prompts import config_for_rows
from .recipe import Recipe


@dataclass
class RowSource:
    name: str
    config: Config
    # What prompts are made of, and what replies are scored against.
    rows: Table
    gold: Table
    screenshot: Callable[[int], bytes]
    # What is stored with each reply: enough for `score` to notice a wrong data set, or all the gold of own rows.
    subjects: list[dict[str, Any]]


def config_to_ask(given: Any, recipe: Recipe) -> Config:
    """Of a name, a benchmark's file, or one of our data sets."""
    if not hasattr(given, "column_names"):
        return find_config(given)
    rows = as_table(given, "benchmark", None)
    if "image" not in given.column_names or not (
        config := config_of(rows) or config_of(rows, config_for_rows(rows, recipe).metric)
    ):
        raise InputError("The data set needs the columns `image` and `benchmark`, as gui-eval's loaders give them.")
    return config


def benchmark_rows(config: Config, loader_keywords: Mapping[str, Any], given: Any = None) -> RowSource:
    """`given` may be the data set itself, or a part of it."""
    dataset = given if hasattr(given, "column_names") else load_dataset(config, split="test", **loader_keywords)
    if "image" not in dataset.column_names:
        raise InputError(f"{config.id} has no screenshots to show a model. Give its rows an `image_path`.")
    rows = as_table(dataset, config.id, None)
    rows.benchmark = config
    # As Arrow, the column gives the files' paths and decodes nothing.
    images = dataset.with_format("arrow")["image"][:]

    def screenshot(row: int) -> bytes:
        cell = images[row].as_py()
        return cell["bytes"] or Path(cell["path"]).read_bytes()

    field = config.prompting.stored_field
    # Replies to a user's benchmark hold their gold, so that a colleague does without its files.
    subjects = [{field: text} for text in rows.require(field)] if config.id in CONFIGS else _subjects(rows, config)
    return RowSource(config.id, config, rows, rows, screenshot, subjects)


def _subjects(rows: Table, config: Config) -> list[dict[str, Any]]:
    columns = _gold_columns(rows, config)
    return [
        {name: _as_stored(column[row]) for name, column in columns.items() if not is_absent(column[row])}
        for row in range(len(rows))
    ]


def own_rows(
    path: Path, images: Path | None, recipe: Recipe, metric: str | None, boxes: Mapping[str, Any]
) -> RowSource:
    """`boxes` holds `reference_format` and `reference_scale`, if given. Bad gold is refused before any request."""
    (rows, read_as), folder = read_references(path, boxes_described=bool(boxes)), ImageFolder(images or path.parent)
    if read_as and boxes:
        raise InputError(f"{path} is {read_as.benchmark_name}'s, whose boxes are known. Drop ", Flag(min(boxes)), ".")
    config = read_as if read_as and metric is None else config_for_rows(rows, recipe, metric)
    if not rows.keys:
        rows = rows.with_field("id", list(range(len(rows))))
    index_by_id(rows)
    if not rows.columns_for("image_path") and (column := rows.column_named("image")):
        rows.choose(["image_path"], column)
    rows = _with_true_sizes(rows, folder)
    if config.prompting.coordinates_in == "prompt":
        corners, scale = read_boxes(rows, boxes.get("reference_format", "xyxy"), boxes.get("reference_scale"))
        rows = rows.with_field("bbox", rescale(corners, Convention(scale=scale).extent(own_sizes(rows)), 1))

    subjects = _subjects(rows, config)
    gold = Table.from_rows(subjects, rows.place).with_field("id", rows.require("id"))
    judge(config.metric, dict.fromkeys(gold.keys or (), ""), gold, **boxes)

    def screenshot(row: int) -> bytes:
        return folder.read(subjects[row]["image_path"], to_key(subjects[row].get("platform"))) or b""

    stored = [subject | {REFERENCE_ROWS: len(rows)} for subject in subjects]
    return RowSource(str(path), config, rows, gold, screenshot, stored)


def _as_stored(cell: Any) -> Any:
    return json.loads(json.dumps(to_plain(cell), default=str))


def _with_true_sizes(rows: Table, folder: ImageFolder) -> Table:
    try:
        sized = folder.with_sizes(rows.with_field("image_size", [None] * len(rows)))
    except InputError as error:
        raise InputError(error.message, " The screenshots' folder is set with ", Flag("images"), ".") from None
    stated, found = np.broadcast_arrays(own_sizes(rows), own_sizes(sized))
    if (differs := (np.abs(stated - found) > 0).any(axis=1)).any():
        row = int(differs.argmax())
        sizes = ["{:g} x {:g}".format(*size[row]) for size in (stated, found)]
        raise InputError(
            f"{rows.where(row)}: its image size is {sizes[0]}, but the screenshot's is {sizes[1]}. Mend it."
        )
    return sized


def _gold_columns(rows: Table, config: Config) -> dict[str, Column]:
    """Under the names that tell `score` the metric, and without any column that could be taken for a reply."""
    fields = ("image_size", *(label for name in config.reporting.by for label in name.split("/")))
    columns = {"image_path": list(map(str, rows.require("image_path")))} | config.prompting.stored_gold(rows)
    return columns | {name: column for name in fields if (column := rows.get(name)) is not None}
