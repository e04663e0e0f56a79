import os
import shutil
from collections import Counter

import pytest
from PIL import ImageFile
from tiny_releases import (
    BLUE,
    MMBENCH_IMAGES,
    RED,
    as_json,
    as_zip,
    colours,
    l1_entries,
    l2_rows,
    mmbench_annotations,
    mmbench_files,
    png,
    under,
    write,
)

import gui_eval
from gui_eval import InputError

PIXEL_BOXES = [[50, 50, 100, 75], [50, 100, 100, 200], [0, 0, 25, 25]]
ZIP = "MMBench-GUI-OfflineImages.zip"


def load(folder, config="l2", **keywords):
    return gui_eval.load_dataset("mmbench_gui", config, data_dir=folder, split="test", **keywords)


def with_l2(folder, rows):
    return write(folder, mmbench_files() | {"L2_annotations.json": as_json(rows)})


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "data", mmbench_files())


def test_l2_row(folder):
    row = load(folder)[1]
    assert row.pop("image").size == (100, 400)
    assert row == {
        "index": 11,
        "image_path": "os_ios/a.png",
        "image_size": [100, 400],
        "instruction": "Save",
        "bbox": [0.5, 0.25, 1, 0.5],
        "bbox_pixels": [50, 100, 100, 200],
        "data_type": "icon",
        "grounding_type": "advanced",
        "platform": "os_ios",
        "app_name": "clock",
        "benchmark": "mmbench_gui:l2",
    }


def test_l1_row(folder):
    assert load(folder, "l1", images=False)[4] == {
        "index": 4,
        "image_path": "os_ios/a.png",
        "image_size": [100, 400],
        "question": "Which?",
        "options": ["v", "w", "x", "y", "z"],
        "answer": "B",
        "explanation": "So.",
        "hint": "Look.",
        "difficulty": "medium",
        "platform": "os_ios",
        "app_name": "clock",
        "benchmark": "mmbench_gui:l1",
    }


@pytest.mark.parametrize(
    ("config", "indexes", "screens"),
    [
        ("l1", [0, 1, 2, 3, 4, 5], [RED] * 3 + [BLUE] * 3),
        ("l1_easy", [0, 3], [RED, BLUE]),
        ("l1_medium", [1, 4], [RED, BLUE]),
        ("l1_hard", [2, 5], [RED, BLUE]),
        ("l2_basic", [10, 12], [RED, RED]),
        ("l2_advanced", [11], [BLUE]),
    ],
)
@pytest.mark.parametrize("streaming", [False, True])
def test_rows_keep_their_index_and_screenshot_in_every_config(folder, config, indexes, screens, streaming):
    rows = list(load(folder, config, streaming=streaming))
    assert [row["index"] for row in rows] == indexes
    assert colours(rows) == screens


LAYOUTS = {
    "unzipped": under("MMBench-GUI-OfflineImages/offline_images", MMBENCH_IMAGES),
    "unzipped without offline_images": under("MMBench-GUI-OfflineImages", MMBENCH_IMAGES),
    "platform folders": MMBENCH_IMAGES,
    "renamed": under("my/shots", MMBENCH_IMAGES),
    "zip": {ZIP: as_zip(under("offline_images", MMBENCH_IMAGES))},
    "zip from a Mac": {ZIP: as_zip(under("x/offline_images", MMBENCH_IMAGES) | {"__MACOSX/os_mac/a.png": b"fork"})},
    "zip from Windows": {ZIP: as_zip({name.replace("/", "\\"): data for name, data in MMBENCH_IMAGES.items()})},
    "half unzipped": {ZIP: as_zip(MMBENCH_IMAGES), "offline_images/os_mac/a.png": MMBENCH_IMAGES["os_mac/a.png"]},
    "beside a broken zip": under("offline_images", MMBENCH_IMAGES) | {ZIP: b"PK"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("home", ["", "MMBench-GUI"])
def test_image_layouts(tmp_path, layout, home):
    write(tmp_path, under(home, mmbench_annotations() | LAYOUTS[layout]))
    assert colours(load(tmp_path)) == [RED, BLUE, RED]


@pytest.mark.parametrize("layout", ["zip", "unzipped"])
def test_no_image_is_decoded_before_it_is_asked_for(tmp_path, layout, monkeypatch):
    decoded, decode = [], ImageFile.ImageFile.load
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda image: decoded.append(image.size) or decode(image))
    rows = load(write(tmp_path, mmbench_annotations() | LAYOUTS[layout]))
    assert rows["index"][:] == [10, 11, 12]
    assert decoded == []
    assert rows[1]["index"] == 11
    assert set(decoded) == {(100, 400)}


def test_pixel_boxes(tmp_path):
    rows = load(with_l2(tmp_path, [row | {"bbox": box} for row, box in zip(l2_rows(), PIXEL_BOXES, strict=True)]))
    assert rows["bbox"][:] == [row["bbox"] for row in l2_rows()]
    assert rows["bbox_pixels"][:] == PIXEL_BOXES


def test_minus_one_is_the_edge_and_a_box_may_poke_out(tmp_path):
    rows = load(with_l2(tmp_path, [l2_rows()[0] | {"bbox": [-1, 0.5, 1.01, 0.75]}]))
    assert rows[0]["bbox"] == [0, 0.5, 1.01, 0.75]


def test_labels_are_tidied_but_the_prompts_text_is_not(tmp_path):
    typed = {"data_type": " Icon ", "platform": "OS_Mac", "app_name": "notes ", "instruction": "Save "}
    row = load(with_l2(tmp_path, [l2_rows()[0] | typed]))[0]
    assert [row[field] for field in typed] == ["icon", "os_mac", "notes", "Save "]


def test_absent_sizes_are_measured(tmp_path):
    rows = load(with_l2(tmp_path, [row | {"image_size": None} for row in l2_rows()]), images=False)
    assert rows["bbox_pixels"][:] == PIXEL_BOXES


def test_a_screenshot_of_another_size_is_warned_of(folder):
    write(folder, {"offline_images/os_ios/a.png": png((50, 200))})
    with pytest.warns(UserWarning, match=r"item 2 \(id 11\): image_size is \[100, 400\].*\(50, 200\)"):
        assert load(folder)[1]["image_size"] == [100, 400]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bbox": [0.5, 0.5, 0.1, 0.1]}, "x2 < x1. Write it as"),
        ({"bbox": [0.1, 0.2, 0.3]}, "is not a box"),
        ({"bbox": None}, "is not a box"),
        ({"bbox": [0, 0, float("nan"), 1]}, "is not a box"),
        ({"bbox": [-1, -1, -1, -1]}, "outside its image"),
        ({"bbox": [1.2, 0.1, 1.4, 0.2]}, "outside its image"),
        ({"bbox": [10, 10, 20, 20]}, "mix 0-1 and pixels"),
        ({"index": 10}, "also that of .*item 1"),
        ({"index": "x"}, "not a whole number"),
        ({"instruction": " "}, "instruction is empty"),
        ({"instruction": {"en": "Save"}}, "is not text"),
        ({"grounding_type": "expert"}, "none of basic, advanced"),
        ({"platform": "../os_mac"}, "none of os_windows"),
        ({"image_size": [0, 400]}, "image size .* in whole pixels"),
        ({"image_size": [100_000, 100_000]}, "image size .* in whole pixels"),
        ({"image_path": "gone.png"}, "'os_ios/gone.png' is missing: 1 of 2 are not in .*offline_images"),
        ({"image_path": "../../../secret.png"}, "leads outside"),
        ({"image_path": "..\\..\\secret.png"}, "leads outside"),
        ({"image_path": "/tmp/secret.png"}, "leads outside"),
        ({"image_path": "C:\\secret.png"}, "leads outside"),
        ({"image_path": "http://127.0.0.1/a.png"}, "leads outside"),
    ],
)
@pytest.mark.parametrize("streaming", [False, True])
def test_a_broken_l2_row_is_named(tmp_path, change, message, streaming):
    rows = l2_rows()
    rows[1] |= change
    with pytest.raises(InputError, match=rf"L2_annotations\.json, item 2.*{message}"):
        load(with_l2(tmp_path, rows), streaming=streaming)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": "F"}, "none of the options A, B, C, D, E"),
        ({"answer": "AB"}, "none of the options"),
        ({"answer": None}, "answer is empty"),
        ({"options": {"A": "x", "B": "y", "D": "z"}}, "without a gap"),
        ({"options": {"A": "", "B": "y", "C": "z"}}, "without a gap"),
        ({"options": None}, "are not options"),
        ({"difficulty": "tricky"}, "none of easy, medium, hard"),
    ],
)
def test_a_broken_question_is_named(folder, change, message):
    entries = l1_entries()
    entries[1]["groups"][1] |= change
    with pytest.raises(InputError, match=rf"L1_annotations\.json, item 2 \(id 1\), question 2: .*{message}"):
        load(write(folder, {"L1_annotations.json": as_json(entries)}), "l1_easy")


def test_a_screenshot_without_questions_is_not_dropped(folder):
    write(folder, {"L1_annotations.json": as_json([l1_entries()[0], l1_entries()[1] | {"groups": []}])})
    with pytest.raises(InputError, match=r"item 2.*list of questions"):
        load(folder, "l1")


def test_options_are_put_in_letter_order(folder):
    entries = l1_entries()
    entries[0]["groups"][0] |= {"options": {"c": 3, "A": "one", "B": "None", "D": None}, "answer": " c"}
    row = load(write(folder, {"L1_annotations.json": as_json(entries)}), "l1")[0]
    assert (row["options"], row["answer"]) == (["one", "None", "3"], "C")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, r"item 1.*none was found in .*zips \(there are none\).*images=False"),
        ({ZIP: as_zip({"readme.txt": b""})}, rf"zips \({ZIP}\)"),
        ({ZIP: as_zip(MMBENCH_IMAGES)[:-30]}, "cannot be read as a zip"),
        ({ZIP: as_zip(MMBENCH_IMAGES | {"../escaped.png": png()})}, "'../escaped.png', which leads outside"),
        (MMBENCH_IMAGES | {"os_ios/a.png": b"version https://git-lfs"}, r"item 2.*os_ios/a\.png is none of PNG"),
    ],
)
def test_screenshots_that_cannot_be_had(tmp_path, files, message):
    folder = write(tmp_path / "data", mmbench_annotations() | files)
    with pytest.raises(InputError, match=message):
        load(folder)
    assert os.listdir(tmp_path) == ["data"]
    assert load(folder, images=False)["bbox_pixels"][:] == PIXEL_BOXES


@pytest.mark.parametrize("linked", ["offline_images", "offline_images/os_ios/a.png"])
def test_a_link_out_of_the_folder_is_not_followed(tmp_path, folder, linked):
    (folder / linked).rename(tmp_path / "outside")
    (folder / linked).symlink_to(tmp_path / "outside")
    with pytest.raises(InputError, match=r"a link takes .* outside the data folder"):
        load(folder)


def test_the_folder_itself_may_be_a_link(tmp_path, folder):
    (tmp_path / "link").symlink_to(folder)
    assert colours(load(tmp_path / "link")) == [RED, BLUE, RED]


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("gui_eval.benchmarks.files.screenshots.MAX_UNPACKED_BYTES", "unpacks to over the limit"),
        ("gui_eval.inputs.formats.input_file.MAX_IMAGE_BYTES", "item 1.*MiB for an image"),
        ("gui_eval.inputs.formats.images.MAX_IMAGE_PIXELS", "item 1.*over the limit of 100 pixels"),
    ],
)
def test_limits(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(limit, 100)
    with pytest.raises(InputError, match=message):
        load(write(tmp_path / "data", mmbench_annotations() | LAYOUTS["zip"]), cache_dir=tmp_path / "cache")
    assert not (tmp_path / "cache" / "gui_eval_screenshots").exists()


def test_an_edit_of_the_same_size_and_time_is_seen_also_by_map(folder):
    def shouted():
        return load(folder).map(lambda text: {"loud": text.upper()}, input_columns="instruction")["loud"][0]

    path = folder / "L2_annotations.json"
    assert shouted() == "SAVE"
    before = path.stat()
    path.write_text(path.read_text().replace("Save", "Open"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert shouted() == "OPEN"


def test_unchanged_files_are_answered_from_the_cache(folder):
    assert load(folder).cache_files == load(folder).cache_files


def test_moved_and_deleted_screenshots_are_not_served_stale(folder):
    load(folder)
    (folder / "offline_images").rename(folder / "MMBench-GUI-OfflineImages")
    assert colours(load(folder)) == [RED, BLUE, RED]
    shutil.rmtree(folder / "MMBench-GUI-OfflineImages")
    with pytest.raises(InputError, match="is missing"):
        load(folder)


def test_a_replaced_zip_and_an_emptied_cache_are_unpacked_again(tmp_path):
    folder, cache = write(tmp_path / "data", mmbench_annotations() | {ZIP: as_zip(MMBENCH_IMAGES)}), tmp_path / "cache"
    load(folder, cache_dir=cache)
    write(folder, {ZIP: as_zip(MMBENCH_IMAGES | {"os_mac/a.png": png(colour=BLUE)})})
    assert colours(load(folder, cache_dir=cache)) == [BLUE] * 3
    shutil.rmtree(cache / "gui_eval_screenshots")
    assert colours(load(folder, cache_dir=cache)) == [BLUE] * 3


def test_real_l2(real_data):
    rows = load(real_data / "mmbench_gui", images=False)
    assert Counter(rows["grounding_type"][:]) == {"basic": 1787, "advanced": 1807}
    assert Counter(rows["platform"][:]) == {
        **{"os_windows": 543, "os_mac": 691, "os_linux": 387, "os_ios": 644, "os_android": 711, "os_web": 618}
    }
    assert len(set(rows["image_path"][:])) == 1296
    with pytest.raises(InputError, match="images=False"):
        load(real_data / "mmbench_gui")
