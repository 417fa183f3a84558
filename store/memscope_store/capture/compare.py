"""How alike two frames are: in what they are about, and in the sort of their values."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture import sorts
from memscope_store.capture.statements import Frame, Phrase

# How well two topics agree. With UNSAID, the new one has none of its own.
APART, UNSAID, NEAR, SAME = range(4)
PEOPLE = lex.concepts(lex.PEOPLE)
GENERIC = lex.concepts(lex.GENERIC_NOUNS)
WHOLES = lex.concepts(lex.WHOLES)
_SETTINGS = lex.concepts(lex.lemmas("work side project side-project"))
LOOSE = lex.concepts(lex.LOOSE_VERBS) - {"home"}


def topic_of(frame: Frame) -> set[str]:
    return frame.topic | {frame.relation.rstrip("?")} if frame.relation else frame.topic


def core(terms: set[str]) -> set[str]:
    return terms - GENERIC or terms


def essence(frame: Frame) -> set[str]:
    """The topic less the words that add nothing to it."""
    return core(frame.topic if frame.relation in LOOSE and frame.topic else topic_of(frame))


def agreement_of(new: Frame, old: Frame) -> int:
    if contrast(new, old) or not relations_agree(new, old):
        return APART
    ours, theirs = topic_of(new), topic_of(old)
    if (essence(new) == essence(old) or core(ours) == core(theirs)) and not new.relation.endswith("?"):
        return SAME if ours or new.preposition == old.preposition else UNSAID
    if (
        any(phrase.role == "subject" and not set(phrase.terms) & new.all_terms for phrase in old.phrases)
        and old.relation == new.relation.rstrip("?") != ""
        and not new.topic & old.topic
    ):
        return APART
    units = set(new.parts.get(sorts.WORD, ())) if len(new.value_terms) > 1 else set()
    their_units = set(old.parts.get(sorts.WORD, ())) if len(old.value_terms) > 1 else set()
    products = {term for term in new.value_terms & old.value_terms if "number" in new.parts or "version" in new.parts}
    kinds = set(map(lex.concept, families(old)))
    shared = (ours | units) & (theirs | their_units | kinds | old.value_terms) | products
    if shared - GENERIC - (LOOSE - new.topic - old.topic) or (
        shared and (shared >= essence(new) or shared >= essence(old))
    ):
        return NEAR
    return UNSAID if not new.phrases else APART


def relations_agree(new: Frame, old: Frame) -> bool:
    ours, theirs = new.relation, old.relation.rstrip("?")
    if ours.rstrip("?") == theirs or (
        ours.endswith("?") and theirs not in lex.STANCES.values() and (theirs in LOOSE or not theirs)
    ):
        return True
    ours = ours.rstrip("?")
    if ours in old.topic or theirs in new.topic or {ours, theirs} <= {"prefer", "likes", "", "drink", "take"}:
        return True
    if not ours or not theirs:
        return (ours or theirs) not in lex.STANCES.values()
    return bool({ours, theirs} & LOOSE) and not {ours, theirs} & set(lex.STANCES.values())


def contrast(new: Frame, old: Frame) -> bool:
    """Whether the two are about different things: another person, another qualifier, or another use."""
    everything = old.all_terms
    for ours in new.phrases:
        mine = set(ours.terms)
        if (mine & PEOPLE) - everything and (ours.role in ("subject", "for") or len(mine) > 1):
            return True
        if ours.role == "subject" and "old" in old.topic and "old" not in new.all_terms:
            return True
        if mine <= everything:
            continue
        # In "Netflix moved their queue" the queue is not ours.
        if ours.role == "subject" and new.others and not mine & everything:
            return True
        if any(_clash(ours, theirs, new, old) for theirs in old.phrases):
            return True
        alone = not any(phrase.role == "subject" for phrase in old.phrases) and not mine & everything
        if ours.role == "subject" and alone and (old.relation or not old.phrases) and mine - GENERIC - {"team"}:
            return True
    return any(
        phrase.role == "subject" and (set(phrase.terms[: -1 if not old.relation else None]) & PEOPLE) - new.all_terms
        for phrase in old.phrases
        if new.phrases or new.relation
    )


def clashes(phrase: Phrase, new: Frame, old: Frame) -> bool:
    return any(
        _clash(phrase, theirs, new, old)
        for theirs in old.phrases
        if set(theirs.terms) & set(phrase.terms) or theirs.role == phrase.role != "subject"
    )


def _clash(ours: Phrase, theirs: Phrase, new: Frame, old: Frame) -> bool:
    mine, other = set(ours.terms), set(theirs.terms)
    only_mine, only_other = mine - old.all_terms, other - new.all_terms
    # "Work" and "side project" say little alone, but they set one thing apart from another.
    if (
        only_mine
        and only_other
        and (only_mine | only_other) & _SETTINGS
        and (mine & other or only_other <= _SETTINGS >= only_mine)
    ):
        return bool(only_mine - (GENERIC - _SETTINGS)) and bool(only_other - (GENERIC - _SETTINGS))
    if mine & other:
        if only_mine and only_other and not (only_mine <= GENERIC) ^ (only_other <= GENERIC):
            return True
        # "The staging database" is not "the database".
        return bool(only_mine - GENERIC) or "old" in only_other
    named = {"subject", "object", "for", "as"}
    same_role = ours.role == theirs.role or ({ours.role, theirs.role} <= named and not new.topic & old.topic)
    return same_role and bool(only_mine - GENERIC) and bool(only_other - GENERIC)


def same_subject(ours: Frame, theirs: Frame) -> bool:
    return not ours.phrases or core(ours.topic) == core(theirs.topic)


def families(frame: Frame) -> set[str]:
    return {found for term in frame.value_terms if (found := sorts.family(term))}


def sorts_of(frame: Frame) -> set[str]:
    given = {"date" if sort == "day" else sort for sort in frame.parts}
    return given - {sorts.WORD} or given


def comparable(new: Frame, old: Frame, *, loosely: bool = False) -> bool:
    """Whether the two values are of one sort."""
    ours, theirs = sorts_of(new), sorts_of(old)
    if loosely:
        return bool(ours & sorts.MEASURES) == bool(theirs & sorts.MEASURES) or bool(ours & theirs) or sorts.NAME in ours
    kin = families(new), families(old)
    # "GitHub Actions" is not of GitHub's kind, and the formatter Black is no colour.
    plain = all(len(frame.parts.get(sorts.NAME, ())) < 2 for frame in (new, old))
    plain &= not (sorts.NAME in ours & theirs and (new.value_terms | old.value_terms) & sorts.STATE_TERMS)
    if all(kin) and plain and not (ours | theirs) & sorts.MEASURES:
        return bool(kin[0] & kin[1])
    if (
        any(frame.value_terms & sorts.STATE_TERMS and sorts.NAME not in frame.parts for frame in (new, old))
        and ours != theirs
        and sorts.NAME in ours | theirs
    ):
        return False
    if (
        "number" in ours & theirs
        and sorts.WORD in new.parts
        and sorts.WORD in old.parts
        and ours == theirs != {"number"}
    ):
        # "3 Kafka brokers" and "5 ZooKeeper nodes" count different things; two street addresses have no common noun.
        return bool((new.value_terms - set(new.parts["number"])) & old.all_terms)
    if ours == theirs == {"number"}:
        units = set(new.parts.get(sorts.WORD, ())), set(old.parts.get(sorts.WORD, ()))
        return not all(units) or bool(units[0] & (units[1] | old.topic)) or bool(units[1] & new.topic)
    if ours & theirs:
        return True
    # People type names in lower case too, but a phrase of common words is no name.
    phrase = any(len(frame.parts.get(sorts.WORD, ())) > 2 for frame in (new, old))
    loose = {sorts.WORD, sorts.QUALITY} if phrase else {sorts.NAME, sorts.WORD, sorts.QUALITY, *sorts.CONTACTS}
    bare_number = any(
        set(frame.parts) == {"number"} or set(frame.parts) == {"number", sorts.NAME} for frame in (new, old)
    )
    return (ours | theirs) <= loose or (bare_number and bool(ours & sorts.MEASURES) and bool(theirs & sorts.MEASURES))


def same_value(new: Frame, old: Frame) -> bool:
    ours, theirs = new.value_terms, old.value_terms
    differing = ours ^ theirs
    beside = {term for frame in (new, old) if len(frame.parts) > 1 for term in frame.parts.get(sorts.WORD, ())}
    # "18 December 2026" only spells out "18 December".
    beside |= {
        term for frame in (new, old) if len(frame.parts.get("date", ())) == 3 for term in frame.parts["date"][2:]
    }
    return (
        bool(ours & theirs)
        and (ours <= theirs or theirs <= ours)
        and differing <= beside | GENERIC | new.topic | old.topic
    )


def only_modifies(new: Frame, old: Frame) -> bool:
    """Whether the fact's name turns up only in front of something else, as in "the Terraform lock file"."""
    names = set(old.parts.get(sorts.NAME, ()))
    heads = [phrase.terms[-1] for phrase in new.phrases if names.intersection(phrase.terms)]
    ours = old.all_terms | GENERIC | WHOLES | set(map(lex.concept, families(old)))
    return bool(heads) and not any(head in ours or head[0].isdigit() for head in heads)


def names_value(terms: set[str], old: Frame) -> bool:
    """Whether these terms pick out the fact's value, and not merely its unit."""
    telling = {term for sort, of_sort in old.parts.items() if sort != sorts.WORD for term in of_sort} or old.value_terms
    telling = core({term for term in telling if term not in sorts.UNITS} or telling)
    figures = {term for term in terms if term[0].isdigit()}
    if figures and any(term[0].isdigit() for term in telling) and not figures & telling:
        return False
    return bool(telling) and (telling <= terms or (bool(terms & telling) and terms - GENERIC <= old.all_terms))
