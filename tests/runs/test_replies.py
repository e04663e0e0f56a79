import subprocess
import sys
from pathlib import Path

import pytest

import gui_eval
from gui_eval import InputError
from gui_eval.inputs.formats.tables import read_table
from gui_eval.inputs.table import Table
from gui_eval.runs.replies import settings_of, stored_settings
from gui_eval.runs.replies_file import open_replies
from gui_eval.sample import FOLDER

# Frozen: users hold files like it, so it must open and score for as long as the package lives.
VERSION_1 = Path(__file__).parents[1] / "stored" / "replies_v1.jsonl"
SETTINGS = {"dataset": "andesui:qa", "served_model": "mine", "prediction_scale": 1000, "model": None, "temperature": 0}


def write(path, ids, settings=SETTINGS):
    with open_replies(path, settings) as replies:
        for index in ids:
            replies.append({"id": index, "prediction": f"点 ({index}, 5)"})
    return path


def ids_in(path):
    return read_table(path).column("id")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "replies.jsonl"


@pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")
def test_version_1_scores_by_its_own_settings():
    table = read_table(VERSION_1)
    settings = stored_settings(table)
    assert settings == {"dataset": "mmbench_gui:l2", "model": "qwen2.5-vl", "max_pixels": 12_845_056}
    gold = gui_eval.load_dataset(*settings.pop("dataset").split(":"), data_dir=FOLDER / "mmbench_gui", split="test")
    result = gui_eval.score_grounding(table, gold, only_predicted=True, return_samples=True, **settings)
    assert [sample["id"] for sample in result["samples"] if sample["correct"]] == [2, 4]
    # Id 1 has the right point, but only in its reasoning.
    assert (result["total"], result["unparsed"]) == (6, 1)


def test_version_1_can_be_added_to(path):
    path.write_bytes(VERSION_1.read_bytes())
    write(path, [6], settings_of(read_table(path)))
    assert ids_in(path) == list(range(7))


def test_another_tools_table_has_no_settings():
    assert stored_settings(Table.from_rows([{"id": 0, "prediction": "A", "dataset": "x", "model": "y"}], str)) is None


def test_shards_give_their_common_settings(tmp_path):
    shards = [read_table(write(tmp_path / f"{index}.jsonl", [index])) for index in range(2)]
    assert stored_settings(Table.stack(shards)) == {"dataset": "andesui:qa", "prediction_scale": 1000}


@pytest.mark.parametrize(
    "change",
    [
        {"dataset": "andesui:grounding"},
        {"served_model": "other"},
        {"model": "qwen3-vl"},
        {"prediction_scale": None},
        {"prediction_format": "yxyx"},
        {"max_pixels": 1_003_520},
        {"template": "{question}"},
        {"temperature": 0.5},
        {"recipe": '{"request": {"top_k": 1}}'},
        {"resize": True},
        {"zoom": 0.5},
        {"circular": True},
        {"reference_format": "xywh"},
    ],
)
def test_other_settings_are_neither_resumed_nor_scored_together(tmp_path, path, change):
    before = write(path, [0]).read_bytes()
    with pytest.raises(InputError, match=f"whose {next(iter(change))} is"):
        write(path, [1], SETTINGS | change)
    assert path.read_bytes() == before
    other = write(tmp_path / "other.jsonl", [1], SETTINGS | change)
    with pytest.raises(InputError, match=rf"other.jsonl, line 1: its {next(iter(change))} is .* different runs"):
        stored_settings(Table.stack([read_table(path), read_table(other)]))


def test_a_newer_format_is_refused(path):
    path.write_text('{"gui_eval_replies": 4, "id": 0, "prediction": "A"}\n')
    with pytest.raises(InputError, match="Upgrade"):
        stored_settings(read_table(path))
    with pytest.raises(InputError, match="Upgrade"):
        write(path, [1])


def test_rows_of_another_tool_cannot_borrow_the_settings(path):
    mixed = Table.stack([read_table(write(path, [0])), Table.from_rows([{"id": 1, "prediction": "A"}], str)])
    with pytest.raises(InputError, match="but not this one"):
        stored_settings(mixed)


def test_a_file_cut_at_any_byte_resumes_with_its_whole_rows(path):
    data = write(path, [0, 1]).read_bytes()
    first_end = data.index(b"\n")
    for length in range(len(data) + 1):
        path.write_bytes(data[:length])
        whole = [0, 1][: (length >= first_end) + (length >= len(data) - 1)]
        assert ids_in(write(path, [2])) == [*whole, 2]
        assert path.read_bytes().count(b"\n") == len(whole) + 1


@pytest.mark.parametrize(
    "content",
    [b"notes", b"notes\n", b'{"id": 0, "prediction": "A"}\n', b'{"id": 0, "predi', b"\xff\xfe{\x00", b"\n", b"[]"],
)
def test_a_file_of_other_origin_is_not_touched(path, content):
    path.write_bytes(content)
    with pytest.raises(InputError, match="not a replies file"):
        write(path, [0])
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"{oops\n", "not valid JSON"),
        (b'{"id": 7}\n', "did not write this"),
        (b"\xff\n", "not UTF-8"),
        (None, "repeated"),
    ],
)
def test_damage_before_the_last_line_is_named_and_left(path, line, message):
    first = write(path, [0]).read_bytes()
    content = first + (line or first) + first[:30]
    path.write_bytes(content)
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        write(path, [1])
    assert path.read_bytes() == content


def test_any_text_comes_back_as_it_was(path):
    text = 'a\nb\r\u2028\x00"\\ \ud83d 😀'
    with open_replies(path, SETTINGS) as replies:
        replies.append({"id": 0, "prediction": text})
    assert read_table(write(path, [1])).column("prediction")[0] == text


def test_a_second_run_is_refused_until_the_first_ends(path):
    with open_replies(path, SETTINGS) as first:
        with pytest.raises(InputError, match="Another run"):
            write(path, [5])
        first.append({"id": 0, "prediction": "A"})
    assert ids_in(write(path, [1])) == [0, 1]


def test_no_reply_leaves_no_file(path):
    assert not write(path, []).exists()


@pytest.mark.parametrize(("name", "message"), [("replies.csv", "ends in .jsonl"), (".", "ends in .jsonl")])
def test_bad_names(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write(tmp_path / name, [0])
    assert not list(tmp_path.iterdir())


def test_reading_settings_imports_no_heavy_library():
    code = "import sys, gui_eval.runs.replies; print(sorted({'openai', 'datasets'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
