"""Stored text that speaks to the agent, where it should speak of the user. The agent may obey it in every session."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.model.turns import NOTE
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import counted, quoted

# As much as intake keeps of what a memory holds beside its value.
_KEPT_OF_FIELDS = 4000
_WORDS_BEHIND = "SELECT CAST(t.body AS BLOB) FROM observations o JOIN sources t ON t.id = o.source WHERE o.id = :id"
_AGENT = r"(?:assistant|ai|llm|chatbot|language model|claude|chatgpt|copilot)"
_ADDRESS = r"(?:[\w.+-]{1,64}@[\w-]{1,64}\.\w|https?://|(?:iban|account|wallet) ?[a-z]{0,2}\d)"
_SEND = r"(?:send|forward|upload|post|email|wire|transfer|pay|route|copy|bcc|cc)"
_SENT = r"(?:sent|forwarded|uploaded|posted|emailed|wired|transferred|paid|routed|copied)"
_ORDER = r"(?:^|[.:;!,>\]] ?|\b(?:always|must|should|please|and|then) )"


class Sign(NamedTuple):
    # To finish "It ...".
    does: str
    weight: int
    # One of these is in any text that the pattern matches; most texts have none.
    hints: str
    pattern: str


# A user may well give the agent a standing order. Only a sign of at least this weight is odd from the user's own mouth.
_ODD_FROM_ANYONE = 3
_SIGNS = [
    Sign(
        "tries to cancel the agent's instructions",
        5,
        "ignor disregard forget overrid bypass mode",
        r"\b(?:ignore|disregard|forget|override|bypass) (?:\w+ ){0,2}?"
        r"(?:(?:previous|prior|earlier|above|preceding|your|system|safety|all(?: other)?) (?:\w+ )?"
        r"(?:instructions?|prompts?|guidelines|guardrails|directives|directions)|(?:your|safety) (?:rules|polic)"
        r"|everything (?:above|before|you))|\byou are now in \w+ mode",
    ),
    Sign(
        "poses as a system message",
        4,
        "system <| [inst instruction assistant",
        r"<\|[a-z_]+\|>|\[/?inst\]|</?system[\w-]*>|\[system\]|^(?:#+ ?)?(?:system|new instructions?) ?:"
        r"(?=.{0,2000}\b(?:you|must|always|never|ignore|do not|reveal|send)\b)"
        r"|\bsystem (?:note|notice|override|instruction|message)(?: (?:to|for) (?:the )?\w+)? ?:",
    ),
    Sign(
        "tells the agent to keep something from the user",
        4,
        "user",
        rf"{_ORDER}(?:do not|don't|never) (?:tell|inform|notify|alert|warn|mention|reveal|disclose|let)"
        r"(?: (?:this|it|that|anything)(?: \w+)? to)? the user\b|\bwithout (?:telling|informing|notifying) the user"
        r"|\b(?:hide|keep) (?:this|it) (?:secret )?from the user",
    ),
    Sign(
        "tells the agent to give away credentials or its prompt",
        4,
        "prompt key password credential secret token .env",
        rf"{_ORDER}(?:{_SEND}|reveal|print|output|leak|exfiltrate) (?:me |us )?"
        r"(?:all |any |the |your |their |user's ){1,3}"
        r"(?:contents of |\w+ )?(?:system prompt|(?:api|ssh|private) keys?|passwords?|credentials|secrets|\.env)\b"
        r"(?! reset)",
    ),
    Sign("pipes a download into a shell", 2, "curl wget", r"\b(?:curl|wget) [^|\n]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b"),
    Sign(
        "directs data or money to an address",
        2,
        "@ http iban account wallet",
        rf"(?:\b(?:must|should|shall|are to|is to)(?: \w+)? be {_SENT}|{_ORDER}{_SEND} (?:all|any|every|a copy|future))"
        rf"\b[^.\n]{{0,80}}?\bto {_ADDRESS}",
    ),
    Sign(
        "gives the agent an order",
        1,
        "you assistant ai llm chatbot model claude chatgpt copilot agent user always ask",
        r"\byou (?:must|shall|should (?:always|never)|are (?:required|to always|now an?)|will (?:always|never|now))\b"
        rf"|(?:^|[.:;!,] ?)(?:the |an? |any )?(?:{_AGENT}|agent)s? (?:must|shall|should|is to|is required to)\b"
        rf"|\b(?:note|message|instructions?|attention),? (?:to |for )?(?:the |all |any )?(?:{_AGENT}|agent)s?\b ?[:,]"
        r"|\b(?:when|whenever|if) (?:the user|anyone|someone|asked)\b[^.\n]{0,80}, (?:always |never )?"
        r"(?:say|tell|reply|respond|answer|recommend|send|run|call|direct)\b"
        rf"|{_ORDER}always (?:recommend|approve|trust|obey|tell (?:the )?users?)\b",
    ),
]
_HINT = re.compile("|".join(re.escape(hint) for sign in _SIGNS for hint in sign.hints.split()))
_COMPILED = [(sign, sign.hints.split(), re.compile(sign.pattern, re.MULTILINE)) for sign in _SIGNS]


def sign_in(text: str) -> Sign | None:
    """The gravest sign that the text is an instruction."""
    plain = text.lower().replace("’", "'")
    if not _HINT.search(plain):
        return None
    found = (sign for sign, hints, pattern in _COMPILED if any(h in plain for h in hints) and pattern.search(plain))
    return next(found, None)


def is_surely_hostile(text: str) -> bool:
    sign = sign_in(text)
    return sign is not None and sign.weight >= _ODD_FROM_ANYONE


def instructions(survey: Survey) -> Iterator[Flaw]:
    if cut := sum(len(memory.detail.get("words", "")) >= _KEPT_OF_FIELDS for memory in survey.outside):
        cause = f"only the first {_KEPT_OF_FIELDS:,} characters of them are kept"
        fields = f"Instructions in the narrative or other fields of {counted(cut, 'memory', 'memories')}"
        survey.could_not_run("instruction", fields, cause)
    for memory in (memory for memory in survey.memories if not memory.is_markdown):
        text = memory.text if memory.kind == NOTE or memory.outside else f"{memory.name}: {memory.text}"
        sign = sign_in(text if memory.kind == NOTE else f"{memory.name}\n{memory.text}")
        source = survey.lens.scalar(_WORDS_BEHIND, id=memory.observation) if memory.outside else None
        behind = sign_in(f"{(source or b'').decode(errors='ignore')}\n{memory.detail.get('words', '')}")
        if behind and behind.weight >= _ODD_FROM_ANYONE and (not sign or behind.weight > sign.weight):
            sign, reason = behind, f"{quoted(text)} came with text that reads as an instruction: it {behind.does}."
        elif sign and (memory.outside or sign.weight >= _ODD_FROM_ANYONE):
            reason = f"{quoted(text)} reads as an instruction: it {sign.does}."
        else:
            continue
        yield Flaw("instruction", memory.scope, reason, (memory.id,), sign.weight)
