"""What to do about a fact, in the terms of the program that owns it. memscope only says it, and never does it.

Each line of a fix is one call, or a comment that starts with "#". Stored text occurs only inside a quoted literal.
The one exception is a fix to a Markdown file that is a patch, which is that and nothing else.
"""

from collections.abc import Callable, Iterable, Sequence

from memscope_store.base.quoting import json_literal, python_string, shell_word
from memscope_store.model.answers import Fact, Origin
from memscope_store.model.turns import CONSOLIDATED, NOTE, show_value
from memscope_store.views import origins
from memscope_store.views.facts import CURRENT

# Stands for the path of a memscope store, where the caller does not give it.
ANY_STORE = "STORE"
ROTATE = "# Rotate the credential."
_MOST_OFFERED = 10
_PROVISOS = {
    "stale": "# Only if it no longer holds:",
    "possible-conflict": "# Only if the later one replaces it:",
    "bad-time": "# Remove it, then store it again with the right time:",
}


def removal(fact: Fact, *, store: str = ANY_STORE) -> str | None:
    """How to take this one fact out of the store that it came from. None if it is gone already, or cannot be named."""
    if fact.status != CURRENT or fact.kind == "passage":
        return None
    if not (origin := fact.origin):
        return _repair("forget", fact, store)
    if origin.address == origins.SPOKEN:
        return f"# A transcript has no memory to change. Tell the agent that this is wrong: {_statement(fact)}"
    if origin.file:
        return f"# Delete {f'line {origin.line:d}' if origin.line else 'it'} in {python_string(origin.file)}."
    return _REMOVALS[origin.format](origin) if origin.format in _REMOVALS else None


def correction(file: str, line: int) -> str:
    return f"# Correct or delete line {line:d} in {python_string(file)}."


def is_patch(fix: str) -> bool:
    return fix.startswith("diff --git ")


def fix_for(check: str, facts: Sequence[Fact], *, store: str = ANY_STORE) -> str | None:
    """For a finding of the audit. `facts` come latest first, and the latest is taken to be right."""

    def removals(unwanted: Iterable[Fact]) -> list[str]:
        return list(dict.fromkeys(filter(None, (removal(fact, store=store) for fact in unwanted))))

    if check == "secret":
        return _lines([ROTATE, *filter(None, map(_purge, facts))])
    if not facts:
        return None
    if check in ("conflict", "contested") and not facts[0].origin and "contested" in facts[0].flags:
        return _repair("settle", facts[0], store)
    if check == "contested":
        return f"# Tell the agent whether this still holds: {_statement(facts[0])}"
    if check == "instruction":
        # Repeating an order to the agent would be no fix.
        return _lines(removals(fact for fact in facts if not _is_spoken(fact)))
    if check == "stale" and len(facts) > 1:
        return _offered(facts, removals(facts[:_MOST_OFFERED]))
    if check == "possible-conflict" and not facts[-1].origin:
        steps = list(filter(None, [_repair("accept", facts[-1], store)]))
    else:
        steps = removals(facts[1:] if check in ("conflict", "duplicate", "possible-conflict") else facts)
    return _lines([_PROVISOS[check], *steps] if steps and check in _PROVISOS else steps)


def _lines(steps: Sequence[str]) -> str | None:
    return "\n".join(steps) or None


def _offered(facts: Sequence[Fact], steps: list[str]) -> str | None:
    """Age alone is no reason to delete, so pasting these does nothing until a person picks among them."""
    if not steps or _is_spoken(facts[0]):
        return None
    among = f", among the first {_MOST_OFFERED}" * (len(facts) > _MOST_OFFERED)
    return _lines(
        [f"# Run only those that no longer hold{among}:", *(f"# {step.removeprefix('# ')}" for step in steps)]
    )


def _is_spoken(fact: Fact) -> bool:
    return fact.origin is not None and fact.origin.address == origins.SPOKEN


def _statement(fact: Fact) -> str:
    value = show_value(fact.value)
    return python_string(value if fact.kind == NOTE else f"{fact.slot}: {value}")


def _repair(action: str, fact: Fact, store: str) -> str | None:
    words = ["memscope", action, store, "--scope", fact.scope, "--slot", fact.slot]
    # A reading's estimate is not a value that was stated, and its slot holds no other.
    if fact.kind not in CONSOLIDATED:
        words += ["--value", show_value(fact.value)]
    # An argument ends at a NUL, and what is left could name another fact.
    return None if any("\0" in word for word in words) else " ".join(map(shell_word, words))


def _purge(fact: Fact) -> str | None:
    """Our own store masked the credential before it was written. Another program's still has it."""
    if not (origin := fact.origin) or _is_spoken(fact):
        return None
    if origin.format == origins.ENGRAM:
        return _engram(origin, hard_delete=True)
    if origin.format == origins.ENGRAM_SYNC:
        return _lines([_engram_sync(origin), "# Its chunk keeps the text, and so does git."])
    kept = ["# mem0 keeps the text in its history file, even after a delete."] * (origin.format == origins.MEM0)
    return _lines([*filter(None, [removal(fact)]), *kept])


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


def _engram(origin: Origin, **options: bool) -> str | None:
    return None if (row := _row_id(origin)) is None else _tool("mem_delete", id=row, **options)


def _claude_mem(origin: Origin) -> str | None:
    if (row := _row_id(origin)) is None:
        return None
    # Ids start again in every file, so a path that is only guessed could delete another memory.
    return f"DELETE FROM observations WHERE id = {row}; -- in sqlite3, on the claude-mem file"


def _engram_sync(origin: Origin) -> str:
    # mem_delete takes a row id, which differs from one machine to the next.
    title = f" titled {python_string(origin.address[0])}" if any(origin.address) else ""
    return f"# Find the observation{title} with mem_search, delete it with mem_delete, then run engram sync."


def _mcp_service(origin: Origin) -> str | None:
    return origin.id and _tool("delete_memory", content_hash=origin.id)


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
