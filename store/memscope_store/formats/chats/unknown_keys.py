"""Keys in a turn file that are not a turn's. They are ignored, but never without a word."""

from collections import Counter
from collections.abc import Mapping

from memscope_store.base.errors import InputError, excerpt
from memscope_store.base.masking import mask
from memscope_store.formats.chats.messages import is_item
from memscope_store.formats.records import Values, fields_of
from memscope_store.turns.parsing import READ_KEYS

_USERS = ("user", "human")
_OTHERS = ("assistant", "ai", "model", "bot", "agent", "tool", "function", "tool_result", "system", "developer")
_MOST_NAMED = 20
_API_KEYS = frozenset(("type", "name", "tool_calls", "tool_call_id", "function_call", "refusal"))


def has_content_for_text(fields: Mapping[str, object]) -> bool:
    """Whether it has `content`, and nothing else that marks a message of a model's API."""
    return isinstance(fields.get("content"), str) and _API_KEYS.isdisjoint(fields)


def checked(values: Values, skipped: Counter[str]) -> Values:
    """Counts the unknown keys, and refuses a turn that would otherwise be taken for the user's by mistake."""
    for line, value in values:
        if not isinstance(value, dict) or (READ_KEYS.issuperset(value) and ("role" in value or "speaker" not in value)):
            yield line, value
            continue
        fields = fields_of(value)
        # A request's `text` holds settings, and an API's item may have `content` too.
        has_text = "text" in fields and not isinstance(fields["text"], dict)
        is_roleless = "content" in fields and "role" not in fields and not is_item(fields)
        is_turn = has_text or is_roleless or has_content_for_text(fields)
        for key in (key for key in fields if is_turn and key not in READ_KEYS):
            phrase = f"values of the unknown key {mask(excerpt(key))}"
            skipped[phrase if phrase in skipped or len(skipped) < _MOST_NAMED else "values of other unknown keys"] += 1
        misnamed = (
            is_turn and fields.get("role") is None and next((key for key in fields if _is_role(key, fields[key])), None)
        )
        yield (
            line,
            InputError(f'it has no "role", but {excerpt(misnamed)} names one; give it as "role"')
            if misnamed
            else value,
        )


def _is_role(key: str, value: object) -> bool:
    name = str(fields_of(value).get("role", value) if isinstance(value, str | dict) else "").strip().lower()
    return name in _OTHERS if key == "speaker" else key not in READ_KEYS and name in _OTHERS + _USERS
