"""engram: observations that are overwritten in place, with a count of revisions and soft deletes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from memscope_store.base import times
from memscope_store.formats.records import (
    DELETE,
    REPLACE,
    WRITE,
    Contents,
    Format,
    Record,
    Utterance,
    day_of,
    in_time_order,
    instant,
    text_of,
)
from memscope_store.formats.sqlite_file import Row, Tables
from memscope_store.formats.words_behind import Messages

_LIMIT = "engram overwrites in place: the text of an earlier revision is lost, and a hard delete leaves no trace."
FORMAT = Format("engram", (_LIMIT,), forgets=True)
_COLUMNS = (
    "id", "sync_id", "title", "content", "project", "revision_count", "created_at", "updated_at", "last_seen_at",
    "deleted_at", "expires_at",
)  # fmt: skip
# How long after a prompt the agent may still be working on it.
_WORK = times.HOUR


def matches(tables: Tables) -> bool:
    return tables.has("sessions") and tables.has("observations", "id", "title", "content")


def read(path: Path, tables: Tables) -> Contents:
    prompts, verdicts = _prompts(tables), _supersessions(tables)
    records = (
        record
        for row in tables.rows("observations", *_COLUMNS)
        for record in _records(row, prompts, verdicts.get(row["sync_id"]))
    )
    return Contents(str(path), FORMAT, in_time_order(records))


def _records(row: Row, prompts: Mapping[str, Messages], verdict: Row | None) -> Iterator[Record]:
    text, project, born = text_of(row["content"]), text_of(row["project"]), row["created_at"]
    revisions = row["revision_count"] if isinstance(row["revision_count"], int) else 1
    memory = Record(
        # Ids start again in every file.
        f"{text_of(row['id'])}@{text_of(born)}",
        WRITE,
        text,
        scope=project or None,
        name=text_of(row["title"]).strip() or None,
        born=born,
        expires_at=instant(row["expires_at"]),
    )

    def written(when: object, reason: str | None = None) -> Record:
        # By project and time, because the row's session is that of its first revision.
        at = instant(when)
        utterance = prompts[project].behind(text, at - _WORK, at) if at and project in prompts else None
        return memory._replace(at=when, mark=(revisions, text_of(when)), utterance=utterance, reason=reason)

    # A deletion moves updated_at too.
    writes = (born, row["last_seen_at"], None if row["deleted_at"] else row["updated_at"])
    last = max(writes, key=lambda when: instant(when) or 0)
    if revisions > 1:
        lost = f"engram wrote this {revisions} times since {day_of(born)} and kept only this text; the rest is lost."
        yield written(last, lost)
    else:
        yield written(born)
        if instant(last) != instant(born):
            yield written(last)
    if verdict:
        why = text_of(verdict["reason"]) or "It recorded no reason."
        reason = f"engram judged that another memory supersedes this one. {why}"
        when = verdict["updated_at"] or verdict["created_at"]
        yield memory._replace(action=REPLACE, at=when, mark=text_of(when), rule="judged", reason=reason)
    elif row["deleted_at"]:
        yield memory._replace(action=DELETE, at=row["deleted_at"], mark=text_of(row["deleted_at"]))


def _prompts(tables: Tables) -> dict[str, Messages]:
    dated: defaultdict[str, list[tuple[int | None, Utterance]]] = defaultdict(list)
    for row in tables.rows("user_prompts", "project", "session_id", "content", "created_at"):
        utterance = Utterance(text_of(row["content"]), session=text_of(row["session_id"]))
        dated[text_of(row["project"])].append((instant(row["created_at"]), utterance))
    return {project: Messages(found) for project, found in dated.items()}


def _supersessions(tables: Tables) -> dict[object, Row]:
    """Later releases can judge that one observation replaces another. By the sync id of the one replaced."""
    columns = "target_id", "relation", "judgment_status", "superseded_at", "reason", "created_at", "updated_at"
    return {
        row["target_id"]: row
        for row in tables.rows("memory_relations", *columns)
        if (row["relation"], row["judgment_status"]) == ("supersedes", "judged")
        and row["target_id"]
        and not row["superseded_at"]
    }
