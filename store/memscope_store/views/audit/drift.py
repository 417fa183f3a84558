"""Memories on which mem0's history and its vector store disagree."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from memscope_store.base import times
from memscope_store.base.quoting import python_string
from memscope_store.formats.readers import MEM0
from memscope_store.model.answers import Fact
from memscope_store.model.state import DRIFT_CHANGED, DRIFT_LOST, DRIFT_UNDELETED
from memscope_store.views.audit import DRIFT
from memscope_store.views.audit.fixing import fix_for
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import quoted
from memscope_store.views.fixes import MASKED, removal
from memscope_store.views.lens import Lens
from memscope_store.views.overview import provenance

# A later decision about the memory has settled the matter.
_STANDING = """
SELECT e.scope, e.slot, e.rule, e.fact FROM events e
WHERE e.rule GLOB 'drift-*' AND e.fact IS NOT NULL AND e.known_at <= :until AND {in_scope} AND NOT EXISTS (
    SELECT 1 FROM events later WHERE later.slot = e.slot AND later.known_at <= :until AND later.seq > e.seq
    AND later.decision IS NOT NULL AND later.observation IS NOT e.observation
) ORDER BY e.fact DESC
"""


def drift(survey: Survey) -> Iterator[Flaw]:
    lens = survey.lens
    if not (read := next((each for each in provenance(lens) if each.format == MEM0), None)):
        return
    if not read.served:
        survey.could_not_run(
            DRIFT, "Drift", "it needs both mem0's history file and all of its vector store (--vectors)"
        )
    drifted: defaultdict[tuple[int, int, str], list[int]] = defaultdict(list)
    for scope, slot, rule, fact in lens.rows(_STANDING.format(in_scope=lens.in_scope("e"))):
        drifted[scope, slot, rule].append(fact)
    stored_since = {memory.text: memory.since or 0 for memory in survey.outside} if drifted else {}
    for (scope, _, rule), ids in drifted.items():
        facts = survey.facts(ids)
        if facts and not (rule == DRIFT_LOST and _is_stored_again(facts[0], stored_since)):
            reason, fix = _explained(lens, rule, facts)
            yield Flaw(DRIFT, scope, reason, tuple(ids), fix=fix)


def _is_stored_again(lost: Fact, stored_since: Mapping[str, int]) -> bool:
    """It then has a new id, and the old one stays in the history for good."""
    written = lost.confirmed_at
    return written is not None and stored_since.get(str(lost.value), 0) > round(written.timestamp() * times.SECOND)


def _explained(lens: Lens, rule: str, facts: Sequence[Fact]) -> tuple[str, str | None]:
    """The reason and the fix. `facts` come latest first."""
    latest, text = facts[0], quoted(str(facts[0].value))
    if rule == DRIFT_LOST:
        reason = f"This vector store never gives the agent {text}, though mem0's history has it."
        call = f"m.add({python_string(str(latest.value))}, user_id=owner, infer=False)"
        return reason, _offered("it is not another program's that shares this history, with `owner` its user", call)
    if rule == DRIFT_CHANGED and len(facts) > 1 and latest.origin and latest.origin.id:
        was = str(facts[1].value)
        reason = f"The vector store gives the agent {text} in place of {quoted(was)}, and mem0 recorded no update."
        call = f"m.update({python_string(latest.origin.id)}, {python_string(was)})"
        return reason, _offered("the earlier text is the right one", call)
    if rule == DRIFT_UNDELETED:
        reason = f"The agent is still given {text}: mem0's history deleted it, but the vector store did not."
        return reason, removal(latest)
    reason = f"The vector store gives the agent {text}, which mem0's history never recorded."
    return reason, fix_for(lens, DRIFT, [latest])


def _offered(proviso: str, call: str) -> str:
    """Stars stand where a credential was, and must not be written back in its place."""
    step = "Store it again by hand: part of its text is masked here." if MASKED in call else call
    return f"# Only if {proviso}:\n# {step}"
