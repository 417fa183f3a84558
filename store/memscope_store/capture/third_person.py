"""What a program wrote down about its user, as the user would have said it: "Prefers tea", "User's dentist is Wu"."""

import re

from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.verbs import COLLECT, NO_VERB, PAST, THIRD, VERBS

_USER = re.compile(r"(?:the )?user(['’]s)? ", re.IGNORECASE)
_OPENING = re.compile(
    r"(?:(?:now|also|still|always|never|often|only|no longer|\w+ly)\s+)*([a-z]+?)(?:n['’]t)?\b\s*(\w*)", re.I
)
_PREDICATES = forms("allergic based married engaged located interested employed")
# These open a note only as verbs, whatever follows. "Reports" and "Releases" may be nouns.
_ALWAYS_VERBS = g.AUXILIARIES | forms(
    "ca cannot prefers uses lives works owns wants drinks eats takes goes plays drives banks wakes weighs commutes"
)


def speaks_of_user(text: str) -> bool:
    return bool(_USER.match(text)) and first_person(text) != text


def first_person(text: str, owner: str = "") -> str:
    """With "User" as its subject the text keeps its length, so that spans in it stay true."""
    if owner and text[: len(owner)].lower() == owner.lower() and text[len(owner) : len(owner) + 1] in " '’":
        text = f"User{text[len(owner) :]}"
    if user := _USER.match(text):
        rest = text[user.end() :]
        # "User table is..." is about a table.
        subject = "My" if user[1] else "I" if _opens_with_verb(rest, after_subject=True) else None
        return f"{subject:<{user.end()}}{rest}" if subject else text
    if text.partition(" ")[0].lower() in _PREDICATES:
        return f"I am {text[0].lower()}{text[1:]}"
    return f"I {text[0].lower()}{text[1:]}" if _opens_with_verb(text, after_subject=False) else text


def _opens_with_verb(text: str, *, after_subject: bool) -> bool:
    if not (match := _OPENING.match(text)):
        return False
    first, second = match[1].lower(), match[2].lower()
    if first in _ALWAYS_VERBS:
        return first != "do" and (first != "may" or after_subject)
    verb = NO_VERB if second in g.AUXILIARIES else VERBS.get(first, NO_VERB)
    if after_subject:
        return verb.form in (THIRD, PAST)
    # In "Releases go out on Monday", the verb is the second word.
    verb_follows = second in VERBS and second == VERBS[second].base and second != "up"
    return verb.form == THIRD and (verb.kind == COLLECT or not verb_follows)
