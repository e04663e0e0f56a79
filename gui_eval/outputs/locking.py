"""Keeps two runs from writing to one place."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock


@contextmanager
def locked(path: Path, when_taken: Callable[[], None]) -> Iterator[None]:
    """Holds the lock file at `path`. If another run has it, `when_taken` is called, and unless that raises, this waits.

    The system releases the lock of a killed process, so a lock file that is left over holds nobody up.
    """
    lock = filelock.FileLock(path)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        when_taken()
        lock.acquire()
    try:
        yield
    finally:
        # Windows refuses, and there the library removes the file.
        with suppress(OSError):
            path.unlink()
        lock.release()
