import pytest
from json_lines import write_lines

from gui_eval import InputError
from gui_eval.workflows import score_file

TRIANGLE = [0, 0, 40, 0, 0, 40]


@pytest.fixture
def run(tmp_path):
    def scored(*shards, gold=None, **flags):
        paths = [write_lines(tmp_path / f"{at}.jsonl", rows) for at, rows in enumerate(shards)]
        references = gold and write_lines(tmp_path / "gold.jsonl", gold)
        return score_file(paths, references=references, return_samples=True, **flags)

    return scored


@pytest.mark.parametrize(
    "question",
    [
        lambda n, model: {"id": n, "answer": "A", "prediction": model},
        lambda n, model: {"doc_id": n, "target": "A", "resps": model},
        lambda n, model: {
            "id": f"{model}{n}",
            "image": f"{model}/{n}.png",
            "question": "?",
            "answer": "A",
            "pred": model,
        },
        lambda n, model: {"bbox": [n, n, 50, 50], "prediction": model},
        lambda n, model: {"answer": "ABC"[n % 3], "prediction": model},
        lambda n, model: {"id": n, "steps": 3, "success": model == "A"},
    ],
)
def test_files_that_ask_the_same_questions_are_runs(run, question):
    with pytest.raises(InputError, match=r"1\.jsonl: its questions are repeated from .*0\.jsonl.*compare"):
        run(*([question(n, model) for n in range(12)] for model in "AB"))
    shards = [question(n, "A") for n in range(12)], [question(n, "B") for n in range(13, 25)]
    assert run(*shards)["total"] == 24


def test_unlike_shards_carry_every_shape_of_gold(run):
    first = [{"id": 0, "polygon": TRIANGLE, "pred": [5, 5]}, {"id": 1, "polygon": TRIANGLE, "pred": [35, 35]}]
    second = [{"Index": 2, "gt_bbox": None, "box_type": "refusal", "reply": "(-1, -1)"}]
    third = [{"id": 3, "answer": [[0, 0], [40, 0], [0, 40]], "response": "(5, 5)"}]
    assert [sample["correct"] for sample in run(first, second, third)["samples"]] == [True, False, True, True]
    assert run(third)["metric"] == "gui_grounding"


def test_a_named_column_holds_in_every_shard(run):
    rows = [{"id": n, "gt_bbox": [50, 50, 60, 60], "area": [0, 0, 9, 9], "reply": "(5, 5)"} for n in range(2)]
    for second in (rows[1], rows[1] | {"note": "x"}):
        assert run(rows[:1], [second], reference_column="area")["accuracy"] == 100


def test_a_key_of_several_columns(run):
    gold = [{"app": app, "n": n, "answer": letter} for app, n, letter in ("x1A", "x2B", "y1C")]
    replies = [{"App": row["app"], "n": float(row["n"]), "prediction": row["answer"]} for row in gold[::-1]]
    for result in (run(replies, gold=gold), run(replies, gold=gold, id_column="app,n")):
        assert (result["accuracy"], result["reading"]["pairing"]) == (100, "App,n=app,n")


def test_rivals_are_seen_in_unlike_shards_too(run):
    row = {"answer": "A", "prediction": "A", "response": "B"}
    with pytest.raises(InputError, match="`response` could be too"):
        run([row | {"id": 0}], [row | {"id": 1, "seconds": 2}])


@pytest.mark.parametrize(("model", "limit"), [("Qwen/Qwen2.5-VL-7B-Instruct", 1003520), ("ui-tars-1.5", 12845056)])
def test_a_model_that_finds_the_stored_preset_keeps_the_stored_limit(run, model, limit):
    stored = {"gui_eval_replies": 1, "model": "qwen2.5-vl", "max_pixels": 1003520}
    row = stored | {"id": 0, "prediction": "(5, 5)", "bbox": [0, 0, 20, 20], "image_size": [1920, 1080]}
    assert run([row], model=model)["settings"]["resize"].endswith(f",{limit})")
