"""Name the kind of a credential, from its shape or the words before it, and tell one from a stand-in."""

import re

_CREDENTIALS = (
    (r"A[KS]IA", "AWS access key"),
    (r"gh[pousr]_|github_pat_", "GitHub token"),
    (r"glpat-", "GitLab token"),
    (r"xox.-|xapp-", "Slack token"),
    (r"eyJ", "JSON web token"),
    (r"[srp]k[-_]|AIza|SG\.|gsk_", "API key"),
)
_INTRODUCTIONS = (
    (r"PRIVATE KEY[ A-Z]*-----$", "private key"),
    (r"://[^\s/]*:$", "password in a URL"),
    (r"hooks\.slack\.com\S*$", "Slack webhook"),
    (r"pass|pwd?\b|\bpin\b", "password"),
    (r"key", "API key"),
    (r"token|bearer|authorization", "token"),
)

_PATH_OR_CODE = re.compile(r"(?:~|\.\.?)?/[\w.-]{1,24}/[\w./-]*|[a-z_]+(?:\??\.[A-Za-z_]+)+|[A-Z]+(?:_[A-Z]+)+")
_LEFT_OUT = re.compile(r"\.\.\.|…|xxxx|XXXX")
_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
# Alone, or run together as in "testpass".
_MADE_UP = re.compile(
    r"(?:changeme|dummy|example|fake|mock|my|pass(?:wd|word)?|placeholder|redacted|sample|secret|test|your){1,3}",
    re.IGNORECASE,
)
_NAMES_ITSELF = re.compile(r"access|api|auth|bearer|key|refresh|token", re.IGNORECASE)
_LONGEST_WORD, _MOST_DIGITS = 12, 4


def is_stand_in(secret: str, text: str) -> bool:
    """What a manual puts where a credential goes: a path, a variable, a value cut short, or one such as "test-key".

    It is masked all the same, but there is nothing to rotate.
    """
    if _PATH_OR_CODE.fullmatch(secret) or f"{secret}..." in text or _LEFT_OUT.search(secret[:200]):
        return True
    # A local database's default, as in postgres:postgres@localhost; and what only opens a key.
    if f"://{secret}:{secret}@" in text or secret == "-----BEGIN":
        return True
    parts = _PARTS.findall(secret)
    is_worded = all(len(part) <= _MOST_DIGITS if part.isdigit() else 1 < len(part) <= _LONGEST_WORD for part in parts)
    if parts and all(map(_NAMES_ITSELF.fullmatch, parts)):
        return True
    return is_worded and any(map(_MADE_UP.fullmatch, parts))


def credential_kind(secret: str, text: str) -> str:
    before = text[: text.find(secret)][-60:]
    by_shape = (kind for start, kind in _CREDENTIALS if re.match(start, secret))
    by_words = (kind for words, kind in _INTRODUCTIONS if re.search(words, before, re.IGNORECASE))
    return next(by_shape, None) or next(by_words, "credential")
