"""Which server gets which key."""

import ipaddress
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from ..errors import Flag, InputError, Message

OPENAI_KEY = "OPENAI_API_KEY"
_OPENAI_HOST = "api.openai.com"


class Key(NamedTuple):
    # Empty if none is sent.
    value: str
    # What to tell a user whom the server turns away.
    remedy: Message


def may_get_openai_key(url: str, environment: Mapping[str, str]) -> bool:
    """Whether the server is OpenAI's, the one that OPENAI_BASE_URL names, or on this machine."""
    host = _host_of(url)
    if not host:
        return False
    # OpenAI's regional hosts are such as eu.api.openai.com.
    is_openai = url.lower().startswith("https://") and f".{host}".endswith(f".{_OPENAI_HOST}")
    return is_openai or _is_loopback(host) or host == _host_of(environment.get("OPENAI_BASE_URL", ""))


def key_for(url: str, variable: str | None, environment: Mapping[str, str]) -> Key:
    """The key in the `variable` that the user named. Without one, OpenAI's key if this server may get it, or none."""
    if variable is None and not may_get_openai_key(url, environment):
        withheld = f"No key was sent, since {OPENAI_KEY} goes only to OpenAI, OPENAI_BASE_URL and this machine. "
        return Key("", Message(withheld, "Name the variable with this server's key in ", Flag("api_key_env"), "."))
    value = environment.get(variable or OPENAI_KEY, "").strip()
    if variable is not None and not value:
        # The name is not quoted, since it may be the key itself.
        raise InputError(Flag("api_key_env"), " takes the name of an environment variable, and that one is not set.")
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{variable or OPENAI_KEY} holds a character that no key has. Set it again.")
    remedy = Message(
        f"Check the key in {variable or OPENAI_KEY}, or name another variable in ", Flag("api_key_env"), "."
    )
    return Key(value, remedy)


def _host_of(url: str) -> str | None:
    try:
        return urlsplit(url.strip()).hostname
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
