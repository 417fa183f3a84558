"""Role-play, imagined cases and sample data: the user's own words, but not meant as true."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from memscope_store.capture.own_words import Span
from memscope_store.capture.sentences import own_sentences

MOOD = "a role-play, an imagined case or sample data"
# For how many more of the user's turns each holds, unless it is ended.
WHOLE_GAME, _NEXT_TURN = 12, 1
_GAME = re.compile(
    r"""
      \b(?:let['’]?s|let[ ]us|(?:can|shall|could)[ ]we|(?:want|like|going)[ ]to|i['’]ll|time[ ]for)(?:[ ]\w+){0,3}
      [ ](?:role.?play\b|pretend|play[ ]a[ ]game[ ]where)
    | ^\W*(?:(?:now|ok|okay|so|just|please|and)\W+)*
      (?:role.?play\b|pretend[ ](?:that[ ])?(?:i|we)\b|you[ ](?:be|play)[ ](?:an?|the|my)[ ])
    | \bi(?:['’]ll|[ ]will|['’]m[ ]going[ ]to)[ ]
      (?:(?:act|answer|reply|speak)[ ]as[ ](?:an?|the|if)\b|make[ ]up[ ](?:the|my)[ ]answers
        |play[ ](?:an?|the)[ ](?!\w+ing|piano|guitar|violin|drums|game|song|video))
    | \b(?:in|for)[ ]this[ ]role.?play | \bstay[ ]in[ ]character
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CASE = re.compile(
    r"""
      (?:^\W*(?:(?:now|ok|okay|so|just|please)\W+)*|\blet['’]?s[ ])(?:imagine|suppose|say[ ](?:that|i|we)\b)
    | ^\W*hypothetical | ^\W*(?:sample|dummy|fake|mock|test)[ ](?:data|record|profile|input):
    | \b(?:here(?:['’]s|[ ]is|[ ]are|[ ]comes)|(?:this|follows|following|next[ ]\w+)[ ]is|these[ ]are|use[ ]th[ie]se?
          |(?:give|send|paste)(?:[ ]you)?)(?:[ ](?!real)\w+){0,2}
      [ ](?:(?:sample|example|test|dummy|fake|mock|made.up|fictional|hypothetical)[ ](?:\w+[ ])?
            (?:data|records?|profiles?|users?|customers?|persona|bio|scenario|input|text)
           |(?:made.up|fictional|hypothetical)[ ]case|thought[ ]experiment)
      \b(?![ ](?:in|for|when)[ ](?:all|every|tests))
    """,
    re.IGNORECASE | re.VERBOSE,
)
_END = re.compile(
    r"\b(?:(?:end|stop|enough|done|quit)(?: \w+){0,2} (?:role.?play|pretending|game)|out of character|ooc"
    r"|(?:role.?play|game)(?: is|['’]s)? over|back to (?:reality|real|work)|in real(?:ity| life)|for real"
    r"|but seriously|seriously though)",
    re.IGNORECASE,
)


def in_earnest(text: str, sentences: Iterable[Span], pretending: bool) -> list[Span]:
    """The sentences before make-believe begins, and after it ends."""
    meant = []
    for start, end in sentences:
        words = text[start:end]
        pretending = not _END.search(words) and (pretending or bool(_GAME.search(words) or _CASE.search(words)))
        if not pretending:
            meant.append((start, end))
    return meant


def goes_on(turns: Sequence[bytes]) -> bool:
    """After these turns of the user's, the latest first."""
    for since, turn in enumerate(turns):
        if (lasts := _lasts(turn)) is not None and (lasts == 0 or since < lasts):
            return lasts > 0
    return False


@lru_cache(maxsize=512)
def _lasts(turn: bytes) -> int | None:
    """None if it neither begins nor ends any. A case that comes with its details or its question is complete."""
    text, lasts = turn.decode(errors="ignore"), None
    sentences = own_sentences(text)
    for start, end in sentences:
        if _END.search(words := text[start:end]):
            lasts = 0
        elif _GAME.search(words):
            lasts = WHOLE_GAME
        elif not lasts and _CASE.search(words) and len(sentences) <= 2 and "?" not in text:
            lasts = _NEXT_TURN
    return lasts
