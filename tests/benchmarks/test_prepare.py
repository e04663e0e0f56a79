import argparse
import base64
import csv
import io
import os
import random
import shutil
import subprocess
import sys

import datasets
import pyarrow.parquet as pq
import pytest
from PIL import Image
from tiny_releases import (
    ANDES_IMAGES,
    BLUE,
    MMBENCH_IMAGES,
    RED,
    andes_rows,
    as_json,
    colours,
    l2_rows,
    mmbench_files,
    under,
    write,
)

import gui_eval
from gui_eval import InputError
from gui_eval.benchmarks.prepare import prepared_configs
from gui_eval.cli.asking import PREPARE
from gui_eval.tasks.metrics import METRICS

TASK = {"tasks/os_mac/notes/1.json": as_json({"id": "one", "instruction": "Do it."})}
ANDES = {"qa.json": as_json(andes_rows()), "referring.json": as_json(andes_rows("description"))}


@pytest.fixture
def data(tmp_path):
    return write(tmp_path / "data", mmbench_files() | TASK | ANDES | under("images", ANDES_IMAGES))


@pytest.fixture
def output(tmp_path):
    return tmp_path / "prepared"


@pytest.fixture
def run(data, output):
    def run(name, *flags):
        parser = argparse.ArgumentParser()
        PREPARE.add_arguments(parser, METRICS)
        PREPARE.run(parser.parse_args([name, "--data-dir", str(data), "--output", str(output), *map(str, flags)]))

    return run


def opened(folder, config, split="test"):
    return datasets.load_dataset(str(folder), config, split=split)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def tsv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_a_moved_folder_opens_without_this_package(run, data, output, tmp_path, capsys):
    run("mmbench_gui:l2")
    assert "3 test rows" in capsys.readouterr().out
    shutil.rmtree(data)
    output.rename(tmp_path / "moved")
    program = """
import sys
sys.modules["gui_eval"] = None
import datasets
row = datasets.load_dataset("moved", "l2", split="test")[1]
print(row["image"].size, row["bbox"])
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed == "(100, 400) [0.5, 0.25, 1.0, 0.5]\n"


def test_configs_are_added_and_equal_the_loaders(run, data, output):
    for config in ("l1", "l3", "l2"):
        run(f"mmbench_gui:{config}")
    assert prepared_configs(output) == ["l1", "l3", "l2"]
    for config in ("l1", "l3", "l2"):
        ours, theirs = gui_eval.load_dataset("mmbench_gui", config, data, split="test"), opened(output, config)
        assert theirs.features == ours.features
        assert list(theirs) == list(ours)
    assert sorted(os.listdir(output)) == ["README.md", "data"]


def test_the_card_has_the_format_and_the_loaders_text(run, output):
    run("mmbench_gui:l2", "--no-images")
    card = (output / "README.md").read_text(encoding="utf-8")
    assert "gui_eval:\n  format: 1\n  dataset: mmbench_gui\n" in card
    assert "\n---\n\n# MMBench-GUI\n" in card
    assert "image" not in opened(output, "l2").column_names


def test_train_and_test(run, data, output):
    write(data, {"train_qa.json": as_json(andes_rows()[1:2])})
    run("andesui:qa")
    assert (colours(opened(output, "qa")), colours(opened(output, "qa", "train"))) == ([RED, BLUE, RED], [BLUE])


def test_preparing_again_replaces_the_rows_and_keeps_the_users_own_text(run, data, output):
    run("mmbench_gui:l2")
    assert len(opened(output, "l2")) == 3
    card = output / "README.md"
    card.write_bytes(card.read_bytes().replace(b"tags:", b"license: other\ntags:", 1) + b"My note.\n")
    write(data, {"L2_annotations.json": as_json(l2_rows()[:1])})
    run("mmbench_gui:l2")
    run("mmbench_gui:l2")
    assert len(opened(output, "l2")) == 1
    assert len(os.listdir(output / "data/l2")) == 1
    assert card.read_bytes().startswith(b"---\nlicense: other\n")
    assert card.read_bytes().endswith(b"My note.\n")


def test_a_screenshot_is_stored_once_for_neighbouring_rows(run, data, output):
    noise = io.BytesIO()
    Image.frombytes("RGB", (200, 100), random.Random(0).randbytes(60_000)).save(noise, "PNG")
    rows = [l2_rows()[0] | {"index": index} for index in range(150)]
    write(data, {"L2_annotations.json": as_json(rows), "offline_images/os_mac/a.png": noise.getvalue()})
    run("mmbench_gui:l2")
    (path,) = (output / "data/l2").iterdir()
    assert pq.read_table(path)["index"].to_pylist() == list(range(150))
    assert path.stat().st_size < 3 * 60_000


@pytest.mark.parametrize("started", [False, True])
def test_a_failure_leaves_things_as_they_were(run, output, tmp_path, monkeypatch, started):
    def full_disk(*arguments):
        raise OSError("No space left on device")

    if started:
        run("mmbench_gui:l1")
    before = contents(tmp_path)
    monkeypatch.setattr("gui_eval.benchmarks.prepare.write_text", full_disk)
    with pytest.raises(OSError, match="No space"):
        run("mmbench_gui:l2")
    assert contents(tmp_path) == before
    assert output.exists() == started


def test_an_empty_folder_is_used(run, output):
    output.mkdir()
    run("andesui:qa")
    assert prepared_configs(output) == ["qa"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"thesis.tex": b"mine"}, "not a prepared folder|was not written by"),
        ({"README.md": b"---\nconfigs: []\n---\nMine"}, "not a prepared folder|was not written by"),
        ({"README.md": b"---\n: [\n---\n"}, "not a prepared folder|not valid YAML"),
        ({"README.md": b"---\ngui_eval: {format: 2}\n---\n"}, "format 2.*Upgrade"),
        ({"README.md": b"---\ngui_eval: {format: 1}\nconfigs: [1]\n---\n"}, "damaged"),
    ],
)
def test_other_folders_are_left_alone(run, output, files, message):
    before = contents(write(output, files))
    with pytest.raises(InputError, match=message):
        run("mmbench_gui:l2")
    with pytest.raises(InputError, match=message):
        prepared_configs(output)
    assert contents(output) == before


def test_one_folder_holds_one_benchmark(run):
    run("andesui:qa")
    with pytest.raises(InputError, match="holds andesui"):
        run("mmbench_gui:l2")


def test_a_folder_that_lacks_a_file_is_not_offered_for_publishing(run, output):
    run("andesui:qa")
    shutil.rmtree(output / "data")
    with pytest.raises(InputError, match=r"is missing\. Prepare qa again"):
        prepared_configs(output)


def test_multiple_choice_for_vlmevalkit(run, output):
    run("mmbench_gui:l1", "--format", "vlmevalkit")
    rows = tsv_rows(output / "mmbench_gui_l1.tsv")
    assert [rows[0][name] for name in ("question", *"ABCDEF", "answer")] == ["Which?", *"wxyz", "", "", "B"]
    assert [row["image"] for row in rows if len(row["image"]) <= 64] == ["0", "0", "3", "3"]
    assert base64.b64decode(rows[3]["image"]) == MMBENCH_IMAGES["os_ios/a.png"]


def test_grounding_for_vlmevalkit(run, tmp_path):
    run("mmbench_gui:l2", "--format", "vlmevalkit", "--output", tmp_path / "mine.tsv")
    row = tsv_rows(tmp_path / "mine.tsv")[2]
    assert (row["index"], row["image"], row["instruction"]) == ("12", "10", "Save")
    assert (row["bbox"], row["image_size"]) == ("[0.0, 0.0, 0.125, 0.25]", "[200, 100]")
    assert "Save\n" in row["question"]


def test_a_referring_prompt_gives_the_box_but_not_the_answer_and_the_tsv_loads_again(run, output):
    run("andesui:referring", "--format", "vlmevalkit")
    question = tsv_rows(output / "andesui_referring.tsv")[0]["question"]
    assert "[250, 500, 500, 750]" in question
    assert "搜索" not in question
    rows = gui_eval.load_dataset("andesui", "referring", output, split="test")
    assert (rows["description"][:], colours(rows)) == (["搜索按钮", "返回", "007"], [RED, BLUE, RED])


@pytest.mark.parametrize("arguments", [("mmbench_gui:l3",), ("mmbench_gui:l2", "--no-images")])
def test_vlmevalkit_needs_screenshots(run, arguments):
    with pytest.raises(InputError, match="needs screenshots"):
        run(*arguments, "--format", "vlmevalkit")
