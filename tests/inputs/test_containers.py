import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gui_eval import ScoreWarning, score_grounding
from gui_eval.inputs.cells import restore_replies
from gui_eval.inputs.containers import unwrap_reply

SAID = 'The "gear" is at\n(512, 384).'
CALL = '<tool_call>{"name": "click", "arguments": {"x": 512, "y": 384}}</tool_call>'
FUNCTION = {"name": "click", "arguments": '{"x": 512, "y": 384}'}
POINT = {"x": 512, "y": 384}
MESSAGE = {"role": "assistant", "content": SAID}
COMPLETION = {
    "id": "c1",
    "object": "chat.completion",
    "choices": [{"index": 0, "message": MESSAGE}],
    "usage": {"size": [10, 20]},
}
THOUGHT = {"type": "thinking", "thinking": "Perhaps (1, 2)."}

CONTAINERS = [
    ([[SAID]], SAID),
    (MESSAGE, SAID),
    ([{"role": "user", "content": "In [0, 1000]."}, MESSAGE, {"role": "tool", "content": "At (1, 2)."}], SAID),
    ([THOUGHT, {"type": "text", "text": SAID}], SAID),
    (COMPLETION, SAID),
    ({"choices": [{"text": SAID}]}, SAID),
    ({"status_code": 200, "body": COMPLETION}, SAID),
    ([{"generated_text": [MESSAGE]}], SAID),
    ({"content": SAID, "reasoning_content": "Perhaps (1, 2)."}, SAID),
    ({"role": "assistant", "content": None, "tool_calls": [{"type": "function", "function": FUNCTION}]}, CALL),
    ({"role": "assistant", "content": "Done.", "function_call": FUNCTION}, f"Done.\n{CALL}"),
    (
        {
            "id": "m1",
            "type": "message",
            "role": "assistant",
            "content": [THOUGHT, {"type": "tool_use", "name": "click", "input": POINT}],
        },
        CALL,
    ),
    (
        {"id": "r1", "object": "response", "output": [{"type": "reasoning"}, {"type": "function_call", **FUNCTION}]},
        CALL,
    ),
    (
        {
            "object": "response",
            "output": [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": SAID}]}],
        },
        SAID,
    ),
    (
        {
            "candidates": [
                {
                    "content": {
                        "role": "model",
                        "parts": [
                            {"text": "(1, 2)?", "thought": True},
                            {"functionCall": {"name": "click", "args": POINT}},
                        ],
                    }
                }
            ]
        },
        CALL,
    ),
]


@pytest.mark.parametrize(("container", "text"), CONTAINERS)
def test_a_container_gives_its_text(container, text):
    assert unwrap_reply(container) == text
    assert restore_replies([repr(container), json.dumps(container), None]) == [text, text, None]
    result = score_grounding([container], [{"id": 7, "bbox": [500, 374, 524, 394]}], return_samples=True)
    assert result["correct"] == 1
    assert text[slice(*result["samples"][0]["span"])].startswith("512")


def test_completions_that_have_been_through_parquet(tmp_path):
    message = {"role": "assistant", "content": "Done.", "tool_calls": [{"function": FUNCTION}] * 2}
    pd.DataFrame({"response": [{"choices": [{"message": message}]}]}).to_parquet(tmp_path / "run.parquet")
    assert unwrap_reply(pd.read_parquet(tmp_path / "run.parquet")["response"][0]) == f"Done.\n{CALL}\n{CALL}"


KEYS = st.sampled_from(
    [
        *("role", "content", "type", "text", "choices", "message", "tool_calls", "function", "function_call"),
        *("arguments", "body", "status_code", "object", "output", "parts", "candidates", "answer", "refusal"),
    ]
)
WORDS = st.sampled_from(["assistant", "user", "text", "tool_use", "computer_call", "message", "response", "", None])


@given(st.recursive(WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4)))
def test_a_broken_container_is_unparsed_and_no_error(container):
    with pytest.warns(ScoreWarning, match="unparsed|missing"):
        result = score_grounding([{"prediction": container}] * 5, [[500, 374, 524, 394]] * 5, return_samples=True)
    assert result["unparsed"] + result["missing"] == 5


def test_a_client_librarys_object():
    from openai.types.chat import ChatCompletionMessage

    assert unwrap_reply(ChatCompletionMessage(role="assistant", content=SAID)) == SAID


@pytest.mark.filterwarnings("ignore::gui_eval.ScoreWarning")
@pytest.mark.parametrize(
    "container",
    [
        {"status_code": 429, "body": {"error": {"message": "Wait for (512, 384) seconds."}}},
        [{"role": "user", "content": "Is it at (512, 384)?"}],
        [THOUGHT | {"thinking": "(512, 384)"}],
        {"log": {"screen": [512, 384]}, "said": "nothing"},
        {"role": [], "content": {"type": {}}, "tool_calls": 3},
    ],
)
def test_no_point_is_found_outside_the_reply(container):
    result = score_grounding([container], [[500, 374, 524, 394]])
    assert result["missing" if "status_code" in container else "unparsed"] == 1


@pytest.mark.parametrize(
    "reply",
    ['{"answer": "B"}', '{"type": "click", "x": 1, "y": 2}', "[512, 384]", "['a', 'b']", '{"id": 3}', "c(at)", "["],
)
def test_a_models_own_text_stays_as_it_is(reply):
    assert restore_replies([reply]) == [reply]


@pytest.mark.parametrize("action", [POINT, {"type": "text", **POINT}, {"action": "type", "text": "1, 2", **POINT}])
def test_a_parsed_action_is_no_container(action):
    assert unwrap_reply(action) == action
