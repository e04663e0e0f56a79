"""Runs every example in the README, the manual, the cards and the docstrings."""

import doctest
import importlib
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from loopback_model import LoopbackModel

import gui_eval
from gui_eval.cli.main import main
from gui_eval.coordinates.presets import PRESETS
from gui_eval.inputs.fields import USUAL_NAMES
from gui_eval.sample import FOLDER

ROOT = Path(__file__).parent.parent
PAGES = [
    page for pattern in ("README.md", "docs/*.md", "loaders/*.md", "metrics/*/*.md") for page in ROOT.glob(pattern)
]
BLOCK = re.compile(r"^(<!-- not run: [^\n]+ -->\n)?```(python|bash)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    return [(kind, code) for skipped, kind, code in BLOCK.findall(page.read_text(encoding="utf-8")) if not skipped]


def run_python(code, namespace, page):
    if ">>>" not in code:
        exec(code, namespace)
        return
    test = doctest.DocTestParser().get_doctest(code, namespace, name_of(page), None, 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed == 0
    namespace.update(test.globs)


def run_command(words, monkeypatch):
    if words[0] == "gui-eval":
        assert main(words[1:]) == 0, words
    elif words[:2] == ["python", "push_to_hub.py"]:
        monkeypatch.setattr(sys, "argv", words[1:])
        with pytest.raises(SystemExit) as stopped:
            runpy.run_path(str(ROOT / "push_to_hub.py"), run_name="__main__")
        assert stopped.value.code == 0, words
    else:
        # These run the tests, or are run by .ci/run.
        assert words in (["make", "demo"], ["make", "test"], ["make", "bench"])


@pytest.mark.filterwarnings("ignore::gui_eval.ScaleWarning")
@pytest.mark.parametrize("page", sorted(filter(examples, PAGES)), ids=name_of)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(FOLDER, tmp_path / "sample")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    gui_eval.register()
    namespace = {}
    with LoopbackModel() as server:
        for kind, code in examples(page):
            if kind == "python":
                run_python(code, namespace, page)
                continue
            for line in code.replace("\\\n", " ").replace("http://localhost:8000/v1", server.url).splitlines():
                if words := shlex.split(line, comments=True):
                    run_command(words, monkeypatch)


@pytest.mark.parametrize("name", [name for name in gui_eval.__all__ if ">>>" in getattr(gui_eval, name).__doc__])
def test_docstrings(name):
    function = getattr(gui_eval, name)
    namespace = dict(vars(importlib.import_module(function.__module__)))
    test = doctest.DocTestParser().get_doctest(function.__doc__, namespace, name, None, 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(test).failed == 0


@pytest.mark.parametrize("page", sorted(PAGES), ids=name_of)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
        anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        if not target.exists() or (anchor and anchor not in anchors):
            broken.append((path, anchor))
    assert broken == []


def test_the_manual_lists_every_preset_and_column_name():
    presets = (ROOT / "docs" / "coordinates.md").read_text(encoding="utf-8")
    assert [p.name for p in PRESETS if not re.search(rf"`{p.name}`{'†' * bool(p.unverified)}[, ]", presets)] == []
    columns = (ROOT / "docs" / "command.md").read_text(encoding="utf-8")
    assert [name for names in USUAL_NAMES.values() for name in names if f"`{name}`" not in columns] == []
