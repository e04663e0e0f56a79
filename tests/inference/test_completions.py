import json

import pytest

from gui_eval.inference.completions import read_replies

CLICK = {"function": {"name": "click", "arguments": '{"x": 4, "y": 5}'}}
CALL = '<tool_call>{"name": "click", "arguments": {"x": 4, "y": 5}}</tool_call>'
PARTS = [{"type": "thinking", "thinking": [{"type": "text", "text": "Or C"}]}, {"type": "text", "text": "B"}]


def body(message, finish_reason="stop"):
    return json.dumps({"choices": [{"message": message, "finish_reason": finish_reason}]})


@pytest.mark.parametrize(
    ("message", "prediction", "reasoning"),
    [
        ({"content": " B\n"}, " B\n", None),
        ({"content": ""}, "", None),
        ({"content": None, "reasoning_content": "So B"}, "", "So B"),
        ({"content": "A", "reasoning": "Or B", "reasoning_content": None}, "A", "Or B"),
        ({"content": PARTS}, "B", "Or C"),
        ({"content": "So", "function_call": CLICK["function"]}, f"So\n{CALL}", None),
        ({"content": None, "function_call": CLICK["function"], "tool_calls": [CLICK]}, CALL, None),
        ({"content": None, "refusal": "I cannot."}, "I cannot.", None),
        ({"content": None, "tool_calls": [CLICK]}, CALL, None),
    ],
)
def test_replies(message, prediction, reasoning):
    assert read_replies(body(message)) == [(prediction, "stop", reasoning)]


@pytest.mark.parametrize(
    "text",
    [
        *("", "<html>", "null", "[]", "[" * 100_000, '{"choices": []}', '{"choices": [{}]}', '{"error": "busy"}'),
        body({"content": None}),
        *(body(None), body({"content": 5}), body({"content": "(1,"}, "abort"), body({"content": ""}, "error")),
    ],
    ids=lambda text: text[:70],
)
def test_what_is_no_reply(text):
    assert read_replies(text) == []
