"""Which lines of a transcript that is a tree were left behind by a rewind."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple


class Node(NamedTuple):
    parent: str | None
    # False for the bookkeeping that may stand between a message and the prompt that follows it.
    is_message: bool
    is_prompt: bool
    # Whether the conversation went on here: someone typed, or the model answered.
    is_talk: bool


def rewound(nodes: Mapping[str, Node]) -> set[str]:
    """Of the prompts that follow one message, the one whose branch was used last is live. `nodes` is in file order.

    Only prompts are rivals, because parallel tool calls and hooks branch the tree too, and undo nothing.
    """
    if not any(node.parent in nodes for node in nodes.values()):
        return set()
    last_used = {name: place if node.is_talk else -1 for place, (name, node) in enumerate(nodes.items())}
    for name, node in reversed(list(nodes.items())):
        if node.parent in last_used:
            last_used[node.parent] = max(last_used[node.parent], last_used[name])
    rivals: defaultdict[str | None, list[str]] = defaultdict(list)
    follows: dict[str | None, str | None] = {}
    for name, node in nodes.items():
        before = follows.get(node.parent, node.parent)
        follows[name] = name if node.is_message else before
        if node.is_prompt and last_used[name] >= 0:
            rivals[before].append(name)
    left = {name for names in rivals.values() for name in sorted(names, key=last_used.__getitem__)[:-1]}
    for name, node in nodes.items():
        if node.parent in left:
            left.add(name)
    return left
