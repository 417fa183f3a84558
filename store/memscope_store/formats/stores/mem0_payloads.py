"""A memory as mem0's vector store holds it, which is what the agent is given, and how that departs from the history."""

from collections.abc import Iterable, Iterator, Mapping

from memscope_store.base import times
from memscope_store.formats.records import DELETE, WRITE, Record, Utterance, instant, plausible, text_of
from memscope_store.model.state import DRIFT_CHANGED, DRIFT_LOST, DRIFT_UNDELETED, DRIFT_UNRECORDED

Payload = Mapping[str, object]
# By memory id.
Payloads = Mapping[str, Payload]

# The TypeScript library spells its keys the second way.
OWNER_KEYS = "user_id", "userId", "agent_id", "agentId", "run_id", "runId"
_CREATED, _UPDATED = ("created_at", "createdAt"), ("updated_at", "updatedAt")
KEYS = "data", *OWNER_KEYS, *_CREATED, *_UPDATED, "role", "actor_id", "attributed_to", "expiration_date"

_REASONS = {
    DRIFT_LOST: "mem0's history has this memory and no delete, but its vector store does not hold it.",
    DRIFT_CHANGED: "mem0's vector store holds other text for this memory than its history last recorded.",
    DRIFT_UNDELETED: "mem0's history says that this memory was deleted, but its vector store still holds it.",
    DRIFT_UNRECORDED: "mem0's vector store holds this memory, but its history has no row for it.",
}


def owner_of(payload: Payload) -> str | None:
    return text_of(_first(payload, OWNER_KEYS)) or None


def expiry_of(payload: Payload) -> int | None:
    """It is hidden from the day after."""
    last_day = instant(payload.get("expiration_date"))
    return last_day and last_day + times.DAY


def attribution_of(payload: Payload) -> Utterance | None:
    return Utterance("", "assistant") if payload.get("attributed_to") == "assistant" else None


def record_of(key: str, payload: Payload) -> Record:
    """The memory as it stands, dated by its last write."""
    text, born, updated = text_of(payload.get("data")), _first(payload, _CREATED), _first(payload, _UPDATED)
    utterance, at = attribution_of(payload), updated or born
    # mem0 sets a role only on text that it stored verbatim, and keeps the role when that text is replaced.
    if payload.get("role") and at == born:
        utterance = Utterance(text, text_of(payload["role"]), text_of(payload.get("actor_id")))
    return Record(
        key, WRITE, text, at, at, owner_of(payload), None, utterance, born=born, expires_at=expiry_of(payload)
    )


def drift(history: Iterable[Record], payloads: Payloads, *, whole: bool) -> Iterator[Record]:
    """What must follow the history for it to end as the vector store does. Only a `whole` store shows a loss."""
    last = {record.key: record for record in history}
    for key, payload in payloads.items():
        if rule := _departure(last.get(key), text_of(payload.get("data"))):
            record = record_of(key, payload)
            if key in last:
                # A write that went around mem0 leaves the old time and role in the payload.
                is_later = (plausible(record.at) or 0) > (plausible(last[key].at) or 0)
                record = record._replace(at=record.at if is_later else None, utterance=None)
            yield _drifted(record, rule)
    if whole:
        lost = (key for key, record in last.items() if record.action == WRITE and key not in payloads)
        yield from (_drifted(Record(key, DELETE, None), DRIFT_LOST) for key in lost)


def _departure(last: Record | None, served: str) -> str | None:
    if not served:
        return None
    if last is None:
        return DRIFT_UNRECORDED
    if last.action == DELETE:
        return DRIFT_UNDELETED
    return None if served.strip() == (last.text or "").strip() else DRIFT_CHANGED


def _drifted(record: Record, rule: str) -> Record:
    """With no mark, it is logged only while the slot holds something else."""
    return record._replace(mark=None, rule=rule, reason=_REASONS[rule], inferred=True)


def _first(payload: Payload, names: tuple[str, ...]) -> object:
    return next(filter(None, map(payload.get, names)), None)
