"""Rotated questions: asked by `run`, and read from VLMEvalKit's files."""

import csv
import re

import pytest
from loopback_model import refusal
from PIL import Image

from gui_eval.benchmarks.builtin import CONFIGS
from gui_eval.benchmarks.loading import make_builder
from gui_eval.sample import FOLDER
from gui_eval.tasks.exact_match.rotations import later_rounds

ROWS = [
    row | {"options": dict(zip("ABCDEF", row["options"], strict=False))}
    for row in make_builder(CONFIGS["mmbench_gui:l1"], data_dir=FOLDER, images=False).tables()["test"].to_pylist()
]
MILLION = 1_000_000


def options_in(request):
    return dict(re.findall(r"^([A-F])\. (.*)$", request.text, re.MULTILINE))


def knowing(request):
    [row] = (row for row in ROWS if row["question"] in request.text)
    [letter] = (letter for letter, text in options_in(request).items() if text == row["options"][row["answer"]])
    return letter


@pytest.mark.parametrize(
    ("texts", "count"),
    [
        (["Cut", "Copy", "Paste"], 2),
        (["Cut", "Copy", "Both A and B"], 0),
        (["剪切", "复制", "A和B"], 0),
        (["Cut", "B", "Paste"], 0),
        (["A menu", "A button", "Drive C or D"], 0),
        (["A menu", "A button", "Ctrl+X or Ctrl+V"], 2),
    ],
)
def test_which_questions_are_rotated(texts, count):
    assert len(later_rounds("ABCD", texts)) == count


def test_each_option_moves_towards_the_front(run, model):
    run("--circular", "--limit", 1, "--concurrency", 1, dataset="mmbench_gui:l1")
    texts = list(ROWS[0]["options"].values())
    assert [options_in(request)["A"] for request in model.requests] == texts
    assert list(options_in(model.requests[1]).values()) == [*texts[1:], texts[0]]


def test_a_model_that_knows_keeps_its_score_and_a_habit_loses_it(run, score, model):
    known = [row["question"] for row in ROWS[:6]]
    model.answer = lambda request: knowing(request) if any(text in request.text for text in known) else "A"
    outcome = run("--circular", dataset="mmbench_gui:l1")
    lucky = [row["answer"] for row in ROWS[6:]].count("A")
    assert lucky
    assert (outcome.result["correct"], outcome.result["total"]) == (6 + lucky, 24)
    assert (outcome.result["circular_accuracy"], outcome.result["warnings"]) == (25, [])
    assert "|circular:true|" in outcome.result["signature"]
    assert score("--data-dir", FOLDER).result | {"reused": 0} == outcome.result


def test_a_failed_rotation_is_wrong_until_it_is_asked_again(run, model):
    model.answer = lambda request: refusal(400) if request.number == 1 else knowing(request)
    flags = ["--circular", "--limit", 2, "--concurrency", 1]
    outcome = run(*flags, dataset="mmbench_gui:l1")
    assert (outcome.result["accuracy"], outcome.result["circular_accuracy"]) == (100, 50)
    assert "1 questions lack a reply to some rotation" in outcome.err
    asked = len(model.requests)
    assert (run(*flags, dataset="mmbench_gui:l1").result["circular_accuracy"], len(model.requests)) == (100, asked + 1)


def kits_rows():
    """Every reply is right, but for one rotation of the first question and the original of the second."""
    for row in ROWS:
        letters, texts = zip(*row["options"].items(), strict=True)
        for turns in range(len(texts)):
            options = {letters[(place - turns) % len(texts)]: text for place, text in enumerate(texts)}
            right = letters[(letters.index(row["answer"]) - turns) % len(texts)]
            is_wrong = (row, turns) in ((ROWS[0], 2), (ROWS[1], 0))
            said = next(letter for letter in letters if (letter != right) == is_wrong)
            index = row["index"] + turns * MILLION
            yield {"index": index, "question": row["question"], **options, "answer": right, "prediction": said}


def write(path, rows, names=("index", "question", *"ABCDEF", "answer", "prediction")):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, names, delimiter="\t", extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.mark.parametrize("gold", ["own", "dataset", "bare with dataset", "bare with rotated references"])
def test_vlmevalkits_rotated_files(score, tmp_path, gold):
    rows = list(kits_rows())[::-1]
    whole = write(tmp_path / "whole.tsv", rows)
    file = write(tmp_path / "bare.tsv", rows, ("index", "prediction")) if "bare" in gold else whole
    flags = ["--dataset", "mmbench_gui:l1", "--data-dir", FOLDER] if "dataset" in gold else []
    result = score(*flags, *(["--references", whole] if "references" in gold else []), files=[file]).result
    assert (result["correct"], result["total"], result["warnings"]) == (23, 24, [])
    assert result["circular_accuracy"] == pytest.approx(100 * 22 / 24)


def test_a_cut_file_does_not_raise_the_circular_score(score, tmp_path):
    rows = [row for row in kits_rows() if row["index"] != ROWS[0]["index"] + 2 * MILLION]
    outcome = score(files=[write(tmp_path / "cut.tsv", rows)])
    assert (outcome.result["circular_accuracy"], "lack a reply" in outcome.err) == (pytest.approx(100 * 22 / 24), True)


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda rows: rows[1:], "no question of that id"), (lambda rows: [*rows, rows[1]], "repeated")],
)
def test_a_damaged_file_is_refused(score, tmp_path, change, message):
    outcome = score(files=[write(tmp_path / "bad.tsv", change(list(kits_rows())))])
    assert (outcome.status, message in outcome.err) == (2, True)


@pytest.mark.parametrize("second", [("x", "y"), ("u", "v")])
def test_large_ids_of_other_questions_are_no_rotations(score, tmp_path, second):
    rows = [
        {"index": index, "A": first, "B": other, "answer": "A", "prediction": "A"}
        for index, (first, other) in ((5, ("x", "y")), (MILLION + 5, second))
    ]
    result = score(files=[write(tmp_path / "large.tsv", rows)]).result
    assert (result["total"], "circular_accuracy" in result) == (2, False)


def test_own_questions_whose_first_request_failed(run, score, model, tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "a.png")
    rows = [{"image_path": "a.png", "question": text, "A": "x", "B": "y", "answer": "A"} for text in ("One?", "Two?")]
    references = write(tmp_path / "rows.tsv", rows, list(rows[0]))
    model.answer = lambda request: ["A", "B", refusal(400), "B"][request.number]
    result = run("--references", references, "--circular", "--concurrency", 1, dataset="").result
    assert result["circular_accuracy"] == score("--references", references).result["circular_accuracy"] == 50
    assert [score().result[key] for key in ("accuracy", "missing", "complete")] == [50, 1, False]
