"""Takes a model's reply out of what an API or a harness wraps it in."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..patterns import regex

_MAX_DEPTH = 12
_OTHER_SPEAKERS = ("user", "human", "system", "developer", "tool", "function")
_SPEAKERS = (*_OTHER_SPEAKERS, "assistant", "model", "ai", "gpt", "bot")
_TEXT_TYPES = ("text", "output_text")
_TEXT_BLOCK_KEYS = {"type", "text", "annotations", "citations", "logprobs", "cache_control", "index", "id"}
_THOUGHT_TYPES = ("thinking", "redacted_thinking", "reasoning")
_CALL_TYPES = ("tool_use", "tool_call", "function", "function_call")
_BLOCK_TYPES = (*_TEXT_TYPES, *_THOUGHT_TYPES, *_CALL_TYPES, "computer_call", "refusal", "message")
_CALL_KEYS = ("function_call", "functionCall")
# A dict that has one of these and otherwise only remarks stands for that one's value.
_REPLY_KEYS = ("answer", "final_answer", "choice", "response", "generated_text", "text", "content", "message")
_REMARKS = (
    *("reason", "reasoning", "reasoning_content", "thought", "thinking", "rationale", "explanation", "analysis"),
    *("confidence", "index", "logprobs", "finish_reason", "stop_reason", "thoughtSignature"),
)

_FIRST_KEYS = "role|content|choices|candidates|id|object|status_code|generated_text|tool_calls|function_call"
# How a container begins once it has been printed. A model's own JSON, such as {"point": ...}, does not match.
PRINTED_CONTAINER = regex(
    rf"""\[{{1,2}}['"]
       | \[{{0,2}}\{{['"](?:(?:{_FIRST_KEYS})['"] | type['"]:\s?['"](?:{"|".join(_BLOCK_TYPES)})['"])""",
    re.VERBOSE,
)


def to_plain(value: Any) -> Any:
    """Arrays, tensors and NumPy scalars as the Python values they hold."""
    return value.tolist() if hasattr(value, "tolist") else value


def unwrap_reply(value: Any, depth: int = 0) -> Any:
    """The reply's text, with tool calls written out; None for a failed request. Any other value stays as it is."""
    if isinstance(value, str) or depth > _MAX_DEPTH:
        return value
    value = value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else to_plain(value)
    if isinstance(value, Mapping):
        return _open_dict(value, depth + 1)
    return _open_list(value, depth + 1) if isinstance(value, (list, tuple)) and value else value


def _open_list(items: list[Any] | tuple[Any, ...], depth: int) -> Any:
    """Blocks of content, a conversation, or a single reply. Any other list stays as it is."""
    if all(isinstance(item, Mapping) for item in items):
        if all(map(_is_block, items)):
            return _joined(items, depth)
        if _is_turn(items[-1]):
            said = [turn for turn in items if turn.get("role") not in _OTHER_SPEAKERS]
            return unwrap_reply(said[-1], depth) if said else None
    return unwrap_reply(items[0], depth) if len(items) == 1 else items


def _open_dict(given: Mapping[Any, Any], depth: int) -> Any:
    # pandas gives a Parquet file's inner lists as arrays.
    value = {key: to_plain(item) for key, item in given.items()}
    if _is_turn(value) or "tool_calls" in value or ("content" in value and "function_call" in value):
        return None if _is_among(value.get("role"), _OTHER_SPEAKERS) else _open_message(value, depth)
    if "status_code" in value and "body" in value:
        return unwrap_reply(value["body"], depth) if value["status_code"] == 200 else None
    if first := _first_alternative(value):
        return unwrap_reply(first.get("message") or first.get("content") or first.get("text"), depth)
    if _is_among(value.get("object"), ("response",)):
        return unwrap_reply(value.get("output"), depth)
    if _is_block(value):
        return _open_block(value, depth)
    keys = [key for key in value if key not in _REMARKS]
    return unwrap_reply(value[keys[0]], depth) if len(keys) == 1 and keys[0] in _REPLY_KEYS else given


def _first_alternative(response: Mapping[Any, Any]) -> Mapping[Any, Any] | None:
    """Of an API's response. The `choices` of a question are none."""
    for alternatives in map(response.get, ("choices", "candidates")):
        if isinstance(alternatives, list) and alternatives and isinstance(first := alternatives[0], Mapping):
            is_reply = not first.keys().isdisjoint(("message", "content", "text", "finish_reason", "finishReason"))
            return first if is_reply else None
    return None


def _open_message(message: Mapping[Any, Any], depth: int) -> Any:
    content = message.get("content") if "content" in message else message.get("parts", message.get("text"))
    said = unwrap_reply(content, depth) or message.get("refusal")
    calls = message.get("tool_calls") or [message.get("function_call")]
    written = [_call(call) for call in calls if isinstance(call, Mapping)] if isinstance(calls, list) else []
    if not written:
        return said or unwrap_reply(content, depth)
    return "\n".join([said, *written] if said and isinstance(said, str) else written)


def _is_turn(value: Mapping[Any, Any]) -> bool:
    """A model's own JSON may give an element's `role`."""
    return _is_among(str(value.get("role")).lower(), _SPEAKERS)


def _is_among(value: Any, names: tuple[str, ...]) -> bool:
    return isinstance(value, str) and value in names


def _is_block(value: Mapping[Any, Any]) -> bool:
    """One of the parts of a message. Gemini's have no type."""
    if _is_among(value.get("type"), _TEXT_TYPES):
        # A model's own JSON may describe an element of the type "text".
        return "text" in value and {key for key, item in value.items() if item is not None} <= _TEXT_BLOCK_KEYS
    keys = value.keys() - _REMARKS
    return _is_among(value.get("type"), _BLOCK_TYPES) or (len(keys) == 1 and keys <= {"text", *_CALL_KEYS})


def _open_block(block: Mapping[Any, Any], depth: int) -> Any:
    kind = block.get("type")
    if kind in _THOUGHT_TYPES or block.get("thought") is True:
        return ""
    if kind == "computer_call":
        return _call({"name": "computer", "arguments": block.get("action")})
    if kind in _CALL_TYPES:
        return _call(block)
    if call := next((block[key] for key in _CALL_KEYS if isinstance(block.get(key), Mapping)), None):
        return _call(call)
    return unwrap_reply(block.get("text", block.get("content", block.get("refusal"))), depth)


def _joined(blocks: Any, depth: int) -> str:
    texts = [text for block in blocks if isinstance(text := _open_dict(block, depth), str) and text]
    return "".join(f"\n{text}" if at > 0 and text.startswith("<tool_call>") else text for at, text in enumerate(texts))


def _call(call: Mapping[Any, Any]) -> str:
    """A server's tool parser takes a click out of the text, so it is put back as the model wrote it."""
    function = call["function"] if isinstance(call.get("function"), Mapping) else call
    arguments = next((function[key] for key in ("arguments", "input", "args") if key in function), None)
    try:
        arguments = arguments if isinstance(arguments, str) else _json(arguments)
        return f'<tool_call>{{"name": {_json(function.get("name"))}, "arguments": {arguments}}}</tool_call>'
    except (TypeError, ValueError, RecursionError):
        return ""


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=to_plain)
