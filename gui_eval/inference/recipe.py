"""How a model is asked: the messages, the request's fields and the image's. Every prompt is built here."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..benchmarks.declaration import Config
from ..coordinates.convention import Coordinates, Notation
from ..coordinates.gold import own_sizes
from ..errors import InputError, Option, brief
from ..inputs.formats.yaml_text import read_yaml
from ..inputs.table import Table, first_text

EXAMPLES = Path(__file__).parent / "recipes"
IMAGE = "{image}"
_AROUND_IMAGE = re.compile(r"(?<!\{)(\{image\})")
_ROLES = ("system", "developer", "user", "assistant")
# The run itself fills these in.
_RESERVED = {"request": ("messages", "model", "stream"), "image": ("url",)}

# A role, and its texts with None in the screenshot's place.
Turn = tuple[str, tuple[str | None, ...]]
_USUAL_TURNS: tuple[Turn, ...] = (("user", (None, "{prompt}")),)


@dataclass(frozen=True)
class Prompt:
    """All that is sent about one row, but for the screenshot itself."""

    turns: tuple[Turn, ...]
    request: Mapping[str, Any]
    image_fields: Mapping[str, Any]

    @property
    def text(self) -> str:
        """Every text in order, for a harness that takes no more than one."""
        return "\n\n".join(_texts(self.turns))

    def messages(self, image: Any = None) -> list[dict[str, Any]]:
        """As a transformers chat template takes them."""
        picture = {"type": "image"} if image is None else {"type": "image", "image": image}
        return [{"role": role, "content": _content(parts, picture)} for role, parts in self.turns]

    def server_messages(self, image_url: str) -> list[dict[str, Any]]:
        """As an OpenAI-compatible server takes them. Some accept only a plain string in a system message."""
        fields = {name: value for name, value in self.image_fields.items() if value is not None}
        picture = {"type": "image_url", "image_url": {"url": image_url, **fields}}
        return [
            {"role": role, "content": parts[0] if len(parts) == 1 and parts[0] else _content(parts, picture)}
            for role, parts in self.turns
        ]


@dataclass(frozen=True)
class Recipe:
    """`Recipe.of(...).prompt(config, row, coordinates)` is the way from a row to what is sent."""

    turns: tuple[Turn, ...] = _USUAL_TURNS
    request: Mapping[str, Any] = field(default_factory=dict)
    image_fields: Mapping[str, Any] = field(default_factory=dict)
    # What {prompt} stands for, instead of the benchmark's wording.
    template: str | None = None

    @classmethod
    def of(cls, recipe: Any = None, *, template: Any = None, system: Any = None, extra_body: Any = None) -> "Recipe":
        """`recipe` is a YAML or JSON file, an example's name, or such a file's content. The others go over it."""
        made = recipe if isinstance(recipe, Recipe) else _load(recipe)
        for name, text in (("template", template), ("system", system)):
            if text is not None and not isinstance(text, str):
                raise InputError(Option(name, text), " must be text.")
        if system is not None:
            others = tuple(turn for turn in made.turns if turn[0] not in ("system", "developer"))
            made = replace(made, turns=(("system", (system,)), *others) if system.strip() else others)
        if template is not None:
            if "prompt" not in made.fields:
                raise InputError(Option("template"), " words a recipe's {prompt}, but this recipe has none. Drop one.")
            made = replace(made, template=template)
        if extra_body is not None:
            try:
                made = replace(made, request={**made.request, **_read_object("request", extra_body)})
            except InputError as error:
                raise error.at(Option("extra_body")) from None
        return made

    @property
    def fields(self) -> set[str]:
        """The fields that its own texts use."""
        return fields_in(*_texts(self.turns), self.template or "")

    @property
    def is_image_and_text(self) -> bool:
        """Whether a harness that sends the image and then one text sends all of it."""
        layout = [(role, [part is None for part in parts]) for role, parts in self.turns]
        return layout == [("user", [True, False])] and not (self.request or self.image_fields)

    def as_content(self) -> dict[str, Any]:
        """What a file of this recipe would hold, less what is usual. The template is no part of one."""
        messages = [{"role": role, "content": [part or IMAGE for part in parts]} for role, parts in self.turns]
        content = {
            "messages": None if self.turns == _USUAL_TURNS else messages,
            "request": dict(sorted(self.request.items())),
            "image": dict(sorted(self.image_fields.items())),
        }
        return {key: value for key, value in content.items() if value}

    def prompt(self, config: Config, row: Table | Mapping[str, Any], coordinates: Coordinates) -> Prompt:
        """`row` is one row of `config`, which gives the task and the default wording."""
        prompting = config.prompting
        table = row if isinstance(row, Table) else Table.from_rows([dict(row)], lambda _: "The row")
        own = fields_in(*_texts(self.turns))
        wording = _without_empty_hint(prompting.template, table) if self.template is None else self.template
        used = own | fields_in(wording) if "prompt" in own else own
        notation, subjects = Notation.of(coordinates), prompting.subjects
        fields = prompting.fields(table, notation, used) | _shared_fields(table, notation)
        for needed in (subjects, ["options"] if fields.get("options") else []):
            if needed and own.isdisjoint(("prompt", *needed)):
                raise InputError(f"The recipe's messages lack {{{needed[0]}}}, which {config.id} needs. Add it.")
        if "prompt" in own:
            fields["prompt"] = fill(wording, fields, subjects if own.isdisjoint(subjects) else ())
        turns = tuple((role, tuple(part and fill(part, fields) for part in parts)) for role, parts in self.turns)
        # Makers state the screen's size in a tool's description. Elsewhere braces may be a pattern's or a grammar's.
        request = {name: _filled(value, fields) if name == "tools" else value for name, value in self.request.items()}
        return Prompt(turns, request, self.image_fields)


def _shared_fields(row: Table, notation: Notation) -> dict[str, str]:
    labels = {name: first_text(row, name) for name in ("platform", "app_name") if row.columns_for(name)}
    return labels if np.isnan(size := own_sizes(row)).any() else labels | notation.size_fields(size)


def _without_empty_hint(template: str, row: Table) -> str:
    return "\n".join(line for line in template.split("\n") if "{hint}" not in line or first_text(row, "hint"))


def example_names() -> list[str]:
    return sorted(path.stem for path in EXAMPLES.glob("*.yaml"))


def _load(source: Any) -> Recipe:
    place = "The recipe"
    if isinstance(source, (str, PathLike)):
        path = Path(source)
        if not path.is_file():
            if str(source) not in example_names():
                raise InputError(
                    Option("recipe", str(source)), f" is no file, nor one of {', '.join(example_names())}."
                )
            path = EXAMPLES / f"{source}.yaml"
        place, source = str(path), read_yaml(path)
    elif source is None:
        return Recipe()
    try:
        if not isinstance(source, Mapping) or not source:
            raise InputError("it must be a mapping with `messages`, `request` or `image`.")
        for key in source:
            if key not in ("messages", *_RESERVED):
                raise InputError(f"the key {brief(key)} is none of messages, request, image.")
        turns = _read_messages(source["messages"]) if "messages" in source else _USUAL_TURNS
        return Recipe(turns, _read_object("request", source.get("request")), _read_object("image", source.get("image")))
    except InputError as error:
        raise error.at(place) from None


def _read_messages(messages: Any) -> tuple[Turn, ...]:
    if not isinstance(messages, (list, tuple)):
        raise InputError("`messages` must be a list, each entry with `role` and `content`.")
    turns: list[Turn] = []
    for number, message in enumerate(messages, 1):
        if not isinstance(message, Mapping) or set(message) != {"role", "content"}:
            raise InputError(f"message {number} must have `role` and `content`, and nothing else.")
        role, content = message["role"], message["content"]
        if role not in _ROLES:
            raise InputError(f"message {number} has the role {brief(role)}. Choose from: {', '.join(_ROLES)}.")
        texts = content if isinstance(content, (list, tuple)) else [content]
        if not texts or not all(isinstance(text, str) and text for text in texts):
            raise InputError(
                f"message {number} holds {brief(content)}, but must hold a text or a list of texts. "
                f'In YAML a field needs quotes, as in "{IMAGE}".'
            )
        pieces = (piece for text in texts for piece in _AROUND_IMAGE.split(text) if piece)
        turns.append((role, tuple(None if piece == IMAGE else piece for piece in pieces)))
    if [role for role, parts in turns for part in parts if part is None] != ["user"]:
        raise InputError(f"{IMAGE} must stand exactly once, in a user message.")
    return tuple(turns)


def _read_object(name: str, value: Any) -> dict[str, Any]:
    """No value is quoted, since it may be a key."""
    try:
        copy = {} if value is None else json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError, RecursionError):
        copy = None
    if not isinstance(copy, dict):
        raise InputError(f"the {name} fields must be a mapping of names to JSON values.")
    for key in _RESERVED[name]:
        if key in copy:
            raise InputError(f"the {name} field `{key}` is set by gui-eval. Remove it.")
    return copy


def _texts(turns: tuple[Turn, ...]) -> Iterator[str]:
    return (part for _, parts in turns for part in parts if part is not None)


def _content(parts: tuple[str | None, ...], picture: dict[str, Any]) -> list[dict[str, Any]]:
    return [picture if part is None else {"type": "text", "text": part} for part in parts if part != ""]


def _filled(value: Any, fields: Mapping[str, str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _filled(item, fields, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, fields) for item in value]
    return fill(value, fields) if key == "description" and isinstance(value, str) else value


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
