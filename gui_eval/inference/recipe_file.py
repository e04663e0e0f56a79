"""What a recipe file may hold."""

import json
import re
from collections.abc import Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from ..errors import InputError, Option
from ..inputs.formats.validation import Declaration, validated
from ..inputs.formats.yaml_text import read_yaml

EXAMPLES = Path(__file__).parent / "recipes"
IMAGE = "{image}"
_AROUND_IMAGE = re.compile(r"(?<!\{)(\{image\})")
# Their values are never quoted in a message, since one may be a key.
_SECRET = ("request", "image")


def _as_texts(content: Any) -> Any:
    texts = content if isinstance(content, (list, tuple)) else [content]
    if not texts or not all(isinstance(text, str) and text for text in texts):
        raise ValueError(f'should be a text or a list of texts. In YAML a field needs quotes, as in "{IMAGE}"')
    return texts


def _as_json_fields(reserved: tuple[str, ...], value: Any) -> dict[str, Any]:
    """The run itself fills in the `reserved` ones."""
    try:
        fields = {} if value is None else json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise ValueError("should be a mapping of names to JSON values")
    for name in reserved:
        if name in fields:
            raise ValueError(f"has a field too many: `{name}` is set by gui-eval. Remove it")
    return fields


_RequestFields = Annotated[dict[str, Any], BeforeValidator(partial(_as_json_fields, ("messages", "model", "stream")))]
_ImageFields = Annotated[dict[str, Any], BeforeValidator(partial(_as_json_fields, ("url",)))]


class Message(Declaration):
    role: Literal["system", "developer", "user", "assistant"]
    content: Annotated[list[str], BeforeValidator(_as_texts)]

    @property
    def parts(self) -> tuple[str | None, ...]:
        """Its texts, with None in the screenshot's place."""
        pieces = [piece for text in self.content for piece in _AROUND_IMAGE.split(text) if piece]
        return tuple(None if piece == IMAGE else piece for piece in pieces)


class RecipeFile(Declaration):
    messages: list[Message] | None = None
    request: _RequestFields = Field(default_factory=dict)
    image: _ImageFields = Field(default_factory=dict)

    @field_validator("messages")
    @classmethod
    def _show_one_screenshot(cls, messages: list[Message] | None) -> list[Message] | None:
        shown_by = [message.role for message in messages or () for part in message.parts if part is None]
        if shown_by != ["user"]:
            raise ValueError(f"{IMAGE} must stand exactly once, in a user message")
        return messages


def example_names() -> list[str]:
    return sorted(path.stem for path in EXAMPLES.glob("*.yaml"))


def read_recipe(source: Any) -> RecipeFile:
    """`source` is a YAML or JSON file, an example's name, or such a file's content."""
    place, content = "The recipe", source
    if isinstance(source, (str, PathLike)):
        path = _path_of(source)
        place, content = str(path), read_yaml(path)
    try:
        if not isinstance(content, Mapping) or not content:
            raise InputError("it must be a mapping with `messages`, `request` or `image`.")
        return validated(RecipeFile, content, secret=_SECRET)
    except InputError as error:
        raise error.at(place) from None


def _path_of(name: str | PathLike[str]) -> Path:
    if Path(name).is_file():
        return Path(name)
    if str(name) in example_names():
        return EXAMPLES / f"{name}.yaml"
    raise InputError(Option("recipe", str(name)), f" is no file, nor one of {', '.join(example_names())}.")


def request_fields(fields: Any) -> dict[str, Any]:
    """Checked as a recipe's `request` is."""
    return validated(RecipeFile, {"request": fields}, secret=_SECRET).request
