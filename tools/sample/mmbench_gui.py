"""Writes the MMBench-GUI screenshots and the annotations of L1 and L2."""

from pathlib import Path

from playwright.sync_api import Browser

from tools.sample.clicks import Target
from tools.sample.families import GEMINI_2_5, MAI_UI, QWEN2_5_VL, UI_TARS_1_5
from tools.sample.render import render
from tools.sample.replies import Script, script_choices, script_clicks
from tools.sample.storage import Row, read_data, write_bytes, write_json

FAMILIES = {
    "l2_qwen2.5-vl": QWEN2_5_VL,
    "l2_ui-tars-1.5": UI_TARS_1_5,
    "l2_mai-ui": MAI_UI,
    "l2_gemini-2.5": GEMINI_2_5,
}


def build(browser: Browser, folder: Path) -> dict[str, Script]:
    l1: list[Row] = []
    l2: list[Row] = []
    targets: list[Target] = []
    for screen in read_data("mmbench_gui"):
        shot = render(browser, screen["name"], screen["size"], screen["density"])
        image = f"{screen['name']}.png"
        write_bytes(folder / "offline_images" / screen["platform"] / image, shot.png)
        source = {
            "image_path": image,
            "image_size": shot.size,
            "platform": screen["platform"],
            "app_name": screen["app_name"],
        }
        l1.append({"index": len(l1), **source, "groups": _groups(screen["questions"])})
        for element, data_type, grounding_type, instruction in screen["targets"]:
            box = shot.box_of(element)
            labels = {"data_type": data_type, "grounding_type": grounding_type}
            l2.append({"index": len(l2), **source, "instruction": instruction, "bbox": box, **labels})
            targets.append(Target(instruction, box, shot))
    write_json(folder / "L1_annotations.json", l1)
    write_json(folder / "L2_annotations.json", l2)

    mistakes = read_data("mistakes")
    return {
        "l1": script_choices([question for entry in l1 for question in entry["groups"]], mistakes["l1"]),
        **{name: script_clicks(targets, family, mistakes[name]) for name, family in FAMILIES.items()},
    }


def _groups(questions: list[Row]) -> list[Row]:
    return [
        {**question, "options": dict(zip("ABCDEF", question["options"], strict=False)), "difficulty": difficulty}
        for question, difficulty in zip(questions, ("easy", "medium", "hard"), strict=True)
    ]
