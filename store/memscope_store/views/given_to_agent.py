"""What the agent was in fact given: its recorded briefs and recalls, and the instructions that its sessions loaded."""

from typing import Any, NamedTuple

from memscope_store.base import times
from memscope_store.log.rows import unpack
from memscope_store.model.answers import Fact, Handout
from memscope_store.model.phrases import short
from memscope_store.views.events import rank_in
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import opened_path

_RECENT_RECALLS, MOST_HANDOUTS = 200, 20
_JUST_BEFORE = times.DAY // 48


class Given(NamedTuple):
    seq: int
    known_at: int
    evidence: dict[str, Any]


def last_brief(lens: Lens) -> Given | None:
    return next(iter(_latest(lens, "brief", 1)), None)


def recalls_since(lens: Lens, seq: int, most: int = 20) -> list[Given]:
    return [given for given in _latest(lens, "recall", most)[::-1] if given.seq > seq]


def briefed_scope(lens: Lens) -> str | None:
    """The scope that was briefed last, or failing that written last."""
    for briefs in ("AND +decision IS NULL AND +rule = 'brief'", ""):
        recent = "SELECT * FROM events WHERE known_at BETWEEN 1 AND :until ORDER BY known_at DESC, seq DESC LIMIT 2000"
        if scope := lens.scalar(f"SELECT scope FROM ({recent}) WHERE scope {briefs} LIMIT 1"):
            return lens.name_of(scope)
    return None


def times_given(lens: Lens, fact: Fact) -> tuple[Handout, ...]:
    """The latest first."""
    if opened_path(lens):
        return _sessions_given(lens, str(fact.value))
    recalls = """
    SELECT e.seq, e.known_at, e.evidence FROM uses u CROSS JOIN events e ON e.seq = u.seq
    WHERE u.slot = :slot AND u.fact = :fact AND u.known_at <= :until ORDER BY u.known_at DESC, u.seq DESC LIMIT :most
    """
    rows = lens.rows(recalls, slot=fact.slot_id, fact=fact.id, most=MOST_HANDOUTS)
    inputs = {seq: Given(seq, at, unpack(evidence)) for seq, at, evidence in rows}
    inputs |= {brief.seq: brief for brief in _latest(lens, "brief", _RECENT_RECALLS)}
    return tuple(
        Handout(times.to_datetime(at), each.get("query") or None, rank_in(each, fact.id), each.get("session"))
        for _, at, each in sorted(inputs.values(), reverse=True)
        if fact.id in each.get("facts", ())
    )[:MOST_HANDOUTS]


def _sessions_given(lens: Lens, line: str) -> tuple[Handout, ...]:
    """In whichever file, since `why` gives one answer for all copies of a line."""
    # Imported here, since it brings the Markdown parser with it.
    from memscope_store.views.sessions.loadings import Loadings

    found = loadings.sessions_given(None, line, lens.until) if (loadings := Loadings.of(lens)) else []
    return tuple(Handout(times.to_datetime(at), None, None, session.id) for at, session in found[:MOST_HANDOUTS])


def handed_before(lens: Lens, reply: int) -> tuple[int, tuple[int, ...], tuple[int, ...]]:
    """When an assistant's turn was said; the facts recalled since its turn before that; and those of its last brief."""
    sql = """
    SELECT s.known_at, (SELECT min(seq) FROM events WHERE scope = s.scope AND known_at = s.known_at AND +source = s.id)
    FROM sources s WHERE s.id = :source
    """
    at, seq = lens.rows(sql, source=reply).fetchone()
    then = Lens(lens.connection, at, lens.scope_name)
    earlier = f"""
    SELECT e.seq FROM (SELECT * FROM events WHERE scope = :scope AND known_at <= :until
                       ORDER BY known_at DESC, seq DESC LIMIT {_RECENT_RECALLS}) e
    CROSS JOIN sources s ON s.id = e.source WHERE e.seq < :seq AND s.role = 'assistant'
    AND s.session IS (SELECT session FROM sources WHERE id = :source) ORDER BY e.seq DESC LIMIT 1
    """
    after = then.scalar(earlier, seq=seq, source=reply) or 0
    recalls = [each for each in _latest(then, "recall", MOST_HANDOUTS) if after < each.seq < seq]
    briefs = [each for each in _latest(then, "brief", MOST_HANDOUTS) if each.seq < seq][:1]

    def facts(inputs: list[Given], within: int) -> tuple[int, ...]:
        return tuple(fact for each in inputs if at - each.known_at <= within for fact in each.evidence.get("facts", ()))

    return at, facts(recalls, _JUST_BEFORE), facts(briefs, times.DAY)


def passed_over(lens: Lens, fact: Fact) -> list[str]:
    """Sentences on how a current fact failed to reach the agent, if the last chance that it had was missed."""
    missed = []
    for recall in _latest(lens, "recall", _RECENT_RECALLS):
        if fact.id in recall.evidence.get("facts", ()):
            return []
        if fact.id in recall.evidence.get("outranked", ()):
            ahead, query = len(recall.evidence["facts"]), short(recall.evidence.get("query"))
            missed.append(
                f"It was outranked on {times.local_day(recall.known_at)}: the recall “{query}” took only the best "
                f"{ahead}."
            )
            break
    brief = last_brief(lens)
    born = lens.scalar(
        "SELECT min(from_seq) FROM versions WHERE slot = :slot AND fact = :id", slot=fact.slot_id, id=fact.id
    )
    if brief and brief.evidence.get("omitted") and born < brief.seq and fact.id not in brief.evidence["facts"]:
        missed.append(
            f"It was outranked in the brief of {times.local_day(brief.known_at)}: stronger facts filled its budget."
        )
    return missed


def _latest(lens: Lens, rule: str, most: int) -> list[Given]:
    sql = """
    SELECT seq, known_at, evidence FROM events INDEXED BY inputs_by_rule
    WHERE decision IS NULL AND rule = :rule AND scope = :scope AND known_at <= :until
    ORDER BY known_at DESC, seq DESC LIMIT :most
    """
    return [Given(seq, known_at, unpack(evidence)) for seq, known_at, evidence in lens.rows(sql, rule=rule, most=most)]
