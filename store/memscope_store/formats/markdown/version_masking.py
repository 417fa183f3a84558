"""Mask a version of a file before it is parsed, so that no memory, heading or key is made of hidden text."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from memscope_store.base.credentials import credential_kind, is_for_show, is_stock
from memscope_store.base.masking import find_secrets, mask_credentials
from memscope_store.base.private import MASK, starred
from memscope_store.formats.markdown.blocks import decoded
from memscope_store.formats.markdown.private_parts import bounded_parts

# Stands for a credential while the file is parsed. Stars alone are a rule, and a line with no letter is no memory.
_STAND_IN = re.compile("x\x1a+")
_STARS = re.compile(rb"\*+")
_NOT_A_LINE_END = re.compile(rb"[^\r\n]+")
_SOURCE_CODE = re.compile(
    rb"(?i)(?:c|cpp|csharp|go|java|javascript|[jt]sx?|kotlin|php|py|python|ruby|rust|typescript)\b"
)
_SAYS_EXAMPLE = re.compile(r"(?i)(?<![\w.@/-])(?:examples?(?![\w-]|\.\w)|e\.g\.)|❌".encode())


class Hidden(NamedTuple):
    """Both forms have the length and the lines of the file."""

    stored: bytes
    parsed: bytes
    # The offset and the kind of each credential.
    secrets: tuple[tuple[int, str], ...] = ()


def hide(data: bytes) -> Hidden:
    text, encoding, _ = decoded(data)
    return _hide_narrow(data, text) if encoding == "utf-8" else _hide_wide(data, text, encoding)


def _hide_wide(data: bytes, text: str, encoding: str) -> Hidden:
    """UTF-16 or UTF-32: masked as UTF-8, and then carried over character by character."""
    narrow = _hide_narrow(plain := text.encode(), text)
    if narrow.stored == plain:
        return Hidden(data, data)
    starts = list(accumulate((len(character.encode()) for character in text), initial=0))
    unit = len(MASK.encode(encoding))

    def widened(form: bytes) -> bytes:
        kept = (
            character if form[start] == plain[start] else chr(form[start]) * (len(character.encode(encoding)) // unit)
            for character, start in zip(text, starts, strict=False)
        )
        return "".join(kept).encode(encoding)

    secrets = ((len(plain[:start].decode().encode(encoding)), kind) for start, kind in narrow.secrets)
    return Hidden(widened(narrow.stored), widened(narrow.parsed), tuple(secrets))


def _hide_narrow(data: bytes, text: str) -> Hidden:
    public = starred(text, [part[:2] for part in parts]) if (parts := bounded_parts(text)) else text
    shown = data if public is text else _laid_over(data, public.encode(errors="surrogateescape"), _stars)
    if not (secrets := dict.fromkeys(find_secrets(public))):
        return Hidden(shown, shown)
    masked = mask_credentials(public).encode(errors="surrogateescape")
    stock = set(filter(is_stock, secrets))
    is_example = b"".join(_examples(shown)) if stock else b""
    places = (
        (found.start(), credential_kind(secret, public))
        for secret in secrets
        if not is_for_show(secret)
        for found in re.finditer(re.escape(secret.encode(errors="surrogateescape")), shown)
        if masked.startswith(MASK.encode(), found.start()) and not (secret in stock and is_example[found.start()])
    )
    return Hidden(_laid_over(shown, masked, _stars), _laid_over(shown, masked, _stand_in), tuple(sorted(places)))


def _examples(data: bytes) -> Iterator[bytes]:
    """A flag for each byte: it is in source code, or its line, the one before or a heading says "example"."""
    language, before, headings = None, b"", dict[int, bytes]()
    for row in data.splitlines(keepends=True):
        text = row.strip()
        if text.startswith((b"```", b"~~~")):
            language = text.lstrip(b"`~ ") if language is None else None
        elif language is None and (level := len(row) - len(row.lstrip(b"#"))):
            headings = {above: said for above, said in headings.items() if above < level} | {level: text[:200]}
        is_told = _SAYS_EXAMPLE.search(b" ".join([text, before, *headings.values()]))
        yield bytes([bool(is_told or _SOURCE_CODE.match(language or b""))]) * len(row)
        # Only a lead-in or a comment speaks for the next line.
        if text and not text.startswith((b"```", b"~~~")):
            before = text[-200:] if text.startswith((b"#", b"//")) or text.rstrip(b"*").endswith(b":") else b""


def as_stored(text: str) -> str:
    """For text that was parsed from `Hidden.parsed`."""
    return _STAND_IN.sub(lambda found: MASK * len(found[0]), text)


def _stars(hidden: re.Match[bytes]) -> bytes:
    return MASK.encode() * len(hidden[0])


def _stand_in(hidden: re.Match[bytes]) -> bytes:
    return b"x".ljust(len(hidden[0]), b"\x1a") if len(hidden[0]) > 1 else MASK.encode()


def _laid_over(data: bytes, masked: bytes, filler: Callable[[re.Match[bytes]], bytes]) -> bytes:
    """Masking stars out line ends too, which would move every line after them."""
    result = bytearray(data)
    for run in _STARS.finditer(masked):
        if (under := data[run.start() : run.end()]).strip(b"*\r\n"):
            result[run.start() : run.end()] = _NOT_A_LINE_END.sub(filler, under)
    return bytes(result)
