"""Tiny files that would exhaust memory or time are refused first."""

import subprocess
import sys

import openpyxl
import pytest

from gui_eval import InputError
from gui_eval.inputs.formats.yaml_text import read_yaml

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
from gui_eval.cli.main import main
sys.exit(main())
"""
capped = pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")


def refusal(*arguments):
    done = subprocess.run([sys.executable, "-c", CAPPED, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    return done.stderr


@capped
def test_a_stray_cell_in_a_far_corner(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["response", "answer"])
    book.active.append(["A", "A"])
    book.active["AU1048576"] = "x"
    book.save(tmp_path / "run.xlsx")
    assert "stray cells" in refusal("score", tmp_path / "run.xlsx")


@capped
@pytest.mark.parametrize("use", ["[{}]", "{{<<: [{}]}}"])
def test_aliases_of_aliases(tmp_path, use):
    lines = ["a0: &a0 {x: 1}", *(f"a{n}: &a{n} " + use.format(",".join([f"*a{n - 1}"] * 9)) for n in range(1, 12))]
    (tmp_path / "bomb.yaml").write_text("\n".join(lines))
    assert "with aliases written out" in refusal("prepare", tmp_path / "bomb.yaml", "--output", tmp_path / "out")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("request:\n  top_k: 1\n  top_k: 2\n", "line 3: the key 'top_k' is repeated"),
        ('{"name": "a", "name": "b"}', "the key 'name' is repeated"),
        ("a: &a [*a]", "over the limit"),
    ],
)
def test_yaml_that_is_refused(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_yaml(tmp_path / "a.yaml")


def test_a_merged_key_may_be_overridden(tmp_path):
    (tmp_path / "a.yaml").write_text("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")
    assert read_yaml(tmp_path / "a.yaml")["b"] == {"x": 1, "y": 3}
