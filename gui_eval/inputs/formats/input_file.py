"""A user's file as bytes, unpacked if it is compressed."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from ...errors import InputError, brief
from ...limits import MAX_FILE_BYTES, MAX_IMAGE_BYTES, MAX_UNPACKED_BYTES
from ...outputs.claims import require_unclaimed
from ...progress import progress
from ..values import IMAGE_COLUMNS
from .trees import ZIP_FAULTS, Archive

# A smaller file is read before a progress bar would appear, and importing the bar takes as long as scoring a run.
_SLOW_BYTES = 2**25
# No path is this long.
_LONGEST_IMAGE_NAME = 1000
# Readers hold about this much of a file at a time.
BATCH_BYTES = 2**17

TakeImage = Callable[[object], object]


def require_file(path: Path) -> None:
    """Refuses what is no file, or too large a one, before any of it is read."""
    if not path.exists():
        raise InputError(f"{path}: no such file.")
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file.")
    require_unclaimed(path)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**30} GiB. Split it, or drop its images.")


# A packed file's first bytes -> the function that unpacks it.
_STREAMS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")


class InputFile(NamedTuple):
    # The file as an error names it.
    origin: str
    # Of the content, in lower case: `.csv` for `run.CSV.gz`.
    suffix: str
    size: int
    # Either where the content is, or the content itself.
    path: Path | None
    data: bytes = b""

    @classmethod
    def of_bytes(cls, data: bytes, origin: str, suffix: str) -> "InputFile":
        return cls(origin, suffix, len(data), None, data)

    def open(self) -> IO[bytes]:
        return self.path.open("rb", buffering=2**18) if self.path else io.BytesIO(self.data)

    def read(self, count: int = -1) -> bytes:
        with self.open() as file:
            return file.read(count)

    @contextmanager
    def progress(self) -> Iterator[Callable[[int], object]]:
        """Yields a function to call with each number of bytes read."""
        if self.size < _SLOW_BYTES:
            yield lambda _: None
            return
        with progress(f"reading {PurePath(self.origin).name}", self.size) as bar:
            yield bar.update


def content_suffix(name: str) -> str:
    """The suffix that tells what a file holds, behind any that tells how it is packed."""
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in _PACKED_SUFFIXES else path.suffix


def open_input(path: Path) -> InputFile:
    """Compression is told from the content: gzip, bzip2, xz, or a zip of one file."""
    require_file(path)
    if path.is_file():
        source = InputFile(str(path), content_suffix(path.name), path.stat().st_size, path.absolute())
    else:  # A pipe can be read only once.
        source = InputFile.of_bytes(path.read_bytes(), str(path), content_suffix(path.name))
    start = source.read(10)
    for mark, unpacker in _STREAMS.items():
        if re.match(mark, start):
            return InputFile.of_bytes(_unpacked(source, unpacker), source.origin, source.suffix)
    return _only_member(source, path) if start.startswith(b"PK\x03\x04") and path.is_file() else source


def require_unpacked_size(size: int, origin: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{origin} unpacks to over the limit of {MAX_UNPACKED_BYTES // 2**30} GiB. Split it.")


def drop_image(cell: object) -> object:
    """What a table holds in place of an embedded screenshot."""
    return "(embedded image)"


def without_images(columns: dict[str, list[Any]], take_image: TakeImage) -> dict[str, list[Any]]:
    """Some rows' columns, in which `take_image` has replaced each embedded screenshot."""
    for name, cells in columns.items():
        if name.casefold() in IMAGE_COLUMNS:
            cells[:] = (take_image(cell) if len(str(cell)) > _LONGEST_IMAGE_NAME else cell for cell in cells)
    return columns


def require_image_bytes(count: int, origin: str) -> None:
    if count > MAX_IMAGE_BYTES:
        raise InputError(f"{origin} is over the limit of {MAX_IMAGE_BYTES // 2**20} MiB for an image.")


def _unpacked(source: InputFile, unpacker: Callable[[IO[bytes]], Any]) -> bytes:
    try:
        with source.open() as packed, unpacker(packed) as file:
            # Measured before any of it is kept, since a few kilobytes can unpack to more than the memory.
            while file.read(2**20):
                require_unpacked_size(file.tell(), source.origin)
            size = file.tell()
            file.seek(0)
            return file.read(size)
    except (OSError, *ZIP_FAULTS) as error:
        raise InputError(f"{source.origin} cannot be unpacked ({error}). Download or pack it again.") from None


def _only_member(source: InputFile, path: Path) -> InputFile:
    """A workbook is a zip too, and is left as it is."""
    if path.suffix != ".zip" and not zipfile.is_zipfile(path):
        return source
    archive = Archive(path)
    try:
        names = archive.files()
        if not _WORKBOOK_MEMBERS.isdisjoint(names):
            return source
        if len(names) != 1:
            raise InputError(f"{source.origin} holds {len(names)} files: {brief(names)}. Unpack it and name the table.")
        require_unpacked_size(archive.byte_count(names[0]), source.origin)
        with archive.open(names[0]) as file:
            return InputFile.of_bytes(file.read(), source.origin, content_suffix(names[0]) or source.suffix)
    finally:
        archive.close()
