"""Instructions that differ in one place only, so that an agent cannot follow both. Pure."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from memscope_store.capture.english.kinds import ONE_AT_A_TIME, PRODUCTS
from memscope_store.capture.english.lists import forms

_WORD = re.compile(r"[^\s,:()]+")
_SENTENCE_END = re.compile(r"[.;!]+(?: |$)")
_DENIAL = re.compile(r"(?:never|do not|don't|must not|should not|shouldn't) ")
_FILLER = forms("a an the we you always please should must only")
_LIGHT = forms("use uses using prefer prefers user is are on with in to for and or it this project")
# A project may well support, or be tested on, several.
_OF_SEVERAL = forms("also support supports supported work works compatible available install installs or and if see")
_KINDS = {name: kind for name, kind in PRODUCTS.items() if kind not in ("language", "os", "browser", "chat")}
_KINDS |= {"tabs": "indent", "spaces": "indent"}
_HOSTING = forms("deploy deploys deployed host hosted")
# A ban on a tool with no proviso, which may be one clause of several, and an order to use it.
_BAN = re.compile(r"(?:^|, | [-–—] |\()(?:(?:never|do not|don't)(?: use)?|not) (?P<tool>[\w.+-]+)\)?$")
_ORDER = re.compile(
    r"^(?:(?:always|only|we) )?use (?P<tool>[\w.+-]+)(?:$|, | install\b| to install\b| for (?:packages|dependencies)$)"
)
_LONGEST = 14


class Stance(NamedTuple):
    """Two that are about the same thing and choose differently are rivals."""

    about: Hashable
    choice: Hashable
    ground: str


def stances(gist: str) -> Iterator[Stance]:
    for sentence in _SENTENCE_END.split(gist.replace("’", "'")):
        if 0 < sentence.count(" ") < _LONGEST and not sentence.endswith((":", "?")):
            yield from _of_sentence(sentence)


def are_opposed(one: str, other: str) -> bool:
    taken = {stance.about: stance.choice for stance in stances(other)}
    return any(taken.get(stance.about, stance.choice) != stance.choice for stance in stances(one))


def _is_outright(ban: re.Match[str]) -> bool:
    """ "In CI, never pip" leaves pip for other places."""
    return not ban.start() or bool(re.fullmatch(r"(?:\w+ )?use \S+(?: only)?", ban.string[: ban.start()].rstrip()))


def _of_sentence(sentence: str) -> Iterator[Stance]:
    written = [word for word in _WORD.findall(sentence) if word.lower() not in _FILLER]
    words = [word.lower() for word in written]
    for form in (_BAN, _ORDER):
        if (
            (said := form.search(sentence.lower()))
            and said["tool"] in _KINDS
            and (form is _ORDER or _is_outright(said))
        ):
            yield Stance(("tool", said["tool"]), form is _BAN, "one forbids the tool that the other asks for")
    affirmed, denials = _DENIAL.subn("", " ".join(_WORD.findall(sentence.lower())))
    if len(order := tuple(word for word in affirmed.split() if word not in _FILLER)) > 1:
        yield Stance(order, bool(denials), "it says the opposite of the same thing")
    if denials or not _OF_SEVERAL.isdisjoint(words):
        return
    for place, word in enumerate(words[1:], 1):
        rest = (*words[:place], None, *words[place + 1 :])
        is_host = written[place][0].isupper() and words[place - 1] == "on" and not _HOSTING.isdisjoint(words)
        kind = _KINDS.get(word) or ("cloud" if is_host and not word.endswith(("day", "days")) else None)
        # "Use Postgres" and "Use SQLite" leave open what for.
        names_a_job = bool(set(words) - _LIGHT - {word})
        if kind and (names_a_job or (kind in ("package", "indent") and kind in ONE_AT_A_TIME)):
            yield Stance((kind, rest), word, "it names another thing of the same kind for the same job")
