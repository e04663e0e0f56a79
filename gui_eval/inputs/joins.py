"""Pairs predictions with references in one given way: by a key that both have, by question, or by position."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import product, repeat, takewhile
from typing import NamedTuple

from ..errors import InputError, brief
from .agreement import both_have, disagreement, file_names, gold_check, share_episodes
from .cells import are_same, to_text
from .fields import BY_KEY, Fields, plain_name
from .repeats import index_without_padding, require_own_ids, unlike_rows
from .table import Table, index_by_id, to_keys
from .ways import BY_POSITION, BY_QUESTION, INDEXES, POSITION, QUESTION, Way, is_id

# Telling apart the references that ask one question compares each with each.
_MOST_TWINS = 30
_SHOWN = 3


class Pairing(NamedTuple):
    # As `pair_by` spells it.
    name: str
    # Each under the id that was used, if any was. The predictions are still in their own order.
    answers: Table
    gold: Table
    # The prediction of each reference, with -1 for a missing one. None if they are in order already.
    rows: list[int] | None = None
    # The predictions that have no reference.
    extra: Sequence[int] = ()
    # The columns' names leave no doubt that this way is meant.
    is_sure: bool = False
    doubt: str | None = None

    def paired_answers(self) -> Table:
        return self.answers if self.rows is None else self.answers.take(self.rows)


class Misfit(Exception):
    def __init__(self, error: InputError, found: float = 0) -> None:
        """`found` is the share of the predictions that did find a reference."""
        self.error, self.found = error, found


def joined(answers: Table, gold: Table, way: Way, fields: Fields, ignore_extra: bool) -> Pairing:
    """Raises Misfit unless every prediction finds its reference, and agrees with it."""
    if way == BY_POSITION:
        pairing = _by_position(answers, gold)
    elif way == BY_QUESTION:
        pairing = _by_question(answers, gold, fields)
    else:
        pairing = _by_key(answers, gold, way, fields)
    found = 1 - len(pairing.extra) / len(answers)
    if pairing.extra and not (ignore_extra and found):
        raise Misfit(_without_reference(pairing), found)
    if fault := disagreement(pairing.paired_answers(), pairing.gold, fields):
        raise Misfit(fault, 0.5)
    is_in_order = pairing.rows and not pairing.extra and pairing.rows == list(range(len(gold)))
    return pairing._replace(rows=None) if is_in_order else pairing


def _by_position(answers: Table, gold: Table) -> Pairing:
    if len(answers) == len(gold):
        return Pairing(POSITION, answers, gold)
    if answers.keys and not gold.keys and len(gold):
        raise Misfit(no_ids_to_join(answers))
    advice = "Give one for each, or give both ids so that they can be joined."
    raise Misfit(InputError(f"There are {len(answers):,} predictions for {len(gold):,} references. {advice}"))


def _by_key(answers: Table, gold: Table, way: Way, fields: Fields) -> Pairing:
    name = ",".join(way.own) if way.own == way.theirs else f"{','.join(way.own)}={','.join(way.theirs)}"
    is_named_id = is_id(answers, way.own)
    answers = answers.reading("id", *way.own)
    if way.theirs == (POSITION,):
        keyed = gold.with_field("id", list(range(len(gold))))
        gold = gold if gold.keys else keyed
    else:
        gold = keyed = gold.reading("id", *way.theirs)
    if not (answers.keys and keyed.keys):
        raise Misfit(no_ids_to_join(answers))
    try:
        rows, extra = _rows_by_id(answers, keyed, fields)
    except InputError as error:
        own = set(answers.keys)
        raise Misfit(error, len(own.intersection(keyed.keys)) / (len(own) if is_named_id else len(answers))) from None
    return Pairing(name, answers, gold, rows, extra, _is_sure(way))


def _is_sure(way: Way) -> bool:
    own, theirs = list(map(plain_name, way.own)), list(map(plain_name, way.theirs))
    return own[0] in ("id", "custom_id", "doc_id", BY_KEY) or (own == theirs and way.own[0] not in INDEXES)


def _rows_by_id(answers: Table, gold: Table, fields: Fields) -> tuple[list[int] | None, list[int]]:
    """As `Pairing.rows` and `Pairing.extra`."""
    if answers.keys == gold.keys:
        require_own_ids(gold, fields)
        require_own_ids(answers, fields)
        return None, []
    gold_rows, answer_rows = index_by_id(gold), index_without_padding(answers, fields)
    extra = [row for key, row in answer_rows.items() if key not in gold_rows]
    return [answer_rows.get(key, -1) for key in gold_rows], extra


def _by_question(answers: Table, gold: Table, fields: Fields) -> Pairing:
    # A harness may save screenshots under new names, or under none.
    has_names = both_have(answers, gold, "image_path") and bool({*file_names(answers)} & {*file_names(gold)} - {""})
    own, theirs = question_keys(answers, has_names), question_keys(gold, has_names)
    if share_episodes(answers, gold):
        own, theirs = _within_episodes(answers, own), _within_episodes(gold, theirs)
    if own == theirs:
        return Pairing(QUESTION, answers, gold, is_sure=True)
    asked, twins = _grouped(theirs), _Twins(answers, gold, fields)
    rows, extra, guessed = [-1] * len(gold), list[int](), list[int]()
    for key, mine in _grouped(own).items():
        references = asked.get(key, [])
        if not references:
            extra += mine
            continue
        if len(mine) > len(references):
            fault = f"{answers.where(mine[len(references)])}: its question is repeated from {answers.place(mine[0])}"
            raise Misfit(InputError(f"{fault}, more often than in the references. Keep one row for each."), 0.5)
        matches, is_guess = twins.matched(mine, references)
        for reference, answer in matches.items():
            rows[reference] = answer
        if is_guess:
            guessed += mine
    return Pairing(QUESTION, answers, gold, rows, sorted(extra), True, _doubt_about(guessed, answers))


def _within_episodes(table: Table, keys: list[tuple[str, str]]) -> list[tuple[str, str]]:
    episodes = to_keys(table.require("episode_id"))
    return [(f"{episode}/{name}", question) for episode, (name, question) in zip(episodes, keys, strict=True)]


def _doubt_about(guessed: list[int], answers: Table) -> str | None:
    if not guessed:
        return None
    return (
        f"{len(guessed):,} predictions fit several references that ask the same question, and were taken in order; "
        f"the first is {answers.where(min(guessed))}. Give them the references' ids to be sure."
    )


class _Twins:
    """Tells apart the references that ask one question, by their screenshots' folders and by their gold."""

    def __init__(self, answers: Table, gold: Table, fields: Fields) -> None:
        self._answers, self._fields = answers, fields
        self._golds, self._likeness = gold.get(fields.gold), _likeness(answers, gold, fields)

    def matched(self, mine: list[int], references: list[int]) -> tuple[dict[int, int], bool]:
        """Reference -> prediction, the most alike first; and whether a reference with other gold was as alike."""
        alike = dict.fromkeys(zip(mine, references, strict=False), (0, False))
        if 1 < len(references) <= _MOST_TWINS and self._order_matters(mine, references):
            alike = {pair: self._likeness(*pair) for pair in product(mine, references)}
        matches: dict[int, int] = {}
        waiting, is_guess = set(mine), False
        for answer, reference in sorted(alike, key=alike.__getitem__, reverse=True):
            if reference in matches or answer not in waiting:
                continue
            waiting.remove(answer)
            matches[reference] = answer
            as_near = [twin for twin in references if alike.get((answer, twin)) == alike[answer, reference]]
            is_guess |= any(twin not in matches and self._differ(twin, reference) for twin in as_near)
        return matches, is_guess

    def _order_matters(self, mine: list[int], references: list[int]) -> bool:
        others = dict.fromkeys(mine[1:], mine[0])
        return len(mine) != len(references) or bool(unlike_rows(others, self._answers, self._fields.answer))

    def _differ(self, one: int, other: int) -> bool:
        return self._golds is None or not are_same(self._golds[one], self._golds[other])


def question_keys(table: Table, with_names: bool) -> list[tuple[str, str]]:
    """Each row's screenshot and question. Some logs strip a question's spaces, and some keep them."""
    questions = (" ".join(to_text(question).split()) for question in table.require("question"))
    return list(zip(file_names(table) if with_names else repeat(""), questions, strict=False))


def _grouped(keys: Sequence[tuple[str, str]]) -> dict[tuple[str, str], list[int]]:
    groups = defaultdict(list)
    for row, key in enumerate(keys):
        groups[key].append(row)
    return groups


def _likeness(answers: Table, gold: Table, fields: Fields) -> Callable[[int, int], tuple[int, bool]]:
    """Of a prediction and a reference: how many folders their paths end in alike, and whether their gold agrees."""
    paths = [table.get("image_path") or [None] * len(table) for table in (answers, gold)]
    agrees = gold_check(answers, gold, fields, fields.gold) if both_have(answers, gold, fields.gold) else None

    def likeness(answer: int, reference: int) -> tuple[int, bool]:
        endings = (
            reversed(str(path).replace("\\", "/").split("/")) for path in (paths[0][answer], paths[1][reference])
        )
        shared = takewhile(lambda parts: parts[0] == parts[1], zip(*endings, strict=False))
        return len(list(shared)), bool(agrees and agrees(answer, reference))

    return likeness


def _without_reference(pairing: Pairing) -> InputError:
    answers, rows = pairing.answers, pairing.extra[:_SHOWN]
    if pairing.name == QUESTION:
        shown = [f"{answers.where(row)}, which asks {brief(answers.require('question')[row])}" for row in rows]
        hint = ""
    else:
        shown = [f"{answers.place(row)}, whose id is {brief((answers.keys or ())[row])}" for row in rows]
        hint = f" The references' ids begin {brief((pairing.gold.keys or [])[:_SHOWN])}."
    return InputError(
        f"{len(pairing.extra):,} of {len(answers):,} predictions have no reference: {'; '.join(shown)}.{hint} "
        "Check the data set and the config."
    )


def no_ids_to_join(answers: Table) -> InputError:
    return InputError(
        f"{answers.where(0)} has an id, but the references have none to join it to. "
        "Give them an `index` or `id`, or pass the predictions without ids, in the references' order."
    )
