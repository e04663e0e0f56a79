"""A failed request is no answer, and a run that lacks one says so wherever its number goes."""

import json

import pytest
from json_lines import write_lines
from loopback_model import completion, refusal
from PIL import Image

from gui_eval import InputError, ScoreWarning, compare, evaluate_model, score_exact_match
from gui_eval.cli.main import main
from gui_eval.sample import FOLDER


@pytest.fixture
def ask(run, tmp_path):
    """Forty questions, each of whose text is its number and whose answer is A."""
    Image.new("RGB", (9, 9)).save(tmp_path / "a.png")
    rows = [
        {"id": at, "image_path": "a.png", "question": f"#{at}#", "options": ["x", "y"], "answer": "A"}
        for at in range(40)
    ]
    references = write_lines(tmp_path / "rows.jsonl", rows)
    return lambda *flags: run("--references", references, "--retries", 0, "--concurrency", 1, *flags, dataset="")


@pytest.fixture
def shell(capsys):
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def number_of(request):
    return int(request.text.split("#")[1])


def test_one_file_has_one_figure(ask, score, shell, model, output, tmp_path):
    model.answer = lambda request: refusal(500) if number_of(request) % 4 == 1 else "A"
    asked = ask()
    assert asked.status == 1
    for result in (asked.result, score().result, score("--references", tmp_path / "rows.jsonl").result):
        assert [result[key] for key in ("accuracy", "total", "missing", "complete")] == [75, 40, 10, False]
    assert "Incomplete" in shell("score", output)[1].splitlines()[0]
    for style in ("text", "csv", "markdown", "latex"):
        table = shell("table", output, "--format", style)[1]
        assert ("75.00" in table, "100.00" in table, "Incomplete" in table) == (True, False, True), style
    status, _, error = shell("score", output, "--eval-results", tmp_path / "hub.yaml", "--eval-task", "org/set:task")
    assert (status, "ncomplete" in error, (tmp_path / "hub.yaml").exists()) == (2, True, False)

    model.answer = lambda request: "A"
    finished = ask().result
    assert (finished["accuracy"], finished["complete"], finished["reused"]) == (100, True, 30)


def test_a_limited_run_is_compared_only_on_its_rows(ask, shell, model, tmp_path):
    """The first rows are the easy ones, so the part's own score flatters."""
    model.answer = lambda request: "A" if number_of(request) < 20 else "B"
    whole, part = tmp_path / "whole.jsonl", tmp_path / "part.jsonl"
    ask("--output", whole)
    limited = ask("--output", part, "--limit", 20).result
    assert (limited["accuracy"], limited["complete"], limited["settings"]["part"]) == (100, True, True)
    status, _, error = shell("compare", whole, part)
    assert (status, "--only-predicted" in error) == (2, True)
    comparison = json.loads(shell("compare", whole, part, "--only-predicted", "--json")[1])
    assert (comparison["difference"], comparison["total"], comparison["p_value"]) == (0, 20, 1)


@pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")
def test_python_compares_an_incomplete_run_only_on_request():
    gold = dict.fromkeys("abcd", "A")
    runs = [score_exact_match(replies, gold, return_samples=True) for replies in (gold, {"a": "A", "b": "B"})]
    with pytest.raises(InputError, match="only_predicted"):
        compare(*runs)
    assert [compare(*runs, only_predicted=True)[key] for key in ("difference", "total")] == [50, 2]


def test_null_content_is_asked_again_but_a_cut_off_reply_is_the_models(ask, model):
    replies = {1: completion(None), 2: completion(None, "length"), 3: completion("The answer", "length")}
    model.answer = lambda request: replies.get(number_of(request), "A")
    first = ask("--limit", 4).result
    assert (first["correct"], first["missing"], first["unparsed"]) == (1, 1, 2)
    model.requests.clear()
    model.answer = lambda request: "A"
    assert ask("--limit", 4).result["complete"]
    assert list(map(number_of, model.requests)) == [1]


def test_none_from_generate_is_asked_again(output):
    asked = []

    def generate(conversations):
        first = len(asked)
        asked.extend(conversations)
        return [None if at == 2 else "A" for at in range(first, len(asked))]

    with pytest.warns(ScoreWarning):
        result = evaluate_model(generate, "mmbench_gui:l1", output, data_dir=FOLDER)
    assert (result["missing"], result["complete"]) == (1, False)
    assert evaluate_model(generate, "mmbench_gui:l1", output, data_dir=FOLDER)["complete"]
    assert len(asked) == 25


def test_a_row_that_is_refused_for_its_content_is_the_models_failure(ask, model):
    model.answer = lambda request: refusal(400, "content_filter") if number_of(request) == 1 else "A"
    outcome = ask("--limit", 4)
    assert (outcome.status, outcome.result["accuracy"], outcome.result["complete"]) == (0, 75, True)


@pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")
@pytest.mark.parametrize(
    ("row", "missing"),
    [
        ({"prediction": None, "error": "429 Too Many Requests"}, 1),
        ({"prediction": "Failed to obtain answer via API."}, 1),
        ({"prediction": "[LMMS_EVAL_REQUEST_FAILED] timeout"}, 1),
        ({"prediction": None, "error": "400 content_filter"}, 0),
        ({"prediction": "B", "error": "retried once"}, 0),
        ({"prediction": ""}, 0),
    ],
)
def test_what_other_tools_write_for_a_failure(row, missing):
    result = score_exact_match([{"prediction": "A"}, row], ["A", "A"])
    assert (result["accuracy"], result["missing"], result["complete"]) == (50, missing, not missing)
