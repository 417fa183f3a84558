"""The versions and package managers that a line says the project has, and whether a range allows one. Pure."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.views.audit.markdown.manifests import OWN
from memscope_store.views.audit.markdown.mentions import Mention, is_relied_on

_NUMBER = (
    r"(?P<number>\d{1,4}(?:\.\d{1,4}){0,2})(?:\.x)?(?P<plus>\+| or (?:later|newer|higher|above))?(?![\w%/-]|[.,]\d)"
)
_DIGIT = re.compile(r"\d")
_OWN = re.compile(
    r"(?:(?:^|[|·] |\. )\W*(?:(?:project|package|app) )?version|\b(?:current|latest)(?: stable)? (?:version|release))"
    rf"[*_]*(?::| is| \|)[*_` ]+v?{_NUMBER}",
    re.IGNORECASE,
)
_NAMED = re.compile(
    rf"(?<![\w./-])(?P<name>(?:[A-Z]\w+ (?=[A-Z]))?@?[A-Za-z][\w./-]{{0,60}})[*`]{{0,2}}(?: version| SDK)?"
    rf"(?:@\^?|:?[*`]{{0,2}} (?:\| )?[(`*]{{0,2}}(?P<least>>= ?|≥ ?)?[v^]?){_NUMBER}"
)
# It tells of another version than the one in use.
_ANOTHER = re.compile(
    r"\b(?:since|until|before|after|prior|from|than|unlike|older|newer|below|under|in|if|when|to|for|as of|vs|not|no"
    r"|against|pre)\W+$",
    re.IGNORECASE,
)
_CHANGE = re.compile(
    r"\b(?:upgrad|migrat|compatib|introduc|bump|downgrad|upstream|added|breaks|broke|bug|planned|todo|will\b)",
    re.IGNORECASE,
)
_SEVERAL = re.compile(
    r"\s*(?:[-–/,&→]|or|and|to|through)\s*v?\d|\s+(?:and|or) (?:earlier|older|below|lower)"
    # "Go 1.22+: ..." is a condition.
    r"|(?<=\+): "
)
RUNTIMES = ("python", "node", "go", "rust")
# Elsewhere a runtime's version tells when a feature came, as in "Use the slices package (Go 1.21+)".
_STATES_A_RUNTIME = re.compile(
    r"^\W*$|^[^.(:]{1,40}(?::| \|| [-–—])[^(]*$|\b(?:uses?|is an?)\W+$"
    r"|\b(?:require|need|minimum|prerequisite|target|support|built|written|runs? on|install|project|version)",
    re.IGNORECASE,
)
_OF_A_RELEASE = re.compile(r"\W*(?:feature|release notes|syntax|style)", re.IGNORECASE)
_A_COUNT = re.compile(r"\(\d+ | \d+ (?!is\b|as\b|has\b|uses\b)[a-z]+s\b")
_BOUND = re.compile(r"(?P<sign>[<>=!~^]*) ?v?(?P<number>\d{1,9}(?:\.\d{1,9})*)\S*?(?:[, ]+|$)")
_ALIASES = {"nodejs": "node", "golang": "go", "nextjs": "next", "vuejs": "vue", "tailwind": "tailwindcss"}
_ALIASES |= {"expressjs": "express", "exposdk": "expo", "msrv": "rust", "rustedition": "edition"}

LOCKS = (
    {"package-lock.json": "npm", "yarn.lock": "yarn", "pnpm-lock.yaml": "pnpm", "bun.lock": "bun", "bun.lockb": "bun"},
    {"poetry.lock": "poetry", "uv.lock": "uv", "Pipfile.lock": "pipenv", "pdm.lock": "pdm"},
)
# Bun and uv also run programs in projects that they do not manage, and `npm install NAME` is for a package's users.
_MANAGES = re.compile(
    r"(?<![\w./-])(?<!during `)(?<!\bon `)(?P<name>(?:npm|pnpm|yarn)(?= (?:run|test|start|ci|build|dev|lint|add)\b)"
    r"|(?:poetry|pipenv|pdm)(?= (?:run|add|shell)\b)"
    r"|(?:npm|pnpm|yarn|bun|poetry|pipenv|pdm)(?= install(?! +(?:-\S+ +)*[\w@<.]))"
    r"|bun(?= add\b)|uv(?= (?:sync|add|lock)\b))"
)
_CHOSEN = re.compile(
    r"\W*(?:(?:always |we )?use|package manager\W*(?:is)?)"
    r"\W+(?P<name>npm|pnpm|yarn|poetry|pipenv|pdm)\b(?! (?!for|as|to)\w)",
    re.IGNORECASE,
)
ELSEWHERE = re.compile(r"\bcd |(?<!\S)(?:-g|-C|--global|--prefix|--cwd|--dir)\b|\bglobal\b|\bdocker\b")

Version = tuple[int, ...]


class Claim(NamedTuple):
    # As `key` gives it.
    name: str
    written: str
    number: str
    # Where the number starts.
    start: int
    is_least: bool


def key(name: str) -> str:
    plain = re.sub(r"[\W_]", "", name.lower())
    return _ALIASES.get(plain, plain)


def version_claims(text: str) -> Iterator[Claim]:
    if not _DIGIT.search(text):
        return
    if (own := _OWN.search(text[:4000])) and "." in own["number"] and not own["plus"]:
        yield Claim(OWN, f"version {own['number']}", own["number"], own.start("number"), False)
    for found in _NAMED.finditer(text[:4000]) if not _CHANGE.search(text) else ():
        name, is_least = found["name"], bool(found["plus"] or found["least"])
        if _ANOTHER.search(text[max(found.start() - 20, 0) : found.start()]) or _SEVERAL.match(text, found.end()):
            continue
        if _A_COUNT.match(text, found.start("number") - 1) and "." not in found["number"]:
            continue
        first, _, last = name.rpartition(" ")
        if key(last) in RUNTIMES and (
            _OF_A_RELEASE.match(text, found.end()) or not _STATES_A_RUNTIME.search(text[: found.start()] + first)
        ):
            continue
        if is_relied_on(Mention("identifier", name, found[0], found.start()), text) and not _ANOTHER.search(
            f"{first} "
        ):
            # "React Router 7" is no version of `router`, but "Uses React 19" is one of `react`.
            for each in dict.fromkeys((name, last)):
                written = f"{each} {found['number']}{'+' if is_least else ''}"
                yield Claim(key(each), written, found["number"], found.start("number"), is_least)


def manager_claims(text: str) -> Iterator[Mention]:
    for found in (*_MANAGES.finditer(text[:4000]), *filter(None, [_CHOSEN.match(text)])):
        if is_relied_on(mention := Mention("script", found["name"].lower(), found["name"], found.start("name")), text):
            yield mention


def parsed(number: str) -> Version:
    return tuple(map(int, number.split(".")))


def least(wanted: str) -> Version:
    """The lowest version that a range names. Empty if it has none."""
    return min((parsed(b["number"]) for b in _BOUND.finditer(wanted) if b["sign"][:1] not in ("<", "!")), default=())


def allows(wanted: str, number: str) -> bool:
    """Whether any version that starts with the number is in the range. One that cannot be read allows all."""
    if re.search(r"[:/#]| - ", wanted):
        return True
    claimed = parsed(number)
    return any(
        all(_within(claimed, b["sign"], parsed(b["number"])) for b in _BOUND.finditer(part))
        for part in wanted.split("||")
    )


def _within(claimed: Version, sign: str, bound: Version) -> bool:
    shared = min(len(claimed), len(bound))
    if sign.startswith("<"):
        return claimed[:shared] <= bound[:shared] if sign == "<=" else (*claimed, 0, 0)[: len(bound)] < bound
    if sign.startswith(("!", ">")):
        return sign == "!=" or claimed[:shared] >= bound[:shared]
    first_not_zero = next((place for place, part in enumerate(bound, 1) if part), len(bound))
    fixed = min({"^": first_not_zero, "~": 2, "~=": len(bound) - 1}.get(sign, shared), shared)
    return claimed[:fixed] == bound[:fixed] and claimed[:shared] >= bound[:shared]
