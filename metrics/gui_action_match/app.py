"""The gui_action_match Space: which action is read out of a reply, and what each protocol makes of it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import gradio as gr

from gui_eval.api import judge
from gui_eval.apps.card import macro
from gui_eval.apps.controls import (
    UNSET,
    Controls,
    Values,
    at_every_change,
    fill_from,
    read_settings,
    setting_controls,
    show_live,
)
from gui_eval.apps.examples import action_examples
from gui_eval.apps.page import Bench, launch, page
from gui_eval.apps.views import Fact, code_view, verdict_view
from gui_eval.errors import InputError
from gui_eval.inputs.cells import to_structure
from gui_eval.inputs.formats.images import open_image
from gui_eval.inputs.table import Table
from gui_eval.pipeline.values import Judged
from gui_eval.report.overlay import draw_sample
from gui_eval.scoring.samples import samples_of
from gui_eval.tasks.action_match.metric import ACTION_MATCH
from gui_eval.tasks.action_match.protocols import PROTOCOLS

EXAMPLES = action_examples()
EXAMPLE_FILE = """\
{"id": 0, "prediction": "Action: press_back()", "action": {"type": "back"}}
"""
ABOUT_GOLD = "Its type, with a point and boxes in pixels, a text, or the finger's direction."
VERDICTS = {None: "not counted", 0: "wrong", 100: "right"}


def arguments_of(values: Values) -> tuple[dict[str, Any], Mapping[str, Any]]:
    size = list(open_image(EXAMPLES[values["example"]]["image"]).size)
    return {"action": to_structure(values["action"]), "image_size": size}, read_settings(values)


def judged(values: Values) -> Judged:
    row, settings = arguments_of(values)
    return judge(ACTION_MATCH, [values["reply"]], Table.from_rows([row], lambda _: "Gold action"), **settings)


def score(values: Values, path: str) -> list[str]:
    run, (row, settings) = judged(values), arguments_of(values)
    action = ACTION_MATCH.samples.outcome(samples_of(run.verdicts)[0])
    figures = [Fact("action", "action", action, "What was read from the reply.")] if action else []
    for name, own in run.verdicts.run_figures()["protocols"].items():
        figures.append(Fact(name, name, VERDICTS[own.get("accuracy")], f"A hit lies {PROTOCOLS[name].reach}."))
    view = verdict_view(run, "The action is the recorded one.", figures)
    return [view, code_view(path, predictions=[values["reply"]], references=[row], **settings)]


def paint(values: Values) -> list[Any]:
    picture = open_image(EXAMPLES[values["example"]]["image"])
    with suppress(InputError):  # The verdict's place says what is wrong.
        picture = draw_sample(picture, samples_of(judged(values).verdicts)[0])
    return [picture, macro("caption", values["example"])]


def values_of(name: str) -> tuple[str, ...]:
    return EXAMPLES[name]["reply"], json.dumps(EXAMPLES[name]["action"]), "qwen3-vl", UNSET


def try_it(path: str) -> None:
    first, bench = list(EXAMPLES)[1], Bench()
    text, action, model, _ = values_of(first)
    with bench.first:
        example = gr.Dropdown(list(EXAMPLES), value=first, label="Example", filterable=False)
        controls: Controls = {"reply": gr.Textbox(text, label="Reply", lines=3, max_lines=8)}
    with bench.last:
        controls["action"] = gr.Textbox(action, label="Gold action", lines=2, info=ABOUT_GOLD)
        controls |= setting_controls("model", value=model) | setting_controls("scroll")
        fill_from(example, values_of, list(controls.values()))
        controls |= setting_controls("protocol") | {"example": example}
    show_live(lambda values: score(values, path), controls, bench.outputs)
    at_every_change(paint, controls, [bench.picture, bench.caption], show_progress="hidden")


demo = page(__file__, ACTION_MATCH, "Is the action in the reply the recorded one?", try_it, EXAMPLE_FILE)

if __name__ == "__main__":
    launch(demo)
