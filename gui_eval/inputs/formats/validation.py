"""Checks users' options and files against a pydantic declaration, and puts the first fault in our words."""

import difflib
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ...errors import InputError, Message, Part, brief

_Declared = TypeVar("_Declared", bound="Declaration")

# What pydantic says of these speaks of its own classes.
_SHOULD_BE = {"model_type": "should be a mapping", "dict_type": "should be a mapping", "missing": "is missing"}


class Declaration(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, protected_namespaces=())


def _as_key(place: str, value: Any) -> Part:
    if not place:
        return "the content"
    return f"`{place}`" if value is ... else f"`{place}` is {brief(value)}, but"


def validated(
    declaration: type[_Declared], given: Any, name: Callable[[str, Any], Part] = _as_key, secret: Collection[str] = ()
) -> _Declared:
    """`name` words a faulty place, such as `configs.v1.total`, with its value. Those under `secret` keys have none."""
    try:
        return declaration.model_validate(given)
    except ValidationError as error:
        # A misspelt key is also why a required one is missing.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place = ".".join(str(part)[:60] for part in fault["loc"])
    if fault["type"] == "extra_forbidden":
        raise unknown_key(place, declaration.model_fields if len(fault["loc"]) == 1 else ())
    is_quoted = fault["type"] != "missing" and place.partition(".")[0] not in secret
    said = _SHOULD_BE.get(fault["type"]) or fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    raise InputError(Message(name(place, fault["input"] if is_quoted else ...), f" {said.partition(', unable')[0]}."))


def unknown_key(place: str, known: Collection[str]) -> InputError:
    """`place` is the key, after those that it lies under."""
    near = difflib.get_close_matches(place.rpartition(".")[2].lower(), set(known))
    if near:
        return InputError(f"the key `{place}` is not known. Did you mean `{near[0]}`?")
    choices = f" Choose from: {', '.join(sorted(set(known)))}." if known else ""
    return InputError(f"the key `{place}` is not known.{choices}")
