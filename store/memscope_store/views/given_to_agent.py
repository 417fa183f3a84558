"""What the agent was in fact given: its recorded briefs and recalls."""

from typing import Any, NamedTuple

from memscope_store.base import times
from memscope_store.log.rows import unpack
from memscope_store.model.answers import Fact
from memscope_store.model.phrases import short
from memscope_store.views.lens import Lens

_RECENT_RECALLS = 200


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


def passed_over(lens: Lens, fact: Fact) -> list[str]:
    """Sentences on how a current fact failed to reach the agent, if the last chance that it had was missed."""
    missed = []
    for recall in _latest(lens, "recall", _RECENT_RECALLS):
        if fact.id in recall.evidence.get("facts", ()):
            return []
        if fact.id in recall.evidence.get("outranked", ()):
            ahead, query = len(recall.evidence["facts"]), short(recall.evidence.get("query"))
            missed.append(
                f"It was outranked on {times.local_day(recall.known_at)}: the recall “{query}” took the {ahead} "
                "ahead of it."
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
