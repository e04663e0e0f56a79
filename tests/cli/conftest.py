import json
from typing import NamedTuple

import pytest

from gui_eval.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Command:
    """Runs gui-eval in this process."""

    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *arguments):
        status = main(list(map(str, arguments)))
        return Outcome(status, *self.capsys.readouterr())

    def json(self, *arguments):
        outcome = self(*arguments, "--json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    def refusal(self, *arguments):
        outcome = self(*arguments)
        assert (outcome.status, outcome.out) == (2, "")
        return outcome.err


@pytest.fixture
def command(capsys):
    return Command(capsys)
