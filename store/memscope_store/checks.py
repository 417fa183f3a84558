"""A file of `[[expect]]` tables: what questions must and must not recall."""

import inspect
import re
import tomllib
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

from memscope_store.base import times
from memscope_store.base.errors import InputError, excerpt
from memscope_store.base.masking import mask
from memscope_store.base.quoting import toml_string
from memscope_store.base.text_files import encoding_of, read_text
from memscope_store.base.words import query_terms, stem
from memscope_store.capture.english.kinds import PRODUCTS, concept
from memscope_store.model.answers import Explanation, Fact
from memscope_store.model.phrases import closed
from memscope_store.model.state import GATED
from memscope_store.model.turns import NOTE, Value, fold, show_value
from memscope_store.views.facts import CURRENT
from memscope_store.views.lens import NO_SUCH_SCOPE, Lens, storable
from memscope_store.views.overview import log_span
from memscope_store.views.search.recall import recall, sole_scope

# A check's searches are not the agent's, so `watch` leaves them out of its record.
IS_CHECKING = ContextVar("is_checking", default=False)
_NO_WORD_IN_COMMON = "the question recalls nothing, and has no word in common with what it must lack"
_KEYS = "ask", "scope", "as_of", "has", "lacks"
_RECALLED = 5
_SUBJECT = re.compile(r"(?:[Tt]he |[Oo]ur |[Mm]y )?(.{2,60}?) (is|are) ")
_MOST_ASKED_WORDS = 30
# These scripts put no space between words.
_LETTER = r"[^\W\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]"
# What makes another word or number of the text that follows it, or denies that text.
_JOINED_BEFORE = re.compile(rf"(?:{_LETTER}|\b(?:non|un|anti|ex)-|(?:\b(?:not|no|never|no longer)|n['’]t) (?:an? )?)$")
_NUMBER_BEFORE = re.compile(r"(?:\d[.,]|(?<!\w)[-−.])$")
_JOINED_AFTER = re.compile(rf"{_LETTER}|\+\+|#")
_NUMBER_AFTER = re.compile(r"[.,]\d")
_UNIT = re.compile(r"(?:[mnµ]?s|sec|min|h|d|[kmgt]i?b|px|[kcm]m|[km]?g|[ap]m|st|nd|rd|th)\b")


@dataclass(frozen=True, slots=True)
class Expectation:
    ask: str
    scope: str | None
    as_of: int | None
    has: tuple[str, ...]
    lacks: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Outcome:
    ask: str
    ok: bool
    # The recalled values, the best first.
    got: tuple[Value, ...]
    scope: str
    # Why it failed, in sentences.
    problems: tuple[str, ...]


def read_checks(path: Path) -> list[Expectation]:
    if not (expectations := _parsed(read_text(path), path)):
        raise InputError(f"{path} has no [[expect]] table, so there is nothing to check")
    return expectations


def run_checks(lens: Lens, expectations: Sequence[Expectation]) -> list[Outcome]:
    """The lens gives the scope and the time to those that name none. Nothing is recorded."""
    outcomes = []
    for number, expected in enumerate(expectations, 1):
        try:
            scope = sole_scope(lens) if expected.scope is None else expected.scope
        except InputError as error:
            raise InputError(f"[[expect]] {number} has no scope: {error}") from None
        as_of = lens.as_of if expected.as_of is None else expected.as_of
        within = Lens(lens.connection, as_of, scope, kept=lens.kept)
        got = tuple(fact.value for fact in recall(within, expected.ask, _RECALLED))
        untested = None if got else _why_untested(within, expected)
        problems = (f"Nothing was tested: {untested}.",) if untested else _problems(expected, got)
        outcomes.append(Outcome(expected.ask, not problems, got, scope, problems))
    return outcomes


def check(file: str | PathLike[str], search: Callable[[str, Any], object]) -> list[Outcome]:
    """Run a file of checks against the agent's own `search(ask, scope)`. Raises AssertionError if one fails."""
    expectations = read_checks(Path(file))
    if number := next((n for n, each in enumerate(expectations, 1) if each.as_of is not None), None):
        raise InputError(f"{file}, [[expect]] {number}: as_of cannot be tested, since a search answers only for now")
    token = IS_CHECKING.set(True)
    try:
        outcomes = [_searched(expected, search) for expected in expectations]
    finally:
        IS_CHECKING.reset(token)
    if failed := [outcome for outcome in outcomes if not outcome.ok]:
        lines = [f"{len(failed)} of {len(outcomes)} in {file} failed."]
        for outcome in failed:
            lines.append(f"{outcome.ask!r}: {' '.join(outcome.problems)}")
            lines += [f"  {rank}. {value!r}" for rank, value in enumerate(outcome.got, 1)]
        raise AssertionError("\n".join(lines))
    return outcomes


def _searched(expected: Expectation, search: Callable[[str, Any], object]) -> Outcome:
    found = search(expected.ask, expected.scope)
    if inspect.iscoroutine(found):
        found = _awaited(found)
    results = found.get("results") if isinstance(found, Mapping) else found
    if isinstance(results, str | bytes) or not isinstance(results, Iterable):
        raise InputError(f"the search must return a list of results, the best first, and not {type(found).__name__}")
    got = list(map(_text_of_result, results))
    problems, asked = _problems(expected, got), query_terms(expected.ask).keys()
    if not (got or expected.has or any(asked & query_terms(text).keys() for text in expected.lacks)):
        problems = (f"Nothing was tested: {_NO_WORD_IN_COMMON}.",)
    return Outcome(expected.ask, not problems, tuple(map(mask, got)), expected.scope or "", problems)


def _awaited(searching: Coroutine[Any, Any, object]) -> object:
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        searching.close()
        raise InputError("an async search cannot be run inside an event loop: use asyncio.to_thread(check, ...)")
    return asyncio.run(searching)


def _text_of_result(result: Any) -> str:
    if isinstance(text := result.get("memory") if isinstance(result, Mapping) else result, str):
        return text
    if hasattr(result, "namespace") and hasattr(result, "value"):
        from memscope_store.formats.stores.langgraph import whole_text

        return whole_text(result.value)
    raise InputError(f"a result must be a text, a memory of mem0's or a LangGraph item, not {type(result).__name__}")


def add_check(path: Path, *, ask: str, scope: str | None, has: Sequence[str], lacks: Sequence[str]) -> bool:
    """Append an expectation, and create the file if need be. False if the file has it already."""
    lines = ["[[expect]]", f"ask = {toml_string(storable(ask))}"]
    if scope is not None:
        lines.append(f"scope = {toml_string(storable(scope))}")
    for key, texts in (("has", has), ("lacks", lacks)):
        if texts := [texts] if isinstance(texts, str) else texts:
            lines.append(f"{key} = [{', '.join(toml_string(storable(text)) for text in texts)}]")
    table = "\n".join(lines) + "\n"
    [new] = _parsed(table, "the new check")
    try:
        before = path.read_bytes() if path.exists() else b""
        text = read_text(path) if before else ""
        if new in _parsed(text, path):
            return False
        if encoding_of(before[:4]) != "utf-8-sig":
            raise InputError(f"{path} is not UTF-8, so nothing can be added to it")
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        # A file that writes `expect = [...]` cannot take a table.
        _parsed(text + gap + table, path)
        with path.open("ab") as file:
            file.write((gap + table).encode())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return True


def check_for(explanation: Explanation) -> dict[str, Any] | None:
    """The arguments of `add_check` for an incident, or None if no check would tell wrong from right.

    Where the wrong memory is live, the check fails until it is removed. Where it never got in, the check holds now,
    and fails if it does get in or if the right one is lost.
    """
    live = [fact for fact in (*explanation.facts, *explanation.rivals) if fact.status == CURRENT]
    first = explanation.facts[0] if explanation.facts else None
    if first and first.status == CURRENT and explanation.rivals and explanation.cause in ("outdated", None):
        right = explanation.rivals[0]
        if (right.confirmed_at and first.confirmed_at and right.confirmed_at > first.confirmed_at) or explanation.cause:
            return _arguments(_asked(explanation, right, first), first.scope, right, first.value)
    if explanation.cause == "not-from-memory" and live:
        return _arguments(_asked(explanation, live[0], live[0]), live[0].scope, live[0], None)
    if explanation.cause != "tool":
        return None
    refused = next((event for event in explanation.events if event.decision == GATED and event.value), None)
    if refused and refused.value and not (first and first.receipt and first.receipt.role == "tool"):
        return _arguments(_question(refused.slot or "", refused.value), refused.scope, None, refused.value)
    if not first:
        return None
    return _arguments(_question(first.slot, first.value, first.kind), first.scope, None, first.value)


def _arguments(ask: str, scope: str, right: Fact | None, wrong: Value | None) -> dict[str, Any] | None:
    has, lacks = [show_value(right.value)] if right else [], [] if wrong is None else [show_value(wrong)]
    if not query_terms(ask) or (right and lacks and _slips_in(right.value, lacks[0], has)):
        return None
    return {"ask": ask, "scope": scope, "has": has, "lacks": lacks}


def _question(slot: str, value: Value, kind: str = "") -> str:
    words = show_value(value).split()[:_MOST_ASKED_WORDS]
    return " ".join(words if kind == NOTE or slot in ("", value) else [f"{slot}:", *words])


def _asked(explanation: Explanation, right: Fact, wrong: Fact) -> str:
    """What the agent asked when it was handed the line, or else a question on its subject."""
    if asked := next((given.query for given in explanation.given if given.query), None):
        return asked
    if wrong.kind != NOTE and not wrong.origin:
        return f"What is the {wrong.slot}?"
    new, old = (_question(fact.slot, fact.value, fact.kind).rstrip(".") for fact in (right, wrong))
    subject = _SUBJECT.match(old)
    if subject and query_terms(subject[1]).keys() <= query_terms(new).keys():
        return f"What {subject[2]} the {subject[1]}?"
    shared = [word for term, word in query_terms(old).items() if term in query_terms(new)]
    if new == old:
        return f"Is this still so: {old}?"
    # With no word in common, it takes the words of both to find each.
    return f"What do you know about: {' '.join(shared)}?" if shared else f"Which holds: {old}, or {new}?"


def _holds(value: Value, text: str) -> bool:
    return fold(text) in fold(show_value(value))


def _has(value: Value, text: str) -> bool:
    """As whole words and numbers. Another name of the same product counts, as PostgreSQL does for Postgres."""
    shown, wanted = _one_name_each(fold(show_value(value))), _one_name_each(fold(text))
    starts = (found.start() for found in re.finditer(f"(?={re.escape(wanted)})", shown))
    return any(_stands_alone(shown[max(at - 20, 0) : at], wanted, shown[at + len(wanted) :][:20]) for at in starts)


def _one_name_each(text: str) -> str:
    return re.sub(r"[a-z0-9]+", lambda word: concept(stem(word[0])) if word[0] in PRODUCTS else word[0], text)


def _stands_alone(before: str, text: str, after: str) -> bool:
    if re.match(_LETTER, text) and _JOINED_BEFORE.search(before):
        return False
    if text[0].isdigit() and _NUMBER_BEFORE.search(before):
        return False
    if text[-1].isdigit() and (_NUMBER_AFTER.match(after) or _UNIT.match(after)):
        return not _NUMBER_AFTER.match(after)
    return not (re.match(_LETTER, text[-1]) and _JOINED_AFTER.match(after))


def _slips_in(value: Value, text: str, wanted: Sequence[str]) -> bool:
    """Anywhere, even inside a word, but for inside a longer text that the fact must have."""
    shown = fold(show_value(value))
    for longer in (each for each in wanted if fold(each) != fold(text) and _holds(each, text) and _has(value, each)):
        shown = re.sub(rf"(?<!\w){re.escape(fold(longer))}(?!\w)", "\0", shown)
    return fold(text) in shown or _has(shown, text)


def _may_be_masked(value: Value, text: str) -> bool:
    """The agent is given what memscope stars out."""
    stars = re.findall(r"\*{4,}", show_value(value))
    return " " not in text and any(len(run) == len(text.encode()) for run in stars)


def _problems(expected: Expectation, got: Sequence[Value]) -> tuple[str, ...]:
    lead = "The first fact does not have" if got else "Nothing was recalled, so nothing has"
    problems = [closed(f"{lead} “{text}”") for text in expected.has if not (got and _has(got[0], text))]
    for text in expected.lacks:
        if rank := next((rank for rank, value in enumerate(got, 1) if _slips_in(value, text, expected.has)), None):
            problems.append(closed(f"Fact {rank} has “{text}”"))
        elif rank := next((rank for rank, value in enumerate(got, 1) if _may_be_masked(value, text)), None):
            problems.append(f"Fact {rank} has a masked value as long as one that it must lack, so that was not tested.")
    return tuple(problems)


def _why_untested(lens: Lens, expected: Expectation) -> str | None:
    """An empty answer lacks everything. That is a pass only if the unwanted text could have been in it."""
    if lens.scope == NO_SUCH_SCOPE:
        return f"there is no scope {lens.scope_name!r}"
    if not log_span(lens, to_cursor=True):
        return "nothing was known at that time"
    if expected.has:
        return None
    asked = query_terms(expected.ask).keys()
    if any(asked & query_terms(text).keys() or _was_held(lens, text, expected.ask) for text in expected.lacks):
        return None
    return _NO_WORD_IN_COMMON


def _was_held(lens: Lens, text: str, ask: str) -> bool:
    """Whether a retired or refused value had the text, in a slot or in words that the question names."""
    sql = """
    SELECT DISTINCT s.name, e.value FROM events e LEFT JOIN slots s ON s.id = e.slot
    WHERE e.scope = :scope AND e.known_at <= :until AND e.decision != 'accepted' AND e.value IS NOT NULL
    """
    asked = query_terms(ask).keys()
    held = (f"{slot or ''} {value}" for slot, value in lens.rows(sql) if _holds(value, text))
    return any(asked & query_terms(words).keys() for words in held)


def _parsed(text: str, name: Path | str) -> list[Expectation]:
    try:
        text.encode()
        document = tomllib.loads(text)
    except UnicodeError:
        raise InputError(f"{name} is not UTF-8 text") from None
    except (ValueError, RecursionError) as error:
        hint = "; it has a no-break space, which TOML takes only inside quotes" * ("\xa0" in text)
        raise InputError(f"{name} is not valid TOML: {error}{hint}") from None
    tables = document.pop("expect", [])
    if document:
        raise InputError(f"{name}: {excerpt(next(iter(document)))} is not known; the file holds [[expect]] tables")
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{name}: write each expectation as [[expect]], with two brackets")
    expectations = []
    for number, table in enumerate(tables, 1):
        try:
            expectations.append(_expectation(table))
        except InputError as error:
            raise InputError(f"{name}, [[expect]] {number}: {error}") from None
    return expectations


def _expectation(table: Mapping[str, Any]) -> Expectation:
    if unknown := [key for key in table if key not in _KEYS]:
        raise InputError(f"{excerpt(unknown[0])} is not a key; choose from {', '.join(_KEYS)}")
    if "ask" not in table:
        raise InputError("ask is missing")
    ask, scope = _text(table["ask"], "ask"), _text(table["scope"], "scope") if "scope" in table else None
    has, lacks = _texts(table.get("has", []), "has"), _texts(table.get("lacks", []), "lacks")
    if not has and not lacks:
        raise InputError("it needs has or lacks, or it tests nothing")
    return Expectation(ask, scope, _time(table["as_of"]) if "as_of" in table else None, has, lacks)


def _text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{key} must be text in quotes, not {excerpt(value)}")
    if not fold(value):
        raise InputError(f"{key} is empty")
    return value


def _texts(value: object, key: str) -> tuple[str, ...]:
    return tuple(_text(each, key) for each in (value if isinstance(value, list) else [value]))


def _time(value: object) -> int:
    return times.parse_cursor(value.isoformat() if isinstance(value, date) else _text(value, "as_of"), "as_of")
