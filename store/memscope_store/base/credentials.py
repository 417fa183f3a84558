"""Name the kind of a credential, from its shape or the words before it."""

import re
from string import ascii_lowercase

from memscope_store.base.masking.judging import looks_generated
from memscope_store.base.masking.vocabulary import SHARED_ACCOUNTS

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

# A value that owns up to being made for a test or a manual, as "test-token-123" does.
_FOR_SHOW = (
    r"(?i:(?<![a-z])(?:demo|dummy|emulate[dr]?|example|fake|mock|sample|test)(?:pass(?:word)?|token|key)?(?![a-z]))"
    r"|EXAMPLE"
)
# No vendor issues its prefix alone, or with words after it.
_ONLY_WORDS = r"[a-z]{2,6}(?:[-_][a-z]{1,10}\d{0,2}){2,}[-_]?"
# A product's default login, and the first letters with the first digits.
_MADE_UP = r"[a-z]{3,}admin|(?:[a-z]{2,6}[-_]){0,2}(?:abc|xyz|def|123|456|789){2,}"
_STOCK = r"(?:super|top|very|my|secret|secure|p[a@][s$]{2}(?:w[o0]r?d)?|admin|user|[-_])+(?:1|123\d*)?!?|hunter2"
_MERE_WORDS = r"[A-Za-z]+(?:[-_ ][A-Za-z]+)*[*:]*"
_CALLED_A_PASSWORD = r"(?:(?:pass(?:word|wd|phrase)|pwd|_pass)\W{0,3}(?: is |[:=])\W{0,4}|://[^\s/]*:)$"
_LONGEST_FOR_SHOW, _SHORTEST_COUNTING = 40, 4


def is_for_show(secret: str) -> bool:
    """Someone may really use it, so it is masked all the same, but it is no ground for telling them to rotate it."""
    if secret in SHARED_ACCOUNTS or re.fullmatch(_MADE_UP, secret):
        return True
    is_issued = any(re.match(start, secret) for start, _ in _CREDENTIALS) and "EXAMPLE" not in secret
    if len(secret) > _LONGEST_FOR_SHOW:
        return False
    return bool(re.fullmatch(_ONLY_WORDS, secret) if is_issued else re.search(_FOR_SHOW, secret))


def is_stock(secret: str) -> bool:
    """What a writer reaches for in an example, such as "secret123" or "123abc456def". Elsewhere it may be in use."""
    if len(secret) > _LONGEST_FOR_SHOW:
        return False
    body = re.split("[-_]", secret.lower())[-1]
    counts = re.sub(r"\D", "", body) in "01234567890" and re.sub(r"\d", "", body) in ascii_lowercase
    return (counts and len(body) >= _SHORTEST_COUNTING) or bool(re.fullmatch(_STOCK, secret.lower()))


def is_evident(secret: str, before: str, after: str) -> bool:
    """Masking errs towards hiding, but a finding must be sure: mere words count only if they are called a password."""
    if after.startswith(("...", "…")):
        return False
    return (
        not re.fullmatch(_MERE_WORDS, secret)
        or looks_generated(secret)
        or bool(re.search(_CALLED_A_PASSWORD, before, re.IGNORECASE))
    )


def credential_kind(secret: str, text: str) -> str:
    before = text[: text.find(secret)][-60:]
    by_shape = (kind for start, kind in _CREDENTIALS if re.match(start, secret))
    by_words = (kind for words, kind in _INTRODUCTIONS if re.search(words, before, re.IGNORECASE))
    return next(by_shape, None) or next(by_words, "credential")
