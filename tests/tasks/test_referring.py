import pytest
from hypothesis import given
from hypothesis import strategies as st

from gui_eval import InputError, score_referring
from gui_eval.tasks.referring.judge import longest_common_substring


@pytest.mark.parametrize(
    ("reply", "description", "expected"),
    [
        # accuracy, containment, exact match, character F1, LCS ratio
        ("搜索按钮", "搜索按钮", (100, 100, 100, 100, 100)),
        ("返回按钮", "搜索按钮", (100, 0, 0, 50, 50)),
        (" 搜索\n", "搜索按钮 ", (100, 100, 0, 200 / 3, 50)),
        ("这是搜索按钮", "搜索按钮", (100, 100, 0, 80, 100)),
        ("<think>搜索</think>返回", "搜索按钮", (0, 0, 0, 0, 0)),
        ("ＷＩＦＩ 开关！", "Wi-Fi开关", (100, 0, 100, 100, 200 / 7)),
        ("OK", "ok", (0, 0, 100, 100, 0)),
        ("aab", "abb", (100, 0, 0, 200 / 3, 200 / 3)),
        ("+", "-", (0, 0, 0, 0, 0)),
        ("?", "…", (0, 0, 0, 0, 0)),
        ("…", "…", (100, 100, 100, 100, 100)),
        ("", "搜索", (0, 0, 0, 0, 0)),
        ("  ", "a b", (0, 0, 0, 0, 0)),
        (None, "None", (0, 0, 0, 0, 0)),
        ("ab" * 40, "a" * 80, (100, 0, 0, 50, 1.25)),
    ],
)
def test_scores(reply, description, expected):
    result = score_referring([reply], [description])
    keys = ("accuracy", "containment_accuracy", "exact_match", "char_f1", "mean_lcs_ratio")
    assert tuple(result[key] for key in keys) == pytest.approx(expected)


def test_the_baseline_is_what_the_best_character_scores():
    descriptions = ["搜索 按钮", "返回 按钮", "头 像像像", "a b"]
    assert score_referring(["x"] * 4, descriptions)["constant_baseline"] == 50
    assert score_referring(["按"] * 4, descriptions)["accuracy"] == 50


@pytest.mark.parametrize("description", [None, " ", ["a", "b"], {"bbox": [0, 0, 1, 1]}])
def test_bad_references(description):
    with pytest.raises(InputError, match="row 1"):
        score_referring(["a", "a"], ["a", description])


@given(st.text("ab按 ", max_size=14), st.text("ab按 ", max_size=14))
def test_longest_common_substring_against_brute_force(first, second):
    pieces = (first[start:end] for start in range(len(first) + 1) for end in range(start, len(first) + 1))
    shared = longest_common_substring(first, second)
    assert shared in first
    assert shared in second
    assert len(shared) == max(len(piece) for piece in pieces if piece in second)


@pytest.mark.parametrize(
    ("reply", "description", "span", "reason"),
    [
        ("<think>按钮</think>返回按钮", "搜索按钮", [19, 21], "shares '按钮' with the description"),
        ("按键", "按钮", [0, 1], "shares '按' with the description, and one character is enough"),
        ("我不知道。", "点击搜索。", [4, 5], "shares only '。' with the description, but punctuation and spaces count"),
        ("ok", "OK", None, "shares no character with the description: case and width count, so 'ok' does not match"),
        ("ok.", "OK.", [2, 3], "shares only '.' with the description, but punctuation and spaces count"),
        ("返回", "搜索", None, "shares no character with the description"),
        ("<think>搜索", "搜索", None, "ends inside its reasoning"),
    ],
)
def test_a_sample_says_what_was_shared(reply, description, span, reason):
    (sample,) = score_referring([reply], [description], return_samples=True)["samples"]
    assert (sample["span"], sample["reason"]) == (span, f"The reply {reason}.")
