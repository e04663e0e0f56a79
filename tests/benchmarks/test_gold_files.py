import json
import shutil

import datasets
import pytest
from json_lines import write_lines

from gui_eval import InputError, score_grounding
from gui_eval.benchmarks.builtin import CONFIGS
from gui_eval.benchmarks.prepare import prepare_folder
from gui_eval.sample import FOLDER
from gui_eval.workflows import score_file

INTENDED = json.loads((FOLDER / "scripted" / "intended.json").read_text())
PAPERS_GROUPS = {"osworld_g": ["group"], "screenspot_pro": ["group/data_type"], "ui_vision": ["task"]}
ROW = {"img_filename": "web_1.png", "instruction": "Save", "data_type": "text", "data_source": "shop"}


def scored(replies, references, **flags):
    return score_file(replies, references=references, return_samples=True, **flags)


def verdicts(result):
    return [sample["correct"] for sample in result["samples"]]


@pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")
@pytest.mark.parametrize(
    ("script", "files"),
    [
        ("l1", "mmbench_gui/L1_annotations.json"),
        ("l2_mai-ui", "mmbench_gui/L2_annotations.json"),
        ("grounding_*", "andesui/*Grounding_sub.json"),
        ("qa_*", "andesui/*QA_sub.json"),
        ("referring", "andesui/*Referring_sub.json"),
        ("osworld_g_mai-ui", "osworld_g/**/OSWorld-G.json"),
        ("screenspot_pro_mai-ui", "screenspot_pro/**/*.json"),
        ("ui_vision_mai-ui", "ui_vision/**/*.json"),
    ],
)
def test_a_benchmarks_own_files_are_gold(tmp_path, script, files):
    replies = min((FOLDER / "scripted").glob(f"{script}.jsonl"))
    for file in FOLDER.glob(files):
        shutil.copy(file, tmp_path)
    first, *others = tmp_path.iterdir()
    images = FOLDER / "andesui" if "andesui" in files else None
    model = replies.stem.rpartition("_")[2] if "_" in replies.stem else None
    result = scored(replies, tmp_path if others else first, images=images, model=model)
    assert sorted(sample["id"] for sample in result["samples"] if sample["correct"]) == sorted(INTENDED[replies.name])
    assert (result["benchmark"], result["benchmark_total"]) == (None, None)
    assert {*PAPERS_GROUPS.get(files.partition("/")[0], ())} <= result["by"].keys()


@pytest.mark.parametrize(
    ("replies", "files", "field", "label", "counts"),
    [
        ("screenspot_pro/mai_ui_8b_server.jsonl", "screenspot_pro/*/*.json", "group/data_type", "CAD/icon", (24, 64)),
        ("screenspot/v2_mai_ui_8b.jsonl", "screenspot/*_v2.json", "platform/data_type", "web/icon", (185, 203)),
        ("osworld_g/mai_ui_8b.jsonl", "osworld_g/OSWorld-G.json", "group", "text_matching", (198, 261)),
    ],
)
def test_real_annotations_give_the_papers_groups(real_data, tmp_path, replies, files, field, label, counts):
    for file in real_data.glob(files):
        shutil.copy(file, tmp_path)
    result = scored(real_data / replies, tmp_path, model="mai-ui")
    group = result["by"][field][label]
    assert ((group["correct"], group["total"]), result["benchmark"]) == (counts, None)


@pytest.mark.parametrize(
    ("row", "by"),
    [
        ({"group": "CAD", "bbox": [0, 0, 9, 9]}, ["group", "data_type", "group/data_type", "platform"]),
        ({"group": "Games", "bbox": [0, 0, 9, 9]}, ["platform", "data_type"]),
        ({"group": "CAD", "answer": "(5, 5)"}, ["platform", "data_type"]),
    ],
)
def test_only_a_papers_labels_and_task_add_its_groups(tmp_path, row, by):
    gold = write_lines(tmp_path / "gold.jsonl", [row | {"ui_type": "icon", "platform": "linux"}])
    result = scored(write_lines(tmp_path / "run.jsonl", ["(5, 5)"]), gold)
    assert (list(result["by"]), result["correct"]) == (by, 1)


def test_no_file_beside_the_annotations_is_scored(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images" / "a.png").write_text("no picture")
    gold = write_lines(
        tmp_path / "gold.jsonl", [{"question": "?", "imgpath": "images/a.png", "bbox": [0, 0, 0.5, 0.5]}]
    )
    assert verdicts(scored(write_lines(tmp_path / "run.jsonl", [{"index": 0, "reply": "(0.2, 0.2)"}]), gold)) == [True]


@pytest.mark.parametrize(
    ("name", "box", "settings"),
    [
        ("upload.json", [100, 100, 30, 30], {}),
        ("screenspot_web_v2.json", [50, 50, 80, 80], {}),
        ("corners.json", [100, 100, 130, 130], {}),
        ("screenspot_web.json", [100, 100, 30, 30], {"reference_format": "xywh"}),
    ],
)
def test_widths_are_never_taken_for_corners_nor_corners_for_widths(tmp_path, name, box, settings):
    (tmp_path / name).write_text(json.dumps([ROW | {"bbox": box}] * 2))
    result = scored(write_lines(tmp_path / "run.jsonl", [[125, 125], [135, 135]]), tmp_path / name, **settings)
    assert verdicts(result) == [True, False]


def test_a_file_that_only_a_loader_can_read_takes_no_format():
    replies, gold = FOLDER / "scripted" / "osworld_g_mai-ui.jsonl", FOLDER / "osworld_g" / "OSWorld-G.json"
    with pytest.raises(InputError, match="Do not pass reference_format"):
        scored(replies, gold, reference_format="xywh")


def test_a_fault_names_the_users_file(tmp_path):
    gold = write_lines(tmp_path / "l1.jsonl", [{"image_path": "a.png", "platform": "os_web", "groups": 3}])
    with pytest.raises(InputError) as raised:
        scored(write_lines(tmp_path / "run.jsonl", ["A"]), gold)
    assert str(raised.value).startswith(f"{gold}, line 1: groups is 3")


def test_a_folder_of_unlike_tables(tmp_path):
    (tmp_path / "gold").mkdir()
    replies = write_lines(tmp_path / "run.jsonl", [{"id": n, "reply": letter} for n, letter in enumerate("ABA")])
    with pytest.raises(InputError, match="holds no annotation file"):
        scored(replies, tmp_path / "gold")
    write_lines(tmp_path / "gold" / "a.jsonl", [{"id": 2, "answer": "C"}, {"id": 0, "answer": "A"}])
    (tmp_path / "gold" / "b.csv").write_text("Index,ground_truth\n1,B\n")
    (tmp_path / "gold" / "README.md").write_text("Notes")
    assert verdicts(scored(replies, tmp_path / "gold")) == [False, True, True]


@pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")
def test_a_prepared_folder_of_any_name_tells_its_benchmark(tmp_path):
    prepare_folder(CONFIGS["screenspot_pro:zh"], tmp_path / "p", data_dir=FOLDER)
    rows = datasets.load_dataset(str(tmp_path / "p"), "zh", split="test")
    assert score_grounding([(0.5, 0.5)] * len(rows), rows)["benchmark"] == "screenspot_pro:zh"
