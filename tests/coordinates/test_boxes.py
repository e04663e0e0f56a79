import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gui_eval import InputError, convert_boxes, score_grounding

FORMATS = st.sampled_from(["xyxy", "xywh", "cxcywh", "yxyx"])
SCALES = st.sampled_from(["pixel", 1, 100, 999, 1000, 37.5])
SIZES = st.tuples(st.integers(50, 4000), st.integers(50, 4000))


@st.composite
def boxes_in(draw, size):
    xs, ys = (sorted(draw(st.tuples(st.integers(0, side), st.integers(0, side)))) for side in size)
    return [xs[0], ys[0], xs[1], ys[1]]


@pytest.mark.parametrize(
    ("to_format", "to_scale", "expected"),
    [
        ("xyxy", "pixel", [100, 50, 300, 250]),
        ("xywh", "pixel", [100, 50, 200, 200]),
        ("cxcywh", 1, [0.1, 0.15, 0.1, 0.2]),
        ("yxyx", 1000, [50, 50, 250, 150]),
    ],
)
def test_conversions(to_format, to_scale, expected):
    converted = convert_boxes([[100, 50, 300, 250]], to_format=to_format, to_scale=to_scale, image_sizes=[(2000, 1000)])
    assert converted.tolist() == [pytest.approx(expected)]


def test_the_result_is_never_the_callers_array():
    boxes = np.array([[1.0, 2, 3, 4]])
    assert not np.shares_memory(convert_boxes(boxes), boxes)


@pytest.mark.parametrize(
    ("boxes", "keywords", "message"),
    [
        ([1, 2, 3], {}, "4 finite numbers"),
        ([[1, 2, 3, 4], [1]], {}, "4 finite numbers"),
        ([1, 2, 3, 4], {"to_scale": 1}, "needs image_sizes"),
        ([1, 2, 3, 4], {"to_scale": 1, "image_sizes": [(9, 9)] * 2}, "one positive"),
        ([1, 2, 3, 4], {"to_scale": 0}, "no scale"),
        ([1, 2, 3, 4], {"to_format": "ltrb"}, "xyxy, xywh"),
    ],
)
def test_bad_conversions(boxes, keywords, message):
    with pytest.raises(InputError, match=message):
        convert_boxes(boxes, **keywords)


@given(st.data(), SIZES, FORMATS, FORMATS, SCALES, SCALES)
def test_conversions_round_trip(data, size, one, other, one_scale, other_scale):
    box = data.draw(boxes_in(size))
    first = convert_boxes(box, "xyxy", one, to_scale=one_scale, image_sizes=size)
    second = convert_boxes(first, one, other, from_scale=one_scale, to_scale=other_scale, image_sizes=size)
    back = convert_boxes(second, other, "xyxy", from_scale=other_scale, to_scale="pixel", image_sizes=size)
    assert back.tolist() == pytest.approx(box, abs=1e-8)


@given(st.data(), SIZES, FORMATS, FORMATS, SCALES, SCALES, st.booleans())
def test_a_verdict_does_not_depend_on_how_it_is_written(data, size, ours, theirs, our_scale, their_scale, as_text):
    gold = data.draw(boxes_in(size).filter(any))
    # Edges and their neighbours are where rounding would show.
    x, y = (data.draw(st.sampled_from(gold[axis::2])) + data.draw(st.integers(-1, 1)) for axis in (0, 1))
    reach = data.draw(st.integers(0, 20))
    aim = [x - reach, y - reach, x + reach, y + reach]
    prediction = convert_boxes(aim, "xyxy", ours, to_scale=our_scale, image_sizes=size).tolist()
    reference = convert_boxes(gold, "xyxy", theirs, to_scale=their_scale, image_sizes=size)
    result = score_grounding(
        [str(prediction) if as_text else prediction], [reference], size, None, ours, our_scale, theirs, their_scale
    )
    assert result["correct"] == (gold[0] <= x <= gold[2] and gold[1] <= y <= gold[3])
    assert result["out_of_range"] == (not (0 <= x <= size[0] and 0 <= y <= size[1]))
