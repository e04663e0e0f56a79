"""Small result files of the kinds that other tools write, each with its right reading."""

import json
from pathlib import Path

import pytest
from json_lines import read_lines

FOLDER = Path(__file__).parents[1] / "cases" / "files"
CAUSES = {"int_answer_index.jsonl": "text of option A, or the position of option B", "model_a.jsonl": "compare"}


@pytest.mark.parametrize("case", read_lines(FOLDER / "expected.jsonl"), ids=lambda case: case["arguments"].split()[0])
def test_case(command, monkeypatch, case):
    monkeypatch.chdir(FOLDER)
    arguments = case["arguments"].split()
    if case.get("refused"):
        assert CAUSES[arguments[0]] in command.refusal("score", *arguments)
        return
    result = command.json("score", *arguments)
    counts = {key: case[key] for key in ("correct", "total") if key in case}
    assert {key: result[key] for key in counts} == counts
    if "warns" in case:
        assert any(case["warns"] in warning for warning in result["warnings"])
    else:
        assert [warning for warning in result["warnings"] if "missing a prediction" not in warning] == []


READINGS = FOLDER.with_name("readings")


def as_flags(arguments, given):
    """The command line with these arguments applied."""
    flags = list(given)
    for name, value in arguments.items():
        flag = f"--{name.replace('_', '-')}"
        if flag in flags:
            del flags[flags.index(flag) : flags.index(flag) + 2]
        flags += [] if value is None else [flag] if value is True else [flag, value]
    return flags


def holds(result, expected):
    return {key: result.get(key, "absent") for key in expected} == pytest.approx(expected, abs=1e-4)


def outcome_of(command, given):
    """The result, or else None and the refusal. Each choice and each finding's advice gives the score that it names."""
    outcome = command("score", *given, "--json")
    printed = json.loads(outcome.out)
    assert outcome.status == (2 if "error" in printed else 0)
    offers = printed["choices"] if outcome.status else printed["findings"]
    followed = [command.json("score", *as_flags(each["arguments"], given)) for each in offers]
    assert [each.get("accuracy", each.get("success_rate")) for each in followed] == [each["score"] for each in offers]
    return (None, printed["error"], followed) if outcome.status else (printed, " ".join(printed["warnings"]), [])


def cases_in(folder):
    return pytest.mark.parametrize(
        "case", read_lines(folder / "expected.jsonl"), ids=lambda case: case["arguments"][:60]
    )


@cases_in(READINGS)
def test_reading(command, monkeypatch, case):
    monkeypatch.chdir(READINGS)
    result, said, chosen = outcome_of(command, case["arguments"].split())
    assert case.get("says", "") in said
    if case.get("noticed"):
        assert said
    elif result is None:
        assert case.get("one_step"), said
        assert any(holds(each, case["result"]) for each in chosen), said
    else:
        assert holds(result, case["result"])
        warnings = [warning for warning in result["warnings"] if "missing a prediction" not in warning]
        assert "says" in case or case.get("one_step") or warnings == []


EVIDENCE = FOLDER.with_name("evidence")


@cases_in(EVIDENCE)
def test_evidence(command, monkeypatch, case):
    monkeypatch.chdir(EVIDENCE)
    result, said, chosen = outcome_of(command, case["arguments"].split())
    assert case.get("says", "") in said
    if result is not None:
        assert holds(result, case["result"])
        assert not (case.get("silent") and said)
    elif "result" in case:
        assert case.get("or_refused"), said
        assert any(holds(each, case["result"]) for each in chosen) or not (chosen or case.get("advises")), said
