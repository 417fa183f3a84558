"""What an erasure makes of a scope's turns: their bytes, and the names of their sessions and speakers."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256

from memscope_store.base.words import terms
from memscope_store.log import rewriting
from memscope_store.log.rows import ObservationRow, SourceRow
from memscope_store.model.turns import ERASED, ROLES
from memscope_store.redaction.blanking import blanked
from memscope_store.redaction.spellings import Span
from memscope_store.redaction.text_search import Sought
from memscope_store.repair.erasing_briefs import Briefs
from memscope_store.repair.erasing_links import is_link
from memscope_store.repair.erasing_marks import Marks
from memscope_store.repair.erasing_words import Words, forms_of, reworded


class Turns:
    def __init__(self, marks: Marks, words: Words, briefs: Briefs) -> None:
        self._marks = marks
        # By turn, for those that change.
        self.bodies: dict[int, bytes] = {}
        self.rows: dict[int, SourceRow] = {}
        # The keys of the slots that stay, and have words masked in a receipt.
        self.marred: dict[str, None] = {}
        # Turns in which a part that stays may be what said an erased value.
        self.unsure: list[SourceRow] = []
        # The turn and the span of each erased value, where it was stated.
        self.places: list[tuple[int, int, int]] = []
        self._rewrite_bodies(words, briefs)
        self.replies = list(self._replies(words)) if words.rewordings else []
        # The new names of sessions and of speakers.
        self.sessions = self._renamed("session", words)
        self.speakers = self._renamed("speaker", words)

    def _rewrite_bodies(self, words: Words, briefs: Briefs) -> None:
        marks, changing = self._marks, {}
        for source, body in rewriting.sources_in(marks.connection, marks.scope):
            if source.id in marks.said or source.id in marks.proposed:
                self.places += sorted({(source.id, *span) for span in words.anywhere.spans(body)})
            if body and source.id in marks.emptied:
                self._put(source, body, ERASED.encode())
            elif body:
                copies, quotes = words.anywhere.spans(body) + briefs.echoed(body), words.quoted.spans(body)
                if any((copies, quotes, source.id in marks.said, source.id in marks.proposed)):
                    changing[source.id] = source, body, copies, quotes
        kept: defaultdict[int, list[ObservationRow]] = defaultdict(list)
        for row in marks.survivors() if not marks.bearing.isdisjoint(changing) else ():
            if row.source in changing:
                kept[row.source].append(row)
        for source, body, copies, quotes in changing.values():
            self._put(source, body, new := self._blanked(source, body, copies, quotes, kept[source.id]))
            for row in kept[source.id]:
                if new[row.start : row.end] != body[row.start : row.end] and not is_link(row):
                    self.marred[row.name or ""] = None

    def _blanked(
        self, source: SourceRow, body: bytes, copies: list[Span], quotes: list[Span], others: list[ObservationRow]
    ) -> bytes:
        own = [*self._marks.said.get(source.id, ()), *self._marks.proposed.get(source.id, ())]
        ours, theirs = _spans(own), _spans(others)
        said = Sought(forms_of(own))
        values = [(start + first, start + last) for start, end in ours for first, last in said.spans(body[start:end])]
        # Where the value cannot be found in its quote, all of the quote goes that no narrower one claims.
        vague = _spans(reworded(own, body))
        narrower = [span for span in theirs if not any(_covers(span, other) for other in vague)]
        if any(start < last and first < end for start, end in narrower for first, last in vague):
            self.unsure.append(source)
        layers = [
            ([*ours, *quotes], True),
            (theirs, False),
            (vague, True),
            (narrower, False),
            ([*values, *copies], True),
            (Sought(forms_of(others)).spans(body), False),
        ]
        return blanked(body, layers)

    def _replies(self, words: Words) -> Iterator[SourceRow]:
        """Those that keep words which the turn before them lost. Which of these gave the value is not known."""
        lost: dict[str | None, set[str]] = {}
        for source, body in rewriting.sources_in(self._marks.connection, self._marks.scope):
            left = self.bodies.get(source.id, body).decode(errors="ignore")
            if source.id in words.rewordings:
                lost[source.session] = words.rewordings[source.id] - terms(left)
            elif source.role == "user":
                lost.pop(source.session, None)
            elif source.session in lost and lost[source.session] & terms(left):
                yield source

    def _put(self, source: SourceRow, old: bytes, new: bytes) -> None:
        if new != old:
            self.bodies[source.id] = new
            self.rows[source.id] = source._replace(sha256=sha256(new).digest())

    def _renamed(self, field: str, words: Words) -> dict[str, str]:
        """A name that holds an erased value goes, unless a receipt that stays has it. Names stay distinct."""
        marks, renamed = self._marks, {}
        for name, turns in rewriting.turns_by(marks.connection, marks.scope, field).items():
            if name not in ROLES and marks.bearing.isdisjoint(turns) and words.anywhere.finds(name):
                renamed[name] = f"{ERASED} {turns[0]}"
                for source, _ in rewriting.sources_among(marks.connection, turns):
                    row = self.rows.get(source.id, source)
                    new = renamed[name]
                    self.rows[source.id] = (
                        row._replace(session=new) if field == "session" else row._replace(speaker=new)
                    )
        return renamed


def _spans(rows: list[ObservationRow]) -> set[Span]:
    return {(row.start, row.end) for row in rows}


def _covers(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
