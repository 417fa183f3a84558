"""Who said a fact, in a scope where that is not obvious."""

from memscope_store.model.answers import Fact
from memscope_store.views.lens import Lens

_RECENT_EVENTS = 200
_OF_FACTS = """
SELECT first.id, s.speaker FROM json_each(:facts) f CROSS JOIN observations first ON first.id = f.value
CROSS JOIN observations latest ON latest.id = (
    SELECT observation FROM versions WHERE slot = first.slot AND fact = first.id AND known_from <= :until
    ORDER BY from_seq DESC LIMIT 1)
CROSS JOIN sources s ON s.id = latest.source WHERE s.role IN ('user', 'participant')
AND s.speaker IS NOT NULL
"""
_RECENT = f"""
SELECT DISTINCT s.speaker FROM (
    SELECT source FROM events WHERE scope = :scope AND known_at <= :until
    ORDER BY known_at DESC, seq DESC LIMIT {_RECENT_EVENTS}
) e CROSS JOIN sources s ON s.id = e.source WHERE s.role IN ('user', 'participant')
AND s.speaker IS NOT NULL
"""


def speakers(lens: Lens, facts: list[Fact]) -> dict[int, str]:
    """The user who last said each fact. Empty where these facts and the scope's recent turns are all one person's."""
    said_by: dict[int, str] = dict(lens.rows(_OF_FACTS, facts=str([fact.id for fact in facts])).fetchall())
    names = set(said_by.values())
    if len(names) == 1:
        names.update(name for (name,) in lens.rows(_RECENT))
    return said_by if len(names) > 1 else {}
