"""Words a refusal. It offers the choices that pass the tests of a result; without any, it shows the columns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..errors import Advice, Choice, InputError, Message, Option, Part
from ..inputs.ways import POSITION
from ..pipeline.resolve import Arguments
from ..pipeline.values import Rows
from .alignment import has_stretch_at_chance
from .columns import is_echo
from .evidence import spaced
from .hearing import Doubt, settle
from .listing import column_listing
from .remedies import other_starts
from .trial import FEWEST_FOR_CHANCE, Trial

_MOST_CHOICES, _SCREENED_ROWS = 3, 200


class Offer(NamedTuple):
    """Arguments to add to the call, and the reading that the call then ends in."""

    arguments: Arguments
    trial: Trial

    @property
    def choice(self) -> Choice:
        return {"arguments": dict(self.arguments), "score": self.trial.score}


def offers_of(rows: Rows, given: Arguments, arguments: Arguments, may_branch: bool = True) -> list[Offer]:
    """What becomes of a call with these arguments too: a result that can be advised, or the ways out of its doubt."""
    try:
        hearing = settle(
            Trial.of(rows, {name: value for name, value in {**given, **arguments}.items() if value is not None})
        )
    except InputError:
        return []
    except Doubt as doubt:
        further = [{**arguments, **rival.trial.changes} for rival in doubt.rivals] if may_branch else []
        return [offer for each in further for offer in offers_of(rows, given, each, may_branch=False)]
    if hearing.misalignment or not hearing.trial.can_be_advised or better_starts(hearing.trial):
        return []
    return [Offer({**arguments, **hearing.trial.changes}, hearing.trial)]


def offers_for_refused_rows(rows: Rows, given: Arguments, remedies: Iterable[Arguments]) -> list[Offer]:
    """Those that give the file's verdicts first, then by score. Of those that give the same verdicts, the simplest."""
    promising = filter(partial(_is_promising, rows, given), remedies)
    offers = [offer for arguments in promising for offer in offers_of(rows, given, arguments)]
    offers = [offer for offer in _distinct(offers) if _is_borne_out(offer)]
    return sorted(offers, key=lambda offer: (not offer.trial.gives_file_verdicts, -offer.trial.marks.mean()))


def better_starts(trial: Trial) -> list[Offer]:
    offers = offers_for_refused_rows(trial.rows, trial.given, other_starts(trial))
    return [offer for offer in offers if offer.trial.is_beyond_luck or "attempts" in offer.arguments]


def _is_promising(rows: Rows, given: Arguments, arguments: Arguments) -> bool:
    """Most columns are of no use, which a few rows show. Only rows that hold their own gold can be tried apart."""
    table = rows.shards[0]
    if rows.gold is not None or table.repeats or len(table) <= 2 * _SCREENED_ROWS:
        return True
    few = replace(rows, shards=[table.take(spaced(np.arange(len(table)), _SCREENED_ROWS).tolist())])
    return bool(offers_of(few, given, arguments))


def _is_borne_out(offer: Offer) -> bool:
    """Only the score speaks for a remedy, however few the rows. Attempts, though, show in the rows themselves."""
    if "attempts" in offer.arguments:
        return offer.trial.score > 0
    if len(offer.trial.tested) >= FEWEST_FOR_CHANCE and not offer.trial.is_beyond_luck:
        return False
    if offer.arguments.get("pair_by") == POSITION and has_stretch_at_chance(offer.trial):
        return False
    names_a_side = not offer.arguments.keys().isdisjoint(("prediction_column", "reference_column"))
    may_echo = names_a_side and not offer.trial.gives_file_verdicts
    return not (offer.trial.is_at_chance or (may_echo and is_echo(offer.trial, has_rival=False)))


def _distinct(offers: Iterable[Offer]) -> list[Offer]:
    by_verdicts: dict[bytes, Offer] = {}
    for offer in offers:
        by_verdicts.setdefault(offer.trial.verdicts.correct.tobytes(), offer)
    return list(by_verdicts.values())


def refusal_of_rows(error: InputError, rows: Rows, given: Arguments, offers: Sequence[Offer]) -> InputError:
    """For rows that cannot be judged as they are."""
    if not offers:
        is_about_an_argument = isinstance(error.message.parts[0], Option)
        return error if is_about_an_argument else InputError(error.message, column_listing(rows, given))
    best, *others = offers[:_MOST_CHOICES]
    parts: list[Part] = [f"{error.without_remedies()} With ".lstrip(), Advice(best.arguments)]
    parts.append(f" the run can be read, and gives {best.trial.score:.2f}.")
    for other in others:
        parts += [" With ", Advice(other.arguments), f" it gives {other.trial.score:.2f}."]
    return InputError(*parts, choices=[offer.choice for offer in (best, *others)])


def refusal_in_doubt(doubt: Doubt) -> InputError:
    """For rows that can be judged, in a way that looks wrong."""
    trial = doubt.trial
    kept = {**trial.changes, **{name: value for each in doubt.about for name, value in trial.stating(each).items()}}
    candidates = [rival.trial.changes for rival in doubt.rivals]
    offers = _distinct(offer for each in candidates for offer in offers_of(trial.rows, trial.given, each))
    offers = offers[:_MOST_CHOICES]
    parts: list[Part] = [doubt.message]
    for offer in offers:
        parts += [" With ", Advice(offer.arguments), f" the score is {offer.trial.score:.2f}."]
    parts += [" Pass what is meant, or " if offers else " To score it as it is, pass ", Advice(kept)]
    parts.append(" to score it as it was read." if offers else ".")
    offers += offers_of(trial.rows, trial.given, kept, may_branch=False)
    listing = Message() if offers else column_listing(trial.rows, trial.given)
    return InputError(*parts, listing, choices=[offer.choice for offer in offers])
