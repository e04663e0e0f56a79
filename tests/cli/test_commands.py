"""compare, demo, models and register."""

import json
import os
import subprocess
import sys

from gui_eval.sample import FOLDER

SCRIPTED = FOLDER / "scripted"


def test_compare_two_models(command):
    intended = json.loads((SCRIPTED / "intended.json").read_text())
    a, b = (set(intended[name]) for name in ("l2_mai-ui.jsonl", "l2_gemini-2.5.jsonl"))
    arguments = ["compare", SCRIPTED / "l2_mai-ui.jsonl", SCRIPTED / "l2_gemini-2.5.jsonl", "--model", "mai-ui"]
    arguments += ["--model-b", "gemini-2.5", "--dataset", "mmbench_gui:l2", "--data-dir", FOLDER / "mmbench_gui"]
    result = command.json(*arguments)
    assert (result["only_a"], result["only_b"]) == (len(a - b), len(b - a))
    assert {flip["id"] for flip in result["flipped"]} == a ^ b
    assert f"only A right {len(a - b)}, only B right {len(b - a)}" in command(*arguments).out


def test_compare_episodes_when_one_run_lost_a_task(command, tmp_path):
    (tmp_path / "a.csv").write_text("id,reward,steps\nx,1,3\ny,1,3\n")
    (tmp_path / "b.csv").write_text("id,reward,steps\ny,1,9\n")
    assert "--only-predicted" in command("compare", tmp_path / "b.csv", tmp_path / "a.csv").err
    result = command.json("compare", tmp_path / "b.csv", tmp_path / "a.csv", "--only-predicted")
    assert (result["difference"], result["total"]) == (0, 1)


def test_demo(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = command("demo")
    assert outcome.status == 0
    lines = outcome.out.splitlines()
    assert (len(lines) <= 24, sum(line.startswith("as ") for line in lines)) == (True, 4)
    assert "--prediction-scale 1000 would give 81.25" in outcome.out
    assert "data:image/jpeg" in (tmp_path / "gui-eval-demo.html").read_text(encoding="utf-8")


def test_models(command):
    assert "smart(28,78400,12845056)" in command("models").out
    assert [row["name"] for row in command.json("models", "Qwen/Qwen3-VL-8B-Instruct")] == ["qwen3-vl"]


def test_register_serves_programs_that_never_import_us(tmp_path):
    def python(program):
        environment = os.environ | {"HF_HOME": str(tmp_path / "home")}
        return subprocess.run(
            [sys.executable, "-c", program], capture_output=True, text=True, cwd=tmp_path, env=environment
        )

    load = "import evaluate; print(evaluate.load('gui_grounding').compute([(3, 3)], [[0, 0, 5, 5]])['accuracy'])"
    assert python("from gui_eval.cli.main import main; main(['register']); main(['register'])").returncode == 0
    assert python(load).stdout == "100.0\n"
    undone = python(f"from gui_eval.cli.main import main; main(['register', '--undo']); {load}")
    assert ("Removed 5" in undone.stdout, "FileNotFoundError" in undone.stderr) == (True, True)


def test_compare_by_group_as_a_table(command, tmp_path):
    for name, letters in (("new", "AAAB"), ("old", "BBAA")):
        lines = [f"{n},A,{letter},{'xxyy'[n]}\n" for n, letter in enumerate(letters)]
        (tmp_path / f"{name}.csv").write_text("".join(["id,answer,prediction,app\n", *lines]))
    arguments = ["compare", tmp_path / "new.csv", tmp_path / "old.csv", "--by", "app"]
    assert [group["difference"] for group in command.json(*arguments)["by"]["app"].values()] == [100, -50]
    table = command(*arguments, "--table", "markdown").out
    assert "| A: new | B: old | difference |" in table
    assert "| y | 50.00 | 100.00 | -50.00 |" in table


def test_report_size_sets_the_pages_budget(command, tmp_path):
    rows = [{"id": at, "prediction": f"{at} " + "word " * 2000, "bbox": [0, 0, 9, 9]} for at in range(400)]
    (tmp_path / "run.json").write_text(json.dumps(rows))
    for size in (1, 10):
        command("score", tmp_path / "run.json", "--report", tmp_path / f"{size}.html", "--report-size", size)
    assert (tmp_path / "1.html").stat().st_size < 1e6 < 4e6 < (tmp_path / "10.html").stat().st_size
