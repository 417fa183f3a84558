"""Read what a program wrote down about its user: "Prefers tea", "User's dentist is Dr. Wu"."""

import re

from memscope_store.capture import lexicon as lex
from memscope_store.capture import link, sorts
from memscope_store.capture.compare import SAME, agreement_of, families, same_value
from memscope_store.capture.link import Link
from memscope_store.capture.prose import read_sentences
from memscope_store.capture.statements import REJECTS, STATES, Known, Statement

# A memory is a sentence or two. Of a longer one, only the opening is read.
LONGEST_READ = 600
_ADVERBS = r"(?:(?:now|also|still|always|never|often|only|no longer|\w+ly)\s+)*"
_OPENING = re.compile(rf"({_ADVERBS})([a-z]+?)(?:n['’]t)?\b(?![-'’.:/])\s*([\w'’-]*)", re.IGNORECASE)
_USER = re.compile(r"(?:the )?user(['’]s)? ", re.IGNORECASE)
_VERBS = frozenset(lex.VERBS) | lex.WISHING | lex.REPORTING | lex.REQUESTS
# These open a note only as verbs, whatever follows. "Reports" and "Releases" may be nouns.
_NEVER_NOUNS = lex.forms(
    "prefers uses likes loves enjoys hates dislikes lives works owns needs wants drinks eats speaks avoids takes goes"
)
_PLAIN_PREDICATES = lex.forms("allergic based married engaged located interested employed")
_AFTER_VERB = lex.DETERMINERS | lex.PREPOSITIONS - {"of"}


def read_note(text: str, owner: str = "") -> list[Statement]:
    """The statements of a memory, read as if its owner had said it."""
    sentences = read_sentences(_first_person(text[:LONGEST_READ], owner), [])
    return [said for sentence in sentences for said in sentence.statements if said.act != REJECTS]


def _first_person(text: str, owner: str) -> str:
    if owner and text[: len(owner)].lower() == owner.lower() and text[len(owner) : len(owner) + 1] in " '’":
        text = f"User{text[len(owner) :]}"
    if user := _USER.match(text):
        rest = text[user.end() :]
        if user[1]:
            return f"My {rest}"
        # "User table is..." is about a table.
        return f"I {rest}" if _opens_with_verb(rest, after_subject=True) else text
    if text.partition(" ")[0].lower() in _PLAIN_PREDICATES:
        return f"I am {text[0].lower()}{text[1:]}"
    return f"I {text[0].lower()}{text[1:]}" if _opens_with_verb(text, after_subject=False) else text


def _opens_with_verb(text: str, *, after_subject: bool) -> bool:
    if not (match := _OPENING.match(text)):
        return False
    first, second = match[2].lower(), match[3]
    if match[1].lower().removesuffix(" ").endswith("ly") and lex.lemma(first) not in _VERBS - {"be"}:
        return False
    if first in lex.AUXILIARIES | {"ca", "cannot"} or first in _NEVER_NOUNS:
        return first != "do" and not (first == "may" and not after_subject)
    if second in lex.AUXILIARIES or (second == lex.lemma(second) in lex.VERBS and second not in ("up", "email")):
        return False
    if first.endswith("s") and not first.endswith(("ss", "us", "is")):
        # A name may end in s too: "Postgres for orders".
        known = lex.lemma(first) in _VERBS
        return known or (second in _AFTER_VERB and (after_subject or second in lex.DETERMINERS))
    return after_subject and (first.endswith("ed") or first in lex.IRREGULAR_FORMS)


def weigh_notes(statement: Statement, fact: Known) -> Link | None:
    """A note drops the "now" that its speaker said, so two rival products in the same words count as a change."""
    new, old = statement.frame, fact.frame
    if found := link.weigh(statement, fact):
        return found
    rivals = (families(new) & families(old)) - sorts.USED_TOGETHER
    if (
        rivals
        and statement.act == STATES
        and not (statement.adds or statement.hedged or new.negated or old.negated or new.passing)
        and "many" not in (new.arity, old.arity)
        and (new.relation, new.preposition) == (old.relation, old.preposition)
        and (new.topic == old.topic or agreement_of(new, old) == SAME)
        and not same_value(new, old)
        and all(sorts.family(term) for term in new.value_terms ^ old.value_terms)
    ):
        return Link(fact, link.REPLACES, 1, "it names a rival for the same job, in the same words")
    return None
