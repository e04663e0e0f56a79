"""An app's controls: one for each setting, made from its declaration, and how a tab keeps in step with them."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field, fields
from string import ascii_uppercase
from typing import Any

import gradio as gr
from gradio.blocks import Block
from gradio.components import Component

from ..benchmarks.catalog import find_config
from ..coordinates.presets import PRESETS
from ..errors import InputError, Option, OptionStyle, brief, option_style
from ..settings import ReplySettings, Settings, choices_of, has_flag, keywords_of
from ..tasks.metrics import METRICS
from ..tasks.screens import size
from .card import render
from .views import advised, problem_view

# By the name of the option that each sets, where it sets one.
Controls = dict[str, Component]
Values = Mapping[str, Any]

# For a listener that changes controls.
QUIETLY: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}

UNSET = "not set"

_SCALES = ("pixel", "1", "100", "999", "1000")
# Suggestions for settings that take other values too. The rest list their choices in their metavar.
_CHOICES: dict[str, Sequence[str]] = {
    "model": [preset.name for preset in PRESETS],
    **dict.fromkeys(("prediction_scale", "reference_scale"), _SCALES),
}
_LABELS = {"image_sizes": "Image size", "by": "Break down by"}
# In place of descriptions that speak of Python.
_INFOS = {
    "image_sizes": "Width x height in pixels, for all rows.",
    "parser": "mmbench reads replies as the official script does, faults included.",
    "benchmark": "Which benchmark the rows are, for its own breakdowns.",
}
_FORMS = {int: "a whole number", size: "a size such as 1920x1080"}
_DECLARED = {field.name: field for metric in METRICS.values() for field in fields(metric.settings)}


def setting_names(settings: type[Settings], are_main: bool) -> list[str]:
    """Those that have a flag, but for the samples, which are a download."""
    shared = keywords_of(ReplySettings)
    own_first = sorted(fields(settings), key=lambda field: field.name in shared)
    typed = filter(has_flag, own_first)
    return [field.name for field in typed if field.name != "return_samples" and field.metadata["is_main"] == are_main]


def setting_controls(*names: str, **given: Any) -> Controls:
    """Each starts unset, which leaves a stored run's own setting alone. `given` goes to Gradio."""
    return {name: _control(_DECLARED[name], **given) for name in names}


def column_controls(*columns: str) -> Controls:
    return {f"{name}_column": gr.Textbox(label=_label(f"{name}_column"), max_lines=1) for name in columns}


def unset_value(name: str) -> Any:
    return UNSET if _choices(name) else False if _DECLARED[name].default is False else ""


def read_settings(values: Values) -> dict[str, Any]:
    """The keywords of `compute()` that the controls set, read as the command reads its flags."""
    settings = {}
    for name in filter(_DECLARED.__contains__, values):
        text, read = str(values[name] or "").strip(), _DECLARED[name].metadata["read"]
        if text in ("", UNSET):
            continue
        try:
            settings[name] = True if values[name] is True else read(text)
        except ValueError:
            form = _FORMS.get(read) or f"it as {_DECLARED[name].metadata['metavar']}"
            raise InputError(Option(name), f" is {brief(text)}. Give {form}.") from None
    if "benchmark" in settings:
        find_config(settings["benchmark"], may_read_files=False)  # A path would be one on the server.
    return settings


def style_of_controls(controls: Controls) -> OptionStyle:
    def spell(option: Option) -> str | None:
        if (control := controls.get(option.name)) is None:
            return None
        label = f"“{control.label or control.value}”"
        if option.value is ... or option.value is True:
            return label
        return f"{label} set to {str(option.value)[:100]}"

    return spell


def _label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


def _choices(name: str) -> Sequence[str]:
    return choices_of(_DECLARED[name]) or _CHOICES.get(name, ())


def _control(field: Field[Any], **given: Any) -> Component:
    name = field.name
    options = {"value": unset_value(name), "label": _label(name), "info": _INFOS.get(name, field.metadata["doc"])}
    options |= given
    if choices := _choices(name):
        # A list that takes only its own entries keeps typed text on show, and scores with the entry before.
        return gr.Dropdown([UNSET, *choices], allow_custom_value=True, **options)
    if field.default is False:
        return gr.Checkbox(**options)
    # Not a Number, which Gradio turns from blank into 0 once it is shown.
    return gr.Textbox(max_lines=1, placeholder=str(field.default or field.metadata["metavar"]), **options)


# A mark with a small letter straight after it is part of the option, as in "a.txt".
_LETTERED = re.compile(r"[(（]?([A-Za-z])(?:[.:](?![a-z\\/])|[)．）：、])\s*(.+)")


def read_options(text: str) -> dict[str, str]:
    """By letter. If the first line is lettered A or B, lines keep their letters, and one without takes the next."""
    lines = list(filter(None, map(str.strip, text.splitlines())))
    matches = list(map(_LETTERED.fullmatch, lines))
    are_lettered = bool(matches and matches[0] and matches[0][1] in "AaBb")
    options: dict[str, str] = {}
    following = "A"
    for line, match in zip(lines, matches, strict=True):
        letter, option = (match[1].upper(), match[2]) if match and are_lettered else (following, line)
        if letter in options:
            raise InputError(f"Options: two lines are option {letter}. Letter each line, or none.")
        if letter not in ascii_uppercase:
            raise InputError("Options: there are lines after option Z. Give at most 26.")
        options[letter], following = option, chr(ord(letter) + 1)
    return options


def lettered(options: dict[str, str]) -> str:
    return "\n".join(f"{letter}. {text}" for letter, text in options.items())


def html_slot(name: str, value: str = "") -> gr.HTML:
    """Without Gradio's styles for prose, which would outrank the templates' own."""
    return gr.HTML(value, apply_default_css=False, elem_id=name, js_on_load=render("apply.js"))


def show_live(
    score: Callable[[Values], Sequence[Any]], controls: Controls, outputs: Sequence[Component], **others: Component
) -> None:
    """`score` gives a value for each output. If it fails, the first output says why, and the others are hidden.

    `others` are no inputs, but messages may name them.
    """

    @option_style(style_of_controls(controls | others))
    def guarded(values: Values) -> list[Any]:
        try:
            shown = score(values)
        except InputError as error:
            shown = [problem_view(str(error), advised(error))]
        # Gradio would leave the previous score on the page, where it would pass for this input's.
        except Exception as error:
            logging.getLogger(__name__).exception("Scoring failed")
            shown = [problem_view(f"This input could not be scored ({type(error).__name__}). Check it, and try again.")]
        hidden = [gr.update(value=None, visible="hidden") for _ in outputs[len(shown) :]]
        return [*(gr.update(value=value, visible=True) for value in shown), *hidden]

    at_every_change(guarded, controls, outputs, show_progress="minimal", show_progress_on=outputs[0])
    if isinstance(outputs[0], gr.HTML):
        _apply_advice(outputs[0], controls)


def _apply_advice(view: gr.HTML, controls: Controls) -> None:
    """A button in the view sends keywords. Their controls are set, and unfolded so that no setting is a hidden one."""
    settings = {name: control for name, control in controls.items() if name in _DECLARED or name.endswith("_column")}
    folds = {name: fold for name, control in settings.items() if (fold := _accordion_of(control))}

    def apply(event: gr.EventData) -> Any:
        updates: dict[Block, Any] = {}
        for name in settings.keys() & event.arguments:
            value, unset = event.arguments[name], unset_value(name) if name in _DECLARED else ""
            updates[settings[name]] = unset if value is None else value if isinstance(value, bool) else str(value)
            if name in folds and value is not None:
                updates[folds[name]] = gr.update(open=True)
        return updates or gr.skip()

    view.apply(apply, None, [*settings.values(), *dict.fromkeys(folds.values())], **QUIETLY)


def _accordion_of(block: Block | None) -> Block | None:
    return block if block is None or isinstance(block, gr.Accordion) else _accordion_of(block.parent)


def at_every_change(
    show: Callable[[Values], Sequence[Any]], controls: Controls, outputs: Sequence[Component], **options: Any
) -> None:
    """And when the page opens."""

    def call(*values: Any) -> Any:
        return dict(zip(outputs, show(dict(zip(controls, values, strict=True))), strict=True))

    inputs = list(controls.values())
    gr.on(None, call, inputs, list(outputs), trigger_mode="always_last", api_visibility="private", **options)


def fill_from(choice: gr.Dropdown, values: Callable[[str], Sequence[Any]], controls: Sequence[Any]) -> None:
    """Sets the controls to the values of the example that the user picks, even if it is the present one."""
    # The keyboard raises only `change`, and `input` is raised even by passing through the list.
    gr.on([choice.change, choice.select], values, choice, list(controls), trigger_mode="always_last", **QUIETLY)
