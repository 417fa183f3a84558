"""A conversation goes on after an erasure, and its assistant, tools and summaries still have the words.

The erasure notes where in each turn they stood. When that turn is read again, they are learnt from it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from memscope_store.base.private import starred
from memscope_store.database import Database
from memscope_store.log.repaired_copies import erased_places
from memscope_store.model.turns import Claim, Turn
from memscope_store.redaction.blanking import blanked
from memscope_store.redaction.spellings import Span, as_text, plain
from memscope_store.redaction.text_search import Sought


def without_erased(database: Database, turns: Iterable[Turn]) -> Iterable[Turn]:
    """The turns must come in order of time."""
    with database.connected() as connection:
        places = erased_places(connection)
    return _masked(turns, places) if places else turns


def _masked(turns: Iterable[Turn], places: dict[bytes, list[Span]]) -> Iterator[Turn]:
    erased: defaultdict[str, set[str]] = defaultdict(set)
    sought: dict[str, Sought] = {}
    # A fork of a conversation may give the same turn another id.
    rewritten: set[tuple[str, int | None, bytes]] = set()
    for turn in turns:
        scope, words = turn.scope, erased[turn.scope]
        if turn.identity in places:
            rewritten.add((scope, turn.at, turn.body))
            if learnt := {plain(as_text(turn.body[start:end])) for start, end in places[turn.identity]} - words:
                words |= learnt
                sought.pop(scope, None)
        elif turn.at is not None and (scope, turn.at, turn.body) in rewritten:
            continue
        elif words:
            seeker = sought.get(scope) or sought.setdefault(scope, Sought(words))
            if turn.role != "user":
                turn = _without(turn, seeker)
            # A user who says it again has chosen to.
            elif said := seeker.found(as_text(turn.body)):
                words -= said
                del sought[scope]
        yield turn


def _without(turn: Turn, sought: Sought) -> Turn:
    def hidden(text: str) -> str:
        return starred(text, sorted(sought.text_spans(text)))

    def claimed(claim: Claim) -> Claim:
        value = hidden(claim.value) if isinstance(claim.value, str) else claim.value
        detail = claim.detail and sought.data(dict(claim.detail))
        return claim._replace(slot=claim.slot and hidden(claim.slot), value=value, detail=detail)

    body = blanked(turn.body, [(sought.spans(turn.body), True)])
    return turn._replace(body=body, claims=turn.claims and tuple(map(claimed, turn.claims)))
