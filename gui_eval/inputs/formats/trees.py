"""A folder or a zip as a set of files with relative names, none of which leads outside it."""

import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO

from ...errors import InputError, brief
from ...outputs.claims import require_unclaimed
from ...patterns import regex

# Deep enough for every known layout, and shallow enough that naming a home folder by mistake ends soon.
SEARCH_DEPTH = 4

_ABSOLUTE = regex(r"[/\\~]|[A-Za-z][\w+.-]*:[/\\]|[A-Za-z]:")
_UTF8_FLAG = 0x800
ZIP_FAULTS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, NotImplementedError, RuntimeError, UnicodeDecodeError),
)


def path_parts(path: str) -> list[str]:
    """The folders and the file name of a path written on any system."""
    return [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]


def relative_name(path: str) -> str | None:
    """The path with forward slashes, or None if it could lead out of the folder that it is joined to."""
    parts = path_parts(path)
    if not parts or ".." in parts or "\0" in path or _ABSOLUTE.match(path) or _ABSOLUTE.match(parts[0]):
        return None
    return "/".join(parts)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.abspath(path))
        self.name = self.path.name
        real = self.path.resolve()
        # In the Hub's cache every file of a snapshot is a link to a blob, kept by its repository or by the cache.
        repositories = [folder.parent for folder in real.parents if folder.name == "snapshots"]
        blobs = [home / "blobs" for repo in repositories if "--" in repo.name for home in (repo, repo.parent)]
        self._bounds = tuple(os.path.join(os.path.realpath(bound), "") for bound in (real, *blobs))
        self._real_folders: dict[str, str] = {}

    def files(self, depth: int = SEARCH_DEPTH) -> list[str]:
        """The files that are at most `depth` folders down, sorted. Hidden ones are left out."""
        return sorted(self._walk(str(self.path), "", depth, ()))

    def has(self, name: str) -> bool:
        """Whether there is such a file, and no link takes it out of the folder."""
        path = self.where(name)
        if not os.path.isfile(path):
            return False
        folder, file = os.path.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        real = os.path.realpath(path) if os.path.islink(path) else os.path.join(self._real_folders[folder], file)
        return real.startswith(self._bounds)

    def where(self, name: str) -> str:
        return os.path.join(self.path, name)

    def byte_count(self, name: str) -> int:
        return os.path.getsize(self.where(name))

    def open(self, name: str) -> IO[bytes]:
        require_unclaimed(self.where(name))
        return open(self.where(name), "rb")

    def _walk(self, folder: str, prefix: str, depth: int, above: tuple[str, ...]) -> Iterator[str]:
        real = os.path.realpath(folder)
        if real in above:
            return
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if not is_hidden(entry.name)]
        for entry in entries:
            if not entry.is_dir():
                yield prefix + entry.name
            elif depth and entry.name != "lost+found":
                yield from self._walk(entry.path, f"{prefix}{entry.name}/", depth - 1, (*above, real))


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.abspath(path))
        self.name = self.path.stem

    def files(self) -> list[str]:
        return sorted(self._members)

    def has(self, name: str) -> bool:
        return name in self._members

    def where(self, name: str) -> str:
        return f"{self.path}/{name}"

    def byte_count(self, name: str) -> int:
        """As the zip declares it. `zipfile` never yields more than that."""
        return self._members[name].file_size

    def checksum(self, name: str) -> int:
        return self._members[name].CRC

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        with self._reading(), self._zip.open(self._members[name]) as file:
            yield file

    def close(self) -> None:
        if opened := vars(self).pop("_zip", None):
            opened.close()

    @cached_property
    def _zip(self) -> zipfile.ZipFile:
        require_unclaimed(self.path)
        with self._reading():
            return zipfile.ZipFile(self.path)

    @cached_property
    def _members(self) -> dict[str, zipfile.ZipInfo]:
        members = {}
        for member in self._zip.infolist():
            if member.is_dir():
                continue
            name = relative_name(_member_name(member))
            if name is None:
                raise InputError(f"{self.path} holds {brief(member.filename)}, which leads outside it. Pack it again.")
            if not any(map(is_hidden, name.split("/"))):
                members[name] = member
        return members

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except ZIP_FAULTS as error:
            raise InputError(f"{self.path} cannot be read as a zip ({error}). Download or pack it again.") from None


Tree = Folder | Archive


def _member_name(member: zipfile.ZipInfo) -> str:
    """Python takes unflagged names for code page 437, but macOS writes them in UTF-8 and Chinese Windows in GBK."""
    if not member.flag_bits & _UTF8_FLAG:
        for encoding in ("utf-8", "gb18030"):
            with suppress(UnicodeError):
                return member.filename.encode("cp437").decode(encoding)
    return member.filename
