"""Ordinary ways to lay a run out give the plain file's result."""

import json

import datasets
import pandas as pd
import pytest
from json_lines import write_lines

from gui_eval import InputError, score_actions, score_file, score_grounding

ROWS = [
    {"id": at, "platform": ("web", "ios")[at % 2], "bbox": [50 * at, 0, 50 * at + 20, 20], "image_size": [2000, 1000]}
    | {"response": f"({25 * at + 5}, {5 if at % 3 else 500})"}
    for at in range(24)
]


def figures(result):
    return result["correct"], result["total"], result["by"]["platform"], result["warnings"]


CLEAN = figures(score_grounding(ROWS, ROWS, model="qwen3-vl"))


def shards(folder):
    folder.mkdir()
    for at in range(12):
        write_lines(folder / f"part_{at}.jsonl", ROWS[2 * at : 2 * at + 2])


def partitioned(folder):
    pd.DataFrame(ROWS).to_parquet(folder, partition_cols=["platform"])


def saved(folder):
    datasets.Dataset.from_list(ROWS).class_encode_column("platform").save_to_disk(folder, num_shards=2)


def saved_with_its_split(folder):
    datasets.DatasetDict(test=datasets.Dataset.from_list(ROWS)).save_to_disk(folder)


@pytest.mark.parametrize("write", [shards, partitioned, saved, saved_with_its_split])
def test_a_folder_as_predictions_and_as_references(tmp_path, write):
    write(tmp_path / "run")
    replies = write_lines(tmp_path / "replies.jsonl", [{"id": row["id"], "response": row["response"]} for row in ROWS])
    assert figures(score_file(tmp_path / "run", model="qwen3-vl")) == CLEAN
    assert figures(score_file(replies, references=tmp_path / "run", model="qwen3-vl")) == CLEAN


def test_several_splits_need_one_named(tmp_path):
    rows = datasets.Dataset.from_list(ROWS)
    datasets.DatasetDict(train=rows, test=rows).save_to_disk(tmp_path / "run")
    with pytest.raises(InputError, match="splits test, train"):
        score_file(tmp_path / "run")


def test_rows_under_several_keys_are_labelled_by_them(tmp_path):
    nested = {name: {"icon": [row for row in ROWS if row["platform"] == name]} for name in ("web", "ios")}
    for document in (nested, {"model": "mine", "results": nested}):
        (tmp_path / "run.json").write_text(json.dumps(document))
        result = score_file(tmp_path / "run.json", model="qwen3-vl", by=["platform", "group_1"])
        assert (figures(result), result["by"]["group_1"]) == (CLEAN, CLEAN[2])


def nested(row):
    size = dict(zip(("width", "height"), row["image_size"], strict=True))
    return {
        "id": row["id"],
        "meta": {"platform": row["platform"]},
        "gold": {"bbox": row["bbox"]},
        "image_size": size,
    } | {"output": {"response": row["response"], "answer": [0, 0, 1, 1]}}


def test_the_dotted_columns_of_json_normalize(tmp_path):
    frame = pd.json_normalize(list(map(nested, ROWS)))
    frame.to_csv(tmp_path / "run.csv", index=False)
    assert figures(score_file(tmp_path / "run.csv", model="qwen3-vl")) == CLEAN
    assert figures(score_grounding(frame, frame, model="qwen3-vl")) == CLEAN


def test_flattened_actions(tmp_path):
    actions = [{"type": "click", "point": [5, 50]}, {"type": "type", "text": "tea"}, {"type": "back"}]
    rows = [{"action": action, "prediction": action, "image_size": [1080, 2400]} for action in actions]
    pd.json_normalize(rows).to_csv(tmp_path / "run.csv", index=False)
    assert score_file(tmp_path / "run.csv")["correct"] == 3


def test_a_size_by_name_in_a_csv_file(tmp_path):
    rows = [row | {"image_size": {"height": 1000, "width": 2000}} for row in ROWS]
    pd.DataFrame(rows).to_csv(tmp_path / "run.csv", index=False)
    assert figures(score_file(tmp_path / "run.csv", model="qwen3-vl")) == CLEAN
    assert score_grounding(ROWS, ROWS, {"height": 1000, "width": 2000}, "qwen3-vl")["correct"] == CLEAN[0]


def test_a_misspelt_key_of_a_gold_action_is_refused():
    gold = {"type": "click", "point": [5, 5], "bboxes": [[0, 0, 9, 9]]}
    with pytest.raises(InputError, match="unknown key 'bboxes'"):
        score_actions(["click(5, 5)"], [{"action": gold}], (100, 100))
