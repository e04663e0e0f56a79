"""Keeps keys out of messages and stored replies, even where a server echoes them."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote

_HIDDEN = "[hidden]"
# Local servers are given keys such as "EMPTY" or "1". Cutting those out of a reply would change its score.
_SHORTEST_REAL_KEY = 8
_SHORTEST_KEY_IN_A_PATH = 20
# Gateways take their upstream's key in the request's body. A `user_token` is a key, but an `eos_token` is none.
_NAME_OF_A_KEY = re.compile(
    r"""(?:key|key_id|secret|password|passwd|auth|authorization|credentials?|cookie)$
      | (?<!eos_)(?<!bos_)(?<!pad_)(?<!stop_)(?<!image_)token$""",
    re.IGNORECASE | re.VERBOSE,
)
_PASSWORD_IN_URL = re.compile(r"://[^/:@\s]*:([^/\s]+)@")


class Secrets:
    """The key, and each part of the URL or the request that could be one."""

    def __init__(self, key: str, url: SplitResult, request: Mapping[str, Any]) -> None:
        in_path = [part for part in url.path.split("/") if len(part) >= _SHORTEST_KEY_IN_A_PATH]
        in_url = [url.password or url.username or "", *in_path, *(value for _, value in parse_qsl(url.query))]
        self._in_request = {*_keys_in(request)}
        bare = (text.rpartition(" ")[2] for text in self._in_request)  # Without a scheme such as Bearer.
        secrets = {key, *in_url, *map(unquote, in_url), *self._in_request, *bare} - {""}
        self._patterns = {text: "".join(map(_however_escaped, text)) for text in sorted(secrets, key=len, reverse=True)}

    def hide_in_reply(self, text: str) -> str:
        for secret, pattern in self._patterns.items():
            if len(secret) >= _SHORTEST_REAL_KEY:
                text = re.sub(pattern, _HIDDEN, text)
        return text

    def hide_in_request(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: self.hide_in_request(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self.hide_in_request, value))
        if isinstance(value, str):
            return _HIDDEN if value in self._in_request else self.hide_in_reply(value)
        return value

    def hide_in_message(self, text: str) -> str:
        text = self.hide_in_reply(text)
        for pattern in self._patterns.values():
            text = re.sub(rf"(?<!\w){pattern}(?!\w)", _HIDDEN, text)
        return text


def _however_escaped(character: str) -> str:
    """As JSON, also nested in JSON, a URL or HTML may write it."""
    if character.isascii() and character.isalnum():
        return character
    code, in_url = ord(character), "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    escapes = rf"\\{{1,8}}u{code:04x}|{in_url}|&#x{code:x};|&#{code};|{re.escape(html.escape(character))}"
    return rf"(?:(?i:{escapes})|\\{{0,7}}{re.escape(character)})"


def _keys_in(value: Any, is_secret: bool = False) -> Iterator[str]:
    if isinstance(value, Mapping):
        # A schema only describes its properties, of which one may well be a keyboard's `key`.
        for name in value.keys() - {"properties"}:
            yield from _keys_in(value[name], is_secret or bool(_NAME_OF_A_KEY.search(name)))
    elif isinstance(value, list):
        for item in value:
            yield from _keys_in(item, is_secret)
    elif is_secret and isinstance(value, str) and value:
        yield value
    elif isinstance(value, str):
        yield from _PASSWORD_IN_URL.findall(value)
