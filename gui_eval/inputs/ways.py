"""The ways in which predictions might find their references. Names only put these in order."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from ..patterns import regex
from .column_search import first_cells, usual_columns
from .containers import to_plain
from .fields import BY_KEY, PANDAS_INDEX, SAVED_INDEX, USUAL_NAMES, Fields, plain_name
from .named_columns import columns_named
from .table import Table, to_keys
from .values import IMAGE_COLUMNS

QUESTION, POSITION, SAME_ROW = "question", "position", "same row"
INDEXES = (PANDAS_INDEX, SAVED_INDEX)
# Names that say nothing more than "a number for each row". A loop's counter or `reset_index()` gives them too.
COUNTERS = (*map(plain_name, INDEXES), "index", "idx", "level_0")
_LIKE_AN_ID = regex(r".*_(?:id|idx|index|key)|qid|uuid|level_0")
# Among so many columns that both sides have, every two are tried as a key.
_MOST_SHARED = 10
# The columns of a key; or QUESTION or POSITION alone.
Key = tuple[str, ...]


class Way(NamedTuple):
    # Of the predictions, and of the references.
    own: Key
    theirs: Key


BY_QUESTION, BY_POSITION = Way((QUESTION,), (QUESTION,)), Way((POSITION,), (POSITION,))


def stated_way(pair_by: str, answers: Table, gold: Table) -> Way:
    own, _, theirs = pair_by.partition("=")
    if own in (POSITION, QUESTION):
        return Way((own,), (own,))
    gold_key = (POSITION,) if theirs == POSITION else columns_named(gold, theirs or own)
    return Way(columns_named(answers, own), gold_key)


def by_ids(answers: Table, gold: Table) -> Iterator[Way]:
    """By the columns that look like ids. A counter that is no id by name says nothing against the order."""
    for own in _id_keys(answers, gold):
        if is_id(answers, own) or not (is_counter(answers, own) or answers.reading("id", *own).repeats):
            yield from (Way(own, theirs) for theirs in _gold_keys(gold, own))


def by_shared_columns(answers: Table, gold: Table, fields: Fields) -> Iterator[Way]:
    """By two or three columns that both sides have, and that together tell the references apart."""
    others = (name for name in _other_columns(answers, fields) if name not in INDEXES)
    shared = [name for name in others if gold.column_named(name) and _is_scalar(answers, name)][:_MOST_SHARED]
    for own in (*combinations(shared, 2), *combinations(shared, 3)):
        theirs = tuple(filter(None, map(gold.column_named, own)))
        if not gold.reading("id", *theirs).repeats:
            yield Way(own, theirs)


def by_unlikely_keys(answers: Table, gold: Table, fields: Fields) -> Iterator[Way]:
    """By counters and by columns of any name; and by an index that holds the references' positions."""
    id_keys = _id_keys(answers, gold)
    counters = [key for key in id_keys if is_counter(answers, key) and not is_id(answers, key)]
    unnamed = (key for name in _other_columns(answers, fields) for key in _keys_within(answers, name))
    for own in (*counters, *(key for key in unnamed if key not in id_keys)):
        yield from (Way(own, theirs) for theirs in _gold_keys(gold, own))
    yield from (Way(own, (POSITION,)) for own in id_keys if own[0] in (*INDEXES, BY_KEY))


def _id_keys(answers: Table, gold: Table) -> list[Key]:
    """The predictions' columns that look like ids, the likeliest first."""
    keys = [answers.columns_for("id")]
    if "id" not in answers.explicit_fields or keys == [(BY_KEY,)]:
        like_ids = [name for name in answers.names if name in INDEXES or _LIKE_AN_ID.fullmatch(plain_name(name))]
        keys += [(name,) for name in (*usual_columns(answers, "id"), *like_ids)]

    def unlikeliness(key: Key) -> tuple[bool, bool, bool]:
        return not is_id(answers, key), plain_name(key[0]) in COUNTERS, not gold.column_named(key[0])

    return sorted(filter(None, dict.fromkeys(keys)), key=unlikeliness)


def _other_columns(answers: Table, fields: Fields) -> list[str]:
    taken = {name for field in (*fields.answer, fields.gold, "question") for name in usual_columns(answers, field)}
    return [name for name in answers.names if name not in taken and plain_name(name) not in IMAGE_COLUMNS]


def _gold_keys(gold: Table, own: Key) -> list[Key]:
    """The references' columns that a key of the predictions could stand for, that of its own name first."""
    same = tuple(filter(None, map(gold.column_named, own)))
    keys = [gold.columns_for("id"), *((name,) for name in usual_columns(gold, "id"))]
    if plain_name(own[0]) == "doc_id":
        return [same or (POSITION,), *filter(None, keys)]  # lmms-eval counts the rows of the config that was run.
    if own[0] in INDEXES:
        indexes = [(name,) for name in INDEXES if name in gold.names]
        keys = sorted([*indexes, *keys], key=lambda key: key in indexes and is_counter(gold, key))
    elif len(same) == len(own):
        keys.insert(0, same)
    return [gold.columns_for("id")] if "id" in gold.explicit_fields else list(filter(None, dict.fromkeys(keys)))


def _keys_within(table: Table, name: str) -> list[Key]:
    first = next(iter(first_cells(table, name)), None)
    inner: list[Key] = [(f"{name}.{key}",) for key in USUAL_NAMES["id"] if isinstance(first, Mapping) and key in first]
    return inner or ([(name,)] if _is_scalar(table, name) else [])


def _is_scalar(table: Table, name: str) -> bool:
    return any(isinstance(to_plain(cell), (str, int, float)) for cell in first_cells(table, name)[:1])


def is_id(table: Table, key: Key) -> bool:
    """By its name."""
    return key == table.columns_for("id") or key[0] in (*usual_columns(table, "id"), table.column_named("doc_id"))


def is_counter(table: Table, key: Key) -> bool:
    """From 0 as pandas counts, or from 1 as R does."""
    if len(key) > 1 or key[0] not in table.names or (plain_name(key[0]) not in COUNTERS and is_id(table, key)):
        return False
    keys = to_keys(table.column(key[0]))
    return keys[0] in ("0", "1") and keys == list(map(str, range(int(keys[0]), int(keys[0]) + len(keys))))
