"""claude-mem: observations that a model wrote about a session's work. It never replaces or deletes one."""

from collections import defaultdict
from pathlib import Path

from memscope_store.formats.readers import Traits, home_of
from memscope_store.formats.records import (
    WRITE,
    Contents,
    Format,
    Record,
    Utterance,
    in_time_order,
    json_in,
    row_id,
    text_of,
)
from memscope_store.formats.sqlite_file import Row, Tables
from memscope_store.formats.stores.likely_message import closest
from memscope_store.model.answers import Origin

_LIMIT = "claude-mem only adds: contradictions stay live, and deletions leave no trace. Summaries are not shown."
FORMAT = Format("claude-mem", (_LIMIT,), forgets=True)
_TEXTS = "title", "subtitle", "narrative", "text"
_COLUMNS = (
    *_TEXTS, "id", "type", "facts", "project", "merged_into_project", "memory_session_id", "prompt_number",
    "created_at", "created_at_epoch",
)  # fmt: skip
# These say what was done, which stays true.
_DEEDS = ("bugfix", "feature", "refactor", "change")

Batch = tuple[object, ...]


def matches(tables: Tables) -> bool:
    return tables.has("sdk_sessions") and tables.has("observations", "id")


def read(path: Path, tables: Tables) -> Contents:
    sessions = {
        row["memory_session_id"]: text_of(row["content_session_id"])
        for row in tables.rows("sdk_sessions", "memory_session_id", "content_session_id")
        if row["memory_session_id"] is not None
    }
    prompts = {
        (text_of(row["content_session_id"]), row["prompt_number"]): text_of(row["prompt_text"])
        for row in tables.rows("user_prompts", "content_session_id", "prompt_number", "prompt_text")
    }
    rows = list(tables.rows("observations", *_COLUMNS))
    tools = _tool_results(tables, rows)

    def with_receipt(row: Row) -> Record:
        record, session = _record(row), sessions.get(row["memory_session_id"], "")
        if result := closest(f"{record.text}\n{record.words}", tools.get(_batch(row), ())):
            return record._replace(utterance=result._replace(session=session))
        # The prompt is only the occasion: a model wrote the observation from what followed it.
        prompt = prompts.get((session, row["prompt_number"]))
        return record._replace(utterance=Utterance(prompt, session=session, inferred=True) if prompt else None)

    return Contents(str(path), FORMAT, in_time_order(map(with_receipt, rows)))


def _batch(row: Row) -> Batch:
    """Observations that were written together have one session, prompt and time."""
    return row["memory_session_id"], row["prompt_number"], row["created_at"] or row["created_at_epoch"]


def _tool_results(tables: Tables, observations: list[Row]) -> dict[Batch, list[Utterance]]:
    """Every tool use of a batch points at the batch's first observation, whichever one it led to."""
    batches = {row["id"]: _batch(row) for row in observations}
    results: defaultdict[Batch, list[Utterance]] = defaultdict(list)
    for use in tables.rows("tool_uses", "observation_id", "tool_response", "tool_name"):
        if use["observation_id"] in batches and use["tool_response"]:
            result = Utterance(text_of(use["tool_response"]), "tool", text_of(use["tool_name"]))
            results[batches[use["observation_id"]]].append(result)
    return results


def _record(row: Row) -> Record:
    facts = json_in(text_of(row["facts"]))
    parts = [*(row[name] for name in _TEXTS), *(facts if isinstance(facts, list) else ())]
    title, *rest = dict.fromkeys(filter(None, map(text_of, parts))) or [""]
    at = row["created_at"] or row["created_at_epoch"]
    kind = text_of(row["type"])
    return Record(
        # Ids start again in every file.
        f"{text_of(row['id'])}@{text_of(at)}",
        WRITE,
        title,
        at,
        mark=0,
        scope=text_of(row["merged_into_project"] or row["project"]) or None,
        reason="claude-mem's model wrote this observation, and recorded no reason.",
        lane="standing" if kind in _DEEDS else None,
        words="\n".join(rest),
    )


def _delete(origin: Origin) -> str | None:
    if (row := row_id(origin.id)) is None:
        return None
    # Ids start again in every file, so a path that is only guessed could delete another memory.
    return f"DELETE FROM observations WHERE id = {row}; -- in sqlite3, on the claude-mem file"


TRAITS = Traits(
    places=lambda: [home_of("CLAUDE_MEM_DATA_DIR", ".claude-mem") / "claude-mem.db"],
    delete=_delete,
    takes_more="# Only if its narrative and facts should go too:",
    unseen=lambda words, text: words,
)
