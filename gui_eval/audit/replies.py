"""The checks that need no second reading: of the rows, the replies and the parser. None changes the score."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from ..errors import Finding, Flag, Keyword, OneOf, Option, Remedy, brief
from ..inputs.agreement import file_names
from ..inputs.failures import CUT_OFF
from ..inputs.fields import PANDAS_INDEX, SUMMARY_WORDS, plain_name
from ..inputs.joins import question_keys
from ..inputs.repeats import unlike_rows
from ..inputs.table import to_keys
from ..parsing.unread import cause_of
from ..scoring.cases import Cases
from ..scoring.verdicts import Verdicts, count, percent

_EXCEL_CELL_CHARS = 32_767
_FEWEST_POOLED = _FEWEST_UNFINISHED = 10
# The commonest cause is judged from at most this many of the unparsed replies.
_CAUSES_SOUGHT = 200

_OWN_PARSER = Keyword("parser", "your_function")
LIST_THEM = OneOf(Flag("samples"), Option("return_samples", True))


def about_replies(verdicts: Verdicts) -> Iterator[Finding]:
    for check in (_pooled_or_repeated, _unread, _unfinished, _cut_by_workbook, _cut_off, _parser_matters):
        yield from check(verdicts)


def row_of_totals(verdicts: Verdicts) -> Iterator[Finding]:
    """A table with a header is refused for this when it is read. Other formats may well have a task of such a name."""
    table, fields = verdicts.cases.answers, verdicts.cases.fields
    texts = {name for field in (*fields.answer, fields.gold, "question") for name in table.columns_for(field)}
    for name in dict.fromkeys([*table.columns_for("id"), *table.names[:1], *{PANDAS_INDEX} & {*table.names}]):
        if name in texts or not isinstance(last := (cells := table.column(name))[-1], str):
            continue
        if plain_name(last[:20]).rstrip(":") in SUMMARY_WORDS and cells.count(last) == 1:
            yield Finding.of(
                f"The last row's `{name}` is {brief(last)}, as in a row of totals, but it is counted as a sample. "
                "Remove the row if it is not a sample."
            )
            return


def _pooled_or_repeated(verdicts: Verdicts) -> Iterator[Finding]:
    """Rows with ids are checked by those when they are paired."""
    cases, gold = verdicts.cases, verdicts.cases.gold
    has_names, has_questions = bool(gold.columns_for("image_path")), bool(gold.columns_for("question"))
    if gold.keys or cases.attempts > 1 or not (has_names or has_questions):
        return
    subjects: Sequence[object] = question_keys(gold, has_names) if has_questions else file_names(gold)
    distinct = len(set(subjects))
    if has_names and has_questions and len(cases) >= _FEWEST_POOLED and 3 * distinct <= 2 * len(cases):
        yield Finding.of(
            f"The {len(cases):,} rows ask only {distinct:,} different questions, and are pooled. "
            "If they are the replies of several runs, score each on its own."
        )
    elif copies := _whole_copies(cases, subjects):
        row, first = next(iter(copies.items()))
        yield Finding.of(
            f"{len(copies):,} of {len(cases):,} rows repeat an earlier one whole, as row {row} does row {first}, "
            "and each is counted again. Remove copies, or give every row an id."
        )


def _whole_copies(cases: Cases, subjects: Sequence[object]) -> dict[int, int]:
    """Each row that repeats an earlier one, with that one."""
    # The gold is a part of the key, since a screenshot has many rows.
    fields, golds = cases.fields, cases.gold.get(cases.fields.gold)
    keys = zip(subjects, repeat("") if golds is None else map(str, golds), strict=False)
    seen: dict[object, int] = {}
    firsts = {row: first for row, key in enumerate(keys) if (first := seen.setdefault(key, row)) != row}
    for row in {*unlike_rows(firsts, cases.gold, fields.asked), *unlike_rows(firsts, cases.answers, fields.answer)}:
        del firsts[row]
    # Without the fields that tell them apart, some of a benchmark's own rows are alike.
    return {} if fields.apart_by and 10 * len(firsts) < len(cases) else firsts


def _unread(verdicts: Verdicts) -> Iterator[Finding]:
    rows, replied = np.flatnonzero(verdicts.unreadable), len(verdicts) - count(verdicts.cases.missing)
    # One reply is no run, and its sample's reason says it all.
    if replied < 2 or 10 * len(rows) < replied:
        return
    replies = verdicts.cases.replies
    causes = {row: cause_of(replies[row]) for row in rows[:: math.ceil(len(rows) / _CAUSES_SOUGHT)].tolist()}
    ((commonest, _),) = Counter(causes.values()).most_common(1)
    row = next(row for row, cause in causes.items() if cause == commonest)
    yield Finding.of(
        f"{len(rows):,} of {replied:,} replies are unparsed and count as wrong. Most often the reply "
        f"{commonest or 'holds no answer that can be read'}, as in {verdicts.cases.row_name(row)}: "
        f"{brief(replies[row])}. Check that these are the model's whole replies, as text",
        Remedy("; ", Option("prediction_column"), " names another column"),
        Remedy("; ", _OWN_PARSER, " reads them your way") if commonest is None else "",
        ".",
    )


def _unfinished(verdicts: Verdicts) -> Iterator[Finding]:
    unfinished = verdicts.cases.unfinished
    if unfinished is not None and count(unfinished) >= max(_FEWEST_UNFINISHED, len(verdicts) / 10):
        yield Finding.of(
            f"{count(unfinished):,} of {len(verdicts):,} replies lack the </think> with which the others end their "
            f"reasoning, such as {verdicts.cases.row_name(int(unfinished.argmax()))}. They are unparsed and count as "
            "wrong. Ask for them again with a higher token limit."
        )


def _cut_by_workbook(verdicts: Verdicts) -> Iterator[Finding]:
    replies = verdicts.cases.replies
    if isinstance(replies, np.ndarray):
        return
    cut = [row for row, reply in enumerate(replies) if type(reply) is str and len(reply) == _EXCEL_CELL_CHARS]
    length = f"exactly {_EXCEL_CELL_CHARS:,} characters, where a workbook cuts a cell"
    if cut and len(verdicts) == 1:
        yield Finding.of(f"The reply has {length}. Its end may be lost: take it from JSON or TSV.")
    elif cut:
        yield Finding.of(
            f"Replies of {length}: {len(cut):,}, such as {verdicts.cases.row_name(cut[0])}. Their ends may be lost: "
            "score the run from JSON or TSV."
        )


def _cut_off(verdicts: Verdicts) -> Iterator[Finding]:
    endings = verdicts.cases.answers.get("finish_reason")
    cut = 0 if endings is None else sum(map(to_keys(endings).count, CUT_OFF))
    remedy = Remedy(", through ", Flag("max_tokens"))
    if cut and len(verdicts) == 1:
        yield Finding.of("The reply was cut off at the token limit. Ask for it again with a higher one", remedy, ".")
    elif cut:
        yield Finding.of(
            f"Replies cut off at the token limit: {cut:,}. Ask for them again with a higher one", remedy, "."
        )


def _parser_matters(verdicts: Verdicts) -> Iterator[Finding]:
    if verdicts.ambiguity is None:
        return
    hanging = verdicts.ambiguity.other_is_right & ~verdicts.correct
    if 50 * count(hanging) > len(verdicts):
        which = f"{count(hanging):,} ambiguous replies, such as" if count(hanging) > 1 else "the ambiguous reply of"
        of_run = (
            f"Accuracy is {percent(verdicts.correct):.2f} as read, but could be "
            f"{percent(verdicts.correct | hanging):.2f}: in {which} {verdicts.cases.row_name(int(hanging.argmax()))},"
        )
        yield Finding.of(
            of_run if len(verdicts) > 1 else "The reply is ambiguous:",
            " another answer than the one read is right. Ask the model for one answer",
            Remedy(", look at what was read with ", LIST_THEM),
            Remedy(", or choose with ", _OWN_PARSER),
            ".",
        )
