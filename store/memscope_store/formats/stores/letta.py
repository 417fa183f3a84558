"""A Letta agent file (.af). Each block is a memory, whose earlier texts come from undoing the agent's edits."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.base.errors import InputError
from memscope_store.base.masking import mask
from memscope_store.base.quoting import python_string
from memscope_store.formats.readers import Traits
from memscope_store.formats.records import (
    DELETE,
    WRITE,
    Contents,
    Format,
    Place,
    Record,
    Values,
    fields_of,
    in_time_order,
    instant,
    json_in,
    key_of,
    text_of,
)
from memscope_store.formats.stores.letta_edits import ARCHIVE, Edit, Fields, edits_in, objects
from memscope_store.model.answers import Origin

_LIMIT = (
    "A Letta file holds each block's last text: earlier ones are rebuilt from the edits among its messages. "
    "Of archival memory it shows only those inserts."
)
FORMAT = Format("Letta", (_LIMIT,), forgets=True)
# The first part of an address.
BLOCK, PASSAGE = "block", "passage"
_UNTRACED = "edits of blocks that cannot be traced from the last text"
_HELD = "The block held this. The file does not say since when."
_SECRET_FIELDS = "secrets", "tool_exec_environment_variables"
# A shorter value, such as "true", is a setting, and would be masked wherever it occurs.
_SHORTEST_SECRET = 6


class _Agent(NamedTuple):
    name: str
    blocks: list[Fields]
    edits: list[Edit]


def matches(value: object) -> bool:
    fields = _document(value)
    if isinstance(fields.get("core_memory"), list):
        return "agent_type" in fields
    return isinstance(fields.get("blocks"), list) and any("block_ids" in each for each in objects(fields.get("agents")))


def read(name: str, values: Values) -> Contents:
    records: list[Record] = []
    problems, skipped = [], Counter[str]()
    for line, value in values:
        if matches(value):
            document = _document(value)
            secrets = _secrets(document)
            records += (_without(secrets, record) for record in _records(_agents(document, skipped), skipped))
        else:
            cause = value if isinstance(value, InputError) else InputError("this is not a Letta agent")
            problems.append((f"{name}, line {line}", cause))
    # A text with no time of its own was there before any edit.
    records.sort(key=lambda record: record.rule != "last-write" or record.at is not None)
    return Contents(name, FORMAT, in_time_order(records), problems, skipped=skipped)


def _document(value: object) -> Fields:
    """Some exports are encoded twice, as one JSON string."""
    return fields_of(json_in(value) if isinstance(value, str) else value)


def _agents(document: Fields, skipped: Counter[str]) -> list[_Agent]:
    def agent(fields: Fields, blocks: list[Fields]) -> _Agent:
        name = text_of(fields.get("name") or fields.get("id"))
        return _Agent(name, blocks, list(edits_in(objects(fields.get("messages")))))

    if isinstance(document.get("core_memory"), list):
        return [agent(document, objects(document["core_memory"]))]
    if files := len(objects(document.get("files"))):
        skipped["attached files"] += files
    blocks = {text_of(block.get("id")): block for block in objects(document["blocks"])}
    agents, attached = list[_Agent](), set[str]()
    for fields in objects(document["agents"]):
        ids = list(map(text_of, fields["block_ids"])) if isinstance(fields.get("block_ids"), list) else []
        attached.update(ids)
        found = agent(fields, [blocks[each] for each in ids if each in blocks])
        if any(other.name == found.name for other in agents):
            found = found._replace(name=f"{found.name} ({text_of(fields.get('id'))})")
        agents.append(found)
    if missing := attached - blocks.keys():
        skipped["blocks that an agent names and the file lacks"] += len(missing)
    return [*agents, _Agent("", [block for key, block in blocks.items() if key not in attached], [])]


def _records(agents: list[_Agent], skipped: Counter[str]) -> Iterator[Record]:
    traced = set[int]()
    for agent in agents:
        labels = Counter[str]()
        for block in agent.blocks:
            if not isinstance(block.get("value"), str):
                skipped["blocks with no text"] += 1
                continue
            label = text_of(block.get("label"))
            # A block may be shared, say with an agent that tidies it in the background.
            sharers = [other for other in agents if any(block is each for each in other.blocks)]
            edits = [edit for each in sharers for edit in each.edits if edit.kind != ARCHIVE and edit.label == label]
            if len(sharers) > 1:
                edits.sort(key=lambda edit: instant(edit.at) or 0)
            versions = _versions(text_of(block["value"]), edits)
            traced.update(id(edit) for _, edit in versions)
            labels[label] += 1
            yield from _history(agent.name, block, labels[label], versions)
        yield from (_passage(agent.name, edit) for edit in agent.edits if edit.kind == ARCHIVE and edit.new.strip())
    if lost := sum(edit.kind != ARCHIVE and id(edit) not in traced for agent in agents for edit in agent.edits):
        skipped[_UNTRACED] += lost


def _versions(last: str, edits: list[Edit]) -> list[tuple[str, Edit | None]]:
    """Each text with the edit that made it, oldest first, as far back as there is no doubt."""
    versions: list[tuple[str, Edit | None]] = []
    text = last
    for edit in reversed(edits):
        if not edit.made(text):
            break
        versions.append((text, edit))
        if (before := edit.undone(text)) is None:
            return versions[::-1]
        text = before
    return [(text, None), *reversed(versions)]


def _history(agent: str, block: Fields, nth: int, versions: list[tuple[str, Edit | None]]) -> Iterator[Record]:
    """`nth` counts the agent's blocks of this label. Their ids will not do: each export numbers them anew."""
    label = text_of(block.get("label"))
    key = key_of(agent, label) if nth == 1 else key_of(agent, label, str(nth))
    place = Place(label or None, address=(BLOCK, agent))
    memory = Record(key, WRITE, None, scope=agent or None, name=label or None, place=place)
    written = block.get("updated_at") or block.get("created_at")
    for text, edit in (version for version in versions if version[0].strip()):
        if edit:
            reason = f"The agent edited this block with {edit.tool}."
            yield memory._replace(
                text=text,
                at=edit.at,
                mark=(edit.call_id, text_of(edit.at)),
                utterance=edit.utterance,
                reason=reason,
                succession=f"{reason} The earlier text is rebuilt by undoing that.",
            )
        elif len(versions) > 1:
            yield memory._replace(text=text, mark="rebuilt", rule="last-write", reason=_HELD, inferred=True)
        else:
            yield memory._replace(text=text, at=written, rule="last-write", reason=_HELD)
    if block.get("is_deleted") is True:
        yield memory._replace(action=DELETE, at=written, mark=text_of(written))


def _passage(agent: str, edit: Edit) -> Record:
    return Record(
        key_of(agent, edit.call_id, edit.new),
        WRITE,
        edit.new,
        edit.at,
        mark=0,
        scope=agent or None,
        utterance=edit.utterance,
        reason="The agent put this in archival memory. The file does not say whether it is still there.",
        place=Place(address=(PASSAGE, agent)),
    )


def _secrets(document: Fields) -> list[str]:
    """Read only so that they can be masked where a tool's result or a block repeats one."""
    found: list[object] = []
    for agent in (document, *objects(document.get("agents"))):
        for held in map(agent.get, _SECRET_FIELDS):
            found += held.values() if isinstance(held, dict) else (each.get("value") for each in objects(held))
    return [secret for secret in found if isinstance(secret, str) and len(secret) >= _SHORTEST_SECRET]


def _without(secrets: list[str], record: Record) -> Record:
    if record.text and any(secret in record.text for secret in secrets):
        record = record._replace(text=mask(record.text, secrets))
    if (said := record.utterance) and any(secret in said.text for secret in secrets):
        record = record._replace(utterance=said._replace(text=mask(said.text, secrets)))
    return record


def _delete(origin: Origin) -> str | None:
    if len(origin.address) != 2:
        return None
    kind, agent = origin.address
    owner = f" of the agent {python_string(agent)}" if agent else ""
    if kind == PASSAGE:
        return f"# In Letta, delete this passage from the archival memory{owner}."
    return origin.id and f"# In Letta, edit the block {python_string(origin.id)}{owner}."


TRAITS = Traits(delete=_delete)
