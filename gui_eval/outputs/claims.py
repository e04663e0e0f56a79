"""Decides whether a path may be written. Every command and function that writes asks `claimed` first."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, Option


class Kind(NamedTuple):
    """One kind of output. Each writer declares its own."""

    # As in "... is not a report of gui-eval".
    name: str
    # Whether gui-eval wrote the file or folder at a path, and as this kind.
    is_own: Callable[[Path], bool]
    is_folder: bool = False


class Output(NamedTuple):
    # None for an output that was not asked for.
    path: Path | None
    kind: Kind


class OutputIsInput(InputError):
    """Ends the command, even where a file that cannot be read would be passed over."""


# The existing paths that the present command is going to write.
_CLAIMED: ContextVar[tuple[Path, ...]] = ContextVar("claimed", default=())


@contextmanager
def claimed(outputs: Iterable[Output], overwrite: bool = False, inputs: Iterable[object] = ()) -> Iterator[None]:
    """Refuses the outputs whose writing would lose something. Do the command's work within the block.

    An output may replace gui-eval's own output of the same kind, and with `overwrite` anything else. It never replaces
    what the command reads: neither a path among the `inputs`, nor any file that a reader opens within the block.
    """
    wanted = [(path, kind) for path, kind in outputs if path is not None]
    _require_distinct([path for path, _ in wanted])
    existing = [(path, kind) for path, kind in wanted if path.exists()]
    token = _CLAIMED.set(tuple(path for path, _ in existing))
    try:
        for path in inputs:
            if isinstance(path, Path):
                require_unclaimed(path)
        with _nothing_claimed():
            for path, kind in existing:
                _require_replaceable(path, kind, overwrite)
        yield
    finally:
        _CLAIMED.reset(token)


def require_unclaimed(path: Path | str) -> None:
    """Readers call this before they open a file."""
    for output in _CLAIMED.get():
        if os.path.exists(path) and output.samefile(path):
            raise OutputIsInput(f"{output} is also an input, and would be lost. Choose another name for the output.")


@contextmanager
def _nothing_claimed() -> Iterator[None]:
    """Telling what an output holds takes reading it."""
    token = _CLAIMED.set(())
    try:
        yield
    finally:
        _CLAIMED.reset(token)


def _require_distinct(paths: list[Path]) -> None:
    seen = set()
    for path in paths:
        if path.resolve() in seen:
            raise InputError(f"{path} is named for two outputs, and one would be lost. Choose another name.")
        seen.add(path.resolve())


def _require_replaceable(path: Path, kind: Kind, overwrite: bool) -> None:
    if kind.is_folder and not path.is_dir():
        raise InputError(f"{path} is a file. Name a folder to write to.")
    if not kind.is_folder and not path.is_file():
        raise InputError(f"{path} is {'a folder' if path.is_dir() else 'a device or a pipe'}. Name a file to write.")
    if overwrite or _is_empty(path):
        return
    with suppress(InputError):  # What cannot be read as this kind is not one.
        if kind.is_own(path):
            return
    raise InputError(
        f"{path} exists, and is not {kind.name} of gui-eval, so it is kept. Choose another name, or pass ",
        Option("overwrite", True),
        ".",
    )


def _is_empty(path: Path) -> bool:
    return not any(path.iterdir()) if path.is_dir() else path.stat().st_size == 0


def start_of(path: Path, count: int = 2**16) -> bytes:
    """A file's first bytes, by which most kinds are known."""
    with path.open("rb") as file:
        return file.read(count)
