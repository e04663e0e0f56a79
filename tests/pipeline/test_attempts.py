import json
from itertools import combinations
from pathlib import Path

import evaluate
import numpy as np
import pandas as pd
import pytest

import gui_eval
from gui_eval import InputError, score_actions, score_exact_match, score_grounding, score_referring

pytestmark = pytest.mark.filterwarnings("error")
ROLLOUTS = Path(__file__).parents[1] / "cases" / "readings" / "rollouts.jsonl"
LISTS, GOLD = [["A", "B", "A"], ["A", "A", "B"], ["C", "D", "D"]], ["A", "B", "A"]
ROWS = [{"id": n, "answer": answer} for n, answer in enumerate(GOLD)]
LONG = [{"id": n, "reply": replies[at]} for at in range(3) for n, replies in enumerate(LISTS)]


def figures(result):
    return result["correct"], result["total"], round(result["vote_accuracy"]), result["settings"]["rows"]


@pytest.mark.parametrize(
    ("predictions", "references"),
    [
        (LISTS, GOLD),
        (np.array(LISTS), GOLD),
        (dict(reversed(list(enumerate(LISTS)))), ROWS),
        (LONG, ROWS),
        (pd.DataFrame({"response": list(map(repr, LISTS))}), ROWS),
    ],
)
def test_lists_and_rows_with_one_id_are_the_same(predictions, references):
    result = score_exact_match(predictions, references, attempts=3, return_samples=True)
    assert figures(result) == (3, 9, 33, 3)
    assert [(each["row"], each["attempt"], each["answer"]) for each in result["samples"][2:4]] == [
        (0, 3, "A"),
        (1, 1, "A"),
    ]
    assert result["settings"]["digest"] == score_exact_match(GOLD, GOLD)["settings"]["digest"]


def test_pass_at_k_is_the_mean_over_every_draw():
    rows = np.random.default_rng(0).choice(["A", "B"], (9, 5), p=[0.3, 0.7]).tolist()
    drawn = {
        str(k): 100 * np.mean([["A" in draw for draw in combinations(row, k)] for row in rows]) for k in range(1, 6)
    }
    assert score_exact_match(rows, ["A"] * 9, attempts=5)["pass_at_k"] == pytest.approx(drawn)


@pytest.mark.parametrize(
    ("score", "replies", "gold"),
    [
        (score_grounding, ["(90, 90)", "(5, 5)", "(6, 4)"], [0, 0, 10, 10]),
        (score_grounding, ["(5, 5)", "(-1, -1)", "not found"], [0, 0, 0, 0]),
        (score_referring, ["返回", "搜索", "搜索。"], "搜索按钮"),
        (score_actions, ["wait()", "type('Tea')", "type('tea')"], {"type": "type", "text": "tea"}),
        (
            score_actions,
            ["click(900, 900)", "click(50, 50)", "click(60, 40)"],
            {"action": {"type": "click", "point": [50, 50]}, "image_size": [999, 999]},
        ),
    ],
)
def test_the_vote(score, replies, gold):
    assert figures(score([replies], [gold], attempts=3)) == (2, 3, 100, 1)


def test_copies_of_a_reply_add_no_certainty():
    replies, gold = ["A", "B", "C", "D"] * 100, ["A", "B", "C", "A"] * 100
    once, often = (
        score_exact_match(replies, gold),
        score_exact_match([[each] * 4 for each in replies], gold, attempts=4),
    )
    assert often["ci_low"] == pytest.approx(once["ci_low"], abs=0.05)


def test_absent_attempts_count_as_wrong():
    result = score_exact_match([row for row in LONG[1:] if row["id"] != 2], ROWS, attempts=3)
    assert (result["correct"], result["total"], result["missing"]) == (2, 9, 4)
    assert result["warnings"] == [
        "1 of 3 rows are missing a prediction and count as wrong.",
        "1 of 9 attempts are missing and count as wrong.",
    ]


@pytest.mark.parametrize(
    ("predictions", "attempts", "message"),
    [
        (LISTS, 2, "With attempts=3 the run can be read, and gives 33.33"),
        (GOLD, 3, "none has over 1"),
        (LONG, None, "With attempts=3 the run can be read"),
        ([row | {"question": row["reply"]} for row in LONG], 3, "another question or gold"),
        (LISTS, 0, "whole number from 1"),
    ],
)
def test_refusals(predictions, attempts, message):
    with pytest.raises(InputError, match=message):
        score_exact_match(predictions, ROWS, attempts=attempts)


def test_lists_without_the_setting_get_it_as_a_choice():
    with pytest.raises(InputError, match="most replies hold no answer") as refusal:
        score_exact_match(LISTS, GOLD)
    assert refusal.value.choices == [{"arguments": {"attempts": 3}, "score": pytest.approx(100 / 3)}]


def test_files_and_batches(tmp_path):
    with pytest.raises(InputError, match=r"With attempts=3 the run can be read, and gives 66\.67"):
        gui_eval.score_file(ROLLOUTS)
    assert figures(gui_eval.score_file(ROLLOUTS, attempts=3)) == (6, 9, 100, 3)
    for at in range(3):
        rows = [row | {"reply": replies[at]} for row, replies in zip(ROWS, LISTS, strict=True)]
        (tmp_path / f"{at}.json").write_text(json.dumps(rows))
    assert figures(gui_eval.score_file(sorted(tmp_path.iterdir()), attempts=3)) == (3, 9, 33, 3)
    gui_eval.register()
    metric = evaluate.load("gui_exact_match")
    for replies, answer in zip(LISTS, GOLD, strict=True):
        metric.add(prediction=replies, reference=answer)
    assert figures(metric.compute(attempts=3)) == (3, 9, 33, 3)


def test_runs_compare_attempt_by_attempt():
    a, b = (score_exact_match(each, ROWS, attempts=3, return_samples=True) for each in (LONG, [[g] * 3 for g in GOLD]))
    comparison = gui_eval.compare(b, a)
    assert (comparison["only_a"], comparison["total"], comparison["p_value_clustered"]) == (6, 9, pytest.approx(0.25))
