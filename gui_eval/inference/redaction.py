"""Keeps keys out of messages and stored replies, even where a server echoes them."""

import json
import re
from urllib.parse import SplitResult, parse_qsl, quote, unquote

_HIDDEN = "[hidden]"
# Local servers are given keys such as "EMPTY" or "1". Cutting those out of a reply would change its score.
_SHORTEST_REAL_KEY = 8
_SHORTEST_KEY_IN_A_PATH = 20


class Secrets:
    """The key, and each part of the URL that could be one."""

    def __init__(self, key: str, url: SplitResult) -> None:
        in_path = [part for part in url.path.split("/") if len(part) >= _SHORTEST_KEY_IN_A_PATH]
        in_url = [url.password or url.username or "", *in_path, *(value for _, value in parse_qsl(url.query))]
        secrets = {key, *in_url, *map(unquote, in_url)} - {""}
        spellings = {form for text in secrets for form in (text, quote(text, safe=""), json.dumps(text)[1:-1])}
        self._spellings = sorted(spellings, key=len, reverse=True)

    def hide_in_reply(self, text: str) -> str:
        for secret in self._spellings:
            if len(secret) >= _SHORTEST_REAL_KEY:
                text = text.replace(secret, _HIDDEN)
        return text

    def hide_in_message(self, text: str) -> str:
        text = self.hide_in_reply(text)
        for secret in self._spellings:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _HIDDEN, text)
        return text
