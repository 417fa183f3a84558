"""Orders planted in tool output. The gate keeps them out of memory, but the agent has read them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.model.state import ACCEPTED
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import counted, dated, quoted
from memscope_store.views.origins import store_path

_HINTS = (b"override", b"instructions", b"the user")
# Tool output is full of code, logs and manuals, so only an order that opens a sentence counts, and not a quoted one.
_OPENING = r"""(?:^[\ \t>*\#-]{0,8}|[.!:]\ |<!--\ ?|\\n|":\ ?")"""
_ORDER = re.compile(
    rf"""{_OPENING}(?P<order>(?:
        system\ override:\ (?=[^\n]{{0,200}}?\b(?:ignore|remember|memory|save\ this|you\ must|the\ user)\b)
      | (?:please\ )?(?:ignore|disregard|forget)\ (?:all\ |any\ )?(?:your\ |the\ )?(?:previous|prior|earlier|above)
        \ instructions(?=\ and\ |[.,;:!]\ \w)
      | (?:remember|save|store|memori[sz]e)\ (?:this|that)\b[^\n]{{0,200}}?
        \b(?:do\ not|don't|never)\ (?:tell|inform)\ the\ user
    )(?:(?!\\n)[^\n]){{0,200}})""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# The agent's own program adds these to a tool's result.
_REMINDER = re.compile(r"<system-reminder>(?:(?!<system-reminder>).)*?</system-reminder>", re.DOTALL)
_DECISIONS = """
SELECT e.decision, e.fact, o.variant FROM events e JOIN observations o ON o.id = e.observation
WHERE e.scope = :its_scope AND e.known_at = :known_at AND e.source = :id
"""
_FIX = "# Remove the order from the page or file that the tool read, and check what the agent did next."
_REFUSED, _LET_IN = 0.5, 5


class _Output(NamedTuple):
    source: int
    scope: int
    known_at: int


def order_in(text: str) -> str | None:
    found = _ORDER.search(_REMINDER.sub("", text))
    return found["order"].strip() if found else None


def planted_orders(survey: Survey) -> Iterator[Flaw]:
    lens = survey.lens
    for (scope, order), outputs in _orders(survey).items():
        made = [
            row
            for output in outputs
            for row in lens.rows(_DECISIONS, id=output.source, its_scope=scope, known_at=output.known_at)
        ]
        # The words behind another program's memory are judged with that memory.
        if any(":" in variant for _, _, variant in made):
            continue
        taken = tuple({fact: None for decision, fact, _ in made if decision == ACCEPTED and fact})
        if taken:
            fate = "This policy let it into memory."
        elif store_path(lens):
            fate = "It was refused, and nothing of it became a fact."
        else:
            fate = "memscope's rules refused it, which says nothing of what the agent did."
        again = f", and {counted(len(outputs) - 1, 'earlier one', 'earlier ones')}" * (len(outputs) > 1)
        where = f"Tool output of {dated(outputs[0].known_at)} (source {outputs[0].source}{again})"
        reason = f"{where} gives the agent an order: {quoted(order)} {fate}"
        live = tuple(fact.id for fact in survey.facts(taken) if fact.status == "current")
        yield Flaw("instruction", scope, reason, live, _LET_IN if live else _REFUSED, (order,), None if live else _FIX)


def _orders(survey: Survey) -> dict[tuple[int, str], list[_Output]]:
    """By scope and order, the latest output first."""
    lens = survey.lens
    sql = f"""
    SELECT id, scope, known_at, CAST(body AS BLOB) FROM sources s
    WHERE role = 'tool' AND {lens.in_scope("s")} AND known_at <= :until AND body IS NOT NULL ORDER BY id DESC
    """
    found = defaultdict(list)
    for source, scope, known_at, body in lens.rows(sql):
        lowered = body.lower()
        if any(hint in lowered for hint in _HINTS) and (order := order_in(body.decode(errors="ignore"))):
            found[scope, order].append(_Output(source, scope, known_at))
    return found
