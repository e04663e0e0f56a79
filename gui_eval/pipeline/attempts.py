"""Several replies a row: they are paired with the references by their first, and then each is judged as a row."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..errors import Finding, InputError, Option
from ..inputs.cells import to_structure
from ..inputs.column_search import first_cells, usual_columns
from ..inputs.failures import failed_requests
from ..inputs.fields import Fields
from ..inputs.repeats import first_rows, unlike_rows
from ..inputs.table import Table
from ..scoring.cases import Cases

# The column in which a first attempt lists the places of all.
_PLACES = "__attempts__"


class Attempts(NamedTuple):
    # One row an attempt.
    table: Table
    # The places there of each row's attempts.
    places: list[list[int]]
    each: int

    @classmethod
    def of(cls, answers: Table, fields: Fields, each: int) -> "Attempts":
        """Rows that share an id, or else lists of replies."""
        found = cls._by_id(answers, fields, each) if answers.repeats else cls._listed(answers, each)
        if len(most := max(found.places, key=len)) != each:
            has = f"{found.table.where(most[0])} has {len(most)}" if len(most) > each else f"none has over {len(most)}"
            raise InputError(
                Option("attempts", each),
                f" says that each row has {each} replies, but {has}. Give them as a list, or as rows with one id.",
            )
        return found

    @classmethod
    def _by_id(cls, answers: Table, fields: Fields, each: int) -> "Attempts":
        places = defaultdict(list)
        for row, key in enumerate(answers.keys or ()):
            if key is None:
                raise InputError(f"{answers.place(row)}: no id, though other rows have one. Give every row its id.")
            places[key].append(row)
        for row in unlike_rows(first_rows(answers), answers, fields.asked):
            raise InputError(
                f"{answers.where(row)} has an earlier row's id, but another question or gold. Mend its id."
            )
        return cls(answers, list(places.values()), each)

    @classmethod
    def _listed(cls, answers: Table, each: int) -> "Attempts":
        lists = list(map(_as_list, answers.require("prediction")))
        table = answers.take([row for row, replies in enumerate(lists) for _ in replies])
        own = answers.columns_for("prediction")
        # Other columns of replies are rivals of this one, and so have to be laid out alike.
        for name in (name for name in usual_columns(answers, "prediction") if name not in own):
            others = list(map(_as_list, answers.column(name)))
            if list(map(len, others)) == list(map(len, lists)):
                table = table.with_column(name, list(chain.from_iterable(others)))
        table = table.with_field("prediction", list(chain.from_iterable(lists)), own[0])
        ends = np.cumsum(list(map(len, lists))).tolist()
        return cls(table, [list(range(end - len(row), end)) for row, end in zip(lists, ends, strict=True)], each)

    def firsts(self) -> Table:
        return self.table.take([places[0] for places in self.places]).with_column(_PLACES, self.places)

    def spread(self, cases: Cases) -> Cases:
        """Of cases whose predictions are the `firsts`. An attempt that a row lacks, or that failed, is missing."""
        places: list[int] = []
        for own in cases.answers.column(_PLACES):
            places += own or []
            places += [-1] * (self.each - len(own or []))
        spread, answers = cases.take(np.repeat(np.arange(len(cases)), self.each)), self.table.take(places)
        missing = spread.missing | (np.array(places) < 0) | failed_requests(answers)
        if lacking := np.count_nonzero(missing & ~spread.missing):
            remark = f"{lacking:,} of {len(places):,} attempts are missing and count as wrong."
            spread = spread.with_findings(Finding.remark(remark))
        return replace(spread, answers=answers, missing=missing, attempts=self.each)


def _as_list(cell: Any) -> list[Any]:
    value = to_structure(cell)
    return list(value) if isinstance(value, (list, tuple)) and value else [cell]


def likely_attempts(answers: Table) -> int | None:
    """How many replies most rows have, if that is several."""
    if answers.repeats:
        counts = list(Counter(answers.keys).values())
    else:
        cells = (cell for name in answers.columns_for("prediction")[:1] for cell in first_cells(answers, name))
        counts = [sum(not isinstance(item, (int, float)) for item in _as_list(cell)) for cell in cells]
    most = max(counts, default=0)
    return most if most > 1 and 2 * counts.count(most) > len(counts) else None
