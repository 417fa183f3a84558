"""Which program a fact belongs to, and what that program calls it."""

import json
import re
from typing import Any

from memscope_store.formats.readers import Ids, holds_messages, reader_of
from memscope_store.model.answers import Origin
from memscope_store.model.state import Held
from memscope_store.views.lens import Lens
from memscope_store.views.overview import provenance
from memscope_store.views.standing import standings

# The address of a fact that memscope's rules drew from a conversation. No memory holds it.
SPOKEN = ("spoken",)
# That of a line at its place on an earlier day, where something else may stand by now.
EARLIER = ("earlier",)
_OUR_HASH = re.compile(r"[0-9a-f]{24}")
_NOTED = "SELECT json_extract(detail, '$.origin') FROM observations WHERE id = ?"


def origin_of(lens: Lens, variant: str, scope: int, name: str, held: Held) -> Origin | None:
    if ":" not in variant:
        if SPOKEN not in lens.worked_out:
            lens.worked_out[SPOKEN] = _conversation(lens)
        spoken: Origin | None = lens.worked_out[SPOKEN]
        return spoken
    program, _, key = variant.partition(":")
    row = lens.connection.execute(_NOTED, (held.observation,)).fetchone()
    noted: dict[str, Any] = json.loads(row[0]) if row and row[0] else {}
    ids = reader.ids if (reader := reader_of(program)) else Ids.NOTED
    # Earlier releases noted nothing, but a key that is also the slot's name can be proved by its hash.
    if not noted and ids == Ids.SLOT_NAME:
        from memscope_store.formats.records import key_of

        if key == key_of(namespace := lens.name_of(scope), name):
            noted = {"id": name, "address": [namespace]}
    own_id = noted.get("id") or _id_in_key(lens, ids, key, held)
    # A masked credential could be guessed against it.
    if ids == Ids.HASH_OF_TEXT and "****" in str(held.value):
        own_id = None
    if then := standings(lens).get(held.fact):
        noted |= {"file": then.file, "line": then.line, "address": EARLIER}
    where = noted.get("file"), noted.get("line"), noted.get("commit")
    return Origin(program, own_id, *where, address=tuple(noted.get("address", ())))


def looks_at_talk(lens: Lens) -> bool:
    """Whether this is a transcript that is only being looked at, so that no memory holds what the rules decided."""
    return _conversation(lens) is not None


def store_path(lens: Lens) -> str | None:
    """None where another kind of file was read into memory."""
    return lens.connection.execute("PRAGMA database_list").fetchone()[2] or None


def _id_in_key(lens: Lens, ids: Ids, key: str, held: Held) -> str | None:
    if ids == Ids.KEY:
        return key
    if ids == Ids.KEY_BEFORE_AT:
        return key.partition("@")[0] or None
    if ids == Ids.FIRST_OF_CHAIN and not _OUR_HASH.fullmatch(key):
        # A chain of edges is kept under the id of its first.
        sql = "SELECT min(fact) FROM versions WHERE slot = (SELECT slot FROM observations WHERE id = :fact)"
        return key if lens.scalar(sql, fact=held.fact) == held.fact else None
    return None


def _conversation(lens: Lens) -> Origin | None:
    """A transcript that is only being looked at. Once it is ingested, its facts are ours."""
    if store_path(lens):
        return None
    names = sorted(each.format for each in provenance(lens) if holds_messages(each.format))
    return Origin(", ".join(names), address=SPOKEN) if names else None
