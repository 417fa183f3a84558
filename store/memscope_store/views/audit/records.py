"""What was noted as rows came in: credentials, and times that cannot be right."""

import re
from collections.abc import Iterator

from memscope_store.base import times
from memscope_store.base.masking import find_secrets
from memscope_store.base.private import private_parts
from memscope_store.base.quoting import shell_word
from memscope_store.log.rows import unpack
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import dated, quoted
from memscope_store.views.fixes import ANY_STORE, ROTATE
from memscope_store.views.lens import Lens
from memscope_store.views.origins import store_path

# Fewer stars are more often Markdown, or another program's own masking.
_STARS = re.compile(r"\*{6,}")
_MADE_UP = "q8Zr41LmT0xWv7Kd"
# A token with a vendor's prefix needs no name, and is starred whole.
_WHOLE_TOKEN = re.compile(r"""\w["']?(?: ?[=:] ?| is )["'`]?\*{20,}""")
# A rule or an underline, a banner, and a heading that stars fill out. Below a label, stars are its value.
_ORNAMENT = re.compile(r"(?m)^(?<![:?]\n)[^\w\n*]*+\*{6,}+(?:.{0,200}\*)?[^\w\n]{0,200}+$|\] \*{6,}+\r?$")
# Release 0.1 also starred `apiKey: config.key,` in code, which only names where the credential is kept.
_IN_CODE = re.compile(r"\w(?:: | = )\*{6,}[,;]\r?\n")
_MOST_NAMED = 5
_LIVE, _IN_HISTORY, _MASKED = 3, 2, 1
_BEGUN_BY_FIRST_RELEASE = "SELECT json_extract(evidence, '$.rules') = 1 FROM events WHERE seq = 1"


def _noted(lens: Lens, key: str) -> list[tuple[int, int, int | None, str, str]]:
    """The scope, observation, fact, text and detail of outside rows with this note."""
    sql = f"""
    SELECT e.scope, o.id, max(e.fact), coalesce(o.value, o.name, ''), o.detail
    FROM slots s CROSS JOIN events e ON e.slot = s.id CROSS JOIN observations o ON o.id = e.observation
    WHERE s.variant != '' AND {lens.in_scope("s")} AND e.known_at <= :until AND instr(o.detail, :key) GROUP BY o.id
    """
    return [row for row in lens.rows(sql, key=f'"{key}":') if unpack(row[4]).get(key)]


def secrets(survey: Survey) -> Iterator[Flaw]:
    current, seen = {memory.id for memory in survey.outside}, set()
    for scope, _, fact, text, packed in _noted(survey.lens, "secret") if survey.has_outside else ():
        if fact in seen:
            continue
        seen.add(fact)
        detail, live = unpack(packed), fact in current
        holder = "The message behind" if detail.get("secret_in") else "The memory" if live else "The retired memory"
        reason = (
            f"{holder} {quoted(text)} holds a credential ({detail['secret']})."
            " It is masked here, but not in the file that it came from: rotate it."
        )
        fix = ROTATE if detail.get("secret_in") else None
        about = () if fact else (text,)
        yield Flaw("secret", scope, reason, (fact,) if fact else (), _LIVE if live else _IN_HISTORY, about, fix)
    yield from _masked(survey)
    yield from _left_unmasked(survey.lens)


def _left_unmasked(lens: Lens) -> Iterator[Flaw]:
    """Release 0.1 masked less. A finding names no fact, since showing that would show the credential."""
    if not lens.scalar(_BEGUN_BY_FIRST_RELEASE):
        return
    sql = f"""
    SELECT id, scope, role, session, at, known_at, CAST(body AS BLOB) FROM sources s
    WHERE {lens.in_scope("s")} AND known_at <= :until AND body IS NOT NULL
    """
    for source, scope, role, session, at, known_at, body in lens.rows(sql):
        if find_secrets(body.decode(errors="replace")):
            reason = (
                f"A credential in a {role} turn of {dated(at or known_at)} (source {source}) is in this store,"
                " unmasked: an earlier release did not know its form."
            )
            erase = ["memscope", "forget", store_path(lens) or ANY_STORE, "--scope", lens.name_of(scope)]
            erase += ["--session", session or "", "--erase"]
            step = " ".join(map(shell_word, erase)) if session else "# Erase the slot that the turn stated."
            yield Flaw("secret", scope, reason, (), _LIVE, ("unmasked", source), f"{ROTATE}\n{step}")


def _masked(survey: Survey) -> Iterator[Flaw]:
    """Our own store never held these, but the conversation did."""
    lens, cut_short = survey.lens, []
    sql = f"""
    SELECT id, scope, role, session, at, known_at, body FROM sources s
    WHERE {lens.in_scope("s")} AND known_at <= :until AND instr(body, CAST('****' AS BLOB))
    """
    decisions = """
    SELECT e.rule, e.fact, o.variant FROM events e JOIN observations o ON o.id = e.observation
    WHERE e.scope = :its_scope AND e.known_at = (SELECT known_at FROM sources WHERE id = :id) AND e.source = :id
    """
    for source, scope, role, session, at, known_at, body in lens.rows(sql).fetchall():
        made = lens.rows(decisions, id=source, its_scope=scope).fetchall()
        gated = any(rule == "secret" for rule, _, _ in made)
        if any(variant for _, _, variant in made):
            continue
        if not all(part.is_closed for part in private_parts(body.decode(errors="replace"))):
            cut_short.append(source)
        if gated or _held_a_credential(body):
            reason = (
                f"A credential in a {role} turn of {dated(at or known_at)} (source {source})"
                " was masked before it was stored. The conversation itself still held it: rotate it."
            )
            facts = tuple({fact: None for _, fact, _ in made if fact})
            yield Flaw("secret", scope, reason, facts, _MASKED, (session, at, body), ROTATE)
    if cut_short:
        named = ", ".join(f"source {source}" for source in cut_short[:_MOST_NAMED])
        more = f" and {len(cut_short) - _MOST_NAMED:,} more" if len(cut_short) > _MOST_NAMED else ""
        survey.not_checked.append(f"The rest of {named}{more}: hidden, because a private tag is never closed.")


def _held_a_credential(body: bytes) -> bool:
    """Whether masking would hide a made-up value in the place of some stars, and nothing beside it."""
    text = _ORNAMENT.sub("", body.decode(errors="replace"))
    text = _IN_CODE.sub("", text) if "```" in text else text
    if _WHOLE_TOKEN.search(text):
        return True
    filled = _STARS.sub(_MADE_UP, text)
    return filled != text and _MADE_UP in find_secrets(filled)


def bad_times(survey: Survey) -> Iterator[Flaw]:
    lens = survey.lens
    if survey.has_outside:
        for scope, _, fact, text, detail in _noted(lens, "bad_time"):
            reason = f"{quoted(text)} is {unpack(detail)['bad_time']}."
            yield Flaw("bad-time", scope, reason, (fact,) if fact else (), 2, (reason,))
    tomorrow = max(times.now(), lens.now) + times.DAY
    for memory in survey.memories:
        if memory.confirmed_at is not None and memory.confirmed_at > tomorrow:
            reason = (
                f"{quoted(memory.name)} is dated {dated(memory.confirmed_at)}, which is still to come."
                " Until then, whatever is said about it counts as older."
            )
            yield Flaw("bad-time", memory.scope, reason, (memory.id,), 3)
