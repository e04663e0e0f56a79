import bz2
import codecs
import gzip
import io
import itertools
import json
import lzma
import sys
import tarfile
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pytest

from gui_eval import InputError, score_file
from gui_eval.inputs.cells import to_key, to_text
from gui_eval.inputs.formats import input_file
from gui_eval.inputs.formats.tables import read_table

REPLIES = ['点击"搜索"; 在 (1,5)\n第二行', "None", "NA", "500,300"]
FRAME = pd.DataFrame({"id": [10, 11, 12, 13], "prediction": REPLIES})
CSV = FRAME.to_csv(index=False)
LINES = FRAME.to_json(orient="records", lines=True, force_ascii=False)


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / name)


def assert_clean(table):
    assert table.keys == ["10", "11", "12", "13"]
    assert [to_text(reply).replace("\r", "") for reply in table.get("prediction")] == REPLIES


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def as_r_writes(delimiter):
    rows = [[f'"{at + 1}"', str(at + 10), '"' + reply.replace('"', '\\"') + '"'] for at, reply in enumerate(REPLIES)]
    return "".join(delimiter.join(cells) + "\n" for cells in [['"id"', '"prediction"'], *rows])


SAVED = {
    "run.jsonl.gz": gzip.compress(LINES.encode()),
    "run.CSV.bz2": bz2.compress(CSV.encode("utf-16")),
    "run.xz": lzma.compress(LINES.encode()),
    "misnamed.csv": gzip.compress(CSV.encode()),
    "run.parquet.gz": gzip.compress(FRAME.to_parquet()),
    "run.zip": zipped({"run/": "", "run/run.csv": CSV, "__MACOSX/._run.csv": "x"}),
    "r_spaces.txt": as_r_writes(" "),
    "r_tabs.tsv": as_r_writes("\t"),
    "r_commas.csv": as_r_writes(",") + ",,\n \n",
    "quoted.csv": FRAME.to_csv(index=False, quoting=1),
    "plain.csv": CSV,
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "semicolons.csv": FRAME.astype({"id": float}).to_csv(index=False, sep=";", decimal=","),
    "declared.csv": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "tabs.txt": FRAME.to_csv(index=False, sep="\t"),
    "pandas_index.csv": FRAME.to_csv(),
    "float_ids.csv": FRAME.astype({"id": float}).to_csv(index=False),
    "titled.csv": "Run 3, final\nExported; today\n\n" + CSV + ",\n\n",
    "shouting.csv": CSV.replace("id,prediction", " ID , Raw Response"),
    "catenated.csv": FRAME[:2].to_csv(index=False) + FRAME[2:].to_csv(index=False),
    **{f"{name}.csv": CSV.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")},
    "plain.jsonl": LINES,
    "marked.jsonl": "\ufeff" + LINES.replace("}\n", "}\r\n\r\n\ufeff"),
    "lines.json": LINES.encode("utf-16"),
    "list.jsonl": FRAME.to_json(orient="records"),
    **{f"{orient}.json": FRAME.to_json(orient=orient) for orient in ("records", "columns", "split", "table")},
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "rows_by_position.json": FRAME.to_json(orient="index"),
    "by_id.json": FRAME.set_index("id")["prediction"].to_json(),
    "rows_by_id.json": FRAME.set_index("id").to_json(orient="index"),
    "details.json": json.dumps({"metrics": {"overall": 1}, "details": FRAME.to_dict("records")}),
    "wrapped.json": json.dumps({"id": "run-3", "model": "x", "results": FRAME.to_dict("records")}),
    "run.parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_ways_of_saving(tmp_path, name):
    assert_clean(read(tmp_path, name, SAVED[name]))


@pytest.mark.parametrize("rows", [1, 500])
def test_colour_codes_are_text(tmp_path, rows):
    table = read(tmp_path, "run.csv", "id,prediction\na,\x1b[31mA\x1b[0m\n" + "b,B\n" * rows)
    assert table.get("prediction")[0] == "\x1b[31mA\x1b[0m"


def test_a_line_that_was_torn_within_a_character_needs_no_encoding(tmp_path):
    with pytest.raises(InputError, match="line 2: the file ends in the middle"):
        read(tmp_path, "run.jsonl", '{"prediction": "A"}\n{"prediction": "设'.encode()[:-1])


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet("run")
    for row in [["Run 3"], [], [None, "id", "prediction"], *([None, *row] for row in FRAME.values.tolist())]:
        sheet.append(row)
    workbook.save(tmp_path / "run.xlsx")
    assert_clean(read_table(tmp_path / "run.xlsx"))
    assert read_table(tmp_path / "run.xlsx").where(1).endswith("run.xlsx, row 5 (id 11)")
    workbook.copy_worksheet(sheet)
    workbook.save(tmp_path / "run.xlsx")
    with pytest.raises(InputError, match="several sheets"):
        read_table(tmp_path / "run.xlsx")


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (",prediction\n2,C\n0,\n", {"Unnamed: 0": ["2", "0"], "prediction": ["C", None]}),
        (",prediction\n,C\n", {"prediction": ["C"]}),
        (",Unnamed: 0,prediction\n0,7,C\n", {"Unnamed: 0.1": ["0"], "Unnamed: 0": ["7"], "prediction": ["C"]}),
        ('"prediction"\n"q7" "C"\n', {"Unnamed: 0": ["q7"], "prediction": ["C"]}),
        ("answer\tprediction\n1\tA\tC\n", {"Unnamed: 0": ["1"], "answer": ["A"], "prediction": ["C"]}),
        ('"answer","prediction"\n"A","C",\n', {"answer": ["A"], "prediction": ["C"]}),
    ],
)
def test_a_first_column_without_a_name_is_kept_under_the_name_that_pandas_gives_it(tmp_path, content, columns):
    table = read(tmp_path, "run.csv", content)
    assert {name: list(map(to_key, table.column(name))) for name in table.names} == columns


def test_a_sheet_keeps_its_unnamed_index_even_inside_a_zip(tmp_path):
    FRAME.set_axis([7, 5, 6, 4]).to_excel(tmp_path / "run.xlsx")
    table = read(tmp_path, "run.zip", zipped({"run.xlsx": (tmp_path / "run.xlsx").read_bytes()}))
    assert table.column("Unnamed: 0") == [7, 5, 6, 4]


@pytest.mark.parametrize(("encoding", "text"), [("cp1252", "Paramètres réseau"), ("gb18030", "Open 设置")])
def test_too_little_text_to_tell_its_encoding_needs_it_named(tmp_path, encoding, text):
    (tmp_path / "run.csv").write_bytes(f"id,prediction,answer\n1,{text},{text}\n".encode(encoding))
    with pytest.raises(InputError, match="name its encoding, as in encoding="):
        score_file(tmp_path / "run.csv")
    result = score_file(tmp_path / "run.csv", encoding=encoding, return_samples=True)
    assert result["samples"][0]["prediction"] == text


def test_a_last_reply_may_be_the_word_total(tmp_path):
    assert read(tmp_path, "run.csv", "prediction,id\nTotal,1\n").get("prediction") == ["Total"]


def test_an_empty_reply_in_a_single_column_keeps_its_place(tmp_path):
    assert read(tmp_path, "run.csv", "prediction\nA\n\nB\n\n").get("prediction") == ["A", None, "B"]


def test_decimal_commas_are_read_only_where_the_column_proves_them(tmp_path):
    table = read(tmp_path, "run.csv", "reward;width\n0,5;1,920\n1,000;1,080\n")
    assert (table.column("reward"), table.column("width")) == (["0.5", "1.000"], ["1,920", "1,080"])


def test_raw_text_is_preferred_to_a_parsed_point(tmp_path):
    assert read(tmp_path, "run.jsonl", '{"prediction": [1, 2], "output": "(3, 4)"}').get("prediction") == ["(3, 4)"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "id,prediction\n", "has no rows"),
        ("a.csv", "id,prediction\n1,(500,300)\n", "line 2: 3 cells under a header of 2"),
        ("a.csv", "id,prediction\n1,A\nThe end\n", "line 3: 1 cells"),
        ("a.csv", "id,x1,prediction\n1,5,A\nTotal,5,\n", "line 3: 'Total' begins a summary"),
        ("a.csv", 'id,prediction\n1,"A\n2,B\n', "line 2: broken quoting"),
        ("a.csv", "id,prediction,Prediction\n1,A,B\n", "two columns named"),
        ("a.csv", "id,prediction\n1,点击搜索按钮".encode()[:-1], "line 2: .*Save it as UTF-8"),
        ("a.jsonl", "", "has no rows"),
        ("a.jsonl", '{"id": 1}\n{"id": 2, "predic\n{"id": 3}\n', "line 2: not valid JSON"),
        ("a.jsonl", '{"id": 1}\n{"id": 2, "predic', "line 2: not valid JSON"),
        ("a.json", '[\n{"id": 1},\n{"id" 2}\n]', "line 3: not valid JSON"),
        ("a.json", '{"1": "A", "1": "B"}', "'1' is repeated"),
        ("a.json", "[" * 101 + "]" * 101, "nested deeper"),
        ("a.jsonl", "1\n" + "[" * 101 + "1" + "]" * 101, "nested deeper"),
        ("a.json", "[" * 100_000, "nested deeper"),
        ("a.json", '{"id": [1, 2], "prediction": ["A"]}', "differ in length"),
        ("a.jsonl.gz", gzip.compress(gzip.compress(b"{}")), "compressed twice"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-9], "cannot be unpacked"),
        ("a.jsonl.xz", lzma.compress(LINES.encode())[:-9], "cannot be unpacked"),
        ("a.jsonl.gz", gzip.compress(b'{"id": 1}\n{"id"'), r"a\.jsonl\.gz, line 2: not valid JSON"),
        ("a.tar.gz", gzip.compress(tarfile.TarInfo("run.csv").tobuf()), "tar archive"),
        ("a.zst", b"\x28\xb5\x2f\xfd", "Unpack it first"),
        ("a.zip", zipped({"a.csv": CSV, "b.csv": CSV}), "holds 2 files"),
        ("a.zip", zipped({"a.csv": CSV})[:40], "cannot be read as a zip"),
        ("a.csv", '"id","prediction"\n"1",7,\n"2",8,\n', "may be R's row name"),
        ("a.csv", "id,prediction,\n1,7,A,\n", "line 2: 4 cells under a header of 3"),
        ("a.tsv", "id\tprediction\n7\t500\t300\n", "line 2: 3 cells under a header of 2"),
        ("a.pkl", b"\x80\x04N.", "pickle"),
        ("a.xlsx", b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        ("a.parquet", b"PAR1 cut short", "cannot be read as Parquet"),
    ],
    # Compressed bytes hold the time, and an id has to be the same in every worker.
    ids=lambda value: "bytes" if isinstance(value, bytes) else ascii(value[:30]),
)
def test_refusals_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_a_workbook_whose_directory_points_before_its_start(tmp_path):
    FRAME.to_excel(tmp_path / "whole.xlsx", index=False)
    data = (tmp_path / "whole.xlsx").read_bytes()
    with pytest.raises(InputError, match=r"cut\.xlsx cannot be read as a workbook"):
        read(tmp_path, "cut.xlsx", data[:-6] + (10**6).to_bytes(4, "little") + data[-2:])


def test_size_limits(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2000)
        archive.writestr("xl/workbook.xml", "")
    monkeypatch.setattr(input_file, "MAX_UNPACKED_BYTES", 100)
    for packed in (gzip.compress(CSV.encode() * 9), zipped({"run.csv": CSV * 9})):
        with pytest.raises(InputError, match="unpacks to over"):
            read(tmp_path, "big.csv", packed)
    with pytest.raises(InputError, match="unpacks to over"):
        read_table(tmp_path / "big.xlsx")
    with pytest.raises(InputError, match="unpacks to over"):
        read(tmp_path, "big.parquet", FRAME.to_parquet())
    monkeypatch.setattr(input_file, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        read(tmp_path, "big.csv", CSV)


def test_a_sheet_with_one_far_cell_is_refused_before_it_is_laid_out(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD1048576"] = "id", "x"
    workbook.save(tmp_path / "sparse.xlsx")
    with pytest.raises(InputError, match="cells"):
        read_table(tmp_path / "sparse.xlsx")


IMAGE = "QUJD" * 25_000
WITH_SCREENSHOTS = {
    "run.tsv": "index\timage\tprediction\n" + "".join(f"{row}\t{IMAGE}\tA\n" for row in range(100)),
    "run.jsonl": "".join(json.dumps({"index": row, "image": IMAGE, "prediction": "A"}) + "\n" for row in range(100)),
}


@pytest.mark.parametrize("name", WITH_SCREENSHOTS)
def test_embedded_screenshots_are_dropped_while_reading(tmp_path, name):
    (tmp_path / name).write_text(WITH_SCREENSHOTS[name])
    tracemalloc.start()
    table = read_table(tmp_path / name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(WITH_SCREENSHOTS[name]) / 2
    assert (table.get("prediction"), table.get("id"), table.get("image_path")) == (["A"] * 100, list(range(100)), None)


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp949", ["설정 버튼", "검색 창", "뒤로 가기 버튼"]),
        ("big5", ["設定按鈕", "搜尋欄位", "返回上一頁的按鈕"]),
        ("cp932", ["設定ボタン", "検索欄", "前のページに戻る"]),
        ("cp1251", ["Кнопка настроек", "Строка поиска", "Назад"]),
        ("gb18030", ["设置按钮", "搜索框", "返回上一页"]),
    ],
)
def test_a_legacy_encoding_is_read_and_named(tmp_path, encoding, texts):
    table = read(
        tmp_path,
        "run.csv",
        "\n".join(["id,prediction", *map("{0[0]},{0[1]}".format, enumerate(texts))]).encode(encoding),
    )
    assert (table.get("prediction"), table.encoding and codecs.lookup(table.encoding).name) == (texts, encoding)


def test_commas_in_every_row_do_not_hide_the_tabs(tmp_path):
    rows = [f"{row}\t[{row}, 2, 3, 4]\tclick({row}, 5)" + ", then wait" * (row % 2) for row in range(9)]
    table = read(tmp_path, "run.txt", "\n".join(["id\tbbox\tprediction", *rows]))
    assert table.get("bbox")[8] == "[8, 2, 3, 4]"


def test_a_large_file_shows_a_bar_on_a_terminal_until_an_error_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
    monkeypatch.setattr(stream, "isatty", lambda: True)
    monkeypatch.setattr(input_file, "_SLOW_BYTES", 0)
    clock = itertools.count()
    monkeypatch.setattr("tqdm.std.time", lambda: next(clock))
    with pytest.raises(InputError, match="line 2"):
        read(tmp_path, "r\aun.csv", "id,prediction\n1\n2,A\n3,B\n")
    assert "reading run.csv" in stream.getvalue()
    assert stream.getvalue().endswith("\r")
