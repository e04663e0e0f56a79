"""The command on real models' runs, as their own tools wrote them."""

import json
import shutil

import pandas as pd
import pytest
from json_lines import read_lines, write_lines

import gui_eval


@pytest.fixture
def l2(real_data):
    return real_data / "mmbench_gui" / "l2_mai_ui_8b.jsonl"


@pytest.fixture
def dataset(real_data):
    return ["--dataset", "mmbench_gui:l2", "--data-dir", real_data / "mmbench_gui", "--model", "mai-ui"]


@pytest.fixture
def answered(l2):
    """The official annotations, each with its reply."""
    replies = {row["id"]: row["raw_response"] for row in read_lines(l2)}
    annotations = json.loads((l2.parent / "L2_annotations.json").read_text(encoding="utf-8"))
    return [row | {"prediction": replies[row["index"]]} for row in annotations]


def lmms_eval(rows):
    return [
        {"doc_id": at, "target": str(row["bbox"]), "filtered_resps": [row["prediction"]]} for at, row in enumerate(rows)
    ]


def test_l2_against_its_own_gold_and_the_data_set(command, l2, dataset):
    assert "88.76 (3,190 of 3,594)" in command("score", l2, "--model", "mai-ui").out
    samples = command.json("score", l2, *dataset, "--return-samples")["samples"]
    assert {s["id"]: s["correct"] for s in samples} == {
        row["id"]: row["correctness"] == "correct" for row in read_lines(l2)
    }


def test_l2_without_a_model(command, l2):
    outcome = command("score", l2)
    assert ("(3,190 of 3,594)" in outcome.out, "prediction_scale:1000" in outcome.out) == (True, True)
    assert ("inferred from the run: --prediction-scale 1000" in outcome.err, "warning" in outcome.err) == (True, False)
    outcome = command("score", l2, "--prediction-scale", "pixel")
    assert ("(27 of 3,594)" in outcome.out, "--prediction-scale 1000 would give 88.76" in outcome.err) == (True, True)


def test_l2_as_vlmevalkit_saves_it(command, answered, dataset, tmp_path):
    frame = pd.DataFrame(answered).rename(columns={"instruction": "question"}).astype({"bbox": str, "image_size": str})
    frame.to_excel(tmp_path / "run.xlsx", index=False)
    assert command.json("score", tmp_path / "run.xlsx", "--model", "mai-ui")["correct"] == 3190
    assert command.json("score", tmp_path / "run.xlsx", *dataset)["correct"] == 3190


def test_l2_as_lmms_eval_saves_it(command, answered, dataset, tmp_path):
    rows = lmms_eval(answered)
    assert command.json("score", write_lines(tmp_path / "all.jsonl", rows[::-1]), *dataset)["correct"] == 3190
    result = command.json("score", write_lines(tmp_path / "cut.jsonl", rows[:500] + rows[600:]), *dataset)
    assert (result["missing"], result["total"]) == (100, 3594)


def test_doc_id_is_a_position_within_the_config(command, answered, dataset, tmp_path):
    path = write_lines(
        tmp_path / "run.jsonl", lmms_eval([row for row in answered if row["grounding_type"] == "advanced"])
    )
    assert "disagrees" in command.refusal("score", path, *dataset)
    assert command.json("score", path, *dataset, "--dataset", "mmbench_gui:l2_advanced")["correct"] == 1523


def test_an_lmms_eval_log_in_which_only_some_rows_have_resps(command, answered, dataset, tmp_path):
    rows = lmms_eval(answered)
    rows[::40] = [row | {"resps": [row["filtered_resps"]]} for row in rows[::40]]
    result = command.json("score", write_lines(tmp_path / "run.jsonl", rows), *dataset)
    assert (result["correct"], result["warnings"]) == (3190, [])


def test_l2_after_pandas(command, l2, dataset, tmp_path):
    replies = pd.DataFrame(read_lines(l2))[["id", "raw_response"]]
    gold = gui_eval.load_dataset("mmbench_gui", "l2", split="test", data_dir=l2.parent, images=False)
    by_id = replies.set_index("id")["raw_response"]
    forms = replies.reset_index(), replies.sort_values("id").reset_index(), replies.rename(columns={"id": "idx"})
    for form in (*forms, by_id, by_id.rename_axis(None)):
        assert gui_eval.score_grounding(form, gold, model="mai-ui")["correct"] == 3190
        form.to_csv(tmp_path / "run.csv")
        assert command.json("score", tmp_path / "run.csv", *dataset)["correct"] == 3190


def test_our_own_samples_score_as_the_run_did(command, l2, real_data, dataset, tmp_path):
    command.json("score", l2, *dataset, "--samples", tmp_path / "l2.csv")
    assert command.json("score", tmp_path / "l2.csv", *dataset)["correct"] == 3190
    first = command.json("score", real_data / "choices" / "gaokao_gpt4.jsonl", "--samples", tmp_path / "l1.jsonl")
    assert command.json("score", tmp_path / "l1.jsonl")["correct"] == first["correct"] < first["total"]


def test_shards_are_pooled_and_runs_are_not(command, l2, tmp_path):
    rows = [{name: cell for name, cell in row.items() if name != "id"} for row in read_lines(l2)]
    shards = [write_lines(tmp_path / f"{n}.jsonl", rows[n::4]) for n in range(4)]
    assert command.json("score", *shards, "--model", "mai-ui")["correct"] == 3190
    runs = [
        write_lines(tmp_path / f"{n}.jsonl", [row | {"raw_response": f"({n}, 5)"} for row in rows]) for n in range(4)
    ]
    assert "gui-eval compare" in command.refusal("score", *runs, "--model", "mai-ui")


LOGS = [
    ("screenspot/v2_mai_ui_8b.jsonl", "screenspot:v2", 1207, 1272),
    ("screenspot_pro/mai_ui_8b_server.jsonl", "screenspot_pro:en", 1060, 1581),
    ("screenspot_pro/mai_ui_8b_local.json", "screenspot_pro:en", 1046, 1581),
    ("osworld_g/mai_ui_8b.jsonl", "osworld_g:original", 359, 564),
    ("osworld_g/mai_ui_8b_refined.jsonl", "osworld_g:refined", 404, 564),
    ("mmbench_gui/l2_mai_ui_8b.jsonl", "mmbench_gui:l2", 3190, 3594),
]


@pytest.mark.parametrize(("name", "config", "correct", "total"), LOGS)
def test_a_public_log_against_its_data_set(command, real_data, tmp_path, name, config, correct, total):
    log = real_data / name
    flags = ["--dataset", config, "--data-dir", log.parent, "--model", "mai-ui"]
    result = command.json("score", log, *flags)
    assert (result["correct"], result["total"], result["missing"], result["benchmark"]) == (correct, total, 0, config)
    # OSWorld-G's logs were judged against damaged polygons.
    assert ["correctness" in warning for warning in result["warnings"]] == [True] * config.startswith("osworld_g")

    rows = read_lines(log) if log.suffix == ".jsonl" else json.loads(log.read_text(encoding="utf-8"))["details"]
    renumbered = write_lines(tmp_path / "own_ids.jsonl", [row | {"id": at} for at, row in enumerate(rows[::-1])])
    assert command.json("score", renumbered, *flags)["correct"] == correct
    rest = [{name: cell for name, cell in row.items() if name != "id"} for row in rows[100:]]
    result = command.json("score", write_lines(tmp_path / "cut.jsonl", rest), *flags)
    assert (result["missing"], result["total"]) == (100, total)


def test_a_log_against_the_other_config_is_refused(command, real_data):
    folder = real_data / "osworld_g"
    flags = ["--dataset", "osworld_g:original", "--data-dir", folder, "--model", "mai-ui"]
    assert "disagrees" in command.refusal("score", folder / "mai_ui_8b_refined.jsonl", *flags)


@pytest.mark.parametrize(
    ("name", "references", "correct"),
    [
        ("screenspot/v2_mai_ui_8b.jsonl", "screenspot_*_v2.json", 1207),
        ("screenspot_pro/mai_ui_8b_local.json", "annotations/*", 1046),
        ("osworld_g/mai_ui_8b.jsonl", "OSWorld-G.json", 359),
        ("osworld_g/mai_ui_8b_refined.jsonl", "OSWorld-G_refined.json", 404),
    ],
)
def test_a_benchmarks_own_files_as_references(command, real_data, tmp_path, name, references, correct):
    for file in (real_data / name).parent.glob(references):
        shutil.copy(file, tmp_path)
    assert command.json("score", real_data / name, "--references", tmp_path, "--model", "mai-ui")["correct"] == correct


def test_screenspot_pro(command, real_data):
    server, local = (real_data / "screenspot_pro" / f"mai_ui_8b_{name}" for name in ("server.jsonl", "local.json"))
    assert command.json("score", server, "--model", "mai-ui")["correct"] == 1060
    assert command.json("score", local, "--model", "mai-ui", "--references", server)["correct"] == 1046
    assert command.json("score", local, "--prediction-column", "pred")["correct"] == 1046
    assert "the image size is needed" in command.refusal("score", local, "--model", "mai-ui")
    result = command.json("compare", server, local, "--model", "mai-ui")
    assert (result["only_a"], result["only_b"], round(result["p_value"], 4)) == (46, 32, 0.1405)
    assert result["difference"] == pytest.approx(100 * 14 / 1581)
    assert command.json("compare", local, server, "--prediction-column", "pred")["only_b"] == 46


@pytest.mark.parametrize(
    ("name", "steps", "eqa"), [("a", 50, 23.3034), ("a", 15, 14.7388), ("b", 50, 24.923), ("b", 15, 16.4769)]
)
def test_androidworld(command, real_data, name, steps, eqa):
    result = command.json("score", real_data / "episodes" / f"androidworld_{name}.csv", "--max-steps", steps)
    assert round(result["eqa"], 4) == eqa


def test_osworld(command, real_data):
    parent = real_data / "episodes" / "osworld"
    for folders in ([parent], sorted(parent.iterdir())):
        samples = command.json("score", *folders, "--return-samples")["samples"]
        assert [(s["status"], s["steps"]) for s in samples] == [("failed", 15), ("missing", 50), ("failed", 15)]
