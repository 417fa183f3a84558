"""A message in the Gemini API's shape, as Gemini CLI and its fork Qwen Code record it."""

import json
import re

from memscope_store.base.errors import InputError
from memscope_store.base.private import hide_private
from memscope_store.formats.chats.field_mapping import Fields, aside, said
from memscope_store.formats.chats.messages import Conversation, Part, kind_of
from memscope_store.formats.records import fields_of

_REFERENCED_FILES = "--- Content from referenced files ---"
_INJECTED = re.compile(
    r"\s*(?:<(?:session_context|state_snapshot|hook_context|loaded_context)>|System: "
    r"|This is the (?:Gemini CLI|Qwen Code)\. |I ran the following shell command:"
    r"|Here (?:is|is a summary of changes in) the user's editor context)"
)
_NO_MESSAGE = ("functioncall", "functionresponse", "thoughtsignature")


def blocks_of(content: object) -> list[Fields]:
    if not isinstance(content, str | list | dict | None):
        raise InputError("content must be a string or a list of parts")
    listed = content if isinstance(content, list) else [content] * bool(content)
    return [{"text": block} if isinstance(block, str) else fields_of(block) for block in listed]


def responses_in(blocks: list[Fields]) -> list[Fields]:
    return [fields_of(block["functionresponse"]) for block in blocks if "functionresponse" in block]


def result_of(response: Fields) -> list[Part]:
    body = response.get("response")
    text = fields_of(body).get("output") or fields_of(body).get("error") or body
    if text and not isinstance(text, str):
        text = json.dumps(text, ensure_ascii=False)
    return aside("tool", text, response.get("name"))


def texts_in(blocks: list[Fields], conversation: Conversation) -> list[str]:
    texts = []
    for block in blocks:
        if isinstance(block.get("text"), str):
            texts += [] if block.get("thought") else [block["text"]]
        elif not any(name in block for name in _NO_MESSAGE):
            conversation.skipped[f"blocks of the type {kind_of({'type': next(iter(block), None)})}"] += 1
    return texts


def prompt_parts(texts: list[str], shown: str | None, conversation: Conversation) -> list[Part]:
    """`texts` went to the model. `shown` is what was typed, where the program kept that apart."""
    texts = list(map(hide_private, texts))
    if shown is not None:
        typed = hide_private(shown).strip()
        rest = "\n".join(texts).replace(typed, "", 1).strip()
        return [*aside("system", rest, None), *said(conversation, "user", [typed])]
    own = "\n".join(text for text in texts if not _INJECTED.match(text))
    added = "\n".join(text for text in texts if _INJECTED.match(text))
    typed, _, files = own.partition(_REFERENCED_FILES)
    parts = [*aside("system", added, None), *aside("tool", files.strip(), "referenced files")]
    return parts + said(conversation, "user", [typed.strip()])
