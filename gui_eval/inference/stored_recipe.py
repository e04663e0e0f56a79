"""What a replies file keeps of a recipe: its messages, its sampling fields, and only a digest of the other fields."""

import json
from collections.abc import Mapping
from typing import Any

from ..errors import InputError, brief
from ..outputs.writing import digest_of
from .recipe import Recipe
from .redaction import Secrets

# These two request fields are settings of their own.
_OWN_COLUMNS = ("temperature", "max_tokens")
# Any other field may hold a gateway's key under a name that we cannot know.
_KEPT_FIELDS = {
    "request": (
        *("top_p", "top_k", "min_p", "typical_p", "seed", "n", "best_of", "stop", "stop_token_ids"),
        *("frequency_penalty", "presence_penalty", "repetition_penalty", "length_penalty", "no_repeat_ngram_size"),
        *("max_completion_tokens", "max_new_tokens", "min_tokens", "do_sample", "num_beams", "ignore_eos"),
        *("skip_special_tokens", "reasoning_effort", "enable_thinking", "vl_high_resolution_images"),
    ),
    "image": ("detail", "min_pixels", "max_pixels"),
}
_DIGEST = "digest_of_others"


def recipe_settings(recipe: Recipe, secrets: Secrets, begun: object = None) -> dict[str, Any]:
    """The settings `template`, `temperature`, `max_tokens` and `recipe`, which is JSON text.

    `begun` is the `recipe` of the file that is resumed. If it says the same in an earlier format's way, it stays.
    """
    content = recipe.as_content()
    settings: dict[str, Any] = {"template": recipe.template}
    for name in _OWN_COLUMNS:
        settings[name] = content.get("request", {}).pop(name, None)
        if settings[name] is not None and type(settings[name]) not in (int, float):
            raise InputError(f"The request's {name} is {brief(settings[name])}, but must be a number or null.")
    text = _as_stored(content, secrets)
    return settings | {"recipe": begun if _says_the_same(begun, text, secrets) else text}


def _as_stored(content: Mapping[str, Any], secrets: Secrets) -> str | None:
    stored = dict(content)
    for part, kept_names in _KEPT_FIELDS.items():
        # Keys are hidden before the digest is taken, so that a run resumes with a new key.
        fields = secrets.hide_in_request(content.get(part, {}))
        stored[part] = {name: value for name, value in fields.items() if name in kept_names}
        if others := {name: value for name, value in fields.items() if name not in kept_names}:
            stored[part][_DIGEST] = digest_of(json.dumps(others, sort_keys=True).encode())[:16]
    stored = {part: value for part, value in stored.items() if value}
    return json.dumps(stored, ensure_ascii=False) if stored else None


def _says_the_same(begun: object, text: str | None, secrets: Secrets) -> bool:
    """Formats 1 and 2 kept every field."""
    try:
        return _as_stored(json.loads(str(begun)), secrets) == text
    except (ValueError, TypeError, AttributeError, RecursionError):
        return False
