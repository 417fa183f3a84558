"""How each program removes or rewrites one of its memories. Whether it should is for `audit.fixing` to say."""

from collections.abc import Callable

from memscope_store.base.quoting import json_literal, python_string
from memscope_store.model.answers import Origin
from memscope_store.views import origins


def delete(origin: Origin, *, for_good: bool = False) -> str | None:
    """None if the memory cannot be named. `for_good` matters where a delete only hides it."""
    call = _REMOVALS[origin.format](origin) if origin.format in _REMOVALS else None
    return f"{call} --hard" if call and for_good and origin.format == origins.ENGRAM else call


def update(origin: Origin, text: str) -> list[str]:
    """Empty where no call changes the text and nothing else."""
    match origin.format, origin.address:
        case origins.MEM0, _ if origin.id:
            return [f"m.update({python_string(origin.id)}, {python_string(text)})"]
        case origins.ENGRAM, _ if (row := _row_id(origin)) is not None:
            return [_tool("mem_update", id=row, content=text)]
        case origins.MCP_MEMORY, ("observation", entity, _):
            added = _tool("add_observations", observations=[{"entityName": entity, "contents": [text]}])
            return [added, _mcp_memory(origin)]
    return []


def _mem0(origin: Origin) -> str | None:
    return origin.id and f"m.delete({python_string(origin.id)})"


def _langgraph(origin: Origin) -> str | None:
    if not (origin.id and origin.address):
        return None
    labels = [python_string(label) for label in origin.address[0].split(".")]
    return f"store.delete(({', '.join(labels)}{',' * (len(labels) == 1)}), {python_string(origin.id)})"


def _mcp_memory(origin: Origin) -> str:
    match origin.address:
        case ("observation", entity, text):
            return _tool("delete_observations", deletions=[{"entityName": entity, "observations": [text]}])
        case ("relation", start, relation, end):
            return _tool("delete_relations", relations=[{"from": start, "to": end, "relationType": relation}])
        case ("entity", entity):
            whole = _tool("delete_entities", entityNames=[entity])
            return f"# A type goes only with its entity, and all its observations and relations: {whole}"
    return "# Delete it from the memory file by hand. The server needs its exact text, which is not kept here."


def _graphiti(origin: Origin) -> str | None:
    if not origin.id:
        return None
    edge = python_string(origin.id)
    match origin.address:
        case ("Zep", ""):
            return f"client.graph.edge.delete(uuid_={edge})"
        case ("Zep", graph):
            return f"client.graph.edge.delete({python_string(graph)}, {edge})"
    return f"await (await EntityEdge.get_by_uuid(graphiti.driver, {edge})).delete(graphiti.driver)"


def _engram(origin: Origin) -> str | None:
    # Its tool mem_delete is only in the admin profile, which agents are not set up with.
    return None if (row := _row_id(origin)) is None else f"engram delete {row}"


def _claude_mem(origin: Origin) -> str | None:
    if (row := _row_id(origin)) is None:
        return None
    # Ids start again in every file, so a path that is only guessed could delete another memory.
    return f"DELETE FROM observations WHERE id = {row}; -- in sqlite3, on the claude-mem file"


def _engram_sync(origin: Origin) -> str:
    # A delete takes a row id, which differs from one machine to the next.
    title = f" titled {python_string(origin.address[0])}" if any(origin.address) else ""
    return f"# Find the observation{title} with engram search, then run engram delete ID and engram sync."


def _mcp_service(origin: Origin) -> str:
    if not origin.id:
        return "# Find it with memory_search, and give its content_hash to memory_delete."
    return _tool("memory_delete", content_hash=origin.id)


def _open_webui(origin: Origin) -> str | None:
    if not origin.id:
        return None
    return f"# As its owner, delete it under Settings, Personalization, Memory. Its id is {python_string(origin.id)}."


def _letta(origin: Origin) -> str | None:
    if len(origin.address) != 2:
        return None
    kind, agent = origin.address
    owner = f" of the agent {python_string(agent)}" if agent else ""
    if kind == "passage":
        return f"# In Letta, delete this passage from the archival memory{owner}."
    return origin.id and f"# In Letta, edit the block {python_string(origin.id)}{owner}."


def _row_id(origin: Origin) -> int | None:
    text = origin.id or ""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 20 else None


def _tool(name: str, **arguments: object) -> str:
    return f"{name}({json_literal(arguments)})"


_REMOVALS: dict[str, Callable[[Origin], str | None]] = {
    origins.MEM0: _mem0,
    origins.LANGGRAPH: _langgraph,
    origins.MCP_MEMORY: _mcp_memory,
    origins.GRAPHITI: _graphiti,
    origins.ENGRAM: _engram,
    origins.CLAUDE_MEM: _claude_mem,
    origins.ENGRAM_SYNC: _engram_sync,
    origins.MCP_SERVICE: _mcp_service,
    origins.OPEN_WEBUI: _open_webui,
    origins.LETTA: _letta,
}
