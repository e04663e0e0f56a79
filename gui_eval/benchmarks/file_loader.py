"""The loader of a user's benchmark: its annotation files -> a data set's columns."""

import fnmatch
import json
import posixpath
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np

from ..coordinates.boxes import rescale
from ..coordinates.gold import GOLD_KEYWORDS, has_shapes, read_regions
from ..errors import InputError, brief, naming_row
from ..inputs.cells import is_absent, to_text
from ..inputs.containers import to_plain
from ..inputs.formats.tables import read_table
from ..inputs.named_columns import columns_named
from ..inputs.table import Table, index_by_id
from ..inputs.values import IMAGE_COLUMNS
from ..scoring.breakdowns import labels_asked_for
from ..scoring.cases import Cases
from .declaration import BOX_COLUMNS, SCREEN_COLUMNS, Config
from .files.annotations import Columns, known_rows, measured_sizes, read_image_sizes, read_screenshots, unpack_cell
from .files.releases import EVERYTHING, LocalRelease, Release
from .files.screenshots import Screenshot, Screenshots
from .loader import Loader

# What a data set calls a column -> the field that it holds.
FIELD_OF_COLUMN = {"index": "id", "instruction": "question"}


def count_rows(config: Config) -> int | None:
    with suppress(InputError):
        if config.file:
            release, _ = FileLoader(config).open_release()
            return sum(len(read_table(release.fetch(name))) for name in _file_names(release, config.file))
    return None


def _file_names(release: Release, pattern: str) -> list[str]:
    """A `*` stands for the shards of one table. Links that leave the folder are not listed."""
    names = release.files(pattern.count("/"))
    if found := [pattern] * (pattern in names) or sorted(fnmatch.filter(names, pattern)):
        return found
    raise InputError(f"{release} has no file {brief(pattern)}. Check `file` in the benchmark's YAML file.")


class FileLoader(Loader):
    def open_release(self) -> tuple[Release, Screenshots]:
        # A `data_dir` that lacks the file is that of the other benchmarks of a run.
        with suppress(InputError):
            if self.data_dir is not None:
                _file_names(LocalRelease(self.data_dir), self.annotation_file or self.config.file or "")
                return super().open_release()
        return Loader.open_release(replace(self, data_dir=None))

    def column_types(self) -> dict[str, object]:
        columns = replace(self, images=False).read_splits()["test"]
        declared = SCREEN_COLUMNS | BOX_COLUMNS | {"polygon": list[float], "index": _type_of(columns["index"])}
        return {name: declared.get(name) or _type_of(cells) for name, cells in columns.items()} | {"benchmark": str}

    def read_splits(self) -> dict[str, Columns]:
        pattern = self.annotation_file or self.config.file
        if not pattern:
            raise InputError(
                f"{self.config.id} has no `file`, so it has no rows to load. Its runs bring their own gold."
            )
        release, screenshots = self.open_release()
        names = _file_names(release, pattern)
        table = self._with_named_columns(
            Table.stack([self._read_file(release.fetch(name), screenshots) for name in names])
        )
        index_by_id(table)
        columns: Columns = {"index": _typed(table.require("id")) if table.keys else list(range(len(table)))}
        sizes = self._stated_sizes(table)
        if table.columns_for("image_path") or table.columns_for("image"):
            beside = posixpath.join(self.config.images or posixpath.dirname(names[0]), "")
            paths, found = read_screenshots(table, columns["index"], screenshots, beside, EVERYTHING)
            sizes = np.where(np.isnan(sizes), measured_sizes(found), sizes)
            columns |= {"image": [screenshot.file for screenshot in found], "image_path": paths}
        if "image" in columns or not np.isnan(sizes).all():
            columns["image_size"] = known_rows(sizes, int)
        columns |= self._gold(table, sizes)
        columns |= self._other_columns(table, columns)
        self._require_sound(Table.from_columns(columns, table.place))
        return {"test": columns}

    def _with_named_columns(self, table: Table) -> Table:
        for field, text in self.config.column_names.items():
            try:
                table = table.reading(field, *columns_named(table, text))
            except InputError as error:
                raise InputError(error.message, f" Check `columns` of {self.config.id}.") from None
        return table

    def _stated_sizes(self, table: Table) -> np.ndarray:
        if (size := self.config.defaults.get("image_sizes")) is not None:
            table = table.with_field("image_size", [size] * len(table))
        return np.array(read_image_sizes(table))

    def _other_columns(self, table: Table, written: Collection[str]) -> Columns:
        """The fields that the benchmark names but that are not `written` yet, and then the user's own columns."""
        named = self.config.column_names
        taken = {"id", "image", "image_path", "image_size", *(FIELD_OF_COLUMN.get(name, name) for name in written)}
        columns = {field: _typed(table.require(field)) for field in named if field not in taken}
        used = {name for field in (*taken, *named) for name in table.columns_for(field)}
        reserved = {*written, *columns, "benchmark", *IMAGE_COLUMNS}
        own = [name for name in table.names if name not in used and str(name) not in reserved]
        return columns | {str(name): _typed(table.column(name)) for name in own}

    def _read_file(self, path: Path, screenshots: Screenshots) -> Table:
        column = self.config.column_names.get("image", "image")
        table = read_table(path, take_image=partial(unpack_cell, screenshots))
        if path.suffix.lower() != ".parquet":
            return table
        from .parquet import embedded_images

        found: list[Screenshot | None] = []
        for row, data in enumerate(embedded_images(path, column)):
            with naming_row(table.where, row):
                found.append(None if data is None else screenshots.from_bytes(data))
        return table.with_column(column, found) if any(found) else table

    def _gold(self, table: Table, sizes: np.ndarray) -> Columns:
        """In the form that the built-in data sets have. Rows that are only scored need no questions."""
        if (prompting := self.config.metric.prompting) is None:
            return {}
        has_questions = bool(table.columns_for("question"))
        columns = prompting.stored_gold(table if has_questions else table.with_field("question", ["?"] * len(table)))
        if (questions := columns.pop("question", None)) and has_questions:
            columns = {"instruction" if prompting.coordinates_in == "reply" else "question": questions} | columns
        if "options" in columns:
            columns["options"] = _as_lists_if_in_order(columns["options"])
        columns = {name: _typed(cells) for name, cells in columns.items()}
        if prompting.coordinates_in and has_shapes(table):
            columns |= _box_columns(table, sizes, *map(self.config.defaults.get, GOLD_KEYWORDS))
        return columns

    def _require_sound(self, rows: Table) -> None:
        """Judges empty replies, so that bad gold and an unknown breakdown show now."""
        metric = self.config.metric
        if metric.prompting is None:
            return
        blank = Table.from_columns({"prediction": [""] * len(rows)}, rows.place)
        try:
            verdicts = metric.judge(Cases.of(metric.fields, blank, rows), metric.settings())
            if self.config.own_reporting:
                labels_asked_for(verdicts, self.config.reporting.by)
        except InputError as error:
            raise error.at(self.config.id) from None


def _as_lists_if_in_order(options: list[dict[str, str] | None]) -> list[Any]:
    """Options by letter need their letters only if some row leaves one out."""
    if any(cell and "".join(cell) != ascii_uppercase[: len(cell)] for cell in options):
        return options
    return [cell and list(cell.values()) for cell in options]


def _box_columns(table: Table, sizes: np.ndarray, box_format: Any, scale: Any) -> Columns:
    regions, scale = read_regions(table, box_format or "xyxy", scale)
    extent = sizes if scale == "pixel" else scale
    in_unit = regions.rescaled(extent, 1)
    columns = {"bbox": in_unit.bounds, "bbox_pixels": rescale(regions.bounds, extent, sizes)}
    found: Columns = {
        name: known_rows(np.where(regions.no_target[:, None], 0, boxes)) for name, boxes in columns.items()
    }
    # Where a size is not known, scoring reads `bbox_pixels`, and the polygons beside it.
    outlines = regions if None in found["bbox"] else in_unit
    return found | ({"polygon": list(map(outlines.outline, range(len(table))))} if regions.polygons else {})


def _typed(column: Any) -> list[Any]:
    """The cells in one type that Arrow holds without loss. What has none becomes text, and a structure JSON."""
    cells = [None if is_absent(cell) else to_plain(cell) for cell in column]
    if _type_of(cells) is not str:
        return cells
    return list(map(_as_text, cells))


def _as_text(cell: Any) -> str | None:
    if isinstance(cell, (dict, list)):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return None if cell is None else to_text(cell)


def _type_of(cells: list[Any]) -> object:
    filled = [cell for cell in cells if cell is not None]
    kinds = {*map(type, filled)}
    if kinds == {list} and all(type(item) is str for cell in filled for item in cell):
        return list[str]
    if kinds == {int} and max(map(abs, filled)) < 2**63:
        return int
    return float if float in kinds and kinds <= {int, float} else str
