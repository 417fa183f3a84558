"""engram's sync folder: a manifest, and the gzipped chunks that it lists. Each chunk holds what was new at one sync."""

import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from memscope_store.base.errors import InputError, excerpt
from memscope_store.base.quoting import python_string
from memscope_store.formats.readers import Traits
from memscope_store.formats.records import (
    WRITE,
    Contents,
    Format,
    Place,
    Record,
    Values,
    fields_of,
    instant,
    json_in,
    key_of,
    text_of,
)
from memscope_store.formats.sqlite_file import Row
from memscope_store.formats.stores import engram
from memscope_store.model.answers import Origin

_LIMIT = "engram's sync folder holds each memory as it stood at a sync: what came and went between two is lost."
FORMAT = Format("engram sync", (_LIMIT,))
MOST_UNPACKED_BYTES = 128 * 2**20
_CHUNK_ID = re.compile(r"[\w-]{1,128}", re.ASCII)
_SINGULARS = {"sessions": "session", "observations": "observation", "prompts": "prompt"}

Fields = Mapping[str, Any]


def matches(value: object) -> bool:
    fields = fields_of(value)
    if "version" not in fields or not isinstance(chunks := fields.get("chunks"), list):
        return False
    return any({"id", "memories", "prompts"} <= fields_of(chunk).keys() for chunk in chunks)


def read(name: str, values: Values) -> Contents:
    synced, room = _Synced(), MOST_UNPACKED_BYTES
    problems = []
    for line, value in values:
        if not isinstance(fields_of(value).get("chunks"), list):
            cause = value if isinstance(value, InputError) else InputError("this is not a manifest of chunks")
            problems.append((f"{name}, line {line}", cause))
            continue
        for entry in map(fields_of, fields_of(value)["chunks"]):
            if not _CHUNK_ID.fullmatch(chunk_id := text_of(entry.get("id"))):
                raise InputError(f"{name} lists the chunk {excerpt(chunk_id)}, which is not a chunk's id")
            file = Path(name).parent / "chunks" / f"{chunk_id}.jsonl.gz"
            if not file.is_file():
                synced.skipped["chunks that the manifest lists and the folder lacks"] += 1
                continue
            unpacked = _unpacked(file, room)
            room -= len(unpacked)
            if not isinstance(chunk := json_in(unpacked.decode("utf-8-sig", "replace")), dict):
                raise InputError(f"{file} is damaged: it does not hold one JSON object")
            synced.add(fields_of(chunk), entry.get("created_at"))
    if room == MOST_UNPACKED_BYTES:
        if problems:
            raise InputError("{}: {}".format(*problems[0]))
        lack = "none of its chunks is in a folder chunks beside it" if synced.skipped else "it lists no chunks"
        raise InputError(f"{name} is engram's manifest, but {lack}")
    return Contents(name, FORMAT, synced.records(), problems, skipped=synced.skipped)


def _unpacked(file: Path, room: int) -> bytes:
    try:
        with gzip.open(file) as stream:
            unpacked = stream.read(room + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{file} is damaged: it is not a whole gzip file") from None
    if len(unpacked) > room:
        raise InputError(f"{file} takes the chunks past {MOST_UNPACKED_BYTES // 2**20} MB unpacked, which is the limit")
    return unpacked


class _Synced:
    """What the chunks add up to, as the rows of engram's own tables."""

    def __init__(self) -> None:
        self.skipped = Counter[str]()
        self._versions: dict[str, list[Row]] = {}
        self._prompts: list[Row] = []
        self._relations: dict[object, Row] = {}

    def add(self, chunk: Fields, synced_at: object) -> None:
        for name, kind in _SINGULARS.items():
            for item in self._list(chunk, name):
                self._upsert(kind, fields_of(item), synced_at)
        # Later releases repeat the lists as mutations, which alone carry relations and hard deletes.
        listed = {text_of(fields_of(item).get("sync_id")) for item in self._list(chunk, "observations")}
        for mutation in map(fields_of, self._list(chunk, "mutations")):
            kind, payload = text_of(mutation.get("entity")), mutation.get("payload")
            fields = fields_of(json_in(payload) if isinstance(payload, str) else payload)
            sync_id = text_of(fields.get("sync_id") or mutation.get("entity_key"))
            if mutation.get("op") == "delete":
                self._delete(sync_id, fields.get("deleted_at") or synced_at)
            elif not (kind == "observation" and sync_id in listed):
                self._upsert(kind, {**fields, "sync_id": sync_id}, synced_at)

    def records(self) -> list[Record]:
        # Chunks of several people are not in the order of their edits.
        rows = [row for versions in self._versions.values() for row in sorted(versions, key=_last_changed)]
        return engram.records_of(rows, self._prompts, self._relations.values(), _identified)

    def _list(self, chunk: Fields, name: str) -> list[object]:
        if isinstance(items := chunk.get(name) or [], list):
            return items
        raise InputError(f"a chunk of engram's sync folder is damaged: its {name} are not a list")

    def _upsert(self, kind: str, fields: Fields, synced_at: object) -> None:
        if kind == "observation" and fields.get("content"):
            row = _row(fields, (*engram.COLUMNS, "session_id"))
            row["updated_at"] = row["updated_at"] or row["created_at"] or text_of(synced_at)
            row["created_at"] = row["created_at"] or row["updated_at"]
            if row not in (versions := self._versions.setdefault(_identified(row).key, [])):
                versions.append(row)
        elif kind == "observation":
            self.skipped["observations with no content"] += 1
        elif kind == "prompt":
            self._prompts.append(_row(fields, engram.PROMPT_COLUMNS))
        elif kind == "relation":
            self._relations[fields["sync_id"]] = _row(fields, engram.RELATION_COLUMNS)
        elif kind != "session":
            self.skipped[f"changes to the unknown entity {excerpt(kind)}"] += 1

    def _delete(self, sync_id: str, when: object) -> None:
        self._relations.pop(sync_id, None)
        if versions := self._versions.get(sync_id):
            last = max(reversed(versions), key=_last_changed)
            if not last["deleted_at"]:
                versions.append(last | {"deleted_at": text_of(when) or last["updated_at"]})


def _row(fields: Fields, columns: Iterable[str]) -> Row:
    """Cells as SQLite would give them: never a list or an object."""
    return {name: cell if isinstance(cell := fields.get(name), int | None) else text_of(cell) for name in columns}


def _last_changed(row: Row) -> int:
    return max(instant(row["deleted_at"]) or 0, instant(row["updated_at"]) or 0)


def _identified(row: Row) -> Record:
    """A row id is that of the machine that synced, and names another memory on any other."""
    sync_id = text_of(row["sync_id"])
    key = sync_id or key_of(*(text_of(row[name]) for name in ("session_id", "id", "created_at")))
    return Record(key, WRITE, None, place=Place(sync_id or None, address=(text_of(row["title"]),)))


def _delete(origin: Origin) -> str:
    # A delete takes a row id, which differs from one machine to the next.
    title = f" titled {python_string(origin.address[0])}" if any(origin.address) else ""
    return f"# Find the observation{title} with engram search, then run engram delete ID and engram sync."


TRAITS = Traits(delete=_delete, keeps_a_copy="# Its chunk keeps the text, and so does git.")
