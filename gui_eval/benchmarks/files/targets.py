"""What the loaders of ScreenSpot, ScreenSpot-Pro, OSWorld-G and UI-Vision share."""

import posixpath
from collections.abc import Mapping, Sequence

import numpy as np

from ...coordinates.boxes import Scale
from ...coordinates.gold import read_boxes
from ...errors import InputError
from ...inputs.formats.tables import read_table
from ...inputs.table import Table, index_by_id
from .annotations import (
    Columns,
    box_columns,
    files_and_sizes,
    known_rows,
    read_image_paths,
    read_image_sizes,
    read_texts,
)
from .releases import Release, find_files
from .screenshots import Screenshots


def read_ids(table: Table) -> list[str]:
    """The file's own ids as text, each of one row."""
    if name := table.column_named("id"):
        table.choose(["id"], name)
    read_texts(table, "id")
    return list(index_by_id(table))


def config_files(release: Release, released: Mapping[str, Sequence[str]], config: str, named: str | None) -> list[str]:
    """The config's files of those `released`, or the one that the user named, unless that is another config's."""
    if named is None:
        return find_files(release, *released[config])
    owners = [each for each, names in released.items() if posixpath.basename(named).lower() in map(str.lower, names)]
    if owners and config not in owners:
        raise InputError(f"{named} belongs to the config {owners[-1]}, not to {config}. Load it as that.")
    return [named]


def read_annotations(release: Release, names: Sequence[str]) -> tuple[Table, list[str]]:
    """The files' rows as one table, and for each row the name of its file."""
    tables = [read_table(release.fetch(name)) for name in names]
    return Table.stack(tables), [name for name, table in zip(names, tables, strict=True) for _ in range(len(table))]


def stem_of(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0]


def numbered_within(stems: Sequence[str]) -> list[str]:
    """Ids for rows that have none: `STEM_0`, `STEM_1`... for each stem."""
    counts: dict[str, int] = {}
    ids = []
    for stem in stems:
        counts[stem] = counts.get(stem, -1) + 1
        ids.append(f"{stem}_{counts[stem]}")
    return ids


def released_boxes(table: Table, box_format: str = "xyxy", scale: Scale = "pixel") -> np.ndarray:
    """The boxes as xyxy. Copies of a benchmark that changed its scale have often changed its format too."""
    boxes, found = read_boxes(table, box_format, fixed=True)
    if found != scale:
        written, due = ("0-1", "pixels") if scale == "pixel" else ("pixels", "0-1")
        raise InputError(
            f"{table.where(0)}: this box and the others are in {written}, but the release has them in {due}. "
            "Use the file as it was released."
        )
    return boxes


def target_columns(table: Table, boxes: np.ndarray, screenshots: Screenshots, annotations: str) -> Columns:
    """The columns of the screenshots, which are in files, and of the boxes, which are in pixels."""
    paths = read_image_paths(table)
    files, sizes = files_and_sizes(screenshots, paths, read_image_sizes(table), table, annotations)
    columns: Columns = {"image": files, "image_path": paths, "image_size": known_rows(sizes, int)}
    return columns | box_columns(table, boxes, "pixel", sizes)
