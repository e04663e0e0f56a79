"""Declares a setting once, as a dataclass field, and holds the settings that all metrics share.

Keyword lists, docstrings, flags and controls are made from these fields.
"""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from .errors import InputError, Option, require_choice
from .limits import MAX_ATTEMPTS

_Group = TypeVar("_Group")

PARSERS = ("default", "mmbench")


def setting(
    doc: str,
    default: object = None,
    *,
    metavar: str | None = None,
    read: Callable[[str], object] = str,
    check: Callable[[str, Any], object] | None = None,
    is_rule: bool = False,
    remark: str = "",
    is_main: bool = False,
) -> Any:
    """A field of a dataclass of settings.

    Args:
        metavar: Gives the setting a flag. A switch, whose default is False, always has one.
        read: Turns the flag's text into the value.
        check: Takes the keyword and a caller's value. Returns the value in its one form, or raises InputError.
        is_rule: The setting changes what a figure means, so runs that differ in it are not ranked together.
        remark: What a table of runs says of the rule, with `{}` for the value.
        is_main: An app shows the setting's control without unfolding "More settings".
    """
    about = {"doc": doc, "metavar": metavar, "read": read, "is_rule": is_rule, "remark": remark, "is_main": is_main}
    return dataclasses.field(default=default, metadata=about | {"check": _switch if default is False else check})


def has_flag(field: dataclasses.Field[Any]) -> bool:
    return field.default is False or bool(field.metadata["metavar"])


def choices_of(field: dataclasses.Field[Any]) -> list[str]:
    """The values that its metavar lists. Empty for a setting that takes others too."""
    metavar = field.metadata["metavar"] or ""
    return metavar.split("|") if "|" in metavar else []


def keywords_of(*groups: type) -> tuple[str, ...]:
    return tuple(dict.fromkeys(field.name for group in groups for field in dataclasses.fields(group)))


def picked(group: type[_Group], keywords: Mapping[str, object]) -> _Group:
    """The group of settings, made from those keywords that are its fields. None stands for the default."""
    values = {}
    for field in dataclasses.fields(group):  # type: ignore[arg-type]
        if (value := keywords.get(field.name)) is not None:
            check = field.metadata["check"]
            values[field.name] = check(field.name, value) if check else value
    return group(**values)


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def function_name(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def one_of(choices: Collection[str]) -> Callable[[str, Any], str]:
    return partial(require_choice, choices=choices)


def _switch(keyword: str, value: Any) -> bool:
    """Refuses text such as "false", which Python would take as true."""
    plain = value.tolist() if hasattr(value, "tolist") else value
    if not (isinstance(plain, int) and plain in (0, 1)):
        raise InputError(Option(keyword, value), " must be True or False.")
    return bool(plain)


def _field_names(keyword: str, value: Any) -> tuple[str, ...]:
    listed = (value,) if isinstance(value, str) or not isinstance(value, Iterable) else tuple(value)
    if not all(isinstance(name, str) for name in listed):
        raise InputError(Option(keyword, value), " is not a list of field names, such as ['platform'].")
    return listed


def _labels_by_name(keyword: str, value: Any) -> Mapping[str, Any]:
    if not (isinstance(value, Mapping) and all(isinstance(name, str) for name in value)):
        raise InputError(Option(keyword, value), " is not a dict of labels, such as {'platform': [...]}.")
    return value


def _way_to_pair(keyword: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(Option(keyword, value), " must be position, question or the name of a column.")
    return value


def _number_of_attempts(keyword: str, value: Any) -> int:
    if type(value) is not int or not 1 <= value <= MAX_ATTEMPTS:
        raise InputError(Option(keyword, value), f" is not a whole number from 1 to {MAX_ATTEMPTS:,}.")
    return value


def _parser(keyword: str, value: Any) -> object:
    return value if callable(value) else require_choice(keyword, value, PARSERS)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What every metric takes."""

    by: Sequence[str] | None = setting(
        "Row fields to break down by, such as platform; platform/data_type crosses two.",
        metavar="FIELD[,FIELD]",
        read=names,
        check=_field_names,
    )
    groups: Mapping[str, Any] | None = setting(
        'Labels without rows, such as {"platform": [...]}, one a reference.', check=_labels_by_name
    )
    return_samples: bool = setting("Add `samples`, one dict a row, to the result.", False)
    only_predicted: bool = setting(
        "Leave out references without a prediction, instead of counting them wrong.", False, is_main=True
    )
    ignore_extra: bool = setting("Leave out predictions that have no reference, and count them as `extra`.", False)
    pair_by: str | None = setting(
        "How predictions find their references: position, question, or a key as COLUMN[,COLUMN][=GOLD_COLUMN]. "
        "By default, the way that fits.",
        metavar="WAY",
        check=_way_to_pair,
    )
    benchmark: object = setting(
        "Which benchmark the rows are, as NAME:CONFIG or a YAML file. Our data sets say so themselves.",
        metavar="NAME:CONFIG",
    )

    @property
    def sets_reasoning_aside(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class ReplySettings(Settings):
    """What every metric that reads a model's replies takes."""

    attempts: int | None = setting(
        "Each row has this many replies: as a list, or as rows with one id.",
        metavar="K",
        read=int,
        check=_number_of_attempts,
        is_rule=True,
    )


@dataclass(frozen=True, kw_only=True)
class ParserSettings(ReplySettings):
    parser: str | Callable[[Any], Any] = setting(
        "default, or mmbench to read replies as the official script does. In Python, also a function of the reply.",
        "default",
        metavar="|".join(PARSERS),
        check=_parser,
    )

    @property
    def sets_reasoning_aside(self) -> bool:
        return self.parser == "default"

    @property
    def parser_name(self) -> str:
        return self.parser if isinstance(self.parser, str) else f"function {function_name(self.parser)}"
