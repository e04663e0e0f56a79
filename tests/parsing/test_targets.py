import pytest
from json_lines import CASES, read_lines

from gui_eval import score_grounding
from gui_eval.coordinates.clicks import read_clicks

pytestmark = pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")


def point_of(reply, size=(2000, 1000), **settings):
    settings = settings or {"prediction_scale": "pixel"}
    return score_grounding([reply], [[0, 0, 10, 10]], size, return_samples=True, **settings)["samples"][0]["point"]


@pytest.mark.parametrize("case", read_lines(CASES / "grounding.jsonl"), ids=lambda case: ascii(case["reply"][:50]))
def test_model_labelled_cases(case):
    expected = case["point"] and pytest.approx(case["point"], abs=1e-3)
    assert point_of(case["reply"], case["image_size"], **case["settings"]) == expected


@pytest.mark.parametrize("case", read_lines(CASES / "grounding_hard.jsonl"), ids=lambda case: ascii(case["reply"][:50]))
def test_hard_model_labelled_cases(case):
    point = point_of(case["reply"])
    is_doubted = point is None or read_clicks([case["reply"]], "default").rivals is not None
    assert point == case["point"] or (case.get("or_doubted") and is_doubted)


@pytest.mark.parametrize(
    ("reply", "numbers"),
    [
        ("The pin in the image is at (0, 300).", [0, 300]),
        ("normalized: [0, 0.5]", [0, 0.5]),
        ("The top-left logo: <box>(0,0),(100,50)</box>", [0, 0, 100, 50]),
        ('{"top_left": [0, 0], "bottom_right": [100, 50]}', [0, 0, 100, 50]),
        ("With the origin at (0, 0), the icon in the bottom-right is at (900, 800).", [900, 800]),
        ("(100, 200, 5, 5)", [100, 200, 5, 5]),
        ("click(0.1, 0.2, 0.3, 0.4)", [0.1, 0.2, 0.3, 0.4]),
    ],
)
def test_targets_that_resemble_a_range_an_origin_or_arguments(reply, numbers):
    assert read_clicks([reply], "default").numbers.tolist() == [numbers]


@pytest.mark.parametrize(
    "reply",
    [
        # Plain spellings.
        "500 300",
        "500, 300",
        "[500 300]",
        "[500. 300.]",
        "(500; 300)",
        "(500px, 300px)",
        '["500", "300"]',
        "[5e2, 3.0e+2]",
        "[\n    500,\n    300\n  ]",
        "【５００，３００】",
        "Click at 500, 300.",
        "**(500, 300)**",
        # Named axes.
        "x=500, y=300",
        "X: 500\nY: 300",
        "y = 300 and x = 500",
        "<x>500</x><y>300</y>",
        "The x coordinate is 500 and the y coordinate is 300.",
        '{"center_x": 500, "center_y": 300}',
        '{"x": 500, 300}',
        '{"x": [500, 300]}',
        '{"x1": 400, "x2": 600, "y1": 200, "y2": 400}',
        '{"xmin": 400, "ymin": 200, "xmax": 600, "ymax": 400}',
        '{"x_min": 400, "y_min": 200, "x_max": 600, "y_max": 400}',
        '{"left": 400, "top": 200, "right": 600, "bottom": 400}',
        '{"x": 400, "y": 200, "width": 200, "height": 200}',
        '{"x": 500, "button": "left", "y": 300}',
        '<points x1="500" y1="300" x2="900" y2="40" alt="tabs">tabs</points>',
        '{"name": "click_at", "arguments": "{\\"x\\": 500, \\"y\\": 300}"}',
        '{"width": 2000, "height": 1000, "x": 500, "y": 300}',
        '{"x": 500, "y": 300, "screen_width": 2000, "screen_height": 1000}',
        "Click x=500, y=300. The screen has width=2000, height=1000.",
        '{"y": 300, "label": "' + "a long name " * 9 + '", "x": 500}',
        # Boxes.
        "(400,200),(600,400)",
        "400,200),(600,400)<|box_end|>",
        "[400,200][600,400]",
        "[[400, 200], [600, 400]]",
        "<bbox>400 200 600 400</bbox>",
        "<|begin_of_box|>(400,200,600,400)<|end_of_box|>",
        "<loc_400><loc_200><loc_600><loc_400>",
        "<box>[[400, 200, 600, 400], [0, 0, 10, 10]]</box>",
        '{"point_2d": [[500, 300], [900, 400]]}',
        # An action or a marked target beats prose.
        "click(500, 300) and not the one at (10, 40)",
        "pyautogui.click(500, 300, 2)",
        "pyautogui.click(500, 300, duration=0.5)",
        "pyautogui.doubleClick(button='left', x=500, y=300)",
        "time.sleep(1)\npyautogui.moveTo(500, 300)\npyautogui.click(900, 40)",
        "drag(start_box='(500,300)', end_box='(900,40)')",
        "swipe(500, 300, 500, 900)",
        "<box>[[0, 0, 10, 10]]</box> is the menu, so click(500, 300)",
        '{"bbox_2d": [0, 0, 10, 10], "action": "click", "coordinate": [500, 300]}',
        '{"action": "swipe", "coordinate": [500, 300], "coordinate2": [500, 900]}',
        '[{"point_2d": [500, 300]}, {"point_2d": [900, 40]}]',
        "<point>500 300</point> is right of (10, 40)",
        "Final answer: (500, 300). The toolbar at (10, 40) is not it.",
        "\\boxed{(500, 300)}, unlike (10, 40)",
        "Thought: click(10, 40) failed.\nAction: click(start_box='(500,300)')",
        '{"label": "click(10, 40)", "point": [500, 300]}',
        "<|object_ref_start|>cell (1, 2)<|object_ref_end|>(500,300)",
        # Prose.
        "It is at (500, 300), in row 3, 4 from the end.",
        "(500, 300) on a screen of size (2000, 1000)",
        "The rgb(10, 20, 30) icon at (500, 300), version 1.2.3, 4",
        "Not x=10, y=40 but x=500, y=300",
        "(10, 40)\n(500, 300)",
        # Markup and working.
        "$\\left(500,\\, 300\\right)$",
        "- **x**: ~500 px\n- **y**: ~300 px",
        "x = (400 + 600) / 2 = 500, y = \\frac{200+400}{2} = 300",
        "<parameter=coordinate>\n[500, 300]\n</parameter>",
        "## Thought:\nclick(1, 2) failed.\n## Action:\nSave\n## Code:\npyautogui.click(x=500, y=300)",
        "click(500, 300, 2, 0.25)",
        # Stopped, but not inside the target.
        "<answer>[500, 300</answer>",
        '{"x": 500, "y": 300, "lab',
        '[{"point_2d": [500, 300]}, {"point_2d": [51',
        "(500, 300). It is item (3",
    ],
    ids=ascii,
)
def test_replies_that_aim_at_500_300(reply):
    assert point_of(reply) == [500, 300]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "500",
        "[500]",
        "[1, 2, 3]",
        "[1, 2, 3, 4, 5]",
        "x=500",
        "Windows 10 11 has no such button",
        "The screen is 1920x1080.",
        "The resolution is (1920, 1080).",
        "pyautogui.write('500, 300')",
        '{"action": "type", "text": "500, 300"}',
        "Thought: it is at (500, 300).\nAction: finished()",
        "[nan, nan]",
        "[1e999, 5]",
        "[" + "9" * 5000 + ", 5]",
        "__import__('os').getcwd()",
        "click(1920*0.5, 1080*0.3)",
        "(500+12, 374+10)",
        "x=500 to x=524, y=374 to y=394",
        "RuntimeError: bad shape [512, 384]",
    ],
    ids=lambda reply: ascii(reply[:50]),
)
def test_replies_without_a_target(reply):
    assert point_of(reply) is None


@pytest.mark.parametrize(
    ("value", "point"),
    [
        ((500, 300), [500, 300]),
        ([400, 200, 600, 400], [500, 300]),
        ([[400, 200], [600, 400]], [500, 300]),
        (["(500, 300)"], [500, 300]),
        ([["(500, 300)"]], [500, 300]),
        ({"y": 300, "x": 500}, [500, 300]),
        ({"action": "click", "coordinate": [500, 300]}, [500, 300]),
        ([{"role": "assistant", "content": "(500, 300)"}], [500, 300]),
        ([{"role": "user", "content": "(1, 2)?"}, {"role": "assistant", "content": "(500, 300)"}], [500, 300]),
        ([{"role": "assistant", "content": [{"type": "text", "text": "(500, 300)"}]}], [500, 300]),
        (None, None),
        (float("nan"), None),
        (7, None),
        ([], None),
        ([500, None], None),
        ([500, float("inf")], None),
        ([400, 200, 600, float("nan")], None),
        ([True, False], None),
        (["(1, 2)", "(3, 4)"], None),
        (object(), None),
        ({"action": "click", "coordinate": [500, 300], "log": "click(1, 2)"}, [500, 300]),
        ({"prompt": "Reply as in click(1, 2)", "usage": [3, 4]}, None),
        ({"type": "drag", "path": [{"x": 500, "y": 300}, {"x": 1, "y": 2}]}, [500, 300]),
        ({"result": {"x": 500, "y": 300}}, [500, 300]),
        ({"gt_bbox": [1, 2, 3, 4]}, None),
    ],
    ids=lambda value: type(value).__name__,
)
def test_predictions_that_are_not_text(value, point):
    assert point_of(value) == point


def test_replies_of_one_shape_keep_their_own_numbers():
    result = score_grounding(["click(5, 5)", "click(50, 50)"], [[0, 0, 10, 10]] * 2, return_samples=True)
    assert [sample["point"] for sample in result["samples"]] == [[5, 5], [50, 50]]


@pytest.mark.parametrize(
    ("reply", "point"),
    [
        ("x=1.5; Y: .5", [1.5, 0.5]),
        ("-3 y=+4", [-3, 4]),
        ("<think>1, 2</think>(500, 300)", [1, 2]),
        ("v1.2.3 4", [2.3, 4]),
        ("7-3, 4", [-3, 4]),
        ("（500，300）", None),
    ],
)
def test_official_parser(reply, point):
    assert point_of(reply, prediction_scale="pixel", parser="mmbench") == point
