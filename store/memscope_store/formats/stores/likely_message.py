"""Guess which message a memory came from, in a file that keeps both and ties neither to the other."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from memscope_store.base.words import query_terms
from memscope_store.formats.records import Utterance

_MOST_CANDIDATES = 50
_COMPARED_CHARACTERS = 4000


class Messages:
    def __init__(self, dated: Iterable[tuple[int | None, Utterance]]) -> None:
        ordered = sorted(((at, utterance) for at, utterance in dated if at is not None), key=lambda pair: pair[0])
        self._times = [at for at, _ in ordered]
        self._utterances = [utterance for _, utterance in ordered]

    def behind(self, text: str, start: int, end: int) -> Utterance | None:
        """The message of that span that shares most words with the text. Nearness in time alone is not enough."""
        near = self._utterances[bisect_left(self._times, start) : bisect_right(self._times, end)][-_MOST_CANDIDATES:]
        return closest(text, near)


def closest(text: str, candidates: Sequence[Utterance]) -> Utterance | None:
    """The one that shares most words with the text, as a guess. None if none shares any."""
    if not (near := candidates[-_MOST_CANDIDATES:]):
        return None
    wanted = query_terms(text[:_COMPARED_CHARACTERS]).keys()
    shared = [len(wanted & query_terms(utterance.text[:_COMPARED_CHARACTERS]).keys()) for utterance in near]
    best = max(range(len(near)), key=lambda n: (shared[n], near[n].role == "user", n))
    return near[best]._replace(inferred=True) if shared[best] else None
