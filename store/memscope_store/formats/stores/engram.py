"""engram: observations that are overwritten in place, with a count of revisions and soft deletes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from memscope_store.base import times
from memscope_store.base.masking import mask
from memscope_store.formats.readers import Traits, home_of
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
    row_id,
    text_of,
    tool_call,
)
from memscope_store.formats.sqlite_file import Row, Tables
from memscope_store.formats.stores.likely_message import Messages
from memscope_store.model.answers import Origin

_LIMIT = "engram overwrites in place: the text of an earlier revision is lost, and a hard delete leaves no trace."
FORMAT = Format("engram", (_LIMIT,), forgets=True)
COLUMNS = (
    "id", "sync_id", "title", "content", "project", "revision_count", "created_at", "updated_at", "last_seen_at",
    "deleted_at", "expires_at",
)  # fmt: skip
PROMPT_COLUMNS = "project", "session_id", "content", "created_at"
RELATION_COLUMNS = (
    "source_id", "target_id", "relation", "judgment_status", "superseded_at", "reason", "created_at", "updated_at",
)  # fmt: skip
# How long after a prompt the agent may still be working on it.
_WORK = times.HOUR


def matches(tables: Tables) -> bool:
    return tables.has("sessions") and tables.has("observations", "id", "title", "content")


def read(path: Path, tables: Tables) -> Contents:
    observations = list(tables.rows("observations", *COLUMNS))
    prompts, relations = (
        tables.rows("user_prompts", *PROMPT_COLUMNS),
        tables.rows("memory_relations", *RELATION_COLUMNS),
    )
    return Contents(str(path), FORMAT, records_of(observations, prompts, relations, _identified))


def records_of(
    observations: Sequence[Row], prompts: Iterable[Row], relations: Iterable[Row], identified: Callable[[Row], Record]
) -> list[Record]:
    """`identified` gives a row's key and place, which differ between the database and the sync folder."""
    said = _prompts(prompts)
    verdicts = [row for row in relations if row["judgment_status"] == "judged" and not row["superseded_at"]]
    replaced = {row["target_id"]: row for row in verdicts if row["relation"] == "supersedes" and row["target_id"]}
    keys = {row["sync_id"]: identified(row).key for row in observations if row["sync_id"]}
    rivals: defaultdict[object, dict[str, str]] = defaultdict(dict)
    for row in verdicts:
        if row["relation"] == "conflicts_with" and row["source_id"] != row["target_id"] and row["target_id"] in keys:
            rivals[row["source_id"]][keys[row["target_id"]]] = text_of(row["reason"]).strip()
    latest = {row["sync_id"]: row for row in observations if row["sync_id"]}
    records: list[Record] = []
    for row in observations:
        sync_id = row["sync_id"] if latest.get(row["sync_id"]) is row else None
        memory = identified(row)._replace(rivals=tuple(rivals[sync_id].items()) if sync_id else ())
        records += _records(row, memory, said, replaced.get(sync_id))
    return in_time_order(records)


def _identified(row: Row) -> Record:
    # Ids start again in every file.
    return Record(f"{text_of(row['id'])}@{text_of(row['created_at'])}", WRITE, None)


def _records(row: Row, memory: Record, prompts: Mapping[str, Messages], verdict: Row | None) -> Iterator[Record]:
    text, project, born = text_of(row["content"]), text_of(row["project"]), row["created_at"]
    revisions = row["revision_count"] if isinstance(row["revision_count"], int) else 1
    memory = memory._replace(
        text=text,
        scope=project or None,
        name=text_of(row["title"]).strip() or None,
        born=born,
        expires_at=instant(row["expires_at"]),
    )

    def written(when: object, reason: str | None = None) -> Record:
        # By project and time, because the row's session is that of its first revision.
        at = instant(when)
        utterance = prompts[project].behind(text, at - _WORK, at) if at and project in prompts else None
        # A verdict that comes later changes no row, so it has to change the mark.
        mark = (revisions, text_of(when), *(key for key, _ in memory.rivals))
        return memory._replace(at=when, mark=mark, utterance=utterance, reason=reason)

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
        why = mask(text_of(verdict["reason"])) or "It recorded no reason."
        reason = f"engram judged that another memory supersedes this one. {why}"
        when = verdict["updated_at"] or verdict["created_at"]
        yield memory._replace(action=REPLACE, at=when, mark=text_of(when), rule="judged", reason=reason)
    elif row["deleted_at"]:
        yield memory._replace(action=DELETE, at=row["deleted_at"], mark=text_of(row["deleted_at"]))


def _prompts(rows: Iterable[Row]) -> dict[str, Messages]:
    dated: defaultdict[str, list[tuple[int | None, Utterance]]] = defaultdict(list)
    for row in rows:
        utterance = Utterance(text_of(row["content"]), session=text_of(row["session_id"]))
        dated[text_of(row["project"])].append((instant(row["created_at"]), utterance))
    return {project: Messages(found) for project, found in dated.items()}


def _delete(origin: Origin) -> str | None:
    # Its tool mem_delete is only in the admin profile, which agents are not set up with.
    return None if (row := row_id(origin.id)) is None else f"engram delete {row}"


def _update(origin: Origin, text: str) -> list[str]:
    return [] if (row := row_id(origin.id)) is None else [tool_call("mem_update", id=row, content=text)]


TRAITS = Traits(
    places=lambda: [home_of("ENGRAM_DATA_DIR", ".engram") / "engram.db"],
    delete=_delete,
    for_good=" --hard",
    update=_update,
)
