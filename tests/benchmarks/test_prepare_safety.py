"""What `prepare` does about broken screenshots, other runs and its own death."""

import io
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import datasets
import pytest
from PIL import Image
from tiny_releases import MMBENCH_IMAGES, as_json, as_zip, l2_rows, mmbench_annotations, mmbench_files, under, write

from gui_eval import InputError
from gui_eval.benchmarks import prepare
from gui_eval.benchmarks.builtin import CONFIGS
from gui_eval.benchmarks.prepare import FolderCard, prepare_folder, prepared_configs

# Forks a child for each step, which dies without unwinding just before that rename or removal.
KILLED_AT_EACH_STEP = """
import itertools, os, pathlib, shutil, sys
from gui_eval.benchmarks import prepare

data, start, copies = map(pathlib.Path, sys.argv[1:])
from gui_eval.benchmarks.catalog import CONFIGS
builder = prepare.make_builder(CONFIGS["mmbench_gui:l2"], data_dir=data)
builder.tables()
prepare.make_builder = lambda *arguments, **keywords: builder
for step in itertools.count():
    folder = copies / str(step)
    if start.exists():
        shutil.copytree(start, folder)
    if os.fork() == 0:
        calls = itertools.count()
        sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and next(calls) == step and os._exit(9))
        prepare.prepare_folder(CONFIGS["mmbench_gui:l2"], folder)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    if status != 9:
        sys.exit(status)
"""


@pytest.fixture
def data(tmp_path):
    return write(tmp_path / "data", mmbench_files())


def unlisted(folder):
    listed = {"README.md", *(name for names in FolderCard.read(folder).files().values() for name in names)}
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()} - listed


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(("kind", "padding"), [("PNG", b""), ("PNG", b"\0"), ("JPEG", b"")])
def test_a_half_written_screenshot_is_named(tmp_path, kind, padding, zipped):
    file = io.BytesIO()
    Image.frombytes("RGB", (100, 400), random.Random(0).randbytes(120_000)).save(file, kind)
    half = file.tell() // 2
    images = under("offline_images", MMBENCH_IMAGES | {"os_ios/a.png": file.getvalue()[:half] + padding * half})
    write(tmp_path / "data", mmbench_annotations() | ({"all.zip": as_zip(images)} if zipped else images))
    with pytest.raises(InputError, match=r"index 11, 'os_ios/a\.png': .* is broken"):
        prepare_folder(CONFIGS["mmbench_gui:l2"], tmp_path / "out", data_dir=tmp_path / "data")
    assert not (tmp_path / "out").exists()


def test_a_missing_screenshot_is_named(data, tmp_path):
    (data / "offline_images/os_ios/a.png").unlink()
    with pytest.raises(InputError, match=r"id 11\): the screenshot 'os_ios/a\.png' is missing"):
        prepare_folder(CONFIGS["mmbench_gui:l2"], tmp_path / "out", data_dir=data)


def test_a_second_run_waits_and_both_configs_are_kept(data, tmp_path, monkeypatch):
    folder, has_read_card, is_waiting, write_card = tmp_path / "out", Event(), Event(), FolderCard.write

    def slow_write(card, draft):
        has_read_card.set()
        assert is_waiting.wait(30)
        write_card(card, draft)

    monkeypatch.setattr(FolderCard, "write", slow_write)
    monkeypatch.setattr(prepare.warnings, "warn", lambda text, **_: "Another run" in str(text) and is_waiting.set())
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(prepare_folder, CONFIGS["mmbench_gui:l1"], folder, data_dir=data)
        assert has_read_card.wait(30)
        prepare_folder(CONFIGS["mmbench_gui:l2"], folder, data_dir=data)
        first.result()
    assert (prepared_configs(folder), unlisted(folder)) == (["l1", "l2"], set())


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("started", [False, True])
def test_a_run_killed_at_any_step_damages_nothing_and_its_leftovers_go(data, tmp_path, started):
    start, copies = tmp_path / "start", tmp_path / "copies"
    if started:
        prepare_folder(CONFIGS["mmbench_gui:l2"], start, data_dir=data)
        write(start, {"data/l2/mine.parquet": b"Not ours."})
    write(data, {"L2_annotations.json": as_json(l2_rows()[:1])})
    subprocess.run([sys.executable, "-c", KILLED_AT_EACH_STEP, data, start, copies], check=True, timeout=120)
    assert len(list(copies.iterdir())) > 5
    for folder in copies.iterdir():
        if started:
            assert len(datasets.load_dataset(str(folder), "l2", split="test")) in (1, 3)
        prepare_folder(CONFIGS["mmbench_gui:l1"], folder, data_dir=data)
        assert unlisted(folder) == ({"data/l2/mine.parquet"} if started else set())
        assert sorted(os.listdir(folder)) == ["README.md", "data"]


def test_a_file_is_no_folder(data, tmp_path):
    with pytest.raises(InputError, match="is a file"):
        prepare_folder(CONFIGS["mmbench_gui:l2"], data / "L2_annotations.json", data_dir=data)
