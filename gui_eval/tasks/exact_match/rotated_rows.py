"""VLMEvalKit's rotated questions, each of which is a row with an index of its own."""

from collections.abc import Collection, Sequence

from ...errors import InputError
from ...inputs.table import Table, index_by_id
from ...patterns import regex
from .questions import has_options, read_questions
from .rotations import rotated

# VLMEvalKit gives rotation i the index of the original plus i times this.
_INDEX_STEP = 1_000_000
_ROTATED_INDEX = regex(r"(?:[1-9]|1\d|2[0-5])\d{6}")


def unfold_indexes(answers: Table, gold: Table) -> tuple[Table, Table, list[int]] | None:
    """The rotated rows under their originals' ids, the originals' gold, and each row's round; or None."""
    if not (answers.keys and gold.keys) or max(map(len, filter(None, answers.keys))) <= 6:
        return None
    ids = list(map(_original_id, answers.keys))
    known = set(gold.keys)
    pairs = [(key, first) for key, first in zip(answers.keys, ids, strict=True) if key != first and first in known]
    if not pairs or not _are_rotations(pairs, gold):
        return None
    _require_originals(answers, ids, known)
    rounds = list(map(_turns, answers.keys))
    if gold is not answers and not shows_options(answers) and known.issuperset(answers.keys):
        answers = _with_questions_seen(answers, gold)
    originals = gold.take([row for row, key in enumerate(gold.keys) if not _turns(key)])
    return answers.with_field("id", ids, answers.columns_for("id")[0]), originals, rounds


def _original_id(key: str | None) -> str | None:
    return str(int(key) % _INDEX_STEP) if key and _turns(key) else key


def _require_originals(answers: Table, ids: Sequence[str | None], known: Collection[str | None]) -> None:
    for row, key in enumerate(answers.keys or ()):
        if (turns := _turns(key)) and ids[row] not in known:
            raise InputError(
                f"{answers.where(row)} is rotation {turns}, but no question of that id has one. Remove it."
            )


def _with_questions_seen(answers: Table, gold: Table) -> Table:
    """The references are the rotated questions themselves, and so tell the order that each reply saw."""
    questions, row_of = read_questions(gold), index_by_id(gold)
    seen = [rotated(questions, row_of[str(key)], 0) for key in answers.keys or ()]
    for name in ("options", "answer"):
        answers = answers.with_field(name, [question[name] for question in seen])
    return answers


def _turns(key: str | None) -> int:
    return int(key) // _INDEX_STEP if key and _ROTATED_INDEX.fullmatch(key) else 0


def shows_options(table: Table) -> bool:
    return bool(table.columns_for("answer")) and has_options(table)


def _are_rotations(pairs: Sequence[tuple[str | None, str | None]], gold: Table) -> bool:
    """Large ids may be questions of their own. They are not if the gold lacks them, or reorders the same options."""
    if not shows_options(gold):
        return False
    row_of = {key: row for row, key in enumerate(gold.keys or ())}
    listed = [row_of[key] for pair in pairs if pair[0] in row_of for key in pair]
    if not listed:
        return True
    texts = read_questions(gold.take(listed)).texts
    compared = list(zip(texts[::2], texts[1::2], strict=True))
    return all(sorted(own) == sorted(first) for own, first in compared) and any(own != first for own, first in compared)
