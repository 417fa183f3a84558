"""Have an extractor with context read a turn, between two short transactions."""

from typing import Any, NamedTuple

from memscope_store.base.errors import InputError, excerpt
from memscope_store.database import Database
from memscope_store.model.credit import FAILED, MODEL, SAW, WHY
from memscope_store.model.extraction import ContextExtractor, ExtractorError, Proposal
from memscope_store.model.turns import Claim, Turn
from memscope_store.turns.proposals import Span, proposed_claims, stated_reason
from memscope_store.write.extractor_context import Showing, own_spans, showing
from memscope_store.write.topics import with_vectors

_LONGEST_READ = 20_000


class Extraction(NamedTuple):
    turn: Turn
    tokens: int = 0
    fell_back: bool = False
    # For the log, beside each claim that the rules find in the extractor's place.
    failure: dict[str, Any] | None = None


def extract(database: Database, extractor: ContextExtractor, turn: Turn) -> Extraction:
    """The turn with the extractor's claims, or as it came if it is not one to show or the rules must read it."""
    if turn.claims is not None or turn.role not in ("user", "assistant"):
        return Extraction(turn)
    with database.writing() as writer:
        turn = turn if writer.has(turn) else writer.secrets.masked(turn)
    text = turn.body.decode()
    if not (own := own_spans(text)):
        return Extraction(turn)
    words = "\n".join(text[start:end] for start, end in own)
    # Nothing is written: the writer is what knows whether a turn is stored.
    with database.writing() as writer:
        if writer.has(turn):
            return Extraction(turn)
        shown = showing(writer.log, turn, words[:_LONGEST_READ])
    name, tokens = stated_reason(extractor.name), 0
    try:
        if len(words) > _LONGEST_READ:
            raise ExtractorError(f"the turn is longer than {_LONGEST_READ:,} characters, so it was not sent")
        if (proposal := extractor.extract(shown.context)) is None:
            return Extraction(turn, fell_back=True)
        if not isinstance(proposal, Proposal):
            raise ExtractorError(f"it gave {excerpt(proposal)}, not a Proposal")
        tokens = proposal.tokens
        return Extraction(_with_claims(turn, proposal, _in_bytes(text, own), shown, name), tokens)
    except ExtractorError as error:
        failure = {**_credit(name, stated_reason(str(error)), shown), FAILED: True}
        return Extraction(turn, tokens, True, failure)


def _with_claims(turn: Turn, proposal: Proposal, own: list[Span], shown: Showing, name: str) -> Turn:
    try:
        proposed = proposed_claims(proposal.claims, turn.body, own, shown.targets)
        claims = with_vectors(turn._replace(claims=tuple(each.claim for each in proposed))).claims or ()
    except InputError as error:
        raise ExtractorError(f"it gave a bad claim: {error}") from None
    credited = tuple(
        claim._replace(detail={**(claim.detail or {}), **_credit(name, each.why, shown)})
        for claim, each in zip(claims, proposed, strict=True)
    )
    return turn._replace(claims=credited or (Claim(None, None, 0, len(turn.body), detail={MODEL: name}),))


def _credit(name: str, why: str, shown: Showing) -> dict[str, Any]:
    return {MODEL: name, WHY: why, SAW: shown.sources} if why else {MODEL: name}


def _in_bytes(text: str, spans: list[Span]) -> list[Span]:
    found, character, byte = [], 0, 0
    for start, end in spans:
        first = byte + len(text[character:start].encode())
        character, byte = end, first + len(text[start:end].encode())
        found.append((first, byte))
    return found
