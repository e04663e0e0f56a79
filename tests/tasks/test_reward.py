import json
import math
import pickle

import numpy as np
import pytest
from json_lines import read_lines
from PIL import Image

from gui_eval import InputError, grounding_reward, load_dataset, score_grounding
from gui_eval.sample import FOLDER

pytestmark = pytest.mark.filterwarnings("error")

# What GRPOTrainer passes besides the completions: its own keywords, and every column of the data set.
CALL = {
    "prompts": ["?"] * 3,
    "completion_ids": [[1]] * 3,
    "trainer_state": object(),
    "index": [7] * 3,
    "bbox": [[0.49, 0.49, 0.51, 0.51]] * 3,
    "image_size": [[1920, 1080]] * 3,
}
REPLIES = ["<think>(1, 2)</think>click(966, 546)", "(500, 500)", "<think>(966, 546)"]


@pytest.mark.parametrize("wrap", [str, lambda text: [{"role": "assistant", "content": text}]])
def test_text_and_chat_completions(wrap):
    reward = pickle.loads(pickle.dumps(grounding_reward(model="qwen2.5-vl")))
    assert reward(completions=list(map(wrap, REPLIES)), **CALL) == [1.0, 0.0, 0.0]
    assert reward.__name__ == "grounding_reward"


@pytest.mark.parametrize(
    "keywords",
    [{}, {"model": "qwen"}, *({"prediction_scale": 1, name: 3} for name in ("parser", "kind", "column"))],
)
def test_settings_are_checked_before_training_starts(keywords):
    with pytest.raises(InputError):
        grounding_reward(**keywords)


def test_a_data_set_without_boxes():
    with pytest.raises(InputError, match="`bbox` column"):
        grounding_reward(prediction_scale=1000)(prompts=["?"], completions=["(1, 2)"], solution=["x"])


BOX = [100, 200, 300, 300]
# An L, the centre of whose bounds lies outside it.
ELL = [0, 0, 20, 0, 20, 80, 100, 80, 100, 100, 0, 100]
NO_TARGET = [0, 0, 0, 0]
# The gold, the reply, and the rewards: hit, IoU, Gaussian.
KINDS = [
    (BOX, "(200, 250)", 1, 0, 1),
    (BOX, "(300, 250)", 1, 0, math.exp(-1 / 2)),
    (BOX, "(300, 300)", 1, 0, math.exp(-1)),
    (BOX, "(200, 350)", 0, 0, math.exp(-2)),
    (BOX, "[100, 200, 300, 300]", 1, 1, 1),
    (BOX, "[200, 200, 400, 300]", 1, 1 / 3, math.exp(-1 / 2)),
    (BOX, "I am not sure", 0, 0, 0),
    ([0, 0, 50, 50], "(-1, -1)", 0, 0, 0),
    ([10, 10, 10, 30], "(10, 20)", 1, 0, 1),
    ([10, 10, 10, 30], "(11, 20)", 0, 0, 0),
    (ELL, "(10, 50)", 1, 0, 1),
    (ELL, "(50, 50)", 0, 0, 0),
    (ELL, "[0, 0, 20, 100]", 1, 0.2, 1),
    (NO_TARGET, "(-1, -1)", 1, 1, 1),
    (NO_TARGET, "(0, 0)", 0, 0, 0),
    (NO_TARGET, "", 0, 0, 0),
]


@pytest.mark.parametrize(("position", "kind"), list(enumerate(["hit", "iou", "gaussian"], 2)))
def test_each_kind_under_each_trainer(position, kind):
    golds, replies, hits = ([case[at] for case in KINDS] for at in range(3))
    expected = pytest.approx([case[position] for case in KINDS])
    reward = grounding_reward(prediction_scale="pixel", kind=kind)
    verl, easyr1 = pickle.loads(pickle.dumps((reward.verl, reward.easyr1)))
    assert reward(completions=replies, bbox=golds) == expected
    assert [verl("gui", reply, np.array(gold), None) for gold, reply, *_ in KINDS] == expected
    inputs = [{"response": reply, "response_length": 9, "ground_truth": str(gold)} for gold, reply, *_ in KINDS]
    scores = easyr1(inputs)
    assert [score["overall"] for score in scores] == expected
    assert [score["accuracy"] for score in scores] == hits
    assert list(map(easyr1, inputs)) == scores


def test_kinds_are_logged_under_names_of_their_own():
    names = [grounding_reward("qwen3-vl", kind=kind).__name__ for kind in ("hit", "iou", "gaussian")]
    assert names == ["grounding_reward", "grounding_reward_iou", "grounding_reward_gaussian"]


def test_the_bell_is_the_same_in_any_scale():
    reward = grounding_reward("qwen3-vl", kind="gaussian")
    one_deviation = pytest.approx([math.exp(-1 / 2)])
    assert reward(["[300, 250]"], bbox=[[0.1, 0.2, 0.3, 0.3]]) == one_deviation
    assert reward(["[300, 250]"], bbox=[[200, 100, 600, 150]], image_size=[[2000, 500]]) == one_deviation


def test_a_row_of_another_task_gets_none():
    reward = grounding_reward(prediction_scale="pixel")
    replies = ["42", "(200, 250)", "(1, 2)", "(9, 9)"]
    assert reward(replies, bbox=[None, BOX, [], BOX], answer=["42", None, "7", "x"]) == [None, 1.0, None, 0.0]
    assert reward(replies, bbox=[None] * 4) == [None] * 4


def test_gold_that_stands_beside_an_empty_box():
    reward = grounding_reward(prediction_scale="pixel")
    gold = {"bbox": [None] * 3, "polygon": [ELL, None, None], "box_type": ["polygon", "refusal", None]}
    assert reward(["(10, 50)", "(-1, -1)", "(1, 1)"], **gold) == [1.0, 1.0, None]
    assert reward(["(200, 250)"], bbox=[None], bbox_pixels=[BOX]) == [1.0]


def test_a_broken_box_is_named_by_its_row_in_the_batch():
    with pytest.raises(InputError, match=r"row 1: \[1, 2, 3\] is not a box"):
        grounding_reward(prediction_scale="pixel")(["", ""], bbox=[None, [1, 2, 3]])


def test_columns_of_another_length():
    with pytest.raises(InputError, match="`bbox` has 2 entries for 1 completions"):
        grounding_reward(prediction_scale="pixel")(["(1, 2)"], bbox=[BOX, BOX])


def test_the_gold_column_by_name():
    reward = grounding_reward(prediction_scale="pixel", column="solution")
    assert reward(["(200, 250)"], solution=[json.dumps(BOX)], bbox=[[2, 2, 3, 3]]) == [1.0]
    with pytest.raises(InputError, match="`solution` column"):
        reward(["(200, 250)"], bbox=[BOX])
    assert grounding_reward(prediction_scale="pixel")(["(200, 250)"], gt_bbox=[BOX]) == [1.0]


WIDE, TALL = Image.new("1", (1000, 500)), Image.new("1", (500, 1000))


@pytest.mark.parametrize(
    "columns",
    [
        {"image": [WIDE, TALL]},
        {"images": [[WIDE, WIDE], [TALL]]},
        {"image_size": [[1000, 500], None], "image": [TALL, TALL]},
        {"image_width": [1000, 500], "image_height": [500, 1000]},
    ],
)
def test_where_sizes_come_from(columns):
    # 200, 500 in thousandths is the pixel 200, 250 on the wide image and 100, 500 on the tall one.
    assert grounding_reward("qwen3-vl")(["[200, 500]"] * 2, bbox=[BOX] * 2, **columns) == [1.0, 0.0]


@pytest.mark.parametrize("columns", [{}, {"images": [[WIDE, TALL]]}, {"image": ["shot.png"]}])
def test_a_size_is_never_guessed(columns):
    with pytest.raises(InputError, match=r"size is needed.*image_size") as refused:
        grounding_reward("qwen3-vl")(["[200, 500]"], bbox=[BOX], **columns)
    assert "image_sizes" not in str(refused.value)


def test_verl_and_easyr1_take_the_size_with_the_gold():
    reward, row = grounding_reward("qwen3-vl"), {"bbox": BOX, "image_size": [1000, 500]}
    call = {"data_source": "gui", "solution_str": "[200, 500]", "reward_router_address": None}
    extra = {"index": 3, "num_turns": None, "rollout_reward_scores": {}, "image_size": np.array([1000, 500])}
    assert reward.verl(**call, ground_truth=BOX, extra_info=extra) == 1.0
    assert reward.verl(**call, ground_truth=row, extra_info={"image_size": [500, 1000]}) == 1.0
    assert reward.easyr1({"response": "[200, 500]", "ground_truth": json.dumps(row)}) == {"overall": 1, "accuracy": 1}


def test_verl_and_easyr1_cannot_pass_over_a_row():
    reward = grounding_reward("qwen3-vl")
    with pytest.raises(InputError, match="None holds no gold"):
        reward.verl("math", "42", None)
    with pytest.raises(InputError, match="'' holds no gold"):
        reward.easyr1([{"response": "42", "ground_truth": ""}])


def test_a_batch_that_the_audit_would_doubt_raises_no_warning():
    boxes = [[row / 100, 0, row / 100 + 0.005, 1] for row in range(60)]
    assert sum(grounding_reward("qwen3-vl")(["[2, 2]"] * 40 + ["hm"] * 20, bbox=boxes)) == 1


@pytest.mark.filterwarnings("ignore")
def test_hits_are_the_metrics_verdicts_on_every_shape():
    rows = load_dataset("osworld_g", "original", data_dir=FOLDER, split="test")
    replies = {row["id"]: row["prediction"] for row in read_lines(FOLDER / "scripted" / "osworld_g_mai-ui.jsonl")}
    completions = [replies.get(index, "") for index in rows["index"]]
    samples = score_grounding(completions, rows, model="mai-ui", return_samples=True)["samples"]
    assert set(rows["box_type"]) == {"bbox", "polygon", "refusal"}
    assert grounding_reward("mai-ui")(completions=completions, **rows[:]) == [sample["correct"] for sample in samples]


@pytest.mark.parametrize("write", [dict, json.dumps])
@pytest.mark.parametrize("content", [{}, {"content": None}, {"content": ""}, {"content": "I will click Save."}])
def test_a_structured_tool_call(content, write):
    def completion(point):
        function = {"name": "computer_use", "arguments": write({"action": "left_click", "coordinate": point})}
        return [{"role": "assistant", **content, "tool_calls": [{"id": "1", "type": "function", "function": function}]}]

    completions = [completion([200, 250]), completion([20, 25])]
    assert grounding_reward(prediction_scale="pixel")(completions=completions, bbox=[BOX] * 2) == [1.0, 0.0]
