"""Whether a value is a credential. The less its place says, the more the value has to look like one."""

import re
from enum import IntEnum
from itertools import pairwise

from memscope_store.base.masking.names import Kind
from memscope_store.base.masking.stand_ins import PARTS, is_stand_in
from memscope_store.base.masking.values import Span, Value, value_at, whole
from memscope_store.base.masking.vocabulary import GLUE, NAMING, is_ordinary
from memscope_store.base.patterns import lazy


class Place(IntEnum):
    # Somewhere on the line.
    FAR = 0
    # Beside the name, or brought in by a few words.
    NEAR = 1
    # After "is" or a colon, where a description may stand too.
    STATED = 2
    # Where only a value can stand: in an option, a variable or quotes.
    GIVEN = 3


_SHORTEST_PASSWORD, _SHORTEST_TOKEN, _SHORTEST_GENERATED = 4, 8, 16
_UUID = lazy(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEX = lazy(r"(?:0x)?[0-9a-f]+")
_NAMED_HASH = lazy(r"(?:\w{1,12}-){2,}(?:[0-9a-f]{40}|[0-9a-f]{64})")
_DIGIT_BY_LETTER = lazy(r"[0-9](?:[A-Za-z]|(?<=[A-Za-z].)|\d{5}-\d{6})")
_RUN = lazy(r"[A-Za-z0-9]{8,}")
_GROUPS = lazy(r"(?=.*\d)(?:[A-Z0-9]{4,6}(?:[- ][A-Z0-9]{4,6}){2,}|[a-z0-9]{4,6}(?:-[a-z0-9]{4,6}){3,})")
_LETTER_GROUPS = lazy(r"[A-Z]{4}(?:-[A-Z]{4})+|[A-Z]{5}(?:-[A-Z]{5})+")
_TOKEN_CHARACTERS = lazy(r"[\w.~+/=:%|!$*@#^&-]+")
_CODE = lazy(r"[#*]?\d(?:[ -]?\d){3,15}[#*]?")
_WORDS = lazy(r"[^\W\d_]+(?:[-_'’/][^\W\d_]+)*[!?]*")
_SLUG = lazy(r"[a-z]+\d?(?:[-_.:/](?:[a-z]+\d?|\d{1,4}|v\d+))+")
# A type such as Ed25519PrivateKey, a setting, or a bracket.
_NO_TOKEN = lazy(r"\d[A-Za-z]*Key|^\w+=\w|[][(){}]")
_SETTING = lazy(r"[A-Za-z_]{2,}=[^=]|.*`")
_UNMISTAKABLE = lazy(
    r"""
    # Capitals, small letters and digits, with a symbol or with a digit inside.
    (?=.*[A-Z])(?=.*[a-z])(?=.*\d)(?=.*(?:\d[_-]?[a-z]|[!@#$%&*^]))[\w!@#$%&*^+?-]{8,40}
    # Two words around a number, unless the first two name a standard, as in Base64Encoder.
  | (?!(?i:argon|auth|base|blake|curve|fido|float|html|http|int|ipv|log|oauth|pbkdf|rfc|saml|sha|utf|web|win)\d)
    [A-Z][a-z]{2,12}\d{1,4}[A-Z][a-z]{2,12}
    # A word and a number, unless they are a product and its version.
  | (?!(?i:windows|ubuntu|debian|fedora|centos|android|macos|iphone|python|postgres\w*|mysql|mariadb|angular|nodejs
        |django|rails|dotnet|chrome|firefox|office|server|version|sprint|issue|ticket|keycloak|[a-f]+)\d)
    [A-Za-z]{4,24}[!@#$%&*]?\d{2,8}[!@#$%&*?]{0,3}
    """,
    re.VERBOSE,
)
_INNER_SYMBOL = lazy(r"[!#$%&*+@^~?;=]\w|\w[#$%&*@^~]")
_PHRASE = lazy(r"[^\W\d_][\w!-]{1,24}+(?: [\w!-]{1,24}+){1,23}+(?=[ \t]*(?:$|[\r\n,;(#|<\\\"'`—]|[.?](?!\w)))")
_CLAUSE_END = lazy(
    r"""[ \t]*(?:$|[^\w\s]|[\r\n]|\w{2,20}[:=]|"""
    r"(?i:thanks?|thx|btw|and|but|so|if|when|for|on|at|here|there|please|now|though|lol|ok|by the way|in case)\b)"
)
_SEED_WORDS = 12
_SEED = lazy(
    rf"(?:\d{{1,2}}[.)] ?)?[a-z]{{3,8}}(?:,?\s{{1,2}}(?:\d{{1,2}}[.)] ?)?[a-z]{{3,8}}\b){{{_SEED_WORDS - 1},23}}"
)
_NEVER_IN_A_SEED = frozenset(("the", "and", "for", "with", "are", "was", "not", "from", "your", "should"))


def secret_at(text: str, at: int, kind: Kind, place: Place) -> list[Span]:
    """The credential that starts here, if one does."""
    if not (value := value_at(text, at)):
        return []
    if kind is Kind.SEED:
        return _seed_at(text, value.start)
    if value.quoted:
        place = Place.GIVEN if place > Place.NEAR else place
    elif kind is Kind.CODE and (code := _CODE().match(text, at)) and code.end() > value.end:
        value = Value(at, code.end(), code[0])
    elif kind is Kind.PASSWORD and place is Place.STATED:
        is_word, phrase = _WORDS().fullmatch(value.text), phrase_at(text, at)
        # After a whole password, only more of the like goes on with it.
        if phrase and (is_word or not text[at : phrase[0][1]].rpartition(" ")[2].isalpha()):
            return phrase
        if is_word and not ends_clause(text, value.end):
            return []
    return whole(text, value) if is_secret(value, kind, place) else []


def has_mixed_run(text: str, start: int, end: int) -> bool:
    """A quick test that spares a closer look at most names: nearly any key has a digit beside a letter."""
    return bool(_DIGIT_BY_LETTER().search(text, max(0, start), end))


def ends_clause(text: str, at: int) -> bool:
    return bool(_CLAUSE_END().match(text, at))


def worded_phrase_at(text: str, at: int) -> list[Span]:
    """A passphrase that is a sentence of its own, unless it speaks of a passphrase."""
    if not (phrase := _PHRASE().match(text, at)):
        return []
    words = phrase[0].lower().split()
    telling = [word for word in words if word not in GLUE]
    is_sentence = words[0] in ("i", "my", "we", "our", "the", "a") and len(telling) > 2
    return [phrase.span()] if is_sentence and not any(map(is_ordinary, telling)) else []


def phrase_at(text: str, at: int) -> list[Span]:
    """Words with no quotes around them, which run to the end of their clause and do not make a sentence."""
    if seed := _seed_at(text, at):
        return seed
    if not (phrase := _PHRASE().match(text, at)):
        return []
    words = phrase[0].lower().split()
    while words and words[-1] in ("thanks", "btw", "please", "ok"):
        words.pop()
    if len(words) < 2 or not GLUE.isdisjoint(words) or sum(map(is_ordinary, words)) > len(words) // 4:
        return []
    end = at + len(" ".join(phrase[0].split()[: len(words)]))
    return [] if is_stand_in(text[at:end]) else [(at, end)]


def _seed_at(text: str, at: int) -> list[Span]:
    seed = _SEED().match(text, at)
    return [seed.span()] if seed and _NEVER_IN_A_SEED.isdisjoint(seed[0].split()[:_SEED_WORDS]) else []


def is_secret(value: Value, kind: Kind, place: Place) -> bool:
    if kind is Kind.CODE and _CODE().fullmatch(value.text):
        return True
    return _fits(value.text, kind, place) and not is_stand_in(value.text, quoted=value.quoted)


def _fits(value: str, kind: Kind, place: Place) -> bool:
    if len(value) < _SHORTEST_PASSWORD:
        return False
    if kind is Kind.SEED:
        return bool(_seed_at(value, 0))
    if kind is Kind.PASSWORD:
        return _could_be_password(value, place)
    if kind is Kind.CODE:
        is_mixed = place > Place.NEAR and " " not in value and looks_chosen(value) and not _SLUG().fullmatch(value)
        return bool(_LETTER_GROUPS().fullmatch(value)) or is_mixed or looks_generated(value)
    if kind is Kind.TOKEN and place > Place.NEAR:
        return _could_be_token(value, place)
    if len(value) < _SHORTEST_GENERATED or not _TOKEN_CHARACTERS().fullmatch(value) or _UUID().search(value):
        return False
    is_hash = kind is Kind.HINT and (
        _NAMED_HASH().fullmatch(value) or (place is Place.NEAR and _HEX().fullmatch(value))
    )
    return not is_hash and looks_generated(value)


def _could_be_password(value: str, place: Place) -> bool:
    if place is Place.FAR:
        return bool(_UNMISTAKABLE().fullmatch(value)) or _fits(value, Kind.TOKEN, place)
    if " " in value.replace("\\ ", ""):
        return place is Place.GIVEN and not _is_a_message(value)
    if value.isdigit():
        return place > Place.NEAR
    if _WORDS().fullmatch(value):
        return looks_generated(value) or (place > Place.NEAR and _could_be_chosen_word(value.rstrip("!?"), place))
    if place is Place.NEAR:
        return looks_chosen(value) and not (
            _SLUG().fullmatch(value) or _UUID().search(value) or _SETTING().match(value)
        )
    return place is Place.GIVEN or looks_chosen(value) or bool(_CODE().fullmatch(value))


def _could_be_chosen_word(value: str, place: Place) -> bool:
    if not value.isascii():
        # A script without spaces writes a whole sentence as one word.
        return max(value) < "\u0250" or place is Place.GIVEN
    words = [word.lower() for word in PARTS().findall(value)]
    if len(words) > 1 and words[-1] in NAMING and place < Place.GIVEN:
        return False
    return not is_ordinary("-".join(words)) or (place is Place.GIVEN and len(words) > 2)


def _could_be_token(value: str, place: Place) -> bool:
    if len(value) < _SHORTEST_TOKEN or " " in value:
        return bool(_GROUPS().fullmatch(value))
    if value.isdigit():
        return len(value) >= 12
    if looks_generated(value):
        return True
    if _WORDS().fullmatch(value):
        words = value.split("-")
        is_made_up = len(value) >= 10 and value.islower() and (value.isalpha() or len(words) > 3)
        return place is Place.GIVEN and is_made_up and not any(map(is_ordinary, words))
    if place is Place.GIVEN:
        return looks_chosen(value)
    return looks_chosen(value) and not (_SLUG().fullmatch(value) or _NO_TOKEN().search(value))


def _is_a_message(value: str) -> bool:
    """As a form's label or an error is, which a table of messages files under "password"."""
    words = [word.strip(".,:!?").lower() for word in value.split()]
    if value != value.strip() or value.endswith(":") or any(word.startswith(("passw", "secret")) for word in words):
        return not any(map(looks_chosen, value.split())) or "{" in value
    return sum(map(is_ordinary, words)) * 3 > len(words) * 2 or (value[0].isupper() and value.endswith("."))


def looks_chosen(value: str) -> bool:
    """As a person makes a password: letters with digits or symbols among them."""
    if len(value) < 6 or not any(map(str.isalpha, value)):
        return False
    return any(map(str.isdigit, value)) or bool(_INNER_SYMBOL().search(value))


def looks_generated(value: str) -> bool:
    """As a machine makes a key: it changes between digits, capitals and small letters too often for words."""
    for run in _RUN().findall(value):
        parts = PARTS().findall(run)
        switches = sum(first.isdigit() != second.isdigit() for first, second in pairwise(parts))
        is_choppy = len(parts) >= 6 and len(run) < 3 * len(parts)
        is_long_mix = switches and len(run) >= _SHORTEST_GENERATED and not _is_mostly_words(run, parts)
        if switches >= 3 or is_choppy or is_long_mix:
            return True
    return bool(_GROUPS().fullmatch(value) or _UUID().fullmatch(value))


def _is_mostly_words(run: str, parts: list[str]) -> bool:
    return sum(len(part) for part in parts if part.istitle() and len(part) > 2) * 2 > len(run)
