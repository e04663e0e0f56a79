import json

import numpy as np
import pytest
from json_lines import read_lines

from gui_eval import InputError, ScaleWarning, ScoreWarning, score_exact_match, score_grounding, score_referring
from gui_eval.coordinates.resize import SmartResize

pytestmark = pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")

SIZE = (1920, 1080)
CENTRES = [(100 + 43 * n, 1000 - 22 * n) for n in range(40)]
BOXES = [[x - 5, y - 5, x + 5, y + 5] for x, y in CENTRES]
RIGHT = [f"({x}, {y})" for x, y in CENTRES]


def scored(replies, **keywords):
    return score_grounding(replies, BOXES, SIZE, **keywords)


def test_a_finding_is_raised_and_changes_no_score():
    with pytest.warns(ScoreWarning) as caught:
        result = scored([""] * 4 + RIGHT[4:])
    assert ([str(each.message) for each in caught], result["correct"]) == (result["warnings"], 36)
    assert issubclass(ScaleWarning, ScoreWarning)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "is empty"),
        ("<think>The icon is at (1, 2", "reasoning"),
        ([151644, 872, 198, 7, 20], "token ids"),
        ("The blue one.", "parser=your_function"),
    ],
)
def test_a_tenth_unread_is_said_with_the_commonest_cause(reply, cause):
    assert scored([reply] * 3 + RIGHT[3:])["warnings"] == []
    (warning,) = scored(["?", *[reply] * 3, *RIGHT[4:]])["warnings"]
    assert warning.startswith("4 of 40 replies are unparsed")
    assert cause in warning


def test_every_metric_of_replies_is_audited_but_abstaining_is_no_fault():
    for score in (score_exact_match, score_referring):
        assert "1 of 2 replies are unparsed" in score(["", "A"], ["A", "A"])["warnings"][0]
    assert scored(["not found"] * 7 + RIGHT[7:])["warnings"] == []
    assert "8 of 40 replies to rows with a target" in scored(["(-1, -1)"] * 8 + RIGHT[8:])["warnings"][0]


@pytest.mark.parametrize(
    "text",
    [
        *('{"error":{"message":"The model `x` does not exist."}}', '{"detail":"Not Found"}', "HTTP 404: Not Found"),
        *("[Errno 2] No such file or directory", "Image file not found", "ERROR - image not found"),
    ],
)
def test_a_failure_does_not_abstain(text):
    result = score_grounding([text] * 2, [[0] * 4, BOXES[0]])
    assert (result["correct"], "harness's failure text" in result["warnings"][0]) == (0, True)


@pytest.mark.parametrize("column", ["Unnamed: 0", "idx", "index"])
def test_an_index_that_was_no_id(column):
    gold = [{"id": n, "bbox": box} for n, box in enumerate(BOXES)]
    rows = [{column: (n + 1) % 40, "prediction": reply} for n, reply in enumerate(RIGHT)]
    result = score_grounding(rows, gold)
    assert (result["correct"], result["reading"]["pairing"], result["warnings"]) == (40, "position", [])
    rows = [row | {"prediction": RIGHT[row[column]]} for row in rows]
    assert score_grounding(rows, gold)["warnings"] == []


def test_runs_joined_into_one_file():
    rows = [{"instruction": f"q{n}", "image_path": "a.png", "answer": "A", "prediction": "A"} for n in range(6)] * 2
    assert "12 rows ask only 6 different questions" in score_exact_match(rows, rows)["warnings"][0]


def test_the_same_click():
    (warning,) = scored(["(0, 1000)"] * 10 + RIGHT[10:])["warnings"]
    assert "(0, 1000), answers 10 of 40 rows" in warning
    assert scored(["(0, 1000)"] * 4 + RIGHT[4:])["warnings"] == []
    # Many samples of one question may well agree.
    assert score_grounding(["(7, 900)"] * 20 + RIGHT[20:], BOXES[:1] * 20 + BOXES[20:], SIZE)["warnings"] == []


@pytest.mark.parametrize(
    ("column", "yes", "no"), [("correctness", "correct", "wrong"), ("is_correct", True, False), ("Hit", 1.0, 0)]
)
def test_the_files_own_verdicts(column, yes, no):
    rows = [{"prediction": reply, column: yes} for reply in RIGHT]
    assert (scored(rows)["file_agreement"], scored(rows)["warnings"]) == (100, [])
    rows[3][column] = no
    result = scored(rows)
    assert result["file_agreement"] == 97.5
    assert f"`{column}` differs on 1 of 40 rows: it counts 39 right, and we 40" in result["warnings"][0]


def test_its_own_point_is_taken_only_if_it_explains_them():
    rows = [{"raw_response": reply, "pred": at, "correct": True} for reply, at in zip(RIGHT, CENTRES, strict=True)]
    rows[0]["raw_response"] = "(3, 3)"
    assert scored(rows)["reading"]["inferred"] == {"prediction_column": "pred"}
    rows[0]["pred"] = (3, 3)
    assert ("inferred" in scored(rows)["reading"], scored(rows)["findings"][0]["arguments"]) == (False, {})


def test_a_column_of_correct_letters_holds_no_verdicts():
    assert "file_agreement" not in score_exact_match([{"prediction": "A", "correct": "B"}], ["B"])


def test_the_parser_matters():
    hedged = [f"Click {reply}, not (9, {9 + n})." for n, reply in enumerate(RIGHT[:2])]
    result = scored([*hedged, f"Not (9, 9) but {RIGHT[2]}.", *RIGHT[3:]], return_samples=True)
    assert [result[key] for key in ("accuracy", "accuracy_upper_bound", "ambiguous")] == [95, 100, 3]
    assert "could be 100.00: in 2 ambiguous replies" in result["warnings"][0]
    first = result["samples"][0]
    assert (first["ambiguous"], hedged[0][slice(*first["span"])]) == (True, "9, 9")


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([{"prediction": f"Click {RIGHT[0]}, not (9, 9)."}], "The reply is ambiguous: another answer"),
        ([{"prediction": RIGHT[0].ljust(32_767)}], "The reply has exactly 32,767 characters"),
        ([{"prediction": RIGHT[0], "finish_reason": "length"}], "The reply was cut off"),
        ([RIGHT[0], f"Click {RIGHT[1]}, not (9, 9)."], "could be 100.00: in the ambiguous reply of row 1, another"),
    ],
)
def test_one_reply_is_spoken_of_as_one(rows, words):
    (warning,) = score_grounding(rows, BOXES[: len(rows)], SIZE)["warnings"]
    assert words in warning


def test_a_function_reads_in_the_parsers_place():
    def after_at(reply):
        return [float(part) for part in reply.partition("@")[2].split("|")]

    result = scored([f"@{x}|{y}" for x, y in CENTRES], parser=after_at)
    assert (result["correct"], result["settings"]["parser"]) == (40, "function after_at")


def test_cut_replies():
    assert "32,767" in scored([RIGHT[0].ljust(32_767), *RIGHT[1:]])["warnings"][0]
    rows = [{"prediction": reply, "finish_reason": "stop" if n else "length"} for n, reply in enumerate(RIGHT)]
    assert "token limit: 1." in scored(rows)["warnings"][0]


def test_a_drift_that_no_limit_explains_still_names_its_factor():
    (warning,) = scored([(x / 1.92 / 1.1, y / 1.08 / 1.1) for x, y in CENTRES], prediction_scale=1000)["warnings"]
    assert "On screenshots of 1920 x 1080, 0 of 40 clicks hit, but 40 would if all were multiplied by 1.100" in warning


@pytest.mark.parametrize(
    "path",
    [
        *("mmbench_gui/l2_mai_ui_8b.jsonl", "screenspot/v2_mai_ui_8b.jsonl", "screenspot_pro/mai_ui_8b_server.jsonl"),
    ],
)
def test_real_clicks_get_no_warning(real_data, path):
    rows = read_lines(real_data / path)
    result = score_grounding(rows, rows, model="mai-ui")
    assert (result["warnings"], result["file_agreement"]) == ([], 100)


@pytest.mark.parametrize("name", ["mmmu_pro_gpt4o_cot", "mmmu_pro_gpt4o_direct"])
def test_real_choices_get_no_warning(real_data, name):
    rows = read_lines(real_data / "choices" / f"{name}.jsonl")
    assert score_exact_match(rows, rows)["warnings"] == []


@pytest.mark.parametrize(
    "limit",
    [
        *({"max_pixels": 1_003_520}, {"max_pixels": 2_116_800}, {"max_pixels": 4_014_080}, {"max_pixels": 6_000_000}),
        *({"max_pixels": 7_049_280}, {"max_pixels": 602_112}, {"min_pixels": 2_000_000}, {"min_pixels": 3_110_400}),
    ],
    ids=json.dumps,
)
def test_the_l2_run_under_another_limit_gets_its_score_at_once_or_as_a_choice(real_data, limit):
    rows = read_lines(real_data / "mmbench_gui" / "l2_mai_ui_8b.jsonl")
    clicks = np.array([np.multiply(row["pred_norm"], SmartResize(**limit)(*row["img_size"])) for row in rows]).round()
    right = score_grounding(clicks, rows, model="qwen2.5-vl", **limit)
    gold = [{"bbox": row["bbox"], "image_size": row["img_size"]} for row in rows]
    try:
        found = score_grounding(clicks, gold, model="qwen2.5-vl")["accuracy"]
    except InputError as refusal:
        found = refusal.choices[0]["score"]
    assert (right["warnings"], found) == ([], pytest.approx(right["accuracy"], abs=0.2))
