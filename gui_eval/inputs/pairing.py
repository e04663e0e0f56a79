"""Finds the ways to pair predictions with references that fit: every prediction finds its reference, and agrees."""

from collections.abc import Iterable
from itertools import takewhile

from .agreement import both_have
from .fields import BY_KEY, PANDAS_INDEX, Fields
from .joins import Misfit, Pairing, joined, no_ids_to_join
from .repeats import require_own_ids
from .table import Table
from .ways import (
    BY_POSITION,
    BY_QUESTION,
    SAME_ROW,
    Way,
    by_ids,
    by_shared_columns,
    by_unlikely_keys,
    is_counter,
    is_id,
    stated_way,
)


def pairings(
    answers: Table, gold: Table, fields: Fields, pair_by: str | None = None, ignore_extra: bool = False
) -> list[Pairing]:
    """The different ways that fit, the likeliest first. If none does, the fault of the nearest is raised."""
    if answers is gold:
        require_own_ids(gold, fields)
        return [Pairing(SAME_ROW, answers, gold)]
    if pair_by:
        try:
            return [joined(answers, gold, stated_way(pair_by, answers, gold), fields, ignore_extra)]
        except Misfit as misfit:
            raise misfit.error from None

    search = _Search(answers, gold, fields, ignore_extra)
    search.try_each(by_ids(answers, gold))
    if search.has_questions:
        search.try_each([BY_QUESTION])
    # These take long to try.
    search.try_each(takewhile(lambda _: not search.found, by_shared_columns(answers, gold, fields)))
    # The keys of a dict are surely ids, but may be positions too.
    is_settled = any(pairing.is_sure for pairing in search.found) and answers.columns_for("id") != (BY_KEY,)
    search.try_each([BY_POSITION])
    if len(answers) == len(gold) and not is_settled:
        search.try_each(by_unlikely_keys(answers, gold, fields))
    return search.outcome()


class _Search:
    """The ways that fit so far, and the faults of those that the user may have meant."""

    def __init__(self, answers: Table, gold: Table, fields: Fields, ignore_extra: bool) -> None:
        self._answers, self._gold, self._fields, self._ignore_extra = answers, gold, fields, ignore_extra
        self.has_questions = both_have(answers, gold, "question")
        self.found: list[Pairing] = []
        self._misfits: list[Misfit] = []
        # Predictions that have ids are never paired by position, unless that is asked for.
        self._has_ids = bool(answers.keys) and not is_counter(answers, answers.columns_for("id"))
        self._has_near_miss = False

    def try_each(self, ways: Iterable[Way]) -> None:
        if self._is_confirmed:
            return
        for way in ways:
            try:
                self._keep(way, joined(self._answers, self._gold, way, self._fields, self._ignore_extra))
            except Misfit as misfit:
                self._note(way, misfit)
            if self._is_confirmed:
                return

    def outcome(self) -> list[Pairing]:
        if self.found:
            return sorted(self.found, key=lambda pairing: len(pairing.extra))
        if self._misfits:
            raise max(self._misfits, key=lambda misfit: misfit.found).error
        raise no_ids_to_join(self._answers)

    @property
    def _is_confirmed(self) -> bool:
        """A way under which all questions agree needs no rival."""
        return self.has_questions and bool(self.found) and not self.found[-1].extra

    def _keep(self, way: Way, pairing: Pairing) -> None:
        """Ids that do not fit are not passed over, unless something bears the other way out."""
        is_borne_out = self.found or self.has_questions or len(way.own) > 1
        passes_over_ids = self._has_near_miss or (self._has_ids and self._only_counts(way))
        is_new = all(pairing.rows != other.rows for other in self.found)
        if is_new and (is_borne_out or not passes_over_ids):
            self.found.append(pairing)

    def _note(self, way: Way, misfit: Misfit) -> None:
        # A filtered DataFrame leaves its labels on any column that is taken from it.
        may_be_left_over = self._only_counts(way) or way.own == (PANDAS_INDEX,)
        is_near = misfit.found > 0.5 and not (may_be_left_over and len(self._answers) == len(self._gold))
        self._has_near_miss |= is_near
        is_by_id = is_id(self._answers, way.own) and (misfit.found > 0 or self._has_ids)
        if is_near or is_by_id or way in (BY_POSITION, BY_QUESTION):
            self._misfits.append(misfit)

    def _only_counts(self, way: Way) -> bool:
        return way == BY_POSITION or is_counter(self._answers, way.own)
