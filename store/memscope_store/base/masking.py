"""Find credentials, and mask them at equal byte length so that receipts keep their offsets."""

import re
from collections.abc import Collection

from memscope_store.base.private import MASK, hide_private, starred, stars

_NAMES = (
    r"pass(?:word|wd|phrase|code)|pwd|secret|token|credentials?"
    r"|(?:api|access|private|secret|auth|signing|license)[\ _-]?key"
)
_SHAPES = r"""
-----BEGIN[ A-Z]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----(?P<pem>(?s:.)+?)(?=-----END|\Z)
|(?<![\w-])(?P<shape>
    (?:sk|rk|pk)[-_](?=[\w-]{0,40}\d)[\w-]{16,}+ | gh[pousr]_\w{20,}+ | github_pat_\w{20,}+ | glpat-[\w-]{16,}+
  | xox[abeprs]-[\w-]{10,}+ | xapp-[\w-]{10,}+ | A[KS]IA[0-9A-Z]{16}\b | AIza[\w-]{30,}+ | ya29\.[\w-]{20,}+
  | (?:hf|npm|whsec|shpat|gsk|dop_v1)_[A-Za-z0-9]{24,}+ | pypi-[\w-]{40,}+ | SG\.[\w-]{16,}+\.[\w-]{16,}+
  | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+ )
|hooks\.slack\.com/services/(?P<hook>[\w/]{20,}+)
|://[^\s:/@]{0,100}+:(?P<url>[^\s/]{1,200})@
|\b(?:Bearer|bearer|Authorization:\ (?:Basic|Token))\ +(?P<bearer>(?=[\w.~+/=-]{0,60}[\d=])[\w.~+/=-]{12,}+)
"""
_KNOWN = re.compile(_SHAPES, re.VERBOSE)
_ASSIGNED = re.compile(
    rf"""(?P<name>(?i:{_NAMES})|(?<=[_.-])(?:KEY|PASS|PW)|\bPIN)(?:_[A-Z]{{1,12}})?(?![a-zA-Z])["']?
    (?P<how>[ \t]{{0,4}}(?:=>|[=:])[ \t]{{0,4}}
      |(?:\ (?:for|of|to|on)(?:\ [\w'-]{{1,30}}){{1,4}}?)?\ (?:is|was|to)(?:\ now)?:?\ )
    (?:"(?P<double>[^"\n]{{4,4000}})"|'(?P<single>[^'\n]{{4,4000}})'|`?(?P<bare>[^\s"'`;,&]{{4,}}+))""",
    re.VERBOSE,
)
_MOST_RECURRING = 100
# Checked first, because most text has none of these and the full patterns cost ten times as much.
_HINTS = (
    *("pass", "pw", "secret", "token", "cred", "key", "pin", "bearer", "authoriz"),
    *("://", "akia", "asia", "aiza"),
)
_JOINED = re.compile(r"[-_.][\w-]{8}")
_REFERENCE = re.compile(
    r"[$<{%(\[*]|os\.|process\.|self\.|env\b|(?:none|null|true|false|str|string|required)\W*$", re.IGNORECASE
)
_PLACEHOLDER = re.compile(
    r"(?:your|insert|paste|enter|put)[-_][a-z_-]+|[a-z_-]+[-_]here|x{4,}|placeholder", re.IGNORECASE
)
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*(?:-[a-z]+)*")


def find_secrets(text: str) -> list[str]:
    return [text[start:end] for start, end in _spans(text)]


def mask(text: str, known: Collection[str] = (), *, once: Collection[str] = ()) -> str:
    """Hide private parts, the credentials wherever they recur in the text, and those `known` from elsewhere.

    Those in `once` are hidden only where they are given as credentials: "pass" is also part of "bypass".
    """
    text = hide_private(text)
    if not (spans := _spans(text)) and not known:
        return text
    found = dict.fromkeys([*known, *(text[start:end] for start, end in spans)])
    found = {secret: None for secret in found if secret not in once}
    text = starred(text, spans)
    # Bounded, so that a dump of thousands of tokens is not searched thousands of times.
    for secret in sorted(list(found)[:_MOST_RECURRING], key=len, reverse=True):
        text = text.replace(secret, stars(secret))
    return text


def _has_hint(text: str) -> bool:
    lowered = text.lower()
    # A plain loop is three times as fast here as one pattern, or as any().
    for hint in _HINTS:
        if hint in lowered:
            return True
    return bool(_JOINED.search(text))


def _spans(text: str) -> list[tuple[int, int]]:
    if not _has_hint(text):
        return []
    spans = [match.span(match.lastgroup or 0) for match in _KNOWN.finditer(text)]
    spans += [span for match in _ASSIGNED.finditer(text) if (span := _assigned(match))]
    return sorted((start, end) for start, end in spans if text[start:end].strip(MASK))


def _assigned(match: re.Match[str]) -> tuple[int, int] | None:
    group = match.lastgroup or "bare"
    value = match[group].rstrip(".!?)}]") if group == "bare" else match[group]
    name, spoken = match["name"].lower(), not match["how"].strip().startswith(("=", ":"))
    if len(value) < 4 or _REFERENCE.match(value) or _PLACEHOLDER.fullmatch(value) or "(" in value:
        return None
    password = name.startswith(("pass", "pw", "pin"))
    if _PLAIN_WORD.fullmatch(value) and group == "bare":
        # "The password is stored in Vault" against "the password is swordfish."
        last = match.string[match.end() : match.end() + 1] in ("", "\n", ",", ";") or value != match[group]
        described = value.endswith(("ed", "ing", "ong", "ect", "id", "ak", "ort", "al", "ty"))
        if (spoken or "=" not in match["how"]) and not (password and last and not described):
            return None
    if not password and (len(value) < 8 or (value.isdigit() and len(value) < 12)):
        return None
    return match.start(group), match.start(group) + len(value)
