import pytest

from gui_eval import score_exact_match, score_grounding


def totals(result, name):
    return {label: (group["correct"], group["total"]) for label, group in result["by"][name].items()}


@pytest.mark.parametrize("spell", [list, tuple, str])
def test_a_row_counts_in_each_of_its_groups(spell):
    tags = [["Icon", "Tab"], ["Tab", "Tab"], []]
    rows = [{"answer": "A", "tag": spell(tag), "os": os} for tag, os in zip(tags, "xyy", strict=True)]
    result = score_exact_match([*"ABA"], rows, by=["tag", "os/tag"], return_samples=True)
    assert totals(result, "tag") == {"Icon": (1, 1), "Tab": (1, 2)}
    assert totals(result, "os/tag") == {"x/Icon": (1, 1), "x/Tab": (1, 1), "y/Tab": (0, 1)}
    assert (result["total"], result["samples"][0]["tag"]) == (3, ["Icon", "Tab"])


@pytest.mark.parametrize("label", [[1920, 1080], "[beta]", "(none)"])
def test_other_brackets_are_one_label(label):
    assert list(score_exact_match(["A"], [{"answer": "A", "tag": label}], by="tag")["by"]["tag"]) == [str(label)]


@pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")
def test_clicks_break_down_by_target_size_and_miss_distance():
    boxes = [[100, 100, 110, 110]] * 3 + [[100, 100, 300, 300]] * 2
    clicks = [(105, 105), (120, 105), (121, 105), (450, 200), None]
    result = score_grounding(clicks, boxes, by=["target_size", "miss_distance", "target_size/miss_distance"])
    assert list(totals(result, "target_size").items()) == [("<16 px", (1, 3)), ("160+ px", (0, 2))]
    assert totals(result, "miss_distance") == {"hit": (1, 1), "near": (0, 2), "far": (0, 1), "no click": (0, 1)}
    assert totals(result, "target_size/miss_distance")["<16 px/far"] == (0, 1)
    relative = score_grounding([(0.5, 0.5)], [[0.49, 0.49, 0.515, 0.515]], by="target_size")
    assert list(relative["by"]["target_size"]) == ["2-3%"]
