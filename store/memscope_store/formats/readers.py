"""The table of readers. A row says what is needed before its module is imported, and the module says the rest.

A module has `FORMAT`, `matches` and `read`, and may have `TRAITS`.
"""

import os
import re
from collections.abc import Callable, Iterable
from enum import Enum, StrEnum, auto
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from memscope_store.model.answers import Origin


class Kind(StrEnum):
    """Only a store holds memories. The others hold messages."""

    STORE = "stores"
    SESSIONS = "databases of messages"
    TRANSCRIPT = "transcripts"
    EXPORT = "exports"
    LIST = "lists"


class Ids(Enum):
    """How the program's id for a memory relates to what we store."""

    NOTED = auto()
    KEY = auto()
    KEY_BEFORE_AT = auto()
    FIRST_OF_CHAIN = auto()
    SLOT_NAME = auto()
    HASH_OF_TEXT = auto()


class Traits(NamedTuple):
    # Where the program keeps its files or, for transcripts, their folders.
    places: Callable[[], Iterable[Path]] | None = None
    # Beside a file of this name, any other in the format is a dump of it.
    own_name: str = ""
    # Whether `read` also takes the path given to --vectors.
    takes_vectors: bool = False
    # Whether the program takes a message back by deleting or rewriting it.
    rewrites: bool = False
    # Whether a transcript is saved whole, so that an end which cannot be read is a fault.
    is_one_document: bool = False
    # The call that removes a memory. None if the memory cannot be named.
    delete: Callable[[Origin], str | None] = lambda origin: None
    # Added to that call, where it would only hide the memory.
    for_good: str = ""
    # The calls that change a memory's text and nothing else.
    update: Callable[[Origin, str], list[str]] = lambda origin, text: []
    # Comments for a fix: what a delete always takes with it, and where the text outlives one.
    takes_more: str = ""
    keeps_a_copy: str = ""
    # From a record's words and text, what would go with it and is no part of its value. Labels do not count.
    unseen: Callable[[str, str], str] = lambda words, text: ""
    # Whether a memory belongs to the entity that it is filed under.
    has_entities: bool = False


class Reader(NamedTuple):
    # As it stands in the log.
    name: str
    # Relative to this package.
    source: str
    kind: Kind
    # Whether it is given SQLite tables, and not JSON values.
    is_sqlite: bool = False
    ids: Ids = Ids.NOTED
    # A path that ends so is this reader's without a look inside, even if it is damaged.
    named: str = ""
    # A pattern for its transcripts' names, where they do not end in .jsonl.
    files: str = ""

    @property
    def module(self) -> ModuleType:
        return import_module(self.source, __package__)

    @property
    def traits(self) -> Traits:
        return getattr(self.module, "TRAITS", _PLAIN)


_PLAIN = Traits()
MEM0, ENGRAM, MCP_MEMORY = "mem0", "engram", "MCP memory"
# The first that matches reads the file. Qwen Code's envelope is Claude Code's, and a Cline task or a Gemini session
# is also a list of messages.
READERS = [
    Reader(MEM0, ".stores.mem0", Kind.STORE, is_sqlite=True, ids=Ids.KEY),
    Reader("LangGraph", ".stores.langgraph", Kind.STORE, is_sqlite=True, ids=Ids.SLOT_NAME),
    Reader("claude-mem", ".stores.claude_mem", Kind.STORE, is_sqlite=True, ids=Ids.KEY_BEFORE_AT),
    Reader(ENGRAM, ".stores.engram", Kind.STORE, is_sqlite=True, ids=Ids.KEY_BEFORE_AT),
    Reader("mcp-memory-service", ".stores.mcp_memory_service", Kind.STORE, is_sqlite=True, ids=Ids.HASH_OF_TEXT),
    Reader("Open WebUI", ".stores.open_webui", Kind.STORE, is_sqlite=True),
    Reader("OpenAI Agents session", ".chats.openai_session", Kind.SESSIONS, is_sqlite=True),
    Reader("Codex", ".chats.codex", Kind.TRANSCRIPT, named="rollout-*.jsonl.zst", files=r"\.jsonl\.zst$"),
    Reader("Qwen Code", ".chats.qwen_code", Kind.TRANSCRIPT),
    Reader("Claude Code", ".chats.claude_code", Kind.TRANSCRIPT),
    Reader("Gemini CLI", ".chats.gemini_cli", Kind.TRANSCRIPT, files=r"^session-.+\.json$"),
    Reader("OpenClaw", ".chats.openclaw", Kind.TRANSCRIPT, files=r"\.jsonl\.reset\..+$"),
    Reader("Cline", ".chats.cline", Kind.TRANSCRIPT, files=r"^api_conversation_history\.json$"),
    Reader("ChatGPT export", ".chats.chatgpt", Kind.EXPORT),
    Reader("Claude export", ".chats.claude_ai", Kind.EXPORT),
    Reader(MCP_MEMORY, ".stores.mcp_memory", Kind.STORE),
    Reader("Graphiti", ".stores.graphiti", Kind.STORE, ids=Ids.FIRST_OF_CHAIN),
    Reader("Letta", ".stores.letta", Kind.STORE),
    Reader("engram sync", ".stores.engram_sync", Kind.STORE, named=".engram/manifest.json"),
    Reader(MEM0, ".stores.mem0_get_all", Kind.STORE, ids=Ids.KEY),
    Reader("message list", ".chats.message_list", Kind.LIST),
]
TRANSCRIPT_NAME = re.compile("|".join([r"\.jsonl$", *(reader.files for reader in READERS if reader.files)]))


def reader_of(format: str | None) -> Reader | None:
    return next((reader for reader in READERS if reader.name == format), None)


def traits_of(format: str) -> Traits:
    return reader.traits if (reader := reader_of(format)) else _PLAIN


def holds_messages(format: str) -> bool:
    return (reader := reader_of(format)) is not None and reader.kind != Kind.STORE


def names_of(*kinds: Kind) -> list[str]:
    return list(dict.fromkeys(reader.name for reader in READERS if reader.kind in kinds))


def named_stores_in(folder: Path) -> dict[Path, str]:
    """The stores that have a fixed path in a project, with their formats."""
    found = {folder / reader.named: reader.name for reader in READERS if reader.named and reader.kind == Kind.STORE}
    return {file: name for file, name in found.items() if file.is_file()}


def home_of(variable: str, folder: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / folder).expanduser()


def named_by(variable: str, rest: str = "") -> list[Path]:
    return [Path(named).expanduser() / rest] if (named := os.environ.get(variable)) else []
