"""Presets whose convention depends on the request, and the files that were begun before they sent it."""

import json
import shutil
from pathlib import Path

import pytest

STORED = Path(__file__).parents[1] / "stored" / "replies_before_preset_fields"


def image_fields(request):
    return {name: value for name, value in request._parts("image_url")[0]["image_url"].items() if name != "url"}


@pytest.mark.parametrize(
    ("served", "image", "is_dashscope"),
    [
        ("gpt-5.4", {"detail": "original"}, False),
        ("gpt-5.4-mini", {"detail": "high"}, False),
        ("qwen2.5-vl-72b-instruct", {}, True),
        ("qwen-vl-max", {}, True),
        ("Qwen/Qwen2.5-VL-7B-Instruct", {}, False),
    ],
)
def test_a_presets_fields_are_sent_and_stored(run, model, lines, served, image, is_dashscope):
    assert [run("--limit", rows, "--served-model", served).status for rows in (1, 2)] == [0, 0]
    for request, line in zip(model.requests, lines(), strict=True):
        stored = json.loads(line.get("recipe", "{}"))
        assert image_fields(request) == stored.get("image", {}) == image
        assert ("vl_high_resolution_images" in request.body) == ("request" in stored) == is_dashscope


@pytest.mark.parametrize(("detail", "sent"), [("low", {"detail": "low"}), ("null", {})])
def test_a_recipe_goes_over_them_with_a_warning(run, model, tmp_path, detail, sent):
    (tmp_path / "recipe.yaml").write_text(f"image: {{detail: {detail}}}")
    outcome = run("--limit", 1, "--served-model", "gpt-5.4", "--recipe", tmp_path / "recipe.yaml")
    assert (image_fields(model.requests[0]), 'assumes detail: "original"' in outcome.err) == (sent, True)


@pytest.fixture
def own_rows(run, tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "stored")
    return lambda *flags: run("--references", folder / "rows.jsonl", *flags, dataset="")


@pytest.mark.parametrize(("served", "centre"), [("gpt-5.4", "(2128, 1197)"), ("gpt-5.6-sol", "(2560, 1440)")])
def test_a_perfect_click_on_a_huge_screen_hits(own_rows, model, served, centre):
    model.answer = lambda _: centre
    assert own_rows("--served-model", served).result["correct"] == 2


@pytest.mark.parametrize(
    ("name", "flags", "correct"), [("gpt-5.4", [], 0), ("gpt-5.6", [], 1), ("infigui-g1", ["--resize"], 1)]
)
def test_a_file_of_a_wrong_preset_scores_but_does_not_resume(
    own_rows, score, model, output, lines, name, flags, correct
):
    """GPT-5.4's stored click is in the screen's own pixels, which its server never shows it at this size."""
    shutil.copy(STORED / f"{name}.jsonl", output)
    (first,) = lines()
    outcome = own_rows("--served-model", first["served_model"], *flags)
    assert (outcome.status, "had a wrong resize rule" in outcome.err, model.requests, lines()) == (2, True, [], [first])
    assert score().result["correct"] == correct


def test_a_file_that_was_begun_without_a_presets_fields_goes_on_without(own_rows, model, output, lines):
    shutil.copy(STORED / "dashscope.jsonl", output)
    (first,) = lines()
    model.answer = lambda _: first["prediction"]
    outcome = own_rows("--served-model", first["served_model"])
    (request,) = model.requests
    assert (outcome.status, outcome.result["correct"], "vl_high_resolution_images" in request.body) == (0, 2, False)
    assert request.text == first["prompt"].replace("Button 0", "Button 1")
