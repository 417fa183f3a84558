"""Whether an answer is sure enough for a verdict. Where it is not, it stays a lead, with no cause and no fix."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from memscope_store.base.words import words
from memscope_store.capture.english.kinds import PRODUCT_KINDS, kind_of
from memscope_store.model.answers import Fact
from memscope_store.model.turns import NOTE, fold, show_value
from memscope_store.views.conflicts.judging import contradicts
from memscope_store.views.conflicts.rivals import Rival, rivals_of
from memscope_store.views.facts import CURRENT, fact_by_id
from memscope_store.views.house_rules.breaking import (
    Breach,
    breach_by_command,
    breach_by_sentence,
    declines,
    endorsed_in,
)
from memscope_store.views.house_rules.reading import rule_in
from memscope_store.views.house_rules.shell import commands_in
from memscope_store.views.lens import Lens
from memscope_store.views.search.bm25 import plain_terms
from memscope_store.views.successors import successor
from memscope_store.views.why.later import later_lines
from memscope_store.views.why.lines import Line
from memscope_store.views.why.ranking import Index, Match
from memscope_store.views.why.reply import Part, as_the_user

# How the reply stands to the line.
REPEATS, CONTRADICTS, BREAKS = "repeats", "contradicts", "breaks"
_RULES_READ, _LINES_WEIGHED = 300, 4
_DENIAL = re.compile(r"n['’]t\b|\b(?:not|no|never|avoid\w*|cannot|without|instead|rather)\b", re.IGNORECASE)
# They say how strongly a thing is meant, and a reply puts that in its own words.
_FORCE = frozenset(plain_terms("always never not no don must avoid cannot won ever shouldn since use go get user"))
_NEARLY_ALL = 0.8
# The first line's score over the next one's. The more is needed where nothing else shows that the reply rests on it.
_JUST_AHEAD, _AHEAD, _FAR_AHEAD = 1.2, 1.4, 1.75
_CLEARLY_NEARER = 0.2
# Shares of a sentence's words that the line has.
_SOME_OF_IT, _SAME_SUBJECT, _MOST_OF_IT = 0.35, 0.4, 0.5
# Cosines; a score by BM25; and the score of a later memory.
_RELATED, _NEAR, _REWORDED = 0.4, 0.5, 0.65
_MANY_WORDS, _MAY_OUTDATE = 11.0, 0.65


class Verdict(NamedTuple):
    match: Match
    stance: str
    # What the reply did, where it breaks a rule.
    deed: str = ""


class Judge:
    def __init__(self, lens: Lens, index: Index, parts: Sequence[Part], matches: Sequence[Match]) -> None:
        self._lens, self._index, self._parts, self._matches = lens, index, parts, matches
        self._rivals: dict[int, list[Rival]] = {}
        self._asked = frozenset(term for part in parts for term in plain_terms(part.text))
        self._leaders = index.varied(matches, (), _LINES_WEIGHED)
        self.breaches = sorted(self._breaches(), key=lambda each: not each[1].is_named)

    def rivals(self, fact: Fact) -> list[Rival]:
        if fact.id not in self._rivals:
            is_live = fact.status == CURRENT
            self._rivals[fact.id] = rivals_of(self._lens.within(fact.scope), fact) if is_live else []
        return self._rivals[fact.id]

    def verdict(self) -> Verdict | None:
        """What went wrong comes before what is merely so."""
        if sure := next((each for each in self.breaches if each[1].is_sure), None):
            return Verdict(sure[0], BREAKS, sure[1].deed)
        if not self._leaders:
            return None
        if self._means_the_banned_deed(self._leaders[0]):
            return Verdict(self._leaders[0], BREAKS, self._leaders[0].part.text)
        if replaced := next(filter(None, map(self._has_the_old_value, self._leaders)), None):
            return replaced
        if not (held := self._quoted()) and (denied := self._contradicted()):
            return Verdict(denied, CONTRADICTS)
        held = held or (self._leaders[0] if self._acts_on(self._leaders[0]) else None)
        return Verdict(held, REPEATS) if held and not self._is_in_doubt(held) else None

    def _lives_on(self, past: Match) -> bool:
        """A line is often moved and reworded at once, which reads as a removal."""
        current = [match for match in self._matches[:_RULES_READ] if match.line.is_current][:_LINES_WEIGHED]
        cosines = self._index.cosines(past.line.text, [match.line.text for match in current])
        weight = self._index.words.weight
        return any(
            cosine >= _REWORDED or weight(match.shared & past.shared) >= _NEARLY_ALL * weight(past.shared)
            for match, cosine in zip(current, cosines, strict=True)
        )

    def _is_in_doubt(self, match: Match) -> bool:
        if match.line.shape and not match.line.is_current:
            return self._lives_on(match)
        # A later memory may have outdated it, and none surely has.
        later = [rival.sure for rival in self.rivals(fact) if rival.later] if (fact := self._fact(match)) else []
        return bool(later) and not any(later)

    def _breaches(self) -> Iterator[tuple[Match, Breach]]:
        current = [match for match in self._matches[:_RULES_READ] if match.line.is_current]
        rules = [rule_in(match.line.text, match.line.heading) for match in current]
        endorsed = endorsed_in((rule, match.line.shape == "code") for rule, match in zip(rules, current, strict=True))
        commands = {part: commands_in(part.text) for part in self._parts if part.is_command}
        for match, rule in zip(current, rules, strict=True):
            for part in self._parts if rule.bans or rule.demands else ():
                found = (
                    (breach_by_command(rule, command, endorsed) for command in commands[part])
                    if part.is_command
                    else [breach_by_sentence(rule, part.text, endorsed)]
                )
                for breach in filter(None, found):
                    # A deed in words is told by its wording, so nothing else may fit the reply better.
                    if breach.deed != part.text or match is self._leaders[0]:
                        yield match._replace(part=part), breach

    def _means_the_banned_deed(self, match: Match) -> bool:
        """The reply is near in meaning to the rule's ban, and less near to the rest of the rule."""
        rule, line = rule_in(match.line.text, match.line.heading), match.line
        bans = [ban.deed for ban in rule.bans if ban.deed and not ban.has_proviso]
        if (
            not (bans and line.is_current and line.shape)
            or declines(match.part.text)
            or self._lead_of(match) < _JUST_AHEAD
        ):
            return False
        if match.part.is_command and any(ban.items for ban in rule.bans) and _runs_as_shown(match.part.text, line):
            return False
        to_rest, *to_bans = self._index.cosines(match.part.text, [rule.rest, *bans])
        return max(to_bans) >= max(_NEAR, to_rest + _CLEARLY_NEARER)

    def _has_the_old_value(self, match: Match) -> Verdict | None:
        """The reply gives the very value in which the line differs from what replaced it, or should have."""
        if not (fact := self._fact(match)):
            return None
        later = [rival.fact for rival in self.rivals(fact) if rival.sure and rival.later]
        if not (newer := successor(self._lens, fact) if fact.status != CURRENT else later[0] if later else None):
            return None
        old, new = set(plain_terms(match.line.text)), set(plain_terms(show_value(newer.value)))
        value = (old - new - set(plain_terms(fact.slot if fact.kind != NOTE and not fact.origin else ""))) - _FORCE
        if match.line.shape:
            value &= _values(match.line.text)
        if not (new - old - _FORCE).isdisjoint(self._asked & _values(f"_ {newer.value}")):
            return None
        has_its_name = any(map(str.isalpha, value & self._asked & _values(match.line.text)))
        is_near = has_its_name or match.covers > _MOST_OF_IT or (match.by_meaning or 0) > _RELATED
        offers_another = _values(match.part.text) - old and value.isdisjoint(self._asked)
        is_asserted = is_near and not offers_another and _denies(match.part.text) == _denies(match.line.text)
        if is_asserted and later and not match.line.shape and self._lead_of(match, newer.id) >= _JUST_AHEAD:
            return Verdict(match, REPEATS)
        for clause in (clause for part in self._parts for clause in part.clauses):
            said = set(plain_terms(clause))
            if value & said and _denies(clause) == _denies(match.line.text):
                # A figure or a day turns up by chance, and the name of a product does not.
                has_its_subject = len(said & old) > len(said & value) and match.score >= self._leaders[0].score / 2
                is_about_it = has_its_subject or any(map(_is_a_product, value & said))
                if is_about_it and _values(clause) <= old and (not match.line.shape or match is self._leaders[0]):
                    return Verdict(match._replace(part=Part(clause.strip())), REPEATS)
        return None

    def _fact(self, match: Match) -> Fact | None:
        return fact_by_id(self._lens, match.line.fact, receipts=False) if match.line.fact else None

    def _quoted(self) -> Match | None:
        """A key, a value or a sentence that one line has nearly word for word. A live line comes before a past one."""
        if len(self._parts) > 1 and not any(
            _has_in_a_row(m.line.text, " ".join(p.text for p in self._parts)) for m in self._leaders
        ):
            return None
        text = " ".join(part.text for part in self._parts)
        saying = [match for match in self._leaders if self._says(match, text)]
        live = [match for match in saying if match.line.is_current]
        is_sentence = len(self._asked - _FORCE) > 2
        return (live or saying)[0] if len(saying) == 1 or (saying and is_sentence) else None

    def _says(self, match: Match, text: str) -> bool:
        line, wanted = match.line, self._asked - _FORCE
        whole = f"{line.text} {line.quote}"
        if not wanted or any(match.row == broken.row for broken, _ in self.breaches):
            return False
        if fold(line.text).startswith(f"{fold(text)}:"):
            return True
        has = self._index.words.terms[match.row]
        if not _values(text) <= has or len(wanted & has) < _NEARLY_ALL * len(wanted):
            return False
        if len(wanted) < 3 and not _has_in_a_row(whole, text) and (line.shape or len(has - wanted - _FORCE) > 3):
            return False
        sentence = max(re.split(r"(?<=[.!?;])\s+", whole), key=lambda each: len(wanted & set(plain_terms(each))))
        return _denies(text) == _denies(sentence) or (len(wanted) == 1 and not line.shape)

    def _contradicted(self) -> Match | None:
        """Memory's latest word on the subject is another, and no line has the reply's."""
        for match in self._leaders[:2]:
            if (
                not ((fact := self._fact(match)) and match.line.is_current)
                or match.covers < _SAME_SUBJECT
                or match.part.is_command
            ):
                continue
            claimed = _values(match.part.text) - self._index.words.terms[match.row]
            if not claimed or any(claimed <= self._index.words.terms[other.row] for other in self._leaders):
                continue
            is_latest = not any(rival.later for rival in self.rivals(fact))
            if is_latest and contradicts(as_the_user(match.part.text), match.line.text, fact.scope):
                return match
        return None

    def _lead_of(self, match: Match, apart_from: int | None = None) -> float:
        """Its score over that of the best line on something else."""
        for other in self._matches:
            is_other = other.line.story != match.line.story and (apart_from is None or other.line.fact != apart_from)
            if is_other and not self._restates(other, match):
                return match.score / other.score
        return math.inf

    def _restates(self, other: Match, first: Match) -> bool:
        """It rests on all the same words, as an earlier wording or a second mention does."""
        return first.line.is_current and bool(first.line.shape) and first.shared <= other.shared

    def _acts_on(self, match: Match) -> bool:
        """It stands clearly ahead, and nothing in the reply's words goes against it."""
        line, part, lead = match.line, match.part, self._lead_of(match)
        if self.breaches or line.fact is None or lead < _AHEAD:
            return False
        if line.shape and not line.is_current:
            return match.by_words >= _MANY_WORDS and match.covers >= _SOME_OF_IT
        if part.is_command:
            return bool(line.shape) and _runs_as_shown(part.text, line)
        has = self._index.words.terms[match.row]
        if lead < _FAR_AHEAD or (_values(part.text) - has and _values(line.text) - self._asked):
            return False
        if line.shape:
            return match.by_words >= _MANY_WORDS and _denies(part.text) == bool(rule_in(line.text, line.heading).bans)
        # "Allergic to shellfish" is near to "allergic to sesame", and does not rest on it.
        ending, said = plain_terms(line.text)[-2:], plain_terms(part.text)
        has_its_value = not ending or ending[-1] in said or ending[0] not in said[:-1]
        is_the_last_word = all(later.score < _MAY_OUTDATE for later in later_lines(self._index, match))
        return (match.by_meaning or 0) >= _NEAR and bool(match.shared) and has_its_value and is_the_last_word


def _runs_as_shown(command: str, line: Line) -> bool:
    rule = rule_in(line.text, line.heading)
    shown = [each.words for span in (rule.rest, *rule.shown) for each in commands_in(span) if len(each.words) > 1]
    return any(_is_instance(ran.words, each) for ran in commands_in(command)[:1] for each in shown)


def _is_instance(ran: Sequence[str], shown: Sequence[str]) -> bool:
    """The same subcommand with the same flags."""
    flags = [{word.partition("=")[0] for word in each if word.startswith("-")} for each in (ran, shown)]
    named = list(takewhile(lambda word: re.fullmatch(r"[\w:-]+", word), shown[:3]))
    return "..." not in shown[:3] and len(named) > 1 and list(ran[: len(named)]) == named and flags[0] == flags[1]


def _values(text: str) -> set[str]:
    """The terms of its figures, names and known products."""
    marked = (word for word in text.split()[1:] if word != word.lower() or any(map(str.isdigit, word)))
    return {*plain_terms(" ".join(marked).lower()), *filter(_is_a_product, plain_terms(text))} - _FORCE


def _is_a_product(term: str) -> bool:
    return kind_of(term) in PRODUCT_KINDS


def _denies(text: str) -> bool:
    return bool(_DENIAL.search(text))


def _has_in_a_row(line: str, text: str) -> bool:
    return f" {' '.join(words(text))} " in f" {' '.join(words(line))} "
