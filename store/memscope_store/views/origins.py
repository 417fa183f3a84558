"""Which program a fact belongs to, and what that program calls it."""

import json
import re
from typing import Any

from memscope_store.log.rows import ALL_SCOPES, unpack
from memscope_store.model.answers import Origin
from memscope_store.model.state import Held
from memscope_store.views.lens import Lens

# As they stand in the log. Importing the readers for their names would slow every command's start.
MEM0, LANGGRAPH, MCP_MEMORY, GRAPHITI = "mem0", "LangGraph", "MCP memory", "Graphiti"
ENGRAM, CLAUDE_MEM = "engram", "claude-mem"
ENGRAM_SYNC, MCP_SERVICE, OPEN_WEBUI, LETTA = "engram sync", "mcp-memory-service", "Open WebUI", "Letta"
_STORES = frozenset(
    (MEM0, LANGGRAPH, MCP_MEMORY, GRAPHITI, ENGRAM, CLAUDE_MEM, ENGRAM_SYNC, MCP_SERVICE, OPEN_WEBUI, LETTA)
)
# The address of a fact that memscope's rules drew from a conversation. No memory holds it.
SPOKEN = ("spoken",)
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
    # Earlier releases noted nothing, but a LangGraph key that is also the slot's name can be proved by its hash.
    if not noted and program == LANGGRAPH:
        from memscope_store.formats.records import key_of

        if key == key_of(namespace := lens.name_of(scope), name):
            noted = {"id": name, "address": [namespace]}
    own_id = noted.get("id") or _id_in_key(lens, program, key, held)
    # Its id is a hash of the text, against which a masked credential could be guessed.
    if program == MCP_SERVICE and "****" in str(held.value):
        own_id = None
    where = noted.get("file"), noted.get("line"), noted.get("commit")
    return Origin(program, own_id, *where, address=tuple(noted.get("address", ())))


def store_path(lens: Lens) -> str | None:
    """None where another kind of file was read into memory."""
    return lens.connection.execute("PRAGMA database_list").fetchone()[2] or None


def _id_in_key(lens: Lens, program: str, key: str, held: Held) -> str | None:
    if program == MEM0:
        return key
    if program in (ENGRAM, CLAUDE_MEM):
        return key.partition("@")[0] or None
    if program == GRAPHITI and not _OUR_HASH.fullmatch(key):
        # A chain of edges is kept under the id of its first.
        sql = "SELECT min(fact) FROM versions WHERE slot = (SELECT slot FROM observations WHERE id = :fact)"
        return key if lens.scalar(sql, fact=held.fact) == held.fact else None
    return None


def _conversation(lens: Lens) -> Origin | None:
    """A transcript that is only being looked at. Once it is ingested, its facts are ours."""
    if store_path(lens):
        return None
    from memscope_store.formats.records import TURN_FILE

    sql = f"SELECT evidence FROM events WHERE decision IS NULL AND rule = 'import' AND scope = {ALL_SCOPES}"
    names = sorted({unpack(evidence)["name"] for (evidence,) in lens.rows(sql)} - _STORES - {TURN_FILE.name})
    return Origin(", ".join(names), address=SPOKEN) if names else None
