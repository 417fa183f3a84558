"""The lines that a reply may have come from: facts, present and past, and words that were heard and not kept."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from memscope_store.base.words import matching, query_terms, terms, words
from memscope_store.capture.english.kinds import synonyms
from memscope_store.log.word_index import INDEXED_QUOTE_BYTES
from memscope_store.model.answers import Event
from memscope_store.model.state import ACCEPTED, GATED, SUSPECTED
from memscope_store.model.turns import ERASED, NOTE, show_value
from memscope_store.views.events import events_of_source
from memscope_store.views.facts import LAST_VERSION
from memscope_store.views.json_fields import fields_of
from memscope_store.views.lens import HOLDS_IN_PLACE, NO_SUCH_SCOPE, Lens
from memscope_store.views.slots import slots_named
from memscope_store.views.sources import source_by_id
from memscope_store.views.why.reply import sentences_in

# Up to so many versions, every line is ranked. Beyond that, the word index names the candidates.
_MOST_READ_WHOLE = 8000
_MOST_TERMS, _FACTS_PER_TERM, _TURNS_PER_TERM = 48, 60, 48
_MOST_TURNS, _SENTENCES_PER_TURN = 12, 3
_LONGEST_LINE, _LONGEST_TURN = 4000, 200_000
_LINES = f"""
SELECT v.fact, v.slot, s.scope, s.name, s.kind, s.variant, v.value, v.known_to > :until,
       coalesce(v.since, v.confirmed_at), json_extract(o.detail, '$.words'), json_extract(o.detail, '$.markdown.shape'),
       iif(s.variant = '', (SELECT substr(CAST(body AS BLOB), o.start + 1, min(o.end - o.start, {INDEXED_QUOTE_BYTES}))
                            FROM sources WHERE id = o.source), NULL), json_extract(o.detail, '$.asked'),
       json_extract(o.detail, '$.markdown.headings[#-1]')
FROM {{}} CROSS JOIN observations o ON o.id = v.fact WHERE {LAST_VERSION} AND {{}}
"""
_BY_SLOT = "slots s CROSS JOIN versions v ON v.slot = s.id"
_BY_FACT = """
json_each(:facts) f CROSS JOIN slots s ON s.id = (SELECT slot FROM observations WHERE id = f.value)
CROSS JOIN versions v ON v.slot = s.id AND v.fact = f.value
"""


class Line(NamedTuple):
    # As it is shown: a memory, one field of it, or a sentence.
    text: str
    scope: int
    # Lines of one story are one answer, as the wordings of an edited line are.
    story: object
    is_current: bool
    at: int | None
    fact: int | None = None
    # The user's own words for it, and words that only stand near it.
    quote: str = ""
    nearby: str = ""
    # In Markdown: "item", "code" and so on; and the heading above it.
    shape: str | None = None
    heading: str = ""
    # For words that made no fact: the decision that refused them, or else the first on their turn.
    event: Event | None = None
    is_refused: bool = False


def lines_for(lens: Lens, reply: str, wanted: Iterable[int] = (), latest: int = 0) -> list[Line]:
    """Identical lines count once. A large memory gives `wanted` facts and its `latest` ones, beside those in words."""
    if lens.scope == NO_SUCH_SCOPE:
        return []
    in_scope = lens.in_scope("s")
    counted = f"SELECT 1 FROM {_BY_SLOT} WHERE {in_scope} AND v.known_from <= :until LIMIT {_MOST_READ_WHOLE + 1}"
    if lens.scalar(f"SELECT count(*) FROM ({counted})") <= _MOST_READ_WHOLE:
        rows = lens.rows(_LINES.format(_BY_SLOT, in_scope))
    else:
        facts = {*wanted, *_with_its_words(lens, reply), *_latest(lens, latest)}
        rows = lens.rows(_LINES.format(_BY_FACT, in_scope), facts=str(sorted(facts)))
    # The current one stands for its copies, or else the last.
    ordered = sorted(rows, key=lambda row: (not row[7], -row[0]))
    distinct: dict[object, Line] = {}
    for line in (*(line for row in ordered for line in _of_fact(row)), *_unkept(lens, reply)):
        distinct.setdefault((line.scope, *words(line.text)), line)
    return [line for line in distinct.values() if ERASED not in line.text]


def _of_fact(row: tuple[Any, ...]) -> Iterator[Line]:
    fact, slot, scope, name, kind, variant, value, is_current, at, beside, shape, quote, asked, heading = row
    text, is_outside = show_value(value), ":" in variant
    # Another program's memory is a sentence, even where it is filed under a key.
    is_sentence = kind == NOTE or (is_outside and text.count(" ") > 1)
    nearby = " ".join(filter(None, (beside, asked, name if is_sentence and kind != NOTE else "")))
    said = (quote or b"").decode(errors="ignore")
    line = Line(
        "", scope, (slot, fact if kind == "many" else 0), bool(is_current), at, fact, shape=shape, heading=heading or ""
    )
    if fields := not shape and fields_of(text):
        yield from (line._replace(text=field[:_LONGEST_LINE]) for field in fields)
    else:
        text = text if is_sentence else f"{name}: {text}"
        yield line._replace(
            text=text[:_LONGEST_LINE], quote="" if said == text else said, nearby=nearby[:_LONGEST_LINE]
        )


def _asked_terms(reply: str) -> list[set[str]]:
    """Of a long reply, the longest words: they are the likeliest to be rare."""
    return [synonyms(term) | {term} for term in sorted(query_terms(reply), key=len, reverse=True)[:_MOST_TERMS]]


def _with_its_words(lens: Lens, reply: str) -> Iterator[int]:
    sql = """
    SELECT o.id FROM fact_words CROSS JOIN observations o ON o.id = fact_words.rowid WHERE fact_words MATCH :match
    AND EXISTS (SELECT 1 FROM versions v WHERE v.slot = o.slot AND v.fact = o.id AND v.known_from <= :until)
    ORDER BY fact_words.rowid DESC LIMIT :most
    """

    def having(*groups: set[str]) -> list[int]:
        return [fact for (fact,) in lens.search(sql, match=matching(lens.scope, *groups), most=_FACTS_PER_TERM)]

    common = []
    for group in _asked_terms(reply):
        yield from (found := having(group))
        if len(found) == _FACTS_PER_TERM:
            common.append(group)
    # A common word names only its latest facts. With its neighbours, it names older ones too.
    for start in range(len(common) - 1):
        yield from having(*common[start : start + 2])
    if len(common) > 2:
        yield from having(*common)
    holding = f"SELECT fact FROM versions v WHERE slot = :slot AND {HOLDS_IN_PLACE} ORDER BY fact DESC LIMIT 5"
    yield from (fact for slot in slots_named(lens, reply) for (fact,) in lens.rows(holding, slot=slot))


def _latest(lens: Lens, most: int) -> Iterator[int]:
    sql = f"""
    SELECT v.fact FROM slots s NOT INDEXED CROSS JOIN versions v INDEXED BY versions_by_end ON v.slot = s.id
    WHERE {lens.in_scope("s")} AND v.known_to > :until AND v.known_from <= :until ORDER BY s.id DESC LIMIT :most
    """
    return (fact for (fact,) in lens.rows(sql, most=most))


def turns_with(lens: Lens, text: str) -> list[int]:
    """Those with the most telling of its words first. None, where the memory holds no talk."""
    talk = "SELECT 1 FROM events e WHERE e.source IS NOT NULL AND decision IS NOT NULL AND {} LIMIT 1"
    is_ours = "coalesce((SELECT instr(variant, ':') FROM observations WHERE id = e.observation), 0) = 0"
    if lens.scope == NO_SUCH_SCOPE or not lens.scalar(talk.format(is_ours)):
        return []
    sql = """
    SELECT s.id FROM source_words CROSS JOIN sources s ON s.id = source_words.rowid
    WHERE source_words MATCH :match AND s.known_at <= :until ORDER BY source_words.rowid DESC LIMIT :most
    """
    scores: Counter[int] = Counter()
    each = _asked_terms(text)
    for groups in [*([group] for group in each), *([each] if len(each) > 1 else [])]:
        found = lens.search(sql, match=matching(lens.scope, *groups), most=_TURNS_PER_TERM).fetchall()
        for (source,) in found:
            scores[source] += round(100 * len(groups) * math.log(1 + _TURNS_PER_TERM / len(found)))
    return sorted(scores, key=lambda source: (-scores[source], -source))[:_MOST_TURNS]


def _unkept(lens: Lens, reply: str) -> Iterator[Line]:
    asked = set().union(*_asked_terms(reply))
    # In the order of the log, so that a tool's words stand for the assistant's repeat of them.
    for source in sorted(turns_with(lens, reply)):
        events, turn = events_of_source(lens, source), source_by_id(lens, source)
        # Every line of a file is a fact, and another program's store keeps only what is behind its memories.
        if not (events and turn) or _is_imported(lens, events[0]):
            continue
        scope = lens.scalar("SELECT scope FROM sources WHERE id = :id", id=source)
        shared = {
            each: len(asked & terms(each)) for each in sentences_in(turn.body[:_LONGEST_TURN].decode(errors="ignore"))
        }
        for sentence in sorted(filter(shared.get, shared), key=lambda each: -shared[each])[:_SENTENCES_PER_TURN]:
            deciding = [event for event in events if _is_about(event, sentence)]
            refusal = next((e for e in deciding if e.decision == GATED and e.rule != SUSPECTED), None)
            # The agent's own wrong reply is in the log too, and is not its own cause.
            is_own = turn.role == "assistant" and (refusal is None or refusal.rule in ("not-durable", "echo"))
            if not is_own and (refusal or not any(event.decision == ACCEPTED for event in deciding)):
                event = refusal or events[0]
                at = round(event.known_at.timestamp() * 1e6)
                line = Line(sentence[:_LONGEST_LINE], scope, ("turn", source), False, at, event=event)
                yield line._replace(nearby=event.slot or "" if refusal else "", is_refused=refusal is not None)


def _is_about(event: Event, sentence: str) -> bool:
    quote = event.receipt.quote[:_LONGEST_TURN] if event.receipt else ""
    # A claim's quote may be its whole turn, and its value tells which sentence it is from.
    if event.decision == ACCEPTED and quote != sentence and sentence in quote:
        return bool(terms(str(event.value)) & terms(sentence))
    return bool(quote) and (quote.rstrip(".") in sentence or sentence.rstrip(".") in quote)


def _is_imported(lens: Lens, event: Event) -> bool:
    sql = "SELECT instr(o.variant, ':') FROM events e JOIN observations o ON o.id = e.observation WHERE seq = :seq"
    return bool(lens.scalar(sql, seq=event.seq))
