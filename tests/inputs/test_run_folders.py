import json

import pytest
from json_lines import write_lines

from gui_eval import InputError
from gui_eval.workflows import score_file


def task(folder, result=None, steps=None):
    folder.mkdir(parents=True)
    if result is not None:
        (folder / "result.txt").write_text(result)
    if steps is not None:
        write_lines(folder / "traj.jsonl", [{"Error": "x"} if n is None else {"step_num": n} for n in steps])


def outcomes(path, gold=None):
    result = score_file(path, references=gold, return_samples=True)
    return [(sample["id"], sample["status"], sample["steps"]) for sample in result["samples"]]


def test_osworld(tmp_path):
    model = tmp_path / "pyautogui" / "screenshot" / "model"
    task(model / "calc" / "a", "1.0\n", [0, "1", 2.0, 2, 2, None])
    task(model / "calc" / "b", "0\n", [None])
    task(model / "calc" / "c", None, [1])
    task(model / "gimp" / "d")
    task(model / "gimp" / "e", "", [1])
    task(model / "summary")
    assert outcomes(tmp_path) == [
        ("calc/a", "correct", 2),
        ("calc/b", "failed", 0),
        ("calc/c", "missing", 50),
        ("gimp/d", "missing", 50),
        ("gimp/e", "missing", 50),
    ]


def test_macosarena_joined_to_its_tasks(tmp_path):
    task(tmp_path / "clock" / "1", json.dumps({"completed": True, "steps_used": 4}))
    task(tmp_path / "notes" / "notes_1", json.dumps({"completed": False, "steps_used": 7}))
    gold = [{"id": f"os_mac/{app}/1.json", "task_id": f"{app}_1"} for app in ("clock", "finder", "notes")]
    assert outcomes(tmp_path, gold) == [
        ("os_mac/clock/1.json", "correct", 4),
        ("os_mac/finder/1.json", "missing", 50),
        ("os_mac/notes/1.json", "failed", 7),
    ]
    task(tmp_path / "mail" / "1", json.dumps({"completed": True, "steps_used": 4}))
    with pytest.raises(InputError, match="id is 'mail/1'"):
        outcomes(tmp_path, gold)


def test_a_result_without_a_trajectory_counts_and_is_charged_the_limit(tmp_path):
    task(tmp_path / "calc" / "a", "1", [1, 2])
    task(tmp_path / "calc" / "b", "1")
    task(tmp_path / "calc" / "c", "0")
    result = score_file(tmp_path, max_steps=15, return_samples=True)
    assert [(row["status"], row["steps"]) for row in result["samples"]] == [
        ("correct", 2),
        ("correct", 15),
        ("failed", 15),
    ]
    assert "2 of 3 tasks have a result but no trajectory" in result["warnings"][0]


def test_a_blank_row_of_an_export_is_a_crash(tmp_path):
    (tmp_path / "run.csv").write_text("task_template,is_successful,episode_length\nA,1.0,3.0\nB,,\nC,NaN,nan\n")
    assert outcomes(tmp_path / "run.csv") == [("A", "correct", 3), ("B", "missing", 50), ("C", "missing", 50)]


@pytest.mark.parametrize(
    ("result", "steps", "message"),
    [
        ("done", [1], "reward is 'done'"),
        ("1", ["x"], "whole number"),
        ("1", [], "has no line with a `step_num` or a `step`"),
        ("{}", None, "lacks"),
    ],
)
def test_bad_folders(tmp_path, result, steps, message):
    task(tmp_path / "calc" / "a", result, steps)
    with pytest.raises(InputError, match=message):
        outcomes(tmp_path)


def test_a_folder_without_a_run(tmp_path):
    with pytest.raises(InputError, match=r"holds no table, and no result\.txt"):
        outcomes(tmp_path)
