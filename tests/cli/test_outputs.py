"""No command loses a file: each replaces only its own kind of output, and never what it reads."""

import os
import shutil
import sys
from pathlib import Path

import pytest

import gui_eval
from gui_eval.cli import publish
from gui_eval.folders import METRICS_FOLDER
from gui_eval.sample import FOLDER

GOLD = "--dataset mmbench_gui:l2 --data-dir data --model mai-ui"
ANNOTATIONS = "data/L2_annotations.json"
# A command without its output's name, and that name.
WRITERS = [
    (f"score a.jsonl {GOLD} --report", "out.html"),
    (f"score a.jsonl {GOLD} --samples", "out.csv"),
    (f"score a.jsonl {GOLD} --samples", "out.jsonl"),
    (f"score a.jsonl {GOLD} --samples", "out.parquet"),
    (f"score a.jsonl {GOLD} --save", "out.json"),
    (f"score a.jsonl {GOLD} --eval-results", "out.yaml"),
    (f"compare a.jsonl b.jsonl {GOLD} --report", "out.html"),
    ("table saved.json --report", "out.html"),
    *(("plot saved.json --kind target_size --output", f"out.{suffix}") for suffix in ("pdf", "svg", "png")),
    ("demo --report", "out.html"),
    ("prepare mmbench_gui:l2 --data-dir data --format vlmevalkit --output", "out.tsv"),
    ("prepare mmbench_gui:l1 --data-dir data --format vlmevalkit --output", "out.tsv"),
]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(FOLDER / "mmbench_gui", "data")
    for name in ("a.jsonl", "b.jsonl"):
        shutil.copy(FOLDER / "scripted" / "l2_mai-ui.jsonl", name)
    assert command(*f"score a.jsonl {GOLD} --save saved.json".split()).status == 0


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(("line", "name"), WRITERS)
def test_another_file_is_kept_and_our_own_replaced(command, line, name):
    if line.startswith("plot"):
        pytest.importorskip("matplotlib")
    Path(name).write_text('{"id": 0, "correct": true, "notes": "three weeks of work"}\n')
    before = contents()
    assert "--overwrite" in command.refusal(*line.split(), name)
    assert contents() == before
    assert command(*line.split(), name, "--overwrite").status == 0
    assert b"three weeks" not in Path(name).read_bytes()
    assert command(*line.split(), name).status == 0


@pytest.mark.parametrize(
    "line",
    [
        f"score --report a.jsonl b.jsonl {GOLD}",
        f"score b.jsonl {GOLD} --samples a.jsonl",
        f"score a.jsonl {GOLD} --save {ANNOTATIONS}",
        f"score a.jsonl {GOLD} --report saved.json",
        f"score a.jsonl {GOLD} --samples new.csv --eval-results saved.json",
        "table --report saved.json saved.json",
    ],
)
def test_a_slip_changes_nothing(command, line):
    before = contents()
    command.refusal(*line.split())
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        f"score a.jsonl {GOLD} --samples a.jsonl",
        f"score a.jsonl {GOLD} --samples link.jsonl",
        f"score a.jsonl {GOLD} --save {ANNOTATIONS}",
        f"score a.jsonl --model mai-ui --references {ANNOTATIONS} --save {ANNOTATIONS}",
        "score a.jsonl --model mai-ui --references gold --save gold/L2_annotations.json",
        f"score a.jsonl {GOLD} --report data/offline_images/os_web/shop.png",
        f"compare a.jsonl b.jsonl {GOLD} --report {ANNOTATIONS}",
        "table . --report saved.json",
        "table saved.json --published own.csv --report own.csv",
        "score acme/scripted.jsonl --dataset acme/acme.yaml --samples acme/cases.jsonl",
        "score acme/scripted.jsonl --dataset acme/acme.yaml --eval-results acme/acme.yaml",
    ],
)
def test_what_is_read_is_kept_even_with_overwrite(command, line):
    os.link("a.jsonl", "link.jsonl")
    Path("gold").mkdir()
    shutil.copy(ANNOTATIONS, "gold")
    shutil.copytree(Path(__file__).parents[2] / "examples" / "acme", "acme")
    Path("own.csv").write_text("model,All\nBase,50\n")
    before = contents()
    assert "is also an input" in command.refusal(*line.split(), "--overwrite")
    assert contents() == before


def test_prepare_keeps_the_tsv_that_it_reads(command):
    shutil.copytree(FOLDER / "andesui", "andesui", ignore=shutil.ignore_patterns("*.json"))
    line = "prepare andesui:qa --data-dir andesui --format vlmevalkit --output andesui/AndesUI_test_QA_data.tsv"
    before = contents()
    assert "is not a TSV of gui-eval" in command.refusal(*line.split())
    assert "is also an input" in command.refusal(*line.split(), "--overwrite")
    assert contents() == before


def test_prepare_joins_another_folder_only_with_overwrite(command):
    Path("mine").mkdir()
    Path("mine/thesis.tex").write_text("mine")
    line = ["prepare", "mmbench_gui:l2", "--data-dir", "data", "--no-images", "--output", "mine"]
    assert "--overwrite" in command.refusal(*line)
    assert [command(*line, *flags).status for flags in (["--overwrite"], [])] == [0, 0]
    assert Path("mine/thesis.tex").read_text() == "mine"


def test_a_bundle_joins_another_folder_but_never_its_sources(capsys):
    Path("out/gui_eqa").mkdir(parents=True)
    Path("out/gui_eqa/notes.txt").write_text("mine")
    line = ["--only", "gui_eqa", "--sdk", "static", "--overwrite", "--output"]
    assert publish.main([*line, "out"]) == 0
    assert {"notes.txt", "gui_eqa.py"} <= set(os.listdir("out/gui_eqa"))
    assert publish.main([*line, str(METRICS_FOLDER)]) == 2
    assert "is also an input" in capsys.readouterr().err


def test_two_outputs_cannot_share_a_name(command):
    assert "two outputs" in command.refusal(*f"score a.jsonl {GOLD} --save x.json --report x.json".split())


def test_an_empty_file_has_nothing_to_lose(command):
    Path("out.html").touch()
    assert command("table", "saved.json", "--report", "out.html").status == 0


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX pipes")
def test_a_pipe_is_never_replaced(command):
    os.mkfifo("pipe")
    assert "a device or a pipe" in command.refusal("table", "saved.json", "--report", "pipe", "--overwrite")


@pytest.mark.parametrize(
    "write",
    [
        lambda **flags: gui_eval.save_result(gui_eval.load_result("saved.json"), "mine.json", **flags),
        lambda **flags: gui_eval.write_report("saved.json", "mine.json", **flags),
        lambda **flags: gui_eval.score_file(
            "a.jsonl", references=ANNOTATIONS, model="mai-ui", save="mine.json", **flags
        ),
    ],
)
def test_the_functions_decide_alike(write):
    Path("mine.json").write_text("[1]")
    with pytest.raises(gui_eval.InputError, match="overwrite=True"):
        write()
    assert Path("mine.json").read_text() == "[1]"
    write(overwrite=True)
    write()
