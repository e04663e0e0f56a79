import pandas as pd
import pytest
from json_lines import CASES, read_lines

from gui_eval import InputError, ScoreWarning, score_exact_match

pytestmark = pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")

OPTIONS = ["Home", "Settings", "Downloads", "History"]


def answers(replies, references, **keywords):
    return [s["answer"] for s in score_exact_match(replies, references, return_samples=True, **keywords)["samples"]]


@pytest.mark.parametrize(("parser", "key"), [("default", "answer"), ("mmbench", "mmbench_answer")])
@pytest.mark.parametrize("case", read_lines(CASES / "choices.jsonl"), ids=lambda case: ascii(case["reply"][:40]))
def test_model_labelled_cases(case, parser, key):
    # The official parser finds an F in a harness's failure text, which is no reply.
    expected = None if case["reply"].startswith("Failed to obtain") else case[key]
    assert answers([case["reply"]], [{"answer": "A", "options": case["options"]}], parser=parser) == [expected]


@pytest.mark.parametrize(
    "reference",
    [
        {"answer": "B", "options": OPTIONS},
        {"answer": " b", "options": tuple(OPTIONS)},
        {"answer": "Settings", "options": OPTIONS},
        {"answer": "B", "options": {"D": "History", "A": "Home", "B": "Settings", "C": "Downloads", "E": None}},
        {"answer": "B", "options": str(dict(zip("ABCD", OPTIONS, strict=True)))},
        {"answer": "B", **dict(zip("ABCD", OPTIONS, strict=True)), "E": float("nan")},
    ],
)
def test_every_way_of_giving_options(reference):
    result = score_exact_match(["Settings", "E"], pd.DataFrame([reference] * 2), return_samples=True)
    assert [sample["status"] for sample in result["samples"]] == ["correct", "unparsed"]


@pytest.mark.parametrize(
    ("reply", "gold", "correct"),
    [
        ("  wi-fi   Settings.", "Wi-Fi settings", True),
        ("ＡＢＣ", "abc", True),
        ("<think>Home?</think>Settings", "Settings", True),
        ("It is grey.\nAnswer: **Dark mode**", "dark mode", True),
        ("**Answer: Dark mode**", "dark mode", True),
        ('The answer is "btn_ok".', "btn_ok", True),
        ('{"answer": "btn_ok", "why": "it says OK"}', "btn_ok", True),
        ("The answer is \\boxed{42}.", 42, True),
        ("答案是：蓝牙。", "蓝牙", True),
        ("[12]", 12, True),
        ("It is <|begin_of_box|>Dark mode<|end_of_box|>.", "dark mode", True),
        (12.0, "12", True),
        ("Answer: yes", "Answer: yes", True),
        ("None", "None", True),
        ("15", "1.5", False),
        ("5", "-5", False),
        ("btnok", "btn_ok", False),
        ("C", "C++", False),
        ("Not Settings", "Settings", False),
        (None, "None", False),
        ("", "...", False),
    ],
)
def test_free_text(reply, gold, correct):
    assert score_exact_match([reply], [gold])["correct"] == correct


def test_options_weigh_within_a_cell_and_cells_by_their_size():
    def row(options, platform):
        return {"answer": "A", "options": list("uvwxyz")[:options], "platform": platform, "difficulty": "easy"}

    result = score_exact_match(["A", "B", "A"], [row(4, "os_web"), row(6, "os_web"), row(6, "os_ios")])
    assert result["by"]["platform"]["os_web"]["accuracy"] == 50
    assert result["by"]["platform/difficulty"]["os_web/easy"]["weighted_accuracy"] == pytest.approx(47.3684, abs=1e-4)
    assert result["weighted_accuracy"] == pytest.approx((2 * 47.3684 + 100) / 3, abs=1e-4)


def test_no_weighted_accuracy_without_options():
    assert "weighted_accuracy" not in score_exact_match(["A"], ["A"])
    result = score_exact_match(["A", "A"], [{"answer": "A", "options": OPTIONS}, "A"])
    assert "no weighted_accuracy" in result["warnings"][0]


@pytest.mark.parametrize(
    "reference",
    [
        None,
        "",
        ["A", "B"],
        {"answer": "E", "options": OPTIONS},
        {"answer": 1, "options": OPTIONS},
        {"answer": "A", "options": "x"},
    ],
)
def test_bad_references(reference):
    with pytest.raises(InputError, match="references, row 1"):
        score_exact_match(["A", "A"], ["A", reference])


@pytest.mark.parametrize(
    ("name", "count"), [("mmmu_pro_gpt4o_cot", 1662), ("mmmu_pro_gpt4o_direct", 1578), ("gaokao_gpt4", 420)]
)
def test_real_replies_are_read_as_stated(real_data, name, count):
    rows = [row for row in read_lines(real_data / "choices" / f"{name}.jsonl") if row["stated"]]
    read = answers(rows, rows)
    assert len(rows) == count
    assert sum(answer == row["stated"] for answer, row in zip(read, rows, strict=True)) == count


def test_the_official_parser_on_real_reasoning(real_data):
    rows = [
        row for row in read_lines(real_data / "choices" / "mmmu_pro_gpt4o_cot.jsonl") if row["stated"] in [*"ABCDEF"]
    ]
    result = score_exact_match([row["response"] for row in rows], [row["stated"] for row in rows], parser="mmbench")
    assert (result["correct"], result["total"]) == (798, 1130)


@pytest.mark.parametrize("name", ["mmmu_pro_gpt4o_cot", "mmmu_pro_gpt4o_direct", "gaokao_gpt4"])
def test_real_runs_get_no_warning(real_data, name):
    rows = read_lines(real_data / "choices" / f"{name}.jsonl")
    result = score_exact_match([row["response"] for row in rows], rows)
    assert result["warnings"] == []
    assert result["accuracy"] <= result["accuracy_upper_bound"] <= result["accuracy"] + 2


def sample_of(reply, answer="B", options=OPTIONS, **keywords):
    reference = {"answer": answer, "options": options}
    return score_exact_match([reply], [reference], return_samples=True, **keywords)["samples"][0]


@pytest.mark.parametrize("case", read_lines(CASES / "choices_hard.jsonl"), ids=lambda case: ascii(case["reply"][:40]))
def test_hard_cases_are_read_or_doubted(case):
    sample = sample_of(case["reply"], options=case["options"])
    if not case.get("or_doubted"):
        assert (sample["answer"], sample["ambiguous"]) == (case["answer"], False)
    assert sample["answer"] in (case["answer"], None) or sample["ambiguous"]


def test_the_upper_bound_counts_right_rivals():
    replies = [
        "B",
        "Answer: A. Sorry, I meant B.",
        "Answer: A. Sorry, I meant C.",
        "<think>Answer: B</think>A",
        "A or B",
    ]
    with pytest.warns(ScoreWarning, match="could be 40.00"):
        result = score_exact_match(replies, ["B"] * 5)
    assert (result["accuracy"], result["accuracy_upper_bound"], result["ambiguous"]) == (20, 40, 2)
    result = score_exact_match(["Answer: Save\nAnswer: Open", "Answer: save\nAnswer: Save"], ["Save"] * 2)
    assert (result["accuracy"], result["accuracy_upper_bound"], result["ambiguous"]) == (50, 100, 1)


def test_only_replies_that_could_not_be_read_are_a_finding():
    assert score_exact_match(["B", "Answer: A, C", "Answer: none of these"], ["B"] * 3)["warnings"] == []
    assert "1 of 3" in score_exact_match(["B", "Answer: A, C", "A gear."], ["B"] * 3)["warnings"][0]


@pytest.mark.parametrize(
    ("marked", "keywords"),
    [
        ("<think>Answer: B</think> Answer: **«B»**. B opens the panel, so tap it.", {}),
        ("«B». Settings\n\nOption B is a gear; option C is not.", {}),
        ("<think>Settings?</think><answer>**«settings»**</answer>", {}),
        ("答案：«Ｂ»", {}),
        ("the answer is «a».", {}),
        ("«C»learly the answer is B", {"parser": "mmbench"}),
        ("Dark mode is off.\nAnswer: `«Dark  Mode»`.", {"answer": "dark mode", "options": None}),
    ],
)
def test_spans(marked, keywords):
    span = sample_of(marked.replace("«", "").replace("»", ""), **keywords)["span"]
    assert span == [marked.index("«"), marked.index("»") - 1]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("B", None),
        ("C", "The reply chooses C, but the answer is B."),
        ("Answer: C. Sorry, I meant B.", "The reply chooses C, but the answer is B, which the reply also states."),
        ("A gear is shown.", "The reply gives no letter, nor the text of an option."),
        ("A or D", "The reply names A and D, and does not choose one letter."),
        ("答案：AC", "The reply names A and C, and does not choose one letter."),
        ("It cannot be B.", "The reply names B but does not settle on one option."),
        ("Answer: F", "The reply chooses F, which is not an option: the question has A, B, C and D."),
        ("<think>It is B", "The reply ends inside its reasoning."),
        ("", "The reply is empty."),
    ],
)
def test_reasons(reply, reason):
    assert sample_of(reply)["reason"] == reason


def test_the_reason_for_another_text():
    assert (
        sample_of("Answer: Open", "Save", None)["reason"] == "The reply's text 'open' differs from the answer 'save'."
    )


def test_a_function_as_parser():
    replies = ["pick=b", "pick=Settings", "pick=C", "pick=F", "no pick", None]
    result = score_exact_match(
        replies,
        [{"answer": "B", "options": OPTIONS}] * 6,
        parser=lambda reply: reply.partition("=")[2] or None,
        return_samples=True,
    )
    assert [sample["answer"] for sample in result["samples"]] == ["B", "B", "C", None, None, None]
    assert result["settings"]["parser"] == "function <lambda>"
    assert answers(["x"], ["12"], parser=lambda reply: 12) == ["12"]


@pytest.mark.parametrize("returned", [1, True, ["B"], (1, 2), "AB"])
def test_a_bad_return_value_names_its_row(returned):
    with pytest.raises(InputError, match=r"row 1: .*parser returned"):
        score_exact_match(["B", "?"], ["B", "B"], parser=lambda reply: returned if reply == "?" else reply)
