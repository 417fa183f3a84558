"""Credentials that are known by their own form, from the prefixes that their vendors document."""

import re

from memscope_store.base.masking.judging import looks_generated
from memscope_store.base.masking.stand_ins import is_placeholder
from memscope_store.base.masking.values import JUDGED, Finder, Span
from memscope_store.base.patterns import lazy

_ALNUM, _WORD = "[A-Za-z0-9]", "[A-Za-z0-9_-]"
# The prefixes, and what follows one. No word or identifier begins like these.
_DISTINCT = (
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"[A-Za-z0-9_]{20,}+"),
    ("glpat- gldt- glrt- glptt- glcbt- gloas- glsa_ glc_", r"[A-Za-z0-9_=-]{16,}+(?:\.\w\w\.\w{9})?"),
    ("xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp-", rf"(?=\d){_WORD}{{10,}}+"),
    ("AKIA ASIA ABIA ACCA", r"[0-9A-Z]{16}\b"),
    ("AIza", rf"{_WORD}{{30,}}+"),
    ("ya29. GOCSPX- hvs. hvb. dckr_pat_ dckr_oat_ pypi-Ag", r"[A-Za-z0-9_.-]{20,}(?<!\.)"),
    ("sk_live_ sk_test_ rk_live_ rk_test_ whsec_ sb_secret_", r"[A-Za-z0-9+/_]{10,}+"),
    ("shpat_ shpss_ shpca_ shppa_ dop_v1_ doo_v1_ dor_v1_ lin_api_ gsk_ sbp_ npm_ hf_", rf"{_ALNUM}{{24,}}+"),
    ("AGE-SECRET-KEY-1", r"[0-9A-Z]{20,}+"),
    ("SG.", rf"{_WORD}{{16,200}}+\.{_WORD}{{16,}}+"),
    ("eyJ", rf"{_WORD}{{8,}}+\.{_WORD}{{8,}}+\.{_WORD}*+(?:\.{_WORD}{{8,}}+)*+"),
)
# A name might begin like these, so what follows has to look generated.
_COMMON = (
    ("sk- sk_ rk_ xai- pplx- nvapi- tvly- csk- pcsk_ lsv2_ tskey- figd_ pul- rubygems_", rf"{_WORD}{{16,}}+"),
    ("sq0atp- sq0csp- PMAK- NRAK- xkeysib- sntrys_ sntryu_ ATATT ATBB CFPAT- pscale_", r"[A-Za-z0-9_=+/-]{20,}+"),
    ("dp.pt. dp.st. dp.sa. dp.ct. 1//0 ops_eyJ fo1_ pat-na1- pat-eu1- sk.eyJ", r"[A-Za-z0-9_.-]{24,}(?<!\.)"),
    ("r8_ ntn_ secret_ nfp_ rnd_ npg_ phx_ bkua_ tfp_ vcp_", rf"{_ALNUM}{{30,}}+"),
    ("dapi key-", r"[0-9a-f]{32}\b"),
)
# The keyword, and the rest of an address whose last part opens it to anyone.
_WEBHOOKS = (
    ("hooks.slack.com/", r"(?:services|workflows|triggers)/([\w/]{20,400}+)"),
    ("/api/webhooks/", r"\d{10,20}/([\w-]{20,}+)"),
    ("webhook.office.com/", r"webhookb2/([\w@/-]{40,400}+)"),
    ("hooks.zapier.com/", r"hooks/catch/(\d+/\w{5,}+)"),
)
_TELEGRAM = lazy(r"(?<=\d{8}):(AA[\w-]{30,}+)")
_MAILCHIMP = lazy(r"(?<=\b[0-9a-f]{32})-us\d\d?\b")
_MAILCHIMP_DIGITS = 32
_KEY_OPENING = lazy(r"PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINES = lazy(
    r"(?s:.{0,160}?)[A-Za-z0-9+/]{16,}+=*+(?:[^A-Za-z]{1,24}?[A-Za-z0-9+/]{16,}+=*+)*+(?:\s+[A-Za-z0-9+/]+=+)?"
)
_KEY_MATERIAL = lazy(r"[A-Za-z0-9+/]{16}|MII\w|^\s*[A-Za-z0-9+/=]{8,}\s*$")


def _token(prefix: str, rest: str, *, distinct: bool) -> Finder:
    # After an escape or a URL's code for a sign, a letter or a digit stands before the prefix.
    opening = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=%[23][0-9A-D])|(?<=\\u00\w\w))"
    pattern = lazy(f"{opening}{re.escape(prefix)}({rest})")

    def is_token(body: str) -> bool:
        return (distinct or looks_generated(body)) and not _is_left_out(body)

    def find(text: str, at: int) -> list[Span]:
        if not text.startswith(prefix, at):
            return []
        # Its start is judged before the rest is read, or a long run of prefixes would be read once for each.
        if (start := pattern().match(text, at, at + JUDGED)) and not is_token(start[1]):
            return []
        return [found.span()] if (found := pattern().match(text, at)) else []

    return find


def _is_left_out(body: str) -> bool:
    """By chance a long token has a few equal letters in a row, so only mostly equal ones make a placeholder."""
    if body.lower().count("x") * 2 > len(body):
        return True
    return not looks_generated(body) and is_placeholder(body)


def _webhook(keyword: str, rest: str) -> Finder:
    pattern = lazy(rest)

    def find(text: str, at: int) -> list[Span]:
        found = pattern().match(text, at + len(keyword))
        return [found.span(1)] if found and not _is_left_out(found[1][:JUDGED]) else []

    return find


def _telegram(text: str, at: int) -> list[Span]:
    return [found.span(1)] if (found := _TELEGRAM().match(text, at)) else []


def _mailchimp(text: str, at: int) -> list[Span]:
    return [(at - _MAILCHIMP_DIGITS, found.end())] if (found := _MAILCHIMP().match(text, at)) else []


def _private_key(text: str, at: int) -> list[Span]:
    opening = _KEY_OPENING().match(text, at)
    if not opening or "BEGIN" not in text[max(0, at - 24) : at]:
        return []
    start, end = opening.end(), text.find("-----", opening.end())
    if end >= 0 and text.startswith("-----END", end):
        return [(start, end)] if _KEY_MATERIAL().search(text[start:end]) else []
    lines = _KEY_LINES().match(text, start, len(text) if end < 0 else end)
    return [lines.span()] if lines else []


FINDERS = (
    *(
        (prefix.lower(), _token(prefix, rest, distinct=table is _DISTINCT))
        for table in (_DISTINCT, _COMMON)
        for prefixes, rest in table
        for prefix in prefixes.split()
    ),
    *((keyword, _webhook(keyword, rest)) for keyword, rest in _WEBHOOKS),
    (":aa", _telegram),
    ("-us", _mailchimp),
    ("private key-", _private_key),
    ("private key block-", _private_key),
)
