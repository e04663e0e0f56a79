import pytest

from gui_eval import InputError, score_grounding
from gui_eval.coordinates.resize import SmartResize, TileResize, WidthResize


@pytest.mark.parametrize(
    ("size", "roomy", "tight"),
    [
        ((1920, 1080), (1932, 1092), (1316, 728)),
        ((2560, 1440), (2548, 1428), (1316, 728)),
        ((3840, 2160), (3836, 2156), (1316, 728)),
        ((1179, 2556), (1176, 2548), (672, 1456)),
        ((1190, 1050), (1176, 1064), (1064, 924)),
    ],
)
def test_smart_resize(size, roomy, tight):
    assert SmartResize()(*size) == roomy
    assert SmartResize(max_pixels=1_003_520)(*size) == tight


def test_smart_resize_grows_small_images():
    # sqrt(2,000,000 / 921,600) = 1.4731; 1280 and 720 become 67.3 and 37.9 steps of 28, rounded up.
    assert SmartResize(min_pixels=2_000_000)(1280, 720) == (68 * 28, 38 * 28)


@pytest.mark.parametrize(
    ("size", "resized"),
    [((1920, 1080), (1456, 819)), ((2560, 1600), (1389, 868)), ((1080, 2340), (724, 1568)), ((1024, 768), (1024, 768))],
)
def test_tile_resize(size, resized):
    assert TileResize()(*size) == resized


@pytest.mark.parametrize(
    ("size", "resized"), [((1920, 1080), (1344, 756)), ((1080, 2340), (672, 1456)), ((500, 500), (1344, 1344))]
)
def test_width_resize(size, resized):
    assert WidthResize()(*size) == resized


def test_an_extreme_aspect_ratio_names_its_row():
    with pytest.raises(InputError, match=r"row 1: .*aspect ratio"):
        score_grounding(["(1,1)"] * 2, [[0, 0, 5, 5]] * 2, [(100, 100), (4100, 20)], "qwen2.5-vl")
