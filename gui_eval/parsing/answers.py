"""A reply to a question -> its option or free text, where that was read, and why nothing was."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import accumulate
from numbers import Real
from typing import Any

from ..errors import InputError, Option, brief
from ..inputs.cells import fold, is_absent, to_text
from ..inputs.containers import to_plain, unwrap_reply
from ..patterns import regex
from .choice_evidence import letter_span, letters_named, rival_choices
from .choices import UNDECIDED, Options, is_as_labelled, read_choice
from .official import first_letter
from .reasoning import Span, final_answer, locate_answer
from .unread import cause_of

Parser = str | Callable[[Any], Any]


def read_answer(
    prediction: Any, parser: Parser, gold: str, letters: str, texts: Sequence[str]
) -> tuple[str | None, Collection[str]]:
    """A letter, a normalised text or None; and the other answers that the reply states. `gold` is normalised too.

    With None, the others are `UNDECIDED` alone if the reply plainly states several options or declines them all.
    """
    if not isinstance(parser, str):
        reply = unwrap_reply(prediction)
        return None if is_absent(reply) else _returned(parser(reply), letters, texts), ()
    reply = to_text(prediction)
    if letters and parser == "mmbench":
        letter = first_letter(reply)
        return letter, rival_choices(final_answer(reply), letter, letters, texts) if letter else ()
    # Most replies are no more than an option, and hold neither reasoning nor a rival.
    if letters and "<" not in reply and is_as_labelled(reply, letters, texts):
        return reply[0] if reply[0] in letters else None, ()
    spoken = final_answer(reply)
    if letters:
        letter = read_choice(spoken, letters, texts)
        if letter and letter in letters:
            return letter, rival_choices(spoken, letter, letters, texts)
        return None, (UNDECIDED,) if letter == UNDECIDED else ()
    # A gold text may itself contain the words that introduce an answer.
    *earlier, last = [gold] if normalise(spoken) == gold else stated_texts(spoken)
    return last or None, set(earlier) - {last, ""} if last else ()


def _returned(value: Any, letters: str, texts: Sequence[str]) -> str | None:
    """A letter that the question lacks is unparsed, since the model may well have written it."""
    value = to_plain(value)
    if is_absent(value):
        return None
    if not letters and isinstance(value, (str, Real)) and not isinstance(value, bool):
        return normalise(to_text(value)) or None
    if letters and isinstance(value, str):
        text = value.strip()
        is_letter = len(text) == 1 and text.isascii() and text.isalpha()
        if letter := text.upper() if is_letter else Options(letters, texts).named(text):
            return letter if letter in letters else None
    wanted = "an option's letter or text" if letters else "a text"
    raise InputError("the function given as ", Option("parser"), f" returned {brief(value)}. Return {wanted}, or None.")


def answer_span(prediction: Any, parser: Parser, answer: str, letters: str, texts: Sequence[str]) -> Span | None:
    """None for a function, which does not tell where it read."""
    if not isinstance(parser, str):
        return None
    reply = to_text(prediction)
    if letters and parser == "mmbench":
        return letter_span(reply, answer, "", first_letter)
    spoken = final_answer(reply)
    span = letter_span(spoken, answer, letters, partial(read_choice, letters=letters, texts=texts)) if letters else None
    text = dict(zip(letters, texts, strict=False)).get(answer, "") if letters else answer
    return locate_answer(reply, *(span or text_span(spoken, text)))


def why_unread(prediction: Any, parser: Parser, letters: str, texts: Sequence[str]) -> str:
    if not isinstance(parser, str) and not is_absent(unwrap_reply(prediction)):
        return f"The parser function found no {'option of this question' if letters else 'answer'} in the reply."
    spoken = final_answer(to_text(prediction))
    if not spoken or not letters:
        return f"The reply {cause_of(prediction) or 'states no answer'}."
    if parser == "mmbench":
        return "The official parser finds no letter from A to F in the reply."
    choice, named = read_choice(spoken, letters, texts), letters_named(spoken, letters)
    if choice and choice != UNDECIDED:
        return f"The reply chooses {choice}, which is not an option: the question has {_listed(letters)}."
    if len(named) > 1:
        return f"The reply names {_listed(named)}, and does not choose one letter."
    if named or choice:
        return f"The reply {f'names {named[0]} but ' if named else ''}does not settle on one option."
    if cause := cause_of(prediction):
        return f"The reply {cause}."
    folded = " ".join(fold(spoken).split())
    held = [letter for letter, text in zip(letters, map(normalise, texts), strict=False) if text and text in folded]
    if held:
        return (
            f"The reply gives no letter. It holds the text of {_listed(held)}, but does not state that as its answer."
        )
    return f"The reply gives no letter{', nor the text of an option' if texts else ''}."


def _listed(letters: Sequence[str]) -> str:
    return f"{', '.join(letters[:-1])} and {letters[-1]}" if len(letters) > 1 else letters[0]


_STATEMENT = regex(
    r"""(?:\banswer|答案】?)[*"]{0,2}(?:\ ?:|\ is\b:?|[是为]:?)[\s*]{0,40}(?P<line>[^\n]*)
      | \\boxed\{(?:\\text\{)?(?P<boxed>[^{}\n]*)""",
    re.VERBOSE,
)
_WRAPPERS = ("**", '""', "''", "``", "“”", "‘’", "「」", "【】", "[]", "()", "$$")
_SENTENCE_ENDS = ".。! "


def normalise(text: str) -> str:
    """Folded, with single spaces, and without the quotes, brackets and full stop around it.

    Punctuation inside stays, since it tells 1.5 from 15 and `btn_ok` from `btnok`.
    """
    text = " ".join(fold(text).split())
    for _ in range(6):
        text = text.rstrip(_SENTENCE_ENDS) or text
        if len(text) < 3 or text[0] + text[-1] not in _WRAPPERS:
            break
        text = text[1:-1].strip()
    return text


def stated_texts(answer: str) -> list[str]:
    """What follows each `Answer:` or its like, in order; else the whole reply. Normalised."""
    folded = fold(answer).replace("<|begin_of_box|>", r"\boxed{").replace("<|end_of_box|>", "}")
    return list(map(_text_of, _STATEMENT.finditer(folded))) or [normalise(folded)]


def _text_of(stated: re.Match[str]) -> str:
    text = stated["boxed"] or stated["line"] or ""
    if stated[0].startswith('answer"') and (value := re.match(r'"([^"]*)"|[^,}]*', text)):
        return normalise(value[1] or value[0])
    boxed = _STATEMENT.search(text)
    return normalise(boxed["boxed"] if boxed and boxed["boxed"] else text.rstrip(_SENTENCE_ENDS).removesuffix("**"))


def text_span(answer: str, text: str) -> tuple[int, int]:
    """Where `text` last stands in the answer, once both are folded; the whole answer if it is not found."""
    wanted = "".join(fold(text).split())
    pieces = [fold(character).strip() for character in answer]
    at = "".join(pieces).rfind(wanted)
    if at < 0 or not wanted:
        return 0, len(answer)
    ends = list(accumulate(map(len, pieces)))
    return bisect_right(ends, at), bisect_left(ends, at + len(wanted)) + 1
