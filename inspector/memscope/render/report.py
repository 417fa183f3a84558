"""An incident as a file for a colleague. It holds one explanation's facts and receipts, and no others."""

import re
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import NamedTuple

from memscope.render import explanations, marks, report_file, safe
from memscope.render.origins import place_of
from memscope_store.base.masking import mask
from memscope_store.model.answers import Event, Explanation, Fact, Receipt
from memscope_store.views.events import latest_events
from memscope_store.views.lens import Lens
from memscope_store.views.sources import excerpt
from memscope_store.views.why.answers import MOST_LATER, OUTDATED, summarised
from memscope_store.views.why.limits import limits_that_bear

_MOST_EVENTS = 20
_LONGEST_QUOTE = 1200
_MARKUP = re.compile(r"[!-/:-@\[-`{-~]")
_STYLE = """
:root { color-scheme: light dark; --muted: #6b7485; --line: #8884; --accent: #b8730a; }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 50rem; margin: 2.5rem auto; padding: 0 1.25rem; }
h1 { font-size: 1.6rem; margin: 0; } h2 { font-size: 1.05rem; margin: 2rem 0 .5rem; }
.about, th { color: var(--muted); font-size: .9rem; font-weight: normal; } .about { margin: .8rem 0 .3rem; }
.cause { border-left: 4px solid var(--accent); padding: .1rem 0 .1rem 1rem; font-size: 1.1rem; }
pre { background: #8881; border: 1px solid var(--line); border-radius: 6px; padding: .7rem .9rem; margin: 0; }
pre, p, td { white-space: pre-wrap; overflow-wrap: anywhere; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .35rem .9rem .35rem 0; border-bottom: 1px solid var(--line); }
td:nth-child(-n+2) { white-space: nowrap; }
"""
_COLUMNS = ("When", "Decision", "Memory", "Reason")


class Incident(NamedTuple):
    """Every field is plain text."""

    title: str
    about: str
    sentence: str
    cause: str
    timeline: list[tuple[str, ...]]
    # Each with a line on where it is from.
    receipts: list[tuple[str, str]]
    fix: str
    caveats: list[str]


def write_report(lens: Lens, query: str, found: Explanation | None, path: Path) -> None:
    nothing = Explanation(
        lens.scope_name or "all", None, "", explanations.NOTHING_FOUND, (), (), only_near=True, weak=True
    )
    incident = _incident(lens, query, _for_others(lens, found) if found else nothing)
    report_file.save(path, _html(incident) if path.suffix.lower() == ".html" else _markdown(incident))


def _for_others(lens: Lens, found: Explanation) -> Explanation:
    """A personal line stays out, unless the answer rests on it."""
    from memscope_store.branch.sharing import Sharing

    if not (found.rivals and (sharing := Sharing.of(lens))):
        return found
    grounds = found.rivals[:1] if found.cause == OUTDATED else ()
    rivals = tuple(each for each in found.rivals if each in grounds or not sharing.is_personal_fact(each))
    left_out, point = {each.id for each in found.rivals if each not in rivals}, found.turning_point
    return summarised(replace(found, rivals=rivals, turning_point=None if point and point.fact in left_out else point))


def _incident(lens: Lens, query: str, found: Explanation) -> Incident:
    facts = [*found.facts[:1], *found.rivals[:MOST_LATER]]
    events = _events(lens, found, facts)
    point = found.turning_point
    sides = [side.receipt for side in (point.prior, point.said) if side] if point and not facts else []
    receipts = [_receipt(lens, fact.receipt, fact) for fact in facts] + [_receipt(lens, each) for each in sides if each]
    return Incident(
        explanations.headline(found),
        safe.line(f"Scope {found.scope} · memscope"),
        # The sentence was pasted here, so unlike stored text it has not been masked yet.
        safe.block(mask(query).strip()),
        safe.line(found.summary),
        [_row(event) for event in events],
        receipts,
        safe.block(found.fix or ""),
        [safe.line(limit) for limit in limits_that_bear(lens, [found])],
    )


def _events(lens: Lens, found: Explanation, facts: list[Fact]) -> list[Event]:
    """A slot of many values holds facts that are no part of the incident."""
    of_rivals = (
        event for slot in {fact.slot_id for fact in facts[1:]} for event in latest_events(lens, slot, _MOST_EVENTS)
    )
    point = found.turning_point
    involved = {fact.id for fact in facts} | ({point.fact} if point else set())
    collects = not found.facts or any(fact.kind == "many" for fact in found.facts) or bool(facts and facts[0].origin)
    events = {event.seq: event for event in (*found.events, *of_rivals) if event.fact in involved or not collects}
    return sorted((events | ({point.seq: point} if point else {})).values(), key=lambda event: event.seq)[
        -_MOST_EVENTS:
    ]


def _row(event: Event) -> tuple[str, ...]:
    decision = marks.outcome(event.decision, event.rule) + (" (inferred)" if event.basis == "inferred" else "")
    return marks.when(event.known_at), decision, safe.line(event.value, 300), safe.line(event.reason, 600)


def _receipt(lens: Lens, receipt: Receipt | None, fact: Fact | None = None) -> tuple[str, str]:
    origin = place_of(fact) if fact else ""
    if not receipt or not (found := excerpt(lens, receipt, 0, _LONGEST_QUOTE)):
        about = [origin, "the file kept no words behind this memory"]
        return safe.line(" · ".join(filter(None, about))), safe.block(str(fact.value) if fact else "")
    about = [
        origin,
        f"{marks.when(receipt.at)} · {receipt.role} · source {receipt.source}, bytes {receipt.start}-{receipt.end}",
        "hash checked" if found.intact else "HASH MISMATCH",
        "link inferred" if receipt.basis == "inferred" else "",
    ]
    return safe.line(" · ".join(filter(None, about))), safe.block(found.quote)


def _markdown(incident: Incident) -> str:
    rows = [_COLUMNS, ("---",) * len(_COLUMNS), *(tuple(map(_inert, row)) for row in incident.timeline)]
    blocks = [f"# {incident.title}", _inert(incident.about), "## The sentence", _fenced(incident.sentence)]
    blocks += ["## What was found", _inert(incident.cause)]
    if incident.timeline:
        blocks += ["## Timeline", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    if incident.receipts:
        blocks += ["## Receipts", *(part for at, words in incident.receipts for part in (_inert(at), _fenced(words)))]
    if incident.fix:
        blocks += ["## The fix", _fenced(incident.fix)]
    if incident.caveats:
        blocks += ["## What this file cannot show", *map(_inert, incident.caveats)]
    return "\n\n".join(blocks) + "\n"


def _inert(text: str) -> str:
    """Marks that can start no link, tag or emphasis are left as they are, so that the source stays readable."""
    return _MARKUP.sub(lambda mark: mark[0] if _is_harmless(mark) else f"\\{mark[0]}", text)


def _is_harmless(mark: re.Match[str]) -> bool:
    following = mark.string[mark.end() : mark.end() + 1]
    if mark[0] in ".:":
        # "www.x" and "https://x" would become links.
        return following in ("", " ") or following.isdigit()
    return mark[0] in ",;?'\"%()/-" and mark.start() > 0


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _html(incident: Incident) -> str:
    def row(cells: tuple[str, ...], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    table = "\n".join([row(_COLUMNS, "th"), *(row(cells, "td") for cells in incident.timeline)])
    parts = [f"<h1>{escape(incident.title)}</h1>", f'<p class="about">{escape(incident.about)}</p>']
    parts += ["<h2>The sentence</h2>", f"<pre>{escape(incident.sentence)}</pre>"]
    parts += ["<h2>What was found</h2>", f'<p class="cause">{escape(incident.cause)}</p>']
    if incident.timeline:
        parts += ["<h2>Timeline</h2>", f"<table>{table}</table>"]
    if incident.receipts:
        parts.append("<h2>Receipts</h2>")
    parts += [f'<p class="about">{escape(about)}</p><pre>{escape(words)}</pre>' for about, words in incident.receipts]
    if incident.fix:
        parts += ["<h2>The fix</h2>", f"<pre>{escape(incident.fix)}</pre>"]
    if incident.caveats:
        parts.append("<h2>What this file cannot show</h2>")
    parts += [f'<p class="about">{escape(caveat)}</p>' for caveat in incident.caveats]
    body = "\n".join(parts)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>memscope: {escape(incident.title)}</title>
<style>{_STYLE}</style>
{body}
</html>
"""
