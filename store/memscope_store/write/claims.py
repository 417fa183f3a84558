"""Find a turn's claims, or take those it came with, and mark the ones that cannot be trusted."""

from collections.abc import Iterable, Iterator

from memscope_store.base.times import local_day
from memscope_store.base.words import terms
from memscope_store.capture import make_believe
from memscope_store.capture.distil import Distiller, Occasion
from memscope_store.capture.mentions import mentions
from memscope_store.capture.own_words import Span, echoes, own_lines
from memscope_store.capture.replies import Earlier
from memscope_store.log.appender import Appender, Heard
from memscope_store.model.credit import is_proposed
from memscope_store.model.participants import PARTICIPANT, PARTICIPANT_CONFIDENCE
from memscope_store.model.turns import Claim, Turn, fold
from memscope_store.turns.parsing import MOST_CLAIMS
from memscope_store.write.context import Recollection, ScopeMemory
from memscope_store.write.laundering import Laundering
from memscope_store.write.recent_turns import REPLIED_TO

_READ_TOOL_CHARACTERS = 32_768
_MOST_MENTIONS = 20
_TOOL_TURNS_AT_WORK = 6


class ClaimFinder:
    def __init__(self, log: Appender) -> None:
        self.kept, self._laundering = Recollection(log), Laundering(log)

    def claims(self, heard: Heard, turn: Turn) -> Iterable[Claim]:
        """At least one, so that every turn gets a decision. Decide each before asking for the next."""
        self.kept.turns.note(heard)
        text = turn.body.decode()
        briefs = echoes(text)
        claims: Iterable[Claim]
        if turn.claims is None:
            claims = self._captured(heard, turn, text, briefs)
        else:
            spans = [_Offsets(text).of(span) for span in briefs[:MOST_CLAIMS]]
            claims = [_marked_if_echo(claim, turn.body, spans) for claim in turn.claims] if spans else turn.claims
            claims = claims or [Claim(None, None, 0, len(turn.body), gate="echo" if briefs else None)]
        if turn.role == PARTICIPANT:
            return (claim._replace(confidence=PARTICIPANT_CONFIDENCE) for claim in claims)
        if turn.role == "assistant":
            return (self._marked_if_laundered(heard, claim) for claim in claims)
        if turn.claims and is_proposed(turn.claims[0].detail):
            said = terms(" ".join(text[start:end] for start, end in own_lines(text)))
            return (self._marked_if_borrowed(heard, claim, said) for claim in claims)
        return claims

    def _captured(self, heard: Heard, turn: Turn, text: str, briefs: list[Span]) -> Iterator[Claim]:
        offsets, count = _Offsets(text), 0
        if briefs:
            yield Claim(None, None, *offsets.of((briefs[0][0], briefs[-1][1])), gate="echo")
        distiller = None
        if turn.role in ("tool", "system") and heard.scope.policy.trust.gate_tool_output:
            found = self._mentions(heard, text, briefs)
        else:
            occasion = self._occasion(heard)
            distiller = Distiller(text, occasion, ScopeMemory(self.kept, heard))
            found = (_with_reply_in_bytes(claim, occasion.earlier) for claim in distiller.claims())
        for count, claim in enumerate(found, 1):
            start, end = offsets.of((claim.start, claim.end))
            yield claim._replace(start=start, end=end)
            if count == MOST_CLAIMS:
                break
        if not count and not briefs:
            mood = distiller and distiller.passed_over
            yield Claim(None, None, 0, len(turn.body), detail={"mood": mood} if mood else None)

    def _mentions(self, heard: Heard, text: str, briefs: list[Span]) -> Iterator[Claim]:
        read = text[:_READ_TOOL_CHARACTERS]
        for start, end in briefs:
            read = read[:start] + " " * len(read[start:end]) + read[end:] if start < len(read) else read
        return mentions(read, self.kept.names.spelt_out_in(heard.scope.id, read, _MOST_MENTIONS))

    def _occasion(self, heard: Heard) -> Occasion:
        source, earlier = heard.source, None
        lately = self.kept.turns.lately(heard)
        if before := lately[:REPLIED_TO]:
            prompt = next((said.body for said in before[1:] if said.role == "user"), b"")
            earlier = Earlier(
                before[0].source, before[0].role, *(body.decode(errors="ignore") for body in (before[0].body, prompt))
            )
        pretending = make_believe.goes_on([said.body for said in lately if said.role == "user"])
        at_work = sum(said.role == "tool" for said in lately) >= _TOOL_TURNS_AT_WORK
        day = local_day(source.at or source.known_at)
        return Occasion(source.role, source.speaker, day, earlier, pretending, at_work)

    def _marked_if_borrowed(self, heard: Heard, claim: Claim, said: set[str]) -> Claim:
        """A model may fill a user's claim from the assistant's turn before, which may only be passing on a tool's."""
        borrowed = " ".join(word for word in str(claim.value or "").split() if not terms(word) <= said)
        return claim._replace(gate=self._marked_if_laundered(heard, claim._replace(value=borrowed or None)).gate)

    def _marked_if_laundered(self, heard: Heard, claim: Claim) -> Claim:
        if claim.gate or claim.value is None or claim.retract or claim.suspects:
            return claim
        laundered = self._laundering.is_laundered(heard.scope.id, claim, self.kept.turns.before(heard))
        return claim._replace(gate="laundered") if laundered else claim


def _with_reply_in_bytes(claim: Claim, earlier: Earlier | None) -> Claim:
    if not (earlier and claim.detail and "replies_to" in claim.detail):
        return claim
    source, start, end = claim.detail["replies_to"]
    return claim._replace(detail={**claim.detail, "replies_to": [source, *_Offsets(earlier.text).of((start, end))]})


class _Offsets:
    """Character spans as byte spans. Each is measured from the last, so a long text is encoded about once."""

    def __init__(self, text: str) -> None:
        self._text, self._ascii = text, text.isascii()
        self._character = self._byte = 0

    def of(self, span: Span) -> Span:
        return span if self._ascii else (self._at(span[0]), self._at(span[1]))

    def _at(self, character: int) -> int:
        low, high = sorted((character, self._character))
        step = len(self._text[low:high].encode())
        self._byte += step if character > self._character else -step
        self._character = character
        return self._byte


def _marked_if_echo(claim: Claim, body: bytes, briefs: list[Span]) -> Claim:
    """A claim is an echo if its words lie in a brief or, where its quote is wider, if its value is only there."""
    outside, position = [], claim.start
    for start, end in briefs:
        if start < claim.end and end > position:
            outside.append(body[position : max(start, position)])
            position = end
    rest = b" ".join([*outside, body[position : claim.end]]).decode(errors="ignore")
    value = fold(str(claim.value or ""))
    only_inside = value not in fold(rest) and value in fold(body[claim.start : claim.end].decode(errors="ignore"))
    return claim._replace(gate="echo") if outside and (only_inside or not rest.strip()) else claim
