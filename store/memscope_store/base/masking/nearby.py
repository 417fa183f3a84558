"""The last resort: a value that is unmistakably chosen or generated, near a strong name, whatever stands between."""

from memscope_store.base.masking.judging import Place, is_secret, looks_generated
from memscope_store.base.masking.names import ABOUT, ABOUT_IT, Kind, Name
from memscope_store.base.masking.values import Span, Value, line_start, value_at
from memscope_store.base.patterns import lazy

_BACK, _AHEAD = 80, 160
_WEAK_NAMES = ("pass", "auth", "secrets", "tokens", "keys", "cred", "creds", "credential", "credentials")
_DIGIT_IN_A_WORD = lazy(r"[0-9](?:[A-Za-z]|(?<=[A-Za-z!@#$%&*].))")
_MIXED = lazy(r"""(?<![^\s(\[=:>"'`])(?=[\w!@#$%&*^+/][\w!@#$%&*^+/?.~-]{7})[^\s\d(\[=:>"'`]{0,40}+\d""")
# Stars are the value that this name has had already.
_NEW_THOUGHT = lazy(r"[.;] (?!(?i:it|try|use|(?:the )?new one)\b)|\}, ?\{|&&|://|\*{4}")
# A label above its value, or a field above its sibling.
_ABOVE = lazy(r"(?:.{0,60}[:?])?\W{0,8}\n\s*(?:```\w*\s+)?[\"'`]?|(?:[^\n{}]{0,60}\n){1,2}[^\n{}]*(?i:value|text)\W+")
_ALONE = lazy(r"""["'`]?[ \t\r]*(?:$|\n)""")
_LABEL = lazy(r"""(?<![\w-])([\w'-]*\w)((?:\\*["']? *)[:=]|\()?[\s\\"'`(\[]*$""")
_WORD = lazy(r"\w+")
_ACCOUNT = lazy(r" (?:for )?[\w.@'-]+(?: = |: )")
_LEADS = ("is", "was", "be", "it's", "to", "use", "try", "now")
_OF_A_THING = ("for", "on", "in", "at", "by", "from")
_SHORTEST_ID, _COMMIT_ID = 16, 40
_VALUE_LABELS = ("value", "text", "default", "secretstring", "plaintext")
_HASH = lazy(r"(?:\w+[-:])*[0-9a-f]+|0x\w+")
_IDENTIFIER = lazy(r"\w+_[A-Za-z]+|\w+(?:Key|Token|Error|Exception|Encoder|Hasher|Provider)")


def near(text: str, name: Name) -> list[Span]:
    if name.kind not in (Kind.PASSWORD, Kind.TOKEN) or name.word in _WEAK_NAMES:
        return []
    # Encoded data has these few letters by chance.
    is_chance = name.word.startswith(("pw", "ps")) and name.end - name.start > len(name.word)
    is_in_a_sentence = name.kind is Kind.PASSWORD and name.end - name.start == len(name.word)
    may_come_first = is_in_a_sentence or text.startswith('"', name.end)
    start = max(name.start - _BACK, line_start(text, name.start)) if may_come_first else name.end
    return [] if is_chance else unmistakable(text, name, start)


def unmistakable(text: str, name: Name, start: int) -> list[Span]:
    end = name.end + _AHEAD
    if not _DIGIT_IN_A_WORD().search(text, start, end) or ABOUT_IT().match(text, name.end):
        return []
    spans = []
    for word in _MIXED().finditer(text, start, end):
        at = word.start()
        value = value_at(text, at - 1 if text.endswith(("'", '"'), 0, at) else at)
        if value and _belongs(text, name, value) and is_secret(value, name.kind, Place.FAR):
            spans.append((value.start, value.end))
    return spans


def _belongs(text: str, name: Name, value: Value) -> bool:
    gap = text[name.end : value.start] if value.start >= name.end else text[value.end : name.start]
    # After a bare colon comes the next part of a longer name, as in an ARN.
    if gap in ("", ":") or _NEW_THOUGHT().search(gap) or (not value.quoted and _IDENTIFIER().fullmatch(value.text)):
        return False
    found = _LABEL().search(text, max(0, value.start - 40), value.start)
    label, sign = (found[1].lower(), (found[2] or "")[-1:]) if found else ("", "")
    if "\n" in gap:
        return bool(_ABOVE().fullmatch(gap) and (label in _VALUE_LABELS or _ALONE().match(text, value.end)))
    if label in _VALUE_LABELS:
        return True
    words = len(_WORD().findall(gap))
    # "PASSWORD ana = X" names an account, but any other field's value is its own.
    is_another_field = sign in (":", "=") and not _ACCOUNT().fullmatch(gap)
    if words and sign != "(" and (is_another_field or label in _OF_A_THING or ABOUT().search(label)):
        return False
    if _HASH().fullmatch(value.text):
        return not words and value.start > name.start and (value.quoted or len(value.text) != _COMMIT_ID)
    is_brought_in = value.quoted or not words or gap.rstrip().endswith((":", "=", "(")) or label in _LEADS
    if value.start > name.start and is_brought_in:
        return True
    # In running text a long value is more often the id of something.
    is_password = name.kind is Kind.PASSWORD and (name.word != "secret" or words < 2)
    return is_password and not value.quoted and (len(value.text) < _SHORTEST_ID or not looks_generated(value.text))
