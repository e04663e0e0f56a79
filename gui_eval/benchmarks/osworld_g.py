"""OSWorld-G: boxes, polygons, and instructions that have no target."""

import json
import posixpath
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError, brief, naming_row
from ..inputs.cells import is_absent, to_key, to_numbers, to_structure
from ..inputs.fields import plain_name
from ..inputs.formats.text import read_text
from ..inputs.table import Table
from ..inputs.values import are_coordinates
from ..scoring.metric import Reporting
from ..tasks.grounding.metric import GROUNDING
from ..tasks.grounding.prompt import POINT_PROMPT
from .declaration import TARGET_COLUMNS, Benchmark, Config, HubRepo, Layout
from .files.annotations import Columns, read_labels, read_text_cell, read_texts
from .files.releases import Release
from .files.targets import config_files, read_annotations, read_ids, released_boxes, target_columns
from .loader import Loader

BOX_TYPES = ("bbox", "polygon", "refusal")
_OSWORLD_G_FILES = {"original": ["OSWorld-G.json"], "refined": ["OSWorld-G_refined.json"]}
# For a folder without the authors' list of each group's rows. These give the printed denominators,
# but 151 for manipulation's 149.
_TAGS_OF_GROUP = {
    "text_matching": {"label"},
    "element_recognition": {"icon", "image", "button"},
    "layout_understanding": {
        *("tab", "banner/notification", "accordion/collapsible panel", "pagination control", "toolbar", "menu bar"),
        *("dropdown menu", "list", "grid", "tree view", "dialog/modal", "panel/container", "sidebar", "drawer"),
    },
    "fine_grained_manipulation": {
        *("slider", "stepper", "divider", "toggle/switch", "accordion/collapsible panel", "checkbox", "radio button"),
        *("color picker", "date picker", "table", "text field/input box", "search bar", "input box"),
    },
}


class OSWorldGLoader(Loader):
    def read_splits(self) -> dict[str, Columns]:
        release, screenshots = self.open_release()
        names = config_files(release, _OSWORLD_G_FILES, self.config.name, self.annotation_file)
        table, _ = read_annotations(release, names)
        ids, kinds = read_ids(table), read_labels(table, "box_type", BOX_TYPES)
        outlines, tags = [], []
        cells = zip(kinds, table.require("box_coordinates"), table.require("gui_types"), strict=True)
        for row, (kind, coordinates, types) in enumerate(cells):
            with naming_row(table.where, row):
                outlines.append(_read_outline(kind, coordinates))
                tags.append(_read_tags(types))

        columns = target_columns(table, _bounds(table, outlines), screenshots, names[0])
        polygons: list[Any] = [None] * len(table)
        for row, (outline, size) in enumerate(zip(outlines, columns["image_size"], strict=True)):
            if size is None:
                raise InputError(f"{table.where(row)}: the image_size is empty. Fill it in, or add the screenshot.")
            if outline is None:
                columns["bbox"][row] = columns["bbox_pixels"][row] = [0.0] * 4
            elif kinds[row] == "polygon":
                polygons[row] = (outline / size).ravel().tolist()
        # One refined instruction is empty, and its row counts in every published score.
        table.require("instruction")
        instructions = read_texts(table, "instruction", optional=self.config.name == "refined")
        columns["instruction"] = [text or "" for text in instructions]
        members = _group_members(release, names[0])
        groups = [
            [group for group in _TAGS_OF_GROUP if (index in members[group] if members else _has_tag_of(group, own))]
            + ["refusal"] * (kind == "refusal")
            for index, kind, own in zip(ids, kinds, tags, strict=True)
        ]
        own = {"index": ids, "box_type": kinds, "polygon": polygons, "group": groups, "gui_types": tags}
        return {"test": columns | own}


def _read_outline(kind: str, cell: Any) -> np.ndarray | None:
    """A polygon's corners, or two opposite ones of a box, as (x, y) in pixels. None for a refusal."""
    if kind == "refusal":
        return None
    numbers = np.array(to_numbers(cell) or [np.nan])
    if kind == "polygon":
        if len(numbers) < 6 or len(numbers) % 2 or not are_coordinates(numbers):
            raise InputError(f"{brief(cell)} is not a polygon. Give x and y of three or more corners.")
        return numbers.reshape(-1, 2)
    if len(numbers) != 4 or not are_coordinates(numbers) or (numbers[2:] < 0).any() or not numbers.any():
        raise InputError(f"{brief(cell)} is not a box. Give x, y, width and height in pixels.")
    return numbers.reshape(2, 2).cumsum(axis=0)


def _bounds(table: Table, outlines: list[np.ndarray | None]) -> np.ndarray:
    """Each outline's box, checked; NaN for a refusal."""
    boxes = np.full((len(table), 4), np.nan)
    found = {row: [*each.min(axis=0), *each.max(axis=0)] for row, each in enumerate(outlines) if each is not None}
    if found:
        boxes[list(found)] = released_boxes(table.take(list(found)).with_field("bbox", list(found.values())))
    return boxes


def _read_tags(cell: Any) -> list[str]:
    tags = [] if is_absent(cell) else to_structure(cell)
    if not isinstance(tags, list):
        raise InputError(f"GUI_types is {brief(cell)}. Give a list, such as ['Icon', 'Button'].")
    return [tag.strip() for each in tags if (tag := read_text_cell(each, "GUI type"))]


def _has_tag_of(group: str, tags: list[str]) -> bool:
    return not _TAGS_OF_GROUP[group].isdisjoint(map(str.lower, tags))


def _group_members(release: Release, annotations: str) -> dict[str, set[str | None]]:
    """The ids in each group, by the authors' file beside the annotations. Empty if that file is not there."""
    name = posixpath.join(posixpath.dirname(annotations), "classification_result.json")
    if name not in release.files(name.count("/")):
        return {}
    path = release.fetch(name)
    try:
        groups = {plain_name(group): rows for group, rows in json.loads(read_text(path))["classified"].items()}
        return {group: {to_key(row["id"]) for row in groups[group]} for group in _TAGS_OF_GROUP}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        warnings.warn(
            f"{path} does not list rows with an `id` under `classified` for each of {', '.join(_TAGS_OF_GROUP)}. "
            "The groups are taken from the rows' GUI_types instead.",
            stacklevel=2,
        )
        return {}


_ORIGINAL = Config(
    "original",
    GROUNDING,
    TARGET_COLUMNS | {"box_type": str, "polygon": list[float], "group": list[str], "gui_types": list[str]},
    Reporting(by=("group", "box_type"), table=("group",)),
    POINT_PROMPT + " If the screenshot shows nothing that fits, reply with (-1, -1).",
    HubRepo(
        elsewhere="OSWorld-G is released on GitHub, and its copy on the Hub is reported to lack the refusal rows: "
        "run `git clone --depth 1 https://github.com/xlang-ai/OSWorld-G`"
    ),
    total=564,
)
OSWORLD_G = Benchmark(
    name="osworld_g",
    title="OSWorld-G",
    loader=OSWorldGLoader,
    homepage="https://github.com/xlang-ai/OSWorld-G",
    license="apache-2.0",
    paper_url="https://arxiv.org/abs/2505.13227",
    citation="""\
@article{xie2025osworldg,
  title   = {Scaling Computer-Use Grounding via User Interface Decomposition and Synthesis},
  author  = {Xie and others},
  journal = {arXiv:2505.13227},
  year    = {2025}
}
""",
    configs=(_ORIGINAL, replace(_ORIGINAL, name="refined")),
    labels={
        "text_matching": "Text matching",
        "element_recognition": "Element recognition",
        "layout_understanding": "Layout understanding",
        "fine_grained_manipulation": "Fine-grained manipulation",
        "bbox": "Box",
        "polygon": "Polygon",
        "refusal": "Refusal",
    },
    layouts=(Layout(("original", "refined"), frozenset(("box_type", "box_coordinates")), needs_loader=True),),
)
