"""Mask a version of a file before it is parsed, so that no memory, heading or key is made of hidden text."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

from memscope_store.base.credentials import credential_kind, is_evident, is_for_show, is_stock
from memscope_store.base.masking import mask_credentials, secret_spans
from memscope_store.base.private import MASK, starred
from memscope_store.formats.markdown.blocks import decoded
from memscope_store.formats.markdown.private_parts import bounded_parts
from memscope_store.formats.markdown.sections import cuts

# Stands for a credential while the file is parsed. Stars alone are a rule, and a line with no letter is no memory.
_STAND_IN = re.compile("x\x1a+")
_STARS = re.compile(rb"\*+")
_NOT_A_LINE_END = re.compile(rb"[^\r\n]+")
_SOURCE_CODE = re.compile(
    rb"(?i)(?:c|cpp|csharp|go|java|javascript|[jt]sx?|kotlin|php|py|python|ruby|rust|typescript)\b"
)
_SAYS_EXAMPLE = re.compile(r"(?i)(?<![\w.@/-])(?:examples?(?![\w-]|\.\w)|e\.g\.)|❌".encode())
# How far a value may be from its name, plus how far around either a finder looks. No table, list or YAML block goes on
# past a blank line and a heading. What does is a private key, and a string between triple quotes.
_MARGIN, _LONGEST_STRING = 400, 8192
_LABEL = 60


@dataclass(frozen=True)
class Hidden:
    """Both forms have the length and the lines of the file."""

    stored: bytes
    parsed: bytes
    # Where credentials were masked.
    _runs: Iterable[tuple[int, int]] = ()
    _places: Callable[[], Iterable[tuple[int, str]]] = tuple

    @cached_property
    def secrets(self) -> list[tuple[int, str]]:
        """The offset and the kind of each credential."""
        return sorted(self._places())

    def secret_in(self, start: int, end: int) -> str | None:
        """Most lines hide nothing, and for those no one need judge what is an example."""
        if not any(first < end and start < last for first, last in self._runs):
            return None
        return next((kind for at, kind in self.secrets if start <= at < end), None)


@lru_cache(maxsize=256)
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

    secrets = [(len(plain[:start].decode().encode(encoding)), kind) for start, kind in narrow.secrets]
    return Hidden(widened(narrow.stored), widened(narrow.parsed), [(0, len(data))], lambda: secrets)


def _hide_narrow(data: bytes, text: str) -> Hidden:
    public = starred(text, [part[:2] for part in parts]) if (parts := bounded_parts(text)) else text
    shown = data if public is text else _laid_over(data, _hidden_runs(data, public), _stars)
    if not (secrets := dict.fromkeys(public[start:end] for start, end in _spans(public))):
        return Hidden(shown, shown)
    runs = _hidden_runs(shown, mask_credentials(public, scan=_spans))
    stored = _laid_over(shown, runs, _stars)
    return Hidden(stored, _laid_over(shown, runs, _stand_in), runs, lambda: _places(secrets, shown, stored))


@lru_cache(maxsize=4)
def _spans(text: str) -> list[tuple[int, int]]:
    """What a scan of the whole text finds, from a scan of each section with what is around it."""
    spans: list[tuple[int, int]] = []
    # Escapes count as white space in a text that has a quote anywhere.
    opening = '"\n' if '"' in text or "'" in text else ""
    for start, end in pairwise(cuts(text)):
        first = max(start - _MARGIN, 0)
        lead = opening if first else ""
        offset = start - first + len(lead)
        found, has_key, has_string = _scanned(lead + text[first : end + _MARGIN], offset)
        if has_key or has_string:
            dashes = text.find("-----", end) if has_key else end
            reach = max(dashes if dashes >= 0 else len(text), end + _LONGEST_STRING if has_string else end)
            found, *_ = _scanned(lead + text[first : reach + _MARGIN], offset)
        for begins, ends in ((start + begins, start + ends) for begins, ends in found if start + begins < end):
            if spans and begins < spans[-1][1]:
                spans[-1] = spans[-1][0], max(ends, spans[-1][1])
            else:
                spans.append((begins, ends))
    return spans


@lru_cache(maxsize=8192)
def _scanned(window: str, start: int) -> tuple[list[tuple[int, int]], bool, bool]:
    """The spans from `start` on, counted from there; and whether a private key or a long string may open here."""
    spans = [(begins - start, ends - start) for begins, ends in secret_spans(window) if begins >= start]
    return spans, "PRIVATE KEY" in window and "-----" in window, '"""' in window or "'''" in window


def _places(secrets: Iterable[str], shown: bytes, stored: bytes) -> Iterator[tuple[int, str]]:
    public = shown.decode(errors="surrogateescape")
    real = [secret for secret in secrets if not is_for_show(secret)]
    stock = set(filter(is_stock, real))
    is_example = b"".join(_examples(shown)) if stock else b""
    for secret in real:
        for found in re.finditer(re.escape(secret.encode(errors="surrogateescape")), shown):
            start, end = found.span()
            is_masked = stored[start:end].lstrip(b"\r\n").startswith(MASK.encode())
            around = shown[max(start - _LABEL, 0) : start], shown[end : end + _LABEL]
            is_sure = is_evident(secret, *(side.decode(errors="ignore") for side in around))
            if is_masked and is_sure and not (secret in stock and is_example[start]):
                yield start, credential_kind(secret, public)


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
    return _STAND_IN.sub(lambda found: MASK * len(found[0]), text) if "\x1a" in text else text


def _stars(hidden: re.Match[bytes]) -> bytes:
    return MASK.encode() * len(hidden[0])


def _stand_in(hidden: re.Match[bytes]) -> bytes:
    return b"x".ljust(len(hidden[0]), b"\x1a") if len(hidden[0]) > 1 else MASK.encode()


def _hidden_runs(data: bytes, masked: str) -> list[tuple[int, int]]:
    """The runs of stars that cover something, in bytes."""
    runs, at = [], 0
    for start, end in pairwise(cuts(masked)):
        if not data.startswith(section := masked[start:end].encode(errors="surrogateescape"), at):
            runs += [(at + run.start(), at + run.end()) for run in _STARS.finditer(section)]
        at += len(section)
    return [(start, end) for start, end in runs if data[start:end].strip(b"*\r\n")]


def _laid_over(data: bytes, runs: Iterable[tuple[int, int]], filler: Callable[[re.Match[bytes]], bytes]) -> bytes:
    """Masking stars out line ends too, which would move every line after them."""
    result = bytearray(data)
    for start, end in runs:
        result[start:end] = _NOT_A_LINE_END.sub(filler, data[start:end])
    return bytes(result)
