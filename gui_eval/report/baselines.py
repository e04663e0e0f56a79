"""Reads a user's file of others' scores."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, brief
from ..inputs.cells import lacks_number, to_key, to_numbers
from ..inputs.formats.tables import read_table
from ..inputs.table import Column, to_keys

_MODEL_COLUMNS = ("model", "name", "run", "method")
_ABOUT_COLUMNS = ("benchmark", "group", "figure", "settings", "source", "notes")


class Baseline(NamedTuple):
    """One figure of a user's file of others' scores."""

    model: str
    # Its benchmark, group and figure, as far as the file names them.
    column: str
    condition: str
    value: float
    source: str
    place: str
    file: Path


def read_baselines(path: Path) -> Iterator[Baseline]:
    """A line for each model and a column for each figure; or a line for each figure, with its `value`."""
    table = read_table(path)
    columns = {str(name).strip(): table.column(name) for name in table.names}
    known = {name.lower(): name for name in columns}
    model = next((known[name] for name in _MODEL_COLUMNS if name in known), None)
    if model is None:
        raise InputError(f"{path} has no column `model`. Its columns are: {', '.join(columns)}.")
    about = {name: to_keys(columns.pop(known[name])) for name in _ABOUT_COLUMNS if name in known}
    for row, name in enumerate(to_keys(columns.pop(model))):
        text = defaultdict(str, {key: cells[row] or "" for key, cells in about.items()})
        for title, cell in _figures_in(columns, row):
            own = "" if title.lower() in ("value", "score") else title
            column = " ".join(filter(None, (text["benchmark"], text["group"], text["figure"], own)))
            place = f"{table.place(row)}: {brief(cell)} under {brief(title)}"
            source = text["source"] or path.name
            yield Baseline(name or "", column, text["settings"], _percentage(cell), source, place, path)


def _figures_in(columns: Mapping[str, Column], row: int) -> Iterator[tuple[str, str]]:
    """The title and the text of a row's cells, but for dashes, spreads and an index."""
    for title, cells in columns.items():
        cell = to_key(cells[row]) or ""
        if not lacks_number(cell) and cell.strip("-\u2013\u2014") and not title.startswith(("sd ", "Unnamed: ")):
            yield title, cell


def _percentage(cell: str) -> float:
    """NaN for a cell that is no number."""
    return (to_numbers([cell.removesuffix("%").replace(",", ".")]) or [math.nan])[0]
