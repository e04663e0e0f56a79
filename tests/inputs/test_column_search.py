import pytest

from gui_eval import InputError, score_exact_match, score_grounding, score_referring

HIT, FAR = [0, 0, 10, 10], [50, 50, 60, 60]


@pytest.mark.parametrize(
    "gold",
    [
        {"bbox": FAR, "gt_bbox": HIT},
        {"bbox": FAR, "Ground Truth": HIT},
        {"bbox": HIT, "box": FAR},
        {"bbox": HIT, "ground_truth": "the Save button", "target": "Save"},
        {"bbox": HIT, "gt_bbox": None},
        {"bbox": HIT, "answer": "[0.0, 0.0, 10.0, 10.0]"},
    ],
)
def test_which_box_is_the_gold(gold):
    assert score_grounding([(5, 5)], [gold])["correct"] == 1


def test_which_text_is_the_gold():
    assert score_exact_match(["B"], [{"answer": "A", "reference": "B"}])["correct"] == 1
    assert score_referring(["搜索"], [{"description": "搜索", "ground_truth": HIT}])["correct"] == 1


@pytest.mark.parametrize(
    "row",
    [
        {"output": "(55, 55)", "pred": "(5, 5)"},
        {"raw_response": "(5, 5)", "prediction": "(55, 55)"},
        {"response": "(5, 5)", "prediction": [55, 55]},
        {"response": "(5, 5)", "prediction": ""},
        {"response": "(5, 5) ", "prediction": ["(5, 5)"]},
        {"resps": [["(5, 5)"]], "filtered_resps": ["(55, 55)"]},
        {"my_model_infer": "(5, 5)"},
    ],
)
def test_which_column_is_the_reply(row):
    assert score_grounding([row], [HIT])["correct"] == 1


def test_columns_of_one_rank_fill_each_others_gaps():
    rows = [{"prediction": "A"}, {"response": "B"}]
    assert score_exact_match(rows, [{"gt_answer": "A"}, {"ground_truth": "B"}])["correct"] == 2


@pytest.mark.parametrize(
    ("row", "gold", "names"),
    [
        ({"prediction": "(5, 5)", "response": "(55, 55)"}, {"bbox": HIT}, "`prediction` .* `response`"),
        ({"a_infer": "(5, 5)", "b_infer": "(55, 55)"}, {"bbox": HIT}, "`a_infer` .* `b_infer`"),
        ({"prediction": "(5, 5)"}, {"gt_bbox": HIT, "reference": FAR}, "`gt_bbox` .* `reference`"),
        ({"prediction": "(5, 5)"}, {"bbox": HIT, "answer": FAR}, "`bbox` .* `answer`"),
    ],
)
def test_rivals_that_differ_are_refused_with_both_scores(row, gold, names):
    with pytest.raises(InputError, match=names) as refusal:
        score_grounding([row], [gold])
    choices = refusal.value.choices
    assert [score_grounding([row], [gold], **choice["arguments"])["accuracy"] for choice in choices] == [0, 100]


def test_original_resolution_is_a_size():
    gold = [{"bbox": [40, 90, 60, 110], "original_resolution": [100, 200]}]
    assert score_grounding(["(500, 500)"], gold, prediction_scale=1000)["correct"] == 1


def test_a_breakdown_is_named_in_any_case():
    result = score_exact_match(
        ["A"], [{"answer": "A", "Category": "x", "task type": "u"}], by=["CATEGORY", "Task Type"]
    )
    assert {name: list(groups) for name, groups in result["by"].items()} == {"CATEGORY": ["x"], "Task Type": ["u"]}
