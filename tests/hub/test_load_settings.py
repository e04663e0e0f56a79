"""What is given to evaluate.load, by each of the ways in which a metric is found."""

import os
import subprocess
import sys

import evaluate
import pytest

import gui_eval
from gui_eval.folders import METRICS_FOLDER
from gui_eval.hub.bundle import bundle

LONG_SUCCESS = [{"steps": 30, "success": True}]
CENTRE = {"predictions": ["(500, 500)"], "references": [{"bbox": [40, 40, 60, 60], "image_size": [100, 100]}]}

PROGRAM = f"""
import sys, evaluate
eqa, grounding = sys.argv[1:]
print(evaluate.load(eqa, max_steps=15).compute(predictions={LONG_SUCCESS})["success_rate"])
print(evaluate.load(grounding, "qwen3-vl").compute(**{CENTRE})["accuracy"])
try:
    evaluate.load(eqa, max_step=15)
except ValueError as error:
    print(error)
"""


@pytest.fixture(autouse=True)
def registered():
    gui_eval.register()


@pytest.mark.parametrize("way", ["path", "shim", "bundle"])
def test_in_a_program_that_never_imports_the_package(tmp_path, way):
    names = ["gui_eqa", "gui_grounding"]
    environment = os.environ | {"HF_HOME": str(tmp_path / "home")}
    setup = "from gui_eval.hub.registration import install_shims; install_shims()" if way == "shim" else ""
    if way == "bundle":
        for name in names:
            (tmp_path / name).mkdir()
            for file, content in bundle(name, "my-org", "static").items():
                (tmp_path / name / file).write_bytes(content)
    paths = [str({"path": METRICS_FOLDER / name, "shim": name, "bundle": tmp_path / name}[way]) for name in names]
    command = [sys.executable, "-c", setup + PROGRAM, *paths]
    printed = subprocess.check_output(command, env=environment, cwd=tmp_path, text=True).splitlines()
    assert (printed[:2], "Did you mean: max_steps" in printed[2]) == (["0.0", "100.0"], True)


def test_settings_are_defaults():
    metric = evaluate.load("gui_eqa", max_steps=15, keep_in_memory=True)
    assert metric.compute(predictions=LONG_SUCCESS)["success_rate"] == 0
    assert metric.compute(predictions=LONG_SUCCESS, max_steps=50)["success_rate"] == 100
    metric.add_batch(predictions=LONG_SUCCESS)
    assert metric.compute()["success_rate"] == 0


@pytest.mark.parametrize("name", ["qwen3-vl", "Qwen/Qwen3-VL-8B-Instruct"])
def test_the_config_name_is_the_model(name):
    result = evaluate.load("gui_grounding", name).compute(**CENTRE)
    assert (result["accuracy"], result["settings"]["model"]) == (100, "qwen3-vl")


def test_a_default_size_does_not_override_a_batchs():
    metric = evaluate.load("gui_grounding", model="qwen3-vl", image_sizes=(100, 100))
    metric.add(prediction="(500, 500)", reference=[40, 40, 60, 60])
    metric.add(prediction="(500, 500)", reference=[90, 90, 110, 110], image_size=(200, 200))
    assert metric.compute()["correct"] == 2


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"config_name": "qwen"}, "config name is the model.*Near ones"),
        ({"config_name": "qwen3-vl", "model": "mai-ui"}, "leave out model"),
        ({"model": "qwen"}, "Near ones"),
        ({"modle": "qwen3-vl"}, "Did you mean: model"),
        ({"return_samples": "no"}, "True or False"),
    ],
)
def test_what_is_unknown_is_an_error_at_once(keywords, message):
    with pytest.raises(gui_eval.InputError, match=message):
        evaluate.load("gui_grounding", **keywords)


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    metric = evaluate.load("gui_eqa", cache_dir=str(tmp_path / "file"))
    metric.add_batch(predictions=LONG_SUCCESS)
    assert metric.compute()["success_rate"] == 100
