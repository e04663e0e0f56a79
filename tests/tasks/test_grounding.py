import numpy as np
import pytest
from json_lines import read_lines

from gui_eval import InputError, ScaleWarning, convert_boxes, score_grounding
from gui_eval.errors import ScoreWarning

BOX = [100, 200, 300, 400]


def test_every_status():
    rows = [{"id": n, "bbox": BOX, "image_size": [1000, 500]} for n in range(5)]
    result = score_grounding({0: "(300, 400)", 1: (303, 404), 2: "(1001, 5)", 3: "no"}, rows, return_samples=True)
    assert [s["status"] for s in result["samples"]] == ["correct", "wrong", "out_of_range", "unparsed", "missing"]
    assert [s["distance"] for s in result["samples"][:2]] == [0, 5]
    assert result["samples"][2]["point"] == [1001, 5]
    counts = {key: result[key] for key in ("accuracy", "correct", "total", "unparsed", "out_of_range", "missing")}
    assert counts == {"accuracy": 20, "correct": 1, "total": 5, "unparsed": 1, "out_of_range": 1, "missing": 1}
    assert "mean_iou" not in result


def test_the_tolerance_is_for_rounding_only():
    gold = np.array([[0.1, 0.1, 0.7, 0.7]] * 2, dtype=np.float32)
    assert score_grounding([(0.7, 0.1), (0.700001, 0.1)], gold)["correct"] == 1


def test_iou_is_over_all_rows():
    result = score_grounding([BOX, [100, 200, 200, 400], (150, 250), None], [BOX] * 4, return_samples=True)
    assert [sample["iou"] for sample in result["samples"]] == [1, 0.5, 0, 0]
    assert (result["mean_iou"], result["accuracy_iou_50"], result["accuracy_iou_75"]) == (37.5, 50, 25)
    assert result["accuracy"] == 75


def test_the_scale_is_settled_once_for_the_run():
    result = score_grounding([(0.2, 0.6), (0.2, 0.6), (200, 300)], [BOX] * 3, (1000, 500))
    assert (result["correct"], result["out_of_range"]) == (2, 1)
    assert "|prediction_scale:1|" in result["signature"]
    assert score_grounding([(0.2, 0.6), (200, 300), (200, 300)], [BOX] * 3, (1000, 500))["correct"] == 2


def test_samples_say_which_scale_their_point_is_in():
    rows = [{"bbox": [0.4, 0.4, 0.6, 0.6], "image_size": size} for size in ([200, 100], None)]
    samples = score_grounding(["[500, 500]"] * 2, rows, model="qwen3-vl", return_samples=True)["samples"]
    assert [(s["point"], s["point_scale"]) for s in samples] == [([100, 50], "pixel"), ([0.5, 0.5], 1)]


def test_arguments_override_the_preset():
    gold = [[0.2, 0.7, 0.3, 0.8]]
    assert score_grounding(["[25, 75]"], gold, model="gemini-2.5", prediction_format="xyxy", prediction_scale=100)[
        "correct"
    ]
    assert score_grounding(["[250, 750]"], gold, model="qwen2.5-vl", prediction_scale=1000)["correct"]


def test_a_bins_offset_belongs_to_its_scale():
    result = score_grounding(["(0.25, 0.75)"], [[0.2, 0.7, 0.3, 0.8]], model="florence-2", prediction_scale=1)
    assert result["correct"] == 1


def test_a_box_that_pokes_out_is_used_as_it_is():
    result = score_grounding([(5, -0.5), (1001, 5)], [[0, -1, 10, 10], [990, 0, 1002, 10]], (1000, 500))
    assert (result["correct"], result["out_of_range"], result["warnings"]) == (2, 2, [])


def test_basic_advanced_mean_is_plain_and_the_headline_is_not():
    result = score_grounding(
        [(150, 250)] * 3 + [None], [BOX] * 4, groups={"grounding_type": ["basic"] * 3 + ["advanced"]}
    )
    assert (result["accuracy"], result["basic_advanced_mean"]) == (75, 50)


@pytest.mark.parametrize(
    ("references", "keywords", "message"),
    [
        ([BOX, [100, 200, 50, 20]], {}, r"row 1: box \[100, 200, 50, 20\] has x2 < x1.*xywh"),
        ([BOX, [1, 2, -3, 4]], {"reference_format": "xywh"}, "row 1.*cannot be negative"),
        ([BOX, [0.1, 0.1, 0.2, 0.2]], {}, "mix 0-1 and pixels"),
        ([BOX, None], {}, "row 1: None is not a box"),
        ([BOX, [1, 2, 3]], {}, "row 1"),
        ([BOX, [1, 2, 3, float("nan")]], {}, "row 1"),
        ([{"bbox": BOX}, {"question": "?"}], {}, "row 1"),
        ([{"question": "?"}] * 2, {}, "no bbox"),
        ([BOX] * 2, {"model": "qwen3-vl"}, "image size is needed"),
        ([BOX] * 2, {"model": "qwen2.5-vl", "image_sizes": [(900, 900), None]}, "row 1: the image size is needed"),
        ([BOX] * 2, {"image_sizes": [(900, 900), (0, 900)]}, "row 1: image size"),
        ([BOX] * 2, {"image_sizes": (1e308, 1e308), "model": "claude-4"}, "not an image size"),
        ([BOX, [0, 0, 1e308, 1e308]], {}, "row 1: .* is not a box"),
        ([BOX] * 2, {"prediction_scale": 1e-300}, "no scale"),
        ([BOX] * 2, {"image_sizes": [(900, 900)] * 3}, "3 entries for 2 rows"),
        ([BOX] * 2, {"image_sizes": (50, 900), "prediction_scale": 1000}, "outside its image of 50 x 900"),
        ([BOX] * 2, {"reference_scale": 1, "prediction_scale": 1000}, "outside its image"),
        ([BOX] * 2, {"prediction_scale": -1}, "no scale"),
        ([BOX] * 2, {"prediction_scale": True}, "no scale"),
        ([BOX] * 2, {"prediction_format": "xy"}, "Choose from"),
        ([BOX] * 2, {"parser": "official"}, "default, mmbench"),
        ([BOX] * 2, {"max_pixels": 0}, "number of pixels"),
        ([BOX] * 2, {"model": "ui-venus-1", "max_pixels": 1000}, "above max_pixels"),
        ([BOX] * 2, {"model": "claude-4", "max_pixels": 1000}, "does not use"),
    ],
)
def test_bad_references_and_arguments(references, keywords, message):
    with pytest.raises(InputError, match=message):
        score_grounding(["(5, 5)"] * 2, references, **keywords)


def test_andesvl_warns_until_the_scale_is_stated():
    with pytest.warns(ScaleWarning, match="disagrees with itself"):
        assert len(score_grounding(["(150,250)"], [BOX], (1000, 1000), "andesvl")["warnings"]) == 1
    assert score_grounding(["(15,25)"], [BOX], (1000, 1000), "andesvl", prediction_scale=100)["warnings"] == []


class TestDiagnosis:
    SIZE = (2560, 1440)
    GOLD = np.array([[300 + 100 * n, 1300 - 50 * n, 330 + 100 * n, 1320 - 50 * n] for n in range(20)])
    CENTRES = (GOLD[:, :2] + GOLD[:, 2:]) / 2 / SIZE

    @pytest.mark.parametrize(
        ("points", "keywords", "advice"),
        [
            (CENTRES * 1000, {"prediction_scale": "pixel"}, "prediction_scale=1000"),
            (CENTRES * 100, {"model": "qwen3-vl"}, "prediction_scale=100"),
            (CENTRES, {"model": "internvl3"}, "prediction_scale=1 "),
            (CENTRES * SIZE, {"model": "ui-tars-1"}, "prediction_scale='pixel'"),
            (CENTRES[:, ::-1] * 1000, {"model": "qwen3-vl"}, "prediction_format='yxyx'"),
            (CENTRES * (1316, 728), {"model": "qwen2.5-vl", "max_pixels": 12_845_056}, "max_pixels=1003520"),
        ],
    )
    def test_a_stated_convention_is_kept_and_the_better_one_named(self, points, keywords, advice):
        with pytest.warns(ScaleWarning, match=f"is 0.00 as read, but .*{advice}.*would give 100.00") as caught:
            result = score_grounding(points, self.GOLD, self.SIZE, **keywords)
        assert result["accuracy"] == 0
        assert result["warnings"] == [str(caught[0].message)]

    @pytest.mark.parametrize(
        ("points", "keywords", "inferred"),
        [
            (CENTRES * 1000, {}, {"prediction_scale": 1000}),
            (CENTRES[:, ::-1] * 1000, {}, {"prediction_scale": 1000, "prediction_format": "yxyx"}),
            (CENTRES[:, ::-1] * 1000, {"prediction_scale": 1000}, {"prediction_format": "yxyx"}),
            (CENTRES * (1316, 728), {"model": "qwen2.5-vl"}, {"max_pixels": 1_003_520}),
            (CENTRES * (1456, 819), {}, {"model": "claude-4"}),
        ],
    )
    def test_an_unstated_one_is_settled(self, points, keywords, inferred):
        result = score_grounding(points, self.GOLD, self.SIZE, **keywords)
        assert (result["accuracy"], result["warnings"], result["reading"].pop("inferred")) == (100, [], inferred)
        assert score_grounding(points, self.GOLD, self.SIZE, **keywords, **inferred) == result

    def test_so_is_the_references_scale(self):
        gold = convert_boxes(self.GOLD, to_scale=1000, image_sizes=self.SIZE)
        result = score_grounding(self.CENTRES * 1000, gold, self.SIZE, "qwen3-vl")
        assert (result["accuracy"], result["reading"]["inferred"]) == (100, {"reference_scale": 1000})

    def test_says_when_it_cannot_tell(self):
        with pytest.warns(ScaleWarning, match="assumed to be pixels"):
            score_grounding(self.CENTRES * 1400, self.GOLD)

    def test_a_model_that_guesses_is_told_no_other_convention(self):
        points = np.random.default_rng(0).uniform(0, 1000, (20, 2))
        with pytest.warns(ScoreWarning, match="when they are shuffled"):
            (finding,) = score_grounding(points, self.GOLD, self.SIZE, "qwen3-vl")["findings"]
        assert finding["arguments"] == {}


class TestRealRun:
    @pytest.fixture
    def rows(self, real_data):
        return read_lines(real_data / "mmbench_gui" / "l2_mai_ui_8b.jsonl")

    def test_every_verdict_is_the_authors(self, rows):
        result = score_grounding([row["raw_response"] for row in rows], rows, model="mai-ui", return_samples=True)
        assert [s["correct"] for s in result["samples"]] == [row["correctness"] == "correct" for row in rows]
        assert (result["correct"], result["total"], result["warnings"]) == (3190, 3594, [])
        assert result["basic_advanced_mean"] == pytest.approx(88.784, abs=5e-4)
        assert (result["ci_high"] - result["ci_low"]) / 2 == pytest.approx(1.27, abs=0.01)
        cells = {label: (g["correct"], g["total"]) for name in result["by"] for label, g in result["by"][name].items()}
        assert cells.items() >= {
            "basic": (1667, 1787), "advanced": (1523, 1807), "text": (1521, 1600), "icon": (1669, 1994),
            "os_windows": (446, 543), "os_mac": (608, 691), "os_linux": (291, 387),
            "os_ios": (603, 644), "os_android": (678, 711), "os_web": (564, 618),
        }.items()  # fmt: skip

    def test_independent_rows_have_a_narrower_interval(self, rows):
        columns = ([row[key] for row in rows] for key in ("raw_response", "bbox", "img_size"))
        result = score_grounding(*columns, model="mai-ui")
        assert (result["ci_high"] - result["ci_low"]) / 2 == pytest.approx(1.03, abs=0.01)

    def test_other_readings(self, rows):
        assert score_grounding(rows, rows, prediction_scale=999)["correct"] == 3189
        assert score_grounding(rows, rows, prediction_scale=1000, parser="mmbench")["correct"] == 3160
        with pytest.warns(ScoreWarning):
            result = score_grounding(rows, rows, prediction_scale="pixel")
        assert (result["correct"], result["findings"][0]["arguments"]) == (27, {"prediction_scale": 1000})
