"""The two benchmarks in a few rows, as dicts of file name to bytes, with boxes that are easy to check by hand."""

import base64
import csv
import io
import json
import zipfile

from PIL import Image

RED, BLUE = (255, 0, 0), (0, 0, 255)


def png(size=(200, 100), colour=RED):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, "PNG")
    return file.getvalue()


def in_base64(content):
    return base64.b64encode(content).decode()


def as_json(value):
    return json.dumps(value, ensure_ascii=False).encode()


def as_tsv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter="\t")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def as_zip(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def under(folder, files):
    return {f"{folder}/{name}".lstrip("/"): content for name, content in files.items()}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def colours(rows):
    return [row["image"].getpixel((0, 0)) for row in rows]


# The same file name on two platforms, so that a mix-up shows.
MMBENCH_IMAGES = {"os_mac/a.png": png((200, 100), RED), "os_ios/a.png": png((100, 400), BLUE)}
_MAC = {"image_path": "a.png", "image_size": [200, 100], "platform": "os_mac", "app_name": "notes"}
_IOS = {"image_path": "a.png", "image_size": [100, 400], "platform": "os_ios", "app_name": "clock"}


def l1_entries():
    def question(difficulty, options):
        lettered = dict(zip("ABCDEF", options, strict=False))
        return {
            "question": "Which?",
            "options": lettered,
            "answer": "B",
            "explanation": "So.",
            "difficulty": difficulty,
        }

    def groups():
        return [question("easy", "wxyz"), question("medium", "vwxyz") | {"hint": "Look."}, question("hard", "uvwxyz")]

    return [{"index": 0, **_MAC, "groups": groups()}, {"index": 1, **_IOS, "groups": groups()}]


def l2_rows():
    def target(index, screen, box, kind):
        return {
            "index": index,
            **screen,
            "instruction": "Save",
            "bbox": box,
            "data_type": "icon",
            "grounding_type": kind,
        }

    return [
        target(10, _MAC, [0.25, 0.5, 0.5, 0.75], "basic"),
        target(11, _IOS, [0.5, 0.25, 1, 0.5], "advanced"),
        target(12, _MAC, [0, 0, 0.125, 0.25], "basic"),
    ]


def mmbench_annotations():
    return {"L1_annotations.json": as_json(l1_entries()), "L2_annotations.json": as_json(l2_rows())}


def mmbench_files():
    return mmbench_annotations() | under("offline_images", MMBENCH_IMAGES)


ANDES_IMAGES = {"a.png": png((200, 100), RED), "b.png": png((100, 400), BLUE)}


def andes_rows(field="question", folder="images/"):
    return [
        {field: "搜索按钮", "imgpath": f"{folder}a.png", "bbox": [0.25, 0.5, 0.5, 0.75]},
        {field: "返回", "imgpath": f"{folder}b.png", "bbox": [0.5, 0.25, 1, 0.5]},
        {field: "007", "imgpath": f"{folder}a.png", "bbox": [0, 0, 0.125, 0.25]},
    ]
