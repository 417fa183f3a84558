"""The few forms of clause that give a clean subject and value. Any other clause is kept whole, or not at all."""

from memscope_store.capture.clauses import Clause, Phrase, tokens_of
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.kinds import A_PLACE, PRODUCT_KINDS
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.verbs import CHANGE, CHOOSE, ING, LIGHT, NO_VERB, PAST, PLACE, REPLACE, ROLE
from memscope_store.capture.pairs import NOT_A_SUBJECT, Pair, Reader
from memscope_store.capture.tokens import DATE, DAY, NAME, REAL, TIME, has_sort, is_name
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
_NOT_A_TASTE = NOT_A_SUBJECT | {"him"}
_COMPARING = forms("like about than without among of besides")


def clean_pair(clause: Clause, text: str) -> Pair | None:
    denies = clause.negated or clause.words[0] == "no" or "ended" in clause.cues
    if denies or clause.joint in ("who", "which") or not clause.helpers.isdisjoint(("can", "must", "should")):
        return None
    read = Reader(clause, text)
    if (own_form := _FORM_OF_VERB.get(clause.verb.kind)) and (pair := own_form(read)):
        return pair
    return _personal(read) or _speaker_is(read) or _named_in_role(read) or _described(read)


def slot_name(pair: Pair) -> str | None:
    """What is used, and for no stated purpose, is filed under its kind. With no known kind it has no slot."""
    if pair.slot.rpartition(" ")[2] != USES:
        return pair.slot
    return next((f"{pair.slot} ({kind})" for kind in sorted(pair.value.kinds)), None)


def without_kind(slot: str) -> str:
    subject, uses, _ = slot.partition(f"{USES} (")
    return subject + USES if uses else slot


def _changed(read: Reader) -> Pair | None:
    """We moved the database to MySQL. The deadline slipped to May. Odile moved to Porto."""
    changed = [phrase for phrase in read.clause.after("") if not phrase.is_pronoun]
    if not read.explains("", "from", "off", "over", *TARGETS, *_PURPOSES) or any(map(_is_theirs, changed)):
        return None
    about = [*(changed or read.subject), *read.clause.after(*_PURPOSES)]
    if not (value := read.value(read.only(*TARGETS), of=about)):
        return None
    if not about:
        return _speaker_moved(read, value)
    return read.pair(about, value, "home" if not changed and _moves_house(read, value) else "")


def _is_theirs(phrase: Phrase) -> bool:
    return phrase.tokens[0].word in g.THEIRS


def _moves_house(read: Reader, value: Value) -> bool:
    return value.kinds >= A_PLACE and not read.clause.passive and read.is_about_a_person


def _speaker_moved(read: Reader, value: Value) -> Pair | None:
    """We switched to pnpm. I moved to Porto."""
    if not read.clause.by_speaker or read.clause.after("") or NAME not in value.sorts:
        return None
    if read.verb.base in ("move", "relocate") and value.kinds <= A_PLACE:
        return Pair("home", value) if value.kinds else None
    return Pair(USES, value, many=True) if read.verb.base in _ADOPTING or value.kinds - A_PLACE else None


def _replaced(read: Reader) -> Pair | None:
    """We replaced Pika with Tern. Odile took over from Mae as release manager."""
    if not read.explains("", "with", "by", "from", *_PURPOSES):
        return None
    roles = ("with", "by", "for") if read.verb.base in ("swap", "trade", "exchange") else ("with", "by")
    new = read.only(*roles) or (read.subject[0] if len(read.subject) == 1 else None)
    about = [phrase for phrase in read.clause.after(*_PURPOSES) if phrase is not new]
    value = read.value(new, of=about)
    if about:
        return read.pair(about, value)
    return Pair(USES, value, many=True) if value and value.kinds & PRODUCT_KINDS else None


def _chosen(read: Reader) -> Pair | None:
    """We use Jenkins for CI. Kafka is chosen for the queue. Kestrel uses Postgres as its database."""
    clause = read.clause
    chosen, users = (read.subject[0], []) if clause.passive and read.subject else (read.only(""), read.subject)
    if not chosen or _is_theirs(chosen) or not _is_a_plain_choice(read):
        return None
    users = [] if clause.subject_words in (["the", "team"], ["our", "team"]) else users
    if purposes := clause.after(*_PURPOSES):
        return read.pair([*users, Phrase("", purposes[0].tokens), *purposes[1:]], read.value(chosen, of=purposes))
    return _chosen_for_nothing(read, chosen, users)


def _is_a_plain_choice(read: Reader) -> bool:
    """It is known who chose, and nothing else is said but what for, and over what."""
    rivals = ("versus", "over", "to") if read.verb.base == "prefer" else ("versus", "over")
    return bool(read.subject or read.clause.by_speaker or read.clause.passive) and read.explains(
        "", *rivals, *_PURPOSES
    )


def _chosen_for_nothing(read: Reader, chosen: Phrase, users: list[Phrase]) -> Pair | None:
    """We use Jenkins. Odile prefers tea."""
    slot, value = ("prefers", value_of(chosen, read.text)) if read.verb.base == "prefer" else (USES, read.value(chosen))
    if users:
        return read.pair(users, value, slot, many=True)
    return Pair(slot, value, many=True) if value and not read.clause.fronted else None


def _picked(read: Reader) -> Pair | None:
    """Postgres for the orders."""
    if [phrase.role for phrase in read.clause.rest] != ["", "for"] or read.clause.joint:
        return None
    chosen, purpose = read.clause.rest
    value = read.value(chosen) if is_name(chosen.tokens) else None
    return read.pair([Phrase("", purpose.tokens)], value) if value and value.kinds & PRODUCT_KINDS else None


def _personal(read: Reader) -> Pair | None:
    """I live in Leeds. My sister works at Corvo. I like rowing."""
    clause, rest = read.clause, read.clause.essentials
    slot = _PERSONAL.get((read.verb.base, rest[0].role)) if len(rest) == 1 else None
    for_a_while = read.verb.form == ING and "now" not in clause.cues
    if not slot or for_a_while or not (value := _personal_value(read, slot, rest[0])):
        return None
    if clause.by_speaker:
        return Pair(slot, value, slot in _COLLECTING)
    return read.pair(read.subject, value, slot, slot in _COLLECTING) if read.is_about_a_person else None


def _personal_value(read: Reader, slot: str, phrase: Phrase) -> Value | None:
    if slot == "name" and phrase.tokens[0].word == "me":
        phrase = Phrase(phrase.role, phrase.tokens[1:])
    elif slot == "name" and not _goes_by(read.clause):
        return None
    if not (value := value_of(phrase, read.text)):
        return None
    fits = _is_a_taste(phrase, value) if slot in _COLLECTING else NAME in value.sorts
    return value if fits else None


def _goes_by(clause: Clause) -> bool:
    """The verb is "call" in "I like to be called Bo" too, but there its token is longer than the word."""
    token = clause.verb_token
    return clause.passive or (token is not None and token.end - token.start > len("called"))


def _is_a_taste(phrase: Phrase, value: Value) -> bool:
    """As in "I love rowing", but not "I love the colours" of something in sight."""
    in_sight = phrase.tokens[0].word in g.DETERMINERS and NAME not in value.sorts
    return not in_sight and len(value.terms) < 4 and not any(token.word in _NOT_A_TASTE for token in phrase.tokens)


def _speaker_is(read: Reader) -> Pair | None:
    """We're on Postgres. I'm vegetarian."""
    clause = read.clause
    simple = read.verb.base == "be" and clause.pronoun in g.FIRST_PERSON and len(clause.rest) == 1
    if not simple or clause.fronted or not (value := read.value(clause.rest[0])):
        return None
    if value.role == "on" and NAME in value.sorts:
        return Pair(USES, value, many=True)
    slot = min(value.kinds & {"diet", "occupation"}, default=None)
    return Pair(slot, value) if slot and not value.role and len(value.terms) < 3 else None


def _named_in_role(read: Reader) -> Pair | None:
    """Odile is the release manager. Odile owns the billing service. Billing is owned by Odile."""
    clause, verb = read.clause, read.verb
    ending = "owner" if verb.base in ("own", "lead", "maintain") else "handled by"
    if verb.kind == ROLE and clause.passive:
        return read.pair(read.subject, read.value(read.only("by")), ending) if read.explains("by") else None
    if not _opens_with_name_and_object(clause):
        return None
    if verb.kind == ROLE:
        return read.pair(clause.rest, read.value(read.subject[0]), ending)
    holds_it = verb.base in ("be", "become") and _is_an_office(clause.rest[0])
    return read.pair(clause.rest, read.value(read.subject[0])) if holds_it else None


def _opens_with_name_and_object(clause: Clause) -> bool:
    return bool(clause.rest) and not clause.rest[0].role and is_name(clause.subject)


def _is_an_office(phrase: Phrase) -> bool:
    """As are "the release manager" and "our CTO"."""
    definite = phrase.tokens[0].word in ("the", "my", "our")
    return definite and any(token.sort != NAME or token.word in _OFFICES for token in phrase.content)


def _described(read: Reader) -> Pair | None:
    """The database is Postgres. The launch is on 3 March. Logs go to Loki. Backups are kept for 30 days."""
    subject, rest = _subject_and_description(read)
    if not subject or read.verb.kind not in (LIGHT, PLACE) or not _tells_how_it_is(read.clause):
        return None
    if read.verb.kind == LIGHT and _is_a_due_date(rest):
        return read.pair(subject, read.value(rest[1]), "due")
    if not (value := _sole_value(read, subject, rest)):
        return None
    if read.verb.kind == LIGHT:
        return None if _leaves_the_attribute_open(read.clause, value) else read.pair(subject, value)
    return _placed(read, subject, value)


def _subject_and_description(read: Reader) -> tuple[list[Phrase], list[Phrase]]:
    """In "we set the timeout to 5s", what is described is the object."""
    rest = _with_times_joined([phrase for phrase in read.clause.essentials if phrase.role != "versus"])
    sets = read.verb.base in ("set", "put", "make") and read.clause.by_speaker
    return (rest[:1], rest[1:]) if sets and len(rest) == 2 and rest[1].role in ("to", "at") else (read.subject, rest)


def _with_times_joined(phrases: list[Phrase]) -> list[Phrase]:
    """There is one value in "on Tuesday at ten"."""
    timed = len(phrases) > 1 and all(has_sort(phrase.tokens, (DAY, DATE, TIME)) for phrase in phrases)
    return [Phrase(phrases[0].role, tokens_of(phrases))] if timed else phrases


def _tells_how_it_is(clause: Clause) -> bool:
    """As against what happened, or what is going on."""
    verb = clause.verb
    if verb.form == ING:
        return verb.base in ("run", "stay")
    return verb.form != PAST or bool(clause.helpers) or verb.base in ("become", "set", "put")


def _is_a_due_date(rest: list[Phrase]) -> bool:
    return len(rest) == 2 and [token.word for token in rest[0].tokens] == ["due"]


def _sole_value(read: Reader, subject: list[Phrase], rest: list[Phrase]) -> Value | None:
    if len(rest) != 1 or rest[0].role in _COMPARING:
        return None
    # "The cache is a mess" only says what sort of thing it is.
    classes_it = not rest[0].role and rest[0].tokens[0].word in g.INDEFINITE and not has_sort(rest[0].tokens, REAL)
    return None if classes_it else read.value(rest[0], of=subject)


def _leaves_the_attribute_open(clause: Clause, value: Value) -> bool:
    """Neither "Odile is in Porto" nor "Kafka is slow" says which value of what."""
    one_name = len(clause.subject) == 1 and is_name(clause.subject) and clause.words[0] != "ci"
    return one_name and not value.is_measure and value.kinds <= A_PLACE


def _placed(read: Reader, subject: list[Phrase], value: Value) -> Pair | None:
    """The verb and its preposition are part of the slot's name: "logs go to"."""
    token = read.clause.verb_token
    if not token or (read.verb.base, value.role) == ("work", "with"):
        return None
    return read.pair(subject, value, f"{token.word} {value.role}".strip())


_FORM_OF_VERB = {CHANGE: _changed, REPLACE: _replaced, CHOOSE: _chosen, NO_VERB.kind: _picked}
