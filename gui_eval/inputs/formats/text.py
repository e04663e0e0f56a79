"""Bytes -> text, in the encoding that chardet finds, or else in the one that the user names."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import IO, NamedTuple

from ...errors import Flag, InputError, Message, Remedy
from .input_file import InputFile, require_file

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "cp1252", "cp949", "big5", "cp932", "cp1251"),
)
# The detector is shown this much of a file, which bounds its memory.
_DETECTED_BYTES = 2**20
# On short tables in the legacy encodings above, the wrong guesses of chardet 7.8 reach a confidence of 0.11.
_LEAST_CONFIDENCE = 0.15

_NAMED: ContextVar[str | None] = ContextVar("encoding", default=None)
_REMEDY = Message("Save it as UTF-8", Remedy(", or name its encoding, as in ", Flag("encoding", "cp1252")), ".")


@contextmanager
def named_encoding(encoding: str | None) -> Iterator[None]:
    """Within the block, a file that is not Unicode is read in this encoding."""
    try:
        b"x".decode(encoding or "utf-8", "ignore")
    except (LookupError, TypeError, ValueError):
        raise InputError(Flag("encoding", encoding), " is no encoding that Python knows, such as gb18030.") from None
    token = _NAMED.set(encoding)
    try:
        yield
    finally:
        _NAMED.reset(token)


class TextFile(NamedTuple):
    file: InputFile
    encoding: str

    @classmethod
    def of(cls, file: InputFile) -> "TextFile":
        import chardet

        found = chardet.detect(file.read(_DETECTED_BYTES + 1), max_bytes=_DETECTED_BYTES, include_encodings=_ENCODINGS)
        guess = found["encoding"] if found["confidence"] >= _LEAST_CONFIDENCE else None
        encoding = codecs.lookup(guess).name if guess else None
        if not (encoding or "").startswith("utf"):
            # A mere guess is never used. Such a file has to be UTF-8, or reading it is refused.
            encoding = _NAMED.get() or encoding or "utf-8"
        # UTF-8 is ASCII's usual sequel, and may begin with a byte-order mark.
        return cls(file, "utf-8-sig" if encoding in ("ascii", "utf-8") else str(encoding))

    @property
    def origin(self) -> str:
        return self.file.origin

    @contextmanager
    def open(self, newline: str = "") -> Iterator[IO[str]]:
        """Line endings stay as they are."""
        try:
            with io.TextIOWrapper(self.file.open(), self.encoding, newline=newline) as text:
                yield text
        except UnicodeDecodeError as error:
            where = f"{self.origin}, line {self._first_undecodable_line()}"
            if error.reason == "unexpected end of data" and self.file.suffix == ".jsonl":
                raise InputError(f"{where}: the file ends in the middle of a character. Remove that line.") from None
            byte = error.object[error.start]
            raise InputError(f"{where}: the byte {byte:#x} is not {error.encoding} text. ", _REMEDY) from None

    def _first_undecodable_line(self) -> int:
        with io.TextIOWrapper(self.file.open(), self.encoding, errors="replace") as text:
            return next((number for number, line in enumerate(text, 1) if "\N{REPLACEMENT CHARACTER}" in line), 1)

    def read(self, count: int = -1) -> str:
        with self.open() as text:
            return text.read(count)


def read_text(path: Path) -> str:
    require_file(path)
    return TextFile.of(InputFile.of_bytes(path.read_bytes(), str(path), "")).read()
