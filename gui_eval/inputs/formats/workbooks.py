"""An Excel workbook -> a table."""

import re
import zipfile
from typing import IO, Any

import python_calamine

from ...errors import InputError
from ...limits import MAX_EMPTY_CELLS, MAX_SHEET_CELLS
from ..table import Table
from .grids import GridRow, filled_rows, from_grid, has_header
from .input_file import InputFile, TakeImage, require_unpacked_size
from .trees import ZIP_FAULTS

_CELL_PLACE = re.compile(rb"""[<:]c\s(?:[^<>]{0,200}\s)?r=["']([A-Z]{1,7})([0-9]{1,12})["'][^<>/]{0,200}>""")
_EXCEL_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")


def read_workbook(source: InputFile, take_image: TakeImage) -> Table:
    """The sheet that has a header of known names; the only one with any content if none has."""
    origin = source.origin
    try:
        with source.open() as file:
            if zipfile.is_zipfile(file):
                _require_modest(file, origin)
            file.seek(0)
            workbook = python_calamine.CalamineWorkbook.from_filelike(file)
        sheets = {
            name: workbook.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in workbook.sheet_names
        }
    except (python_calamine.CalamineError, OSError, *ZIP_FAULTS) as error:
        raise InputError(f"{origin} cannot be read as a workbook ({error}). Save it again as xlsx or CSV.") from None
    grids = {name: list(filled_rows(enumerate(cells, start=1))) for name, cells in sheets.items()}
    filled = [name for name, grid in grids.items() if grid]
    known = [name for name in filled if has_header(grids[name])]
    if len(candidates := known or filled) > 1:
        raise InputError(f"{origin} has rows in several sheets ({', '.join(candidates)}). Save one as its own file.")
    grid: list[GridRow] = [
        (number, list(map(_sheet_cell, cells))) for name in candidates for number, cells in grids[name]
    ]
    return from_grid(lambda: iter(grid), origin, "row", False, take_image)


def _require_modest(file: IO[bytes], origin: str) -> None:
    """A sheet is laid out whole in memory, so one cell in a far corner costs as much as all those before it."""
    spanned = filled = 0
    with zipfile.ZipFile(file) as archive:
        require_unpacked_size(sum(member.file_size for member in archive.infolist()), origin)
        for name in archive.namelist():
            if "worksheets/" in name:
                places = _CELL_PLACE.findall(archive.read(name))
                spanned += _cells_spanned(places)
                filled += len(places)
    if spanned - filled > MAX_EMPTY_CELLS:
        raise InputError(
            f"{origin} spans over the limit of {MAX_EMPTY_CELLS:,} empty cells. Delete stray cells far from the table."
        )
    if spanned > MAX_SHEET_CELLS:
        raise InputError(f"{origin} spans over the limit of {MAX_SHEET_CELLS:,} cells. Save it as CSV.")


def _cells_spanned(places: list[tuple[bytes, bytes]]) -> int:
    """From A1 to the last row and column of these cells, each given as its column's letters and its row's digits."""
    rows = max((int(row) for _, row in places), default=0)
    letters = max({letters for letters, _ in places}, key=lambda text: (len(text), text), default=b"")
    columns = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters)))
    return int(rows * columns)


def _sheet_cell(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, str):
        return _EXCEL_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell)
    return cell if isinstance(cell, (int, float)) else str(cell)
