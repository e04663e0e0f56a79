"""The examples that the apps open with: rows of the embedded sample, each with a scripted reply."""

import json
from itertools import islice
from typing import Any

from ..benchmarks.builtin import CONFIGS
from ..benchmarks.loader import load_rows
from ..inputs.formats.tables import read_table
from ..sample import FOLDER
from ..tasks.action_match.gold import read_actions

Examples = dict[str, dict[str, Any]]

_L1, _L2 = "mmbench_gui/L1_annotations.json", "mmbench_gui/L2_annotations.json"
_REFERRING = "andesui/AndesUI_Test_Referring_sub.json"
_OSWORLD_G = "osworld_g/OSWorld-G.json"
_SHAPES = {"polygon": "A polygon", "refusal": "No target"}
_SCREENS = "mmbench_gui/offline_images"
_MODELS = ("ui-tars-1.5", "qwen2.5-vl", "gemini-2.5", "mai-ui")


def grounding_examples() -> Examples:
    """By instruction. The model families take turns, and a few rows with another kind of gold come third."""
    replies = {model: _replies(f"l2_{model}") for model in _MODELS}
    examples = {}
    for row in _rows(_L2):
        model = _MODELS[row["index"] % len(_MODELS)]
        examples[row["instruction"]] = _with_screen(row) | {"model": model, "reply": replies[model][row["index"]]}
    others = _replies("osworld_g_mai-ui")
    shapes = {
        f"{_SHAPES[row['box_type']]}: {row['instruction']}": {
            "image": FOLDER / _SCREENS / row["image_path"],
            "bbox": row["box_coordinates"],
            "model": "mai-ui",
            "reply": others[row["id"]],
        }
        for row in _rows(_OSWORLD_G)
        if row["box_type"] in _SHAPES
    }
    return dict(islice(examples.items(), 2)) | shapes | examples


def referring_examples() -> Examples:
    replies = _replies("referring")
    return {
        f"{index + 1}. {row['description']}": row | {"image": FOLDER / "andesui" / row["imgpath"], "reply": reply}
        for index, row in enumerate(_rows(_REFERRING))
        if (reply := replies.get(index))
    }


def exact_match_examples() -> Examples:
    """By question."""
    replies = _replies("l1")
    rows = [_with_screen(screen) | question for screen in _rows(_L1) for question in screen["groups"]]
    return {row["question"]: row | {"reply": replies[index]} for index, row in enumerate(rows)}


def action_examples() -> Examples:
    """By instruction."""
    rows = load_rows(CONFIGS["android_control:low"], {"data_dir": FOLDER})
    replies, examples = _replies("android_control_qwen3-vl"), {}
    columns = map(rows.column, ("index", "instruction", "image_path"))
    for index, instruction, path, action in zip(*columns, read_actions(rows), strict=True):
        examples[instruction] = {"image": FOLDER / _SCREENS / path, "action": action.as_dict(), "reply": replies[index]}
    return examples


def episodes_example() -> str:
    """As CSV. Without ids the episodes are taken as they stand, so moving a line shows the effect of order."""
    table = read_table(FOLDER / "scripted" / "l3.jsonl")
    pairs = zip(table.require("steps"), table.require("reward"), strict=True)
    return "\n".join(["steps,reward", *(f"{steps},{reward:g}" for steps, reward in pairs)])


def _rows(name: str) -> list[dict[str, Any]]:
    return json.loads((FOLDER / name).read_bytes())


def _replies(name: str) -> dict[int | str, str]:
    table = read_table(FOLDER / "scripted" / f"{name}.jsonl")
    return dict(zip(table.require("id"), table.require("prediction"), strict=True))


def _with_screen(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"image": FOLDER / _SCREENS / row["platform"] / row["image_path"]}
