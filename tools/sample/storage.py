"""Reads the generator's data and writes its output, with the same bytes on every platform."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

Row = dict[str, Any]


def read_data(name: str) -> Any:
    return yaml.safe_load((Path(__file__).parent / "data" / f"{name}.yaml").read_text(encoding="utf-8"))


def write_bytes(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def write_json(path: Path, value: object) -> None:
    _write_lines(path, [json.dumps(value, ensure_ascii=False, indent=2)])


def write_jsonl(path: Path, rows: Iterable[Row]) -> None:
    _write_lines(path, (json.dumps(row, ensure_ascii=False) for row in rows))


def write_tsv(path: Path, rows: list[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    write_bytes(path, "".join(f"{line}\n" for line in lines).encode())
