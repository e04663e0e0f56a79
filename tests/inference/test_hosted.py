"""Requests with a recipe, and servers that refuse a field or a row."""

import json
import threading

import pytest
from loopback_model import completion, refusal

from gui_eval.benchmarks.builtin import CONFIGS
from gui_eval.cli.main import main
from gui_eval.inference.refusals import adaptation_for, own_words, remedy_for
from gui_eval.sample import FOLDER

KEY = "sk-made-up/0123456789"
MAKERS = """\
messages:
  - {role: system, content: "You find things."}
  - {role: user, content: ["{instruction}", "{image}"]}
request: {top_p: 0.9, top_k: 5, temperature: 0.7}
image: {detail: original}
"""


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "maker.yaml").write_text(MAKERS)
    return tmp_path / "maker.yaml"


def reasoning_model(request):
    if "max_tokens" in request.body:
        return refusal(400, "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens'.")
    if "temperature" in request.body:
        return refusal(400, "Unsupported value: 'temperature' does not support 0.0 with this model.")
    return "(5, 5)"


def test_a_recipe_is_sent_stored_and_signed(run, score, model, lines, recipe):
    outcome = run("--limit", 1, "--recipe", recipe, "--extra-body", '{"top_k": 1}')
    [body] = (request.body for request in model.requests)
    system, user = body.pop("messages")
    assert system == {"role": "system", "content": "You find things."}
    assert user["content"][0]["text"] == "The bin icon in the toolbar above the list of files"
    assert user["content"][1]["image_url"]["detail"] == "original"
    assert (body["top_p"], body["top_k"], body["temperature"]) == (0.9, 1, 0.7)
    [line] = lines()
    assert (line["gui_eval_replies"], json.loads(line["recipe"])["request"]) == (3, {"top_k": 1, "top_p": 0.9})
    assert outcome.result["settings"]["recipe"] != "default"
    assert score("--data-dir", FOLDER).result["settings"] == outcome.result["settings"]


@pytest.mark.parametrize(
    ("flags", "sent"),
    [
        (["--temperature", "0"], 0),
        (["--temperature", "none"], "none"),
        (["--extra-body", '{"temperature": null}'], "none"),
    ],
)
def test_a_flag_goes_over_the_recipe(run, model, recipe, flags, sent):
    run("--limit", 1, "--recipe", recipe, *flags)
    assert model.requests[0].body.get("temperature", "none") == sent


@pytest.mark.parametrize(
    "flags",
    [["--system", "Be brief."], ["--extra-body", '{"seed": 1}'], ["--recipe", "point"], ["--resize"], ["--zoom", 0.5]],
    ids=lambda flags: flags[0],
)
def test_what_changes_a_reply_changes_the_signature_and_bars_resuming(run, model, output, tmp_path, flags):
    plain = run("--limit", 1).result["signature"]
    before = output.read_bytes()
    refused = run("--limit", 2, *flags)
    assert (refused.status, "holds a run whose" in refused.err, output.read_bytes()) == (2, True, before)
    assert len(model.requests) == 1
    assert run("--limit", 1, *flags, "--output", tmp_path / "other.jsonl").result["signature"] != plain


@pytest.mark.parametrize(
    ("dataset", "flags", "message"),
    [
        ("mmbench_gui:l2", ["--recipe", "absent.yaml"], "is no file"),
        ("mmbench_gui:l2", ["--system", "The box is {bbox}"], "is no field"),
        ("mmbench_gui:l2", ["--extra-body", "[1]"], "--extra-body: `request` should be a mapping"),
        ("mmbench_gui:l2", ["--extra-body", '{"temperature": "low"}'], "must be a number"),
        ("mmbench_gui:l2", ["--circular"], "--circular is for multiple-choice"),
        ("mmbench_gui:l1", ["--zoom", 0.5], "--zoom is for grounding"),
        ("mmbench_gui:l2", ["--resize", "--model", "qwen3-vl"], "Add --max-pixels"),
        ("mmbench_gui:l2", ["--images", "."], "--images goes with --references"),
        ("mmbench_gui:l2 andesui:qa", [], "one data set only"),
        ("mmbench_gui:l2 mmbench_gui:l1", ["--recipe", "point", "--output", "runs"], "lack {options}"),
        ("", [], "Name either"),
    ],
)
def test_refused_before_any_request(run, model, tmp_path, monkeypatch, dataset, flags, message):
    monkeypatch.chdir(tmp_path)
    outcome = run(*flags, dataset=dataset)
    assert (outcome.status, model.requests, list(tmp_path.rglob("*.jsonl"))) == (2, [], [])
    assert message in outcome.err


def test_a_key_in_the_body_is_sent_but_neither_printed_nor_stored(run, model, output):
    body = {"api_key": KEY, "headers": {"Authorization": f"Bearer {KEY}-2"}, "eos_token": "<|the end|>"}
    echoes = [completion(KEY), refusal(500, f"{KEY} {KEY}-2"), "(5, 5)"]
    model.answer = lambda request: echoes[request.number]
    outcome = run("--limit", 2, "--concurrency", 1, "--retries", 0, "--extra-body", json.dumps(body))
    assert model.requests[0].body.items() > body.items()
    assert "made-up" not in outcome.out + outcome.err + output.read_text()
    assert run("--limit", 2, "--extra-body", json.dumps(body | {"api_key": "a new one"})).status == 0
    refused = run("--extra-body", json.dumps(body)[:-1])
    assert (refused.status, "made-up" in refused.err) == (2, False)


def test_refused_fields_are_adapted_once_said_and_stored(run, model, lines):
    model.answer = reasoning_model
    outcome = run("--limit", 3, "--max-tokens", 9, "--concurrency", 1)
    adapted = "max_tokens as max_completion_tokens, no temperature"
    assert (outcome.status, len(model.requests), outcome.err.count(adapted)) == (0, 2 + 3, 1)
    assert model.requests[-1].body["max_completion_tokens"] == 9
    assert [line["adapted"] for line in lines()] == [adapted] * 3
    assert "|temperature:none|" in outcome.result["signature"]
    assert (run("--limit", 5, "--max-tokens", 9).status, len(model.requests)) == (0, 2 + 5)


def test_requests_in_flight_are_all_adapted(run, model, lines):
    model.answer = reasoning_model
    assert (run("--limit", 12, "--max-tokens", 9).status, len(lines())) == (0, 12)


def test_adapted_and_unadapted_replies_are_not_mixed(run, model, lines):
    run("--limit", 1)
    model.answer = reasoning_model
    outcome = run("--limit", 2)
    assert (outcome.status, "this server needs 'no temperature'" in outcome.err, len(lines())) == (2, True, 1)


def test_a_field_is_not_renamed_back_and_forth(run, model):
    model.answer = lambda request: refusal(400, "Unknown: max_tokens. Unknown: max_completion_tokens.")
    assert (run("--limit", 1, "--max-tokens", 9).status, len(model.requests)) == (2, 2)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("`temperature` is deprecated for this model.", "no temperature"),
        ("Unrecognized request argument supplied: max_tokens", "max_tokens as max_completion_tokens"),
        ("temperature must be between 0 and 2", None),
        ("'max_tokens' or 'max_completion_tokens' is too large: 9000.", None),
        ("Unsupported image type.", None),
    ],
)
def test_only_a_field_that_is_refused_by_name_is_adapted(words, expected):
    assert adaptation_for(400, words, ["temperature", "max_tokens"], []) == expected


def test_a_quoted_row_is_not_the_servers_own_words():
    prompt = "Click:\nthe 'Insufficient balance' banner"
    assert remedy_for(403, own_words("Flagged: the 'Insufficient balance' banner", prompt)) is None


@pytest.mark.parametrize("status", [400, 403])
@pytest.mark.parametrize("concurrency", [1, 8, 32])
def test_bad_first_rows_do_not_keep_a_run_from_starting(run, model, lines, status, concurrency):
    rows = json.loads((FOLDER / "mmbench_gui/L2_annotations.json").read_bytes())
    flagged = [row["instruction"] for row in rows[:40]]
    model.answer = lambda request: refusal(status) if request.text.split("\n")[1] in flagged else "(5, 5)"
    outcome = run("--concurrency", concurrency)
    assert (outcome.status, outcome.result["missing"], len(model.requests)) == (1, 40, 48)
    assert sorted(line["id"] for line in lines()) == list(range(40, 48))


def test_a_403_for_every_row_is_given_up_with_a_word_on_the_key(run, model):
    model.answer = lambda request: refusal(403)
    outcome = run("--concurrency", 1)
    assert (outcome.status, len(model.requests), "OPENAI_API_KEY" in outcome.err) == (2, 16, True)


def test_replies_in_flight_are_kept_when_the_run_stops(run, model, lines, monkeypatch):
    seen = threading.Event()

    def noting(*refused):
        seen.set()
        return remedy_for(*refused)

    monkeypatch.setattr("gui_eval.inference.server.remedy_for", noting)
    model.answer = lambda request: refusal(402) if request.number == 2 else seen.wait(120) and "(5, 5)"
    assert (run("--concurrency", 3).status, len(model.requests), len(lines())) == (2, 3, 2)


def test_usage_is_summed(run, lines):
    result = run("--limit", 3).result
    assert (result["prompt_tokens"], result["completion_tokens"]) == (300, 21)
    assert 0 < result["request_seconds"] == pytest.approx(sum(line["request_seconds"] for line in lines()))


def test_a_run_keeps_the_preset_that_it_began_with(run):
    served = ["--served-model", "Hcompany/Holo1-7B"]
    run("--limit", 1, *served, "--model", "holo-1")
    assert run("--limit", 2, *served).result["settings"]["model"] == "holo-1"


def test_a_guessed_preset_is_said(run, tmp_path):
    assert "only because it contains" in run("--limit", 1, "--served-model", "me/Clicky-Qwen2.5-VL-sft").err
    assert "only because" not in run("--limit", 1, "--output", tmp_path / "other.jsonl").err


def test_every_data_set_into_a_folder_that_table_reads(run, model, tmp_path, capsys):
    names = [name for name, config in CONFIGS.items() if config.metric.prompting]
    flags = ["--limit", 2, "--zoom", 0.5, "--circular", "--output", tmp_path / "runs"]
    results = run(*flags, dataset=" ".join(names)).result
    assert [result["benchmark"] for result in results.values()] == list(results) == names
    assert sorted(path.stem for path in (tmp_path / "runs").iterdir()) == sorted(n.replace(":", "_") for n in names)
    assert ("circular_accuracy" in results["mmbench_gui:l1"], results["andesui:qa"]["zoomed"]) == (True, 2)
    asked = len(model.requests)
    again = run(*flags, "--reuse", dataset=" ".join(names)).result
    assert ({name: result | {"reused": 0} for name, result in again.items()}, len(model.requests)) == (results, asked)
    assert main(["table", str(tmp_path / "runs"), "--data-dir", str(FOLDER)]) == 0
    assert "Qwen2.5-VL-7B-Instruct" in capsys.readouterr().out


def test_osworld_g_may_be_refused(run, model):
    model.answer = lambda request: "(-1, -1)" if "(-1, -1)" in request.text else "(5, 5)"
    groups = run(dataset="osworld_g:original").result["by"]["box_type"]
    assert (groups["refusal"]["accuracy"], groups["bbox"]["accuracy"]) == (100, 0)
