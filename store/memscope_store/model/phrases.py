"""Words that reasons share."""

from memscope_store.model.state import Saying
from memscope_store.model.turns import Value, show_value

_LONGEST = 80


def short(value: Value | None, longest: int = _LONGEST) -> str:
    text = " ".join(show_value(value)[: 4 * longest].split())
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def named(value: Value | None) -> str:
    """A value inside a sentence: quoted once it is a phrase of its own."""
    text = short(value)
    return f"“{text}”" if text.count(" ") > 2 else text


def closed(words: str) -> str:
    """With a full stop, unless it ends in a value or a quotation that has its own."""
    return words if words.removesuffix("”").endswith((".", "!", "?", "…", "。")) else f"{words}."


def who(saying: Saying) -> str:
    return f"the {saying.role}"
