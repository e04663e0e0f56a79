"""A benchmark's YAML file goes wherever a built-in name does."""

import json
import shutil
from pathlib import Path

import datasets
import pandas as pd
import pytest
import yaml
from json_lines import write_lines
from loopback_hub import LoopbackHub
from loopback_model import LoopbackModel
from tiny_releases import BLUE, RED, colours, png

import gui_eval
from gui_eval import InputError
from gui_eval.benchmarks import catalog as benchmarks
from gui_eval.cli import publish
from gui_eval.cli.main import main
from gui_eval.sample import FOLDER

EXAMPLE = Path(__file__).parents[2] / "examples" / "acme"


@pytest.fixture(autouse=True)
def acme(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "acme"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield
    forget()


def forget():
    benchmarks.REGISTERED.clear()
    benchmarks.READ.clear()


@pytest.fixture
def command(capsys):
    def command(line, status=0):
        assert main(line.split()) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in line else printed.out

    return command


def declare(path="own.yaml", **content):
    Path(path).write_text(yaml.safe_dump({"name": Path(path).stem, **content}))
    return path


def edited(**changes):
    return declare("acme.yaml", **yaml.safe_load(Path("acme.yaml").read_text()) | changes)


@pytest.mark.parametrize(
    "gold", ["--dataset acme.yaml", "--dataset acme.yaml:V1", "--references cases.jsonl --benchmark acme.yaml"]
)
def test_score(command, gold):
    result = command(f"score scripted.jsonl {gold} --json")
    assert [result[key] for key in ("correct", "benchmark", "benchmark_total", "warnings")] == [5, "acme:v1", 6, []]
    assert (list(result["by"]), result["by"]["theme"]["dark"]["correct"]) == (["product", "theme"], 2)


def test_it_loads_by_path_and_after_register_by_name():
    with pytest.raises(InputError, match="neither a benchmark's YAML file"):
        gui_eval.load_dataset("acme", "v1")
    gui_eval.register("acme.yaml")
    streamed = datasets.load_dataset("acme", "v1", split="test", streaming=True)
    for rows in (
        gui_eval.load_dataset("acme", split="test"),
        datasets.load_dataset("acme", "v1", split="test"),
        streamed,
    ):
        first = next(iter(rows))
        assert (first["instruction"], first["bbox_pixels"]) == ("The Compose button", [24, 100, 174, 148])
        assert (first["image"].size, first["benchmark"]) == ((640, 400), "acme:v1")


def test_its_box_format_applies_to_its_file_but_not_again_to_loaded_rows():
    click = ["(190, 124)"]  # Beside the box, and inside it if its corners were taken for a size.
    rows = gui_eval.load_dataset("acme.yaml", split="test", images=False).select([0])
    assert gui_eval.score_grounding(click, rows, benchmark="acme.yaml")["correct"] == 0
    assert (
        gui_eval.score_grounding(["(170, 140)"], [{"case": 1, "rect": [24, 100, 150, 48]}], benchmark="acme.yaml")[
            "correct"
        ]
        == 1
    )
    with pytest.warns(gui_eval.ScoreWarning, match="read as xywh.*reference_format='xyxy'"):
        gui_eval.score_grounding(click, rows["bbox_pixels"], benchmark="acme.yaml")


def test_a_colleague_tables_its_replies_and_results_without_it(command, tmp_path, monkeypatch):
    with LoopbackModel(lambda _: "(99, 124)") as model:
        server = f"--base-url {model.url} --served-model mine --prediction-scale pixel --limit 3"
        ran = command(f"run acme.yaml mmbench_gui:l2 --data-dir {FOLDER} {server} --output ../runs/ --json")
        edited(title="Another title")
        command(f"run acme.yaml {server} --output ../runs/ --reuse")
        assert len(model.requests) == 6
    command("score scripted.jsonl --dataset acme.yaml --save ../saved/scripted.json")
    monkeypatch.chdir(tmp_path)
    shutil.rmtree("acme")
    forget()
    again = command("score runs/acme_v1.jsonl --json")
    assert (again["signature"], again["by"]) == (ran["acme:v1"]["signature"], ran["acme:v1"]["by"])
    table = command(f"table runs --data-dir {FOLDER} --format markdown")
    assert "| Acme screens V1 | MMBench-GUI L2 |" in table
    assert "A part of the benchmark: 3 of 6 rows." in table
    assert "| scripted | 66.67 | 100.00 | 83.33 |" in command("table saved --format markdown")


def test_a_prepared_folder_keeps_the_declaration_and_is_published(command, capsys):
    command("prepare acme.yaml --output ../prepared")
    command("prepare acme.yaml --output ../tsv --format vlmevalkit")
    assert len(pd.read_csv("../tsv/acme_v1.tsv", sep="\t")) == 6
    for name in ("acme", "acme.yaml"):
        assert publish.main(f"--namespace org --only {name} --dataset {name}=../prepared --dry-run".split()) == 0
        assert "would publish org/acme: private data set" in capsys.readouterr().out
    forget()
    rows = datasets.load_dataset("../prepared", "v1", split="test").select([0])
    result = gui_eval.score_grounding(["(99, 124)"], rows)
    assert (result["correct"], result["benchmark_total"], list(result["by"])) == (1, 6, ["product", "theme"])


def test_benchmarks_without_files_name_the_runs_that_bring_their_gold(command):
    write_lines(Path("run.jsonl"), [{"task": "a", "passed": 1, "turns": 20}, {"task": "b", "passed": 1, "turns": 3}])
    columns = {"index": "task", "success": "passed", "steps": "turns"}
    for name, limit in (("phone", 15), ("desk", 50)):
        declare(f"{name}.yaml", metric="eqa", configs={"v1": None}, columns=columns, max_steps=limit, total=2)
        command(f"score run.jsonl --dataset {name}.yaml --save out/{name}.json --name mine")
    assert gui_eval.tabulate("out").loc["mine"].tolist()[::2] == [100, 50, 75]
    episodes = [{"success": True, "steps": 20}]
    assert [
        gui_eval.score_eqa(episodes, benchmark="phone.yaml", **more)["correct"] for more in ({}, {"max_steps": 50})
    ] == [0, 1]


SHOT = {"image_path": "mail.png"}


@pytest.mark.parametrize(
    ("metric", "row", "right"),
    [
        ("grounding", SHOT | {"instruction": "Go", "polygon": [0, 0, 40, 0, 0, 40]}, "(5, 5)"),
        ("grounding", SHOT | {"instruction": "Go", "bbox": [0, 0, 0, 0]}, "(-1, -1)"),
        ("grounding", {"bbox": [0, 0, 40, 40]}, "(5, 5)"),
        ("grounding", {"polygon": [0, 0, 40, 0, 0, 40]}, "(5, 5)"),
        ("referring", SHOT | {"description": "搜索", "bbox": [0, 0, 40, 40]}, "搜索"),
        ("exact_match", SHOT | {"question": "Which?", "A": "Cut", "B": "Copy", "answer": "Copy"}, "B"),
        ("exact_match", {"question": "Which?", "options": {"A": "Cut", "C": "Copy"}, "answer": "C"}, "Copy"),
        ("exact_match", SHOT | {"question": "How many?", "answer": 42}, "42"),
        ("eqa", {"gold_state": {"wifi": True}}, {"final_state": {"wifi": True}, "steps": 2}),
    ],
)
def test_every_metric(metric, row, right):
    prompt = "{question} Reply with a number." if row.get("answer") == 42 else None
    write_lines(Path("rows.jsonl"), [row | {"id": 7, "tags": ["a"], "weight": 0.5}])
    rows = gui_eval.load_dataset(declare(metric=metric, file="rows.jsonl", images="shots", prompt=prompt), split="test")
    result = getattr(gui_eval, f"score_{metric}")({7: right}, rows)
    assert (result["correct"], result["benchmark"], rows[0]["tags"], rows[0]["weight"]) == (
        1,
        "own:default",
        ["a"],
        0.5,
    )
    if "image_path" in row:
        ran = gui_eval.evaluate_model(lambda _: [right], "own.yaml", "replies.jsonl", prediction_scale="pixel")
        assert ran["correct"] == gui_eval.score_file("replies.jsonl")["correct"] == 1


@pytest.mark.parametrize("column", ["image", "screen"])
def test_parquet_shards_with_embedded_screenshots_on_the_hub(tmp_path, monkeypatch, column):
    rows = [
        {"q": "Go", "bbox": [0, 0, 9, 9], column: {"bytes": png(colour=colour), "path": None}} for colour in (RED, BLUE)
    ]
    shards = {f"data/test-{at}.parquet": pd.DataFrame([row]).to_parquet() for at, row in enumerate(rows)}
    columns = {"instruction": "q", "image": column}
    declare(metric="grounding", repo_id="lab/screens", file="data/test-*.parquet", columns=columns)
    with LoopbackHub() as hub:
        hub.serve_this_process(monkeypatch, tmp_path / "hub")
        hub.add_repo("lab/screens", shards | {"data/train-0.parquet": b"unused"})
        loaded = gui_eval.load_dataset("own.yaml", split="test")
        assert (colours(loaded), loaded[0]["image_size"], hub.downloaded()) == ([RED, BLUE], [200, 100], list(shards))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"colums": {}}, "acme.yaml: the key `colums` is not known. Did you mean `columns`?"),
        ({"configs": {"v1": {"flie": "x"}}}, "`configs.v1.flie` is not known. Did you mean `file`?"),
        ({"columns": {"bbbox": "rect"}}, "`columns.bbbox` is not known. Did you mean `bbox`?"),
        ({"max_steps": 15}, "`max_steps` is not known"),
        ({"columns": {"bbox": "area"}}, "cases.jsonl, line 1: no column 'area'"),
        ({"by": ["colour"]}, "acme:v1: Cannot break down by 'colour'"),
        ({"configs": {"v1": {"file": "../secret.jsonl"}}}, "`configs.v1.file` is '../secret.jsonl', but leaves"),
        ({"images": "/etc"}, "`images` is '/etc', but leaves"),
        ({"configs": {"v1": {"file": "absent.jsonl"}}}, "has no file 'absent.jsonl'"),
        ({"configs": {"v1": {"file": "cases.jsonl"}, "v2": None}}, "Choose from: acme:v1, acme:v2"),
        ({"name": "AndesUI"}, "which a built-in benchmark has"),
        ({"name": "../x"}, "must be a word"),
        ({"metric": "gui_ground"}, "Choose from: gui_grounding"),
        ({"reference_format": "wh"}, "acme.yaml: `reference_format` is 'wh'. Choose from: xyxy"),
        ({"total": "many"}, "`total` is 'many'"),
    ],
)
def test_a_fault_names_its_place(command, changes, message):
    assert message in command(f"score scripted.jsonl --dataset {edited(**changes)}", status=2)


def test_it_is_data_and_never_code(command):
    Path("acme.yaml").write_text("name: !!python/object/apply:os.mkdir [made]")
    assert "not valid YAML" in command("score scripted.jsonl --dataset acme.yaml", status=2)
    assert not Path("made").exists()


def test_a_replies_file_cannot_name_a_file_to_read(command):
    write_lines(Path("run.jsonl"), [{"gui_eval_replies": 1, "id": "mail-1", "prediction": "", "dataset": "acme.yaml"}])
    assert "does not name a data set" in command("score run.jsonl", status=2)
