"""The rules that all metrics share."""

import doctest
import importlib
import json
import multiprocessing
from datetime import date
from pathlib import PurePath
from typing import Any, NamedTuple

import datasets
import evaluate
import numpy as np
import pandas as pd
import pytest

import gui_eval
from gui_eval.folders import METRICS_FOLDER
from gui_eval.hub.scripts import module_name

PLATFORMS = ["os_web", "os_web", "os_web", "os_ios"]


class Case(NamedTuple):
    name: str
    right: Any
    wrong: Any
    gold: dict
    settings: dict

    @property
    def predictions(self):
        return [self.right, self.wrong, None, self.right]

    @property
    def references(self):
        return [{"index": n, "platform": PLATFORMS[n], "image_path": f"{n // 2}.png"} | self.gold for n in range(4)]

    @property
    def headline(self):
        return "success_rate" if self.name == "gui_eqa" else "accuracy"

    def score(self, *arguments, **keywords):
        return getattr(gui_eval, self.name.replace("gui", "score").replace("action_match", "actions"))(
            *arguments, **self.settings, **keywords
        )

    def expected(self):
        return self.score(self.predictions, self.references, return_samples=True)


CASES = [
    Case(
        "gui_grounding",
        "(300, 300)",
        [1, 2, 3, 4],
        {"bbox": [0.1, 0.1, 0.3, 0.3], "image_size": [800, 600]},
        {"model": "qwen3-vl"},
    ),
    Case("gui_referring", "搜索", "返回", {"description": "搜索按钮"}, {}),
    Case("gui_exact_match", "Answer: B", "A", {"answer": "B", "options": ["x", "y", "z"]}, {}),
    Case(
        "gui_eqa",
        {"final_state": {"on": 1}, "steps": 3},
        {"reward": 0.1, "actions": [1]},
        {"gold_state": {"on": 1}},
        {"max_steps": 15},
    ),
    Case(
        "gui_action_match",
        "Action: click(300, 300)",
        {"type": "back"},
        {"action": {"type": "click", "point": [240, 180]}, "image_size": [800, 600]},
        {"model": "qwen3-vl"},
    ),
]


@pytest.fixture(params=CASES, ids=lambda case: case.name)
def case(request):
    gui_eval.register()
    return request.param


def finish(metric, case, **inputs):
    return metric.compute(**inputs, **case.settings, return_samples=True)


def test_the_result(case):
    result = case.expected()
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert {type(value) for value in result.values()} <= {bool, int, float, str, list, dict, type(None)}
    assert (result[case.headline], result["correct"], result["total"]) == (50, 2, 4)
    assert result.get("unparsed", 0) + result["missing"] == 1
    assert 0 <= result["ci_low"] < 50 < result["ci_high"] <= 100
    assert result["signature"].startswith(f"{case.name}|version:{gui_eval.__version__}|")
    assert [(s["id"], s["correct"]) for s in result["samples"]] == [(0, True), (1, False), (2, False), (3, True)]
    web = result["by"]["platform"]["os_web"]
    assert (web[case.headline], web["total"]) == (pytest.approx(100 / 3), 3)


def test_breakdowns(case):
    result = case.score(
        case.predictions, case.references, by=["platform/half"], groups={"half": np.array([1, 1, 2, 2])}
    )
    totals = {label: group["total"] for label, group in result["by"]["platform/half"].items()}
    assert (list(result["by"]), totals) == (["platform/half"], {"os_ios/2": 1, "os_web/1": 2, "os_web/2": 1})


@pytest.mark.parametrize("rows", [tuple, pd.DataFrame, datasets.Dataset.from_list])
def test_compute_by_name(case, rows):
    metric = evaluate.load(case.name)
    assert finish(metric, case, predictions=case.predictions, references=rows(case.references)) == case.expected()
    by_id = dict(reversed(list(enumerate(case.predictions))))
    joined = finish(metric, case, predictions=by_id, references=rows(case.references))
    assert joined | {"reading": None} == case.expected() | {"reading": None}
    assert joined["reading"]["pairing"].startswith("key=")


def test_compute_by_path(case):
    metric = evaluate.load(str(METRICS_FOLDER / case.name))
    assert finish(metric, case, predictions=case.predictions, references=case.references) == case.expected()


@pytest.mark.parametrize("keep_in_memory", [False, True])
def test_add_and_add_batch_mix_and_the_metric_can_be_used_again(case, keep_in_memory):
    metric = evaluate.load(case.name, keep_in_memory=keep_in_memory)
    predictions, references = case.predictions, case.references
    for _ in range(2):
        metric.add(prediction=predictions[0], reference=references[0])
        metric.add_batch(predictions=[], references=[])
        metric.add_batch(predictions=predictions[1:2], references=datasets.Dataset.from_list(references[1:2]))
        metric.add(prediction=predictions[2], reference=references[2])
        assert finish(metric, case, predictions=predictions[3:], references=references[3:]) == case.expected()


def test_a_failed_call_loses_no_rows(case):
    metric = evaluate.load(case.name)
    metric.add_batch(predictions=case.predictions, references=case.references)
    with pytest.raises(gui_eval.InputError):
        metric.add_batch(predictions=case.predictions, references=case.references[:1])
    with pytest.raises(gui_eval.InputError):
        metric.compute(by=["colour"], **case.settings)
    assert finish(metric, case) == case.expected()


def test_labels_travel_with_their_batch(case):
    metric = evaluate.load(case.name)
    metric.add_batch(predictions=case.predictions[:3], references=case.references[:3], groups={"app": [*"xxy"]})
    metric.add(prediction=case.right, reference=case.references[3], groups={"app": "y"})
    expected = case.score(case.predictions, case.references, groups={"app": [*"xxyy"]}, return_samples=True)
    assert finish(metric, case) == expected


def test_combine(case):
    combined = evaluate.combine([case.name])
    others = {"model": "qwen3-vl", "max_steps": 15, "parser": "default", "return_samples": True}
    combined.add(case.predictions[0], case.references[0])
    combined.add_batch(case.predictions[1:], case.references[1:])
    assert combined.compute(**others) == case.expected()
    assert combined.compute(case.predictions, case.references, **others) == case.expected()


def test_two_metrics_combined():
    gui_eval.register()
    result = evaluate.combine(["gui_referring", "gui_exact_match"]).compute(["搜索"], ["搜索按钮"], parser="default")
    assert (result["gui_referring_accuracy"], result["gui_exact_match_accuracy"]) == (100, 0)


def test_sizes_travel_with_their_batch():
    gui_eval.register()
    metric = evaluate.load("gui_grounding")
    metric.add_batch(predictions=["(500, 500)"] * 2, references=[[40, 40, 60, 60]] * 2, image_sizes=(100, 100))
    metric.add(prediction="(500, 500)", reference=[90, 90, 110, 110], image_size=(200, 200))
    assert metric.compute(model="qwen3-vl")["correct"] == 3


def test_objects_that_json_lacks_change_no_result():
    gui_eval.register()
    rows = [{"answer": "A", "image_path": PurePath("a.png"), "day": date(2025, 1, n), "hint": pd.NA} for n in (1, 2)]
    metric = evaluate.load("gui_exact_match")
    metric.add_batch(predictions=["A", PurePath("A")], references=rows)
    aside = {"warnings": [], "findings": []}
    added, direct = metric.compute(by=["day"]), gui_eval.score_exact_match(["A", PurePath("A")], rows, by=["day"])
    assert added | aside == direct | aside
    episode = {"steps": 1, "final_state": {"due": date(2025, 1, 1)}}
    with pytest.raises(gui_eval.InputError, match="final_state cannot be stored"):
        evaluate.load("gui_eqa").add(prediction=episode, reference={"gold_state": {"due": date(2030, 1, 1)}})


def score_a_share(rank, cache):
    gui_eval.register()
    results = []
    for case in CASES:
        for cut in (2, 4):  # In the second round, the second process has no rows.
            metric = evaluate.load(case.name, num_process=2, process_id=rank, cache_dir=cache, experiment_id=str(cut))
            share = slice(cut, None) if rank else slice(cut)
            metric.add_batch(predictions=case.predictions[share], references=case.references[share])
            results.append(finish(metric, case))
    return results


def test_two_processes(tmp_path):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        first, second = pool.starmap_async(score_a_share, [(0, str(tmp_path)), (1, str(tmp_path))], 1).get(300)
    assert first == [case.expected() for case in CASES for _ in range(2)]
    assert second == [None] * 2 * len(CASES)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"predictions": [], "references": []}, "empty"),
        ({"predictions": [None]}, "1 predictions for 4 references"),
        ({"predictions": "ABCD"}, "must be a list"),
        ({"references": "ABCD"}, "must be a list"),
        ({"predictions": None}, "not given"),
        ({"modle": "x"}, "Did you mean: model"),
        ({"by": ["colour"]}, "Cannot break down by 'colour'"),
        ({"groups": {"app": ["x"]}}, "1 entries for 4 rows"),
        ({"return_samples": "no"}, "True or False"),
    ],
)
def test_bad_arguments(case, change, message):
    arguments = {"predictions": case.predictions, "references": case.references} | case.settings | change
    with pytest.raises(gui_eval.InputError, match=message):
        evaluate.load(case.name).compute(**arguments)


def test_the_docstring_examples(case):
    script = importlib.import_module(module_name(case.name))
    outcome = doctest.testmod(script, globs={"evaluate": evaluate})
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_rows_that_pad_the_last_batch_are_counted_once(case):
    metric = evaluate.load(case.name)
    metric.add_batch(predictions=case.predictions[:3], references=case.references[:3])
    metric.add_batch(predictions=[case.right, case.right], references=[case.references[3], case.references[0]])
    result = finish(metric, case)
    assert (result["reading"].pop("copies"), result) == ("1 left out", case.expected())


def test_polygons_and_rows_without_a_target_travel_with_their_batch():
    gui_eval.register()
    metric = evaluate.load("gui_grounding")
    metric.add_batch(predictions=[(5, 5), (35, 35)], references=[{"polygon": np.array([0, 0, 40, 0, 0, 40])}] * 2)
    metric.add_batch(predictions=[(-1, -1), (0, 0)], references=[{"bbox": None, "box_type": "refusal"}] * 2)
    metric.add(prediction=(5, 5), reference={"gt_bbox": [0, 0, 9, 9], "target": [50, 50, 60, 60]})
    samples = metric.compute(return_samples=True)["samples"]
    assert [sample["correct"] for sample in samples] == [True, False, True, False, True]


def test_a_batchs_pairing_reaches_the_result():
    gui_eval.register()
    metric = evaluate.load("gui_exact_match")
    gold = [{"id": 0, "answer": "A"}, {"id": 1, "answer": "B"}]
    metric.add_batch(predictions=pd.Series(["B", "A"], index=[1, 0]), references=gold)
    result = metric.compute()
    assert (result["correct"], result["reading"]["pairing"]) == (2, "__index_level_0__=id")
