"""A credential in a sentence: "the password is X", "use X as the password", "log in with admin / X"."""

import re

from memscope_store.base.masking.judging import Place, ends_clause, has_mixed_run, secret_at, worded_phrase_at
from memscope_store.base.masking.names import ABOUT_IT, LOOSE_NAMES, Kind, Name
from memscope_store.base.masking.nearby import unmistakable
from memscope_store.base.masking.settings import on_its_own_line, with_further_codes
from memscope_store.base.masking.values import Finder, Span
from memscope_store.base.patterns import lazy

_WORD = r"(?!(?:and|but)\ )[^\s,;]{1,60}?(?<![.?!])"
_OF_WHAT = rf"""(?:
    \ \([^()\n]{{1,40}}\) | ,?\ which
  | \ (?:for|of|to|on|at|in|I|we|you|they|he|she|that|für|de|del|du|do|da|para|voor|от|для)(?:\ {_WORD}){{1,7}}?
)?"""
_CHANGED = r"(?:(?:re)?set|changed|updated|rotated)\ to"
_STATED = lazy(
    rf"""(?:\*\*|`)?{_OF_WHAT}
    (?: (?:\ (?:is|was|are|remains|will\ be|should\ be|has\ been)|['’]s(?!\ \w+\ is\ ))
        (?:\ (?:now|still|just|simply|currently|actually|going\ to\ be))?(?:\ {_CHANGED})?(?:\ ?:|\.\.\.)?(?:\ |(?=\s))
      | \ {_CHANGED}\ | \ ?:[ ]
      | (?P<unsure>\ (?:ist|lautet|es|est|é|è|är|er|to|[-–—→]|->)\ |\ ?[是为は는은][:：]?\ ?) )""",
    re.VERBOSE | re.IGNORECASE,
)
_OF_A_SYSTEM = ("shared", "client", "app", "api", "jwt", "signing", "webhook", "session", "db", "wifi", "admin", "root")
_BELOW = lazy(r"[ \r]{0,8}\n\s{0,20}(?:```\w{0,12}\s{1,8})?(?:[-*] |\d\d?\. )?")
CHANGING = lazy(r"(?i)\b(?:(?:re)?set|chang|updat|rotat)\w{0,4}(?: [\w'-]{1,30}){0,4} ?$")
_FROM_TO = lazy(rf"{_OF_WHAT}(?:\ from\ (?P<old>\S{{1,100}}))?\ (?:to|as)\ ", re.VERBOSE)
_NEXT_TO = lazy(r"""(?:\*\*|`|\\{0,15}["'])?\??[ \t]{1,20}(?=\S{4})""")
_QUOTED_WORD = lazy(r"""(["'])\w[^\s"']{3,200}\1(?!\w)""")
_OF_AN_ACCOUNT = lazy(r"(?i)(?:\b(?:user(?:name)?|login|connect):? (?!and |or )\S+(?: and| /| with)?|@\S+,) $")
# Each of these may bring in the value, some words after its name.
_LEAD = lazy(r"(?i)(?:\b(?:(?:it|one|which|mine|here)(?:['’]s| is| was)(?: now| still)?|its|try)|:|[—–]| -) (?=\S{6})")
_SAME_THOUGHT = lazy(r"(?:[^\n.{}=\[\]]|\.(?=\w| (?i:it|try|use|(?:the )?new one)\b)|(?<=\?)\n){0,100}+")
_VALUE_FIRST = lazy(
    r"""(?<![^\s(])(?P<value>["“`][^\n"”`]{4,80}["”`]|\S{4,200}+)
    \ (?:is|was|as)\ (?:(?:the|my|our|your|its|a)\ (?:[\w-]{1,20}\ ){0,2})?$""",
    re.VERBOSE,
)
_USE = lazy(r"(?i)\b(?:use|using|try|enter|type|with) $")
_ACCOUNT = r"[\w.@+\\-]{2,60}"
_FEW_WORDS = r"(?:\ \S{1,80}+(?<![.?!])){0,6}?"
_LOGIN = lazy(
    rf"""(?:\*\*)?
    (?: (?:{_FEW_WORDS}(?P<lead>\ (?:with|as|using|is|are)(?::|\ now)?|\ ?[:=](?:\*\*)?))?
        \ `?(?P<account>{_ACCOUNT})`?(?:(?P<spaced>\ /\ )|[/:](?!/))
      | {_FEW_WORDS}\ (?:as|with|using|is|are)\ {_ACCOUNT},?\ (?:with|using|and)\ )""",
    re.VERBOSE | re.IGNORECASE,
)
_CARD_CODE = lazy(r"(?: is |:? | ?= ?|\": ?\")(\d{3,4})\b")


def spoken(text: str, name: Name) -> list[Span]:
    if name.word.startswith("cv"):
        return [code.span(1)] if (code := _CARD_CODE().match(text, name.end)) else []
    if name.word.startswith("sig"):
        return []
    if name.word == "auth":
        name = name._replace(kind=Kind.HINT)
    if name.kind in (Kind.TOKEN, Kind.HINT, Kind.SEED) and not has_mixed_run(text, name.start - 100, name.end + 130):
        return _stated(text, name)
    for look in (_stated, _changed, _next_to, _led_in, _before):
        if found := look(text, name):
            return found
    return []


def _stated(text: str, name: Name) -> list[Span]:
    if not (verb := _STATED().match(text, name.end)):
        return []
    at = verb.end()
    if below := _BELOW().match(text, at):
        return on_its_own_line(text, below.end(), name)
    is_loose = name.word in LOOSE_NAMES and name.qualifier not in _OF_A_SYSTEM
    if is_loose or (verb["unsure"] and not text[at : at + 1].isdigit()):
        return secret_at(text, at, name.kind, Place.NEAR)
    found = with_further_codes(text, secret_at(text, at, name.kind, Place.STATED), name)
    return found or (worded_phrase_at(text, at) if name.word.endswith("phrase") else [])


def _changed(text: str, name: Name) -> list[Span]:
    change = _FROM_TO().match(text, name.end)
    if not change or not CHANGING().search(text, max(0, name.start - 80), name.start):
        return []
    old = secret_at(text, change.start("old"), name.kind, Place.NEAR) if change["old"] else []
    return old + secret_at(text, change.end(), name.kind, Place.STATED)


def _next_to(text: str, name: Name) -> list[Span]:
    if not (gap := _NEXT_TO().match(text, name.end)):
        return []
    place, written = Place.NEAR, text[name.start : name.end]
    if name.kind is Kind.PASSWORD and _OF_AN_ACCOUNT().search(text, max(0, name.start - 60), name.start):
        place = Place.NEAR if ABOUT_IT().match(text, name.end) else Place.STATED
    elif written == "Pin" or (
        written.lower() == "pass" and name.qualifier not in ("wifi", "db", "root", "admin", "my")
    ):
        # These are verbs too.
        return []
    elif name.word not in (*LOOSE_NAMES, "secrets") and _QUOTED_WORD().match(text, gap.end()):
        place = Place.STATED
    elif name.word == "passcode":
        return secret_at(text, gap.end(), Kind.CODE, Place.NEAR) or secret_at(text, gap.end(), name.kind, place)
    return with_further_codes(text, secret_at(text, gap.end(), name.kind, place), name)


def _is_talked_of(text: str, name: Name) -> bool:
    """As a word of a sentence, which is about the credential and not about, say, its rotation."""
    if name.word in ("pass", "pin", "auth", "secrets") or ABOUT_IT().match(text, name.end):
        return False
    return text[name.end : name.end + 1] in ("", " ", ",", "?", ".", "!", ")", "\n", "'", "’")


def _led_in(text: str, name: Name) -> list[Span]:
    if not _is_talked_of(text, name) or not (thought := _SAME_THOUGHT().match(text, name.end)):
        return []
    for lead in _LEAD().finditer(text, name.end, thought.end() + 8):
        if found := secret_at(text, lead.end(), name.kind, Place.NEAR):
            return found
    return []


def _before(text: str, name: Name) -> list[Span]:
    start = max(0, name.start - 160)
    if not text.endswith(" ", 0, name.start) or not ends_clause(text, name.end):
        return []
    if not any(verb in text[max(0, name.start - 50) : name.start] for verb in (" is ", "as ")):
        return []
    if not (found := _VALUE_FIRST().search(text, start, name.start)):
        return []
    at = found.start("value")
    if found["value"] == text[name.start : name.end]:
        # As in `import check_x509_credentials as check_x509_credentials`.
        return []
    if _USE().search(text, max(0, at - 8), at) or found["value"][0] in '"“':
        return secret_at(text, at, name.kind, Place.GIVEN if found["value"].isalpha() else Place.STATED)
    return secret_at(text, at, name.kind, Place.STATED if name.kind is Kind.TOKEN else Place.NEAR)


def _login(keyword: str) -> Finder:
    def find(text: str, at: int) -> list[Span]:
        after = at + len(keyword)
        if text[at - 1 : at].isalpha() or text[after : after + 1] not in (" ", ":", "*"):
            return []
        if found := _LOGIN().match(text, after):
            # "Google / GitHub" are ways to log in, and "ana / swordfish" is an account.
            is_account = (
                found["spaced"] and found["lead"] and (found["account"] + text[found.end() : found.end() + 1]).islower()
            )
            return secret_at(text, found.end(), Kind.PASSWORD, Place.STATED if is_account else Place.NEAR)
        return unmistakable(text, Name(Kind.PASSWORD, keyword, at, after, ""), after) if text[after] == " " else []

    return find


_LOGIN_WORDS = (
    *("login", "log in", "log into", "log on", "logon", "logged in", "logging in", "sign in", "signin", "sign-in"),
    *("signed in", "creds", "credentials", "user/pass", "username/password", "username and password", "unlock"),
    *("encrypted with", "protected with", "authenticate with"),
)
FINDERS = tuple((word, _login(word)) for word in _LOGIN_WORDS)
