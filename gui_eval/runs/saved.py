"""The file that `score --save` writes."""

import json
import math
import re
from pathlib import Path
from typing import Any, get_args

from ..api import is_result, upgraded
from ..errors import InputError, brief
from ..files.input_file import read_text
from ..files.json_text import json_document
from ..files.outputs import Kind
from ..files.writing import digest_of, write_text
from ..rows.cells import to_key
from ..scoring.comparison import scores_of
from ..scoring.metrics import METRICS, Metrics
from .records import Record

FORMAT_VERSION = 1
# Holds the version. It comes first, so that even a torn file shows who wrote it.
_MARK = "gui_eval_result"
_LIFTED = ("benchmark", "settings")
_CONTENT = (*_LIFTED, "result", "labels", "verdicts")
_LARGEST_SEARCHED = 2**28
_SAVE_AGAIN = "Write it again with `gui-eval score --save`."


SAVED_RESULT = Kind("a saved result", lambda path: _MARK in _document_or_nothing(path))


def _document_or_nothing(path: Path) -> dict[str, Any]:
    document = json_document(read_text(path), str(path)) if is_saved(path) else None
    return document if isinstance(document, dict) else {}


def require_json_name(path: Path) -> None:
    if path.suffix.lower() != ".json":
        raise InputError(f"{path}: a saved result is JSON. End the name in .json, so that `table` finds it.")


def save_record(path: Path, record: Record) -> None:
    require_json_name(path)
    result = dict(record.result)
    content = {key: result.pop(key) for key in _LIFTED} | {"result": result, "labels": list(record.labels)}
    content["verdicts"] = result.pop("samples", None)
    digests = {"sha256": _digest(content), "sha256_of_values": _digest_of_values(content)}
    # A run that was not given a name goes by its file's, whatever that is later.
    names = {"name": record.name or path.stem, "default_name": None if record.name else path.stem}
    document = {_MARK: FORMAT_VERSION, **names, **digests, **content, "label_orders": record.label_orders}
    write_text(path, json.dumps(document, ensure_ascii=False) + "\n")


def read_record(path: Path, metrics: Metrics = METRICS) -> Record:
    """Its name is empty unless its user gave it one."""
    text = read_text(path)
    try:
        saved = json_document(text, str(path))
    except InputError:
        raise InputError(f"{path} is damaged: it is not one whole JSON value. {_SAVE_AGAIN}") from None
    version = saved.get(_MARK) if isinstance(saved, dict) else None
    if (
        version is None
        and isinstance(saved, dict)
        and (plain := next(filter(is_result, (saved, *saved.values())), None))
    ):
        # `evaluate.save` writes the result's keys beside the caller's own.
        name = next((saved[key] for key in ("name", "model") if isinstance(saved.get(key), str)), None)
        return Record.of(upgraded(plain), name or "", metrics)
    if type(version) is int and version > FORMAT_VERSION:
        raise InputError(
            f"{path} is a saved result of format {version}, but this release reads format {FORMAT_VERSION}. "
            "Upgrade gui-eval."
        )
    if version != FORMAT_VERSION or not _is_whole(saved):
        raise InputError(f"{path} is damaged: more than its name has changed since it was saved. {_SAVE_AGAIN}")
    if not (name := to_key(saved.get("name"))):
        raise InputError(f'{path}: the run has no name. Give it one, as "name".')
    if saved["result"]["metric"] not in metrics:
        raise InputError(f"{path}: this release lacks the metric {brief(saved['result']['metric'])}. Upgrade gui-eval.")
    result = saved["result"] | {key: saved[key] for key in _LIFTED}
    # A tool such as jq writes 50.0 as 50, which would be printed as a count.
    floats = {
        key for key, hint in metrics[result["metric"]].result.__annotations__.items() if get_args(hint)[:1] == (float,)
    }
    for figures in (result, *(group for groups in result["by"].values() for group in groups.values())):
        figures.update({key: float(figures[key]) for key in floats & figures.keys() if figures[key] is not None})
    result |= {"samples": saved["verdicts"]} if saved["verdicts"] else {}
    if name == to_key(saved.get("default_name", path.stem)):
        name = ""
    record = Record.of(result, name, metrics)
    return record._replace(labels=saved["labels"], label_orders=saved.get("label_orders") or {})


def _is_whole(saved: dict[str, Any]) -> bool:
    content = {key: saved.get(key) for key in _CONTENT}
    if saved.get("sha256") == _digest(content):
        return True
    if "sha256_of_values" in saved:
        return bool(saved["sha256_of_values"] == _digest_of_values(content))
    # Release 0.2.0 hashed how numbers are spelled. Once that has changed, the headline is held to the verdicts.
    try:
        metric, result, rows = METRICS[saved["result"]["metric"]], saved["result"], saved["verdicts"]
        score = 100 * scores_of(metric, saved, rows).mean()
        counts = sum(row["correct"] for row in rows), len(rows)
        return counts == (result["correct"], result["total"]) and math.isclose(
            score, result[metric.headline], rel_tol=1e-6
        )
    except (LookupError, TypeError, ValueError):
        return False


def is_saved(path: Path) -> bool:
    """Its keys may be in any order."""
    if not path.is_file() or begins_with(path, _MARK):
        return path.is_file()
    if path.suffix.lower() != ".json" or path.stat().st_size > _LARGEST_SEARCHED:
        return False
    data = path.read_bytes()
    return data.lstrip()[:1] == b"{" and (f'"{_MARK}"'.encode() in data or _is_plain_result(data))


def _is_plain_result(data: bytes) -> bool:
    """As `evaluate.save` and `--json` write one. A comparison holds two."""
    return len(re.findall(rb'"signature":\s*"\w+\|version:', data)) == 1


def _digest(content: dict[str, Any]) -> str:
    return digest_of(json.dumps(content, sort_keys=True).encode())


def _digest_of_values(content: dict[str, Any]) -> str:
    """Takes 50.0 for 50, and counts seven digits of any other number."""

    def value_of(text: str) -> int | float:
        return int(number) if (number := float(f"{float(text):.7g}")).is_integer() else number

    return _digest(json.loads(json.dumps(content), parse_float=value_of))


def begins_with(path: Path, mark: str) -> bool:
    """In any Unicode encoding, and however the JSON has been laid out."""
    with path.open("rb") as file:
        return f'"{mark}"'.encode() in file.read(4096).replace(b"\0", b"")
