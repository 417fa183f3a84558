"""Empty the claims that would give away what a turn marked <private>."""

from memscope_store.base.private import MASK, private_spans
from memscope_store.base.words import FILLER, words
from memscope_store.model.turns import Claim, show_value


def without_private(claims: tuple[Claim, ...], text: str, hidden: str) -> tuple[Claim, ...]:
    """`hidden` is the text with its private parts starred. A claim that is emptied stays, to be gated."""
    body = hidden.encode()
    only_private = set(words(text)) - set(words(hidden)) - FILLER if hidden != text else set()
    has_private = bool(private_spans(hidden))

    def tells(claim: Claim) -> bool:
        parts = claim.slot or "", show_value(claim.value)
        if any(private_spans(part) or not only_private.isdisjoint(words(part)) for part in parts):
            return True
        return has_private and _is_all_hidden(body[claim.start : claim.end].decode(errors="ignore"))

    return tuple(Claim(None, None, each.start, each.end, gate="private") if tells(each) else each for each in claims)


def _is_all_hidden(quote: str) -> bool:
    return MASK in quote and set(words(quote)) <= {"private"}
