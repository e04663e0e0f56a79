import json

import pytest
from PIL import Image

import gui_eval
from gui_eval import InputError, build_messages
from gui_eval.benchmarks.builtin import CONFIGS
from gui_eval.benchmarks.catalog import find_config
from gui_eval.benchmarks.loading import make_builder
from gui_eval.coordinates.convention import Coordinates
from gui_eval.inference.recipe import Recipe
from gui_eval.inference.recipe_file import example_names
from gui_eval.sample import FOLDER

L2 = find_config("mmbench_gui:l2")
BOX = {"bbox": [0.41, 0.22, 0.47, 0.26], "image_size": [1920, 1080]}
TARGET = {"instruction": "Save", **BOX}
CHOICE = {"question": "Which?", "options": ["Cut", "Copy"], "answer": "B"}
MAKERS = """\
messages:
  - {role: system, content: "You find things on {width} x {height} screens."}
  - {role: user, content: ["{instruction}", "{image}"]}
request: {top_p: 0.9, guided_regex: '\\d{3}'}
image: {detail: original}
"""


def user(*parts):
    return {"messages": [{"role": "user", "content": list(parts)}]}


def text(words):
    return {"type": "text", "text": words}


def test_a_file_gives_the_messages_and_the_fields(tmp_path):
    (tmp_path / "maker.yaml").write_text(MAKERS)
    recipe = Recipe.of(tmp_path / "maker.yaml", extra_body={"top_k": 1})
    prompt = recipe.prompt(L2, TARGET, Coordinates(model="qwen2.5-vl"))
    picture = {"type": "image_url", "image_url": {"url": "data:", "detail": "original"}}
    assert prompt.server_messages("data:") == [
        {"role": "system", "content": "You find things on 1932 x 1092 screens."},
        {"role": "user", "content": [text("Save"), picture]},
    ]
    assert prompt.request == {"top_p": 0.9, "guided_regex": r"\d{3}", "top_k": 1}
    assert build_messages(TARGET, recipe=str(tmp_path / "maker.yaml"), system="Be brief.") == [
        {"role": "system", "content": [text("Be brief.")]},
        {"role": "user", "content": [text("Save"), {"type": "image"}]},
    ]


def test_json_keeps_its_numbers(tmp_path):
    (tmp_path / "maker.json").write_text('{\n\t"request": {"top_p": 1e-6}\n}')
    assert Recipe.of(tmp_path / "maker.json").request == {"top_p": 1e-6}


def test_the_image_may_stand_within_a_text():
    [message] = build_messages(TARGET, recipe={"messages": [{"role": "user", "content": "See {image}{instruction}"}]})
    assert message["content"] == [text("See "), {"type": "image"}, text("Save")]


def test_prompt_stands_for_the_usual_wording_or_the_template():
    for row, template in ((TARGET, None), (CHOICE, None), (TARGET, "Click {instruction}")):
        [usual] = build_messages(row, template=template)
        assert build_messages(row, template=template, recipe="text-first")[0]["content"] == usual["content"][::-1]


@pytest.mark.parametrize("name", example_names())
def test_every_example_asks_for_what_the_scorer_will_read(name):
    prompt = Recipe.of(name).prompt(L2, TARGET, Coordinates(model="gemini-2.5"))
    sent = prompt.text + json.dumps(prompt.request)
    assert all(words in sent for words in ("Save", "y, x", "from 0 to 1000"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "must be a mapping"),
        ("Click {instruction}", "must be a mapping"),
        ("messages: [\n  a: b: c", "line 2: not valid YAML"),
        ("a: !!python/name:os.getcwd", "not valid YAML"),
        ("mesages: []", "`mesages` is not known. Did you mean `messages`"),
        ("messages: hello", "should be a valid list"),
        ("messages: [{role: user}]", "`messages.0.content` is missing"),
        ("messages: [{role: human, content: x}]", "role` is 'human', but should be"),
        ("messages: [{role: user, content: [{image}, {instruction}]}]", "needs quotes"),
        ("messages: [{role: user, content: '{instruction}'}]", "exactly once"),
        ("messages: [{role: user, content: '{image}{image}{instruction}'}]", "exactly once"),
        ("messages: [{role: system, content: '{image}{instruction}'}]", "in a user message"),
        ("messages: [{role: user, content: '{image} Click it.'}]", r"lack \{question\}"),
        ("messages: [{role: user, content: '{image}{instruction}{bbox}'}]", "is no field"),
        ("request: [1]", "mapping of names to JSON"),
        ("request: {seed: 2024-01-01}", "mapping of names to JSON"),
        ("request: &a {self: *a}", "over the limit"),
        ("request: {stream: true}", "`stream` is set by"),
        ("image: {url: x}", "`url` is set by"),
    ],
)
def test_a_bad_file(tmp_path, content, message):
    (tmp_path / "bad.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        build_messages(TARGET, recipe=tmp_path / "bad.yaml")


@pytest.mark.parametrize(
    ("row", "keywords", "message"),
    [
        (TARGET, {"recipe": "absent.yaml"}, "no file, nor one of may-refuse, point"),
        (TARGET, {"recipe": "point", "template": "{instruction}"}, "this recipe has none"),
        (TARGET, {"system": ["Be brief."]}, "must be text"),
        (CHOICE, {"recipe": user("{image}", "{question}")}, r"lack \{options\}"),
        (TARGET, {"benchmark": "mmbench_gui:l3"}, "needs an agent"),
        (TARGET, {"benchmark": "mmbench_gui:l2", "metric": "referring"}, "is scored with gui_grounding"),
        (TARGET, {"model": "qwen2.5-vl", "resize": True}, "needs the screenshot"),
        (TARGET | {"image": Image.new("RGB", (9, 9))}, {"model": "qwen3-vl", "resize": True}, "needs a rule"),
    ],
)
def test_bad_arguments(row, keywords, message):
    with pytest.raises(InputError, match=message):
        build_messages(row, **keywords)


@pytest.mark.parametrize("row", [{"description": "the save icon"}, {"description": "保存", "data_type": "icon"}])
def test_a_description_alone_never_puts_the_box_into_a_prompt(row):
    with pytest.raises(InputError, match="Say which: metric='grounding'"):
        build_messages(row | BOX)
    for said in ({"metric": "grounding"}, {"benchmark": "mmbench_gui:l2"}, {"recipe": "may-refuse"}):
        asked = build_messages(row | BOX, model="qwen3-vl", **said)[0]["content"][1]["text"]
        assert (row["description"] in asked, "410" in asked) == (True, False)
    named = build_messages(row | BOX, model="qwen3-vl", metric="referring")[0]["content"][1]["text"]
    assert (row["description"] in named, "410" in named) == (False, True)


def test_a_referring_row_is_known_by_its_columns():
    row = gui_eval.load_dataset("andesui", "referring", data_dir=FOLDER / "andesui", split="test")[0]
    expected = build_messages(row, benchmark="andesui:referring")
    assert build_messages(row | {"description": "007"}) == expected


def test_resize_gives_the_image_the_size_that_the_prompt_names():
    row = {"instruction": "Save", "image": Image.new("P", (1920, 1080))}
    picture, words = build_messages(row, "qwen2.5-vl", max_pixels=1_003_520, resize=True)[0]["content"]
    assert (picture["image"].size, "1316 x 728" in words["text"]) == ((1316, 728), True)


def test_every_real_row_of_osworld_g_is_asked_even_the_empty_one(real_data):
    rows = make_builder(CONFIGS["osworld_g:refined"], data_dir=real_data / "osworld_g", images=False).tables()["test"]
    config, coordinates = find_config("osworld_g:refined"), Coordinates(model="mai-ui")
    asked = {row["index"]: Recipe.of("point").prompt(config, row, coordinates) for row in rows.to_pylist()}
    assert (len(asked), asked["9bQOfLzvdu-0"].messages()[1]["content"]) == (564, [{"type": "image"}])
