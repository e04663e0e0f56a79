"""Tells a request that failed, which is no answer, from a reply that the model is to blame for."""

import json
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..patterns import regex
from .cells import is_absent, lacks_number
from .containers import unwrap_reply
from .table import Column, Table

# The values of `finish_reason` for a reply that reached the token limit, and for a row that a filter refused.
CUT_OFF = ("length", "max_tokens")
FILTERED = "content_filter"

# What VLMEvalKit and lmms-eval store in place of a reply.
_FAILURE_TEXTS = ("Failed to obtain answer via API", "[LMMS_EVAL_REQUEST_FAILED", "[LMMS_EVAL_BUDGET_EXCEEDED")
_ERROR_COLUMNS = ("error", "error_message", "exception")
# In the words of Azure, OpenAI, DashScope and OpenRouter.
_REFUSED_CONTENT = regex(
    r"content_filter | content_policy_violation | data_?inspection_?failed | flagged_input | input\ was\ flagged",
    re.IGNORECASE | re.VERBOSE,
)


def is_refusal_of_content(error: str) -> bool:
    """Whether a server's error says that it will never answer this row. That counts against the model."""
    return _REFUSED_CONTENT.search(error) is not None


def failed_requests(answers: Table) -> np.ndarray:
    """For each row, whether it has an error and no reply, or a harness's text for a failure."""
    failed = np.zeros(len(answers), dtype=bool)
    replies = answers.require("prediction")
    error_columns = [answers.column(name) for name in map(answers.column_named, _ERROR_COLUMNS) if name]
    if not error_columns and not _may_hold_failures(replies):
        return failed
    for row, reply in enumerate(replies):
        error = _error_of(reply, [column[row] for column in error_columns])
        failed[row] = error is not None and not is_refusal_of_content(error)
    return failed


def _may_hold_failures(replies: Column) -> bool:
    """A quick test that spares most runs a look at each row."""
    if isinstance(replies, np.ndarray):
        return False
    return any(type(reply) is not str or reply.startswith(_FAILURE_TEXTS) for reply in replies)


def _error_of(reply: Any, errors: list[Any]) -> str | None:
    """The text of the error that stands in a reply's place; None if the row has a reply, or no error."""
    if isinstance(reply, Mapping) and (reply.get("status_code", 200) != 200 or set(reply) == {"error"}):
        return json.dumps(reply, default=str)
    said = unwrap_reply(reply)
    if isinstance(said, str) and said.startswith(_FAILURE_TEXTS):
        return said
    if not is_absent(said):
        return None
    return next((str(error) for error in errors if _is_error(error)), None)


def _is_error(cell: Any) -> bool:
    return not lacks_number(cell) and str(cell).strip().lower() not in ("false", "0", "0.0", "[]", "{}")
