"""The few forms of clause that give a clean subject and value. Any other clause is kept whole, or not at all."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from memscope_store.capture.clauses import Clause, Phrase, phrases_of
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english import kinds
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import ATTRIBUTES, FEELING, GENERIC, SEVERAL, TROUBLE, VAGUE
from memscope_store.capture.english.verbs import CHANGE, CHOOSE, ING, LIGHT, PAST, PLACE, REPLACE, ROLE
from memscope_store.capture.tokens import DATE, DAY, MEASURES, NAME, PLAIN, RARE, REAL, TIME, Token
from memscope_store.capture.values import Value, value_of

USES = "uses"
TARGETS = ("to", "into", "onto", "favouring")
_PURPOSES = ("as", "for")
# What a verb and its preposition say of a person.
_PERSONAL = {
    ("live", "in"): "home", ("live", "at"): "home", ("reside", "in"): "home", ("base", "in"): "home",
    ("work", "at"): "employer", ("work", "for"): "employer", ("start", "at"): "employer",
    ("report", "to"): "manager", ("drive", ""): "car", ("call", ""): "name",
    ("like", ""): "likes", ("love", ""): "likes", ("enjoy", ""): "likes",
    ("dislike", ""): "dislikes", ("hate", ""): "dislikes",
}  # fmt: skip
PERSONAL_SLOTS = frozenset((*_PERSONAL.values(), "prefers", "age", "diet", "occupation"))
_COLLECTING = forms("likes dislikes uses prefers")
_OFFICES = forms("ceo cto cfo coo cio vp pm dba dri")
_ADOPTING = forms("switch migrate upgrade downgrade")
_NO_PART_OF_A_NAME = forms("all the my our your its new current")
_NOT_A_SUBJECT = g.INDEFINITE | g.POINTERS | g.ANYONE | forms("you their his her no")
_LONGEST_SUBJECT = 6


class Pair(NamedTuple):
    slot: str
    value: Value
    # Whether the slot collects values.
    many: bool = False


def clean_pair(clause: Clause, text: str) -> Pair | None:
    if (
        clause.joint in ("who", "which")
        or clause.negated
        or clause.tokens[0].word == "no"
        or clause.helpers & {"can", "must", "should"}
        or "ended" in clause.cues
    ):
        return None
    reader = _Reader(clause, text)
    return next((pair for form in _FORMS if (pair := form(reader))), None)


class _Reader:
    def __init__(self, clause: Clause, text: str) -> None:
        self.clause, self.text, self.verb = clause, text, clause.verb
        self.subject = phrases_of(clause.subject) if not clause.pronoun else []

    def value(self, phrase: Phrase | None, *, of: Iterable[Phrase] = ()) -> Value | None:
        """A real value or, `of` an attribute such as a favourite, any thing."""
        if not phrase or not (value := value_of(phrase, self.text)):
            return None
        if phrase.tokens[0].word in g.THEIRS:
            return None
        if any(token.sort in REAL or token.word in kinds.KINDS for token in phrase.content):
            return value
        subject = frozenset[str]().union(*(each.terms for each in of))
        if value.terms & TROUBLE or value.terms & FEELING:
            return None
        return value if subject & ATTRIBUTES or self._is_uncapitalised_name(phrase, subject) else None

    def _is_uncapitalised_name(self, phrase: Phrase, subject: frozenset[str]) -> bool:
        """A rare word is a name in "the crashes go to bugsink", and an adjective in "The graphics are unreal"."""
        if phrase.content[-1].sort != RARE or len(phrase.tokens) > 2:
            return False
        takes_a_name = bool(subject & (GENERIC | kinds.EXAMPLES.keys())) or self.verb.kind in (CHANGE, REPLACE, CHOOSE)
        return takes_a_name or (self.text[:1].islower() and bool(phrase.role))

    def only(self, *roles: str) -> Phrase | None:
        found = self.clause.after(*roles)
        return found[0] if len(found) == 1 else None

    def explains(self, *roles: str) -> bool:
        """Whether nothing would be lost: every other phrase only says when it happened."""
        others = [phrase for phrase in self.clause.rest if phrase.role not in roles]
        return all(is_occasion(phrase, self.clause) for phrase in others)

    def pair(self, about: list[Phrase], value: Value | None, ending: str = "") -> Pair | None:
        settings = [
            phrase for phrase in self.clause.fronted if phrase.role in ("for", "in", "on") and phrase.terms - VAGUE
        ]
        if not value or not _is_subject([*about, *settings]):
            return None
        words = [self._named(phrase, first=not n) for n, phrase in enumerate([*about, *settings])]
        head = about[0].content[-1] if about and about[0].content else None
        many = head is not None and head.term in SEVERAL and not value.is_measure and not ending
        return Pair(" ".join([*words, ending]).strip(), value, many)

    def _named(self, phrase: Phrase, *, first: bool) -> str:
        tokens = phrase.tokens
        while len(tokens) > 1 and tokens[0].word in _NO_PART_OF_A_NAME and tokens[0].sort != NAME:
            tokens = tokens[1:]
        shown = self.text[tokens[0].start : tokens[-1].end]
        if tokens[0].sort == PLAIN and shown[1:2].islower():
            shown = shown[0].lower() + shown[1:]
        return shown if first or not phrase.role else f"{phrase.role} {shown}"


def is_occasion(phrase: Phrase, clause: Clause) -> bool:
    """ "On Monday" in "we moved it on Monday", and "after the resize" anywhere."""
    dated = bool(phrase.content) and all(token.sort in (DAY, DATE) for token in phrase.content)
    happened = clause.verb.form == PAST and clause.helpers.isdisjoint(("is", "are", "be"))
    purpose = (
        phrase.role == "to"
        and len(phrase.tokens) > 1
        and (verb := phrase.tokens[0].verb) is not None
        and verb.base == phrase.tokens[0].word
        and phrase not in clause.rest[:1]
        and phrase.tokens[1].sort not in MEASURES
    )
    return (
        purpose
        or phrase.role in ("since", "during")
        or (phrase.role == "after" and not any(t.sort in MEASURES for t in phrase.tokens))
        or (dated and (phrase.role == "from" or (happened and phrase.role in ("on", "in"))))
    )


def _is_subject(phrases: list[Phrase]) -> bool:
    tokens = [token for phrase in phrases for token in phrase.tokens]
    content = [token for token in tokens if token.is_content]
    if not 0 < len(content) <= _LONGEST_SUBJECT or not all(phrase.content for phrase in phrases):
        return False
    tangled = any(
        not t.is_content and (t.word in _NOT_A_SUBJECT or t.word in g.SUBJECT_PRONOUNS | g.AUXILIARIES) for t in tokens
    )
    return (
        not tangled
        and not all(
            token.sort in MEASURES or token.word in kinds.STATES or token.word[:4] == "favo" for token in content
        )
        and any(
            token.term not in VAGUE or (token.term in GENERIC - {"thing", "stuff"} and len(content) > 1)
            for token in content
        )
    )


def _is_name(tokens: list[Token]) -> bool:
    return bool(tokens) and all(token.sort in (NAME, RARE) for token in tokens)


def _changed(read: _Reader) -> Pair | None:
    """We moved the database to MySQL. The deadline slipped to May. We switched to pnpm."""
    if read.verb.kind != CHANGE or not (target := read.only(*TARGETS)):
        return None
    if not read.explains("", "from", "off", "over", *TARGETS, *_PURPOSES):
        return None
    changed = [phrase for phrase in read.clause.after("") if not phrase.is_pronoun]
    about = [*(changed or read.subject), *read.clause.after(*_PURPOSES)]
    value = read.value(target, of=about)
    if any(token.word in g.THEIRS for phrase in changed for token in phrase.tokens[:1]):
        return None
    if about or not value:
        if value and not changed and not read.clause.passive and "place" in value.kinds and _is_person(read):
            return read.pair(about, value, "home")
        return read.pair(about, value)
    if not read.clause.by_speaker or read.clause.after("") or NAME not in value.sorts:
        return None
    if read.verb.base in ("move", "relocate") and not value.kinds - {"place"}:
        return Pair("home", value) if value.kinds else None
    return Pair(USES, value, many=True) if read.verb.base in _ADOPTING or value.kinds - {"place"} else None


def _is_person(read: _Reader) -> bool:
    return _is_name(read.clause.subject) or any(phrase.terms & SEVERAL for phrase in read.subject)


def _replaced(read: _Reader) -> Pair | None:
    """We replaced Pika with Tern. Odile took over from Mae as release manager."""
    if read.verb.kind != REPLACE or not read.explains("", "with", "by", "from", *_PURPOSES):
        return None
    trading = read.verb.base in ("swap", "trade", "exchange")
    new = read.only("with", "by", *["for"] * trading) or (read.subject[0] if len(read.subject) == 1 else None)
    about = [phrase for phrase in read.clause.after(*_PURPOSES) if phrase is not new]
    value = read.value(new, of=about)
    if about or not value:
        return read.pair(about, value)
    return Pair(USES, value, many=True) if value.kinds & set(kinds.PRODUCTS.values()) else None


def _chosen(read: _Reader) -> Pair | None:
    """We use Jenkins for CI. Kafka is chosen for the queue. Kestrel uses Postgres as its database. I prefer tea."""
    clause = read.clause
    if read.verb.kind != CHOOSE or not read.explains(
        "", "versus", "over", "to" * (read.verb.base == "prefer"), *_PURPOSES
    ):
        return None
    chosen, users = (read.subject[0], []) if clause.passive and read.subject else (read.only(""), read.subject)
    if not (users or clause.by_speaker or clause.passive) or (chosen and chosen.tokens[0].word in g.THEIRS):
        return None
    users = [] if [token.word for token in clause.subject] in (["the", "team"], ["our", "team"]) else users
    purposes = clause.after(*_PURPOSES)
    if purposes:
        return read.pair([*users, purposes[0]._replace(role=""), *purposes[1:]], read.value(chosen, of=purposes))
    slot = "prefers" if read.verb.base == "prefer" else USES
    value = value_of(chosen, read.text) if chosen and slot != USES else read.value(chosen)
    pair = read.pair(users, value, slot) if users else Pair(slot, value) if value and not clause.fronted else None
    return pair._replace(many=True) if pair else None


def _picked(read: _Reader) -> Pair | None:
    """Postgres for the orders."""
    clause = read.clause
    if clause.verb_token or [phrase.role for phrase in clause.rest] != ["", "for"] or clause.joint:
        return None
    chosen, purpose = clause.rest
    value = read.value(chosen) if _is_name(chosen.tokens) else None
    return (
        read.pair([purpose._replace(role="")], value) if value and value.kinds & set(kinds.PRODUCTS.values()) else None
    )


def _personal(read: _Reader) -> Pair | None:
    """I live in Leeds. My sister works at Corvo. I like rowing."""
    clause = read.clause
    if len(rest := [phrase for phrase in clause.rest if not is_occasion(phrase, clause)]) != 1:
        return None
    role, tokens = rest[0]
    slot = _PERSONAL.get((read.verb.base, role))
    if slot == "name" and tokens[0].word == "me":
        tokens = tokens[1:]
    elif slot == "name" and not (
        (clause.verb_token and clause.verb_token.end - clause.verb_token.start > 6) or clause.passive
    ):
        return None
    value = value_of(Phrase(role, tokens), read.text)
    if not slot or not value or (slot not in _COLLECTING and NAME not in value.sorts):
        return None
    if read.verb.form == ING and "now" not in clause.cues:
        return None
    if slot in _COLLECTING and not _is_a_taste(tokens, value):
        return None
    if clause.by_speaker:
        return Pair(slot, value, slot in _COLLECTING)
    pair = read.pair(read.subject, value, slot) if _is_person(read) else None
    return pair._replace(many=slot in _COLLECTING) if pair else None


def _is_a_taste(tokens: list[Token], value: Value) -> bool:
    """ "I love rowing", as against "I love the colours" of something in sight."""
    in_sight = tokens[0].word in g.DETERMINERS and NAME not in value.sorts
    return not in_sight and len(value.terms) < 4 and not any(token.word in _NOT_A_SUBJECT | {"him"} for token in tokens)


def _speaker_is(read: _Reader) -> Pair | None:
    """We're on Postgres. I'm vegetarian."""
    clause = read.clause
    if read.verb.base != "be" or clause.pronoun not in g.FIRST_PERSON or len(clause.rest) != 1 or clause.fronted:
        return None
    if not (value := read.value(clause.rest[0])):
        return None
    if value.role == "on" and NAME in value.sorts:
        return Pair(USES, value, many=True)
    slot = next(iter(value.kinds & {"diet", "occupation"}), None)
    return Pair(slot, value) if slot and not value.role and len(value.terms) < 3 else None


def _named_in_role(read: _Reader) -> Pair | None:
    """Odile is the release manager. Odile owns the billing service."""
    clause = read.clause
    if read.verb.kind == ROLE and clause.passive:
        owned, name = read.subject, read.only("by") if read.explains("by") else None
    elif _is_name(clause.subject) and clause.rest and not clause.rest[0].role:
        owned, name = clause.rest, read.subject[0]
    else:
        return None
    if read.verb.kind == ROLE:
        return read.pair(
            owned, read.value(name), "owner" if read.verb.base in ("own", "lead", "maintain") else "handled by"
        )
    definite = owned[0].tokens[0].word in ("the", "my", "our") and any(
        token.sort != NAME or token.word in _OFFICES for token in owned[0].content
    )
    return read.pair(owned, read.value(name)) if read.verb.base in ("be", "become") and definite else None


def _described(read: _Reader) -> Pair | None:
    """The database is Postgres. The launch is on 3 March. Logs go to Loki. Backups are kept for 30 days."""
    clause, verb = read.clause, read.verb
    rest = _with_times_joined([p for p in clause.rest if not is_occasion(p, clause) and p.role != "versus"])
    simple_past = verb.form == PAST and not clause.helpers and verb.base not in ("become", "set", "put")
    subject = read.subject
    if verb.base in ("set", "put", "make") and clause.by_speaker and len(rest) == 2 and rest[1].role in ("to", "at"):
        subject, rest = rest[:1], rest[1:]
    if not subject or not rest or simple_past or (verb.form == ING and verb.base not in ("run", "stay")):
        return None
    if verb.kind == LIGHT and len(rest) == 2 and [token.word for token in rest[0].tokens] == ["due"]:
        return read.pair(subject, read.value(rest[1]), "due")
    if len(rest) != 1 or rest[0].role in ("like", "about", "than", "without", "among", "of", "besides"):
        return None
    value = read.value(rest[0], of=subject)
    if not value or (
        not value.role
        and rest[0].tokens[0].word in g.INDEFINITE
        and not any(token.sort in REAL for token in rest[0].tokens)
    ):
        return None
    if verb.kind == LIGHT:
        # "Odile is in Porto" and "Kafka is slow" do not say which value of what.
        return (
            None
            if _is_name(clause.subject)
            and not value.is_measure
            and not value.kinds - {"place"}
            and len(clause.subject) == 1
            and clause.tokens[0].word != "ci"
            else read.pair(subject, value)
        )
    if verb.kind == PLACE and clause.verb_token and (verb.base, value.role) != ("work", "with"):
        return read.pair(
            subject,
            value,
            f"{clause.verb_token.word if clause.verb_token.word != 'happen' else ''} {value.role}".strip(),
        )
    return None


def _with_times_joined(phrases: list[Phrase]) -> list[Phrase]:
    """ "On Tuesday at ten" is one value."""
    timed = all(any(token.sort in (DAY, DATE, TIME) for token in phrase.tokens) for phrase in phrases)
    if len(phrases) < 2 or not timed:
        return phrases
    return [Phrase(phrases[0].role, [token for phrase in phrases for token in phrase.tokens])]


_FORMS: tuple[Callable[[_Reader], Pair | None], ...] = (
    _changed,
    _replaced,
    _chosen,
    _picked,
    _personal,
    _speaker_is,
    _named_in_role,
    _described,
)
