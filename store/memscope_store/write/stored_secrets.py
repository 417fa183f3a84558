"""Mask the repeat of a credential that another process was told. Only its stars were stored, so it goes by length."""

from dataclasses import dataclass, field
from itertools import pairwise

from memscope_store.base.masking import hide_known
from memscope_store.base.masking.asking import answered, asks_for_one
from memscope_store.base.times import FOREVER
from memscope_store.log.appender import Appender
from memscope_store.model.turns import Turn
from memscope_store.turns.parsing import content_identity, identity_of, without_known

# Fewer than for a credential that is known, because another value may be as long.
_TURNS = 10
_MOST_CONVERSATIONS = 10_000


@dataclass
class _Told:
    # Each credential's length, with the turns that are left for it.
    left: dict[int, int] = field(default_factory=dict)
    # What these turns have in clear is no credential of theirs.
    text: str = ""
    awaits_reply: bool = False
    was_asked: bool = False


class StoredSecrets:
    """Looks at the turns that were there before this writer. turns/repeated_secrets.py knows the later ones exactly."""

    def __init__(self, log: Appender) -> None:
        self._log, self._last_source = log, log.last_source
        self._told: dict[tuple[str, str | None], _Told] = {}

    def masked(self, turn: Turn) -> Turn:
        masked = without_known(turn, self._repeated(turn))
        return masked._replace(identity=_blind_identity(turn)) if masked is not turn and _is_by_text(turn) else masked

    def in_query(self, scope: str, query: str) -> list[str]:
        """A query names no session, so it is taken to follow the conversation that spoke last."""
        sql = """
        SELECT s.session FROM events e CROSS JOIN sources s ON s.id = e.source WHERE e.scope = ?
        ORDER BY e.known_at DESC, e.seq DESC LIMIT 1
        """
        if query.replace(" ", "").isalpha() or not self._last_source:
            return []
        last = self._log.connection.execute(sql, (self._log.scope(scope).id,)).fetchone()
        return self._repeated(Turn(query.encode(errors="replace"), None, scope, last[0])) if last else []

    def note(self, turn: Turn) -> None:
        """The turn was stored."""
        if told := self._told.get((turn.scope, turn.session)):
            told.left = {length: turns - 1 for length, turns in told.left.items() if turns > 1}
            told.text = told.text if told.left else ""
            told.awaits_reply = told.was_asked = False

    def was_stored(self, turn: Turn) -> bool:
        """With a repeat masked. Its file may be read again when the credential's turn is long past."""
        if not (_is_by_text(turn) and self._last_source and (identity := _blind_identity(turn))):
            return False
        return self._log.has_seen(identity)

    def _repeated(self, turn: Turn) -> list[str]:
        if not (told := self._before(turn)):
            return []
        if told.was_asked and turn.role == "user" and (answer := answered(turn.body.decode())):
            return list(answer)
        if not told.left:
            return []
        from memscope_store.base.masking.by_length import chosen_words, words_taken_up

        text = _said(turn)
        words = [word for word in chosen_words(text) if len(word.encode()) in told.left]
        if told.awaits_reply and turn.role == "assistant":
            words += [word for word in words_taken_up(text) if told.left.get(len(word)) == _TURNS]
        return [word for word in words if word not in told.text]

    def _before(self, turn: Turn) -> _Told | None:
        if not self._last_source or turn.role == "sensor" or not self._log.has_scope(turn.scope):
            return None
        if (key := (turn.scope, turn.session)) not in self._told:
            if len(self._told) > _MOST_CONVERSATIONS:
                del self._told[next(iter(self._told))]
            self._told[key] = self._read(turn)
        return self._told[key]

    def _read(self, turn: Turn) -> _Told:
        among = "scope = ?1 AND session = ?2"
        if turn.session is None:
            latest = "SELECT source FROM events WHERE scope = ?1 ORDER BY known_at DESC, seq DESC LIMIT 200"
            among = f"session IS ?2 AND id IN ({latest})"
        sql = f"""
        SELECT role, CAST(body AS BLOB) FROM sources WHERE {among} AND at <= ?3 AND +id <= ?4 AND body IS NOT NULL
        ORDER BY at DESC, id DESC LIMIT {_TURNS}
        """
        arguments = self._log.scope(turn.scope).id, turn.session, turn.at or FOREVER, self._last_source
        rows = [(role, body.decode(errors="replace")) for role, body in self._log.connection.execute(sql, arguments)]
        was_asked = bool(rows) and rows[0][0] == "assistant" and asks_for_one(rows[0][1].encode())
        if not any("****" in text for _, text in rows):
            return _Told(was_asked=was_asked)
        from memscope_store.base.masking.by_length import hidden_lengths

        ages = reversed(list(enumerate(rows)))
        left = {length: _TURNS - age for age, (_, text) in ages for length in hidden_lengths(text)}
        for age, ((_, text), (_, before)) in enumerate(pairwise(rows)):
            if "****" in text and asks_for_one(before.encode()):
                left[text.count("*")] = _TURNS - age
        return _Told(left, "\n".join(text for _, text in rows), rows[0][0] == "user", was_asked)


def _said(turn: Turn) -> str:
    return "\n".join([turn.body.decode(), *(str(claim.value) for claim in turn.claims or ())])


def _is_by_text(turn: Turn) -> bool:
    """An undated line of a file, which is known by a hash of its text and by how often that came before."""
    return turn.identity is not None and turn.at is None and not turn.named


def _blind_identity(turn: Turn) -> bytes | None:
    """One against which no guess can be tried: it leaves out every word that could be a repeat. None if none could."""
    from memscope_store.base.masking.by_length import chosen_words, words_taken_up

    text = _said(turn)
    if not (words := [*chosen_words(text), *words_taken_up(text)]):
        return None
    blind = turn._replace(body=hide_known(text, words).encode(), claims=None)
    return identity_of("echo", content_identity(blind).hex())
