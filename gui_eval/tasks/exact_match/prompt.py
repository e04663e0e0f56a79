"""How a model is asked a question."""

from collections.abc import Collection

from ...coordinates.convention import Notation
from ...errors import InputError
from ...inputs.table import Column, Table, first_text, question_of, questions_of
from ...scoring.metric import QUESTION_FIELDS, Prompting
from .questions import options_of, read_questions


def _prompt_fields(row: Table, notation: Notation, used: Collection[str]) -> dict[str, str]:
    fields, options = dict.fromkeys(QUESTION_FIELDS, question_of(row)), options_of(row)
    if not options and "options" in used:
        raise InputError(f"{row.where(0)} is a question without options. Give them as a list of texts.")
    return fields | {"options": "\n".join(options), "hint": first_text(row, "hint")}


def _stored_gold(rows: Table) -> dict[str, Column]:
    questions, (answers, letters, texts) = questions_of(rows), read_questions(rows)
    options = [dict(zip(*both, strict=False)) or None for both in zip(letters, texts, strict=True)]
    return {"question": questions, "answer": answers, "options": options}


QUESTION_PROMPTING = Prompting(
    template="Answer the question about this screenshot.\n\n{question}\n{options}\nHint: {hint}\n\n"
    "Reply with the letter of the right option, and nothing else.",
    fields=_prompt_fields,
    stored_gold=_stored_gold,
    second_round="circular",
)
