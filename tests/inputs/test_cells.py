import numpy as np
import pandas as pd
import pytest

from gui_eval import InputError, score_eqa, score_exact_match, score_grounding
from gui_eval.inputs.cells import to_key, to_numbers, to_structure


@pytest.mark.parametrize(
    "text",
    [
        "[np.float64(1.0), np.float64(2.0), np.int64(30), np.float32(40.0)]",
        "array([ 1.,  2., 30., 40.], dtype=float32)",
        "[ 1.  2. 30. 40.]",
        "tensor([ 1.,  2., 30., 40.], device='cuda:0', dtype=torch.float16)",
        "tensor([ 1.,  2., 30., 40.], grad_fn=<AddBackward0>)",
        "[tensor(1), tensor(2), tensor(30), tensor(40)]",
        "c(1, 2, 30, 40)",
        "c(1L, 2L, 30L, 40L)",
    ],
)
def test_printed_numbers(text):
    assert to_numbers(text) == [1, 2, 30, 40]
    assert score_grounding([(15, 20), (31, 20)], [{"bbox": text}] * 2)["correct"] == 1


@pytest.mark.parametrize("text", ["[1, 2, ..., 30, 40]", "c(1, NA, 30, 40)", "abc(1, 2, 30, 40)"])
def test_what_is_no_list_of_numbers(text):
    assert to_numbers(text) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("['Cut' 'Copy'\n \"it's\"]", ["Cut", "Copy", "it's"]),
        ("array(['Cut', 'a\\' \\'b'], dtype=object)", ["Cut", "a' 'b"]),
        ("[np.str_('Cut'), nan]", ["Cut", None]),
        ('c("Cut", NA)', ["Cut", None]),
        ("{'on': np.True_, 'at': (-1, np.int64(2))}", {"on": True, "at": (-1, 2)}),
        ("['a' 'b' ... 'z']", "['a' 'b' ... 'z']"),
        ("[open('x')]", "[open('x')]"),
        ("{**x}", "{**x}"),
    ],
)
def test_printed_structures(text, value):
    assert to_structure(text) == value


def test_printed_ids():
    assert [to_key(text) for text in ("np.int64(12)", "tensor(12)", "np.float64(12.0)", "f(12)")] == [
        *["12"] * 3,
        "f(12)",
    ]


def test_na_is_no_number_but_is_a_reply():
    rows = [{"bbox": [0, 0, 9, 9], "image_size": size} for size in ("NA", "<NA>", "[20, 20]")]
    assert score_grounding([(5, 5)] * 3, rows)["correct"] == 3
    assert score_exact_match(["NA"], ["NA"])["correct"] == 1
    episodes = [
        {"steps": "np.int64(3)", "success": "NA", "reward": "tensor(1.)"},
        {"steps": "5", "success": "np.False_"},
    ]
    assert (score_eqa(episodes)["correct"], score_eqa(episodes)["mean_steps"]) == (1, 4)


def test_a_frame_of_printed_points():
    printed = pd.Series([str([np.float64(512), np.float64(384)]), "tensor([512., 384.], device='cuda:0')"])
    assert score_grounding(printed, [[500, 374, 524, 394]] * 2)["correct"] == 2


@pytest.mark.parametrize(
    ("answers", "options", "letters"),
    [
        ([1], ["1", "2", "3"], None),
        ([2, 3], ["3", "2", "4"], None),
        ([1], ["Cut", "Copy"], None),
        ([42, 1], ["7", "1", "42"], ["C", "B"]),
        (["2", "ten"], ["2", "ten", "3"], ["A", "B"]),
    ],
)
def test_a_whole_number_is_an_options_text_only_if_it_can_be_no_position(answers, options, letters):
    rows = [{"answer": answer, "options": options} for answer in answers]
    if letters:
        assert score_exact_match(letters, rows)["accuracy"] == 100
    else:
        with pytest.raises(InputError, match=r"position.*letters|letter.*position"):
            score_exact_match(["A"] * len(rows), rows)
