"""The same rows give one result, whichever way they come in."""

import json
import random
from pathlib import Path

import evaluate
import pytest
from json_lines import write_lines

import gui_eval
from gui_eval.hub.bundle import bundle, write_bundles
from gui_eval.sample import FOLDER
from gui_eval.tasks.metrics import METRICS

# A bundle raises a ScoreWarning of its own.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

STORED = Path(__file__).parents[1] / "stored"
FUNCTIONS = {name: name.replace("gui", "score").replace("action_match", "actions") for name in METRICS}
# These name files and flags, which differ with the way in.
WORDING = ("reading", "warnings", "findings")


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    """Each metric as `evaluate` loads it from the repository, and from its bundle."""
    folder = tmp_path_factory.mktemp("bundles")
    write_bundles({folder / name: bundle(name, "org", "static") for name in METRICS})
    return {
        name: [evaluate.load(str(home / name)) for home in (Path(__file__).parents[2] / "metrics", folder)]
        for name in METRICS
    }


def in_batches(module, rows, gold, chance, **keywords):
    """Each reference goes with its own rows."""
    left = list(gold)
    while left:
        size = chance.randint(1, 9)
        batch, left = left[:size], left[size:]
        ids = {each["id"] for each in batch}
        module.add_batch(predictions=[row for row in rows if row["id"] in ids], references=batch)
    return module.compute(**keywords)


def results_by_every_way(modules, metric, rows, gold, chance, folder, **keywords):
    keywords["return_samples"] = True
    module, bundled = modules[metric]
    files = write_lines(folder / "rows.jsonl", rows), write_lines(folder / "gold.jsonl", gold)
    results = {
        "function": getattr(gui_eval, FUNCTIONS[metric])(rows, gold, **keywords),
        "compute": module.compute(predictions=rows, references=gold, **keywords),
        "add_batch": in_batches(module, rows, gold, chance, **keywords),
        "bundle": bundled.compute(predictions=rows, references=gold, **keywords),
        "file": gui_eval.score_file(files[0], references=files[1], metric=metric, **keywords),
    }
    gui_eval.save_result(results["function"], folder / "saved.json")
    results["saved"] = gui_eval.load_result(folder / "saved.json")
    return {way: {key: value for key, value in result.items() if key not in WORDING} for way, result in results.items()}


def the_one(results):
    for way, result in results.items():
        assert result == results["function"], way
    return results["function"]


def a_click(chance):
    x, y = chance.randrange(100, 800), chance.randrange(100, 800)
    box = [x * 2 - 30, y - 30, x * 2 + 30, y + 30]
    reply = chance.choice([f"({x}, {y})", f"click(x={x}, y={y})", f"({x + 90}, {y})", "I cannot see it."])
    return {"prediction": reply}, {"bbox": box, "image_size": [2000, 1000]}


def a_description(chance):
    words = ["搜索按钮", "返回", "设置图标", "购物车"]
    return {"prediction": chance.choice(words)}, {"description": chance.choice(words)}


def a_choice(chance):
    letter = chance.choice("ABC")
    reply = chance.choice([letter, f"The answer is {letter}.", "B", "No idea"])
    return {"prediction": reply}, {"answer": letter, "options": ["Save", "Open", "Close"]}


def an_episode(chance):
    return {"success": chance.random() < 0.5, "steps": chance.randint(1, 15)}, {}


def a_step(chance):
    x, y = chance.randrange(100, 800), chance.randrange(100, 800)
    reply = chance.choice(
        [{"action": "click", "point": [x, y]}, {"action": "click", "point": [x, y]}, {"action": "back"}]
    )
    action = {"type": "click", "point": [x * 2, y]}
    return {"prediction": json.dumps(reply)}, {"action": action, "image_size": [2000, 1000]}


MADE_UP = {
    "gui_grounding": (a_click, {"model": "qwen3-vl"}),
    "gui_referring": (a_description, {}),
    "gui_exact_match": (a_choice, {}),
    "gui_eqa": (an_episode, {"max_steps": 15}),
    "gui_action_match": (a_step, {"prediction_scale": 1000}),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("metric", MADE_UP)
def test_plain_rows(modules, tmp_path, metric, seed):
    chance, (make, keywords) = random.Random(seed), MADE_UP[metric]
    pairs = [make(chance) for _ in range(chance.randint(20, 40))]
    rows = [{"id": f"r{at}"} | row for at, (row, _) in enumerate(pairs)]
    gold = [{"id": f"r{at}", "platform": chance.choice(["web", "ios"])} | row for at, (_, row) in enumerate(pairs)]
    chance.shuffle(rows)
    result = the_one(results_by_every_way(modules, metric, rows, gold, chance, tmp_path, **keywords))
    assert 0 < result["correct"] < result["total"] == len(gold)


def references_of(dataset):
    rows = gui_eval.load_dataset(*dataset.split(":"), data_dir=FOLDER / dataset.partition(":")[0], split="test")
    return [{"id": row.pop("index")} | row for row in rows.remove_columns("image").to_list()]


def somewhere(chance):
    return f"({chance.randrange(1000)}, {chance.randrange(1000)})"


ASKED = {
    "stored settings": ("mmbench_gui:l2", somewhere, {"model": "qwen2.5-vl", "max_pixels": 1_003_520}),
    "zoom": ("mmbench_gui:l2", somewhere, {"model": "qwen3-vl", "zoom": 0.5}),
    "attempts": ("mmbench_gui:l2", somewhere, {"model": "qwen3-vl", "attempts": 3, "temperature": 0.7}),
    "rotations": ("mmbench_gui:l1", lambda chance: chance.choice("ABCD"), {"circular": True}),
    "descriptions": ("andesui:referring", lambda chance: chance.choice(["按钮", "图标"]), {"model": "qwen3-vl"}),
}


@pytest.mark.parametrize(("dataset", "reply", "options"), ASKED.values(), ids=ASKED)
def test_the_rows_of_a_replies_file(modules, tmp_path, dataset, reply, options):
    chance, output = random.Random(0), tmp_path / "replies.jsonl"
    run = gui_eval.evaluate_model(
        lambda asked, **_: [reply(chance) for _ in asked], dataset, output, data_dir=FOLDER, **options
    )
    rows = [json.loads(line) for line in output.read_bytes().splitlines()]
    # In a file, this would load the data set in place of the references.
    rows = [{name: cell for name, cell in row.items() if name != "dataset"} for row in rows]
    result = the_one(
        results_by_every_way(modules, run["metric"], rows, references_of(dataset), chance, tmp_path, benchmark=dataset)
    )
    figures = [key for key, value in run.items() if isinstance(value, float) and key in result]
    assert [result[key] for key in figures] == [run[key] for key in figures]
    assert result["settings"].items() >= {key: options[key] for key in options.keys() & {"zoom", "attempts"}}.items()


def test_stored_replies_give_the_same_in_compute_as_in_a_file(modules):
    module = modules["gui_grounding"][0]
    own, first = (
        [json.loads(line) for line in (STORED / name).read_bytes().splitlines()]
        for name in ("replies_v2_own_rows.jsonl", "replies_v1.jsonl")
    )
    assert module.compute(predictions=own, references=own)["accuracy"] == 50
    assert gui_eval.score_file(STORED / "replies_v2_own_rows.jsonl")["accuracy"] == 50
    computed = module.compute(predictions=first, references=references_of("mmbench_gui:l2"))
    of_file = gui_eval.score_file(STORED / "replies_v1.jsonl", data_dir=FOLDER)
    assert computed["accuracy"] == of_file["accuracy"] == pytest.approx(100 * 2 / 48)
