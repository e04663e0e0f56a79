"""Reads a user's YAML file into a `Benchmark`. The file is data: nothing in it is run."""

import difflib
import json
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, StrictInt

from ..errors import InputError, brief
from ..inputs.fields import USUAL_NAMES
from ..inputs.formats.trees import relative_name
from ..inputs.formats.validation import Declaration, unknown_key, validated
from ..inputs.formats.yaml_text import read_yaml
from ..scoring.metric import Metric
from ..settings import choices_of, has_flag
from ..tasks.metrics import find_metric
from .builtin import BENCHMARKS
from .declaration import NAME, Benchmark, Config, HubRepo, plain, reporting_by
from .file_loader import FIELD_OF_COLUMN, FileLoader, count_rows

_COLUMNS = (
    *(*FIELD_OF_COLUMN, *USUAL_NAMES),
    *("image", "polygon", "box_type", "hint", "actions", "final_state", "gold_state"),
)


def _word(text: str) -> str:
    if not NAME.fullmatch(text):
        raise ValueError("must be a word of letters, digits, `_`, `-` and `.`")
    return text


def _within_folder(text: str) -> str:
    if text in ("", ".", "./"):
        return ""
    if (name := relative_name(text)) is None:
        raise ValueError("leaves this file's folder. Give a path within it")
    return name


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, (str, int)) else value


_Name = Annotated[str, AfterValidator(_word)]
_Path = Annotated[str, AfterValidator(_within_folder)]
_Names = Annotated[list[str], BeforeValidator(_as_list)]


class _ConfigKeys(Declaration):
    """Any other key is a setting of the metric, which declares those."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    metric: str | None = None
    file: _Path | None = None
    images: _Path | None = None
    repo_id: str | None = None
    columns: dict[str, _Names] | None = None
    by: _Names | None = None
    total: StrictInt | None = Field(default=None, ge=1)
    prompt: str | None = None


class _About(Declaration):
    title: str | None = None
    homepage: str | None = None
    paper_url: str | None = None
    citation: str | None = None
    license: str | None = None


class _FileKeys(_About, _ConfigKeys):
    """The keys of a config may stand here too, for all configs."""

    model_config = _ConfigKeys.model_config

    name: _Name
    configs: dict[_Name, _ConfigKeys | None] = Field({"default": None}, min_length=1)


def read_benchmark(path: Path) -> Benchmark:
    content = read_yaml(path)
    try:
        return _benchmark(validated(_FileKeys, content), path.absolute().parent)
    except InputError as error:
        raise error.at(path) from None


def _benchmark(keys: _FileKeys, folder: Path) -> Benchmark:
    if plain(keys.name) in BENCHMARKS:
        raise InputError(f"`name` is {keys.name!r}, which a built-in benchmark has. Choose another.")
    if len(set(map(plain, keys.configs))) < len(keys.configs):
        raise InputError("`configs` must give each config its own name, whatever the letter case.")
    configs = tuple(_config(name, keys, own or _ConfigKeys(), folder) for name, own in keys.configs.items())
    about: dict[str, Any] = {name: getattr(keys, name) or "" for name in _About.model_fields}
    about["title"] = keys.title or keys.name
    return Benchmark(name=keys.name, configs=configs, loader=FileLoader, **about)


def _config(name: str, shared: _FileKeys, own: _ConfigKeys, folder: Path) -> Config:
    keys = shared.model_copy(update={key: value for key, value in own if key in own.model_fields_set})
    metric = _metric(keys)
    _require_settings(metric, shared, "")
    _require_settings(metric, own, f"configs.{name}.")
    config = Config(
        name,
        metric,
        own_reporting=reporting_by(metric, keys.by) if keys.by else None,
        own_prompt=keys.prompt or None,
        source=HubRepo(keys.repo_id) if keys.repo_id else HubRepo(folder=folder),
        defaults=_defaults(metric, keys.model_extra or {}),
        column_names=_column_names(metric, keys.by or [], (shared.columns or {}) | (own.columns or {})),
        file=keys.file or None,
        images=keys.images or "",
    )
    return replace(config, total=keys.total or cache(partial(count_rows, config)))


def _metric(keys: _FileKeys) -> Metric:
    if keys.metric is not None:
        return find_metric(keys.metric)
    for key in keys.model_extra or {}:
        if difflib.get_close_matches(key.lower(), ["metric"]):
            raise unknown_key(key, ["metric"])
    raise InputError("`metric` is missing. Give one such as gui_grounding.")


def _require_settings(metric: Metric, keys: _ConfigKeys, place: str) -> None:
    settings = {field.name for field in fields(metric.settings) if has_flag(field)} - {"benchmark", "return_samples"}
    for key in keys.model_extra or {}:
        if key not in settings:
            raise unknown_key(f"{place}{key:.60}", [*type(keys).model_fields, *settings])


def _defaults(metric: Metric, given: Mapping[str, Any]) -> dict[str, Any]:
    """The metric's settings, read as its flags are. A result carries them along, so they have to be JSON."""
    declared = {field.name: field for field in fields(metric.settings)}
    defaults = {}
    for key, value in given.items():
        if value is None:
            continue
        if (choices := choices_of(declared[key])) and value not in choices:
            raise InputError(f"`{key}` is {brief(value)}. Choose from: {', '.join(choices)}.")
        about = declared[key].metadata
        try:
            defaults[key] = about["read"](value) if isinstance(value, str) else value
            json.dumps(defaults[key])
        except (ValueError, TypeError):
            raise InputError(f"`{key}` is {brief(value)}, but must be like {about['metavar']}.") from None
    metric.read_settings(defaults)
    return defaults


def _column_names(metric: Metric, by: list[str], columns: Mapping[str, list[str]]) -> dict[str, str]:
    """Field -> its column in the user's file, or several between commas."""
    labels = [part for field in (*by, *metric.reporting.by) for part in field.split("/")]
    for key in columns:
        if key not in (*_COLUMNS, *labels):
            raise unknown_key(f"columns.{key:.60}", [*_COLUMNS, *labels])
    return {FIELD_OF_COLUMN.get(key, key): ",".join(names) for key, names in columns.items()}
