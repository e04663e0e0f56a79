"""Errors and warnings. A message holds its remedy as data, so that Python, the command and an app each spell it."""

import difflib
import reprlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypedDict

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 100
_BRIEF.maxlist = _BRIEF.maxtuple = 12
_BRIEF.maxlevel = 3


def brief(value: Any) -> str:
    """A value as a message quotes it: short, and with control characters escaped."""
    return _BRIEF.repr(value.tolist() if hasattr(value, "tolist") else value)


@dataclass(frozen=True)
class Option:
    """Something that the caller can set, by its keyword; with a value, or with `...` for none in particular."""

    name: str
    value: Any = ...

    def __str__(self) -> str:
        return self.spelling() or self.usual_spelling()

    def spelling(self) -> str | None:
        """None if the present caller does not have this option."""
        return _STYLE.get()(self)

    def usual_spelling(self) -> str:
        return self.name if self.value is ... else f"{self.name}={brief(self.value)}"


class Flag(Option):
    """An option of the command that Python has no keyword for."""

    def usual_spelling(self) -> str:
        flag = f"--{self.name.replace('_', '-')}"
        return flag if self.value is ... or self.value is True else f"{flag} {self.value}"


class Keyword(Option):
    """An option that only Python can set so, since its value is code."""

    def usual_spelling(self) -> str:
        return f"{self.name}={self.value}"

    def spelling(self) -> str | None:
        return self.usual_spelling() if _STYLE.get() is _python else None


# How one kind of caller spells an option; None if it does not have that option.
OptionStyle = Callable[[Option], str | None]


def _python(option: Option) -> str | None:
    return None if isinstance(option, Flag) else option.usual_spelling()


_STYLE: ContextVar[OptionStyle] = ContextVar("style", default=_python)


@contextmanager
def option_style(style: OptionStyle) -> Iterator[None]:
    """Within the block, messages become text in this style."""
    token = _STYLE.set(style)
    try:
        yield
    finally:
        _STYLE.reset(token)


class Message:
    """Text, options and other messages in a row. `str()` spells the options for the present caller."""

    def __init__(self, *parts: "Part") -> None:
        self.parts = parts

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def __repr__(self) -> str:
        return repr(str(self))

    def can_be_followed(self) -> bool:
        return all(map(_can_be_followed, self.parts))


class Remedy(Message):
    """A clause that is left out for a caller who lacks one of its options."""

    def __str__(self) -> str:
        return super().__str__() if self.can_be_followed() else ""


class OneOf(Message):
    """Alternatives, of which only those that the caller has are named."""

    def __str__(self) -> str:
        *others, last = map(str, list(filter(_can_be_followed, self.parts)) or self.parts)
        return f"{', '.join(others)} or {last}" if others else last

    def can_be_followed(self) -> bool:
        return any(map(_can_be_followed, self.parts))


class Advice(Message):
    """Keywords to add to a call. One that is None is to be left out."""

    def __init__(self, arguments: Mapping[str, object]) -> None:
        super().__init__()
        self.arguments = dict(arguments)

    def __str__(self) -> str:
        given = [str(Option(name, value)) for name, value in self.arguments.items() if value is not None]
        dropped = [str(Option(name)) for name, value in self.arguments.items() if value is None]
        text = (" " if "".join(given).startswith("--") else ", ").join(given)
        return f"{text} without {' or '.join(dropped)}" if dropped else text


Part = str | Option | Message


def _can_be_followed(part: Part) -> bool:
    if isinstance(part, Option):
        return part.spelling() is not None
    return isinstance(part, (str, Remedy)) or part.can_be_followed()


class _Advising(Exception):
    def __init__(self, *parts: Part) -> None:
        self.message = Message(*parts)
        super().__init__(str(self.message))

    def __str__(self) -> str:
        return str(self.message)


class Choice(TypedDict):
    # Keywords to add to the call. One that is None is to be left out.
    arguments: dict[str, object]
    # The headline that the call then gives.
    score: float


class InputError(_Advising, ValueError):
    """A reference, argument or file that cannot be scored. The message names the place, the value and the remedy.

    `choices` lists the readings that would give a result, each with its `arguments` and `score`. It may be empty.
    """

    def __init__(self, *parts: Part, choices: Sequence[Choice] = ()) -> None:
        super().__init__(*parts)
        self.choices = list(choices)

    def at(self, place: object) -> "InputError":
        """The same error, with its place put first."""
        return InputError(f"{place}: ", self.message, choices=self.choices)

    def without_remedies(self) -> str:
        """The message up to the sentence that names its first option."""
        with option_style(lambda _: "\0"):
            text, option, _ = str(self).partition("\0")
        return text[: text.rfind(". ") + 1] if option else text


class ScoreWarning(_Advising, UserWarning):
    """The score may not be the right one. The message names the evidence and the remedy."""


class ScaleWarning(ScoreWarning):
    """The coordinates may have been read in the wrong convention."""


@dataclass(frozen=True)
class Finding:
    """Something that a result says of itself, among its `warnings`."""

    message: Message
    # As which warning it is raised to a caller in Python. None for a plain remark, such as that rows are missing.
    category: type[ScoreWarning] | None = ScoreWarning
    # The score that its advice gave, once that has been tried.
    score: float | None = None

    @classmethod
    def of(cls, *parts: Part) -> "Finding":
        return cls(Message(*parts))

    @classmethod
    def about_scale(cls, *parts: Part) -> "Finding":
        return cls(Message(*parts), ScaleWarning)

    @classmethod
    def remark(cls, *parts: Part) -> "Finding":
        return cls(Message(*parts), None)

    @property
    def advice(self) -> Advice | None:
        return next((part for part in self.message.parts if isinstance(part, Advice)), None)

    def __str__(self) -> str:
        return str(self.message)


@contextmanager
def spelled_as_keywords() -> Iterator[None]:
    """For the functions that take a command's flags. An error keeps that spelling after the block."""
    with option_style(lambda option: Option(option.name, option.value).usual_spelling()):
        try:
            yield
        except InputError as error:
            raise InputError(str(error), choices=error.choices) from None


@contextmanager
def naming_row(where: Callable[[int], str], row: int) -> Iterator[None]:
    """Puts a row's place before any InputError of the block."""
    try:
        yield
    except InputError as error:
        raise error.at(where(row)) from None


def require_choice(keyword: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(Option(keyword, value), f" is not known. Choose from: {', '.join(choices)}.")
    return value


def require_known(keywords: Collection[str], known: Collection[str]) -> None:
    for keyword in keywords:
        if keyword not in known:
            near = difflib.get_close_matches(keyword, {*known}) or dict.fromkeys(known)
            raise InputError(f"The keyword {keyword!r} is not known. Did you mean: {', '.join(near)}?")
