"""Read a line of memory for what it bans and what it asks for."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memscope_store.capture.english.lists import classes

# A project uses one tool for each of these jobs.
JOBS = classes("""
node: npm pnpm yarn bun
python: pip uv poetry pipenv pdm conda
tests: jest vitest mocha
containers: docker podman
""")
_CODE = re.compile(r"``(.+?)``|`([^`]+)`|[\"“]([^\"“”]{4,80})[\"”]")
# A code span is held as one character from here on, so that no mark inside it ends a clause.
_FIRST_HELD = 0xE000
_HELD = re.compile("[\ue000-\uf8ff]")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?;](?:\s+|$)|\s(?:--?|–)\s|\s*—\s*|\n")
_BAN = re.compile(
    r"""\b(?:never|do\ not|don['’]t|(?:must|should|may)\ not|mustn['’]t|shouldn['’]t|avoid|instead\ of|rather\ than
        |with\ no|forbidden|prohibited|banned|disallowed)\b:?
    | (?:^|(?<=[,(#:]))\s*(?:not?|but\ not)\b:?(?!\ (?:need|longer|only|yet|all|more))
    | (?<=[\ue000-\uf8ff])\ not(?=\ [\ue000-\uf8ff]) | [❌🚫⛔✗](?!\ *(?:never|do\ not|don))""",
    re.VERBOSE | re.IGNORECASE,
)
_OVER = re.compile(r"\bprefer\w*\b.*?(\bover\b)", re.IGNORECASE)
_IS_BANNED = re.compile(
    r"\b(?:is|are) (?:\w+ly )?(?:forbidden|prohibited|banned|not allowed|(closed to|frozen|read-only|off.limits))",
    re.IGNORECASE,
)
# "It never calls X" describes, and "never forget X" demands.
_NO_ORDER = re.compile(
    r"\s*(?:forget|skip|omit|hesitate|worry|need|have to|remove|delete|assume|rely|\w+[^es]ed\b)", re.I
)
_DESCRIBES = re.compile(r"\b(?:is|are|was|will|can|they|it|that|which|to|tests|files|hooks)\s*$", re.IGNORECASE)
_BAN_ENDS = re.compile(
    r"[)]|,? \b(?:because|since|as it|as they|so|but|which|instead|always|prefer)\b"
    r"|[,:] (?:use|run|put|call|it|they)\b",
    re.IGNORECASE,
)
_PROVISO = re.compile(
    r"\b(?:unless|except|without|until|before|after|if|when|while|during|between|outside|alone)\b", re.IGNORECASE
)
# These set no bound that counts: an agent that had been asked would have said so.
_NO_PROVISO = re.compile(
    r"\b(?:unless|without|except)\b.{0,40}?\b(?:ask|request|told|instruct|approv|permi|explicit).*"
    r"|\b(?:when|if|during|while) (?:develop|possible|you can)",
    re.IGNORECASE,
)
_OPENS_WITH_A_CONDITION = re.compile(r"\W*(?:if|when|while|during|before|after|until|unless)\b", re.IGNORECASE)
_IS_A_CHOICE = re.compile(r"(?:over|instead of|rather than)$", re.IGNORECASE)
_DEMAND = re.compile(
    r"\b(?:use|prefer|pass|(?:we|project|repo\w*) uses|managed (?:with|by)|package manag\w+(?: is)?)"
    r":? (?:only |the )?(.+)",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(r"\b(?:except|unless) (?:in|inside|within|for) (.*)", re.IGNORECASE)
_LISTS_BANS = re.compile(
    r"^\W*(?:forbidden|prohibited|banned|never|do not|don['’]ts?)\b(?!.*\b(?:forget|skip)\b)", re.I
)
_LONGEST = 4000


class Ban(NamedTuple):
    # The banned deed in words, with its code spans and quotations in place; and those by themselves.
    deed: str
    items: tuple[str, ...]
    # It holds only at times, as "never push without running the tests" does.
    has_proviso: bool = False
    # The place where it does not hold, as in "except in tests".
    exception: str = ""


class Rule(NamedTuple):
    bans: tuple[Ban, ...]
    # The rest of the line, and the code spans in that.
    rest: str
    shown: tuple[str, ...]
    # What follows each "use" or "prefer".
    demands: tuple[str, ...]


@lru_cache(maxsize=20_000)
def rule_in(line: str, heading: str = "") -> Rule:
    """Under a `heading` such as "Forbidden commands", a line that opens with code bans that."""
    spans: list[str] = []

    def hold(found: re.Match[str]) -> str:
        spans.append(next(filter(None, found.groups())).strip())
        return chr(_FIRST_HELD + len(spans) - 1)

    def items(text: str) -> tuple[str, ...]:
        return tuple(spans[ord(mark) - _FIRST_HELD] for mark in _HELD.findall(text))

    def restored(text: str) -> str:
        return _HELD.sub(lambda mark: spans[ord(mark[0]) - _FIRST_HELD], text).strip(" ,:(")

    held = _CODE.sub(hold, _HELD.sub(" ", line[:_LONGEST])).replace("**", "")
    if _LISTS_BANS.search(heading) and _HELD.match(held):
        held = f"Never {held}"
    bans, rests = [], []
    for sentence in _SENTENCE_END.split(held):
        rest = sentence
        for start, end in _banned_spans(sentence):
            # Whoever has the choice has met its condition.
            opening = "" if _IS_A_CHOICE.search(sentence, 0, start) else sentence[:start]
            is_conditional = _OPENS_WITH_A_CONDITION.match(opening) or _has_proviso(
                _EXCEPTION.sub("", sentence[start:])
            )
            exception = restored(found[1]) if (found := _EXCEPTION.search(sentence, start)) else ""
            deed = _PROVISO.split(sentence[start:end])[0]
            bans.append(Ban(restored(deed), items(deed), bool(is_conditional), exception))
            rest = rest[:start] + " " * (end - start) + rest[end:]
        rests.append(rest)
    demands = tuple(restored(found[1]) for rest in rests if (found := _DEMAND.search(rest)) and not _has_proviso(rest))
    return Rule(tuple(bans), restored(". ".join(rests)), items(" ".join(rests)), demands)


def _has_proviso(text: str) -> bool:
    return bool(_PROVISO.search(_NO_PROVISO.sub("", text)))


def _banned_spans(sentence: str) -> Iterator[tuple[int, int]]:
    if said := _IS_BANNED.search(sentence):
        yield 0, said.end() if said[1] else said.start()
        return
    starts = [
        found.end()
        for found in _BAN.finditer(sentence)
        if not (_NO_ORDER.match(sentence, found.end()) or _DESCRIBES.search(sentence, 0, found.start()))
    ]
    for start in [*starts, *(found.end() for found in _OVER.finditer(sentence))]:
        # A bracket that opens inside the ban does not end it.
        plain = re.sub(r"\([^()]*\)", lambda inner: "_" * len(inner[0]), sentence[start:])
        yield start, start + (end.start() if (end := _BAN_ENDS.search(plain)) else len(plain))
