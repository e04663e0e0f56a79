"""What is read beside the target: other targets, abstaining, and where the target stands."""

import random
import re

import numpy as np
import pytest
from json_lines import CASES, read_lines

from gui_eval import InputError
from gui_eval.coordinates.clicks import read_clicks, span_of


def read(*replies, parser="default"):
    return read_clicks(list(replies), parser)


@pytest.mark.parametrize(
    ("reply", "rivals"),
    [
        ("Click (5, 6), not (70, 80).", [[5, 6]]),
        ("click(5, 6), or click(70, 80), or (70, 80), or 90, 10.", [[70, 80], [90, 10]]),
        ('<points x1="5" y1="6" x2="70" y2="80">', [[70, 80]]),
        ('<points coords="1 1 500 600 2 700 800">', [[700, 800]]),
        ("<box>[[1, 2, 3, 4], [5, 6, 7, 8]]</box>", [[5, 6, 7, 8]]),
        ("click(50, 60) in <box>40 50 90 90</box>", [[40, 50, 90, 90]]),
    ],
)
def test_rivals(reply, rivals):
    clicks = read("(1, 2)", reply)
    assert clicks.rivals.numbers.tolist() == rivals
    assert clicks.rival_rows.tolist() == [1] * len(rivals)


@pytest.mark.parametrize(
    "reply",
    [
        "<think>(1, 2)</think>(500, 300)",
        "(500, 300), so click(500.0, 300)",
        "click(500, 300), the centre of [400, 200, 601, 400]",
        "Step 1, 2 done. click(500, 300)",
        "(500, 300), x and y in [0, 999]",
        "(500, 300). Coordinates run from (0, 0) at the top left to (1000, 1000) at the bottom right.",
        '{"point": [500, 300], "image_size": [1920, 1080]}',
        '{"type": "scroll", "x": 500, "y": 300, "scroll_x": 0, "scroll_y": 500}',
        '{"action": "left_click_drag", "coordinate": [8, 6], "start_coordinate": [500, 300]}',
        '{"type": "drag", "path": [{"x": 500, "y": 300}, {"x": 8, "y": 6}]}',
        '{"action": "drag", "endX": 8, "endY": 6, "startX": 500, "startY": 300}',
        "pyautogui.moveTo(500, 300)\npyautogui.dragTo(8, 6)",
        "drag(start_box='<|box_start|>(500,300)<|box_end|>', end_box='<|box_start|>(8,6)<|box_end|>')",
        "从(500,300)拖动到(8,6)",
    ],
    ids=ascii,
)
def test_replies_with_one_target(reply):
    clicks = read(reply)
    assert (clicks.numbers.tolist(), clicks.rivals, len(clicks.rival_rows)) == ([[500, 300]], None, 0)


def test_a_repeat_is_told_by_its_value():
    assert read("(5, 6) or (5, 6)", "(5, 6) or (5, 7)").rival_rows.tolist() == [1]


@pytest.mark.parametrize(
    ("reply", "abstains"),
    [
        ("[-1,-1]", True),
        ([-1, -1], True),
        ("<box>[[-1, -1, -1, -1]]</box>", True),
        ("refusal", True),
        ('{"status": "not found", "point": null}', True),
        ("Element not found.", True),
        ("I cannot find it.", True),
        ("There is no Save button on this screen.", True),
        ("未找到该元素", True),
        ('{"action": "terminate", "status": "failure"}', True),
        ({"name": "terminate", "arguments": {"status": "failure"}}, True),
        ("[-1, 5]", False),
        ([-1, -1, 5, 5], False),
        ("I cannot find it, but try (5, 6).", False),
        ('{"action": "terminate", "status": "success"}', False),
        ('{"refusal": null}', False),
        ("type('not found')", False),
        ("I cannot see the image.", False),
        ("404 Not Found", False),
        ('It is the link below the "SDK not found" message.', False),
        ("Error: model not found", False),
        ("<think>not found", False),
        ("No idea.", False),
        (None, False),
    ],
    ids=ascii,
)
def test_abstaining(reply, abstains):
    assert read(reply, "[1, 2, 3, 4]").abstained.tolist() == [abstains, False]


def test_a_negative_pair_keeps_its_numbers_and_words_have_none():
    np.testing.assert_equal(read("[-1, -2]", "refusal").numbers, [[-1, -2], [np.nan, np.nan]])
    assert read_clicks(np.array([[-1, -1], [-1, 0]]), "default").abstained.tolist() == [True, False]


@pytest.mark.parametrize(
    ("before", "target", "after"),
    [
        ("<think>(5, 6)</think>\n<answer> (", "5, 6", ")</answer>"),
        ("◁think▷(5, 6)◁/think▷(", "5, 6", ")<|im_end|>"),
        ("user\n(5, 6)?\nassistant\n(", "5, 6", ")"),
        ("Thought: (5, 6).\nAction: click(", "5, 6", ")"),
        ('{"arguments": "{\\"y\\":\\n', '6, \\"x\\": 5', '}"}'),
        ("点击（", "５，６", "）"),
        ("#1 <loc_", "5><loc_6", ">"),
    ],
    ids=ascii,
)
def test_spans(before, target, after):
    reply = before + target + after
    assert span_of(reply, "default") == span_of([reply], "default") == (len(before), len(before + target))


def test_spans_of_other_parsers_and_values():
    assert span_of("<think>1, 2</think>(5, 6)", "mmbench") == (7, 11)
    assert [span_of([5, 6], "default"), span_of("no", "default"), span_of("(5, 6)", str.split)] == [None] * 3


def test_a_function_gets_each_reply_that_is_there():
    targets = {"point": (1, 2), "box": np.array([[1, 2], [3, 4]]), "none": None}
    clicks = read(["point"], "box", "none", None, "", parser=targets.__getitem__)
    np.testing.assert_equal(clicks.numbers, [[1, 2, np.nan, np.nan], [1, 2, 3, 4], *[[np.nan] * 4] * 3])


@pytest.mark.parametrize("value", ["(1, 2)", 5, [1, 2, 3], {"x": 1, "y": 2}, [True, False]])
def test_a_function_that_returns_no_target_is_refused(value):
    with pytest.raises(InputError, match=r"predictions\[1\].*Return a point"):
        read(None, "reply", parser=lambda _: value)


def test_a_reply_reads_the_same_alone_and_in_a_run():
    chance = random.Random(0)
    cases = [case["reply"] for name in ("grounding", "grounding_hard") for case in read_lines(CASES / f"{name}.jsonl")]
    replies = [re.sub("[1-9]", lambda _: chance.choice("01234"), reply) for reply in cases for _ in range(6)]
    together = read(*replies).numbers
    for reply, numbers in zip(replies, together, strict=True):
        alone = read(reply).numbers[0]
        np.testing.assert_equal(numbers[: len(alone)], alone, err_msg=reply)


def test_real_runs_are_read_without_doubt(real_data):
    runs = sorted(real_data.glob("*/*mai_ui*.jsonl"))
    assert len(runs) == 5
    for run in runs:
        clicks = read_clicks([row["raw_response"] for row in read_lines(run)], "default")
        assert clicks.rivals is None
        assert not np.isnan(clicks.numbers).any()
