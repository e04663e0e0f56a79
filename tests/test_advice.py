import pickle
import shutil

import pytest

from gui_eval import InputError, ScaleWarning, score_grounding
from gui_eval.cli.main import build_parser, main
from gui_eval.errors import Flag, OneOf, Option, Remedy, option_style
from gui_eval.sample import FOLDER

ERROR = InputError(
    "a_max_pixels=1.csv: give ",
    OneOf(Flag("images"), Option("image_sizes"), Option("prediction_scale", 1000)),
    Remedy(", or pass ", Option("images", False)),
    ".",
).at("row 3")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("score x", "--images, --image-size or --prediction-scale 1000"),
        ("compare a b", "--images, --image-size or --prediction-scale 1000"),
    ],
)
def test_a_command_names_only_its_own_flags_and_leaves_text_alone(command, advice):
    with option_style(build_parser().parse_args(command.split()).option_style):
        assert str(ERROR) == f"row 3: a_max_pixels=1.csv: give {advice}."


def test_only_a_command_that_can_load_without_screenshots_advises_it(tmp_path, capsys):
    shutil.copy(FOLDER / "mmbench_gui" / "L2_annotations.json", tmp_path)
    arguments = ["mmbench_gui:l2", "--data-dir", str(tmp_path), "--output", str(tmp_path / "out.jsonl")]
    assert main(["prepare", *arguments]) == 2
    assert "Put the screenshots there, or pass --no-images" in capsys.readouterr().err
    assert main(["run", *arguments, "--base-url", "http://127.0.0.1:9/v1", "--served-model", "qwen3-vl"]) == 2
    assert capsys.readouterr().err.endswith("Put the screenshots there.\n")


def test_python_names_keywords_even_in_another_process():
    expected = "row 3: a_max_pixels=1.csv: give image_sizes or prediction_scale=1000, or pass images=False."
    assert str(ERROR) == str(pickle.loads(pickle.dumps(ERROR))) == expected


def test_a_warning_carries_its_remedy_and_points_at_the_caller():
    with pytest.warns(ScaleWarning, match="prediction_scale=1000") as caught:
        result = score_grounding(["(500, 500)"] * 4, [[90, 90, 110, 110]] * 4, (200, 200), prediction_scale="pixel")
    assert (caught[0].filename, [type(text) for text in result["warnings"]]) == (__file__, [str])
    with option_style(lambda option: f"<{option.name} at {option.value}>"):
        assert "<prediction_scale at 1000>" in str(caught[0].message)
