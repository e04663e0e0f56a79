import datasets
import numpy as np
import pandas as pd
import pytest

from gui_eval import InputError, score_exact_match, score_grounding

GOLD = [{"index": 10 + n, "answer": letter, "question": f"Question {n}?"} for n, letter in enumerate("ABC")]


@pytest.mark.parametrize(
    "predictions",
    [
        {12: "D", 10: "A", 11: "B"},
        {"12.0": "D", " 10": "A", np.int64(11): "B"},
        [{"ID": 12.0, "Response": "D"}, {"ID": 10, "Response": "A"}, {"ID": 11, "Response": "B"}],
        {"id": [12, 10, 11], "prediction": ["D", "A", "B"]},
        pd.DataFrame({"id": [12, 10, 11], "prediction": ["D", "A", "B"]}).set_index("id"),
        pd.Series(["A", "B", "D"], index=[2, 0, 1]),
        [{"prediction": letter} for letter in "ABD"],
    ],
)
def test_joins(predictions):
    samples = score_exact_match(predictions, GOLD, return_samples=True)["samples"]
    assert [(sample["id"], sample["correct"]) for sample in samples] == [(10, True), (11, True), (12, False)]


def test_references_with_two_ids_use_the_one_that_fits():
    gold = [row | {"id": f"q{n}"} for n, row in enumerate(GOLD)]
    assert score_exact_match({"q2": "C"}, gold)["correct"] == score_exact_match({12: "C"}, gold)["correct"] == 1


def test_an_id_that_fits_both_columns_means_the_column_of_its_own_name():
    gold = [{"index": 0, "id": 1, "answer": "A"}, {"index": 1, "id": 0, "answer": "B"}]
    assert score_exact_match([{"id": 1, "prediction": "A"}, {"id": 0, "prediction": "B"}], gold)["correct"] == 2
    assert score_exact_match({1: "A", 0: "B"}, gold)["reading"]["pairing"] == "key=id"


def test_missing_rows_count_as_wrong_unless_left_out():
    full = score_exact_match({11: "B"}, GOLD)
    assert (full["total"], full["missing"], full["unparsed"], full["correct"]) == (3, 2, 0, 1)
    part = score_exact_match({11: "B"}, GOLD, only_predicted=True, groups={"app": ["x", "y", "z"]})
    assert (part["accuracy"], list(part["by"]["app"])) == (100, ["y"])
    assert "only_predicted:true" in part["signature"]
    assert "1 predicted rows of 3" in part["warnings"][0]


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        ({13: "A"}, GOLD, "no reference: .* id is '13'"),
        ({10: "A", "10": "B"}, GOLD, "repeated"),
        ({10: "A"}, GOLD + GOLD, "references, row 3: id '10' is repeated"),
        ([{"id": 10, "prediction": "A"}, {"prediction": "B"}], GOLD, "row 1: no id"),
        ([{"id": 10, "guess": "A"}], GOLD, "no prediction among the columns id, guess"),
        ({"x": "A"}, ["A"], "With pair_by='position' the run can be read"),
        ([{"id": 10, "prediction": "A", "question": "Question 9?"}], GOLD, "disagrees"),
        ([{"id": 10, "prediction": "A", "target": "B"}], GOLD, "disagrees"),
        ([{"id": 10, "prediction": "A", "answer": "B"}], GOLD, "disagrees"),
        (["A"], datasets.DatasetDict(test=datasets.Dataset.from_list(GOLD)), "split='test'"),
    ],
)
def test_bad_joins(predictions, references, message):
    with pytest.raises(InputError, match=message):
        score_exact_match(predictions, references)


def test_an_id_may_be_a_columns_name():
    assert score_exact_match({"output": "A"}, [{"id": "output", "answer": "A"}])["correct"] == 1


def test_a_missing_row_needs_no_image_size():
    gold = [{"id": n, "bbox": [0.4, 0.4, 0.6, 0.6]} for n in range(2)]
    result = score_grounding([{"id": 1, "reply": "(966, 546)", "img_size": [1920, 1080]}], gold, model="qwen2.5-vl")
    assert (result["correct"], result["missing"]) == (1, 1)


def test_a_question_may_sit_inside_a_prompt():
    row = {"id": 10, "prediction": "A", "question": "Look.\nquestion 0?\nA. Home"}
    assert score_exact_match([row], GOLD)["correct"] == 1


@pytest.mark.parametrize(
    ("target", "agrees"), [("[0.1, 0.2, 0.3, 0.4]", True), ([200, 200, 600, 400], True), ([0, 0, 0.1, 0.1], False)]
)
def test_a_target_is_checked_in_any_scale(target, agrees):
    arguments = (
        [{"id": 1, "prediction": "(300, 300)", "target": target}],
        [{"id": 1, "bbox": [0.1, 0.2, 0.3, 0.4], "image_size": [2000, 1000]}],
    )
    if agrees:
        assert score_grounding(*arguments)["correct"] == 1
    else:
        with pytest.raises(InputError, match="disagrees"):
            score_grounding(*arguments)


class Tensor:
    """Has what the inputs rely on in a torch tensor that tracks gradients."""

    def __init__(self, values, detached=False):
        self.values, self.detached = np.array(values), detached

    def __iter__(self):
        return iter(map(Tensor, self.values))

    def detach(self):
        return Tensor(self.values, detached=True)

    def is_floating_point(self):
        return True

    def numpy(self):
        assert self.detached
        return self.values

    cpu = double = lambda self: self


@pytest.mark.parametrize(
    "wrap", [list, tuple, iter, np.array, pd.Series, Tensor, lambda rows: list(map(np.array, rows))]
)
def test_containers(wrap):
    result = score_grounding(wrap([[5, 5], [50, 50]]), wrap([[0, 0, 10, 10]] * 2), wrap([[100, 100]] * 2))
    assert (result["correct"], result["total"]) == (1, 2)


@pytest.mark.parametrize(
    "view",
    [
        lambda rows: rows,
        lambda rows: rows.select([1, 0]).select([1, 0]),
        lambda rows: rows.with_format("numpy"),
        lambda rows: rows.to_iterable_dataset(),
        lambda rows: rows["bbox"],
    ],
)
def test_a_datasets_images_are_never_decoded(view):
    features = datasets.Features({"image": datasets.Image(), "bbox": datasets.Sequence(datasets.Value("float64"))})
    broken = {"bytes": b"not an image", "path": None}
    rows = datasets.Dataset.from_dict({"image": [broken] * 2, "bbox": [[0, 0, 10, 10], [40, 40, 60, 60]]}, features)
    assert score_grounding([(5, 5), (50, 50)], view(rows))["correct"] == 2
