"""Name the kind of a credential, from its shape or the words before it."""

import re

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
_FOR_SHOW = r"(?i:(?<![a-z])(?:demo|dummy|example|fake|mock|sample|test)(?:pass(?:word)?|token|key)?(?![a-z]))|EXAMPLE"
_LONGEST_FOR_SHOW = 40


def is_for_show(secret: str) -> bool:
    """Someone may really use it, so it is masked all the same, but it is no ground for telling them to rotate it."""
    if secret in SHARED_ACCOUNTS:
        return True
    is_issued = any(re.match(start, secret) for start, _ in _CREDENTIALS) and "EXAMPLE" not in secret
    return not is_issued and len(secret) <= _LONGEST_FOR_SHOW and bool(re.search(_FOR_SHOW, secret))


def credential_kind(secret: str, text: str) -> str:
    before = text[: text.find(secret)][-60:]
    by_shape = (kind for start, kind in _CREDENTIALS if re.match(start, secret))
    by_words = (kind for words, kind in _INTRODUCTIONS if re.search(words, before, re.IGNORECASE))
    return next(by_shape, None) or next(by_words, "credential")
