"""Name the kind of a credential, from its shape or the words before it."""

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


def credential_kind(secret: str, text: str) -> str:
    before = text[: text.find(secret)][-60:]
    by_shape = (kind for start, kind in _CREDENTIALS if re.match(start, secret))
    by_words = (kind for words, kind in _INTRODUCTIONS if re.search(words, before, re.IGNORECASE))
    return next(by_shape, None) or next(by_words, "credential")
