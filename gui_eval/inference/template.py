"""Fills the fields of a prompt's template, in which most braces are text."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import InputError, brief

# What `str.format` would take for a field is caught with its index or format, so that it is refused and not sent.
_BRACE = re.compile(r"\{\{|\{(\w+(?:[.\[!:][^{}\s,]+)?)\}|[{}]")


def fill(template: Any, fields: Mapping[str, str], subjects: Sequence[str] = ()) -> str:
    """`{name}` is a field, `{{...}}` gives single braces, and any other brace is text. Fields are never searched.

    The template must use one of any `subjects`, the fields that tell a row from the others on its screenshot.
    """
    known = f"The fields of this row are: {', '.join(f'{{{name}}}' for name in fields)}."
    if not isinstance(template, str):
        raise InputError(f"The template is {brief(template)}, but must be text. {known}")
    # What each coming closing brace is written as.
    closers: list[str] = []

    def replace(found: re.Match[str]) -> str:
        if found[0] == "}":
            return closers.pop() if closers else "}"
        if found[1] is None:
            closers.extend(("}", "") if found[0] == "{{" else ("}",))
            return "{"
        if found[1] not in fields:
            raise InputError(f"The template's {brief(found[0])} is no field. {known} To keep braces, double them.")
        return fields[found[1]]

    text = _BRACE.sub(replace, template)
    if subjects and fields_in(template).isdisjoint(subjects):
        raise InputError(f"The template {brief(template)} lacks {{{subjects[0]}}}, so it asks about nothing. {known}")
    return text


def fields_in(*templates: str) -> set[str]:
    return {name for template in templates for name in _BRACE.findall(template) if name}
