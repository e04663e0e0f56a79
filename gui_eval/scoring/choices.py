"""Reads which option a reply to a multiple-choice question chooses.

Each rule gives a letter, `_UNDECIDED` (the reply names two options or declines, which ends the search), or None (the
rule does not apply). `_read` holds their order. A wrong reading is worse than none, so each weak rule gives way as soon
as another option is in play.
"""

from collections.abc import Iterator, Sequence

from .choice_phrases import (
    ALTERNATIVE,
    BARE_LETTER,
    CAPITAL,
    CLAUSE_END,
    CLOSING_LEAD,
    CONCLUDING,
    CORRECTION,
    DOUBT,
    FINISHED,
    LABEL_END,
    LABELLED_LINE,
    LEAD_IN,
    LETTER,
    LETTER_RUN,
    MENTION,
    NAMED_LETTER,
    OTHER_OPTIONS,
    REFUSAL,
    REJECTED_AT_ONCE,
    SECOND_CHOICE,
    SENTENCE_END,
    SET_APART,
    STATEMENT,
    STATEMENT_AFTER,
    SUBJECT,
    VERDICT,
    WALK_THROUGH,
    plain,
)

_UNDECIDED = "?"
_REACH = 400  # How far a rule reads on from a cue or a letter.
_LOOK_BACK = 40


def parse_choice(answer: str, letters: str, texts: Sequence[str] = ()) -> str | None:
    """The letter that `answer` chooses; None if it chooses none, two, or one that is not in `letters`.

    `answer` is a reply without its reasoning. `texts` are the options in the order of `letters`, where known.
    """
    choice = _read(answer, _Options(letters, texts)) if answer else None
    return choice if choice and choice in letters else None


def _key(text: str) -> str:
    return "".join(text.casefold().split()).rstrip(".。!")


class _Options:
    """A question's options. Most replies give a letter, so the texts are normalised only on demand."""

    def __init__(self, letters: str, texts: Sequence[str]) -> None:
        self.letters = letters
        self.texts = dict(zip(letters, texts, strict=False))
        self._by_key: dict[str, str] | None = None

    def spelled(self, text: str) -> str | None:
        """The option whose text is exactly `text`."""
        found = [letter for letter, own in self.texts.items() if own == text] if text in self.texts.values() else []
        return found[0] if len(found) == 1 else None

    def named(self, text: str) -> str | None:
        """The option whose text is `text`, but for case, spaces and markup."""
        if not self.texts:
            return None
        if self._by_key is None:
            self._by_key = {}
            for letter, own in self.texts.items():
                if key := _key(plain(own)):
                    self._by_key[key] = _UNDECIDED if key in self._by_key else letter
        return self.spelled(text) or self._by_key.get(_key(text))

    def after_own_text(self, letter: str, rest: str) -> str | None:
        """What is left of the text after a letter once that option's text is taken off; None if it is not there."""
        own = plain(self.texts.get(letter, "")).rstrip(".。").lower()
        label_end = LABEL_END.match(rest)
        if not own or not label_end:
            return None
        rest = rest[label_end.end() :].removeprefix("" if own[0] == "(" else "(")
        left = rest[len(own) :]
        return left if rest[: len(own)].lower() == own and not (left[:1].isascii() and left[:1].isalnum()) else None


def _read(answer: str, options: _Options) -> str | None:
    if len(answer) == 1 and answer.isascii() and answer.isalpha():
        return answer.upper()
    if answer[1:3] == ". " and answer[3:] == options.texts.get(answer[0]):
        return answer[0]
    before, _, last_line = answer.rpartition("\n")
    # Most long replies end on their answer, and then the rest need not be cleaned or searched.
    if before and (choice := _stated(plain(last_line), options)):
        return choice
    text = plain(answer)
    if bare := BARE_LETTER.match(text):
        letter = bare[1].upper()
        return letter if letter in options.letters else options.named(text)
    return (
        options.spelled(answer)
        or options.named(text)
        or _lone_last_letter(text)
        or _stated(text, options)
        or _opening(text, options)
        or _implied(text, options)
        or _only_mention(text, options)
    )


def _line_at(text: str, at: int) -> str:
    return text[at : at + _REACH].partition("\n")[0]


def _doubted(text: str, at: int) -> bool:
    return at > 0 and DOUBT.search(text, max(0, at - _LOOK_BACK), at) is not None


def _skip_lead_in(text: str, at: int) -> tuple[int, bool]:
    """Where the choice itself starts, and whether a word such as "option" announces a letter."""
    lead_in = LEAD_IN.match(text, at)
    return (lead_in.end(), bool(lead_in["noun"])) if lead_in else (at, False)


def _choice_in(line: str, announced: bool, options: _Options) -> str | None:
    """The choice that a line starts with, as a letter or as an option's text."""
    letter, rest = line[:1].upper(), line[1:]
    if BARE_LETTER.match(line) and letter in options.letters:
        return letter
    left = options.after_own_text(letter, rest) if line[:1].isupper() and not rest[:1].isalnum() else None
    if left is None:
        if named := options.named(line):
            return named
        run = LETTER_RUN.match(line)
        if run and set(run[0]) <= {" ", *options.letters}:
            return _UNDECIDED
        if not (NAMED_LETTER if announced else LETTER).match(line):
            return _text_in(line, options)
        left = rest
    if REJECTED_AT_ONCE.match(left):
        return None
    return _UNDECIDED if SECOND_CHOICE.match(left) else letter


def _text_in(line: str, options: _Options) -> str | None:
    """The option whose text is the line's first clause, unless the line goes on to a second option."""
    clause, *others = CLAUSE_END.split(line, 2)
    named = options.named(clause) or options.named(clause.removeprefix("the "))
    if named and others and options.named(others[0].strip().removeprefix("or ").removeprefix("and ")):
        return _UNDECIDED
    return named or (_UNDECIDED if REFUSAL.match(line) else None)


def _stated(text: str, options: _Options) -> str | None:
    """The last outright statement: "Answer: B", "I choose B", "故选B", a box, or "B is the answer"."""
    cues = [*STATEMENT.finditer(text), *STATEMENT_AFTER.finditer(text)]
    for cue in sorted(cues, key=lambda cue: -cue.start()):
        start, end = cue.span()
        if cue.re is STATEMENT_AFTER:
            subject = SUBJECT.search(text, max(0, start - 100), start)
            choice = subject["letter"] if subject and not _doubted(text, subject.start("letter")) else None
        else:
            choice = None if _doubted(text, start) else _choice_after(text, end, options)
        if choice:
            if start and ALTERNATIVE.search(text, max(0, start - _LOOK_BACK), start):
                return _UNDECIDED
            return _corrected(choice, text[end:], options)
    return None


def _choice_after(text: str, cue_end: int, options: _Options) -> str | None:
    at, announced = _skip_lead_in(text, cue_end)
    if "\n" in text[cue_end:at] and _starts_list(text[at : at + 5 * _REACH]):
        return None
    line = _line_at(text, at)
    # An option's text may itself start like a lead-in: "-5", "(1) only", "It is off".
    if options.texts and not BARE_LETTER.match(line):
        whole = _line_at(text, cue_end).lstrip(": ") or text[cue_end : at + len(line)].rpartition("\n")[2]
        if whole != line and (named := options.named(whole)):
            return named
    return _choice_in(line, announced, options)


def _corrected(choice: str, rest: str, options: _Options) -> str:
    """The choice that stands once the text after it has had its say: "A. Wait, no, it is C"."""
    if len(rest) < len("A, oops"):
        return choice
    parts = CORRECTION.split(rest)
    if len(parts) == 1:
        return choice
    after = parts[-1].strip()
    if bare := BARE_LETTER.match(after):
        return bare[1].upper()
    withdrawn = _verdicts(after, options).get(choice) is False
    return _implied(after, options) or (_UNDECIDED if withdrawn else choice)


def _lone_last_letter(text: str) -> str | None:
    before, _, last_line = text.rpartition("\n")
    bare = BARE_LETTER.match(last_line)
    if not bare or not bare[1].isupper():
        return None
    previous = before.rstrip().rpartition("\n")[2]
    listed = LABELLED_LINE.match(previous)
    return None if listed and listed[1] != bare[1] else bare[1]


def _starts_list(text: str) -> bool:
    """Whether the first line is one item of a list of options, rather than an answer that a discussion follows."""
    first_line, _, rest = text.partition("\n")
    first = LABELLED_LINE.match(first_line)
    labels = list(LABELLED_LINE.finditer(rest)) if first else []
    if not first or not labels or any(label[1] == first[1] for label in labels):
        return False
    between = rest[: labels[0].start()]
    if OTHER_OPTIONS.search(between) or (between.strip() and first[1] != "A"):
        return False
    own, *others = (VERDICT.search(line) for line in [first_line, *(_line_at(rest, at.start()) for at in labels)])
    return bool(own) or not all(verdict and verdict["wrong"] for verdict in others)


def _opening(text: str, options: _Options) -> str | None:
    """The letter that the reply opens with, set apart from what follows: "B. Settings", "(B) because ..."."""
    at, announced = _skip_lead_in(text, 0)
    line = _line_at(text, at)
    if line[1:2].isalnum() and line[1].isascii():
        return None
    choice = _choice_in(line, announced, options)
    if choice != line[:1].upper():
        return _UNDECIDED if choice and SECOND_CHOICE.match(line, 1) and not VERDICT.search(text) else None
    left = options.after_own_text(choice, line[1:])
    if (left is None and not SET_APART.match(line, 1)) or _starts_list(text):
        return None
    if left is not None or len(list(_mentions(line, options))) > 1:
        remark = line[1:] if left is None else left
        other = MENTION.search(remark)
        verdict = VERDICT.search(remark, 0, other.start() if other else _REACH)
        if verdict and verdict["wrong"] and not SENTENCE_END.search(remark, 2, verdict.start()):
            return None
    return _corrected(choice, text[at:], options)


def _implied(text: str, options: _Options) -> str | None:
    """A conclusion ("so C"), else the one option that is called correct, else the letter that the reply ends on."""
    sentence = text[-_REACH:].rstrip(" .。!")
    closing = _closing(sentence, options)
    if closing and CONCLUDING.search(SENTENCE_END.split(sentence)[-1]):
        return closing
    verdicts = _verdicts(text, options)
    approved = [letter for letter, verdict in verdicts.items() if verdict]
    label = _closing_label(text, options)
    if label and verdicts.get(label) is not False and approved in ([], [label]):
        return label
    if approved:
        return approved[0] if len(approved) == 1 else _UNDECIDED
    return closing if closing and verdicts.get(closing) is not False else None


def _closing(tail: str, options: _Options) -> str | None:
    """The letter that ends the reply after a word that leads to it: "it is C", "which matches option C", "选C"."""
    for lead in CLOSING_LEAD.finditer(tail):
        at, announced = _skip_lead_in(tail, lead.end())
        line = tail[at:]
        choice = _choice_in(line, announced, options)
        if _doubted(tail, lead.start()) or not choice:
            continue
        if choice == _UNDECIDED:
            return None
        left = options.after_own_text(choice, line[1:])
        inline = "\n" not in tail[lead.start() :] and not MENTION.search(tail, max(0, lead.start() - 2), lead.start())
        if inline and (FINISHED.match(line, 1) or left in ("", ")")):
            return choice
    return None


def _closing_label(text: str, options: _Options) -> str | None:
    """The last line that starts with a letter, unless it only continues a list of the options."""
    labels = list(LABELLED_LINE.finditer(text))
    if not labels:
        return None
    last = labels[-1]
    introduction = text[: last.start()].rstrip().rpartition("\n")[2]
    if not introduction or LABELLED_LINE.match(introduction) or (len(labels) > 1 and labels[-2][1] < last[1]):
        return None
    # A reply that was cut off may have got no further than the first option.
    if last[1] == "A" and WALK_THROUGH.search(introduction):
        return None
    return _choice_in(_line_at(text, last.start(1)), True, options)


def _mentions(text: str, options: _Options) -> Iterator[tuple[str, int, int, bool]]:
    """Each run of option letters: the letters, its span, and whether it is plainly an option and not, say, a point."""
    for mention in MENTION.finditer(text):
        start, end = mention.span("letters")
        named = bool(mention["noun"]) or text.endswith("选项", 0, start) or text.startswith(("选项", "项"), end)
        if text[start] in options.letters and (named or LETTER.match(text, start)):
            letters = "".join(CAPITAL.findall(mention["letters"]))
            yield letters, start, end, named


def _verdicts(text: str, options: _Options) -> dict[str, bool]:
    """The last verdict on each letter that has one. What is said up to the next letter is about this one."""
    verdicts: dict[str, bool] = {}
    mentions = list(_mentions(text, options))
    ends = [start for _, start, _, _ in mentions[1:]] + [len(text)]
    for (letters, start, end, _), next_start in zip(mentions, ends, strict=False):
        remark = text[end : min(next_start, end + _REACH)].partition("\n\n")[0]
        left = options.after_own_text(letters, remark)
        verdict = VERDICT.search(remark if left is None else left)
        if _doubted(text, start):
            verdicts.update(dict.fromkeys(letters, False))
        elif verdict:
            verdicts.update(dict.fromkeys(letters, not verdict["wrong"]))
    return verdicts


def _only_mention(text: str, options: _Options) -> str | None:
    """The one option that a short reply speaks of without rejecting it: "The gear (option B) opens it"."""
    if len(text) > _REACH or WALK_THROUGH.search(text):
        return None
    rejected = _verdicts(text, options)
    standing = [mention for mention in _mentions(text, options) if mention[0][0] not in rejected]
    if len({letters for letters, *_ in standing}) != 1:
        return None
    for letters, start, end, named in standing:
        bracketed = text[start - 1 : end + 1] == f"({letters})"
        if len(letters) == 1 and (named or bracketed or options.after_own_text(letters, text[end:]) is not None):
            return letters
    return None
