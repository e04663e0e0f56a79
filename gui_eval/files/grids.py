"""Delimited text and spreadsheets -> a table. Finds the delimiter, and the header below any title rows."""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..scoring.cells import is_absent
from ..scoring.errors import InputError, brief
from ..scoring.fields import KNOWN_NAMES, SPLIT_NAMES, plain_name
from ..scoring.limits import MAX_UNPACKED_BYTES
from ..scoring.table import Table

# The row's number as an editor or a spreadsheet shows it, and its cells.
GridRow = tuple[int, Sequence[Any]]

_DELIMITERS = (",", "\t", ";", "|")
_HEADER_SEARCH_ROWS = 30
_HEADER_NAMES = KNOWN_NAMES | {part for splits in SPLIT_NAMES.values() for parts in splits for part in parts}
_EXCEL_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")


def read_delimited(text: str, origin: str) -> Table:
    csv.field_size_limit(2**31 - 1)  # A base64 screenshot is one cell.
    if declared := re.match(r"\"?sep=(.)\"?\r?\n", text):
        text, delimiter = "\n" + text[declared.end() :], declared[1]
    else:
        head = text[:100_000]
        delimiter = max(_DELIMITERS, key=lambda candidate: _header_quality(head, candidate))
    return _from_grid(list(_split(text, delimiter, origin)), origin, "line", exact_width=True)


def read_workbook(path: Path) -> Table:
    """The sheet that has a header of known names; the only one with any content if none has."""
    import python_calamine

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise InputError(f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES // 2**30} GiB.")
        with path.open("rb") as file:
            workbook = python_calamine.CalamineWorkbook.from_filelike(file)
        sheets = {
            name: workbook.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in workbook.sheet_names
        }
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}). Save it again as xlsx or CSV.") from None
    grids = {name: _filled(enumerate(cells, start=1)) for name, cells in sheets.items()}
    filled = [name for name, grid in grids.items() if grid]
    known = [name for name in filled if max(_known_names(row) for row in grids[name][:_HEADER_SEARCH_ROWS]) > 1]
    if len(candidates := known or filled) > 1:
        raise InputError(f"{path} has rows in several sheets ({', '.join(candidates)}). Save one as its own file.")
    grid = [(number, list(map(_sheet_cell, cells))) for name in candidates for number, cells in grids[name]]
    return _from_grid(grid, str(path), "row", exact_width=False)


def _sheet_cell(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, str):
        return _EXCEL_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell)
    return cell if isinstance(cell, (int, float)) else str(cell)


def _split(text: str, delimiter: str, origin: str) -> Iterator[GridRow]:
    # Strict, because an unclosed quote would otherwise swallow the rows after it without a word.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{origin}, line {line}: broken quoting ({error}). Put the cell in quotes and double the quotes inside it."
        ) from None


def _header_quality(head: str, delimiter: str) -> tuple[int, int]:
    reader = csv.reader(io.StringIO(head.replace("\0", ""), newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = _filled(enumerate(itertools.islice(reader, _HEADER_SEARCH_ROWS)))
    return (max(map(_known_names, rows)), len(rows[0][1])) if rows else (0, 0)


def _known_names(row: GridRow) -> int:
    return len({plain_name(cell) for cell in row[1] if isinstance(cell, str) and len(cell) < 40} & _HEADER_NAMES)


def _filled(rows: Iterable[GridRow]) -> list[GridRow]:
    return [row for row in rows if not all(map(is_absent, row[1]))]


def _from_grid(grid: list[GridRow], origin: str, unit: str, exact_width: bool) -> Table:
    filled = _filled(grid)
    if not filled:
        raise InputError(f"{origin} is empty.")
    top = filled[:_HEADER_SEARCH_ROWS]
    header_number, header = max(top, key=_known_names) if any(map(_known_names, top)) else max(top, key=_width)
    names = {at: str(name).strip() for at, name in enumerate(header) if not is_absent(name)}
    _require_distinct(list(names.values()), f"{origin}, {unit} {header_number}")
    # Shards joined with `cat` repeat their header.
    body = [(number, cells) for number, cells in filled if number > header_number and cells != header]
    if len(names) == 1 and body:
        # With no other column to show it, an empty row among replies is an empty reply.
        body = [
            (number, cells or [""] * len(header)) for number, cells in grid if header_number < number <= body[-1][0]
        ]
    for number, cells in body if exact_width else ():
        if len(cells) <= max(names) or not all(map(is_absent, cells[len(header) :])):
            raise InputError(
                f"{origin}, {unit} {number}: {len(cells)} cells under a header of {len(header)}: {brief(cells)}. "
                "Quote cells that hold the delimiter, and remove lines that are not rows."
            )
    columns = {name: [None if cells[at] == "" else cells[at] for _, cells in body] for at, name in names.items()}
    return Table.from_columns(columns, lambda row: f"{origin}, {unit} {body[row][0]}")


def _width(row: GridRow) -> int:
    return sum(not is_absent(cell) for cell in row[1])


def _require_distinct(names: list[str], place: str) -> None:
    seen: set[str] = set()
    for name in names:
        if name in seen:
            raise InputError(f"{place}: the header has two columns named {name!r}. Rename or remove one.")
        seen.add(name)
