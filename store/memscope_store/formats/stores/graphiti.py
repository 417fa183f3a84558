"""An export of Graphiti or Zep: edges that are facts, on two clocks, and the episodes behind them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from memscope_store.base import times
from memscope_store.base.errors import InputError
from memscope_store.base.quoting import python_string
from memscope_store.formats.readers import Traits
from memscope_store.formats.records import (
    DELETE,
    REPLACE,
    UNKNOWN_ROLE,
    WRITE,
    Contents,
    Format,
    Place,
    Record,
    Utterance,
    Values,
    day_of,
    fields_of,
    in_time_order,
    instant,
    key_of,
    plausible,
    role_of,
    text_of,
)
from memscope_store.model.answers import Origin
from memscope_store.model.phrases import named

_LIMIT = "Graphiti does not say which fact replaced which: successors are inferred. Times are when it learned a fact."
FORMAT = Format("Graphiti", (_LIMIT,))
_NO_EPISODES = "This export has no episodes, so there are no receipts."
_LISTS = "edges", "episodes", "nodes", "items"
# An edge is retired while its successor's episode is being processed.
_SAME_RUN = times.HOUR

Fields = Mapping[str, Any]


class _Edge(NamedTuple):
    id: str
    fact: str
    owner: str
    ends: frozenset[str]
    created: int
    fields: Fields


def matches(value: object) -> bool:
    fields = fields_of(value)
    if isinstance(edges := fields.get("edges"), list):
        return any(map(_is_edge, edges)) or (not edges and "episodes" in fields)
    if isinstance(page := fields.get("items"), list):
        return any(map(_is_edge, page))
    episode_or_node = "uuid" in fields and "group_id" in fields and "text" not in fields
    return _is_edge(fields) or episode_or_node


def read(name: str, values: Values) -> Contents:
    edges: dict[str, _Edge] = {}
    episodes: dict[str, Fields] = {}
    problems = []
    for line, value in values:
        for fields in _items(value):
            if _is_edge(fields) and text_of(fields["fact"]).strip():
                edge = _edge(fields)
                edges[edge.id] = edge
            elif "content" in fields:
                episodes[_id(fields)] = fields
            elif "source_node_uuid" in fields or not _id(fields):
                cause = 'an edge has no "fact"' if "source_node_uuid" in fields else "not an edge, episode or node"
                problems.append((f"{name}, line {line}", value if isinstance(value, InputError) else InputError(cause)))
    ordered = sorted(edges.values(), key=lambda edge: edge.created)
    limits = (_LIMIT,) if episodes or not edges else (_LIMIT, _NO_EPISODES)
    return Contents(name, replace(FORMAT, limits=limits), in_time_order(_records(ordered, episodes)), problems)


def _items(value: object) -> list[Fields]:
    fields = fields_of(value)
    # An edge has a list of episodes too.
    if (
        "source_node_uuid" in fields
        or "content" in fields
        or not any(isinstance(fields.get(name), list) for name in _LISTS)
    ):
        return [fields]
    return [fields_of(item) for name in _LISTS if isinstance(fields.get(name), list) for item in fields[name]]


def _is_edge(value: object) -> bool:
    return {"fact", "source_node_uuid"} <= fields_of(value).keys()


def _id(fields: Fields) -> str:
    return text_of(fields.get("uuid") or fields.get("uuid_"))


def _edge(fields: Fields) -> _Edge:
    fact = text_of(fields["fact"])
    owner = text_of(fields.get("group_id") or fields.get("user_uuid") or fields.get("graph_uuid")).strip()
    ends = frozenset(text_of(fields.get(end)) for end in ("source_node_uuid", "target_node_uuid")) - {""}
    created = plausible(fields.get("created_at")) or 0
    return _Edge(_id(fields) or key_of(owner, fact, *sorted(ends)), fact, owner, ends, created, fields)


def _ends_later(fields: Fields) -> bool:
    """Graphiti sets expired_at as soon as it knows of an end, even one that is still to come."""
    return (instant(fields.get("invalid_at")) or 0) > times.now()


def _ended(fields: Fields) -> object:
    if _ends_later(fields):
        return None
    return fields.get("expired_at") or (instant(fields.get("invalid_at")) and fields["invalid_at"])


def _successors(edges: list[_Edge]) -> dict[str, _Edge]:
    """The later edge that starts to hold just when this one stops, and that arrived as this one was retired."""
    starting: defaultdict[tuple[str, int | None, str], list[_Edge]] = defaultdict(list)
    for edge in edges:
        for end in edge.ends:
            starting[edge.owner, instant(edge.fields.get("valid_at")), end].append(edge)
    found = {}
    for old in (edge for edge in edges if not _ends_later(edge.fields)):
        until, expired = instant(old.fields.get("invalid_at")), instant(old.fields.get("expired_at"))
        ranked = [
            ((new.fields.get("name") == old.fields.get("name"), len(new.ends & old.ends)), new)
            for end in (sorted(old.ends) if until else ())
            for new in starting.get((old.owner, until, end), ())
            if new.created > old.created and (expired is None or abs(expired - new.created) < _SAME_RUN)
        ]
        best = max((rank for rank, _ in ranked), default=None)
        # Between equals there is no telling.
        if len(winners := {new.id: new for rank, new in ranked if rank == best}) == 1:
            found[old.id] = winners.popitem()[1]
    return found


def _records(edges: list[_Edge], episodes: Mapping[str, Fields]) -> Iterator[Record]:
    successors = _successors(edges)
    # A chain of edges is one memory, under the id of its first. An edge that replaces several continues the latest.
    continued = {successors[old.id].id: old for old in edges if old.id in successors}
    keys: dict[str, str] = {}
    for edge in edges:
        before, after, fields = continued.get(edge.id), successors.get(edge.id), edge.fields
        keys[edge.id] = keys[before.id] if before else edge.id
        memory = Record(keys[edge.id], WRITE, edge.fact, scope=edge.owner or None, born=fields.get("created_at"))
        ended = _ended(fields)
        ids = fields.get("episodes") or fields.get("episode_uuids")
        told = [episodes[id_] for id_ in map(text_of, ids if isinstance(ids, list) else ()) if id_ in episodes]
        since = f", as true from {day_of(fields['valid_at'])}" if fields.get("valid_at") else ", with no starting date"
        memory = memory._replace(expires_at=None if ended else instant(fields.get("invalid_at")), place=_place(fields))
        yield memory._replace(
            at=fields.get("created_at"),
            mark=edge.id,
            utterance=_utterance(told[0]) if told else None,
            reason=f"Graphiti learned this{since}.",
            succession=before and _succession(before, edge),
        )
        last_heard = min(instant(ended) or times.FOREVER, after.created if after else times.FOREVER)
        for episode in told[1:]:
            if edge.created < (plausible(episode.get("created_at")) or 0) < last_heard:
                yield memory._replace(
                    at=episode["created_at"], mark=(edge.id, _id(episode)), utterance=_utterance(episode)
                )
        if ended and not (after and continued[after.id] is edge):
            yield _ending(memory, edge, after)


def _place(fields: Fields) -> Place:
    """Zep's edges have no group, and its client is not Graphiti's."""
    address = () if "group_id" in fields else ("Zep", text_of(fields.get("graph_uuid")))
    return Place(_id(fields) or None, address=address)


def _ending(memory: Record, edge: _Edge, successor: _Edge | None) -> Record:
    expired, until = edge.fields.get("expired_at"), edge.fields.get("invalid_at")
    at = expired or (until if (instant(until) or 0) > edge.created else memory.born)
    memory = memory._replace(at=at, mark=edge.id, inferred=not expired)
    if successor:
        reason = _succession(edge, successor)
        return memory._replace(action=REPLACE, rule="invalidated", reason=reason, inferred=True)
    held = f", as true until {day_of(until)}" if until else ""
    return memory._replace(action=DELETE, rule="expired", reason=f"Graphiti retired this{held}. No successor is known.")


def _succession(old: _Edge, new: _Edge) -> str:
    return (
        f"Graphiti ended {named(old.fact)} on {day_of(old.fields['invalid_at'])}, just when {named(new.fact)} starts. "
        "It does not itself link the two."
    )


def _utterance(episode: Fields) -> Utterance | None:
    content, speaker = text_of(episode.get("content")), text_of(episode.get("role_name"))
    if "role_type" in episode and (episode["role_type"] or episode.get("role")):
        # In Zep 3, role is a free name.
        kind, speaker = episode["role_type"], text_of(episode.get("role"))
        role = UNKNOWN_ROLE if kind in (None, "", "norole") else role_of(kind)
    elif episode.get("role"):
        role = role_of(episode["role"])
    elif episode.get("source") not in (None, "message"):
        # A document or a record, which nobody said.
        role, speaker = "tool", text_of(episode.get("source_description"))
    else:
        # Messages are written as "speaker: text" or "speaker (role): text".
        speaker = content.partition(":")[0].strip() if ":" in content[:60] else ""
        label = speaker.rpartition("(")[2].rstrip(")").lower()
        role = role_of(label) if label in ("assistant", "ai", "system", "tool", "function") else "user"
    thread = text_of(episode.get("thread_uuid") or episode.get("thread_id"))
    return Utterance(content, role, speaker, thread) if content.strip() else None


def _delete(origin: Origin) -> str | None:
    if not origin.id:
        return None
    edge = python_string(origin.id)
    match origin.address:
        case ("Zep", ""):
            return f"client.graph.edge.delete(uuid_={edge})"
        case ("Zep", graph):
            return f"client.graph.edge.delete({python_string(graph)}, {edge})"
    return f"await (await EntityEdge.get_by_uuid(graphiti.driver, {edge})).delete(graphiti.driver)"


TRAITS = Traits(delete=_delete)
