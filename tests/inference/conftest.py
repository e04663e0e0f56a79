import json
from typing import NamedTuple

import pytest
from loopback_model import LoopbackModel

from gui_eval.cli.main import main
from gui_eval.sample import FOLDER


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def result(self):
        return json.loads(self.out)

    @property
    def comparable(self):
        """Without the remedies, which name only the flags of the command at hand, and without the files' columns."""
        warnings = [warning.partition(". ")[0] for warning in self.result["warnings"]]
        return self.result | {
            "warnings": warnings,
            "findings": len(self.result["findings"]),
            "reading": None,
            "reused": 0,
        }


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def model():
    with LoopbackModel() as model:
        yield model


@pytest.fixture
def output(tmp_path):
    return tmp_path / "replies.jsonl"


@pytest.fixture
def command(model, output):
    """Flags that are given again override these."""

    def command(*flags, dataset="mmbench_gui:l2"):
        usual = ["--base-url", model.url, "--served-model", "Qwen/Qwen2.5-VL-7B-Instruct", "--output", output, "--json"]
        rows = [*dataset.split(), "--data-dir", FOLDER] if dataset else []
        return list(map(str, ["run", *rows, *usual, *flags]))

    return command


@pytest.fixture
def run(command, capsys):
    return lambda *flags, **keywords: Outcome(main(command(*flags, **keywords)), *capsys.readouterr())


@pytest.fixture
def score(output, capsys):
    def score(*flags, files=(output,)):
        return Outcome(main(list(map(str, ["score", *files, "--json", *flags]))), *capsys.readouterr())

    return score


@pytest.fixture
def lines(output):
    return lambda path=output: [json.loads(line) for line in path.read_bytes().splitlines()]
