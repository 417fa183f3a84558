"""What a memory says besides what is wrong with it. Pure. In doubt, it says more."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memscope_store.base.words import stem
from memscope_store.capture.english.kinds import concept
from memscope_store.capture.statements import LONGEST_PARSED
from memscope_store.views.clauses import DENIALS, EMPTY, SUBJECT, UNSPACED, Part, is_plain, lacks_subject, parts_of
from memscope_store.views.conflicts.judging import contradicts
from memscope_store.views.conflicts.reading import statements_of
from memscope_store.views.conflicts.stances import are_opposed
from memscope_store.views.json_fields import fields_of

# With one of these, a part may mean something else once its neighbour is gone.
_LEANING = re.compile(
    r"\b(?:it|its|there|that|this|these|those|they|them|their|he|she|him|her|his|then|so|but|also|too|however"
    r"|otherwise|instead|same|both|former|latter|else|because|if|unless|except)\b",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"`[^`]+`|\w(?:[\w+#%]|[.,:/@'’-](?=\w))*|[,;(|—–]")


class Remainder(NamedTuple):
    # What taking the whole memory out would lose.
    lost: str
    # The memory without what is wrong, where that is sure.
    kept: str | None = None


def beside_contradiction(text: str, rivals: Sequence[str], owner: str) -> Remainder | None:
    """None if the rivals contradict all of it. At least one of them is known to contradict some."""
    if len(fields := fields_of(text)) > 1:
        return Remainder(", ".join(fields))
    if len(parts := parts_of(text)) == 1:
        return None if any(_differs_in_one_value(text, rival, owner) for rival in rivals) else Remainder(text)
    claims = [part.text for rival in rivals for part in parts_of(rival)]

    def is_wrong(part: str) -> bool:
        alike = (claim for claim in claims if _differs_in_one_value(part, claim, owner))
        return any(are_opposed(claim, part) or contradicts(claim, part, owner) for claim in alike)

    return _without(text, parts, is_wrong)


def beside(text: str, has_fault: Callable[[str], object]) -> Remainder | None:
    """None if each part has the fault, and is too plain to say anything else."""
    return _without(text, parts_of(text), lambda part: bool(has_fault(part)) and is_plain(part))


def _without(text: str, parts: list[Part], is_wrong: Callable[[str], bool]) -> Remainder | None:
    wrong = [is_wrong(part.text) for part in parts]
    if all(wrong):
        return None
    if not any(wrong):
        return Remainder(text)
    right = [part for part, is_out in zip(parts, wrong, strict=True) if not is_out]
    lost = " … ".join(part.text for part in right)
    if any(_LEANING.search(part.text) or part.text.endswith(":") for part in right) or "```" in text:
        return Remainder(lost)
    kept, opener = "", 0
    for n, part in enumerate(parts):
        continues = part.gap.endswith("and ") or (part.gap.startswith(";") and lacks_subject(part.text))
        if not continues:
            opener = n
        if wrong[n]:
            continue
        if not (continues and all(wrong[opener:n])):
            kept += _gap_after(kept, part.gap) + part.text
        elif clause := _standing_alone(part.text, parts[opener].text):
            kept += _gap_after(kept, " ") + clause
        else:
            return Remainder(lost)
    return Remainder(lost, kept)


def _gap_after(kept: str, gap: str) -> str:
    if not kept:
        return ""
    return ". " if gap == " " and kept[-1] not in ".!?" else gap


def _standing_alone(clause: str, opener: str) -> str | None:
    """With the subject of the clause that opened its sentence, if that is the user and nothing else carries over."""
    subject = SUBJECT.match(opener)
    predicate = opener[subject.end() if subject else 0 :]
    if not lacks_subject(predicate) or not DENIALS.isdisjoint(predicate.lower().split()):
        return None
    if subject and not SUBJECT.match(clause):
        return subject[0] + clause if subject[0].lower() in ("user ", "the user ") else None
    return clause[0].upper() + clause[1:]


def _differs_in_one_value(part: str, rival: str, owner: str) -> bool:
    """Whether all that the part has over its rival is its verb and one word, name or figure."""
    theirs = {_term(word) for word in _TOKEN.findall(f"{rival} {owner}")}
    said = statements_of(part, owner)
    verbs = {each.clause.verb_token.word for each in said[:1] if each.clause.verb_token}
    tokens = _TOKEN.findall(part)
    own = [
        n
        for n, word in enumerate(tokens)
        if word[0] not in ",;(|—–" and word.lower() not in EMPTY | verbs and _term(word) not in theirs
    ]
    if not own:
        return True
    # A denial offers no value, so whatever else stands here is not denied.
    if _is_denial(part) != _is_denial(rival) or len(part) > LONGEST_PARSED or own[-1] - own[0] >= len(own):
        return False
    run = tokens[own[0] : own[-1] + 1]
    if UNSPACED.search("".join(run)):
        return False
    is_name = all(word != word.lower() or any(map(str.isdigit, word)) for word in run)
    return len(run) == 1 or is_name or (len(run) == 2 and run[0][0].isdigit())


def _is_denial(text: str) -> bool:
    return not DENIALS.isdisjoint(_TOKEN.findall(text.lower().replace("’", "'")))


def _term(word: str) -> str:
    return concept(stem(word.lower().strip("`").replace("’", "'").removesuffix("'s")))
