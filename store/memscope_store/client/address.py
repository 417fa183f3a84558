"""Check a model server's address and key. No message quotes either, since a refused one may hold a password."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from memscope_store.base.errors import InputError

KEY_VARIABLE = "MEMSCOPE_MODEL_KEY"
EXAMPLE_URL = "http://localhost:11434/v1"


def base_url(given: str) -> str:
    """The URL in a form that is safe to show."""
    malformed = InputError(f"the model's URL must be an http or https base URL, such as {EXAMPLE_URL}", "url")
    url = given.strip().rstrip("/")
    if any(mark in url for mark in "@?#"):
        raise InputError(
            f"the model's URL cannot hold a user, password or query; put the key in ${KEY_VARIABLE}", "url"
        )
    try:
        parts = urlsplit(url)
        has_place = bool(parts.hostname) and parts.port != 0
    except ValueError:
        raise malformed from None
    if parts.scheme not in ("http", "https") or not has_place or not _is_one_ascii_word(url):
        raise malformed
    return url


def checked_key(given: str) -> str:
    key = given.strip()
    if not _is_one_ascii_word(key):
        raise InputError("the model's key holds a space or a character that cannot be sent in a header", "key")
    return key


def is_on_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_one_ascii_word(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text
