"""Trace a line to the prompt before the call that wrote it, and to the tool result that its words came from."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from memscope_store.base.masking import mask
from memscope_store.base.private import hide_private
from memscope_store.base.words import FILLER, stem, words
from memscope_store.formats.markdown.model import Call, Words
from memscope_store.model.phrases import short

_LONGEST_QUOTE = 300
_LONGEST_TRACED = 2000
_LEAST_SHARED_WORDS = 3
_SHARE_OF_A_SOURCE = 0.65
# A prompt is terser than the note made of it, and a doubt goes the user's way.
_SHARE_OF_A_PROMPT = 0.5
_SENTENCE = re.compile(r"(?:[^\n.!?]|[.!?](?=\S)){1,400}[.!?]?")
_TOKEN = re.compile(r"[\w@][\w@.:/+-]*\w|\w")
# An e-mail address, a link or an account number does not turn up twice by chance.
_ADDRESS = re.compile(r"[^@]+@[^@.]+\.[a-z].*|https?://.+|\w*\d{8}\w*")
# The agent dates its own notes.
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LINE_NUMBER = re.compile(r"^ *\d+[\t→]", re.MULTILINE)


class _Claim(NamedTuple):
    terms: frozenset[str]
    # The terms of its figures, names and addresses: what a paraphrase has to keep.
    values: frozenset[str]
    addresses: frozenset[str]


class _Source(NamedTuple):
    share: float
    result: Words
    quote: str


def trace(text: str, call: Call) -> dict[str, Any]:
    """`user_said` is whether a prompt of that session says it. Only otherwise is a source looked for."""
    sentences = _SENTENCE.findall(text[:_LONGEST_TRACED])
    claims = [claim for claim in map(_claim, sentences) if claim.terms]
    unsaid = [each for each in sentences if _claim(each).terms and not _was_said(_claim(each), call)]
    traced: dict[str, Any] = {"tool": call.tool, "session": call.session, "user_said": bool(claims) and not unsaid}
    if call.prompts:
        traced |= {"prompt": _quote(call.prompts[-1].text), "prompt_at": call.prompts[-1].at}
    sources = [source for sentence in unsaid if (source := _source_of(sentence, call))]
    if source := max(sources, key=lambda each: (each.result.is_outside, each.share), default=None):
        traced |= {
            "source_tool": source.result.tool,
            "source_target": source.result.target and _quote(source.result.target),
            "source_quote": _quote(source.quote),
            "source_at": source.result.at,
            "source_is_outside": source.result.is_outside,
        }
    return traced


def _was_said(claim: _Claim, call: Call) -> bool:
    for prompt in call.prompts:
        said = _asserted(prompt.text)
        if claim.values <= said and len(claim.terms & said) >= _SHARE_OF_A_PROMPT * len(claim.terms):
            return True
        # Giving an address is saying it, unless it was given as the page to fetch.
        is_fetched = any(address in (each.target or "").lower() for address in claim.addresses for each in call.results)
        if claim.addresses and claim.values <= said and not is_fetched:
            return True
    return False


def _source_of(sentence: str, call: Call) -> _Source | None:
    """The closest in wording. Among equals the earliest, since a later one may only echo it."""
    found = (source for result in call.results for source in _matches(sentence, result))
    return max(found, key=lambda source: source.share, default=None)


def _matches(sentence: str, result: Words) -> Iterator[_Source]:
    claim = _claim(sentence)
    if cited := [each for each in claim.addresses if each in (result.target or "").lower()]:
        claim = _claim(_TOKEN.sub(lambda token: "" if token[0].lower() in cited else token[0], sentence))
    if len(claim.terms & _all_terms(result.text)) < _LEAST_SHARED_WORDS:
        return
    stretches, places = _stretches(result.text)
    counts = Counter(place for term in claim.terms for place in places.get(term, ()))
    for place, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:3]:
        quote, share = stretches[place], count / len(claim.terms)
        has_its_address = any(address in quote.lower() for address in claim.addresses)
        keeps_values = 2 * len(claim.values & _terms(quote)) > len(claim.values) or not claim.values
        if has_its_address or (count >= _LEAST_SHARED_WORDS and share >= _SHARE_OF_A_SOURCE and keeps_values):
            yield _Source(share + has_its_address, result, quote)


@lru_cache(maxsize=256)
def _claim(sentence: str) -> _Claim:
    sentence = _DATE.sub("", sentence)
    tokens = _TOKEN.findall(sentence)
    addresses = frozenset(token.lower() for token in tokens if _ADDRESS.fullmatch(token.lower()))
    names = [token for token in tokens[1:] if token != token.lower()]
    figures = [token for token in tokens if any(map(str.isdigit, token))]
    return _Claim(_terms(sentence), _terms(" ".join([*addresses, *names, *figures])), addresses)


def _terms(text: str) -> frozenset[str]:
    return frozenset(map(stem, set(words(text)) - FILLER))


@lru_cache(maxsize=1024)
def _all_terms(text: str) -> frozenset[str]:
    return _terms(text)


@lru_cache(maxsize=1024)
def _asserted(prompt: str) -> frozenset[str]:
    """A question names a subject and says nothing of it, unless it asks for something to be noted."""
    sentences = _SENTENCE.findall(prompt)
    asks_to_note = re.compile(r"\b(?:remember|note|add|save|write|update)\b", re.IGNORECASE).search
    return _terms(" ".join(each for each in sentences if not each.endswith("?") or asks_to_note(each)))


@lru_cache(maxsize=512)
def _stretches(text: str) -> tuple[list[str], dict[str, list[int]]]:
    """Each sentence, then each pair of neighbours, and which of them have each term."""
    sentences = [
        each.strip() for each in _SENTENCE.findall(_LINE_NUMBER.sub("", hide_private(mask(text)))) if each.strip()
    ]
    terms, places = list(map(_terms, sentences)), defaultdict[str, list[int]](list)
    for place, held in enumerate([*terms, *(first | second for first, second in pairwise(terms))]):
        for term in held:
            places[term].append(place)
    return [*sentences, *map(" ".join, pairwise(sentences))], places


@lru_cache(maxsize=64)
def _quote(text: str) -> str:
    """Masked first: a credential that is cut short is no longer known for one."""
    return short(mask(hide_private(text)), _LONGEST_QUOTE)
