"""Writes the per-sample verdicts as CSV, JSON Lines or Parquet."""

import csv
import io
import json
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..inputs.formats.tables import read_table
from ..outputs.claims import Kind
from ..outputs.writing import whole_file, write_text
from ..scoring.result import Result
from .escaping import for_spreadsheet

Samples = list[dict[str, Any]]


def _holds_samples(path: Path) -> bool:
    return {"correct", "status", "reason", "digest"} <= set(read_table(path).names)


SAMPLES = Kind("a file of samples", _holds_samples)


def write_samples(path: Path, result: Result) -> None:
    samples_writer(path)(path, result["samples"])


def samples_writer(path: Path) -> Callable[[Path, Samples], None]:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: cannot tell the format. End the name in one of: {', '.join(_WRITERS)}.")
    return _WRITERS[path.suffix.lower()]


def _columns(rows: Samples) -> list[list[Any]]:
    """Each is a name and then its values."""
    return [[name, *(row.get(name) for row in rows)] for name in dict.fromkeys(chain.from_iterable(rows))]


def _write_lines(path: Path, rows: Samples) -> None:
    write_text(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def _write_csv(path: Path, rows: Samples) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in zip(*_columns(rows), strict=True))
    # Excel takes a CSV for UTF-8 only if it has the mark.
    write_text(path, text.getvalue(), "utf-8-sig")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return for_spreadsheet(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value


def _write_parquet(path: Path, rows: Samples) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns = {name: _of_one_type(values) for name, *values in _columns(rows)}
    with whole_file(path) as draft:
        pq.write_table(pa.table(columns), draft)


def _of_one_type(values: list[Any]) -> list[Any]:
    if not any(isinstance(value, str) or (isinstance(value, int) and abs(value) >= 2**63) for value in values):
        return values
    return [None if value is None else str(value).encode("utf-8", "backslashreplace").decode() for value in values]


_WRITERS = {".csv": _write_csv, ".jsonl": _write_lines, ".parquet": _write_parquet}
