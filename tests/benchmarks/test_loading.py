import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import pytest
from datasets import get_dataset_config_names, load_dataset
from tiny_releases import BLUE, RED, colours, mmbench_files, write

import gui_eval
from gui_eval import InputError
from gui_eval.folders import LOADERS_FOLDER
from gui_eval.hub.registration import register_datasets

SAMPLE = Path(gui_eval.__file__).parent / "sample"
CONFIGS = {
    "andesui": ["grounding", "referring", "qa"],
    "mmbench_gui": ["l1", "l1_easy", "l1_medium", "l1_hard", "l2", "l2_basic", "l2_advanced", "l3", "l4"],
    "screenspot": ["v1", "v2"],
    "screenspot_pro": ["en", "zh"],
    "osworld_g": ["original", "refined"],
    "ui_vision": ["all", "basic", "functional", "spatial"],
}


@pytest.fixture(autouse=True)
def _registered():
    register_datasets()


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("name", "config"), [(name, config) for name in CONFIGS for config in CONFIGS[name]])
def test_every_way_of_loading_the_sample_agrees(name, config):
    keywords = {"data_dir": str(SAMPLE / name), "split": "test", "images": False}
    rows = list(gui_eval.load_dataset(name, config, **keywords))
    assert rows
    assert list(load_dataset(name, config, **keywords)) == rows
    assert list(load_dataset(name, config, streaming=True, **keywords)) == rows


@pytest.mark.parametrize("name", CONFIGS)
def test_config_names(name):
    assert get_dataset_config_names(name) == CONFIGS[name]


def test_features_are_known_without_any_file():
    features = datasets.load_dataset_builder("mmbench_gui", "l2").info.features
    assert (features["bbox"].feature.dtype, features["platform"].dtype) == ("float64", "string")


def test_registering_again_changes_nothing_and_other_names_still_load(tmp_path):
    factory = datasets.load.dataset_module_factory
    register_datasets()
    assert datasets.load.dataset_module_factory is factory
    write(tmp_path, {"test.jsonl": b'{"a": 1}\n'})
    assert list(load_dataset(str(tmp_path), split="test")) == [{"a": 1}]


@pytest.mark.parametrize("load", [load_dataset, gui_eval.load_dataset])
def test_the_librarys_own_arguments(tmp_path, load):
    folder = str(write(tmp_path / "data", mmbench_files()))
    rows = load("mmbench_gui", "l2", folder, split="test[1:]", keep_in_memory=True, download_mode="force_redownload")
    assert (rows["index"][:], rows.cache_files) == ([11, 12], [])
    splits = load("mmbench_gui", "l2", folder, cache_dir=str(tmp_path / "cache"), num_proc=2)
    assert splits["test"].cache_files[0]["filename"].startswith(str(tmp_path / "cache"))


@pytest.mark.parametrize("streaming", [False, True])
def test_a_data_set_can_be_sent_to_a_worker_in_another_folder(tmp_path, monkeypatch, streaming):
    monkeypatch.chdir(write(tmp_path, mmbench_files()))
    sent = pickle.dumps(load_dataset("mmbench_gui", "l2", data_dir=".", split="test", streaming=streaming))
    monkeypatch.chdir(tmp_path.parent)
    assert colours(pickle.loads(sent)) == [RED, BLUE, RED]


@pytest.mark.parametrize("load", [load_dataset, gui_eval.load_dataset])
@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"name": None}, "No config is named. Choose from: l1, l1_easy"),
        ({"name": "l5"}, "'l5' is not known"),
        ({"data_dir": "no/such/folder"}, "no/such/folder does not exist"),
        ({"data_dir": __file__}, "is a file"),
        ({"data_dir": str(SAMPLE / "andesui")}, "L2_annotations.json is not in"),
        ({"image": False}, "does not take 'image'"),
        ({"images": "shots/"}, "must be True or False"),
        ({"platform": "os_mac"}, "use filter"),
        ({"revision": "main"}, "Pass only one"),
        ({"data_files": ["a.json", "b.json"]}, "one annotation file"),
    ],
)
def test_bad_arguments(load, keywords, message):
    with pytest.raises(InputError, match=message):
        load("mmbench_gui", **{"name": "l2", "data_dir": str(SAMPLE / "mmbench_gui"), **keywords})


def test_an_unknown_data_set():
    with pytest.raises(InputError, match="nor one of our data sets: mmbench_gui, andesui"):
        gui_eval.load_dataset("squad")


def test_importing_is_light_and_our_function_patches_nothing():
    program = f"""
import sys, gui_eval.benchmarks.loading, gui_eval.inputs.formats.images, gui_eval.cli.asking
print("datasets" in sys.modules)
import datasets
before = datasets.load.dataset_module_factory
gui_eval.load_dataset("andesui", "qa", {str(SAMPLE / "andesui")!r})
print(datasets.load.dataset_module_factory is before)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["False", "True"]


@pytest.mark.skipif(not datasets.__version__.startswith("3."), reason="datasets 4 no longer runs scripts")
@pytest.mark.parametrize(("name", "config"), [(name, configs[1]) for name, configs in CONFIGS.items()])
@pytest.mark.parametrize("streaming", [False, True])
def test_classic_scripts(name, config, streaming):
    keywords = {"data_dir": str(SAMPLE), "split": "test", "streaming": streaming}
    script = load_dataset(str(LOADERS_FOLDER / f"{name}.py"), config, trust_remote_code=True, **keywords)
    assert next(iter(script)) == next(iter(gui_eval.load_dataset(name, config, **keywords)))


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_loading_and_scoring_with_a_read_only_cache(tmp_path):
    prefix = []
    if os.geteuid() == 0:
        # Root writes anywhere unless it gives up that right.
        prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        if not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode:
            pytest.skip("root cannot give up its right to write here")
    (tmp_path / "home").mkdir(mode=0o555)
    replies = SAMPLE / "scripted" / "screenspot_mai-ui.jsonl"
    program = f"""
import gui_eval
from gui_eval.cli.main import main
print(gui_eval.load_dataset("screenspot", "v2", {str(SAMPLE)!r}, split="test")[0]["image"].size)
main(["score", {str(replies)!r}, "--dataset", "screenspot:v2", "--data-dir", {str(SAMPLE)!r}, "--model", "mai-ui"])
"""
    environment = os.environ | {"HF_HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    printed = subprocess.check_output([*prefix, sys.executable, "-c", program], env=environment, text=True)
    assert printed.startswith("(1179, 2556)\n")
    assert "(9 of 12)" in printed
    assert list(tmp_path.rglob("*")) == [tmp_path / "home"]
