"""Keep what was erased from coming back with the next reading of its source.

The store no longer has the words. The source does, so they are learnt from it again each time: by the ids of the
erased memories, and by the fingerprints of their whole texts.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from memscope_store.base.private import starred
from memscope_store.log.repaired_copies import values_in
from memscope_store.redaction.blanking import blanked, is_distinct
from memscope_store.redaction.giveaways import fingerprint, names_in, printed
from memscope_store.redaction.spellings import Span, as_text, in_bytes, plain
from memscope_store.redaction.text_search import Sought

# Joins neighbouring memories, so that an erased one is known though it has been split.
BETWEEN = "\u2029"


class ErasedWords:
    """Those of one scope. `known` are the source's texts that are known to have been erased, `source` all of them."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        scope: str,
        prints: dict[int, set[str]],
        known: Iterable[str],
        source: Iterable[str],
        messages: Iterable[str] = (),
    ) -> None:
        found = (text[start:end] for text in set(source) for start, end in printed(text, prints))
        matched = {piece for text in found for piece in (text, *text.split(BETWEEN))}
        texts = {*known, *matched}
        self._prints = defaultdict(set, {count: set(digests) for count, digests in prints.items()})
        for count, digest in filter(None, map(fingerprint, texts)):
            self._prints[count].add(digest)
        self._messages = Sought(filter(fingerprint, messages))
        self._whole = set(map(plain, texts))
        # A later text under an erased id stays out, but its names were never erased.
        named = matched | {text for text in texts if not (prints and fingerprint(text))}
        sought = {plain(name) for text in named for name in names_in(text)}
        sought |= {plain(text) for text in texts if text not in matched and is_distinct(text) and not fingerprint(text)}
        # A name that another fact has is no secret, and starring it would spoil that fact's neighbours.
        candidates = Sought(sought)
        for value in values_in(connection, scope) if sought else ():
            sought -= candidates.found(value)
        self._names = Sought(sought)

    def is_erased(self, text: str) -> bool:
        whole = fingerprint(text)
        return whole[1] in self._prints.get(whole[0], ()) if whole else plain(text) in self._whole

    def text(self, text: str) -> str:
        return starred(text, sorted(self._spans(text)))

    def message(self, text: str) -> str:
        """One message can be behind several memories. It went whole with the erased one."""
        return starred(text, sorted([*self._spans(text), *self._messages.text_spans(text)]))

    def body(self, body: bytes) -> bytes:
        """At equal length and with the same lines."""
        spans = in_bytes(text := as_text(body), self._spans(text))
        line_ends = [(at, at + 1) for start, end in spans for at in range(start, end) if body[at] in b"\r\n"]
        return blanked(body, [(spans, True), (line_ends, False)])

    def data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def _spans(self, text: str) -> list[Span]:
        return [*printed(text, self._prints), *self._names.text_spans(text)]
