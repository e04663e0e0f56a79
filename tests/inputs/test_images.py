import io
import struct
import zlib

import pytest
from PIL import Image
from tiny_releases import RED, as_zip, png, under, write

from gui_eval import InputError
from gui_eval.benchmarks.files.image_search import ImageFolder
from gui_eval.inputs.formats.images import open_image

# Each image is told by its width.
FILES = {
    "app/1.png": png((1, 9)),
    "1.png": png((2, 9)),
    "images/2.png": png((3, 9)),
    "offline_images/os_mac/3.png": png((4, 9)),
    "x/twin.png": png((5, 9)),
    "y/twin.png": png((6, 9)),
}


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + png()[24:29]
    return png()[:12] + header + struct.pack(">I", zlib.crc32(header)) + png()[33:]


@pytest.fixture(params=["folder", "zip", "wrapped zip", "zip in a folder"])
def images(request, tmp_path):
    write(tmp_path, {"secret.png": png()})
    if request.param == "folder":
        return ImageFolder(write(tmp_path / "root", FILES))
    write(tmp_path / "root", {"all.zip": as_zip(under("all", FILES) if request.param == "wrapped zip" else FILES)})
    return ImageFolder(tmp_path / ("root" if request.param == "zip in a folder" else "root/all.zip"))


@pytest.mark.parametrize(
    ("path", "width"),
    [
        ("app/1.png", 1),
        ("./1.png", 2),
        ("2.png", 3),
        ("os_mac/3.png", 4),
        ("3.png", 4),
        ("/data/x/imgs/app/1.png", 1),
        ("D:\\runs\\app\\1.png", 1),
        ("../imgs/app/1.png", 1),
        ("/LMUData/MMBench-GUI/offline_images/os_mac/3.png", 4),
        ("y/twin.png", 6),
    ],
)
def test_found(images, path, width):
    assert images.find(path).size() == (width, 9)
    assert images.read(path) == png((width, 9))


@pytest.mark.parametrize(
    "path", ["4.png", "os_ios/3.png", "../secret.png", "app/../../secret.png", "app", "", "\0", "x" * 5000]
)
def test_not_found(images, path):
    assert (images.read(path), images.find(path)) == (None, None)


def test_an_ambiguous_name_is_an_error(images):
    with pytest.raises(InputError, match=r"x and .*y hold different .* 'twin.png'"):
        images.find("twin.png")


def test_only_links_within_the_folder_are_followed(tmp_path):
    root = write(tmp_path / "root", FILES)
    write(tmp_path, {"root-2/secret.png": png()})
    for name, target in {"in.png": root / "1.png", "out.png": tmp_path / "root-2/secret.png", "up": tmp_path}.items():
        (root / name).symlink_to(target)
    images = ImageFolder(root)
    assert images.find("in.png").size() == (2, 9)
    paths = ["out.png", "up/root-2/secret.png", "secret.png", str(tmp_path / "root-2/secret.png")]
    assert list(map(images.read, paths)) == [None] * 4


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_zip_names_without_the_unicode_flag(tmp_path, encoding):
    name = "设置".encode(encoding)
    packed = as_zip({"Q" * len(name) + ".png": png()}).replace(b"Q" * len(name), name)
    assert ImageFolder(write(tmp_path, {"a.zip": packed})).find("设置.png").size() == (200, 100)


def test_a_root_that_is_neither_folder_nor_zip(tmp_path):
    with pytest.raises(InputError, match="no such folder or zip"):
        ImageFolder(tmp_path / "gone")
    with pytest.raises(InputError, match="cannot be read as a zip"):
        ImageFolder(write(tmp_path, {"a.txt": b"text"}) / "a.txt").read("1.png")


def test_size_needs_only_the_header(tmp_path):
    assert ImageFolder(write(tmp_path, {"cut.png": png()[:60]})).find("cut.png").size() == (200, 100)


def test_size_and_image_agree_on_a_turned_photo(tmp_path):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.new("RGB", (20, 10)).save(file, "JPEG", exif=exif)
    write(tmp_path, {"a.jpg": file.getvalue()})
    assert ImageFolder(tmp_path).find("a.jpg").size() == open_image(tmp_path / "a.jpg").size == (10, 20)


def test_open_image():
    assert open_image(png()).getpixel((199, 99)) == RED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "none of PNG"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n", "none of PNG"),
        (png()[:60], "is broken"),
        (png_claiming(10_000, 9_000), "over the limit of 80,000,000 pixels"),
        (png_claiming(50_000, 50_000), "over the limit of 80,000,000 pixels"),
    ],
    ids=["empty", "eps", "cut", "large", "huge"],
)
def test_open_image_refuses(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        open_image(content)
    with pytest.raises(InputError, match=rf"a\.png.*{message}"):
        open_image(write(tmp_path, {"a.png": content}) / "a.png")


def test_the_byte_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("gui_eval.inputs.formats.input_file.MAX_IMAGE_BYTES", 10)
    with pytest.raises(InputError, match="MiB for an image"):
        open_image(png())
    with pytest.raises(InputError, match="MiB for an image"):
        ImageFolder(write(tmp_path, {"a.zip": as_zip(FILES)})).read("1.png")
