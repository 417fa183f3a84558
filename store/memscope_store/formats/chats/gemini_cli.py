"""A Gemini CLI session: one JSON object, or JSON lines in which a message is written again whenever it changes."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memscope_store.base.errors import InputError
from memscope_store.base.text_files import read_text
from memscope_store.formats.chats.field_mapping import Fields, aside, mapped, objects_in, said
from memscope_store.formats.chats.gemini_parts import blocks_of, prompt_parts, responses_in, result_of, texts_in
from memscope_store.formats.chats.messages import OUR_RULES, Conversation, Part, kind_of
from memscope_store.formats.chats.transcript import Message, contents_of
from memscope_store.formats.readers import Traits, home_of
from memscope_store.formats.records import Contents, Format, Values, fields_of, plausible, text_of

FORMAT = Format("Gemini CLI", (OUR_RULES,))
_NOTICES = ("info", "warning", "error")
_SHOWN_HASH = 12


def matches(value: object) -> bool:
    fields = fields_of(value)
    return "sessionid" in fields and "projecthash" in fields and "type" not in fields


def read(name: str, values: Values) -> Contents:
    session = _Session(name)
    return contents_of(name, FORMAT, session.messages(values), session.conversation.skipped)


class _Session:
    def __init__(self, name: str) -> None:
        self.conversation = Conversation(_project_root(Path(name)))
        self._name = name
        self._header: Fields = {}
        # By id: where it was last written, under which header, and as what.
        self._latest: dict[str, tuple[str, Fields, Fields]] = {}
        self._rewound: set[str] = set()
        self._answered: set[str] = set()

    def messages(self, values: Values) -> Iterator[Message | tuple[str, InputError]]:
        yield from mapped(self._name, values, self._replay)
        for key, (place, header, message) in self._latest.items():
            try:
                parts = self._parts(message, is_subagent=header.get("kind") == "subagent")
            except InputError as error:
                yield place, error
                continue
            at = message.get("timestamp") or header.get("starttime")
            scope = self.conversation.scope or text_of(header.get("projecthash"))[:_SHOWN_HASH]
            undone = "rewound" if key in self._rewound else None
            # A resumed session repeats messages with their ids and times.
            yield Message(place, parts, at, (key, plausible(at)), scope, text_of(header.get("sessionid")), undone)

    def _replay(self, line: Fields, place: str) -> list[Message]:
        """Gives nothing yet, since a later line may change any message."""
        if "$rewindto" in line:
            keys, first = list(self._latest), text_of(line["$rewindto"])
            # As the program does, a rewind to an unknown message drops them all.
            self._rewound.update(keys[keys.index(first) :] if first in self._latest else keys)
        elif "$patch" in line:
            self.conversation.skipped["later changes to messages ($patch)"] += 1
        elif "$set" in line or matches(line):
            fields = fields_of(line["$set"]) if "$set" in line else line
            self._header = {**self._header, **fields, "messages": None}
            for number, message in enumerate(objects_in(fields.get("messages")), 1):
                self._keep(message, f"{place}, message {number}")
        else:
            self._keep(line, place)
        return []

    def _keep(self, message: Fields, place: str) -> None:
        self._latest[text_of(message.get("id")) or f"#{len(self._latest)}"] = place, self._header, message

    def _parts(self, message: Fields, *, is_subagent: bool) -> list[Part]:
        kind, conversation = message.get("type"), self.conversation
        if kind not in ("user", "gemini", "model", *_NOTICES):
            conversation.skipped[f"items of the unknown type {kind_of(message)}"] += 1
            return []
        blocks = blocks_of(message.get("content"))
        texts, responses = texts_in(blocks, conversation), responses_in(blocks)
        if kind in ("gemini", "model"):
            words = aside("tool", "\n".join(texts), "subagent") if is_subagent else said(conversation, "model", texts)
            return words + [part for call in objects_in(message.get("toolcalls")) for part in self._output(call)]
        if kind in _NOTICES or responses or is_subagent:
            return self._results(responses) + aside("system", "\n".join(texts), FORMAT.name)
        shown = "\n".join(texts_in(blocks_of(message.get("displaycontent")), Conversation()))
        return prompt_parts(texts, shown or None, conversation)

    def _output(self, call: Fields) -> list[Part]:
        blocks = blocks_of(call.get("result"))
        responses, text = responses_in(blocks), "\n".join(texts_in(blocks, self.conversation))
        shown = None if responses else call.get("resultdisplay")
        return self._results(responses) + aside("tool", text or shown, call.get("name"))

    def _results(self, responses: list[Fields]) -> list[Part]:
        """Newer versions record a result twice: in its call, and as the user's next message."""
        new = [response for response in responses if text_of(response.get("id")) not in self._answered]
        self._answered.update(text_of(response["id"]) for response in new if response.get("id"))
        return [part for response in new for part in result_of(response)]


def _project_root(path: Path) -> str | None:
    """A session knows its project only by a hash. Newer versions note the path beside the `chats` folder."""
    for folder in path.absolute().parents[:2]:
        if folder.name == "chats":
            with suppress(InputError):
                return text_of(read_text(folder.parent / ".project_root").strip())
    return None


TRAITS = Traits(places=lambda: home_of("GEMINI_CLI_HOME", "").glob(".gemini/tmp/*/chats"), rewrites=True)
