"""What a judge is given: one prediction beside each gold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..errors import Finding, InputError
from ..inputs.cells import is_absent
from ..inputs.containers import unwrap_reply
from ..inputs.fields import Fields
from ..inputs.labels import Labels, cluster_codes, crossed
from ..inputs.table import Column, Table
from ..inputs.values import as_column


class Origins(NamedTuple):
    """Once rows have been dropped or repeated: how many references the caller gave, and which of them each row is."""

    given: int
    rows: np.ndarray


class Rounds(NamedTuple):
    """The later replies of a run that asks again: on a crop, or with the options in another order."""

    # Each has the id of its row.
    replies: Table
    # From 1.
    numbers: Sequence[int]
    # Whether they hold the options and the answer as they were shown.
    show_their_options: bool = False


class Coverage(NamedTuple):
    """How the cases differ from all the rows that there are."""

    # Predictions that had no reference, and were left out.
    extra: int = 0
    # Rows that repeated an earlier one, and were left out.
    copies: int = 0
    # Whether `only_predicted` left references out.
    only_predicted: bool = False
    # For a run that was asked only a part of its references: how many there are in all.
    part_of: int | None = None
    # Rows that were asked, but of which there is neither a reply nor the gold. They count as missing.
    unseen: int = 0


@dataclass(frozen=True)
class Cases:
    """Row for row, `answers` holds the prediction and `gold` the reference."""

    fields: Fields
    answers: Table
    gold: Table
    # References that got no prediction.
    missing: np.ndarray
    # Labels that were given beside the rows, one for each of the caller's references.
    groups: Mapping[str, Any] = field(default_factory=dict)
    origins: Origins | None = None
    # Replies that lack the `</think>` with which the others end the reasoning that the prompt opened.
    unfinished: np.ndarray | None = None
    # How many rows, one after the other, are the attempts at one reference.
    attempts: int = 1
    rounds: Rounds | None = None
    coverage: Coverage = Coverage()
    findings: tuple[Finding, ...] = ()

    @classmethod
    def of(cls, fields: Fields, answers: Table, gold: Table) -> "Cases":
        """Of two tables that are in one order already."""
        return cls(fields, answers, gold, np.zeros(len(answers), dtype=bool))

    def __len__(self) -> int:
        return len(self.missing)

    @cached_property
    def replies(self) -> Column:
        """As a parser is to see them: None for a failed request, and an unfinished thought marked as one."""
        replies = self.answers.require("prediction")
        if self.missing.any():
            replies = [None if is_missing else reply for reply, is_missing in zip(replies, self.missing, strict=True)]
        if self.unfinished is None:
            return replies
        rows = zip(replies, self.unfinished.tolist(), strict=True)
        return [f"<think>{unwrap_reply(reply)}" if is_cut else reply for reply, is_cut in rows]

    def source_of(self, name: str) -> Table:
        """The references if they have the field, else the predictions."""
        return self.gold if self.gold.columns_for(name) else self.answers

    def row_name(self, row: int) -> str:
        """As a finding names a row, which is the same however the rows were passed."""
        keys = self.source_of("id").keys
        return f"id {keys[row]!s:.80}" if keys and keys[row] else f"row {row}"

    def align(self, values: Any, origin: str) -> Column:
        """An argument with one entry for each of the caller's references, as one for each row."""
        column = as_column(values, origin)
        given = self.origins.given if self.origins else len(self)
        if len(column) != given:
            raise InputError(f"{origin} has {len(column)} entries for {given} rows. Give one for each row.")
        return [column[row] for row in self.origins.rows.tolist()] if self.origins else column

    def take(self, rows: np.ndarray) -> "Cases":
        origins = Origins(self.origins.given, self.origins.rows[rows]) if self.origins else Origins(len(self), rows)
        return replace(
            self,
            answers=self.answers.take(rows.tolist()),
            gold=self.gold.take(rows.tolist()),
            missing=self.missing[rows],
            origins=origins,
            unfinished=None if self.unfinished is None else self.unfinished[rows],
        )

    def with_findings(self, *findings: Finding) -> "Cases":
        return replace(self, findings=(*self.findings, *findings))

    def labels(self, name: str) -> Labels | None:
        """The labels of a field, or of several crossed with `/`; None if the rows lack one of them."""
        if name not in self._labels:
            self._labels[name] = self._read_labels(name)
        return self._labels[name]

    @cached_property
    def _labels(self) -> dict[str, Labels | None]:
        return {}

    def _read_labels(self, name: str) -> Labels | None:
        if name in self.groups:
            return Labels.of(self.align(self.groups[name], f"groups[{name!r}]"))
        column = self.source_of(name).get(name)
        if column is not None:
            return None if all(map(is_absent, column)) else Labels.of(column)
        return crossed(name, self.labels)

    @cached_property
    def named_clusters(self) -> np.ndarray | None:
        """A code for each row, shared by those of one screenshot or episode. None if the rows name none."""
        name = self.fields.cluster
        column = self.align(self.groups[name], "groups") if name in self.groups else self.source_of(name).get(name)
        return None if column is None else cluster_codes(column)

    @cached_property
    def clusters(self) -> np.ndarray | None:
        """Of the rows that tend to fail together. The attempts at one row always do."""
        if self.attempts == 1:
            return self.named_clusters
        codes = np.arange(len(self)) if self.named_clusters is None else self.named_clusters
        return np.repeat(codes[:: self.attempts], self.attempts)
