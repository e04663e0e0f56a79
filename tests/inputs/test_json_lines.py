import random

import pytest

from gui_eval import InputError
from gui_eval.inputs.formats import json_tables
from gui_eval.inputs.formats.input_file import InputFile, drop_image
from gui_eval.inputs.formats.tables import read_table
from gui_eval.inputs.formats.text import TextFile

SOUND = [
    *("null", "true", "0", "-0", "-0.0", "7", "7.0", "7e0", "0.1", "1e999", "5e-324", "0.30000000000000004441"),
    *("9007199254740993", "-18446744073709551617", "9" * 400, "NaN", "Infinity", "-Infinity"),
    *(
        '"A"',
        '""',
        '"7"',
        '"2024-05-01"',
        '"2024-05-01T10:00:00Z"',
        '"点击\u2028\x85\x7f"',
        r'"\n\u0000\/"',
        '"\ufeff"',
    ),
    *(r'"\ud83d"', r'"\ude00 x"', r'"\ud83d\ude00"', r'"\ud83d\u0041"', '"' + "[{" * 60 + '"'),
    *("[]", "{}", "[1, 2.0, null]", '[{"a": null}, {"b": 1}]', '{"b": 1, "a": {"c": null}}', "[" * 99 + "]" * 99),
]
FAULTY = [
    *("Inf", "-NaN", "nan", "None", "01", "1.", ".5", "+1", "1e", "[1,]", '{"a": 1,}', "'A'", '"\t"', r'"\x41"', '"A'),
    *('{"a": 1, "a": 1}', r'[{"a": 1, "\u0061": 2}]', "9" * 4301, "[" * 100 + "]" * 100, "[" * 3000, "[1,\n2]", "\0"),
]
KEYS = ["id", "prediction", "bbox", "Zone", "", "名"]
BETWEEN = [*["\n"] * 12, "\r\n", "\n\n", "\n \t\n", "\n\ufeff", "\n\x0c", "\xa0\n", " ", "\r"]


def made_up_file(chance):
    def value():
        if chance.random() < 0.01:
            return chance.choice(FAULTY)
        if chance.random() < 0.2:
            return (
                f"{chance.randrange(10 ** chance.randint(1, 25))}.{chance.getrandbits(70)}e{chance.randint(-330, 310)}"
            )
        return chance.choice(SOUND)

    def row():
        keys = chance.sample(KEYS, chance.randint(0, 4))
        keys += keys[: chance.random() < 0.01]
        pairs = ", ".join(f'"{key}": {value()}' for key in keys)
        return value() if chance.random() < 0.05 else f"{{{pairs}}}"

    text = chance.choice(["", "", "\ufeff", "\n"]) + "".join(
        row() + chance.choice(BETWEEN) for _ in range(chance.randint(1, 12))
    )
    return text[: len(text) - chance.choice([0, 0, 0, 0, 1, 1, 4])].encode()


def quickly(source):
    return json_tables._read_lines(TextFile(source, "utf-8-sig"), "prediction", drop_image)


def outcome(read):
    """`repr` tells 7 from 7.0, 0.0 from -0.0, and one order of keys from another; and it equates NaNs."""
    try:
        table = read()
    except InputError as error:
        return str(error)
    return repr([(name, table.column(name)) for name in table.names]), list(map(table.place, range(len(table))))


@pytest.mark.parametrize("batch_bytes", [1, 200, 10**6])
def test_it_gives_the_values_places_and_errors_of_the_careful_reader(monkeypatch, batch_bytes):
    monkeypatch.setattr(json_tables, "BATCH_BYTES", batch_bytes)
    chance, quick, refused = random.Random(batch_bytes), 0, 0
    for _ in range(500):
        source = InputFile.of_bytes(made_up_file(chance), "run.jsonl", ".jsonl")
        careful = outcome(lambda source=source: json_tables._read_whole(TextFile(source, "utf-8-sig"), "prediction"))
        assert (
            outcome(
                lambda source=source: json_tables.read_json(TextFile(source, "utf-8-sig"), "prediction", drop_image)
            )
            == careful
        ), source.data
        quick += quickly(source) is not None
        refused += isinstance(careful, str)
    assert quick > 200
    assert refused > 50


@pytest.mark.parametrize("value", FAULTY, ids=lambda value: ascii(value[:20]))
def test_a_line_that_is_no_whole_and_valid_value_is_left_to_the_careful_reader(value):
    source = InputFile.of_bytes(f'{{"id": 1}}\n{{"id": {value}}}\n{{"id": 3}}\n'.encode(), "run.jsonl", ".jsonl")
    assert quickly(source) is None


def test_rows_that_share_no_keys_are_not_laid_out_as_a_square():
    lines = "".join(f'{{"{number}": "A"}}\n' for number in range(1000))
    assert quickly(InputFile.of_bytes(lines.encode(), "run.jsonl", ".jsonl")) is None


def test_columns_outlive_their_file(tmp_path):
    (tmp_path / "run.jsonl").write_text('{"id": 1}\n\n{"id": 2, "late": [0, 0.5]}\n')
    table = read_table(tmp_path / "run.jsonl")
    (tmp_path / "run.jsonl").unlink()
    assert table.column("late") == [None, [0, 0.5]]
    assert table.place(1).endswith("run.jsonl, line 3")
