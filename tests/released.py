"""What the installed package makes of the sample, in the form that `stored/release_*/` keeps for each release.

To freeze a new release: `python tests/released.py tests/stored/release_X.Y.Z`.
"""

import json
import sys
import warnings
from pathlib import Path

import gui_eval
from gui_eval.cli import main

SAMPLE = Path(gui_eval.__file__).parent / "sample"
# Scripted file -> data set, config, function, keywords.
RUNS = {
    "l1": ("mmbench_gui", "l1", "score_exact_match", {}),
    "l2_gemini-2.5": ("mmbench_gui", "l2", "score_grounding", {"model": "gemini-2.5"}),
    "l2_mai-ui": ("mmbench_gui", "l2", "score_grounding", {"model": "mai-ui"}),
    "l2_qwen2.5-vl": ("mmbench_gui", "l2", "score_grounding", {"model": "qwen2.5-vl"}),
    "l2_ui-tars-1.5": ("mmbench_gui", "l2", "score_grounding", {"model": "ui-tars-1.5"}),
    "l3": ("mmbench_gui", "l3", "score_eqa", {}),
    "l4": ("mmbench_gui", "l4", "score_eqa", {"max_steps": 15, "partial_credit": True}),
    "grounding_qwen2-vl": ("andesui", "grounding", "score_grounding", {"model": "qwen2-vl"}),
    "qa_internvl3": ("andesui", "qa", "score_grounding", {"model": "internvl3"}),
    "referring": ("andesui", "referring", "score_referring", {}),
    "screenspot_mai-ui": ("screenspot", "v2", "score_grounding", {"model": "mai-ui"}),
    "screenspot_pro_mai-ui": ("screenspot_pro", "en", "score_grounding", {"model": "mai-ui"}),
    "osworld_g_mai-ui": ("osworld_g", "original", "score_grounding", {"model": "mai-ui"}),
    "ui_vision_mai-ui": ("ui_vision", "all", "score_grounding", {"model": "mai-ui"}),
}
RECIPE = Path(__file__).parent / "stored" / "recipe_0.2.0.yaml"


def load(name, config):
    has_own_screens = name in ("mmbench_gui", "andesui")
    return gui_eval.load_dataset(name, config, SAMPLE / name if has_own_screens else SAMPLE, split="test")


def result_of(script):
    name, config, function, keywords = RUNS[script]
    lines = (SAMPLE / "scripted" / f"{script}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = list(map(json.loads, lines))
    return getattr(gui_eval, function)(rows, load(name, config), return_samples=True, **keywords)


def comparison():
    return gui_eval.compare(result_of("l2_mai-ui"), result_of("l2_gemini-2.5"))


def table():
    runs = {name: result_of(f"l2_{name}") for name in ("mai-ui", "gemini-2.5")}
    return json.loads(gui_eval.tabulate(runs).drop(columns="notes", level=0, errors="ignore").to_json(orient="split"))


def flattened():
    return gui_eval.flatten(result_of("l4"))


def messages():
    row = {name: cell for name, cell in load("mmbench_gui", "l2")[0].items() if name != "image"}
    return gui_eval.build_messages(row, "qwen2.5-vl", recipe=RECIPE)


# What other functions make of the sample.
DERIVED = {each.__name__: each for each in (comparison, table, flattened, messages)}


def clicks_of(model):
    """Where a preset takes one point to be, on a small, a usual and a very large screen."""
    sizes = [[200, 150], [1920, 1080], [7680, 4320]]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = gui_eval.score_grounding([[30, 70]] * 3, [[0, 0, 9, 9]] * 3, sizes, model, return_samples=True)
    return [sample["point"] for sample in result["samples"]]


if __name__ == "__main__":
    import contextlib
    import io

    with contextlib.redirect_stdout(io.StringIO()) as listed:
        main.main(["models", "--json"])
    frozen = {
        "presets": {preset["name"]: clicks_of(preset["name"]) for preset in json.loads(listed.getvalue())},
        "columns": {f"{name}:{config}": load(name, config).column_names for name, config, *_ in RUNS.values()},
        "results": {script: result_of(script) for script in RUNS} | {name: make() for name, make in DERIVED.items()},
    }
    for name, parts in frozen.items():
        lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in parts.items())
        Path(sys.argv[1], f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
