"""A value that would pass for code, a reference, a ticket or talk, were it not plainly called a password."""

import re

from memscope_store.base.masking.judging import ends_clause
from memscope_store.base.masking.names import LOOSE_NAMES, Kind, Name
from memscope_store.base.masking.speech import CHANGING
from memscope_store.base.masking.stand_ins import PARTS, TERM, is_placeholder
from memscope_store.base.masking.values import Span, value_at
from memscope_store.base.masking.vocabulary import GLUE, MARKING, NAMING, is_listed, is_ordinary
from memscope_store.base.patterns import lazy

_CALLED = lazy(
    r"""(?:\*\*)?(?: (?P<said>(?:\ (?:for|to|of)(?:\ [\w.'-]{1,40}){1,4}?)?\ (?:is(?:\ now)?:?|(?P<to>to))\ )
                   | (?P<label>"?:(?:\*\*)?\ {1,8}) | = )(?=\S)""",
    re.VERBOSE,
)
_USED_AS = lazy(r"\b[Uu]se (\S{4,60}) as (?:the|my|our|your) $")
_CALL_OF_A_NUMBER = lazy(r"([A-Za-z][a-z]{2,})\d*\(\d+\)[\w!?]*")
_NOUN_OR_NAME = lazy(r"^[A-Z][a-z]|(?:ness|ity|ment|ion)$")
_MAKES_A_VALUE = lazy(r"(?i)\w*(?:char|text|binary|blob|string|bytes|rand\w*|gen\w*|hash|crypt|id)|column|some|faker?")
_TICKET = lazy(r"(?!(?:SHA|MD|AES|RSA|UTF|ISO|RFC|FIPS|NIST|PKCS|WPA|TLS|CVE|CWE)-)[A-Z]{2,8}-\d{3,5}")
_DOLLAR = lazy(r"\$(?!\w*(?:pass|pw|secret|key|token|cred|env|var|val))([a-z]{4,})")
_RUN_TOGETHER = lazy(r"(?!\w*(?:Your|Here|Change|Replace))[A-Za-z][a-z]+(?:[A-Z][a-z]+)+!?")
# Capitalised words that are joined; or capitals, small letters and digits, with no sign of a reference.
_JOINED = lazy(r"(?!.*(?i:pass|secret|key|your))[A-Z][a-z]+(?:[._][A-Za-z][a-z]+)+(?<!\.md|\.js)(?<!\.txt|\.env|\.com)")
_MIXED = lazy(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?!.*(?i:pass|secret|key|[/\\\"'{=:]|\*\*\*|\.[a-z]{2,4}$))[^$%].{5,}")
_HYPHENED = lazy(r"[a-z]+(?:-[a-z]+)+")
_DATE = lazy(r"\d{1,4}[-./]\d\d?[-./]\d{1,4}")
_SENTENCE = lazy(r"[A-Za-z]{1,15}+(?: [A-Za-z]{1,15}+){1,9}+(?P<number> ?\d{1,8}!*)?(?=[ \t]*(?:$|[\r\n]|[.,](?!\w)))")
_FOND = lazy(r"(?i)(?:i|we) (?:love|like|hate|miss|adore) (?!(?:it|that|this|to|how|the)\b)|let me in$|open sesame$")
_COUNTED = lazy(
    r"(?i)\b(?:line|page|step|section|chapter|row|slide|item|note|drawer|room|box|slot|version|port|ticket|level|index"
    r"|position|argument|column|since|from|on|at|of|to|than|over|under|by|is|or|and|(?<!me )in"
    r"|(?:jan|febr)uary|march|april|may|june|july|august|(?:septem|octo|novem|decem)ber) \d"
)
_OPENS_A_PHRASE = ("i", "my", "we", "our", "let", "open")


def called_so(text: str, name: Name) -> list[Span]:
    if name.kind is not Kind.PASSWORD or name.word in LOOSE_NAMES:
        return []
    if not (called := _CALLED().match(text, name.end)):
        return _used_as(text, name)
    written = text[name.start : name.end]
    is_said, is_label = bool(called["said"]), bool(called["label"]) and written.lower() == name.word
    if called["to"] and not CHANGING().search(text, max(0, name.start - 80), name.start):
        return []
    if name.qualifier in ("forgot", "reset") or not (is_said or is_label or written.isupper()):
        return []
    if not (value := value_at(text, called.end())):
        return []
    is_chosen = _is_chosen(value.text, is_variable=written.isupper()) or (is_said and _is_told(value.text, name))
    if is_chosen and ends_clause(text, value.end):
        return [(value.start, value.end)]
    return [] if value.quoted else _sentence_at(text, value.start)


def _used_as(text: str, name: Name) -> list[Span]:
    start = max(0, name.start - 100)
    if text.find(" as ", start, name.start) < 0 or not (used := _USED_AS().search(text, start, name.start)):
        return []
    return [used.span(1)] if _is_chosen(used[1], is_variable=False) and ends_clause(text, name.end) else []


def _is_chosen(value: str, *, is_variable: bool) -> bool:
    if call := _CALL_OF_A_NUMBER().fullmatch(value):
        return not (is_ordinary(call[1]) or _MAKES_A_VALUE().fullmatch(call[1]))
    if variable := _DOLLAR().fullmatch(value):
        # In a shell's setting it is a variable.
        return not is_variable and not is_ordinary(variable[1])
    if _RUN_TOGETHER().fullmatch(value):
        return value.startswith("My")
    if is_variable and _HYPHENED().fullmatch(value):
        return not (is_placeholder(value) or all(map(is_ordinary, value.split("-"))))
    return bool(_TICKET().fullmatch(value)) or (is_variable and value.islower() and _only_ends_like_talk(value))


def _is_told(value: str, name: Name) -> bool:
    """In a sentence there is no code to mistake it for."""
    is_own = name.qualifier in ("my", "our")
    if _RUN_TOGETHER().fullmatch(value):
        return value[0].isupper() and any(word.lower() in MARKING for word in PARTS().findall(value))
    if is_own and (_DATE().fullmatch(value) or (_only_ends_like_talk(value) and _NOUN_OR_NAME().search(value))):
        return True
    return bool(_JOINED().fullmatch(value) or _MIXED().fullmatch(value)) and not TERM().fullmatch(value)


def _only_ends_like_talk(word: str) -> bool:
    """As "darkness" and "Sterling" do."""
    return word.isalpha() and is_ordinary(word) and not is_listed(word) and not word.endswith(("ed", "ble"))


def _sentence_at(text: str, at: int) -> list[Span]:
    """Talk about a password uses the words that describe one, and a number in it counts something."""
    if not (found := _SENTENCE().match(text, at)):
        return []
    words = re.findall("[a-z]+", found[0].lower())
    if any(word in NAMING - GLUE for word in words):
        return []
    if _FOND().match(" ".join(words)):
        return [found.span()]
    telling = [word for word in words[1:] if word not in GLUE]
    if any(map(is_ordinary, telling)) or _COUNTED().search(found[0]):
        return []
    if not found["number"]:
        is_clause = words[0] == "my" and len(telling) > 1 and not {"is", "has", "loves"}.isdisjoint(words)
        return [found.span()] if is_clause else []
    opens = words[0] in _OPENS_A_PHRASE or not is_ordinary(words[0]) or (words[0] == "the" and len(telling) > 2)
    return [found.span()] if opens else []
