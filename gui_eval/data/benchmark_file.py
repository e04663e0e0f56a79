"""A user's benchmark: reads its YAML file into a `Benchmark`, and its annotation files into a data set's columns."""

import difflib
import fnmatch
import json
import posixpath
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from functools import cache, partial
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np

from ..api import first_reading
from ..catalog.benchmark import BOX_COLUMNS, SCREEN_COLUMNS, Benchmark, Config, HubRepo, plain
from ..catalog.benchmarks import BENCHMARKS, GOLD_KEYWORDS, NAME, READ, reporting_by
from ..errors import InputError, brief, naming_row
from ..files.tables import read_table
from ..files.trees import relative_name
from ..files.yaml_text import read_yaml
from ..geometry.boxes import rescale
from ..geometry.gold import has_shapes, read_regions
from ..keywords import choices_of, has_flag
from ..rows.cells import is_absent, to_text
from ..rows.containers import to_plain
from ..rows.fields import USUAL_NAMES
from ..rows.inputs import IMAGE_COLUMNS
from ..rows.pairing import columns_named
from ..rows.table import Table, index_by_id
from ..scoring.metric import Metric
from ..scoring.metrics import find_metric
from ..scoring.summary import breakdowns
from .annotations import Columns, known_rows, measured_sizes, read_image_sizes, read_screenshots, unpack_cell
from .loading import Loader
from .releases import EVERYTHING, LocalRelease, Release
from .screenshots import Screenshot, Screenshots

_ABOUT = ("title", "homepage", "paper_url", "citation", "license")
# A config may have these too, in place of the benchmark's.
_OF_A_CONFIG = ("metric", "file", "images", "repo_id", "columns", "by", "total", "prompt")
# What a data set calls a column -> the field that it holds.
_FIELDS = {"index": "id", "instruction": "question"}
_COLUMNS = (*_FIELDS, *USUAL_NAMES, "image", "polygon", "box_type", "hint", "actions", "final_state", "gold_state")


def read_benchmark(path: Path) -> Benchmark:
    """The file is data. Nothing in it is run, and no path in it may leave its folder."""
    content = read_yaml(path)
    try:
        if not isinstance(content, dict):
            raise InputError("it must be a mapping with `name`, `metric` and `configs`.")
        name = _name(content.get("name"), "`name`")
        if plain(name) in BENCHMARKS:
            raise InputError(f"`name` is {name!r}, which a built-in benchmark has. Choose another.")
        about = {key: _text(content, key) for key in _ABOUT}
        shared = {key: value for key, value in content.items() if key not in ("name", "configs", *_ABOUT)}
        configs = content.get("configs", {"default": {}})
        if not isinstance(configs, dict) or not configs or len({*map(plain, configs)}) < len(configs):
            raise InputError("`configs` must give each config its own name, as in {v1: {file: cases.jsonl}}.")
        folder = path.absolute().parent
        read = tuple(_config(_name(key, "a config's name"), shared, own, folder) for key, own in configs.items())
    except InputError as error:
        raise error.at(path) from None
    about["title"] = about["title"] or name
    READ[plain(name)] = Benchmark(name=name, configs=read, loader=FileLoader, **about)  # type: ignore[arg-type]
    return READ[plain(name)]


def _config(name: str, shared: Mapping[str, Any], own: Any, folder: Path) -> Config:
    if not isinstance(own := own or {}, dict):
        raise InputError(f"configs.{name} is {brief(own)}, but must be a mapping such as {{file: cases.jsonl}}.")
    given = {**shared, **own}
    if "metric" not in given:
        _require_known(given, _OF_A_CONFIG, "", only_near=True)
        raise InputError("`metric` is missing. Give one such as gui_grounding.")
    metric = find_metric(_text(given, "metric"))
    settings = {each.name: each for each in filter(has_flag, fields(metric.settings))}
    known = [*_OF_A_CONFIG, *settings.keys() - {"benchmark", "return_samples"}]
    _require_known(shared, [*known, "name", "configs", *_ABOUT], "")
    _require_known(own, known, f"configs.{name}.")
    defaults = {key: value for key, value in given.items() if key not in _OF_A_CONFIG and value is not None}
    for key, value in defaults.items():
        if (choices := choices_of(settings[key])) and value not in choices:
            raise InputError(f"`{key}` is {brief(value)}. Choose from: {', '.join(choices)}.")
        try:
            defaults[key] = settings[key].metadata["read"](value) if isinstance(value, str) else value
            json.dumps(defaults[key])
        except (ValueError, TypeError):
            raise InputError(
                f"`{key}` is {brief(value)}, but must be like {settings[key].metadata['metavar']}."
            ) from None
    metric.read_settings(defaults)
    by = [given["by"]] if isinstance(given.get("by"), str) else given.get("by")
    if by is not None and not (isinstance(by, list) and all(isinstance(field, str) for field in by)):
        raise InputError(f"`by` is {brief(by)}, but must be a list of columns such as [product, theme].")
    if (total := given.get("total")) is not None and (type(total) is not int or total < 1):
        raise InputError(f"`total` is {brief(total)}, but must be the number of rows.")
    repo_id = _text(given, "repo_id")
    config = Config(
        name,
        metric,
        own_reporting=reporting_by(metric, by) if by else None,
        own_prompt=_text(given, "prompt") or None,
        source=HubRepo(repo_id) if repo_id else HubRepo(folder=folder),
        defaults=defaults,
        column_names=_column_names(metric, by or [], shared.get("columns"), own.get("columns")),
        file=_path(given, "file") or None,
        images=_path(given, "images"),
    )
    return replace(config, total=total or cache(partial(_count_rows, config)))


def _column_names(metric: Metric, by: list[str], *given: Any) -> dict[str, str]:
    names = {}
    for columns in filter(None, given):
        if not isinstance(columns, dict):
            raise InputError(f"`columns` is {brief(columns)}, but must be a mapping such as {{bbox: rect}}.")
        labels = (part for field in (*by, *metric.reporting.by) for part in field.split("/"))
        _require_known(columns, [*_COLUMNS, *labels], "columns.")
        for key, value in columns.items():
            names[_FIELDS.get(key) or key] = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return names


def _require_known(given: Collection[Any], known: Collection[str], place: str, only_near: bool = False) -> None:
    for key in (key for key in given if key not in known):
        near = difflib.get_close_matches(str(key).lower(), {*known})
        if near or not only_near:
            hint = f"Did you mean `{near[0]}`?" if near else f"Choose from: {', '.join(sorted({*known}))}."
            raise InputError(f"the key `{place}{key!s:.60}` is not known. {hint}")


def _name(value: Any, what: str) -> str:
    if not isinstance(value, (str, int, float)) or not NAME.fullmatch(str(value)):
        raise InputError(f"{what} is {brief(value)}, but must be a word of letters, digits, `_`, `-` and `.`.")
    return str(value)


def _text(given: Mapping[str, Any], key: str) -> str:
    if not isinstance(text := given.get(key) or "", (str, int, float)):
        raise InputError(f"`{key}` is {brief(text)}, but must be text.")
    return str(text)


def _path(given: Mapping[str, Any], key: str) -> str:
    if (text := _text(given, key)) in ("", ".", "./"):
        return ""
    if (name := relative_name(text)) is None:
        raise InputError(f"`{key}` is {brief(text)}, which leaves this file's folder. Give a path within it.")
    return name.rstrip("/")


def _count_rows(config: Config) -> int | None:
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
        config = self.config
        if not (pattern := self.annotation_file or config.file):
            raise InputError(f"{config.id} has no `file`, so it has no rows to load. Its runs bring their own gold.")
        release, screenshots = self.open_release()
        names = _file_names(release, pattern)
        table = Table.stack([self._read_file(release.fetch(name), screenshots) for name in names])
        for field, text in config.column_names.items():
            try:
                table = table.reading(field, *columns_named(table, text))
            except InputError as error:
                raise InputError(error.message, f" Check `columns` of {config.id}.") from None
        index_by_id(table)
        columns: Columns = {"index": _typed(table.require("id")) if table.keys else list(range(len(table)))}
        sizes = np.array(read_image_sizes(table))
        if (size := config.defaults.get("image_sizes")) is not None:
            sizes = np.array(read_image_sizes(table.with_field("image_size", [size] * len(table))))
        if table.columns_for("image_path") or table.columns_for("image"):
            beside = posixpath.join(config.images or posixpath.dirname(names[0]), "")
            paths, found = read_screenshots(table, columns["index"], screenshots, beside, EVERYTHING)
            sizes = np.where(np.isnan(sizes), measured_sizes(found), sizes)
            columns |= {"image": [screenshot.file for screenshot in found], "image_path": paths}
        if "image" in columns or not np.isnan(sizes).all():
            columns["image_size"] = known_rows(sizes, int)
        columns |= self._gold(table, sizes)
        taken = {"id", "image", "image_path", "image_size", *(_FIELDS.get(name, name) for name in columns)}
        columns |= {field: _typed(table.require(field)) for field in config.column_names if field not in taken}
        used = {name for field in (*taken, *config.column_names) for name in table.columns_for(field)}
        others = (
            name
            for name in table.names
            if name not in used and str(name) not in (*columns, "benchmark", *IMAGE_COLUMNS)
        )
        columns |= {str(name): _typed(table.column(name)) for name in others}
        self._require_sound(Table.from_columns(columns, table.place))
        return {"test": columns}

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
        if all(list(cell or ()) == list(ascii_uppercase[: len(cell or ())]) for cell in columns.get("options", ())):
            columns |= {
                name: [cell and list(cell.values()) for cell in columns[name]] for name in {"options"} & {*columns}
            }
        columns = {name: _typed(cells) for name, cells in columns.items()}
        if prompting.coordinates_in and has_shapes(table):
            columns |= _box_columns(table, sizes, *map(self.config.defaults.get, GOLD_KEYWORDS))
        return columns

    def _require_sound(self, rows: Table) -> None:
        """Scores empty replies, so that bad gold and an unknown breakdown show now."""
        if self.config.metric.fields.are_replies:
            blank = Table.from_columns({"prediction": [""] * len(rows)}, rows.place)
            by = self.config.own_reporting and self.config.reporting.by
            try:
                breakdowns(first_reading(self.config.metric, blank, rows, {"by": by}))
            except InputError as error:
                raise error.at(self.config.id) from None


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
    return [
        json.dumps(cell, ensure_ascii=False, default=str)
        if isinstance(cell, (dict, list))
        else cell
        if cell is None
        else to_text(cell)
        for cell in cells
    ]


def _type_of(cells: list[Any]) -> object:
    filled = [cell for cell in cells if cell is not None]
    kinds = {*map(type, filled)}
    if kinds == {list} and all(type(item) is str for cell in filled for item in cell):
        return list[str]
    if kinds == {int} and max(map(abs, filled)) < 2**63:
        return int
    return float if float in kinds and kinds <= {int, float} else str
