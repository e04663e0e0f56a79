"""Tables on which a plausible rule once gave a wrong number without a word."""

import pandas as pd
import pytest
from json_lines import write_lines

from gui_eval import InputError, score_exact_match, score_grounding
from gui_eval.cli.main import main

pytestmark = pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")

GOLD = [{"id": n, "answer": letter} for n, letter in enumerate("ABC")]
SHUFFLED = pd.DataFrame({"id": [2, 0, 1], "os": [*"xyx"], "response": [*"CAB"]})


@pytest.mark.parametrize(
    "predictions",
    [
        SHUFFLED.set_index(["os", "id"]).response,
        SHUFFLED.rename(columns={"id": "_id"}),
        [{"idx": n + 1, "response": letter} for n, letter in enumerate("ABC")],
    ],
)
def test_ids_in_other_places(predictions):
    assert score_exact_match(predictions, GOLD)["correct"] == 3


@pytest.mark.parametrize("name", ["ground_truth_bbox", "gt_bboxes", "gold_box", "reference_bbox", "gt_coords"])
def test_any_name_that_says_gold_beats_bbox(name):
    assert score_grounding(["[0, 0, 9, 9]"], [{"bbox": [0, 0, 9, 9], name: [20, 20, 30, 30]}])["correct"] == 0


@pytest.mark.parametrize(("gold", "reply"), [("gt_label", "predicted_answer"), ("groundtruth", "model_prediction")])
def test_the_same_for_texts(gold, reply):
    rows = [{"answer": "A", "output": "A", gold: "B", reply: "B", "gt_type": "positive"}]
    sample = score_exact_match(rows, rows, return_samples=True)["samples"][0]
    assert (sample["answer"], sample["reference"]) == ("B", "B")


def test_a_reference_that_is_a_citation():
    result = score_exact_match(["B"], [{"answer": "B", "reference": "manual p. 3"}])
    assert (result["correct"], result["reading"]["reference"], result["warnings"]) == (1, "answer", [])


@pytest.mark.parametrize(
    "reply",
    [
        '{"role":"button","point":[500,300]}',
        '{"type":"text","bbox":[400,200,600,400],"text":"OK"}',
        '{"candidates":[{"point":[500,300]}]}',
    ],
)
def test_a_models_own_json_is_no_container(reply):
    assert score_grounding([reply], [[400, 200, 600, 400]])["correct"] == 1


def test_a_polygon_and_its_box_share_a_scale():
    with pytest.raises(InputError, match="`polygon` and its box"):
        score_grounding([(1, 1)], [{"bbox": [0, 0, 90, 90], "polygon": [0, 0, 1, 0, 1, 1]}], reference_scale="pixel")


def test_a_part_of_a_run_is_no_shard_in_either_order(tmp_path):
    rows = [{"instruction": f"q{n}", "image_path": "a.png", "answer": "A", "prediction": "A"} for n in range(9)]
    files = [str(write_lines(tmp_path / f"{count}.jsonl", rows[:count])) for count in (2, 9)]
    assert (main(["score", *files]), main(["score", *reversed(files)])) == (2, 2)


@pytest.mark.parametrize(
    "rows",
    [
        [{"response": "[-1, -1]", "bbox": [0, 0, 0, 0]}, {"response": "(50, 50)", "bbox": [1, 1, 9, 9]}],
        [{"response": "Save", "answer": "Save"}, {"response": "Open", "answer": "Close"}],
        [{"response": "搜索", "description": "搜索按钮"}, {"response": "返回", "description": "设置"}],
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_our_own_samples_score_as_their_run_did(rows, suffix, tmp_path, capsys):
    samples = str(tmp_path / f"samples.{suffix}")
    assert main(["score", str(write_lines(tmp_path / "run.jsonl", rows)), "--samples", samples]) == 0
    first = capsys.readouterr().out.splitlines()
    assert main(["score", samples]) == 0
    again = capsys.readouterr().out.splitlines()
    assert (again[0], again[-1], "(1 of 2)" in first[0]) == (first[0], first[-1], True)


def test_run_b_is_told_its_own_flag(tmp_path, capsys):
    gold = {"bbox": [90, 90, 110, 110], "image_size": [200, 200]}
    files = [
        str(write_lines(tmp_path / f"{at}.jsonl", [gold | {"id": n, "response": f"({at}, {at})"} for n in range(4)]))
        for at in (500, 100)
    ]
    assert main(["compare", *files, "--model", "mai-ui"]) == 0
    assert "B: Accuracy is 0.00 as read, but --prediction-scale-b pixel" in capsys.readouterr().err
