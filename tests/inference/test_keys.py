"""Which server gets which key, and that no key is stored. Other hosts appear only as text, and are never contacted."""

import json

import pytest
from loopback_model import completion, refusal

from gui_eval import InputError
from gui_eval.inference.keys import key_for

ENVIRONMENT = {"OPENAI_API_KEY": "openai", "OPENAI_BASE_URL": "https://gateway.example/v1", "OTHER": " other\n"}


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        ("https://api.openai.com/v1", True),
        ("https://EU.api.openai.com/v1", True),
        ("https://gateway.example:8443/other", True),
        ("http://localhost:8000/v1", True),
        ("http://127.0.0.2/v1", True),
        ("http://[::1]:8000/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://notapi.openai.com/v1", False),
        ("https://api.openai.com@other.example/v1", False),
        ("https://other.example/api.openai.com", False),
        ("https://sub.gateway.example/v1", False),
        ("http://localhost.example/v1", False),
        ("http://192.0.2.1:8000/v1", False),
    ],
)
def test_the_choice_of_key(url, is_sent):
    assert key_for(url, None, ENVIRONMENT).value == ("openai" if is_sent else "")
    assert key_for(url, "OTHER", ENVIRONMENT).value == "other"


def test_a_key_in_place_of_its_variable_is_not_quoted():
    with pytest.raises(InputError, match="is not set") as error:
        key_for("https://other.example/v1", "sk-made-up", ENVIRONMENT)
    assert "made-up" not in str(error.value)


@pytest.fixture
def openai_account(monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    monkeypatch.setenv("OTHER_KEY", "other-key")


@pytest.fixture
def as_another_host(monkeypatch):
    monkeypatch.setattr("gui_eval.inference.keys._is_loopback", lambda _: False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: private-header\nAuthorization: Bearer private-too")


@pytest.mark.usefixtures("openai_account")
def test_this_machine_gets_the_key_and_the_ids(run, model):
    run("--limit", 1)
    sent = [model.requests[0].headers[name] for name in ("Authorization", "OpenAI-Organization", "OpenAI-Project")]
    assert sent == ["Bearer private-API_KEY", "private-ORG_ID", "private-PROJECT_ID"]


@pytest.mark.usefixtures("openai_account", "as_another_host")
def test_another_host_gets_only_the_named_key_and_a_401_says_so(run, model):
    model.answer = lambda request: "(5, 5)" if request.headers["Authorization"] == "Bearer other-key" else refusal(401)
    refused = run("--limit", 1)
    assert (refused.status, "No key was sent" in refused.err, "--api-key-env" in refused.err) == (2, True, True)
    assert run("--limit", 1, "--api-key-env", "OTHER_KEY").status == 0
    sent = [*model.listings, *(request.headers for request in model.requests)]
    assert (len(sent), "private" in "".join(map(str, sent))) == (4, False)


SECRETS = {
    "user_token": "made-up-token",
    "extra_headers": {"X-Auth": "made-up-auth"},
    "api_base": "https://me:made-up-password@gateway.example/v1",
}


def test_only_sampling_fields_are_stored(run, model, output, lines):
    body = SECRETS | {"top_k": 5, "tenant": "made-up-unforeseen"}
    model.answer = lambda _: completion(f"(5, 5) {SECRETS}")
    outcome = run("--limit", 1, "--extra-body", json.dumps(body))
    assert model.requests[0].body.items() > body.items()
    assert "made-up" not in output.read_text() + outcome.out + outcome.err
    assert list(json.loads(lines()[0]["recipe"])["request"]) == ["top_k", "digest_of_others"]
    assert run("--limit", 2, "--extra-body", json.dumps(body | {"user_token": "a new one"})).status == 0
    assert "whose recipe is" in run("--limit", 3, "--extra-body", json.dumps(body | {"tenant": "another"})).err


def test_a_file_that_stored_every_field_resumes(run, output, lines):
    fields = {"chat_template_kwargs": {"enable_thinking": False}, "top_k": 5}
    run("--limit", 1, "--extra-body", json.dumps(fields))
    output.write_text(
        json.dumps(lines()[0] | {"gui_eval_replies": 2, "recipe": json.dumps({"request": fields})}) + "\n"
    )
    assert run("--limit", 2, "--extra-body", json.dumps(fields)).result["reused"] == 1
    assert "whose recipe is" in run("--limit", 3, "--extra-body", '{"top_k": 5}').err
