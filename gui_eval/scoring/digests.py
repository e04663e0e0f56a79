"""A short name for a row, and for a set of rows, that depends on neither ids nor order."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..inputs.cells import to_text
from ..inputs.table import Column

_ODD = np.uint64(0x9E3779B97F4A7C15)


class RowHashes(NamedTuple):
    gold: np.ndarray
    # Of the gold and the question together. None for rows without questions.
    asked: np.ndarray | None

    @classmethod
    def of(cls, gold: np.ndarray, questions: Column | None) -> "RowHashes":
        return cls(gold, None if questions is None else mixed([gold, hash_texts(questions)]))

    def digest(self, attempts: int = 1) -> str:
        """GOLD, or GOLD-ASKED."""
        return "-".join(f"{int(hashes[::attempts].sum()) >> 32:08x}" for hashes in self if hashes is not None)

    def of_each_row(self) -> list[str]:
        parts = [[f"{value >> 16:012x}" for value in hashes.tolist()] for hashes in self if hashes is not None]
        return list(map("-".join, zip(*parts, strict=True)))


def are_same_rows(digest: str, other: str) -> bool:
    """The questions count only where both have them."""
    return all(one == two for one, two in zip(digest.split("-"), other.split("-"), strict=False))


def hash_texts(cells: Column) -> np.ndarray:
    try:
        return np.fromiter(map(zlib.crc32, map(str.encode, map(str.strip, cells))), np.uint64, len(cells))
    except (TypeError, UnicodeError):
        return hash_texts([to_text(cell).encode(errors="replace").decode() for cell in cells])


def mixed(columns: Iterable[np.ndarray]) -> np.ndarray:
    """One hash a row, of columns of whole numbers."""
    hashes: np.ndarray = np.ones(1, dtype=np.uint64)
    for column in columns:
        hashes = hashes + column.astype(np.uint64, copy=False)
        hashes *= _ODD
        hashes ^= hashes >> np.uint64(29)
    return hashes
